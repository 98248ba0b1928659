//! Making failing cases small, by asking the subject.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use wireproof_vectors::{Body, Case};

use super::Features;
use super::evidence::Evidence;
use crate::{CaseResult, Judge, Outcome, Suite, Verdict};

/// The most inputs that the subject is given for one failure.
const MOST_ATTEMPTS: usize = 120;
/// The most bytes that are made for one failure.
const MOST_BYTES: usize = 4 << 20;

/// Bodies that are simpler than a case's, the boldest first. Each has the outcome that the text gives it.
pub type Simpler<'a> = Box<dyn Iterator<Item = Body> + 'a>;

/// A sequence less each half of it, then each quarter, down to each of `finest` stretches or single items.
pub fn without_stretches<T: Clone>(items: Vec<T>, finest: usize) -> impl Iterator<Item = Vec<T>> {
    let length = items.len();
    let halved = |&width: &usize| (width > 1).then(|| width.div_ceil(2));
    let widths = std::iter::successors((length > 0).then(|| length.div_ceil(2)), halved);
    let widths = widths.take_while(move |width| width * finest >= length);
    let stretches = widths.flat_map(move |width| {
        let starts = (0..length).step_by(width).rev();
        starts.map(move |start| (start, length.min(start + width)))
    });
    stretches.map(move |(start, end)| [&items[..start], &items[end..]].concat())
}

/// A failure, in the smallest form that is known.
#[derive(Clone)]
pub(super) struct Witness {
    /// Where its result stands.
    pub place: usize,
    pub result: CaseResult,
    pub features: Features,
    /// Whether it is no longer the input that its case was written with.
    pub is_shrunk: bool,
    /// The rule that its case is about, and the one that the judge named. They are mostly the same.
    pub suspects: [String; 2],
    /// The rules that governed a feature of it until it was shrunk.
    pub cleared: Vec<&'static str>,
    case: Case,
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
        Some(Self {
            place,
            result: result.clone(),
            features,
            is_shrunk: false,
            suspects: [case.rules.first()?.clone(), result.main_rule().to_owned()],
            cleared: Vec::new(),
            case,
        })
    }

    fn shrink_to(&mut self, features: Features, evidence: &Evidence) {
        // A sweep's rule is only its topic, and what could not be taken out says more.
        let rarest = features
            .removable()
            .min_by_key(|(name, _)| evidence.passes_with([*name]));
        if let Some((_, rule)) = rarest.filter(|_| self.is_member()) {
            self.suspects = [rule, rule].map(str::to_owned);
        }
        let rules = self.features.governed().map(|(_, rule)| rule);
        self.cleared
            .extend(rules.filter(|rule| !features.involves(rule)));
        (self.features, self.is_shrunk) = (features, true);
    }

    /// Takes note that its case is now a simpler one.
    fn settle(&mut self, suite: &dyn Suite, evidence: &Evidence) {
        self.case.rules.clear();
        self.shrink_to(Features::of(suite, &self.case), evidence);
        self.result.why = "The case's input was shrunk to this one, which fails too.".into();
    }

    /// Whether it is from a sweep.
    pub fn is_member(&self) -> bool {
        self.case.id != self.result.id
    }

    pub fn symptom(&self) -> (Outcome, &str) {
        (self.result.verdict.outcome, kind_of(self.result.cause()))
    }
}

/// Whether wrong rows are too few or others depends on the rows around them.
fn kind_of(cause: &str) -> &str {
    match cause.starts_with("printed ") && cause.contains(" rows") {
        true => "printed rows",
        false => cause,
    }
}

/// The subject, with what it has already said.
struct Asker<'a> {
    judge: &'a dyn Judge,
    hasher: RandomState,
    verdicts: HashMap<u64, Verdict>,
    deadline: Instant,
}

/// Shrinks each failure, but for those that a smaller one already explains.
pub(super) fn shrink_all(
    suite: &dyn Suite,
    judge: &dyn Judge,
    evidence: &Evidence,
    witnesses: &mut [Witness],
    time: Duration,
) {
    witnesses.sort_by_key(|witness| witness.features.size);
    let mut asker = Asker {
        judge,
        hasher: RandomState::new(),
        verdicts: HashMap::new(),
        deadline: Instant::now() + time,
    };
    // The failures whose features no passing case has.
    let mut conclusive: Vec<Witness> = Vec::new();
    for witness in witnesses.iter_mut().filter(|it| it.result.after.is_empty()) {
        if asker.passes_alone(witness) {
            witness.features = Features::of_history();
            if let Some(failure) = &mut witness.result.verdict.failure {
                failure.message += "; it needs the members of its case that come before it";
            }
            continue;
        }
        asker.try_groundwork(suite, evidence, witness);
        let explains = |small: &&Witness| {
            let mut needed = small.features.names();
            small.symptom() == witness.symptom() && needed.all(|name| witness.features.has(name))
        };
        if let Some(small) = conclusive.iter().find(explains) {
            let size = witness.features.size;
            witness.shrink_to(small.features.clone(), evidence);
            witness.features.size = size;
            continue;
        }
        asker.shrink(suite, evidence, witness);
        if witness.is_shrunk && evidence.is_conclusive(&witness.features) {
            conclusive.push(witness.clone());
        }
    }
}

impl Asker<'_> {
    /// Whether the member of a sweep that went wrong passes in a fresh process.
    fn passes_alone(&self, witness: &Witness) -> bool {
        if !witness.is_member() || self.judge.is_parallel() || Instant::now() >= self.deadline {
            return false;
        }
        // How the subject exits was judged in the run.
        let _ = self.judge.finish();
        let verdict = self.judge.judge(&witness.case);
        verdict.is_ok_and(|it| it.outcome == Outcome::Pass)
    }

    /// A case whose groundwork fails could not have passed, whatever its own symptom.
    fn try_groundwork(&mut self, suite: &dyn Suite, evidence: &Evidence, witness: &mut Witness) {
        let is_wrong = witness.result.verdict.outcome == Outcome::Fail;
        let Some(body) = suite.groundwork(&witness.case).filter(|_| is_wrong) else {
            return;
        };
        let key = self
            .hasher
            .hash_one(serde_json::to_vec(&body).unwrap_or_default());
        let case = witness.case.with_body(body);
        if let Some(verdict) = self
            .verdict(key, &case)
            .filter(|it| it.outcome == Outcome::Fail)
        {
            witness.result.verdict.failure = verdict.failure.clone();
            witness.case = case;
            witness.settle(suite, evidence);
        }
    }

    fn shrink(&mut self, suite: &dyn Suite, evidence: &Evidence, witness: &mut Witness) {
        let (mut attempts, mut bytes, mut is_smaller) = (0, 0, false);
        // Each step that keeps a hang would cost the whole time limit.
        let mut is_spent = witness.result.verdict.outcome == Outcome::Timeout;
        while !is_spent {
            let mut smaller = None;
            for body in suite.simpler(&witness.case).into_iter().flatten() {
                let spelled = serde_json::to_vec(&body).unwrap_or_default();
                let key = self.hasher.hash_one(&spelled);
                attempts += usize::from(!self.verdicts.contains_key(&key));
                bytes += spelled.len();
                let case = witness.case.with_body(body);
                let verdict = self.verdict(key, &case);
                is_spent = attempts >= MOST_ATTEMPTS
                    || bytes >= MOST_BYTES
                    || verdict.is_none_or(|it| it.outcome == Outcome::Timeout);
                let fails_alike = |it: &&Verdict| {
                    let cause = it.failure.as_ref().map(|failure| kind_of(&failure.cause));
                    cause == Some(witness.symptom().1)
                };
                smaller = verdict
                    .filter(fails_alike)
                    .map(|it| (case, it.failure.clone()));
                if smaller.is_some() || is_spent {
                    break;
                }
            }
            let Some((case, failure)) = smaller else {
                break;
            };
            (witness.case, witness.result.verdict.failure) = (case, failure);
            is_smaller = true;
        }
        if is_smaller {
            witness.settle(suite, evidence);
        }
    }

    fn verdict(&mut self, key: u64, case: &Case) -> Option<&Verdict> {
        if !self.verdicts.contains_key(&key) && Instant::now() < self.deadline {
            match self.judge.judge(case) {
                Ok(verdict) => drop(self.verdicts.insert(key, verdict)),
                // The run has its results, so a subject that stops answering only ends the shrinking.
                Err(_) => self.deadline = Instant::now(),
            }
        }
        self.verdicts.get(&key)
    }
}
