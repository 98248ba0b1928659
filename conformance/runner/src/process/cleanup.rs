//! Leaving no process and no scratch file behind, however a run ends.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use super::{interrupt, table};
use wireproof_core::Unusable;

/// The sweep after a signal takes this for good. Workers then block, so that they neither start
/// anything new nor report the processes that the sweep killed as crashes.
static GATE: RwLock<()> = RwLock::new(());
static LIVE: Mutex<Live> = Mutex::new(Live {
    groups: Vec::new(),
    inherited: Vec::new(),
    scratch: None,
});

struct Live {
    groups: Vec<Pid>,
    /// Children of a shell that replaced itself with this program. They are not ours to end.
    inherited: Vec<i32>,
    scratch: Option<TempDir>,
}

fn pass_gate() -> RwLockReadGuard<'static, ()> {
    GATE.read().unwrap_or_else(PoisonError::into_inner)
}

fn live() -> MutexGuard<'static, Live> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every descendant of this process and removes its scratch folders, when it is dropped or on
/// an interrupt. A program makes one, at the top of `main`.
pub struct Janitor(());

impl Janitor {
    /// Takes over SIGINT and SIGTERM, and SIGHUP unless `nohup` has had it ignored.
    pub fn start() -> io::Result<Self> {
        Self::start_with(Duration::ZERO)
    }

    /// Like [`Self::start`], for a command that reports what it has found when it is interrupted.
    ///
    /// A signal then sets [`interrupt`](super::interrupt), after which no process starts and every
    /// wait for one ends. The program is ended only by a second signal, or if it takes too long.
    pub fn start_gently() -> io::Result<Self> {
        Self::start_with(Duration::from_secs(30))
    }

    fn start_with(grace: Duration) -> io::Result<Self> {
        // Orphans that left their process group then become our children, which the sweep can find.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let hang_up = (!table::is_ignored(SIGHUP)).then_some(SIGHUP);
        let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
        live().inherited = table::children();
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                if !grace.is_zero() {
                    interrupt::SIGNAL.get_or_init(|| signal);
                    wait_for_another(&mut signals, grace);
                }
                let _closed = GATE.write();
                sweep();
                std::process::exit(128 + signal);
            }
        });
        Ok(Self(()))
    }
}

fn wait_for_another(signals: &mut Signals, grace: Duration) {
    // `timeout` and its like send one signal twice: to the process, and to its group.
    const ECHO: Duration = Duration::from_millis(500);
    let started = Instant::now();
    std::thread::sleep(ECHO);
    signals.pending().for_each(drop);
    while started.elapsed() < grace && signals.pending().next().is_none() {
        std::thread::sleep(ECHO / 10);
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _open = pass_gate();
        sweep();
    }
}

fn sweep() {
    let mut live = live();
    for group in live.groups.drain(..) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
    // Each round hands us the children of those that it kills.
    loop {
        let ours = table::children()
            .into_iter()
            .filter(|id| !live.inherited.contains(id))
            .filter_map(Pid::from_raw);
        let killed: Vec<Pid> = ours
            .filter(|&child| rustix::process::kill_process(child, Signal::KILL).is_ok())
            .collect();
        if killed.is_empty() {
            break;
        }
        for child in killed {
            let _ = rustix::process::waitpid(Some(child), WaitOptions::empty());
        }
    }
    if let Some(scratch) = live.scratch.take() {
        make_removable(scratch.path());
    }
}

/// Cases and subjects may take permissions away from the folders that they make.
fn make_removable(folder: &Path) {
    let _ = std::fs::set_permissions(folder, PermissionsExt::from_mode(0o700));
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_removable(&entry.path());
        }
    }
}

/// A socket's address holds about 100 bytes, and a subject needs 45 of those for its own names.
fn short_temp_dir() -> PathBuf {
    const LONGEST: usize = 36;
    let chosen = std::env::temp_dir();
    let is_long = chosen
        .canonicalize()
        .is_ok_and(|it| it.as_os_str().len() > LONGEST);
    match is_long && rustix::fs::access("/tmp", rustix::fs::Access::WRITE_OK).is_ok() {
        true => "/tmp".into(),
        false => chosen,
    }
}

/// A fresh private folder with a short path, as socket addresses need.
pub fn scratch_dir() -> Result<TempDir, Unusable> {
    let _open = pass_gate();
    let private = |prefix| {
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(prefix)
            .permissions(PermissionsExt::from_mode(0o700));
        builder
    };
    let failed = |error| Unusable(format!("cannot make a scratch folder: {error}"));
    let mut live = live();
    let root = match &mut live.scratch {
        Some(root) => root,
        none => none.insert(
            private("wireproof-")
                .tempdir_in(short_temp_dir())
                .map_err(failed)?,
        ),
    };
    private("").tempdir_in(root).map_err(failed)
}

/// Starts a child in a group of its own, with standard input and error on pipes.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    let _open = pass_gate();
    command
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let child = command.spawn()?;
    live().groups.push(Pid::from_child(&child));
    Ok(child)
}

/// Kills a child's process group and waits until it is gone.
pub(super) fn end(group: Pid, end_child: impl FnOnce()) {
    let _open = pass_gate();
    let _ = rustix::process::kill_process_group(group, Signal::KILL);
    // The child itself may have moved to another group.
    end_child();
    while let Ok(Some(_)) = rustix::process::waitpgid(group, WaitOptions::empty()) {}
    live().groups.retain(|&other| other != group);
}
