//! A generated TSVZ story as a case.

use crate::record::Dialect;
use crate::scenario::{Cell, Expect, Feature, File, FileSpec, Pattern, Scenario, Status, Step};
use arbitrary::Unstructured;
use wireproof_vectors::{Body, Case, Class, Format};

use crate::generators::{Operation, Part, Scope, Story};
use wireproof_core::fuzz::Options;

pub(crate) fn case(u: &mut Unstructured<'_>, options: &Options) -> Case {
    let scope = Scope {
        draft: options.draft,
        is_reference: false,
        features: Feature::ALL
            .iter()
            .filter(|(_, name)| options.offers(name))
            .map(|&(feature, _)| feature)
            .collect(),
        is_library: options.adapter,
    };
    let story = Story::new(u, &scope);
    let mut files: std::collections::BTreeMap<String, File> = story
        .parts
        .iter()
        .map(|part| (part.name.clone(), file(part)))
        .collect();
    let algorithms = scope.features.iter().filter(|feature| {
        story
            .parts
            .iter()
            .any(|part| names_algorithm(part, **feature))
    });
    let scenario = Scenario {
        log: files.remove(&story.store),
        files,
        store: Some(story.store),
        draft: options.draft,
        needs: algorithms.copied().collect(),
        families: Some(Vec::new()),
        steps: story
            .operations
            .iter()
            .map(|operation| step(operation, story.dialect))
            .collect(),
        expect: story.rows.map(Expect::rows).unwrap_or_default(),
        ..Scenario::default()
    };
    let class = if scenario.steps.is_empty() {
        Class::Reader
    } else {
        Class::Writer
    };
    let why = "Replaying the log and each write by Appendix B gives these rows.";
    Case::generated(
        Format::Tsvz,
        class,
        &story.rules,
        why,
        Body::Own(std::sync::Arc::new(scenario)),
    )
}

fn names_algorithm(part: &Part, feature: Feature) -> bool {
    String::from_utf8_lossy(&part.members.concat())
        .contains(&format!("#_checksum_{}_#", feature.name()))
}

fn file(part: &Part) -> File {
    match &part.members[..] {
        [only] => only.as_slice().into(),
        several => File::Table(FileSpec {
            members: Some(
                several
                    .iter()
                    .map(|member| member.as_slice().into())
                    .collect(),
            ),
            ..FileSpec::default()
        }),
    }
}

fn step(operation: &Operation, dialect: Dialect) -> Step {
    let mut expect = if operation.rows.is_empty() {
        Expect::default()
    } else {
        Expect::rows(&operation.rows)
    };
    expect.status = (operation.statuses != [0]).then(|| Status::OneOf(operation.statuses.clone()));
    if operation.words[0] == b"verify" {
        // Any path to the part will do, and the original draft does not say which line is meant.
        for (cells, row) in expect
            .rows
            .iter_mut()
            .flat_map(std::sync::Arc::make_mut)
            .zip(&operation.rows)
        {
            let text = |index: usize| String::from_utf8_lossy(&row[index]).into_owned();
            cells.splice(
                ..3,
                [
                    Pattern::Path(text(0)),
                    Pattern::Any(true),
                    Pattern::Caseless(text(2)),
                ]
                .map(Cell::Table),
            );
        }
    }
    Step {
        stdin: operation
            .input(dialect)
            .map(|input| input.as_slice().into()),
        expect,
        ..Step::op(operation.words.iter().map(Vec::as_slice))
    }
}
