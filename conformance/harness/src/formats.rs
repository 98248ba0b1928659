//! The one list of formats. Each is a Cargo feature.

use std::sync::OnceLock;

use wireproof_core::Suite;
use wireproof_core::fuzz::Target;
use wireproof_vectors::{Case, Format};

#[cfg(feature = "jjson")]
pub use wireproof_suite_jjson as jjson;
#[cfg(feature = "tdbin")]
pub use wireproof_suite_tdbin as tdbin;
#[cfg(feature = "tsvz")]
pub use wireproof_suite_tsvz as tsvz;

/// The suite of each format whose feature is on.
pub const SUITES: &[&dyn Suite] = &[
    #[cfg(feature = "tdbin")]
    &tdbin::TdbinSuite,
    #[cfg(feature = "tsvz")]
    &tsvz::TsvzSuite,
    #[cfg(feature = "jjson")]
    &jjson::JjsonSuite,
];

/// The suite of a built-in format.
///
/// # Panics
///
/// If the format's feature is off.
pub fn suite(format: Format) -> &'static dyn Suite {
    SUITES[place(format)]
}

fn place(format: Format) -> usize {
    let place = SUITES.iter().position(|suite| suite.format() == format);
    place.unwrap_or_else(|| panic!("turn on wireproof's Cargo feature `{format}`"))
}

/// Every fuzz target for the references.
pub fn targets() -> impl Iterator<Item = &'static Target> {
    SUITES.iter().flat_map(|suite| suite.targets())
}

/// The fuzz target with this name.
pub fn target(name: &str) -> Option<&'static Target> {
    targets().find(|target| target.name == name)
}

/// The starting inputs of a fuzz target for a reference.
pub fn starting_inputs(target: &Target) -> Vec<Vec<u8>> {
    static CASES: [OnceLock<Vec<Case>>; SUITES.len()] = [const { OnceLock::new() }; _];
    let load = || {
        suite(target.format)
            .cases()
            .expect("the built-in cases load")
    };
    target.starting_inputs(CASES[place(target.format)].get_or_init(load))
}

#[cfg(test)]
mod tests {
    use wireproof_vectors::CaseFile;

    use super::*;

    #[test]
    fn the_quick_ways_to_cases_agree_with_reading_them_all() {
        for suite in SUITES {
            let cases = suite.cases().unwrap();
            let counts = Vec::from_iter(suite.case_files().iter().map(CaseFile::count));
            assert_eq!(counts.iter().sum::<usize>(), cases.len());
            for case in cases.iter().step_by(7) {
                let alone = suite.case(&case.id).unwrap();
                assert_eq!(alone.origin, case.origin);
                assert_eq!(
                    (alone.rules, alone.why),
                    (case.rules.clone(), case.why.clone())
                );
            }
        }
    }
}
