//! Gives each field its bits, slots and columns, and each list its form.

use std::collections::BTreeSet;
use std::mem;

use super::allocate::Allocator;
use super::{Kind, Layout, ListForm, Place, Struct, Type, TypeId, Types};
use crate::error::{Code, Error, Result};
use crate::limits::{MAX_BYTE_VARIANTS, MAX_VARIANTS};
use crate::pointer::{Element, Size};
use crate::syntax::Location;

pub(super) fn place_all(types: &mut Types, locations: &[Location]) -> Result<()> {
    let ids = || (0..locations.len() as u32).map(TypeId);
    let refuse =
        |types: &Types, id: TypeId, why: Refusal| why.of(&types[id], locations[id.index()]);
    // What a parent needs to know comes first: a list or an option follows the type that it holds.
    for id in ids() {
        classify(types, id).map_err(|refusal| refuse(types, id, refusal))?;
    }
    for id in ids() {
        if let Some(mut structure) = structure_mut(types, id).map(mem::take) {
            place_fields(types, &mut structure).map_err(|refusal| refuse(types, id, refusal))?;
            *structure_mut(types, id).expect("it was just taken") = structure;
        }
    }
    check_groups(types).map_err(|(id, refusal)| refuse(types, id, refusal))
}

/// A rule, and how a type breaks it.
struct Refusal(&'static str, &'static str);

impl Refusal {
    fn of(self, ty: &Type, location: Location) -> Error {
        let Self(rule, reason) = self;
        let code = match rule {
            "TDBIN-WIRE-LIMITS" => Code::LimitExceeded,
            _ => Code::NoWireForm,
        };
        location
            .error(code, format_args!("`{}` {reason}", ty.name))
            .under(rule)
    }
}

type Placed<T> = std::result::Result<T, Refusal>;

fn structure_mut(types: &mut Types, id: TypeId) -> Option<&mut Struct> {
    match &mut types.types[id.index()].kind {
        Kind::Record(it) | Kind::Enum(it) | Kind::Union(it) => Some(it),
        _ => None,
    }
}

fn classify(types: &mut Types, id: TypeId) -> Placed<()> {
    // [TDBIN-COL-PLAN]
    types.types[id.index()].columns = match types[id].kind {
        Kind::Unit => 0,
        Kind::String | Kind::Bytes => 2,
        Kind::List(inner, _) | Kind::Option(inner) => 1 + types[inner].columns,
        _ => 1,
    };
    if let Kind::List(element, _) = types[id].kind {
        types.types[id.index()].kind = Kind::List(element, list_form(types, element)?);
    }
    if let Kind::Enum(union) | Kind::Union(union) = &mut types.types[id.index()].kind {
        union.discriminant = discriminant_width(union.variants.len())?;
    }
    Ok(())
}

fn discriminant_width(variants: usize) -> Placed<u32> {
    // [TDBIN-UNION-DISC]
    match variants {
        0 => Err(Refusal(
            "TDBIN-UNION-DISC",
            "has no variants, so it has no values",
        )),
        1..=2 => Ok(1),
        3..=4 => Ok(2),
        5..=16 => Ok(4),
        17..=256 => Ok(8),
        257..=MAX_VARIANTS => Ok(16),
        _ => Err(Refusal(
            "TDBIN-WIRE-LIMITS",
            "has more than 65,536 variants",
        )),
    }
}

fn list_form(types: &Types, element: TypeId) -> Placed<ListForm> {
    // [TDBIN-COL-POLICY] The element's type and the layout number decide; values never do.
    let columns = types.layout == Layout::Columns;
    // [TDBIN-LIST-ELEM]
    Ok(match &types[element].kind {
        Kind::Record(_) | Kind::Union(_) if columns => ListForm::Group,
        Kind::String | Kind::Bytes if columns => ListForm::Var,
        Kind::Int if columns => ListForm::Delta,
        Kind::Record(_) | Kind::Union(_) => ListForm::Structs,
        Kind::Unit => ListForm::Scalars(Element::Void),
        Kind::Bool => ListForm::Scalars(Element::Bit),
        Kind::Enum(union) if union.variants.len() > MAX_BYTE_VARIANTS => {
            return Err(Refusal(
                "TDBIN-LIST-ELEM",
                "cannot hold over 256 variants in a byte",
            ));
        }
        Kind::Enum(_) => ListForm::Scalars(Element::Byte),
        Kind::Int | Kind::Float | Kind::DateTime => ListForm::Scalars(Element::Word),
        _ => {
            let mut bits = Allocator::default();
            match place_scalar(types, element, &mut bits) {
                Some(place) => ListForm::Cells(Size::new(bits.words() as u16, 0), place),
                None => ListForm::Pointers,
            }
        }
    })
}

/// Places a scalar or an option of one; other types are left to the pointer section.
fn place_scalar(types: &Types, ty: TypeId, bits: &mut Allocator) -> Option<Place> {
    let value = types.required(ty);
    let width = types[value].width()?;
    // [TDBIN-PRIM-OPTION] The presence bit is claimed before the value.
    let presence = (value != ty).then(|| bits.claim(1));
    let offset = if width == 0 { 0 } else { bits.claim(width) };
    Some(Place::Data {
        presence,
        offset,
        width,
    })
}

fn place_fields(types: &Types, structure: &mut Struct) -> Placed<()> {
    let mut shared = Allocator::default();
    let mut column = 0;
    if structure.discriminant > 0 {
        // [TDBIN-UNION-STRUCT]
        shared.claim(structure.discriminant);
        // [TDBIN-COL-UNION] Slot 0 holds the ordinals.
        column = 1;
    }
    let (mut words, mut slots) = (shared.words(), 0);
    for variant in &mut structure.variants {
        // [TDBIN-UNION-OVERLAP] Each variant starts again from the discriminant alone.
        let mut bits = shared;
        // [TDBIN-EVOLVE] [TDBIN-EVOLVE-APPEND] A place depends only on the fields before it.
        for field in &mut variant.fields {
            // [TDBIN-REC-SECTIONS]
            field.place = place_scalar(types, field.ty, &mut bits).unwrap_or_else(|| {
                let (place, claimed) = match types[field.ty].kind {
                    Kind::List(_, ListForm::Var) => (Place::VarColumn(variant.slots), 2),
                    _ => (Place::Slot(variant.slots), 1),
                };
                variant.slots += claimed;
                place
            });
            // [TDBIN-COL-EVOLVE] Later fields and variants only add slots at the end.
            field.column = column;
            column += types[field.ty].columns;
        }
        words = words.max(bits.words());
        slots = slots.max(variant.slots);
    }
    structure.group_slots = column;
    // [TDBIN-WIRE-LIMITS]
    let (Ok(words), Ok(slots)) = (words.try_into(), slots.try_into()) else {
        return Err(Refusal(
            "TDBIN-WIRE-LIMITS",
            "needs over 65,535 data words or pointer slots",
        ));
    };
    structure.size = Size::new(words, slots);
    Ok(())
}

/// Refuses the types that are stored as columns and do not fit them.
fn check_groups(types: &Types) -> std::result::Result<(), (TypeId, Refusal)> {
    for id in types.grouped() {
        let Some(structure) = types[id].as_struct() else {
            continue;
        };
        // [TDBIN-COL-UNION]
        if structure.variants.len() > MAX_BYTE_VARIANTS {
            let rule = if types[id].is_compound() {
                "TDBIN-COL-UNION"
            } else {
                "TDBIN-COL-PLAN"
            };
            return Err((
                id,
                Refusal(rule, "has over 256 variants, too many for a column"),
            ));
        }
        if structure.group_slots > usize::from(u16::MAX) {
            return Err((
                id,
                Refusal("TDBIN-WIRE-LIMITS", "needs over 65,535 columns"),
            ));
        }
    }
    Ok(())
}

impl Types {
    /// The types that occur inside a column group, in the order of their IDs.
    pub fn grouped(&self) -> BTreeSet<TypeId> {
        let elements = self.iter().filter_map(|(_, ty)| match ty.kind {
            Kind::List(element, ListForm::Group) => Some(element),
            _ => None,
        });
        let mut pending: Vec<TypeId> = elements.collect();
        let mut grouped = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if !grouped.insert(id) {
                continue;
            }
            match &self[id].kind {
                Kind::List(inner, _) | Kind::Option(inner) => pending.push(*inner),
                Kind::Record(it) | Kind::Union(it) => {
                    pending.extend(it.variants.iter().flat_map(|it| &it.fields).map(|it| it.ty));
                }
                _ => {}
            }
        }
        grouped
    }
}
