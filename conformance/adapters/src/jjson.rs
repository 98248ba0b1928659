//! The jalapenojson reference as a speaker.

use wireproof_jjson::{Error, json};
use wireproof_vectors::Format;

use crate::LONGEST_ANSWER;
use crate::protocol::{Answer, Refusal, Request, Speaker, ok};

pub struct Jjson;

impl Speaker for Jjson {
    const FORMAT: Format = Format::Jjson;
    const OPS: &[&str] = &["check", "decode", "encode", "recode"];

    fn answer(&mut self, op: &str, request: &Request<'_>) -> Answer {
        match op {
            "check" => ok(wireproof_jjson::validate(&request.bytes()?).map_err(reject)?),
            "decode" => json::decode(&request.bytes()?).map_err(reject),
            "encode" => encode(request.text("value")?),
            _ => ok(hex::encode(
                wireproof_jjson::recode(&request.bytes()?).map_err(reject)?,
            )),
        }
    }
}

fn encode(value: &str) -> Answer {
    let encoded = json::encode(value.as_bytes()).map_err(reject)?;
    // A short request can declare a column of any width.
    if encoded.size() > LONGEST_ANSWER {
        let reason = format!("{} bytes are more than a reply holds", encoded.size());
        return Err(Refusal::Unsupported(reason));
    }
    ok(hex::encode(encoded.to_vec().map_err(reject)?))
}

fn reject(error: Error) -> Refusal {
    Refusal::reject(&error, error.code().name())
}
