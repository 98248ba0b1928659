//! wireproof's suite for TDBIN.

mod cases;
mod diagnosis;
pub mod generators;
mod judge;
mod model;
pub mod oracles;
mod published;
mod reference;
mod sweeps;
pub mod tree;

use arbitrary::Unstructured;
use wireproof_core::diagnosis::{Features, Simpler};
use wireproof_core::fuzz::{Change, Options, OwnSchema, Target};
use wireproof_core::sweep::Sweep;
use wireproof_core::{Implementation, Judge, Library, Settings, Starter, Suite, Unusable, codec};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Case, Draft, Format};

const REQUEST_FIELDS: &str = "
A request also has `source` (the schema's text), `schema` (its name, if it is a published one),
`root`, `layout` and `wire`. `wireproof export --format tdbin DIR` gives the published schemas.";

/// The cases, judge, generator and reference of TDBIN.
#[derive(Clone, Copy, Debug)]
pub struct TdbinSuite;

impl Suite for TdbinSuite {
    fn format(&self) -> Format {
        Format::Tdbin
    }

    fn read_body(&self, fields: toml::Table, names_open_point: bool) -> Result<Body, String> {
        Sweep::read(&fields, sweeps::ALL)
            .unwrap_or_else(|| CodecCase::read(fields, true, names_open_point))
    }

    fn judge(
        &self,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable> {
        let rules = judge::Tdbin;
        codec::judge(Format::Tdbin, rules, implementation, settings)
    }

    fn generate(&self, entropy: &mut Unstructured<'_>, options: &Options) -> Case {
        cases::case(entropy, options)
    }

    fn with_input(&self, like: &Case, input: &[u8]) -> Option<Case> {
        cases::with_input(like, input)
    }

    fn rewrite(&self, like: &Case, input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
        cases::rewrite(like.body.codec()?, input, change)
    }

    fn seed(&self, case: Case, options: &Options) -> Option<Case> {
        cases::suits(case.body.codec()?, options).then_some(case)
    }

    fn own_types(&self, schema: &OwnSchema, options: &Options) -> Result<Vec<CodecCase>, String> {
        cases::own_types(schema, options)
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

    fn options(&self, judge: &dyn Judge) -> Result<Options, Unusable> {
        let mut options = Options::of(&judge.subject());
        options.published_only = !published::takes_any_schema(judge, &options)?;
        Ok(options)
    }

    fn shared_files(&self) -> Vec<(String, Vec<u8>)> {
        published::files()
    }

    fn starter(&self) -> Starter {
        Starter {
            published: published::for_a_starter(),
            ..codec::starter(REQUEST_FIELDS)
        }
    }
}
