//! Schemas that no codec can have been generated from: their names, their sizes and their order.

use serde_json::{Map, Value, json};
use wireproof_core::sweep::{Joined, Pack, Reach, names};

use super::message::{BYTES, declared, items, list, structure, words};
use super::values::is_set;

/// The declaration of a union without payloads.
fn plain_union(name: &str, variants: usize) -> String {
    let variants = Vec::from_iter((0..variants).map(|ordinal| format!("V{ordinal}")));
    format!("union {name} {{ {} }}\n", variants.join(", "))
}

/// A record of these types and values, with a field for each.
fn record<'a>(
    label: String,
    others: &str,
    fields: impl IntoIterator<Item = (&'a str, Value)>,
) -> Joined {
    let (mut source, mut value) = (String::new(), Map::new());
    for (index, (ty, field)) in fields.into_iter().enumerate() {
        source += &format!("  f{index}: {ty}\n");
        value.insert(format!("f{index}"), field);
    }
    declared(format!("type T {{\n{source}}}\n{others}"), 1).valid(label, &value.into())
}

pub fn alike_names(reach: Reach) -> Vec<Pack> {
    let pairs = || names::alike(reach.pick(1 << 6, 1 << 10));
    let as_fields_and_types = Pack::of(pairs(), |pairs| {
        let (mut fields, mut types, mut value) = (String::new(), String::new(), Map::new());
        for (_, [first, second]) in pairs {
            fields += &format!("  {first}: {first}\n  {second}: {second}\n");
            types += &format!("type {first} {{ a: Int }}\ntype {second} {{ a: String }}\n");
            value.extend([
                (first.clone(), json!({"a": "1"})),
                (second.clone(), json!({"a": "two"})),
            ]);
        }
        declared(format!("type T {{\n{fields}}}\n{types}"), 1).valid(&pairs[0].0, &value.into())
    });
    let as_variants = Pack::of(pairs().into_iter().take(128), |pairs| {
        let names = Vec::from_iter(pairs.iter().flat_map(|(_, pair)| pair.clone()));
        let source = format!(
            "type T {{ items: List<U> }}\nunion U {{ {} }}\n",
            names.join(", ")
        );
        declared(source, 1).valid(&pairs[0].0, &items(names))
    });
    // Instances of a generic type that differ only late, or deep, in their arguments.
    let arguments = [
        ("P<Int, Bool>", json!({"a": "1", "b": true})),
        ("P<Bool, Int>", json!({"a": true, "b": "1"})),
        ("P<Int, String>", json!({"a": "1", "b": "x"})),
        (
            "P<Int, P<Int, Bool>>",
            json!({"a": "1", "b": {"a": "2", "b": true}}),
        ),
        (
            "P<Int, P<Int, String>>",
            json!({"a": "1", "b": {"a": "2", "b": "x"}}),
        ),
        (
            "P<P<Int, Int>, String>",
            json!({"a": {"a": "1", "b": "2"}, "b": "x"}),
        ),
        ("P<Int, List<Bool>>", json!({"a": "1", "b": [true]})),
        ("P<Int, List<String>>", json!({"a": "1", "b": ["x"]})),
        ("P<Int, Option<Bool>>", json!({"a": "1", "b": true})),
        ("P<Int, Option<String>>", json!({"a": "1", "b": "x"})),
    ];
    let as_arguments = Pack::of(arguments, |fields| {
        record(
            fields[0].0.into(),
            "type P<A, B> { a: A, b: B }\n",
            fields.iter().cloned(),
        )
        .rule("TDBIN-SCHEMA-MONO")
    });
    let one_of_many = |&count: &usize| {
        let each = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..count).map(item)).join(", ");
        let generic = format!(
            "type G<{}> {{ {} }}\n",
            each(&|at| format!("A{at}")),
            each(&|at| format!("a{at}: A{at}"))
        );
        let instances = Vec::from_iter((0..=count).map(|odd| {
            format!(
                "G<{}>",
                each(&|at| if at == odd { "String" } else { "Bool" }.into())
            )
        }));
        let value = |odd| {
            Value::from_iter((0..count).map(|at| {
                (
                    format!("a{at}"),
                    if at == odd { json!("x") } else { json!(true) },
                )
            }))
        };
        let fields = instances
            .iter()
            .enumerate()
            .map(|(odd, ty)| (&ty[..], value(odd)));
        record(
            format!("instances that differ in one of {count} arguments"),
            &generic,
            fields,
        )
        .rule("TDBIN-SCHEMA-MONO")
    };
    let mut packs = vec![as_fields_and_types, as_variants, as_arguments];
    packs.extend(Pack::each([3, 5, 9], one_of_many));
    packs
}

pub fn layouts(reach: Reach) -> Vec<Pack> {
    let enums = plain_union("E2", 3) + &plain_union("E4", 5) + &plain_union("E8", 17);
    let scalars = [
        ("Bool", json!(true)),
        ("E2", json!("V2")),
        ("E4", json!("V4")),
        ("E8", json!("V16")),
        ("Int", json!("-2")),
        ("Uuid", json!("ffeeddcc-bbaa-4988-b766-554433221101")),
        ("Option<Bool>", json!(false)),
        ("Option<E4>", json!("V3")),
        ("Option<Int>", json!("3")),
        ("Option<Decimal>", json!("-1.5")),
        ("String", json!("s")),
    ];
    let mut packs = Vec::new();
    let mut random = fastrand::Rng::with_seed(7);
    for count in reach.pick(vec![5, 6, 8, 12, 20, 40, 70, 140], (3..200).collect()) {
        let fields =
            Vec::from_iter((0..count).map(|_| scalars[random.usize(..scalars.len())].clone()));
        let enums = enums.clone();
        packs.push(Pack::of(fields, move |fields| {
            record(
                format!("a field of {}", fields[0].0),
                &enums,
                fields.iter().cloned(),
            )
        }));
    }
    for count in [8, 9, 32, 33, 64, 65, 128, 129, 256, 257] {
        // A hole is left in the first word and in a late one, and is filled long after.
        let ints = |count| (0..count).map(|at: usize| ("Int", json!(at.to_string())));
        let late = [
            ("Uuid", scalars[5].1.clone()),
            ("Int", json!("-1")),
            scalars[0].clone(),
            scalars[3].clone(),
        ];
        let fields = [scalars[0].clone()]
            .into_iter()
            .chain(ints(count - 1))
            .chain(late);
        packs.push(record(format!("holes around {count} words"), &enums, fields).into());
        let bits = (0..count).map(|at| ("Bool", json!(is_set(at) || at + 1 == count)));
        let slots = (0..count).map(|at| ("String", json!(at.to_string())));
        packs.push(
            record(
                format!("{count} bits and as many slots"),
                "",
                bits.chain(slots),
            )
            .into(),
        );
        // Each field has a type of its own, and the types differ in turn.
        let kinds = [&scalars[0], &scalars[4], &scalars[10]];
        let names = Vec::from_iter((0..count).map(|at| format!("N{at}")));
        let types = String::from_iter(
            (0..count).map(|at| format!("type N{at} {{ a: {} }}\n", kinds[at % 3].0)),
        );
        let fields = (0..count).map(|at| (&names[at][..], json!({"a": kinds[at % 3].1})));
        packs.push(
            record(format!("{count} types"), &types, fields)
                .rule("TDBIN-SCHEMA")
                .into(),
        );
    }
    // The first and the last variants have payloads, whose small fields share the discriminant's word.
    for variants in [2, 3, 4, 5, 16, 17, 128, 129, 256, 257] {
        let bare = String::from_iter((2..variants).map(|ordinal| format!("V{ordinal}, ")));
        let source = format!(
            "union T {{ First(String, String), {bare}Last {{ a: Bool, b: E8, c: String }} }}\n{enums}"
        );
        let value = json!({"Last": {"a": true, "b": "V16", "c": "x"}});
        packs.push(
            declared(source, 1)
                .valid(format!("the last of {variants} variants"), &value)
                .rule("TDBIN-UNION-DISC")
                .into(),
        );
    }
    packs
}

/// A verifier may keep the fields that it has to check in a table or a mask of fixed size.
pub fn wide_types(_: Reach) -> Vec<Pack> {
    const FIELDS: usize = 70;
    let fields = |ty| Vec::from_iter((0..FIELDS).map(|at| format!("f{at}: {ty}"))).join(", ");
    let union = declared(
        format!(
            "union T {{ Narrow(String), Wide {{ {} }} }}\n",
            fields("String")
        ),
        1,
    );
    let enums = declared(
        format!("type T {{ {} }}\n{}", fields("E"), plain_union("E", 17)),
        1,
    );
    let mut packs = Vec::new();
    for at in (1..=9).chain([15, 16, 17, 31, 32, 33, 63, 64, 65, FIELDS - 1]) {
        let with_slot = |variant, text| {
            let slots = (0..FIELDS).map(|slot| {
                if slot == at {
                    list((FIELDS - at - 1) as i64, BYTES, 1)
                } else {
                    0
                }
            });
            words(
                [structure(0, 1, FIELDS), variant]
                    .into_iter()
                    .chain(slots)
                    .chain([text]),
            )
        };
        packs.push(union.refused(
            format!("dead slot {at} is not null"),
            "TDBIN-SAFE-ZEROSLOT",
            with_slot(0, 0x78),
        ));
        packs.push(union.refused(
            format!("the byte FF in field {at}"),
            "TDBIN-SAFE-UTF8",
            with_slot(1, 0xff),
        ));
        let mut body = words([structure(0, 9, 0)].into_iter().chain([0; 9]));
        body[8 + at] = 17;
        packs.push(enums.refused(
            format!("an unknown ordinal in field {at}"),
            "TDBIN-UNION-UNKNOWN",
            body,
        ));
    }
    packs
}

/// A codec may keep the layout of the last schema, and take the next for the same.
pub fn history(_: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for shared in [0, 64, 300, 5000] {
        let comment = format!("#{}\n", "-".repeat(shared));
        for (ty, value) in [
            ("Bytes", json!("61")),
            ("Float", json!(1.5)),
            ("Bool ", json!(true)),
        ] {
            let source = format!("{comment}type T {{ a: U }}\ntype U {{ b: {ty} }}\n{comment}");
            let label =
                format!("a schema like the one before, but for a word between {shared} bytes");
            packs.push(
                declared(source, 1)
                    .valid(label, &json!({"a": {"b": value}}))
                    .into(),
            );
        }
    }
    // Each schema begins with the one before it, and then each is the start of the one before it.
    let start = "type A { a: Int }\ntype Ab { a: String }\ntype T { a: Uuid, b: U }\nalias U = A";
    let uuid = "ffeeddcc-bbaa-4988-b766-554433221101";
    let growing = [
        ("", json!({"a": uuid, "b": {"a": "1"}})),
        ("b\n", json!({"a": uuid, "b": {"a": "x"}})),
        (
            "b\nalias Uuid = Bool\n",
            json!({"a": true, "b": {"a": "x"}}),
        ),
    ];
    for (more, value) in growing.iter().chain(growing.iter().rev()) {
        let label = "a schema that extends the one before, or that it extends";
        packs.push(
            declared(format!("{start}{more}"), 1)
                .valid(label, value)
                .into(),
        );
    }
    packs
}

/// A codec may hash only so much of a manifest, or follow types only so far.
pub fn large_manifests(_: Reach) -> Vec<Pack> {
    type Source = fn(usize, &dyn Fn(usize) -> &'static str) -> String;
    let forms: [(&str, &[usize], Source); 3] = [
        ("fields", &[9, 70, 600], |count, ty| {
            let fields = String::from_iter((0..count).map(|at| format!("f{at}: {}\n", ty(at))));
            format!("type T {{\n{fields}}}\n")
        }),
        ("variants", &[9, 300], |count, ty| {
            let variants = (0..count).map(|at| format!("V{at} {{ a: {} }}\n", ty(at)));
            format!("union T {{\n{}}}\n", String::from_iter(variants))
        }),
        ("nested types", &[9, 40], |count, ty| {
            let level = |at| format!("type N{at} {{ a: {}, b: N{} }}\n", ty(at), at + 1);
            let levels = String::from_iter((0..count).map(level));
            format!("type T {{ b: N0 }}\n{levels}type N{count} {{ a: Int }}\n")
        }),
    ];
    let mut packs = Vec::new();
    for (what, counts, source) in forms {
        for &count in counts {
            let with_odd = |odd| source(count, &|at| if at == odd { "String" } else { "Int" });
            let plain = declared(with_odd(count), 1);
            for odd in [0, count / 2, count - 1] {
                let label = format!("a String for the Int at place {odd} of {count} {what}");
                packs.push(plain.hashes_unlike(label, declared(with_odd(odd), 1)));
            }
        }
    }
    packs
}

/// One schema in each layout in turn.
pub fn both_layouts(_: Reach) -> Vec<Pack> {
    let source = "type T { items: List<Row> }\ntype Row { a: Int }\n";
    let value = items([json!({"a": "1"}), json!({"a": "5"})]);
    Pack::each([1, 2, 1, 2], move |&layout| {
        declared(source, layout).valid(format!("layout {layout}"), &value)
    })
}
