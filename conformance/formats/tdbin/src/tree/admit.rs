//! Whether a body is one that a writer may produce for a tree.

use std::collections::BTreeSet;

use wireproof_tdbin::pointer::Pointer;

use super::data::DECIMAL_SIGN;
use super::objects::tag;
use super::{Data, Meaning, Object, Role, Slot, Struct};

/// An open point, and what a writer did there.
pub type Choice = (&'static str, &'static str);

/// The first place at which a body is not what a writer may produce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The word.
    pub word: usize,
    /// The broken rule.
    pub rule: &'static str,
    /// The kind of fault, in a few words.
    pub cause: &'static str,
    /// What is wrong with that word.
    pub message: String,
}

impl Slot {
    /// Holds a bare body against this message, and returns the choices that it shows.
    pub fn admits(&self, body: &[u8]) -> Result<BTreeSet<Choice>, Mismatch> {
        let mut check = Check {
            body,
            free: 1,
            choices: BTreeSet::new(),
        };
        check.slot(self, 0)?;
        if body.len() > 8 * check.free {
            let message = format!(
                "{} byte(s) follow the last object",
                body.len() - 8 * check.free
            );
            return Err(Mismatch {
                word: check.free,
                rule: "TDBIN-ENC-ORDER",
                cause: "wrote unreached words",
                message,
            });
        }
        Ok(check.choices)
    }
}

struct Check<'a> {
    body: &'a [u8],
    /// The word at which the next object has to start.
    free: usize,
    choices: BTreeSet<Choice>,
}

impl Check<'_> {
    fn bytes(&self, start: usize, words: usize) -> Result<&[u8], Mismatch> {
        self.body
            .get(8 * start..8 * (start + words))
            .ok_or_else(|| Mismatch {
                word: self.body.len() / 8,
                rule: "TDBIN-MSG-BARE",
                cause: "wrote a short body",
                message: "the body ends before its objects do".into(),
            })
    }

    fn word(&self, at: usize) -> Result<u64, Mismatch> {
        Ok(self
            .bytes(at, 1)?
            .iter()
            .rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    fn slot(&mut self, slot: &Slot, at: usize) -> Result<(), Mismatch> {
        let found = Pointer::from_word(self.word(at)?);
        if let Some(point) = slot.or_null {
            let null = found == Pointer::Null;
            self.choices
                .insert((point, if null { "writes null" } else { "writes it out" }));
            if null {
                return Ok(());
            }
        }
        let start = self.free;
        self.pointer(slot, at, found)?;
        self.free += slot.object.words();
        match &slot.object {
            Object::Null | Object::Raw(_) => Ok(()),
            Object::Struct(only) => self.structure(only, start, slot.role),
            Object::Flat(.., data) => self.data(data, start, slot.role),
            Object::Pointers(slots) => self.slots(slots, start),
            Object::Composite(size, items) => {
                if self.word(start)? != tag(*size, items.len()) {
                    let message =
                        format!("the tag should give {} element(s) of {size}", items.len());
                    return Err(Mismatch {
                        word: start,
                        rule: "TDBIN-LIST-COMPOSITE",
                        cause: "wrote a wrong tag",
                        message,
                    });
                }
                let mut placed = items.iter().enumerate();
                placed.try_for_each(|(index, item)| {
                    self.structure(item, start + 1 + index * size.words(), slot.role)
                })
            }
        }
    }

    fn pointer(&mut self, slot: &Slot, at: usize, found: Pointer) -> Result<(), Mismatch> {
        let wanted = slot.object.pointer((self.free - at - 1) as i32);
        let same_but_for_offset =
            |a: Pointer, b: Pointer| (a.to_word() ^ b.to_word()) & !0xffff_fffc == 0;
        let (rule, cause) = match (wanted, found) {
            (
                Pointer::Struct { size, .. },
                Pointer::Struct {
                    offset,
                    size: found,
                },
            ) if size == found && size.words() == 0 => {
                if (0..=self.body.len() as i64 / 8).contains(&(at as i64 + 1 + i64::from(offset))) {
                    let seen = if offset == -1 {
                        "writes offset -1"
                    } else {
                        "writes another offset"
                    };
                    self.choices.insert(("tdbin-zero-sized-struct", seen));
                    return Ok(());
                }
                ("TDBIN-SAFE-BOUNDS", "wrote a wrong pointer")
            }
            _ if wanted == found => return Ok(()),
            (Pointer::Null, _) => (slot.role.rule(), "wrote a pointer where null belongs"),
            (_, Pointer::Null) => (slot.role.rule(), "wrote null where a pointer belongs"),
            _ if same_but_for_offset(wanted, found) => {
                ("TDBIN-ENC-ORDER", "wrote an object out of place")
            }
            _ => (slot.role.rule(), "wrote a wrong pointer"),
        };
        let message = format!(
            "it is {}, and should be {}",
            describe(found, at),
            describe(wanted, at)
        );
        Err(Mismatch {
            word: at,
            rule,
            cause,
            message,
        })
    }

    fn structure(&mut self, wanted: &Struct, start: usize, role: Role) -> Result<(), Mismatch> {
        self.data(&wanted.data, start, role)?;
        self.slots(&wanted.slots, start + wanted.data.bytes.len() / 8)
    }

    fn slots(&mut self, slots: &[Slot], start: usize) -> Result<(), Mismatch> {
        slots
            .iter()
            .zip(start..)
            .try_for_each(|(slot, at)| self.slot(slot, at))
    }

    fn data(&mut self, wanted: &Data, start: usize, role: Role) -> Result<(), Mismatch> {
        let bytes = self.bytes(start, wanted.bytes.len().div_ceil(8))?.to_vec();
        let mut found = Data {
            bytes,
            marks: Vec::new(),
        };
        self.excuse_choices(wanted, &mut found);
        let padded = wanted.bytes.iter().chain(std::iter::repeat(&0));
        let mut differences = found
            .bytes
            .iter()
            .zip(padded)
            .map(|(found, wanted)| found ^ wanted)
            .enumerate();
        let Some((byte, bits)) = differences.find(|&(_, bits)| bits != 0) else {
            return Ok(());
        };
        let bit = 8 * byte + bits.trailing_zeros() as usize;
        let (rule, cause, problem) = match wanted.mark_at(bit).map(|mark| mark.meaning) {
            None => (
                "TDBIN-ENC-ZERO",
                "wrote non-zero padding",
                "is padding, and should be 0",
            ),
            Some(Meaning::Absent) => {
                let rule = if role == Role::Column {
                    "TDBIN-COL-VALIDITY"
                } else {
                    "TDBIN-PRIM-OPTION"
                };
                (
                    rule,
                    "wrote a value for None",
                    "belongs to an absent value, and should be 0",
                )
            }
            Some(_) => (role.rule(), "wrote wrong bits", "is wrong"),
        };
        Err(Mismatch {
            word: start + bit / 64,
            rule,
            cause,
            message: format!("bit {} {problem}", bit % 64),
        })
    }

    /// Replaces each legal spelling in `found` by the one in `wanted`.
    fn excuse_choices(&mut self, wanted: &Data, found: &mut Data) {
        for mark in &wanted.marks {
            let bits = |data: &Data| data.get(mark.offset, mark.width);
            let choice = match mark.meaning {
                Meaning::Nan if f64::from_bits(bits(found) as u64).is_nan() => {
                    ("tdbin-nan-bits", "writes a NaN")
                }
                Meaning::NegativeZero if bits(found) == bits(wanted) => {
                    ("tdbin-decimal-negative-zero", "keeps the sign")
                }
                Meaning::NegativeZero if bits(found) ^ bits(wanted) == 1 << DECIMAL_SIGN => {
                    ("tdbin-decimal-negative-zero", "drops the sign")
                }
                Meaning::UnusedFloor if bits(found) == 0 => {
                    ("tdbin-single-value-floor", "writes 0")
                }
                Meaning::UnusedFloor => ("tdbin-single-value-floor", "writes another floor"),
                _ => continue,
            };
            self.choices.insert(choice);
            found.set(mark.offset, mark.width, bits(wanted));
        }
    }
}

fn describe(pointer: Pointer, at: usize) -> String {
    let target = |offset: i32| at as i64 + 1 + i64::from(offset);
    match pointer {
        Pointer::Null => "null".into(),
        Pointer::Struct { offset, size } => {
            format!("a struct of {size} at word {}", target(offset))
        }
        Pointer::List {
            offset,
            element,
            count,
        } => format!(
            "a {element} list of count {count} at word {}",
            target(offset)
        ),
        Pointer::Reserved(_) => "of a reserved kind".into(),
    }
}
