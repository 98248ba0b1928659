//! The tests in a source file: which one a citation belongs to, and what a runner calls it.

mod go;
mod java;
mod javascript;
mod python;
pub(crate) mod rust;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use tree_sitter::{Node, Parser, Tree};
use wireproof_report::trace::Kind;

use crate::evidence::junit::TestCase;
use crate::scan::Citation;
use crate::syntax::is_comment;

/// Groups nested deeper than this are not looked into.
const DEEPEST: usize = 64;

/// The items that a node is, given the siblings before it. Only a macro is more than one.
type Items = fn(Node, &[Node], &[u8]) -> Vec<Item>;
/// Whether a result is that of the test with these names.
type IsResultOf = fn(&TestCase, &TestFile, &[String]) -> bool;

/// What the tracer has to know of a language and its test runners.
pub(crate) struct Language {
    grammar: tree_sitter::Language,
    items: Items,
    /// Without one of these words, no test in a file is marked not to run.
    ignore_marks: &'static [&'static str],
    pub is_result_of: IsResultOf,
}

/// Where a test stands, as runners name the place.
pub(crate) struct TestFile {
    /// The folders above it and its name, outermost first.
    parts: Vec<String>,
    /// The name of its Cargo package or Go module, and how many of the `parts` lead there.
    package: Option<(String, usize)>,
}

/// A test, or something that holds tests.
#[derive(Default)]
struct Item {
    span: Range<usize>,
    /// What it adds to the names of the tests in it.
    name: Option<String>,
    is_test: bool,
    is_ignored: bool,
    /// Whether it is compiled for tests only.
    is_test_only: bool,
    /// For a group, where the part ends in which a citation speaks for all of its tests.
    head_end: Option<usize>,
}

/// An item with the comments above it, and with what it takes from the items around it.
struct Found {
    item: Item,
    names: Vec<String>,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
        Some(match path.extension()?.to_str()? {
            "rs" => rust::language(),
            "py" => python::language(),
            "go" => go::language(),
            "java" => java::language(),
            "ts" | "mts" | "cts" => javascript::language(LANGUAGE_TYPESCRIPT.into()),
            "js" | "mjs" | "cjs" | "jsx" | "tsx" => javascript::language(LANGUAGE_TSX.into()),
            _ => return None,
        })
    }

    fn parse(&self, source: &[u8]) -> Option<Tree> {
        let mut parser = Parser::new();
        parser
            .set_language(&self.grammar)
            .expect("the grammars fit the library");
        parser.parse(source, None)
    }

    /// Every item of a file, in the order of their starts.
    fn outline(&self, source: &[u8]) -> Vec<Found> {
        let Some(tree) = self.parse(source) else {
            return Vec::new();
        };
        let mut found: Vec<Found> = Vec::new();
        let mut cursor = tree.walk();
        let mut waiting: Vec<(Node, Option<usize>)> = vec![(tree.root_node(), None)];
        while let Some((parent, around)) = waiting.pop() {
            let children = Vec::from_iter(parent.named_children(&mut cursor));
            for (index, &node) in children
                .iter()
                .enumerate()
                .filter(|(_, node)| node.named_child_count() > 0)
            {
                let mut inside = around;
                for mut item in (self.items)(node, &children[..index], source) {
                    let outer = around.map(|index| &found[index]);
                    let names = outer
                        .iter()
                        .flat_map(|it| &it.names)
                        .chain(&item.name)
                        .cloned()
                        .collect();
                    item.is_ignored |= outer.is_some_and(|it| it.item.is_ignored);
                    item.span.start =
                        comments_above(source, item.span.start, item.is_test || !item.is_test_only);
                    inside = Some(found.len());
                    found.push(Found { item, names });
                }
                if inside.is_none_or(|index| found[index].names.len() < DEEPEST) {
                    waiting.push((node, inside));
                }
            }
        }
        found.sort_by_key(|it| (it.item.span.start, it.names.len()));
        found
    }
}

impl TestFile {
    pub fn new(absolute: &Path) -> Self {
        let package = absolute.ancestors().skip(1).find_map(|folder| {
            let name = match absolute.extension()?.to_str()? {
                "rs" => rust::package(folder),
                "go" => go::module(folder),
                _ => None,
            };
            Some((name?, folder.iter().count()))
        });
        Self {
            parts: absolute
                .iter()
                .map(|it| it.to_string_lossy().into_owned())
                .collect(),
            package,
        }
    }

    /// Its parts, without the extension.
    fn stems(&self) -> Vec<&str> {
        let mut parts = Vec::from_iter(self.parts.iter().map(String::as_str));
        if let Some(last) = parts.last_mut() {
            *last = last.rsplit_once('.').map_or(*last, |(stem, _)| stem);
        }
        parts
    }
}

/// Tells the citations which of them stand in test code, in which tests, and whether those are ignored.
///
/// The file is parsed only if one of those answers depends on it.
pub(crate) fn assign(path: &Path, source: &[u8], citations: &mut [Citation], names_tests: bool) {
    let Some(language) = Language::of(path) else {
        return;
    };
    let is_rust = path.extension().is_some_and(|it| it == "rs");
    let is_settled = !is_rust || rust::settle_kinds(source, citations);
    let has_tests = citations.iter().any(|it| it.kind == Kind::Test);
    let has = |mark: &&str| memchr::memmem::find(source, mark.as_bytes()).is_some();
    if is_settled && !(has_tests && (names_tests || language.ignore_marks.iter().any(has))) {
        return;
    }
    let outline = language.outline(source);
    // Both are in order, so the items that hold a citation are a stack.
    let (mut next, mut holding) = (0, Vec::<usize>::new());
    for citation in citations {
        while outline
            .get(next)
            .is_some_and(|it| it.item.span.start <= citation.offset)
        {
            holding.push(next);
            next += 1;
        }
        holding.retain(|&index| citation.offset < outline[index].item.span.end);
        if citation.may_be_a_test()
            && holding
                .iter()
                .any(|&index| outline[index].item.is_test_only)
        {
            citation.kind = Kind::Test;
        }
        let speaks_for =
            |item: &Item| item.is_test || item.head_end.is_some_and(|end| citation.offset < end);
        let owner = holding
            .iter()
            .rev()
            .find(|&&index| speaks_for(&outline[index].item));
        let Some(&index) = owner.filter(|_| citation.kind == Kind::Test) else {
            continue;
        };
        let owner = &outline[index];
        let inside = outline[index..]
            .iter()
            .take_while(|it| it.item.span.start < owner.item.span.end);
        let tests = Vec::from_iter(
            inside
                .filter(|it| it.item.is_test)
                .take(if owner.item.is_test { 1 } else { usize::MAX }),
        );
        citation.ignored = !tests.is_empty() && tests.iter().all(|it| it.item.is_ignored);
        citation.tests = tests.into_iter().map(|it| it.names.clone()).collect();
    }
}

fn line_start(source: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &source[..at]).map_or(0, |end| end + 1)
}

fn line_end(source: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &source[at..]).map_or(source.len(), |end| at + end)
}

/// Where the comments above the item at `at` begin: they describe it.
fn comments_above(source: &[u8], at: usize, across_blank_lines: bool) -> usize {
    let indent = source[..at]
        .iter()
        .rev()
        .take_while(|byte| b" \t".contains(byte))
        .count();
    let mut start = at - indent;
    if source[..start].last().is_some_and(|&byte| byte != b'\n') {
        return at;
    }
    while start > 0 {
        let previous = line_start(source, start - 1);
        let line = &source[previous..start];
        // A comment further in is the end of the item before, where indents close blocks.
        let is_level = line.len() - line.trim_ascii_start().len() <= indent + 1;
        let is_about_the_file = [b"//!", b"#![", b"/*!"]
            .iter()
            .any(|it| line.trim_ascii().starts_with(*it));
        if !(is_comment(line) && is_level && !is_about_the_file
            || across_blank_lines && line.trim_ascii().is_empty())
        {
            break;
        }
        start = previous;
    }
    start
}

fn text<'a>(node: Node, source: &'a [u8]) -> &'a str {
    node.utf8_text(source).unwrap_or_default()
}

fn field<'a>(node: Node, name: &str, source: &'a [u8]) -> &'a str {
    node.child_by_field_name(name)
        .map_or("", |child| text(child, source))
}

/// The children of a node that are no comments.
fn code<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

impl Item {
    /// It takes in the rest of its last line, for a comment after a test of one line.
    fn new(node: Node, name: &str, is_test: bool, source: &[u8]) -> Self {
        const LONGEST_LINE: usize = 500;
        let near = |at: usize| line_end(&source[..source.len().min(at + LONGEST_LINE)], at);
        Self {
            span: node.start_byte()..near(node.end_byte()),
            name: Some(name.to_owned()),
            is_test,
            head_end: Some(near(
                node.child_by_field_name("name")
                    .unwrap_or(node)
                    .start_byte(),
            )),
            ..Self::default()
        }
    }
}

/// Whether one list ends with the other, as a path does with the same path from another folder.
pub(crate) fn ends_alike<A: AsRef<str>, B: AsRef<str>>(left: &[A], right: &[B]) -> bool {
    !left.is_empty()
        && !right.is_empty()
        && left
            .iter()
            .rev()
            .zip(right.iter().rev())
            .all(|(a, b)| a.as_ref() == b.as_ref())
}
