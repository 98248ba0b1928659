use wireproof_harness::{Format, Hex, Library, Tests};

fn main() -> std::process::ExitCode {
    let library = Library::new("tidy", env!("CARGO_PKG_VERSION"))
        .op("recode", |request| Ok(Hex(tidy::tidy(&request.bytes()?)?)));
    Tests::new(Format::Jjson, library)
        .baseline("tests/known.txt")
        .run()
}
