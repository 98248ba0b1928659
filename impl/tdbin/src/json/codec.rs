//! A codec's root values as JSON.

use serde::Serialize;

use super::{Json, read};
use crate::arena::mismatch;
use crate::codec::Writer;
use crate::error::Result;
use crate::{Codec, Value, Wire};

impl Codec {
    /// Encodes JSON text: for a stream an array of messages, otherwise one message.
    ///
    /// Nothing is dropped or altered to fit: an unknown or repeated key is refused, and so is a
    /// `Float` that would become zero or another integer.
    pub fn write_json(&self, wire: Wire, text: &[u8]) -> Result<Vec<u8>> {
        let mut writer = Writer::new(self, wire);
        read::messages(self.types(), wire, text, &mut |arena, root| {
            writer.add(arena, root)
        })?;
        Ok(writer.finish())
    }

    /// Reads the text that [`Self::write_json`] takes into the values that [`Self::write`] takes.
    pub fn parse_json(&self, wire: Wire, text: &[u8]) -> Result<Vec<Value>> {
        let (types, mut messages) = (self.types(), Vec::new());
        read::messages(types, wire, text, &mut |arena, root| {
            messages.push(arena.value(types, types.root(), root));
            Ok(())
        })?;
        Ok(messages)
    }

    /// As [`Self::parse_json`], from a JSON tree.
    pub fn messages_from_json(&self, wire: Wire, json: &serde_json::Value) -> Result<Vec<Value>> {
        self.parse_json(wire, json.to_string().as_bytes())
    }

    /// Reads one root value from a JSON tree.
    pub fn from_json(&self, json: &serde_json::Value) -> Result<Value> {
        Ok(self.messages_from_json(Wire::Bare, json)?.remove(0))
    }

    /// A root value in its JSON form, for any serde serializer to write without a copy.
    pub fn json<'a>(&'a self, value: &'a Value) -> impl Serialize + 'a {
        Json::root(self.types(), value)
    }

    /// A root value as a JSON tree.
    pub fn to_json(&self, value: &Value) -> Result<serde_json::Value> {
        let types = self.types();
        serde_json::to_value(self.json(value)).map_err(|_| mismatch(types, types.root()))
    }

    /// What [`Self::read`] returns, as JSON: for a stream an array of messages, otherwise one.
    pub fn messages_to_json(&self, wire: Wire, messages: &[Value]) -> Result<serde_json::Value> {
        match messages {
            [message] if !wire.is_stream() => self.to_json(message),
            _ => messages
                .iter()
                .map(|message| self.to_json(message))
                .collect(),
        }
    }
}
