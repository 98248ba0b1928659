//! Faults planted around the reference get one diagnosis each.

use serde_json::Value;
use std::time::Duration;
use wireproof_core::diagnosis::{Diagnosis, diagnose};
use wireproof_core::{CaseResult, Library, Outcome, Settings, Suite};
use wireproof_vectors::Case;

use crate::JjsonSuite;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    LosesMinus,
    TakesPlus,
    TrimsStrings,
    IgnoresVersion,
    ReadsOctal,
}

fn decode(faults: &[Fault], mut bytes: Vec<u8>) -> Result<Value, wireproof_jjson::Error> {
    let lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n'));
    let has_int = lines.get(1).is_some_and(|line| line.starts_with(b"#v:i:"));
    if faults.contains(&Fault::TakesPlus)
        && has_int
        && lines.get(3).is_some_and(|it| it.starts_with(b"+"))
    {
        let plus = bytes.iter().position(|&byte| byte == b'+').unwrap();
        bytes[plus] = b'0';
    }
    if faults.contains(&Fault::IgnoresVersion) && bytes.get(3) == Some(&b'\n') {
        bytes[..3].copy_from_slice(b"0.6");
    }
    let has_zeros = |it: &[u8]| matches!(it, [b'0', b'0'..=b'9', ..]);
    let is_octal = has_int
        && bytes
            .split(|&byte| byte == b'\n')
            .nth(3)
            .is_some_and(has_zeros);
    if faults.contains(&Fault::ReadsOctal) && is_octal {
        bytes.clear();
    }
    let text = wireproof_jjson::json::decode(&bytes)?;
    let mut value: Value = serde_json::from_str(&text).unwrap();
    let schemas = value["schemas"].clone();
    spoil(faults, &schemas, 1, &mut value["rows"]);
    Ok(value)
}

fn spoil(faults: &[Fault], schemas: &Value, number: usize, rows: &mut Value) {
    for row in rows.as_array_mut().unwrap() {
        for column in schemas[number - 1].as_array().unwrap() {
            let cell = &mut row[column["name"].as_str().unwrap()];
            let text = cell.as_str().unwrap_or_default();
            match column["type"].as_str().unwrap() {
                "i" if faults.contains(&Fault::LosesMinus) => *cell = text.replace('-', "").into(),
                "s" if faults.contains(&Fault::TrimsStrings) => {
                    *cell = text.trim_end_matches(' ').into()
                }
                "list" => {
                    let number = column["schema"].as_str().unwrap().parse().unwrap();
                    spoil(faults, schemas, number, cell);
                }
                _ => {}
            }
        }
    }
}

fn diagnosed(faults: &'static [Fault]) -> (Vec<Diagnosis>, Vec<CaseResult>) {
    let library = Library::new("faulty", "").op("decode", |it| Ok(decode(faults, it.bytes()?)?));
    let judge = JjsonSuite
        .judge(Box::new(library), &Settings::default())
        .unwrap();
    let all = JjsonSuite.cases().unwrap();
    let is_small = |case: &&Case| JjsonSuite.input_of(case).is_some_and(|it| it.len() < 300);
    let cases = Vec::from_iter(all.iter().filter(is_small));
    let result = |case: &&Case| CaseResult::new(case, judge.judge(case).unwrap());
    let mut results = Vec::from_iter(cases.iter().map(result));
    let time = Duration::from_secs(600);
    let diagnoses = diagnose(&JjsonSuite, judge.as_ref(), &cases, &mut results, time);
    (diagnoses, results)
}

fn rules(diagnoses: &[Diagnosis]) -> Vec<&str> {
    let mut rules = Vec::from_iter(diagnoses.iter().map(|it| &it.rule[..]));
    rules.sort();
    rules
}

#[test]
fn a_broken_feature_counts_against_its_own_rule_alone() {
    let (diagnoses, results) = diagnosed(&[Fault::LosesMinus]);
    assert_eq!(rules(&diagnoses), ["JJSON-INT"]);
    let failed = Vec::from_iter(
        results
            .iter()
            .filter(|it| it.verdict.outcome == Outcome::Fail),
    );
    assert!(failed.iter().any(|it| it.rules[0] != "JJSON-INT"));
    assert!(failed.iter().all(|it| it.main_rule() == "JJSON-INT"));
    assert_eq!(
        diagnoses[0].cases,
        Vec::from_iter(failed.iter().map(|it| &it.id[..]))
    );
    assert_eq!(diagnoses[0].features, ["a negative integer", "a row"]);
    let smallest = diagnoses[0].smallest.verdict.failure.as_ref().unwrap();
    assert!(smallest.input.contains("#v:i:2"), "{}", smallest.input);
}

#[test]
fn two_faults_under_one_rule_stay_two() {
    let (diagnoses, _) = diagnosed(&[Fault::LosesMinus, Fault::TakesPlus]);
    assert_eq!(rules(&diagnoses), ["JJSON-INT", "JJSON-INT"]);
}

#[test]
fn three_faults_give_three_diagnoses_with_the_largest_first() {
    let (diagnoses, _) = diagnosed(&[
        Fault::LosesMinus,
        Fault::TrimsStrings,
        Fault::IgnoresVersion,
    ]);
    assert_eq!(
        rules(&diagnoses),
        ["JJSON-INT", "JJSON-STRING", "JJSON-VERSION"]
    );
    assert!(diagnoses.is_sorted_by(|a, b| a.cases.len() >= b.cases.len()));
}

#[test]
fn a_spelling_that_shrinking_cannot_take_out_names_the_rule() {
    let (diagnoses, _) = diagnosed(&[Fault::ReadsOctal]);
    assert_eq!(rules(&diagnoses), ["JJSON-NUMBER-ZEROS"]);
}
