//! wireproof's suite for TSVZ.

mod cases;
mod diagnosis;
pub mod generators;
pub mod judge;
pub mod model;
mod modelled;
pub mod oracles;
pub mod record;
mod reference;
pub mod scenario;
mod stress;
mod sweeps;

use arbitrary::Unstructured;
use wireproof_core::diagnosis::{Features, Simpler};
use wireproof_core::fuzz::{Change, Options, Target};
use wireproof_core::stress::Stress;
use wireproof_core::sweep::Sweep;
use wireproof_core::{Implementation, Judge, Library, Settings, Starter, Suite, Unusable};
use wireproof_vectors::{Body, Case, Draft, Format, from_table};

use scenario::{Scenario, Trial};
/// The reference tool's `main`.
pub use wireproof_tsvz::cli::main as reference_main;

const OPS: &str = "\
Offer any of these ops; one is enough to begin with. Each opens the store at the request's `path`
and closes it again; there are no input bytes. wireproof's docs/implementers/protocol-tsvz.md has the details.
  read          returns the live rows in order, each a list of the key and its values
  get           returns the row of `key`; if it is missing, the defaults row or nothing
  set           appends a row of `key` and `values`
  delete        appends a tombstone for `key`
  mark          appends a line of `marker` and `values`
  clear, scrub  empty the store; compact it
  verify        returns the number of digests that don't match";

/// The cases, judge, generator and reference of TSVZ.
#[derive(Clone, Copy, Debug)]
pub struct TsvzSuite;

impl Suite for TsvzSuite {
    fn format(&self) -> Format {
        Format::Tsvz
    }

    fn read_body(&self, fields: toml::Table, _names_open_point: bool) -> Result<Body, String> {
        if fields.contains_key("trial") {
            let trial: Trial = from_table(fields)?;
            trial.validate()?;
            return Ok(Body::Own(std::sync::Arc::new(trial)));
        }
        if let Some(sweep) = Sweep::read(&fields, sweeps::SWEEPS) {
            return sweep;
        }
        let scenario: Scenario = from_table(fields)?;
        scenario.validate()?;
        Ok(Body::Own(std::sync::Arc::new(scenario)))
    }

    fn judge(
        &self,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable> {
        judge::start(implementation, settings)
    }

    fn generate(&self, entropy: &mut Unstructured<'_>, options: &Options) -> Case {
        cases::case(entropy, options)
    }

    fn input_of(&self, case: &Case) -> Option<Vec<u8>> {
        modelled::input_of(case.body.own()?)
    }

    fn with_input(&self, like: &Case, input: &[u8]) -> Option<Case> {
        modelled::with_input(like.body.own()?, input)
    }

    fn rewrite(&self, like: &Case, input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
        Some(modelled::rewrite(like.body.own()?, input, change))
    }

    fn seed(&self, case: Case, options: &Options) -> Option<Case> {
        let scenario = Scenario {
            draft: options.draft,
            ..case.body.own::<Scenario>()?.clone()
        };
        let body = Body::Own(std::sync::Arc::new(scenario));
        Some(Case { body, ..case })
    }

    fn reference(&self, draft: Option<Draft>) -> Library {
        reference::library(draft)
    }

    fn features(&self, case: &Case) -> Option<Features> {
        case.body.own().map(diagnosis::features)
    }

    fn groundwork<'a>(&self, case: &'a Case) -> Option<Simpler<'a>> {
        case.body.own().map(diagnosis::groundwork)
    }

    fn symptom<'a>(&self, cause: &'a str) -> &'a str {
        // Whether wrong rows are too few or others depends on the rows around them.
        let shows_rows = cause.starts_with("printed ") && cause.contains(" rows");
        if shows_rows { "printed rows" } else { cause }
    }

    fn simpler<'a>(&self, case: &'a Case) -> Option<Simpler<'a>> {
        case.body.own().map(diagnosis::simpler)
    }

    fn targets(&self) -> &'static [Target] {
        oracles::TARGETS
    }

    fn has_drafts(&self) -> bool {
        true
    }

    fn reference_tool(&self, draft: Option<Draft>) -> Option<&'static [&'static str]> {
        Some(match draft {
            Some(Draft::Revised) => &["tsvz", "--x-draft", "revised"],
            Some(Draft::Original) => &["tsvz", "--x-draft", "original"],
            None => &["tsvz"],
        })
    }

    fn options(&self, judge: &dyn Judge) -> Result<Options, Unusable> {
        let options = Options::of(&judge.subject());
        // Only a library has ops.
        let adapter = judge::OPS.iter().any(|op| options.offers(op));
        Ok(Options { adapter, ..options })
    }

    fn files_of(&self, case: &Case) -> Vec<(String, Vec<u8>)> {
        let files = case.body.own().into_iter().flat_map(judge::starting_files);
        files
            .map(|(name, bytes)| (format!("files/{name}"), bytes))
            .collect()
    }

    fn starter(&self) -> Starter {
        Starter {
            ops: OPS.into(),
            first_op: "read",
            reads_path: true,
            published: Vec::new(),
        }
    }

    fn stress(&self) -> Option<Stress> {
        Some(stress::stress)
    }
}
