//! A failure, in the smallest form that is known.

use wireproof_vectors::Case;

use super::Features;
use super::evidence::Evidence;
use crate::{CaseResult, Failure, Outcome, Suite};

#[derive(Clone)]
pub(super) struct Witness {
    /// Where its result stands.
    pub place: usize,
    pub result: CaseResult,
    pub case: Case,
    pub features: Features,
    /// Whether it is no longer the input that its case was written with.
    pub is_shrunk: bool,
    /// The rule that its case is about, and the one that the judge named. They are mostly the same.
    pub suspects: [String; 2],
    /// Whether those say little of this input, as a sweep's rule does.
    pub has_only_a_topic: bool,
    /// The rules that governed a feature of it until it was shrunk.
    pub cleared: Vec<&'static str>,
    symptom: String,
}

impl Witness {
    pub fn new(suite: &dyn Suite, place: usize, case: &Case, result: &CaseResult) -> Option<Self> {
        let failure = result.verdict.failure.as_ref()?;
        let case = failure.smallest.as_deref().unwrap_or(case).clone();
        let mut features = Features::of(suite, &case);
        features.add_topic(result.main_rule());
        if !result.after.is_empty() {
            features = Features::of_history();
        }
        let suspects = [case.rules.first()?.clone(), result.main_rule().to_owned()];
        let mut witness = Self {
            place,
            result: result.clone(),
            features,
            is_shrunk: false,
            has_only_a_topic: case.id != result.id && suspects[0] == suspects[1],
            suspects,
            cleared: Vec::new(),
            symptom: suite.symptom(&failure.cause).to_owned(),
            case,
        };
        witness.follow(failure.lead);
        Some(witness)
    }

    /// Takes a simpler input that fails too.
    pub fn replace(&mut self, suite: &dyn Suite, case: Case, failure: Box<Failure>) {
        self.symptom = suite.symptom(&failure.cause).to_owned();
        if let Some(rule) = &failure.rule {
            (self.suspects[1], self.has_only_a_topic) = (rule.clone(), false);
        }
        self.result.verdict.failure = Some(failure);
        self.result.why = "The case's input was shrunk to this one, which fails too.".into();
        self.case = Case {
            rules: Vec::new(),
            ..case
        };
    }

    /// Takes note that the failure needs no more than these features.
    pub fn shrink_to(&mut self, features: Features, evidence: &Evidence) {
        // What could not be taken out says more than a topic does.
        let rarest = features
            .removable()
            .min_by_key(|(name, _)| evidence.passes_with([*name]));
        self.follow(self.lead().or(rarest.map(|(_, rule)| rule)));
        let rules = self.features.governed().map(|(_, rule)| rule);
        self.cleared
            .extend(rules.filter(|rule| !features.involves(rule)));
        (self.features, self.is_shrunk) = (features, true);
    }

    /// The rule that the looks of the failure suggest.
    pub fn lead(&self) -> Option<&'static str> {
        self.result.verdict.failure.as_ref()?.lead
    }

    fn follow(&mut self, lead: Option<&str>) {
        if let Some(rule) = lead.filter(|_| self.has_only_a_topic) {
            self.suspects = [rule, rule].map(str::to_owned);
            self.has_only_a_topic = false;
        }
    }

    /// Whether it is from a sweep.
    pub fn is_member(&self) -> bool {
        self.case.id != self.result.id
    }

    pub fn symptom(&self) -> (Outcome, &str) {
        (self.result.verdict.outcome, &self.symptom)
    }
}
