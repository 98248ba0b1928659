//! What is particular to TDBIN in judging a codec.

mod capabilities;
mod envelope;
mod follow_up;
mod hash;
mod manifest;
mod shown;
mod values;
mod written;

use std::borrow::Cow;

use crate::tree::{OpenForm, on_wire, open_forms, shared_codec};
use serde_json::{Map, Value, json};
use wireproof_core::{Failure, Observation};
use wireproof_vectors::codec::{Allowed, CodecCase, Wire};

use shown::{describe, show};
use wireproof_core::Implementation;
use wireproof_core::Stop;
use wireproof_core::codec::CodecRules;

pub(crate) struct Tdbin;

impl CodecRules for Tdbin {
    fn trivial(&self) -> CodecCase {
        CodecCase {
            schema: Some("scalars".into()),
            root: Some("OneInt".into()),
            input: Some("\0\0\0\0\x01\0\0\0\x07\0\0\0\0\0\0\0".into()),
            value: Some(r#"{"number": "7"}"#.into()),
            ..CodecCase::default()
        }
    }

    fn capabilities(&self, case: &CodecCase) -> Vec<Vec<String>> {
        capabilities::of(case)
    }

    fn shapes(&self, case: &CodecCase) -> Vec<CodecCase> {
        capabilities::shapes(case)
    }

    fn plainest(&self, shape: CodecCase) -> Option<CodecCase> {
        capabilities::plainest(shape)
    }

    fn extra_ops(&self) -> &'static [&'static str] {
        &[hash::OP, manifest::OP]
    }

    fn is_beyond_the_text(&self, op: &str) -> bool {
        op == manifest::OP
    }

    fn needed_op(&self, case: &CodecCase) -> Option<&'static str> {
        if case.manifest.is_some() {
            return Some(manifest::OP);
        }
        (!case.hash_at.is_empty() || case.hash_comparison().is_some()).then_some(hash::OP)
    }

    fn judge_apart(
        &self,
        case: &CodecCase,
        implementation: &mut dyn Implementation,
    ) -> Option<Result<(), Stop>> {
        if let Some(wanted) = case.manifest {
            return Some(manifest::check(case, wanted, implementation));
        }
        let (other, equal) = case.hash_comparison()?;
        Some(hash::compare(case, other, equal, implementation))
    }

    fn prepare<'a>(
        &self,
        case: &'a CodecCase,
        implementation: &mut dyn Implementation,
    ) -> Result<Cow<'a, CodecCase>, Stop> {
        if case.hash_at.is_empty() {
            Ok(Cow::Borrowed(case))
        } else {
            hash::fill_in(case, implementation).map(Cow::Owned)
        }
    }

    fn request_fields(&self, case: &CodecCase) -> Map<String, Value> {
        type_fields(case)
    }

    fn same_value(&self, _case: &CodecCase, expected: &Value, actual: &Value) -> bool {
        values::same(expected, actual)
    }

    fn judge_written(
        &self,
        case: &CodecCase,
        allowed: &Allowed,
        read: Option<&[u8]>,
        written: &[u8],
    ) -> Result<Vec<Observation>, Box<Failure>> {
        written::judge(shared_codec(case).as_deref(), case, allowed, read, written)
    }

    fn follow_up(
        &self,
        case: &CodecCase,
        read: Option<&[u8]>,
        written: &[u8],
        choices: &[Observation],
        implementation: &mut dyn Implementation,
    ) -> Result<(), Stop> {
        hash::check_written(case, written, implementation)?;
        let forms = shared_codec(case)
            .map(|codec| open_forms(codec.types()))
            .unwrap_or_default();
        if read.is_none() && !forms.is_empty() && !forms.contains(&OpenForm::Refusable) {
            follow_up::read_back(self, case, written, implementation)?;
        }
        follow_up::write_again(self, case, written, choices, implementation)
    }

    fn excuses_refusal(
        &self,
        case: &CodecCase,
        op: &str,
        reason: &str,
        implementation: &mut dyn Implementation,
    ) -> Result<bool, Stop> {
        follow_up::refuse_each_fault(case, op, reason, implementation).map(|()| false)
    }

    fn bytes_for(&self, case: &CodecCase, value: &Value) -> Option<Vec<u8>> {
        // Ours would be bytes that a sound reader may refuse.
        let codec = shared_codec(case).filter(|codec| open_forms(codec.types()).is_empty())?;
        let body = codec.encode(&codec.from_json(value).ok()?).ok()?;
        // A stream needs the subject's hash. Those that are read show its writer too.
        on_wire(wire_of(case), body).filter(|_| wire_of(case) != Wire::Stream)
    }

    fn preamble(&self, case: &CodecCase) -> String {
        describe(case)
    }

    fn show(&self, case: &CodecCase, bytes: &[u8]) -> String {
        show(shared_codec(case).as_deref(), wire_of(case), bytes)
    }
}

fn layout_of(case: &CodecCase) -> u8 {
    case.layout.unwrap_or(1)
}

fn wire_of(case: &CodecCase) -> Wire {
    case.wire.unwrap_or_default()
}

fn type_fields(case: &CodecCase) -> Map<String, Value> {
    let published = case.schema.as_ref().map(|name| ("schema", json!(name)));
    let always = [
        ("source", json!(case.schema_source())),
        ("root", json!(case.root)),
        ("layout", json!(layout_of(case))),
        ("wire", json!(wire_of(case))),
    ];
    published
        .into_iter()
        .chain(always)
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// A failure that is the fault of `rule`, whatever the case is about.
fn broke(rule: &str, cause: &str, message: impl Into<String>) -> Box<Failure> {
    Box::new(Failure::under(rule, cause, message))
}

/// Blames the writer for a fault that `recode` showed. Layout 2 is one class, both ways.
fn of_writer(case: &CodecCase, mut failure: Box<Failure>) -> Box<Failure> {
    failure.class = (layout_of(case) == 1).then_some(wireproof_vectors::Class::Writer);
    failure
}
