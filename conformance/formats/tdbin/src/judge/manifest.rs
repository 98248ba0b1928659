//! The optional `manifest` op. The text fixes no syntax, but it does say a few things of any.

use wireproof_core::protocol::bad_reply;
use wireproof_core::{Failure, Implementation, Stop, capability, visible};
use wireproof_vectors::codec::{CodecCase, Manifest};

use super::{describe, hash};

pub(super) const OP: &str = "manifest";

pub(super) fn check(
    case: &CodecCase,
    wanted: Manifest,
    implementation: &mut dyn Implementation,
) -> Result<(), Stop> {
    if wanted == Manifest::Hashed && !implementation.offers(hash::OP) {
        return Err(Stop::Lacks(vec![capability::op(hash::OP)]));
    }
    let answer = hash::ask_of_type(OP, case, implementation)?;
    let text = answer
        .as_str()
        .ok_or_else(|| bad_reply("`manifest`: `ok` is not a string"))?;
    let fault = match wanted {
        Manifest::Compact => text.find(char::is_whitespace).map(|at| {
            (
                "put white space in the manifest",
                format!("byte {at} is white space"),
            )
        }),
        Manifest::Nameless => declared_names(case)
            .find(|name| text.contains(name))
            .map(|name| ("put a name in the manifest", format!("it holds `{name}`"))),
        Manifest::Hashed => {
            let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            let right = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
            let given = hash::ask(case, implementation)?;
            let message = format!("its FNV-1a is {right:016x}, but `hash` gives {given:016x}");
            (given != right).then_some(("hashed the manifest wrongly", message))
        }
    };
    fault.map_or(Ok(()), |(cause, message)| {
        Err(Failure {
            input: describe(case),
            actual: visible::text(text),
            ..Failure::new(cause, format!("`manifest`: {message}"))
        }
        .into())
    })
}

fn declared_names(case: &CodecCase) -> impl Iterator<Item = &str> {
    let lines = case.schema_source().unwrap_or_default().lines();
    lines.filter_map(|line| line.strip_prefix("type ")?.split([' ', '<']).next())
}
