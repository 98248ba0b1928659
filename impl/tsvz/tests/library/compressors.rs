//! Files from the usual compressors, and what those make of ours.

use std::io::{Read, Write};
use std::process::Command;

use liblzma::stream::{Check, Filters, LzmaOptions, Stream};
use wireproof_tsvz::Codec;

use crate::support::Scratch;

const ROWS: &str = "a\t1\nb\t2\n";

fn encoded(stream: Stream) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = liblzma::read::XzEncoder::new_stream(ROWS.as_bytes(), stream);
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn old_lzma(context_bits: u32, position_bits: u32) -> Vec<u8> {
    let mut options = LzmaOptions::new_preset(0).unwrap();
    options
        .dict_size(4096)
        .literal_context_bits(context_bits)
        .position_bits(position_bits);
    encoded(Stream::new_lzma_encoder(&options).unwrap())
}

fn zstd_with_window(log: u32) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(ROWS.as_bytes()).unwrap();
    let mut frame = encoder.finish().unwrap();
    frame[5] = (log as u8 - 10) << 3;
    frame
}

/// Too long for the reader to see its end while it weighs the header.
fn long_zstd_with_window(log: u8) -> Vec<u8> {
    let line = [b"#".repeat(0x1_FFFF), b"\n".to_vec()].concat();
    let raw_block = [&[0, 0, 0x10], &line[..]].concat();
    let header = [0x28, 0xB5, 0x2F, 0xFD, 0, (log - 10) << 3];
    [&header[..], &raw_block.repeat(130), &[1, 0, 0]].concat()
}

fn xz_with_dictionary_of_1_gib() -> Vec<u8> {
    let mut filters = Filters::new();
    filters.lzma2(&LzmaOptions::new_preset(0).unwrap());
    let mut bytes = encoded(Stream::new_stream_encoder(&filters, Check::Crc64).unwrap());
    bytes[16] = 36;
    let crc = crc32fast::hash(&bytes[12..20]);
    bytes[20..24].copy_from_slice(&crc.to_le_bytes());
    bytes
}

#[test]
fn a_window_past_the_limit_is_no_damage() {
    for (name, bytes) in [
        ("s.tsvz.zst", zstd_with_window(28)),
        ("s.tsvz.zst", zstd_with_window(31)),
        ("s.tsvz.zst", zstd_with_window(28).repeat(2)),
        ("s.tsvz.zst", long_zstd_with_window(28)),
        ("s.tsvz.xz", xz_with_dictionary_of_1_gib()),
    ] {
        let scratch = Scratch::with(name, &bytes);
        for draft in ["--x-draft=original", "--x-draft=revised"] {
            for args in [
                &["read"][..],
                &["set", "c", "3"],
                &["scrub"],
                &["scrub", "--x-force"],
            ] {
                let ran = scratch.run(&[args, &[draft]].concat());
                assert!(!ran.says(1, "past a limit").stderr.contains("--x-force"));
            }
        }
        assert_eq!(scratch.bytes(), bytes);
    }
}

#[test]
fn a_damaged_zstd_header_is_not_taken_for_settings_past_the_limit() {
    let member = |text: &str| Codec::Zstd.compress(text.as_bytes()).unwrap();
    let (short, long) = (member(&"#".repeat(9)), long_zstd_with_window(20));
    // Each asks for a dictionary, which moves the place where the blocks seem to start.
    for (descriptor, filler) in [(0x47, &short), (0x47, &long), (0x27, &long), (0x25, &long)] {
        let mut damaged = member("omicron0\t0\n");
        damaged[4] = descriptor;
        let bytes = [damaged, member(ROWS), filler.clone()].concat();
        Scratch::with("s.tsvz.zst", bytes)
            .run(&["read", "--x-draft=revised"])
            .says(0, "corrupt")
            .prints(ROWS);
    }
}

/// Each with the program that reads it.
fn unusual_files() -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let padded =
        |codec: Codec, zeros| [codec.compress(ROWS.as_bytes()).unwrap(), vec![0; zeros]].concat();
    vec![
        ("xz", "s.tsvz.lzma", old_lzma(3, 2)),
        ("xz", "s.tsvz.lzma", old_lzma(0, 0)),
        ("xz", "s.tsvz.lzma", old_lzma(4, 1)),
        ("xz", "s.tsvz.xz", padded(Codec::Xz, 8)),
        ("gzip", "s.tsvz.gz", padded(Codec::Gzip, 512)),
        (
            "gzip",
            "s.tsv.gz",
            [Codec::Gzip.compress(b"a\t1\nb\t2").unwrap(), vec![0; 3]].concat(),
        ),
        ("bzip2", "s.tsvz.bz2", padded(Codec::Bzip2, 0)),
        ("zstd", "s.tsvz.zst", zstd_with_window(27)),
    ]
}

#[test]
fn unusual_settings_are_read_and_appended_to() {
    for (_, name, bytes) in unusual_files() {
        let scratch = Scratch::with(name, bytes);
        assert_eq!(scratch.run(&["read"]).prints(ROWS).stderr, "");
        assert_eq!(scratch.run(&["set", "c", "3"]).prints("").stderr, "");
        scratch.run(&["read"]).prints(&format!("{ROWS}c\t3\n"));
    }
}

#[test]
#[ignore = "needs gzip, bzip2, xz and zstd"]
fn the_codecs_own_programs_read_what_is_written() {
    for (program, name, bytes) in unusual_files() {
        let scratch = Scratch::with(name, bytes);
        for (args, end) in [
            (&["set", "c", "3"][..], "b\t2\nc\t3\n"),
            (&["scrub"], "c\t3\n"),
            (&["clear"], ""),
        ] {
            scratch.run(args).prints("");
            let output = Command::new(program)
                .arg("-dc")
                .arg(&scratch.store)
                .output()
                .unwrap();
            assert!(
                output.status.success() && output.stdout.ends_with(end.as_bytes()),
                "{name} {args:?}: {output:?}"
            );
        }
    }
}
