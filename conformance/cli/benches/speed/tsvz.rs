//! Each TSVZ operation on large stores, against the crate tsvz.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use anyhow::{Result, ensure};
use wireproof_tsvz::Codec;

use crate::figure::{Target, show, show_growth};
use crate::logs::{MEMBERS, SESSIONS, SHAPES, Shape, key, renew};
use crate::program::{Cost, Program, least_costs};
use crate::race::{best_of, processor_time};

/// Between them, these take every path that the shape of a store bears on.
const ON_EACH_SHAPE: [&str; 4] = ["read", "get KEY", "scrub", "set -"];

const ON_ONE_SHAPE: [&str; 12] = [
    "len",
    "keys",
    "has KEY",
    "verify",
    "pop KEY",
    "popitem",
    "setdefault new 1",
    "clear",
    "delete -",
    "set KEY 1",
    "delete KEY",
    "parts",
];

/// A store, and the input of bulk writes, in a folder of their own.
struct Sample {
    shape: Shape,
    folder: &'static str,
}

impl Sample {
    fn new(shape: Shape, folder: &'static str) -> Result<Self> {
        let text = shape.text();
        shape.write(folder, &text)?;
        let keys = text
            .lines()
            .flat_map(|line| [line.split('\t').next().unwrap_or(line), "\n"]);
        fs::write(format!("{folder}.delete"), String::from_iter(keys))?;
        fs::write(format!("{folder}.set"), text)?;
        Ok(Self { shape, folder })
    }

    /// Runs an operation on a copy of the store, or a bulk `set` on none. It also gives the bytes
    /// that are left.
    fn run(&self, tool: &Program, operation: &str) -> Result<(Cost, f64)> {
        renew("copy")?;
        for file in fs::read_dir(self.folder)?.filter(|_| operation != "set -") {
            let file = file?;
            fs::copy(file.path(), format!("copy/{}", file.file_name().display()))?;
        }
        let mut words = Vec::from_iter(
            operation
                .split(' ')
                .map(|word| word.replace("KEY", &key(0))),
        );
        words.insert(1, format!("copy/{}", self.shape.file_name()));
        let input = if operation == "delete -" {
            "delete"
        } else {
            "set"
        };
        let input = File::open(format!("{}.{input}", self.folder))?;
        let cost = tool.with(words).cost(input.into())?;
        let sizes = fs::read_dir("copy")?.map(|file| Ok(file?.metadata()?.len() as f64));
        Ok((cost, sizes.sum::<Result<_>>()?))
    }

    fn compare(&self, ours: &Program, theirs: &Program, operation: &str) -> Result<()> {
        let (mut our_size, mut their_size) = (0.0, 0.0);
        let run = |tool, size: &mut f64| {
            let cost;
            (cost, *size) = self.run(tool, operation)?;
            Ok(cost)
        };
        let (our_cost, their_cost) =
            least_costs(|| run(ours, &mut our_size), || run(theirs, &mut their_size))?;
        let Cost {
            seconds,
            processor,
            peak_kib,
        } = our_cost.over(their_cost);
        let size = our_size.max(1.0) / their_size.max(1.0);
        let mut of = format!(
            "the crate's time; clock {seconds:.2}x, memory {peak_kib:.2}x, file {size:.3}x"
        );
        // A decoder for each short member would take longer than the codec has to.
        let is_in_doubt = processor > 0.5 && self.shape.name != MEMBERS.name;
        if let Some(codec) = self.shape.codec.filter(|_| is_in_doubt) {
            let alone = self.codec_alone(codec, operation)? / their_cost.processor;
            of += &format!(", the codec alone {alone:.2}x");
        }
        let work = format!("tsvz {operation}, {}", self.shape.name);
        show(&work, processor, &of, Target::AtMost(0.5));
        Ok(())
    }

    /// The time that the codec's library takes for what the operation reads and writes.
    fn codec_alone(&self, codec: Codec, operation: &str) -> Result<f64> {
        let name = self.shape.file_name();
        let (before, after) = (
            fs::read(format!("{}/{name}", self.folder))?,
            fs::read(format!("copy/{name}"))?,
        );
        let mut written = Vec::new();
        decode(codec, &after, &mut written)?;
        let read = || decode(codec, &before, io::sink());
        let write = || Vec::from_iter(written.chunks(1 << 20).map(|text| codec.compress(text)));
        let (reading, writing) = best_of(2, || processor_time(read), || processor_time(write))?;
        Ok(match operation {
            "set -" => writing,
            "scrub" => reading + writing,
            _ => reading,
        })
    }
}

fn decode(codec: Codec, mut bytes: &[u8], mut text: impl Write) -> io::Result<()> {
    while !bytes.is_empty() {
        let mut member: Box<dyn Read> = match codec {
            Codec::Gzip => Box::new(sirocco::inflate::Reader::new(
                sirocco::Format::Gzip,
                &mut bytes,
            )),
            Codec::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(&mut bytes)),
            Codec::Xz => Box::new(liblzma::bufread::XzDecoder::new(&mut bytes)),
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(&mut bytes)?),
        };
        io::copy(&mut member, &mut text)?;
    }
    Ok(())
}

/// The tools may differ in a row's empty cells at its end.
fn rows(tool: &Program, sample: &Sample) -> Result<Vec<String>> {
    let store = format!("{}/{}", sample.folder, sample.shape.file_name());
    let text = String::from_utf8(tool.with(["read", &store]).output()?)?;
    Ok(text
        .lines()
        .map(|line| line.trim_end().to_owned())
        .collect())
}

fn growth(ours: &Program, shape: Shape, operations: &[&str]) -> Result<()> {
    let (small, large) = (
        Sample::new(shape, "small")?,
        Sample::new(shape.times(10), "large")?,
    );
    for operation in operations {
        let cost = |sample: &Sample| Ok(sample.run(ours, operation)?.0);
        let (small, large) = least_costs(|| cost(&small), || cost(&large))?;
        show_growth(&format!("tsvz {operation}, {}", shape.name), small, large);
    }
    Ok(())
}

pub fn run(ours: &Program, theirs: &Program) -> Result<()> {
    for shape in SHAPES {
        let sample = Sample::new(shape, "store")?;
        let name = shape.name;
        ensure!(
            rows(ours, &sample)? == rows(theirs, &sample)?,
            "the tools disagree on {name}"
        );
        let more = ON_ONE_SHAPE.iter().filter(|_| name == SESSIONS.name);
        for &operation in ON_EACH_SHAPE.iter().chain(more) {
            if !(shape.has_parts() && matches!(operation, "scrub" | "set -")) {
                sample.compare(ours, theirs, operation)?;
            }
        }
    }
    growth(ours, SESSIONS, &ON_EACH_SHAPE)?;
    growth(ours, MEMBERS, &["set KEY 1"])
}
