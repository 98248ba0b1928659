//! Choosing the cases of a run.

use std::str::FromStr;

use globset::GlobBuilder;
use wireproof_vectors::{Case, Class, Level};

/// Filters on cases. A case has to pass each filter that is set, by any one of its values.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Globs over IDs; a leading part of an ID, up to a `/`, works too.
    pub ids: Vec<String>,
    /// Globs over rule IDs. A clause number takes in the clauses beneath it.
    pub rules: Vec<String>,
    /// Conformance classes.
    pub classes: Vec<Class>,
    /// Levels.
    pub levels: Vec<Level>,
}

/// Why a selection is a mistake.
#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    /// A pattern is no glob.
    #[error(transparent)]
    Glob(#[from] globset::Error),
    /// A pattern is probably mistyped.
    #[error("no case matches `{0}`; `wireproof list` shows them all")]
    Unmatched(String),
    /// The filters exclude each other.
    #[error("no case passes all of these filters")]
    Empty,
}

impl Selection {
    /// The chosen cases, in their order.
    pub fn apply<'a>(&self, cases: &'a [Case]) -> Result<Vec<&'a Case>, SelectError> {
        let by_id = matching(cases, &self.ids, id_globs, |case| {
            std::slice::from_ref(&case.id)
        })?;
        let by_rule = matching(cases, &self.rules, rule_globs, |case| &case.rules)?;
        let wanted = |(index, case): &(usize, &Case)| {
            by_id[*index]
                && by_rule[*index]
                && (self.classes.is_empty() || self.classes.contains(&case.class))
                && (self.levels.is_empty() || self.levels.contains(&case.level))
        };
        let chosen: Vec<&Case> = cases
            .iter()
            .enumerate()
            .filter(wanted)
            .map(|(_, case)| case)
            .collect();
        if chosen.is_empty() {
            Err(SelectError::Empty)
        } else {
            Ok(chosen)
        }
    }
}

fn id_globs(pattern: &str) -> [String; 2] {
    [
        pattern.to_owned(),
        format!("{}/*", pattern.trim_end_matches('/')),
    ]
}

fn rule_globs(pattern: &str) -> [String; 2] {
    let bare = pattern.trim_start_matches('[').trim_end_matches(']');
    let sign = if bare.starts_with(|first: char| first.is_ascii_digit()) {
        "§"
    } else {
        ""
    };
    [format!("{sign}{bare}"), format!("{sign}{bare}.*")]
}

/// For each case, whether any of its `names` matches any pattern. No patterns match all.
fn matching(
    cases: &[Case],
    patterns: &[String],
    globs: fn(&str) -> [String; 2],
    names: fn(&Case) -> &[String],
) -> Result<Vec<bool>, SelectError> {
    let mut matched = vec![patterns.is_empty(); cases.len()];
    for pattern in patterns {
        let mut any = false;
        for glob in globs(pattern) {
            let glob = GlobBuilder::new(&glob)
                .case_insensitive(true)
                .build()?
                .compile_matcher();
            for (case, matched) in cases.iter().zip(&mut matched) {
                if names(case).iter().any(|name| glob.is_match(name)) {
                    (*matched, any) = (true, true);
                }
            }
        }
        if !any {
            return Err(SelectError::Unmatched(pattern.clone()));
        }
    }
    Ok(matched)
}

/// One of several equal shares of some work, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// This shard's items: every Nth, so that slow neighbours are spread out.
    pub fn take<T>(self, items: Vec<T>) -> Vec<T> {
        items
            .into_iter()
            .skip(self.index - 1)
            .step_by(self.count)
            .collect()
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        let shard = text.split_once('/').and_then(parse);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N, with I from 1 to N")
    }
}
