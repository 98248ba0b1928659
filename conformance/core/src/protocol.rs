//! The asking side of the adapter protocol: one JSON object per line each way.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::{Failure, Reply, Stop, visible};

/// The version of the protocol that `hello` announces.
pub const VERSION: u32 = 1;

/// A request, without its line feed.
pub fn request_line(id: u64, op: &str, fields: Map<String, Value>) -> Vec<u8> {
    let mut request = Map::from_iter([("id".into(), json!(id)), ("op".into(), json!(op))]);
    request.extend(fields);
    serde_json::to_vec(&request).expect("a JSON object can be printed")
}

/// Reads the reply to the request with this ID.
pub fn read_reply(line: &[u8], id: u64) -> Result<Reply, Stop> {
    parse_reply(line, id)
        .or_else(|problem| parse_garbled(line, id).ok_or(problem))
        .map_err(|problem| bad_reply(format!("{problem}: {}", visible::line(line))).into())
}

/// A failure to keep to the protocol.
pub fn bad_reply(message: impl Into<String>) -> Failure {
    Failure::unconditional("broke the protocol", message)
}

fn parse_reply(line: &[u8], id: u64) -> Result<Reply, String> {
    let mut reply: Map<String, Value> =
        serde_json::from_slice(line).map_err(|error| match line.trim_ascii_start() {
            // Such as a bare NaN or a lone surrogate, which some JSON libraries print.
            [b'{', ..] => format!("the reply is not a JSON object ({error})"),
            _ => "the reply is not a JSON object (logs belong on stderr)".into(),
        })?;
    if reply.get("id").and_then(Value::as_f64) != Some(id as f64) {
        return Err(format!("the reply does not echo id {id}"));
    }
    match (
        reply.remove("ok"),
        reply.remove("reject"),
        reply.remove("unsupported"),
    ) {
        (Some(value), None, None) => Ok(Reply::Ok(value)),
        (None, Some(Value::String(reason)), None) => Ok(Reply::Reject(reason)),
        (None, None, Some(Value::String(reason))) => Ok(Reply::Unsupported(reason)),
        _ => Err(
            "the reply must hold exactly one of `ok`, `reject` (text) and `unsupported` (text)"
                .into(),
        ),
    }
}

/// A library's error may quote its input, and so hold a lone surrogate or bytes that are not UTF-8.
fn parse_garbled(line: &[u8], id: u64) -> Option<Reply> {
    let line = String::from_utf8_lossy(line);
    let fields: HashMap<&str, &RawValue> = serde_json::from_str(&line).ok()?;
    let field = |name| fields.get(name).map(|value| value.get());
    let text = |json: &str| Some(json.strip_prefix('"')?.strip_suffix('"')?.to_owned());
    match (field("ok"), field("reject"), field("unsupported")) {
        _ if field("id")?.parse() != Ok(id as f64) => None,
        (None, Some(reason), None) => text(reason).map(Reply::Reject),
        (None, None, Some(reason)) => text(reason).map(Reply::Unsupported),
        _ => None,
    }
}
