//! Whether a store is as two operations at once may leave it, and whose fault it is if not.

use super::Bench;
use super::interleavings::Rival;
use super::promises::{Table, by_key, show};
use super::run::{Answer, Run};
use wireproof_core::Failure;
use wireproof_runner::watch::{Call, Kind};

impl Bench<'_> {
    /// What is wrong, unless the results are those of one operation after the other.
    pub(super) fn conflict(&self, run: &Run, rival: &Rival, is_torn: bool) -> Option<Failure> {
        let left = self.read(&run.record.left);
        let pair = [&self.operations[0], &rival.operation];
        let (mut nearest, mut is_serial) = (None, false);
        // An operation that failed may have taken effect or not.
        for order in [&[0, 1][..], &[1, 0], &[0], &[1], &[]] {
            if (0..2).any(|index| run.answers[index].is_result() && !order.contains(&index)) {
                continue;
            }
            let mut rows = self.states[0].clone();
            let mut misprint = None;
            for &index in order {
                let (due, answer) = (pair[index].apply(&mut rows), &run.answers[index]);
                // A reader may see any whole records of an append.
                let is_bound = answer.is_result()
                    && (pair[index].name() != "read"
                        || self.rewrite(run).is_some()
                        || pair[1 - index].name() == "scrub");
                if let Some(due) = due.filter(|_| is_bound) {
                    let source = format!("the output of `{}`", pair[index].name());
                    misprint = misprint.or(difference(
                        &source,
                        &self.printed(answer).unwrap_or_default(),
                        &by_key(&due),
                    ));
                }
            }
            let wrong = difference("the files", &left, &by_key(&rows)).or(misprint);
            is_serial |= wrong.is_none();
            nearest = nearest.or(wrong);
        }
        if let Some(wrong) =
            nearest.filter(|_| !is_serial && run.answers[2..].iter().all(Answer::is_success))
        {
            let (rule, cause) = self.blame_conflict(run, rival, is_torn, &left);
            return Some(Failure::under(
                rule,
                cause,
                format!("no order of the two operations gives this: {wrong}"),
            ));
        }
        let served = self.printed(
            run.answers
                .get(2)
                .filter(|_| run.answers[2..].iter().all(Answer::is_success))?,
        )?;
        let wrong = difference("the answer to `read`", &served, &left)?;
        Some(Failure::under(
            "§21.8.1",
            "lost track of the files after a race",
            wrong,
        ))
    }

    /// Locks are only advised. What a tool must do is told by what it did without any.
    pub(super) fn blame_conflict(
        &self,
        run: &Run,
        rival: &Rival,
        is_torn: bool,
        left: &Table,
    ) -> (&'static str, &'static str) {
        if rival.is_request {
            return (
                "§21.8.2",
                "let one request come between the steps of another",
            );
        }
        let calls = &run.record.calls;
        if let Some(rewrite) = self
            .rewrite(run)
            .filter(|_| self.operations[0].maintains() || rival.operation.maintains())
        {
            let excludes = |(index, call): (usize, &Call)| {
                let is_part = self.form.is_part(&call.target);
                let may_be_lock =
                    call.nth.kind == Kind::Lock || (call.nth.kind == Kind::Create && !is_part);
                call.program == calls[rewrite.at].program
                    && may_be_lock
                    && (is_part || index >= run.start)
            };
            return match calls[..rewrite.at].iter().enumerate().any(excludes) {
                true => ("§18.6", "let a rewrite and another operation overlap"),
                false => ("§19.8", "rewrote a part in place without exclusive access"),
            };
        }
        let (mut all, mut writers) = (self.states[1].clone(), Vec::new());
        rival.operation.apply(&mut all);
        writers.extend(
            calls
                .iter()
                .filter(|call| call.nth.kind == Kind::Write)
                .map(|call| call.program),
        );
        writers.dedup();
        let is_mixed = writers.len() > 2 && by_key(&all).keys().eq(left.keys());
        match self.operations[0].is_bulk() && is_mixed && !is_torn {
            true => ("§20.3.1", "let another writer's records into a batch"),
            false => ("§18.6", "let two writers spoil each other's work"),
        }
    }
}

fn difference(source: &str, found: &Table, due: &Table) -> Option<String> {
    let key = due
        .keys()
        .chain(found.keys())
        .find(|&key| found.get(key) != due.get(key))?;
    let (found, due) = (show(found.get(key)), show(due.get(key)));
    Some(format!("in {source}, {found} stands where {due} is due"))
}
