//! Reads JSON text by its type, in one pass and with no tree in between.

use std::fmt::{self, Display};

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::refusal::{self, Misfit, excerpt};
use super::{MAX_NESTING, is_option, scalars};
use crate::Wire;
use crate::arena::{Arena, Cell};
use crate::error::{Code, Error};
use crate::layout::{Kind, Struct, TypeId, Types, Variant};

/// Is given each message as soon as it has been read.
type Take<'a> = &'a mut dyn FnMut(&Arena, Cell) -> crate::Result<()>;

/// Reads one message, or for a stream an array of them. The text may start with a byte-order mark.
pub(super) fn messages(types: &Types, wire: Wire, text: &[u8], take: Take) -> crate::Result<()> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let text = simdutf8::compat::from_utf8(text)
        .map_err(|error| refusal::not_utf8(&text[..error.valid_up_to()]))?;
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let mut messages = Messages {
        reader: Reader::new(types, text),
        take,
        taken: 0,
        refused: None,
    };
    let outcome = match wire.is_stream() {
        true => parser.deserialize_seq(&mut messages),
        false => messages.deserialize(&mut parser),
    };
    let Err(error) = outcome.and_then(|()| parser.end()) else {
        return Ok(());
    };
    // A fault of syntax comes first, wherever it lies.
    let syntax = serde_json::from_str::<IgnoredAny>(text).err();
    let refused = messages.refused.or(messages.reader.misfit.map(Error::from));
    Err(match (syntax, refused) {
        (None, Some(refused)) => wire.locate(messages.taken)(refused),
        (None, None) if error.is_data() => {
            Error::at_path(Code::BadValue, "$", "a stream is an array of messages")
        }
        (Some(syntax), _) if error.is_data() => refusal::bad_syntax(text, &syntax),
        _ => refusal::bad_syntax(text, &error),
    })
}

struct Messages<'a, 't> {
    reader: Reader<'a>,
    take: Take<'t>,
    taken: usize,
    /// The error of `take`.
    refused: Option<Error>,
}

impl<'de> DeserializeSeed<'de> for &mut Messages<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        let root = self.reader.types.root();
        let cell = self.reader.value(root, 0).deserialize(parser)?;
        if let Err(error) = (self.take)(&self.reader.arena, cell) {
            self.refused = Some(error);
            return Err(de::Error::custom("refused"));
        }
        self.reader.arena.clear();
        self.taken += 1;
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Messages<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut messages: A) -> Result<(), A::Error> {
        while messages.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }
}

struct Reader<'a> {
    types: &'a Types,
    arena: Arena<'a>,
    /// The elements so far of the open lists whose elements have cells of their own.
    pending: Vec<Cell>,
    /// For each field of each open object, whether it has been given.
    given: Vec<bool>,
    /// Serde's errors hold no path, so ours is kept here while one of them unwinds.
    misfit: Option<Misfit>,
}

impl<'a> Reader<'a> {
    fn new(types: &'a Types, text: &'a str) -> Self {
        Self {
            types,
            arena: Arena::over(text.as_bytes()),
            pending: Vec::new(),
            given: Vec::new(),
            misfit: None,
        }
    }

    #[inline]
    fn value(&mut self, ty: TypeId, depth: u32) -> Expect<'_, 'a> {
        let form = match &self.types[ty].kind {
            Kind::Record(record) => Form::Fields(&record.variants[0], 0),
            _ => Form::Value(ty),
        };
        self.expect(form, depth)
    }

    #[inline]
    fn expect(&mut self, form: Form<'a>, depth: u32) -> Expect<'_, 'a> {
        Expect {
            reader: self,
            form,
            depth: depth + 1,
        }
    }

    #[cold]
    fn refuse<E: de::Error>(&mut self, message: impl Display) -> E {
        self.misfit = Some(Misfit {
            message: message.to_string(),
            steps: Vec::new(),
        });
        E::custom("refused")
    }

    /// Adds to the path of the misfit that `error` stands for.
    #[cold]
    fn within<E>(&mut self, step: fmt::Arguments<'_>, error: E) -> E {
        if let Some(misfit) = &mut self.misfit {
            misfit.steps.push(step.to_string());
        }
        error
    }
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// A value of any type but a record.
    Value(TypeId),
    /// The fields of a record, or of the variant with this ordinal.
    Fields(&'a Variant, u16),
    /// `[x]`, for `Some(x)` where `x` is of this type and an option itself.
    Boxed(TypeId),
}

/// The next JSON value, and what it has to be.
struct Expect<'r, 'a> {
    reader: &'r mut Reader<'a>,
    form: Form<'a>,
    depth: u32,
}

impl<'de> DeserializeSeed<'de> for Expect<'_, '_> {
    type Value = Cell;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Cell, D::Error> {
        if self.depth > MAX_NESTING {
            return Err(self.reader.refuse("it nests deeper than any message can"));
        }
        match (self.form, self.kind()) {
            // Only its text shows whether a number would be rounded.
            (_, Some(Kind::Float)) => self.float(<&RawValue>::deserialize(parser)?),
            (Form::Value(ty), _) if is_option(self.reader.types, ty) => {
                parser.deserialize_option(self)
            }
            _ => parser.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Expect<'_, '_> {
    type Value = Cell;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = self.reader.types;
        match self.form {
            Form::Value(ty) if types[ty].as_struct().is_some() => {
                let name = &types[ty].name;
                write!(f, "a variant of {name}: a name, or an object of one key")
            }
            Form::Value(ty) => f.write_str(scalars::describe(&types[ty].kind)),
            Form::Fields(it, _) if it.tuple => write!(f, "an array of {}", it.fields.len()),
            Form::Fields(..) => f.write_str("an object"),
            Form::Boxed(_) => f.write_str("null or an array of 1, for an option of an option"),
        }
    }

    fn visit_unit<E: de::Error>(mut self) -> Result<Cell, E> {
        Err(self.unexpected("null"))
    }

    #[inline]
    fn visit_bool<E: de::Error>(mut self, flag: bool) -> Result<Cell, E> {
        match self.kind() {
            Some(Kind::Bool) => Ok(Cell::scalar(flag.into())),
            _ => Err(self.unexpected(flag)),
        }
    }

    #[inline]
    fn visit_i64<E: de::Error>(mut self, n: i64) -> Result<Cell, E> {
        match self.kind() {
            Some(Kind::Int | Kind::DateTime) => Ok(Cell::scalar(n as u64)),
            _ => Err(self.unexpected(n)),
        }
    }

    #[inline]
    fn visit_u64<E: de::Error>(mut self, n: u64) -> Result<Cell, E> {
        match n.try_into() {
            Ok(n) => self.visit_i64(n),
            Err(_) => Err(self.unexpected(n)),
        }
    }

    fn visit_f64<E: de::Error>(mut self, x: f64) -> Result<Cell, E> {
        Err(self.unexpected(format_args!("{x:?}")))
    }

    #[inline]
    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<Cell, E> {
        let cell = match self.kind() {
            Some(Kind::Enum(union) | Kind::Union(union)) => return self.bare_variant(union, text),
            Some(kind) => scalars::from_string(kind, text, &mut self.reader.arena),
            None => None,
        };
        cell.ok_or_else(|| self.unexpected(excerpt(text)))
    }

    #[inline]
    fn visit_none<E>(self) -> Result<Cell, E> {
        Ok(match self.kind() {
            Some(Kind::Union(_)) => Cell::bare_variant(1),
            _ => Cell::ABSENT,
        })
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(mut self, parser: D) -> Result<Cell, D::Error> {
        match self.kind() {
            Some(&Kind::Option(inner)) => self.some(inner, parser),
            Some(Kind::Union(union)) => {
                let start = self.reader.arena.reserve(1);
                self.reader.arena.cells[start] =
                    self.some(union.variants[0].fields[0].ty, parser)?;
                Ok(Cell::variant(0, start))
            }
            _ => Err(self.unexpected("an option")),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Cell, A::Error> {
        match (self.form, self.kind()) {
            (_, Some(&Kind::List(item, _))) => self.list(item, items),
            (Form::Fields(variant, ordinal), _) if variant.tuple => {
                let start = self.tuple(variant.fields.iter().map(|it| it.ty), items)?;
                Ok(Cell::variant(ordinal, start))
            }
            (Form::Boxed(ty), _) => {
                let start = self.tuple([ty].into_iter(), items)?;
                Ok(self.reader.arena.cells[start])
            }
            _ => Err(self.unexpected_array(count_rest(&mut items)?)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Cell, A::Error> {
        match (self.form, self.kind()) {
            (Form::Fields(variant, ordinal), _) if !variant.tuple => {
                Ok(Cell::variant(ordinal, self.named_fields(variant, entries)?))
            }
            (_, Some(Kind::Enum(union) | Kind::Union(union))) => self.variant(union, entries),
            (_, Some(Kind::Unit)) if entries.next_key::<IgnoredAny>()?.is_none() => {
                Ok(Cell::scalar(0))
            }
            _ => Err(self.unexpected("an object")),
        }
    }
}

impl<'de, 'a> Expect<'_, 'a> {
    #[inline]
    fn kind(&self) -> Option<&'a Kind> {
        match self.form {
            Form::Value(ty) => Some(&self.reader.types[ty].kind),
            _ => None,
        }
    }

    #[cold]
    fn unexpected<E: de::Error>(&mut self, found: impl Display) -> E {
        let message = format!("expected {}, found {found}", self as &dyn de::Expected);
        self.reader.refuse(message)
    }

    fn unexpected_array<E: de::Error>(&mut self, length: usize) -> E {
        self.unexpected(format_args!("an array of {length}"))
    }

    #[inline]
    fn float<E: de::Error>(self, json: &RawValue) -> Result<Cell, E> {
        let text = json.get();
        if !matches!(text.as_bytes(), [b'-' | b'0'..=b'9', ..]) {
            let named = json.deserialize_any(self.reader.expect(self.form, 0));
            return named.map_err(|error| match self.reader.misfit {
                Some(_) => E::custom(error),
                None => self.reader.refuse(error),
            });
        }
        let refuse = |why| self.reader.refuse(format_args!("{} {why}", excerpt(text)));
        Ok(Cell::scalar(
            scalars::float(text).map_err(refuse)?.to_bits(),
        ))
    }

    /// Reads the `x` of `Some(x)`.
    #[inline]
    fn some<D: Deserializer<'de>>(&mut self, ty: TypeId, parser: D) -> Result<Cell, D::Error> {
        let depth = self.depth - 1;
        match is_option(self.reader.types, ty) {
            true => self.reader.expect(Form::Boxed(ty), depth),
            false => self.reader.value(ty, depth),
        }
        .deserialize(parser)
    }

    #[inline]
    fn element<A: SeqAccess<'de>>(
        &mut self,
        ty: TypeId,
        index: usize,
        items: &mut A,
    ) -> Result<Option<Cell>, A::Error> {
        let element = items.next_element_seed(self.reader.value(ty, self.depth));
        element.map_err(|error| self.reader.within(format_args!("[{index}]"), error))
    }

    fn list<A: SeqAccess<'de>>(mut self, item: TypeId, mut items: A) -> Result<Cell, A::Error> {
        let held = &self.reader.types[self.reader.types.required(item)];
        let nests = held.is_compound() || matches!(held.kind, Kind::List(..));
        let (first_pending, mut count) = (self.reader.pending.len(), 0);
        // Elements must lie side by side, so those that add cells of their own wait for the end.
        while let Some(cell) = self.element(item, count, &mut items)? {
            match nests {
                true => self.reader.pending.push(cell),
                false => self.reader.arena.cells.push(cell),
            }
            count += 1;
        }
        let cells = &mut self.reader.arena.cells;
        cells.extend(self.reader.pending.drain(first_pending..));
        Ok(Cell::span(cells.len() - count, count))
    }

    /// Reads an array of one value of each type, and returns where their cells start.
    fn tuple<A: SeqAccess<'de>>(
        &mut self,
        types: impl ExactSizeIterator<Item = TypeId>,
        mut items: A,
    ) -> Result<usize, A::Error> {
        let length = types.len();
        let start = self.reader.arena.reserve(length);
        for (index, ty) in types.enumerate() {
            let cell = self.element(ty, index, &mut items)?;
            self.reader.arena.cells[start + index] =
                cell.ok_or_else(|| self.unexpected_array(index))?;
        }
        match count_rest(&mut items)? {
            0 => Ok(start),
            extra => Err(self.unexpected_array(length + extra)),
        }
    }

    /// Reads an object of these fields, and returns where their cells start.
    fn named_fields<A: MapAccess<'de>>(
        self,
        variant: &Variant,
        mut entries: A,
    ) -> Result<usize, A::Error> {
        let (reader, fields) = (self.reader, &variant.fields);
        let (start, marks) = (reader.arena.reserve(fields.len()), reader.given.len());
        reader.given.resize(marks + fields.len(), false);
        let (mut next, mut found) = (0, 0);
        // Keys mostly come in the order of the fields.
        while let Some(index) = entries.next_key_seed(Key(|key: &str| match fields.get(next) {
            Some(field) if field.name == key => Ok(next),
            _ => variant.ordinal_of(key).ok_or_else(|| excerpt(key)),
        }))? {
            let index = index.map_err(|key| reader.refuse(format!("there is no field {key}")))?;
            let field = &fields[index];
            if std::mem::replace(&mut reader.given[marks + index], true) {
                return Err(reader.refuse(format!("the key \"{}\" is repeated", field.name)));
            }
            let cell = entries.next_value_seed(reader.value(field.ty, self.depth));
            reader.arena.cells[start + index] =
                cell.map_err(|error| reader.within(format_args!(".{}", field.name), error))?;
            (next, found) = (index + 1, found + 1);
        }
        let types = reader.types;
        if found < fields.len()
            && let Some((field, _)) = (fields.iter().zip(&reader.given[marks..]))
                .find(|&(field, &given)| !given && types.required(field.ty) == field.ty)
        {
            return Err(reader.refuse(format!("the field \"{}\" is missing", field.name)));
        }
        reader.given.truncate(marks);
        Ok(start)
    }

    #[cold]
    fn no_variant<E: de::Error>(&mut self, quoted: String) -> E {
        let types = self.reader.types;
        let name = match self.form {
            Form::Value(ty) => &types[ty].name,
            _ => "it",
        };
        self.reader
            .refuse(format!("{name} has no variant {quoted}"))
    }

    #[inline]
    fn bare_variant<E: de::Error>(mut self, union: &Struct, name: &str) -> Result<Cell, E> {
        let ordinal = union.ordinal_of(name);
        let ordinal = ordinal.ok_or_else(|| self.no_variant(excerpt(name)))?;
        if !union.variants[usize::from(ordinal)].fields.is_empty() {
            let message = format_args!("{name} has a payload: write {{\"{name}\": ...}}");
            return Err(self.reader.refuse(message));
        }
        Ok(Cell::bare_variant(ordinal))
    }

    fn variant<A: MapAccess<'de>>(
        mut self,
        union: &'a Struct,
        mut entries: A,
    ) -> Result<Cell, A::Error> {
        let name = Key(|name: &str| union.ordinal_of(name).ok_or_else(|| excerpt(name)));
        let ordinal = (entries.next_key_seed(name)?)
            .ok_or_else(|| self.unexpected("an empty object"))?
            .map_err(|name| self.no_variant(name))?;
        let variant = &union.variants[usize::from(ordinal)];
        let payload = self
            .reader
            .expect(Form::Fields(variant, ordinal), self.depth);
        let cell = (entries.next_value_seed(payload))
            .map_err(|error| self.reader.within(format_args!(".{}", variant.name), error))?;
        match entries.next_key::<IgnoredAny>()? {
            Some(_) => Err(self.unexpected("an object of several keys")),
            None if variant.fields.is_empty() => Ok(Cell::bare_variant(ordinal)),
            None => Ok(cell),
        }
    }
}

fn count_rest<'de, A: SeqAccess<'de>>(items: &mut A) -> Result<usize, A::Error> {
    let mut count = 0;
    while items.next_element::<IgnoredAny>()?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// Shows a function the next key, without a copy of it.
struct Key<F>(F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<T, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Key<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<T, E> {
        Ok(self.0(key))
    }
}
