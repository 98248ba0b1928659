//! The schema language: `.td` text to declarations.

mod lexer;
mod parser;

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::error::{Code, Error, Position, Result};

pub(crate) use parser::parse_type;

/// The declarations of one `.td` file.
#[derive(Clone, Debug)]
pub struct Schema {
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) bytes: usize,
    by_name: HashMap<String, usize>,
}

impl Schema {
    /// Parses `.td` text. Names are resolved later, and only as far as a root reaches.
    pub fn parse(source: &str) -> Result<Self> {
        let declarations = parser::parse_file(source)?;
        let names = declarations
            .iter()
            .map(|declaration| declaration.name.text.clone());
        let by_name = names.zip(0..).collect();
        Ok(Self {
            declarations,
            bytes: source.len(),
            by_name,
        })
    }

    /// The likely roots: records and unions without parameters that no other declaration names.
    pub fn roots(&self) -> Vec<&str> {
        let mut named = HashSet::new();
        for declaration in &self.declarations {
            let mut pending: Vec<&TypeName> = match &declaration.body {
                Definition::Alias(target) => vec![target],
                Definition::Record(fields) => fields.iter().map(|it| &it.ty).collect(),
                Definition::Union(variants) => variants
                    .iter()
                    .flat_map(|it| &it.fields)
                    .map(|it| &it.ty)
                    .collect(),
            };
            while let Some(TypeName { name, arguments }) = pending.pop() {
                named.extend((name.text != declaration.name.text).then_some(name.text.as_str()));
                pending.extend(arguments);
            }
        }
        self.names().filter(|name| !named.contains(name)).collect()
    }

    /// The records and unions that take no parameters, in the order declared.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declarations
            .iter()
            .filter(|it| it.parameters.is_empty() && !matches!(it.body, Definition::Alias(_)))
            .map(|it| it.name.text.as_str())
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }
}

/// A line and column. Line 0 stands for the root's name, which is not in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    line: u32,
    column: u32,
}

impl Location {
    pub(crate) const ROOT: Self = Self { line: 0, column: 0 };

    pub(crate) fn error(self, code: Code, message: impl fmt::Display) -> Error {
        match self {
            Self { line: 0, .. } => Error::at_path(code, "the root", message),
            Self { line, column } => Error::new(code, Position::Source { line, column }, message),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    /// Each parameter's position.
    pub parameters: HashMap<String, usize>,
    pub body: Definition,
}

#[derive(Clone, Debug)]
pub(crate) enum Definition {
    Alias(TypeName),
    Record(Vec<FieldSyntax>),
    Union(Vec<VariantSyntax>),
}

#[derive(Clone, Debug)]
pub(crate) struct FieldSyntax {
    pub name: Name,
    pub ty: TypeName,
}

#[derive(Clone, Debug)]
pub(crate) struct VariantSyntax {
    pub name: Name,
    pub tuple: bool,
    pub fields: Vec<FieldSyntax>,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeName {
    pub name: Name,
    pub arguments: Vec<TypeName>,
}

impl Declaration {
    /// Whether this only spells out the built-in `Option`, as schemas do for their diagrams.
    pub(crate) fn restates_option(&self) -> bool {
        let Definition::Union(variants) = &self.body else {
            return false;
        };
        let fields = |name| {
            variants
                .iter()
                .find(|it| it.name.text == name)
                .map(|it| &it.fields[..])
        };
        self.name.text == "Option"
            && self.parameters.len() == 1
            && variants.len() == 2
            && matches!(fields("None"), Some([]))
            && matches!(fields("Some"), Some([it]) if self.parameters.contains_key(&it.ty.name.text))
    }
}
