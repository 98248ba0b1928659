//! Errors: a stable code, a position and the rule that was broken.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident $rule:expr,)*) => {
        /// What went wrong. The names are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* $name,)* }

        impl Code {
            /// The code's name.
            pub fn as_str(self) -> &'static str {
                match self { $(Code::$name => stringify!($name),)* }
            }

            fn usual_rule(self) -> Option<&'static str> {
                match self { $(Code::$name => $rule,)* }
            }
        }
    };
}

codes! {
    /// The text is not in the schema language.
    SchemaSyntax Some("TDBIN-SCHEMA"),
    /// A declaration, field, variant or parameter is named twice.
    DuplicateName Some("TDBIN-SCHEMA"),
    /// A type has the wrong number of arguments.
    WrongArity Some("TDBIN-SCHEMA-MONO"),
    /// The root reaches a type that cannot be encoded.
    NoWireForm Some("TDBIN-SCHEMA"),
    /// Generics or aliases expand without end, or nearly so.
    EndlessSchema Some("TDBIN-SCHEMA-MONO"),
    /// A size is past one of the format's hard limits.
    LimitExceeded Some("TDBIN-WIRE-LIMITS"),
    /// A manifest in our syntax is damaged, or a file is no manifest at all.
    BadManifest Some("TDBIN-SCHEMA-CANON"),
    /// The schema breaks the manifest that was frozen for it.
    BreakingChange Some("TDBIN-EVOLVE-BREAKING"),
    /// A frame does not start with `TDB1`.
    BadMagic Some("TDBIN-MSG-FRAME"),
    /// A frame's version is not 1.
    BadVersion Some("TDBIN-MSG-FRAME"),
    /// A frame sets a reserved flag or byte.
    ReservedBits Some("TDBIN-MSG-FRAME"),
    /// A frame is shorter or longer than its header says.
    LengthMismatch Some("TDBIN-MSG-FRAME"),
    /// A frame's layout hash is not the expected one.
    HashMismatch Some("TDBIN-SCHEMA-HASH"),
    /// Packed bytes end inside a word or a run.
    PackedTruncated Some("TDBIN-PACK-RUNS"),
    /// Unpacking or encoding would pass [`Limits::output`](crate::Limits::output).
    OutputLimit None,
    /// Decoding would pass [`Limits::memory`](crate::Limits::memory).
    MemoryLimit None,
    /// Defaults, or lists in groups, nest past [`MAX_FREE_NESTING`](crate::limits::MAX_FREE_NESTING).
    NestingLimit None,
    /// A body is empty or ends inside a word.
    BadLength Some("TDBIN-MSG-BARE"),
    /// Word 0 is null or points to a list.
    BadRoot Some("TDBIN-MSG-BARE"),
    /// A pointer is of kind 2 or 3.
    ReservedPointer Some("TDBIN-PTR-RESERVED"),
    /// A pointer's target is not inside the body.
    OutOfBounds Some("TDBIN-SAFE-BOUNDS"),
    /// A composite list's tag is misshapen or disagrees with the pointer.
    BadCompositeTag Some("TDBIN-LIST-COMPOSITE"),
    /// Pointers nest more than 64 deep.
    DepthExceeded Some("TDBIN-SAFE-DEPTH"),
    /// The message makes a reader visit more than it holds.
    AmplificationExceeded Some("TDBIN-SAFE-AMPLIFY"),
    /// A pointer or element kind is not the one that the schema gives.
    KindMismatch Some("TDBIN-LIST-ELEM"),
    /// A string is not UTF-8.
    InvalidUtf8 Some("TDBIN-SAFE-UTF8"),
    /// A decimal has a scale over 28 or stray bits.
    InvalidDecimal Some("TDBIN-PRIM-MAP"),
    /// A slot that the active variant does not use is not null.
    DeadSlot Some("TDBIN-SAFE-ZEROSLOT"),
    /// A discriminant names no variant of the schema.
    UnknownVariant Some("TDBIN-UNION-UNKNOWN"),
    /// A null pointer stands for a default that has no end.
    EndlessDefault Some("TDBIN-PTR-NULL"),
    /// A column disagrees with its group, or with itself.
    MalformedColumn Some("TDBIN-COL-SAFE"),
    /// A value does not fit its type, or has no encoding.
    BadValue None,
}

impl Code {
    /// Whether a limit of this library was passed, which says nothing against the input.
    pub fn is_own_limit(self) -> bool {
        matches!(
            self,
            Self::OutputLimit | Self::MemoryLimit | Self::NestingLimit
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Where an error lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    /// In the text of a schema, or of JSON. Both count from 1.
    Source {
        /// The line.
        line: u32,
        /// The column.
        column: u32,
    },
    /// At a byte of the input as it was given: in a frame header or in packed data.
    Byte(usize),
    /// At a word of the unpacked body.
    Word(usize),
    /// At a JSON path such as `$.items[2]`, or at the type or input of this name.
    Path(String),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source { line, column } => write!(f, "line {line}, column {column}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Word(index) => write!(f, "word {index}"),
            Self::Path(path) => f.write_str(path),
        }
    }
}

/// A refused schema, message or value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    code: Code,
    position: Position,
    rule: Option<&'static str>,
    message: Cow<'static, str>,
    frame: Option<usize>,
    variant: Option<(String, u16)>,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(code: Code, position: Position, message: impl fmt::Display) -> Self {
        // Room for most messages at once: hostile input makes refusal the common case.
        let mut text = String::with_capacity(96);
        let _ = write!(text, "{message}");
        Self::with_message(code, position, text.into())
    }

    /// As [`Self::at_word`], without a copy of the message.
    #[cold]
    #[inline(never)]
    pub(crate) fn fixed_at_word(code: Code, word: usize, message: &'static str) -> Self {
        Self::with_message(code, Position::Word(word), message.into())
    }

    fn with_message(code: Code, position: Position, message: Cow<'static, str>) -> Self {
        Self(Box::new(Details {
            code,
            position,
            rule: code.usual_rule(),
            message,
            frame: None,
            variant: None,
        }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn at_word(code: Code, word: usize, message: impl fmt::Display) -> Self {
        Self::new(code, Position::Word(word), message)
    }

    pub(crate) fn at_byte(code: Code, byte: usize, message: impl fmt::Display) -> Self {
        Self::new(code, Position::Byte(byte), message)
    }

    pub(crate) fn at_path(code: Code, path: &str, message: impl fmt::Display) -> Self {
        Self::new(code, Position::Path(path.to_owned()), message)
    }

    pub(crate) fn body_too_long(position: Position) -> Self {
        Self::new(Code::LimitExceeded, position, "a body must be under 4 GiB")
    }

    pub(crate) fn unknown_variant_at(word: usize, type_name: &str, ordinal: u16) -> Self {
        let message = format_args!("{type_name} has no variant with ordinal {ordinal}");
        let mut error = Self::at_word(Code::UnknownVariant, word, message);
        error.0.variant = Some((type_name.to_owned(), ordinal));
        error
    }

    pub(crate) fn under(mut self, rule: &'static str) -> Self {
        self.0.rule = Some(rule);
        self
    }

    /// Counts a byte position from the start of an input that has `bytes` more before it.
    pub(crate) fn after(mut self, bytes: usize) -> Self {
        if let Position::Byte(at) = &mut self.0.position {
            *at += bytes;
        }
        self
    }

    pub(crate) fn in_frame(mut self, index: usize) -> Self {
        self.0.frame = Some(index);
        self
    }

    /// What went wrong.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// Where it went wrong.
    pub fn position(&self) -> &Position {
        &self.0.position
    }

    /// The ID of the broken rule, without brackets. Bad values and local limits may have none.
    pub fn rule(&self) -> Option<&'static str> {
        self.0.rule
    }

    /// The explanation, without code, position or rule.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Which frame of a stream holds the fault, counting from 0.
    pub fn frame(&self) -> Option<usize> {
        self.0.frame
    }

    /// The type's name and the ordinal, for [`Code::UnknownVariant`].
    pub fn unknown_variant(&self) -> Option<(&str, u16)> {
        self.0
            .variant
            .as_ref()
            .map(|(name, ordinal)| (name.as_str(), *ordinal))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.code(), self.position())?;
        if let Some(frame) = self.frame() {
            write!(f, " (frame {frame})")?;
        }
        write!(f, ": {}", self.message())?;
        self.rule().map_or(Ok(()), |rule| write!(f, " [{rule}]"))
    }
}

impl std::error::Error for Error {}
