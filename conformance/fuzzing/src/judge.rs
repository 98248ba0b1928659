//! The one call of a fuzz target.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;

use anstream::adapter::strip_str;
use wireproof_core::fuzz::{Options, Probe, finding};
use wireproof_core::{CaseResult, Implementation, Judge, Outcome, Settings, Unusable};
use wireproof_report::text;
use wireproof_vectors::Format;

use crate::cases::case_of_any;
use crate::stats::StatsFile;

/// What is kept from one input to the next.
struct Session {
    judge: Box<dyn Judge>,
    options: Options,
    probe: Probe,
    stats: StatsFile,
}

/// Generates the case that `entropy` stands for, and puts it to the implementation that `make`
/// gives. That is called once for each thread.
///
/// # Panics
///
/// If the case fails. The message holds the failure as `wireproof run` shows it, and the case as a
/// file for `wireproof run --vectors`.
#[track_caller]
pub fn judge<I: Implementation + 'static>(
    format: Format,
    make: impl FnOnce() -> I + 'static,
    entropy: &[u8],
) {
    judge_with(format, make, &Settings::default(), entropy);
}

/// Like [`judge`], with the settings of the first call, such as a draft.
#[track_caller]
pub fn judge_with<I: Implementation + 'static>(
    format: Format,
    make: impl FnOnce() -> I + 'static,
    settings: &Settings,
    entropy: &[u8],
) {
    type Key = (Format, TypeId, Option<usize>);
    thread_local! {
        static SESSIONS: RefCell<HashMap<Key, Session>> = RefCell::default();
    }
    // All function pointers to one kind of library share a type.
    let pointer = (&make as &dyn Any).downcast_ref::<fn() -> I>();
    let key = (format, make.type_id(), pointer.map(|it| *it as usize));
    let judged = SESSIONS.with_borrow_mut(|sessions| {
        let session = match sessions.remove(&key) {
            Some(session) => session,
            None => Session::start(format, Box::new(make()), settings)?,
        };
        sessions
            .entry(key)
            .or_insert(session)
            .judge(format, entropy)
    });
    match judged {
        Ok(None) => {}
        Ok(Some(failure)) => panic!("{}", strip_str(&failure)),
        Err(unusable) => panic!("{unusable}"),
    }
}

impl Session {
    fn start(
        format: Format,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Self, Unusable> {
        let suite = wireproof_harness::suite(format);
        let judge = suite.judge(implementation, settings)?;
        Ok(Self {
            options: suite.options(judge.as_ref())?,
            judge,
            probe: Probe::default(),
            stats: StatsFile::new(),
        })
    }

    /// The text of the failure, if there is one.
    fn judge(&mut self, format: Format, entropy: &[u8]) -> Result<Option<String>, Unusable> {
        let case = case_of_any(format, entropy, &self.options);
        let result = CaseResult::new(&case, self.judge.judge(&case)?);
        let is_judged = result.verdict.outcome != Outcome::Skip;
        self.probe.rules(case.rules.iter().filter(|_| is_judged));
        self.stats.count(is_judged, &self.probe);
        Ok(result.verdict.is_finding().then(|| {
            let result = finding(case, result);
            let file = result.found.as_ref().map(|found| found.case.to_toml());
            let (heading, detail) = (text::heading(&result), text::detail(&result));
            format!("{heading}\n{detail}\n{}", file.unwrap_or_default())
        }))
    }
}
