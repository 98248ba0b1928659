//! Generated cases, in the shape of stored ones: an input with the outcomes that the text allows.
//!
//! ```
//! use wireproof_fuzzing::cases::{Options, case};
//! use wireproof_vectors::Format;
//!
//! let plainest = case(Format::Jjson, &[], &Options::default());
//! assert_eq!(plainest.rules, ["JJSON-LAYOUT"]);
//! ```

use wireproof_core::fuzz::Unstructured;
use wireproof_vectors::{Case, Format};

pub use wireproof_core::fuzz::Options;

/// The case that `entropy` stands for. Fewer and lower bytes give a plainer one.
pub fn case(format: Format, entropy: &[u8], options: &Options) -> Case {
    wireproof_harness::suite(format).generate(&mut Unstructured::new(entropy), options)
}

/// The case for any input of a fuzzer. Most are entropy for [`case`]. One that begins with `0xfe` or
/// `0xff` goes on with a length, that much entropy, and bytes that the subject is to meet as they
/// are, so that the fuzzer can mutate them and see them compared: after `0xfe` as the whole input of
/// the generated case, and after `0xff` as one of its values, chosen by their first byte.
pub(crate) fn case_of_any(format: Format, input: &[u8], options: &Options) -> Case {
    let [mode @ (0xfe | 0xff), length, rest @ ..] = input else {
        return case(format, input, options);
    };
    let suite = wireproof_harness::suite(format);
    let (entropy, raw) = rest.split_at(rest.len().min(usize::from(*length)));
    let like = case(format, entropy, options);
    let bytes = match (mode, raw) {
        (0xff, [index, new @ ..]) => suite.input_of(&like).and_then(|old| {
            let mut places = 0..;
            suite.rewrite(&like, &old, &mut |_, value| {
                if places.next() == Some(usize::from(index % 8)) {
                    *value = new.to_vec();
                }
            })
        }),
        _ => Some(raw.to_vec()),
    };
    let modelled = bytes.and_then(|bytes| suite.with_input(&like, &bytes));
    modelled.unwrap_or(like)
}

#[cfg(all(test, feature = "jjson"))]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzer_may_give_the_bytes_themselves() {
        let input = b"\xfe\x000.6\n#v:y:1\n1\n2\n";
        let case = case_of_any(Format::Jjson, input, &Options::default());
        assert_eq!(case.rules[0], "JJSON-BOOL");
        assert!(case.body.codec().unwrap().reject);
    }
}
