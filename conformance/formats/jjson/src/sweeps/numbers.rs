//! Integers, floats and booleans.

use wireproof_core::sweep::sizes::around_powers;
use wireproof_core::sweep::{Pack, Reach, numbers};
use wireproof_core::visible;

use super::table::{Table, field, full, side_by_side, stacked};

/// Bytes that a careless test takes for digits: the neighbours of the digits, and those that share
/// their low or high half.
pub const NEAR_DIGITS: [u8; 8] = *b":/\xb5 ?\x15E%";
/// Every style of writing a double fits this size.
const ROOMY: usize = 32;

pub fn integers(_: Reach) -> Vec<Pack> {
    let texts = Vec::from_iter(numbers::integers().iter().map(i64::to_string));
    let mut packs = vec![
        stacked('i', 20, texts.clone()),
        stacked('i', 33, texts.iter().step_by(5).cloned()),
    ];
    // Each column size may have code of its own.
    for size in 1..20 {
        let fitting = texts
            .iter()
            .filter(|text| (size - 1..=size).contains(&text.len()));
        packs.push(stacked('i', size, fitting.cloned().chain(["7".into()])));
    }
    let counts = (1..=40).chain(around_powers(1 << 10).into_iter().filter(|&it| it > 40));
    let led = counts.flat_map(|zeros| {
        [
            ("", "0"),
            ("-", "7"),
            ("", "12345678"),
            ("", "9223372036854775807"),
            ("-", "9223372036854775808"),
        ]
        .map(|(sign, digits)| {
            let label = format!("{sign}{digits} behind {zeros} zeros");
            (
                label,
                full('i', format!("{sign}{}{digits}", "0".repeat(zeros))),
            )
        })
    });
    packs.push(side_by_side(led));
    packs
}

pub fn bad_integers(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let digits = "1234567812345678123";
    for length in reach.pick(
        vec![2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 19],
        (1..=19).collect(),
    ) {
        for at in 0..length {
            // Each place meets every byte in a whole block, and a few elsewhere.
            let all = reach == Reach::Exhaustive || [8, 16].contains(&length);
            let others = (0..).map(|it| it == 0 || it == 1 + (length + at) % 7 || all);
            for (byte, _) in NEAR_DIGITS.into_iter().zip(others).filter(|it| it.1) {
                packs.push(spoiled('i', &digits[..length], at, byte, "JJSON-INT"));
            }
        }
    }
    let zeros = format!("{}7", "0".repeat(39));
    for at in 1..40 {
        packs.push(spoiled('i', &zeros, at, b"-: +"[at % 4], "JJSON-INT"));
    }
    for text in out_of_range() {
        let table = Table::row([full('i', &text[..])]);
        packs.push(table.unreadable(text, "JJSON-INT-RANGE"));
    }
    packs
}

/// A value with one byte replaced, in a field that it fills or not.
pub fn spoiled(letter: char, text: &str, at: usize, byte: u8, rule: &'static str) -> Pack {
    let mut bytes = text.as_bytes().to_vec();
    bytes[at] = byte;
    let spare = if letter == 'd' {
        0
    } else {
        [0, 0, 1, 16][(at + usize::from(byte)) % 4]
    };
    let label = visible::line(&bytes);
    Table::row([field(letter, text.len() + spare, bytes)]).unreadable(label, rule)
}

/// Numbers just outside 64 bits, and those that wrap back into them.
fn out_of_range() -> Vec<String> {
    let mut sizes = vec![
        (1_u128 << 63) + 1,
        (1 << 63) + 2,
        (1 << 63) + 10,
        9_300_000_000_000_000_000,
    ];
    for multiple in [1, 2, 3, 5, 6, 10, 11, 1 << 32] {
        sizes.extend([
            multiple << 64,
            (multiple << 64) + 5,
            (multiple << 64) - 1,
            (multiple << 64) + (1 << 62),
        ]);
    }
    sizes.extend(
        [19, 20, 23, 24, 32]
            .into_iter()
            .flat_map(|digits| [10_u128.pow(digits) - 1, 10_u128.pow(digits) + 1]),
    );
    let signed = sizes
        .iter()
        .flat_map(|size| [size.to_string(), format!("-{size}")]);
    let led = [0, 1, 5, 13, 45].map(|zeros| format!("{}9223372036854775808", "0".repeat(zeros)));
    // 10^64 is a multiple of 2^64.
    let long = [64, 128, 256].map(|zeros| format!("1{}", "0".repeat(zeros)));
    signed.chain(led).chain(long).collect()
}

pub fn floats(reach: Reach) -> Vec<Pack> {
    let shortest = numbers::doubles(reach)
        .into_iter()
        .map(|it| format!("{it:e}"));
    // Where a whole number is scaled by an exact power of ten, either can be a step too large.
    let mut scaled = Vec::new();
    let wholes = [
        "3",
        "7",
        "123456789012347",
        "9007199254740991",
        "9007199254740993",
        "9999999999999999",
        "18014398509481987",
        "1234567890123456789",
        "18446744073709551617",
    ];
    for (whole, index) in wholes.into_iter().zip(0..) {
        let exponents = (-30..=40).filter(|it: &i32| {
            (21..=24).contains(&it.abs()) || (it + index) % reach.pick(4, 1) == 0
        });
        scaled.extend(exponents.map(|exponent| format!("{whole}e{exponent}")));
    }
    let mut random = fastrand::Rng::with_seed(3);
    for count in (1..=24).flat_map(|count| {
        vec![count; reach.pick(if (15..=20).contains(&count) { 24 } else { 6 }, 200)]
    }) {
        let mut text = String::from_iter((0..count).map(|_| random.digit(10)));
        text.replace_range(..1, ["1", "9", "9", "5"][random.usize(..4)]);
        match random.usize(..=count) {
            0 => text.insert_str(0, "0."),
            point if point < count => text.insert(point, '.'),
            _ => {}
        }
        scaled.push(text + ["", "", "", "E+5", "e-07", "e22"][random.usize(..6)]);
    }
    let narrow = [
        "0",
        "7",
        "10",
        "-1",
        "0.5",
        "100",
        "1e9",
        "12.5",
        "-0.25",
        "1234567",
        "1e-7",
        "123456789012",
    ];
    let narrow = narrow
        .into_iter()
        .flat_map(|text| (0..4).map(move |spare| (text, text.len() + spare)));
    let mut packs = vec![
        stacked('f', 25, shortest),
        stacked('f', ROOMY, scaled),
        side_by_side(
            halfway(reach)
                .into_iter()
                .chain(long_spellings())
                .map(|(label, text)| (label, field('f', text.len().max(ROOMY), text))),
        ),
    ];
    // One refusal may be excused, and would then cover for the others in its pack.
    packs.extend(narrow.map(|(text, size)| {
        side_by_side([(format!("{text} in {size} bytes"), field('f', size, text))])
    }));
    packs
}

/// Numbers at and beside the middle between two doubles, which only their last digit decides.
fn halfway(reach: Reach) -> Vec<(String, String)> {
    let mut texts = Vec::new();
    let mut random = fastrand::Rng::with_seed(4);
    let mut lows = vec![
        1.0,
        1.0_f64.next_up(),
        0.1,
        9_007_199_254_740_992.0,
        9_007_199_254_740_994.0,
        1e22,
        1e23,
        1e300,
        5e-324,
        1e-323,
    ];
    lows.extend([
        f64::MIN_POSITIVE.next_down(),
        f64::MIN_POSITIVE,
        f64::MAX.next_down(),
    ]);
    lows.extend((0..reach.pick(12, 200)).map(|_| random.f64() * 10_f64.powi(random.i32(-5..20))));
    for (index, low) in lows.into_iter().enumerate() {
        let middle = middle_above(low);
        let zeros = [0, 20, 100, 800][index % 4];
        let mut put =
            |place: &str, text| texts.push((format!("{place} the middle above {low:e}"), text));
        put("a digit over", format!("{middle}{}1", "0".repeat(zeros)));
        // In 19 digits, the nearest numbers are within a long double's error of the middle.
        let first = middle
            .find(|it: char| !"0.".contains(it))
            .unwrap_or_default();
        if let Some(cut) = middle
            .get(..first + 20)
            .filter(|cut| cut[..cut.len() - 1].contains('.'))
        {
            put("just under", cut.to_owned());
            put("just over", format!("{}9", &cut[..cut.len() - 1]));
        }
        put("exactly", middle);
    }
    texts
}

/// The exact decimal text of the number halfway between a positive double and the next.
fn middle_above(low: f64) -> String {
    const PLACES: usize = 1076;
    let digits = |it: f64| {
        Vec::from_iter(
            format!("{it:01400.PLACES$}")
                .bytes()
                .filter(u8::is_ascii_digit)
                .map(|it| it - b'0'),
        )
    };
    let mut sum = Vec::from_iter(
        digits(low)
            .iter()
            .zip(digits(low.next_up()))
            .map(|(a, b)| a + b),
    );
    let mut carry = 0;
    for digit in sum.iter_mut().rev() {
        (*digit, carry) = ((*digit + carry) % 10, (*digit + carry) / 10);
    }
    for digit in &mut sum {
        (*digit, carry) = ((10 * carry + *digit) / 2, *digit % 2);
    }
    let text = String::from_iter(sum.iter().map(|&digit| char::from(b'0' + digit)));
    let (whole, fraction) = text.split_at(text.len() - PLACES);
    format!(
        "{:0>1}.{:0<1}",
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0')
    )
}

/// Plain values whose spelling outgrows a buffer or a counter, in each of its parts.
fn long_spellings() -> Vec<(String, String)> {
    let counts = (15..=24).chain(around_powers(1 << 10).into_iter().filter(|&it| it > 24));
    let counts = counts.chain([308, 309, 324, 400, 767, 768, 769, 800, 5000]);
    let spell = |count: usize| {
        let zeros = "0".repeat(count);
        [
            ("in front", format!("{zeros}12.5")),
            ("after the point", format!("0.{zeros}125e{}", count + 2)),
            ("before the exponent", format!("125{zeros}e-{}", count + 1)),
            ("at the end", format!("-12.5{zeros}")),
            ("in the exponent", format!("1.25e{zeros}1")),
        ]
        .map(|(place, text)| (format!("{count} zeros {place}"), text))
    };
    let nothing = ["0e2147483648", "0e4294967297", "0.0e-18446744073709551617"];
    counts
        .flat_map(spell)
        .chain(nothing.map(|it| (it.into(), it.into())))
        .collect()
}

pub fn bad_floats(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let long = format!("{0}.{0}e-0000012", "12345678".repeat(reach.pick(3, 9)));
    for (text, step) in [("12345678.12345678e+12", 3), (&long[..], 1)] {
        for (at, _) in text.match_indices(|it: char| it.is_ascii_digit()) {
            let bytes = b":/\xb5 _".iter().cycle().skip(at).take(step);
            packs.extend(bytes.map(|&byte| spoiled('f', text, at, byte, "JJSON-FLOAT")));
        }
    }
    let mut refuse = |label: String, text: String, rule| {
        packs.push(Table::row([full('f', text)]).unreadable(label, rule))
    };
    for count in [1, 7, 8, 15, 16, 19, 20, 32, 64, 128, 800] {
        let digits = "3".repeat(count.min(300));
        let fraction = format!("0.{}", "3".repeat(count));
        let ends = [".", "e", "e+", ".e1"].map(|end| format!("{digits}{end}"));
        let starts = [".", "+", "-."].map(|start| format!("{start}{digits}"));
        let late = [".1", "e1.5", "e1e1", "f", " "].map(|end| format!("{fraction}{end}"));
        for text in ends
            .into_iter()
            .chain(starts)
            .chain(late)
            .step_by(reach.pick(1 + usize::from(count > 20), 1))
        {
            refuse(visible::line(text.as_bytes()), text, "JJSON-FLOAT");
        }
    }
    let exponents = [
        309,
        310,
        324,
        1000,
        1 << 15,
        (1 << 16) + 1,
        1 << 31,
        (1 << 32) + 1,
        1 << 63,
        (1_u128 << 64) + 1,
    ];
    let mut infinite = Vec::from(exponents.map(|exponent| format!("1e{exponent}")));
    infinite.extend(
        [
            "1.797693134862315808e308",
            "1.8e308",
            "-2e308",
            "0.0002e312",
            "1797693134862316e293",
        ]
        .map(str::to_owned),
    );
    infinite.extend([
        format!("2{}", "0".repeat(308)),
        format!("-1{}.0e-100", "0".repeat(1000)),
    ]);
    for text in infinite {
        refuse(visible::line(text.as_bytes()), text, "JJSON-FLOAT-FINITE");
    }
    packs
}

pub fn booleans(_: Reach) -> Vec<Pack> {
    let mut random = fastrand::Rng::with_seed(5);
    let flags = Vec::from_iter((0..137).map(|_| u8::from(random.bool()).to_string()));
    let mut packs = vec![
        stacked('y', 1, flags.clone()),
        side_by_side(
            flags
                .iter()
                .enumerate()
                .map(|(at, flag)| (format!("column {at}"), full('y', &flag[..]))),
        ),
    ];
    for at in 0..=33 {
        let mut bytes = Vec::from_iter(flags[..40].iter().map(|flag| flag.as_bytes()));
        bytes[at] = [&b"2"[..], b"\xb1", b"\0", b"3", b"!"][at % 5];
        let row = Table::row(bytes.iter().map(|&flag| full('y', flag)));
        packs.push(row.unreadable(format!("a bad one in column {at}"), "JJSON-BOOL"));
        packs.push(
            Table::column('y', 1, &bytes)
                .unreadable(format!("a bad one in row {at}"), "JJSON-BOOL"),
        );
    }
    packs
}

pub fn unwritable(_: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for digits in 1..=18 {
        let power = 10_i64.pow(digits);
        for value in [power, -power / 10, power * 9 + 1, 1 - power] {
            let table = Table::row([field('i', digits as usize, value.to_string())]);
            packs.push(table.unwritable(format!("{value} in {digits} bytes"), "JJSON-TOO-LONG"));
        }
    }
    packs.push(
        Table::row([field('i', 19, i64::MIN.to_string())])
            .unwritable("-2^63 in 19 bytes", "JJSON-TOO-LONG"),
    );
    for text in out_of_range().into_iter().filter(|it| !it.starts_with('0')) {
        packs.push(Table::row([full('i', &text[..])]).unwritable(text, "JJSON-INT-RANGE"));
    }
    // No spelling is shorter than the digits that tell a double from its neighbours.
    for digits in 2..=15 {
        let text = format!("1.{}7", &"2345678912345"[..digits - 2]);
        let table = Table::row([field('f', digits, &text[..])]);
        packs.push(table.unwritable(format!("{text} in {digits} bytes"), "JJSON-TOO-LONG"));
    }
    packs
}
