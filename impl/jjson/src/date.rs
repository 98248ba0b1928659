//! Dates, times and zones. A value of these types is valid: only [`crate::Value::parse`] makes one.

use std::fmt;

use crate::Code;
use crate::number::{digit, split_digits};

const FRACTION_DIGITS: usize = 6;

/// A day of the Gregorian calendar, in the years 0000 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

/// A time of day, to the microsecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time {
    hour: u8,
    minute: u8,
    second: u8,
    microsecond: u32,
}

/// An offset from UTC as it was written: `Z`, `+00:00` and `-00:00` stay distinct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Zone {
    /// `Z`, `+` or `-`.
    mark: u8,
    hours: u8,
    minutes: u8,
}

#[inline]
fn two_digits(tens: u8, units: u8) -> Option<u8> {
    Some(digit(tens)? * 10 + digit(units)?)
}

impl Date {
    /// The year, month and day.
    pub fn parts(self) -> (u16, u8, u8) {
        (self.year, self.month, self.day)
    }

    /// Reads the date that starts `text`, and returns what follows it.
    #[inline]
    fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        let (&[c0, c1, y0, y1, b'-', m0, m1, b'-', d0, d1], rest) = text.split_first_chunk()?
        else {
            return None;
        };
        let year = u16::from(two_digits(c0, c1)?) * 100 + u16::from(two_digits(y0, y1)?);
        let (month, day) = (two_digits(m0, m1)?, two_digits(d0, d1)?);
        let days = match month {
            1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
            4 | 6 | 9 | 11 => 30,
            2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
            2 => 28,
            _ => return None,
        };
        // [JJSON-DATE]
        let exists = (1..=days).contains(&day);
        exists.then_some((Self { year, month, day }, rest))
    }
}

impl Time {
    /// The hour, minute, second and microsecond.
    pub fn parts(self) -> (u8, u8, u8, u32) {
        (self.hour, self.minute, self.second, self.microsecond)
    }

    /// Reads the time that starts `text`, and returns what follows it.
    #[inline]
    fn split(text: &[u8]) -> Result<(Self, &[u8]), Code> {
        let Some((&[h0, h1, b':', m0, m1, b':', s0, s1], rest)) = text.split_first_chunk() else {
            return Err(Code::Time);
        };
        let clock = (two_digits(h0, h1), two_digits(m0, m1), two_digits(s0, s1));
        // [JJSON-TIME]
        let (Some(hour @ ..24), Some(minute @ ..60), Some(second)) = clock else {
            return Err(Code::Time);
        };
        // [JJSON-LEAP-SECOND]
        if second > 59 {
            return Err(Code::LeapSecond);
        }
        let (microsecond, rest) = match rest {
            [b'.', rest @ ..] => split_fraction(rest)?,
            _ => (0, rest),
        };
        let time = Self {
            hour,
            minute,
            second,
            microsecond,
        };
        Ok((time, rest))
    }
}

fn split_fraction(text: &[u8]) -> Result<(u32, &[u8]), Code> {
    let (digits, rest) = split_digits(text);
    // [JJSON-FRACTION]
    if !(1..=FRACTION_DIGITS).contains(&digits.len()) {
        return Err(Code::Fraction);
    }
    let padded = digits.iter().chain(b"00000").take(FRACTION_DIGITS);
    let microsecond = padded.fold(0, |sum, byte| sum * 10 + u32::from(byte - b'0'));
    Ok((microsecond, rest))
}

impl Zone {
    /// Minutes ahead of UTC.
    pub fn offset_minutes(self) -> i16 {
        let minutes = i16::from(self.hours) * 60 + i16::from(self.minutes);
        if self.mark == b'-' { -minutes } else { minutes }
    }

    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        let (mark, hours, minutes) = match *text {
            [b'Z'] => (b'Z', 0, 0),
            [mark @ (b'+' | b'-'), h0, h1, b':', m0, m1] => {
                (mark, two_digits(h0, h1)?, two_digits(m0, m1)?)
            }
            _ => return None,
        };
        (hours < 24 && minutes < 60).then_some(Self {
            mark,
            hours,
            minutes,
        })
    }
}

#[inline]
pub(crate) fn date(text: &[u8]) -> Result<Date, Code> {
    match Date::split(text) {
        Some((date, [])) => Ok(date),
        _ => Err(Code::Date),
    }
}

#[inline]
pub(crate) fn time(text: &[u8]) -> Result<Time, Code> {
    match Time::split(text)? {
        (time, []) => Ok(time),
        _ => Err(Code::Time),
    }
}

#[inline]
pub(crate) fn naive(text: &[u8]) -> Result<(Date, Time), Code> {
    match split_date_time(text, Code::Naive)? {
        (date, time, []) => Ok((date, time)),
        // [JJSON-NAIVE]
        _ => Err(Code::Naive),
    }
}

#[inline]
pub(crate) fn zoned(text: &[u8]) -> Result<(Date, Time, Zone), Code> {
    let (date, time, rest) = split_date_time(text, Code::Zoned)?;
    // [JJSON-ZONED]
    let zone = Zone::parse(rest).ok_or(Code::Zoned)?;
    Ok((date, time, zone))
}

#[inline]
fn split_date_time(text: &[u8], malformed: Code) -> Result<(Date, Time, &[u8]), Code> {
    let (date, rest) = Date::split(text).ok_or(Code::Date)?;
    let (time, rest) = Time::split(rest.strip_prefix(b"T").ok_or(malformed)?)?;
    Ok((date, time, rest))
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}:{:02}", self.hour, self.minute, self.second)?;
        if self.microsecond == 0 {
            return Ok(());
        }
        let fraction = format!(".{:06}", self.microsecond);
        // [JJSON-FRACTION-TRIM]
        f.write_str(fraction.trim_end_matches('0'))
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match char::from(self.mark) {
            'Z' => f.write_str("Z"),
            sign => write!(f, "{sign}{:02}:{:02}", self.hours, self.minutes),
        }
    }
}
