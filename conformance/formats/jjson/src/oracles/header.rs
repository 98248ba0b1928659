//! Headers, well-formed or not.

use wireproof_jjson::{Document, Header, Kind};

use crate::model::{self, Column, Holds};
use wireproof_core::fuzz::Probe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    if input.starts_with(b"0.6\n#") {
        probe.useful();
    }
    let notes = &mut model::Notes::new(probe);
    let expected = model::header(input, notes)
        .filter(|(_, rest)| model::number_line(rest, notes).is_some())
        .map(|(schemas, _)| schemas);
    let opened = Document::open(input);
    let actual = opened
        .as_ref()
        .ok()
        .map(|document| columns(document.header()));
    assert_eq!(
        actual, expected,
        "the reader and the model differ on a header"
    );

    let lines = wireproof_jjson::read_header(input).expect("a slice can be read");
    let verdict = |opened: &Result<Document<'_>, wireproof_jjson::Error>| {
        opened
            .as_ref()
            .map(|document| document.header().to_string())
            .map_err(Clone::clone)
    };
    assert_eq!(
        verdict(&Document::open(&lines)),
        verdict(&opened),
        "a row changed the header"
    );

    match opened {
        Ok(document) => {
            let printed = format!("{}0\n", document.header());
            let again = Document::open(printed.as_bytes()).expect("a printed header reads");
            assert_eq!(
                again.header(),
                document.header(),
                "printing changed a header"
            );
        }
        Err(error) => super::document::check_refusal(&error, input),
    }
}

fn columns(header: &Header<'_>) -> Vec<Vec<Column>> {
    let column = |column: &wireproof_jjson::Column<'_>| Column {
        name: column.name().to_owned(),
        holds: match column.kind() {
            Kind::Sized(ty, size) => Holds::Value(ty.letter(), size.to_string()),
            Kind::List(schema) => Holds::List(*schema),
        },
    };
    let schemas = header.schemas().iter();
    schemas
        .map(|schema| schema.columns().iter().map(column).collect())
        .collect()
}
