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
    text.definitions
        .iter()
        .map(|definition| (definition.id.as_str(), definition.level()))
        .collect()
}

fn strays(text: &Text) -> Vec<(usize, &str)> {
    text.strays
        .iter()
        .map(|span| (text.line(span.start), &text.source[span.clone()]))
        .collect()
}

fn digests(path: &str, source: &str) -> Vec<(String, String)> {
    let text = Text::by_ids(path, source);
    Vec::from_iter(text.digests().map(|(it, digest)| (it.id.clone(), digest)))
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
            text.definitions[0].supplement,
            text.definitions[1].supplement,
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
                .definitions
                .into_iter()
                .map(|definition| definition.id),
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
            .map(|&(definition, offset)| (definition, text.line(offset)))
            .collect::<Vec<_>>(),
        [(0, 5)]
    );
}

#[test]
fn titles_stand_in_for_ids() {
    let source = "Jar 1\n\nThe lid\n\nIt turns.\n\nHistory\n\nOld.\n";
    let text = Text::by_ids("a.txt", source).by_titles(&["The Lid", "Label"]);
    assert_eq!(outline(&text), [("The Lid", None)]);
    let stretches = text.definitions[0].stretches(&text);
    assert_eq!(
        Vec::from_iter(stretches.into_iter().map(|it| text.one_line(it))),
        ["The lid It turns."]
    );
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
        source in r"(\n|\n\n|# |- |•|```|    |> |===|<!--|\[A-[AB]\]|[12]\.[12] |§|MUST|Word|RFC: 1\n|\[Page 1\]|\f|\*\*|`|&amp;|\||<b>|\. |\PC){0,50}",
        path in r"a\.(md|txt)",
    ) {
        let text = Text::by_ids(&path, &source);
        prop_assert!(text.passages.iter().all(|(span, _)| text.source.get(span.clone()).is_some()));
        for (span, _) in text.definitions.iter().flat_map(|it| &it.statements) {
            prop_assert!(!text.one_line(span.clone()).is_empty());
        }
        prop_assert!(text.passages.is_sorted_by_key(|(span, _)| span.start));
    }
}

#[test]
fn markdown_may_have_front_matter_numbered_lists_and_any_line_end() {
    let source = "---\nlayout: page\n---\n\n# Jar\n\n1. [JAR-LID] It MUST fit.\n2. **[JAR-LABEL]** It MAY stick.\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let text = Text::by_ids("jar.md", &source.replace('\n', line_end));
        let rules = Vec::from_iter(
            text.definitions
                .iter()
                .map(|definition| (&*definition.id, definition.level())),
        );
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

fn statements(path: &str, source: &str) -> Vec<String> {
    let text = Text::by_ids(path, source);
    let of = |it: &Definition| {
        let line = |(span, level): &(Range<usize>, Level)| {
            format!("{} {level}: {}", it.id, text.one_line(span.clone()))
        };
        Vec::from_iter(it.statements.iter().map(line))
    };
    text.definitions.iter().flat_map(of).collect()
}

#[test]
fn each_sentence_with_a_requirement_word_is_a_statement() {
    let source = "## 1.1 Lids\n\nA lid **MUST** fit, e.g. on a 0.5 l jar. It is round. It MAY\nshine and SHOULD NOT rust.\n\n\
                  - the seal is OPTIONAL\n- it has a REQUIRED hinge\n\n| Size | Rule |\n|---|---|\n| S | MAY stack |\n| L | MUST stand |\n\n\
                  The word \"MUST\" is strong, and this was a SHOULD.\n\n```\nMUST\n```\n";
    let expected = [
        "§1.1 must: A lid MUST fit, e.g. on a 0.5 l jar.",
        "§1.1 should: It MAY shine and SHOULD NOT rust.",
        "§1.1 may: the seal is OPTIONAL",
        "§1.1 must: it has a REQUIRED hinge",
        "§1.1 may: S MAY stack",
        "§1.1 must: L MUST stand",
    ];
    assert_eq!(statements("a.md", source), expected);
}

const PAGED: &str = "\
Jar Working Group                                              A. Writer
Request for Comments: 9999                                  January 2000

                                  Jars

Table of Contents

   1. Lids ............................................................2
      1.1. Fit ........................................................2
   2. Labels ..........................................................3

1.  Lids

1.1.  Fit

   Lids come in sizes.

                       Figure 1: A Lid

   A lid that is taken from one jar and then put on another one MUST

Writer                  Standards Track                         [Page 1]
\x0c
RFC 9999                     Jars                           January 2000

   still fit.  To try it:

   1.  Lift it.

   2.  Turn it, as in Section
       1.1.  It MAY squeak.

2.  Labels

                       Table 1: Sizes

   A label SHOULD stick.

Appendix A.  Urns

   An urn MAY leak.

Author's Address

   Letters MAY be sent.
";

#[test]
fn contents_captions_and_pages_neither_open_nor_end_a_clause() {
    let expected = [
        "§1.1 must: A lid that is taken from one jar and then put on another one MUST still fit.",
        "§1.1 may: It MAY squeak.",
        "§2 should: A label SHOULD stick.",
        "§A may: An urn MAY leak.",
    ];
    assert_eq!(statements("jars.txt", PAGED), expected);
    let text = Text::by_ids("jars.txt", PAGED);
    assert_eq!(
        (text.title.as_str(), text.publication.as_deref()),
        ("Jars", Some("rfc9999"))
    );
    assert_eq!(
        (
            text.definitions.len(),
            text.repeats.len(),
            text.faults.len()
        ),
        (4, 0, 0)
    );
    assert_eq!(text.steps(&text.definitions[1]), 2);
}

#[test]
fn without_front_matter_too_a_clause_goes_on_past_a_page_or_a_caption() {
    for between in [
        "Writer                  Standards Track                  [Page 1]\n\x0c\nRFC 9999                     Jars                     January 2000",
        "                       Figure 1: A Lid",
        "                       Table 1: Sizes",
    ] {
        let source = format!(
            "1.  Lids\n\n1.1.  Fit\n\n   Lids come in sizes.\n\n{between}\n\n   A lid MUST fit.\n"
        );
        assert_eq!(statements("a.txt", &source), ["§1.1 must: A lid MUST fit."]);
    }
}

#[test]
fn markup_is_no_change_of_words() {
    let plain = digests(
        "a.txt",
        "[JAR-LID] Lids\n\n• A lid MUST be 64 wide & see [JAR-RIM].\n",
    );
    for marked in [
        "## [JAR-LID] Lids\n\n- A lid MUST be **64** `wide` &amp; see `[JAR-RIM]`.\n",
        "### **[JAR-LID]** _Lids_\n\n> A [lid](lids.md) <b>MUST</b> be 64\n> wide & see \\[JAR-RIM\\].\n",
    ] {
        assert_eq!(digests("a.md", marked), plain, "in {marked}");
        assert_ne!(digests("a.md", &marked.replace("64", "65")), plain);
    }
}

#[test]
fn a_heading_may_hold_two_ids_or_one_in_a_code_span() {
    let source = "## [A-ONE] / [A-TWO] Both\n\nx\n\n## [A-THREE, A-FOUR]\n\n## Fifth `A-FIVE`\n\n## `[A-SIX]`\n\n## `UTF-8`\n";
    let text = Text::by_ids("a.md", source);
    let ids = Vec::from_iter(outline(&text).into_iter().map(|(id, _)| id));
    assert_eq!(
        ids,
        ["A-ONE", "A-TWO", "A-THREE", "A-FOUR", "A-FIVE", "A-SIX"]
    );
}

#[test]
fn what_would_lose_a_rule_is_a_fault() {
    for (source, expected) in [
        ("## [A-ONE]\n\n```\nx\n\n## [A-TWO]\n", "unclosed-fence 3"),
        (
            "## [A-ONE]\n\n```\nx\n\n## [A-TWO]\n\n```c\ny\n```\n",
            "unclosed-fence 3",
        ),
        ("## 1.1 One\n\n## 1.3 Three\n", "numbering-gap 3"),
        ("## 1.1 One\n\n##1.2 Two\n", "near-opening 3"),
        ("## [A-ONE]\n\n## [A-TWO Lids\n", "near-opening 3"),
        ("## [A-ONE]\n\n## [a-two]\n", "near-opening 3"),
    ] {
        let text = Text::by_ids("a.md", source);
        let faults = text
            .faults
            .iter()
            .map(|it| format!("{} {}", it.fault, text.line(it.offset)));
        assert_eq!(Vec::from_iter(faults), [expected], "in {source}");
    }
}

#[test]
fn a_quotation_may_differ_in_wrapping_markup_and_one_harmless_character() {
    let text = Text::by_ids(
        "a.md",
        "## 1.1 Lids\n\nA lid, when it is put on a jar of glass, **MUST** be\n640 wide, or 0x00a0.\n",
    );
    let fit = |words: &str| {
        [Fit::Exact, Fit::OneSlip]
            .into_iter()
            .position(|fit| text.find(words, &(0..text.source.len()), fit).is_some())
    };
    assert_eq!(fit("a jar of glass, MUST be 640 wide"), Some(0));
    assert_eq!(fit("640 wide, or 0x0a0."), Some(1));
    assert_eq!(fit("a jar of glass MUST be 640 wide"), Some(1));
    for changed in [
        "MUST be 64",
        "A lid, when it is put on a jar of glass, MUST be 641 wide",
        "MUST NOT be 640",
        "MAY be 640",
    ] {
        assert_eq!(fit(changed), None, "{changed}");
    }
}
