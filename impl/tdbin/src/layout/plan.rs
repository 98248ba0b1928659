//! What the verifier needs to know of each type, worked out once so that its loops stay short.

use super::{Field, Kind, Place, TypeId, Types, Variant};
use crate::cost::Cost;
use crate::decimal::{MAX_SCALE, SCALE_AND_SPARE_BITS};
use crate::limits::MAX_FREE_NESTING;

/// What lies behind a pointer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Target {
    #[default]
    Text,
    Bytes,
    Struct(TypeId),
    List(TypeId),
    /// Two slots, holding strings or bytes of this type.
    VarColumn(TypeId),
}

/// How to verify a pointer to some type.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PointerPlan {
    pub target: Target,
    /// What decoding a null pointer allocates; `None` if that default has no end.
    pub default_cost: Option<u64>,
}

/// A field that takes pointer slots, in a struct or in a group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotField<T> {
    /// Its first slot.
    pub slot: usize,
    pub holds: T,
    /// The default costs of this field and all later ones, for slots that end before it.
    pub rest_cost: Option<u64>,
}

/// An enum or a decimal, which is sound if the `mask`ed bits of one data word are below `bound`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeCheck {
    pub ty: TypeId,
    /// The presence bit of an option.
    pub presence: Option<u32>,
    pub word: usize,
    pub mask: u64,
    pub bound: u64,
}

/// How to verify a record or one variant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// The pointer fields, in slot order.
    pub pointers: Vec<SlotField<PointerPlan>>,
    /// The fields that have columns in a group, in slot order.
    pub columns: Vec<SlotField<TypeId>>,
    /// The fields that not every bit pattern suits, by word.
    pub range_checks: Vec<RangeCheck>,
    /// What decoding allocates for the fields, without what lies behind their pointers.
    pub cost: u64,
}

impl Types {
    /// The check for a scalar, or an option of one, unless every bit pattern is a value.
    pub(crate) fn range_check(&self, ty: TypeId, place: Place) -> Option<RangeCheck> {
        let Place::Data {
            presence,
            offset,
            width,
        } = place
        else {
            return None;
        };
        let ty = self.required(ty);
        let (offset, mask, bound) = match &self[ty].kind {
            // [TDBIN-PRIM-MAP] Above the mantissa, only the scale and the sign may be set.
            Kind::Decimal => (offset + 96, SCALE_AND_SPARE_BITS, u64::from(MAX_SCALE) + 1),
            Kind::Enum(union) => (offset, (1 << width) - 1, union.variants.len() as u64),
            _ => return None,
        };
        let (word, shift) = (offset as usize / 64, offset % 64);
        (bound <= mask).then(|| RangeCheck {
            ty,
            presence,
            word,
            mask: mask << shift,
            bound: bound << shift,
        })
    }
}

pub(super) fn plan_all(types: &mut Types) {
    for (index, default_cost) in default_costs(types).into_iter().enumerate() {
        let id = types.required(TypeId(index as u32));
        let target = match types[id].kind {
            Kind::String => Target::Text,
            Kind::Bytes => Target::Bytes,
            Kind::List(..) => Target::List(id),
            _ => Target::Struct(id),
        };
        types.types[index].pointer_plan = PointerPlan {
            target,
            default_cost,
        };
    }
    for index in 0..types.types.len() {
        let Some(structure) = types.types[index].as_struct() else {
            continue;
        };
        let plans: Vec<Plan> = structure
            .variants
            .iter()
            .map(|it| plan(types, it))
            .collect();
        if let Kind::Record(it) | Kind::Union(it) = &mut types.types[index].kind {
            it.variants
                .iter_mut()
                .zip(plans)
                .for_each(|(variant, plan)| variant.plan = plan);
        }
    }
}

fn plan(types: &Types, variant: &Variant) -> Plan {
    let fields = &variant.fields;
    let mut range_checks = Vec::from_iter(
        fields
            .iter()
            .filter_map(|it| types.range_check(it.ty, it.place)),
    );
    range_checks.sort_by_key(|it| it.word);
    let pointer = |field: &Field| {
        let mut link = types[field.ty].pointer_plan;
        match (field.place, &types[field.ty].kind) {
            (Place::VarColumn(slot), &Kind::List(item, _)) => {
                link.target = Target::VarColumn(item);
                Some((slot, link))
            }
            (Place::Slot(slot), _) => Some((slot, link)),
            _ => None,
        }
    };
    let column = |field: &Field| (types[field.ty].columns > 0).then_some((field.column, field.ty));
    Plan {
        pointers: slot_fields(types, fields, pointer),
        columns: slot_fields(types, fields, column),
        range_checks,
        cost: fields.iter().map(|it| types.own_cost(it.ty)).sum(),
    }
}

/// The fields for which `slot_of` gives a slot, and what that holds.
fn slot_fields<T>(
    types: &Types,
    fields: &[Field],
    slot_of: impl Fn(&Field) -> Option<(usize, T)>,
) -> Vec<SlotField<T>> {
    let mut rest_cost = Some(0u64);
    let place = |field: &Field| {
        let (slot, holds) = slot_of(field)?;
        rest_cost = rest_cost
            .zip(types[field.ty].pointer_plan.default_cost)
            .map(|(rest, own)| rest.saturating_add(own));
        Some(SlotField {
            slot,
            holds,
            rest_cost,
        })
    };
    let mut slot_fields = Vec::from_iter(fields.iter().rev().filter_map(place));
    slot_fields.reverse();
    slot_fields
}

/// Works upward from the defaults that hold no struct. Those never reached contain themselves.
fn default_costs(types: &Types) -> Vec<Option<u64>> {
    let fields = |id: TypeId| match &types[id].kind {
        Kind::Record(it) | Kind::Union(it) => &it.variants[0].fields[..],
        _ => &[],
    };
    let mut waiting_for: Vec<usize> = types.iter().map(|(id, _)| fields(id).len()).collect();
    let mut parents = vec![Vec::new(); waiting_for.len()];
    for (id, _) in types.iter() {
        fields(id)
            .iter()
            .for_each(|field| parents[field.ty.index()].push(id));
    }
    let mut costs = vec![None; waiting_for.len()];
    let leaves = types
        .iter()
        .map(|(id, _)| id)
        .filter(|id| waiting_for[id.index()] == 0);
    let mut level: Vec<TypeId> = leaves.collect();
    let mut nesting = 0;
    while !level.is_empty() {
        let least = if nesting > MAX_FREE_NESTING {
            Cost::PAST_ANY_LIMIT
        } else {
            0
        };
        nesting += 1;
        for id in std::mem::take(&mut level) {
            costs[id.index()] = fields(id).iter().try_fold(least, |sum, field| {
                let inner: u64 = costs[field.ty.index()]?;
                Some(
                    sum.saturating_add(inner)
                        .saturating_add(types.own_cost(field.ty)),
                )
            });
            for &parent in &parents[id.index()] {
                waiting_for[parent.index()] -= 1;
                if waiting_for[parent.index()] == 0 {
                    level.push(parent);
                }
            }
        }
    }
    costs
}
