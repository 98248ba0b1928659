//! `wireproof jjson`

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wireproof_jjson::json::{self, Printer};
use wireproof_jjson::{Cell, Code, Document, Error, Row, Value};
use wireproof_report::visible;

use super::tool::{self, STANDARD, name, print, print_json, read};
use crate::exit::{Exit, usage};
use crate::output;

const EXAMPLES: &str = r#"Examples:
  echo '[{"id": 7, "cur": "NOK"}]' | wireproof jjson encode -o orders.jjson
  wireproof jjson check *.jjson
  wireproof jjson decode --plain orders.jjson
  wireproof jjson get orders.jjson 0 cur"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(clap::Subcommand)]
enum Tool {
    /// Read every value, and report each file's first fault
    Check {
        /// Documents; `-` is standard input
        #[arg(default_value = STANDARD, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print a document as JSON
    Decode {
        /// A document; `-` is standard input
        #[arg(default_value = STANDARD)]
        file: PathBuf,
        /// Print only the rows, with integers as JSON numbers
        #[arg(long)]
        plain: bool,
    },
    /// Write a document from the JSON of `decode`, or from a plain array of objects
    Encode {
        /// JSON text; `-` is standard input
        #[arg(default_value = STANDARD)]
        file: PathBuf,
        /// Write here, not to standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Print one row or cell, reading as little else as the schema allows
    Get {
        /// A document; `-` is standard input
        file: PathBuf,
        /// A row, counted from 0
        row: usize,
        /// A column name; then, to go into a list, more rows and column names in turn
        #[arg(value_name = "COLUMN")]
        path: Vec<String>,
        /// Print a single value without JSON's quotes and escapes
        #[arg(long, short)]
        raw: bool,
    },
}

pub fn run(args: &Args) -> Result<Exit> {
    match &args.tool {
        Tool::Check { files } => Ok(tool::each_file(files, |file| conclude(file, check(file)))),
        Tool::Decode { file, plain } => conclude(file, decode(file, *plain)),
        Tool::Encode { file, output } => conclude(file, encode(file, output.as_deref())),
        Tool::Get {
            file,
            row,
            path,
            raw,
        } => {
            let query = Query::parse(path, *raw)?;
            let answer = get(file, *row, &query);
            conclude(
                file,
                answer.and_then(|text| match raw {
                    true => print(|out| out.write_all(&text)),
                    false => print_json(|out| out.write_all(&text)),
                }),
            )
        }
    }
}

/// Reports a refusal under the name of its file.
fn conclude(file: &Path, result: Result<()>) -> Result<Exit> {
    let named = |error: anyhow::Error| match error.downcast_ref().map(Error::code) {
        Some(Code::TooLarge) => tool::past_limit(file, error),
        Some(_) => error.context(name(file)),
        None => error,
    };
    tool::conclude::<Error>(result.map(|()| Exit::Success).map_err(named))
}

/// Unwraps the refusal that the library may have put in an I/O error.
fn reading<T>(file: &Path, result: io::Result<T>) -> Result<T> {
    result.map_err(|error| match error.downcast::<Error>() {
        Ok(refusal) => refusal.into(),
        Err(error) => anyhow::Error::new(error).context(format!("cannot read {}", name(file))),
    })
}

fn check(file: &Path) -> Result<()> {
    let bytes = read(file)?;
    let document = Document::open(&bytes)?;
    document.validate()?;
    let rows = document.rows()?.len();
    let plural = if rows == 1 { "" } else { "s" };
    print(|out| writeln!(out, "{}: ok, {rows} row{plural}", name(file)))
}

fn decode(file: &Path, plain: bool) -> Result<()> {
    let bytes = read(file)?;
    let document = Document::open(&bytes)?;
    document.validate()?;
    print_json(|out| {
        Printer::new(&mut *out)
            .plain(plain)
            .lines(true)
            .document(&document)?;
        writeln!(out)
    })
}

fn encode(file: &Path, target: Option<&Path>) -> Result<()> {
    let bytes = json::encode_any(&read(file)?)?.into_vec()?;
    match target.filter(|&path| path != Path::new(STANDARD)) {
        Some(path) => output::write(path, bytes),
        None if io::stdout().is_terminal() => {
            anstream::eprintln!("Shown with escapes. For the bytes, use --output or a pipe.");
            print(|out| writeln!(out, "{}", visible::bytes(&bytes)))
        }
        None => print(|out| out.write_all(&bytes)),
    }
}

/// What `get` prints of its row.
struct Query<'a> {
    column: Option<&'a str>,
    inner: Vec<(usize, &'a str)>,
    last_row: Option<usize>,
    raw: bool,
}

impl<'a> Query<'a> {
    fn parse(path: &'a [String], raw: bool) -> Result<Self> {
        let row = |text: &String| {
            let not_a_row = |_| {
                usage(format!(
                    "`{text}` is not a row number; rows and columns take turns"
                ))
            };
            text.parse().map_err(not_a_row)
        };
        let pairs = path.get(1..).unwrap_or_default().chunks_exact(2);
        Ok(Self {
            column: path.first().map(String::as_str),
            last_row: pairs.remainder().first().map(row).transpose()?,
            inner: pairs
                .map(|pair| Ok((row(&pair[0])?, &*pair[1])))
                .collect::<Result<_>>()?,
            raw,
        })
    }

    fn answer(&self, row: &Row<'_>) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut printer = Printer::new(&mut text).plain(true).lines(true);
        let cell = self
            .column
            .map(|name| row.follow(name, &self.inner))
            .transpose()?;
        match (cell, self.last_row) {
            (None, _) => printer.row(row)?,
            (Some(list), Some(index)) => printer.row(&list.row(index)?)?,
            (Some(Cell::Value(Value::Text(value))), None)
                if self.raw && io::stdout().is_terminal() =>
            {
                text.extend(visible::text(value).bytes());
            }
            (Some(Cell::Value(value)), None) if self.raw => write!(text, "{value}")?,
            (Some(cell), None) => printer.cell(&cell)?,
        }
        text.push(b'\n');
        Ok(text)
    }
}

fn get(file: &Path, row: usize, query: &Query<'_>) -> Result<Vec<u8>> {
    if file != Path::new(STANDARD)
        && file.is_file()
        && let Some(text) = reading(file, get_by_seeking(file, row, query))?
    {
        return Ok(text);
    }
    let bytes = read(file)?;
    reading(
        file,
        query.answer(&Document::open(&bytes)?.rows()?.row(row)?),
    )
}

/// Reads the header and one row, if the rows have a stride.
fn get_by_seeking(file: &Path, row: usize, query: &Query<'_>) -> io::Result<Option<Vec<u8>>> {
    let source = File::open(file)?;
    let header = wireproof_jjson::read_header(BufReader::new(&source))?;
    let (document, mut buffer) = (Document::open(&header)?, Vec::new());
    let row = document.seek_row(&source, row, &mut buffer)?;
    row.map(|row| query.answer(&row)).transpose()
}
