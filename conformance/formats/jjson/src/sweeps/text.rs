//! Strings, bytes and the break byte.

use wireproof_core::sweep::sizes::{
    LANES, TWO_BLOCKS, around_powers, lengths, letters, letters_with, places,
};
use wireproof_core::sweep::{Pack, Reach, utf8};

use super::table::{Table, field, full, side_by_side, stacked};

/// What may follow a break byte. A search for a zero byte in a word takes 01, 80 and 81 for one,
/// if it is careless.
const TAILS: [&[u8]; 5] = [b"\x01", b"\xff", b"x\0", b"\x80\n", b"\x81\xc3"];

pub fn break_bytes(reach: Reach) -> Vec<Pack> {
    let broken = |(index, (size, at)): (usize, (usize, usize))| {
        let mut bytes = letters(at).into_bytes();
        let last = ["\x01", "\x7f", "\u{80}", "\u{100}", "z"][index / TAILS.len() % 5];
        if let Some(start) = at.checked_sub(last.len()) {
            bytes.splice(start.., last.bytes());
        }
        bytes.push(0);
        bytes.extend(
            TAILS[index % TAILS.len()]
                .iter()
                .cycle()
                .take(size - at - 1),
        );
        (
            format!("a break at byte {at} of {size}"),
            field('s', size, bytes),
        )
    };
    // A field that its value fills must not borrow an end from the next one.
    let filled = |size| {
        (
            format!("a full field of {size} bytes"),
            full('s', letters(size)),
        )
    };
    let digits = "1234567890".repeat(4);
    let numbers = (1..=18).flat_map(|at| [at + 2, 24, 40].map(|size| (size, at)));
    let numbers = numbers.flat_map(|(size, at)| {
        let bytes = format!("{}\0{}", &digits[..at], &digits[..size - at - 1]);
        let label = format!("digits after a break at byte {at} of {size}");
        ['i', 'f'].map(|letter| (label.clone(), field(letter, size, bytes.clone())))
    });
    let times = (0..=6).flat_map(|count| {
        let clock = format!("12:34:56.{}", &digits[..count]);
        let clock = clock.trim_end_matches('.');
        let local = format!("2026-01-15T{clock}");
        let values = [
            ('t', clock.to_owned()),
            ('z', format!("{local}Z")),
            ('z', format!("{local}+01:30")),
            ('n', local),
        ];
        values.into_iter().flat_map(|(letter, value)| {
            [".5", "5", "Z", "-07:00"].map(|tail| {
                let label = format!("`{tail}` after the break that ends {value}");
                (label, full(letter, format!("{value}\0{tail}")))
            })
        })
    });
    // An encoder that reuses a field's bytes has to end each shorter value.
    let shrinking = LANES.rev().chain([72, 0, 64, 8, 71, 7]).map(letters);
    let far = around_powers(reach.pick(1 << 12, 1 << 17))
        .into_iter()
        .filter(|&at| at > 100);
    vec![
        side_by_side(places(reach).into_iter().enumerate().map(broken)),
        side_by_side(LANES.skip(1).map(filled)),
        side_by_side(numbers.chain(times)),
        stacked('s', *LANES.end(), shrinking),
        side_by_side(far.map(|at| (at + 70, at)).enumerate().map(broken)),
    ]
}

pub fn characters(reach: Reach) -> Vec<Pack> {
    let filling = |(label, text): (String, String)| (label, full('s', text));
    let broken = |(label, text): (String, String)| (label, field('s', text.len() + 3, text));
    let odd_ones = utf8::well_formed().into_iter().step_by(reach.pick(7, 1));
    let mut packs = vec![
        side_by_side(utf8::well_formed().into_iter().map(filling)),
        side_by_side(odd_ones.map(broken)),
    ];
    let long = utf8::across_buffers(reach).into_iter();
    packs.extend(long.map(|text| side_by_side([filling(text)])));
    packs
}

pub fn special_bytes(_: Reach) -> Vec<Pack> {
    let in_each_lane = |letter, byte: u8| {
        LANES.map(move |at| {
            let label = format!("the byte {byte:02X} at place {at}");
            (
                label,
                full(letter, letters_with(at + 1 + at % 19, at, &[byte])),
            )
        })
    };
    let text = b"\n\"\\ \x01"
        .iter()
        .flat_map(|&byte| in_each_lane('s', byte));
    let bytes = b"\0\xff".iter().flat_map(|&byte| in_each_lane('b', byte));
    let ascii = (
        "every ASCII byte but NUL".into(),
        full('s', Vec::from_iter(1..0x80)),
    );
    vec![side_by_side(text.chain([ascii])), side_by_side(bytes)]
}

pub fn ill_formed(reach: Reach) -> Vec<Pack> {
    const RULE: &str = "JJSON-STRING";
    let texts = utf8::ill_formed(reach).into_iter().enumerate();
    let mut packs = Vec::from_iter(texts.map(|(index, (label, text))| {
        let size = text.len() + [0, 0, 1, 40][index % 4];
        Table::row([field('s', size, text)]).unreadable(label, RULE)
    }));
    // The rest of the character lies just outside the value.
    for (at, character) in LANES.zip(utf8::WIDE.into_iter().cycle()) {
        let bytes = character.to_string().into_bytes();
        let (start, rest) = bytes.split_at(1 + at / 3 % (bytes.len() - 1));
        let text = [letters(at).as_bytes(), start].concat();
        let label = format!("a character after {at} bytes that the next field completes");
        packs.push(Table::row([full('s', &text[..]), full('b', rest)]).unreadable(label, RULE));
        if at <= 33 {
            let label = format!("a character after {at} bytes that a break cuts");
            let cut = [&text[..], b"\0", rest].concat();
            packs.push(Table::row([full('s', cut)]).unreadable(label, RULE));
        }
    }
    packs
}

pub fn field_sizes(reach: Reach) -> Vec<Pack> {
    let sizes = |most| match reach {
        Reach::Usual => [
            lengths(1 << 8),
            around_powers(most)
                .into_iter()
                .filter(|&it| it > 257)
                .collect(),
        ]
        .concat(),
        Reach::Exhaustive => lengths(1 << 17),
    };
    let member = |letter, size, length| {
        let label = format!("{length} bytes in `{letter}:{size}`");
        (label, field(letter, size, letters(length)))
    };
    let mut packs = Vec::new();
    for sizes in sizes(1 << 17)[1..].chunks(reach.pick(1000, 16)) {
        packs.push(side_by_side(
            sizes.iter().map(|&size| member('s', size, size)),
        ));
    }
    for sizes in sizes(1 << 13)[1..].chunks(reach.pick(1000, 16)) {
        packs.push(side_by_side(
            sizes.iter().map(|&size| member('b', size, size)),
        ));
        packs.push(side_by_side(
            sizes.iter().map(|&size| member('s', size, size - 1)),
        ));
        packs.push(side_by_side(sizes.iter().map(|&size| member('s', size, 1))));
    }
    packs.push(side_by_side(
        [65535, 65536, 65537].map(|size| member('s', size, 1)),
    ));
    packs
}

pub fn unwritable(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let mut refuse =
        |label: String, rule, field| packs.push(Table::row([field]).unwritable(label, rule));
    let far = around_powers(1 << 12).into_iter().map(|at| (at + 2, at));
    for (length, at) in places(reach).into_iter().chain(far) {
        let label = format!("a NUL at byte {at} of {length}");
        let size = [length, TWO_BLOCKS.max(length + 1)][at % 2];
        refuse(
            label,
            "JJSON-BREAK-IN-VALUE",
            field('s', size, letters_with(length, at, b"\0")),
        );
    }
    let sizes = LANES
        .skip(1)
        .chain(around_powers(1 << 12).into_iter().filter(|&it| it > 72));
    for size in sizes.chain([1 << 16]) {
        let label = |length| format!("{length} bytes for a size of {size}");
        refuse(
            label(size + 1),
            "JJSON-TOO-LONG",
            field('s', size, letters(size + 1)),
        );
        let wide = letters(size - 1) + "é";
        refuse(
            format!("{size} characters in {}", label(size + 1)),
            "JJSON-TOO-LONG",
            field('s', size, wide),
        );
        let length = [size - 1, size + 1][size % 2];
        refuse(
            label(length),
            "JJSON-BYTES-EXACT",
            field('b', size, letters(length)),
        );
    }
    for length in [(1 << 8) + 3, (1 << 16) + 3] {
        let label = format!("{length} bytes for a size of 3");
        refuse(
            label.clone(),
            "JJSON-TOO-LONG",
            field('s', 3, letters(length)),
        );
        refuse(label, "JJSON-BYTES-EXACT", field('b', 3, letters(length)));
    }
    packs
}
