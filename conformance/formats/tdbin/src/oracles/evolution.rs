//! Generated pairs of releases.

use arbitrary::Unstructured;
use wireproof_tdbin::layout::{Kind, TypeId, Types};
use wireproof_tdbin::{Code, Codec, Layout, Value, Wire, compat};

use super::laws;
use crate::generators::{Design, ROOT, value};
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

pub(super) fn check(entropy: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(entropy);
    let (layout, breaks) = (u.pick(&[Layout::Rows, Layout::Columns]), u.once_in(3));
    let design = Design::new(u);
    let old = Codec::new(&design.spell(u).source, ROOT, layout).expect("a design is valid");
    let frozen = old.manifest();
    if breaks {
        let (design, rule) = design.broken(u);
        let Ok(new) = Codec::new(&design.spell(u).source, ROOT, layout) else {
            return;
        };
        let changes = compat::compare(old.types(), new.types());
        assert!(
            changes.iter().any(|it| it.breaking && it.rule == rule),
            "no {rule} in {changes:?}"
        );
        assert_ne!(old.hash(), new.hash(), "a breaking change kept the hash");
        let kept = new
            .with_manifest(frozen.as_bytes())
            .map(drop)
            .map_err(|error| error.code());
        assert_eq!(
            kept,
            Err(Code::BreakingChange),
            "a broken manifest was kept"
        );
        probe.rule(rule);
    } else {
        let new = Codec::new(&design.appended(u).spell(u).source, ROOT, layout)
            .expect("a design is valid");
        let changes = compat::compare(old.types(), new.types());
        assert!(
            changes.iter().all(|it| !it.breaking),
            "appending was breaking: {changes:?}"
        );
        let new = new
            .with_manifest(frozen.as_bytes())
            .expect("appending keeps the manifest");
        read_across(u, &new, &old, probe);
        read_across(u, &old, &new, probe);
    }
    probe.rule("TDBIN-SCHEMA-HASH");
    probe.useful();
}

fn read_across(u: &mut Unstructured<'_>, writer: &Codec, reader: &Codec, probe: &mut Probe) {
    let written = [value(u, writer.types()).expect("a generated schema has values")];
    let frame = writer
        .write(Wire::Framed, &written)
        .expect("a generated value has an encoding");
    let read = reader
        .read(Wire::Framed, &frame)
        .map_err(|error| error.code());
    let Some(expected) = as_seen_by(reader.types(), reader.types().root(), &written[0]) else {
        probe.rule("TDBIN-UNION-UNKNOWN");
        return assert_eq!(
            read,
            Err(Code::UnknownVariant),
            "a newer variant went unnoticed"
        );
    };
    let body = writer.encode(&written[0]).expect("it was just written");
    laws::view_shows(
        reader
            .verify(&body)
            .expect("the other release verifies")
            .root(),
        &expected,
    );
    if expected != written[0] {
        let columns = !reader.types().grouped().is_empty();
        probe.rules(["TDBIN-EVOLVE", "TDBIN-EVOLVE-APPEND"]);
        probe.rule(if columns {
            "TDBIN-COL-EVOLVE"
        } else {
            "TDBIN-REC-SHORT"
        });
    }
    assert_eq!(
        read,
        Ok(vec![expected]),
        "the other release read another value"
    );
}

/// Drops the fields that `types` lacks and fills in those it adds. `None` if it lacks a variant.
fn as_seen_by(types: &Types, ty: TypeId, value: &Value) -> Option<Value> {
    let fields = |ordinal: u16, values: &[Value]| {
        let fields = &types
            .structure(ty)
            .variants
            .get(usize::from(ordinal))?
            .fields;
        let seen = fields
            .iter()
            .enumerate()
            .map(|(at, field)| match values.get(at) {
                Some(value) => as_seen_by(types, field.ty, value),
                None => Some(default(types, field.ty)),
            });
        seen.collect::<Option<Vec<_>>>()
    };
    Some(match (&types[ty].kind, value) {
        (&Kind::List(item, _), Value::List(items)) => Value::List(
            items
                .iter()
                .map(|it| as_seen_by(types, item, it))
                .collect::<Option<_>>()?,
        ),
        (&Kind::Option(inner), Value::Option(Some(it))) => {
            Value::Option(Some(Box::new(as_seen_by(types, inner, it)?)))
        }
        (_, Value::Record(values)) => Value::Record(fields(0, values)?),
        (_, Value::Variant(ordinal, values)) => Value::Variant(*ordinal, fields(*ordinal, values)?),
        _ => value.clone(),
    })
}

fn default(types: &Types, ty: TypeId) -> Value {
    let first = || {
        types.structure(ty).variants[0]
            .fields
            .iter()
            .map(|it| default(types, it.ty))
            .collect()
    };
    match types[ty].kind {
        Kind::Unit => Value::Unit,
        Kind::Bool => Value::Bool(false),
        Kind::Int => Value::Int(0),
        Kind::Float => Value::Float(0.0),
        Kind::DateTime => Value::DateTime(0),
        Kind::Uuid => Value::Uuid([0; 16]),
        Kind::Decimal => Value::Decimal(Default::default()),
        Kind::String => Value::String(String::new()),
        Kind::Bytes => Value::Bytes(Vec::new()),
        Kind::List(..) => Value::List(Vec::new()),
        Kind::Option(_) => Value::Option(None),
        Kind::Record(_) => Value::Record(first()),
        Kind::Enum(_) | Kind::Union(_) => Value::Variant(0, first()),
    }
}
