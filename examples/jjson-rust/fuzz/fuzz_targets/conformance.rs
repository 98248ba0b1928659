#![no_main]

use wireproof_fuzzing::{Format, Hex, Library};

fn library() -> Library {
    Library::new("tidy", "1.0").op("recode", |request| Ok(Hex(tidy::tidy(&request.bytes()?)?)))
}

libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    wireproof_fuzzing::judge(Format::Jjson, library, entropy);
});
