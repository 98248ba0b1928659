//! The schema language.

use wireproof_tdbin::{Code, Codec, Layout, Position};

use crate::rows;

#[track_caller]
fn refused(source: &str, code: Code, line: u32, column: u32) {
    let error = Codec::new(source, "R", Layout::Rows).unwrap_err();
    assert_eq!(
        (error.code(), error.position()),
        (code, &Position::Source { line, column }),
        "{error}"
    );
}

const EVERYTHING: &str = "typeDiagram # a comment
type R { span: Span<Sku>, type: Status
  pay: Payment, }
alias Sku = String
type Span<T> { from: T, to: T }
union Status { Open, Held = 7, Lost = -1_000 }
union Payment {
  Cash
  Split(Payment, Payment)
}
type Unreached { m: Map<String, Any> }
async function audit<T>(item: T) -> Unit
function find { (sku: Sku) -> Status   async (sku: Sku, limit: Int) -> Status }
";

#[test]
fn names_aliases_and_formatting_leave_the_layout_alone() {
    let plain = "type R { a: S, b: E, c: U } type S { a: String, b: String } union E { A, B, C } union U { A, B(U, U) }";
    assert_eq!(rows(EVERYTHING).manifest(), rows(plain).manifest());
    let saved_on_windows = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"));
    assert_eq!(rows(&saved_on_windows).hash(), rows(plain).hash());
}

#[test]
fn a_declared_name_hides_a_built_in_unless_it_restates_option() {
    assert_eq!(
        rows("alias Uuid = String type R { a: Uuid }").hash(),
        rows("type R { a: String }").hash()
    );
    let restated = "union Option<T> { Some { value: T }, None } type R { a: Option<Int> }";
    assert_eq!(
        rows(restated).hash(),
        rows("type R { a: Option<Int> }").hash()
    );
}

#[test]
fn errors_point_at_line_and_column() {
    refused("type R {\r\n  a: Int b: Int }", Code::SchemaSyntax, 2, 10);
    refused("type R { é: Int }", Code::SchemaSyntax, 1, 10);
    refused("type R { a: Int,", Code::SchemaSyntax, 1, 17);
    refused("type R { a: Int, a: Int }", Code::DuplicateName, 1, 18);
    refused("type R { a: List }", Code::WrongArity, 1, 13);
    refused("type R { a: List<Any> }", Code::NoWireForm, 1, 18);
    refused("type R { a: U }\nunion U {}", Code::NoWireForm, 2, 7);
}

#[test]
fn a_root_may_have_arguments_and_must_be_a_struct() {
    let root = |name| {
        Codec::new(EVERYTHING, name, Layout::Rows)
            .map(drop)
            .map_err(|it| it.code())
    };
    assert_eq!(root("Span<List<Int>>"), Ok(()));
    assert_eq!(root("Sku"), Err(Code::NoWireForm));
    assert_eq!(root("Nothing"), Err(Code::NoWireForm));
}

#[test]
fn schemas_that_expand_without_end_are_refused() {
    let doubling: String = (0..60)
        .map(|n| format!("alias A{n}<T> = P<A{0}<T>, A{0}<T>>\n", n + 1))
        .collect();
    for source in [
        "alias R = R".to_owned(),
        "alias A = List<A> type R { a: A }".to_owned(),
        "type G<T> { g: G<List<T>> } type R { g: G<Int> }".to_owned(),
        "type P<A, B> {} type G<T> { a: G<P<T, T>>, b: G<List<T>> } type R { g: G<Int> }"
            .to_owned(),
        format!("{doubling} alias A60<T> = T type P<A, B> {{}} type R {{ a: A0<Int> }}"),
        format!("type R {{ a: {}", "List<".repeat(100_000)),
    ] {
        assert_eq!(
            Codec::new(&source, "R", Layout::Rows).unwrap_err().code(),
            Code::EndlessSchema
        );
    }
}

#[test]
fn variants_are_limited_by_where_their_ordinals_go() {
    let outcome = |count: usize, payload: &str, field: &str, layout| {
        let variants: String = (1..count).map(|n| format!("V{n},")).collect();
        let source = format!("union U {{ {variants} Last{payload} }} type R {{ u: {field} }}");
        Codec::new(&source, "R", layout)
            .map(drop)
            .map_err(|it| it.rule())
    };
    assert_eq!(
        outcome(65_537, "", "U", Layout::Rows),
        Err(Some("TDBIN-WIRE-LIMITS"))
    );
    assert_eq!(outcome(256, "", "List<U>", Layout::Rows), Ok(()));
    assert_eq!(
        outcome(257, "", "List<U>", Layout::Rows),
        Err(Some("TDBIN-LIST-ELEM"))
    );
    assert_eq!(outcome(257, "(Int)", "List<U>", Layout::Rows), Ok(()));
    assert_eq!(
        outcome(257, "(Int)", "List<U>", Layout::Columns),
        Err(Some("TDBIN-COL-UNION"))
    );
}

#[test]
fn untagged_unions_and_target_annotations_change_nothing() {
    let plain = "union U { N(Int), S(String) } alias A = U type R { untagged: A }";
    let marked = "@targets(rust, go)\n@skipTargets(python,)\nuntagged union U { N(Int), S(String) }
        @targets() alias A = U
        @skipTargets(go) type R { untagged: A }
        @targets(rust) async function f(a: A) -> Unit";
    assert_eq!(rows(marked).manifest(), rows(plain).manifest());
    refused("untagged type R {}", Code::SchemaSyntax, 1, 10);
    refused("@target(rust) type R {}", Code::SchemaSyntax, 1, 2);
    refused("type R {} @targets(rust)", Code::SchemaSyntax, 1, 25);
}
