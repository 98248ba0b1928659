//! Which rule a failure is held against. Every report asks here, so that they agree.

use crate::Outcome;

/// The one rule that a failed case breaks: the one that its failure names, or else its first.
pub fn broken_rule<'a>(rules: &'a [String], named: Option<&'a str>) -> &'a str {
    named.or(rules.first().map(String::as_str)).unwrap_or("")
}

/// What a case shows about each rule that it bears on.
///
/// One that went wrong counts against the rule that it broke. For its other rules it shows nothing,
/// like a skip.
pub fn outcomes<'a>(
    rules: &'a [String],
    named: Option<&'a str>,
    outcome: Outcome,
) -> impl Iterator<Item = (&'a str, Outcome)> {
    let broken = broken_rule(rules, named);
    let others = rules.iter().filter(move |&rule| rule != broken);
    let shown = match outcome {
        Outcome::Pass => Outcome::Pass,
        _ => Outcome::Skip,
    };
    let others = others.map(move |rule| (rule.as_str(), shown));
    [(broken, outcome)].into_iter().chain(others)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_counts_against_one_rule_and_a_pass_for_all() {
        let rules = ["A".to_owned(), "B".to_owned()];
        let shown = |named, outcome| Vec::from_iter(outcomes(&rules, named, outcome));
        let (pass, fail, skip) = (Outcome::Pass, Outcome::Fail, Outcome::Skip);
        assert_eq!(shown(None, pass), [("A", pass), ("B", pass)]);
        assert_eq!(shown(None, fail), [("A", fail), ("B", skip)]);
        assert_eq!(
            shown(Some("C"), fail),
            [("C", fail), ("A", skip), ("B", skip)]
        );
    }
}
