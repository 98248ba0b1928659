use std::sync::{Arc, Mutex};

use wireproof_core::fuzz::{Change, Options, Unstructured, ValueKind, Watch};
use wireproof_core::{Failure, Implementation, Judge, Library, Settings, Subject, Suite, Verdict};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Bytes, Class, Draft, Format, Level};

use super::kinds::found;
use super::*;

/// The input is up to eight non-zero bytes of the entropy. Each of three ranges of bytes is a rule.
fn generate(entropy: &[u8]) -> Case {
    let input: Vec<u8> = entropy
        .iter()
        .take(8)
        .copied()
        .filter(|&byte| byte != 0)
        .collect();
    let ranges = [
        ("JJSON-BOOL", 250..=255),
        ("JJSON-INT", 200..=249),
        ("JJSON-LAYOUT", 0..=255),
    ];
    let held = ranges
        .iter()
        .filter(|(_, range)| input.iter().chain(&[0]).any(|byte| range.contains(byte)));
    Case {
        id: "jjson/fuzz/generated".into(),
        format: Format::Jjson,
        class: Class::Reader,
        level: Level::Must,
        rules: held.map(|(rule, _)| rule.to_string()).collect(),
        statements: Vec::new(),
        why: "Any bytes are valid.".into(),
        open: None,
        body: Body::Codec(Box::new(CodecCase {
            input: Some(Bytes::hex(&input)),
            ..CodecCase::default()
        })),
        origin: None,
    }
}

/// A format whose input is one value, with its stored cases.
struct Bare(Vec<Case>);

impl Suite for Bare {
    fn format(&self) -> Format {
        Format::Jjson
    }

    fn read_body(&self, fields: toml::Table, _: bool) -> Result<Body, String> {
        wireproof_vectors::from_table(fields).map(Body::Codec)
    }

    fn judge(&self, _: Box<dyn Implementation>, _: &Settings) -> Result<Box<dyn Judge>, Unusable> {
        Err(Unusable("the tests bring their own judges".into()))
    }

    fn generate(&self, entropy: &mut Unstructured<'_>, _: &Options) -> Case {
        generate(entropy.bytes(entropy.len()).unwrap())
    }

    fn with_input(&self, _: &Case, input: &[u8]) -> Option<Case> {
        Some(generate(input))
    }

    fn rewrite(&self, _: &Case, input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
        let mut value = input.to_vec();
        change(ValueKind::free(0), &mut value);
        Some(value)
    }

    fn reference(&self, _: Option<Draft>) -> Library {
        Library::new("none", "")
    }

    fn cases(&self) -> Result<Vec<Case>, wireproof_vectors::LoadError> {
        Ok(self.0.clone())
    }

    fn case_files(&self) -> Vec<wireproof_vectors::CaseFile> {
        Vec::new()
    }
}

fn input_of(case: &Case) -> Vec<u8> {
    let Body::Codec(codec) = &case.body else {
        unreachable!()
    };
    codec.input.as_ref().unwrap().to_vec()
}

struct Mock<F>(F);

impl<F: Fn(&[u8]) -> Result<Verdict, Unusable> + Send + Sync> Judge for Mock<F> {
    fn subject(&self) -> Subject {
        serde_json::from_str(r#"{"format": "jjson", "name": "mock"}"#).unwrap()
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
        (self.0)(&input_of(case))
    }
}

fn fails_if(wrong: bool) -> Result<Verdict, Unusable> {
    Ok(if wrong {
        Verdict::wrong(Outcome::Fail, Failure::new("went wrong", ""))
    } else {
        Verdict::pass()
    })
}

trait Verdicts: Fn(&[u8]) -> Result<Verdict, Unusable> + Send + Sync + 'static {}
impl<F: Fn(&[u8]) -> Result<Verdict, Unusable> + Send + Sync + 'static> Verdicts for F {}

fn plan(seed: u64, cases: u64) -> Plan<'static> {
    Plan {
        seed,
        time: None,
        cases: Some(cases),
        short_rounds: false,
        corpus: Path::new("no corpus"),
        findings: Path::new("no findings"),
    }
}

fn fuzz_by(plan: Plan<'_>, watch: Option<Watch>, judge: impl Verdicts) -> (Report, bool) {
    fuzz_with(&Bare(Vec::new()), plan, watch, judge)
}

fn fuzz_with(
    suite: &Bare,
    plan: Plan<'_>,
    watch: Option<Watch>,
    judge: impl Verdicts,
) -> (Report, bool) {
    let maker = Maker {
        suite,
        options: Options::default(),
    };
    let mut fuzzer = Fuzzer::new(Workers::of(Arc::new(Mock(judge)), watch), maker, plan);
    let mut alive = true;
    while alive && !fuzzer.is_done() {
        alive = fuzzer.round(&|_| {}).is_ok();
    }
    fuzzer.save_corpus().unwrap();
    (fuzzer.into_report(), alive)
}

fn fuzz(seed: u64, judge: impl Verdicts) -> (Report, bool) {
    fuzz_by(plan(seed, 1500), None, judge)
}

fn search(report: &Report) -> &Search {
    let Activity::Search(search) = &report.activity else {
        unreachable!()
    };
    search
}

fn ids(report: &Report) -> Vec<&str> {
    let mut ids: Vec<&str> = report
        .results
        .iter()
        .map(|finding| finding.id.as_str())
        .collect();
    ids.sort_unstable();
    ids
}

#[test]
fn one_fault_is_one_finding_with_nothing_else_left_in_it() {
    let (report, _) = fuzz(1, |input: &[u8]| {
        fails_if(input.iter().any(|byte| (200..250).contains(byte)))
    });
    assert_eq!(ids(&report), ["jjson/fuzz/int/went-wrong"]);
    assert_eq!(input_of(&found(&report.results[0]).case).len(), 1);
    assert_eq!(search(&report).executions, 1500);
    assert!(found(&report.results[0]).hits > 1000 && !report.succeeded());
}

#[test]
fn a_common_fault_does_not_hide_a_rare_one_with_the_same_cause() {
    let (report, _) = fuzz(1, |input: &[u8]| {
        fails_if(
            input
                .iter()
                .any(|&byte| (200..220).contains(&byte) || byte == 255),
        )
    });
    assert_eq!(
        ids(&report),
        ["jjson/fuzz/bool/went-wrong", "jjson/fuzz/int/went-wrong"]
    );
}

#[test]
fn a_fault_that_a_stored_case_shows_has_that_name_under_every_seed() {
    let stored = Bare(vec![Case {
        id: "jjson/stored".into(),
        rules: vec!["JJSON-INT-RANGE".into()],
        ..generate(&[200])
    }]);
    for seed in 1..=3 {
        let (report, _) = fuzz_with(&stored, plan(seed, 1500), None, |input: &[u8]| {
            let failure = match input.iter().find(|byte| (200..250).contains(*byte)) {
                Some(200) => Failure::new("went wrong", ""),
                Some(_) => Failure::new("went astray", ""),
                None => return fails_if(false),
            };
            Ok(Verdict::wrong(Outcome::Fail, failure))
        });
        assert_eq!(ids(&report), ["jjson/fuzz/int-range/went-wrong"]);
    }
}

#[test]
fn the_seed_fixes_the_cases() {
    let inputs = |seed| {
        let (sender, inputs) = std::sync::mpsc::channel();
        fuzz(seed, move |input: &[u8]| {
            sender.send(input.to_vec()).unwrap();
            fails_if(false)
        });
        Vec::from_iter(inputs)
    };
    assert_eq!(inputs(7), inputs(7));
    assert_ne!(inputs(7), inputs(8));
}

#[test]
fn skipping_everything_is_no_success() {
    let (report, _) = fuzz(1, |_: &[u8]| Ok(Verdict::skip("no")));
    assert_eq!(
        (search(&report).executions, search(&report).skipped),
        (0, 1500)
    );
    assert!(!report.succeeded());
}

#[test]
fn findings_outlive_a_subject_that_breaks_down() {
    let calls = Mutex::new(0..5);
    let (report, alive) = fuzz(1, move |_: &[u8]| match calls.lock().unwrap().next() {
        Some(call) => fails_if(call == 0),
        None => Err(Unusable("gone".into())),
    });
    assert!(!alive);
    assert_eq!(report.results.len(), 1);
}

#[test]
fn shrinking_a_hang_waits_for_few_more() {
    let (sender, calls) = std::sync::mpsc::channel();
    let (report, _) = fuzz_by(plan(1, 1), None, move |_: &[u8]| {
        sender.send(()).unwrap();
        Ok(Verdict::wrong(Outcome::Timeout, Failure::new("hung", "")))
    });
    assert_eq!(report.results.len(), 1);
    assert!(calls.iter().count() <= 7);
}

#[test]
fn coverage_leads_through_a_prefix_and_the_next_run_goes_on_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let run = |cases| {
        let watch = Watch::default();
        let corpus = folder.path();
        let judge = {
            let watch = watch.clone();
            move |input: &[u8]| {
                let matched = input
                    .iter()
                    .zip(b"deep!")
                    .take_while(|(a, b)| a == b)
                    .count();
                watch.note(format!(r#"{{"edges": {{"{matched}": 1}}}}"#).as_bytes());
                fails_if(matched == 5)
            }
        };
        fuzz_by(
            Plan {
                corpus,
                ..plan(1, cases)
            },
            Some(watch),
            judge,
        )
        .0
    };
    let report = run(10_000);
    assert_eq!(input_of(&found(&report.results[0]).case), b"deep!");
    assert_eq!(search(&report).edges, Some(6));
    assert_eq!(search(&run(30)).edges, Some(5));
}

#[test]
fn a_declined_case_is_one_finding() {
    let declined = Verdict::incomplete(wireproof_core::Incomplete::Unsupported, "no");
    let (report, _) = fuzz(1, move |input: &[u8]| match input.first() {
        Some(..100) => Ok(declined.clone()),
        _ => fails_if(false),
    });
    assert_eq!(ids(&report), ["jjson/fuzz/unsupported"]);
    assert!(!report.succeeded());
}
