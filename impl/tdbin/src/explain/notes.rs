//! What each word means.

use std::ops::Range;

use crate::body::{self, Body, ListAt, Slots, StructAt};
use crate::delta::{self, Block};
use crate::json::uuid_text;
use crate::layout::{Kind, ListForm, Place, TypeId, Types};
use crate::pointer::{Element, Pointer};
use crate::{Decimal, Object, Role};

/// The most values that are spelled out for one word.
const VALUES_SHOWN: usize = 8;

/// The meanings of some words of a body.
pub(super) struct Notes<'a> {
    /// Ascending.
    shown: &'a [usize],
    notes: Vec<Option<String>>,
}

impl<'a> Notes<'a> {
    pub fn new(shown: &'a [usize]) -> Self {
        Self {
            shown,
            notes: vec![None; shown.len()],
        }
    }

    pub fn add(&mut self, types: Option<&Types>, body: Body<'_>, object: Object) {
        let first = self.shown.partition_point(|&at| at < object.start);
        let end = self
            .shown
            .partition_point(|&at| at < object.start + object.words);
        for index in first..end {
            let at = self.shown[index];
            match &mut self.notes[index] {
                Some(note) if !note.ends_with(SHARED) => note.push_str(SHARED),
                Some(_) => {}
                note => {
                    *note = Some(
                        Describer {
                            types,
                            body,
                            object,
                        }
                        .word(at),
                    )
                }
            }
        }
    }

    pub fn root(&mut self, body: Body<'_>) {
        if self.shown.first() == Some(&0) {
            self.notes[0] = Some(format!("root: {}", pointer(body, 0)));
        }
    }

    pub fn finish(self) -> impl Iterator<Item = String> {
        self.notes
            .into_iter()
            .map(|note| note.unwrap_or_else(|| "not reached".to_owned()))
    }
}

const SHARED: &str = " (reached again)";

fn pointer(body: Body<'_>, at: usize) -> String {
    match body.pointer(Slots::one(at)) {
        Pointer::Null => "null".to_owned(),
        Pointer::Struct { offset, size } => {
            format!("struct at word {}, {size}", body::target(at, offset))
        }
        Pointer::List {
            offset,
            element,
            count,
        } => {
            let unit = if element == Element::Composite {
                "word(s) after the tag"
            } else {
                "element(s)"
            };
            format!(
                "{element} list at word {}, {count} {unit}",
                body::target(at, offset)
            )
        }
        Pointer::Reserved(word) => format!("pointer of reserved kind {}", word & 3),
    }
}

/// Describes the words of an object that is in bounds, but may be unsound in any other way.
struct Describer<'a> {
    types: Option<&'a Types>,
    body: Body<'a>,
    object: Object,
}

impl Describer<'_> {
    fn word(&self, at: usize) -> String {
        let slot = Slots::one(self.object.pointer);
        match (self.body.pointer(slot), self.types, self.object.role) {
            (Pointer::List { .. }, ..) => self.list_word(self.body.list(slot), at),
            (_, Some(types), Role::Struct(ty)) => {
                self.struct_word(types, ty, "", self.body.structure(slot), at)
            }
            (_, Some(types), Role::Group(ty)) => {
                self.group_word(types, ty, self.body.structure(slot), at)
            }
            _ => self.unknown_word("", self.body.structure(slot), at),
        }
    }

    fn unknown_word(&self, prefix: &str, of: StructAt, at: usize) -> String {
        match at.checked_sub(of.slots().start) {
            Some(slot) => format!("{prefix}slot {slot}: {}", pointer(self.body, at)),
            None => format!(
                "{prefix}data word {}: {}",
                at - of.start,
                self.body.word(at) as i64
            ),
        }
    }

    /// `index` is empty, or says which element of a list the struct is.
    fn struct_word(
        &self,
        types: &Types,
        ty: TypeId,
        index: &str,
        of: StructAt,
        at: usize,
    ) -> String {
        let layout = types.structure(ty);
        let ordinal = self.body.field(of, 0, layout.discriminant) as usize;
        let mut owner = format!("{}{index}", types[ty].name);
        let Some(variant) = layout.variants.get(ordinal) else {
            return self.unknown_word(&format!("{owner}, unknown variant {ordinal}, "), of, at);
        };
        if layout.discriminant > 0 {
            owner = format!("{owner}.{}", variant.name);
        }
        if let Some(slot) = at.checked_sub(of.slots().start) {
            let name = variant.fields.iter().find_map(|field| match field.place {
                Place::Slot(it) if it == slot => Some(format!(".{}", field.name)),
                Place::VarColumn(it) if it == slot => Some(format!(".{} lengths", field.name)),
                Place::VarColumn(it) if it + 1 == slot => Some(format!(".{} bytes", field.name)),
                _ => None,
            });
            let unused = if slot < layout.size.pointers.into() {
                "dead"
            } else {
                "unknown"
            };
            let name = name.unwrap_or_else(|| format!(", {unused} slot {slot}"));
            return format!("{owner}{name}: {}", pointer(self.body, at));
        }
        let word = at - of.start;
        let discriminant =
            (layout.discriminant > 0 && word == 0).then(|| format!("ordinal {ordinal}"));
        let fields = variant.fields.iter().filter_map(|field| {
            Some(format!(
                "{}{}",
                field.name,
                self.data(types, field.ty, field.place, of, word)?
            ))
        });
        let parts = some_of(discriminant.into_iter().chain(fields));
        format!(
            "{owner}: {}",
            if parts.is_empty() { "no field" } else { &parts }
        )
    }

    /// What word `word` of a struct holds of one field, to follow the field's name.
    fn data(
        &self,
        types: &Types,
        ty: TypeId,
        place: Place,
        of: StructAt,
        word: usize,
    ) -> Option<String> {
        let Place::Data {
            presence,
            offset,
            width,
        } = place
        else {
            return None;
        };
        let holds = |bit: u32| bit as usize / 64 == word;
        let absent = presence.is_some_and(|bit| self.body.field(of, bit, 1) == 0);
        if width > 0 && holds(offset) {
            let value = || {
                scalar(
                    types,
                    types.required(ty),
                    self.body.field(of, offset, width),
                )
            };
            Some(format!(
                " = {}",
                if absent { "None".to_owned() } else { value() }
            ))
        } else if width == 128 && holds(offset + 64) {
            Some(", second half".to_owned())
        } else {
            presence
                .is_some_and(holds)
                .then(|| if absent { " is absent" } else { " is present" }.to_owned())
        }
    }

    fn group_word(&self, types: &Types, ty: TypeId, of: StructAt, at: usize) -> String {
        let owner = format!("{} group", types[ty].name);
        match at.checked_sub(of.slots().start) {
            None if at == of.start => format!("{owner}: {} row(s)", self.body.word(at)),
            slot => match slot.and_then(|slot| group_column(types, ty, slot)) {
                Some(column) => format!("{owner}, {column}: {}", pointer(self.body, at)),
                None => self.unknown_word(&format!("{owner}, unknown "), of, at),
            },
        }
    }

    fn list_word(&self, list: ListAt, at: usize) -> String {
        let Some(word) = at.checked_sub(list.start) else {
            return format!("tag: {} element(s), each {}", list.len, list.stride);
        };
        let typed = self.types.and_then(|types| match self.object.role {
            Role::Column(ty) => Some((types, ty, None)),
            Role::List(ty) => match types[ty].kind {
                Kind::List(item, form) => Some((types, item, Some(form))),
                _ => None,
            },
            _ => None,
        });
        match list.element {
            Element::Pointer => format!("[{word}]: {}", pointer(self.body, at)),
            Element::Composite => self.element_word(typed, list, at),
            element => {
                let per_word = 64 / element.bits() as usize;
                self.scalars(
                    typed.map(|it| (it.0, it.1)),
                    list,
                    word * per_word..list.len.min((word + 1) * per_word),
                )
            }
        }
    }

    fn element_word(
        &self,
        typed: Option<(&Types, TypeId, Option<ListForm>)>,
        list: ListAt,
        at: usize,
    ) -> String {
        let row = (at - list.start) / list.stride.words();
        let (of, index) = (list.structure(row), format!("[{row}]"));
        let cell = |types, ty, place| {
            self.data(types, ty, place, of, at - of.start)
                .filter(|_| at < of.slots().start)
        };
        let value = match typed {
            Some((types, ty, Some(ListForm::Structs))) => {
                return self.struct_word(types, ty, &index, of, at);
            }
            Some((types, ty, Some(ListForm::Cells(_, place)))) => cell(types, ty, place),
            Some((types, ty, _)) => cell(types, ty, Place::WIDE_CELL),
            None => None,
        };
        value.map_or_else(
            || self.unknown_word(&format!("{index} "), of, at),
            |it| format!("{index}{it}"),
        )
    }

    fn scalars(&self, typed: Option<(&Types, TypeId)>, list: ListAt, rows: Range<usize>) -> String {
        let values = rows.clone().map(|row| self.body.scalar(list, row));
        let label = match self.object.role {
            Role::Text => "text",
            Role::Delta => return self.delta_word(list, rows.start),
            Role::Validity => "validity",
            Role::Lengths => "lengths",
            _ if typed.is_none() && list.element == Element::Byte => "bytes",
            _ => "elements",
        };
        let content = match (list.element, typed) {
            (Element::Bit, _) => values.map(|bit| if bit == 1 { '1' } else { '0' }).collect(),
            (_, Some((types, ty))) => some_of(values.map(|bits| scalar(types, ty, bits))),
            (Element::Byte, None) => quoted(&self.body.bytes(list)[rows.clone()]),
            (_, None) => some_of(values.map(|bits| (bits as i64).to_string())),
        };
        format!("{label} {}..{}: {content}", rows.start, rows.end)
    }

    fn delta_word(&self, list: ListAt, byte: usize) -> String {
        let entries = if list.len > delta::HEADER {
            ", then entries"
        } else {
            ""
        };
        match (Block::parse(self.body.bytes(list)), byte) {
            (Err(reason), _) => reason.to_owned(),
            (Ok(block), 0) => format!(
                "delta block: {} value(s), the first {}",
                block.count, block.first
            ),
            (Ok(block), 8) => format!("delta block: floor {}", block.floor),
            (Ok(block), 16) => format!("delta block: width {}{entries}", block.width),
            _ => "delta block: entries".to_owned(),
        }
    }
}

/// Names the column in `slot` of a group of `ty`.
fn group_column(types: &Types, ty: TypeId, slot: usize) -> Option<String> {
    let Some(layout) = types[ty].as_struct() else {
        return ["lengths", "bytes"].get(slot).map(|&it| it.into());
    };
    if layout.discriminant > 0 && slot == 0 {
        return Some("ordinals".to_owned());
    }
    let mut fields = layout
        .variants
        .iter()
        .flat_map(|it| it.fields.iter().map(move |field| (it, field)));
    let (variant, field) =
        fields.find(|(_, it)| (it.column..it.column + types[it.ty].columns).contains(&slot))?;
    let (mut ty, mut index) = (field.ty, slot - field.column);
    while let (Kind::List(inner, _) | Kind::Option(inner), 1..) = (&types[ty].kind, index) {
        (ty, index) = (*inner, index - 1);
    }
    let part = match (&types[ty].kind, index) {
        (Kind::Option(_), _) => " validity",
        (Kind::List(..) | Kind::String | Kind::Bytes, 0) => " lengths",
        (Kind::String | Kind::Bytes, _) => " bytes",
        _ => "",
    };
    let dot = if variant.name.is_empty() { "" } else { "." };
    Some(format!("{}{dot}{}{part}", variant.name, field.name))
}

fn scalar(types: &Types, ty: TypeId, bits: u128) -> String {
    match &types[ty].kind {
        Kind::Bool => (bits == 1).to_string(),
        Kind::Float => format!("{:?}", f64::from_bits(bits as u64)),
        Kind::Uuid => uuid_text(&bits.to_le_bytes()),
        Kind::Decimal => {
            Decimal::from_bits(bits).map_or("no decimal".to_owned(), |it| it.to_string())
        }
        Kind::Enum(union) | Kind::Union(union) => match union.variants.get(bits as usize) {
            Some(variant) => variant.name.clone(),
            None => format!("unknown variant {bits}"),
        },
        _ => (bits as i64).to_string(),
    }
}

/// Bytes as text. A character that is split between two words shows as its bytes.
fn quoted(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks().map(|it| {
        format!(
            "{}{}",
            it.valid().escape_debug(),
            it.invalid().escape_ascii()
        )
    });
    format!("\"{}\"", chunks.collect::<String>())
}

fn some_of(mut parts: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = parts.by_ref().take(VALUES_SHOWN).collect();
    shown.extend(parts.next().map(|_| "...".to_owned()));
    shown.join(", ")
}
