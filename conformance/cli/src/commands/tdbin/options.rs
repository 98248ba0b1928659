//! The options that choose a codec and say how messages are wrapped.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use wireproof_tdbin::frame::{self, MAGIC};
use wireproof_tdbin::{Code, Codec, Error, Layout, Limits, Schema, Wire};
use wireproof_vectors::Bytes;

use crate::commands::tool::{self, name};
use crate::exit::usage;

/// Which type of a schema, at which layout.
#[derive(clap::Args, Clone)]
pub struct Root {
    /// The type of the message, such as `Order` or `Pair<Int, String>` [default: the one type that no other uses]
    #[arg(long, short, value_name = "TYPE")]
    pub root: Option<String>,
    /// 1 stores lists as rows, 2 as columns
    #[arg(long, short, default_value = "1", value_parser = layout_parser())]
    pub layout: Layout,
}

pub fn layout_parser() -> impl TypedValueParser<Value = Layout> {
    PossibleValuesParser::new(["1", "2"]).map(|it| {
        if it == "1" {
            Layout::Rows
        } else {
            Layout::Columns
        }
    })
}

impl Root {
    pub fn open(&self, file: &Path) -> Result<Codec> {
        self.codec(file, &tool::read(file)?)
    }

    pub fn codec(&self, file: &Path, content: &[u8]) -> Result<Codec> {
        let source =
            str::from_utf8(content).with_context(|| format!("{} is not UTF-8 text", name(file)))?;
        let schema = Schema::parse(source).with_context(|| name(file))?;
        let root = match (&self.root, &schema.roots()[..]) {
            (Some(root), _) => root,
            (None, &[only]) => only,
            (None, []) if schema.names().next().is_none() => {
                anyhow::bail!("{} declares no type", name(file));
            }
            (None, []) => {
                return Err(usage(format!(
                    "{}: name the message's type with --root",
                    name(file)
                )));
            }
            (None, several) => {
                let some = several[..several.len().min(12)].join(", ");
                return Err(usage(format!(
                    "{}: choose the message's type with --root: {some}",
                    name(file)
                )));
            }
        };
        Codec::from_schema(&schema, root, self.layout).with_context(|| name(file))
    }
}

#[derive(clap::Args)]
pub struct Messages {
    /// The `.td` file
    #[arg(long, short, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    root: Root,
    /// How messages are wrapped; a stream's JSON is an array [default: write a frame, read what is there]
    #[arg(long, short, value_parser = wire_parser())]
    pub wire: Option<Wire>,
    /// The bytes are hex text, in which blank space and `#` comments may stand
    #[arg(long, short = 'x')]
    pub hex: bool,
    /// The layout hash that frames carry, if it is another implementation's
    #[arg(long, value_name = "HEX", value_parser = parse_hash, requires = "schema")]
    hash: Option<u64>,
    /// Take the hash from this frozen manifest, ours or another implementation's
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "hash",
        requires = "schema"
    )]
    manifest: Option<PathBuf>,
    /// The most that unpacking or encoding may produce [default: the format's 4 GiB a message]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    max_output: Option<u32>,
    /// The most that one message may decode to, at 48 bytes a value [default: 4 GiB, plus 1 KiB for each byte of it]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
}

/// Enough for the 2^26 values that a few bytes of layout 2 may stand for. No command builds a
/// value, so this bounds what is printed and takes no memory.
const DECODED_MIB: u32 = 4 << 10;

fn wire_parser() -> impl TypedValueParser<Value = Wire> {
    PossibleValuesParser::new(["bare", "framed", "packed", "stream", "packed-stream"])
        .map(|name| Wire::from_name(&name).expect("only a wire's name gets here"))
}

fn parse_hash(text: &str) -> Result<u64> {
    let text = text.to_ascii_lowercase().replace('_', "");
    u64::from_str_radix(text.trim_start_matches("0x"), 16)
        .map_err(|_| anyhow!("a hash is up to 16 hex digits"))
}

impl Messages {
    pub fn limits(&self) -> Limits {
        let bytes = |mib: u32| (mib as usize).saturating_mul(1 << 20);
        Limits {
            output: self.max_output.map_or(usize::MAX, bytes),
            output_per_byte: 0,
            memory: bytes(self.max_memory.unwrap_or(DECODED_MIB)),
            memory_per_byte: match self.max_memory {
                Some(_) => 0,
                None => Limits::default().memory_per_byte,
            },
        }
    }

    pub fn optional_codec(&self) -> Result<Option<Codec>> {
        let Some(schema) = &self.schema else {
            return match self.root.root {
                Some(_) => Err(usage("--root needs --schema")),
                None => Ok(None),
            };
        };
        let codec = self.root.open(schema)?.with_limits(self.limits());
        Ok(Some(match (self.hash, &self.manifest) {
            (Some(hash), _) => codec.with_hash(hash),
            (_, Some(file)) => codec
                .with_manifest(&tool::read(file)?)
                .with_context(|| name(file))?,
            _ => codec,
        }))
    }

    pub fn codec(&self) -> Result<Codec> {
        self.optional_codec()?
            .ok_or_else(|| usage("name the `.td` file with --schema"))
    }

    /// The bytes in a file, and how they are wrapped.
    pub fn input(&self, file: &Path) -> Result<(Vec<u8>, Wire)> {
        let mut bytes = tool::read(file)?;
        if self.hex {
            bytes = from_hex(&bytes).with_context(|| format!("{} is not hex", name(file)))?;
        }
        // As a root pointer the magic would lead 1.6 GB away, so no bare body is taken for a frame.
        let second_frame = |first: frame::Frame<'_>| bytes[first.end()..].starts_with(MAGIC);
        let found = match frame::frames(&bytes).next() {
            Some(Ok(first)) if second_frame(first) => Wire::Stream,
            _ if bytes.starts_with(MAGIC) => Wire::Framed,
            _ => Wire::Bare,
        };
        Ok((bytes, self.wire.unwrap_or(found)))
    }
}

fn from_hex(text: &[u8]) -> Result<Vec<u8>> {
    Ok(Bytes::decode_commented(str::from_utf8(text)?)?)
}

/// A refusal of the `input` in `file`, with the option that may help.
pub fn refusal(file: &Path, input: &[u8], error: Error) -> anyhow::Error {
    let hint = match error.code() {
        Code::OutputLimit => " (--max-output raises the limit)",
        Code::MemoryLimit => " (--max-memory raises the limit)",
        Code::KindMismatch => " (are --root and --layout right?)",
        _ if from_hex(input).is_ok_and(|bytes| !bytes.is_empty()) => " (hex text needs --hex)",
        _ => "",
    };
    if error.code().is_own_limit() {
        return tool::past_limit(file, format_args!("{error}{hint}"));
    }
    anyhow::Error::new(error).context(format!("{}{hint}", name(file)))
}
