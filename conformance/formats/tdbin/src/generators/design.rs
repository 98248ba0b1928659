//! The shape of a schema, apart from its names and spelling.

use std::collections::BTreeSet;

use arbitrary::Unstructured;

use wireproof_core::fuzz::Choose;

pub(super) const BUILT_IN: [&str; 9] = [
    "Int", "Bool", "String", "Float", "Bytes", "Uuid", "Decimal", "DateTime", "Unit",
];

/// Counts on both sides of each discriminant width that fits a column.
const VARIANT_COUNTS: [usize; 16] = [2, 3, 1, 4, 5, 2, 3, 3, 4, 5, 7, 16, 17, 2, 3, 256];

/// Each multiplies the size of a default.
const MOST_REQUIRED_REFERENCES: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    BuiltIn(&'static str),
    List(Box<Type>),
    Option(Box<Type>),
    Declared(usize),
}

impl Type {
    /// The declaration at the bottom of any lists and options.
    pub fn declared(&self) -> Option<usize> {
        match self {
            Self::BuiltIn(_) => None,
            Self::List(inner) | Self::Option(inner) => inner.declared(),
            Self::Declared(index) => Some(*index),
        }
    }
}

/// A record, which has one variant, or a union.
#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub union: bool,
    pub variants: Vec<Vec<Type>>,
}

impl Declaration {
    pub fn is_enum(&self) -> bool {
        self.union && self.variants.iter().all(Vec::is_empty)
    }
}

/// Up to six declarations, of which the first is the root: a record, or a union with payloads.
#[derive(Clone, Debug)]
pub struct Design {
    pub(super) declarations: Vec<Declaration>,
}

impl Design {
    /// With no entropy, a record of one `Int`.
    pub fn new(u: &mut Unstructured<'_>) -> Self {
        let count = 1 + u.below(6);
        Self {
            declarations: (0..count).map(|own| declaration(u, own, count)).collect(),
        }
    }

    /// The declarations that the root reaches.
    pub(super) fn reached(&self) -> Vec<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![0]);
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(
                    self.declarations[index]
                        .variants
                        .iter()
                        .flatten()
                        .filter_map(Type::declared),
                );
            }
        }
        reached.into_iter().collect()
    }
}

fn declaration(u: &mut Unstructured<'_>, own: usize, count: usize) -> Declaration {
    let payloads = match u.below(5) {
        0..=2 => {
            let length = u.pick(&[1, 2, 3, 4, 5, 6, 9, 0]);
            return Declaration {
                union: false,
                variants: vec![fields(u, length, own, count)],
            };
        }
        3 if own > 0 => 0,
        _ => 1 + u.below(3),
    };
    let mut variants = vec![Vec::new(); u.pick(&VARIANT_COUNTS)];
    for _ in 0..payloads {
        let (ordinal, length) = (u.below(variants.len()), 1 + u.below(3));
        variants[ordinal] = fields(u, length, own, count);
        // Only the first variant is part of the default, so the others may require their own type.
        if ordinal > 0 && u.once_in(4) {
            variants[ordinal].push(Type::Declared(own));
        }
    }
    Declaration {
        union: true,
        variants,
    }
}

/// Fields that require only declarations after `own`, so that no default contains itself.
pub(super) fn fields(
    u: &mut Unstructured<'_>,
    length: usize,
    own: usize,
    count: usize,
) -> Vec<Type> {
    let mut required = 0;
    let mut field = |_| match any_type(u, own, count, 0) {
        ty @ Type::Declared(index) if index <= own || required == MOST_REQUIRED_REFERENCES => {
            Type::Option(Box::new(ty))
        }
        ty => {
            required += usize::from(matches!(ty, Type::Declared(_)));
            ty
        }
    };
    (0..length).map(&mut field).collect()
}

fn any_type(u: &mut Unstructured<'_>, own: usize, count: usize, nesting: usize) -> Type {
    let later = count - own - 1;
    match u.below(12) {
        5 | 6 if nesting < 3 => Type::List(Box::new(any_type(u, own, count, nesting + 1))),
        7 | 8 if nesting < 3 => Type::Option(Box::new(any_type(u, own, count, nesting + 1))),
        // Lists of declared types are what layout 2 is about, and the next one keeps all in reach.
        9 if later > 0 && nesting < 3 => Type::List(Box::new(Type::Declared(own + 1))),
        10 if later > 0 => Type::Declared(own + 1 + u.below(later)),
        11 => Type::Declared(u.below(count)),
        _ => Type::BuiltIn(u.pick(&BUILT_IN)),
    }
}
