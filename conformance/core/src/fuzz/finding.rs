//! Naming what a generated case has found.

use wireproof_vectors::Case;

use crate::{CaseResult, Found};

/// Names a failing case after its rule and cause, and tags it with the rule that was broken.
pub fn finding(mut case: Case, mut result: CaseResult) -> CaseResult {
    result.id = finding_id(&result);
    let broken = result.main_rule().to_owned();
    result.rules.retain(|rule| *rule != broken);
    result.rules.insert(0, broken);
    case.id.clone_from(&result.id);
    case.rules.clone_from(&result.rules);
    result.found = Some(Found {
        hits: 0,
        includes: Vec::new(),
        vector: None,
        case: Box::new(case),
    });
    result
}

/// `FORMAT/fuzz/RULE/CAUSE`. It does not depend on the seed, so a baseline can list it.
pub fn finding_id(result: &CaseResult) -> String {
    let format = result.format;
    if result.verdict.is_declined() {
        return format!("{format}/fuzz/unsupported");
    }
    let rule = slug(if result.verdict.is_unsteady() {
        "unsteady"
    } else {
        result.main_rule()
    });
    let rule = rule.strip_prefix(&format!("{format}-")).unwrap_or(&rule);
    format!("{format}/fuzz/{rule}/{}", slug(result.cause()))
}

/// Whether an ID or a glob names findings of a fuzzing run, which need not recur in every run.
pub fn names_findings(id: &str) -> bool {
    id.split('/').nth(1) == Some("fuzz")
}

fn slug(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_ascii_alphanumeric() && character != '.');
    let words: Vec<&str> = words
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-").to_ascii_lowercase()
}
