//! The type that a case is about.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use wireproof_shapes::{OpenForm, open_forms};
use wireproof_tdbin::{Codec, Layout, Value};
use wireproof_vectors::codec::{CodecCase, Wire};
use wireproof_vectors::schemas;

use super::Rule;
use crate::cases::dice::Dice;
use crate::generators::tdbin::{ROOT, schema};

const SCALARS: [&str; 8] = [
    "Bool", "Int", "String", "Float", "Bytes", "Uuid", "Decimal", "DateTime",
];

pub(super) struct Subject {
    pub codec: Codec,
    /// The schema, the root and the layout.
    pub fields: CodecCase,
    /// The rules that the schema's text involves.
    pub rules: Vec<Rule>,
    /// With any of these, a value can only be given to an encoder.
    pub open: BTreeSet<OpenForm>,
}

impl Subject {
    /// A type that every sound implementation takes, or, if the subject `encodes`, one that it may
    /// write in a form of its own.
    pub fn choose(u: &mut Unstructured<'_>, published_only: bool, encodes: bool) -> Self {
        let usable = |subject: &Self| {
            subject.open.is_empty() || encodes && !subject.open.contains(&OpenForm::Refusable)
        };
        if published_only {
            let roots = schemas::roots();
            let from_any = roots
                .iter()
                .cycle()
                .skip(u.below(roots.len()))
                .take(roots.len());
            let mut subjects =
                from_any.filter_map(|root| Self::published(&root.schema, &root.name, root.layout));
            return subjects
                .find(usable)
                .expect("most published types are usable");
        }
        let (layout, any_shape) = u.pick(&[
            (1, true),
            (2, false),
            (1, true),
            (1, true),
            (2, false),
            (2, true),
            (1, false),
            (1, true),
        ]);
        let general = any_shape
            .then(|| schema(u))
            .and_then(|it| Self::generated(it.source, layout, it.rules));
        let planned = || {
            Self::generated(Planned::spell(u), layout, Vec::new())
                .expect("a planned schema is valid")
        };
        general.filter(usable).unwrap_or_else(planned)
    }

    pub fn published(schema: &str, root: &str, layout: u8) -> Option<Self> {
        Self::new(
            CodecCase {
                schema: Some(schema.into()),
                ..CodecCase::default()
            },
            root,
            layout,
            Vec::new(),
        )
    }

    fn generated(source: String, layout: u8, rules: Vec<Rule>) -> Option<Self> {
        Self::new(
            CodecCase {
                source: Some(source),
                ..CodecCase::default()
            },
            ROOT,
            layout,
            rules,
        )
    }

    fn new(mut fields: CodecCase, root: &str, layout: u8, rules: Vec<Rule>) -> Option<Self> {
        (fields.root, fields.layout) = (Some(root.into()), (layout != 1).then_some(layout));
        let codec = Codec::new(
            fields.schema_source()?,
            root,
            Layout::from_number(layout.into())?,
        )
        .ok()?;
        Some(Self {
            open: open_forms(codec.types()),
            codec,
            fields,
            rules,
        })
    }

    /// The JSON text of a message, or of a stream of them.
    pub fn json(&self, wire: Wire, messages: &[Value]) -> String {
        self.codec
            .messages_to_json(library_wire(wire), messages)
            .expect("the values are of this type")
            .to_string()
    }
}

/// Enough of a wire to read or print it: a framed reader takes a packed frame too.
pub(crate) fn library_wire(wire: Wire) -> wireproof_tdbin::Wire {
    match wire {
        Wire::Bare => wireproof_tdbin::Wire::Bare,
        Wire::Framed | Wire::Packed => wireproof_tdbin::Wire::Framed,
        Wire::Stream => wireproof_tdbin::Wire::Stream,
    }
}

/// Schemas of nothing but the lists that layout 2 has a plan for, which a general schema seldom is.
struct Planned {
    declarations: Vec<String>,
}

impl Planned {
    fn spell(u: &mut Unstructured<'_>) -> String {
        let mut planned = Self {
            declarations: Vec::new(),
        };
        let field = |index| match u.below(8) {
            0 => format!(
                "f{index}: List<{}>",
                u.pick(&["Int", "String", "Bytes", "Float", "Int"])
            ),
            1 => format!("f{index}: Option<List<{}>>", planned.compound(u, 0)),
            2 => format!("f{index}: List<Int>"),
            _ => format!("f{index}: List<{}>", planned.compound(u, 0)),
        };
        let fields = Vec::from_iter((0..2).map(field));
        let kept = 1 + u.below(2);
        format!(
            "type {ROOT} {{ {} }}\n{}",
            fields[..kept].join(", "),
            planned.declarations.concat()
        )
    }

    fn declare(&mut self, keyword: &str, members: &[String]) -> String {
        let name = format!("T{}", self.declarations.len());
        self.declarations
            .push(format!("{keyword} {name} {{ {} }}\n", members.join(", ")));
        name
    }

    fn compound(&mut self, u: &mut Unstructured<'_>, nesting: usize) -> String {
        let (is_union, count) = (u.once_in(3), 1 + u.below(4));
        let member = |index| match index {
            _ if !is_union => format!("f{index}: {}", self.column(u, nesting + 1)),
            _ if index + 1 < count && u.once_in(2) => format!("V{index}"),
            _ => format!("V{index}({})", self.column(u, nesting + 1)),
        };
        let members = Vec::from_iter((0..count).map(member));
        self.declare(if is_union { "union" } else { "type" }, &members)
    }

    fn column(&mut self, u: &mut Unstructured<'_>, nesting: usize) -> String {
        let optional = u.once_in(4);
        let required = match u.below(8) {
            5 => {
                let variants =
                    Vec::from_iter((0..u.pick(&[3, 1, 2, 17])).map(|index| format!("V{index}")));
                self.declare("union", &variants)
            }
            6 if nesting < 3 => format!("List<{}>", self.column(u, nesting + 1)),
            7 if nesting < 3 => self.compound(u, nesting),
            _ => u.pick(&SCALARS).to_owned(),
        };
        if optional && required != "Int" {
            format!("Option<{required}>")
        } else {
            required
        }
    }
}
