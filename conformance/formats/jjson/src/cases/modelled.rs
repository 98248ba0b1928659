//! Any bytes as a case, with the outcomes that the model gives them.

use wireproof_core::codec::{allow_anything, is_printable};
use wireproof_core::fuzz::Probe;
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Case, Class, Format};

use super::RANKED;
use crate::model::{self, open};

/// The model decides by these in every document, so they say nothing of one.
const ALWAYS_MET: [&str; 4] = [
    "JJSON-NAME-UNIQUE",
    "JJSON-NAME",
    "JJSON-SCHEMAS",
    "JJSON-FIELD",
];

pub(crate) fn with_input(input: &[u8]) -> Case {
    let mut probe = Probe::default();
    let read = model::document(input, &mut probe);
    let is_met = |rule: &&str| probe.rules_seen().any(|seen| seen == *rule);
    let ranked = ["JJSON-DEPTH"].iter().chain(RANKED).copied();
    let mut rules = Vec::from_iter(ranked.filter(|it| !ALWAYS_MET.contains(it)).filter(is_met));
    let mut codec = CodecCase {
        input: Some(input.into()),
        ..CodecCase::default()
    };
    let (open, why) = match &read {
        Ok(document) => {
            let json = document.json().filter(is_printable);
            codec.unprintable = json.is_none();
            codec.value = json.map(|json| json.to_string().into());
            let open = open::of_valid(document, codec.unprintable);
            (open, "The document is valid.".to_owned())
        }
        Err(invalid) => {
            rules.retain(|&rule| rule != invalid.rule);
            rules.insert(0, invalid.rule);
            let open = open::of_invalid(input, invalid);
            codec.reject = open.is_none();
            // The model did not reach the end, and a level of lists takes five bytes.
            codec.unprintable = open.is_some() && input.len() > 5 * 32;
            let why = format!("From byte {} on, it breaks {}.", invalid.byte, invalid.rule);
            (open, why)
        }
    };
    if open.is_some() {
        let may_be_deep = codec.unprintable;
        allow_anything(&mut codec, may_be_deep);
    }
    let body = Body::Codec(Box::new(codec));
    let case = Case::generated(Format::Jjson, Class::Reader, &rules, &why, body);
    match open {
        Some(point) => case.left_open(point),
        None => case,
    }
}

#[cfg(test)]
mod tests {
    use wireproof_core::Suite;
    use wireproof_core::fuzz::{Options, agreement};

    use crate::JjsonSuite;

    #[test]
    fn the_model_allows_each_outcome_of_the_corpus_and_is_sure_of_most() {
        let sure = agreement::with_corpus(&JjsonSuite, &JjsonSuite.cases().unwrap());
        assert!(sure > 0.9, "{sure}");
    }

    #[test]
    fn the_reference_does_as_the_model_says() {
        let options = Options {
            features: vec!["decode".into()],
            ..Options::default()
        };
        agreement::with_reference(&JjsonSuite, &options, JjsonSuite.cases().unwrap());
    }
}
