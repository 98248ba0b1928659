//! Joins the citations in a tree to the rules and their statements.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use wireproof_report::trace::{Broad, Dangling, Elsewhere, Kind, Reference, RuleTrace};
use wireproof_vectors::Format;

use crate::Error;
use crate::config::Config;
use crate::scan::{Citation, File};
use crate::specs::{self, Misquoted, Quoted, Resolution, Resolver, Specifications, UNNAMED};
use crate::syntax::{Document, Quotation, Target};
use crate::text::Fit;

/// What `numbering` calls the numbers that a catalogue's rules have themselves.
const OWN_NUMBERING: &str = "original";

/// Where every citation went. The lists are sorted by path and line.
pub(crate) struct Matrix<'a> {
    specs: &'a Specifications,
    /// By specification.
    pub rules: Vec<Vec<RuleTrace>>,
    pub dangling: Vec<Dangling>,
    pub broad: Vec<Broad>,
    pub elsewhere: Vec<Elsewhere>,
}

struct Resolved<'a> {
    file: &'a File,
    citation: &'a Citation,
    resolution: Resolution,
}

/// A quotation, with the ID that it cites and what the text has of it.
struct LookedUp<'a> {
    quotation: &'a Quotation,
    spec: usize,
    cited: String,
    found: Result<Quoted<'a>, Misquoted>,
}

impl<'a> Resolved<'a> {
    fn quoted(&self, specs: &'a Specifications) -> Option<LookedUp<'a>> {
        let quotation = self.citation.quotation.as_deref();
        let quotation = quotation.filter(|it| !it.words.is_empty())?;
        let (spec, cited) = match &self.resolution {
            &Resolution::Rule(spec, rule) if self.citation.statement.is_none() => {
                (spec, &specs.0[spec].rules[rule].id)
            }
            Resolution::Broad(spec, id) => (*spec, id),
            _ => return None,
        };
        // Without a text, nothing can say what a quotation quotes.
        (!specs.0[spec].sources.texts.is_empty()).then(|| LookedUp {
            quotation,
            spec,
            found: specs.0[spec].find_quotation(&quotation.words, cited),
            cited: cited.clone(),
        })
    }
}

/// `guessed` says that nobody named the specifications, so that the tree may have nothing to do with one.
pub(crate) fn join<'a>(
    specs: &'a Specifications,
    resolver: &mut Resolver,
    config: &Config,
    files: &[File],
    guessed: bool,
) -> Result<Matrix<'a>, Error> {
    let mut resolved = resolve(specs, resolver, config, files)?;
    if choose_numberings(specs, resolver, config, &resolved)? {
        resolved = resolve(specs, resolver, config, files)?;
    }
    put_down_elsewhere(&mut resolved, guessed);
    // Words that a citation makes a statement have to be one before others quote them.
    resolved.sort_by_key(|it| {
        it.citation
            .quotation
            .as_ref()
            .is_none_or(|it| it.states.is_none())
    });
    let mut matrix = Matrix {
        specs,
        rules: specs.0.iter().map(|spec| spec.rules.clone()).collect(),
        dangling: Vec::new(),
        broad: Vec::new(),
        elsewhere: Vec::new(),
    };
    let quoted = Vec::from_par_iter(resolved.par_iter().map(|it| it.quoted(specs)));
    for (resolved, quoted) in resolved.into_iter().zip(quoted) {
        matrix.add(resolved, quoted);
    }
    matrix.dangling.dedup();
    matrix.broad.dedup();
    matrix.elsewhere.dedup();
    Ok(matrix)
}

fn resolve<'a>(
    specs: &Specifications,
    resolver: &Resolver,
    config: &Config,
    files: &'a [File],
) -> Result<Vec<Resolved<'a>>, Error> {
    let mut known = HashMap::new();
    let mut resolved = Vec::new();
    for file in files {
        let usual = setting_document(specs, config, file.spec.as_deref())?;
        for citation in &file.citations {
            let resolutions = known
                .entry((&citation.target, &citation.document, &file.spec))
                .or_insert_with(|| resolver.resolve(&citation.target, &citation.document, &usual));
            resolved.extend(resolutions.iter().cloned().map(|resolution| Resolved {
                file,
                citation,
                resolution,
            }));
        }
    }
    put_down_to_documents(&mut resolved, files);
    Ok(resolved)
}

/// Takes the edition that the settings name or else one that has a number which would dangle.
fn choose_numberings(
    specs: &Specifications,
    resolver: &mut Resolver,
    config: &Config,
    resolved: &[Resolved],
) -> Result<bool, Error> {
    let all = 0..specs.0.len();
    match config.numbering.as_deref() {
        Some(OWN_NUMBERING) => {}
        Some(wanted) => {
            all.clone()
                .for_each(|spec| resolver.choose_numbering(spec, |name, _| name == wanted));
            let built_in = Format::all().iter().any(|&it| {
                wireproof_vectors::Catalogue::builtin(it)
                    .numberings
                    .contains_key(wanted)
            });
            if !built_in && all.clone().all(|spec| resolver.numbering(spec).is_none()) {
                return Err(Error::new(
                    "invalid",
                    &config.file,
                    format!("no catalogue has a numbering called {wanted}"),
                ));
            }
        }
        None => {
            for it in resolved {
                if let Resolution::Unknown { spec, id, .. } = &it.resolution {
                    resolver.choose_numbering(*spec, |_, clauses| clauses.contains_key(id));
                }
            }
        }
    }
    Ok(all
        .into_iter()
        .any(|spec| resolver.numbering(spec).is_some()))
}

/// `research §3.2` is a section of the tree's own `format-research.md`, if that has one of this number.
fn put_down_to_documents(resolved: &mut [Resolved], files: &[File]) {
    let mut by_word: HashMap<String, Vec<&File>> = HashMap::new();
    for file in files.iter().filter(|it| !it.own_clauses.is_empty()) {
        let stem = file.path.trim_end_matches(".md");
        let last_word = stem.rsplit(['/', '-', '_', ' ']).next().unwrap_or(stem);
        by_word
            .entry(last_word.to_lowercase())
            .or_default()
            .push(file);
    }
    for it in resolved {
        let alike = it
            .citation
            .after_word
            .as_ref()
            .and_then(|word| by_word.get(word));
        let has_it = |file: &&&File| match &it.citation.target {
            Target::One(id) | Target::Range(id, _) | Target::Wildcard(id) => {
                file.own_clauses.contains(id)
            }
            Target::Anchor(_) => false,
        };
        if let Some(file) = alike.into_iter().flatten().find(has_it) {
            it.resolution = Resolution::Elsewhere(file.path.clone());
        }
    }
}

/// Finds the clauses without a document's name that belong to no specification here.
fn put_down_elsewhere(resolved: &mut [Resolved], guessed: bool) {
    let in_code = resolved.iter().filter(|it| it.citation.kind != Kind::Doc);
    let implemented: HashSet<usize> = in_code
        .filter_map(|it| match it.resolution {
            Resolution::Rule(spec, _) => Some(spec),
            _ => None,
        })
        .collect();
    for it in resolved {
        let Citation {
            target,
            document,
            kind,
            ..
        } = it.citation;
        let cited = target.to_string();
        if *document != Document::Unnamed || it.file.spec.is_some() || !crate::id::is_clause(&cited)
        {
            continue;
        }
        let (spec, dangles) = match it.resolution {
            Resolution::Rule(spec, _) | Resolution::Broad(spec, _) => (Some(spec), false),
            Resolution::Unknown { spec, .. } => (Some(spec), true),
            Resolution::Ambiguous(..) => (None, true),
            Resolution::Elsewhere(_) => continue,
        };
        let is_idle = guessed && spec.is_some_and(|spec| !implemented.contains(&spec));
        if dangles && it.file.own_clauses.contains(&cited) {
            it.resolution = Resolution::Elsewhere(it.file.path.clone());
        } else if is_idle && (*kind == Kind::Doc || !implemented.is_empty()) {
            it.resolution = Resolution::Elsewhere(UNNAMED.to_owned());
        }
    }
}

impl Matrix<'_> {
    fn name(&self, spec: usize) -> String {
        self.specs.0[spec].sources.name.clone()
    }

    fn dangle(
        &mut self,
        spec: usize,
        id: String,
        at: Reference,
        nearest: Option<String>,
    ) -> &mut Dangling {
        let spec = self.name(spec);
        self.dangling.push(Dangling {
            id,
            spec,
            at,
            quotation: None,
            nearest,
            ambiguous: Vec::new(),
        });
        self.dangling.last_mut().expect("it was just added")
    }

    fn add(
        &mut self,
        Resolved {
            file,
            citation,
            resolution,
        }: Resolved,
        quoted: Option<LookedUp>,
    ) {
        let at = citation.reference(&file.path);
        if let Some(quoted) = quoted {
            return self.quote(quoted, at);
        }
        match resolution {
            Resolution::Rule(spec, rule) => match &citation.statement {
                Some(id) => self.name_statement(spec, rule, id, at),
                None => push_once(&mut self.rules[spec][rule].references, at),
            },
            Resolution::Broad(spec, id) => self.broad.push(Broad {
                id,
                spec: self.name(spec),
                at,
            }),
            Resolution::Unknown { spec, id, nearest } => _ = self.dangle(spec, id, at, nearest),
            Resolution::Ambiguous(specs, id) => {
                let names = specs.iter().map(|&spec| self.name(spec)).collect();
                self.dangle(specs[0], id, at, None).ambiguous = names;
            }
            Resolution::Elsewhere(document) => self.elsewhere.push(Elsewhere {
                document,
                id: citation.target.to_string(),
                at,
            }),
        }
    }

    fn name_statement(&mut self, spec: usize, rule: usize, id: &str, at: Reference) {
        let mut statements = self.rules[spec][rule].statements.iter_mut();
        if let Some(statement) = statements.find(|it| it.id.as_deref() == Some(id)) {
            return statement.references.push(at);
        }
        // The catalogue may have it under a rule whose sentences an edit of the text has changed.
        let catalogue = self.specs.0[spec].sources.catalogue.as_ref();
        if catalogue.is_none_or(|it| it.statement(id).is_none()) {
            let known = self.rules[spec][rule]
                .statements
                .iter()
                .filter_map(|it| it.id.clone());
            let nearest = known.min_by_key(|it| strsim::osa_distance(it, id));
            self.dangle(spec, id.to_owned(), at, nearest);
        }
    }

    fn quote(
        &mut self,
        LookedUp {
            quotation,
            spec,
            cited,
            found,
        }: LookedUp,
        at: Reference,
    ) {
        let at = Reference { quotes: true, ..at };
        let (text, span, fit, rule) = match found {
            Ok(Quoted {
                text,
                span,
                fit,
                rule: Some(rule),
            }) => (text, span, fit, &mut self.rules[spec][rule]),
            Ok(_) => {
                return self.broad.push(Broad {
                    id: cited,
                    spec: self.name(spec),
                    at,
                });
            }
            Err(Misquoted { words, nearest }) => {
                return self.dangle(spec, cited, at, nearest).quotation = Some(words);
            }
        };
        let at = Reference {
            inexact: fit == Fit::OneSlip,
            ..at
        };
        let mut touches = false;
        for statement in &mut rule.statements {
            let Some(source) = statement.source.as_ref().filter(|it| it.path == text.path) else {
                continue;
            };
            let sentence = &source.span;
            if span.end <= sentence.start || sentence.end <= span.start {
                continue;
            }
            let words_before = |offset: usize| {
                text.count_words(sentence.start..offset.clamp(sentence.start, sentence.end))
            };
            let words = words_before(span.start)..words_before(span.end);
            touches |= !words.is_empty();
            if !words.is_empty() && quotation.states.is_none() {
                let words = Some(words).filter(|_| !quotation.is_inline);
                statement.references.push(Reference {
                    words,
                    ..at.clone()
                });
            }
        }
        match quotation.states {
            None => push_once(&mut rule.references, at),
            Some(level) if !touches => {
                let earlier = rule.statements.iter().filter_map(|it| it.source.as_ref());
                let place = earlier
                    .take_while(|it| it.path != text.path || it.span.start < span.start)
                    .count();
                rule.statements
                    .insert(place, specs::statement(text, &span, level));
                rule.level = rule.level.into_iter().chain([level]).min();
            }
            Some(_) => {}
        }
    }
}

fn push_once(references: &mut Vec<Reference>, at: Reference) {
    if references
        .last()
        .is_none_or(|last| (last.line, &last.path) != (at.line, &at.path))
    {
        references.push(at);
    }
}

/// The document that a `spec` setting names. The settings may know more than this run traces.
pub(crate) fn setting_document(
    specs: &Specifications,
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
    match specs.find(name, &config.file) {
        Err(_) if is_known => Ok(Document::Other(name.to_owned())),
        found => found.map(Document::Spec),
    }
}
