//! The TSVZ reference behind the ops of the adapter protocol.

use wireproof_tsvz::{Draft, Operation, Options, Record, Records, Status, Store};

use wireproof_core::{Answer, Library, Refusal, Request, ok};

pub(crate) fn library(draft: Option<wireproof_vectors::Draft>) -> Library {
    let draft = match draft {
        Some(wireproof_vectors::Draft::Revised) => Draft::Revised,
        _ => Draft::Original,
    };
    Library::new("wireproof-tsvz", env!("CARGO_PKG_VERSION"))
        .ops(&crate::judge::OPS, move |op, request| {
            answer(draft, op, request)
        })
}

fn answer(draft: Draft, op: &str, request: &Request<'_>) -> Answer {
    let operation = operation(op, request)?;
    let options = Options {
        draft,
        ..Options::default()
    };
    let mut store = Store::open(request.field::<String>("path")?, options)
        .map_err(|error| Refusal::reject(&error, error.code()))?;
    let mut output = Vec::new();
    let outcome = store.run(&operation, &mut output);
    if matches!(outcome.status, Status::Failed | Status::Usage) {
        let texts: Vec<_> = outcome
            .diagnostics
            .into_iter()
            .map(|diagnostic| diagnostic.text)
            .collect();
        return Err(Refusal::reject(texts.join("; "), "failed"));
    }
    let text = String::from_utf8_lossy(&output);
    let fields = |line: &str| {
        store
            .dialect()
            .fields(line.strip_suffix('\r').unwrap_or(line))
    };
    let rows: Vec<_> = text.split_terminator('\n').map(fields).collect();
    match op {
        "read" => ok(rows),
        "get" => ok(rows.first()),
        "verify" => ok(rows.len()),
        _ => ok(()),
    }
}

fn operation(op: &str, request: &Request<'_>) -> Result<Operation, Refusal> {
    let key = || request.field::<String>("key");
    let values = || request.field::<Vec<String>>("values");
    let only = |record| Records::from_iter([record]);
    Ok(match op {
        "read" => Operation::Read,
        "get" => Operation::Get(vec![key()?]),
        "verify" => Operation::Verify,
        "set" => Operation::Set(only(Record::data(key()?, values()?))),
        "delete" => Operation::Delete(only(Record::data(key()?, [""; 0]))),
        "mark" => Operation::Set(only(Record::new(
            request.field::<String>("marker")?,
            values()?,
        ))),
        "clear" => Operation::Clear,
        _ => Operation::Scrub,
    })
}
