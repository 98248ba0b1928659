//! The handler with clients that race, stall and misbehave.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use wireproof_tsvz::{Draft, limits};

use crate::support::{Handler, Scratch};

pub struct Client {
    pub stream: BufReader<UnixStream>,
}

impl Client {
    pub fn of(handler: &Handler) -> Self {
        let stream = UnixStream::connect(&handler.socket).unwrap();
        // Only so that a broken handler fails the test and does not hang it.
        stream
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        Self {
            stream: BufReader::new(stream),
        }
    }

    fn send(&mut self, text: &str) {
        self.stream.get_mut().write_all(text.as_bytes()).unwrap();
    }

    /// Sends `request`, and reads one response.
    pub fn ask(&mut self, request: &str) -> String {
        self.send(request);
        let mut response = String::new();
        while !matches!(
            response.lines().last().map(str::as_bytes),
            Some([b'#', b'0'..=b'9', ..])
        ) {
            assert_ne!(
                self.stream.read_line(&mut response).unwrap(),
                0,
                "closed after {response:?}"
            );
        }
        response
    }
}

#[test]
fn stalled_clients_hold_up_nobody() {
    let rows: String = (0..2000)
        .map(|number| format!("key{number}\t{}\n", "v".repeat(1000)))
        .collect();
    let scratch = Scratch::with("s.tsvz", &rows);
    let handler = scratch.serve(Draft::Original).unwrap();
    let mut stalled = ["", "set\thalf", "set\t-\nbulk\t1\n", "read\nlen\n"].map(|text| {
        let mut client = Client::of(&handler);
        client.send(text);
        client
    });
    // The answer has begun, and is far larger than the socket's buffer.
    stalled[3].stream.fill_buf().unwrap();

    let mut client = Client::of(&handler);
    assert_eq!(client.ask("set\tnew\t1\n"), "#0\n");
    assert_eq!(client.ask("get\tnew\tbulk\n"), "new\t1\nbulk\n#3\n");
    assert_eq!(stalled[3].ask(""), rows + "#0\n");
    assert_eq!(stalled[3].ask(""), "2001\n#0\n");
}

// §21.7.2 §21.8.3
#[test]
fn only_whole_requests_count_when_a_client_stops_sending() {
    let scratch = Scratch::new("s.tsvz");
    let handler = scratch.serve(Draft::Original).unwrap();
    let mut client = Client::of(&handler);
    client.send("set\ta\t1\nset\ta\t2\nset\t-\nb\t1\n#");
    client.stream.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_eq!(std::io::read_to_string(client.stream).unwrap(), "#0\n#0\n");
    assert_eq!(scratch.bytes(), b"a\t1\na\t2\n");
}

// §21.12
#[test]
fn the_option_that_released_tools_send_is_accepted() {
    let scratch = Scratch::new("s.tsvz");
    let handler = scratch.serve(Draft::Original).unwrap();
    assert_eq!(Client::of(&handler).ask("--x-written\tset\ta\t1\n"), "#0\n");
    assert_eq!(scratch.bytes(), b"a\t1\n");
}

// §21.10.2
#[test]
fn a_line_may_reach_the_limit_and_no_further() {
    let scratch = Scratch::new("s.tsvz");
    let handler = scratch.serve(Draft::Original).unwrap();
    let longest = format!("len\t{}", "x".repeat(limits::REQUEST_LINE - 4));
    let mut client = Client::of(&handler);
    assert!(client.ask(&format!("{longest}\n")).starts_with("#2\t"));
    assert!(client.ask(&format!("{longest}x")).starts_with("#1\t"));
    assert_eq!(Client::of(&handler).ask("len\n"), "0\n#0\n");
}

// §21.8.2
#[test]
fn no_row_is_popped_twice_even_beside_a_process_that_uses_the_files() {
    let rows: BTreeSet<String> = (0..300).map(|number| format!("key{number}\tv\n")).collect();
    let scratch = Scratch::with("s.tsvz", String::from_iter(rows.iter().cloned()));
    let handler = scratch.serve(Draft::Original).unwrap();
    let drain = |routed: bool| {
        let mut client = Client::of(&handler);
        let pop = || match routed {
            true => client
                .ask("popitem\n")
                .strip_suffix("#0\n")
                .map(String::from),
            false => {
                Some(scratch.run(&["popitem", "--x-direct"]).stdout).filter(|row| !row.is_empty())
            }
        };
        Vec::from_iter(std::iter::from_fn(pop))
    };
    let mut popped = std::thread::scope(|threads| {
        let threads =
            [false, true, true, true, true].map(|routed| threads.spawn(move || drain(routed)));
        threads.map(|thread| thread.join().unwrap()).concat()
    });
    popped.sort();
    assert!(popped.iter().eq(&rows));
}
