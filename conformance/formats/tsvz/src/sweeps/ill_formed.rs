//! Each class of ill-formed UTF-8, in each lane and before each special byte.

use serde_json::json;
use wireproof_core::sweep::sizes::LANES;
use wireproof_core::sweep::sizes::letters;
use wireproof_core::sweep::utf8::ILL_FORMED;
use wireproof_core::sweep::{Pack, Reach};
use wireproof_vectors::{Bytes, Draft};

use super::{joined, spelt};
use crate::scenario::{Alternative, Cell, Expect, File, Pattern, Rows, Scenario, TextMatch};

/// Ill-formed bytes with what stands around them in a field: before, and after as stored and as read.
struct Field {
    class: &'static str,
    bytes: &'static [u8],
    before: String,
    after: (&'static str, &'static str),
}

fn fields(reach: Reach) -> Vec<Field> {
    let afters = [("", ""), ("z", "z"), ("<sep>z", "\tz"), ("€", "€")];
    let mut fields = Vec::new();
    for (index, &(class, bytes)) in ILL_FORMED.iter().enumerate() {
        for lane in LANES.filter(|lane| reach.pick(*lane < 9 || (lane + index) % 4 == 0, true)) {
            let field = |after| Field {
                class,
                bytes,
                before: letters(lane),
                after,
            };
            fields.extend(afters.map(field));
        }
    }
    fields
}

impl Field {
    fn label(&self) -> String {
        format!("{} after {} bytes", self.class, self.before.len())
    }

    /// It stands before the line feed in some rows, and before a delimiter in the others.
    fn line(&self, n: usize) -> Vec<u8> {
        let end = if n.is_multiple_of(3) {
            "\n"
        } else {
            "\tnext\n"
        };
        let start = format!("{n:07}\t{}", self.before);
        [
            start.as_bytes(),
            self.bytes,
            self.after.0.as_bytes(),
            end.as_bytes(),
        ]
        .concat()
    }

    fn row(n: usize, cell: Cell) -> Vec<Cell> {
        let next = if n.is_multiple_of(3) { "" } else { "next" };
        vec![format!("{n:07}").as_str().into(), cell, next.into()]
    }

    fn replaced(&self) -> Cell {
        let mended = String::from_utf8_lossy(self.bytes);
        format!("{}{mended}{}", self.before, self.after.1)
            .as_str()
            .into()
    }

    /// Whatever becomes of the bytes, the text around them stays.
    fn somehow(&self) -> Cell {
        Cell::Table(Pattern::Text(Box::new(TextMatch {
            begins: Some(self.before.as_str().into()),
            ends: Some(self.after.1.into()),
            ..TextMatch::default()
        })))
    }
}

fn log(fields: &[(usize, Field)]) -> Bytes {
    Bytes::from(&Vec::from_iter(fields.iter().flat_map(|(n, field)| field.line(*n)))[..])
}

fn rows(fields: &[(usize, Field)], cell: fn(&Field) -> Cell) -> Option<Rows> {
    Some(
        fields
            .iter()
            .map(|(n, field)| Field::row(*n, cell(field)))
            .collect(),
    )
}

pub(super) fn read(reach: Reach) -> Vec<Pack> {
    vec![Pack::of(fields(reach).into_iter().enumerate(), |fields| {
        let outcome = |name: &str, draft, expect| Alternative {
            name: Some(name.into()),
            draft,
            expect,
        };
        let printed = |cell| Expect {
            rows: rows(fields, cell),
            ..Expect::default()
        };
        let original = Some(Draft::Original);
        let scenario = Scenario {
            log: Some(File::Bytes(log(fields))),
            either: vec![
                outcome("replaced", None, printed(Field::replaced)),
                outcome(
                    "kept or mended otherwise",
                    original,
                    printed(Field::somehow),
                ),
                outcome("refused", original, Expect::status(1)),
            ],
            ..Scenario::default()
        };
        joined(fields[0].1.label(), scenario)
    })]
}

/// A tool may refuse or mend them. One refusal ends a batch, so a handler is sent each class alone.
pub(super) fn written(reach: Reach) -> Vec<Pack> {
    let batch = Pack::of(fields(reach).into_iter().enumerate(), |fields| {
        let set = json!({
            "op": ["set", "-"], "stdin": log(fields), "status": [0, 1, 2], "text": {"utf8": true},
        });
        let scenario = spelt(json!({"log": "a\t1\n", "steps": [set]}));
        joined(fields[0].1.label(), scenario)
    });
    let some = fields(reach).into_iter().enumerate().step_by(7);
    let singly = Pack::of(some, |fields| {
        let set = |(n, field): &(usize, Field)| {
            let request = Bytes::from(&[b"set\t", &field.line(*n)[..]].concat()[..]);
            json!({"send": request, "status": [0, 1, 2]})
        };
        let stop = json!({"send": "stop\n", "text": {"utf8": true}});
        let steps = Vec::from_iter(fields.iter().map(set).chain([stop]));
        joined(
            fields[0].1.label(),
            spelt(json!({"served": true, "steps": steps})),
        )
    });
    vec![batch, singly]
}
