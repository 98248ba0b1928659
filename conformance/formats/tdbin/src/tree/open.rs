//! The types whose form the text does not fix.

use std::collections::{BTreeSet, HashSet};

use wireproof_tdbin::layout::{Kind, Layout, TypeId, Types};

/// One way to settle the forms for which the text allows exactly two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// In the union behind an option of an option, `None` is variant 0.
    pub none_first: bool,
    /// In a group, the lanes of an optional `Int` are words and not a delta block.
    pub raw_optional_ints: bool,
}

/// A type on which implementations may rightly differ, so that one's bytes are no use to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OpenForm {
    /// See [`Dialect::none_first`].
    NestedOption,
    /// See [`Dialect::raw_optional_ints`].
    OptionalIntColumn,
    /// The form is fixed, but the type or some of its values may be refused.
    Refusable,
    /// No form is given at all.
    Unplanned,
}

/// The open forms among all the types that the root reaches.
pub fn open_forms(types: &Types) -> BTreeSet<OpenForm> {
    let mut forms = BTreeSet::new();
    if matches!(types[types.root()].kind, Kind::Enum(_)) {
        forms.insert(OpenForm::Refusable);
    }
    let columns = types.layout() == Layout::Columns;
    let (mut waiting, mut seen) = (vec![(types.root(), false)], HashSet::new());
    while let Some((id, in_group)) = waiting.pop() {
        if !seen.insert((id, in_group)) {
            continue;
        }
        forms.extend(if in_group {
            as_column(types, id)
        } else {
            as_field(types, id, columns)
        });
        match &types[id].kind {
            &Kind::List(item, _) => {
                waiting.push((item, in_group || columns && types[item].is_compound()))
            }
            &Kind::Option(inner) => waiting.push((inner, in_group)),
            Kind::Record(it) | Kind::Union(it) => {
                let fields = it.variants.iter().flat_map(|variant| &variant.fields);
                waiting.extend(fields.map(|field| (field.ty, in_group)));
            }
            _ => {}
        }
    }
    forms
}

fn as_field(types: &Types, id: TypeId, columns: bool) -> Option<OpenForm> {
    match &types[id].kind {
        Kind::Union(union) if union.is_option => {
            let payload = union.variants[0].fields[0].ty;
            let third_level = types.required(payload) != payload
                || types[payload].as_struct().is_some_and(|it| it.is_option);
            Some(if third_level || columns {
                OpenForm::Unplanned
            } else {
                OpenForm::NestedOption
            })
        }
        &Kind::Option(inner) if columns => match types[inner].kind {
            Kind::List(item, _) => match types[item].kind {
                Kind::String | Kind::Bytes => Some(OpenForm::Unplanned),
                Kind::Int => Some(OpenForm::Refusable),
                _ => None,
            },
            _ => None,
        },
        &Kind::List(item, _) => match &types[item].kind {
            Kind::Enum(_) | Kind::Unit | Kind::List(..) | Kind::Option(_) if columns => {
                Some(OpenForm::Unplanned)
            }
            Kind::Enum(union) if union.variants.len() > 256 => Some(OpenForm::Refusable),
            Kind::Record(record) if record.size.words() == 0 && !columns => {
                Some(OpenForm::Refusable)
            }
            _ => None,
        },
        _ => None,
    }
}

fn as_column(types: &Types, id: TypeId) -> Option<OpenForm> {
    let unplanned = match &types[id].kind {
        &Kind::Option(inner) if matches!(types[inner].kind, Kind::Int) => {
            return Some(OpenForm::OptionalIntColumn);
        }
        &Kind::Option(inner) => matches!(types[inner].kind, Kind::Unit),
        Kind::Enum(union) => union.variants.len() >= 256,
        Kind::Union(union) => {
            union.is_option
                || union
                    .variants
                    .iter()
                    .any(|variant| variant.fields.len() > usize::from(variant.tuple))
        }
        _ => false,
    };
    unplanned.then_some(OpenForm::Unplanned)
}
