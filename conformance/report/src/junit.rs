//! A run as JUnit XML. The file is red exactly when the exit status is.

use anstream::adapter::strip_str;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::{CaseResult, Outcome, RunReport, text, visible};

/// The XML, with a suite for each format and class.
pub fn render(report: &RunReport) -> String {
    let mut suites = Vec::new();
    for subject in &report.subjects {
        for (class, _) in report.classes(subject.format) {
            let results = report
                .results_of(subject.format)
                .filter(|result| result.class == class);
            suites.push((
                format!("{}.{class}", subject.format),
                results.map(test_case).collect(),
            ));
        }
    }
    let stale =
        |entry: &String| failed(&format!("baseline entry {entry}"), "it matches no case", "");
    let mut problems: Vec<TestCase> = report.stale_baseline.iter().map(stale).collect();
    if !report.judged_anything() {
        problems.push(failed(
            "something is judged",
            "no case could be put to the subject",
            "",
        ));
    }
    if !problems.is_empty() {
        suites.push(("run".to_owned(), problems));
    }
    document(suites)
}

/// The XML for some named suites.
pub fn document(suites: Vec<(String, Vec<TestCase>)>) -> String {
    let mut report = Report::new("wireproof");
    for (name, cases) in suites {
        let mut suite = TestSuite::new(&name);
        for mut case in cases {
            case.set_classname(&name);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to a string cannot fail")
}

/// A failed test, whose texts may come from a subject.
pub fn failed(name: &str, message: &str, description: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(visible::text_line(message))
        .set_description(visible::text(description));
    TestCase::new(visible::text_line(name), status)
}

/// A skipped test, whose texts may come from a subject.
pub fn skipped(name: &str, reason: &str) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(visible::text_line(reason));
    TestCase::new(visible::text_line(name), status)
}

/// The test for one result.
pub fn test_case(result: &CaseResult) -> TestCase {
    let detail = strip_str(&text::detail(result)).to_string();
    let cause = result
        .verdict
        .failure
        .as_ref()
        .map_or("", |failure| &failure.cause);
    match result.verdict.outcome {
        _ if result.is_unexpected_pass() => failed(
            &result.id,
            "the baseline lists it, but it no longer fails",
            "",
        ),
        Outcome::Pass => TestCase::new(&result.id, TestCaseStatus::success()),
        Outcome::Warn => {
            let mut case = TestCase::new(&result.id, TestCaseStatus::success());
            case.set_system_out(format!("warning:\n{detail}"));
            case
        }
        Outcome::Skip => skipped(
            &result.id,
            result.verdict.skipped.as_deref().unwrap_or_default(),
        ),
        _ if result.known => skipped(&result.id, "fails, as the baseline expects"),
        outcome => failed(
            &result.id,
            &format!("{}: {} {cause}", outcome.name(), result.main_rule()),
            &detail,
        ),
    }
}
