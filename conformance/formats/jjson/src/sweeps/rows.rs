//! Rows, lists, and the size of a whole document.

use wireproof_core::sweep::sizes::{LANES, around_powers, buffers, lengths, letters};
use wireproof_core::sweep::{Pack, Reach, names};
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::CodecCase;

use super::table::{Cell, Row, Table, cell, full, joined, list, sized, unreadable};

fn numbered(count: usize) -> Vec<Row> {
    (0..count)
        .map(|index| vec![cell((index % 997).to_string())])
        .collect()
}

pub fn counts(reach: Reach) -> Vec<Pack> {
    let flat = |count: usize| {
        let table = Table {
            schemas: vec![vec![sized("v", 'i', 3)]],
            rows: numbered(count),
        };
        table.valid(format!("{count} rows")).into()
    };
    let counts = reach.pick(
        (0..=17)
            .chain(around_powers(1 << 8))
            .chain([1025])
            .collect(),
        lengths(1 << 17),
    );
    let mut packs = Vec::from_iter(counts.into_iter().map(flat));
    let counts = reach.pick(
        (0..=17)
            .chain([31, 32, 33, 64, 65, 99, 100, 101, 256, 257, 0, 1])
            .collect(),
        lengths(1 << 12),
    );
    packs.push(Pack::of(counts, |counts| {
        let row = |&count: &usize| vec![Cell::List(numbered(count)), cell("z")];
        let schemas = vec![
            vec![list("v", 2), sized("w", 's', 1)],
            vec![sized("v", 'i', 3)],
        ];
        let table = Table {
            schemas,
            rows: counts.iter().map(row).collect(),
        };
        table
            .valid(format!("a list of {} rows", counts[0]))
            .rule("JJSON-LIST")
    }));
    packs
}

/// A writer that fills a length in afterwards has to move the list when that gains a digit.
pub fn list_lengths(reach: Reach) -> Vec<Pack> {
    let tens = (1..=reach.pick(5, 6)).map(|power| 10_usize.pow(power));
    let twos = [1 << 7, 1 << 8, 1 << 12, 1 << 16];
    let near = |edge: usize| {
        if edge < reach.pick(5000, usize::MAX) {
            edge.saturating_sub(12).max(4)..=edge + 1
        } else {
            edge - 1..=edge
        }
    };
    let lists = |&length: &usize| {
        let text = Cell::List(vec![vec![cell(letters(length - 3))]]);
        let table = Table {
            schemas: vec![
                vec![list("outer", 2), sized("after", 'i', 1)],
                vec![list("inner", 3), sized("after", 'i', 1)],
                vec![sized("text", 's', length - 3)],
            ],
            rows: vec![vec![Cell::List(vec![vec![text, cell("1")]]), cell("2")]],
        };
        table.valid(format!("a list of {length} bytes inside another"))
    };
    Pack::each(tens.chain(twos).flat_map(near), lists)
}

/// Lists `depth` deep, each with a field before it, a field after it and a row after that. The one
/// at `wrong` declares a byte too few.
fn nested(depth: usize, wrong: Option<usize>) -> Vec<u8> {
    let mut rows = b"0\n".to_vec();
    for level in (0..depth).rev() {
        let length = rows.len() - usize::from(wrong == Some(level));
        let (before, after) = (
            format!("2\n{}{length}\n", level % 10),
            format!("{}\n52\n0\n6\n", level % 7),
        );
        rows = [before.as_bytes(), &rows, after.as_bytes()].concat();
    }
    [b"0.6\n#a:i:1 #v:1 #z:i:1\n", &rows[..]].concat()
}

pub fn depths(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    // The JSON of a deeper one would pass 100 levels.
    for depth in reach.pick(
        vec![2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47],
        (1..=47).collect(),
    ) {
        let level = |rows, level: usize| {
            let first = vec![
                cell((level % 10).to_string()),
                Cell::List(rows),
                cell((level % 7).to_string()),
            ];
            vec![first, vec![cell("5"), Cell::List(Vec::new()), cell("6")]]
        };
        let schemas = vec![vec![sized("a", 'i', 1), list("v", 1), sized("z", 'i', 1)]];
        let table = Table {
            schemas,
            rows: (0..depth).rev().fold(Vec::new(), level),
        };
        packs.push(
            table
                .spelled(format!("depth {depth}"), nested(depth, None))
                .into(),
        );
    }
    for depth in around_powers(reach.pick(1 << 8, 1 << 13))
        .into_iter()
        .filter(|&it| it > 47)
        .chain([1025])
    {
        let case = CodecCase {
            input: Some(Bytes::Computed(nested(depth, None))),
            unprintable: true,
            ..CodecCase::default()
        };
        packs.push(joined(format!("depth {depth}"), case).into());
    }
    for level in around_powers(1 << 7) {
        let label = format!("a length too short at depth {level}");
        packs.push(unreadable(
            label,
            "JJSON-LIST-LENGTH",
            nested(level + 2, Some(level)),
        ));
    }
    packs
}

/// A loop that is unrolled, or works in batches, may check only some rows.
pub fn bad_rows(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let every_row = |count| (0..count).map(move |at| (count, at));
    let few = (1..=reach.pick(9, 33)).flat_map(every_row);
    let batches = around_powers(reach.pick(1 << 10, 1 << 16))
        .into_iter()
        .filter(|&at| at > 72);
    let far = LANES
        .skip(9)
        .step_by(reach.pick(2, 1))
        .chain([16, 32, 64])
        .chain(batches)
        .map(|at| (at + 1 + at % 3 * 4, at));
    for (count, at) in few.chain(every_row(35)).chain(far) {
        let size = [3, 1, 7, 15, 2][count % 5];
        let mut values = vec!["7"; count];
        let mut bytes = Table::column('i', size, &values).bytes();
        let end = bytes.len() - (count - at - 1) * (size + 1) - 1;
        bytes[end] = b"\0\x8a\x0b7"[(count + at) % 4];
        packs.push(unreadable(
            format!("no separator after row {at} of {count}"),
            "JJSON-SEPARATOR",
            bytes,
        ));
        if at % 2 == count % 2 || at + 1 == count {
            values[at] = "x";
            packs.push(
                Table::column('i', size, &values)
                    .unreadable(format!("a bad value in row {at} of {count}"), "JJSON-INT"),
            );
        }
    }
    for at in around_powers(1 << 6) {
        let (letter, right, wrong, rule): (_, _, &[u8], _) = [
            ('s', "a", &b"\xff"[..], "JJSON-STRING"),
            ('y', "1", b"2", "JJSON-BOOL"),
        ][at % 2];
        let mut fields = vec![full(letter, right); at + 2];
        fields[at].bytes = wrong.to_vec();
        packs.push(Table::row(fields).unreadable(format!("a bad value in column {at}"), rule));
    }
    // Rows with and without lists, in a list and in the document, may each be counted by other code.
    for (schema, row) in [
        ("#w:i:1", "7\n"),
        ("#w:1", "2\n0\n\n"),
        ("#v:i:1 #w:1", "72\n0\n\n"),
    ] {
        for count in [0, 1, 2, 3, 4, 5, 8, 9] {
            let (rows, unended) = (row.repeat(count), format!("{}7", &row[..row.len() - 1]));
            let faults = [
                (
                    "a byte more",
                    "JJSON-COUNT-MATCH",
                    format!("{count}\n{rows}\n"),
                ),
                (
                    "a row more",
                    "JJSON-COUNT-MATCH",
                    format!("{count}\n{rows}{row}"),
                ),
                (
                    "a row too few",
                    "JJSON-COUNT-MATCH",
                    format!("{}\n{rows}", count + 1),
                ),
                (
                    "no separator",
                    "JJSON-SEPARATOR",
                    format!("{}\n{rows}{unended}", count + 1),
                ),
            ];
            for (what, rule, list) in faults {
                let label = |within| format!("{what} after {count} rows of `{schema}` in {within}");
                let text = format!("0.6\n#v:2\n{schema}\n2\n2\n0\n\n{}\n{list}\n", list.len());
                packs.push(unreadable(label("a list"), rule, text));
                if count < 3 {
                    packs.push(unreadable(
                        label("the document"),
                        rule,
                        format!("0.6\n{schema}\n{list}"),
                    ));
                }
            }
        }
    }
    packs
}

/// A reader or writer with a buffer meets its end inside each kind of token.
pub fn buffer_edges(reach: Reach) -> Vec<Pack> {
    let table = |filler: usize, count: usize| {
        let row = |index: usize| {
            let inner = Cell::List(vec![vec![cell("é€😀")]]);
            vec![
                cell(letters(filler)),
                cell((-1_234_567_000 - index as i64).to_string()),
                inner,
                cell("2026-01-15T09:30:00.5Z"),
            ]
        };
        let root = vec![
            sized("a", 's', filler),
            sized("b", 'i', 12),
            list("c", 2),
            sized("d", 'z', 23),
        ];
        Table {
            schemas: vec![root, vec![sized("e", 's', 9)]],
            rows: (0..count).map(row).collect(),
        }
    };
    // A row is a byte short of a buffer, so each end falls one byte further into it than the last.
    let others = table(1000, 2).bytes().len() - table(1000, 1).bytes().len() - 1000;
    let sliding = move |&size: &usize| {
        table(size - 1 - others, 2 * others + 8).valid(format!("rows of {} bytes", size - 1))
    };
    let mut packs = Pack::each(
        reach.pick(vec![4096], vec![1024, 4096, 8192, 65536]),
        sliding,
    );
    let whole = |&total: &usize| {
        let of = |size: usize| Table::column('s', size, &[letters(size)]);
        let guess = total - 20;
        of(guess + total - of(guess).bytes().len()).valid(format!("a document of {total} bytes"))
    };
    let totals = buffers().filter(|&size| size <= reach.pick(1 << 16, 1 << 20));
    packs.extend(Pack::each(totals.flat_map(|size| size..=size + 1), whole));
    packs
}

/// What one document leaves behind must not reach the next.
pub fn history(_: Reach) -> Vec<Pack> {
    // A write between two reads might clear what the first one left, and the other way round.
    [true, false].into_iter().flat_map(history_of).collect()
}

fn history_of(is_read: bool) -> Vec<Pack> {
    let mut packs = Vec::new();
    // Headers of one length that differ in one byte, over the same rows.
    for shared in [0, 8, 16, 32, 64, 128, 256, 1024] {
        for (name, letter, sizes) in [
            ("a", 'i', [2, 2]),
            ("a", 's', [2, 2]),
            ("b", 's', [2, 2]),
            ("b", 'b', [2, 2]),
            ("b", 'b', [3, 1]),
            ("b", 'i', [1, 3]),
        ] {
            let (first, second) = "1234".split_at(sizes[0]);
            let schema = vec![
                sized(letters(shared) + name, letter, sizes[0]),
                sized("z", letter, sizes[1]),
            ];
            let table = Table {
                schemas: vec![schema],
                rows: vec![vec![cell(first), cell(second)]],
            };
            packs.push(
                table
                    .one_way(
                        is_read,
                        format!("a header like the one before, for {shared} bytes"),
                    )
                    .into(),
            );
        }
    }
    // Each header begins with the one before it, and then each is the start of the one before it.
    let mut table = Table::column('s', 1, &["x"]);
    let mut growing = vec![table.clone()];
    table.schemas[0][0].number = 12;
    growing.push(table.clone());
    table.schemas[0].push(list("w", 1));
    table.rows[0].push(Cell::List(Vec::new()));
    for name in ["a", "b", "c"] {
        growing.push(table.clone());
        table.schemas.push(vec![sized(name, 'y', 1)]);
    }
    for table in growing.iter().chain(growing.iter().rev()) {
        packs.push(
            table
                .one_way(
                    is_read,
                    "a header that extends the one before, or that it extends",
                )
                .into(),
        );
    }
    // Only a late schema, or only the rows, differ from a valid document just before.
    let last = &growing[4];
    for (right, wrong, rule) in [
        ("#b:y:1", "#b:y:0", "JJSON-SIZE"),
        ("#b:y:1\n", "#b:y:1\n#c:9\n", "JJSON-LIST-SCHEMA"),
        ("1\n1\nx", "1\n2\nx", "JJSON-COUNT-MATCH"),
    ] {
        let text = String::from_utf8_lossy(&last.bytes()).replace(right, wrong);
        packs.push(last.one_way(is_read, "a valid document").into());
        packs.push(unreadable(
            "the document before, with one fault",
            rule,
            text,
        ));
    }
    for &(hash, pair) in names::COLLIDING {
        for name in pair {
            let table = Table {
                schemas: vec![vec![sized(name, 'y', 1)]],
                rows: vec![vec![cell("1")]],
            };
            packs.push(
                table
                    .one_way(
                        is_read,
                        format!("a name that collides under {hash} with the one before"),
                    )
                    .into(),
            );
        }
    }
    let inner = vec![vec![cell("ab"), cell("2026-01-15")]; 2];
    let sound = Table {
        schemas: vec![
            vec![sized("a", 'i', 2), list("b", 2)],
            vec![sized("a", 's', 3), sized("c", 'd', 10)],
        ],
        rows: vec![vec![cell("42"), Cell::List(inner)]; 2],
    };
    let text = String::from_utf8(sound.bytes()).expect("the document is text");
    let last = |right: &str, wrong: &str| {
        let at = text.rfind(right).expect("the document holds it");
        [&text[..at], wrong, &text[at + right.len()..]].concat()
    };
    let faults = [
        ("JJSON-VERSION", last("0.6", "0.7")),
        ("JJSON-NAME-UNIQUE", last("#c", "#a")),
        ("JJSON-TYPE", last(":d:", ":x:")),
        ("JJSON-LIST-SCHEMA", last("#b:2", "#b:3")),
        ("JJSON-INT", last("42", "4x")),
        ("JJSON-DATE", last("01-15", "02-30")),
        ("JJSON-SEPARATOR", last("\n\n", "x\n")),
        ("JJSON-COUNT-MATCH", last("\n\n", "\n\n\n")),
        ("JJSON-LIST-LENGTH", last("15\n\n", "")),
    ];
    for (rule, wrong) in faults {
        // A cache that is filled before the check lets the second through.
        packs.push(unreadable(format!("a breach of {rule}"), rule, &wrong[..]));
        packs.push(unreadable(
            format!("the same breach of {rule} again"),
            rule,
            wrong,
        ));
        packs.push(
            sound
                .one_way(
                    is_read,
                    format!("a valid document after a breach of {rule}"),
                )
                .into(),
        );
    }
    for (rule, wrong) in [
        ("JJSON-TOO-LONG", cell("abcd")),
        ("JJSON-BREAK-IN-VALUE", cell("a\0b")),
        ("JJSON-MISSING-VALUE", Cell::Missing),
    ] {
        let mut table = sound.clone();
        table.rows[1][1] = Cell::List(vec![vec![wrong, cell("2026-01-15")]]);
        packs.push(table.unwritable(format!("a breach of {rule} inside a list"), rule));
        packs.push(
            sound
                .one_way(
                    is_read,
                    format!("a valid document after a breach of {rule}"),
                )
                .into(),
        );
    }
    packs
}
