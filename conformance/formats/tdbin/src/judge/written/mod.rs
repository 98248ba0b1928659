//! Judging a writer's bytes by the text.

mod any;
mod known;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::model::Model;
use crate::tree::{Choice, library_wire};
use wireproof_core::{Failure, Observation};
use wireproof_tdbin::Codec;
use wireproof_vectors::codec::{Allowed, CodecCase, Wire};

use super::{broke, envelope, of_writer, wire_of};
use any::any_value;
use known::known_value;

type Judged = Result<BTreeSet<Choice>, Box<Failure>>;

/// `codec` is absent where the reference refuses a schema that the text lets others take.
pub(super) fn judge(
    codec: Option<&Codec>,
    case: &CodecCase,
    allowed: &Allowed,
    read: Option<&[u8]>,
    written: &[u8],
) -> Result<Vec<Observation>, Box<Failure>> {
    let wire = wire_of(case);
    let blame = |failure| of_writer(case, failure);
    let bodies = envelope::bodies(wire, written).map_err(blame)?;
    let mut choices = check_frames(wire, read, written).map_err(blame)?;
    let messages = codec.and_then(|codec| match (allowed.json(), read) {
        (Some(json), _) => codec.messages_from_json(library_wire(wire), &json).ok(),
        (None, Some(read)) if case.unprintable => {
            let mut model = Model::with_room(Model::AMPLE);
            let bodies = envelope::bodies(wire, read).ok()??;
            let read = bodies.iter().map(|body| model.message(codec.types(), body));
            read.collect::<Result<_, _>>().ok()
        }
        (None, _) => None,
    });
    match (codec.zip(messages), bodies) {
        (Some((codec, messages)), Some(bodies)) if messages.len() == bodies.len() => {
            for (message, body) in messages.iter().zip(bodies) {
                choices.extend(known_value(codec, case, message, &body)?);
            }
        }
        (Some((_, messages)), Some(bodies)) => {
            let message = format!(
                "{} message(s) became {} frame(s)",
                messages.len(),
                bodies.len()
            );
            return Err(broke("TDBIN-MSG-STREAM", "wrote a wrong value", message));
        }
        (Some(_), None) => {
            return Err(blame(broke(
                "TDBIN-PACK-RUNS",
                "wrote unreached words",
                "the body unpacks to far more than the value needs",
            )));
        }
        // Its value is too deep or too large for the model.
        (None, _) if case.unprintable => {}
        (None, bodies) => bodies
            .iter()
            .flatten()
            .try_for_each(|body| any_value(codec, body))
            .map_err(blame)?,
    }
    Ok(choices
        .into_iter()
        .map(|(point, seen)| Observation {
            point: point.into(),
            seen: seen.into(),
        })
        .collect())
}

/// Checks the packing of each frame, and notes whether a lone one has the hash.
fn check_frames(wire: Wire, read: Option<&[u8]>, written: &[u8]) -> Judged {
    let mut choices = BTreeSet::new();
    for frame in envelope::frames_of(wire, written)? {
        envelope::check_packing(wire, read, &frame)?;
        let seen = frame.hash.map_or("leaves it out", |_| "writes it");
        choices.extend((wire != Wire::Stream).then_some(("tdbin-frame-hash", seen)));
    }
    Ok(choices)
}
