//! wireproof's command line, with a suite for one more format.

mod reference;
mod suite;

fn main() -> std::process::ExitCode {
    wireproof::main(&[&suite::Netstring])
}
