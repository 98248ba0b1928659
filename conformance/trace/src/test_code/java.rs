//! Java, and Surefire: `<testcase classname="com.example.JarTest$Lid" name="fits(int)[1]">`.

use tree_sitter::Node;

use super::{Item, Language, TestFile, code, ends_alike, field};
use crate::evidence::junit::TestCase;

pub(super) fn language() -> Language {
    Language {
        grammar: tree_sitter_java::LANGUAGE.into(),
        items,
        ignore_marks: &["Disabled", "Ignore"],
        is_result_of,
    }
}

fn items(node: Node, _: &[Node], source: &[u8]) -> Vec<Item> {
    let is_test = node.kind() == "method_declaration";
    if !(is_test || node.kind() == "class_declaration") {
        return Vec::new();
    }
    let modifiers = code(node)
        .into_iter()
        .filter(|it| it.kind() == "modifiers")
        .flat_map(code);
    let annotations =
        Vec::from_iter(modifiers.filter_map(|it| field(it, "name", source).rsplit('.').next()));
    let name = field(node, "name", source);
    if is_test
        && !(name.starts_with("test")
            || annotations
                .iter()
                .any(|it| it.ends_with("Test") || *it == "TestFactory"))
    {
        return Vec::new();
    }
    let is_ignored = annotations
        .iter()
        .any(|it| matches!(*it, "Disabled" | "Ignore"));
    vec![Item {
        is_ignored,
        ..Item::new(node, name, is_test, source)
    }]
}

fn is_result_of(result: &TestCase, file: &TestFile, names: &[String]) -> bool {
    let Some((name, classes)) = names.split_last() else {
        return false;
    };
    let place = Vec::from_iter(result.class.split(['.', '$']));
    let (package, own) = place.split_at(place.len().saturating_sub(classes.len()));
    let folders = &file.parts[..file.parts.len() - 1];
    // Outside Maven's layout, the folders need not follow the package.
    let is_its_package = package.is_empty()
        || ends_alike(package, folders)
        || !folders.iter().any(|it| it == "java");
    result.name.split(['(', '[', '{']).next() == Some(name) && own == classes && is_its_package
}
