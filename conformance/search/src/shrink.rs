//! Making a failing case small, by lowering and deleting the entropy or the bytes that it was made from.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use wireproof_core::{CaseResult, Judge, Outcome, Suite, Unusable};
use wireproof_vectors::Case;

use crate::inputs::Maker;
use crate::kinds::Failed;
use crate::{is_past, spelled};

/// The most cases that the subject is given for one failure.
const MOST_JUDGED: usize = 500;
/// The most that are generated, since many are the same case again or a larger one.
const MOST_GENERATED: usize = 6000;
/// The most of those that may hang, since each costs the whole time limit.
const MOST_HANGS: usize = 6;

struct Shrinker<'a> {
    judge: &'a dyn Judge,
    make: &'a dyn Fn(&[u8]) -> Option<Case>,
    /// What `best` is made from.
    bytes: Vec<u8>,
    best: &'a mut Failed,
    best_spelled: Vec<u8>,
    /// The cases that the subject has been given.
    judged: HashSet<Vec<u8>>,
    generated: usize,
    hangs: usize,
    deadline: Option<Instant>,
}

/// Replaces `failed` with the smallest case found that fails in the same way.
pub(super) fn shrink(
    judge: &dyn Judge,
    maker: &Maker<'_>,
    failed: &mut Failed,
    deadline: Option<Instant>,
) -> Result<(), Unusable> {
    let (like, is_generated) = (failed.case.clone(), failed.entropy.is_some());
    let make = |bytes: &[u8]| match is_generated {
        true => Some(maker.generate(bytes)),
        false => maker.suite.with_input(&like, bytes),
    };
    let bytes = failed
        .entropy
        .take()
        .or_else(|| maker.suite.input_of(&like));
    let mut shrinker = Shrinker {
        judge,
        make: &make,
        bytes: bytes.unwrap_or_default(),
        best_spelled: spelled(&failed.case),
        best: failed,
        judged: HashSet::new(),
        generated: 0,
        hangs: 0,
        deadline,
    };
    // Only less entropy can make a generated schema smaller.
    if !is_generated {
        shrinker.simplify(maker.suite)?;
    }
    loop {
        let before = shrinker.best_spelled.clone();
        shrinker.cut_tail()?;
        shrinker.each_block(|block| vec![0; block.len()])?;
        shrinker.lower_bytes()?;
        shrinker.each_block(|_| Vec::new())?;
        if shrinker.best_spelled == before || shrinker.is_spent() {
            return shrinker.simplify(maker.suite);
        }
    }
}

impl Shrinker<'_> {
    fn is_spent(&self) -> bool {
        self.judged.len() >= MOST_JUDGED
            || self.generated >= MOST_GENERATED
            || self.hangs >= MOST_HANGS
            || is_past(self.deadline)
    }

    /// Takes the suite's simpler inputs, whose sizes and offsets stay right, while one fails alike.
    fn simplify(&mut self, suite: &dyn Suite) -> Result<(), Unusable> {
        'simpler: loop {
            let like = self.best.case.clone();
            for body in suite.simpler(&like).into_iter().flatten() {
                let input = suite.input_of(&like.with_body(body));
                let Some(input) = input.filter(|_| !self.is_spent()) else {
                    break;
                };
                self.generated += 1;
                if let Some(case) = suite.with_input(&like, &input)
                    && self.offer(case)?
                {
                    self.bytes = input;
                    continue 'simpler;
                }
            }
            return Ok(());
        }
    }

    fn cut_tail(&mut self) -> Result<(), Unusable> {
        let mut cut = self.bytes.len();
        while cut > 0 {
            let length = self.bytes.len();
            if cut > length || !self.attempt(length - cut..length, &[])? {
                cut /= 2;
            }
        }
        Ok(())
    }

    /// Tries `change` on ever smaller blocks of the entropy.
    fn each_block(&mut self, change: fn(&[u8]) -> Vec<u8>) -> Result<(), Unusable> {
        let mut width = self.bytes.len().next_power_of_two();
        while width > 1 {
            width /= 2;
            // From the back, so that a deletion does not move the blocks still to come.
            for start in (0..self.bytes.len()).step_by(width).rev() {
                let block = start..(start + width).min(self.bytes.len());
                let bytes = &self.bytes[block.clone()];
                if bytes.iter().any(|&byte| byte != 0) {
                    let changed = change(bytes);
                    self.attempt(block, &changed)?;
                }
            }
        }
        Ok(())
    }

    /// Generators mostly take a byte modulo some number of choices, so the lowest values are tried in turn.
    fn lower_bytes(&mut self) -> Result<(), Unusable> {
        for at in 0..self.bytes.len() {
            let byte = self.bytes[at];
            for lower in [1, 2, 3, byte / 2, byte.saturating_sub(1)] {
                if lower < byte && self.attempt(at..at + 1, &[lower])? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Puts `bytes` in place of a stretch of the entropy, and keeps that if the failure stays.
    fn attempt(&mut self, stretch: Range<usize>, bytes: &[u8]) -> Result<bool, Unusable> {
        if self.is_spent() {
            return Ok(false);
        }
        let old = &self.bytes;
        let entropy = [&old[..stretch.start], bytes, &old[stretch.end..]].concat();
        self.generated += 1;
        let Some(case) = (self.make)(&entropy) else {
            return Ok(false);
        };
        let stays = spelled(&case) == self.best_spelled || self.offer(case)?;
        if stays {
            self.bytes = entropy;
        }
        Ok(stays)
    }

    /// Keeps a case if it is smaller and fails alike.
    fn offer(&mut self, case: Case) -> Result<bool, Unusable> {
        let spelled = spelled(&case);
        let is_smaller =
            spelled.len() <= self.best.size || case.rules.len() < self.best.case.rules.len();
        // An open case would hold a mended subject to nothing.
        let becomes_open = case.open.is_some() && self.best.case.open.is_none();
        if !is_smaller
            || becomes_open
            || !self.keeps_to_the_rules(&case.rules)
            || !self.judged.insert(spelled.clone())
        {
            return Ok(false);
        }
        let result = CaseResult::new(&case, self.judge.judge(&case)?);
        self.hangs += usize::from(result.verdict.outcome == Outcome::Timeout);
        let fails_alike = result.verdict.outcome == self.best.result.verdict.outcome
            && result.cause() == self.best.result.cause()
            && result.verdict.is_finding();
        if fails_alike {
            *self.best = Failed {
                entropy: None,
                case,
                result,
                size: spelled.len(),
            };
            self.best_spelled = spelled;
        }
        Ok(fails_alike)
    }

    /// A case may shed rules, and so come to be about another, but must not drift to an unrelated fault.
    fn keeps_to_the_rules(&self, rules: &[String]) -> bool {
        let held = &self.best.case.rules;
        rules.first() == held.first()
            || (!self.best.names_its_rule() && rules.iter().all(|rule| held.contains(rule)))
    }
}
