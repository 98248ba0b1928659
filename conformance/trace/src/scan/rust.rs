//! The parts of a Rust file that are compiled only for tests.

use std::ops::Range;

/// Room for `mod name;` with further attributes.
const LONGEST_DECLARATION: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub(super) struct TestItems {
    pub spans: Vec<Range<usize>>,
    /// Modules whose bodies are in other files: `#[cfg(test)] mod helpers;`.
    pub modules: Vec<String>,
}

/// Spans are exact up to the offset `needed`; following an item any further would be wasted time.
pub(super) fn test_items(source: &[u8], needed: usize) -> TestItems {
    let mut items = TestItems::default();
    let mut position = 0;
    while let Some(found) = memchr::memchr(b'#', &source[position..]) {
        let start = position + found;
        position = start + 1;
        let indent = source[..start]
            .iter()
            .rev()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        let line_start = start - indent;
        if !(line_start == 0 || source[line_start - 1] == b'\n') {
            continue;
        }
        let Some(attribute) = test_attribute(&source[start..]) else {
            continue;
        };
        if source[start + 1] == b'!' {
            let end = item_end(source, start, false);
            items.spans.push(if indent == 0 { 0 } else { start }..end);
            position = end;
            continue;
        }
        let horizon = source
            .len()
            .min((needed + 1).max(start + attribute + LONGEST_DECLARATION));
        let end = item_end(&source[..horizon], start + attribute, true);
        items
            .modules
            .extend(outer_module(&source[start + attribute..end]));
        position = end;
        let floor = items
            .spans
            .last()
            .map_or(0, |span| span.end)
            .min(line_start);
        items
            .spans
            .push(floor + comments_above(&source[floor..], line_start - floor)..end);
    }
    items
}

/// The length of the attribute that opens `text`, if it restricts its item to tests.
fn test_attribute(text: &[u8]) -> Option<usize> {
    const LONGEST: usize = 200;
    let inner = text
        .strip_prefix(b"#[")
        .or_else(|| text.strip_prefix(b"#!["))?;
    let length = memchr::memchr(b']', &inner[..inner.len().min(LONGEST)])?;
    let attribute = str::from_utf8(&inner[..length]).ok()?.trim();
    let (path, arguments) = attribute.split_once('(').unwrap_or((attribute, ""));
    let is_test = match (path.rsplit(':').next(), arguments.strip_prefix("all(")) {
        (Some("cfg"), Some(all)) => all
            .split("not(")
            .flat_map(|s| s.split("any("))
            .take(1)
            .any(has_test_operand),
        (Some("cfg"), None) => arguments.trim_end_matches(')').trim() == "test",
        (name, _) => matches!(name, Some("test" | "bench" | "rstest")),
    };
    is_test.then_some(text.len() - inner.len() + length + 1)
}

fn has_test_operand(operands: &str) -> bool {
    operands
        .split([',', ')'])
        .any(|operand| operand.trim() == "test")
}

fn outer_module(item: &[u8]) -> Option<String> {
    let mut words = str::from_utf8(item.strip_suffix(b";")?)
        .ok()?
        .split_whitespace()
        .rev();
    let name = words.next()?;
    (words.next()? == "mod").then(|| name.to_owned())
}

/// Where the comments and attributes directly above a line begin: they describe its item.
fn comments_above(source: &[u8], mut start: usize) -> usize {
    while start > 0 {
        let previous = memchr::memrchr(b'\n', &source[..start - 1]).map_or(0, |at| at + 1);
        let line = source[previous..start].trim_ascii();
        let describes_item = line.starts_with(b"//") && !line.starts_with(b"//!");
        if !(describes_item || line.starts_with(b"#[") && line.ends_with(b"]")) {
            break;
        }
        start = previous;
    }
    start
}

/// The end of the item at `at`, or, unless `one_item`, of the block around it.
fn item_end(source: &[u8], mut at: usize, one_item: bool) -> usize {
    let (start, mut depth, mut first_comma) = (at, 0_usize, true);
    while let Some(&byte) = source.get(at) {
        let rest = &source[at..];
        at += match byte {
            b'/' | b'"' | b'\'' | b'r' => opaque_length(rest),
            _ => 1,
        };
        match byte {
            b'{' | b'(' | b'[' => depth += 1,
            b'}' | b')' | b']' if depth == 0 => return at,
            b'}' if depth == 1 && one_item => return at,
            b'}' | b')' | b']' => depth -= 1,
            b';' if depth == 0 && one_item => return at,
            // A field, a variant or a match arm ends at a comma; generics and bounds only hold one.
            b',' if depth == 0 && one_item && std::mem::take(&mut first_comma) => {
                let item = String::from_utf8_lossy(&source[start..at]);
                let closed = item.matches('<').count() + item.matches("->").count()
                    <= item.matches('>').count();
                if closed && !item.contains("where") {
                    return at;
                }
            }
            _ => {}
        }
    }
    source.len()
}

/// The length of the comment or literal that opens `text`, whose brackets mean nothing; else 1.
fn opaque_length(text: &[u8]) -> usize {
    let through = |from: usize, end: &[u8]| {
        memchr::memmem::find(&text[from..], end).map_or(text.len(), |at| from + at + end.len())
    };
    match text {
        [b'/', b'/', ..] => through(2, b"\n"),
        [b'/', b'*', ..] => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 && at < text.len() {
                match text[at..] {
                    [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
                    [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                    _ => at += 1,
                }
            }
            at
        }
        [b'"', ..] => {
            let mut at = 1;
            while at < text.len() && text[at] != b'"' {
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            text.len().min(at + 1)
        }
        [b'\'', b'\\', _, ..] => through(3, b"'"),
        [b'\'', _, b'\'', ..] => 3,
        [b'r', b'"' | b'#', ..] => {
            let hashes = text[1..].iter().take_while(|&&byte| byte == b'#').count();
            match text.get(1 + hashes) {
                Some(b'"') => through(2 + hashes, &[b"\"", &text[1..=hashes]].concat()),
                _ => 1,
            }
        }
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_tests(source: &str) -> Vec<&str> {
        let items = test_items(source.as_bytes(), source.len());
        items.spans.into_iter().map(|span| &source[span]).collect()
    }

    #[test]
    fn a_module_ends_at_its_own_brace() {
        let module = "#[cfg(test)]\nmod tests {\n fn f<'a>() { (\"}\\\"\", '}', '\\'', r#\"\"}\"#); /* /* } */ } */ } // }\n}";
        assert_eq!(
            in_tests(&format!("fn a() {{}}\n{module}\nfn b() {{}}")),
            [module]
        );
    }

    #[test]
    fn a_test_function_takes_the_comment_above_it() {
        let source = "// code\nfn a() {}\n/// rule\n#[tokio::test]\nfn t() {}\n";
        assert_eq!(in_tests(source), ["/// rule\n#[tokio::test]\nfn t() {}"]);
    }

    #[test]
    fn code_that_also_ships_is_not_a_test() {
        for attribute in [
            "cfg(not(test))",
            "cfg(any(test, unix))",
            "cfg(all(unix, not(test)))",
            "cfg_attr(test, derive(Debug))",
        ] {
            assert_eq!(
                in_tests(&format!("#[{attribute}]\nfn a() {{}}")),
                [""; 0],
                "{attribute}"
            );
        }
        assert_eq!(
            in_tests("#[cfg(all(unix, test))]\nuse a;\nfn b() {}"),
            ["#[cfg(all(unix, test))]\nuse a;"]
        );
    }

    #[test]
    fn a_field_ends_at_its_comma() {
        assert_eq!(
            in_tests("struct A {\n#[cfg(test)]\nseen: Vec<u8>,\nreal: u8,\n}"),
            ["#[cfg(test)]\nseen: Vec<u8>,"]
        );
        let function = "#[test]\nfn a() -> Result<(), E> {}";
        assert_eq!(in_tests(function), [function]);
    }

    #[test]
    fn outer_modules_are_named() {
        assert_eq!(
            test_items(b"#[cfg(test)]\r\npub(crate) mod helpers;\r\nmod real;", 0).modules,
            ["helpers"]
        );
    }
}
