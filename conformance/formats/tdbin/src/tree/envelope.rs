//! Frames and packing, with the choices that the text leaves a writer.

/// The flag of a packed frame.
pub const PACKED: u8 = 1;
/// The flag of a frame with a hash.
pub const HASH: u8 = 2;

/// A frame, whose hash is zeros if it has one.
pub fn frame(flags: u8, payload: &[u8]) -> Vec<u8> {
    let hash = if flags & HASH == 0 { &[][..] } else { &[0; 8] };
    [
        b"TDB1\x01",
        &[flags, 0, 0][..],
        &(payload.len() as u32).to_le_bytes(),
        hash,
        payload,
    ]
    .concat()
}

/// Packs a body, with at most `longest` further words in a run.
pub fn pack(body: &[u8], longest: usize) -> Vec<u8> {
    pack_loosely(body, longest, 0)
}

/// The same, where a word with this many zero bytes still joins a literal run.
pub fn pack_loosely(body: &[u8], longest: usize, zeros_in_literals: usize) -> Vec<u8> {
    let zeros = |word: &&[u8]| word.iter().filter(|&&byte| byte == 0).count();
    let (mut packed, mut words) = (Vec::new(), body.chunks(8).peekable());
    while let Some(word) = words.next() {
        let tag = word
            .iter()
            .rfold(0, |tag, &byte| tag << 1 | u8::from(byte != 0));
        packed.push(tag);
        packed.extend(word.iter().filter(|&&byte| byte != 0));
        let joins = |word: &&[u8]| {
            if tag == 0 {
                zeros(word) == 8
            } else {
                zeros(word) <= zeros_in_literals
            }
        };
        if matches!(tag, 0x00 | 0xff) {
            let run = Vec::from_iter(std::iter::from_fn(|| words.next_if(joins)).take(longest));
            packed.push(run.len() as u8);
            packed.extend(run.concat().iter().filter(|_| tag == 0xff));
        }
    }
    packed
}
