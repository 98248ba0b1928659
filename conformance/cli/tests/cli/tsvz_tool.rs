//! What only a real process of the TSVZ tool shows: signals, kills and a full disk.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, WIREPROOF};

const LOG: &str = "#name\tage\ngone\t0\n#_strip_trailing_whites_#\tfalse\nb \t1\n#_strip_trailing_whites_#\n\
    b\t2\n#_defaults_#\tx\ty\nc\t3\nb\ngone\nb\t4\n";

/// The tool, started by `wrapper` in the folder.
fn wrapped(folder: &Folder, wrapper: &[&str], args: &[&str]) -> Command {
    let mut command = Command::new(wrapper[0]);
    command
        .args(&wrapper[1..])
        .args([WIREPROOF, "tsvz"])
        .args(args)
        .current_dir(folder.path("."));
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// No file may grow past 512 bytes, which to a writer is a full disk.
fn on_full_disk(folder: &Folder, args: &[&str]) -> Command {
    wrapped(
        folder,
        &["sh", "-c", "ulimit -f 1; exec \"$@\"", "sh"],
        args,
    )
}

/// Killed when it is dropped.
struct Handler(Child);

impl Handler {
    fn start(mut command: Command) -> Self {
        let mut handler = Self(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut banner = String::new();
        BufReader::new(handler.0.stderr.as_mut().unwrap())
            .read_line(&mut banner)
            .unwrap();
        assert!(banner.contains("serving"), "{banner}");
        handler
    }

    fn end_with(&mut self, signal: &str) -> Option<i32> {
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", self.0.id())])
            .status()
            .unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn file_count(folder: &Folder) -> usize {
    folder.path(".").read_dir().unwrap().count()
}

#[test]
fn a_write_that_does_not_fit_fails_and_changes_nothing() {
    let folder = Folder::new();
    let long = "v".repeat(2000);
    for (log, args) in [
        (LOG.to_owned(), &["set", "s.tsvz", "k", &long][..]),
        (format!("{LOG}k\t{long}\n"), &["scrub", "s.tsvz"]),
    ] {
        folder.write("s.tsvz", &log);
        assert_eq!(
            on_full_disk(&folder, args).output().unwrap().status.code(),
            Some(1)
        );
        assert_eq!((folder.read("s.tsvz"), file_count(&folder)), (log, 1));
    }
}

// §21.10.3
#[test]
fn a_handler_on_a_full_disk_refuses_the_write_and_goes_on() {
    let folder = Folder::new();
    let mut handler = Handler::start(on_full_disk(&folder, &["serve", "s.tsvz"]));
    folder
        .run(&["tsvz", "set", "s.tsvz", "a", "1"])
        .expect(0, "");
    folder
        .run(&["tsvz", "set", "s.tsvz", "a", &"v".repeat(2000)])
        .expect(1, "s.tsvz");
    folder
        .run(&["tsvz", "-v", "get", "s.tsvz", "a"])
        .expect(0, "a\t1\n")
        .expect(0, "answered by the handler");
    folder
        .run(&["tsvz", "set", "s.tsvz", "b", "2"])
        .expect(0, "");
    assert_eq!(handler.end_with("TERM"), Some(0));
    assert_eq!(
        (folder.read("s.tsvz").as_str(), file_count(&folder)),
        ("a\t1\nb\t2\n", 1)
    );
}

// §20.8.2 §21.2.3
#[test]
fn a_killed_handler_loses_nothing_and_its_successor_tidies_up() {
    let folder = Folder::new();
    let mut handler = Handler::start(folder.command(&["tsvz", "serve", "s.tsvz"]));
    let pointer = folder.read("s.tsvz.serve");
    let socket = pointer
        .lines()
        .find_map(|line| line.strip_prefix("address\tunix:"))
        .unwrap();
    folder
        .run(&["tsvz", "set", "s.tsvz", "a", "1"])
        .expect(0, "");
    assert_eq!(handler.end_with("KILL"), None);
    folder
        .run(&["tsvz", "read", "s.tsvz"])
        .expect(0, "a\t1\n")
        .expect(0, "ignored");

    let mut successor = Handler::start(folder.command(&["tsvz", "serve", "s.tsvz"]));
    assert!(!std::path::Path::new(socket).exists());
    assert_eq!(successor.end_with("INT"), Some(0));
    assert_eq!(file_count(&folder), 1);
}

// §19.8
#[test]
#[ignore = "needs strace"]
fn a_rewrite_killed_at_any_system_call_reads_as_before_or_after() {
    let scenarios: [(_, _, &[_]); 7] = [
        ("s.tsvz", false, &["scrub"]),
        ("s.tsv", false, &["scrub"]),
        ("s.tsvz.gz", false, &["scrub"]),
        ("s.tsvz", false, &["clear"]),
        ("s.tsvz", true, &["clear"]),
        ("s.tsvz", true, &["x-snapshot", "delete"]),
        ("s.tsvz", true, &["x-snapshot", "rename"]),
    ];
    for (store, two_parts, operation) in scenarios {
        let mut kills = 0;
        for call in [
            "write",
            "ftruncate",
            "fsync",
            "fdatasync",
            "?rename,?renameat,?renameat2",
            "?unlink,?unlinkat",
        ] {
            for number in 1.. {
                let folder = Folder::new();
                let tool = |args: &[&str]| {
                    folder
                        .run(&[&["tsvz", store], args].concat())
                        .expect(0, "")
                        .stdout
                        .clone()
                };
                folder
                    .run_with_input(&["tsvz", "set", store, "-"], LOG.as_bytes())
                    .expect(0, "");
                if two_parts {
                    folder.write("s.tsvz.1", "c\nd\t5\nc\t6\n");
                }
                let before = tool(&["read"]);
                let kill = format!("inject={call}:signal=KILL:when={number}");
                let mut command = wrapped(
                    &folder,
                    &["strace", "-e", &kill],
                    &[&[store], operation].concat(),
                );
                let status = command.output().unwrap().status;
                assert!(
                    status.success() || status.code().is_none(),
                    "strace: {status}"
                );

                let after = tool(&["read"]);
                assert!(
                    after == before || (operation == ["clear"] && after.is_empty()),
                    "{operation:?} {kill}: {after}"
                );
                tool(&["set", "new ", "7"]);
                tool(if two_parts {
                    &["x-snapshot", "delete"]
                } else {
                    &["scrub"]
                });
                assert_eq!(tool(&["read"]), after + "new\t7\ty\n");
                assert_eq!(tool(&["parts"]).lines().count(), 1);
                if status.success() {
                    break;
                }
                kills += 1;
            }
        }
        assert!(kills >= 6, "{operation:?} was killed {kills} times");
    }
}
