//! Every case as a test of its own, with the reference as the subject of the ordinary runner.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Failed, Trial};
use wireproof_core::{Judge, Launcher, Settings};
use wireproof_report::{CaseResult, Outcome, text};
use wireproof_runner::Program;
use wireproof_runner::process::Janitor;
use wireproof_vectors::{Case, Class, Draft, Format};

type Judges = Vec<Box<dyn Judge>>;

fn main() -> ExitCode {
    let _janitor = Janitor::start().unwrap();
    let mut trials = Vec::new();
    for format in Format::all() {
        let judges = Arc::new(LazyLock::new(move || start(format)));
        for case in wireproof_harness::suite(format)
            .cases()
            .unwrap_or_else(|error| panic!("{error}"))
        {
            let judges = Arc::clone(&judges);
            trials.push(Trial::test(case.id.clone(), move || judge(&judges, &case)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The TSVZ reference is held to each draft in turn.
fn start(format: Format) -> Judges {
    let subjects = match format {
        Format::Tsvz => vec![
            (vec!["tsvz"], Some(Draft::Original)),
            (vec!["tsvz", "--x-draft", "revised"], Some(Draft::Revised)),
        ],
        _ => vec![(vec!["adapter", format.name()], None)],
    };
    let start = |(arguments, draft): (Vec<&str>, _)| {
        let words: Vec<OsString> = [env!("CARGO_BIN_EXE_wireproof")]
            .into_iter()
            .chain(arguments)
            .map(Into::into)
            .collect();
        let mut settings = Settings {
            draft,
            ..Settings::default()
        };
        // The build is not optimised, and other tests share the machine.
        settings.limits.time *= 6;
        let program = Program {
            launcher: Some(Launcher::new(&words)),
            is_adapter: false,
        };
        program
            .judge(wireproof_harness::suite(format), &settings)
            .unwrap()
    };
    subjects.into_iter().map(start).collect()
}

fn judge(judges: &Judges, case: &Case) -> Result<(), Failed> {
    let mut skips = Vec::new();
    for judge in judges {
        let result = CaseResult::new(case, judge.judge(case)?);
        match result.verdict.outcome {
            Outcome::Pass => {}
            Outcome::Skip => skips.extend(result.verdict.skipped),
            _ => {
                return Err(
                    format!("{}\n{}", text::heading(&result), text::detail(&result)).into(),
                );
            }
        }
    }
    let needs_linux = case.class == Class::Durability && cfg!(not(target_os = "linux"));
    if skips.len() == judges.len() && !needs_linux {
        Err(format!("never judged: {}", skips.join("; ")).into())
    } else {
        Ok(())
    }
}
