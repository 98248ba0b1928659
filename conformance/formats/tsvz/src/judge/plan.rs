//! Which members of a case run, and by which way. A process is what a slow tool pays for, so a
//! default run sends most members to a handler that is already there.

use super::derived::all_steps;
use super::family::Form;
use super::route::Route;
use crate::scenario::{Family, Scenario, Step};

/// How many cuts of a log a default run takes.
const SAMPLED_CUTS: usize = 8;

/// One case in this many gets a process for a member that nothing in it calls for.
const ONE_IN: usize = 16;

pub(super) struct Plan {
    /// The members that run on the files, the case as written first.
    pub on_files: Vec<Form>,
    /// Those that go by way of a handler. A routed one has run on the files.
    pub served: Vec<(Route, Form)>,
    /// Whether a handler answers for the closing `read`, so that the command line need not as well.
    pub is_sparing: bool,
}

impl Plan {
    /// Every member, and by both routes each that departs from the written case in one way at most.
    pub(super) fn exhaustive(forms: Vec<Form>, serves: bool) -> Self {
        let is_simple =
            |form: &&Form| serves && form.departures().len() + usize::from(form.cut.is_some()) <= 1;
        let by_each_route = |form: &Form| Route::ALL.map(|route| (route, form.clone()));
        Self {
            served: (forms.iter().filter(is_simple).flat_map(by_each_route)).collect(),
            on_files: forms,
            is_sparing: false,
        }
    }

    /// The ID is the seed, so that a case has the same members alone as in any selection.
    pub(super) fn sampled(
        mut forms: Vec<Form>,
        id: &str,
        scenario: &Scenario,
        serves: bool,
    ) -> Self {
        let mut random = fastrand::Rng::with_seed(crc32fast::hash(id.as_bytes()).into());
        let written = forms.remove(0);
        random.shuffle(&mut forms);
        let (cuts, others): (Vec<_>, Vec<_>) =
            forms.into_iter().partition(|form| form.cut.is_some());

        let mut served = Vec::new();
        let mut is_sparing = scenario.served;
        let mut others_on_files = if all_steps(scenario).len() > 1 { 1 } else { 2 };
        if serves {
            // Each store name needs a handler, so a member has another variant or a codec, not both.
            let first = |fits: fn(&Form) -> bool| others.iter().find(|form| fits(form));
            let sent = [
                first(|form| form.variant != 0 && form.suffix.is_none()),
                first(|form| form.variant == 0 && form.has_main_suffix()),
                Some(&written),
            ];
            let sent = sent.into_iter().flatten().take(2).chain(cuts.first());
            served.extend(sent.map(|form| (Route::Socket, form.clone())));
            if scenario.steps.iter().any(is_awkward_to_forward) || random.usize(..ONE_IN) == 0 {
                served.push((Route::Routed, written.clone()));
            }
            let is_about_codecs =
                (scenario.families.iter().flatten()).any(|&it| it == Family::Codecs);
            let can_be_sent = Route::Socket.apply(&written.apply(scenario), &[]).is_some();
            is_sparing |= can_be_sent && scenario.families.is_none();
            if !is_about_codecs {
                others_on_files = usize::from(!can_be_sent || random.usize(..ONE_IN) == 0);
            }
        }
        let on_files = [written]
            .into_iter()
            .chain(others.into_iter().take(others_on_files))
            .chain(cuts.into_iter().take(SAMPLED_CUTS))
            .collect();
        Self {
            on_files,
            served,
            is_sparing,
        }
    }
}

/// Whether a tool that forwards this step has more to do than to join its words.
fn is_awkward_to_forward(step: &Step) -> bool {
    let is_plain = |word: Vec<u8>| !word.is_empty() && word.iter().all(u8::is_ascii_alphanumeric);
    !step.words().all(is_plain)
}
