//! Names, columns, schemas, and the numbers that a header declares.

use wireproof_core::sweep::sizes::{
    LANES, around_powers, declared, lengths, letters, letters_with,
};
use wireproof_core::sweep::{Pack, Reach, names, utf8};

use super::table::{Cell, Column, Table, cell, list, sized, unreadable};

/// One row in which each of these columns has a value of its own.
fn named<N: Into<Vec<u8>>>(names: impl IntoIterator<Item = N>) -> Table {
    let column =
        |(name, index): (N, usize)| (sized(name, 's', 2), cell(format!("{:02}", index % 97)));
    let (columns, row) = names.into_iter().zip(0..).map(column).unzip();
    Table {
        schemas: vec![columns],
        rows: vec![row],
    }
}

/// A header without rows, whose last column has the name of an earlier one.
fn repeating(count: usize, repeated: usize) -> Table {
    let names = (0..count)
        .chain([repeated])
        .map(|index| sized(format!("{index:x}"), 'y', 1));
    Table {
        schemas: vec![names.collect()],
        rows: Vec::new(),
    }
}

pub fn names(reach: Reach) -> Vec<Pack> {
    const UNIQUE: &str = "JJSON-NAME-UNIQUE";
    let pairs = Pack::of(names::alike(reach.pick(1 << 8, 1 << 12)), |pairs| {
        named(pairs.iter().flat_map(|(_, pair)| pair.clone()))
            .valid(&pairs[0].0)
            .rule(UNIQUE)
    });
    // Without their top bit, the last bytes of the first four are a colon, a space, a line feed and NUL.
    let in_lanes = ['º', '\u{a0}', '\u{8a}', '\u{80}', '#', '😀']
        .into_iter()
        .flat_map(|character| {
            LANES.take(reach.pick(34, 73)).map(move |at| {
                let name = format!("{}{character}{}", letters(at), letters(at % 11));
                (
                    format!("U+{:04X} after {at} bytes", u32::from(character)),
                    name,
                )
            })
        });
    let long = reach.pick(
        [lengths(1 << 8), around_powers(1 << 12)].concat(),
        lengths(1 << 14),
    );
    let long = std::collections::BTreeSet::from_iter(long)
        .into_iter()
        .skip(1);
    let long = long.map(|length| (format!("a name of {length} bytes"), letters(length)));
    let each = |members: Vec<(String, String)>| {
        Pack::of(members, |members| {
            named(members.iter().map(|(_, name)| &name[..])).valid(&members[0].0)
        })
    };
    let mut packs = vec![pairs, each(in_lanes.collect()), each(long.collect())];
    // A table that is emptied by a counter has old names again when that wraps.
    let again = |&distance: &usize| {
        let mut table = named(["first", "second", "third"]);
        table.schemas.resize(distance, vec![sized("z", 'y', 1)]);
        table.schemas.push(table.schemas[0].clone());
        table
            .valid(format!("the same names {distance} schemas later"))
            .rule(UNIQUE)
    };
    let wraps = reach.pick(vec![4, 7, 8], vec![4, 7, 8, 15, 16]);
    packs.extend(Pack::each(
        wraps
            .into_iter()
            .flat_map(|bits| (1 << bits) - 1..=1 << bits),
        again,
    ));
    packs
}

pub fn bad_names(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for (label, name) in utf8::ill_formed(reach)
        .into_iter()
        .step_by(reach.pick(5, 1))
    {
        packs.push(named([name]).unreadable(label, "JJSON-NAME-UTF8"));
    }
    for at in LANES {
        let name = letters_with([at + 1, 100][at % 3 % 2], at, b"\0");
        packs.push(named([name]).unreadable(format!("a NUL after {at} bytes"), "JJSON-NAME"));
    }
    for at in 0..=17 {
        for (length, byte) in [
            (at + 1, b"\0"),
            (40, b"\0"),
            (40, b" "),
            (40, b"\n"),
            (40, b":"),
        ] {
            let table = named([letters_with(length, at, byte)]);
            packs.push(table.unreadable(
                format!("the byte {:02X} at place {at} of {length}", byte[0]),
                "JJSON-NAME",
            ));
        }
    }
    packs
}

/// Tables with a repeated name, each with what sets it apart.
fn repeated(reach: Reach) -> Vec<(String, Table)> {
    let mut tables = Vec::new();
    let mut repeat = |count, repeated| {
        tables.push((
            format!("column {repeated} again after {count} columns"),
            repeating(count, repeated),
        ));
    };
    // A table may lose its old entries as it grows, or the one that made it grow.
    for count in lengths(reach.pick(1 << 7, 1 << 12)).into_iter().skip(1) {
        repeat(count, count - 1);
        repeat(count, if count % 2 == 0 { count / 2 } else { 0 });
    }
    for (count, repeated) in [
        (193, 192),
        (257, 0),
        (257, 256),
        (300, 255),
        (520, 512),
        (1030, 3),
        (1030, 1024),
        (4100, 4096),
    ] {
        repeat(count, repeated);
    }
    for (label, [first, second]) in names::alike(1 << 6).into_iter().step_by(reach.pick(3, 1)) {
        tables.push((
            format!("the first of two {label}, again"),
            named([&first[..], &second, &first]),
        ));
    }
    for &(hash, [first, second]) in names::COLLIDING {
        tables.push((
            format!("the second of two names that collide under {hash}, again"),
            named([first, second, second]),
        ));
    }
    // What follows a name differs, and a load of whole words may take that in.
    for length in (1..=17).chain([31, 32, 33, 64, 255, 256, 257, 4097]) {
        let schema = vec![sized(letters(length), 'y', 1), list(letters(length), 1)];
        let table = Table {
            schemas: vec![vec![sized("a", 'y', 1)], schema],
            rows: Vec::new(),
        };
        tables.push((
            format!("a name of {length} bytes twice in the second schema"),
            table,
        ));
    }
    tables
}

pub fn repeated_names(reach: Reach) -> Vec<Pack> {
    let mut tables = repeated(reach);
    if reach == Reach::Exhaustive {
        tables.extend([0, 1 << 16].map(|at| {
            (
                format!("column {at} again after 65,540"),
                repeating(65_540, at),
            )
        }));
    }
    let refuse = |(label, table): (String, Table)| table.unreadable(label, "JJSON-NAME-UNIQUE");
    tables.into_iter().map(refuse).collect()
}

pub fn unwritable(reach: Reach) -> Vec<Pack> {
    let tables = repeated(reach).into_iter().step_by(reach.pick(3, 1));
    let mut packs = Vec::from_iter(tables.map(|(label, table)| {
        Table {
            rows: Vec::new(),
            ..table
        }
        .unwritable(label, "JJSON-NAME-UNIQUE")
    }));
    for at in LANES {
        for &byte in b"\0 \n:"
            .iter()
            .cycle()
            .skip(at)
            .take(if at < 18 { 4 } else { 1 })
        {
            let table = named([letters_with(at + 1 + at % 3 * 9, at, &[byte])]);
            packs.push(table.unwritable(
                format!("the byte {byte:02X} after {at} bytes of a name"),
                "JJSON-NAME",
            ));
        }
    }
    // A writer may note the columns that it has met in the bits of a word.
    for missing in [0, 7, 8, 15, 16, 31, 32, 63, 64, 65, 69] {
        let mut table = named((0..70).map(|index| format!("c{index}")));
        table.rows.push(table.rows[0].clone());
        table.rows[1][missing] = Cell::Missing;
        packs.push(table.unwritable(
            format!("no column {missing} in the second row"),
            "JJSON-MISSING-VALUE",
        ));
    }
    packs
}

pub fn counts(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let counts = reach.pick(
        [around_powers(1 << 6), vec![128, 129, 256, 257]].concat(),
        lengths(1 << 12),
    );
    for &count in &counts[1..] {
        let mut table = named((0..count).map(|index| format!("c{index}")));
        packs.push(table.valid(format!("{count} columns")).into());
        if count.is_power_of_two() {
            // Only the last column keeps the rows from having a stride.
            table.schemas[0].push(list("last", 2));
            table.schemas.push(vec![sized("c0", 'i', 1)]);
            table.rows[0].push(Cell::List(vec![vec![cell("7")]]));
            packs.push(table.valid(format!("a list after {count} columns")).into());
        }
        // Each schema has the same name, and a size of its own.
        let used = [2, count / 2 + 2, count + 1].map(|number| number.min(count + 1));
        let root = used
            .iter()
            .zip(["a", "b", "c"])
            .map(|(&number, name)| list(name, number));
        let others = (2..=count + 1).map(|number| vec![sized("a", 's', 1 + number % 7)]);
        let row = used.map(|number| Cell::List(vec![vec![cell(letters(1 + number % 7))]]));
        let mut table = Table {
            schemas: [root.collect()].into_iter().chain(others).collect(),
            rows: vec![row.into()],
        };
        packs.push(table.valid(format!("{} schemas", count + 1)).into());
        table.rows.clear();
        table.schemas[count].push(list("b", count + 2));
        packs.push(table.unreadable(
            format!("the last of {} schemas names the next", count + 1),
            "JJSON-LIST-SCHEMA",
        ));
    }
    packs
}

pub fn leading_zeros(reach: Reach) -> Vec<Pack> {
    let table = Table {
        schemas: vec![
            vec![sized("a", 's', 12), list("b", 2)],
            vec![sized("c", 'i', 1)],
        ],
        rows: vec![vec![
            cell(letters(12)),
            Cell::List(vec![vec![cell("7")]; 10]),
        ]],
    };
    let counts = (1..=reach.pick(24, 72)).chain(
        around_powers(reach.pick(1 << 8, 1 << 16))
            .into_iter()
            .filter(|&it| it > 24),
    );
    let spell = |count: usize| {
        let zeros = "0".repeat(count);
        let rows = format!("{zeros}10\n{}", "7\n".repeat(10));
        let text = format!(
            "0.6\n#a:s:{zeros}12 #b:{zeros}2\n#c:i:{zeros}1\n{zeros}1\n{}{zeros}{}\n{rows}\n",
            letters(12),
            rows.len()
        );
        table
            .spelled(
                format!("{count} zeros in front of each number"),
                text.into(),
            )
            .into()
    };
    counts.map(spell).collect()
}

pub fn declared_sizes(_: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let places = [
        ("a size", 3, "#v:s:@\n1\nabc\n", "JJSON-ROW-COMPLETE"),
        (
            "a row count",
            2,
            "#v:s:3\n@\nabc\ndef\n",
            "JJSON-COUNT-MATCH",
        ),
        (
            "a count of rows with lists",
            1,
            "#v:1\n@\n2\n0\n\n",
            "JJSON-COUNT-MATCH",
        ),
        (
            "a list's count",
            1,
            "#v:2\n#w:s:3\n1\n$\n@\nabc\n\n",
            "JJSON-COUNT-MATCH",
        ),
        (
            "a list's length",
            6,
            "#v:2\n#w:s:3\n1\n@\n1\nabc\n\n",
            "JJSON-LIST-LENGTH",
        ),
        (
            "a schema's number",
            2,
            "#v:@\n#w:s:3\n1\n6\n1\nabc\n\n",
            "JJSON-LIST-SCHEMA",
        ),
    ];
    for (what, real, text, rule) in places {
        // Times the stride of 4, these wrap to the bytes that are there.
        let products = [30, 62].map(|bits| (1 << bits) + u128::from(real));
        for number in declared(real)
            .into_iter()
            .chain(products)
            .map(|it| it.to_string())
        {
            let text = text
                .replace('@', &number)
                .replace('$', &(number.len() + 5).to_string());
            packs.push(unreadable(
                format!("{what} of {number} where {real} is right"),
                rule,
                format!("0.6\n{text}"),
            ));
        }
    }
    for bits in [16, 31, 32, 63, 64] {
        let end = 1_u128 << bits;
        let sums = [
            vec![end / 2, end / 2, 3],
            vec![end - 1, 4],
            vec![end / 4, end / 4, end / 4, end / 4 + 3],
            vec![3, end - 1, 1],
        ];
        for sizes in sums {
            let column = |(&number, name): (&u128, &str)| Column {
                number,
                ..sized(name, 's', 1)
            };
            let table = Table {
                schemas: vec![sizes.iter().zip(["a", "b", "c", "d"]).map(column).collect()],
                rows: Vec::new(),
            };
            let label = format!("sizes whose sum is 2^{bits} + 3");
            packs.push(
                table
                    .valid(format!("no rows under {label}"))
                    .rule("JJSON-HUGE-SIZE")
                    .into(),
            );
            let mut bytes = table.bytes();
            bytes.splice(bytes.len() - 2.., *b"1\nabc\n");
            packs.push(unreadable(
                format!("a row of 3 bytes under {label}"),
                "JJSON-ROW-COMPLETE",
                bytes,
            ));
        }
    }
    // A stride of 3 has an inverse, so some count gives the product that any length needs.
    for bits in [32, 64] {
        let count = (1_u128 << bits).div_ceil(3);
        let text = format!("0.6\n#v:b:2\n{count}\na\n");
        packs.push(unreadable(
            format!("{count} rows of 3 bytes in 2"),
            "JJSON-COUNT-MATCH",
            text,
        ));
    }
    let huge = Pack::of(declared(0), |sizes| {
        let column = |(index, &number): (usize, &u128)| Column {
            number,
            ..sized(format!("c{index}"), 's', 1)
        };
        let table = Table {
            schemas: vec![sizes.iter().enumerate().map(column).collect()],
            rows: Vec::new(),
        };
        table
            .valid(format!("no rows under a size of {}", sizes[0]))
            .rule("JJSON-HUGE-SIZE")
    });
    packs.push(huge);
    packs
}
