//! Making failing cases small, by asking the subject.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use wireproof_vectors::{Body, Case, Class};

use super::Features;
use super::evidence::Evidence;
use super::witness::Witness;
use crate::{Judge, Outcome, Suite, Verdict};

/// The most inputs that the subject is given for one failure.
const MOST_ATTEMPTS: usize = 120;
/// The most bytes that are made for one failure.
const MOST_BYTES: usize = 32 << 20;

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

/// The subject, with what it has already said.
struct Asker<'a> {
    suite: &'a dyn Suite,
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
    let mut asker = Asker {
        suite,
        judge,
        hasher: RandomState::new(),
        verdicts: HashMap::new(),
        deadline: Instant::now() + time,
    };
    witnesses.sort_by_key(|witness| witness.features.size);
    // These few questions tell the most, so each failure has them before time can run out.
    let mut waiting = Vec::new();
    for witness in witnesses.iter_mut().filter(|it| it.result.after.is_empty()) {
        if asker.passes_alone(witness) {
            witness.features = Features::of_history();
            if let Some(failure) = &mut witness.result.verdict.failure {
                failure.message += "; it needs the members of its case that come before it";
            }
        } else {
            let is_replaced = asker.try_groundwork(witness);
            waiting.push((witness, is_replaced));
        }
    }
    // The failures whose features no passing case has.
    let mut conclusive: Vec<Witness> = Vec::new();
    for (witness, is_replaced) in waiting {
        let features = match is_replaced {
            true => &Features::of(suite, &witness.case),
            false => &witness.features,
        };
        let explains = |small: &&Witness| {
            let mut needed = small.features.names();
            small.symptom() == witness.symptom() && needed.all(|name| features.has(name))
        };
        if let Some(small) = conclusive.iter().find(explains) {
            let size = features.size;
            witness.shrink_to(small.features.clone(), evidence);
            witness.features.size = size;
        } else if asker.shrink(witness) || is_replaced {
            witness.shrink_to(Features::of(suite, &witness.case), evidence);
            if evidence.is_conclusive(&witness.features) {
                conclusive.push(witness.clone());
            }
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

    /// Puts the first groundwork that fails in the place of a case, whatever its own symptom.
    fn try_groundwork(&mut self, witness: &mut Witness) -> bool {
        let is_wrong = witness.result.verdict.outcome == Outcome::Fail;
        let bodies = self.suite.groundwork(&witness.case).filter(|_| is_wrong);
        let failed = bodies.into_iter().flatten().find_map(|body| {
            let (key, _) = self.key_of(&body);
            let case = witness.case.with_body(body);
            let verdict = self.verdict(key, &case)?;
            let failure = verdict.failure.as_ref();
            Some((
                case,
                failure
                    .filter(|_| verdict.outcome == Outcome::Fail)?
                    .clone(),
            ))
        });
        let Some((case, failure)) = failed else {
            return false;
        };
        // A case about writing or serving has nothing to say of a read.
        witness.has_only_a_topic |= witness.result.class != Class::Reader;
        witness.replace(self.suite, case, failure);
        true
    }

    /// Whether a simpler input fails alike.
    fn shrink(&mut self, witness: &mut Witness) -> bool {
        let suite = self.suite;
        let (mut attempts, mut bytes, mut is_smaller) = (0, 0, false);
        // What was too bold a step mostly stays so, and is left until nothing else works.
        let mut too_bold = 0;
        // Each step that keeps a hang would cost the whole time limit.
        let mut is_spent = witness.result.verdict.outcome == Outcome::Timeout;
        while !is_spent {
            let mut smaller = None;
            let bodies = suite.simpler(&witness.case).into_iter().flatten();
            for (place, body) in bodies.enumerate().skip(too_bold) {
                let (key, size) = self.key_of(&body);
                attempts += usize::from(!self.verdicts.contains_key(&key));
                bytes += size;
                let case = witness.case.with_body(body);
                let verdict = self.verdict(key, &case);
                is_spent = attempts >= MOST_ATTEMPTS
                    || bytes >= MOST_BYTES
                    || verdict.is_none_or(|it| it.outcome == Outcome::Timeout);
                let failure = verdict.and_then(|it| it.failure.as_ref());
                let alike = failure.filter(|it| suite.symptom(&it.cause) == witness.symptom().1);
                smaller = alike.map(|failure| (place, case, failure.clone()));
                if smaller.is_some() || is_spent {
                    break;
                }
            }
            match smaller {
                Some((place, case, failure)) => {
                    witness.replace(suite, case, failure);
                    (too_bold, is_smaller) = (place.saturating_sub(2), true);
                }
                None if too_bold > 0 => too_bold = 0,
                None => break,
            }
        }
        is_smaller
    }

    /// What a body's verdict is kept under, and the bytes that it takes.
    fn key_of(&self, body: &Body) -> (u64, usize) {
        let spelled = serde_json::to_vec(body).unwrap_or_default();
        (self.hasher.hash_one(&spelled), spelled.len())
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
