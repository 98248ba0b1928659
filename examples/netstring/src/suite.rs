//! The cases, the generator and the judge.

use std::sync::LazyLock;

use serde_json::{Value, json};
use wireproof_core::codec::{self, CodecRules};
use wireproof_core::fuzz::{Choose, Options, Unstructured};
use wireproof_core::{
    Failure, Implementation, Judge, Library, Observation, Settings, Suite, Unusable,
};
use wireproof_vectors::codec::{Allowed, CodecCase};
use wireproof_vectors::{Body, Case, CaseFile, Catalogue, Class, Draft, Format};

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    Catalogue::parse("catalogue.toml", include_str!("../catalogue.toml")).expect("it is valid")
});
static FORMAT: LazyLock<Format> = LazyLock::new(|| Format::add("netstring", &CATALOGUE));

pub struct Netstring;

impl Suite for Netstring {
    fn format(&self) -> Format {
        *FORMAT
    }

    fn case_files(&self) -> Vec<CaseFile> {
        let (path, text) = ("cases.toml".to_owned(), include_str!("../cases.toml"));
        vec![CaseFile { path, text }]
    }

    fn read_body(&self, fields: toml::Table, names_open_point: bool) -> Result<Body, String> {
        CodecCase::read(fields, false, names_open_point)
    }

    fn judge(
        &self,
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable> {
        codec::judge(*FORMAT, Self, implementation, settings)
    }

    fn generate(&self, entropy: &mut Unstructured<'_>, _: &Options) -> Case {
        let is_overrun = entropy.once_in(4);
        let bytes: Vec<u8> = entropy.any();
        let (rule, why, case) = if is_overrun {
            let overrun = CodecCase {
                input: Some([spelled(&bytes), b"\n".to_vec()].concat()[..].into()),
                reject: true,
                ..CodecCase::default()
            };
            ("NETSTRING-END", "A byte follows the comma.", overrun)
        } else {
            let why = "Any bytes may be counted.";
            ("NETSTRING-LENGTH", why, holding(&bytes))
        };
        let body = Body::Codec(Box::new(case));
        Case::generated(*FORMAT, Class::Reader, &[rule], why, body)
    }

    fn reference(&self, _: Option<Draft>) -> Library {
        crate::reference::library()
    }
}

impl CodecRules for Netstring {
    fn trivial(&self) -> CodecCase {
        holding(b"")
    }

    fn same_value(&self, _: &CodecCase, expected: &Value, actual: &Value) -> bool {
        bytes_in(expected) == bytes_in(actual)
    }

    fn judge_written(
        &self,
        case: &CodecCase,
        allowed: &Allowed,
        _: Option<&[u8]>,
        written: &[u8],
    ) -> Result<Vec<Observation>, Box<Failure>> {
        let expected = allowed.json().and_then(|it| self.bytes_for(case, &it));
        if expected.is_some_and(|expected| expected != written) {
            let failure = Failure::new("wrote wrong bytes", "a value has one spelling");
            return Err(failure.into());
        }
        Ok(Vec::new())
    }

    fn bytes_for(&self, _: &CodecCase, value: &Value) -> Option<Vec<u8>> {
        bytes_in(value).map(|bytes| spelled(&bytes))
    }
}

fn holding(bytes: &[u8]) -> CodecCase {
    CodecCase {
        input: Some(spelled(bytes)[..].into()),
        value: Some(json!(hex::encode(bytes)).to_string().into()),
        both_ways: true,
        ..CodecCase::default()
    }
}

fn bytes_in(value: &Value) -> Option<Vec<u8>> {
    hex::decode(value.as_str()?).ok()
}

/// The suite's own model. A judge that asked the reference would share its faults.
fn spelled(bytes: &[u8]) -> Vec<u8> {
    [format!("{}:", bytes.len()).as_bytes(), bytes, b","].concat()
}
