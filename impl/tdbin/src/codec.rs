//! One root type at one layout, with all that can be done with it.

use std::borrow::Cow;

use crate::arena::{Arena, Cell};
use crate::error::{Code, Error, Result};
use crate::frame;
use crate::layout::{Layout, Types};
use crate::verify::{self, Verified};
use crate::{Limits, Schema, Value, Wire, encode, manifest};

/// Reads and writes the messages of one root type.
#[derive(Clone, Debug)]
pub struct Codec {
    types: Types,
    hash: u64,
    limits: Limits,
}

impl Codec {
    /// Parses `.td` text and lays out `root`.
    pub fn new(source: &str, root: &str, layout: Layout) -> Result<Self> {
        Self::from_schema(&Schema::parse(source)?, root, layout)
    }

    /// Lays out `root`, which may have arguments, as in `Pair<Int, String>`.
    pub fn from_schema(schema: &Schema, root: &str, layout: Layout) -> Result<Self> {
        let types = Types::new(schema, root, layout)?;
        let hash = manifest::fnv1a(manifest::render(&types).as_bytes());
        Ok(Self {
            types,
            hash,
            limits: Limits::default(),
        })
    }

    /// Replaces the default limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Writes and expects this hash in frames: another implementation's, for example.
    pub fn with_hash(self, hash: u64) -> Self {
        Self { hash, ..self }
    }

    /// Takes the hash from a manifest that was frozen when the schema's major was published.
    ///
    /// # Errors
    /// If it is plainly no manifest, or is in our syntax and the schema has since broken it.
    /// One in another syntax cannot be checked, and is hashed byte for byte.
    pub fn with_manifest(self, frozen: &[u8]) -> Result<Self> {
        let hash = manifest::frozen_hash(frozen, &self.types)?;
        Ok(self.with_hash(hash))
    }

    /// The computed layout.
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The layout hash that frames carry.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The manifest of the schema as it is now, to be frozen at publication.
    pub fn manifest(&self) -> String {
        manifest::render(&self.types)
    }

    /// Encodes a value as a bare body.
    pub fn encode(&self, value: &Value) -> Result<Vec<u8>> {
        self.write(Wire::Bare, std::slice::from_ref(value))
    }

    /// Proves a bare body safe to read. An unknown variant passes here, and fails in decoding.
    pub fn verify<'a>(&'a self, body: &'a [u8]) -> Result<Verified<'a>> {
        verify::verify(&self.types, body, ())
    }

    /// Verifies and decodes a bare body.
    pub fn decode(&self, body: &[u8]) -> Result<Value> {
        // [TDBIN-SAFE] There is no way to a value but through the verifier.
        self.verify(body)?
            .decode(self.limits.memory_for(body.len()))
    }

    /// Encodes `messages`, of which there must be exactly one unless `wire` is a stream.
    pub fn write(&self, wire: Wire, messages: &[Value]) -> Result<Vec<u8>> {
        if messages.len() != 1 && !wire.is_stream() {
            let message = "only a stream takes other than one message";
            return Err(Error::at_path(Code::BadValue, "$", message));
        }
        let (mut writer, mut arena) = (Writer::new(self, wire), Arena::default());
        for (index, message) in messages.iter().enumerate() {
            arena.clear();
            let root = arena.add(&self.types, self.types.root(), message);
            root.and_then(|root| writer.add(&arena, root))
                .map_err(wire.locate(index))?;
        }
        Ok(writer.finish())
    }

    /// Decodes the messages of `input`: exactly one, unless `wire` is a stream.
    ///
    /// They share the memory limit. To take a long stream a message at a time, use [`Self::bodies`].
    pub fn read(&self, wire: Wire, input: &[u8]) -> Result<Vec<Value>> {
        self.each_message(wire, input, |verified, memory| verified.decode(memory))
    }

    /// Fails exactly where [`Self::read`] would, without building values.
    pub fn check(&self, wire: Wire, input: &[u8]) -> Result<()> {
        self.each_message(wire, input, |verified, memory| verified.check(memory))
            .map(drop)
    }

    /// The bare bodies of `input`, each unpacked and with its frame's hash checked.
    pub fn bodies<'a>(
        &self,
        wire: Wire,
        input: &'a [u8],
    ) -> impl Iterator<Item = Result<Cow<'a, [u8]>>> + use<'a> {
        wire.bodies(input, Some(self.hash), self.limits.output_for(input.len()))
    }

    fn each_message<T>(
        &self,
        wire: Wire,
        input: &[u8],
        take: impl Fn(&Verified<'_>, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut memory = self.limits.memory_for(input.len());
        wire.each_body(
            input,
            Some(self.hash),
            self.limits.output_for(input.len()),
            |body: &[u8]| {
                let verified = self.verify(body)?;
                let taken = take(&verified, memory)?;
                memory -= verified.decoded_size() as usize;
                Ok(taken)
            },
        )
    }
}

/// Puts messages on a wire, one after another. They share the output limit.
pub(crate) struct Writer<'a> {
    codec: &'a Codec,
    wire: Wire,
    out: Vec<u8>,
    /// The size of the values so far, and that of their bodies.
    taken: usize,
    encoded: usize,
}

impl<'a> Writer<'a> {
    pub fn new(codec: &'a Codec, wire: Wire) -> Self {
        Self {
            codec,
            wire,
            out: Vec::new(),
            taken: 0,
            encoded: 0,
        }
    }

    pub fn add(&mut self, arena: &Arena, root: Cell) -> Result<()> {
        self.taken += 1 + arena.size();
        let room = self.codec.limits.output_for(self.taken) - self.encoded;
        let body = encode::encode(&self.codec.types, arena, root, room)?;
        self.encoded += body.len();
        if self.wire == Wire::Bare {
            self.out = body;
            return Ok(());
        }
        let packed = matches!(self.wire, Wire::Packed | Wire::PackedStream);
        // [TDBIN-MSG-STREAM] The hash is sent once.
        let hash = self.out.is_empty().then_some(self.codec.hash);
        frame::add_frame(&mut self.out, body.into(), packed, hash)
    }

    pub fn finish(self) -> Vec<u8> {
        self.out
    }
}
