//! Raw bytes as a client's requests, and as a pointer file.

use crate::record::lines;
use wireproof_tsvz::handler::{self, Action, Pointer, Request, RequestParser};
use wireproof_tsvz::{Draft, Options, Store};

use wireproof_core::fuzz::Probe;

/// The longest line that every handler has to take.
const LONG_LINE: usize = 1 << 20;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    check_pointer(input, probe);
    let draft = [Draft::Original, Draft::Revised][input.len() % 2];
    let requests = parse(draft, [input]);
    let in_pieces = parse(draft, input.chunks(input.len() % 5 + 1));
    assert_eq!(
        format!("{requests:?}"),
        format!("{in_pieces:?}"),
        "the requests depend on how the bytes arrive"
    );
    if requests.is_empty() {
        return;
    }
    probe.rules(["§21.4.1", "§21.5.1"]);
    for request in &requests {
        probe.rules(request.sync.then_some("§21.5.2"));
        probe.rules(matches!(request.action, Action::Refuse(_)).then_some("§21.10.1"));
    }
    if requests
        .iter()
        .any(|request| matches!(request.action, Action::Run(_)))
    {
        probe.useful();
        check_answers(input, draft, &requests);
    }
    if input.starts_with(b"set\tlong\t") {
        probe.stands_for(LONG_LINE);
        let long = parse(
            draft,
            [b"set\tlong\t", &vec![b'x'; LONG_LINE - 9][..], b"\n", input],
        );
        assert!(
            long.len() == requests.len() + 1 && matches!(long[0].action, Action::Run(_)),
            "a line of 1 MiB was not taken"
        );
        probe.rule("§21.10.2");
    }
}

fn parse<'a>(draft: Draft, pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Request> {
    let mut parser = RequestParser::new(draft);
    let mut requests = Vec::new();
    for piece in pieces {
        parser.feed(piece);
        requests.extend(std::iter::from_fn(|| {
            parser.next_request().expect("no line is over the limit")
        }));
    }
    requests
}

fn check_answers(input: &[u8], draft: Draft, requests: &[Request]) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder
        .path()
        .join(["s.tsvz", "s.csvz", "s.nsvz"][input.len() % 3]);
    std::fs::write(&path, "").expect("a scratch file");
    let open = || {
        Store::open(
            &path,
            Options {
                draft,
                ..Options::default()
            },
        )
        .expect("a known extension")
    };
    let mut store = open().following();
    let responses = handler::answer(&mut store, input);
    assert!(
        std::str::from_utf8(&responses).is_ok(),
        "a response is not UTF-8"
    );
    let statuses: Vec<u8> = lines(&responses)
        .filter_map(|line| line.strip_prefix(b"#")?.first().copied())
        .filter(|&kind| kind != b'!')
        .collect();
    let answered = requests
        .iter()
        .position(|request| matches!(request.action, Action::Stop))
        .map_or(requests.len(), |stop| stop + 1);
    assert_eq!(
        statuses.len(),
        answered,
        "not every request has one status line"
    );
    for (request, status) in requests.iter().zip(statuses) {
        assert!((b'0'..=b'4').contains(&status), "a status is unknown");
        assert!(
            status != b'0' || !matches!(request.action, Action::Refuse(_)),
            "a malformed request succeeded"
        );
    }
    let rows = |store: &mut Store| {
        lines(&handler::answer(store, b"read\nget\t.\n"))
            .filter(|line| !line.starts_with(b"#"))
            .map(Vec::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        rows(&mut store),
        rows(&mut open()),
        "the handler's state is not that of the files"
    );
}

fn check_pointer(input: &[u8], probe: &mut Probe) {
    let has_header = input.starts_with(b"tsvz-handler\t1");
    match Pointer::parse(input) {
        Ok(pointer) => {
            let named = format!("{}{}", pointer.socket.display(), pointer.host);
            let has_address = input
                .split(|&byte| byte == b'\n')
                .any(|line| line.starts_with(b"address\tunix:"));
            assert!(
                has_header && has_address && !named.contains(char::is_control),
                "a malformed pointer file was used"
            );
            let extended = [input, b"\nx-unknown\tname\n"].concat();
            assert!(
                Pointer::parse(&extended).is_ok_and(|same| same.socket == pointer.socket),
                "an unknown name was not ignored"
            );
            probe.rule("§21.2.2");
        }
        Err(_) if has_header => probe.rule("§21.2.4"),
        Err(_) => {}
    }
}
