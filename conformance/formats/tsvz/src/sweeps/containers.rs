//! What each codec's own specification allows around the text.

use std::io::Write;

use liblzma::stream::{Check, Stream};
use serde_json::json;
use wireproof_core::sweep::{Pack, Reach};

use super::buffers::{as_parts, padding};
use super::{joined, rows_of, spelt};
use crate::judge::disk::compress::compress;
use crate::scenario::{Codec, Expect, File, Scenario};

/// A way to store a text.
type Shape = (&'static str, fn(&[u8]) -> Vec<u8>);

const GZIP: &[Shape] = &[
    ("the text flag", |text| gzip(1, b"", text)),
    ("a header check", |text| gzip(2, b"", text)),
    ("an extra field", |text| {
        gzip(4, b"\x06\0wp\x02\0\x1f\x8b", text)
    }),
    ("an empty extra field", |text| gzip(4, b"\0\0", text)),
    ("the longest extra field", |text| {
        gzip(
            4,
            &[&b"\xff\xffwp\xfb\xff"[..], &[b'\n'; 0xfffb]].concat(),
            text,
        )
    }),
    ("a file name", |text| gzip(8, b"s\xe9.csvz\0", text)),
    ("a comment", |text| gzip(16, b"a\tb\n\0", text)),
    ("every header field", |text| {
        gzip(31, b"\x04\0wp\0\0name\0note\0", text)
    }),
    ("flushes", |text| {
        let encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        in_blocks(encoder, text).finish().expect(IN_MEMORY)
    }),
    ("an empty member after it", |text| {
        with_empty(Codec::Gzip, text)
    }),
];

const BZIP2: &[Shape] = &[
    ("the largest block size", |text| {
        let encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best());
        in_blocks(encoder, text).finish().expect(IN_MEMORY)
    }),
    ("a full block", |text| {
        compress(Codec::Bzip2, &[&padding(110_000).to_vec(), text].concat())
    }),
    ("an empty stream after it", |text| {
        with_empty(Codec::Bzip2, text)
    }),
];

const XZ: &[Shape] = &[
    ("no check", |text| xz(Check::None, text)),
    ("a CRC-32", |text| xz(Check::Crc32, text)),
    ("a SHA-256", |text| xz(Check::Sha256, text)),
    ("the dictionary of `xz -9`", |text| {
        // The block's header follows the stream's 12 bytes, and ends in its own CRC.
        let mut stream = compress(Codec::Xz, text);
        stream[16] = 28;
        let check = crc32fast::hash(&stream[12..20]);
        stream[20..24].copy_from_slice(&check.to_le_bytes());
        stream
    }),
    ("an empty stream after it", |text| {
        with_empty(Codec::Xz, text)
    }),
    ("long padding after it", |text| {
        [compress(Codec::Xz, text), vec![0; 1 << 16]].concat()
    }),
    ("padding after it", |text| {
        [compress(Codec::Xz, text), vec![0; 4]].concat()
    }),
];

const ZSTD: &[Shape] = &[
    ("a content size", |text| {
        zstd::bulk::compress(text, 3).expect(IN_MEMORY)
    }),
    ("flushes and no checksum", |text| {
        let encoder = zstd::Encoder::new(Vec::new(), 1).expect(IN_MEMORY);
        in_blocks(encoder, text).finish().expect(IN_MEMORY)
    }),
    ("a window of 8 MiB, a run and a raw block", |text| {
        let last_block = ((text.len() as u32) << 3 | 1).to_le_bytes();
        [
            &b"\x28\xb5\x2f\xfd\0\x68\x42\0\0\n"[..],
            &last_block[..3],
            text,
        ]
        .concat()
    }),
    ("an empty frame after it", |text| {
        with_empty(Codec::Zstd, text)
    }),
    ("an empty skippable frame before it", |text| {
        [
            &b"\x50\x2a\x4d\x18\0\0\0\0"[..],
            &compress(Codec::Zstd, text),
        ]
        .concat()
    }),
    ("a skippable frame after it", |text| {
        [
            &compress(Codec::Zstd, text),
            &b"\x5e\x2a\x4d\x18\x04\0\0\0x\t1\n"[..],
        ]
        .concat()
    }),
];

/// In the order of [`Codec::MAIN`]. The last of each has the most unusual end.
const SHAPES: [&[Shape]; 4] = [GZIP, BZIP2, XZ, ZSTD];

const IN_MEMORY: &str = "compressing into memory succeeds";

/// A member of stored blocks, whose size is therefore known.
fn gzip(flags: u8, fields: &[u8], text: &[u8]) -> Vec<u8> {
    let mut member = [&[0x1f, 0x8b, 8, flags, 1, 2, 3, 4, 0, 0xff], fields].concat();
    if flags & 2 != 0 {
        member.extend(&crc32fast::hash(&member).to_le_bytes()[..2]);
    }
    let blocks = text.chunks(text.len().div_ceil(STORED_BLOCKS));
    for block in blocks.chain([&[][..]]) {
        let length = block.len() as u16;
        member.push(u8::from(block.is_empty()));
        member.extend([&length.to_le_bytes(), &(!length).to_le_bytes(), block].concat());
    }
    member.extend(
        [crc32fast::hash(text), text.len() as u32]
            .map(u32::to_le_bytes)
            .concat(),
    );
    member
}

/// Enough for the largest text here, and followed by an empty last one.
const STORED_BLOCKS: usize = 3;

fn xz(check: Check, text: &[u8]) -> Vec<u8> {
    let stream = Stream::new_easy_encoder(0, check).expect(IN_MEMORY);
    let encoder = liblzma::write::XzEncoder::new_stream(Vec::new(), stream);
    in_blocks(encoder, text).finish().expect(IN_MEMORY)
}

fn in_blocks<W: Write>(mut encoder: W, text: &[u8]) -> W {
    for block in text.chunks(3) {
        encoder
            .write_all(block)
            .and_then(|()| encoder.flush())
            .expect(IN_MEMORY);
    }
    encoder
}

fn with_empty(codec: Codec, text: &[u8]) -> Vec<u8> {
    [compress(codec, text), compress(codec, b"")].concat()
}

/// Each member is a part, with the lines that it holds.
fn read_as_parts(members: Vec<(String, String, Vec<u8>)>, suffix: &'static str) -> Pack {
    Pack::of(members, move |members| {
        let log = String::from_iter(members.iter().map(|(_, text, _)| text.as_str()));
        let files = members.iter().map(|(_, _, bytes)| File::raw(bytes));
        let scenario = Scenario {
            needs: Codec::of(suffix).map(Codec::feature).into_iter().collect(),
            files: as_parts(files, &format!(".{suffix}")),
            expect: Expect::rows(rows_of(&log, '\t')),
            ..Scenario::default()
        };
        joined(format!(".{suffix}: {}", members[0].0), scenario)
    })
}

/// Each shape opens a part, follows an ordinary member, and ends the part.
pub(super) fn read(_: Reach) -> Vec<Pack> {
    let pack = |((suffix, codec), shapes): ((&'static str, Codec), &[Shape])| {
        let member = |(n, (what, shape)): (usize, &Shape)| {
            let [a, b, c] = ["a", "b", "c"].map(|key| format!("{key}{n}\t1\n"));
            let bytes = [
                shape(a.as_bytes()),
                compress(codec, b.as_bytes()),
                shape(c.as_bytes()),
            ];
            (
                format!("a member with {what}"),
                [a, b, c].concat(),
                bytes.concat(),
            )
        };
        read_as_parts(shapes.iter().enumerate().map(member).collect(), suffix)
    };
    Codec::MAIN.into_iter().zip(SHAPES).map(pack).collect()
}

pub(super) fn written(reach: Reach) -> Vec<Pack> {
    let mut members = Vec::new();
    for (codec, shapes) in Codec::MAIN.into_iter().zip(SHAPES) {
        let taken = reach.pick(&shapes[shapes.len() - 1..], shapes);
        members.extend(taken.iter().map(|&shape| (codec, shape)));
    }
    Pack::each(members, |&((suffix, codec), (what, shape))| {
        let scenario = json!({
            "store": format!("s.tsvz.{suffix}"),
            "needs": [codec.feature()],
            "log": File::raw(&[shape(b"a\t1\n"), shape(b"b\t2\n")].concat()),
            "steps": [["set", "c", "3"], {"op": ["scrub"], "holds": [["a", "1"], ["b", "2"], ["c", "3"]]}],
        });
        joined(format!(".{suffix}: members with {what}"), spelt(scenario))
    })
}

/// Many members in each codec, and gzip members that end around the end of a buffer.
pub(super) fn members(reach: Reach) -> Vec<Pack> {
    let mut ends = Vec::new();
    for buffer in [512, 4096, 8192, 16384, 32768, 65536, 131_072] {
        for size in [-9, -3, -2, -1, 0, 1, 4, 8].map(|off: isize| (buffer + off) as usize) {
            let [a, b] = ["a", "b"].map(|key| format!("{key}{size}\t1\n"));
            let wrapping = 10 + 5 * (STORED_BLOCKS + 1) + 8;
            let text = [&padding(size - wrapping - a.len()).to_vec(), a.as_bytes()].concat();
            let bytes = [gzip(0, b"", &text), compress(Codec::Gzip, b.as_bytes())].concat();
            ends.push((format!("a member of {size} bytes"), a + &b, bytes));
        }
    }
    let mut packs = vec![read_as_parts(ends, "gz")];
    for (suffix, codec) in Codec::MAIN {
        let count = reach.pick(if codec == Codec::Gzip { 1030 } else { 260 }, 4100);
        packs.push(Pack::of(0..count, move |numbers| {
            // Each member ends inside a line.
            let texts = numbers.iter().map(|n| format!("{n}\nk{n}\t"));
            let texts = Vec::from_iter(texts.chain(["end\n".into()]));
            let scenario = Scenario {
                expect: Expect::rows(rows_of(&texts.concat(), '\t')),
                ..spelt(json!({"store": format!("s.tsvz.{suffix}"), "log": {"members": texts}}))
            };
            joined(format!(".{suffix}: member {}", numbers[0]), scenario)
        }));
    }
    packs
}
