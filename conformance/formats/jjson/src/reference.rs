//! The jalapenojson reference behind the ops of the adapter protocol.

use wireproof_jjson::{Error, json};

use wireproof_core::hex_of;
use wireproof_core::{Answer, LONGEST_ANSWER, Library, Refusal, Request, ok};

pub(crate) fn library() -> Library {
    Library::new("wireproof-jjson", env!("CARGO_PKG_VERSION"))
        .ops(&["check", "decode", "encode", "recode"], answer)
}

fn answer(op: &str, request: &Request<'_>) -> Answer {
    match op {
        "check" => ok(wireproof_jjson::validate(&request.bytes()?).map_err(reject)?),
        "decode" => json::decode(&request.bytes()?).map_err(reject),
        "encode" => encode(request.text("value")?),
        _ => ok(hex_of(
            &wireproof_jjson::recode(&request.bytes()?).map_err(reject)?,
        )),
    }
}

fn encode(value: &str) -> Answer {
    let encoded = json::encode(value.as_bytes()).map_err(reject)?;
    // A short request can declare a column of any width.
    if encoded.size() > LONGEST_ANSWER {
        let reason = format!("{} bytes are more than a reply holds", encoded.size());
        return Err(Refusal::Unsupported(reason));
    }
    ok(hex_of(&encoded.to_vec().map_err(reject)?))
}

fn reject(error: Error) -> Refusal {
    Refusal::reject(&error, error.code().name())
}
