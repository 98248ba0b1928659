//! What happened in a scenario, for a person who has to mend a fault.

use std::ffi::OsString;

use crate::scenario::{Codec, File, Member, Step};
use wireproof_core::{shell, visible};
use wireproof_vectors::Bytes;

use crate::judge::tool::Output;

const MOST_LINES_OF_ONE_STREAM: usize = 10;

#[derive(Default)]
pub(super) struct Transcript(Vec<String>);

impl Transcript {
    pub(super) fn text(&self) -> String {
        self.0.join("\n")
    }

    pub(super) fn line(&mut self, line: &str) {
        self.0.push(line.to_owned());
    }

    /// Something that the harness did.
    pub(super) fn note(&mut self, note: &str) {
        self.0.push(format!("({note})"));
    }

    pub(super) fn change(&mut self, verb: &str, name: &str, content: &File) {
        self.0
            .push(format!("({verb}) {}", show_file(name, content)));
    }

    pub(super) fn command(&mut self, step: &Step, arguments: &[OsString], stdin: &[u8]) {
        if let Some(decoy) = &step.decoy {
            self.note(&format!(
                "with the pointer file {}",
                serde_json::json!(decoy)
            ));
        }
        let words: String = arguments
            .iter()
            .map(|word| format!(" {}", shell_word(word.as_encoded_bytes())))
            .collect();
        self.0.push(format!(
            "$ tsvz{words}{}",
            if step.terminal {
                "  # on a terminal"
            } else {
                ""
            }
        ));
        self.stream("stdin: ", stdin);
    }

    pub(super) fn output(&mut self, output: &Output) {
        self.stream("  ", &output.stdout);
        if output.status != 0 {
            self.0.push(format!("  (exit status {})", output.status));
        }
    }

    pub(super) fn request(&mut self, connection: &str, request: &[u8]) {
        self.stream(&format!("{connection}→ "), request);
    }

    pub(super) fn response(&mut self, response: &Output) {
        self.stream("← ", &response.stdout);
        self.0.push(if response.closed {
            "(connection closed)".into()
        } else {
            format!("← #{}", response.status)
        });
    }

    fn stream(&mut self, prefix: &str, bytes: &[u8]) {
        let shown = visible::shorten(&visible::bytes(bytes), MOST_LINES_OF_ONE_STREAM);
        self.0
            .extend(shown.lines().map(|line| format!("{prefix}{line}")));
    }
}

/// A word that is too long to show loses its middle.
fn shell_word(word: &[u8]) -> String {
    const LONGEST: usize = 240;
    if word.len() <= LONGEST {
        return shell::quote(word);
    }
    let (start, end) = (&word[..LONGEST / 3], &word[word.len() - LONGEST / 3..]);
    let left_out = word.len() - start.len() - end.len();
    format!(
        "{}… {left_out} bytes …{}",
        shell::quote(start),
        shell::quote(end)
    )
}

/// A file's name and, indented, its text before compression.
pub(crate) fn show_file(name: &str, file: &File) -> String {
    let indented = |text: &Bytes| {
        visible::bytes(&text.to_vec())
            .lines()
            .map(|line| format!("\n  {line}"))
            .collect::<String>()
    };
    let packed = if Codec::of(name).is_some() {
        ", compressed"
    } else {
        ""
    };
    let member = |member: &Member| match member {
        Member::Bytes(text) => format!("\n member:{}", indented(text)),
        Member::Table(spec) => format!(
            "\n member: {}",
            visible::line(serde_json::json!(spec).to_string().as_bytes())
        ),
    };
    match file {
        File::Bytes(text) => format!("{name}{packed}:{}", indented(text)),
        File::Table(spec) => match (&spec.members, &spec.raw) {
            (Some(members), _) => format!(
                "{name}{packed}:{}",
                members.iter().map(member).collect::<String>()
            ),
            (_, Some(raw)) => format!("{name}, as it is on disk:{}", indented(raw)),
            _ => format!(
                "{name}: {}",
                visible::line(serde_json::json!(spec).to_string().as_bytes())
            ),
        },
    }
}
