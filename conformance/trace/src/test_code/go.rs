//! Go, and gotestsum or go-junit-report: `<testcase classname="example.com/jar" name="TestLid/too_wide">`.

use std::path::Path;

use tree_sitter::Node;

use super::{Item, Language, TestFile, code, ends_alike, field, text};
use crate::evidence::junit::TestCase;

pub(super) fn language() -> Language {
    Language {
        grammar: tree_sitter_go::LANGUAGE.into(),
        items,
        ignore_marks: &[".Skip"],
        is_result_of,
    }
}

fn items(node: Node, _: &[Node], source: &[u8]) -> Vec<Item> {
    let test = || match node.kind() {
        "function_declaration" => {
            let name = field(node, "name", source);
            ["Test", "Example", "Fuzz"]
                .iter()
                .any(|it| name.starts_with(it))
                .then(|| (name.to_owned(), node))
        }
        "call_expression" if field(node, "function", source).ends_with(".Run") => {
            let [name, function] = code(node.child_by_field_name("arguments")?)[..] else {
                return None;
            };
            let name =
                Some(text(name, source)).filter(|_| name.kind().ends_with("string_literal"))?;
            Some((name.trim_matches(['"', '`']).replace(' ', "_"), function))
        }
        _ => None,
    };
    let Some((name, function)) = test() else {
        return Vec::new();
    };
    let mut body = function
        .child_by_field_name("body")
        .map(code)
        .unwrap_or_default();
    if let Some(&list) = body.first().filter(|it| it.kind() == "statement_list") {
        body = code(list);
    }
    // A skip under an `if` may well not happen.
    let skips = |statement: &Node| {
        let call = statement
            .named_child(0)
            .map_or("", |call| field(call, "function", source));
        matches!(call.rsplit('.').next(), Some("Skip" | "Skipf" | "SkipNow"))
    };
    vec![Item {
        is_ignored: body.iter().any(skips),
        ..Item::new(node, &name, true, source)
    }]
}

pub(super) fn module(folder: &Path) -> Option<String> {
    let manifest = std::fs::read_to_string(folder.join("go.mod")).ok()?;
    let name = manifest
        .lines()
        .find_map(|line| line.strip_prefix("module "))?;
    Some(name.split_whitespace().next()?.trim_matches('"').to_owned())
}

fn is_result_of(result: &TestCase, file: &TestFile, names: &[String]) -> bool {
    let is_its_package = file.package.as_ref().is_none_or(|(module, depth)| {
        let folders = file.parts[*depth..file.parts.len() - 1]
            .iter()
            .map(String::as_str);
        ends_alike(
            &Vec::from_iter(module.split('/').chain(folders)),
            &Vec::from_iter(result.class.split('/')),
        )
    });
    is_its_package && result.name == names.join("/")
}
