//! The cases in a wireproof case file. A case tests the rules in its `rules` list, and no others.

use std::ops::Range;

use memchr::memmem;

pub(crate) struct CaseBlock {
    pub span: Range<usize>,
    pub id: Option<String>,
    pub rules: Option<Range<usize>>,
}

pub(crate) fn case_blocks(source: &[u8]) -> Vec<CaseBlock> {
    let at_line_start = |&at: &usize| at == 0 || source[at - 1] == b'\n';
    let starts: Vec<usize> = memmem::find_iter(source, "[[case]]")
        .filter(at_line_start)
        .chain([source.len()])
        .collect();
    starts
        .windows(2)
        .map(|pair| block(source, pair[0]..pair[1]))
        .collect()
}

fn block(source: &[u8], span: Range<usize>) -> CaseBlock {
    let text = &source[span.clone()];
    let id = value(text, "id").and_then(|at| text[at..].split(|byte| b"\"'".contains(byte)).nth(1));
    let rules = value(text, "rules")
        .and_then(|at| Some(span.start + at..span.start + at + list_end(&text[at..])?));
    CaseBlock {
        id: id.map(|id| String::from_utf8_lossy(id).into_owned()),
        rules,
        span,
    }
}

/// Where the value of `key` starts.
fn value(text: &[u8], key: &str) -> Option<usize> {
    memchr::memchr_iter(b'\n', text).find_map(|newline| {
        let rest = text[newline + 1..]
            .strip_prefix(key.as_bytes())?
            .trim_ascii_start()
            .strip_prefix(b"=")?;
        Some(text.len() - rest.len())
    })
}

fn list_end(list: &[u8]) -> Option<usize> {
    let mut quoted = false;
    list.iter().position(|&byte| {
        quoted ^= byte == b'"';
        byte == b']' && !quoted
    })
}
