//! The `wireproof` program.

fn main() -> std::process::ExitCode {
    wireproof::main(&[])
}
