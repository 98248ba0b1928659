use super::*;
use crate::scan::citations;
use crate::syntax::{Names, Syntax};

/// For each tag `[A-N]`: its kind, its tests and whether they are ignored.
fn assigned(path: &str, kind: Kind, source: &str, names_tests: bool) -> Vec<String> {
    let mentions = Syntax::new(["A"], Names::default(), &[]).mentions(source.as_bytes());
    let mut found = citations(source.as_bytes(), mentions, kind, &[]);
    assign(Path::new(path), source.as_bytes(), &mut found, names_tests);
    let describe = |it: &Citation| {
        let tests = it.tests.iter().map(|names| format!(" {}", names.join("/")));
        format!(
            "{}{}{}",
            it.kind,
            String::from_iter(tests),
            if it.ignored { " ignored" } else { "" }
        )
    };
    found.iter().map(describe).collect()
}

#[test]
fn rust_test_code_is_told_from_the_code_around_it() {
    let source = r##"
const TEXT: &str = r#"
#[cfg(test)]
mod fake {"#; // [A-1]
#[cfg(all(test, unix))]
fn helper() { let brace = '}'; /* [A-2] */ }
#[cfg(not(test))]
fn shipped() {} // [A-3]
#[cfg(any(test, feature = "x"))]
fn either() {} // [A-4]
/// [A-5]
#[tokio::test(flavor = "multi_thread")]
async fn fits() {}
proptest! {
    #[test]
    fn stacks(size in 0..9) {
        // [A-6]
    }
}
fn last() {} // [A-7]
"##;
    let expected = [
        "implementation",
        "test",
        "implementation",
        "implementation",
        "test fits",
        "test stacks",
        "implementation",
    ];
    assert_eq!(
        assigned("a.rs", Kind::Implementation, source, true),
        expected
    );
}

#[test]
fn a_file_is_parsed_only_where_an_answer_depends_on_it() {
    let source =
        "// [A-1]\nfn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() {} // [A-2]\n}\n";
    assert_eq!(
        assigned("a.rs", Kind::Implementation, source, false),
        ["implementation", "test"]
    );
    assert_eq!(
        assigned("a.rs", Kind::Implementation, source, true),
        ["implementation", "test tests/b"]
    );
}

#[test]
fn a_brace_in_a_string_does_not_end_a_helper_for_tests() {
    let helper = |body| format!("#[cfg(test)]\nfn a() {{\n{body}}}\n// [A-1]\nfn b() {{}}\n");
    let kinds = |source: String| assigned("a.rs", Kind::Implementation, &source, false);
    assert_eq!(kinds(helper("")), ["implementation"]);
    assert_eq!(
        kinds(helper("    \"\n}\n\"; // [A-2]\n")),
        ["test", "implementation"]
    );
}

#[test]
fn a_test_that_is_marked_not_to_run_is_ignored_but_one_with_a_condition_is_not() {
    for (path, source) in [
        (
            "a.rs",
            "// [A-1]\n#[test]\n#[ignore]\nfn a() {}\n// [A-2]\n#[test]\n#[cfg_attr(miri, ignore)]\nfn b() {}\n",
        ),
        (
            "a.py",
            "# [A-1]\n@pytest.mark.skip\ndef test(): pass\n# [A-2]\n@pytest.mark.skipif(x)\ndef test_b(): pass\n",
        ),
        (
            "a.go",
            "package a\n// [A-1]\nfunc TestA(t *T) { t.Skip() }\n// [A-2]\nfunc TestB(t *T) { if x { t.Skip() } }\n",
        ),
        (
            "a.ts",
            "describe.skip('a', () => {\n  it('b', () => {}); // [A-1]\n});\n// [A-2]\ntest.skipIf(x)('c', () => {});\n",
        ),
        (
            "A.java",
            "class A {\n  // [A-1]\n  @Disabled @Test void a() {}\n  // [A-2]\n  @DisabledOnOs(X) @Test void b() {}\n}\n",
        ),
    ] {
        let found = assigned(path, Kind::Test, source, false);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.ends_with("ignored"))),
            [true, false],
            "in {path}: {found:?}"
        );
    }
}

#[test]
fn deep_nesting_and_broken_code_do_no_harm() {
    let deep = "describe('a', () => {".repeat(2000) + "// [A-1]\n";
    assert_eq!(assigned("a.js", Kind::Test, &deep, true).len(), 1);
    let broken = "#[test]\nfn a( { \"\n// [A-1]\n";
    assert_eq!(
        assigned("a.rs", Kind::Implementation, broken, true).len(),
        1
    );
}
