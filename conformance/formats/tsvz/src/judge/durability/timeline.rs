//! What a person needs to see of a run: its calls in order, and the files that were left.

use wireproof_core::{Failure, visible};
use wireproof_runner::watch::{Call, Files, Group, Kind};

use super::Bench;
use super::form::text;
use super::run::{Answer, Run};
use crate::judge::session::show_file;
use crate::scenario::Method;

const MOST_CALLS_IN_A_ROW: usize = 12;
const MOST_LINES_OF_A_FILE: usize = 6;

impl Bench<'_> {
    /// Completes a failure. `cut` is the position of a power cut, with the files that it leaves.
    pub(super) fn explain(
        &self,
        mut failure: Failure,
        run: &Run,
        member: &str,
        cut: Option<(usize, &Files)>,
    ) -> Failure {
        let words = self.form.label.as_deref().into_iter().chain([member]);
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        failure.member = (!words.is_empty()).then(|| words.join(", "));
        let files = self
            .form
            .files
            .iter()
            .map(|(name, file)| show_file(name, file));
        failure.input = Vec::from_iter(files).join("\n");
        let outputs = run
            .answers
            .iter()
            .filter_map(|answer| answer.output.as_ref());
        failure
            .stderr
            .extend(outputs.map(|output| output.stderr.as_str()));

        let (end, files) = cut.unwrap_or((run.record.calls.len(), &run.record.left));
        let mut lines = self.timeline(run, end);
        lines.push(
            if cut.is_some() {
                "(the power goes, and may leave)"
            } else {
                "(this is left)"
            }
            .into(),
        );
        let parts = Vec::from_iter(files.iter().filter(|(name, _)| self.form.is_part(name)));
        lines.extend(parts.is_empty().then(|| "  no part".into()));
        for (name, bytes) in parts {
            let (text, is_whole) = text(name, bytes);
            let state = if is_whole {
                ""
            } else {
                ", with a broken member"
            };
            lines.push(format!(
                "  {}, {} bytes{state}:",
                visible::text_line(name),
                bytes.len()
            ));
            let shown = visible::shorten(&visible::bytes(&text), MOST_LINES_OF_A_FILE);
            lines.extend(shown.lines().map(|line| format!("    {line}")));
        }
        failure.transcript = lines.join("\n");
        failure
    }

    fn timeline(&self, run: &Run, end: usize) -> Vec<String> {
        let (mut lines, mut calls) = (Vec::new(), Vec::new());
        let mut mark = |calls: &mut Vec<String>, line: Option<String>| {
            calls.dedup();
            let shown = visible::shorten(&std::mem::take(calls).join("\n"), MOST_CALLS_IN_A_ROW);
            lines.extend(shown.lines().map(String::from).chain(line));
        };
        for position in 0..=end {
            for answer in &run.answers {
                if answer.began == position {
                    let sign = if self.trial.served { "→" } else { "$" };
                    mark(
                        &mut calls,
                        Some(format!("{sign} {}", visible::text_line(&answer.title))),
                    );
                }
                if answer.ended == position {
                    mark(&mut calls, Some(ending(answer)));
                }
            }
            let call = run.record.calls[..end].get(position);
            calls.extend(call.and_then(|call| self.line(call, position >= run.start)));
        }
        mark(&mut calls, None);
        lines
    }

    /// Calls that change nothing are left out, unless they are the point.
    fn line(&self, call: &Call, is_steered: bool) -> Option<String> {
        let is_race = self.trial.trial == Method::Interleavings;
        let is_shown = match call.nth.kind.group() {
            _ if call.is_struck => true,
            Some(Group::Write | Group::Sync) => {
                is_steered || call.target == "." || self.form.is_part(&call.target)
            }
            _ => {
                is_race
                    && is_steered
                    && matches!(call.nth.kind, Kind::Share | Kind::Lock | Kind::Read)
            }
        };
        let who = match (is_race, call.program) {
            (false, _) | (true, 0) => "",
            _ => "rival: ",
        };
        let (sign, note) = if call.is_struck {
            ("✗", "  (forced)")
        } else {
            (" ", "")
        };
        is_shown.then(|| format!("  {sign} {who}{call}{note}"))
    }
}

fn ending(answer: &Answer) -> String {
    let name = answer
        .title
        .trim_start_matches("meanwhile: ")
        .trim_start_matches("--sync ");
    let name = visible::text_line(name.split(' ').next().unwrap_or_default());
    match answer.status() {
        Some(status) => format!("← {name}: status {status}"),
        None => format!("← {name}: the connection is closed"),
    }
}
