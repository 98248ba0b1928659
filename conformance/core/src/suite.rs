//! All that is particular to one format, behind one trait.

use arbitrary::Unstructured;
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{
    Body, Case, CaseFile, Draft, Format, LoadError, builtin_files, parse_cases,
};

use crate::diagnosis::{Features, Simpler};
use crate::fuzz::{Change, Options, OwnSchema, Target};
use crate::stress::Stress;
use crate::{Implementation, Judge, Library, Settings, Unusable};

/// A format's cases, judge, generator and reference.
pub trait Suite: Sync {
    /// The format.
    fn format(&self) -> Format;

    /// Reads and checks the fields of a stored case that are the format's own.
    fn read_body(&self, fields: toml::Table, names_open_point: bool) -> Result<Body, String>;

    /// Finds out what an implementation offers, and gives the judge for it.
    fn judge(
        &self,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable>;

    /// The case that some entropy stands for.
    ///
    /// It is a total function, in which a zero byte means "absent" or "plain", so that lowering the
    /// entropy shrinks the case. A case lists only the rules that it really involves, the most
    /// unusual first.
    fn generate(&self, entropy: &mut Unstructured<'_>, options: &Options) -> Case;

    /// The reference implementation, behind the ops of the adapter protocol.
    fn reference(&self, draft: Option<Draft>) -> Library;

    /// The files that hold its stored cases.
    fn case_files(&self) -> Vec<CaseFile> {
        builtin_files(self.format())
    }

    /// Whether its text has two drafts, which `--draft` chooses between.
    fn has_drafts(&self) -> bool {
        false
    }

    /// If the text specifies a command line: the arguments with which this program is the
    /// reference tool. A subject is then taken for such a tool, unless it is called an adapter.
    fn reference_tool(&self, _draft: Option<Draft>) -> Option<&'static [&'static str]> {
        None
    }

    /// What the generator should know of the subject behind this judge.
    fn options(&self, judge: &dyn Judge) -> Result<Options, Unusable> {
        Ok(Options::of(&judge.subject()))
    }

    /// The bytes that a case reads, which [`Self::with_input`] replaces. Of a family, the first.
    fn input_of(&self, case: &Case) -> Option<Vec<u8>> {
        Some(case.body.codec()?.members().next()?.input)
    }

    /// A case that reads these bytes as `like` reads its own, with the outcome that the model gives
    /// them: valid with a value, invalid by its first rule, or `open`. Its rules are those that the
    /// bytes really involve, the most unusual first.
    ///
    /// There is none if the model cannot judge them, as when they stand for a huge value.
    fn with_input(&self, _like: &Case, _input: &[u8]) -> Option<Case> {
        None
    }

    /// What a case's input really uses, computed from the input, so that failures can be told apart.
    fn features(&self, _case: &Case) -> Option<Features> {
        None
    }

    /// Plain reads of the data that a case handles. If one fails, it explains the case's failure.
    fn groundwork<'a>(&self, _case: &'a Case) -> Option<Simpler<'a>> {
        None
    }

    /// What stays of the cause of a failure while its input changes.
    fn symptom<'a>(&self, cause: &'a str) -> &'a str {
        // What a writer's slip looks like depends on the bytes around it.
        if cause.starts_with("wrote ") {
            "wrote"
        } else {
            cause
        }
    }

    /// What a failing case may be shrunk to. Shrinking has to come to an end.
    fn simpler<'a>(&self, _case: &'a Case) -> Option<Simpler<'a>> {
        None
    }

    /// Valid bytes for `like` to read, spelled afresh after `change` has had each value in them.
    /// Sizes and offsets follow the changes. There are none if `input` is not valid.
    fn rewrite(&self, _like: &Case, _input: &[u8], _change: Change<'_>) -> Option<Vec<u8>> {
        None
    }

    /// A stored case as a search may start from it, unless it does not suit the subject.
    fn seed(&self, case: Case, _options: &Options) -> Option<Case> {
        Some(case)
    }

    /// What [`Options::own_types`] is for this schema, or what is wrong with it.
    fn own_types(&self, _schema: &OwnSchema, _options: &Options) -> Result<Vec<CodecCase>, String> {
        Err(format!("{} has no schema files", self.format()))
    }

    /// The fuzz targets for its reference.
    fn targets(&self) -> &'static [Target] {
        &[]
    }

    /// The files that an export holds for a case, beside the case itself.
    fn files_of(&self, case: &Case) -> Vec<(String, Vec<u8>)> {
        case.body
            .codec()
            .map(crate::codec::files)
            .unwrap_or_default()
    }

    /// The files that an export holds for all its cases.
    fn shared_files(&self) -> Vec<(String, Vec<u8>)> {
        Vec::new()
    }

    /// What a starter adapter says of its ops.
    fn starter(&self) -> Starter {
        crate::codec::starter("")
    }

    /// Its test of races and kills, if it has stores.
    fn stress(&self) -> Option<Stress> {
        None
    }

    /// Its stored cases.
    fn cases(&self) -> Result<Vec<Case>, LoadError> {
        let read = |_, fields, is_open| self.read_body(fields, is_open);
        CaseFile::cases(&self.case_files(), &read)
    }

    /// The stored cases whose text holds any of `words`, without the cost of reading the others.
    fn cases_with(&self, words: &[&str]) -> Result<Vec<Case>, LoadError> {
        let read = |_, fields, is_open| self.read_body(fields, is_open);
        CaseFile::cases_with(&self.case_files(), words, &read)
    }

    /// The stored case with this ID.
    fn case(&self, id: &str) -> Option<Case> {
        let cases = self.cases_with(&[&format!("\"{id}\"")]).ok()?;
        cases.into_iter().find(|case| case.id == id)
    }

    /// The cases in a text that holds only this format's. `path` names it in errors.
    fn parse_cases(&self, path: &str, text: &str) -> Result<Vec<Case>, LoadError> {
        parse_cases(path, text, &|_, fields, is_open| {
            self.read_body(fields, is_open)
        })
    }
}

/// What differs between formats in the adapters that `wireproof init` writes.
#[derive(Clone, Debug)]
pub struct Starter {
    /// A few lines on each op.
    pub ops: String,
    /// The op to begin with.
    pub first_op: &'static str,
    /// Whether a request names a path, in place of holding bytes.
    pub reads_path: bool,
    /// The name and text of each published schema, and of `index.txt`, whose lines each hold a
    /// schema's name, a layout and the roots. Empty for a format without schemas.
    pub published: Vec<(String, String)>,
}
