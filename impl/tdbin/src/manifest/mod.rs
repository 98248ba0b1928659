//! The layout manifest and its hash.
//!
//! The specification lists the facts that a manifest holds and leaves its syntax open. Ours is one
//! line of `;`-separated entries:
//!
//! ```text
//! wireproof-tdbin/1;layout=1;T0=record/1/1{0:Int@b0+64,1:List<T1>@p0~byte};T1=enum/1{0|1}
//! ```

mod frozen;

use std::collections::HashMap;
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::layout::{Field, Kind, ListForm, Place, Struct, TypeId, Types, Variant};
pub(crate) use frozen::frozen_hash;
pub use frozen::{in_our_syntax, parse};

const FAMILY: &str = "wireproof-tdbin/";
const VERSION: &str = "1";

/// FNV-1a, 64 bits.
pub fn fnv1a(bytes: &[u8]) -> u64 {
    // [TDBIN-SCHEMA-HASH]
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

/// The manifest of `types`.
pub fn render(types: &Types) -> String {
    let mut text = format!("{FAMILY}{VERSION};layout={}", types.layout().number());
    let mut renderer = Renderer {
        types,
        order: Vec::new(),
        numbers: HashMap::new(),
    };
    // [TDBIN-SCHEMA-CANON] Types are numbered as ordinals reach them, so names and order in the
    // source play no part.
    renderer.number(types.root());
    let mut next = 0;
    while let Some(&id) = renderer.order.get(next) {
        text.push_str(&format!(";T{next}={}", renderer.entry(id)));
        next += 1;
    }
    text
}

struct Renderer<'a> {
    types: &'a Types,
    order: Vec<TypeId>,
    numbers: HashMap<TypeId, usize>,
}

impl Renderer<'_> {
    fn number(&mut self, id: TypeId) -> usize {
        let next = self.order.len();
        *self.numbers.entry(id).or_insert_with(|| {
            self.order.push(id);
            next
        })
    }

    fn entry(&mut self, id: TypeId) -> String {
        let layout = self.types.structure(id);
        let (width, data, slots) = (layout.discriminant, layout.size.data, layout.size.pointers);
        match self.types[id].kind {
            Kind::Record(_) => format!(
                "record/{data}/{slots}{{{}}}",
                self.fields(&layout.variants[0])
            ),
            Kind::Enum(_) => format!("enum/{width}{{{}}}", self.variants(layout)),
            _ => format!("union/{width}/{data}/{slots}{{{}}}", self.variants(layout)),
        }
    }

    fn variants(&mut self, union: &Struct) -> String {
        let render = |(ordinal, variant): (usize, &Variant)| match variant.fields[..] {
            [] => ordinal.to_string(),
            [_, ..] => format!("{ordinal}({})", self.fields(variant)),
        };
        Vec::from_iter(union.variants.iter().enumerate().map(render)).join("|")
    }

    fn fields(&mut self, variant: &Variant) -> String {
        let render = |(ordinal, field)| format!("{ordinal}:{}", self.field(field));
        Vec::from_iter(variant.fields.iter().enumerate().map(render)).join(",")
    }

    fn field(&mut self, field: &Field) -> String {
        let mut forms = String::new();
        let ty = self.type_name(field.ty, &mut forms);
        let place = match field.place {
            Place::Data {
                presence: None,
                offset,
                width,
            } => format!("b{offset}+{width}"),
            Place::Data {
                presence: Some(bit),
                offset,
                width,
            } => format!("b{bit}?b{offset}+{width}"),
            Place::Slot(slot) => format!("p{slot}"),
            Place::VarColumn(slot) => format!("p{slot}+2"),
        };
        format!("{ty}@{place}{forms}")
    }

    /// Adds to `forms` how each list in the type is stored, and then how its scalar is.
    fn type_name(&mut self, id: TypeId, forms: &mut String) -> String {
        let ty = &self.types[id];
        forms.push_str(form_of(&ty.kind));
        match ty.kind {
            Kind::List(item, _) => format!("List<{}>", self.type_name(item, forms)),
            Kind::Option(inner) => format!("Option<{}>", self.type_name(inner, forms)),
            Kind::Record(_) | Kind::Enum(_) | Kind::Union(_) => format!("T{}", self.number(id)),
            _ => ty.name.clone(),
        }
    }
}

fn form_of(kind: &Kind) -> &'static str {
    match *kind {
        Kind::List(_, form) => match form {
            ListForm::Scalars(element) => {
                ["~void", "~bit", "~byte", "~u16", "~u32", "~word"][element as usize]
            }
            ListForm::Pointers => "~pointer",
            ListForm::Structs | ListForm::Cells(..) => "~composite",
            ListForm::Delta => "~delta",
            ListForm::Var => "~var",
            ListForm::Group => "~group",
        },
        Kind::DateTime => "~micros",
        Kind::Uuid => "~textorder",
        Kind::Decimal => "~m96s8n8",
        _ => "",
    }
}
