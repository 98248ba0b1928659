//! The write handler: its protocol, its server, and the client that the command line uses.

mod client;
mod connection;
mod pointer;
mod request;
mod response;
mod server;
mod socket;

pub(crate) use client::{Routed, route, stop};
pub use pointer::Pointer;
pub use request::{Action, Request, RequestParser, TooLong};
pub use server::Server;

use crate::store::Job;
use crate::{Dialect, Outcome, Store};

/// Answers everything that one client sends, as a handler of `store` would, without a socket.
///
/// ```
/// use wireproof_tsvz::{Options, Store, handler};
///
/// let folder = tempfile::tempdir()?;
/// let mut store = Store::open(folder.path().join("s.csvz"), Options::default())?.following();
/// assert_eq!(handler::answer(&mut store, b"set\tk\ta,b\nget\tk\tx\n"), b"#0\nk\ta,b\nx\n#3\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn answer(store: &mut Store, requests: &[u8]) -> Vec<u8> {
    let dialect = Dialect::tabs(store.dialect().draft);
    let mut parser = RequestParser::new(dialect.draft);
    parser.feed(requests);
    let mut responses = Vec::new();
    while let Ok(Some(Request { action, sync })) = parser.next_request() {
        responses.extend(match &action {
            Action::Run(operation) => response::of_reply(
                store
                    .run_together(&[Job { operation, sync }], dialect)
                    .remove(0),
                dialect,
            ),
            Action::Refuse(error) => response::of_outcome(&error.into(), dialect),
            Action::Stop => response::of_outcome(
                &store
                    .sync()
                    .map_or_else(Outcome::from, |()| Outcome::default()),
                dialect,
            ),
        });
        if matches!(action, Action::Stop) {
            break;
        }
    }
    responses
}
