//! Prints the reference's rates as ratios to the `capnp` crate's on the same bytes, and how its
//! time grows with ten times the input.
//!
//! `cargo bench -p wireproof-tdbin`

use std::hint::black_box;
use std::time::Duration;

use capnp::message::{Builder, HeapAllocator, Reader, ReaderOptions, SegmentArray};
use capnp::{Word, any_pointer, serialize_packed};
use rustix::time::{ClockId, clock_gettime};
use serde_json::json;
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_tdbin::{Codec, Layout, Value};

const SCHEMA: &str = "
    union Role { Guest, Member, Admin }
    type User { id: Int, seen: DateTime, score: Float, active: Bool, role: Role, name: String, email: Option<String> }
    type Users { users: List<User> }";

/// Enough for a body of 1 MB.
const RECORDS: usize = 12_600;
const ROUNDS: usize = 25;

/// Records that differ at random, so that no branch is foreseeable. One name in eight is not ASCII.
fn users(codec: &Codec, count: usize) -> Value {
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
    codec
        .from_json(&json!({"users": (0..count).map(user).collect::<Vec<_>>()}))
        .unwrap()
}

/// The least processor time of each of two jobs. They take turns, so a busy machine slows both alike.
fn race<A, B>(mut one: impl FnMut() -> A, mut other: impl FnMut() -> B) -> (f64, f64) {
    fn time<T>(job: &mut impl FnMut() -> T) -> Duration {
        let now = || clock_gettime(ClockId::ThreadCPUTime);
        let start = now();
        drop(black_box(job()));
        (now() - start).try_into().unwrap()
    }
    let rounds = (0..ROUNDS).map(|_| (time(&mut one), time(&mut other)));
    let (one, other) = rounds.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
    (one.as_secs_f64(), other.as_secs_f64())
}

fn against_capnp() {
    let codec = Codec::new(SCHEMA, "Users", Layout::Rows).unwrap();
    let encoded = codec.encode(&users(&codec, RECORDS)).unwrap();
    let mut aligned = Word::allocate_zeroed_vec(encoded.len() / 8);
    Word::words_to_bytes_mut(&mut aligned).copy_from_slice(&encoded);
    let segments = [Word::words_to_bytes(&aligned)];
    let [body] = segments;
    let open = || Reader::new(SegmentArray::new(&segments), ReaderOptions::new());
    let mut message = Builder::new(HeapAllocator::new().first_segment_words(aligned.len() as u32));
    message
        .set_root::<any_pointer::Owned>(open().get_root::<any_pointer::Reader<'_>>().unwrap())
        .unwrap();
    assert_eq!(message.get_segments_for_output()[0], body);

    let their_pack = || {
        let mut packed = Vec::with_capacity(body.len());
        serialize_packed::write_message(&mut packed, &message).unwrap();
        packed
    };
    let (ours, theirs) = (pack(body).unwrap(), their_pack());
    assert!(theirs.ends_with(&ours));

    println!(
        "{RECORDS} records, {} bytes, {} packed",
        body.len(),
        ours.len()
    );
    let report = |work: &str, (ours, theirs): (f64, f64)| {
        let rate = |seconds: f64| body.len() as f64 / seconds / 1e6;
        let ratio = theirs / ours;
        println!(
            "{work:7} {ratio:.2}x capnp's rate  ({:.0} against {:.0} MB/s; target 1.00x)",
            rate(ours),
            rate(theirs)
        );
    };
    // Its traversal only follows and checks pointers. Ours checks types, enums and UTF-8 as well.
    let traverse = || {
        open()
            .get_root::<any_pointer::Reader<'_>>()
            .unwrap()
            .target_size()
            .unwrap()
    };
    report(
        "verify",
        race(|| codec.verify(black_box(body)).unwrap(), traverse),
    );
    report("pack", race(|| pack(black_box(body)).unwrap(), their_pack));
    let their_unpack =
        || serialize_packed::read_message(black_box(&theirs[..]), ReaderOptions::new()).unwrap();
    report(
        "unpack",
        race(
            || unpack(black_box(&ours), usize::MAX).unwrap(),
            their_unpack,
        ),
    );
}

struct Sample {
    value: Value,
    body: Vec<u8>,
    packed: Vec<u8>,
}

fn growth(layout: Layout) {
    let codec = Codec::new(SCHEMA, "Users", layout).unwrap();
    let [small, large] = [RECORDS, 10 * RECORDS].map(|count| {
        let value = users(&codec, count);
        let body = codec.encode(&value).unwrap();
        Sample {
            packed: pack(&body).unwrap(),
            body,
            value,
        }
    });
    let time = |work: &dyn Fn(&Sample)| {
        let (small, large) = race(|| work(&small), || work(&large));
        large / small
    };
    let memory = |sample: &Sample| codec.verify(&sample.body).unwrap().decoded_size() as f64;
    println!(
        "layout {}, 10x the records: verify {:.1}x, decode {:.1}x, encode {:.1}x, pack {:.1}x, unpack {:.1}x the time; {:.1}x the decoded size",
        layout.number(),
        time(&|it| drop(black_box(codec.verify(&it.body)))),
        time(&|it| drop(black_box(codec.decode(&it.body)))),
        time(&|it| drop(black_box(codec.encode(&it.value)))),
        time(&|it| drop(black_box(pack(&it.body)))),
        time(&|it| drop(black_box(unpack(&it.packed, usize::MAX)))),
        memory(&large) / memory(&small),
    );
}

fn main() {
    // `cargo test --all-targets` starts a benchmark too, without this argument.
    if std::env::args().any(|argument| argument == "--bench") {
        against_capnp();
        growth(Layout::Rows);
        growth(Layout::Columns);
    }
}
