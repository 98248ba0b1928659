//! Parallel clients, whose responses show whether operations are atomic.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Barrier;

use crate::scenario::Race;
use wireproof_core::{Failure, visible};

use super::{Handler, request_line};
use crate::record::{Dialect, Row, lines, trimmed};
use wireproof_core::Stop;

/// Runs the clients, and checks the rows that they were given.
pub(crate) fn race(handler: &Handler, race: &Race, statuses: &[u8]) -> Result<(), Stop> {
    let start = Barrier::new(race.clients.into());
    let client = |number| {
        start.wait();
        run_client(handler, race, number, statuses)
    };
    let printed: Result<Vec<_>, Stop> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..race.clients)
            .map(|number| scope.spawn(move || client(number)))
            .collect();
        clients
            .into_iter()
            .map(|client| {
                client
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    let rows = printed?.concat();

    let mut by_key: BTreeMap<&[u8], BTreeSet<&Row>> = BTreeMap::new();
    for row in &rows {
        let is_new = by_key.entry(&row[0]).or_default().insert(row);
        if race.distinct.is_some() && !is_new {
            return Err(not_atomic(format!(
                "two clients were given the row of {}",
                visible::line(&row[0])
            )));
        }
    }
    if let Some(expected) = race.distinct.filter(|&expected| expected != rows.len()) {
        return Err(not_atomic(format!(
            "the clients were given {} rows in all, not {expected}",
            rows.len()
        )));
    }
    match by_key
        .iter()
        .find(|(_, versions)| race.agree && versions.len() > 1)
    {
        Some((key, versions)) => Err(not_atomic(format!(
            "the clients were given {} different rows for {}",
            versions.len(),
            visible::line(key)
        ))),
        None => Ok(()),
    }
}

fn not_atomic(message: String) -> Stop {
    Failure::new("was not atomic", message).into()
}

/// Each client closes its connection when it is done, so that a handler may take them in turn.
fn run_client(
    handler: &Handler,
    race: &Race,
    number: u8,
    statuses: &[u8],
) -> Result<Vec<Row>, Stop> {
    let mut connection = handler.connect()?;
    let mut rows = Vec::new();
    for fields in race.requests_of(number) {
        let request = request_line(&fields);
        let response = connection.ask(&request)?;
        if response.closed
            || !statuses
                .iter()
                .any(|&status| i32::from(status) == response.status)
        {
            let answer = if response.closed {
                "a closed connection".into()
            } else {
                format!("status {}", response.status)
            };
            let message = format!(
                "client {number} sent {} and got {answer}",
                visible::line(&request)
            );
            return Err(Failure {
                stderr: response.stderr,
                ..Failure::new("failed a request under load", message)
            }
            .into());
        }
        rows.extend(lines(&response.stdout).map(|line| trimmed(Dialect::tabs(None).split(line))));
    }
    Ok(rows)
}
