//! From a mention to the rules that it means.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use wireproof_vectors::Numbering;

use super::{Specification, Specifications};
use crate::id;
use crate::syntax::{Document, Target};

/// What a clause is put down to when it names no document and can be of none that is traced.
pub(crate) const UNNAMED: &str = "an unnamed document";

/// Each hint compares an unknown ID with every known one. Past this many, the rest get no hint.
const MOST_COMPARISONS: usize = 250_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Resolution {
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
    /// It is part of a document that is not traced.
    Elsewhere(String),
}

pub(crate) struct Resolver<'a> {
    indexes: Vec<Index<'a>>,
    comparisons_left: Cell<usize>,
}

struct Index<'a> {
    spec: &'a Specification,
    rules: HashMap<&'a str, usize>,
    /// Every ID that has rules beneath it.
    parents: HashSet<&'a str>,
    /// Every ID that its texts define, headings that are no rules included.
    defined: HashSet<&'a str>,
    /// The prefixes of its tags, `§` if it has clauses and `#` if it has headings.
    styles: HashSet<&'a str>,
    /// The edition whose clause numbers the tree cites, with its name.
    numbering: Option<(&'a str, &'a Numbering)>,
}

fn style(id: &str) -> &str {
    match id {
        _ if id::is_clause(id) => "§",
        _ if id::is_heading(id) => "#",
        _ => id::prefix(id).unwrap_or(id),
    }
}

impl<'a> Index<'a> {
    fn new(spec: &'a Specification) -> Self {
        let ids = || spec.rules.iter().map(|rule| rule.id.as_str());
        let live = || ids().zip(0..).filter(|(id, _)| !spec.is_removed(id));
        Self {
            spec,
            rules: live().collect(),
            parents: live().flat_map(|(id, _)| id::ancestors(id)).collect(),
            defined: spec
                .sources
                .definitions()
                .map(|it| it.id.as_str())
                .collect(),
            styles: ids().map(style).collect(),
            numbering: None,
        }
    }

    /// The rule with this ID or this step, and those that the edition in use states under it.
    fn rules(&self, id: &str) -> Vec<usize> {
        let added = |id: &str| {
            self.numbering
                .and_then(|(_, clauses)| clauses.get(id))
                .into_iter()
                .flatten()
        };
        let ids = [id].into_iter().chain(added(id).map(String::as_str));
        let rules = Vec::from_iter(ids.filter_map(|id| self.rules.get(id).copied()));
        match id::ancestors(id).next() {
            Some(parent) if rules.is_empty() && self.is_step(id, parent) => {
                Vec::from_iter(self.rules.get(parent).copied())
            }
            _ => rules,
        }
    }

    /// `§19.2.3` is the third step of `§19.2`, if that has no clauses beneath it.
    fn is_step(&self, id: &str, parent: &str) -> bool {
        if !id::is_clause(id) || self.parents.contains(parent) {
            return false;
        }
        let sources = &self.spec.sources;
        let listed = sources
            .catalogue
            .as_ref()
            .and_then(|it| it.rule(parent)?.steps);
        let written = sources.texts.iter().flat_map(|text| {
            text.definitions
                .iter()
                .filter(|it| it.id == parent)
                .map(|it| text.steps(it))
        });
        let steps = written.max().or(listed).unwrap_or(0);
        id::numbers(id)
            .last()
            .is_some_and(|step| (1..=steps).contains(&step))
    }

    /// A clause's number implies its section, but a tag's first words name nothing.
    fn knows(&self, id: &str, wildcard: bool) -> bool {
        (!wildcard && (self.defined.contains(id) || !self.rules(id).is_empty()))
            || ((wildcard || id::is_clause(id)) && self.parents.contains(id))
    }
}

impl<'a> Resolver<'a> {
    pub fn new(specs: &'a Specifications) -> Self {
        Self {
            indexes: specs.0.iter().map(Index::new).collect(),
            comparisons_left: Cell::new(MOST_COMPARISONS),
        }
    }

    fn nearest(&self, id: &str, known: impl ExactSizeIterator<Item = &'a str>) -> Option<&'a str> {
        let left = self.comparisons_left.get().checked_sub(known.len())?;
        self.comparisons_left.set(left);
        id::nearest(id, known)
    }

    /// Reads the clauses of a specification by the first of its other editions that `fits`.
    pub fn choose_numbering(&mut self, spec: usize, fits: impl Fn(&str, &Numbering) -> bool) {
        let index = &mut self.indexes[spec];
        let editions = index
            .spec
            .sources
            .catalogue
            .iter()
            .flat_map(|it| &it.numberings);
        let chosen = editions
            .map(|(name, clauses)| (name.as_str(), clauses))
            .find(|(name, clauses)| fits(name, clauses));
        index.numbering = index.numbering.or(chosen);
    }

    pub fn numbering(&self, spec: usize) -> Option<&str> {
        self.indexes[spec].numbering.map(|(name, _)| name)
    }

    /// `usual` is the document that a clause without a name belongs to where it stands.
    pub fn resolve(
        &self,
        target: &Target,
        document: &Document,
        usual: &Document,
    ) -> Vec<Resolution> {
        let first = match (target, document) {
            (_, Document::Other(name)) => return vec![Resolution::Elsewhere(name.clone())],
            (Target::Anchor(fragment), &Document::Spec(spec)) => {
                return self.anchor(spec, fragment);
            }
            (Target::Anchor(_), _) => return Vec::new(),
            (Target::One(first) | Target::Wildcard(first) | Target::Range(first, _), _) => first,
        };
        let meant = match (document, usual) {
            (&Document::Spec(named), _) => Some(named),
            (_, Document::Other(name)) if id::is_clause(first) => {
                return vec![Resolution::Elsewhere(name.clone())];
            }
            (_, &Document::Spec(usual))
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
        let spec = match (&knowing[..], candidates.first(), meant) {
            (_, None, Some(named)) => return vec![Resolution::Broad(named, target.to_string())],
            (_, None, None) => return vec![Resolution::Elsewhere(UNNAMED.to_owned())],
            (&[spec], ..) | (&[], Some(&spec), _) => spec,
            _ => return vec![Resolution::Ambiguous(knowing, target.to_string())],
        };
        match target {
            Target::Wildcard(_) if !knowing.is_empty() => {
                vec![Resolution::Broad(spec, target.to_string())]
            }
            Target::Wildcard(id) => {
                let parents = self.indexes[spec].parents.iter().copied();
                let nearest = self
                    .nearest(id, parents)
                    .map(|id| Target::Wildcard(id.to_owned()).to_string());
                vec![Resolution::Unknown {
                    spec,
                    id: target.to_string(),
                    nearest,
                }]
            }
            Target::Range(first, last) => self.range(spec, first, last),
            _ => self.one(spec, first),
        }
    }

    /// A page also has anchors for figures and tables, which its text does not show.
    fn anchor(&self, spec: usize, fragment: &str) -> Vec<Resolution> {
        let (index, id) = (&self.indexes[spec], format!("#{fragment}"));
        let sources = &index.spec.sources;
        let definition = sources
            .texts
            .iter()
            .find_map(|text| text.anchor(fragment).filter(|_| !fragment.is_empty()));
        match definition
            .flatten()
            .map(|it| sources.rules_of(it))
            .as_deref()
        {
            _ if index.rules.contains_key(id.as_str()) => self.one(spec, &id),
            Some(&[rule]) if index.knows(rule, false) => self.one(spec, rule),
            None if definition.is_none() && !fragment.is_empty() && index.styles.contains("#") => {
                self.one(spec, &id)
            }
            _ => vec![Resolution::Broad(spec, id)],
        }
    }

    fn one(&self, spec: usize, id: &str) -> Vec<Resolution> {
        let index = &self.indexes[spec];
        let rules = index.rules(id);
        if !rules.is_empty() {
            return rules
                .into_iter()
                .map(|rule| Resolution::Rule(spec, rule))
                .collect();
        }
        // Where no appendix has rules, nothing says which there are.
        let is_unnumbered =
            id::is_appendix(id) && !index.rules.keys().any(|it| id::is_appendix(it));
        vec![match index.knows(id, false) || is_unnumbered {
            true => Resolution::Broad(spec, id.to_owned()),
            false => {
                let nearest = self
                    .nearest(id, index.rules.keys().copied())
                    .map(str::to_owned);
                Resolution::Unknown {
                    spec,
                    id: id.to_owned(),
                    nearest,
                }
            }
        }]
    }

    /// The ends, and the rules between them that lie no deeper than an end does.
    fn range(&self, spec: usize, first: &str, last: &str) -> Vec<Resolution> {
        let mut resolutions = [self.one(spec, first), self.one(spec, last)].concat();
        if resolutions
            .iter()
            .any(|it| matches!(it, Resolution::Unknown { .. }))
        {
            return resolutions;
        }
        let depth = |id: &str| id::ancestors(id).count();
        let between = |id: &&str| {
            id::is_clause(id)
                && depth(id) <= depth(first).max(depth(last))
                && id::compare(first, id).is_lt()
                && id::compare(id, last).is_lt()
        };
        let index = &self.indexes[spec];
        let own = index.spec.rules.iter().map(|rule| rule.id.as_str());
        let added = index
            .numbering
            .iter()
            .flat_map(|(_, clauses)| clauses.keys())
            .map(String::as_str);
        let rules = own
            .chain(added)
            .filter(between)
            .flat_map(|id| index.rules(id));
        resolutions.extend(rules.map(|rule| Resolution::Rule(spec, rule)));
        resolutions
    }
}
