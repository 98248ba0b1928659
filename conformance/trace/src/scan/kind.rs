//! What a file is for, judged by the names that projects commonly use.

use std::path::Path;

use wireproof_report::trace::Kind;

const PROSE: &[&str] = &[
    "md", "markdown", "mdx", "rst", "adoc", "asciidoc", "org", "tex",
];
/// Files that run nothing: outside a folder of vectors they enforce and test no rule.
const DATA: &[&str] = &[
    "txt", "json", "jsonl", "toml", "yaml", "yml", "xml", "html", "htm", "svg", "csv", "tsv",
    "log", "lock", "patch", "diff", "snap", "hex", "out", "orig", "bak", "dict",
];
const PROSE_NAMES: &[&str] = &[
    "readme",
    "changelog",
    "changes",
    "news",
    "notice",
    "license",
    "licence",
    "copying",
    "todo",
];
const DOC_FOLDERS: &[&str] = &["doc", "docs", "documentation"];
const FUZZ_FOLDERS: &[&str] = &[
    "fuzz",
    "fuzzing",
    "fuzzer",
    "fuzzers",
    "fuzz_targets",
    "fuzztest",
];
const VECTOR_FOLDERS: &[&str] = &[
    "vectors",
    "test-vectors",
    "test_vectors",
    "testvectors",
    "testdata",
    "test-data",
    "test_data",
    "fixtures",
    "golden",
    "goldens",
    "corpus",
];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "testing", "e2e", "benches"];

/// Files that nobody expects to be text.
const BINARY: &[&str] = &[
    "7z", "a", "avif", "bin", "bmp", "br", "bz2", "cer", "cert", "class", "crt", "dat", "db",
    "der", "dll", "docx", "dylib", "eot", "exe", "gif", "gz", "ico", "jar", "jpeg", "jpg", "key",
    "mov", "mp3", "mp4", "o", "otf", "p12", "pcap", "pcapng", "pdf", "png", "psd", "pyc", "rlib",
    "so", "sqlite", "tar", "tgz", "ttf", "wasm", "wav", "webm", "webp", "whl", "woff", "woff2",
    "xlsx", "xz", "zip", "zst",
];

/// Whether it is worth a message that this file is not text. Test inputs often are not.
pub(super) fn should_be_text(path: &Path, kind: Kind) -> bool {
    let is_binary =
        |extension: &std::ffi::OsStr| BINARY.iter().any(|it| extension.eq_ignore_ascii_case(it));
    kind != Kind::Vector && path.extension().is_some_and(|it| !is_binary(it))
}

/// The kind of the references in the file at `path`, which is relative to the tree's root.
pub(super) fn by_name(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let folders = path.parent().unwrap_or(path);
    let under = |names: &[&str]| {
        folders
            .iter()
            .any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
    };
    let is = |word: &str, names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
    let is_data = is(extension, DATA);
    let mut words = stem.split(['_', '-', '.']);
    let ends = [words.next(), words.next_back()];
    let is_named = |names: &[&str]| ends.iter().flatten().any(|word| is(word, names));

    // Cargo builds a file under `tests/` as a test, whatever it is called.
    let is_cargo_test = extension == "rs" && under(&["tests"]);
    let is_named_fuzz =
        (is_named(&["fuzz", "fuzzer"]) || stem.ends_with("Fuzzer")) && !is_cargo_test;

    if is(extension, PROSE) || (is(stem, PROSE_NAMES) && (is_data || extension.is_empty())) {
        Kind::Doc
    } else if !is_data && (under(FUZZ_FOLDERS) || is_named_fuzz) {
        Kind::Fuzz
    } else if under(VECTOR_FOLDERS) || (is_data && under(TEST_FOLDERS)) {
        Kind::Vector
    } else if is_data || under(DOC_FOLDERS) {
        Kind::Doc
    } else if under(TEST_FOLDERS)
        || is_named(&["test", "tests", "conftest", "unittest", "proptests"])
        || ends[1].is_some_and(|word| word == "spec")
        || ["Test", "Tests"]
            .iter()
            .any(|suffix| stem.ends_with(suffix))
    {
        Kind::Test
    } else {
        Kind::Implementation
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names() {
        let examples: [(Kind, &[&str]); 5] = [
            (
                Kind::Implementation,
                &[
                    "src/lib.rs",
                    "latest.py",
                    "contest/attest.go",
                    "src/spec.rs",
                    "src/vector.c",
                    "Makefile",
                ],
            ),
            (
                Kind::Test,
                &[
                    "tests/a.rs",
                    "tests/fuzz_decode.rs",
                    "src/tests.rs",
                    "a_test.go",
                    "test_a.py",
                    "a.test.ts",
                    "a.spec.js",
                    "ReaderTest.java",
                ],
            ),
            (
                Kind::Vector,
                &["vectors/a.toml", "pkg/testdata/a.txt", "tests/cases/a.json"],
            ),
            (
                Kind::Fuzz,
                &[
                    "fuzz/fuzz_targets/a.rs",
                    "read_fuzzer.cc",
                    "tests/fuzz_read.py",
                    "fuzz_test.go",
                ],
            ),
            (
                Kind::Doc,
                &[
                    "README",
                    "tests/README.md",
                    "docs/a.rs",
                    "notes.txt",
                    "Cargo.toml",
                ],
            ),
        ];
        for (kind, paths) in examples {
            for path in paths {
                assert_eq!(by_name(Path::new(path)), kind, "{path}");
            }
        }
    }
}
