//! Saying how a campaign is doing: on one line of a terminal, or now and then in a log.

use std::collections::BTreeSet;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use wireproof_report::text::counted;
use wireproof_report::visible;

use crate::session::Session;

const TICK: Duration = Duration::from_millis(200);
/// A log gets its first line soon, and then ever fewer.
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// One line that shows its latest message where standard error is a terminal, and goes when it is dropped.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}

/// Reports on `sessions` for as long as `work` runs, which is to be `seconds`.
pub fn during<T>(sessions: &[Session<'_>], seconds: u32, work: impl FnOnce() -> T) -> T {
    let (working, end) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (start, line) = (Instant::now(), spinner());
            let (mut due, mut told) = (FIRST_LINE, BTreeSet::new());
            while end.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                for id in sessions.iter().flat_map(|session| session.findings.ids()) {
                    if told.insert(id.clone()) {
                        line.suspend(|| anstream::eprintln!("found {}", visible::text_line(&id)));
                    }
                }
                let figures = format!(
                    "{} of {seconds} s: {}",
                    start.elapsed().as_secs(),
                    figures(sessions, told.len())
                );
                if line.is_hidden() && start.elapsed() >= due {
                    anstream::eprintln!("{figures}");
                    due += due.min(LONGEST_SILENCE);
                }
                line.set_message(figures);
            }
        });
        let _working = working;
        work()
    })
}

fn figures(sessions: &[Session<'_>], findings: usize) -> String {
    let (mut executions, mut edges, mut latest) = (0u64, 0, None);
    for session in sessions {
        let tally = session.tally();
        executions = executions.saturating_add(tally.report.executions);
        edges += tally.report.edges;
        latest = latest.max(tally.last_edge.map(|moment| (moment, &session.fuzzer.name)));
    }
    let latest = latest.iter().map(|(moment, name)| {
        format!(
            "; last new edge {} s ago, in {}",
            moment.elapsed().as_secs(),
            visible::text_line(name)
        )
    });
    format!(
        "{executions} executions, {edges} edges, {}{}",
        counted(findings, "finding"),
        String::from_iter(latest)
    )
}
