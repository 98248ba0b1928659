//! A report as JUnit XML. The file is red exactly when the exit status is.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::check::{Check, Status};
use crate::{Report, visible};

/// The XML, with a suite for each format and class, or for each fuzz target.
pub fn render(report: &Report) -> String {
    let mut suites = BTreeMap::new();
    for check in report.checks() {
        let name = visible::text_line(&check.suite);
        let mut case = test_case(&check);
        case.set_classname(&name);
        let suite = suites.entry(check.suite);
        suite
            .or_insert_with(|| TestSuite::new(name))
            .add_test_case(case);
    }
    let mut document = quick_junit::Report::new("wireproof");
    document.add_test_suites(suites.into_values());
    document
        .to_string()
        .expect("writing to a string cannot fail")
}

fn test_case(check: &Check) -> TestCase {
    let mut case = TestCase::new(visible::text_line(&check.name), TestCaseStatus::success());
    let detail = visible::text(&check.detail);
    match &check.status {
        Status::Passed if detail.is_empty() => {}
        Status::Passed => case.system_out = Some(detail.into()),
        Status::Skipped(reason) => {
            case.status = TestCaseStatus::skipped();
            case.status.set_message(visible::text_line(reason));
        }
        Status::Failed(reason) => {
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_message(visible::text_line(reason));
            case.status.set_description(detail);
        }
    }
    case.time = check
        .seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    case
}
