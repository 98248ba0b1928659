//! Responses: written by the server, read by the client.

use std::io::{self, BufRead};

use crate::dialect::unframe;
use crate::query::Reply;
use crate::{Diagnostic, Dialect, Error, Level, Outcome, limits};

const DIAGNOSTIC: &str = "#!";

pub(super) fn of_reply(reply: Result<Reply, Error>, dialect: Dialect) -> Vec<u8> {
    // A failure is an answer like any other, and the handler goes on. §21.10.3
    let Reply {
        mut output,
        outcome,
    } = reply.unwrap_or_else(|error| Reply {
        output: Vec::new(),
        outcome: error.into(),
    });
    output.extend(of_outcome(&outcome, dialect));
    output
}

/// A line for each warning, then the status line, whose message holds the errors.
pub(super) fn of_outcome(outcome: &Outcome, dialect: Dialect) -> Vec<u8> {
    let of_level = |level| {
        outcome
            .diagnostics
            .iter()
            .filter(move |diagnostic| diagnostic.level == level)
    };
    let mut text = String::new();
    for warning in of_level(Level::Warning) {
        dialect.push_marker(DIAGNOSTIC, [&warning.text], &mut text);
    }
    let errors = Vec::from_iter(of_level(Level::Error).map(|error| error.text.as_str())).join("; ");
    let message = Some(errors).filter(|errors| !errors.is_empty());
    dialect.push_marker(&format!("#{}", outcome.status as u8), message, &mut text); // §21.6.1
    text.into_bytes()
}

/// A whole response from any handler.
pub(super) struct Response {
    /// The output lines as they came.
    pub output: String,
    pub status: u8,
    pub diagnostics: Vec<Diagnostic>,
}

impl Response {
    pub fn read(input: &mut impl BufRead, dialect: Dialect) -> io::Result<Self> {
        let (mut output, mut diagnostics) = (String::new(), Vec::new());
        let mut line = Vec::new();
        loop {
            line.clear();
            limits::finish_line(input, &mut line)?;
            if !line.ends_with(b"\n") {
                return Err(io::Error::other(
                    "the connection ended before the status line",
                ));
            }
            if !line.starts_with(b"#") {
                output.push_str(&String::from_utf8_lossy(&line)); // §21.6.2
                continue;
            }
            let fields = dialect.fields(&String::from_utf8_lossy(unframe(&line)));
            let text = fields[1..].join("\t");
            if fields[0] == DIAGNOSTIC {
                // §21.6.1
                diagnostics.push(Diagnostic {
                    level: Level::Warning,
                    text,
                });
                continue;
            }
            let status = fields[0][1..]
                .parse()
                .map_err(|_| io::Error::other("the status line is malformed"))?;
            let level = if status == 0 {
                Level::Info
            } else {
                Level::Error
            };
            diagnostics.extend((!text.is_empty()).then_some(Diagnostic { level, text }));
            return Ok(Self {
                output,
                status,
                diagnostics,
            });
        }
    }
}
