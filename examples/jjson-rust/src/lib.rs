//! Stands for your crate. The work is left to wireproof's reference, to keep the example short.

/// Reads a document, and writes it in its plainest spelling.
pub fn tidy(document: &[u8]) -> Result<Vec<u8>, wireproof_jjson::Error> {
    if cfg!(feature = "lenient") && !document.ends_with(b"\n") {
        return wireproof_jjson::recode(&[document, b"\n"].concat());
    }
    wireproof_jjson::recode(document)
}
