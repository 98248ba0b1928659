//! jalapenojson, against `serde_json` on the same rows.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::json;
use wireproof_jjson::{Cell, Cells, Document, Rows, Value, json};

use crate::figure::{Target, show, show_growth};
use crate::json_peer::show_encode;
use crate::program::{Program, costs};
use crate::race::ratio;
use crate::words::{sentence, word};

const ROWS: usize = 50_000;

/// Both readers fill the same borrowed struct, which is the fastest way to use `serde_json`.
trait Row<'a>: Deserialize<'a> + PartialEq + Sized {
    /// Checks and converts every value.
    fn read(cells: Cells<'a>) -> wireproof_jjson::Result<Self>;
}

fn read_rows<'a, R: Row<'a>>(rows: Rows<'a>) -> wireproof_jjson::Result<Vec<R>> {
    let mut read = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        read.push(R::read(row?.cells())?);
    }
    Ok(read)
}

macro_rules! next {
    ($cells:ident, List) => {
        match $cells.next().transpose()? {
            Some(Cell::List(rows)) => read_rows(rows)?,
            _ => panic!("a column is not a list"),
        }
    };
    ($cells:ident, $variant:ident) => {
        match $cells.next().transpose()? {
            Some(Cell::Value(Value::$variant(value))) => value,
            _ => panic!("a column is not of its expected type"),
        }
    };
}

/// Declares a struct, and reads each of its fields from a column of this type.
macro_rules! row {
    ($name:ident $(<$life:lifetime>)? { $($(#[$note:meta])* $field:ident: $ty:ty = $column:ident,)* }) => {
        #[derive(Deserialize, PartialEq)]
        struct $name $(<$life>)? { $($(#[$note])* $field: $ty,)* }

        impl<'a> Row<'a> for $name $(<$life>)? {
            #[inline]
            fn read(mut cells: Cells<'a>) -> wireproof_jjson::Result<Self> {
                Ok(Self { $($field: next!(cells, $column),)* })
            }
        }
    };
}

row!(Flight<'a> {
    number: i64 = Int,
    from: &'a str = Text,
    pilot: &'a str = Text,
    delay: i64 = Int,
    fuel: f64 = Float,
    full: bool = Bool,
});

fn flight(rng: &mut Rng) -> serde_json::Value {
    json!({
        "number": rng.u16(..), "from": rng.choice(["OSL", "LHR", "NRT", "GRU"]), "pilot": sentence(rng, 2),
        "delay": rng.i16(-20..300), "fuel": decimal(rng, 10), "full": rng.bool(),
    })
}

fn decimal(rng: &mut Rng, scale: i32) -> f64 {
    f64::from(rng.i32(-99_999..9_999_999)) / f64::from(scale)
}

row!(Fix {
    time: i64 = Int,
    device: i64 = Int,
    north: f64 = Float,
    east: f64 = Float,
    height: i64 = Int,
    error: f64 = Float,
});

fn fix(rng: &mut Rng) -> serde_json::Value {
    json!({
        "time": rng.u32(1 << 30..), "device": rng.u64(..) >> rng.u32(20..60), "north": decimal(rng, 100_000),
        "east": decimal(rng, 100_000), "height": rng.i16(-100..4_000), "error": rng.f64() * 30.0,
    })
}

row!(Review<'a> {
    product: &'a str = Text,
    language: &'a str = Text,
    summary: &'a str = Text,
    opinion: &'a str = Text,
});

fn review(rng: &mut Rng) -> serde_json::Value {
    json!({
        "product": word(rng), "language": rng.choice(["en", "nb", "pt-BR"]),
        "summary": sentence(rng, 5), "opinion": sentence(rng, 20),
    })
}

row!(Album<'a> {
    title: &'a str = Text,
    #[serde(borrow)]
    tracks: Vec<Track<'a>> = List,
    year: i64 = Int,
});

row!(Track<'a> {
    name: &'a str = Text,
    seconds: i64 = Int,
    gain: f64 = Float,
});

fn album(rng: &mut Rng) -> serde_json::Value {
    let (title, count, year) = (sentence(rng, 2), rng.usize(..6), rng.u16(1950..2030));
    let track =
        |_| json!({"name": word(rng), "seconds": rng.u16(..900), "gain": decimal(rng, 1_000)});
    json!({"title": title, "tracks": Vec::from_iter((0..count).map(track)), "year": year})
}

fn as_json(row: fn(&mut Rng) -> serde_json::Value, rows: usize) -> String {
    let mut rng = Rng::with_seed(1);
    format!(
        "[{}]",
        Vec::from_iter((0..rows).map(|_| row(&mut rng).to_string())).join(",")
    )
}

fn full_read<'a, R: Row<'a>>(shape: &str, text: &'a str, document: &'a Document<'_>) -> Result<()> {
    let theirs = || serde_json::from_str::<Vec<R>>(text).expect("valid JSON");
    let ours = || {
        document
            .rows()
            .and_then(read_rows::<R>)
            .expect("valid rows")
    };
    ensure!(ours() == theirs());
    let work = format!("jjson full read, {shape}");
    show(
        &work,
        ratio(theirs, ours)?,
        "serde_json's rate",
        Target::AtLeast(4.0),
    );
    Ok(())
}

fn against_serde_json(wireproof: &Program) -> Result<()> {
    macro_rules! shape {
        ($name:literal, $row:ident, $ty:ident) => {
            let text = as_json($row, ROWS);
            let bytes = json::encode_any(text.as_bytes())?.to_vec()?;
            full_read::<$ty>($name, &text, &Document::open(&bytes)?)?;
            let encode = wireproof.with(["jjson", "encode"]);
            show_encode(concat!("jjson encode, ", $name), &encode, &text)?;
            show_encode(
                concat!("jjson encode, ", $name, " with schemas"),
                &encode,
                &json::decode(&bytes)?,
            )?;
        };
    }
    shape!("mixed", flight, Flight);
    shape!("numbers", fix, Fix);
    shape!("text", review, Review);
    shape!("nested lists", album, Album);
    Ok(())
}

/// Opens the document and reads a cell of its last row, often enough to be timed.
fn last_cell(bytes: &[u8], rows: usize) {
    for _ in 0..2_000 {
        let document = Document::open(black_box(bytes)).expect("a header");
        black_box(document.get(&[(rows - 1, "cur")]).expect("a cell"));
    }
}

fn table(rows: usize) -> Vec<u8> {
    format!(
        "0.6\n#id:i:4 #cur:s:3\n{rows}\n{}",
        "1001NOK\n".repeat(rows)
    )
    .into_bytes()
}

fn nested_as_json(depth: usize) -> String {
    let schemas = r#"[[{"name":"l","type":"list","schema":"1"}]]"#;
    let rows = r#"{"l":["#.repeat(depth) + &"]}".repeat(depth);
    format!(r#"{{"schemas":{schemas},"rows":[{rows}]}}"#)
}

fn growth(wireproof: &Program, shape: &str, as_json: fn(usize) -> String) -> Result<()> {
    fs::write("small.json", as_json(ROWS))?;
    fs::write("large.json", as_json(10 * ROWS))?;
    for work in ["encode", "check", "decode"] {
        let [small, large] = ["small", "large"].map(|size| {
            let tool = wireproof.with(["jjson", work]);
            match work {
                "encode" => tool.with([&format!("{size}.json"), "-o", size]),
                _ => tool.with([size]),
            }
        });
        let (small, large) = costs(&small, &large)?;
        show_growth(&format!("jjson {work}, 50,000 {shape}"), small, large);
    }
    Ok(())
}

pub fn run(wireproof: &Program) -> Result<()> {
    against_serde_json(wireproof)?;

    let (large, small) = (table(10_000_000), table(10));
    let time = ratio(|| last_cell(&large, 10_000_000), || last_cell(&small, 10))?;
    let (work, of) = ("jjson, one cell of 10,000,000 rows", "the time for 10 rows");
    show(work, time, of, Target::AtMost(2.0));

    growth(wireproof, "rows", |rows| as_json(flight, rows))?;
    growth(wireproof, "levels", nested_as_json)
}
