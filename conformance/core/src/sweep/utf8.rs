//! The edges of UTF-8, from both sides.

use super::Reach;
use super::sizes::{LANES, TWO_BLOCKS, buffers, letters, letters_with, places};

/// Each class of ill-formed UTF-8. It stays so before ASCII, and at the end of a text.
pub const ILL_FORMED: &[(&str, &[u8])] = &[
    ("a lone continuation byte", b"\x80"),
    ("the last continuation byte alone", b"\xbf"),
    ("a two-byte lead alone", b"\xc3"),
    ("a three-byte lead alone", b"\xe2"),
    ("a four-byte lead alone", b"\xf1"),
    ("two bytes of three", b"\xe2\x82"),
    ("two bytes of four", b"\xf0\x9f"),
    ("three bytes of four", b"\xf0\x9f\x98"),
    ("ASCII as the second of two", b"\xc3a\xa9"),
    ("ASCII as the second of three", b"\xe2a\xac"),
    ("ASCII as the third of three", b"\xe2\x82a\xac"),
    ("ASCII as the second of four", b"\xf1a\x98\x80"),
    ("ASCII as the third of four", b"\xf0\x9fa\x80"),
    ("a lead as the second of two", b"\xc3\xc3"),
    ("a lead as the third of three", b"\xe2\x82\xc3"),
    ("a lead as the fourth of four", b"\xf0\x9f\x98\xc3"),
    ("a lead before a whole character", b"\xc3\xc3\xa9"),
    ("a continuation byte too many", b"\xc3\xa9\xa9"),
    ("a fifth byte after four", b"\xf0\x9f\x98\x80\x80"),
    ("an overlong NUL", b"\xc0\x80"),
    ("the last overlong form of two bytes", b"\xc1\xbf"),
    ("the first overlong form of three bytes", b"\xe0\x80\x80"),
    ("the last overlong form of three bytes", b"\xe0\x9f\xbf"),
    ("the first overlong form of four bytes", b"\xf0\x80\x80\x80"),
    ("the last overlong form of four bytes", b"\xf0\x8f\xbf\xbf"),
    ("the first surrogate", b"\xed\xa0\x80"),
    ("the last surrogate", b"\xed\xbf\xbf"),
    ("a pair of surrogates", b"\xed\xa0\xbd\xed\xb8\x80"),
    ("U+110000", b"\xf4\x90\x80\x80"),
    ("the lead F5", b"\xf5\x80\x80\x80"),
    ("the lead F7", b"\xf7\xbf\xbf\xbf"),
    ("the lead F8 with three more bytes", b"\xf8\x90\x80\x80"),
    ("a form of five bytes", b"\xf8\x88\x80\x80\x80"),
    ("a form of six bytes", b"\xfc\x84\x80\x80\x80\x80"),
    ("the byte FE", b"\xfe"),
    ("the byte FF", b"\xff"),
];

/// A character of two, of three and of four bytes.
pub const WIDE: [char; 3] = ['é', '€', '😀'];

/// The first and last character of each row in Unicode's table of well-formed UTF-8, and those that
/// a decoder may take for an error or a mark.
pub const EDGES: &str = "\u{7f}\u{80}\u{7ff}\u{800}\u{fff}\u{1000}\u{cfff}\u{d000}\u{d7ff}\u{e000}\
    \u{feff}\u{fffd}\u{fffe}\u{ffff}\u{10000}\u{3ffff}\u{40000}\u{fffff}\u{100000}\u{10ffff}";

/// Short texts with each kind of character in each lane, and what sets each apart.
pub fn well_formed() -> Vec<(String, String)> {
    let mut texts = Vec::new();
    let mut put = |character: char, at: usize, after: usize| {
        let code = u32::from(character);
        let label = format!("U+{code:04X} after {at} bytes and before {after}");
        texts.push((
            label,
            format!("{}{character}{}", letters(at), letters(after)),
        ));
    };
    for (character, at) in WIDE
        .into_iter()
        .flat_map(|it| LANES.map(move |at| (it, at)))
    {
        put(character, at, 0);
        put(character, at, TWO_BLOCKS - at);
    }
    for character in EDGES.chars() {
        for (at, after) in [(0, 0), (0, 20), (5, 0), (15, 20), (62, 70)] {
            put(character, at, after);
        }
    }
    // A run of characters of one length may have a path of its own.
    for edge in EDGES.chars().skip(1) {
        let around = WIDE[edge.len_utf8() - 2].to_string();
        let label = format!("U+{:04X} among characters of its length", u32::from(edge));
        texts.push((
            label,
            format!("{edge}{}{edge}{}", around.repeat(6), around.repeat(9)),
        ));
    }
    texts.push(("every edge of UTF-8".into(), EDGES.repeat(3)));
    texts
}

/// Long texts in which a character lies across the end of every buffer, wherever the text begins.
pub fn across_buffers(reach: Reach) -> Vec<(String, String)> {
    let run = |(at, bytes): (usize, usize)| {
        let label = format!("{bytes} bytes of U+1F600 after {at} of ASCII");
        (label, letters(at) + &"😀".repeat(bytes / 4))
    };
    let shorter = reach.pick(1 << 16, 1 << 20);
    Vec::from([(2, shorter), (3, shorter), (1, 1 << 20)].map(run))
}

/// Texts with one ill-formed stretch each, and what sets each apart.
pub fn ill_formed(reach: Reach) -> Vec<(String, Vec<u8>)> {
    let mut texts = Vec::new();
    let mut put = |(class, bytes): (&str, &[u8]), length: usize, at: usize| {
        let label = format!("{class}, after {at} bytes and before {}", length - at - 1);
        texts.push((label, letters_with(length, at, bytes)));
    };
    for (&class, index) in ILL_FORMED.iter().zip(0..) {
        put(class, 1, 0);
        put(class, 40, index % 16);
        put(class, TWO_BLOCKS, 63);
        // Its last byte is the first of a block.
        put(class, TWO_BLOCKS, 65 - class.1.len().max(3));
        for at in LANES.filter(|_| reach == Reach::Exhaustive) {
            put(class, TWO_BLOCKS, at);
        }
    }
    let [
        continuation,
        _,
        lead,
        _,
        _,
        two_of_three,
        _,
        three_of_four,
        ..,
    ] = *ILL_FORMED
    else {
        unreachable!()
    };
    for (length, at) in places(reach) {
        put(continuation, length, at);
    }
    for at in LANES {
        put(lead, TWO_BLOCKS, at);
        put([lead, two_of_three, three_of_four][at % 3], at + 1, at);
    }
    for size in buffers().filter(|&size| size <= reach.pick(1 << 16, 1 << 20)) {
        put(lead, size + 72, size - 1);
        put(continuation, size + 1, size);
    }
    // A run of characters of one length may have a path of its own, which checks only their shape.
    for ((class, bytes), character) in ILL_FORMED.iter().flat_map(|it| WIDE.map(|wide| (it, wide)))
    {
        let has_its_shape =
            bytes[0].leading_ones() as usize == bytes.len() && bytes.len() == character.len_utf8();
        let run = |count| character.to_string().repeat(count).into_bytes();
        for before in (0..=4)
            .chain([7])
            .filter(|&before| has_its_shape || before == 1)
        {
            let label = format!(
                "{class}, after {before} characters of {} bytes",
                character.len_utf8()
            );
            texts.push((label, [run(before), bytes.to_vec(), run(17)].concat()));
        }
    }
    // A path that skips ASCII must not do so inside a character, nor past the next bad byte.
    for at in [0, 7, 15, 31, 63] {
        for gap in [7, 8, 16, 32, 64] {
            let label = format!("{gap} bytes of ASCII inside a character, after {at}");
            let split = [b"\xc3", letters(gap).as_bytes(), b"\xa9"].concat();
            texts.push((label, letters_with(at + 9, at, &split)));
        }
    }
    for gap in 0..=33 {
        let label = format!("the byte FF, {gap} bytes after a whole character");
        let piece = [
            WIDE[gap % 3].to_string().as_bytes(),
            letters(gap).as_bytes(),
            b"\xff",
        ]
        .concat();
        texts.push((label, letters_with(40, 3, &piece)));
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_ill_formed_text_is_well_formed() {
        for (label, text) in ill_formed(Reach::Exhaustive) {
            assert!(String::from_utf8(text).is_err(), "{label}");
        }
    }

    #[test]
    fn each_class_is_ill_formed_wherever_it_stands() {
        for (class, bytes) in ILL_FORMED {
            for after in ["", "a", "é"] {
                let text = [b"a", *bytes, after.as_bytes()].concat();
                assert!(String::from_utf8(text).is_err(), "{class}");
            }
        }
    }
}
