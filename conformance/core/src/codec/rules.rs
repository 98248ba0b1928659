//! What a format adds to the judging of a codec.

use std::borrow::Cow;

use serde_json::{Map, Value};
use wireproof_vectors::codec::{Allowed, CodecCase};

use crate::{Failure, Implementation, Observation, Stop, visible};

/// What is particular to one format in judging a codec.
pub trait CodecRules: Send + Sync {
    /// A case with `input` and `value` that any working adapter answers at once.
    fn trivial(&self) -> CodecCase;

    /// What a request of this case needs beside its op, and a subject may lack as a whole. Each list
    /// runs from the general to the particular, so that lacking one means lacking those after it.
    fn capabilities(&self, _case: &CodecCase) -> Vec<Vec<String>> {
        Vec::new()
    }

    /// Cases without content that between them use each capability of this one in every company.
    fn shapes(&self, _case: &CodecCase) -> Vec<CodecCase> {
        vec![self.trivial()]
    }

    /// One of those shapes with its plainest valid `input` and `value`, if it has any.
    fn plainest(&self, shape: CodecCase) -> Option<CodecCase> {
        Some(shape)
    }

    /// Ops that this format adds to the protocol.
    fn extra_ops(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether this extra op shows what the text lets a codec keep to itself. `--require all` then
    /// leaves it out.
    fn is_beyond_the_text(&self, _op: &str) -> bool {
        false
    }

    /// The extra op without which this case cannot be put.
    fn needed_op(&self, _case: &CodecCase) -> Option<&'static str> {
        None
    }

    /// Judges a case that is about the extra ops alone; `None` for any other case.
    fn judge_apart(
        &self,
        _case: &CodecCase,
        _implementation: &mut dyn Implementation,
    ) -> Option<Result<(), Stop>> {
        None
    }

    /// Fits a case to this subject, which it may question first.
    fn prepare<'a>(
        &self,
        case: &'a CodecCase,
        _implementation: &mut dyn Implementation,
    ) -> Result<Cow<'a, CodecCase>, Stop> {
        Ok(Cow::Borrowed(case))
    }

    /// What each request of a case carries beside its `hex` or `value`.
    fn request_fields(&self, _case: &CodecCase) -> Map<String, Value> {
        Map::new()
    }

    /// Whether a decoded value is a right spelling of the expected one.
    fn same_value(&self, case: &CodecCase, expected: &Value, actual: &Value) -> bool;

    /// Whether `written` is a legal encoding for the `allowed` outcome, and the choices that it shows.
    ///
    /// The outcome may lack a value: any will do then, unless the case is `unprintable`, where it is
    /// that of `read`, the bytes that were recoded.
    fn judge_written(
        &self,
        case: &CodecCase,
        allowed: &Allowed,
        read: Option<&[u8]>,
        written: &[u8],
    ) -> Result<Vec<Observation>, Box<Failure>>;

    /// Checks what one answer cannot show, once `written` has passed with these `choices`.
    fn follow_up(
        &self,
        _case: &CodecCase,
        _read: Option<&[u8]>,
        _written: &[u8],
        _choices: &[Observation],
        _implementation: &mut dyn Implementation,
    ) -> Result<(), Stop> {
        Ok(())
    }

    /// Looks into a refusal by `op`, with further requests if need be. It gives whether the refusal
    /// is right although no outcome of the case is one, or else any fault that they show.
    fn excuses_refusal(
        &self,
        _case: &CodecCase,
        _op: &str,
        _reason: &str,
        _implementation: &mut dyn Implementation,
    ) -> Result<bool, Stop> {
        Ok(false)
    }

    /// Bytes that hold the value, so that a write case can be put to an adapter through `recode`.
    fn bytes_for(&self, case: &CodecCase, value: &Value) -> Option<Vec<u8>>;

    /// Lines that a person needs to see above the input of a failure.
    fn preamble(&self, _case: &CodecCase) -> String {
        String::new()
    }

    /// Bytes as a person should see them in a failure.
    fn show(&self, _case: &CodecCase, bytes: &[u8]) -> String {
        visible::bytes(bytes)
    }
}
