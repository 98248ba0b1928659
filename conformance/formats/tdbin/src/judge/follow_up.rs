//! Second questions, for what the bytes of one answer cannot show.

use serde_json::Value;
use wireproof_core::hex_of;
use wireproof_core::{Failure, Observation, visible};
use wireproof_vectors::codec::CodecCase;

use super::{Tdbin, broke, envelope, of_writer, type_fields, values, wire_of};
use wireproof_core::Stop;
use wireproof_core::codec::CodecRules;
use wireproof_core::codec::bytes_of;
use wireproof_core::codec::show_value;
use wireproof_core::{Implementation, Reply};

/// Points at which two inputs with one JSON value may still be two values to the subject.
const FINER_THAN_JSON: [&str; 1] = ["tdbin-nan-bits"];
/// Points that say nothing of the bare body.
const OUTSIDE_THE_BODY: [&str; 1] = ["tdbin-frame-hash"];

fn ask(
    implementation: &mut dyn Implementation,
    op: &str,
    case: &CodecCase,
    field: &str,
    content: Value,
) -> Result<Reply, Stop> {
    let mut fields = type_fields(case);
    fields.insert(field.into(), content);
    implementation.ask(op, fields)
}

/// Where the text gives a type no one form, the subject at least has to read what it wrote.
pub(super) fn read_back(
    rules: &Tdbin,
    case: &CodecCase,
    written: &[u8],
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    let Some(op) = ["decode", "recode", "check"]
        .into_iter()
        .find(|op| implementation.offers(op))
    else {
        return Ok(());
    };
    let value = case.json().unwrap_or_default();
    let failure = match ask(implementation, op, case, "hex", hex_of(written).into())? {
        Reply::Reject(reason) => {
            let message = format!(
                "`{op}` then refused these bytes with: {}",
                visible::line(reason.as_bytes())
            );
            Failure {
                actual: rules.show(case, written),
                ..Failure::new("refused its own output", message)
            }
        }
        Reply::Ok(read) if op == "decode" && !values::same(&value, &read) => Failure {
            expected: show_value(&value),
            actual: show_value(&read),
            ..Failure::new(
                "lost the value in a round trip",
                "`decode` then read these bytes as another value",
            )
        },
        Reply::Ok(again) if op == "recode" => {
            return require_same(rules, case, written, &bytes_of(&again)?);
        }
        _ => return Ok(()),
    };
    Err(failure.into())
}

/// Where a writer had a choice, it has to make the same one when the value reaches it again.
pub(super) fn write_again(
    rules: &Tdbin,
    case: &CodecCase,
    written: &[u8],
    choices: &[Observation],
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    let among = |points: &[&str], choice: &Observation| points.contains(&&choice.point[..]);
    let chose = choices
        .iter()
        .any(|choice| !among(&OUTSIDE_THE_BODY, choice));
    let comparable =
        case.either.is_empty() && !choices.iter().any(|choice| among(&FINER_THAN_JSON, choice));
    let Some(value) = (chose && comparable).then(|| case.json()).flatten() else {
        return Ok(());
    };
    let reply = if implementation.offers("encode") {
        ask(implementation, "encode", case, "value", value)?
    } else if let Some(input) = rules.bytes_for(case, &value) {
        ask(implementation, "recode", case, "hex", hex_of(&input).into())?
    } else {
        return Ok(());
    };
    // A refusal is for the cases that ask this directly.
    let Reply::Ok(again) = reply else {
        return Ok(());
    };
    require_same(rules, case, written, &bytes_of(&again)?)
}

/// Any refusal of a malformed message looks alike, so only its words can show that an unknown
/// variant ended the verifying. They count only if the subject has other words for each fault.
pub(super) fn refuse_each_fault(
    case: &CodecCase,
    op: &str,
    reason: &str,
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    let Some((mends, input)) = case.mends.zip(case.input.as_ref()) else {
        return Ok(());
    };
    let mut mended = |(at, byte): (usize, u8)| {
        let mut input = input.to_vec();
        input.iter_mut().skip(at).take(1).for_each(|it| *it = byte);
        ask(implementation, op, case, "hex", hex_of(&input).into())
    };
    match (mended(mends.grave)?, mended(mends.harmless)?) {
        (Reply::Reject(harmless), Reply::Reject(grave))
            if reason == harmless && reason != grave =>
        {
            let message = "it refused as it does the sound message of a newer writer, which a caller may pass on";
            Err(Failure {
                expected: visible::line(grave.as_bytes()),
                actual: visible::line(reason.as_bytes()),
                ..Failure::new("stopped verifying at an unknown variant", message)
            }
            .into())
        }
        _ => Ok(()),
    }
}

fn require_same(rules: &Tdbin, case: &CodecCase, first: &[u8], second: &[u8]) -> Result<(), Stop> {
    let bodies = |written| envelope::bodies(wire_of(case), written).ok();
    if bodies(first) == bodies(second) {
        return Ok(());
    }
    let mut failure = broke(
        "TDBIN-ENC-CANON",
        "wrote one value two ways",
        "given the same value again, it wrote another body",
    );
    (failure.expected, failure.actual) = (rules.show(case, first), rules.show(case, second));
    Err((*of_writer(case, failure)).into())
}
