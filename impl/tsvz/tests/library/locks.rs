//! The access and append locks, against another holder and against parallel runs.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::scope;

use nix::fcntl::{FcntlArg, fcntl};
use nix::libc::{F_RDLCK, F_WRLCK, c_int, flock};
use wireproof_tsvz::Draft;

use crate::server::Client;
use crate::support::Scratch;

const NO_WAIT: &str = "--x-lock-wait=0";

fn hold(scratch: &Scratch, byte: i64, kind: c_int) -> File {
    let file = File::options()
        .read(true)
        .write(true)
        .open(&scratch.store)
        .unwrap();
    let lock = flock {
        l_type: kind as _,
        l_whence: 0,
        l_start: byte,
        l_len: 1,
        l_pid: 0,
    };
    fcntl(&file, FcntlArg::F_OFD_SETLKW(&lock)).unwrap();
    file
}

// §18.6 §18.8 §19.8
#[test]
fn an_open_reader_stops_rewrites_but_not_appends() {
    let scratch = Scratch::with("s.tsvz", "a\t1\na\t2\n");
    let _reader = hold(&scratch, 0, F_RDLCK);
    scratch.run(&["set", "b", "3", NO_WAIT]).prints("");
    scratch.run(&["scrub", NO_WAIT]).says(1, "locked");
    scratch.run(&["clear", NO_WAIT]).prints("");
    assert_eq!(
        (scratch.bytes(), scratch.names().len()),
        (b"a\t1\na\t2\nb\t3\na\nb\n".to_vec(), 1)
    );
}

// §18.6
#[test]
fn an_appender_stops_appends_but_not_reads() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    let _appender = hold(&scratch, 1, F_WRLCK);
    scratch.run(&["set", "b", "2", NO_WAIT]).says(1, "locked");
    scratch.run(&["read", NO_WAIT]).prints("a\t1\n");
}

// §18.6
#[test]
fn a_rewrite_stops_reads() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    let _rewriter = hold(&scratch, 0, F_WRLCK);
    scratch.run(&["read", NO_WAIT]).says(1, "locked");
}

// §21.8.4
#[test]
fn a_handler_answers_reads_while_a_write_waits_for_the_lock() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    let handler = scratch.serve(Draft::Original).unwrap();
    let appender = hold(&scratch, 1, F_WRLCK);
    let mut writer = Client::of(&handler);
    writer.stream.get_mut().write_all(b"set\ta\t2\n").unwrap();
    assert_eq!(Client::of(&handler).ask("get\ta\n"), "a\t1\n#0\n");
    drop(appender);
    assert_eq!(writer.ask(""), "#0\n");
    assert_eq!(scratch.bytes(), b"a\t1\na\t2\n");
}

// §18.7 §19.9
#[test]
fn maintenance_loses_no_parallel_write_and_shows_readers_no_gap() {
    for (name, maintenance) in [
        ("s.tsvz", &["scrub"][..]),
        ("s.tsvz.gz", &["scrub"]),
        ("s.tsvz", &["x-snapshot", "delete"]),
    ] {
        let scratch = Scratch::new(name);
        scratch.run(&["clear"]).prints("");
        let finished = AtomicBool::new(false);
        let (scratch, finished) = (&scratch, &finished);
        scope(|threads| {
            threads.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    scratch.run(maintenance);
                    std::thread::sleep(std::time::Duration::from_millis(3));
                }
            });
            let writers = ["a", "b", "c"].map(|writer| {
                threads.spawn(move || {
                    for number in 0..25 {
                        let key = format!("{writer}{number}");
                        scratch.run(&["set", &key, "v"]).prints("");
                        scratch.run(&["has", &key]).prints("");
                    }
                })
            });
            let results = writers.map(|writer| writer.join());
            finished.store(true, Ordering::Relaxed);
            results.into_iter().for_each(Result::unwrap);
        });
        scratch.run(&["len"]).prints("75\n");
    }
}
