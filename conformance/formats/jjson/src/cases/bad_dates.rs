//! Dates and times that are wrong in one way, made from valid ones.

use arbitrary::Unstructured;

use super::bad_values::byte_outside;
use super::{Fault, Rule, values};
use wireproof_core::fuzz::Choose;

/// The parts of a valid date or time, any of which may be empty.
struct Moment<'a> {
    /// With the `T`, if a time follows.
    date: &'a [u8],
    time: &'a [u8],
    fraction: &'a [u8],
    zone: &'a [u8],
}

impl<'a> Moment<'a> {
    fn split(letter: u8, text: &'a [u8]) -> Self {
        let (date, rest) = text.split_at(if letter == b't' {
            0
        } else {
            text.len().min(11)
        });
        let (time, rest) = rest.split_at(rest.len().min(8));
        let zone_start = rest.iter().position(|byte| b"Z+-".contains(byte));
        let (fraction, zone) = rest.split_at(zone_start.unwrap_or(rest.len()));
        Self {
            date,
            time,
            fraction,
            zone,
        }
    }

    fn joined(&self) -> Vec<u8> {
        [self.date, self.time, self.fraction, self.zone].concat()
    }
}

/// Keeps clear of the other spellings of ISO 8601, which the text leaves open.
pub(super) fn misshapen(
    u: &mut Unstructured<'_>,
    letter: u8,
    rule: Rule,
    text: &[u8],
) -> (Fault, Vec<u8>) {
    let moment = Moment::split(letter, text);
    let fraction_start = moment.date.len() + moment.time.len();
    let fraction = fraction_start..fraction_start + moment.fraction.len();
    let digits: Vec<usize> = (0..text.len())
        .filter(|at| text[*at].is_ascii_digit() && !fraction.contains(at))
        .collect();
    let replaced = |at: usize, piece: &[u8]| [&text[..at], piece, &text[at + 1..]].concat();
    let (how, text) = match (letter, u.below(8)) {
        (b'z', 1) => (
            "An instant needs a zone.",
            Moment {
                zone: b"",
                ..moment
            }
            .joined(),
        ),
        (b'n', 1) => (
            "An `n` value has no zone.",
            [text, u.pick(&["Z", "+02:00"]).as_bytes()].concat(),
        ),
        (b'd', 1) => (
            "A date has its hyphens.",
            digits.iter().map(|&at| text[at]).collect(),
        ),
        (b'n' | b'z', 2) => (
            "The time is missing.",
            [&moment.date[..10], moment.zone].concat(),
        ),
        (b't' | b'n' | b'z', 3) => {
            let fault = Fault("JJSON-FRACTION", "A fraction has one to six digits.");
            let fraction = u.pick(&[".", ".0000000", ".1234560"]).as_bytes();
            return (fault, Moment { fraction, ..moment }.joined());
        }
        (_, 4) => ("A digit is missing.", replaced(u.pick(&digits), b"")),
        (_, 5 | 6) => {
            let piece = u.pick(&[" ", "+", "-", "_", "/", ":", "\u{661}"]);
            (
                "A part is not made of ASCII digits.",
                replaced(u.pick(&digits), piece.as_bytes()),
            )
        }
        _ => {
            let byte = byte_outside(u, b"\x000123456789TtZzW+-.,: ");
            (
                "A byte is not that of the form.",
                replaced(u.below(text.len()), &[byte]),
            )
        }
    };
    (Fault(rule, how), text)
}

/// Keeps the form, with a part that no calendar or clock has.
pub(super) fn out_of_range(u: &mut Unstructured<'_>, letter: u8, text: &[u8]) -> (Fault, Vec<u8>) {
    let moment = Moment::split(letter, text);
    let overwritten = |at: usize, piece: String| {
        [&text[..at], piece.as_bytes(), &text[at + piece.len()..]].concat()
    };
    let beyond = u.pick(&[0, 0, 0, 1, 9, 39]);
    let time = moment.date.len();
    match (letter, u.below(8)) {
        (b'd', _) | (b'n' | b'z', 0 | 5 | 6) => (
            Fault("JJSON-DATE", "The calendar has no such day."),
            overwritten(0, impossible_date(u, beyond)),
        ),
        (b'z', 7) => {
            let zone = format!("{}02:{}", u.pick(&['+', '-']), 60 + beyond);
            (
                Fault("JJSON-ZONED", "The minutes of an offset end at 59."),
                Moment {
                    zone: zone.as_bytes(),
                    ..moment
                }
                .joined(),
            )
        }
        (_, 1) => (
            Fault("JJSON-TIME", "Minutes end at 59."),
            overwritten(time + 3, (60 + beyond).to_string()),
        ),
        (_, 2) => (
            Fault("JJSON-TIME", "The time is past the end of the day."),
            overwritten(time, format!("{}:01", 24 + beyond)),
        ),
        (_, 3) => {
            let fraction = u.pick(&[".1234567", ".000000001"]).as_bytes();
            (
                Fault("JJSON-FRACTION", "A fraction has at most six digits."),
                Moment { fraction, ..moment }.joined(),
            )
        }
        _ => {
            let text = if u.once_in(3) {
                overwritten(time, "23:59:60".into())
            } else {
                overwritten(time + 6, (60 + beyond).to_string())
            };
            (Fault("JJSON-LEAP-SECOND", "Seconds end at 59."), text)
        }
    }
}

fn impossible_date(u: &mut Unstructured<'_>, beyond: usize) -> String {
    let year = values::year(u);
    if u.once_in(3) {
        // The leap rule has an edge at every fourth year and at every century.
        let century = year / 400 * 400 + 100 * (1 + u.below(3));
        return format!("{:04}-02-29", u.pick(&[year | 1, year & !3 | 2, century]));
    }
    let (month, days) = values::month(u, year);
    let past_the_end = (month, days + 1 + beyond);
    let (month, day) = u.pick(&[
        past_the_end,
        past_the_end,
        past_the_end,
        (month, 0),
        (0, 1),
        (13 + beyond, 1),
    ]);
    format!("{year:04}-{month:02}-{day:02}")
}
