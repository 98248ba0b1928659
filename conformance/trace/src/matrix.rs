//! Joins the mentions in a tree to the rules.

use std::collections::HashMap;

use wireproof_report::trace::{Broad, Dangling, Reference};
use wireproof_vectors::Format;

use crate::Error;
use crate::book::{Book, Meaning, Resolver};
use crate::config::Config;
use crate::scan::File;
use crate::syntax::Document;

/// Where every mention went. The lists are sorted by path and line.
#[derive(Default)]
pub(crate) struct Matrix {
    /// By specification, then by rule.
    pub references: Vec<Vec<Vec<Reference>>>,
    pub dangling: Vec<Dangling>,
    pub broad: Vec<Broad>,
}

pub(crate) fn join(
    book: &Book,
    resolver: &Resolver,
    config: &Config,
    files: &[File],
) -> Result<Matrix, Error> {
    let references = book
        .0
        .iter()
        .map(|volume| vec![Vec::new(); volume.rules.len()])
        .collect();
    let mut matrix = Matrix {
        references,
        ..Matrix::default()
    };
    let name = |spec: usize| book.0[spec].spec.name.clone();
    let mut resolved = HashMap::new();
    for file in files {
        let usual = setting_document(book, config, file.spec.as_deref())?;
        for site in &file.sites {
            let key = (&site.target, site.document, usual);
            let meanings = resolved
                .entry(key)
                .or_insert_with(|| resolver.resolve(&site.target, site.document, usual));
            let reference = || Reference {
                path: file.path.clone(),
                line: site.line,
                kind: site.kind,
                text: site.text.clone(),
                case: site.case.clone(),
                context: None,
            };
            for meaning in meanings.iter() {
                match meaning {
                    &Meaning::Rule(spec, rule) => {
                        let known = &mut matrix.references[spec][rule];
                        if known
                            .last()
                            .is_none_or(|last| last.line != site.line || last.path != file.path)
                        {
                            known.push(reference());
                        }
                    }
                    Meaning::Broad(spec, id) => matrix.broad.push(Broad {
                        id: id.clone(),
                        spec: name(*spec),
                        at: reference(),
                    }),
                    Meaning::Unknown { spec, id, nearest } => matrix.dangling.push(Dangling {
                        id: id.clone(),
                        spec: name(*spec),
                        at: reference(),
                        nearest: nearest.clone(),
                        ambiguous: Vec::new(),
                    }),
                    Meaning::Ambiguous(specs, id) => matrix.dangling.push(Dangling {
                        id: id.clone(),
                        spec: name(specs[0]),
                        at: reference(),
                        nearest: None,
                        ambiguous: specs.iter().copied().map(name).collect(),
                    }),
                }
            }
        }
    }
    matrix.dangling.dedup();
    matrix.broad.dedup();
    Ok(matrix)
}

/// The document that a `spec` setting names. The settings may know more than this run traces.
pub(crate) fn setting_document(
    book: &Book,
    config: &Config,
    name: Option<&str>,
) -> Result<Document, Error> {
    let Some(name) = name else {
        return Ok(Document::Unnamed);
    };
    let mut listed = config
        .specs
        .iter()
        .chain(&config.catalogues)
        .flat_map(|path| [path.file_stem(), path.file_name()]);
    let is_known = name.parse::<Format>().is_ok()
        || listed.any(|known| known.is_some_and(|known| known.eq_ignore_ascii_case(name)));
    book.find(name, &config.file)
        .map(Document::Spec)
        .or_else(|error| {
            if is_known {
                Ok(Document::Foreign)
            } else {
                Err(error)
            }
        })
}
