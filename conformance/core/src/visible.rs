//! Showing bytes and foreign text so that nothing in them hides or acts.

use std::fmt::Write;

const MAX_LINE_BYTES: usize = 240;
const MAX_LINES: usize = 60;

/// Bytes as text, with a visible escape for everything that could hide, and a line for each `\n`.
///
/// Long lines and long inputs lose their middle.
pub fn bytes(bytes: &[u8]) -> String {
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    let left_out = lines().count().saturating_sub(MAX_LINES);
    let mut shown: Vec<String> = lines().take(MAX_LINES / 2).map(line).collect();
    if left_out > 0 {
        shown.push(format!("… {left_out} lines …"));
    }
    shown.extend(lines().skip(MAX_LINES / 2 + left_out).map(line));
    shown.join("\n")
}

/// Like [`bytes`], on one line.
pub fn line(bytes: &[u8]) -> String {
    if bytes.len() <= MAX_LINE_BYTES {
        return escape(bytes);
    }
    let kept = MAX_LINE_BYTES / 3;
    format!(
        "{}… {} bytes …{}",
        escape(&bytes[..kept]),
        bytes.len() - 2 * kept,
        escape(&bytes[bytes.len() - kept..])
    )
}

fn escape(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        let mut characters = chunk.valid().chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' => shown.push_str("\\\\"),
                '␠' => shown.extend(character.escape_unicode()),
                ' ' if matches!(characters.peek(), None | Some('\t' | '\r' | '\n')) => {
                    shown.push('␠')
                }
                _ => push_visibly(&mut shown, character),
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// Text that is safe on a terminal and in XML: only `\n` keeps its effect.
pub fn text(text: &str) -> String {
    text.split('\n')
        .map(text_line)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Like [`text`], with `\n` escaped too.
pub fn text_line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars()
        .for_each(|character| push_visibly(&mut shown, character));
    // Some CI systems obey this sequence anywhere in a line of a log.
    shown.replace("##[", "##\\[")
}

fn push_visibly(shown: &mut String, character: char) {
    match character {
        '\\' | '"' | '\'' => shown.push(character),
        _ => shown.extend(character.escape_debug()),
    }
}

/// The first and the last lines of a long text.
pub fn shorten(text: &str, most_lines: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    if lines.len() <= most_lines {
        return lines.join("\n");
    }
    let kept = most_lines / 2;
    format!(
        "{}\n… {} lines …\n{}",
        lines[..kept].join("\n"),
        lines.len() - 2 * kept,
        lines[lines.len() - kept..].join("\n")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_bytes_show() {
        assert_eq!(
            bytes(b"\xef\xbb\xbfa \tb\\\0\r\n\xff "),
            "\\u{feff}a␠\\tb\\\\\\0\\r\\n\n\\xff␠"
        );
    }

    #[test]
    fn text_cannot_steer_a_terminal() {
        assert_eq!(
            text("\x1b[2J\u{202e}\u{9b}é\r\n\"x\""),
            "\\u{1b}[2J\\u{202e}\\u{9b}é\\r\n\"x\""
        );
    }

    #[test]
    fn long_input_keeps_both_ends() {
        let shown = bytes(
            &[
                b"first\n",
                &b"x\n".repeat(10_000)[..],
                &[b'y'; 10_000],
                b"last",
            ]
            .concat(),
        );
        assert!(shown.starts_with("first") && shown.ends_with("last") && shown.len() < 1000);
    }
}
