//! The jalapenojson targets.

mod document;
mod header;
mod json;
mod round_trip;

use wireproof_vectors::{Bytes, Format};

use wireproof_core::fuzz::{Target, seeds};

/// Every jalapenojson target.
pub const TARGETS: &[Target] = &[HEADER, DOCUMENT, ROUND_TRIP, JSON];

/// Raw headers: the verdict and the schemas are the model's, and printing them loses nothing.
pub const HEADER: Target = Target {
    seeds: seeds::codec_inputs,
    max_len: 512,
    ..Target::new("jjson_header", Format::Jjson, header::check)
};

/// Raw documents: full, lazy and seeking reads all agree with the model, and with their copies.
pub const DOCUMENT: Target = Target {
    seeds: |cases| {
        // The cases with many rows are all too long to start from.
        let many_rows = format!("0.6\n#v:y:1\n300\n{}", "1\n".repeat(300));
        [seeds::codec_inputs(cases), vec![many_rows.into()]].concat()
    },
    ..Target::new("jjson_document", Format::Jjson, document::check)
};

/// Generated documents and values, valid or with one fault: each gets the outcome it was built for.
pub const ROUND_TRIP: Target = Target::new("jjson_round_trip", Format::Jjson, round_trip::check);

/// Raw JSON for the encoder: what is written reads back as what `serde_json` saw.
pub const JSON: Target = Target {
    seeds: |cases| {
        let mappings = seeds::codec_cases(cases).filter_map(|case| case.value.as_ref());
        let plain = seeds::codec_cases(cases).filter_map(|case| case.json());
        let plain = plain.map(|mapping| mapping["rows"].to_string().into_bytes());
        mappings.map(Bytes::to_vec).chain(plain).collect()
    },
    ..Target::new("jjson_json", Format::Jjson, json::check)
};
