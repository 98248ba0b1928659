//! Which rules a value puts to the test.

use std::collections::BTreeSet;

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, ListForm, TypeId, Types};

/// The rules that decide the bare bytes of this root value.
pub fn value_rules(types: &Types, value: &Value) -> BTreeSet<&'static str> {
    let mut walk = Walk {
        types,
        rules: BTreeSet::from(["TDBIN-MSG-BARE", "TDBIN-WIRE-WORD", "TDBIN-PTR"]),
    };
    walk.value(types.root(), value, false);
    walk.rules
}

struct Walk<'a> {
    types: &'a Types,
    rules: BTreeSet<&'static str>,
}

impl Walk<'_> {
    fn value(&mut self, ty: TypeId, value: &Value, in_group: bool) {
        let kind = &self.types[ty].kind;
        self.rules.extend(if in_group {
            column_rules(kind)
        } else {
            row_rules(kind, value)
        });
        match (kind, value) {
            (&Kind::List(item, form), Value::List(items)) => {
                let columns =
                    in_group || matches!(form, ListForm::Group | ListForm::Var | ListForm::Delta);
                items.iter().for_each(|it| self.value(item, it, columns));
            }
            (&Kind::Option(inner), Value::Option(Some(value))) => {
                self.value(inner, value, in_group)
            }
            (_, Value::Record(values)) => self.fields(ty, 0, values, in_group),
            (_, Value::Variant(ordinal, values)) => self.fields(ty, *ordinal, values, in_group),
            _ => {}
        }
    }

    fn fields(&mut self, ty: TypeId, ordinal: u16, values: &[Value], in_group: bool) {
        let fields = &self.types.structure(ty).variants[usize::from(ordinal)].fields;
        fields
            .iter()
            .zip(values)
            .for_each(|(field, value)| self.value(field.ty, value, in_group));
    }
}

fn row_rules(kind: &Kind, value: &Value) -> &'static [&'static str] {
    match (kind, value) {
        (Kind::Record(_), _) => &["TDBIN-PTR-STRUCT", "TDBIN-REC-SECTIONS", "TDBIN-REC-ALLOC"],
        (Kind::Union(_), _) => &[
            "TDBIN-PTR-STRUCT",
            "TDBIN-UNION-STRUCT",
            "TDBIN-UNION-DISC",
            "TDBIN-UNION-OVERLAP",
        ],
        (Kind::Enum(_), _) => &["TDBIN-UNION-ENUM", "TDBIN-UNION-DISC"],
        (Kind::Option(_), _) => &["TDBIN-PRIM-OPTION"],
        (_, Value::List(items)) if items.is_empty() => &["TDBIN-PTR-NULL"],
        (Kind::List(_, form), _) => match form {
            ListForm::Scalars(_) => &["TDBIN-PTR-LIST", "TDBIN-LIST-ELEM", "TDBIN-LIST-RAW"],
            ListForm::Pointers => &["TDBIN-PTR-LIST", "TDBIN-LIST-ELEM"],
            ListForm::Structs | ListForm::Cells(..) => &["TDBIN-LIST-ELEM", "TDBIN-LIST-COMPOSITE"],
            ListForm::Delta | ListForm::Var | ListForm::Group => &["TDBIN-COL-POLICY"],
        },
        (Kind::String | Kind::Bytes, _) => &["TDBIN-PTR-LIST", "TDBIN-PRIM-MAP"],
        _ => &["TDBIN-PRIM-MAP", "TDBIN-REC-XOR"],
    }
}

fn column_rules(kind: &Kind) -> &'static [&'static str] {
    match kind {
        Kind::Record(_) => &["TDBIN-COL-GROUP", "TDBIN-COL-PLAN", "TDBIN-COL-ORDER"],
        Kind::Union(_) => &["TDBIN-COL-GROUP", "TDBIN-COL-UNION", "TDBIN-COL-ORDER"],
        Kind::Option(_) => &["TDBIN-COL-VALIDITY"],
        Kind::Int => &["TDBIN-COL-INTBLOCK"],
        Kind::String | Kind::Bytes => &["TDBIN-COL-VAR"],
        _ => &["TDBIN-COL-PLAN"],
    }
}
