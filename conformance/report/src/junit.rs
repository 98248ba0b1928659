//! A report as JUnit XML that `junit-10.xsd` allows. The file is red exactly when the exit status is.

use std::collections::BTreeMap;
use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::{ElementWriter, Writer};

use crate::check::{Check, Status};
use crate::{Report, visible};

type Xml = Writer<Vec<u8>>;

/// The XML, with a suite for each format and class, or for each fuzz target.
pub fn render(report: &Report) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    write(&mut xml, &report.checks()).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn write(xml: &mut Xml, checks: &[Check]) -> io::Result<()> {
    let mut suites: BTreeMap<&str, Vec<&Check>> = BTreeMap::new();
    for check in checks {
        suites.entry(&check.suite).or_default().push(check);
    }
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = group(xml, "testsuites", "wireproof", &Vec::from_iter(checks));
    root.write_inner_content(|xml| {
        for (name, checks) in &suites {
            let skipped = checks
                .iter()
                .filter(|it| matches!(it.status, Status::Skipped(_)));
            group(xml, "testsuite", name, checks)
                .with_attribute(("skipped", &*skipped.count().to_string()))
                .write_inner_content(|xml| checks.iter().try_for_each(|it| test_case(xml, it)))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn group<'a>(
    xml: &'a mut Xml,
    element: &'a str,
    name: &str,
    checks: &[&Check],
) -> ElementWriter<'a, Vec<u8>> {
    let failures = checks.iter().filter(|check| check.has_failed()).count();
    xml.create_element(element).with_attributes([
        ("name", &*visible::text_line(name)),
        ("tests", &*checks.len().to_string()),
        ("failures", &*failures.to_string()),
        ("errors", "0"),
        ("time", &*time(checks)),
    ])
}

fn time(checks: &[&Check]) -> String {
    let times = checks.iter().filter_map(|check| check.seconds);
    let times = times.filter(|seconds| (0.0..1e9).contains(seconds));
    format!("{:.3}", times.fold(0.0, |sum, seconds| sum + seconds))
}

fn test_case(xml: &mut Xml, check: &Check) -> io::Result<()> {
    let case = xml.create_element("testcase").with_attributes([
        ("name", &*visible::text_line(&check.name)),
        ("classname", &*visible::text_line(&check.suite)),
        ("time", &*time(&[check])),
    ]);
    let detail = check.detail.as_str();
    let (element, message, text) = match &check.status {
        Status::Passed if detail.is_empty() => return case.write_empty().map(drop),
        Status::Passed => ("system-out", None, detail.to_owned()),
        Status::Skipped(reason) => ("skipped", Some(reason), String::new()),
        // Some readers show only the text, and others only the message.
        Status::Failed(reason) => ("failure", Some(reason), format!("{reason}\n{detail}")),
    };
    let message = message.map(|message| visible::text_line(message));
    case.write_inner_content(|xml| {
        xml.create_element(element)
            .with_attributes(message.as_deref().map(|message| ("message", message)))
            .write_text_content(BytesText::new(visible::text(&text).trim_end()))
            .map(drop)
    })?;
    Ok(())
}
