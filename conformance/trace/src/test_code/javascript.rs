//! JavaScript and TypeScript. Vitest writes `<testcase classname="jar.test.ts" name="a lid > fits">`,
//! and Jest `<testcase classname="a lid fits" name="a lid fits">`.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::{Item, Language, TestFile, code, ends_alike, text};
use crate::evidence::junit::TestCase;

/// What a runner fills into a title: `%s`, `$size`, `${size}`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%[sdifjop#$]|\$\{[^}]*\}|\$[A-Za-z0-9_.]+")
        .expect("the pattern is fixed and valid")
});

/// Stands in a name for whatever is filled in.
const ANY: &str = "\0";

pub(super) fn language(grammar: tree_sitter::Language) -> Language {
    Language {
        grammar,
        items,
        ignore_marks: &[".skip", ".todo", "xit", "xtest", "xdescribe"],
        is_result_of,
    }
}

fn items(node: Node, _: &[Node], source: &[u8]) -> Vec<Item> {
    let item = || {
        let function = text(
            node.child_by_field_name("function")
                .filter(|_| node.kind() == "call_expression")?,
            source,
        );
        let words = Vec::from_iter(
            function
                .split(['(', '`', '<'])
                .next()?
                .split('.')
                .take(4)
                .map(str::trim),
        );
        let is_test = match words[0].trim_start_matches(['x', 'f']) {
            "it" | "test" => !words.contains(&"describe"),
            "describe" | "suite" => false,
            _ => return None,
        };
        let arguments = code(
            node.child_by_field_name("arguments")
                .filter(|it| it.kind() == "arguments")?,
        );
        let title = *arguments
            .first()
            .filter(|_| arguments.len() > 1 || words.contains(&"todo"))?;
        let written = text(title, source);
        let name = match title.kind() {
            "string" | "template_string" => written
                .get(1..written.len().checked_sub(1)?)?
                .replace('\\', ""),
            _ => ANY.to_owned(),
        };
        let is_filled_in = title.kind() == "template_string"
            || words.iter().any(|it| matches!(*it, "each" | "for"));
        let name = if is_filled_in {
            PLACEHOLDER.replace_all(&name, ANY).into_owned()
        } else {
            name
        };
        let is_ignored =
            words[0].starts_with('x') || words.iter().any(|it| matches!(*it, "skip" | "todo"));
        Some(Item {
            is_ignored,
            ..Item::new(node, &name, is_test, source)
        })
    };
    Vec::from_iter(item())
}

fn is_result_of(result: &TestCase, file: &TestFile, names: &[String]) -> bool {
    let is_a_file = |name: &&String| {
        name.rsplit_once('.').is_some_and(|(_, it)| {
            it.trim_end_matches('x').ends_with("js") || it.trim_end_matches('x').ends_with("ts")
        })
    };
    let named = [&result.file, &result.suite].into_iter().find(is_a_file);
    let is_its_file =
        named.is_none_or(|path| ends_alike(&Vec::from_iter(path.split(['/', '\\'])), &file.parts));
    is_its_file
        && [" > ", " ", " › "]
            .iter()
            .any(|joint| fits(result.name.trim(), names.join(joint).trim()))
}

fn fits(name: &str, pattern: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(ANY) else {
        return name == pattern;
    };
    let (middle, last) = rest.rsplit_once(ANY).unwrap_or(("", rest));
    let between = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    // A title that is all placeholder would claim every result.
    pattern != ANY
        && between
            .and_then(|it| {
                middle
                    .split(ANY)
                    .try_fold(it, |it, piece| Some(it.split_once(piece)?.1))
            })
            .is_some()
}
