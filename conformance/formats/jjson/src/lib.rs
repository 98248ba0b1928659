//! wireproof's suite for jalapenojson.

mod cases;
mod diagnosis;
mod judge;
mod model;
pub mod oracles;
mod reference;
mod sweeps;

use arbitrary::Unstructured;
use wireproof_core::diagnosis::{Features, Simpler};
use wireproof_core::fuzz::{Change, Options, Target};
use wireproof_core::sweep::Sweep;
use wireproof_core::{Implementation, Judge, Library, Settings, Suite, Unusable, codec};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Case, Draft, Format};

/// The cases, judge, generator and reference of jalapenojson.
#[derive(Clone, Copy, Debug)]
pub struct JjsonSuite;

impl Suite for JjsonSuite {
    fn format(&self) -> Format {
        Format::Jjson
    }

    fn read_body(&self, fields: toml::Table, names_open_point: bool) -> Result<Body, String> {
        Sweep::read(&fields, sweeps::ALL)
            .unwrap_or_else(|| CodecCase::read(fields, false, names_open_point))
    }

    fn judge(
        &self,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable> {
        codec::judge(Format::Jjson, judge::Jjson, implementation, settings)
    }

    fn generate(&self, entropy: &mut Unstructured<'_>, options: &Options) -> Case {
        cases::case(entropy, options)
    }

    fn with_input(&self, _like: &Case, input: &[u8]) -> Option<Case> {
        Some(cases::with_input(input))
    }

    fn rewrite(&self, _like: &Case, input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
        cases::rewrite(input, change)
    }

    fn reference(&self, _: Option<Draft>) -> Library {
        reference::library()
    }

    fn features(&self, case: &Case) -> Option<Features> {
        case.body.codec().map(diagnosis::features)
    }

    fn simpler<'a>(&self, case: &'a Case) -> Option<Simpler<'a>> {
        case.body.codec().and_then(diagnosis::simpler)
    }

    fn targets(&self) -> &'static [Target] {
        oracles::TARGETS
    }
}
