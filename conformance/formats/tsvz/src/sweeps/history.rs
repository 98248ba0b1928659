//! The same text, or the same request, after something else has gone before it.

use wireproof_core::sweep::{Pack, Reach};
use wireproof_vectors::Draft;

use super::logs::Lines;
use super::names::SWITCHES;
use super::requests::{answered, ask, served};
use super::{joined, rows_of};
use crate::model::Model;
use crate::record::{Dialect, Row};
use crate::scenario::{Expect, Marker, Scenario, Status, Step};

/// From each marker state to each other, with the same lines under both.
pub(super) fn states(d: char, _: Reach) -> Vec<Lines> {
    let mut states = Vec::new();
    // Two of these have the same bytes, and one is the start of another.
    for defaults in ["", ",ab,c,d", ",a,bc,d", ",ab,c"] {
        for (strip, fill) in [(true, false), (true, true), (false, false), (false, true)] {
            states.push([defaults.into(), format!(",{strip}"), format!(",{fill}")]);
        }
    }
    let built_in = states[0].clone();
    // Only what changes is written, since any marker line may flush a cache.
    let change = |from: &[String; 3], to: &[String; 3]| {
        let changed = (0..3).filter(|&it| from[it] != to[it]);
        String::from_iter(changed.map(|it| format!("{}{}\n", SWITCHES[it].0, to[it])))
    };
    let pairs = states
        .iter()
        .flat_map(|from| states.iter().map(move |to| (from, to)));
    let member = |(n, (from, to))| {
        let cells = ",, <lt> ";
        let text = format!(
            "{}gone{n} ,1\nfirst{n}{cells}\nsame{n} {cells}\nagain{n}{cells}\n\
             {}again{n}{cells}\nsame{n} {cells}\nsecond{n}{cells}\ngone{n} \n{}",
            change(&built_in, from),
            change(from, to),
            change(to, &built_in),
        );
        let label = format!("the state {from:?}, then {to:?}");
        Lines::new(label, text.replace(',', &d.to_string()))
    };
    pairs.enumerate().map(member).collect()
}

/// Each way of setting and deleting a key and its neighbour five times. Where a key that is set
/// again stands is open, so the keys are looked up.
pub(super) fn lives(_: Reach) -> Vec<Pack> {
    let life = |n: usize| {
        let line = |at: usize| match n >> (2 * at) & 3 {
            0 => format!("k{n}\t{at}\n"),
            1 => format!("k{n}\n"),
            2 => format!("n{n}\t{at}\n"),
            _ => format!("n{n}\n"),
        };
        String::from_iter((0..5).map(line))
    };
    vec![Pack::of((0..1 << 10).map(life), |lives| {
        let log = lives.concat() + "last\t1\n";
        let rows = rows_of(&log, '\t');
        let keys = rows.iter().map(|row| String::from_utf8_lossy(&row[0]));
        let keys = Vec::from_iter(keys.map(String::from));
        let asked = |words: Vec<&str>, rows: Vec<Row>| Step {
            expect: Expect::rows(rows),
            ..Step::op(words)
        };
        let length = vec![rows.len().to_string().into_bytes()];
        let get = ["get"].into_iter().chain(keys.iter().map(String::as_str));
        let scenario = Scenario {
            log: Some(log.as_str().into()),
            steps: vec![asked(get.collect(), rows), asked(vec!["len"], vec![length])],
            ..Scenario::default()
        };
        joined(format!("{:?}", lives[0]), scenario)
    })]
}

/// A part with a marker is rotated away under a handler, and its successor has none.
pub(super) fn rotated_markers(_: Reach) -> Vec<Pack> {
    const ROWS: &str = "short\t1\nblank\t\tv \n";
    let markers = [
        "#_defaults_#\tx\ty\tz\n",
        "#_defaults_#\tx\n#_fill_empty_with_default_#\ttrue\n",
        "#_strip_trailing_whites_#\tfalse\n",
    ];
    vec![Pack::of(markers, |markers| {
        let steps = markers.iter().zip(1..).flat_map(|(marker, n)| {
            let (old, new) = (format!("s.tsvz.{n}0"), format!("s.tsvz.{n}1"));
            let log = [marker, ROWS].concat();
            let marked = Step {
                write: [(old.clone(), log.as_str().into())].into(),
                ..answered("read\n", rows_of(&log, '\t'))
            };
            let rotated = Step {
                write: [(new, ROWS.into())].into(),
                remove: vec![old],
                ..answered("read\n", rows_of(ROWS, '\t'))
            };
            [marked, rotated]
        });
        served(format!("{:?}", markers[0]), steps)
    })]
}

/// Something that happens to a served store. `@` makes its keys and values its own.
#[derive(Clone, Copy, Debug)]
enum Event {
    /// A request, and the lines that it amounts to.
    Request(&'static str, &'static str),
    /// A request that gets this status and changes nothing.
    Refusal(&'static str, u8),
    /// Lines from another writer.
    Outside(&'static str),
    Pop,
    PopFirst,
    PopLast,
    SetDefault,
    Scrub,
    Clear,
}

const EVENTS: [Event; 21] = [
    Event::Request("set\tnew@\t\tv \n", "new@\t\tv \n"),
    Event::Request("set\tk\t@\n", "k\t@\n"),
    Event::Request("delete\tk\n", "k\n"),
    Event::Request("set\t-\nk\t\t@\nbulk@\tv \n#\n", "k\t\t@\nbulk@\tv \n"),
    Event::Request("delete\t-\nk\n#\n", "k\n"),
    Event::Request("set\t#_defaults_#\t@\ty\t@\n", "#_defaults_#\t@\ty\t@\n"),
    Event::Request(
        "set\t#_strip_trailing_whites_#\tfalse\n",
        "#_strip_trailing_whites_#\tfalse\n",
    ),
    Event::Request(
        "set\t#_fill_empty_with_default_#\ttrue\n",
        "#_fill_empty_with_default_#\ttrue\n",
    ),
    Event::Request(
        "set\t#_return_defaults_when_missing_#\tfalse\n",
        "#_return_defaults_when_missing_#\tfalse\n",
    ),
    Event::Refusal("no-such-operation\tk\t@\n", 2),
    Event::Refusal("--sync\t--no-such-option\tset\tk\t@\n", 2),
    Event::Refusal("pop\tk\tk\n", 2),
    Event::Refusal("setdefault\t#_defaults_#\t@\n", 2),
    Event::Outside("k\t\t@ \nout@\t1\n"),
    Event::Outside("#_defaults_#\tout\t@\nk\n"),
    Event::Pop,
    Event::PopFirst,
    Event::PopLast,
    Event::SetDefault,
    Event::Scrub,
    Event::Clear,
];

/// Over the pairs that it is in, each event is still followed at once by each query.
const QUERIES_ASKED: usize = 3;

/// Each event after each other, with the same queries before, between and after them.
pub(super) fn requests(_: Reach) -> Vec<Pack> {
    let pairs = EVENTS
        .iter()
        .flat_map(|&first| EVENTS.map(|second| [first, second]));
    vec![Pack::of(pairs.enumerate(), |pairs| {
        let steps = pairs.iter().flat_map(|&(n, pair)| Script::of(n, pair));
        let scenario = Scenario {
            served: true,
            steps: steps.collect(),
            ..Scenario::default()
        };
        joined(format!("{:?}", pairs[0].1), scenario)
    })]
}

/// Steps, with the log that they amount to.
#[derive(Default)]
struct Script {
    steps: Vec<Step>,
    log: String,
    /// The key that the events work on. One that is deleted is not set again, since its place would be open.
    key: String,
    /// Which query comes first. Any of them may refresh what the others have cached.
    turn: usize,
}

impl Script {
    /// Steps that begin and end with no live key and no marker in force.
    fn of(number: usize, events: [Event; 2]) -> Vec<Step> {
        let mut script = Self::default();
        let opening = format!("first{number}\t1\nk{number}\t2\nlast{number}\t3\n");
        script.key = format!("k{number}");
        script.turn = number + number / EVENTS.len();
        script.write(&format!("set\t-\n{opening}#\n"), &opening);
        script.query();
        for (event, own) in events.into_iter().zip(["a", "b"]) {
            script.play(event, &format!("{number}{own}"));
            script.query();
        }
        let markers = SWITCHES.map(|(marker, _)| format!("{marker}\n")).concat();
        let closing = script.tombstones() + &markers + "#_return_defaults_when_missing_#\n";
        script.write(&format!("set\t-\n{closing}#\n"), &closing);
        script.steps
    }

    fn play(&mut self, event: Event, own: &str) {
        let is_live = self.row(&self.key).is_some();
        let key = match is_live {
            true => self.key.clone(),
            false => format!("k{own}"),
        };
        let spell = |text: &str| {
            let text = text.replace("k\t", &format!("{key}\t"));
            text.replace("k\n", &format!("{key}\n")).replace('@', own)
        };
        match event {
            Event::Request(request, lines) => self.write(&spell(request), &spell(lines)),
            Event::Refusal(request, status) => {
                self.steps.push(with_status(ask(&spell(request)), status));
            }
            Event::Outside(lines) => {
                // The order of two writers is known only once the handler's writes are on disk.
                self.steps.push(ask("--sync\tdelete\tnone\n"));
                self.query();
                self.log += &spell(lines);
                self.steps.push(Step {
                    append: [("$STORE".into(), spell(lines).as_str().into())].into(),
                    ..Step::default()
                });
            }
            Event::Pop => self.pop(&format!("pop\t{key}\n"), self.row(&key)),
            Event::PopFirst => self.pop("popitem\tfirst\n", self.rows().into_iter().next()),
            Event::PopLast => self.pop("popitem\n", self.rows().pop()),
            Event::SetDefault => {
                let line = format!("default{own}\t\tv \n");
                self.log += &line;
                let row = self.row(&format!("default{own}"));
                self.steps
                    .push(answered(&format!("setdefault\t{line}"), row));
            }
            Event::Scrub => {
                self.steps.push(ask("scrub\n"));
                // The original draft may leave stripping and filling off.
                let model = self.model();
                let markers = [Marker::StripTrailingWhites, Marker::FillEmptyWithDefault];
                for (marker, (name, _)) in markers.into_iter().zip(&SWITCHES[1..]) {
                    let value = String::from_utf8_lossy(&model.marker(marker)[0]);
                    self.steps.push(ask(&format!("set\t{name}\t{value}\n")));
                }
            }
            Event::Clear => self.write("clear\n", &self.tombstones()),
        }
    }

    fn write(&mut self, request: &str, lines: &str) {
        self.steps.push(ask(request));
        self.log += lines;
    }

    fn pop(&mut self, request: &str, row: Option<Row>) {
        self.log.extend(row.iter().map(tombstone));
        let status = if row.is_some() { 0 } else { 3 };
        self.steps.push(with_status(answered(request, row), status));
    }

    fn query(&mut self) {
        let (model, rows) = (self.model(), self.rows());
        let gives_defaults = model.marker(Marker::ReturnDefaultsWhenMissing) == [b"true"];
        let missing = |key: &str| {
            gives_defaults.then(|| [&[key.into()], model.marker(Marker::Defaults)].concat())
        };
        let got = [&self.key, "none"].map(|key| self.row(key).or_else(|| missing(key)));
        let get = answered(
            &format!("get\t{}\tnone\n", self.key),
            got.into_iter().flatten(),
        );
        let length = answered("len\n", [vec![rows.len().to_string().into_bytes()]]);
        let keys = answered("keys\n", rows.iter().map(|row| row[..1].to_vec()));
        let has = ask(&format!("has\t{}\n", self.key));
        let has = with_status(has, if self.row(&self.key).is_some() { 0 } else { 3 });
        let mut queries = [
            with_status(get, 3),
            length,
            keys,
            has,
            answered("read\n", rows),
        ];
        let first = self.turn % queries.len();
        queries.rotate_left(first);
        self.steps.extend(queries.into_iter().take(QUERIES_ASKED));
    }

    fn model(&self) -> Model {
        Model::replay(&[&self.log], Dialect::tabs(None).delimiter, Draft::Original)
    }

    fn rows(&self) -> Vec<Row> {
        self.model().rows()
    }

    fn row(&self, key: &str) -> Option<Row> {
        self.rows().into_iter().find(|row| row[0] == key.as_bytes())
    }

    fn tombstones(&self) -> String {
        self.rows().iter().map(tombstone).collect()
    }
}

fn tombstone(row: &Row) -> String {
    format!("{}\n", String::from_utf8_lossy(&row[0]))
}

fn with_status(mut step: Step, status: u8) -> Step {
    step.expect.status = Some(Status::Is(status));
    step
}
