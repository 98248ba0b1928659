//! Sweeps: cases whose members are computed when they are run.
//!
//! A stored case puts an oddity at one place in a short input. Real code has fast paths, buffers and
//! tables, so a sweep moves the oddity through them. It stands in a case file like any case, with
//! `sweep = "NAME"` for its body, and its suite has a function of that name.

mod judge;
pub mod names;
pub mod numbers;
pub mod sizes;
pub mod utf8;

use std::ops::Range;
use std::rc::Rc;

use serde::Serialize;
use wireproof_vectors::{Body, Case};

/// The function behind a sweep.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sweep {
    #[serde(rename = "sweep")]
    name: &'static str,
    #[serde(skip)]
    packs: fn(Reach) -> Vec<Pack>,
}

/// How many of its members a sweep gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those of a default run.
    Usual,
    /// Those of `--exhaustive`.
    Exhaustive,
}

/// Members that travel in one input, any stretch of which is a valid case too.
pub struct Pack {
    count: usize,
    join: Box<dyn Fn(Range<usize>) -> Joined>,
}

/// Some members, as the body of a plain case.
#[derive(Clone)]
pub struct Joined {
    /// What sets the first of them apart.
    pub label: String,
    /// The rule that they test, where that is not the sweep's first.
    pub rule: Option<&'static str>,
    /// The open point that they observe, where that is not the sweep's.
    pub open: Option<&'static str>,
    /// The input and the outcomes.
    pub body: Body,
}

impl Sweep {
    /// The sweep that case files call `name`.
    pub const fn new(name: &'static str, packs: fn(Reach) -> Vec<Pack>) -> Self {
        Self { name, packs }
    }

    /// The body of a stored case, if its fields name a sweep.
    pub fn read(fields: &toml::Table, known: &[Self]) -> Option<Result<Body, String>> {
        let name = fields.get("sweep")?.as_str();
        let sweep = known.iter().find(|sweep| Some(sweep.name) == name);
        Some(match sweep {
            _ if fields.len() > 1 => Err("a sweep has no input or outcome of its own".into()),
            Some(&sweep) => Ok(Body::Own(std::sync::Arc::new(sweep))),
            None => Err("this release has no sweep of that name".into()),
        })
    }

    /// The sweep that a case stands for, if it does.
    pub fn of(case: &Case) -> Option<&Self> {
        case.body.own()
    }
}

/// A case as plain cases: itself, or one for each pack of its sweep, with the IDs `ID/1` and on.
pub fn plain_cases(case: &Case, reach: Reach) -> impl Iterator<Item = Case> {
    let packs = Sweep::of(case).map(|sweep| (sweep.packs)(reach));
    let itself = packs.is_none().then(|| case.clone());
    let packs = packs.into_iter().flatten().zip(1..);
    let whole = |(pack, number): (Pack, usize)| pack.case(case, number, 0..pack.count).0;
    itself.into_iter().chain(packs.map(whole))
}

impl Reach {
    /// The reach of a run.
    pub fn of(exhaustive: bool) -> Self {
        match exhaustive {
            true => Self::Exhaustive,
            false => Self::Usual,
        }
    }

    /// The first value in a default run, and the second in an exhaustive one.
    pub fn pick<T>(self, usual: T, exhaustive: T) -> T {
        match self {
            Self::Usual => usual,
            Self::Exhaustive => exhaustive,
        }
    }
}

impl Pack {
    /// All of these members in one input.
    pub fn of<M: 'static>(
        members: impl IntoIterator<Item = M>,
        join: impl Fn(&[M]) -> Joined + 'static,
    ) -> Self {
        let members = Vec::from_iter(members);
        Self {
            count: members.len(),
            join: Box::new(move |stretch| join(&members[stretch])),
        }
    }

    /// An input for each member, as a refusal needs.
    pub fn each<M: 'static>(
        members: impl IntoIterator<Item = M>,
        make: impl Fn(&M) -> Joined + 'static,
    ) -> Vec<Self> {
        let make = Rc::new(make);
        let alone = |member| {
            let make = Rc::clone(&make);
            Self::of([member], move |members| make(&members[0]))
        };
        members.into_iter().map(alone).collect()
    }

    /// A stretch of the members as a plain case, and what to call it.
    fn case(&self, sweep: &Case, number: usize, stretch: Range<usize>) -> (Case, String) {
        let joined = (self.join)(stretch.clone());
        let label = match stretch.len() {
            0 | 1 => joined.label,
            count => format!("{}, the first of {count} members", joined.label),
        };
        let rules = joined.rule.map(|rule| vec![rule.to_owned()]);
        let case = Case {
            id: format!("{}/{number}", sweep.id),
            rules: rules.unwrap_or_else(|| sweep.rules.clone()),
            statements: sweep.statements.clone(),
            why: format!("{} Here: {label}.", sweep.why),
            open: joined.open.map(str::to_owned).or(sweep.open.clone()),
            body: joined.body,
            origin: None,
            ..*sweep
        };
        (case, label)
    }
}

/// A member that has an input to itself.
impl From<Joined> for Pack {
    fn from(member: Joined) -> Self {
        Self::of([member], |members| members[0].clone())
    }
}

impl Joined {
    /// Members that test the sweep's own rules.
    pub fn new(label: impl Into<String>, body: Body) -> Self {
        Self {
            label: label.into(),
            rule: None,
            open: None,
            body,
        }
    }

    /// Holds a failure against this rule.
    pub fn rule(self, rule: &'static str) -> Self {
        Self {
            rule: Some(rule),
            ..self
        }
    }
}
