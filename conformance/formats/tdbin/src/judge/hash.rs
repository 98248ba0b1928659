//! The optional `hash` op. The text fixes no manifest syntax, so every hash here is the subject's own.

use serde_json::Value;
use wireproof_core::{Failure, visible};
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::{CodecCase, Wire};

use super::{broke, describe, envelope, of_writer, type_fields, wire_of};
use wireproof_core::Stop;
use wireproof_core::protocol::bad_reply;
use wireproof_core::{Implementation, Reply};

pub(super) const OP: &str = "hash";

pub(super) fn ask(case: &CodecCase, implementation: &mut dyn Implementation) -> Result<u64, Stop> {
    let answer = ask_of_type(OP, case, implementation)?;
    let bytes = answer
        .as_str()
        .and_then(|digits| hex::FromHex::from_hex(digits).ok());
    bytes.map(u64::from_be_bytes).ok_or_else(|| {
        let shown = visible::line(answer.to_string().as_bytes());
        bad_reply(format!("`hash`: `ok` is not 16 hex digits: {shown}")).into()
    })
}

/// The answer of an op that needs nothing but the case's type.
pub(super) fn ask_of_type(
    op: &str,
    case: &CodecCase,
    implementation: &mut dyn Implementation,
) -> Result<Value, Stop> {
    match implementation.ask(op, type_fields(case))? {
        Reply::Ok(answer) => Ok(answer),
        Reply::Reject(reason) => {
            let message = format!("`{op}`: refused with: {}", visible::line(reason.as_bytes()));
            Err(Failure {
                input: describe(case),
                ..Failure::new("refused a valid schema", message)
            }
            .into())
        }
        Reply::Unsupported(reason) => Err(Stop::declined(op, &reason)),
    }
}

/// Compares the hashes of two types.
pub(super) fn compare(
    case: &CodecCase,
    other: &CodecCase,
    equal: bool,
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    let first = ask(case, implementation)?;
    // A type is compared with itself to catch a hash that depends on the process, or is cached.
    if type_fields(case) == type_fields(other) {
        implementation.restart();
    }
    let second = ask(other, implementation)?;
    let (cause, message) = match (equal, first == second) {
        (true, false) => (
            "hashed one layout two ways",
            format!("`hash`: {first:016x} and {second:016x} should be equal"),
        ),
        (false, true) => (
            "hashed two layouts alike",
            format!("`hash`: both have {first:016x}"),
        ),
        _ => return Ok(()),
    };
    let input = format!("{}{}", describe(case), describe(other));
    Err(Failure {
        input,
        ..Failure::new(cause, message)
    }
    .into())
}

/// The case with the subject's hash in its frames.
pub(super) fn fill_in(
    case: &CodecCase,
    implementation: &mut dyn Implementation,
) -> Result<CodecCase, Stop> {
    let hash = ask(case, implementation)?.to_le_bytes();
    let mut input = case.input.as_ref().map(Bytes::to_vec).unwrap_or_default();
    for &at in &case.hash_at {
        input
            .iter_mut()
            .skip(at)
            .zip(hash)
            .for_each(|(byte, own)| *byte ^= own);
    }
    Ok(CodecCase {
        input: Some(Bytes::Computed(input)),
        ..case.clone()
    })
}

/// Checks the hashes in written frames. Without the op, a frame may have any hash or none.
pub(super) fn check_written(
    case: &CodecCase,
    written: &[u8],
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    let wire = wire_of(case);
    if wire == Wire::Bare || !implementation.offers(OP) {
        return Ok(());
    }
    let own = match ask(case, implementation) {
        Err(Stop::Declined(_)) => return Ok(()),
        own => own?,
    };
    for (index, frame) in envelope::frames_of(wire, written)
        .unwrap_or_default()
        .iter()
        .enumerate()
    {
        let failure = match (index, frame.hash) {
            (0, Some(hash)) if hash != own => {
                let message = format!(
                    "the frame's bytes, read lowest first, hold {hash:016x}, but `hash` gives {own:016x}"
                );
                broke("TDBIN-SCHEMA-HASH", "wrote a wrong hash", message)
            }
            (0, None) if wire == Wire::Stream => broke(
                "TDBIN-MSG-STREAM",
                "wrote no hash on a stream",
                "the first frame has no hash",
            ),
            (1.., Some(_)) => broke(
                "TDBIN-MSG-STREAM",
                "wrote the hash again",
                format!("frame {index} has a hash, which only frame 0 may"),
            ),
            _ => continue,
        };
        return Err((*of_writer(case, failure)).into());
    }
    Ok(())
}
