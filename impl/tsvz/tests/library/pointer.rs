//! Who may own a pointer file, and which ones a client may trust.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;

use wireproof_tsvz::Draft;

use crate::server::Client;
use crate::support::Scratch;

const POINTER: &str = "s.tsvz.serve";

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

// §21.2.3 §21.11.1 §21.13.1 §21.13.2
#[test]
fn a_handler_owns_its_pointer_and_socket_until_it_stops() {
    let scratch = Scratch::new("s.tsvz");
    let handler = scratch.serve(Draft::default()).unwrap();
    let socket = handler.socket.clone();
    assert_eq!(
        [
            mode(&scratch.path(POINTER)),
            mode(&socket),
            mode(socket.parent().unwrap())
        ],
        [0o644, 0o600, 0o700]
    );
    assert!(
        File::open(scratch.path(POINTER))
            .unwrap()
            .try_lock()
            .is_err()
    );
    assert_eq!(
        scratch.serve(Draft::default()).err().unwrap().code(),
        "handler"
    );

    scratch.run(&["stop"]).prints("");
    assert_eq!(scratch.names(), ["s.tsvz"]);
    drop(handler);
    assert!(!socket.parent().unwrap().exists());
    scratch.run(&["stop"]).says(1, "no handler answers");
}

// §21.2.3
#[test]
fn only_one_of_many_takes_over_a_stale_pointer_and_never_writes_into_it() {
    let scratch = Scratch::with("s.tsvz", "");
    fs::write(scratch.path("other"), "precious").unwrap();
    fs::hard_link(scratch.path("other"), scratch.path(POINTER)).unwrap();
    let handlers = std::thread::scope(|threads| {
        [(); 6]
            .map(|()| threads.spawn(|| scratch.serve(Draft::default())))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(handlers.iter().flatten().count(), 1);
    assert_eq!(fs::read(scratch.path("other")).unwrap(), b"precious");
    scratch
        .run(&["len", "-v"])
        .says(0, "answered by the handler");
}

// §21.2.3
#[test]
fn a_handler_does_not_start_behind_a_symbolic_link() {
    let scratch = Scratch::with("s.tsvz", "");
    symlink("target", scratch.path(POINTER)).unwrap();
    assert!(scratch.serve(Draft::default()).is_err());
    assert!(!scratch.path("target").exists());
}

// §21.2.3
#[test]
fn a_handler_does_not_remove_its_successors_pointer() {
    let scratch = Scratch::with("s.tsvz", "");
    let first = scratch.serve(Draft::default()).unwrap();
    fs::remove_file(scratch.path(POINTER)).unwrap();
    let _second = scratch.serve(Draft::default()).unwrap();
    drop(first);
    assert!(scratch.path(POINTER).exists());
}

// §20.8.2 §21.2.4
#[test]
fn an_untrustworthy_pointer_is_ignored_with_a_warning() {
    let scratch = Scratch::with("s.tsvz", "a\tright\n");
    let _handler = scratch.serve(Draft::default()).unwrap();
    let good = fs::read_to_string(scratch.path(POINTER)).unwrap();
    let pointer = scratch.path(POINTER);
    let write = |text: &str, mode| {
        fs::write(&pointer, text).unwrap();
        fs::set_permissions(&pointer, Permissions::from_mode(mode)).unwrap();
    };
    let ignored = |reason| _ = scratch.run(&["read"]).prints("a\tright\n").says(0, reason);

    write(&format!("{good}x-other\tname\n"), 0o644);
    scratch
        .run(&["read", "-v"])
        .says(0, "answered by the handler");
    write(&good, 0o664);
    ignored("other users may write");
    drop(UnixListener::bind(scratch.path("dead")).unwrap());
    for (text, reason) in [
        (good.replace("handler\t1", "handler\t11"), "version 1"),
        (good.replace("host\t", "host\tnot-"), "another host"),
        (good.replace("pid\t", "pid\t<LF>"), "control characters"),
        (good.replace("unix:", "pipe:"), "no Unix socket"),
        (
            format!("{good}address\tunix:{}\n", scratch.store.display()),
            "not a socket",
        ),
        (
            format!("{good}address\tunix:{}\n", scratch.path("dead").display()),
            "refused",
        ),
    ] {
        write(&text, 0o644);
        ignored(reason);
    }
    write(&good, 0o644);
    // Only root can give files away.
    if chown(&pointer, Some(12345), None).is_ok() {
        ignored("another user");
        chown(&scratch.store, Some(12345), None).unwrap();
        ignored("not a socket of its owner");
    }
    fs::rename(&pointer, scratch.path("real"))
        .and_then(|()| symlink("real", &pointer))
        .unwrap();
    ignored("not a regular file");
}

// §20.8.2
#[test]
fn a_handler_of_the_other_draft_is_not_used() {
    let scratch = Scratch::with("s.tsvz", "a\t<CR>\n");
    let _handler = scratch.serve(Draft::Revised).unwrap();
    scratch
        .run(&["read", "-v"])
        .prints("a\t<lt>CR>\n")
        .says(0, "the files are used");
}

// §20.8.1
#[test]
fn a_copied_pointer_leads_no_command_to_the_original() {
    let live = Scratch::with("s.tsvz", "a\t1\n");
    let _handler = live.serve(Draft::default()).unwrap();
    let copy = Scratch::with("s.tsvz", "a\t1\n");
    fs::copy(live.path(POINTER), copy.path(POINTER)).unwrap();
    copy.run(&["clear"]).prints("");
    copy.run(&["stop"]).says(1, "lock");
    copy.run(&["read"]).prints("");
    live.run(&["read", "-v"])
        .prints("a\t1\n")
        .says(0, "answered by the handler");
}

#[test]
fn another_implementations_handler_is_only_asked_to_stop() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    let _handler = scratch.serve(Draft::default()).unwrap();
    let text = fs::read_to_string(scratch.path(POINTER)).unwrap();
    fs::write(
        scratch.path(POINTER),
        text.replace("x-wireproof", "x-other"),
    )
    .unwrap();
    scratch
        .run(&["read", "-v"])
        .prints("a\t1\n")
        .says(0, "the files are used");
    scratch.run(&["stop"]).prints("");
}

#[test]
fn a_handler_whose_folder_has_moved_leaves_the_new_store_at_its_path_alone() {
    let (old, mut moved) = (Scratch::with("s.tsvz", "a\t1\n"), Scratch::new("s.tsvz"));
    let handler = old.serve(Draft::default()).unwrap();
    fs::rename(old.path(""), moved.path("moved")).unwrap();
    moved.store = moved.path("moved/s.tsvz");
    fs::create_dir(old.path("")).unwrap();
    fs::write(&old.store, "other\t1\n").unwrap();

    assert!(Client::of(&handler).ask("clear\n").starts_with("#64\t"));
    moved.run(&["set", "b", "2"]).says(0, "moved");
    moved.run(&["stop"]).prints("");
    assert_eq!(moved.run(&["read"]).prints("a\t1\nb\t2\n").stderr, "");
    assert_eq!(old.bytes(), b"other\t1\n");
}
