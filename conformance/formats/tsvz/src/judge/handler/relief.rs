//! Reading a handler's log while the harness waits for something else, such as its client.
//!
//! Otherwise a handler that logs more than a pipe holds would seem to hang.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use wireproof_runner::process::Process;

const PAUSE: Duration = Duration::from_millis(20);

/// A thread, which ends when this is dropped.
pub(super) struct Relief(Option<(Sender<()>, JoinHandle<()>)>);

impl Relief {
    pub fn of(process: Arc<Mutex<Process>>) -> Self {
        let (alive, ended) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                // Whoever holds it is waiting for it, and reads its streams.
                if let Ok(mut process) = process.try_lock() {
                    process.relieve();
                }
            }
        });
        Self(Some((alive, thread)))
    }
}

impl Drop for Relief {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.0.take() {
            drop(alive);
            let _ = thread.join();
        }
    }
}
