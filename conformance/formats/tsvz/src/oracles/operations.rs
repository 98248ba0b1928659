//! Generated operations against the model.

use crate::record::{Dialect, Row, lines, marker_name};
use arbitrary::Unstructured;
use wireproof_tsvz::{Options, Store, handler};

use super::store::{OnDisk, printed_rows, reference_draft, trimmed};
use crate::generators::Operation;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(input);
    let is_served = u.once_in(2);
    let on_disk = OnDisk::new(u);
    let story = &on_disk.story;
    let options = Options {
        draft: reference_draft(on_disk.draft),
        ..Options::default()
    };
    let mut handler = Store::open(on_disk.store(), options)
        .expect("the store has a known extension")
        .following();
    let closing_read = story.rows.clone().map(|rows| Operation {
        words: vec![b"read".into()],
        bulk: None,
        statuses: vec![0],
        rows,
    });
    for (index, operation) in story.operations.iter().chain(&closing_read).enumerate() {
        // Every third operation goes past the handler, which has to notice.
        let (status, mut rows) =
            if is_served && index % 3 != 2 && !operation.words[0].starts_with(b"x-") {
                probe.rules(
                    ["§21.4.2", "§21.4.3"]
                        .into_iter()
                        .chain(operation.bulk.as_ref().map(|_| "§21.7.2")),
                );
                request(&mut handler, operation, Dialect::tabs(Some(on_disk.draft)))
            } else {
                on_disk.command(
                    &operation.words,
                    &operation.input(story.dialect).unwrap_or_default(),
                )
            };
        if operation.words[0] == b"verify" {
            rows.iter_mut()
                .for_each(|row| drop(row[0].drain(..=on_disk.folder.path().as_os_str().len())));
        }
        let name = String::from_utf8_lossy(&operation.words[0]);
        assert!(
            operation.statuses.contains(&status),
            "`{name}` gave status {status} at step {index} of {story:?}"
        );
        assert_eq!(
            trimmed(rows),
            trimmed(operation.rows.clone()),
            "`{name}` printed other rows at step {index} of {story:?}"
        );
    }
    probe.rules(&story.rules);
    if !story.operations.is_empty() {
        probe.useful();
    }
}

fn request(handler: &mut Store, operation: &Operation, dialect: Dialect) -> (u8, Vec<Row>) {
    let field = |(index, word): (usize, &Vec<u8>)| {
        if index == 1 && marker_name(word).is_some() {
            word.clone()
        } else {
            dialect.encode(word)
        }
    };
    let line = operation
        .words
        .iter()
        .enumerate()
        .map(field)
        .collect::<Vec<_>>()
        .join(&b'\t');
    let body = operation
        .input(dialect)
        .map(|input| [&input, &b"#\n"[..]].concat())
        .unwrap_or_default();
    let response = handler::answer(handler, &[&line, &b"\r\n"[..], &body].concat());
    let output: Vec<u8> = lines(&response)
        .filter(|line| !line.starts_with(b"#"))
        .flat_map(|line| [line, b"\n"].concat())
        .collect();
    let status = lines(&response).last().expect("a request is answered")[1] - b'0';
    (status, printed_rows(dialect, &output))
}
