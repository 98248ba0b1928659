//! Why a document or a value was refused, and where.

use std::fmt;

/// The result of reading or encoding.
pub type Result<T> = std::result::Result<T, Error>;

/// An error names this many of the lists around it, outermost first, and counts the rest.
const LISTS_NAMED: usize = 4;

/// A message shows this many bytes of a name or a value.
const QUOTED_BYTES: usize = 48;

macro_rules! codes {
    ($($variant:ident $name:literal $rule:expr, $meaning:literal;)*) => {
        /// The kind of an [`Error`]. Codes and their names are stable; messages are not.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            /// The name for use in programs, such as `int-range`.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// The ID of the broken rule, if the fault is against the format.
            pub fn rule(self) -> Option<&'static str> {
                match self { $(Code::$variant => $rule,)* }
            }

            /// What is wrong, in words.
            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning,)* }
            }
        }
    };
}

codes! {
    Layout "layout" Some("JJSON-LAYOUT"), "the header ends early";
    Version "version" Some("JJSON-VERSION"), "the version is not 0.6";
    SchemaLine "schema-line" Some("JJSON-SCHEMA-LINE"), "not a column declaration";
    NoSchema "no-schema" Some("JJSON-SCHEMAS"), "no schema is declared";
    Name "name" Some("JJSON-NAME"), "a name holds a colon, space, line feed or NUL";
    NameUtf8 "name-utf8" Some("JJSON-NAME-UTF8"), "a name is not UTF-8";
    DuplicateName "duplicate-name" Some("JJSON-NAME-UNIQUE"), "a schema has the same name twice";
    Type "type" Some("JJSON-TYPE"), "a type is neither one of i f s b y d t n z nor a number";
    Size "size" Some("JJSON-SIZE"), "a size is not a positive integer";
    SizeMissing "size-missing" Some("JJSON-SIZE-REQUIRED"), "a column has no size";
    ListSize "list-size" Some("JJSON-LIST-NO-SIZE"), "a list column has a size";
    ListSchema "list-schema" Some("JJSON-LIST-SCHEMA"), "a list names no declared schema";
    Count "count" Some("JJSON-COUNT"), "not a row count";
    CountMismatch "count-mismatch" Some("JJSON-COUNT-MATCH"), "the row count does not match";
    ListLength "list-length" Some("JJSON-LIST-LENGTH"), "bad list length";
    ShortRow "short-row" Some("JJSON-ROW-COMPLETE"), "the row ends early";
    Separator "separator" Some("JJSON-SEPARATOR"), "no line feed after the row's last column";
    Utf8 "utf8" Some("JJSON-STRING"), "text is not UTF-8";
    Int "int" Some("JJSON-INT"), "not an integer";
    IntRange "int-range" Some("JJSON-INT-RANGE"), "an integer does not fit in 64 bits";
    Float "float" Some("JJSON-FLOAT"), "not a float";
    FloatRange "float-range" Some("JJSON-FLOAT-FINITE"), "a float is not a finite double";
    Bool "bool" Some("JJSON-BOOL"), "a boolean is neither 1 nor 0";
    Date "date" Some("JJSON-DATE"), "not a calendar date as YYYY-MM-DD";
    Time "time" Some("JJSON-TIME"), "not a time of day as hh:mm:ss";
    LeapSecond "leap-second" Some("JJSON-LEAP-SECOND"), "seconds end at 59";
    Fraction "fraction" Some("JJSON-FRACTION"), "a fraction of a second has 1 to 6 digits";
    Naive "naive" Some("JJSON-NAIVE"), "not a date, T and a time without a zone";
    Zoned "zoned" Some("JJSON-ZONED"), "not a date, T, a time and a zone (Z, +hh:mm or -hh:mm)";
    TooLong "too-long" Some("JJSON-TOO-LONG"), "a value is longer than its column";
    BytesLength "bytes-length" Some("JJSON-BYTES-EXACT"), "bytes do not match their column's size";
    BreakInValue "break-in-value" Some("JJSON-BREAK-IN-VALUE"), "text holds a NUL";
    MissingValue "missing-value" Some("JJSON-MISSING-VALUE"), "a value is absent or null";
    ExtraValue "extra-value" None, "a value has no column";
    WrongType "wrong-type" None, "a value is not of its column's type";
    Unbalanced "unbalanced" None, "lists were not begun and ended in pairs";
    TooLarge "too-large" None, "the document would not fit in memory";
    NoSuchCell "no-such-cell" None, "no such cell";
    JsonSyntax "json-syntax" None, "not JSON";
    JsonShape "json-shape" None, "the JSON does not describe a document";
}

/// A refusal, with as much of its position as is known. Bytes and rows count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Fault>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Fault {
    code: Code,
    detail: String,
    byte: Option<usize>,
    row: Option<usize>,
    column: Option<String>,
    lists: Vec<(usize, String)>,
    depth: usize,
}

impl Error {
    /// The kind of fault.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The ID of the broken rule, such as `JJSON-INT`.
    pub fn rule(&self) -> Option<&'static str> {
        self.0.code.rule()
    }

    /// The offset in the input: the document, or the JSON text when encoding from JSON.
    pub fn byte(&self) -> Option<usize> {
        self.0.byte
    }

    /// The row within its own list.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// The name of the column.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// How many lists lie between the fault and the rows where reading began.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    #[cold]
    pub(crate) fn new(code: Code, detail: impl Into<String>) -> Self {
        Self(Box::new(Fault {
            code,
            detail: detail.into(),
            byte: None,
            row: None,
            column: None,
            lists: Vec::new(),
            depth: 0,
        }))
    }

    /// An error that shows the offending bytes.
    #[cold]
    pub(crate) fn found(code: Code, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(code, quote(bytes.as_ref()))
    }

    pub(crate) fn at(mut self, byte: usize) -> Self {
        self.0.byte.get_or_insert(byte);
        self
    }

    pub(crate) fn in_row(mut self, row: usize) -> Self {
        self.0.row.get_or_insert(row);
        self
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.0.column.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Adds the row and column of each enclosing list, outermost first.
    pub(crate) fn in_lists<'a>(
        mut self,
        lists: impl ExactSizeIterator<Item = (usize, &'a str)>,
    ) -> Self {
        self.0.depth = lists.len();
        let named = lists.take(LISTS_NAMED);
        self.0.lists = named.map(|(row, name)| (row, name.to_owned())).collect();
        self
    }
}

impl From<Code> for Error {
    fn from(code: Code) -> Self {
        Self::new(code, "")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = &self.0;
        let column = |name: &String| format!("column {}", quote(name.as_bytes()));
        let mut place = Vec::from_iter(fault.byte.map(|byte| format!("byte {byte}")));
        for (row, name) in &fault.lists {
            place.extend([format!("row {row}"), column(name)]);
        }
        if fault.depth > fault.lists.len() {
            place.push(format!("{} more deep", fault.depth - fault.lists.len()));
        }
        place.extend(fault.row.map(|row| format!("row {row}")));
        place.extend(fault.column.as_ref().map(column));
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(fault.code.meaning())?;
        if !fault.detail.is_empty() {
            write!(f, ": {}", fault.detail)?;
        }
        self.rule().map_or(Ok(()), |rule| write!(f, " [{rule}]"))
    }
}

impl std::error::Error for Error {}

/// Quotes the start of untrusted bytes so that they are safe to print.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let shown = &bytes[..bytes.len().min(QUOTED_BYTES)];
    let more = if shown.len() < bytes.len() { "..." } else { "" };
    match str::from_utf8(shown) {
        Ok(text) => format!("{text:?}{more}"),
        Err(_) => format!("\"{}\"{more}", shown.escape_ascii()),
    }
}
