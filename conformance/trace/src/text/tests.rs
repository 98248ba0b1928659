use proptest::prelude::*;

use super::*;

const TAGGED: &str = "Kettle format

All statements marked MUST are normative. A kettle SHOULD be boiled.

[KET-LID] Lids

[KET-LID-SHUT]

A lid MUST be shut, and a spare MAY be kept. See the rule on well-known spouts,
[KET-SPOUT] Spouts have their own.

[KET-SPOUT] does not apply to lids.

1. Lift it.
2. Pour.

[KET-SPOUT] Spouts

Any spout (straight + curved) SHOULD NOT drip.

Closing remarks

Owners MAY descale.

[KET-LATER] Reserved

• [KET-LATER-WHISTLE] — a whistle.
• [KET-SPOUT] — is not reserved.
";

const NUMBERED: &str = "# Urn

## 1. Terms

The key words **MUST** and **MAY** are as in RFC 2119.

## 2. Filling

2.1 An urn **MUST** hold water. It holds at least
2.5 litres.

   1. Open the tap
   2. Wait

```
2.2 This MUST be an example.
```

2.10 **Taps.** A tap SHOULD shine.

### 2.11 Lids

#### Example

A lid MAY rattle.

## Appendix A

Urns MUST be pretty.
";

fn outline(text: &Text) -> Vec<(&str, Option<Level>)> {
    text.units
        .iter()
        .map(|unit| (unit.id.as_str(), unit.level))
        .collect()
}

fn strays(text: &Text) -> Vec<(usize, &str)> {
    text.strays
        .iter()
        .map(|span| (text.line(span.start), &text.source[span.clone()]))
        .collect()
}

fn digests(path: &str, source: &str) -> Vec<(String, String)> {
    Text::by_ids(path, source)
        .units
        .iter()
        .map(|unit| (unit.id.clone(), unit.digest()))
        .collect()
}

#[test]
fn tags_in_plain_text() {
    let text = Text::by_ids("kettle.txt", TAGGED);
    let expected = [
        ("KET-LID", None),
        ("KET-LID-SHUT", Some(Level::Must)),
        ("KET-SPOUT", Some(Level::Should)),
        ("KET-LATER", None),
        ("KET-LATER-WHISTLE", None),
    ];
    assert_eq!(outline(&text), expected);
    assert_eq!(strays(&text), [(3, "SHOULD"), (23, "MAY")]);
    assert!(text.repeats.is_empty());
}

#[test]
fn clauses_in_markdown() {
    let text = Text::by_ids("urn.md", NUMBERED);
    let expected = [
        ("§1", None),
        ("§2", None),
        ("§2.1", Some(Level::Must)),
        ("§2.10", Some(Level::Should)),
        ("§2.11", Some(Level::May)),
    ];
    assert_eq!(outline(&text), expected);
    assert_eq!(strays(&text), [(29, "MUST")]);
}

#[test]
fn rules_without_blank_lines_between_them() {
    let numbered = Text::by_ids(
        "a.txt",
        "1. Scope\n1.1 It MUST run.\n1.2 It MAY\nstop.\n2. More\n2.1 It SHOULD rest.\n",
    );
    let expected = [
        ("§1", None),
        ("§1.1", Some(Level::Must)),
        ("§1.2", Some(Level::May)),
        ("§2", None),
        ("§2.1", Some(Level::Should)),
    ];
    assert_eq!(outline(&numbered), expected);
    let tagged = Text::by_ids(
        "a.txt",
        "[A-ONE] One\nIt MUST run.\n[A-TWO]\nIt MAY stop.\n",
    );
    assert_eq!(
        outline(&tagged),
        [("A-ONE", Some(Level::Must)), ("A-TWO", Some(Level::May))]
    );
}

#[test]
fn a_heading_may_define_a_tag_at_its_end_or_only_add_to_one() {
    let text = Text::by_ids(
        "a.md",
        "## 1. Size [A-SIZE]\n\nx\n\n## Figures, for [A-SIZE] and [A-AGE]\n\nIt MUST fit.\n",
    );
    assert_eq!(
        outline(&text),
        [("A-SIZE", Some(Level::Must)), ("A-AGE", Some(Level::Must))]
    );
    assert_eq!(
        (
            text.units[0].supplement,
            text.units[1].supplement,
            text.repeats.len()
        ),
        (false, true, 0)
    );
}

#[test]
fn steps_and_contents_are_not_sections() {
    let ids = |path, source| {
        Vec::from_iter(
            Text::by_ids(path, source)
                .units
                .into_iter()
                .map(|unit| unit.id),
        )
    };
    assert_eq!(
        ids(
            "a.txt",
            "1. Use\n\n1.1 Do this:\n\n1. Open it\n2. Wait\n\n2. Care\n"
        ),
        ["§1", "§1.1", "§2"]
    );
    assert!(
        Text::by_ids(
            "a.txt",
            "1. Use\n\n1.1 Do:\n\n1. Open it\n2. Wait\n\n2. Care\n"
        )
        .repeats
        .is_empty()
    );
    assert!(
        Text::by_ids("a.md", "1. Use\n2. Care\n\n## 1. Use\n\n## 2. Care\n")
            .repeats
            .is_empty()
    );
}

#[test]
fn a_second_definition_is_a_repeat() {
    let text = Text::by_ids("a.md", "## [A-ONE]\n\nx\n\n## [A-ONE] Again\n");
    assert_eq!(
        text.repeats
            .iter()
            .map(|&(unit, offset)| (unit, text.line(offset)))
            .collect::<Vec<_>>(),
        [(0, 5)]
    );
}

#[test]
fn titles_stand_in_for_ids() {
    let text = Text::by_titles(
        "a.txt",
        "Jar 1\n\nThe lid\n\nIt turns.\n\nHistory\n\nOld.\n",
        &["The Lid", "Label"],
    );
    assert_eq!(outline(&text), [("The Lid", None)]);
    assert_eq!(text.units[0].words, "The lid\n\nIt turns.\n\n");
}

#[test]
fn an_edit_changes_only_its_own_digest() {
    let (before, after) = (
        digests("urn.md", NUMBERED),
        digests("urn.md", &NUMBERED.replace("2.5", "2.6")),
    );
    let changed: Vec<&str> = before
        .iter()
        .zip(&after)
        .filter(|(a, b)| a != b)
        .map(|(a, _)| a.0.as_str())
        .collect();
    assert_eq!(changed, ["§2.1"]);
}

fn rewrap(source: &str, width: usize) -> String {
    let wrap = |paragraph: &str| {
        let (mut wrapped, mut column) = (String::new(), 0);
        for word in paragraph.split_whitespace() {
            let breaks = column > 0 && column + word.len() > width;
            wrapped.extend([if breaks { "\r\n" } else { " " }, word]);
            column = if breaks { 0 } else { column } + word.len() + 1;
        }
        wrapped
            .trim_start()
            .replace("well-", "well-\n")
            .replace("LATER-", "LATER-\n")
    };
    source
        .split("\n\n")
        .map(wrap)
        .collect::<Vec<_>>()
        .join("\r\n\r\n")
}

#[test]
fn rewrapping_is_no_change() {
    for width in 19..120 {
        assert_eq!(
            digests("a.txt", &format!("\u{feff}{}", rewrap(TAGGED, width))),
            digests("a.txt", TAGGED),
            "at {width}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_cut_into_passages_in_order(
        source in r"(\n|\n\n|# |- |•|```|    |> |===|<!--|\[A-[AB]\]|[12]\.[12] |§|MUST|Word|\. |\PC){0,50}",
        path in r"a\.(md|txt)",
    ) {
        let text = Text::by_ids(&path, &source);
        prop_assert!(text.passages.iter().all(|(span, _)| text.source.get(span.clone()).is_some()));
        prop_assert!(text.passages.is_sorted_by_key(|(span, _)| span.start));
    }
}

#[test]
fn markdown_may_have_front_matter_numbered_lists_and_any_line_end() {
    let source = "---\nlayout: page\n---\n\n# Jar\n\n1. [JAR-LID] It MUST fit.\n2. **[JAR-LABEL]** It MAY stick.\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let text = Text::by_ids("jar.md", &source.replace('\n', line_end));
        let rules = Vec::from_iter(text.units.iter().map(|unit| (&*unit.id, unit.level)));
        assert_eq!(text.title, "Jar");
        assert_eq!(
            rules,
            [
                ("JAR-LID", Some(Level::Must)),
                ("JAR-LABEL", Some(Level::May))
            ]
        );
    }
}
