//! Tests of a suite's model: against its corpus, and against its reference. Both panic on a difference.

use serde_json::Value;
use wireproof_vectors::Case;
use wireproof_vectors::codec::Allowed;

use super::{Options, Unstructured, seeds};
use crate::{Settings, Suite};

/// The environment variable that gives [`with_reference`] another number of inputs.
const INPUTS_VARIABLE: &str = "WIREPROOF_MODEL_INPUTS";

/// The model rules out no outcome that a codec's stored case allows. Returns the share of the cases
/// with one outcome for which the model has one too.
pub fn with_corpus(suite: &dyn Suite, cases: &[Case]) -> f64 {
    let (mut fixed, mut sure, mut differences) = (0, 0, Vec::new());
    for case in cases {
        let Some(stored) = case.body.codec().filter(|it| it.input.is_some()) else {
            continue;
        };
        for input in seeds::inputs_of(stored) {
            let modelled = suite.with_input(case, &input);
            let modelled = modelled.as_ref().and_then(|it| it.body.codec());
            if stored.either.is_empty() {
                fixed += 1;
                sure += u32::from(modelled.is_some_and(|it| it.either.is_empty()));
            }
            let Some(outcomes) = modelled.map(|it| it.allowed()) else {
                continue;
            };
            let allowed = stored.allowed();
            let is_left = |it: &Allowed| outcomes.iter().any(|own| own.reject == it.reject);
            // The judge takes a value's other spellings, which a stored case may list apart.
            let is_listed = |value: Value| {
                let mut values = allowed.iter().filter(|it| !it.reject).map(Allowed::json);
                stored.reject || values.any(|it| it.is_none_or(|it| is_same(&it, &value)))
            };
            let agrees = allowed.iter().all(is_left) && outcomes[0].json().is_none_or(is_listed);
            differences.extend((!agrees).then_some(&case.id));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    f64::from(sure) / f64::from(fixed)
}

fn is_same(a: &Value, b: &Value) -> bool {
    use Value::{Array, Number, Object};
    match (a, b) {
        (Number(a), Number(b)) => a.as_f64() == b.as_f64(),
        (Array(a), Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Object(a), Object(b)) => {
            let has = |(key, a)| b.get(key).is_some_and(|b| is_same(a, b));
            a.len() == b.len() && a.iter().all(has)
        }
        _ => a == b,
    }
}

/// The reference passes the cases that the model makes of stored and generated inputs, each
/// spoilt in a few bytes.
pub fn with_reference(suite: &dyn Suite, options: &Options, stored: Vec<Case>) {
    let inputs = std::env::var(INPUTS_VARIABLE).map_or(1000, |it| it.parse().expect("a number"));
    let settings = Settings {
        draft: options.draft,
        ..Settings::default()
    };
    let reference = Box::new(suite.reference(options.draft));
    let judge = suite.judge(reference, &settings).expect("it starts");
    let mut random = fastrand::Rng::with_seed(1);
    let generated =
        seeds::entropy(1).map(|entropy| suite.generate(&mut Unstructured::new(&entropy), options));
    let stored = stored.into_iter().filter(|case| {
        let input = suite.input_of(case);
        input.is_some_and(|input| input.len() <= 2048)
    });
    let stored = Vec::from_iter(stored);
    let likes = generated.flat_map(|case| [case, random.choice(&stored).expect("cases").clone()]);
    let (mut random, mut judged) = (fastrand::Rng::with_seed(2), 0);
    for like in likes {
        let Some(input) = suite.input_of(&like).filter(|input| input.len() <= 2048) else {
            continue;
        };
        for _ in 0..8 {
            let Some(case) = suite.with_input(&like, &spoilt(&input, &mut random)) else {
                continue;
            };
            let verdict = judge.judge(&case).expect("the reference answers");
            let is_wrong = verdict.outcome.is_failure();
            assert!(!is_wrong, "{}\n{:#?}", case.to_toml(), verdict.failure);
            judged += 1;
        }
        if judged >= inputs {
            return;
        }
    }
}

fn spoilt(input: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut input = input.to_vec();
    for _ in 0..random.usize(1..4).min(input.len()) {
        let (at, other) = (random.usize(..input.len()), random.usize(..input.len()));
        match random.u8(..12) {
            0 => input.insert(at, input[other]),
            1 if input.len() > 1 => drop(input.remove(at)),
            2 => input[at] = random.u8(..),
            3 => input[at..].iter_mut().take(8).for_each(|byte| *byte = 0),
            4 | 5 => input[at] = input[other],
            6 | 7 => input[at] = input[at].wrapping_add(random.choice([1, 255, 4]).unwrap_or(1)),
            _ => input[at] ^= 1 << random.u8(..8),
        }
    }
    input
}
