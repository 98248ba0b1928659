//! The reference implementation, behind the ops of the adapter protocol.

use wireproof_core::{Hex, Library};

pub fn library() -> Library {
    Library::new("netstring", env!("CARGO_PKG_VERSION"))
        .op("decode", |request| {
            Ok(Hex(decode(&request.bytes()?)?.to_vec()))
        })
        .op("encode", |request| {
            let bytes = hex::decode(request.field::<String>("value")?)?;
            let length = format!("{}:", bytes.len());
            Ok(Hex([length.as_bytes(), &bytes, b","].concat()))
        })
}

fn decode(input: &[u8]) -> Result<&[u8], &'static str> {
    let input = input.strip_suffix(b",").ok_or("no comma at the end")?; // [NETSTRING-END]
    let colon = input.iter().position(|&byte| byte == b':');
    let (length, rest) = input.split_at(colon.ok_or("no colon")?);
    let bytes = &rest[1..];
    let is_counted = length == bytes.len().to_string().as_bytes(); // [NETSTRING-LENGTH]
    is_counted.then_some(bytes).ok_or("a wrong length")
}
