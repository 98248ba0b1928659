//! Sizes and counts in a handler, where a member costs a request and no process.

use wireproof_core::sweep::sizes::{around_powers, letters};
use wireproof_core::sweep::{Joined, Pack, Reach};
use wireproof_vectors::Bytes;

use super::sizes::{MOST, steps, stretches};
use super::{joined, lanes, rows_of};
use crate::record::Row;
use crate::scenario::{Expect, File, Scenario, Step};

/// A request that succeeds and prints nothing.
pub(super) fn ask(request: &str) -> Step {
    Step {
        send: Some(request.into()),
        ..Step::default()
    }
}

pub(super) fn answered(request: &str, rows: impl IntoIterator<Item = Row>) -> Step {
    Step {
        expect: Expect::rows(rows),
        ..ask(request)
    }
}

pub(super) fn served(label: String, steps: impl IntoIterator<Item = Step>) -> Joined {
    let scenario = Scenario {
        served: true,
        steps: Vec::from_iter(steps),
        ..Scenario::default()
    };
    joined(label, scenario)
}

/// Requests and responses grow, and shrink again into buffers that have held longer ones.
pub(super) fn sizes(reach: Reach) -> Vec<Pack> {
    let mut lines = Vec::new();
    let lengths = steps(64, MOST);
    for &n in lengths.iter().chain(lengths.iter().rev().step_by(3)) {
        // With its operation, its key and its line feed, the request has `n` bytes.
        let value = letters(n.saturating_sub(7));
        lines.push((format!("a request of {n} bytes"), format!("k\t{value}\n")));
    }
    for n in around_powers(reach.pick(1024, 1 << 16)).into_iter().skip(1) {
        lines.push((
            format!("a request of {n} values"),
            format!("k{}\n", "\tv".repeat(n)),
        ));
    }
    let tokens = ["<sep>", "<LF>", "<lt>", "€"].into_iter();
    let tokens = tokens.flat_map(|token| lanes::placed(token, reach).step_by(2));
    // What a key that ends in white space names is open.
    lines.extend(tokens.map(|(label, text)| (label, format!("{text}k\t{text}\n"))));

    let singly = Pack::of(lines, |lines| {
        let exchange = |(_, line): &(String, String)| {
            let key = line.split('\t').next().unwrap_or_default();
            let get = answered(&format!("get\t{key}\n"), rows_of(line, '\t'));
            [ask(&format!("set\t{line}")), get]
        };
        let all = String::from_iter(lines.iter().map(|(_, line)| line.as_str()));
        let on_disk = Step {
            expect: Expect::holds(rows_of(&all, '\t')),
            ..ask("stop\n")
        };
        let steps = lines.iter().flat_map(exchange).chain([on_disk]);
        served(lines[0].0.clone(), steps)
    });
    // The closing line comes at each side of a buffer's end, after a value that ends like it.
    let sizes = around_powers(MOST).into_iter().filter(|&n| n > 30);
    let in_bulk = Pack::of(sizes, |sizes| {
        let exchange = |(n, counted): (usize, usize)| {
            let lines = format!("a\t{counted}\nk\t{}#\n", letters(n - counted - 8));
            let set = ask(&format!("set\t-\n{lines}#\n"));
            [set, answered("read\n", rows_of(&lines, '\t'))]
        };
        // A handler may count from the request's line, or from the line after it.
        let sizes_counted = sizes.iter().flat_map(|&n| [(n, 0), (n, "set\t-\n".len())]);
        served(
            format!("a batch of {} bytes", sizes[0]),
            sizes_counted.flat_map(exchange),
        )
    });
    vec![singly, in_bulk]
}

/// The store grows through each step of a table and each digit count, and is drained from both ends.
pub(super) fn queue(reach: Reach) -> Vec<Pack> {
    let row = |n: usize| [vec![format!("k{n}").into_bytes(), b"1".to_vec()]];
    let length = |n: usize| answered("len\n", [vec![n.to_string().into_bytes()]]);
    vec![Pack::of(
        stretches(reach.pick(1 << 14, MOST)),
        move |stretches| {
            let start = stretches[0].start;
            let mut steps = Vec::new();
            for keys in stretches {
                let lines = String::from_iter(keys.clone().map(|n| format!("k{n}\t1\n")));
                let newest = answered(&format!("get\tk{}\n", keys.end - 1), row(keys.end - 1));
                steps.extend([
                    ask(&format!("set\t-\n{lines}#\n")),
                    length(keys.end - start),
                    newest,
                ]);
            }
            // Of each stretch, `popitem` takes the key at the store's end, and `delete` the rest.
            let (mut left, mut from_front) = (stretches, true);
            while let Some(keys) = match from_front {
                true => left.split_off_first(),
                false => left.split_off_last(),
            } {
                steps.push(match from_front {
                    true => answered("popitem\tfirst\n", row(keys.start)),
                    false => answered("popitem\tlast\n", row(keys.end - 1)),
                });
                let lines = String::from_iter(keys.clone().map(|n| format!("k{n}\n")));
                steps.push(ask(&format!("delete\t-\n{lines}#\n")));
                steps.push(length(left.iter().map(|keys| keys.len()).sum()));
                from_front = !from_front;
            }
            served(format!("the keys {:?}", stretches[0]), steps)
        },
    )]
}

/// Another writer's record, which the handler sees half written and then whole.
pub(super) fn outside_appends(_: Reach) -> Vec<Pack> {
    let mut cuts = Vec::new();
    let odd = "\t€<sep> \t😀\r\n#_defaults_#\t\t\t@\n";
    cuts.extend((0..odd.len()).map(|at| (odd.to_owned(), at)));
    for n in around_powers(MOST) {
        let rest = format!("\t{}\n", letters(n));
        cuts.extend([(rest.clone(), 0), (rest, n + 1)]);
    }
    let appended = |bytes: &[u8], step| Step {
        append: [("$STORE".into(), File::Bytes(Bytes::from(bytes)))].into(),
        ..step
    };
    vec![Pack::of(cuts.into_iter().enumerate(), move |cuts| {
        let mut steps = Vec::new();
        for (n, (rest, at)) in cuts {
            let rest = rest.replace('@', &(n % 10).to_string());
            let text = format!("k{n:03}{rest}after{n}\t1\n#_defaults_#\n");
            let (first, second) = text.as_bytes().split_at(4 + at);
            let get = answered(&format!("get\tk{n:03}\tafter{n}\n"), rows_of(&text, '\t'));
            let absent = Step {
                expect: Expect::status(3),
                ..ask(&format!("has\tafter{n}\n"))
            };
            steps.extend([appended(first, absent), appended(second, get)]);
        }
        let (_, (rest, at)) = &cuts[0];
        served(
            format!("{} bytes appended, cut after {at}", rest.len()),
            steps,
        )
    })]
}

/// Parts and members keep coming from another writer, faster than a folder's or a file's time moves.
pub(super) fn new_parts(_: Reach) -> Vec<Pack> {
    let pack = |name: fn(usize) -> String| {
        Pack::of(1..40, move |numbers| {
            let mut log = String::new();
            let step = |&n: &usize| {
                let lines = format!("last\t{n}\n#_defaults_#\tx\t{n}\nk{n}\t1\n");
                log += &lines;
                Step {
                    append: [(name(n), lines.as_str().into())].into(),
                    ..answered("read\n", rows_of(&log, '\t'))
                }
            };
            let steps = Vec::from_iter(numbers.iter().map(step));
            served(format!("lines for {}", name(numbers[0])), steps)
        })
    };
    vec![
        pack(|n| format!("s.tsvz.{:x}", n / 2)),
        pack(|n| format!("s.tsvz.{:x}.gz", n / 16)),
    ]
}

/// The lines of a batch that was refused or cut short are in no later batch.
pub(super) fn abandoned_batches(_: Reach) -> Vec<Pack> {
    const GOOD: &str = "set\t-\nk\t1\n#\n";
    // Whether a refused batch is swallowed or read as bad requests is open, so no response is counted.
    let sent = [
        format!("--no-such-option\tset\t-\nbad\t1\n#\n{GOOD}"),
        format!("--x-no-such-option\tappend\t-\nbad\t1\n#\n{GOOD}"),
        format!("--no-such-option\tdelete\t-\nkept\n#\n{GOOD}delete\t-\nnone\n#\n"),
        "set\t-\nbad\t1\n".into(),
        "set\t-\nbad\t1\nbad".into(),
        "delete\t-\nkept\n".into(),
    ];
    vec![Pack::of(sent, |sent| {
        let exchange = |bytes: &String| {
            let abandoned = Step {
                hang_up: true,
                ..ask(bytes)
            };
            let read = answered("read\n", rows_of("kept\t1\nk\t1\n", '\t'));
            [ask("set\tkept\t1\n"), abandoned, ask(GOOD), read]
        };
        served(format!("{:?}", sent[0]), sent.iter().flat_map(exchange))
    })]
}
