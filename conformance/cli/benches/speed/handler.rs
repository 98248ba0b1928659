//! The TSVZ handler under clients that mix `get` and `set`, against the crate's.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::figure::{Target, show, show_growth};
use crate::logs::key;
use crate::program::{Cost, Program, least_costs, time_of_children};
use crate::race::wall_time;

const STORE: &str = "served.tsvz";
const KEYS: usize = 10_000;
const REQUESTS: usize = 16_000;

/// Ends the handler, however the measurement ends.
struct Handler(Child);

impl Drop for Handler {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn run(ours: &Program, theirs: &Program) -> Result<()> {
    for (clients, target) in [(1, 2.0), (16, 5.0)] {
        let (our_cost, their_cost) =
            least_costs(|| serve(ours, clients, 1), || serve(theirs, clients, 1))?;
        let (work, rate) = (
            format!("handler, clients: {clients}"),
            their_cost.over(our_cost),
        );
        let of = format!(
            "the crate's rate; {:.2}x by the handler's processor time",
            rate.processor
        );
        show(&work, rate.seconds, &of, Target::AtLeast(target));
        show_growth(&work, our_cost, serve(ours, clients, 10)?);
    }
    Ok(())
}

/// What the requests cost. `scale` multiplies both them and the store.
fn serve(tool: &Program, clients: usize, scale: usize) -> Result<Cost> {
    let keys = scale * KEYS;
    let rows = (0..keys).map(|number| key(number) + "\tname\t1700000000\t7\n");
    std::fs::write(STORE, String::from_iter(rows))?;
    let mut command = tool.with(["serve", STORE]).command();
    let mut handler = Handler(command.stderr(Stdio::null()).spawn()?);
    let socket = socket_path()?;
    converse(&socket, 0, 1, keys)?;
    let seconds = wall_time(|| {
        std::thread::scope(|scope| {
            let (socket, share) = (&socket, scale * REQUESTS / clients);
            let start = |seed| scope.spawn(move || converse(socket, seed, share, keys));
            let threads: Vec<_> = (1..=clients as u64).map(start).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("a client does not panic"))
        })
    })?;
    let status = std::fs::read_to_string(format!("/proc/{}/status", handler.0.id()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let peak = peak.context("the system tells no peak memory")?;
    let peak_kib = peak.trim_end_matches("kB").trim().parse()?;
    tool.with(["stop", STORE]).run()?;
    let before = time_of_children()?;
    handler.0.wait()?;
    let processor = time_of_children()? - before;
    Ok(Cost {
        seconds,
        processor,
        peak_kib,
    })
}

fn socket_path() -> Result<String> {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        let pointer = std::fs::read_to_string(format!("{STORE}.serve")).unwrap_or_default();
        let mut lines = pointer.lines();
        if let Some(path) = lines.find_map(|line| line.strip_prefix("address\tunix:")) {
            return Ok(path.to_owned());
        }
        ensure!(Instant::now() < deadline, "the handler did not start");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn is_status(line: &str) -> bool {
    line.starts_with('#') && !line.starts_with("#!")
}

fn converse(socket: &str, seed: u64, requests: usize, keys: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let stream = UnixStream::connect(socket)?;
    let mut lines = BufReader::new(&stream).lines();
    for _ in 0..requests {
        let key = key(rng.usize(..keys));
        let request = match rng.bool() {
            true => format!("get\t{key}\n"),
            false => format!("set\t{key}\tname\t{}\t7\n", rng.u32(..)),
        };
        (&stream).write_all(request.as_bytes())?;
        let status = lines.find(|line| line.as_deref().map_or(true, is_status));
        let status = status.context("the handler hung up")??;
        ensure!(status.starts_with("#0"), "the handler answered {status}");
    }
    Ok(())
}
