//! Random operations among twins, links, copied and moved folders, handlers and crashes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::cli::{Streams, run};
use crate::handler::Server;
use crate::{Codec, Options, Store};

thread_local! {
    /// Has a rewrite end without lowering its guard.
    pub(super) static CRASHES: Cell<bool> = const { Cell::new(false) };
}

const LINK: &str = "link.tsvz";
const NAMES: [&str; 4] = ["s.tsvz", "s.tsvz.gz", LINK, "p.csv"];

/// Each row's key and value.
type Rows = Vec<(String, String)>;

fn tool(store: &Path, args: &[&str]) -> (u8, String) {
    let args = [store.into()]
        .into_iter()
        .chain(args.iter().map(Into::into));
    let mut stdout = Vec::new();
    let streams = Streams {
        stdin: &mut &b""[..],
        stdout: &mut stdout,
        stderr: &mut std::io::sink(),
        terminal: false,
    };
    (
        run(args.collect(), streams),
        String::from_utf8(stdout).unwrap(),
    )
}

fn read(store: &Path, draft: &str) -> (u8, Rows) {
    let (status, text) = tool(store, &["read", draft]);
    let rows = text
        .lines()
        .map(|line| line.split_once(['\t', ',']).unwrap());
    (
        status,
        rows.map(|(key, value)| (key.into(), value.into()))
            .collect(),
    )
}

/// Runs a rewrite, and leaves the file as a crash at some moment of it would. `None` means that
/// it was refused.
fn interrupt(random: &mut Rng, store: &Path, args: &[&str]) -> Option<()> {
    let names = || store.parent().unwrap().read_dir().unwrap().count();
    let (before, count) = (fs::read(store).unwrap_or_default(), names());
    CRASHES.set(true);
    let status = tool(store, &[args, &["--x-direct"]].concat()).0;
    CRASHES.set(false);
    (status == 0).then_some(())?;
    let mut bytes = fs::read(store).unwrap_or_default();
    if names() > count && bytes != before && count > 0 && store.exists() {
        match random.u8(..4) {
            0 => return Some(()),
            1 => bytes = before,
            _ if store.ends_with("p.csv") => bytes.resize(before.len().max(bytes.len()), b'\n'),
            _ if bytes.starts_with(&before) => {
                bytes.truncate(random.usize(before.len()..=bytes.len()))
            }
            _ => bytes.truncate(random.usize(..=bytes.len())),
        }
        fs::write(store, bytes).unwrap();
    }
    Some(())
}

struct World {
    root: tempfile::TempDir,
    folders: Vec<PathBuf>,
    /// What each store has acknowledged, by its real name.
    stores: BTreeMap<PathBuf, Rows>,
    handlers: Vec<(UnixStream, std::thread::JoinHandle<()>)>,
    acknowledged: usize,
}

impl World {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("0");
        fs::create_dir(&folder).unwrap();
        std::os::unix::fs::symlink(NAMES[0], folder.join(LINK)).unwrap();
        let files = [
            (NAMES[0], "k\t<CR>\n"),
            (NAMES[3], "\u{FEFF}# note\r\nk,<CR>\r\n"),
        ];
        let stores = files.map(|(name, text)| {
            fs::write(folder.join(name), text).unwrap();
            (folder.join(name), vec![("k".into(), "<CR>".into())])
        });
        Self {
            root,
            folders: vec![folder],
            stores: stores.into(),
            handlers: Vec::new(),
            acknowledged: 0,
        }
    }

    fn step(&mut self, random: &mut Rng, number: usize) {
        let folder = self.folders[random.usize(..self.folders.len())].clone();
        let name = NAMES[random.usize(..NAMES.len())];
        let (store, real) = (
            folder.join(name),
            folder.join(if name == LINK { NAMES[0] } else { name }),
        );
        let (key, value) = (["a", "b", "c"][random.usize(..3)], number.to_string());
        // Under the original draft, a rewrite would make text of the token.
        let draft = ["-q", "-q", "--x-draft=revised", "--x-draft=original"][random.usize(..4)];
        let rewriting_draft = draft.replace("--x-draft=original", "-q");
        let mut rows = self.stores.get(&real).cloned().unwrap_or_default();
        let kind = random.u8(..16);
        let done = match kind {
            0..=4 => {
                match rows.iter_mut().find(|row| row.0 == key) {
                    Some(row) => row.1.clone_from(&value),
                    None => rows.push((key.into(), value.clone())),
                }
                tool(&store, &["set", key, &value, draft]).0 == 0
            }
            5 => {
                rows.retain(|row| row.0 != key);
                tool(&store, &["pop", key, draft]).0 == 0
            }
            6 => tool(&store, &["scrub", &rewriting_draft]).0 == 0,
            7 => {
                rows.clear();
                tool(&store, &["clear", &rewriting_draft]).0 == 0
            }
            8 => {
                real.exists()
                    && tool(&store, &[["x-snapshot", "x-new-part"][random.usize(..2)]]).0 == 0
            }
            9..=11 => interrupt(random, &store, &["scrub", &rewriting_draft]).is_some(),
            12 if real.exists() => {
                interrupt(random, &store, &["clear"]);
                rows.retain(|_| !read(&store, "-q").1.is_empty());
                true
            }
            13 if real.exists() => return self.serve(&store),
            _ => return self.relocate(&folder, number, kind == 14),
        };
        if done {
            self.stores.insert(real, rows);
            self.acknowledged += 1;
        }
    }

    fn serve(&mut self, store: &Path) {
        let (alarm, bell) = UnixStream::pair().unwrap();
        if let Ok(server) = Server::start(Store::open(store, Options::default()).unwrap(), alarm) {
            self.handlers
                .push((bell, std::thread::spawn(|| server.run().unwrap())));
        }
    }

    /// Copies a folder. With `swap`, the original moves and the copy takes its place.
    fn relocate(&mut self, old: &Path, number: usize, swap: bool) {
        if self.folders.len() == 3 {
            return;
        }
        let new = self.root.path().join(format!("at {number}"));
        let (from, to) = if swap { (&*new, old) } else { (old, &*new) };
        swap.then(|| fs::rename(old, &new).unwrap());
        fs::create_dir(to).unwrap();
        for name in from
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
        {
            match from.join(&name).read_link() {
                Ok(target) => std::os::unix::fs::symlink(target, to.join(name)).unwrap(),
                Err(_) => _ = fs::copy(from.join(&name), to.join(&name)).unwrap(),
            }
        }
        for name in NAMES {
            let rows = self.stores.get(&old.join(name)).cloned();
            self.stores.extend(rows.map(|rows| (new.join(name), rows)));
        }
        self.folders.push(new);
    }
}

#[test]
fn no_other_store_changes_and_every_acknowledged_write_reads_back() {
    let mut acknowledged = 0;
    for seed in 0..40 {
        let (mut world, random) = (World::new(), &mut Rng::with_seed(seed));
        for number in 0..30 {
            world.step(random, number);
            for (store, rows) in &world.stores {
                let link = store
                    .ends_with(NAMES[0])
                    .then(|| store.with_file_name(LINK));
                for name in link.iter().chain([store]) {
                    let found = read(name, "--x-draft=revised");
                    assert_eq!(
                        found,
                        (0, rows.clone()),
                        "seed {seed}, step {number}: {name:?}"
                    );
                }
            }
        }
        acknowledged += world.acknowledged;
        for (bell, thread) in world.handlers {
            drop(bell);
            thread.join().unwrap();
        }
    }
    assert!(acknowledged > 600, "only {acknowledged} were not refused");
}

#[test]
fn a_guard_never_overrides_a_file_that_was_saved_after_it() {
    let old = "id,price\n1,10\n2,20\n1,11\n";
    for name in ["p.csv", "p.csvz", "p.csvz.gz"] {
        for (operation, saved) in [
            ("scrub", "id,price\n1,99\n2,20\n3,30\n"),
            ("scrub", "id,price\n1,11\n"),
            ("clear", old),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let store = &folder.path().join(name);
            let save = |text: &str| match name.ends_with("gz") {
                true => fs::write(store, Codec::Gzip.compress(text.as_bytes()).unwrap()),
                false => fs::write(store, text),
            };
            save(old).unwrap();
            CRASHES.set(true);
            tool(store, &[operation]);
            CRASHES.set(false);
            save(saved).unwrap();
            if saved == old {
                assert_eq!(tool(store, &["set", "3", "30"]).0, 0);
                assert_eq!(tool(store, &["len"]), (0, "4\n".into()));
                assert_eq!(folder.path().read_dir().unwrap().count(), 1);
            } else {
                for args in [&["scrub"][..], &["scrub", "--x-force"], &["set", "1", "0"]] {
                    assert_eq!(tool(store, args).0, 1, "{name} {args:?}");
                }
                assert_eq!(tool(store, &["read"]), (1, saved.into()));
            }
        }
    }
}

#[test]
fn an_interrupted_rewrite_shows_under_every_name_of_the_file() {
    for (name, other) in [
        ("s.csvz", "t.csvz"),
        ("s.csvz", "b/s.csvz"),
        ("p.csv", "q.csv"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (store, other) = (&folder.path().join(name), &folder.path().join(other));
        fs::create_dir(folder.path().join("b")).unwrap();
        fs::write(store, "a,0\nb,2\na,1\n").unwrap();
        fs::hard_link(store, other).unwrap();
        CRASHES.set(true);
        tool(store, &["scrub"]);
        CRASHES.set(false);
        fs::write(store, "").unwrap();
        let refuses = || {
            for args in [&["read"][..], &["set", "c", "3"], &["scrub", "--x-force"]] {
                assert_eq!(tool(other, args).0, 1, "{name} {args:?}");
            }
        };
        refuses();
        fs::remove_file(store).unwrap();
        refuses();
        fs::hard_link(other, store).unwrap();
        assert_eq!(tool(store, &["scrub"]).0, 0);
        assert_eq!(tool(other, &["read"]), (0, "a,1\nb,2\n".into()));
        assert_eq!(xattr::list(store).unwrap().count(), 0);
    }
}

#[test]
fn a_part_whose_end_was_zeroed_reads_from_its_guard() {
    let old = b"a,0\nb,2\na,1\n".to_vec();
    for (name, content) in [
        ("s.csvz.gz", Codec::Gzip.compress(&old).unwrap()),
        ("s.csvz", old),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let store = &folder.path().join(name);
        fs::write(store, content).unwrap();
        CRASHES.set(true);
        tool(store, &["scrub"]);
        CRASHES.set(false);
        let mut bytes = fs::read(store).unwrap();
        for end in (0..bytes.len()).rev() {
            bytes[end] = 0;
            fs::write(store, &bytes).unwrap();
            let (status, rows) = tool(store, &["read"]);
            assert_eq!(rows, "a,1\nb,2\n", "{name}, zeros from {end}");
            // Zeros can make a member corrupt, which is always reported.
            assert!(status == 0 || name.ends_with("gz"), "zeros from {end}");
        }
    }
}

#[test]
fn a_loose_file_that_was_half_overwritten_reads_from_its_guard() {
    let rows = |value| String::from_iter((0..2000).map(|key| format!("{key},\"{value}\n\"\n")));
    let (folder, old, new) = (
        tempfile::tempdir().unwrap(),
        rows("first") + &rows("2nd"),
        rows("2nd"),
    );
    let store = &folder.path().join("p.csv");
    fs::write(store, &old).unwrap();
    CRASHES.set(true);
    tool(store, &["scrub"]);
    CRASHES.set(false);
    fs::write(store, [&new[..8192], &old[8192..]].concat()).unwrap();
    assert_eq!(tool(store, &["len"]), (0, "2000\n".into()));
    assert_eq!(tool(store, &["scrub"]).0, 0);
    assert!(fs::read_to_string(store).unwrap() == new);
}
