//! Any bytes as a case, with the outcomes that the model gives them.

use wireproof_core::codec::{allow_anything, allow_refusal, is_printable};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Bytes, Case, Level};

use super::subject::Subject;
use super::{Draft, Fault, finish};
use crate::model::{Invalid, Model, NoValue, messages_json};

/// A slow reader may rightly take long over more values than this.
pub(super) const ROOM: usize = 1 << 15;

/// The rules of a spelling, the most unusual first.
const RANKED: [&str; 12] = [
    "TDBIN-SAFE-DEPTH",
    "TDBIN-COL-EVOLVE",
    "TDBIN-EVOLVE-APPEND",
    "TDBIN-REC-SHORT",
    "TDBIN-PTR",
    "TDBIN-PTR-NULL",
    "TDBIN-MSG-STREAM",
    "TDBIN-PACK-RUNS",
    "TDBIN-PACK-WORD",
    "TDBIN-PACK",
    "TDBIN-MSG-FRAME",
    "TDBIN-SCHEMA-HASH",
];

/// The open points that let a subject refuse a schema, or lay it out otherwise.
const OF_THE_SCHEMA: [&str; 5] = [
    "tdbin-declared-option",
    "tdbin-empty-union",
    "tdbin-endless-default",
    "tdbin-endless-expansion",
    "tdbin-unreached-type",
];

pub(crate) fn with_input(like: &Case, input: &[u8]) -> Option<Case> {
    let is_open = |point: &String| OF_THE_SCHEMA.contains(&&point[..]);
    let is_usable = like.level == Level::Must && !like.open.as_ref().is_some_and(is_open);
    let like = like.body.codec().filter(|_| is_usable)?;
    let subject = Subject::of(like)?;
    let (types, wire) = (subject.codec.types(), like.wire.unwrap_or_default());
    let mut model = Model::with_room(ROOM + input.len());
    let read = model.messages(types, wire, input);
    let mut body = CodecCase {
        input: Some(Bytes::Computed(input.to_vec())),
        hash_at: model.hash_at,
        ..like.of_the_same_type()
    };
    let (mut messages, mut fault, mut open) = (Vec::new(), None, model.open.first().copied());
    match read {
        Err(NoValue::TooLarge) => return None,
        Err(NoValue::Invalid(Invalid { rule, how, .. })) => {
            (fault, open) = (Some(Fault(rule, how)), None);
        }
        Err(NoValue::Open(point)) => {
            open = Some(point);
            allow_anything(&mut body, input.len() >= 8 * 32);
        }
        Ok(values) => {
            messages = values;
            let json = messages_json(types, wire, &messages);
            body.unprintable = !is_printable(&json);
            if model.open.contains("tdbin-decimal-negative-zero") {
                allow_anything(&mut body, !is_printable(&json));
            } else {
                body.value = (!body.unprintable).then(|| json.to_string().into());
                open.inspect(|_| allow_refusal(&mut body));
            }
        }
    }
    let rules = Vec::from_iter(RANKED.into_iter().filter(|it| model.rules.contains(it)));
    let case = finish(&subject, &messages, Draft { body, rules, fault });
    Some(match open {
        Some(point) => case.left_open(point),
        None => case,
    })
}
