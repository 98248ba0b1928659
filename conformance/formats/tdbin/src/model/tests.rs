//! The model against the corpus, and against the reference on spoilt inputs.

use wireproof_core::Suite;
use wireproof_core::fuzz::{Options, agreement};
use wireproof_vectors::Case;

use crate::TdbinSuite;

#[test]
fn the_model_allows_each_outcome_of_the_corpus_and_is_sure_of_most() {
    let cases = TdbinSuite.cases().unwrap();
    let sure = agreement::with_corpus(&TdbinSuite, &cases);
    assert!(sure > 0.85, "{sure}");
}

#[test]
fn the_reference_does_as_the_model_says() {
    let options = Options {
        features: ["decode", "hash"].map(String::from).to_vec(),
        ..Options::default()
    };
    let cases: Vec<Case> = TdbinSuite.cases().unwrap();
    agreement::with_reference(&TdbinSuite, &options, cases);
}
