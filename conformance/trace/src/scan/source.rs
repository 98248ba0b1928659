//! Reads the files of a tree.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// The file's text, or none if it is binary: as in git, a zero byte near the start decides.
pub(crate) fn read_text<'a>(path: &Path, buffer: &'a mut Vec<u8>) -> io::Result<Option<&'a [u8]>> {
    const FIRST_READ: usize = 64 * 1024;
    const SNIFFED: usize = 8000;
    let mut file = std::fs::File::open(path)?;
    buffer.resize(FIRST_READ, 0);
    let mut filled = 0;
    while filled < FIRST_READ {
        match file.read(&mut buffer[filled..])? {
            0 => break,
            count => filled += count,
        }
    }
    let marked = Encoding::for_bom(&buffer[..filled]).is_some();
    if !marked && memchr::memchr(0, &buffer[..filled.min(SNIFFED)]).is_some() {
        return Ok(None);
    }
    if filled == FIRST_READ {
        filled += file.read_to_end(buffer)?;
    }
    if marked {
        // The byte-order mark picks the encoding, which on Windows is often UTF-16.
        *buffer = UTF_8.decode(&buffer[..filled]).0.into_owned().into_bytes();
        filled = buffer.len();
    }
    Ok(Some(&buffer[..filled]))
}
