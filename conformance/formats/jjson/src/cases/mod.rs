//! jalapenojson cases: valid documents in unusual spellings, and documents with one aimed fault.
//!
//! Outcomes follow from how a case is built or, for any other bytes, from the model. The reference
//! has no part in them.

mod bad_dates;
mod bad_values;
mod columns;
mod document;
mod faults;
mod modelled;
mod refusals;
mod render;
mod rewrite;
mod values;

use arbitrary::Unstructured;
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Bytes, Case, Class, Format};

use document::Document;
pub(crate) use modelled::with_input;
pub(crate) use rewrite::rewrite;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Options;

type Rule = &'static str;

/// The rule that an aimed fault breaks, and how.
struct Fault(Rule, &'static str);

/// The faults that both a reader and an encoder are given.
impl Fault {
    const BAD_NAME: Self = Self(
        "JJSON-NAME",
        "A name holds a colon, a space, a line feed or a NUL.",
    );
    const REPEATED_NAME: Self = Self("JJSON-NAME-UNIQUE", "A schema declares a name twice.");
    const ZERO_SIZE: Self = Self("JJSON-SIZE", "A size is zero.");
    const UNDECLARED_SCHEMA: Self = Self(
        "JJSON-LIST-SCHEMA",
        "A list column names a schema that is not declared.",
    );
}

/// The rules that a valid document may involve, the most unusual first.
const RANKED: &[Rule] = &[
    "JJSON-NO-LIMITS",
    "JJSON-HUGE-SIZE",
    "JJSON-HEADER-ZEROS",
    "JJSON-BREAK-TAIL",
    "JJSON-NUMBER-ZEROS",
    "JJSON-NAME-UNIQUE",
    "JJSON-NAME-UTF8",
    "JJSON-NAME",
    "JJSON-SCHEMAS",
    "JJSON-UNESCAPED",
    "JJSON-FRACTION",
    "JJSON-INT-RANGE",
    "JJSON-ZONED",
    "JJSON-NAIVE",
    "JJSON-TIME",
    "JJSON-DATE",
    "JJSON-FLOAT",
    "JJSON-BOOL",
    "JJSON-BYTES",
    "JJSON-INT",
    "JJSON-FIELD",
    "JJSON-STRING",
    "JJSON-LIST-MANY",
    "JJSON-LIST-SCHEMA",
    "JJSON-LIST",
    "JJSON-BREAK",
    "JJSON-ROW-ORDER",
    "JJSON-STRIDE",
    "JJSON-LAYOUT",
];

/// What only the bytes of a document show, so a value for an encoder cannot involve it.
const OF_BYTES: &[Rule] = &[
    "JJSON-HEADER-ZEROS",
    "JJSON-BREAK-TAIL",
    "JJSON-NUMBER-ZEROS",
    "JJSON-STRIDE",
];

pub(crate) fn case(u: &mut Unstructured<'_>, options: &Options) -> Case {
    let reads = ["check", "decode", "recode"]
        .iter()
        .any(|op| options.offers(op));
    // A valid document tests all its cells at once and a faulty one a single thing, so most are faulty.
    let is_faulty = u.below(3) > 0;
    let writes = (u.once_in(4) || !reads) && options.offers("encode");
    let is_deep = u.once_in(100);
    // A document may have no place for a fault, so several are drawn.
    let mut aims = [(); 3].map(|()| u.part(20));
    if is_deep && !writes {
        return deep(&mut aims[0], is_faulty);
    }
    let mut document = Document::new(u);
    let mut rules = document.rules();
    let mut aims = aims.iter_mut().filter(|_| is_faulty);
    let mut codec = CodecCase::default();
    let (class, fault) = if writes {
        rules.retain(|rule| !OF_BYTES.contains(rule));
        let (fault, value) = aims.find_map(|u| refusals::aim(u, &mut document)).unzip();
        codec.value = Some(value.unwrap_or_else(|| document.json()).to_string().into());
        (Class::Writer, fault)
    } else {
        let (fault, input) = aims.find_map(|u| faults::aim(u, &mut document)).unzip();
        codec.input = Some(input.unwrap_or_else(|| document.bytes())[..].into());
        codec.value = fault.is_none().then(|| document.json().to_string().into());
        (Class::Reader, fault)
    };
    let mut why = "The document is valid.";
    if let Some(Fault(broken, how)) = fault {
        rules.retain(|&rule| rule != broken);
        rules.insert(0, broken);
        (codec.reject, why) = (true, how);
    }
    let body = Body::Codec(Box::new(codec));
    Case::generated(Format::Jjson, class, &rules, why, body)
}

/// A chain of lists too deep for JSON, whose innermost list may count a row that it lacks.
fn deep(u: &mut Unstructured<'_>, is_faulty: bool) -> Case {
    let times = 50 + (u.below(64) << u.pick(&[0, 2, 4, 5, 6, 8]));
    let (schema, before, after) =
        u.pick(&[("#k:1", "1\n", "\n"), ("#a:s:1 #k:1 #b:y:1", "1\nx", "0\n")]);
    let piece = |text: &str| Box::new(text.into());
    let (core, why) = if is_faulty {
        ("1\n", "The innermost list counts a row that it lacks.")
    } else {
        ("0\n", "Lists nest to any depth.")
    };
    let rows = Bytes::Nest {
        nest: piece(core),
        before: piece(before),
        after: piece(after),
        times,
    };
    let codec = CodecCase {
        input: Some(Bytes::Joined(vec![format!("0.6\n{schema}\n").into(), rows])),
        reject: is_faulty,
        unprintable: !is_faulty,
        ..CodecCase::default()
    };
    let rules = [
        "JJSON-DEPTH",
        "JJSON-LIST-SCHEMA",
        "JJSON-LIST",
        "JJSON-LAYOUT",
    ];
    Case::generated(
        Format::Jjson,
        Class::Reader,
        &rules,
        why,
        Body::Codec(Box::new(codec)),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use wireproof_core::Suite;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_case_loads_as_a_vector_and_the_reference_agrees(entropy in prop::collection::vec(any::<u8>(), 0..900)) {
            let options = Options { features: vec!["decode".into(), "encode".into()], ..Options::default() };
            let text = case(&mut Unstructured::new(&entropy), &options).to_toml();
            let loaded = crate::JjsonSuite.parse_cases("generated", &text).unwrap();
            let Body::Codec(codec) = &loaded[0].body else { unreachable!() };
            let accepted = match (&codec.input, &codec.value) {
                (Some(input), _) => wireproof_jjson::validate(&input.to_vec()).is_ok(),
                (None, value) => wireproof_jjson::json::encode(&value.as_ref().unwrap().to_vec()).is_ok(),
            };
            prop_assert_eq!(accepted, !codec.reject, "{}", text);
        }
    }
}
