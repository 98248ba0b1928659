//! Frames, packing and streams, and what one message leaves behind for the next.

use serde_json::{Value, json};
use wireproof_core::sweep::sizes::{around_powers, letters};
use wireproof_core::sweep::{Joined, Pack, Reach};
use wireproof_vectors::codec::Wire;

use super::message::{BYTES, Type, holding, list, published, structure, words};
use crate::tree::{HASH, PACKED, frame, pack};

const FULL: u64 = 0x8877_6655_4433_2211;
const SPARSE: u64 = 0x0500_0000_0300;

fn packed_blob() -> Type {
    published("text", "Blob").on(Wire::Packed)
}

fn data(bytes: &[u8]) -> Value {
    json!({"data": hex::encode(bytes)})
}

/// Stretches of words, all in one packed blob.
fn joined(stretches: &[(String, Vec<u64>)]) -> Joined {
    let bytes = words(stretches.iter().flat_map(|(_, words)| words.clone()));
    packed_blob().valid(&stretches[0].0, &data(&bytes))
}

pub fn packing(reach: Reach) -> Vec<Pack> {
    // A tag that is computed on a whole word may borrow from the next byte, or miss a top bit.
    let tagged = |tag: u64, bytes: [u64; 2]| {
        (0..8)
            .map(|at| ((tag >> at & 1) * bytes[at as usize % 2]) << (8 * at))
            .sum()
    };
    let tags = [[0x01, 0x01], [0x80, 0x80], [0xff, 0x01], [0x7f, 0x81]]
        .into_iter()
        .flat_map(|bytes| {
            (0..256).map(move |tag| {
                (
                    format!("tag {tag:02X} over the bytes {bytes:02X?}"),
                    vec![tagged(tag, bytes)],
                )
            })
        });
    let mut packs = vec![Pack::of(tags, joined)];
    let lengths = || {
        (1..=9)
            .chain([16, 17, 127, 128, 129])
            .chain(254..=258)
            .chain(511..=514)
            .chain([768, 769])
    };
    let fillers = [("zero", 0), ("full", FULL), ("nearly full", FULL >> 8)];
    let runs = fillers.into_iter().flat_map(|(name, word)| {
        let lengths = lengths().filter(move |&length| word != FULL >> 8 || length % 256 < 3);
        lengths.map(move |length| {
            let after = [SPARSE, if word == 0 { FULL } else { 0 }, 1 << 63, 1][length % 4];
            (
                format!("{length} {name} words"),
                [
                    vec![FULL * u64::from(word != 0)],
                    vec![word; length - 1],
                    vec![after, SPARSE],
                ]
                .concat(),
            )
        })
    });
    packs.push(Pack::of(runs, joined));
    // The last bytes of the input, and of the output, have no room for a whole load or store.
    let ends = lengths()
        .filter(|&length| length < 4 || length % 256 < 2)
        .flat_map(|length| [0, FULL].map(|word| vec![word; length]));
    let ends = ends.chain((1..8).flat_map(|bytes| {
        [
            vec![FULL >> (8 * bytes)],
            vec![SPARSE, FULL << (8 * bytes), 1],
        ]
    }));
    for words in ends {
        let label = format!(
            "a body that ends in {} words like {:016x}",
            words.len(),
            words[0]
        );
        packs.push(joined(&[(label, words)]).into());
    }
    // The output outgrows a buffer within a run. The worst case for a packer is a full word alone.
    for size in (9..=reach.pick(13, 17)).map(|power| 1_usize << power) {
        packs.push(
            joined(&[(
                format!("{size} zero words"),
                [vec![0; size], vec![1]].concat(),
            )])
            .into(),
        );
    }
    for (name, period) in [
        ("full words", vec![FULL]),
        ("full and sparse words", vec![FULL, FULL >> 16]),
        ("full and zero words", vec![FULL, 0]),
    ] {
        for size in reach.pick(vec![520, 8200], vec![520, 8200, 1 << 17]) {
            packs.push(
                joined(&[(format!("{size} {name}"), period.repeat(size / period.len()))]).into(),
            );
        }
    }
    let mixed = words(
        [
            vec![FULL; 300],
            vec![0; 300],
            vec![SPARSE; 3],
            vec![FULL; 2],
            vec![0; 2],
        ]
        .concat(),
    );
    for longest in [0, 1, 7, 8, 127, 128, 254] {
        let input = frame(PACKED, &pack(&holding(&mixed), longest));
        packs.push(packed_blob().read(
            format!("runs of at most {longest} more words"),
            input,
            &data(&mixed),
        ));
    }
    packs
}

pub fn cut_packing(_: Reach) -> Vec<Pack> {
    let blob = packed_blob();
    let mut packs = Vec::new();
    // All that the pointers reach is there, so only the unpacker can tell.
    let mut cuts = Vec::from_iter((1..8).flat_map(|bytes| {
        [0, bytes - 1].map(|kept| [vec![(1 << bytes) - 1], vec![7; kept]].concat())
    }));
    cuts.extend([
        vec![0],
        vec![0xff],
        [vec![0xff], vec![7; 7]].concat(),
        [vec![0xff], vec![7; 8]].concat(),
    ]);
    for (count, kept) in [
        (1, 0),
        (1, 7),
        (2, 8),
        (2, 15),
        (32, 0),
        (128, 8),
        (255, 8 * 254),
        (255, 8 * 255 - 1),
    ] {
        cuts.push([vec![0xff], vec![7; 8], vec![count], vec![7; kept]].concat());
    }
    for before in [1, 40, 600] {
        let sound = pack(&holding(&words(vec![SPARSE; before])), 255);
        for cut in &cuts {
            let label = format!(
                "{} bytes of an element with tag {:02X}, after {before} words",
                cut.len(),
                cut[0]
            );
            packs.push(blob.refused(
                label,
                "TDBIN-PACK-RUNS",
                frame(PACKED, &[&sound[..], cut].concat()),
            ));
        }
    }
    packs
}

pub fn frames(reach: Reach) -> Vec<Pack> {
    let text = published("text", "Text").on(Wire::Framed);
    let mut packs = Vec::new();
    let sizes = around_powers(reach.pick(1 << 9, 1 << 17))
        .into_iter()
        .filter(|&words| words > 2);
    for length in sizes.map(|words| 8 * words) {
        packs.push(
            text.valid(
                format!("a body of {length} bytes"),
                &json!({"text": letters(length - 16)}),
            )
            .into(),
        );
    }
    let sound = frame(0, &holding(b"x"));
    for bit in 0..96 {
        let mut input = sound.clone();
        input[bit / 8] ^= 1 << (bit % 8);
        // The flags that exist are left to cases of their own.
        if !(40..42).contains(&bit) && (bit >= 64 || bit / 8 == 5) {
            packs.push(text.refused(
                format!("bit {bit} of the header flipped"),
                "TDBIN-MSG-FRAME",
                input,
            ));
        }
    }
    packs
}

pub fn hashes(_: Reach) -> Vec<Pack> {
    let text = published("text", "Text").on(Wire::Framed).hashed();
    let flips = (0..64)
        .map(|bit| 1_u64 << bit)
        .chain([1 << 32 | 1, u64::MAX]);
    let wrong = |flip: u64| {
        let mut input = frame(HASH, &holding(b"x"));
        input[12..20].copy_from_slice(&flip.to_le_bytes());
        text.refused(
            format!("a hash that differs by {flip:016x}"),
            "TDBIN-SCHEMA-HASH",
            input,
        )
    };
    flips.map(wrong).collect()
}

pub fn streams(reach: Reach) -> Vec<Pack> {
    let stream = published("text", "Blob").on(Wire::Stream).hashed();
    let framed = |blobs: &[(Vec<u8>, bool)]| {
        let each = blobs
            .iter()
            .enumerate()
            .flat_map(|(index, (bytes, is_packed))| {
                let hash = if index == 0 { HASH } else { 0 };
                match is_packed {
                    true => frame(hash | PACKED, &pack(&holding(bytes), 255)),
                    false => frame(hash, &holding(bytes)),
                }
            });
        Vec::from_iter(each)
    };
    // Each packed frame moves the next header to another lane, and has zeros where the last had none.
    let blob = |index: usize| {
        let length = [40, 3, 300, 17, 1, 64][index % 6] + index % 11;
        let bytes = (0..length).map(|at| {
            if index % 4 == 1 && at > 0 {
                0
            } else {
                0xff - (index + at) as u8 % 200
            }
        });
        (Vec::from_iter(bytes), !index.is_multiple_of(3))
    };
    let mut blobs = Vec::from_iter((0..reach.pick(260, 5000)).map(blob));
    for size in [4096, 65_536] {
        blobs.extend([
            (vec![0xee; size - 28], false),
            (vec![0xdd; size], true),
            (vec![0; size], true),
            blob(1),
        ]);
    }
    let own = stream.clone();
    let mut packs = vec![Pack::of(blobs, move |blobs| {
        let value = Value::from_iter(blobs.iter().map(|(bytes, _)| data(bytes)));
        own.both_ways(
            format!("a frame with {} bytes of data", blobs[0].0.len()),
            framed(blobs),
            &value,
        )
    })];
    for before in [1, 2, 8, 16, 64, 256] {
        let sound = framed(&vec![(vec![7; 24], true); before]);
        let mut refuse = |what: &str, rule, last: Vec<u8>| {
            packs.push(stream.refused(
                format!("{what} after {before} frames"),
                rule,
                [&sound[..], &last].concat(),
            ));
        };
        // The frame before was long enough for this pointer, and had more budget than it used.
        let short = words([structure(0, 0, 1), list(0, BYTES, 24), 7]);
        refuse(
            "a list past a shorter packed body",
            "TDBIN-SAFE-BOUNDS",
            frame(PACKED, &pack(&short, 255)),
        );
        let shared = words([
            structure(0, 0, 2),
            list(1, BYTES, 16),
            list(0, BYTES, 16),
            7,
            7,
        ]);
        refuse(
            "a walk past the body's words",
            "TDBIN-SAFE-AMPLIFY",
            frame(0, &shared),
        );
        for at in [0, 3, 4, 5, 7] {
            let mut last = frame(0, &holding(b"x"));
            last[at] ^= 4;
            refuse(
                &format!("a wrong byte {at} in a header"),
                "TDBIN-MSG-FRAME",
                last,
            );
        }
    }
    packs
}

pub fn history(_: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    let names = json!({"first": "a", "second": letters(9)});
    let deep = |depth: usize| {
        words(
            [structure(0, 0, 3), 0, 0]
                .into_iter()
                .chain(vec![structure(0, 0, 1); depth - 1])
                .chain([0]),
        )
    };
    let slots = |first, second, word| words([structure(0, 0, 2), first, second, word, word]);
    let faults = [
        ("TDBIN-SAFE-DEPTH", deep(70)),
        (
            "TDBIN-SAFE-AMPLIFY",
            slots(
                list(1, BYTES, 16),
                list(0, BYTES, 16),
                0x6161_6161_6161_6161,
            ),
        ),
        (
            "TDBIN-SAFE-UTF8",
            slots(list(1, BYTES, 1), list(1, BYTES, 3), 0x80_8061),
        ),
        (
            "TDBIN-SAFE-UTF8",
            slots(list(1, BYTES, 1), list(1, BYTES, 2), 0xe261),
        ),
        (
            "TDBIN-SAFE-BOUNDS",
            slots(list(1, BYTES, 8), list(1, BYTES, 9), 0x6161_6161_6161_6161),
        ),
        (
            "TDBIN-PTR-RESERVED",
            slots(list(1, BYTES, 8), 2, 0x6161_6161_6161_6161),
        ),
    ];
    for wire in [Wire::Bare, Wire::Packed] {
        let ty = published("text", "Names").on(wire);
        let sent = |body: &[u8]| {
            if wire == Wire::Bare {
                body.to_vec()
            } else {
                frame(PACKED, &pack(body, 255))
            }
        };
        let mut faults = Vec::from_iter(faults.iter().map(|(rule, body)| (*rule, sent(body))));
        faults.extend((wire == Wire::Packed).then(|| {
            (
                "TDBIN-PACK-RUNS",
                frame(PACKED, &[&[0xff; 9][..], &[9], &[0xff; 70]].concat()),
            )
        }));
        for (rule, input) in faults {
            let after = format!("a valid message after a breach of {rule}");
            packs.push(ty.refused(format!("a breach of {rule}"), rule, input.clone()));
            packs.push(ty.valid(&after, &names).into());
            packs.push(ty.refused(format!("a breach of {rule} again"), rule, input));
            packs.push(ty.read(
                after + ", at depth 64",
                sent(&deep(64)),
                &json!({"first": "", "second": ""}),
            ));
        }
    }
    // The same bytes are data to one type, and a fault to another.
    let (blob, text) = (published("text", "Blob"), published("text", "Text"));
    for length in [1, 8, 64, 1024] {
        let bytes = vec![0xff; length];
        packs.push(blob.valid(format!("{length} bytes"), &data(&bytes)).into());
        packs.push(text.refused(
            format!("the same {length} bytes as a string"),
            "TDBIN-SAFE-UTF8",
            holding(&bytes),
        ));
    }
    packs
}
