//! Sweeps whose members are lines of a log: the log is read, scrubbed, and given to `set -`.

use serde_json::json;
use wireproof_core::sweep::{Pack, Reach};
use wireproof_vectors::Draft;

use super::{history, joined, lanes, names, sizes, spelt, updates};
use crate::model::Model;
use crate::record::{Dialect, Row, VARIANTS, marker_name};
use crate::scenario::{Expect, Marker, Scenario, Status, Step};

/// A library reads the store again for each key, so fewer are asked of a long log.
const MOST_BYTES_READ: usize = 4 << 20;
const MOST_KEYS_ASKED: usize = 24;
const LONGEST_KEY_ASKED: usize = 4100;

/// Its space makes a default run take the case through a handler too.
const MISSING_KEY: &str = "no such key";

/// Lines that both drafts read alike, with keys of their own. They leave each marker as they found it.
pub(super) struct Lines {
    label: String,
    text: String,
    /// What follows the text of all members.
    later: String,
}

impl Lines {
    pub(super) fn new(label: String, text: String) -> Self {
        let later = String::new();
        Self { label, text, later }
    }

    pub(super) fn then(self, later: String) -> Self {
        Self { later, ..self }
    }
}

/// Members of one kind, for any delimiter.
pub(super) struct Topic {
    members: fn(char, Reach) -> Vec<Lines>,
    /// The extensions of the stores that a default run reads it in. The last one is written.
    usual: &'static [&'static str],
    /// Markers before and after all members, with commas for delimiters.
    around: [&'static str; 2],
}

const fn topic(members: fn(char, Reach) -> Vec<Lines>, usual: &'static [&'static str]) -> Topic {
    let around = [""; 2];
    Topic {
        members,
        usual,
        around,
    }
}

/// Short rows under a state that lasts to the end, or under one that changes there.
const fn sparse(around: [&'static str; 2]) -> Topic {
    Topic {
        around,
        ..topic(updates::sparse, &["tsvz"])
    }
}

pub(super) const TOKENS: Topic = topic(lanes::tokens, &["tsvz", "nsvz", "psvz", "csvz"]);
pub(super) const CHARACTERS: Topic = topic(lanes::characters, &["tsvz", "csvz", "psvz", "nsvz"]);
pub(super) const LINE_ENDS: Topic = topic(lanes::line_ends, &["nsvz", "tsvz"]);
pub(super) const WHITESPACE: Topic = topic(lanes::whitespace, &["tsvz", "psvz"]);
pub(super) const LENGTHS: Topic = topic(sizes::lengths, &["tsvz"]);
pub(super) const WIDTHS: Topic = topic(sizes::widths, &["tsvz"]);
pub(super) const COUNTS: Topic = topic(sizes::counts, &["tsvz"]);
pub(super) const KEYS: Topic = topic(names::keys, &["nsvz", "tsvz"]);
pub(super) const MARKER_NAMES: Topic = topic(names::markers, &["tsvz"]);
pub(super) const STATES: Topic = topic(history::states, &["tsvz"]);
pub(super) const UPDATES: Topic = topic(updates::replaced, &["tsvz"]);
pub(super) const CHURN: Topic = topic(updates::churn, &["tsvz"]);
const FEWER_COUNTS: Topic = topic(sizes::fewer_counts, &["tsvz"]);

const SPARSE: [Topic; 4] = [
    sparse(["#_defaults_#,x,y,z\n", ""]),
    sparse(["#_defaults_#,x,y,z\n#_fill_empty_with_default_#,true\n", ""]),
    sparse(["#_defaults_#,x,,z\n", "#_defaults_#,x,y,v,z\n"]),
    sparse(["#_defaults_#,x,y,z\n", "#_fill_empty_with_default_#,true\n"]),
];

const WRITTEN: [Topic; 12] = [
    TOKENS,
    topic(lanes::tokens, &["tsvz.gz"]),
    CHARACTERS,
    LINE_ENDS,
    WHITESPACE,
    LENGTHS,
    WIDTHS,
    topic(sizes::late, &["tsvz"]),
    FEWER_COUNTS,
    KEYS,
    MARKER_NAMES,
    STATES,
];

/// What to do with a log, given how it reads.
type Way = fn(&str, &Model) -> Scenario;

impl Topic {
    pub(super) fn read(&self, reach: Reach) -> Vec<Pack> {
        self.packs(self.usual, reach, |log, model| {
            let rows = model.rows();
            let mut asked = lookups(&rows, log);
            asked.push([&[MISSING_KEY.into()], model.marker(Marker::Defaults)].concat());
            let keys = asked.iter().map(|row| row[0].as_slice());
            let get = Step {
                expect: Expect {
                    status: Some(Status::Is(3)),
                    ..Expect::rows(&asked)
                },
                ..Step::op([&b"get"[..]].into_iter().chain(keys))
            };
            Scenario {
                log: Some(log.into()),
                steps: vec![get],
                expect: Expect::rows(rows),
                ..Scenario::default()
            }
        })
    }

    fn written(&self, reach: Reach, way: Way) -> Vec<Pack> {
        self.packs(&self.usual[self.usual.len() - 1..], reach, way)
    }

    fn packs(&self, usual: &[&'static str], reach: Reach, way: Way) -> Vec<Pack> {
        let pack = |extension: &str| {
            let store = format!("s.{extension}");
            let delimiter = Dialect::of(&store, None).delimiter;
            let d = char::from(delimiter);
            let [opening, closing] = self.around.map(|it| it.replace(',', &d.to_string()));
            Pack::of((self.members)(d, reach), move |members| {
                let mut log = opening.clone();
                log.extend(members.iter().map(|member| member.text.as_str()));
                log.extend(members.iter().map(|member| member.later.as_str()));
                log += &closing;
                let scenario = Scenario {
                    store: Some(store.clone()),
                    ..way(&log, &Model::replay(&[&log], delimiter, Draft::Original))
                };
                joined(&members[0].label, scenario)
            })
        };
        let mut extensions = usual.to_vec();
        let others = VARIANTS
            .iter()
            .map(|it| it.0)
            .filter(|it| !usual.contains(it));
        extensions.extend(others.filter(|_| reach == Reach::Exhaustive));
        extensions.into_iter().map(pack).collect()
    }
}

/// Whether a key, as an argument, means itself under both drafts and by each route.
fn can_be_asked(key: &[u8]) -> bool {
    let key = String::from_utf8_lossy(key);
    !(key.contains(['\0', '\r', '\u{feff}']) || key.ends_with([' ', '\t']))
        && marker_name(key.as_bytes()).is_none()
        && key.len() <= LONGEST_KEY_ASKED
}

/// Rows from all over a store.
fn lookups(rows: &[Row], log: &str) -> Vec<Row> {
    let rows = Vec::from_iter(rows.iter().filter(|row| can_be_asked(&row[0])));
    let count = (MOST_BYTES_READ / log.len()).clamp(1, MOST_KEYS_ASKED);
    let stride = (rows.len() / count) | 1;
    rows.into_iter().rev().step_by(stride).cloned().collect()
}

pub(super) fn scrubbed(reach: Reach) -> Vec<Pack> {
    let way: Way = |log, model| Scenario {
        log: Some(log.into()),
        steps: vec![Step {
            expect: Expect::holds(model.rows()),
            ..Step::op(["scrub"])
        }],
        ..Scenario::default()
    };
    let packs = |topic: &Topic| topic.written(reach, way);
    WRITTEN.iter().chain(&SPARSE).flat_map(packs).collect()
}

pub(super) fn set_in_bulk(reach: Reach) -> Vec<Pack> {
    let way: Way = |log, model| Scenario {
        steps: vec![Step {
            stdin: Some(log.into()),
            expect: Expect::holds(model.rows()),
            ..Step::op(["set", "-"])
        }],
        ..Scenario::default()
    };
    let packs = |topic: &Topic| topic.written(reach, way);
    WRITTEN.iter().flat_map(packs).collect()
}

/// A tombstone for each key: by `clear` of two parts, and by `keys` piped into `delete -`.
pub(super) fn removed(reach: Reach) -> Vec<Pack> {
    let cleared: Way = |log, _| Scenario {
        log: Some(log.into()),
        files: [("$STORE.1".into(), "".into())].into(),
        ..spelt(json!({"steps": [{"op": ["clear"], "holds": []}]}))
    };
    let piped: Way = |log, model| Scenario {
        log: Some(log.into()),
        steps: vec![
            Step {
                expect: Expect::rows(model.rows().iter().map(|row| &row[..1])),
                ..Step::op(["keys"])
            },
            Step {
                pipe: true,
                expect: Expect::holds::<Row>([]),
                ..Step::op(["delete", "-"])
            },
        ],
        ..Scenario::default()
    };
    let packs = |topic: Topic| [cleared, piped].map(|way| topic.written(reach, way));
    let topics = [TOKENS, LENGTHS, FEWER_COUNTS];
    topics.into_iter().flat_map(packs).flatten().collect()
}

/// Operations that need less than `read` does, and so may have a reader of their own.
pub(super) fn listed(reach: Reach) -> Vec<Pack> {
    let way: Way = |log, model| {
        let rows = model.rows();
        let step = |words: &[&[u8]], expect| Step {
            expect,
            ..Step::op(words.iter().copied())
        };
        let mut steps = vec![
            step(
                &[b"len"],
                Expect::rows([[rows.len().to_string().into_bytes()]]),
            ),
            step(&[b"keys"], Expect::rows(rows.iter().map(|row| &row[..1]))),
        ];
        let asked = lookups(&rows, log);
        let middle = asked.get(asked.len() / 2);
        steps.extend(middle.map(|row| step(&[b"get", &row[0]], Expect::rows([row]))));
        Scenario {
            log: Some(log.into()),
            steps,
            ..Scenario::default()
        }
    };
    let topics = [LINE_ENDS, WHITESPACE, KEYS, STATES, FEWER_COUNTS];
    topics
        .iter()
        .flat_map(|topic| topic.written(reach, way))
        .collect()
}
