//! What a case of the search is made from.

use std::sync::Arc;

use libafl::corpus::CorpusId;
use wireproof_core::Suite;
use wireproof_core::fuzz::{Options, Unstructured, ValueKind};
use wireproof_vectors::Case;

/// Longer bytes are not mutated: they cost the time of many short ones.
pub(crate) const LONGEST: usize = 4096;

/// A recipe for a case. The workers follow it, since that takes longer than to think of it.
#[derive(Clone)]
pub(crate) struct Input {
    pub source: Source,
    /// The entry of the corpus that it is a mutation of.
    pub parent: Option<CorpusId>,
    pub purpose: Purpose,
}

/// Why an input is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A stored or a generated case, which goes through every op.
    Explore,
    /// A mutation. Like the next two, it goes through one op.
    Mutate,
    /// One of all the bytes at some place of a value.
    Sweep,
    /// To see which edges depend on a byte of the value with this number.
    Probe { number: usize, at: usize },
    /// To put through every op what has reached new code through one.
    Confirm,
}

#[derive(Clone)]
pub(crate) enum Source {
    /// For the suite's generator.
    Entropy(Vec<u8>),
    /// For the suite's model, to be read as the case reads its own.
    Bytes(Arc<Case>, Vec<u8>),
    /// A valid input with one value replaced.
    Value(Arc<Valid>, Edit),
}

/// A case with valid bytes to read, and the values in those.
pub(crate) struct Valid {
    pub case: Arc<Case>,
    pub bytes: Vec<u8>,
    pub values: Vec<(ValueKind, Vec<u8>)>,
}

#[derive(Clone)]
pub(crate) struct Edit {
    /// Which value.
    pub index: usize,
    /// What takes its place: the first of these that leaves the input valid, or for a mutation any.
    pub values: Vec<Vec<u8>>,
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self {
            source,
            parent: None,
            purpose: Purpose::Explore,
        }
    }
}

/// Makes cases for one subject.
pub struct Maker<'a> {
    /// The format's suite.
    pub suite: &'a dyn Suite,
    /// What is known of the subject.
    pub options: Options,
}

impl Maker<'_> {
    pub(crate) fn generate(&self, entropy: &[u8]) -> Case {
        self.suite
            .generate(&mut Unstructured::new(entropy), &self.options)
    }

    pub(crate) fn case(&self, input: &Input) -> Option<Case> {
        match &input.source {
            Source::Entropy(entropy) => Some(self.generate(entropy)),
            Source::Bytes(like, bytes) => self.suite.with_input(like, bytes),
            Source::Value(valid, edit) => {
                let mut cases = edit
                    .values
                    .iter()
                    .filter_map(|it| self.edited(valid, edit.index, it));
                let is_climbing = matches!(input.purpose, Purpose::Sweep | Purpose::Probe { .. });
                let is_valid = |case: &Case| case.body.codec().is_none_or(|it| !it.reject);
                cases.find(|case| !is_climbing || is_valid(case))
            }
        }
    }

    fn edited(&self, valid: &Valid, index: usize, new: &Vec<u8>) -> Option<Case> {
        let mut places = 0..;
        let mut change = |_, value: &mut Vec<u8>| {
            if places.next() == Some(index) {
                value.clone_from(new);
            }
        };
        let bytes = self.suite.rewrite(&valid.case, &valid.bytes, &mut change)?;
        self.suite.with_input(&valid.case, &bytes)
    }

    /// The values of a case, if its bytes are valid and have any.
    pub(crate) fn valid(&self, case: &Arc<Case>, bytes: &[u8]) -> Option<Valid> {
        let mut values = Vec::new();
        self.suite.rewrite(case, bytes, &mut |kind, value| {
            values.push((kind, value.clone()))
        })?;
        (!values.is_empty()).then(|| Valid {
            case: case.clone(),
            bytes: bytes.to_vec(),
            values,
        })
    }

    /// The bytes of those cases that suit the subject, the shortest first.
    pub(crate) fn seeds(&self, cases: Vec<Case>) -> Vec<Input> {
        let read = |case: Case| {
            let case = self.suite.seed(case, &self.options)?;
            let bytes = self.suite.input_of(&case)?;
            (bytes.len() <= LONGEST).then(|| (Arc::new(case), bytes))
        };
        let mut seeds = Vec::from_iter(cases.into_iter().filter_map(read));
        seeds.sort_by_key(|(_, bytes)| bytes.len());
        let input = |(like, bytes)| Source::Bytes(like, bytes).into();
        seeds.into_iter().map(input).collect()
    }
}

/// Fresh entropy for a generator.
pub(crate) fn entropy(random: &mut fastrand::Rng) -> Input {
    let mut entropy = vec![0; 256 << random.u32(..=4)];
    random.fill(&mut entropy);
    Source::Entropy(entropy).into()
}
