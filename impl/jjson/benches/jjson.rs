//! Speed as ratios to baselines from the same run: `cargo bench -p wireproof-jjson`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Deserialize;
use wireproof_jjson::{Cell, Document, Result, Value, json};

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

fn encode(json: &str) -> Result<Vec<u8>> {
    json::encode_any(json.as_bytes())?.to_vec()
}

/// Checks and converts every value, and checks every separator.
fn read_orders<'d>(document: &'d Document<'_>) -> Result<Vec<Order<'d>>> {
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

/// The time of `first` over that of `second`. They take turns, and the best run of each counts.
fn ratio<A, B>(mut first: impl FnMut() -> A, mut second: impl FnMut() -> B) -> f64 {
    fn time<T>(work: &mut impl FnMut() -> T) -> Duration {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    }
    let mut best = (Duration::MAX, Duration::MAX);
    for _ in 0..7 {
        best = (best.0.min(time(&mut first)), best.1.min(time(&mut second)));
    }
    best.0.as_secs_f64() / best.1.as_secs_f64()
}

/// The time for a large input over that for a small one, a tenth its size. The small one runs ten
/// times over, so that a busy machine disturbs both alike.
fn growth<T>(large: &[u8], small: &[u8], work: fn(&[u8]) -> T) -> f64 {
    let ten_small = || (0..10).for_each(|_| drop(black_box(work(small))));
    10.0 * ratio(|| work(large), ten_small)
}

fn full_read(bytes: &[u8]) -> Result<usize> {
    Ok(black_box(read_orders(&Document::open(bytes)?)?).len())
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

fn nested(depth: usize) -> Result<Vec<u8>> {
    let schemas = r#"[[{"name":"l","type":"list","schema":"1"}]]"#;
    let rows = r#"{"l":["#.repeat(depth) + &"]}".repeat(depth);
    json::encode(format!(r#"{{"schemas":{schemas},"rows":[{rows}]}}"#).as_bytes())?.to_vec()
}

fn there_and_back(bytes: &[u8]) -> Vec<u8> {
    let encoded = json::decode(bytes).and_then(|text| json::encode(text.as_bytes())?.to_vec());
    encoded.expect("a valid document")
}

fn main() -> Result<()> {
    let text = orders_as_json(ROWS);
    let (bytes, tenfold) = (encode(&text)?, encode(&orders_as_json(10 * ROWS))?);
    let from_json = || serde_json::from_str::<Vec<Order>>(&text).expect("valid JSON");
    assert!(read_orders(&Document::open(&bytes)?)? == from_json());
    let show = |work: &str, ratio: f64, of: &str| println!("jjson {work:<38}{ratio:>6.2}x {of}");

    let rate = ratio(from_json, || full_read(&bytes));
    show(
        "full read, 100,000 rows",
        rate,
        "the rate of serde_json (target: 2 or more)",
    );

    let (large, small) = (table(10_000_000), table(10));
    let time = ratio(|| last_cell(&large, 10_000_000), || last_cell(&small, 10));
    show(
        "one cell of 10,000,000 rows",
        time,
        "the time for 10 rows (target: 2 or less)",
    );

    let time = growth(&tenfold, &bytes, full_read);
    show(
        "full read, 1,000,000 rows",
        time,
        "the time for a tenth as many",
    );

    let (deep, shallow) = (nested(1_000_000)?, nested(100_000)?);
    let time = growth(&deep, &shallow, there_and_back);
    show(
        "to JSON and back, 1,000,000 levels",
        time,
        "the time for a tenth as many",
    );
    Ok(())
}
