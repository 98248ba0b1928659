//! The TDBIN targets.

mod bombs;
mod decode;
mod evolution;
mod frames;
mod laws;
mod packing;
mod published;
mod recode;
mod round_trip;
mod schema;
mod spellings;

use wireproof_tdbin::{Error, Limits};
use wireproof_vectors::{Format, schemas};

use wireproof_core::fuzz::{Bounds, Probe, Target, seeds};

/// Every TDBIN target.
pub const TARGETS: &[Target] = &[
    DECODE, RECODE, BOMBS, FRAMES, PACKING, SCHEMA, ROUND_TRIP, SPELLINGS, EVOLUTION,
];

/// Raw bodies under the published schemas: the typed verifier accepts no more than the structural
/// one, and foresees all that decoding allocates.
pub const DECODE: Target = Target {
    seeds: published::bare_inputs,
    max_len: 1024,
    ..Target::new("tdbin_decode", Format::Tdbin, decode::check)
};

/// The same bodies in whole words, with larger values: their size is foreseen too, and they are
/// written and read back unchanged.
pub const RECODE: Target = Target {
    name: "tdbin_recode",
    oracle: recode::check,
    ..DECODE
};

/// Built pointer graphs and column counts: depth and budgets are judged as a naive model has them.
pub const BOMBS: Target = Target {
    max_len: 512,
    ..Target::new("tdbin_bombs", Format::Tdbin, bombs::check)
};

/// Raw frames and streams: they split as a naive model has them, and `explain` finds the same fault.
pub const FRAMES: Target = Target {
    seeds: frames::seeds,
    max_len: 1024,
    ..Target::new("tdbin_frames", Format::Tdbin, frames::check)
};

/// Raw bytes, unpacked and packed: both agree with a naive model, and the output limit is exact.
pub const PACKING: Target = Target {
    seeds: packing::seeds,
    ..Target::new("tdbin_packing", Format::Tdbin, packing::check)
};

/// Raw schema text: errors point into it, and layouts are a naive model's and survive the manifest.
pub const SCHEMA: Target = Target {
    seeds: |cases| {
        let sources = seeds::codec_cases(cases).filter_map(|case| case.source.as_deref());
        sources
            .chain(schemas::all().map(|it| it.1))
            .map(Into::into)
            .collect()
    },
    max_len: 1024,
    // Generics may expand by a fixed amount before they are refused.
    bounds: Bounds {
        memory: 16 << 20,
        memory_per_byte: 8 << 10,
        ..Bounds::DEFAULT
    },
    ..Target::new("tdbin_schema", Format::Tdbin, schema::check)
};

/// Generated schemas and values at both layouts: bytes are canonical, and every route back is exact.
pub const ROUND_TRIP: Target = Target {
    bounds: GENERATED,
    ..Target::new("tdbin_round_trip", Format::Tdbin, round_trip::check)
};

/// Generated messages, oddly spelled or with one aimed fault: each gets the outcome it was built for.
pub const SPELLINGS: Target = Target {
    // The generator holds a whole tree of objects, whatever is left of it in the message.
    bounds: Bounds {
        memory: 128 << 20,
        time: std::time::Duration::from_secs(10),
        ..GENERATED
    },
    ..Target::new("tdbin_spellings", Format::Tdbin, spellings::check)
};

/// Generated pairs of releases: appending is compatible both ways, and a break is always noticed.
pub const EVOLUTION: Target = Target {
    bounds: GENERATED,
    ..Target::new("tdbin_evolution", Format::Tdbin, evolution::check)
};

/// A few bytes of entropy can make unions of 256 variants and long lists of records.
const GENERATED: Bounds = Bounds {
    memory: 8 << 20,
    ..Bounds::DEFAULT
};

/// Far below the default bounds, so that passing a limit breaks one.
const TIGHT: Limits = Limits::fixed(64 << 10, 64 << 10);

/// Notes the rule that a refusal shows to be at work.
fn note_refusal(error: &Error, probe: &mut Probe) {
    if let Some(rule) = error.rule() {
        probe.rule(rule);
    }
}

fn is_limit(error: &Error) -> bool {
    error.code().is_own_limit()
}
