//! TDBIN, against the `capnp` crate on the same bytes.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use capnp::message::{Builder, HeapAllocator, Reader, ReaderOptions, SegmentArray};
use capnp::{Word, any_pointer, serialize_packed};
use serde_json::{Value, json};
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_tdbin::{Codec, Layout};

use crate::figure::{Target, show, show_growth};
use crate::program::{Program, costs};
use crate::race::ratio;

const SCHEMA: &str = "
    union Role { Guest, Member, Admin }
    type User { id: Int, seen: DateTime, score: Float, active: Bool, role: Role, name: String, email: Option<String> }
    type Users { users: List<User> }";

/// Enough for a body of 1 MB.
const RECORDS: usize = 12_600;

pub fn run(wireproof: &Program) -> Result<()> {
    against_capnp()?;
    growth(wireproof)
}

/// Records that differ at random, so that no branch is foreseeable. One name in eight is not ASCII.
fn users(count: usize) -> Value {
    let mut rng = fastrand::Rng::with_seed(1);
    let user = |id| {
        let mut name: String = (0..rng.usize(4..24)).map(|_| rng.lowercase()).collect();
        let email = rng.bool().then(|| format!("{name}@example.org"));
        name.extend((rng.u8(..8) == 0).then_some('é'));
        let role = ["Guest", "Member", "Admin"][rng.usize(..3)];
        json!({
            "id": id, "seen": 1_700_000_000_000_000 + rng.i64(0..1 << 44), "score": f64::from(rng.u16(..400)) / 4.0,
            "active": rng.bool(), "role": role, "name": name, "email": email,
        })
    };
    json!({"users": (0..count).map(user).collect::<Vec<_>>()})
}

fn against_capnp() -> Result<()> {
    let codec = Codec::new(SCHEMA, "Users", Layout::Rows)?;
    let encoded = codec.encode(&codec.from_json(&users(RECORDS))?)?;
    let mut aligned = Word::allocate_zeroed_vec(encoded.len() / 8);
    Word::words_to_bytes_mut(&mut aligned).copy_from_slice(&encoded);
    let segments = [Word::words_to_bytes(&aligned)];
    let [body] = segments;
    let open = || Reader::new(SegmentArray::new(&segments), ReaderOptions::new());
    let mut message = Builder::new(HeapAllocator::new().first_segment_words(aligned.len() as u32));
    message.set_root::<any_pointer::Owned>(open().get_root::<any_pointer::Reader<'_>>()?)?;
    ensure!(message.get_segments_for_output()[0] == body);

    // Its traversal only follows and checks pointers. Ours checks types, enums and UTF-8 as well.
    let their_verify = || {
        let reader = open();
        let root = reader.get_root::<any_pointer::Reader<'_>>().unwrap();
        root.target_size().unwrap()
    };
    let their_pack = || {
        let mut packed = Vec::with_capacity(body.len());
        serialize_packed::write_message(&mut packed, &message).unwrap();
        packed
    };
    let (ours, theirs) = (pack(body)?, their_pack());
    ensure!(theirs.ends_with(&ours));
    let their_unpack =
        || serialize_packed::read_message(black_box(&theirs[..]), ReaderOptions::new()).unwrap();

    let our_verify = || codec.verify(black_box(body)).unwrap();
    let our_pack = || pack(black_box(body)).unwrap();
    let our_unpack = || unpack(black_box(&ours), usize::MAX).unwrap();
    for (work, rate) in [
        ("verify", ratio(their_verify, our_verify)?),
        ("pack", ratio(their_pack, our_pack)?),
        ("unpack", ratio(their_unpack, our_unpack)?),
    ] {
        let work = format!("tdbin {work}, {} bytes", body.len());
        show(&work, rate, "capnp's rate", Target::AtLeast(1.0));
    }
    Ok(())
}

/// Packed frames, so that packing and unpacking are part of the work.
fn growth(wireproof: &Program) -> Result<()> {
    fs::write("users.td", SCHEMA)?;
    fs::write("small.json", users(RECORDS).to_string())?;
    fs::write("large.json", users(10 * RECORDS).to_string())?;
    for layout in ["1", "2"] {
        for work in ["encode", "verify", "decode"] {
            let [small, large] = ["small", "large"].map(|size| {
                let options = ["-s", "users.td", "-l", layout, "-w", "packed"];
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
