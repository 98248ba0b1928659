//! TDBIN, against the `capnp` crate on the same bytes and `serde_json` on the same text.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use capnp::message::{Builder, HeapAllocator, Reader, ReaderOptions};
use capnp::{Word, any_pointer, serialize_packed};
use fastrand::Rng;
use serde_json::{Value, json};
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_tdbin::{Codec, Layout, Wire};

use crate::figure::{Target, show, show_growth};
use crate::json_peer::show_encode;
use crate::program::{Program, costs};
use crate::race::ratio;
use crate::words::{sentence, word};

/// Items that differ at random, so that no branch is foreseeable.
struct Shape {
    name: &'static str,
    /// Declares `Item`.
    schema: &'static str,
    item: fn(&mut Rng) -> Value,
    /// About how many take 1 MB.
    count: usize,
    /// Whether each is a message of its own, and not an element of one list.
    apart: bool,
}

const RECORDS: Shape = Shape {
    name: "records",
    schema: "union State { Open, Paid, Sent, Lost }
        type Item { order: Int, placed: DateTime, total: Float, gift: Bool, state: State, city: String, street: String, coupon: Option<String> }",
    item: |rng| {
        json!({
            "order": rng.u32(..), "placed": 1_600_000_000_000_000 + rng.i64(0..1 << 46),
            "total": f64::from(rng.u16(..)) / 100.0, "gift": rng.bool(),
            "state": rng.choice(["Open", "Paid", "Sent", "Lost"]), "city": word(rng),
            "street": sentence(rng, 3), "coupon": (rng.u8(..5) == 0).then(|| word(rng)),
        })
    },
    count: 11_000,
    apart: false,
};

const SHAPES: &[Shape] = &[
    RECORDS,
    Shape {
        name: "text",
        schema: "type Item { title: String, body: String }",
        item: |rng| json!({"title": sentence(rng, 6), "body": sentence(rng, 90)}),
        count: 2_900,
        ..RECORDS
    },
    Shape {
        name: "deep trees",
        schema: "union Item { Word(String), Quote(Item), Pair(Item, Item) }",
        item: |rng| tree(rng, 50),
        count: 170,
        ..RECORDS
    },
    Shape {
        name: "tiny messages",
        schema: "type Item { sensor: String, level: Float, alarm: Bool }",
        item: |rng| json!({"sensor": word(rng), "level": rng.u8(..), "alarm": rng.bool()}),
        count: 24_000,
        apart: true,
    },
];

/// One path is `depth` levels long, and those that branch from it are short.
fn tree(rng: &mut Rng, depth: u32) -> Value {
    let Some(rest) = depth.checked_sub(1) else {
        return json!({"Word": [word(rng)]});
    };
    let (deep, side) = (tree(rng, rest), rng.u32(..=rest.min(3)));
    let parts = match rng.u8(..4) {
        0 => vec![deep],
        1 => vec![deep, tree(rng, side)],
        _ => vec![tree(rng, side), deep],
    };
    let name = if parts.len() == 1 { "Quote" } else { "Pair" };
    Value::from_iter([(name, parts)])
}

impl Shape {
    fn source(&self) -> String {
        format!("{}\ntype Items {{ all: List<Item> }}", self.schema)
    }

    fn root(&self) -> &'static str {
        if self.apart { "Item" } else { "Items" }
    }

    /// The JSON of `scale` MB of it: one message, or a stream of them.
    fn json(&self, scale: usize) -> String {
        let mut rng = Rng::with_seed(1);
        let items =
            Vec::from_iter((0..scale * self.count).map(|_| (self.item)(&mut rng).to_string()));
        match self.apart {
            true => format!("[{}]", items.join(",")),
            false => format!(r#"{{"all":[{}]}}"#, items.join(",")),
        }
    }

    fn wire(&self) -> (Wire, &'static str) {
        match self.apart {
            true => (Wire::Stream, "stream"),
            false => (Wire::Framed, "framed"),
        }
    }
}

pub fn run(wireproof: &Program) -> Result<()> {
    SHAPES.iter().try_for_each(against_capnp)?;
    against_serde_json(wireproof)?;
    growth(wireproof)
}

fn against_capnp(shape: &Shape) -> Result<()> {
    let (codec, wire) = (
        Codec::new(&shape.source(), shape.root(), Layout::Rows)?,
        shape.wire().0,
    );
    let (mut aligned, mut messages) = (Vec::new(), Vec::new());
    for body in codec.bodies(wire, &codec.write_json(wire, shape.json(1).as_bytes())?) {
        let body = body?;
        let mut words = Word::allocate_zeroed_vec(body.len() / 8);
        Word::words_to_bytes_mut(&mut words).copy_from_slice(&body);
        aligned.push(words);
    }
    let bodies = Vec::from_iter(aligned.iter().map(|words| Word::words_to_bytes(words)));
    for &body in &bodies {
        let mut message =
            Builder::new(HeapAllocator::new().first_segment_words(body.len() as u32 / 8));
        let segments = [body];
        let reader = Reader::new(&segments[..], ReaderOptions::new());
        message.set_root::<any_pointer::Owned>(reader.get_root::<any_pointer::Reader<'_>>()?)?;
        ensure!(message.get_segments_for_output()[0] == body);
        messages.push(message);
    }

    // Its traversal only follows and checks pointers. Ours checks types, enums and UTF-8 as well.
    let their_verify = |at: usize| {
        let reader = Reader::new(&bodies[at..=at], ReaderOptions::new());
        let root = reader.get_root::<any_pointer::Reader<'_>>().unwrap();
        root.target_size().unwrap()
    };
    let their_pack = |at: usize| {
        let mut packed = Vec::with_capacity(bodies[at].len() + 16);
        serialize_packed::write_message(&mut packed, &messages[at]).unwrap();
        packed
    };
    let our_verify = |at: usize| codec.verify(bodies[at]).unwrap();
    let our_pack = |at: usize| pack(bodies[at]).unwrap();
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..bodies.len())
        .map(|at| (our_pack(at), their_pack(at)))
        .unzip();
    ensure!(
        ours.iter()
            .zip(&theirs)
            .all(|(ours, theirs)| theirs.ends_with(ours))
    );
    let their_unpack =
        |at: usize| serialize_packed::read_message(&theirs[at][..], ReaderOptions::new()).unwrap();
    let our_unpack = |at: usize| unpack(&ours[at], usize::MAX).unwrap();

    ensure!((0..bodies.len()).all(|at| our_unpack(at) == bodies[at]));

    let count = bodies.len();
    for (work, rate) in [
        (
            "verify",
            ratio(each(count, their_verify), each(count, our_verify))?,
        ),
        (
            "pack",
            ratio(each(count, their_pack), each(count, our_pack))?,
        ),
        (
            "unpack",
            ratio(each(count, their_unpack), each(count, our_unpack))?,
        ),
    ] {
        show(
            &format!("tdbin {work}, {}", shape.name),
            rate,
            "capnp's rate",
            Target::AtLeast(2.0),
        );
    }
    Ok(())
}

fn each<T>(count: usize, job: impl Fn(usize) -> T) -> impl Fn() {
    move || (0..count).for_each(|at| drop(black_box(job(black_box(at)))))
}

fn against_serde_json(wireproof: &Program) -> Result<()> {
    for shape in SHAPES {
        fs::write("items.td", shape.source())?;
        let (json, wire) = (shape.json(8), shape.wire().1);
        for layout in ["1", "2"] {
            let options = [
                "-s",
                "items.td",
                "-r",
                shape.root(),
                "-l",
                layout,
                "-w",
                wire,
            ];
            let encode = wireproof.with(["tdbin", "encode"]).with(options);
            show_encode(
                &format!("tdbin encode -l {layout}, {}", shape.name),
                &encode,
                &json,
            )?;
        }
    }
    Ok(())
}

/// Packed frames, so that packing and unpacking are part of the work.
fn growth(wireproof: &Program) -> Result<()> {
    fs::write("orders.td", RECORDS.source())?;
    fs::write("small.json", RECORDS.json(1))?;
    fs::write("large.json", RECORDS.json(10))?;
    for layout in ["1", "2"] {
        for work in ["encode", "verify", "decode"] {
            let [small, large] = ["small", "large"].map(|size| {
                let options = ["-s", "orders.td", "-l", layout, "-w", "packed"];
                let tool = wireproof.with(["tdbin", work]).with(options);
                match work {
                    "encode" => tool.with([&format!("{size}.json"), "-o", size]),
                    _ => tool.with([size]),
                }
            });
            let (small, large) = costs(&small, &large)?;
            show_growth(&format!("tdbin {work}, layout {layout}"), small, large);
        }
    }
    Ok(())
}
