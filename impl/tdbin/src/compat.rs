//! Classes the differences between two releases of a schema as compatible or breaking.

use std::collections::{HashMap, HashSet, VecDeque};
use std::{fmt, mem};

use crate::layout::{Kind, Struct, TypeId, Types, Variant};

const APPEND: &str = "TDBIN-EVOLVE-APPEND";
const BREAKING: &str = "TDBIN-EVOLVE-BREAKING";

/// One difference between two releases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Whether it needs a new schema major.
    pub breaking: bool,
    /// The ID of the rule that classes it.
    pub rule: &'static str,
    /// The type, variant or field, by its new name where it has one.
    pub place: String,
    /// What changed.
    pub description: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = if self.breaking {
            "breaking"
        } else {
            "compatible"
        };
        write!(
            f,
            "{class}: {}: {} [{}]",
            self.place, self.description, self.rule
        )
    }
}

/// The changes from `old` to `new`, as far as their roots reach.
///
/// Types are matched by where they are used, and fields and variants by ordinal. Names serve only
/// to tell a move from a rename, so against a parsed manifest, which has none, two fields of one
/// type can swap unseen.
pub fn compare(old: &Types, new: &Types) -> Vec<Change> {
    let mut it = Comparison {
        old,
        new,
        seen: HashSet::new(),
        pending: VecDeque::new(),
        changes: Vec::new(),
    };
    let root = &new[new.root()].name;
    // [TDBIN-COL-EVOLVE]
    if old.layout() != new.layout() {
        let (from, to) = (old.layout().number(), new.layout().number());
        it.note(
            "TDBIN-COL-EVOLVE",
            root,
            format_args!("the layout changed from {from} to {to}"),
        );
    }
    it.use_of(root, old.root(), new.root());
    while let Some((before, after)) = it.pending.pop_front() {
        it.declaration(before, after);
    }
    it.changes
}

struct Comparison<'a> {
    old: &'a Types,
    new: &'a Types,
    seen: HashSet<(TypeId, TypeId)>,
    pending: VecDeque<(TypeId, TypeId)>,
    changes: Vec<Change>,
}

impl Comparison<'_> {
    fn note(&mut self, rule: &'static str, place: &str, description: impl fmt::Display) {
        let (place, description) = (place.to_owned(), description.to_string());
        self.changes.push(Change {
            breaking: rule != APPEND,
            rule,
            place,
            description,
        });
    }

    fn use_of(&mut self, place: &str, before: TypeId, after: TypeId) {
        if !self.same_shape(before, after) {
            let (from, to) = (&self.old[before].name, &self.new[after].name);
            let description = if from == to {
                format!("{to} is no longer the same kind of type")
            } else {
                format!("the type changed from {from} to {to}")
            };
            // [TDBIN-EVOLVE-BREAKING]
            self.note(BREAKING, place, description);
        }
    }

    /// Whether the types are alike down to the declarations in them, which it queues.
    fn same_shape(&mut self, before: TypeId, after: TypeId) -> bool {
        match (&self.old[before].kind, &self.new[after].kind) {
            (&Kind::List(a, _), &Kind::List(b, _)) | (&Kind::Option(a), &Kind::Option(b)) => {
                self.same_shape(a, b)
            }
            (Kind::Record(_), Kind::Record(_))
            | (Kind::Enum(_) | Kind::Union(_), Kind::Enum(_) | Kind::Union(_)) => {
                if self.seen.insert((before, after)) {
                    self.pending.push_back((before, after));
                }
                true
            }
            (a, b) => mem::discriminant(a) == mem::discriminant(b),
        }
    }

    fn declaration(&mut self, before: TypeId, after: TypeId) {
        let (old, new) = (self.old, self.new);
        let (a, b, name) = (
            old.structure(before),
            new.structure(after),
            &new[after].name,
        );
        if a.discriminant == 0 {
            return self.fields(name, &a.variants[0], &b.variants[0], APPEND);
        }
        // [TDBIN-UNION-ENUM]
        if old[before].is_compound() != new[after].is_compound() {
            let class = if new[after].is_compound() {
                "an enum to a struct"
            } else {
                "a struct to an enum"
            };
            self.note(
                BREAKING,
                name,
                format_args!("its encoding class changed from {class}"),
            );
        }
        // [TDBIN-EVOLVE-WIDTH]
        if b.discriminant > a.discriminant {
            let (from, to) = (a.discriminant, b.discriminant);
            self.note(
                "TDBIN-EVOLVE-WIDTH",
                name,
                format_args!("its discriminant grew from {from} to {to} bits"),
            );
        }
        let names = |of: &'_ Struct| {
            of.variants
                .iter()
                .map(|it| it.name.clone())
                .collect::<Vec<_>>()
        };
        for ordinal in self.members(name, "variant", &names(a), &names(b), APPEND) {
            let place = format!("{name}.{}", b.variants[ordinal].name);
            // [TDBIN-EVOLVE-BREAKING] A variant that exists may not gain a field.
            self.fields(&place, &a.variants[ordinal], &b.variants[ordinal], BREAKING);
        }
    }

    fn fields(&mut self, owner: &str, a: &Variant, b: &Variant, appending: &'static str) {
        let names = |of: &'_ Variant| {
            of.fields
                .iter()
                .map(|it| it.name.clone())
                .collect::<Vec<_>>()
        };
        for ordinal in self.members(owner, "field", &names(a), &names(b), appending) {
            let place = format!("{owner}.{}", b.fields[ordinal].name);
            self.use_of(&place, a.fields[ordinal].ty, b.fields[ordinal].ty);
        }
    }

    /// Notes what became of each field or variant, and returns the ordinals of those that stayed.
    fn members(
        &mut self,
        owner: &str,
        what: &str,
        old: &[String],
        new: &[String],
        appending: &'static str,
    ) -> Vec<usize> {
        let (old, new) = (&named_after(old, new), &named_after(new, old));
        let ordinals = |names: &'_ [String]| {
            names
                .iter()
                .cloned()
                .zip(0..)
                .collect::<HashMap<_, usize>>()
        };
        let (was_at, is_at) = (ordinals(old), ordinals(new));
        let mut stayed = Vec::new();
        for (ordinal, name) in old.iter().enumerate() {
            let place = format!("{owner}.{name}");
            // [TDBIN-EVOLVE-BREAKING]
            match (is_at.get(name), new.get(ordinal)) {
                (Some(&now), _) if now == ordinal => stayed.push(ordinal),
                (Some(now), _) => self.note(
                    BREAKING,
                    &place,
                    format_args!("the {what} moved from ordinal {ordinal} to {now}"),
                ),
                (None, Some(heir)) if !was_at.contains_key(heir) => {
                    if !is_unnamed(name, ordinal) && !is_unnamed(heir, ordinal) {
                        self.note(
                            APPEND,
                            &format!("{owner}.{heir}"),
                            format_args!("the {what} was renamed from {name}"),
                        );
                    }
                    stayed.push(ordinal);
                }
                (None, _) => self.note(BREAKING, &place, format_args!("the {what} was removed")),
            }
        }
        for (ordinal, name) in new
            .iter()
            .enumerate()
            .filter(|(_, name)| !was_at.contains_key(*name))
        {
            let place = format!("{owner}.{name}");
            match old.get(ordinal) {
                // [TDBIN-EVOLVE-APPEND]
                None => self.note(appending, &place, format_args!("the {what} was appended")),
                Some(displaced) if is_at.contains_key(displaced) => {
                    self.note(
                        BREAKING,
                        &place,
                        format_args!("the {what} was inserted before the end"),
                    );
                }
                Some(_) => {}
            }
        }
        stayed
    }
}

/// Whether a name only states its ordinal, as in a tuple or a parsed manifest.
fn is_unnamed(name: &str, ordinal: usize) -> bool {
    name.trim_start_matches('_').parse() == Ok(ordinal)
}

/// A manifest has only placeholders, which must not meet a real name that looks like one.
fn named_after(names: &[String], others: &[String]) -> Vec<String> {
    let has_names = names
        .iter()
        .enumerate()
        .any(|(ordinal, name)| !is_unnamed(name, ordinal));
    let borrowed = if has_names {
        &[]
    } else {
        &others[..others.len().min(names.len())]
    };
    [borrowed, &names[borrowed.len()..]].concat()
}
