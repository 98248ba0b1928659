//! From a mention to the rules that it means.

use std::collections::{HashMap, HashSet};

use super::{Book, Volume};
use crate::id;
use crate::syntax::{Document, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A rule, by the indexes of its specification and of itself.
    Rule(usize, usize),
    /// A section or a wildcard of this specification, which covers no rule.
    Broad(usize, String),
    /// No rule has this ID. The specification is the one that was most likely meant.
    Unknown {
        spec: usize,
        id: String,
        nearest: Option<String>,
    },
    /// Each of these specifications has the ID, and nothing says which is meant.
    Ambiguous(Vec<usize>, String),
}

pub(crate) struct Resolver<'a> {
    book: &'a Book,
    indexes: Vec<Index<'a>>,
}

struct Index<'a> {
    rules: HashMap<&'a str, usize>,
    /// Every ID that has rules beneath it.
    parents: HashSet<&'a str>,
    /// The prefixes of its tags, and `§` if it has clauses.
    styles: HashSet<&'a str>,
}

fn style(id: &str) -> &str {
    if id::is_clause(id) {
        "§"
    } else {
        id::prefix(id).unwrap_or(id)
    }
}

impl<'a> Index<'a> {
    fn new(volume: &'a Volume) -> Self {
        let ids = || volume.rules.iter().map(|rule| rule.id.as_str());
        let live = || ids().zip(0..).filter(|(id, _)| !volume.is_removed(id));
        Self {
            rules: live().collect(),
            parents: live().flat_map(|(id, _)| id::ancestors(id)).collect(),
            styles: ids().map(style).collect(),
        }
    }

    /// A clause's number implies its section, but a tag's first words name nothing.
    fn knows(&self, id: &str, wildcard: bool) -> bool {
        (!wildcard && self.rules.contains_key(id))
            || ((wildcard || id::is_clause(id)) && self.parents.contains(id))
    }
}

impl<'a> Resolver<'a> {
    pub fn new(book: &'a Book) -> Self {
        Self {
            book,
            indexes: book.0.iter().map(Index::new).collect(),
        }
    }

    /// `usual` is the document that a clause without a name belongs to where it stands.
    pub fn resolve(&self, target: &Target, document: Document, usual: Document) -> Vec<Meaning> {
        let (Target::One(first) | Target::Wildcard(first) | Target::Range(first, _)) = target;
        let meant = match (document, usual) {
            (Document::Spec(named), _) => Some(named),
            (Document::Foreign, _) => return Vec::new(),
            (_, Document::Foreign) if id::is_clause(first) => return Vec::new(),
            (_, Document::Spec(usual))
                if id::is_clause(first) || self.indexes[usual].knows(first, false) =>
            {
                Some(usual)
            }
            _ => None,
        };
        let all = (0..self.indexes.len()).filter(|&spec| meant.is_none_or(|meant| meant == spec));
        let candidates: Vec<usize> = all
            .filter(|&spec| self.indexes[spec].styles.contains(style(first)))
            .collect();
        let wildcard = matches!(target, Target::Wildcard(_));
        let knowing: Vec<usize> = candidates
            .iter()
            .copied()
            .filter(|&spec| self.indexes[spec].knows(first, wildcard))
            .collect();
        let spec = match (&knowing[..], candidates.first()) {
            (_, None) => return Vec::new(),
            (&[spec], _) | (&[], Some(&spec)) => spec,
            _ => return vec![Meaning::Ambiguous(knowing, target.to_string())],
        };
        match target {
            Target::One(id) => vec![self.one(spec, id)],
            Target::Wildcard(_) if !knowing.is_empty() => {
                vec![Meaning::Broad(spec, target.to_string())]
            }
            Target::Wildcard(id) => {
                let parents = self.indexes[spec].parents.iter().copied();
                let nearest =
                    id::nearest(id, parents).map(|id| Target::Wildcard(id.to_owned()).to_string());
                vec![Meaning::Unknown {
                    spec,
                    id: target.to_string(),
                    nearest,
                }]
            }
            Target::Range(first, last) => self.range(spec, first, last),
        }
    }

    fn one(&self, spec: usize, id: &str) -> Meaning {
        let index = &self.indexes[spec];
        match index.rules.get(id) {
            Some(&rule) => Meaning::Rule(spec, rule),
            None if index.knows(id, false) => Meaning::Broad(spec, id.to_owned()),
            None => {
                let nearest = id::nearest(id, index.rules.keys().copied()).map(str::to_owned);
                Meaning::Unknown {
                    spec,
                    id: id.to_owned(),
                    nearest,
                }
            }
        }
    }

    /// The ends, and the rules between them that lie no deeper than an end does.
    fn range(&self, spec: usize, first: &str, last: &str) -> Vec<Meaning> {
        let mut meanings = vec![self.one(spec, first), self.one(spec, last)];
        if meanings
            .iter()
            .any(|meaning| matches!(meaning, Meaning::Unknown { .. }))
        {
            return meanings;
        }
        let depth = |id: &str| id::ancestors(id).count();
        let between = |id: &str| {
            id::is_clause(id)
                && depth(id) <= depth(first).max(depth(last))
                && id::compare(first, id).is_lt()
                && id::compare(id, last).is_lt()
        };
        let rules = self.book.0[spec]
            .rules
            .iter()
            .filter(|rule| between(&rule.id));
        meanings.extend(rules.filter_map(|rule| {
            Some(Meaning::Rule(
                spec,
                *self.indexes[spec].rules.get(rule.id.as_str())?,
            ))
        }));
        meanings
    }
}
