//! Later releases of a design.

use arbitrary::Unstructured;

use super::design::{self, BUILT_IN, Design, Type};
use wireproof_core::fuzz::Choose;

/// The counts at which one more variant needs a wider discriminant.
const FULL: [usize; 4] = [2, 4, 16, 256];

impl Design {
    /// A compatible release: fields appended to records, and variants to unions that have room.
    pub fn appended(&self, u: &mut Unstructured<'_>) -> Self {
        let (mut next, reached) = (self.clone(), self.reached());
        for _ in 0..=u.below(3) {
            let own = u.pick(&reached);
            let length = 1 + u.below(2);
            let fields = design::fields(u, length, own, self.declarations.len());
            let declaration = &mut next.declarations[own];
            if !declaration.union {
                declaration.variants[0].extend(fields);
            } else if !FULL.contains(&declaration.variants.len()) {
                let bare = declaration.is_enum() || u.once_in(3);
                declaration
                    .variants
                    .push(if bare { Vec::new() } else { fields });
            }
        }
        next
    }

    /// A release with one breaking change, and the rule that makes it so. It may not be valid at
    /// all, as when a union outgrows its column.
    pub fn broken(&self, u: &mut Unstructured<'_>) -> (Self, &'static str) {
        let mut next = self.clone();
        let declaration = &mut next.declarations[u.pick(&self.reached())];
        let (ordinal, change) = (u.below(declaration.variants.len()), u.below(4));
        let (union, count) = (declaration.union, declaration.variants.len());
        let fields = &mut declaration.variants[ordinal];
        match change {
            1 if union => {
                let full = FULL
                    .into_iter()
                    .find(|&full| full >= count)
                    .unwrap_or(count);
                declaration.variants.resize(full + 1, Vec::new());
                return (next, "TDBIN-EVOLVE-WIDTH");
            }
            2 if !fields.is_empty() => _ = fields.pop(),
            3 if count > 1 => _ = declaration.variants.pop(),
            _ if !fields.is_empty() => {
                let position = u.below(fields.len());
                let other = Type::BuiltIn(u.pick(&BUILT_IN));
                fields[position] = if other == fields[position] {
                    Type::List(Box::new(other))
                } else {
                    other
                };
            }
            _ if union => fields.push(Type::BuiltIn("Int")),
            _ => declaration.union = true,
        }
        (next, "TDBIN-EVOLVE-BREAKING")
    }
}
