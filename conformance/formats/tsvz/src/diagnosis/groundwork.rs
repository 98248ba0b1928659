//! A scenario's data as one log to read. A tool mostly has one reader and one printer, so a fault
//! in them shows in every operation and in its handler.

use std::sync::Arc;

use wireproof_core::diagnosis::Simpler;
use wireproof_vectors::{Body, Bytes};

use super::read;
use crate::record::{Dialect, Row, committed, lines, marker_name};
use crate::scenario::{File, Member, Scenario, Step};

pub(crate) fn groundwork(scenario: &Scenario) -> Simpler<'_> {
    let started = scenario
        .log
        .as_ref()
        .and_then(intact_text)
        .filter(|_| scenario.files.is_empty());
    let as_stored = started
        .as_ref()
        .and_then(|log| in_its_members(scenario, log));
    let (whole, dialect) = (
        whole_log(scenario),
        Dialect::of(scenario.store(), scenario.draft),
    );
    // A key that is deleted is never printed.
    let has_value = |line: &&[u8]| line.contains(&dialect.delimiter) || line.starts_with(b"#");
    let kept = lines(&whole).map(|line| match has_value(&line) {
        true => [line, b"\n"].concat(),
        false => [line, &[dialect.delimiter, b'v', b'\n']].concat(),
    });
    let kept = kept.flatten().collect();
    let read = |log: Vec<u8>| read(scenario, &log).filter(|_| !log.is_empty());
    let started = started.and_then(read).into_iter().chain(as_stored);
    Box::new(started.chain([whole, kept].into_iter().filter_map(read)))
}

/// What a scenario's files hold, and then what its steps add.
pub(super) fn whole_log(scenario: &Scenario) -> Vec<u8> {
    let dialect = Dialect::of(scenario.store(), scenario.draft);
    let mut whole = Vec::new();
    for part in scenario
        .log
        .iter()
        .chain(scenario.files.values())
        .filter_map(intact_text)
    {
        whole.extend(committed(&part));
    }
    for step in &scenario.steps {
        let appended = step.append.values().filter_map(intact_text);
        whole.extend(appended.flatten().chain(records(step, dialect)));
    }
    whole
}

/// The text of a file that is not damaged.
fn intact_text(file: &File) -> Option<Vec<u8>> {
    let text = |member: &Member| match member {
        Member::Bytes(text) => Some(text.to_vec()),
        Member::Table(_) => None,
    };
    match file {
        File::Bytes(text) => Some(text.to_vec()),
        File::Table(spec) => {
            let texts: Option<Vec<_>> = spec.members.as_ref()?.iter().map(text).collect();
            Some(texts?.concat())
        }
    }
}

/// A `read` of a compressed log that keeps the bounds of its members.
fn in_its_members(scenario: &Scenario, text: &[u8]) -> Option<Body> {
    let log = scenario
        .log
        .clone()
        .filter(|it| matches!(it, File::Table(spec) if spec.codec.is_none()))?;
    let scenario = Scenario {
        log: Some(log),
        ..read(scenario, text)?.own::<Scenario>()?.clone()
    };
    Some(Body::Own(Arc::new(scenario)))
}

/// The lines that the operations or requests of a step write.
fn records(step: &Step, dialect: Dialect) -> Vec<u8> {
    let mut log = step.stdin.as_ref().map_or_else(Vec::new, Bytes::to_vec);
    let mut operations = vec![Vec::from_iter(step.op.iter().flatten().map(Bytes::to_vec))];
    let sent = step.send.as_ref().map_or_else(Vec::new, Bytes::to_vec);
    let mut is_in_batch = false;
    for line in lines(&sent) {
        if !is_in_batch {
            is_in_batch = line.ends_with(b"\t-");
            operations.push(Dialect::tabs(dialect.draft).split(line));
        } else if line == b"#" {
            is_in_batch = false;
        } else {
            log.extend([line, b"\n"].concat());
        }
    }
    if let Some(race) = &step.race {
        operations.extend((0..race.clients).flat_map(|client| race.requests_of(client)));
    }
    for words in operations {
        let mut words = words.into_iter().skip_while(|word| word.starts_with(b"--"));
        let (operation, arguments) = (words.next().unwrap_or_default(), Row::from_iter(words));
        let rows = match &operation[..] {
            _ if arguments == [b"-"] || arguments.is_empty() => Vec::new(),
            b"set" | b"append" | b"setdefault" => vec![arguments],
            b"delete" | b"pop" => arguments.into_iter().map(|key| vec![key]).collect(),
            _ => Vec::new(),
        };
        for row in rows {
            let line = dialect.line(&row);
            // A marker's key is written as it is.
            match marker_name(&row[0]) {
                Some(_) => log.extend([b"#", &line["<#>".len()..]].concat()),
                None => log.extend(line),
            }
        }
    }
    log
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_way_of_writing_goes_into_one_log() {
        let steps = json!([
            ["set", "#k", "a\tb"],
            ["set", "#_defaults_#", "x"],
            {"op": ["set", "-"], "stdin": "batch\t1\n"},
            {"send": "--sync\tset\t-\nsent\t<LF>\n#\nget\tk\ndelete\tk\tj\n"},
        ]);
        let scenario = Scenario::deserialize(json!({"log": "k\t1\ntorn", "steps": steps})).unwrap();
        let logs = groundwork(&scenario).map(|body| {
            let log = crate::modelled::input_of(body.own().unwrap());
            String::from_utf8(log.unwrap()).unwrap()
        });
        let written = "k\t1\n<#>k\ta<sep>b\n#_defaults_#\tx\nbatch\t1\nsent\t<LF>\n";
        let expected = [
            "k\t1\ntorn".into(),
            format!("{written}k\nj\n"),
            format!("{written}k\tv\nj\tv\n"),
        ];
        assert_eq!(Vec::from_iter(logs), expected);
    }
}
