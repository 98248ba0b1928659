//! Values of any schema.

use arbitrary::Unstructured;
use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, ListForm, Type, TypeId, Types, Variant};

use super::scalars;
use wireproof_core::fuzz::Choose;

/// Past either, only the plainest choices are made.
const MOST_VALUES: usize = 300;
const MOST_NESTING: usize = 12;
/// A value that may be left out is, if it has to nest deeper than this. It might pass the format's limit.
const MOST_HEIGHT: usize = 24;

/// Lengths around a byte and a word of bits, for elements that cost little.
const SCALAR_LENGTHS: [usize; 12] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 64, 65];
const LENGTHS: [usize; 8] = [0, 1, 2, 3, 2, 1, 4, 9];

/// A small value of the root, which has an encoding; with no entropy, the plainest.
///
/// `None` if the root has no values, because it requires itself.
pub fn value(u: &mut Unstructured<'_>, types: &Types) -> Option<Value> {
    let mut maker = Maker {
        types,
        heights: heights(types),
        values_left: MOST_VALUES,
    };
    maker.heights[types.root().index()]?;
    Some(maker.value(u, types.root(), 0, false))
}

/// How deep each type's shallowest value nests, if it has any.
fn heights(types: &Types) -> Vec<Option<usize>> {
    let mut heights = vec![None; types.iter().count()];
    loop {
        let lowest = |(_, ty): (TypeId, &Type)| match ty.as_struct() {
            Some(layout) => layout
                .variants
                .iter()
                .filter_map(|it| height(&heights, it))
                .min(),
            None => Some(0),
        };
        let next: Vec<_> = types.iter().map(lowest).collect();
        if next == heights {
            return heights;
        }
        heights = next;
    }
}

fn height(heights: &[Option<usize>], variant: &Variant) -> Option<usize> {
    variant.fields.iter().try_fold(0, |most, field| {
        Some(most.max(heights[field.ty.index()]? + 1))
    })
}

struct Maker<'a> {
    types: &'a Types,
    heights: Vec<Option<usize>>,
    values_left: usize,
}

impl Maker<'_> {
    fn value(
        &mut self,
        u: &mut Unstructured<'_>,
        ty: TypeId,
        nesting: usize,
        in_group: bool,
    ) -> Value {
        self.values_left = self.values_left.saturating_sub(1);
        let (types, spent) = (self.types, self.values_left == 0 || nesting > MOST_NESTING);
        let has_values =
            |ty: TypeId| !spent && self.heights[ty.index()].is_some_and(|it| it <= MOST_HEIGHT);
        match &types[ty].kind {
            &Kind::List(item, form) if has_values(item) => {
                let lengths: &[usize] = if types[item].width().is_some() {
                    &SCALAR_LENGTHS
                } else {
                    &LENGTHS
                };
                let (length, in_group) = (u.pick(lengths), in_group || form == ListForm::Group);
                Value::List(self.items(u, item, length, nesting + 1, in_group))
            }
            Kind::List(..) => Value::List(Vec::new()),
            &Kind::Option(inner) if has_values(inner) && u.below(3) > 0 => {
                let value = self.value(u, inner, nesting + 1, in_group);
                // A delta block has no form for a list that is present and empty.
                let formless = !in_group
                    && matches!(types[inner].kind, Kind::List(_, ListForm::Delta))
                    && value == Value::List(Vec::new());
                Value::Option((!formless).then(|| Box::new(value)))
            }
            Kind::Option(_) => Value::Option(None),
            Kind::Record(layout) | Kind::Enum(layout) | Kind::Union(layout) => {
                let ordinal = self.ordinal(u, ty, &layout.variants, spent);
                let fields = layout.variants[ordinal].fields.iter();
                let fields = fields
                    .map(|field| self.value(u, field.ty, nesting + 1, in_group))
                    .collect();
                if layout.discriminant == 0 {
                    Value::Record(fields)
                } else {
                    Value::Variant(ordinal as u16, fields)
                }
            }
            kind => scalars::leaf(u, kind),
        }
    }

    fn items(
        &mut self,
        u: &mut Unstructured<'_>,
        ty: TypeId,
        length: usize,
        nesting: usize,
        in_group: bool,
    ) -> Vec<Value> {
        // Integers that lie close together make the narrow delta blocks.
        if matches!(self.types[ty].kind, Kind::Int) && length > 1 && u.once_in(2) {
            let (mut last, stride, spread) =
                (u.any::<i64>(), i64::from(u.any::<i8>()), 1 << u.below(8));
            let mut next = |_| {
                last = last.wrapping_add(stride + u.below(spread) as i64);
                Value::Int(last)
            };
            return (0..length).map(&mut next).collect();
        }
        (0..length)
            .map(|_| self.value(u, ty, nesting, in_group))
            .collect()
    }

    /// Favours variants with payloads and the last one. Once `spent`, or out of entropy, it takes
    /// one that leads to an end.
    fn ordinal(
        &self,
        u: &mut Unstructured<'_>,
        ty: TypeId,
        variants: &[Variant],
        spent: bool,
    ) -> usize {
        let height_of = |ordinal: usize| height(&self.heights, &variants[ordinal]);
        let shallowest =
            || (0..variants.len()).find(|&it| height_of(it) == self.heights[ty.index()]);
        let start = u.below(variants.len());
        let chosen = match variants.len() {
            _ if spent || u.is_empty() => None,
            1 => Some(0),
            count => match u.below(4) {
                0 => Some(start),
                1 => Some(count - 1),
                _ => (start..count)
                    .chain(0..start)
                    .find(|&it| !variants[it].fields.is_empty())
                    .or(Some(start)),
            },
        };
        let finite = chosen.filter(|&it| height_of(it).is_some_and(|it| it <= MOST_HEIGHT));
        finite
            .or_else(shallowest)
            .expect("only types that have values are entered")
    }
}
