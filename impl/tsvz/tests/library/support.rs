//! A store in a scratch folder, and what the property tests draw from.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use wireproof_tsvz::cli::{Streams, run};
use wireproof_tsvz::handler::Server;
use wireproof_tsvz::{Draft, Error, Options, Store, Variant};

pub struct Scratch {
    folder: TempDir,
    pub store: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new(name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            store: folder.path().join(name),
            folder,
        }
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new(name);
        fs::write(&scratch.store, content).unwrap();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Has later commands name another file of the folder.
    pub fn name(&mut self, name: &str) -> &Self {
        self.store = self.path(name);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        fs::read(&self.store).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.folder.path().read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub fn open(&self, draft: Draft) -> Store {
        Store::open(
            &self.store,
            Options {
                draft,
                ..Options::default()
            },
        )
        .unwrap()
    }

    /// Runs the command line `STORE ARGS...`.
    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, b"")
    }

    pub fn run_with_input(&self, args: &[&str], stdin: &[u8]) -> Ran {
        let mut stdout = Vec::new();
        let (status, stderr) = self.run_into(args, stdin, &mut stdout);
        Ran {
            status,
            stdout: String::from_utf8(stdout).unwrap(),
            stderr,
        }
    }

    /// Gives the status and the diagnostics.
    pub fn run_into(
        &self,
        args: &[&str],
        mut stdin: &[u8],
        stdout: &mut dyn Write,
    ) -> (u8, String) {
        let args = [self.store.clone().into()]
            .into_iter()
            .chain(args.iter().map(Into::into))
            .collect();
        let mut stderr = Vec::new();
        let status = run(
            args,
            Streams {
                stdin: &mut stdin,
                stdout,
                stderr: &mut stderr,
                terminal: false,
            },
        );
        (status, String::from_utf8(stderr).unwrap())
    }

    /// Starts a handler on a thread.
    pub fn serve(&self, draft: Draft) -> Result<Handler, Error> {
        let (alarm, bell) = UnixStream::pair().unwrap();
        let server = Server::start(self.open(draft), alarm)?;
        let socket = server.socket().to_owned();
        Ok(Handler {
            socket,
            bell,
            thread: Some(std::thread::spawn(|| server.run().unwrap())),
        })
    }
}

impl Ran {
    #[track_caller]
    pub fn prints(&self, stdout: &str) -> &Self {
        assert_eq!(
            (self.status, self.stdout.as_str()),
            (0, stdout),
            "{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn says(&self, status: u8, text: &str) -> &Self {
        assert!(
            self.status == status && self.stderr.contains(text),
            "expected {status} and {text:?}: {self:?}"
        );
        self
    }
}

/// Stops when it is dropped.
pub struct Handler {
    pub socket: PathBuf,
    bell: UnixStream,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Handler {
    fn drop(&mut self) {
        let _ = self.bell.write(b"!");
        self.thread.take().unwrap().join().unwrap();
    }
}

pub fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)
        .unwrap()
        .write_all(bytes.as_ref())
        .unwrap();
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn drafts() -> impl Strategy<Value = Draft> {
    prop::sample::select(&[Draft::Original, Draft::Revised])
}

pub fn variants() -> impl Strategy<Value = Variant> {
    prop::sample::select(&Variant::ALL)
}

/// Text made of the pieces that writers get wrong.
pub fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 24] = [
        "k",
        "k",
        "k",
        "é",
        " ",
        " ",
        "\t",
        ",",
        "|",
        "\0",
        "\n",
        "\r",
        "<",
        ">",
        "#",
        "-",
        "\"",
        "\\",
        "\u{FEFF}",
        "<sep>",
        "<CR>",
        "<lt>",
        "#_defaults_#",
        "--sync",
    ];
    let pieces = prop::collection::vec(prop::sample::select(&PIECES), 0..4)
        .prop_map(|pieces| pieces.concat());
    prop_oneof![9 => pieces, 1 => prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter)]
}

/// Tab-separated lines in which a few keys meet every marker that changes how rows read.
pub fn logs() -> impl Strategy<Value = String> {
    const KEYS: [&str; 12] = [
        "a",
        "b",
        "c",
        "a ",
        "b\r",
        "<#>x",
        "\u{FEFF}k",
        "",
        "# note",
        "#_defaults_#",
        "#_defaults_#",
        "#_x_#",
    ];
    const CELLS: [&str; 8] = ["", "", "1", "2 ", " ", "<sep>", "x\r\r", "<y>"];
    const TOGGLES: [&str; 3] = [
        "strip_trailing_whites",
        "fill_empty_with_default",
        "return_defaults_when_missing",
    ];
    let row = (
        prop::sample::select(&KEYS),
        prop::collection::vec(prop::sample::select(&CELLS), 0..4),
    )
        .prop_map(|(key, cells)| format!("{}\n", [&[key], cells.as_slice()].concat().join("\t")));
    let toggle = (prop::sample::select(&TOGGLES), any::<bool>())
        .prop_map(|(name, on)| format!("#_{name}_#\t{on}\n"));
    prop::collection::vec(prop_oneof![4 => row, 1 => toggle], 0..14)
        .prop_map(|lines| lines.concat())
}
