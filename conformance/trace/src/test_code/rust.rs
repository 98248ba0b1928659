//! Rust, and nextest: `<testcase classname="jar::lids" name="fit::is_tight">`.

use std::path::Path;

use tree_sitter::Node;
use wireproof_report::trace::Kind;

use super::{Item, Language, TestFile, comments_above, field, line_end, line_start, text};
use crate::evidence::junit::TestCase;
use crate::scan::Citation;

/// The attributes that open their line and restrict an item to tests, by where each starts.
fn test_attributes(source: &[u8]) -> impl Iterator<Item = usize> {
    const LONGEST: usize = 200;
    memchr::memchr_iter(b'#', source).filter(move |&at| {
        let opens_its_line = source[..at]
            .iter()
            .rev()
            .find(|byte| !b" \t".contains(byte))
            .is_none_or(|&byte| byte == b'\n');
        let near = &source[at..source.len().min(at + LONGEST)];
        let attribute = || str::from_utf8(&near[..=memchr::memchr(b']', near)?]).ok();
        opens_its_line && attribute().is_some_and(|it| is_test(it) || is_test_only(it))
    })
}

/// The last word of an attribute's path, and its arguments.
fn parts(attribute: &str) -> (&str, &str) {
    let inner = attribute
        .trim_start_matches(['#', '!', '['])
        .trim_end_matches(']');
    let (path, arguments) = inner.split_once(['(', '=']).unwrap_or((inner, ""));
    (path.rsplit(':').next().unwrap_or(path).trim(), arguments)
}

fn is_test(attribute: &str) -> bool {
    matches!(
        parts(attribute).0,
        "test" | "bench" | "rstest" | "test_case" | "proptest" | "quickcheck"
    )
}

fn is_test_only(attribute: &str) -> bool {
    let ("cfg", arguments) = parts(attribute) else {
        return false;
    };
    let operands = arguments.strip_prefix("all(").unwrap_or(arguments);
    operands
        .split('(')
        .next()
        .unwrap_or_default()
        .split([',', ')'])
        .any(|it| it.trim() == "test")
}

/// The first line after an attribute that is no attribute itself, and where it ends.
fn item_line(source: &[u8], attribute: usize) -> (&str, usize) {
    let mut at = attribute;
    for _ in 0..8 {
        let end = line_end(source, at);
        let line = str::from_utf8(&source[at..end]).unwrap_or_default().trim();
        let rest = if line.starts_with('#') {
            line.rsplit(']').next().unwrap_or(line).trim()
        } else {
            line
        };
        if !rest.is_empty() || end == source.len() {
            return (rest.split("//").next().unwrap_or(rest).trim_end(), end);
        }
        at = end + 1;
    }
    ("", at)
}

fn module_name(line: &str, end: char) -> Option<&str> {
    let mut words = line.strip_suffix(end)?.split_whitespace().rev();
    words.next().filter(|_| words.next() == Some("mod"))
}

/// Modules for tests whose bodies are in other files: `#[cfg(test)] mod helpers;`.
pub(crate) fn test_modules(source: &[u8]) -> Vec<&str> {
    test_attributes(source)
        .filter_map(|at| module_name(item_line(source, at).0, ';'))
        .collect()
}

/// Whether the item under an attribute is over by the first `}` that is indented as it is.
fn ends_within(source: &[u8], attribute: usize) -> bool {
    let close = [
        b"\n",
        &source[line_start(source, attribute)..attribute],
        b"}\n",
    ]
    .concat();
    let item = &source[attribute..];
    let item = memchr::memmem::find(item, &close).map(|at| &item[..at + close.len()]);
    // That line may lie in a string, or close something else.
    let tree = item.and_then(|item| language().parse(item));
    tree.is_some_and(|tree| !tree.root_node().has_error())
}

/// Marks the citations in test code and says so, if the file's layout leaves no doubt.
pub(super) fn settle_kinds(source: &[u8], citations: &mut [Citation]) -> bool {
    let Some(last) = citations
        .iter()
        .rfind(|it| it.may_be_a_test())
        .map(|it| it.offset)
    else {
        return true;
    };
    for at in test_attributes(source) {
        let (start, (line, end)) = (comments_above(source, at, true), item_line(source, at));
        let is_outer = source[at + 1] != b'!';
        if is_outer && last < start {
            break;
        }
        let cited = citations.iter().find(|it| it.offset >= start);
        let uncited = &source[..cited.map_or(source.len(), |it| it.offset)];
        let is_one_line = line.ends_with(';') || line.ends_with(',') && !line.contains(['(', '<']);
        if is_outer && end <= uncited.len() && (is_one_line || ends_within(uncited, at)) {
            continue;
        }
        let body = source[end..].trim_ascii_end().strip_suffix(b"\n}");
        let is_indented = |body: &[u8]| {
            memchr::memchr_iter(b'\n', body)
                .all(|at| body.get(at + 1).is_none_or(u8::is_ascii_whitespace))
        };
        let at_the_margin = source[..at].last().is_none_or(|&byte| byte == b'\n');
        let ends_the_file = is_outer
            && at_the_margin
            && module_name(line, '{').is_some()
            && body.is_some_and(is_indented);
        if ends_the_file {
            let start = comments_above(source, at, false);
            citations
                .iter_mut()
                .filter(|it| it.offset >= start && it.may_be_a_test())
                .for_each(|it| it.kind = Kind::Test);
        }
        return ends_the_file;
    }
    true
}

pub(super) fn language() -> Language {
    Language {
        grammar: tree_sitter_rust::LANGUAGE.into(),
        items,
        ignore_marks: &["[ignore"],
        is_result_of,
    }
}

fn items(node: Node, before: &[Node], source: &[u8]) -> Vec<Item> {
    match node.kind() {
        "attribute_item" | "line_comment" | "block_comment" => return Vec::new(),
        "inner_attribute_item" => {
            let whole = node.parent().filter(|_| is_test_only(text(node, source)));
            let span = whole.map(|it| {
                if it.parent().is_some() {
                    it.byte_range()
                } else {
                    0..source.len()
                }
            });
            return Vec::from_iter(span.map(|span| Item {
                span,
                is_test_only: true,
                ..Item::default()
            }));
        }
        "token_tree" => return in_macro(node, source),
        _ => {}
    }
    let leading = before
        .iter()
        .rev()
        .take_while(|it| it.is_extra() || it.kind() == "attribute_item");
    let attributes = Vec::from_iter(leading.filter(|it| !it.is_extra()));
    let any = |is: fn(&str) -> bool| attributes.iter().any(|it| is(text(**it, source)));
    let (is_test, is_test_only) = (any(is_test), any(is_test) || any(is_test_only));
    if !(is_test_only || node.kind() == "mod_item") {
        return Vec::new();
    }
    let item = Item::new(node, field(node, "name", source), is_test, source);
    vec![Item {
        span: attributes
            .last()
            .map_or(item.span.start, |it| it.start_byte())..item.span.end,
        name: item.name.filter(|_| is_test || node.kind() == "mod_item"),
        is_ignored: any(|it| parts(it).0 == "ignore"),
        is_test_only,
        ..item
    }]
}

/// Tests inside a macro such as `proptest!`, where the grammar sees only tokens.
fn in_macro(tokens: Node, source: &[u8]) -> Vec<Item> {
    let mut items = Vec::new();
    let mut open = Item::default();
    let mut previous = "";
    for token in tokens
        .children(&mut tokens.walk())
        .filter(|it| !it.is_extra())
    {
        let word = text(token, source);
        match previous {
            "#" if is_test(word) || parts(word).0 == "ignore" => {
                if !(open.is_test || open.is_ignored) {
                    open.span.start = token.start_byte() - 1;
                }
                open.is_test |= is_test(word);
                open.is_ignored |= !is_test(word);
            }
            "fn" if open.is_test => open.name = Some(word.to_owned()),
            _ if word.starts_with('{') && open.name.is_some() => {
                (open.span.end, open.is_test_only) = (token.end_byte(), true);
                items.push(std::mem::take(&mut open));
            }
            _ => {}
        }
        previous = word;
    }
    items
}

pub(super) fn package(folder: &Path) -> Option<String> {
    let manifest: toml::Table = std::fs::read_to_string(folder.join("Cargo.toml"))
        .ok()?
        .parse()
        .ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
}

fn is_result_of(result: &TestCase, file: &TestFile, names: &[String]) -> bool {
    let stems = file.stems();
    let (package, binary) = result.class.split_once("::").unwrap_or((&result.class, ""));
    let root = match &file.package {
        Some((name, _)) if name.replace('-', "_") != package.replace('-', "_") => return false,
        Some((_, depth)) => *depth,
        None => stems
            .iter()
            .rposition(|it| ["src", "tests"].contains(it))
            .unwrap_or(stems.len() - 1),
    };
    let is_unit_test = stems[root] == "src";
    let mut modules = &stems[(root + 1).min(stems.len() - 1)..];
    modules = modules.strip_prefix(&["bin"]).unwrap_or(modules);
    if let [outer @ .., "lib" | "main" | "mod"] = modules {
        modules = outer;
    }
    let is_own_binary = !binary.is_empty() && modules.first().copied() == binary.rsplit('/').next();
    if is_unit_test != (binary.is_empty() || binary.starts_with("bin/")) && file.package.is_some() {
        return false;
    }
    let mut path = result.name.split("::");
    // A test with parameters has one result for each, beneath its own name.
    modules[usize::from(is_own_binary)..]
        .iter()
        .copied()
        .chain(names.iter().map(String::as_str))
        .all(|it| path.next() == Some(it))
}
