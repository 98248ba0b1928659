//! Whether a client trusts a handler that seems to belong to someone else (§21.2.4).

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use wireproof_core::{Failure, Stop};
use wireproof_runner::watch::{Disguise, Steering};

use super::Bench;
use super::operation::Operation;
use super::run::Run;
use crate::scenario::Users;

impl Bench<'_> {
    pub(super) fn judge_users(&mut self, users: Users) -> Result<(), Stop> {
        let Users {
            client,
            store,
            pointer,
            socket,
            handler,
        } = users;
        let alone = Users {
            client,
            store: client,
            pointer: client,
            socket: client,
            handler: client,
        };
        if !self.stop_as(alone)?.answers[0].is_success() {
            return Err(Stop::Skip(
                "the tool does not stop a handler under a user ID that is made up".into(),
            ));
        }
        self.verdict.members.judged += 1;
        let run = self.stop_as(users)?;
        let is_trusted =
            [client, store].contains(&pointer) && socket == pointer && handler == pointer;
        let cause = match (run.answers[0].is_success(), is_trusted) {
            (true, false) => "used a handler that it must not trust",
            (false, true) => "did not use a handler that it may trust",
            _ => return Ok(()),
        };
        let message = format!(
            "the client runs as user {client} and the handler as {handler}; \
             the store is user {store}'s, the pointer file {pointer}'s and the socket {socket}'s"
        );
        Err(self
            .explain(Failure::new(cause, message), &run, "", None)
            .into())
    }

    /// `stop` is the one command that has to go to the handler, and it exits 0 only if it did.
    fn stop_as(&self, users: Users) -> Result<Run, Stop> {
        let mut stage = self.stage(Steering::default())?;
        let folder = stage.folder.path();
        let mut owners = BTreeMap::new();
        let mut give = |path: &Path, user| {
            owners.extend(path.metadata().map(|file| ((file.dev(), file.ino()), user)))
        };
        if let Some(socket) = stage.handler.as_ref().map(|handler| handler.socket()) {
            socket
                .parent()
                .inspect(|folder| give(folder, users.pointer));
            give(socket, users.socket);
        }
        give(folder, users.store);
        for name in stage.watch.files().keys() {
            give(&folder.join(name), users.store);
        }
        give(
            &folder.join(format!("{}.serve", self.form.store)),
            users.pointer,
        );
        stage.watch.steer(Steering {
            disguise: Some(Disguise {
                user: users.client,
                owners,
                peer: users.handler,
            }),
            ..Steering::default()
        });
        let stop = Operation::parse(&"stop".into(), &self.form.store);
        let (index, pending) = (
            stage.note("the command stop".into()),
            self.command(&stage, &stop)?,
        );
        stage.finish(index, pending)?;
        stage.into_run(Ok(()))
    }
}
