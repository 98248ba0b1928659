//! Climbing through a run of comparisons, one byte of a valid value at a time.
//!
//! When a small valid input reaches new edges, each byte of its values is changed in turn, to find
//! the last one that an edge depends on. Code that has taken that byte often compares the next, so
//! every byte is tried there. Only valid inputs are sent, which in a number or a date are few.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use wireproof_core::fuzz::{Hit, ValueKind};

use crate::inputs::{Edit, Input, Maker, Purpose, Source, Valid};
use crate::workers::Trial;

/// A larger input has too many bytes to probe. Its edges stay new for a smaller one.
const LONGEST_INPUT: usize = 512;
const MOST_VALUES: usize = 24;
/// How many bytes of a value are probed.
const MOST_BYTES: usize = 48;

type Job = Box<dyn Iterator<Item = Input>>;

#[derive(Default)]
pub(crate) struct Climber {
    /// The edges that a small valid input has reached, and whether a sweep made that. An edge is
    /// new once more to a sweep, where it is sure to depend on one byte of one value.
    reached: HashSet<(u64, bool)>,
    /// For each kind of value whose first byte has been swept, one of each length.
    examples: HashMap<ValueKind, BTreeMap<usize, Vec<u8>>>,
    /// For each urgency, the work that is left.
    jobs: [VecDeque<Job>; 3],
    probed: Vec<Probed>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Urgency {
    /// It follows from a changed value, and goes before all earlier work.
    Now,
    Soon,
    /// A long sweep with little reason behind it.
    Later,
}

/// What an input has reached.
struct News {
    edges: Vec<Hit>,
    /// Whether any of them is new to every kind of input, and not to a sweep alone.
    is_new: bool,
    is_swept: bool,
    /// The value in which it differs from its parent.
    changed: Option<usize>,
}

/// A value that is being probed.
struct Probed {
    /// The new edges, each with its count in the latest probe.
    edges: Vec<Hit>,
    urgency: Urgency,
    /// The lowest place that has been swept.
    swept: usize,
}

impl Climber {
    pub fn next(&mut self) -> Option<Input> {
        loop {
            let jobs = self.jobs.iter_mut().find(|jobs| !jobs.is_empty())?;
            match jobs[0].next() {
                None => drop(jobs.pop_front()),
                input => return input,
            }
        }
    }

    fn plan(&mut self, job: Job, urgency: Urgency) {
        let jobs = &mut self.jobs[urgency as usize];
        match urgency {
            Urgency::Now => jobs.push_front(job),
            _ => jobs.push_back(job),
        }
    }

    /// Takes note of a passed case, and plans the work that follows from it.
    pub fn learn(&mut self, maker: &Maker<'_>, input: &Input, trial: &Trial) {
        if trial.case.body.codec().is_some_and(|it| it.reject) {
            return;
        }
        let is_swept = input.purpose == Purpose::Sweep;
        let mut edges = trial.hits.clone();
        edges.retain(|&(edge, _)| !self.reached.contains(&(edge, is_swept)));
        if edges.is_empty() && input.purpose != Purpose::Explore {
            return;
        }
        let bytes = maker.suite.input_of(&trial.case);
        let bytes = bytes.filter(|bytes| bytes.len() <= LONGEST_INPUT);
        let valid = bytes.and_then(|bytes| maker.valid(&Arc::new(trial.case.clone()), &bytes));
        let Some(valid) = valid.filter(|it| it.values.len() <= MOST_VALUES) else {
            return;
        };
        let valid = Arc::new(valid);
        let both = |&(edge, _): &Hit| [(edge, false), (edge, is_swept)];
        let is_new = edges
            .iter()
            .any(|it| !self.reached.contains(&(it.0, false)));
        self.reached.extend(edges.iter().flat_map(both));
        let changed = match &input.source {
            // A change may have added values before it, or taken some away.
            Source::Value(old, edit) => valid.values.iter().position(|(kind, value)| {
                *kind == old.values[edit.index].0 && edit.values.contains(value)
            }),
            _ => None,
        };
        let news = News {
            edges,
            is_new,
            is_swept,
            changed,
        };
        for index in 0..valid.values.len() {
            self.plan_for_value(&valid, index, &news);
        }
    }

    fn plan_for_value(&mut self, valid: &Arc<Valid>, index: usize, news: &News) {
        let (kind, value) = &valid.values[index];
        let (has_edges, is_changed) = (!news.edges.is_empty(), news.changed == Some(index));
        let examples = self.examples.entry(*kind).or_default();
        let is_new_kind = examples.is_empty();
        if value.len() <= MOST_BYTES {
            examples.entry(value.len()).or_insert_with(|| value.clone());
        }
        if news.is_new && is_changed {
            let grafts = grafts(valid, index, examples);
            self.plan(grafts, Urgency::Now);
            // The edge may stand for a length, or the next comparison look anywhere.
            self.plan(lengths(valid.clone(), index), Urgency::Soon);
            self.plan(everywhere(valid.clone(), index), Urgency::Later);
        }
        // No edge leads to the first byte of a comparison. One value may open that of another.
        if is_new_kind {
            self.plan(sweep(valid.clone(), index, 0), Urgency::Soon);
            self.plan(lengths(valid.clone(), index), Urgency::Soon);
        } else if news.is_swept && has_edges && (news.is_new || is_changed) {
            self.plan(sweep(valid.clone(), index, 0), Urgency::Later);
        }
        if has_edges && (is_changed || news.changed.is_none()) {
            if !is_changed {
                self.plan(lengths(valid.clone(), index), Urgency::Later);
            }
            let urgency = match (is_changed, kind.alphabet) {
                (true, _) => Urgency::Now,
                (false, Some(_)) => Urgency::Soon,
                (false, None) => Urgency::Later,
            };
            self.plan(probes(valid.clone(), index, self.probed.len()), urgency);
            self.probed.push(Probed {
                edges: news.edges.clone(),
                urgency,
                swept: usize::MAX,
            });
        }
    }

    /// Takes in what came of a probe. There is no trial if no other byte can stand at its place.
    pub fn note_probe(&mut self, input: &Input, trial: Option<&Trial>) {
        let (Purpose::Probe { number, at }, Source::Value(valid, Edit { index, .. })) =
            (input.purpose, &input.source)
        else {
            return;
        };
        let Some(probed) = self.probed.get_mut(number) else {
            return;
        };
        let is_unchanged = at == valid.values[*index].1.len();
        let mut has_dropped = false;
        for (edge, latest) in probed.edges.iter_mut().filter(|_| trial.is_some()) {
            let hit = trial.and_then(|it| it.hits.iter().find(|hit| hit.0 == *edge));
            let count = hit.map_or(0, |hit| hit.1);
            has_dropped |= count < *latest;
            // A cache may spare the subject an input that it has just had.
            *latest = count.max(u32::from(is_unchanged));
        }
        let places = match trial {
            Some(_) if has_dropped && !is_unchanged => at + 1..at + 2,
            None if !is_unchanged => at..at + 2,
            _ => return,
        };
        let (start, urgency) = (places.start, probed.urgency);
        for at in start..places.end.min(std::mem::replace(&mut probed.swept, start)) {
            self.plan(sweep(valid.clone(), *index, at), urgency);
        }
    }
}

fn input(valid: &Arc<Valid>, index: usize, values: Vec<Vec<u8>>, purpose: Purpose) -> Input {
    Input {
        source: Source::Value(valid.clone(), Edit { index, values }),
        parent: None,
        purpose,
    }
}

/// The value as it is, and then with each byte changed, from the last.
fn probes(valid: Arc<Valid>, index: usize, number: usize) -> Job {
    let length = valid.values[index].1.len();
    let places = [length]
        .into_iter()
        .chain((0..length.min(MOST_BYTES)).rev());
    Box::new(places.map(move |at| {
        let (kind, old) = &valid.values[index];
        let others = old.get(at).map(|&byte| match kind.alphabet {
            Some(bytes) => Vec::from_iter(bytes.iter().copied().filter(|&it| it != byte)),
            None => vec![byte ^ 1, byte ^ 2],
        });
        let changed = |others: Vec<u8>| others.iter().map(|&it| with(old, at, &[it])).collect();
        let values = others.map_or_else(|| vec![old.clone()], changed);
        input(&valid, index, values, Purpose::Probe { number, at })
    }))
}

/// Each byte at one place, with what has to follow it for the value to stay valid.
fn sweep(valid: Arc<Valid>, index: usize, at: usize) -> Job {
    let (ValueKind { alphabet, .. }, old) = valid.values[index].clone();
    let bytes = alphabet.map_or_else(|| Vec::from_iter(0..=u8::MAX), <[u8]>::to_vec);
    // That a byte has matched may show only if there is a next one to compare.
    let longer = (at + 1 >= old.len()).then(|| [&old[..], &[filler(alphabet); 4]].concat());
    let olds = longer.into_iter().chain([old]);
    let pairs =
        olds.flat_map(move |old| bytes.clone().into_iter().map(move |it| (old.clone(), it)));
    Box::new(pairs.map(move |(old, byte)| {
        let mut values = vec![with(&old, at, &[byte])];
        match alphabet {
            Some(all) => values.extend(all[..2].iter().map(|&it| with(&old, at, &[byte, it]))),
            None => values.extend(completed(&values[0][..=at])),
        }
        input(&valid, index, values, Purpose::Sweep)
    }))
}

fn filler(alphabet: Option<&[u8]>) -> u8 {
    alphabet.map_or(b'a', |bytes| bytes[0])
}

fn everywhere(valid: Arc<Valid>, index: usize) -> Job {
    let places = 0..valid.values[index].1.len().min(MOST_BYTES / 2);
    Box::new(places.flat_map(move |at| sweep(valid.clone(), index, at)))
}

/// The value cut or filled to each length.
fn lengths(valid: Arc<Valid>, index: usize) -> Job {
    Box::new((1..=MOST_BYTES).map(move |length| {
        let (kind, mut value) = valid.values[index].clone();
        value.resize(length, filler(kind.alphabet));
        input(&valid, index, vec![value], Purpose::Sweep)
    }))
}

/// The value, and its first half, with the end of others: the next comparison may need more bytes,
/// or a part that the value lacks.
fn grafts(valid: &Arc<Valid>, index: usize, others: &BTreeMap<usize, Vec<u8>>) -> Job {
    let old = &valid.values[index].1;
    let graft = |(cut, other): (usize, &Vec<u8>)| {
        let value = [&old[..cut], other.get(cut..)?].concat();
        Some(input(valid, index, vec![value], Purpose::Sweep))
    };
    let cuts = others
        .values()
        .flat_map(|other| [(old.len(), other), (old.len() / 2, other)]);
    Box::new(Vec::from_iter(cuts.filter_map(graft)).into_iter())
}

/// A value with these bytes from `at` on, which is at most its length.
fn with(old: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [
        &old[..at],
        bytes,
        old.get(at + bytes.len()..).unwrap_or_default(),
    ]
    .concat()
}

/// The start of a text, with its last character made whole.
fn completed(start: &[u8]) -> Option<Vec<u8>> {
    let ends = [[0x90, 0x80, 0x80], [0xa0, 0x80, 0x80], [0x80; 3]];
    let mut texts = (0..=3).flat_map(|count| ends.map(|end| [start, &end[..count]].concat()));
    texts.find(|text| str::from_utf8(text).is_ok())
}
