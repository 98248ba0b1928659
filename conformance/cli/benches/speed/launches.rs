//! `wireproof run tsvz`, against starting the same processes on the same files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};

use crate::figure::{Target, show};
use crate::program::Program;
use crate::race::{best_of, wall_time};

/// Saves each launch's files, arguments and input, and then becomes the tool.
const RECORDER: &str = r#"
launch=$(mktemp -d "$1/XXXXXXXX") tool=$2
shift 2
cp -a . "$launch/files" 2>/dev/null
printf '%s\0' "$@" >"$launch/arguments"
case " $* " in *" - "*) cat ;; esac >"$launch/input"
exec "$tool" tsvz "$@" <"$launch/input"
"#;

pub fn run(wireproof: &Program) -> Result<()> {
    fs::create_dir("recorded")?;
    let recorded = fs::canonicalize("recorded")?;
    let judge = wireproof.with(["run", "tsvz"]);
    let recorder = judge.with(["--", "sh", "-c", RECORDER, "recorder"]);
    recorder.with([&recorded]).with(&wireproof.words).run()?;

    let tool = wireproof.with(["tsvz"]);
    let (judging, starting) = best_of(3, || wall_time(|| judge.run()), || replay(&tool))?;
    let work = format!("run tsvz, {} processes", fs::read_dir(recorded)?.count());
    let of = "the time of the processes alone";
    show(&work, judging / starting, of, Target::AtMost(1.5));
    Ok(())
}

/// The time to start every recorded process, as many at once as `run` does.
fn replay(tool: &Program) -> Result<f64> {
    let copies = tempfile::tempdir_in(".")?;
    Program::new("cp")
        .with(["-a", "recorded/."])
        .with([copies.path()])
        .run()?;
    // Or the tool's `fsync` would wait for the copies.
    rustix::fs::sync();
    let folders = fs::read_dir(&copies)?.map(|entry| Ok(entry?.path()));
    let queue = Mutex::new(folders.collect::<Result<Vec<PathBuf>>>()?);
    let next = || queue.lock().expect("no worker panics").pop();
    let work = || std::iter::from_fn(next).try_for_each(|folder| launch(tool, &folder));
    let jobs = std::thread::available_parallelism()?.get();
    wall_time(|| {
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    })
}

fn launch(tool: &Program, folder: &Path) -> Result<()> {
    let saved = fs::read(folder.join("arguments"))?;
    let mut arguments: Vec<_> = saved.split(|&byte| byte == 0).collect();
    arguments.pop();
    let mut command = tool.command();
    command
        .args(arguments.iter().copied().map(OsStr::from_bytes))
        .current_dir(folder.join("files"))
        .stdin(File::open(folder.join("input"))?)
        .stdout(Stdio::null());
    if arguments.contains(&&b"serve"[..]) {
        return start_and_stop(command);
    }
    command.stderr(Stdio::null()).status()?;
    Ok(())
}

/// A handler gets no requests. It is stopped once it has said that it serves.
fn start_and_stop(mut command: Command) -> Result<()> {
    let mut handler = command.stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(handler.stderr.take().expect("it is piped")).lines();
    log.find(|line| line.as_ref().map_or(true, |line| line.contains("serving")));
    kill_process(Pid::from_child(&handler), Signal::TERM)?;
    handler.wait()?;
    Ok(())
}
