//! Bounds the work of expanding a schema, whose generics and aliases may have no end.

use super::TypeId;
use crate::error::{Code, Error, Result};
use crate::limits::{MAX_TYPE_NESTING, max_expansion_steps};
use crate::syntax::Name;

pub(super) struct ExpansionBudget {
    steps: usize,
    most_steps: usize,
    /// The names being resolved, one inside another.
    depth: u32,
    /// The levels of `<...>` in each type so far.
    nesting: Vec<u32>,
}

impl ExpansionBudget {
    pub fn new(source_bytes: usize) -> Self {
        Self {
            steps: 0,
            most_steps: max_expansion_steps(source_bytes),
            depth: 0,
            nesting: Vec::new(),
        }
    }

    /// Each instance of a generic copies its names, so long ones cost extra.
    pub fn copy(&mut self, name: &Name) {
        self.steps += name.text.len() / 64;
    }

    /// Counts a type name or a variant.
    pub fn step(&mut self, name: &Name) -> Result<()> {
        self.copy(name);
        self.steps += 1;
        within(self.steps <= self.most_steps, name)
    }

    /// Starts to resolve a type name. An alias costs a level as an argument does.
    pub fn enter(&mut self, name: &Name) -> Result<()> {
        within(self.depth <= 2 * MAX_TYPE_NESTING, name)?;
        self.depth += 1;
        self.step(name)
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Takes note of the type that gets the next ID.
    pub fn add_type(&mut self, name: &Name, arguments: &[TypeId]) -> Result<()> {
        let inner = arguments.iter().map(|it| self.nesting[it.index()] + 1);
        let nesting = inner.max().unwrap_or(0);
        self.nesting.push(nesting);
        within(nesting <= MAX_TYPE_NESTING, name)
    }
}

fn within(bounds: bool, name: &Name) -> Result<()> {
    if bounds { Ok(()) } else { Err(endless(name)) }
}

fn endless(Name { text, location }: &Name) -> Error {
    let message = format_args!(
        "the schema expands without end at `{text}`, or past {MAX_TYPE_NESTING} levels, \
         or to far more than its own size"
    );
    location.error(Code::EndlessSchema, message)
}
