//! Python, and pytest: `<testcase classname="tests.test_jar.TestLid" name="test_fit[wide]">`.

use tree_sitter::Node;

use super::{Item, Language, TestFile, code, ends_alike, field, text};
use crate::evidence::junit::TestCase;

pub(super) fn language() -> Language {
    Language {
        grammar: tree_sitter_python::LANGUAGE.into(),
        items,
        ignore_marks: &["skip", "xfail", "expectedFailure"],
        is_result_of,
    }
}

fn items(node: Node, before: &[Node], source: &[u8]) -> Vec<Item> {
    if !matches!(node.kind(), "function_definition" | "class_definition") {
        return Vec::new();
    }
    let name = field(node, "name", source);
    let is_test = node.kind() == "function_definition";
    if is_test && !name.starts_with("test") {
        return Vec::new();
    }
    let decorators = Vec::from_iter(before.iter().filter(|it| it.kind() == "decorator"));
    let body = node
        .child_by_field_name("body")
        .map(code)
        .unwrap_or_default();
    let docstring = body
        .first()
        .filter(|it| it.named_child(0).is_some_and(|it| it.kind() == "string"));
    let first = body
        .get(usize::from(docstring.is_some()))
        .filter(|_| is_test);
    // A skip with a condition may well run.
    let skips = |node: &Node| {
        let call = text(*node, source).split('(').next().unwrap_or_default();
        matches!(
            call.rsplit(['.', '@']).next().unwrap_or(call).trim(),
            "skip" | "skipTest" | "xfail" | "expectedFailure"
        )
    };
    let item = Item::new(node, name, is_test, source);
    vec![Item {
        span: decorators
            .first()
            .map_or(item.span.start, |it| it.start_byte())..item.span.end,
        is_ignored: decorators.iter().copied().chain(first).any(skips),
        head_end: docstring.map(Node::end_byte).or(item.head_end),
        ..item
    }]
}

fn is_result_of(result: &TestCase, file: &TestFile, names: &[String]) -> bool {
    let Some((name, classes)) = names.split_last() else {
        return false;
    };
    let place = Vec::from_iter(result.class.split('.'));
    let (module, own) = place.split_at(place.len().saturating_sub(classes.len()));
    result.name.split('[').next() == Some(name)
        && own == classes
        && ends_alike(module, &file.stems())
}
