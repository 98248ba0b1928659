//! Built messages that ask for much, judged by arithmetic on how they were built.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use wireproof_tdbin::pointer::{Element, Pointer, Size};
use wireproof_tdbin::{Code, Codec, Layout, Result, verify_structure};

use super::{TIGHT, is_limit, laws};
use crate::generators::Graph;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

fn codec(source: &str, root: &str, layout: Layout) -> Codec {
    Codec::new(source, root, layout)
        .expect("the schema is valid")
        .with_limits(TIGHT)
}

static NODE: LazyLock<Codec> = LazyLock::new(|| codec(Graph::SCHEMA, "Node", Layout::Rows));

/// An older reader, to which every slot of a node is unknown.
static OLDER: LazyLock<Codec> = LazyLock::new(|| codec("type Node {}", "Node", Layout::Rows));

static TABLE: LazyLock<Codec> = LazyLock::new(|| {
    let source = "type Table { loose: List<Int>, rows: List<Row> } type Row { n: Int, inner: Inner } type Inner { f: Float }";
    codec(source, "Table", Layout::Columns)
});

pub(super) fn check(entropy: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(entropy);
    probe.useful();
    if u.once_in(8) {
        counts(u, probe)
    } else {
        graph(&Graph::new(u), probe)
    }
}

fn graph(graph: &Graph, probe: &mut Probe) {
    let (body, traversal) = (graph.body(), graph.traversal());
    probe.stands_for(body.len());
    let too_deep = traversal.is_none_or(|it| it.depth > 64);
    let too_much = traversal.is_none_or(|it| it.words >= graph.words() as u64);
    if too_deep {
        probe.rule("TDBIN-SAFE-DEPTH");
        // Depth is the one hard limit that a small message can pass without another fault.
        probe.rule("TDBIN-WIRE-LIMITS");
    }
    if too_much {
        probe.rule("TDBIN-SAFE-AMPLIFY");
    }
    let verdicts = [
        verify_structure(&body),
        OLDER.verify(&body).map(drop),
        NODE.verify(&body).map(drop),
    ];
    for verdict in verdicts {
        let justified = match verdict.as_ref().map_err(|error| error.code()) {
            Ok(()) => !too_deep && !too_much,
            Err(Code::DepthExceeded) => too_deep,
            Err(Code::AmplificationExceeded) => too_much,
            Err(_) => false,
        };
        assert!(
            justified,
            "{verdict:?} for {traversal:?} in {} words",
            graph.words()
        );
    }
    if !too_deep && !too_much {
        probe.rule("TDBIN-SAFE");
        decodes_within_the_limit(&NODE, &body).expect("a sound graph verifies");
    }
}

/// A few words whose groups and blocks of width 0 claim up to a little over 2^26 values together.
fn counts(u: &mut Unstructured<'_>, probe: &mut Probe) {
    const BUDGET: u64 = 1 << 26;
    let (column, inner): (bool, bool) = (u.any(), u.any());
    let each_row = 1 + u64::from(column) + u64::from(inner);
    let rows =
        u.pick(&[1, 100, BUDGET / 3, BUDGET / 2, BUDGET - 1, (1 << 29) - 1]) - u.below(2) as u64;
    let loose = match u.below(3) {
        0 => 1,
        1 => u.any::<u32>().max(1).into(),
        _ => (BUDGET + 1)
            .saturating_sub(rows * each_row + u.below(3) as u64)
            .max(1),
    };
    let group = |offset, pointers| {
        Pointer::Struct {
            offset,
            size: Size::new(1, pointers),
        }
        .to_word()
    };
    let block = |offset| {
        Pointer::List {
            offset,
            element: Element::Byte,
            count: 21,
        }
        .to_word()
    };
    let root = Pointer::Struct {
        offset: 0,
        size: Size::new(0, 2),
    }
    .to_word();
    let columns = [
        block(1) * u64::from(column && rows > 0),
        group(3, 0) * u64::from(inner),
    ];
    let words = [
        &[root, block(1), group(3, 2), loose, 0, 0, rows][..],
        &columns,
        &[rows, 0, 0, rows],
    ]
    .concat();
    let body: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();

    probe.rule("TDBIN-COL-SAFE");
    let total = loose + rows * each_row;
    let expected = if total > BUDGET {
        Err(Code::AmplificationExceeded)
    } else {
        Ok(())
    };
    let verdict = decodes_within_the_limit(&TABLE, &body).map_err(|error| error.code());
    assert_eq!(verdict, expected, "for {total} rows and values");
}

/// Fails only if the body does not verify.
fn decodes_within_the_limit(codec: &Codec, body: &[u8]) -> Result<()> {
    let verified = codec.verify(body)?;
    match verified.decode(TIGHT.memory) {
        Ok(value) => laws::size_was_foreseen(&value, &verified),
        Err(error) => assert!(is_limit(&error), "a sound message was refused: {error}"),
    }
    Ok(())
}
