//! The layout manifest and its hash.
//!
//! The specification lists the facts that a manifest holds and leaves its syntax open. Ours is one
//! line of `;`-separated entries:
//!
//! ```text
//! wireproof-tdbin/1;layout=1;T0=record/1/1{0:Int@b0+64,1:List<T1>@p0~byte};T1=enum/1{0|1}
//! ```

use std::collections::HashMap;
use std::fmt::Write;

use crate::compat;
use crate::error::{Code, Error, Result};
use crate::layout::{Field, Kind, Layout, ListForm, Place, TypeId, Types};
use crate::syntax::Schema;

const FAMILY: &str = "wireproof-tdbin/";
const VERSION: &str = "1";

/// FNV-1a, 64 bits.
pub fn fnv1a(bytes: &[u8]) -> u64 {
    // [TDBIN-SCHEMA-HASH]
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The manifest of `types`.
pub fn render(types: &Types) -> String {
    let text = format!("{FAMILY}{VERSION};layout={}", types.layout().number());
    let mut renderer = Renderer {
        types,
        text,
        order: Vec::new(),
        numbers: HashMap::new(),
    };
    // [TDBIN-SCHEMA-CANON] Types are numbered as ordinals reach them, so names and order in the
    // source play no part.
    renderer.number(types.root());
    let mut next = 0;
    while let Some(&id) = renderer.order.get(next) {
        renderer.entry(next, id);
        next += 1;
    }
    renderer.text
}

struct Renderer<'a> {
    types: &'a Types,
    text: String,
    order: Vec<TypeId>,
    numbers: HashMap<TypeId, usize>,
}

impl Renderer<'_> {
    fn put(&mut self, text: impl std::fmt::Display) {
        write!(self.text, "{text}").expect("a string takes any text");
    }

    fn number(&mut self, id: TypeId) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.order.push(id);
            self.order.len() - 1
        })
    }

    fn entry(&mut self, number: usize, id: TypeId) {
        let layout = self.types.structure(id);
        let (width, data, slots) = (layout.discriminant, layout.size.data, layout.size.pointers);
        match self.types[id].kind {
            Kind::Record(_) => self.put(format_args!(";T{number}=record/{data}/{slots}{{")),
            Kind::Enum(_) => self.put(format_args!(";T{number}=enum/{width}{{")),
            _ => self.put(format_args!(";T{number}=union/{width}/{data}/{slots}{{")),
        }
        for (ordinal, variant) in layout.variants.iter().enumerate() {
            if width > 0 {
                self.put(format_args!(
                    "{}{ordinal}",
                    if ordinal > 0 { "|" } else { "" }
                ));
            }
            let bracketed = width > 0 && !variant.fields.is_empty();
            self.put(if bracketed { "(" } else { "" });
            for (ordinal, field) in variant.fields.iter().enumerate() {
                self.put(format_args!(
                    "{}{ordinal}:",
                    if ordinal > 0 { "," } else { "" }
                ));
                self.field(field);
            }
            self.put(if bracketed { ")" } else { "" });
        }
        self.put("}");
    }

    fn field(&mut self, field: &Field) {
        let types = self.types;
        let (mut core, mut wrappers, mut forms) = (field.ty, 0, Vec::new());
        while let Kind::List(inner, _) | Kind::Option(inner) = types[core].kind {
            match types[core].kind {
                Kind::List(_, form) => {
                    self.put("List<");
                    forms.push(form_name(form));
                }
                _ => self.put("Option<"),
            }
            (core, wrappers) = (inner, wrappers + 1);
        }
        match types[core].as_struct() {
            Some(_) => {
                let number = self.number(core);
                self.put(format_args!("T{number}"));
            }
            None => self.put(&types[core].name),
        }
        self.put(">".repeat(wrappers));
        match field.place {
            Place::Data {
                presence: None,
                offset,
                width,
            } => self.put(format_args!("@b{offset}+{width}")),
            Place::Data {
                presence: Some(bit),
                offset,
                width,
            } => {
                self.put(format_args!("@b{bit}?b{offset}+{width}"));
            }
            Place::Slot(slot) => self.put(format_args!("@p{slot}")),
            Place::VarColumn(slot) => self.put(format_args!("@p{slot}+2")),
        }
        forms.extend(match types[core].kind {
            Kind::DateTime => Some("micros"),
            Kind::Uuid => Some("textorder"),
            Kind::Decimal => Some("m96s8n8"),
            _ => None,
        });
        forms
            .iter()
            .for_each(|form| self.put(format_args!("~{form}")));
    }
}

fn form_name(form: ListForm) -> &'static str {
    match form {
        ListForm::Scalars(element) => {
            ["void", "bit", "byte", "u16", "u32", "word"][element as usize]
        }
        ListForm::Pointers => "pointer",
        ListForm::Structs | ListForm::Cells(..) => "composite",
        ListForm::Delta => "delta",
        ListForm::Var => "var",
        ListForm::Group => "group",
    }
}

/// The manifest in a file, if it is in our syntax. A byte-order mark and blank space around it,
/// which editors add, are no part of it.
pub fn ours(file: &[u8]) -> Option<&str> {
    let text = str::from_utf8(file)
        .ok()?
        .trim_start_matches('\u{feff}')
        .trim();
    text.starts_with(FAMILY).then_some(text)
}

/// Rebuilds the types that a manifest in our syntax describes. They are named `T0`, `T1` and so on,
/// and their fields and variants `_0`, `_1`.
pub fn parse(manifest: &str) -> Result<Types> {
    let refuse = |message| Error::at_path(Code::BadManifest, "the manifest", message);
    let entries = (manifest.strip_prefix(FAMILY))
        .and_then(|rest| rest.strip_prefix(VERSION)?.strip_prefix(";layout="))
        .ok_or_else(|| refuse("it is not in version 1 of this tool's syntax"))?;
    let rebuild = || {
        let (layout, entries) = entries.split_once(';')?;
        let source: String = entries.split(';').map(declaration).collect::<Option<_>>()?;
        let layout = Layout::from_number(layout.parse().ok()?)?;
        Types::new(&Schema::parse(&source).ok()?, "T0", layout).ok()
    };
    // The places follow from the types, so rendering them again checks every one.
    rebuild()
        .filter(|types| render(types) == manifest)
        .ok_or_else(|| refuse("it was edited or cut short: no schema has this layout"))
}

/// An entry as a declaration in the schema language.
fn declaration(entry: &str) -> Option<String> {
    let fields = |text: &str| -> String {
        let typed = text
            .split_terminator(',')
            .filter_map(|field| field.split('@').next());
        typed.map(|field| format!("_{field},")).collect()
    };
    let (name, rest) = entry.split_once('=')?;
    let (class, body) = rest.strip_suffix('}')?.split_once('{')?;
    if class.starts_with("record") {
        return Some(format!("type {name} {{{}}}\n", fields(body)));
    }
    let variants = body
        .split('|')
        .map(|variant| match variant.split_once('(') {
            Some((ordinal, payload)) => format!("_{ordinal} {{{}}},", fields(payload)),
            None => format!("_{variant},"),
        });
    Some(format!(
        "union {name} {{{}}}\n",
        variants.collect::<String>()
    ))
}

/// The hash of a frozen manifest, once `current` is known to keep all its facts.
pub(crate) fn frozen_hash(file: &[u8], current: &Types) -> Result<u64> {
    let Some(manifest) = ours(file) else {
        return Ok(fnv1a(file));
    };
    let changes = compat::compare(&parse(manifest)?, current);
    // [TDBIN-SCHEMA-HASH] A release that only appends keeps the hash; any other must not.
    match changes.into_iter().find(|change| change.breaking) {
        None => Ok(fnv1a(manifest.as_bytes())),
        Some(change) => {
            let message = format_args!("{}, which breaks the frozen manifest", change.description);
            Err(Error::at_path(Code::BreakingChange, &change.place, message).under(change.rule))
        }
    }
}
