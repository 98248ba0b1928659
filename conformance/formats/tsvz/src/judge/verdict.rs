//! From a case to a verdict: which members run, and what their results add up to.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use crate::scenario::{Feature, Scenario, Step, Trial};
use wireproof_core::sweep::{self, Sweep};
use wireproof_core::{Failure, Observation, Outcome, Subject, Verdict};
use wireproof_vectors::{Body, Case, Class, Draft, Format, Level};

use super::durability;
use super::family::{self, Form};
use super::handler::decoy;
use super::library::Library;
use super::plan::Plan;
use super::pool::Pool;
use super::probe::{self, Offer};
use super::route::Route;
use super::session::{Played, REFUSED_TO_SERVE, Reach, play, play_sparingly};
use super::tool::Tool;
use wireproof_core::{Implementation, Judge, Settings, Stop, Unusable};

struct TsvzJudge {
    reach: Reach,
    settings: Settings,
    subject: Subject,
    offer: Offer,
    /// Why its system calls cannot be watched, if so.
    unwatchable: Option<String>,
    pool: Pool,
    forwards: OnceLock<bool>,
}

pub(crate) fn start(
    implementation: Box<dyn Implementation>,
    settings: &Settings,
) -> Result<Box<dyn Judge>, Unusable> {
    let (reach, mut subject) = match implementation.command_line() {
        Some(launcher) => {
            let tool = Tool {
                launcher: launcher.clone(),
                limits: settings.limits,
            };
            probe::check_alive(&tool)?;
            let mut subject = implementation.subject(Format::Tsvz, &[]);
            (subject.name, subject.version) = probe::identify(&tool)?;
            (Reach::Tool(tool), subject)
        }
        None => {
            let library = Library::start(implementation, settings)?;
            let subject = library.subject();
            (Reach::Library(Box::new(library)), subject)
        }
    };
    let is_library = matches!(reach, Reach::Library(_));
    subject.draft = settings.draft;
    let offer = probe::probe(&reach, settings)?;
    for (feature, name) in Feature::ALL {
        if offer.features.contains(&feature) || offer.half_there.contains_key(&feature) {
            subject.features.push(name.into());
        } else if !(is_library && matches!(feature, Feature::FileFirst | Feature::Handler)) {
            subject.absent.push(name.into());
        }
    }
    let mut unwatchable = None;
    if let Reach::Tool(tool) = &reach {
        match durability::probe(tool) {
            Err(Stop::Unusable(unusable)) => return Err(unusable),
            Err(Stop::Skip(reason)) => unwatchable = Some(reason),
            _ => {}
        }
        let list = if unwatchable.is_none() {
            &mut subject.features
        } else {
            &mut subject.absent
        };
        list.push(durability::FEATURE.into());
    }
    Ok(Box::new(TsvzJudge {
        unwatchable,
        reach,
        settings: settings.clone(),
        subject,
        offer,
        pool: Pool::default(),
        forwards: OnceLock::new(),
    }))
}

impl Judge for TsvzJudge {
    fn subject(&self) -> Subject {
        self.subject.clone()
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
        if let Some(trial) = case.body.own::<Trial>() {
            return self.judge_trial(trial);
        }
        if let Some(sweep) = Sweep::of(case) {
            return sweep.judge(case, self, sweep::Reach::of(self.settings.exhaustive));
        }
        let Some(scenario) = case.body.own::<Scenario>() else {
            return Ok(Verdict::skip("is not a TSVZ case"));
        };
        let mut verdict = Verdict::pass();
        verdict.members.judged = 0;
        match self.run_members(case, scenario, &mut verdict) {
            Ok(()) => Ok(verdict),
            Err(Stop::Wrong(outcome, failure)) => {
                // A handler that makes one client wait for another has only missed a SHOULD.
                let is_advice =
                    outcome == Outcome::Timeout && case.level != Level::Must && scenario.served;
                Ok(Verdict {
                    outcome: if is_advice { Outcome::Warn } else { outcome },
                    failure: Some(failure),
                    ..verdict
                })
            }
            Err(stop) => stop.into_verdict(),
        }
    }

    fn finish(&self) -> Result<(), Stop> {
        match &self.reach {
            Reach::Library(library) => library.finish(),
            Reach::Tool(_) => Ok(()),
        }
    }

    fn is_parallel(&self) -> bool {
        matches!(self.reach, Reach::Tool(_))
    }

    fn mostly_waits(&self, case: &Case) -> bool {
        let waits = |step: &Step| step.lock.is_some() || step.split;
        let scenario = case.body.own::<Scenario>();
        scenario.is_some_and(|scenario| scenario.steps.iter().any(waits))
    }
}

impl TsvzJudge {
    fn judge_trial(&self, trial: &Trial) -> Result<Verdict, Unusable> {
        let has = |feature| match (&self.offer.broken_handler, feature) {
            // The other classes name that fault.
            _ if self.offer.half_there.contains_key(&feature) => {
                Err(Stop::Skip(format!("needs all of {}", feature.name())))
            }
            _ if !self.offer.features.contains(&feature) => Err(self.lacks(feature)),
            (Some(_), Feature::Handler) => Err(Stop::Skip("needs a handler that starts".into())),
            _ => Ok(()),
        };
        let mut verdict = Verdict::pass();
        verdict.members.judged = 0;
        let judged = match (&self.reach, &self.unwatchable) {
            (Reach::Library(_), _) => Err(Stop::Skip(super::NEEDS_TOOL.into())),
            (_, Some(reason)) => return durability::unwatched(&self.settings, reason),
            (Reach::Tool(tool), None) => {
                durability::judge(tool, &self.settings, trial, &has, &mut verdict)
            }
        };
        match judged {
            Ok(()) => Ok(verdict),
            Err(Stop::Wrong(outcome, failure)) => {
                verdict.members.judged = verdict.members.judged.max(1);
                Ok(Verdict {
                    outcome,
                    failure: Some(failure),
                    ..verdict
                })
            }
            Err(stop) => stop.into_verdict(),
        }
    }

    fn run_members(
        &self,
        case: &Case,
        scenario: &Scenario,
        verdict: &mut Verdict,
    ) -> Result<(), Stop> {
        self.admit(case, scenario)?;
        let forms = self.available_forms(case, scenario, verdict)?;
        let serves = self.offer.features.contains(&Feature::Handler)
            && self.offer.broken_handler.is_none()
            && case.class != Class::Handler;
        let plan = if self.settings.exhaustive {
            Plan::exhaustive(forms, serves)
        } else {
            Plan::sampled(forms, &case.id, scenario, serves)
        };
        // What each member gave on the files; nothing if it was skipped.
        let mut direct = Vec::new();
        for (index, form) in plan.on_files.iter().enumerate() {
            let member = form.apply(scenario);
            let is_first = index == 0;
            let played = match plan.is_sparing && matches!(self.reach, Reach::Tool(_)) {
                true => play_sparingly(&self.reach, &self.settings, &member),
                false => self.play(&member),
            };
            let played = played.map_err(|stop| self.blame(stop, case, scenario, form, is_first));
            let Some(played) = count(played, verdict)? else {
                direct.push(None);
                continue;
            };
            if is_first {
                verdict.follows = played.findings.follows;
                let observe = |point: &String| {
                    played
                        .findings
                        .seen()
                        .map(|seen| Observation {
                            point: point.clone(),
                            seen: seen.clone(),
                        })
                        .collect()
                };
                verdict.observed = case.open.as_ref().map(observe).unwrap_or_default();
            }
            if let Some(mut warning) = played
                .findings
                .warning
                .filter(|_| verdict.failure.is_none() && (!scenario.as_client || self.forwards()))
            {
                warning.member = label(form.describe());
                (verdict.outcome, verdict.failure) = (Outcome::Warn, Some(warning));
            }
            direct.push(Some(played.outputs));
        }
        // A fault on the files is the one to mend first, so the handler's turn comes last.
        for (route, form) in &plan.served {
            let place = plan.on_files.iter().position(|other| other == form);
            let outputs = place.map_or(Some(&[][..]), |place| direct[place].as_deref());
            let member = form.apply(scenario);
            let Some(served) = outputs.and_then(|outputs| route.apply(&member, outputs)) else {
                continue;
            };
            if !self.settings.exhaustive && self.pool.passes(&self.reach, &self.settings, &served) {
                verdict.members.judged += 1;
                continue;
            }
            if place.is_none() {
                let blame = |stop| self.blame(stop, case, scenario, form, false);
                if count(self.play(&member).map_err(blame), verdict)?.is_none() {
                    continue;
                }
            }
            count(self.play_served(*route, form, &served), verdict)?;
        }
        Ok(())
    }

    /// Stops a case that is not for this subject or this draft.
    fn admit(&self, case: &Case, scenario: &Scenario) -> Result<(), Stop> {
        if matches!(self.reach, Reach::Library(_))
            && !matches!(case.class, Class::Reader | Class::Writer)
        {
            return Err(Stop::Skip(super::NEEDS_TOOL.into()));
        }
        if let Some(draft) = scenario
            .draft
            .filter(|&draft| self.settings.draft != Some(draft))
        {
            return Err(Stop::Skip(format!("runs only with --draft {draft}")));
        }
        let needs = family::needs(scenario);
        if let Some(&lacking) = needs.difference(&self.offer.features).next() {
            return Err(self.lacks(lacking));
        }
        match &self.offer.broken_handler {
            Some((outcome, failure)) if needs.contains(&Feature::Handler) => {
                Err(Stop::Wrong(*outcome, failure.clone()))
            }
            _ => Ok(()),
        }
    }

    /// The members whose codec the subject has; the verdict counts the rest.
    fn available_forms(
        &self,
        case: &Case,
        scenario: &Scenario,
        verdict: &mut Verdict,
    ) -> Result<Vec<Form>, Stop> {
        let is_available = |form: &Form| {
            form.feature()
                .is_none_or(|feature| self.offer.features.contains(&feature))
        };
        let (forms, others): (Vec<_>, Vec<_>) = family::forms(scenario, case.class)
            .into_iter()
            .partition(is_available);
        let lacking: BTreeSet<Feature> = others.iter().filter_map(Form::feature).collect();
        for &feature in &lacking {
            match self.lacks(feature) {
                Stop::Lacks(lacks) if !forms.is_empty() => verdict.lacks.extend(lacks),
                // Only a case that is about codecs answers for one that is half there.
                _ if self.offer.half_there.contains_key(&feature)
                    && scenario.families.is_none()
                    && !forms.is_empty() => {}
                stop => return Err(stop),
            }
        }
        if !verdict.lacks.is_empty() {
            verdict.skipped = Verdict::lacking(verdict.lacks.clone()).skipped;
        }
        verdict.members.skipped = if self.settings.exhaustive {
            others.len()
        } else {
            lacking.len()
        };
        Ok(forms)
    }

    fn forwards(&self) -> bool {
        *self.forwards.get_or_init(|| match &self.reach {
            Reach::Tool(tool) => decoy::is_client(tool).unwrap_or(false),
            Reach::Library(_) => false,
        })
    }

    fn lacks(&self, feature: Feature) -> Stop {
        if let Some((outcome, failure)) = self.offer.half_there.get(&feature) {
            return Stop::Wrong(*outcome, failure.clone());
        }
        let name = feature.name();
        let cause = format!("lacks {name}");
        if self.settings.requires(name) {
            Failure::unconditional(
                cause,
                format!("the subject lacks {name}, which --require asks for"),
            )
            .into()
        } else if feature == Feature::Gzip && self.settings.draft == Some(Draft::Revised) {
            Failure::under(
                "TSVZ-REV-CODECS",
                &cause,
                "the subject does not read a gzip part",
            )
            .into()
        } else {
            Stop::Lacks(vec![name.into()])
        }
    }

    fn play(&self, scenario: &Scenario) -> Result<Played, Stop> {
        play(&self.reach, &self.settings, scenario)
    }

    /// Names the member that failed, after looking for a simpler one that fails too.
    fn blame(
        &self,
        stop: Stop,
        case: &Case,
        scenario: &Scenario,
        form: &Form,
        is_first: bool,
    ) -> Stop {
        let mut simpler = form.departures();
        simpler.retain(|other| {
            other != form
                && !is_first
                && matches!(stop, Stop::Wrong(Outcome::Fail | Outcome::Crash, _))
        });
        let all = family::forms(scenario, Class::Reader);
        simpler.retain(|other| all.contains(other));
        let fails_too = |other: Form| match self.play(&other.apply(scenario)) {
            Err(stop @ Stop::Wrong(..)) => Some((stop, other)),
            _ => None,
        };
        let (stop, form) = simpler
            .into_iter()
            .find_map(fails_too)
            .unwrap_or((stop, form.clone()));
        stop.with(|failure| {
            failure.member = label(form.describe());
            let alone = Scenario {
                families: Some(Vec::new()),
                ..form.apply(scenario)
            };
            failure.smallest = Some(case.with_body(Body::Own(Arc::new(alone))).into());
            if let Some(rule) = form.rule().filter(|_| !is_first) {
                failure.rule.get_or_insert(rule.into());
            }
        })
    }

    fn play_served(&self, route: Route, form: &Form, scenario: &Scenario) -> Result<(), Stop> {
        let may_be_unreadable = scenario
            .steps
            .iter()
            .flat_map(|step| step.expectations())
            .any(|expect| expect.statuses().contains(&1));
        match self.play(scenario) {
            Ok(_) => Ok(()),
            // Nothing obliges a handler to start on a store that it can't read.
            Err(Stop::Wrong(_, failure))
                if may_be_unreadable && failure.cause == REFUSED_TO_SERVE =>
            {
                Ok(())
            }
            Err(stop) => Err(stop.with(|failure| {
                failure.class = Some(Class::Handler);
                failure.rule.get_or_insert(route.rule().into());
                failure.cause = format!("{} {}", failure.cause, route.describe());
                failure.member = label([form.describe(), vec![route.describe().into()]].concat());
            })),
        }
    }
}

/// Counts a member. One that is skipped leaves the case standing, unless it is the case as written.
fn count<T>(played: Result<T, Stop>, verdict: &mut Verdict) -> Result<Option<T>, Stop> {
    match played {
        Err(stop @ (Stop::Skip(_) | Stop::Lacks(_))) if verdict.members.judged > 0 => {
            let skip = stop.into_verdict()?;
            verdict.members.skipped += 1;
            (verdict.skipped, verdict.lacks) = (skip.skipped, skip.lacks);
            Ok(None)
        }
        played => {
            verdict.members.judged += 1;
            played.map(Some)
        }
    }
}

fn label(words: Vec<String>) -> Option<String> {
    (!words.is_empty()).then(|| words.join(", "))
}
