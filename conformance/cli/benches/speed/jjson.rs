//! jalapenojson, against `serde_json` on the same rows.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use serde::Deserialize;
use wireproof_jjson::{Cell, Document, Value, json};

use crate::figure::{Target, show, show_growth};
use crate::program::{Program, costs};
use crate::race::ratio;

const ROWS: usize = 100_000;

/// Both readers fill the same borrowed struct, which is the fastest way to use `serde_json`.
#[derive(Debug, Deserialize, PartialEq)]
struct Order<'a> {
    id: i64,
    customer: &'a str,
    currency: &'a str,
    quantity: i64,
    price: f64,
    paid: bool,
}

fn orders_as_json(rows: usize) -> String {
    const CUSTOMERS: [&str; 5] = ["Alice", "Bob", "Øystein Hansen", "Carol Danvers", "Dmitri"];
    let rows = (0..rows).map(|n| {
        format!(
            r#"{{"id":{},"customer":"{}","currency":"{}","quantity":{},"price":{}.{:02},"paid":{}}}"#,
            1_000_000 + n,
            CUSTOMERS[n * 7 % 11 % 5],
            ["NOK", "EUR", "USD"][n % 3],
            n * 31 % 500,
            n * 7919 % 10_000,
            n % 100,
            n % 7 < 4,
        )
    });
    format!("[{}]", rows.collect::<Vec<_>>().join(","))
}

/// Checks and converts every value, and checks every separator.
fn read_orders<'d>(document: &'d Document<'_>) -> wireproof_jjson::Result<Vec<Order<'d>>> {
    let rows = document.rows()?;
    let mut orders = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        let mut cells = row?.cells();
        macro_rules! next {
            ($variant:ident) => {
                match cells.next().transpose()? {
                    Some(Cell::Value(Value::$variant(value))) => value,
                    _ => panic!("a column is not of its expected type"),
                }
            };
        }
        orders.push(Order {
            id: next!(Int),
            customer: next!(Text),
            currency: next!(Text),
            quantity: next!(Int),
            price: next!(Float),
            paid: next!(Bool),
        });
    }
    Ok(orders)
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
        show_growth(&format!("jjson {work}, 100,000 {shape}"), small, large);
    }
    Ok(())
}

pub fn run(wireproof: &Program) -> Result<()> {
    let text = orders_as_json(ROWS);
    let bytes = json::encode_any(text.as_bytes())?.to_vec()?;
    let theirs = || serde_json::from_str::<Vec<Order>>(&text).expect("valid JSON");
    let ours = || {
        let document = Document::open(&bytes).expect("a header");
        black_box(read_orders(&document).expect("valid rows"));
    };
    ensure!(read_orders(&Document::open(&bytes)?)? == theirs());
    let (work, of) = ("jjson full read, 100,000 rows", "serde_json's rate");
    show(work, ratio(theirs, ours)?, of, Target::AtLeast(2.0));

    let (large, small) = (table(10_000_000), table(10));
    let time = ratio(|| last_cell(&large, 10_000_000), || last_cell(&small, 10))?;
    let (work, of) = ("jjson, one cell of 10,000,000 rows", "the time for 10 rows");
    show(work, time, of, Target::AtMost(2.0));

    growth(wireproof, "rows", orders_as_json)?;
    growth(wireproof, "levels", nested_as_json)
}
