//! The columns and delta blocks of layout 2.

use serde_json::{Value, json};
use wireproof_core::sweep::sizes::{LANES, around_powers, declared, letters};
use wireproof_core::sweep::{Pack, Reach, numbers, utf8};
use wireproof_tdbin::pointer::Element;

use super::message::{holding, items, published};
use super::values::{counts, is_set, level, texts, unknown_places};
use crate::tree::{Block, Data, Object, Role};

/// Integers from `first` on, whose zigzagged deltas are these.
fn stepping(first: i64, deltas: impl IntoIterator<Item = u64>) -> Value {
    let step = |value: &mut i64, delta: u64| {
        *value = value.wrapping_add((delta >> 1) as i64 ^ -((delta & 1) as i64));
        Some(*value)
    };
    let values = [first]
        .into_iter()
        .chain(deltas.into_iter().scan(first, step));
    items(values.map(|value| value.to_string()))
}

fn largest(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

pub fn blocks(reach: Reach) -> Vec<Pack> {
    let ints = published("column_fields", "Ints");
    let mut random = fastrand::Rng::with_seed(6);
    let mut packs = Vec::new();
    let mut put = |label: String, value: Value| packs.push(ints.valid(label, &value).into());
    for width in (0..=64).rev() {
        let (top, floor) = (largest(width), u64::from(width % 3) * u64::from(width < 64));
        // With 64 entries an odd width starts at every bit of a word.
        let long = [66, 9, 33, 16][width as usize % 4] + if width > 56 { 64 } else { 0 };
        for count in reach.pick(vec![2 + width as usize % 7, long], (2..=130).collect()) {
            let high = top - (top >> 1);
            let entries = Vec::from_iter((0..count).map(|at| match at {
                0 => 0,
                _ if at + 1 == count => top,
                _ => random.u64(..) & top | high | top & 1,
            }));
            put(
                format!("{count} entries of {width} bits"),
                stepping(-7, entries.iter().map(|entry| entry + floor)),
            );
        }
        // The widest entry is a power of two, or one under it in more bits than a double has.
        put(
            format!("an entry of 2^{width} / 2"),
            stepping(0, [0, top - (top >> 1)]),
        );
    }
    // Only one delta sets the width, or the floor.
    let few = (2..=9).flat_map(|count| [(count, 0), (count, count - 1)]);
    let far = [15, 16, 31, 32, 63, 64, 127, 128, 255, 256].map(|at| (at + 1 + at % 2 * 5, at));
    for (count, at) in few.chain((0..8).map(|at| (11, at))).chain(far) {
        for (odd, name) in [(1000, "widest"), (1, "smallest")] {
            let deltas = (0..count).map(|place| {
                if place == at {
                    odd
                } else {
                    4 + place as u64 % 2
                }
            });
            put(
                format!("the {name} delta at place {at} of {count}"),
                stepping(1 << 40, deltas),
            );
        }
    }
    // With no width, the floor alone gives each step.
    for step in [
        1,
        2,
        255,
        1 << 31,
        1 << 32,
        (1 << 33) + 1,
        1 << 53,
        1 << 63,
        u64::MAX - 1,
        u64::MAX,
    ] {
        put(
            format!("a steady zigzagged delta of {step}"),
            stepping(i64::MAX - 1, [step; 9]),
        );
    }
    // Sorted values whose step does not fit, and so wraps to the other sign.
    for rising in [
        [i64::MIN, 0, 1],
        [-2, -1, i64::MAX],
        [i64::MIN, i64::MAX, i64::MAX],
    ] {
        let texts = rising.map(|it| it.to_string());
        put(
            format!("the rising values {rising:?}"),
            items(texts.clone()),
        );
        put(
            format!("the same {rising:?}, falling"),
            items(texts.into_iter().rev()),
        );
    }
    for count in reach.pick(vec![129, 257, 1025], around_powers(1 << 17)) {
        put(
            format!("{count} entries of 11 bits"),
            stepping(5, (0..count as u64).map(|at| at * at % 2039)),
        );
    }
    packs.push(
        ints.listed(
            numbers::integers()
                .into_iter()
                .step_by(5)
                .map(|it| (it.to_string(), it.to_string().into())),
        ),
    );
    packs
}

pub fn bad_blocks(_: Reach) -> Vec<Pack> {
    const RULE: &str = "TDBIN-COL-INTBLOCK";
    let (ints, rows) = (
        published("column_fields", "Ints"),
        published("columns", "IntRows"),
    );
    let bytes = |count: u32, width: u8, entries: usize| {
        [
            &count.to_le_bytes()[..],
            &[0; 16],
            &[width],
            &vec![0; entries],
        ]
        .concat()
    };
    let mut packs = Vec::new();
    for width in 0..=64_u8 {
        let count = [2, 9, 10, 65][usize::from(width) % 4];
        let right = ((count - 1) * usize::from(width)).div_ceil(8);
        for entries in right.checked_sub(1).into_iter().chain([right + 1]) {
            let label = format!("{count} values of {width} bits in {entries} bytes");
            packs.push(ints.refused(label, RULE, holding(&bytes(count as u32, width, entries))));
        }
    }
    // The bits, or the count itself, wrap to those of two values.
    for (bits, width) in [
        (8, 8),
        (16, 8),
        (13, 8),
        (10, 64),
        (26, 64),
        (27, 32),
        (29, 8),
        (31, 2),
    ] {
        let body = holding(&bytes(
            (1 << bits) + 2,
            width,
            usize::from(width).div_ceil(8),
        ));
        packs.push(ints.refused(
            format!("2^{bits} + 2 values of {width} bits in the bytes of 2"),
            RULE,
            body,
        ));
    }
    for count in [1, 3, (1 << 8) + 2, (1 << 16) + 2] {
        let block = Block {
            count,
            ..Block::default()
        };
        let body = rows.changed(&items(vec![json!({"number": "0"}); 2]), Role::Block, |it| {
            *it = block.object()
        });
        packs.push(rows.refused(
            format!("a block of {count} values for 2 rows"),
            "TDBIN-COL-SAFE",
            body,
        ));
    }
    packs
}

fn mark(at: usize) -> Value {
    json!({"ratio": at as f64 + 0.5})
}

fn shape(at: usize) -> Value {
    match at * at / 2 % 3 {
        0 => json!({"Named": [at.to_string()]}),
        1 => json!({"Dot": [mark(at)]}),
        _ => json!("Blank"),
    }
}

/// Whether a row is present: some in the first word of bits, all in the second, none in the third.
fn is_present(at: usize) -> bool {
    [is_set(at), true, false, !is_set(at)][at / 64 % 4]
}

/// What the groups of a published schema are about.
fn rule_of(schema: &str) -> &'static str {
    match schema {
        "column_options" => "TDBIN-COL-VALIDITY",
        "column_unions" => "TDBIN-COL-UNION",
        _ => "TDBIN-COL-PLAN",
    }
}

pub fn groups(reach: Reach) -> Vec<Pack> {
    type Row = fn(usize) -> Value;
    let groups: [(&str, &str, usize, Row); 12] = [
        ("columns", "LevelRows", 65, |at| json!({"level": level(at)})),
        (
            "columns",
            "BoolRows",
            513,
            |at| json!({"flag": is_present(at)}),
        ),
        (
            "column_mixed",
            "MixedRows",
            129,
            |at| json!({"flag": is_set(at), "text": letters(at % 5), "number": (at * at).to_string(), "last": at % 3 == 0, "ratio": at as f64}),
        ),
        (
            "column_options",
            "FloatRows",
            257,
            |at| json!({"ratio": is_present(at).then_some(at as f64 + 0.5)}),
        ),
        (
            "column_options",
            "TextRows",
            65,
            |at| json!({"text": is_present(at).then(|| letters(at % 3))}),
        ),
        (
            "column_options",
            "BoolRows",
            65,
            |at| json!({"flag": is_present(at).then_some(at % 3 > 0)}),
        ),
        (
            "column_options",
            "MarkRows",
            513,
            |at| json!({"mark": is_present(at).then(|| mark(at))}),
        ),
        ("column_options", "ShapeRows", 65, |at| {
            let shapes = [json!("Blank"), json!({"Named": [at.to_string()]})];
            json!({"shape": is_present(at).then(|| &shapes[at / 3 % 2])})
        }),
        ("column_unions", "Shapes", 129, shape),
        (
            "column_nesting",
            "BoolsRows",
            33,
            |at| json!({"flags": Value::from_iter((at..at + (at + 1) % 11).map(is_set))}),
        ),
        (
            "column_nesting",
            "TextsRows",
            17,
            |at| json!({"texts": Value::from_iter((0..(at + 1) % 4).map(letters)), "flag": true}),
        ),
        (
            "column_nesting",
            "IntsRows",
            17,
            |at| json!({"numbers": Value::from_iter((at..at + (at + 1) % 4).map(|it| it.to_string()))}),
        ),
    ];
    let mut packs = Vec::new();
    for (schema, root, most, row) in groups {
        let ty = published(schema, root);
        let counted = move |&count: &usize| {
            let rows = items((0..count).map(row));
            ty.valid(format!("{count} {root}"), &rows)
                .rule(rule_of(schema))
        };
        let counts = counts(reach, most)
            .into_iter()
            .filter(|count| reach == Reach::Exhaustive || ![2, 4, 5, 16].contains(count));
        packs.extend(Pack::each(counts.rev(), counted));
    }
    // One variant has more rows than a byte counts, and one list more elements.
    let most = (0..1030).map(|at| {
        if at % 4 == 3 {
            shape(at)
        } else {
            json!({"Dot": [mark(at)]})
        }
    });
    packs.push(
        published("column_unions", "Shapes")
            .valid("1,030 rows, most of one variant", &items(most))
            .rule(rule_of("column_unions"))
            .into(),
    );
    // And more than 16 bits count.
    let many: [(_, _, Row); 2] = [
        (
            "column_unions",
            "Shapes",
            |at| json!({"Named": [(at % 7).to_string()]}),
        ),
        (
            "column_options",
            "MarkRows",
            |at| json!({"mark": mark(at % 7)}),
        ),
    ];
    for (schema, root, row) in many {
        let (ty, value) = (published(schema, root), items((0..65_540).map(row)));
        let label = format!("65,540 {root} with values");
        let member = ty.readable(label, ty.body(&value), &value);
        packs.push(member.rule(rule_of(schema)).into());
    }
    let lists = [255, 1, 256, 0, 257, 65_537, 2]
        .map(|count| json!({"flags": Value::from_iter((0..count).map(is_set))}));
    packs.push(
        published("column_nesting", "BoolsRows")
            .valid("lists of about 2^8 and 2^16 elements", &items(lists))
            .into(),
    );
    packs
}

pub fn strings(reach: Reach) -> Vec<Pack> {
    let column = published("column_fields", "Texts");
    let long = around_powers(1 << 9)
        .into_iter()
        .chain([65_535, 0, 65_536, 1]);
    let long = long.map(|length| (format!("a row of {length} bytes"), letters(length)));
    let across = utf8::across_buffers(Reach::Usual)
        .into_iter()
        .take(reach.pick(1, 3));
    let mut packs = vec![
        column.listed(texts(utf8::well_formed())),
        column.listed(texts(long.chain(across).collect())),
    ];
    // Their sum and most samples of them look like rows of one length.
    for (count, at) in [
        (2, 0),
        (4, 1),
        (9, 2),
        (9, 5),
        (20, 17),
        (70, 37),
        (300, 261),
    ] {
        let mut lengths = vec![4; count];
        (lengths[at], lengths[at + 1]) = (3, 5);
        let label = format!("{count} rows of 4 bytes, but for 3 and 5 from row {at}");
        packs.push(
            column
                .valid(label, &items(lengths.into_iter().map(letters)))
                .into(),
        );
    }
    packs
}

pub fn bad_strings(reach: Reach) -> Vec<Pack> {
    const RULE: &str = "TDBIN-COL-VAR";
    // A column of bytes has the form of a column of strings.
    let (column, blobs) = (
        published("column_fields", "Texts"),
        published("column_fields", "Blobs"),
    );
    let body = |rows: &[&[u8]]| blobs.body(&items(rows.iter().map(hex::encode)));
    let mut packs = Vec::new();
    for (label, text) in utf8::ill_formed(reach)
        .into_iter()
        .step_by(reach.pick(5, 1))
    {
        packs.push(column.refused(label, RULE, body(&[&text])));
    }
    // Joined, the rows are well-formed.
    for (at, character) in LANES
        .chain([127, 128, 255, 256])
        .zip(utf8::WIDE.into_iter().cycle())
    {
        let bytes = character.to_string().into_bytes();
        let (start, rest) = bytes.split_at(1 + at / 3 % (bytes.len() - 1));
        let gap = vec![&b""[..]; at % 4 / 2];
        let first = [letters(at).as_bytes(), start].concat();
        let after = vec![&b"z"[..]; at % 2 * 9];
        let rows = [&[&first[..]], &gap[..], &[rest], &after].concat();
        packs.push(column.refused(
            format!("a character across two rows, after {at} bytes"),
            RULE,
            body(&rows),
        ));
        if at < 18 || at % 16 < 2 {
            let rows = [&vec![&b"a"[..]; at][..], &[start, rest], &after].concat();
            packs.push(column.refused(
                format!("a character across rows {at} and {}", at + 1),
                RULE,
                body(&rows),
            ));
        }
    }
    let sums = counts(Reach::Usual, 65)
        .into_iter()
        .flat_map(|count| [0, 2].map(|last| [vec![1; count - 1], vec![last]].concat()));
    let wrapping = [
        vec![u32::MAX, 3],
        vec![1 << 31, (1 << 31) + 2],
        vec![257, 1],
        vec![65_537, 1],
        vec![(1 << 30) + 1; 4],
        vec![(1 << 29) + 1; 8],
    ];
    // In a sum by lanes, only lengths that lie 4 or 8 rows apart meet.
    let apart = [4, 8].map(|lanes| {
        Vec::from_iter((0..2 * lanes).map(|at| if at % lanes == 0 { (1 << 31) + 1 } else { 1 }))
    });
    for lengths in sums.chain(wrapping).chain(apart) {
        let count = lengths.len();
        let spelled = Data::plain(
            lengths
                .iter()
                .flat_map(|length: &u32| length.to_le_bytes())
                .collect(),
        );
        let body = blobs.changed(&items(vec!["61"; count]), Role::Lengths, |it| {
            *it = Object::Flat(Element::FourBytes, count, spelled.clone())
        });
        let sum: u64 = lengths.into_iter().map(u64::from).sum();
        packs.push(blobs.refused(
            format!("{count} lengths of {sum} in all, for {count} bytes"),
            RULE,
            body,
        ));
    }
    packs
}

pub fn bad_groups(reach: Reach) -> Vec<Pack> {
    const RULE: &str = "TDBIN-COL-SAFE";
    let (levels, shapes) = (
        published("columns", "LevelRows"),
        published("column_unions", "Shapes"),
    );
    let (marks, bools) = (
        published("column_options", "MarkRows"),
        published("columns", "BoolRows"),
    );
    let set = |at: usize, byte: u8| {
        move |object: &mut Object| object.data_mut().for_each(|data| data.bytes[at] = byte)
    };
    let mut packs = Vec::new();
    for (index, (count, at, ordinal)) in unknown_places(reach).step_by(reach.pick(2, 1)).enumerate()
    {
        let label = format!("ordinal {ordinal} in row {at} of {count}");
        packs.push(match index % 2 {
            0 => levels.refused(
                label,
                "TDBIN-UNION-UNKNOWN",
                levels.changed(
                    &items(vec![json!({"level": "Low"}); count]),
                    Role::Column,
                    set(at, ordinal),
                ),
            ),
            _ => shapes.refused(
                label,
                "TDBIN-COL-UNION",
                shapes.changed(&items(vec!["Blank"; count]), Role::Tags, set(at, ordinal)),
            ),
        });
    }
    // One more row claims a place in the dense group than it has.
    for at in (1..=9).chain([15, 16, 31, 32, 33, 63, 64, 65, 127, 128, 256, 257]) {
        let count = at + 1 + at % 2 * 3;
        let rows = items((0..count).map(|row| json!({"mark": (row == 0).then(|| mark(0))})));
        let present = |bits: &mut Object| bits.data_mut().for_each(|data| data.set(at, 1, 1));
        packs.push(marks.refused(
            format!("row {at} of {count} present, with no value"),
            RULE,
            marks.changed(&rows, Role::Validity, present),
        ));
        let rows = items((0..count).map(|row| {
            if row == 0 {
                json!({"Dot": [mark(0)]})
            } else {
                json!("Blank")
            }
        }));
        packs.push(shapes.refused(
            format!("row {at} of {count} tagged, with no value"),
            RULE,
            shapes.changed(&rows, Role::Tags, set(at, 1)),
        ));
    }
    // The column's words would be enough, or its count is right in a narrower integer.
    for (rows, bits) in [
        (8, 7),
        (8, 9),
        (63, 64),
        (64, 63),
        (65, 128),
        (128, 65),
        (2, 258),
        (258, 2),
        (2, 65_538),
    ] {
        let column = |it: &mut Object| *it = Object::Flat(Element::Bit, bits, Data::zeroed(bits));
        let body = bools.changed(
            &items(vec![json!({"flag": true}); rows]),
            Role::Column,
            column,
        );
        packs.push(bools.refused(
            format!("a column of {bits} bits for {rows} rows"),
            RULE,
            body,
        ));
    }
    for count in declared(2)
        .into_iter()
        .flat_map(u64::try_from)
        .chain([(1 << 29) + 2])
    {
        let claim = |group: &mut Object| group.structs_mut()[0].data.set(0, 64, count.into());
        let body = bools.changed(&items(vec![json!({"flag": true}); 2]), Role::Group, claim);
        packs.push(bools.refused(format!("a count of {count} over 2 rows"), RULE, body));
    }
    // A child group's columns have the rows that its parent gives it, and its own count says otherwise.
    for (schema, root, row) in [
        (
            "column_nesting",
            "MarkRows",
            json!({"mark": mark(1), "flag": true}),
        ),
        ("column_nesting", "MarksRows", json!({"marks": [mark(1)]})),
        ("column_options", "MarkRows", json!({"mark": mark(1)})),
        ("column_unions", "Shapes", json!({"Dot": [mark(1)]})),
    ] {
        let ty = published(schema, root);
        for count in [0, 1, 3, (1 << 32) + 2] {
            let claim = |group: &mut Object| group.structs_mut()[0].data.set(0, 64, count);
            let body = ty.changed(&items(vec![row.clone(); 2]), Role::Group, claim);
            let label = format!("a child group of {root} that counts {count} of its 2 rows");
            packs.push(ty.refused(label, RULE, body));
        }
    }
    packs
}
