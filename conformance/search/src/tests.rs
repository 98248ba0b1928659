use std::sync::Mutex;

use wireproof_core::{Failure, Subject, Verdict};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Bytes, Class, Format, Level};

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
        why: String::new(),
        open: None,
        body: Body::Codec(Box::new(CodecCase {
            input: Some(Bytes::hex(&input)),
            ..CodecCase::default()
        })),
        origin: None,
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

fn fuzz(
    seed: u64,
    judge: impl Fn(&[u8]) -> Result<Verdict, Unusable> + Send + Sync,
) -> (Report, bool) {
    let judge = Mock(judge);
    let mut fuzzer = Fuzzer::new(
        &judge,
        &generate,
        Plan {
            seed,
            time: None,
            cases: Some(1500),
            jobs: 1,
            short_rounds: false,
        },
    );
    let mut alive = true;
    while alive && !fuzzer.is_done() {
        alive = fuzzer.round(&|_| {}).is_ok();
    }
    (fuzzer.into_report(), alive)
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
    let (mut report, _) = fuzz(1, |input| {
        fails_if(input.iter().any(|byte| (200..250).contains(byte)))
    });
    assert_eq!(ids(&report), ["jjson/fuzz/int/went-wrong"]);
    assert_eq!(input_of(&found(&mut report.results[0]).case).len(), 1);
    assert_eq!(search(&report).executions, 1500);
    assert!(found(&mut report.results[0]).hits > 1000 && !report.succeeded());
}

#[test]
fn a_common_fault_does_not_hide_a_rare_one_with_the_same_cause() {
    let (report, _) = fuzz(1, |input| {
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
fn the_seed_fixes_the_cases() {
    let inputs = |seed| {
        let inputs = Mutex::new(Vec::new());
        fuzz(seed, |input| {
            inputs.lock().unwrap().push(input.to_vec());
            fails_if(false)
        });
        inputs.into_inner().unwrap()
    };
    assert_eq!(inputs(7), inputs(7));
    assert_ne!(inputs(7), inputs(8));
}

#[test]
fn skipping_everything_is_no_success() {
    let (report, _) = fuzz(1, |_| Ok(Verdict::skip("no")));
    assert_eq!(
        (search(&report).executions, search(&report).skipped),
        (0, 1500)
    );
    assert!(!report.succeeded());
}

#[test]
fn findings_outlive_a_subject_that_breaks_down() {
    let calls = Mutex::new(0..5);
    let (report, alive) = fuzz(1, |_| match calls.lock().unwrap().next() {
        Some(call) => fails_if(call == 0),
        None => Err(Unusable("gone".into())),
    });
    assert!(!alive);
    assert_eq!(report.results.len(), 1);
}

#[test]
fn shrinking_a_hang_waits_for_few_more() {
    let calls = Mutex::new(0);
    let judge = Mock(|_: &[u8]| {
        *calls.lock().unwrap() += 1;
        Ok(Verdict::wrong(Outcome::Timeout, Failure::new("hung", "")))
    });
    let plan = Plan {
        seed: 1,
        time: None,
        cases: Some(1),
        jobs: 1,
        short_rounds: false,
    };
    let mut fuzzer = Fuzzer::new(&judge, &generate, plan);
    fuzzer.round(&|_| {}).unwrap();
    assert_eq!(fuzzer.findings.len(), 1);
    assert!(*calls.lock().unwrap() <= 7);
}
