//! A codec's root values as JSON.

use super::Json;
use super::read::read;
use crate::error::{Code, Error, Result};
use crate::{Codec, Value, Wire};

impl Codec {
    /// Reads a root value from its JSON form.
    pub fn from_json(&self, json: &serde_json::Value) -> Result<Value> {
        read(self.types(), json)
    }

    /// Reads what [`Self::write`] takes: for a stream an array of messages, otherwise one message.
    pub fn messages_from_json(&self, wire: Wire, json: &serde_json::Value) -> Result<Vec<Value>> {
        match json.as_array() {
            _ if !wire.is_stream() => Ok(vec![self.from_json(json)?]),
            Some(messages) => (messages.iter().enumerate())
                .map(|(index, it)| self.from_json(it).map_err(wire.locate(index)))
                .collect(),
            None => Err(Error::at_path(
                Code::BadValue,
                "$",
                "a stream is an array of messages",
            )),
        }
    }

    /// A root value in its JSON form, for any serde serializer to write without a copy.
    pub fn json<'a>(&'a self, value: &'a Value) -> Json<'a> {
        Json::new(self.types(), value)
    }

    /// A root value as a JSON tree.
    pub fn to_json(&self, value: &Value) -> Result<serde_json::Value> {
        serde_json::to_value(self.json(value))
            .map_err(|_| self.types().mismatch(self.types().root()))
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
