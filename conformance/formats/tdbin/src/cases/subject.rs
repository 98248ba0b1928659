//! The type that a case is about.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::tree::{OpenForm, open_forms, shared_codec};
use arbitrary::Unstructured;
use wireproof_tdbin::{Codec, Value};
use wireproof_vectors::codec::{CodecCase, Wire};

use super::Rule;
use crate::generators::{ROOT, planned_schema, schema};
use crate::model::messages_json;
use wireproof_core::fuzz::{Choose, Options};

pub(super) struct Subject {
    pub codec: Arc<Codec>,
    /// The schema, the root and the layout.
    pub fields: CodecCase,
    /// The rules that the schema's text involves.
    pub rules: Vec<Rule>,
    /// With any of these, a value can only be given to an encoder.
    pub open: BTreeSet<OpenForm>,
}

/// Whether the subject that these options describe can be given a case.
pub(crate) fn suits(case: &CodecCase, options: &Options) -> bool {
    let is_its_type = |own: &CodecCase| {
        (&own.source, &own.root, own.layout) == (&case.source, &case.root, case.layout)
    };
    let has_the_type = match &options.own_types[..] {
        [] => case.schema.is_some() || !options.published_only,
        own => own.iter().any(is_its_type),
    };
    has_the_type && (case.hash_at.is_empty() || options.offers("hash"))
}

impl Subject {
    /// A type that every sound implementation takes, or, if the subject encodes, one that it may
    /// write in a form of its own.
    pub fn choose(u: &mut Unstructured<'_>, options: &Options) -> Self {
        if let Some(own) = options.own_types.get(u.below(options.own_types.len())) {
            return Self::of(own).expect("own types have been checked");
        }
        let encodes = options.offers("encode");
        let usable = |subject: &Self| {
            subject.open.is_empty() || encodes && !subject.open.contains(&OpenForm::Refusable)
        };
        if options.published_only {
            let roots = crate::published::roots();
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
            Self::generated(planned_schema(u), layout, Vec::new())
                .expect("a planned schema is valid")
        };
        general.filter(usable).unwrap_or_else(planned)
    }

    /// The type of a case, unless its schema is refused.
    pub fn of(case: &CodecCase) -> Option<Self> {
        let (root, layout) = (case.root.as_deref()?, case.layout.unwrap_or(1));
        Self::new(case.of_the_same_type(), root, layout, Vec::new())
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
        let codec = shared_codec(&fields)?;
        Some(Self {
            open: open_forms(codec.types()),
            codec,
            fields,
            rules,
        })
    }

    /// The JSON text of a message, or of a stream of them.
    pub fn json(&self, wire: Wire, messages: &[Value]) -> String {
        messages_json(self.codec.types(), wire, messages).to_string()
    }
}
