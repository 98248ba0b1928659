//! TSVZ stores of several shapes.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use wireproof_tsvz::Codec;

use crate::words::{sentence, word};

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    /// The lines before the first row.
    markers: &'static str,
    pub rows: usize,
    /// How many rows there are for each key.
    churn: usize,
    /// What follows a key.
    values: fn(&mut Rng) -> String,
    pub codec: Option<Codec>,
    /// The rows in a member or a part, and whether it is a part.
    piece: (usize, bool),
}

pub const SESSIONS: Shape = Shape {
    name: "short rows",
    markers: "",
    rows: 150_000,
    churn: 2,
    values: |rng| format!("\t{}\t{}\t{:.2}", word(rng), rng.u32(..), rng.f32()),
    codec: None,
    piece: (usize::MAX, false),
};

const fn compressed(name: &'static str, codec: Codec, rows: usize) -> Shape {
    Shape {
        name,
        rows,
        codec: Some(codec),
        ..SESSIONS
    }
}

pub const MEMBERS: Shape = Shape {
    piece: (2, false),
    ..compressed("a gzip member for two rows", Codec::Gzip, 30_000)
};

pub const SHAPES: [Shape; 12] = [
    SESSIONS,
    Shape {
        name: "escapes",
        rows: 80_000,
        values: |rng| format!("\t<lt>p>{}<LF><sep>{}<lt>/p>", sentence(rng, 4), word(rng)),
        ..SESSIONS
    },
    Shape {
        name: "long fields",
        rows: 6_000,
        values: |rng| format!("\t{}", sentence(rng, 40).repeat(rng.usize(1..40))),
        ..SESSIONS
    },
    Shape {
        name: "many fields",
        rows: 12_000,
        values: |rng| String::from_iter((0..120).map(|_| format!("\t{}", rng.i16(-99..999)))),
        ..SESSIONS
    },
    Shape {
        name: "defaults",
        markers: "#_defaults_#\tnobody\t0\tnever\n#_fill_empty_with_default_#\ttrue\n",
        values: |rng| ["\t", "\tada", "\t\t7", "\tada\t\ttoday"][rng.usize(..4)].into(),
        ..SESSIONS
    },
    Shape {
        name: "churn",
        rows: 400_000,
        churn: 50,
        values: |rng| String::from_iter(rng.bool().then(|| format!("\t{}", word(rng)))),
        ..SESSIONS
    },
    compressed("gzip", Codec::Gzip, 100_000),
    compressed("zstd", Codec::Zstd, 100_000),
    compressed("xz", Codec::Xz, 30_000),
    compressed("bzip2", Codec::Bzip2, 30_000),
    MEMBERS,
    Shape {
        name: "500 parts",
        piece: (300, true),
        ..SESSIONS
    },
];

pub fn key(number: usize) -> String {
    format!("session/{:x}", (number as u32).wrapping_mul(0x9E37_79B1))
}

impl Shape {
    pub fn times(mut self, scale: usize) -> Self {
        self.rows *= scale;
        self
    }

    pub fn has_parts(self) -> bool {
        self.piece.1
    }

    /// The log. Its last row has the key 0.
    pub fn text(self) -> String {
        let (mut rng, mut text) = (Rng::with_seed(2), self.markers.to_owned());
        for _ in 1..self.rows {
            let key = key(rng.usize(..self.rows / self.churn));
            text.extend([&key, &(self.values)(&mut rng), "\n"]);
        }
        text + &key(0) + "\tlast\t1\t2\n"
    }

    pub fn file_name(self) -> String {
        let suffix = self.codec.map(|codec| format!(".{}", codec.name()));
        format!("s.tsvz{}", suffix.unwrap_or_default())
    }

    /// Makes a folder that holds only this store.
    pub fn write(self, folder: &str, text: &str) -> Result<()> {
        renew(folder)?;
        let (lines, mut file) = (Vec::from_iter(text.split_inclusive('\n')), Vec::new());
        for (index, piece) in lines.chunks(self.piece.0).enumerate() {
            let piece = piece.concat().into_bytes();
            match self.codec {
                Some(codec) => file.extend(codec.compress(&piece)?),
                None if index == 0 => file = piece,
                None => fs::write(format!("{folder}/s.tsvz.{index:x}"), piece)?,
            }
        }
        Ok(fs::write(Path::new(folder).join(self.file_name()), file)?)
    }
}

/// Makes a folder that is empty.
pub fn renew(folder: &str) -> Result<()> {
    if Path::new(folder).exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir(folder)?)
}
