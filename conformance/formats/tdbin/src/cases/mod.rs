//! TDBIN cases: valid messages in unusual spellings, and messages with one aimed fault.
//!
//! Outcomes follow from how a case is built or, for any other bytes, from the model. The reference
//! gives only the field positions.

mod column_faults;
mod envelope;
mod faults;
mod modelled;
mod own;
mod rewrite;
mod sites;
mod spelling;
mod subject;
mod unknown;
mod values;
mod word_faults;

use std::collections::BTreeSet;

use crate::tree::{Dialect, Object, OpenForm, Role, Slot};
use arbitrary::Unstructured;
use wireproof_tdbin::Value;
use wireproof_vectors::codec::{Allowed, CodecCase, Wire};
use wireproof_vectors::{Body, Bytes, Case, Class, Format};

use crate::generators::{value, value_rules};
pub(crate) use modelled::with_input;
pub(crate) use own::own_types;
pub(crate) use rewrite::rewrite;
use subject::Subject;
pub(crate) use subject::suits;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Options;

type Rule = &'static str;

/// The rule that an aimed fault breaks, and how.
#[derive(Clone, Copy)]
struct Fault(Rule, &'static str);

/// How the rules of a valid value begin, the most unusual first.
const RANKED: [&str; 15] = [
    "SCHEMA",
    "COL-INTBLOCK",
    "COL-UNION",
    "COL-VALIDITY",
    "COL-VAR",
    "COL-PLAN",
    "COL",
    "UNION",
    "LIST-COMPOSITE",
    "LIST",
    "PRIM",
    "REC",
    "PTR",
    "WIRE",
    "MSG-BARE",
];

/// A case before it is named.
struct Draft {
    body: CodecCase,
    /// The rules that its spelling and its envelope involve, the most unusual first.
    rules: Vec<Rule>,
    fault: Option<Fault>,
}

pub(crate) fn case(u: &mut Unstructured<'_>, options: &Options) -> Case {
    let reads = ["check", "decode", "recode"]
        .iter()
        .any(|op| options.offers(op));
    let (is_faulty, prefers_writing, is_deep) = (u.once_in(2), u.once_in(6), u.once_in(64));
    let wire = u.pick(&[
        Wire::Bare,
        Wire::Bare,
        Wire::Bare,
        Wire::Packed,
        Wire::Bare,
        Wire::Framed,
        Wire::Packed,
        Wire::Stream,
    ]);
    let [aim, spelling, wrapping, stretching] = &mut [24, 48, 32, 8].map(|length| u.part(length));
    if is_deep && reads && options.own_types.is_empty() {
        let (subject, draft) = values::deep(aim, is_faulty);
        return finish(&subject, &[], draft);
    }
    let encodes = options.offers("encode");
    let subject = Subject::choose(&mut u.part(96), options);
    let writes = encodes && (prefers_writing || !reads || !subject.open.is_empty());
    // A reader may refuse a stream that does not start with its own hash.
    let wire = if wire == Wire::Stream && !writes && !options.offers("hash") {
        Wire::Framed
    } else {
        wire
    };
    let count = if wire == Wire::Stream {
        1 + wrapping.below(3)
    } else {
        1
    };
    let make = |_| value(u, subject.codec.types()).expect("a chosen type has values");
    let mut messages = Vec::from_iter((0..count).map(make));
    values::stretch(stretching, &mut messages[count - 1]);
    let draft = if writes {
        write_case(aim, &subject, wire, &mut messages, is_faulty)
    } else {
        let hashed = options.offers("hash") && (wire == Wire::Stream || wrapping.once_in(2));
        let in_envelope = is_faulty && wire != Wire::Bare && !aim.once_in(4);
        let mut rules = Vec::new();
        let mut bodies = Vec::from_iter(
            messages[..count - 1]
                .iter()
                .map(|message| tree(&subject, message, false).write()),
        );
        let last = tree(&subject, &messages[count - 1], spelling.once_in(3));
        let (last, fault) = body(aim, spelling, last, is_faulty && !in_envelope, &mut rules);
        bodies.push(last);
        let wrapped = envelope::wrap(wrapping, wire, &bodies, hashed, in_envelope.then_some(aim));
        let fault = fault.or(wrapped.fault);
        rules.extend(wrapped.rules);
        let body = CodecCase {
            wire: (wire != Wire::Bare).then_some(wire),
            input: Some(Bytes::Computed(wrapped.bytes)),
            value: fault
                .is_none()
                .then(|| subject.json(wire, &messages).into()),
            hash_at: wrapped.hash_at,
            ..subject.fields.clone()
        };
        Draft { body, rules, fault }
    };
    finish(&subject, &messages, draft)
}

fn tree(subject: &Subject, message: &Value, spells_out_empty_groups: bool) -> Slot {
    let mut tree = Slot::message(subject.codec.types(), message, Dialect::default());
    tree.walk(&mut |slot, _| {
        if slot.role == Role::Group && slot.or_null.is_some() && !spells_out_empty_groups {
            slot.object = Object::Null;
        }
    });
    tree
}

/// A bare body in some legal spelling, or with one fault.
fn body(
    aim: &mut Unstructured<'_>,
    spelling: &mut Unstructured<'_>,
    mut message: Slot,
    is_faulty: bool,
    rules: &mut Vec<Rule>,
) -> (Vec<u8>, Option<Fault>) {
    let aimed = match aim.below(5) {
        _ if !is_faulty => None,
        0 | 1 => column_faults::aim(aim, &mut message).or_else(|| faults::aim(aim, &mut message)),
        2 => faults::aim(aim, &mut message),
        _ => None,
    };
    if aimed.is_none() {
        spelling::vary(spelling, &mut message, rules);
    }
    let mut body = spelling::write(spelling, &message, rules);
    let fault = aimed.or_else(|| is_faulty.then(|| word_faults::aim(aim, &mut message, &mut body)));
    (body, fault)
}

fn write_case(
    aim: &mut Unstructured<'_>,
    subject: &Subject,
    wire: Wire,
    messages: &mut [Value],
    is_faulty: bool,
) -> Draft {
    let refusal = (is_faulty && subject.open.is_empty() && aim.once_in(4))
        .then(|| values::out_of_range(aim, subject, wire, messages));
    let (fault, json) = refusal.flatten().unzip();
    let mut body = CodecCase {
        wire: (wire != Wire::Bare).then_some(wire),
        value: Some(json.unwrap_or_else(|| subject.json(wire, messages)).into()),
        ..subject.fields.clone()
    };
    if subject.open.contains(&OpenForm::Unplanned) {
        let writes = Allowed {
            name: Some("writes it".into()),
            ..Allowed::default()
        };
        body.either = vec![
            writes,
            Allowed {
                reject: true,
                ..Allowed::default()
            },
        ];
    }
    Draft {
        body,
        rules: envelope::rules(wire).to_vec(),
        fault,
    }
}

fn finish(
    subject: &Subject,
    messages: &[Value],
    Draft {
        mut body,
        rules,
        fault,
    }: Draft,
) -> Case {
    let of_values = messages
        .iter()
        .flat_map(|message| value_rules(subject.codec.types(), message));
    let mut ranked = Vec::from_iter(
        of_values
            .chain(subject.rules.iter().copied())
            .chain(["TDBIN-MSG-BARE"]),
    );
    ranked.sort_by_key(|rule| {
        RANKED
            .iter()
            .position(|start| rule["TDBIN-".len()..].starts_with(start))
    });
    let mut seen = BTreeSet::new();
    let all = fault
        .map(|Fault(rule, _)| rule)
        .into_iter()
        .chain(rules)
        .chain(ranked);
    let rules = Vec::from_iter(all.filter(|&rule| seen.insert(rule)));
    let class = match (body.layout, &body.input) {
        (Some(2), _) => Class::Layout2,
        (_, Some(_)) => Class::Reader,
        (_, None) => Class::Writer,
    };
    body.reject = fault.is_some();
    let open = (!body.either.is_empty()).then(|| "tdbin-unplanned-list".to_owned());
    let why = fault.map_or("The message is valid.", |Fault(_, how)| how);
    Case {
        open,
        ..Case::generated(
            Format::Tdbin,
            class,
            &rules,
            why,
            Body::Codec(Box::new(body)),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::{codec_of, library_wire};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use wireproof_core::Suite;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_case_loads_as_a_vector_and_the_reference_agrees(entropy in prop::collection::vec(any::<u8>(), 0..900), published_only: bool) {
            let features = ["decode", "encode", "hash"].map(String::from).to_vec();
            let options = Options { features, published_only, ..Options::default() };
            let text = case(&mut Unstructured::new(&entropy), &options).to_toml();
            let loaded = crate::TdbinSuite.parse_cases("generated", &text).unwrap();
            let Body::Codec(case) = &loaded[0].body else { unreachable!() };
            let codec = codec_of(case).unwrap().with_hash(0);
            let wire = library_wire(case.wire.unwrap_or_default());
            let expected = case.json().map(|json| codec.messages_from_json(wire, &json).ok());
            let read = case.input.as_ref().map(|input| codec.read(wire, &input.to_vec()).ok());
            prop_assert_eq!(read.as_ref().or(expected.as_ref()).unwrap().is_none(), case.reject, "{}", text);
            prop_assert!(read.is_none() || expected.is_none() || read == expected, "{}", text);
        }
    }
}
