//! Whatever a write acknowledges reads back: any key and value, variant, codec, torn tail and draft.

use proptest::prelude::*;
use wireproof_tsvz::{
    Codec, Draft, End, Operation, PartName, Record, Records, Rotate, Status, Store, Variant,
};

use crate::support::{Scratch, append, awkward_text, drafts, seeded, variants};

#[derive(Clone, Debug)]
enum Step {
    Set(Vec<String>),
    SetDefault(Vec<String>),
    PopItem(End),
    Strip(bool),
    Maintain(Operation),
    /// A writer dies this many bytes before the end of its text, and of the compressed text.
    Crash {
        text: usize,
        compressed: usize,
        then: Vec<String>,
    },
}

fn steps() -> impl Strategy<Value = Step> {
    let row = || prop::collection::vec(awkward_text(), 2..4);
    let maintenance = vec![
        Operation::Scrub,
        Operation::Scrub,
        Operation::Clear,
        Operation::Snapshot(Some(Rotate::Delete)),
        Operation::NewPart,
    ];
    prop_oneof![
        6 => row().prop_map(Step::Set),
        2 => row().prop_map(Step::SetDefault),
        2 => prop::sample::select(&[End::First, End::Last]).prop_map(Step::PopItem),
        2 => any::<bool>().prop_map(Step::Strip),
        2 => prop::sample::select(maintenance).prop_map(Step::Maintain),
        3 => (0..14_usize, prop_oneof![0..2_usize, 0..70_usize], row())
            .prop_map(|(text, compressed, then)| Step::Crash { text, compressed, then }),
    ]
}

/// What the store has to hold, worked out without the crate.
struct Model {
    rows: Vec<Vec<String>>,
    strip: bool,
    delimiter: char,
}

impl Model {
    fn as_read(&self, field: &str) -> String {
        let strippable =
            |last: char| self.strip && (last == ' ' || (last == '\t' && self.delimiter != '\t'));
        field.trim_end_matches(strippable).to_owned()
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.rows.iter().position(|row| row[0] == key)
    }

    /// Tells whether the format can hold the row.
    fn set(&mut self, fields: &[String]) -> bool {
        let row = Vec::from_iter(fields.iter().map(|field| self.as_read(field)));
        match self.position(&row[0]) {
            _ if row[0].is_empty() => return false,
            Some(position) => self.rows[position] = row,
            None => self.rows.push(row),
        }
        true
    }
}

fn rows_of(store: &mut Store) -> Vec<Vec<String>> {
    let replay = store.replay().unwrap();
    assert_eq!(replay.fault(), None);
    replay.rows().collect()
}

fn crash(scratch: &Scratch, delimiter: char, lost_text: usize, lost_compressed: usize) {
    let parts = scratch.run(&["parts"]).stdout;
    let active =
        PartName::parse(parts.lines().last().unwrap().split('\t').nth(2).unwrap()).unwrap();
    let text = format!("t{delimiter}1\nk\nu{delimiter}é<lt>\n");
    let mut bytes = text.as_bytes()[..text.len().saturating_sub(lost_text)].to_vec();
    if let Some(codec) = active.codec {
        bytes = codec.compress(&bytes).unwrap();
        bytes.truncate(bytes.len().saturating_sub(lost_compressed));
    }
    append(&active.path, bytes);
}

fn take(step: &Step, model: &mut Model, store: &mut Store, scratch: &Scratch) {
    let record = |fields: &[String]| Record::data(&fields[0], &fields[1..]);
    let set = |record| Operation::Set(Records::from_iter([record]));
    let done_if = |possible| {
        if possible {
            Status::Done
        } else {
            Status::Failed
        }
    };
    let (operation, expected) = match step {
        Step::Set(fields) => (set(record(fields)), done_if(model.set(fields))),
        Step::SetDefault(fields) => {
            let live = model
                .position(&fields[0])
                .or(model.position(&model.as_read(&fields[0])))
                .is_some();
            (
                Operation::SetDefault(record(fields)),
                done_if(live || model.set(fields)),
            )
        }
        Step::PopItem(end) if model.rows.is_empty() => (Operation::PopItem(*end), Status::Missing),
        Step::PopItem(end) => {
            model.rows.remove(if *end == End::First {
                0
            } else {
                model.rows.len() - 1
            });
            (Operation::PopItem(*end), Status::Done)
        }
        Step::Strip(on) => {
            model.strip = *on;
            (
                set(Record::new("#_strip_trailing_whites_#", [on.to_string()])),
                Status::Done,
            )
        }
        Step::Maintain(operation) => {
            model.rows.retain(|_| *operation != Operation::Clear);
            (
                operation.clone(),
                done_if(*operation != Operation::Scrub || scratch.names().len() == 1),
            )
        }
        Step::Crash {
            text,
            compressed,
            then,
        } => {
            crash(scratch, model.delimiter, *text, *compressed);
            // Nothing of that was acknowledged, but what has become visible has to stay.
            let visible = rows_of(store);
            let acknowledged = |row: &&Vec<String>| !["t", "k", "u"].contains(&row[0].as_str());
            assert!(
                visible
                    .iter()
                    .filter(acknowledged)
                    .eq(model.rows.iter().filter(acknowledged))
            );
            model.rows = visible;
            let fields = [&[format!("{}.", then[0])], &then[1..]].concat();
            (set(record(&fields)), done_if(model.set(&fields)))
        }
    };
    let outcome = store.run(&operation, &mut Vec::new());
    assert_eq!(outcome.status, expected, "{outcome:?}");
}

fn check(variant: Variant, codec: Option<Codec>, draft: Draft, steps: &[(Step, bool)]) {
    let suffix = codec
        .map(|codec| format!(".{}", codec.name()))
        .unwrap_or_default();
    let scratch = Scratch::with(&format!("s.{}{suffix}", variant.extension()), "");
    let mut model = Model {
        rows: Vec::new(),
        strip: true,
        delimiter: variant.delimiter(),
    };
    let (mut fresh, mut follower) = (scratch.open(draft), scratch.open(draft).following());
    for (step, by_follower) in steps {
        take(
            step,
            &mut model,
            if *by_follower {
                &mut follower
            } else {
                &mut fresh
            },
            &scratch,
        );
        assert_eq!(rows_of(&mut fresh), model.rows);
        assert_eq!(rows_of(&mut follower), model.rows);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    // §4.3 §13.3 §16.4 §19.4 §21.8.1
    #[test]
    fn acknowledged_writes_read_back(
        variant in variants(),
        codec in prop::option::weighted(0.6, prop::sample::select(&Codec::ALL)),
        draft in drafts(),
        steps in prop::collection::vec((steps(), any::<bool>()), 1..12),
    ) {
        check(variant, codec, draft, &steps);
    }

    // §20.8.1
    #[test]
    fn a_handler_changes_no_output(
        extension in prop::sample::select(&["tsvz", "csvz", "nsvz", "psvz", "tsv", "csv"]),
        draft in drafts(),
        commands in prop::collection::vec((
            prop::sample::select(&["set", "set", "set", "setdefault", "get", "get", "delete", "pop", "has", "keys"]),
            prop::collection::vec(awkward_text(), 0..4),
        ), 1..8),
    ) {
        let [direct, served] = [(); 2].map(|()| Scratch::with(&format!("s.{extension}"), ""));
        let _handler = served.serve(draft).unwrap();
        for (name, arguments) in commands.iter().chain([&("read", Vec::new())]) {
            let mut args = vec!["-v", "--x-draft", draft.name(), name, "--"];
            args.extend(arguments.iter().map(String::as_str));
            let (expected, routed) = (direct.run(&args), served.run(&args));
            prop_assert_eq!((routed.status, &routed.stdout), (expected.status, &expected.stdout));
            prop_assert!(routed.status == 2 || *name == "pop" || routed.stderr.contains("answered by the handler"), "{routed:?}");
        }
        prop_assert_eq!(served.bytes(), direct.bytes());
    }
}

#[test]
fn a_write_after_a_member_cut_at_any_byte_reads_back() {
    for (codec, draft) in Codec::ALL
        .into_iter()
        .flat_map(|codec| [(codec, "original"), (codec, "revised")])
    {
        // The last bits of a member vary with its text, and some can be mistaken for a magic.
        for number in 0..12 {
            let member = codec
                .compress(format!("b\t{number}\nc\t3\n").as_bytes())
                .unwrap();
            for kept in if number == 0 { 0 } else { member.len() - 1 }..member.len() {
                let bytes = [&codec.compress(b"a\t1\n").unwrap(), &member[..kept]].concat();
                let scratch = Scratch::with(&format!("s.tsvz.{}", codec.name()), bytes);
                let before = scratch.run(&["read", "--x-draft", draft]).stdout;
                assert!(before.starts_with("a\t1\n"));
                scratch
                    .run(&["set", "new", "4", "--x-draft", draft])
                    .prints("");
                scratch
                    .run(&["read", "--x-draft", draft])
                    .prints(&(before + "new\t4\n"));
            }
        }
    }
}

#[test]
fn what_cannot_be_held_is_refused_and_creates_nothing() {
    let scratch = Scratch::new("s.tsvz");
    scratch.run(&["set", " ", "v"]).says(1, "strip the key");
    scratch.run(&["set", "", "v"]).says(2, "KEY is empty");
    scratch
        .run_with_input(&["set", "-"], b"a\t1\nb\t\xFF\n")
        .says(1, "line 2: not UTF-8");
    assert_eq!(scratch.names(), [""; 0]);
}

#[test]
fn a_row_that_cannot_be_printed_is_not_popped() {
    let scratch = Scratch::with("s.tsvz", "job\tpayload\n");
    for handler in [None, scratch.serve(Draft::default()).ok()] {
        for args in [
            &["pop", "job"][..],
            &["popitem"],
            &["popitem", "--format=table"],
        ] {
            // The buffer takes the row, and only its flush fails.
            let full = &mut std::io::BufWriter::new(&mut [0_u8; 0][..]);
            assert_eq!(scratch.run_into(args, b"", full).0, 1);
            assert_eq!(scratch.bytes(), b"job\tpayload\n");
        }
        drop(handler);
    }
    scratch
        .run(&["pop", "job", "--format=table"])
        .prints("job  payload\n");
    scratch.run(&["len"]).prints("0\n");
}

// §20.3.1
#[test]
fn input_of_another_variant_is_named_or_converted() {
    let (scratch, rows) = (Scratch::new("s.csvz"), b"a\t1\nb<sep>b\tx,y\n");
    scratch
        .run_with_input(&["set", "-"], rows)
        .says(0, "--x-from tsvz");
    scratch.run(&["clear"]).prints("");
    assert_eq!(
        scratch
            .run_with_input(&["set", "-", "--x-from=tsvz"], rows)
            .stderr,
        ""
    );
    scratch
        .run_with_input(&["set", "-", "--x-from=csv"], b"c,\"1,2\"\n")
        .prints("");
    scratch
        .run(&["read"])
        .prints("a,1\nb\tb,x<sep>y\nc,1<sep>2\n");
    assert_eq!(
        scratch.run_with_input(&["set", "-"], b"a\nx|y,1\n").stderr,
        ""
    );
}

#[test]
fn bulk_input_is_read_the_same_across_blocks() {
    let scratch = Scratch::new("s.tsvz");
    let rows = String::from_iter((0..20_000).map(|number| format!("key{number}\t<sep>\n")));
    let input = format!("{rows}# note\nlast\t<\r\n{rows}");
    scratch
        .run_with_input(&["set", "-"], input.as_bytes())
        .prints("");
    assert!(scratch.bytes() == format!("{rows}last\t<lt>\n{rows}").as_bytes());
    let input = [rows.as_bytes(), b"\xFF\n"].concat();
    scratch
        .run_with_input(&["set", "-"], &input)
        .says(1, "line 20001: not UTF-8");
}

#[test]
fn a_converted_file_gives_the_rows_that_reading_it_would() {
    let scratch = Scratch::new("s.tsvz");
    let convert =
        |input: &[u8]| scratch.run_with_input(&["set", "-", "--x-from=csv", "-d;"], input);
    assert_eq!(
        convert(b"\xef\xbb\xbfsep=;\r\n# a; note\r\na;1\r\nb;2").stderr,
        ""
    );
    scratch.run(&["read"]).prints("a\t1\nb\t2\n");
    convert(b"#100;Ann\n").says(0, "line 1: ignored, since a line that begins with #");
    convert(b"a;1\n;x\n").says(0, "line 2: ignored, since its key is empty");
    convert(b"a;2\rb;3\r").says(1, "CR alone");
    convert(b"a,1\n").says(1, "no line has a ';'");
}
