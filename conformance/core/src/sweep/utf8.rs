//! The edges of UTF-8, from both sides.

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

#[cfg(test)]
mod tests {
    #[test]
    fn each_class_is_ill_formed_wherever_it_stands() {
        for (class, bytes) in super::ILL_FORMED {
            for after in ["", "a", "é"] {
                let text = [b"a", *bytes, after.as_bytes()].concat();
                assert!(String::from_utf8(text).is_err(), "{class}");
            }
        }
    }
}
