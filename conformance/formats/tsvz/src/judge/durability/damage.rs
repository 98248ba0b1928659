//! Damage inside a rewrite, which the text allows where its advice was followed (§19.8).

use wireproof_core::Failure;
use wireproof_runner::watch::{Call, Effect, FileId, Kind};

use super::Bench;
use super::promises::Departure;
use super::run::Run;
use crate::record::committed;
use crate::scenario::Codec;

/// The open point under which such damage is reported.
pub(super) const DAMAGE: &str = "tsvz-damage-in-rewrite";

/// The first change to bytes that a part had committed.
#[derive(Clone, Copy)]
pub(super) struct Rewrite {
    /// The index of its call.
    pub at: usize,
    file: FileId,
    is_compressed: bool,
}

/// What a departure comes to.
pub(super) enum Weight {
    Allowed(&'static str),
    Warning(Failure),
    Fault(Failure),
}

/// The lengths of a file before and after a call that changes it.
fn change(call: &Call, wanted: FileId) -> Option<(usize, usize)> {
    call.effects.iter().find_map(|effect| match effect {
        Effect::Changed {
            file,
            before,
            after,
        } if *file == wanted => Some((before.len(), after.len())),
        _ => None,
    })
}

impl Bench<'_> {
    pub(super) fn rewrite(&self, run: &Run) -> Option<Rewrite> {
        let record = &run.record;
        let rewrite = |at, effect: &Effect| {
            let Effect::Changed { file, after, .. } = effect else {
                return None;
            };
            let (name, _) = record
                .names
                .iter()
                .find(|&(name, id)| id == file && self.form.is_part(name))?;
            let (original, is_compressed) = (&record.originals[*file], Codec::of(name).is_some());
            let kept = if is_compressed {
                original
            } else {
                committed(original)
            };
            (!after.starts_with(kept)).then_some(Rewrite {
                at,
                file: *file,
                is_compressed,
            })
        };
        let mut calls = record.calls.iter().enumerate();
        calls.find_map(|(at, call)| call.effects.iter().find_map(|effect| rewrite(at, effect)))
    }

    /// The step of §19.8 that an undisturbed rewrite leaves out, if any.
    fn skipped_advice(&self, calm: &Run) -> Option<&'static str> {
        let Rewrite { at, file, .. } = self.rewrite(calm)?;
        let calls = &calm.record.calls;
        let next = calm.answers.iter().find(|answer| answer.began > at);
        let end = next.map_or(calls.len(), |answer| answer.began);
        let has_reserved = calls[..at]
            .iter()
            .any(|call| call.nth.kind == Kind::Reserve);
        let (mut has_cut, mut last) = (false, at);
        for (index, call) in calls.iter().enumerate().take(end).skip(at) {
            let Some((before, after)) = change(call, file) else {
                continue;
            };
            if has_cut && call.nth.kind == Kind::Write {
                return Some("cuts the part before it writes the new content");
            }
            if after > before && call.nth.kind == Kind::Write && !has_reserved {
                return Some("makes the part longer without reserving the space first");
            }
            (has_cut, last) = (has_cut || after < before, index);
        }
        let syncs = |effect: &Effect| {
            matches!(effect, Effect::AllSynced)
                || matches!(effect, Effect::Synced(id) if *id == file)
        };
        let mut later = calls[last..].iter().flat_map(|call| &call.effects);
        (!later.any(syncs)).then_some("does not sync the part afterwards")
    }

    /// Weighs a departure that an interruption at `position` brought about. `None` means that no
    /// rewrite in place has a part in it.
    pub(super) fn weigh_damage(
        &self,
        calm: &Run,
        run: &Run,
        position: usize,
        departure: &Departure,
        when: &str,
    ) -> Option<Weight> {
        let rewrite = self.rewrite(run).filter(|rewrite| rewrite.at < position)?;
        // The original §16.4 has an append rewrite a compressed part.
        if !rewrite.is_compressed && !self.is_maintaining(run, position) {
            return None;
        }
        Some(match self.skipped_advice(calm) {
            Some(skipped) => Weight::Warning(departure.under(
                "§19.8",
                &format!("risks the store in a rewrite: it {skipped}"),
                when,
            )),
            None => Weight::Allowed("an interrupted rewrite damages the part"),
        })
    }

    /// Whether `scrub` or `clear` has begun by a position.
    pub(super) fn is_maintaining(&self, run: &Run, position: usize) -> bool {
        let mut begun = self.operations.iter().zip(&run.answers);
        begun.any(|(operation, answer)| operation.maintains() && answer.began <= position)
    }

    /// A snapshot has no tombstones (§19.2), so they go before the rows that they hide if a
    /// rotation stops halfway.
    pub(super) fn weigh_revival(&self, departure: &Departure) -> Option<Weight> {
        let model = self.form.model(&self.form.stored(), self.settings);
        let is_old = departure
            .found
            .as_ref()
            .is_some_and(|row| model.records().contains(row));
        (departure.is_stray() && is_old).then_some(Weight::Allowed(
            "an interrupted rotation revives a deleted key",
        ))
    }

    /// Takes a weight into the verdict. `explain` completes a failure.
    pub(super) fn settle_weight(
        &mut self,
        weight: Weight,
        explain: impl FnOnce(&Self, Failure) -> Failure,
    ) -> Result<(), Box<Failure>> {
        match weight {
            Weight::Allowed(seen) => self.observe(DAMAGE, seen),
            Weight::Warning(failure) => self.warn(|bench| explain(bench, failure)),
            Weight::Fault(failure) => return Err(Box::new(explain(self, failure))),
        }
        Ok(())
    }
}
