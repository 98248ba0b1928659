//! JUnit XML: how each test ended.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use wireproof_report::Outcome;
use wireproof_report::trace::{CaseOutcome, Kind};

use crate::Error;
use crate::scan::File;
use crate::test_code::{Language, TestFile};

pub(crate) struct TestCase {
    pub suite: String,
    pub class: String,
    pub name: String,
    pub file: String,
    pub outcome: Outcome,
}

impl TestCase {
    pub fn outcome(&self) -> CaseOutcome {
        let id = match self.class.is_empty() || self.class == self.name {
            true => self.name.trim().to_owned(),
            false => format!("{} {}", self.class, self.name),
        };
        CaseOutcome {
            id,
            outcome: self.outcome,
        }
    }
}

pub(super) fn read(path: &Path, xml: &str) -> Result<Vec<TestCase>, Error> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let invalid = |message: &dyn std::fmt::Display| {
        Error::new("invalid", path, format!("not JUnit XML: {message}"))
    };
    let attribute = |element: &BytesStart, name: &str| {
        let value = element
            .try_get_attribute(name)
            .map_err(|error| invalid(&error))?;
        let value = value
            .map(|it| it.unescape_value())
            .transpose()
            .map_err(|error| invalid(&error))?;
        Ok::<_, Error>(value.unwrap_or_default().into_owned())
    };
    let (mut cases, mut suite, mut open, mut depth) = (Vec::new(), None, None::<TestCase>, 0_usize);
    loop {
        match reader.read_event().map_err(|error| invalid(&error))? {
            Event::Start(element) => {
                depth += 1;
                match (element.name().as_ref(), &mut open) {
                    (b"testsuites" | b"testsuite", _) => suite = Some(attribute(&element, "name")?),
                    (b"testcase", _) => {
                        // GoogleTest marks a disabled test in an attribute.
                        let ran = !matches!(
                            attribute(&element, "status")?.as_str(),
                            "notrun" | "skipped" | "disabled"
                        );
                        open = Some(TestCase {
                            suite: suite.clone().unwrap_or_default(),
                            class: attribute(&element, "classname")?,
                            name: attribute(&element, "name")?,
                            file: attribute(&element, "file")?,
                            outcome: if ran { Outcome::Pass } else { Outcome::Skip },
                        });
                    }
                    (b"failure" | b"error", Some(case)) => case.outcome = Outcome::Fail,
                    (b"skipped", Some(case)) if case.outcome == Outcome::Pass => {
                        case.outcome = Outcome::Skip
                    }
                    _ => {}
                }
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                cases.extend(open.take_if(|_| element.name().as_ref() == b"testcase"));
            }
            // A runner that was killed may not have written its failures.
            Event::Eof if depth > 0 => return Err(invalid(&"it is cut short")),
            Event::Eof if suite.is_none() => return Err(invalid(&"it has no <testsuite>")),
            Event::Eof => return Ok(cases),
            _ => {}
        }
    }
}

/// Gives each citation in a test the results of that test.
pub(super) fn attach(cases: &[&TestCase], file: &mut File) {
    if file.citations.iter().all(|it| it.kind != Kind::Test) {
        return;
    }
    let Some(language) = Language::of(&file.absolute) else {
        let message = "the tests in this kind of file cannot be found, so only IDs in their names get JUnit results";
        return file.note(None, message);
    };
    let place = TestFile::new(&file.absolute);
    for citation in &mut file.citations {
        for names in &citation.tests {
            // Every runner's name for a test has the test's own in it, up to a placeholder.
            let own = names.last().and_then(|name| name.split('\0').next());
            let own = own.unwrap_or_default().trim();
            let results = cases.iter().filter(|case| {
                case.name.contains(own) && (language.is_result_of)(case, &place, names)
            });
            citation.results.extend(results.map(|case| case.outcome()));
        }
    }
}
