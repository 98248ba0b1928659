//! Rebuilds the crate when an embedded file is added, which `include_dir` cannot notice.

fn main() {
    for folder in ["cases", "catalogue", "schemas"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
