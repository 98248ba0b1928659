//! Dates and times.

use wireproof_core::sweep::{Pack, Reach};

use super::numbers::{NEAR_DIGITS, spoiled};
use super::table::{Table, field, full, side_by_side, stacked};
use crate::model::days_in;

/// A value of each type with all its parts, and the rule that gives its form.
const SAMPLES: [(char, &str, &str); 4] = [
    ('d', "2011-11-11", "JJSON-DATE"),
    ('t', "11:11:11.111111", "JJSON-TIME"),
    ('n', "2011-11-11T11:11:11.111111", "JJSON-NAIVE"),
    ('z', "2011-11-11T11:11:11.111111+11:11", "JJSON-ZONED"),
];

fn date(year: u32, month: u32, day: u32) -> String {
    format!("{year:04}-{month:02}-{day:02}")
}

/// Years at which a calendar's cycles, an epoch or a counter of seconds or nanoseconds turns.
fn years(reach: Reach) -> Vec<u32> {
    let turns = [
        1, 2, 4, 9, 10, 68, 69, 99, 100, 400, 999, 1000, 1582, 1600, 1677, 1700, 1752, 1800, 1899,
        1900, 1901, 1904, 1968, 1969, 1970, 1999, 2000, 2001, 2023, 2024, 2038, 2096, 2100, 2106,
        2200, 2262, 2300, 2400, 3000, 3200, 4000, 8000, 9900, 9996, 9999,
    ];
    reach.pick(
        turns.to_vec(),
        turns.into_iter().chain((1..=9999).step_by(7)).collect(),
    )
}

pub fn valid(reach: Reach) -> Vec<Pack> {
    let ends = |year| {
        [(1, 1), (2, days_in(year, 2)), (3, 1), (12, 31)].map(|(month, day)| date(year, month, day))
    };
    let mut dates = Vec::from_iter(years(reach).into_iter().flat_map(ends));
    for (year, month) in [1969, 2024]
        .into_iter()
        .flat_map(|year| (1..=12).map(move |month| (year, month)))
    {
        dates.extend([1, days_in(year, month)].map(|day| date(year, month, day)));
    }
    dates.extend((1..=31).map(|day| date(1582, 10, day)));
    let mut clocks =
        Vec::from_iter((0..60).map(|it| format!("{:02}:{it:02}:{:02}", it % 24, 59 - it)));
    // Each digit count, with zeros in each place.
    for digits in 1..=6 {
        let fractions = (0..1 << digits).map(|mask| {
            String::from_iter((0..digits).map(|at| {
                if mask >> at & 1 == 1 {
                    char::from(b'9' - at)
                } else {
                    '0'
                }
            }))
        });
        clocks.extend(fractions.map(|fraction| format!("23:59:59.{fraction}")));
    }
    // A fraction that passes through a double comes back one short for these.
    clocks.extend(
        [
            "000249", "000251", "129", "29", "57", "58", "001009", "999999", "000001",
        ]
        .map(|it| format!("00:00:08.{it}")),
    );
    let hours =
        (-11..=13).flat_map(|hour: i32| [0, 30, 45].map(|minute| (hour < 0, hour.abs(), minute)));
    let small = [1, 30, 59]
        .into_iter()
        .flat_map(|minute| [(true, 0, minute), (false, 0, minute)]);
    let zones = hours.chain(small).chain([(true, 12, 0), (false, 14, 0)]);
    let zones = Vec::from_iter(zones.map(|(behind, hour, minute)| {
        format!("{}{hour:02}:{minute:02}", if behind { '-' } else { '+' })
    }));
    let local =
        |(date, index): (&String, usize)| format!("{date}T{}", clocks[index * 7 % clocks.len()]);
    let locals = Vec::from_iter(dates.iter().zip(0..).map(local));
    let zoned = locals
        .iter()
        .zip(zones.iter().cycle())
        .map(|(local, zone)| {
            // An instant outside the years 1 to 9999 may be refused.
            let is_outermost = local.starts_with("0001-01-01") || local.starts_with("9999-12-31");
            format!("{local}{}", if is_outermost { "Z" } else { zone })
        });
    let in_utc = clocks
        .iter()
        .skip(60)
        .map(|clock| format!("1969-12-31T{clock}Z"));
    let mut packs = vec![
        stacked('d', 10, dates.clone()),
        stacked('t', 15, clocks.clone()),
        stacked('z', 32, zoned.chain(in_utc)),
        stacked('n', 26, locals),
    ];
    // A reader may keep the last value, and compare too little of the next one with it.
    for (letter, sample, _) in SAMPLES {
        let neighbour = |at: usize| format!("{}0{}", &sample[..at], &sample[at + 1..]);
        let neighbours = sample.match_indices('1').map(|(at, _)| neighbour(at));
        let others = [
            sample.replacen("20", "30", 1),
            sample.replacen("20", "21", 1),
            sample.replace('+', "-"),
        ];
        let rows = neighbours
            .chain(others)
            .flat_map(|other| [sample.to_owned(), other]);
        packs.push(stacked(letter, sample.len(), rows));
    }
    let tight = (0..=6).flat_map(|digits| {
        let clock = format!("01:02:03.{}", &"456789"[..digits]);
        let clock = clock.trim_end_matches('.');
        let local = format!("2026-01-15T{clock}");
        [
            ('t', clock.to_owned()),
            ('z', format!("{local}Z")),
            ('z', format!("{local}-03:30")),
            ('n', local),
        ]
    });
    let tight = tight.flat_map(|(letter, text)| {
        [0, 1].map(|spare| (text.clone(), field(letter, text.len() + spare, &text[..])))
    });
    packs.push(side_by_side(tight));
    packs
}

/// Values of the right form that name no day or no time, each with its type, a valid neighbour and its rule.
fn impossible(reach: Reach) -> Vec<(char, String, String, &'static str)> {
    let months = [2023, 2024]
        .into_iter()
        .flat_map(|year| (1..=12).map(move |month| (year, month)));
    let months = months.chain(years(reach).into_iter().map(|year| (year, 2)));
    let mut dates = Vec::from_iter(months.map(|(year, month)| {
        let last = days_in(year, month);
        (date(year, month, last), date(year, month, last + 1))
    }));
    for wrong in [0, 13, 14, 16, 17, 20, 33, 99] {
        dates.push((date(2024, 1, 1), date(2024, wrong, 1)));
        dates.push((
            date(2024, 1, 1),
            date(2024, 1, if wrong == 0 { 0 } else { wrong.min(67) + 32 }),
        ));
    }
    // The same day exists in the year, the century or the month of the row before.
    dates.extend(
        [
            ((2024, 2, 29), (2023, 2, 29)),
            ((2000, 2, 29), (2100, 2, 29)),
            ((2024, 1, 31), (2024, 4, 31)),
        ]
        .map(|((a, b, c), (x, y, z))| (date(a, b, c), date(x, y, z))),
    );
    let mut values = Vec::new();
    for (index, (valid, wrong)) in dates.into_iter().enumerate() {
        let (letter, rest) = [('n', "T10:00:00"), ('z', "T10:00:00Z")][index % 2];
        values.push((
            letter,
            format!("{valid}{rest}"),
            format!("{wrong}{rest}"),
            "JJSON-DATE",
        ));
        values.push(('d', valid, wrong, "JJSON-DATE"));
    }
    let hours = [25, 29, 30, 32, 99].map(|it| (format!("{it}:00:00"), "JJSON-TIME"));
    let minutes = [60, 61, 64, 70, 99].map(|it| (format!("10:{it}:00"), "JJSON-TIME"));
    let seconds = [61, 64, 70, 99].map(|it| (format!("10:00:{it}"), "JJSON-TIME"));
    let leaps =
        ["10:00:60", "23:59:60", "23:59:60.5"].map(|it| (it.to_owned(), "JJSON-LEAP-SECOND"));
    let fractions = [0, 7, 8, 9, 12]
        .map(|digits| (format!("10:00:00.{}", "1".repeat(digits)), "JJSON-FRACTION"));
    for (wrong, rule) in hours
        .into_iter()
        .chain(minutes)
        .chain(seconds)
        .chain(leaps)
        .chain(fractions)
    {
        for (letter, day, zone) in [
            ('t', "", ""),
            ('n', "2016-12-31T", ""),
            ('z', "2016-12-31T", "Z"),
            ('z', "2016-12-31T", "+01:00"),
        ] {
            values.push((
                letter,
                format!("{day}10:00:00{zone}"),
                format!("{day}{wrong}{zone}"),
                rule,
            ));
        }
    }
    for zone in [
        "+01:60", "-01:60", "+00:99", "+01:0", "+01:000", "Z0", "ZZ", "+01:00Z",
    ] {
        values.push((
            'z',
            "2016-12-31T10:00:00+01:00".into(),
            format!("2016-12-31T10:00:00{zone}"),
            "JJSON-ZONED",
        ));
    }
    values
}

pub fn invalid(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for (letter, valid, wrong, rule) in impossible(reach) {
        let table = Table::column(letter, valid.len().max(wrong.len()), &[&valid, &wrong]);
        packs.push(table.unreadable(format!("{wrong} after {valid}"), rule));
    }
    for (letter, sample, rule) in SAMPLES {
        // With zeros around it, a byte that is taken for a digit past 9 still gives a value in range.
        let zeros = sample.replace("11", "01");
        for (at, right) in zeros.bytes().enumerate() {
            let bytes = match right {
                b'0'..=b'9' => [b':', b'/', NEAR_DIGITS[2 + at % 6]],
                _ => [b'0', right ^ 0x80, right + 1],
            };
            // A comma for a sign or a point is open in some places, and a `+` becomes one.
            let bytes = bytes.into_iter().filter(|&byte| byte != b',');
            packs.extend(bytes.map(|byte| spoiled(letter, &zeros, at, byte, rule)));
            let mut after = zeros.clone().into_bytes();
            after[at] = b'x';
            let table = Table::column(letter, zeros.len(), &[zeros.as_bytes(), &after]);
            packs.push(table.unreadable(format!("the row before, with `x` at byte {at}"), rule));
        }
    }
    // A slice by bytes may fall inside a character.
    let (_, longest, rule) = SAMPLES[3];
    for at in 0..longest.len() - 1 {
        let text = format!("{}é{}", &longest[..at], &longest[at + 2..]);
        packs.push(Table::row([full('z', &text[..])]).unreadable(text, rule));
    }
    packs
}

pub fn unwritable(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    // An encoder that is given text may parse it with a library that reads a longer fraction.
    for (letter, valid, wrong, rule) in impossible(reach)
        .into_iter()
        .filter(|it| it.3 != "JJSON-FRACTION")
    {
        let table = Table::column(letter, valid.len().max(wrong.len()), &[&valid, &wrong]);
        packs.push(table.unwritable(format!("{wrong} after {valid}"), rule));
    }
    for digits in 1..=6 {
        let clock = format!("01:02:03.{}", &"456789"[..digits]);
        for (letter, text) in [
            ('n', format!("2026-01-15T{clock}")),
            ('z', format!("2026-01-15T{clock}+01:30")),
            ('t', clock),
        ] {
            let table = Table::row([field(letter, text.len() - 1, &text[..])]);
            packs.push(table.unwritable(format!("{text} in a byte too few"), "JJSON-TOO-LONG"));
        }
    }
    packs
}
