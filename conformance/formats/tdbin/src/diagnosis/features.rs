//! What a message uses: its envelope, its schema, and those of its values that are not defaults.

use wireproof_core::diagnosis::Features;
use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Field, Kind, ListForm, Place, Struct, TypeId, Types};
use wireproof_vectors::codec::{CodecCase, Wire};

use super::simpler::zeroed;
use crate::tree::codec_of;

const HASH: &str = "the layout hash";
const SCALAR: &str = "TDBIN-PRIM-MAP";

pub(crate) fn features(case: &CodecCase) -> Features {
    let mut features = Features::default();
    if case.manifest.is_some() {
        features.add("the manifest", "TDBIN-SCHEMA-CANON");
        return features;
    }
    // No message is read or written, so a pass does not speak for the types in it.
    if case.hash_comparison().is_some() {
        features.add(HASH, "TDBIN-SCHEMA-HASH");
        return features;
    }
    let wire = case.wire.unwrap_or_default();
    features.add_if(wire != Wire::Bare, "a frame", "TDBIN-MSG-FRAME");
    features.add_if(wire == Wire::Packed, "packing", "TDBIN-PACK");
    features.add_if(wire == Wire::Stream, "a stream", "TDBIN-MSG-STREAM");
    features.add_if(!case.hash_at.is_empty(), HASH, "TDBIN-SCHEMA-HASH");
    features.add_if(case.layout == Some(2), "layout 2", "");
    if let Some(input) = &case.input {
        super::pointers::note(wire, &input.to_vec(), &mut features);
    }
    let Some(codec) = codec_of(case) else {
        features.add("an invalid schema", "TDBIN-SCHEMA");
        return features;
    };
    let types = codec.types();
    for structure in types.iter().filter_map(|(_, it)| it.as_struct()) {
        declaration(structure, &mut features);
    }
    // A type that is laid out wrongly spoils a message even while its value is the default.
    for (_, ty) in types.iter() {
        let (name, rule, _) = describe(&ty.kind);
        let is_enum = matches!(ty.kind, Kind::Enum(_));
        features.add(
            format!("{name} in the type"),
            if is_enum { rule } else { "" },
        );
    }
    for message in super::messages_of(&codec, case).iter().flatten() {
        let features = &mut features;
        Walk { types, features }.value(types.root(), message, false, 0);
    }
    features
}

fn declaration(structure: &Struct, features: &mut Features) {
    if structure.variants.len() > 1 {
        let bits = structure.discriminant;
        features.add(format!("a {bits}-bit discriminant"), "");
    }
    for variant in &structure.variants {
        let is_wide = |field: &Field| matches!(field.place, Place::Data { width: 128, .. });
        features.add_if(
            variant.fields.iter().any(is_wide),
            "a field of two words",
            "",
        );
        features.add_count(variant.fields.len(), "fields", "");
        let offsets = variant.fields.iter().filter_map(|field| match field.place {
            Place::Data {
                offset, width: 1.., ..
            } => Some(offset),
            _ => None,
        });
        features.add_if(
            !offsets.is_sorted(),
            "a field that fills an earlier gap",
            "TDBIN-REC-ALLOC",
        );
    }
}

struct Walk<'a> {
    types: &'a Types,
    features: &'a mut Features,
}

impl Walk<'_> {
    fn value(&mut self, ty: TypeId, value: &Value, in_group: bool, depth: usize) {
        let kind = &self.types[ty].kind;
        if !matches!(kind, Kind::Union(_) | Kind::Record(_)) && *value == zeroed(value) {
            return;
        }
        let (name, row_rule, column_rule) = describe(kind);
        match in_group {
            true => self
                .features
                .add(format!("{name} in a column"), column_rule),
            false => self.features.add(name, row_rule),
        }
        match (kind, value) {
            (&Kind::List(item, form), Value::List(items)) => {
                self.features.add_count(items.len(), "elements", "");
                let is_columns = matches!(form, ListForm::Group | ListForm::Var | ListForm::Delta);
                for value in items.iter().take(64) {
                    self.value(item, value, in_group || is_columns, depth + 1);
                }
            }
            (&Kind::Option(inner), Value::Option(Some(value))) => {
                self.value(inner, value, in_group, depth)
            }
            (_, Value::Record(values)) => self.fields(ty, 0, values, in_group, depth),
            (_, Value::Variant(ordinal, values)) => {
                self.features
                    .add_if(*ordinal > 0, "a later variant", "TDBIN-UNION-DISC");
                self.fields(ty, *ordinal, values, in_group, depth)
            }
            (_, scalar) => self.scalar(scalar),
        }
    }

    fn fields(&mut self, ty: TypeId, ordinal: u16, values: &[Value], in_group: bool, depth: usize) {
        self.features.add_count(depth + 1, "levels", "");
        let fields = &self.types.structure(ty).variants[usize::from(ordinal)].fields;
        for (field, value) in fields.iter().zip(values) {
            self.value(field.ty, value, in_group, depth + 1);
        }
    }

    fn scalar(&mut self, value: &Value) {
        let features = &mut *self.features;
        match value {
            Value::String(text) => {
                features.add_characters(text.as_bytes(), "a String", SCALAR);
                features.add_count(text.len(), "bytes in a String", "");
            }
            Value::Bytes(bytes) => features.add_count(bytes.len(), "Bytes", ""),
            &Value::Int(number) => {
                features.add_if(number < 0, "a negative Int", SCALAR);
                features.add_if(
                    number.unsigned_abs() >> 31 > 0,
                    "an Int past 32 bits",
                    SCALAR,
                );
            }
            &Value::DateTime(time) => features.add_if(time < 0, "a time before 1970", SCALAR),
            Value::Float(number) => {
                features.add_if(!number.is_normal(), "a Float that is not normal", SCALAR)
            }
            _ => {}
        }
    }
}

/// What to call a value of some kind, and the rule for it in a row and in a column.
fn describe(kind: &Kind) -> (&'static str, &'static str, &'static str) {
    const PLAN: &str = "TDBIN-COL-PLAN";
    match kind {
        Kind::Unit => ("a Unit", SCALAR, PLAN),
        Kind::Bool => ("a Bool", SCALAR, PLAN),
        Kind::Int => ("an Int", SCALAR, "TDBIN-COL-INTBLOCK"),
        Kind::Float => ("a Float", SCALAR, PLAN),
        Kind::DateTime => ("a DateTime", SCALAR, PLAN),
        Kind::Uuid => ("a Uuid", SCALAR, PLAN),
        Kind::Decimal => ("a Decimal", SCALAR, PLAN),
        Kind::String => ("a String", SCALAR, "TDBIN-COL-VAR"),
        Kind::Bytes => ("Bytes", SCALAR, "TDBIN-COL-VAR"),
        Kind::Option(_) => ("an Option", "TDBIN-PRIM-OPTION", "TDBIN-COL-VALIDITY"),
        Kind::Record(_) => ("a record", "TDBIN-REC-ALLOC", "TDBIN-COL-GROUP"),
        Kind::Enum(_) => ("an enum", "TDBIN-UNION-ENUM", PLAN),
        Kind::Union(_) => ("a union", "TDBIN-UNION-STRUCT", "TDBIN-COL-UNION"),
        Kind::List(_, ListForm::Scalars(_)) => ("a list of scalars", "TDBIN-LIST-ELEM", PLAN),
        Kind::List(_, ListForm::Pointers) => ("a list of pointers", "TDBIN-LIST-ELEM", PLAN),
        Kind::List(_, ListForm::Structs | ListForm::Cells(..)) => {
            ("a composite list", "TDBIN-LIST-COMPOSITE", PLAN)
        }
        Kind::List(_, ListForm::Delta) => ("a delta block", "TDBIN-COL-INTBLOCK", PLAN),
        Kind::List(_, ListForm::Var) => ("a var column", "TDBIN-COL-VAR", PLAN),
        Kind::List(_, ListForm::Group) => ("a group", "TDBIN-COL-GROUP", PLAN),
    }
}
