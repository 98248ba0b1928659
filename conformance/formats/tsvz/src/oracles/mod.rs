//! The TSVZ targets.

mod members;
mod names;
mod operations;
mod replay;
mod requests;
mod store;
mod torn_tails;

use crate::scenario::{File, Scenario};
use wireproof_vectors::{Bytes, Case, Format};

use wireproof_core::fuzz::{Bounds, Target, seeds};

/// Every TSVZ target.
pub const TARGETS: &[Target] = &[
    REPLAY, MEMBERS, TORN_TAILS, OPERATIONS, PART_NAMES, REQUESTS,
];

/// A codec sets up tables of a fixed size, each time that it is used.
const WITH_CODECS: Bounds = Bounds {
    memory: 64 << 20,
    time: std::time::Duration::from_secs(5),
    ..Bounds::DEFAULT
};

/// Raw logs: rows, markers and digests are the model's, however the bytes arrive, and a snapshot reads the same.
pub const REPLAY: Target = Target {
    seeds: |cases| {
        let logs = scenarios(cases).filter_map(|scenario| match &scenario.log {
            Some(File::Bytes(log)) => Some(log.to_vec()),
            _ => None,
        });
        logs.flat_map(|log| replay::SEED_SETTINGS.map(|setting| [&[setting], &log[..]].concat()))
            .collect()
    },
    max_len: 1024,
    bounds: Bounds {
        memory: 8 << 20,
        ..Bounds::DEFAULT
    },
    ..Target::new("tsvz_replay", Format::Tsvz, replay::check)
};

/// Compressed parts with one damaged member: the others are read, and no loss goes unreported.
pub const MEMBERS: Target = Target {
    max_len: 64,
    bounds: WITH_CODECS,
    ..Target::new("tsvz_members", Format::Tsvz, members::check)
};

/// A store whose last part is cut anywhere, then read, appended to and read again.
pub const TORN_TAILS: Target = Target {
    bounds: WITH_CODECS,
    ..Target::new("tsvz_torn_tails", Format::Tsvz, torn_tails::check)
};

/// Generated operations, `scrub` among them, on the command line or through the protocol, against the model.
pub const OPERATIONS: Target = Target {
    // Enough whole stories that these alone reach the rarest rules.
    seeds: |_| {
        seeds::entropy(0)
            .filter(|entropy| entropy.len() == 1024)
            .take(256)
            .collect()
    },
    bounds: WITH_CODECS,
    ..Target::new("tsvz_operations", Format::Tsvz, operations::check)
};

/// Raw file names: they parse and sort as Appendix A says.
pub const PART_NAMES: Target = Target {
    seeds: |cases| {
        scenarios(cases)
            .map(|scenario| {
                Vec::from_iter(scenario.files.keys().cloned())
                    .join("\n")
                    .into()
            })
            .collect()
    },
    max_len: 256,
    ..Target::new("tsvz_part_names", Format::Tsvz, names::check)
};

/// Raw requests and pointer files: framing does not depend on chunks, and the handler's state is that of the files.
pub const REQUESTS: Target = Target {
    seeds: |cases| {
        let sent = |scenario: &Scenario| {
            scenario
                .steps
                .iter()
                .filter_map(|step| step.send.as_ref())
                .flat_map(Bytes::to_vec)
                .collect()
        };
        let pointer = b"tsvz-handler\t1\naddress\tunix:/s\nhost\th\npid\t1\n".to_vec();
        scenarios(cases)
            .map(sent)
            .chain([
                pointer,
                b"tsvz-handler\t1\n".to_vec(),
                b"set\tlong\tv\n".to_vec(),
            ])
            .collect()
    },
    max_len: 512,
    bounds: Bounds {
        memory: 8 << 20,
        ..Bounds::DEFAULT
    },
    ..Target::new("tsvz_requests", Format::Tsvz, requests::check)
};

fn scenarios(cases: &[Case]) -> impl Iterator<Item = &Scenario> {
    cases.iter().filter_map(|case| case.body.own())
}
