//! Judging a sweep pack by pack, and narrowing a failure down to the members that cause it.

use std::ops::Range;

use wireproof_vectors::Case;

use super::{Pack, Reach, Sweep};
use crate::{Judge, Members, Outcome, Unusable, Verdict, blame};

/// Each costs the whole time limit, so narrowing ends after this many.
const MOST_TIMEOUTS: usize = 3;

type Plain<'a> = dyn FnMut(&Case) -> Result<Verdict, Unusable> + 'a;

impl Sweep {
    /// Puts the packs to `judge` until one goes wrong. The failure then holds the fewest members of
    /// that pack that go wrong, as a plain case.
    pub fn judge(&self, case: &Case, judge: &dyn Judge, reach: Reach) -> Result<Verdict, Unusable> {
        self.judge_with(case, reach, &mut |plain| judge.judge(plain))
    }

    /// The same, with a function that judges a plain case.
    pub fn judge_with(
        &self,
        case: &Case,
        reach: Reach,
        judge: &mut Plain<'_>,
    ) -> Result<Verdict, Unusable> {
        let mut members = Members::default();
        let (mut passed, mut skipped): (Option<Verdict>, Option<Verdict>) = (None, None);
        for (pack, number) in (self.packs)(reach).iter().zip(1..) {
            let mut put = |stretch| pack.put(case, number, stretch, judge);
            let verdict = put(0..pack.count)?;
            match verdict.outcome {
                Outcome::Skip => {
                    members.skipped += pack.count;
                    skipped.take_if(|first| verdict.is_declined() && !first.is_declined());
                    skipped.get_or_insert(verdict);
                }
                Outcome::Pass => {
                    members.judged += pack.count;
                    let all = passed.get_or_insert_with(Verdict::pass);
                    all.observed.extend(verdict.observed);
                    all.observed.sort();
                    all.observed.dedup();
                    all.follows = all.follows.or(verdict.follows);
                }
                _ => return narrow(pack.count, verdict, put),
            }
        }
        let declined = skipped.take_if(|skip| skip.is_declined());
        let verdict = declined.or(passed).or(skipped);
        let verdict = verdict.unwrap_or_else(|| Verdict::skip("the sweep has no members"));
        Ok(Verdict { members, ..verdict })
    }
}

impl Pack {
    fn put(
        &self,
        sweep: &Case,
        number: usize,
        stretch: Range<usize>,
        judge: &mut Plain<'_>,
    ) -> Result<Verdict, Unusable> {
        let (case, label) = self.case(sweep, number, stretch);
        let mut verdict = judge(&case)?;
        if let Some(failure) = &mut verdict.failure {
            let rule = blame::broken_rule(&case.rules, failure.rule.as_deref());
            failure.rule = Some(rule.to_owned());
            failure.member = Some(match &failure.member {
                Some(within) => format!("{label}; {within}"),
                None => label,
            });
            failure.smallest = Some(Box::new(case));
        }
        Ok(verdict)
    }
}

/// Bisects for the first member at which the pack goes wrong, then for the last one that it needs
/// before it. A fault that takes two members, or a certain bulk, so stays in view.
fn narrow(
    count: usize,
    mut wrong: Verdict,
    mut put: impl FnMut(Range<usize>) -> Result<Verdict, Unusable>,
) -> Result<Verdict, Unusable> {
    let mut timeouts = 0;
    let mut goes_wrong = |stretch| {
        if timeouts == MOST_TIMEOUTS {
            return Ok(false);
        }
        // A subject that does not start again must not cost the failure in hand.
        let Ok(verdict) = put(stretch) else {
            return Ok(false);
        };
        timeouts += usize::from(verdict.outcome == Outcome::Timeout);
        // A warning must not take the place of a failure.
        let counts =
            verdict.failure.is_some() && verdict.outcome.is_failure() == wrong.outcome.is_failure();
        if counts {
            wrong = verdict;
        }
        Ok(counts)
    };
    let end = least(count, |length| goes_wrong(0..length))?;
    if end > 1 && !goes_wrong(end - 1..end)? {
        least(end, |length| goes_wrong(end - length..end))?;
    }
    Ok(wrong)
}

/// The least length, from 1, that `holds`; `most` is known to.
fn least(
    mut most: usize,
    mut holds: impl FnMut(usize) -> Result<bool, Unusable>,
) -> Result<usize, Unusable> {
    let mut too_short = 0;
    while most - too_short > 1 {
        let length = too_short.midpoint(most);
        match holds(length)? {
            true => most = length,
            false => too_short = length,
        }
    }
    Ok(most)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use wireproof_vectors::{Body, Class, Format};

    use super::*;
    use crate::sweep::{Joined, plain_cases};
    use crate::{Failure, Subject};

    #[derive(Debug, serde::Serialize)]
    struct Numbers(Vec<u32>);

    struct Subjected(fn(&[u32]) -> Outcome);

    impl Judge for Subjected {
        fn subject(&self) -> Subject {
            unreachable!()
        }

        fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
            Ok(match self.0(&case.body.own::<Numbers>().unwrap().0) {
                Outcome::Pass => Verdict::pass(),
                Outcome::Skip => Verdict::skip("absent"),
                wrong => Verdict::wrong(wrong, Failure::new("wrong", "")),
            })
        }
    }

    fn sweep() -> Case {
        let packs = |_| {
            let join = |numbers: &[u32]| {
                let body = Body::Own(Arc::new(Numbers(numbers.to_vec())));
                Joined::new(numbers[0].to_string(), body)
            };
            let large = Pack::of(1000..2000, move |numbers| join(numbers).rule("LARGE"));
            vec![Pack::of(0..10, join), large]
        };
        let fields = toml::toml! { sweep = "numbers" };
        let body = Sweep::read(&fields, &[Sweep::new("numbers", packs)]);
        let body = body.unwrap().unwrap();
        Case::generated(Format::Jjson, Class::Reader, &["ANY"], "Why.", body)
    }

    fn judged(subject: fn(&[u32]) -> Outcome) -> Verdict {
        let case = sweep();
        let sweep = Sweep::of(&case).unwrap();
        sweep
            .judge(&case, &Subjected(subject), Reach::Usual)
            .unwrap()
    }

    fn fails_if(wrong: bool) -> Outcome {
        if wrong { Outcome::Fail } else { Outcome::Pass }
    }

    fn narrowed(subject: fn(&[u32]) -> Outcome) -> (String, Vec<u32>) {
        let failure = judged(subject).failure.unwrap();
        let case = failure.smallest.unwrap();
        let numbers = case.body.own::<Numbers>().unwrap().0.clone();
        (failure.rule.unwrap(), numbers)
    }

    #[test]
    fn a_failure_is_narrowed_to_the_members_that_it_needs() {
        let first = narrowed(|numbers| fails_if(numbers.contains(&0)));
        assert_eq!(first, ("ANY".into(), vec![0]));
        let one = narrowed(|numbers| fails_if(numbers.contains(&1777)));
        assert_eq!(one, ("LARGE".into(), vec![1777]));
        let pair = narrowed(|it| fails_if(it.contains(&1499) && it.contains(&1501)));
        assert_eq!(pair.1, [1499, 1500, 1501]);
        assert_eq!(narrowed(|numbers| fails_if(numbers.len() > 64)).1.len(), 65);
    }

    #[test]
    fn a_hang_is_not_narrowed_all_the_way() {
        let hangs = |numbers: &[u32]| match numbers.contains(&1000) {
            true => Outcome::Timeout,
            false => Outcome::Pass,
        };
        assert_eq!(narrowed(hangs).1.len(), 1000 >> MOST_TIMEOUTS);
    }

    #[test]
    fn members_are_counted_and_a_sweep_is_skipped_only_as_a_whole() {
        let some = judged(|numbers| match numbers[0] {
            0 => Outcome::Skip,
            _ => Outcome::Pass,
        });
        let Members {
            judged: put,
            skipped,
        } = some.members;
        assert_eq!((some.outcome, put, skipped), (Outcome::Pass, 1000, 10));
        assert_eq!(judged(|_| Outcome::Skip).outcome, Outcome::Skip);
    }

    #[test]
    fn each_pack_is_a_plain_case() {
        let case = sweep();
        let ids = Vec::from_iter(plain_cases(&case, Reach::Usual).map(|case| case.id));
        assert_eq!(ids, ["jjson/fuzz/generated/1", "jjson/fuzz/generated/2"]);
        assert!(case.to_toml().contains("sweep = \"numbers\""));
    }
}
