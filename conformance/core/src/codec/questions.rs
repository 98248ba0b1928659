//! Which requests a case becomes, given the ops that an adapter offers.

use serde_json::{Map, Value};
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::{CodecCase, Member};

use super::CodecRules;
use crate::request::hex_of;
use crate::{Implementation, visible};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Decode,
    Check,
    Recode,
    Encode,
}

impl Op {
    /// `decode` leads because its failures say the most.
    pub(super) const ALL: [Self; 4] = [Self::Decode, Self::Check, Self::Recode, Self::Encode];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Decode => "decode",
            Self::Check => "check",
            Self::Recode => "recode",
            Self::Encode => "encode",
        }
    }

    pub(super) fn offered(implementation: &dyn Implementation) -> Vec<Self> {
        Self::ALL
            .into_iter()
            .filter(|op| implementation.offers(op.name()))
            .collect()
    }

    /// Whether the case is written for this op.
    pub(super) fn suits(self, case: &CodecCase) -> bool {
        match self {
            Self::Decode => case.input.is_some() && !case.unprintable,
            Self::Check | Self::Recode => case.input.is_some(),
            Self::Encode => case.input.is_none() || case.both_ways,
        }
    }
}

/// One request.
pub(super) struct Question<'a> {
    pub(super) op: Op,
    /// The bytes to read; without them the case's value is written.
    pub(super) input: Option<&'a [u8]>,
}

impl Question<'_> {
    pub(super) fn fields(&self, rules: &dyn CodecRules, case: &CodecCase) -> Map<String, Value> {
        let mut fields = rules.request_fields(case);
        match self.input {
            Some(input) => fields.insert("hex".into(), hex_of(input).into()),
            None => fields.insert("value".into(), case.json().into()),
        };
        fields
    }

    /// The request that puts a case with one input and a value through any op.
    pub(super) fn plain_fields(
        op: Op,
        rules: &dyn CodecRules,
        case: &CodecCase,
    ) -> Map<String, Value> {
        let input = case.input.as_ref().map(Bytes::to_vec);
        let input = input.as_deref().filter(|_| op != Op::Encode);
        Question { op, input }.fields(rules, case)
    }

    pub(super) fn show(&self, rules: &dyn CodecRules, case: &CodecCase) -> String {
        match self.input {
            Some(input) => rules.show(case, input),
            None => show_value(&case.json().into()),
        }
    }
}

/// A value laid out for a line diff, with its keys sorted and its strings made visible.
pub fn show_value(value: &Value) -> String {
    const MOST_LINES: usize = 2000;
    const MOST_CHARACTERS: usize = 400;
    let mut value = value.clone();
    value.sort_all_objects();
    let shown = visible::shorten(&format!("{value:#}"), MOST_LINES);
    let line = |line: &str| {
        if line.len() > MOST_CHARACTERS {
            visible::line(line.as_bytes())
        } else {
            visible::text_line(line)
        }
    };
    shown.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Leaves out of a default run the op that says least, where the others are likely to say the same
/// and the requests are many or large. `turn` counts the members of a family or sweep.
pub(super) fn spare(ops: &mut Vec<Op>, case: &CodecCase, member: &Member, turn: usize) {
    const LARGE: usize = 128 << 10;
    let is_large = member.input.len() > LARGE;
    if case.reject && ops.len() > 1 && (is_large || !turn.is_multiple_of(8)) {
        ops.retain(|&op| op != Op::Recode);
    } else if is_large && case.value.is_some() && ops.contains(&Op::Decode) {
        ops.retain(|&op| op != Op::Check);
    }
}

/// Each input of a case with the ops to put it through. No input stands for the case's value.
pub(super) fn plan<'a>(
    rules: &dyn CodecRules,
    case: &'a CodecCase,
    offered: &[Op],
) -> impl Iterator<Item = (Option<Member>, Vec<Op>)> + use<'a> {
    let reads: Vec<Op> = offered
        .iter()
        .copied()
        .filter(|&op| op != Op::Encode && op.suits(case))
        .collect();
    let only_way = reads.is_empty() && case.value.is_some() && case.either.is_empty();
    let write = if offered.contains(&Op::Encode) {
        (Op::Encode.suits(case) || only_way).then(|| (None, vec![Op::Encode]))
    } else if offered.contains(&Op::Recode) && case.input.is_none() && !case.reject {
        let bytes = case
            .output
            .as_ref()
            .map(Bytes::to_vec)
            .or_else(|| rules.bytes_for(case, &case.json()?));
        bytes.map(|input| (Some(Member { label: None, input }), vec![Op::Recode]))
    } else {
        None
    };
    let members = (!reads.is_empty())
        .then(|| case.members())
        .into_iter()
        .flatten();
    members
        .map(move |member| (Some(member), reads.clone()))
        .chain(write)
}
