//! Spells a design as `.td` text, in any of the ways that leave its layout alone.

use arbitrary::Unstructured;

use super::design::{Declaration, Design, Type};
use wireproof_core::fuzz::Choose;

/// The name of every generated schema's root.
pub const ROOT: &str = "Root";

const FUNCTIONS: &str =
    "function find<T> { (key: T) -> Root   async (key: T, limit: Int) -> Unit }";

/// The text of a schema.
#[derive(Clone, Debug)]
pub struct Source {
    /// The `.td` text.
    pub source: String,
    /// The rules that its spelling involves, beyond those of any schema.
    pub rules: Vec<&'static str>,
}

impl Design {
    /// Spells the declarations that the root reaches. With no entropy the text is as plain as can
    /// be; otherwise names, order, separators, aliases and generics vary, and the layout does not.
    pub fn spell(&self, u: &mut Unstructured<'_>) -> Source {
        let style = u.pick(&[Style::PLAIN, Style::PLAIN, Style::LINES, Style::ODD]);
        let mut speller = Speller {
            style,
            lines: Vec::new(),
            rules: Vec::new(),
        };
        for index in self.reached() {
            speller.declaration(u, index, &self.declarations[index]);
        }
        let Speller {
            mut lines,
            mut rules,
            ..
        } = speller;
        if u.once_in(4) {
            lines.reverse();
        }
        if u.once_in(16) {
            lines.insert(0, "typeDiagram # type Root { hidden: Int }".to_owned());
            lines.push(FUNCTIONS.to_owned());
        }
        rules.sort_unstable();
        rules.dedup();
        Source {
            source: lines.join("\n") + "\n",
            rules,
        }
    }
}

#[derive(Clone, Copy)]
struct Style {
    type_prefix: &'static str,
    field_prefix: &'static str,
    separator: &'static str,
    /// Whether aliases, generics and pinned numbers may appear.
    indirect: bool,
}

impl Style {
    const PLAIN: Self = Self {
        type_prefix: "T",
        field_prefix: "f",
        separator: ", ",
        indirect: false,
    };
    const LINES: Self = Self {
        separator: "\n  ",
        indirect: true,
        ..Self::PLAIN
    };
    const ODD: Self = Self {
        type_prefix: "Kind_",
        field_prefix: "_x",
        separator: ", # note\n\t",
        indirect: true,
    };
}

struct Speller {
    style: Style,
    lines: Vec<String>,
    rules: Vec<&'static str>,
}

impl Speller {
    fn name(&self, index: usize) -> String {
        if index == 0 {
            ROOT.to_owned()
        } else {
            format!("{}{index}", self.style.type_prefix)
        }
    }

    fn plain(&self, ty: &Type) -> String {
        match ty {
            Type::BuiltIn(name) => (*name).to_owned(),
            Type::List(inner) => format!("List<{}>", self.plain(inner)),
            Type::Option(inner) => format!("Option<{}>", self.plain(inner)),
            Type::Declared(index) => self.name(*index),
        }
    }

    fn type_name(&mut self, u: &mut Unstructured<'_>, ty: &Type) -> String {
        let alias = format!("Alias{}", self.lines.len());
        let (line, name) = match ty {
            _ if !(self.style.indirect && u.once_in(5)) => return self.plain(ty),
            Type::List(inner) => (
                format!("alias {alias}<E> = List<E>"),
                format!("{alias}<{}>", self.plain(inner)),
            ),
            _ => (format!("alias {alias} = {}", self.plain(ty)), alias),
        };
        self.lines.push(line);
        self.rules.push("TDBIN-SCHEMA-ALIAS");
        name
    }

    fn declaration(&mut self, u: &mut Unstructured<'_>, index: usize, declaration: &Declaration) {
        let Style {
            field_prefix,
            separator,
            indirect,
            ..
        } = self.style;
        // An alias names the instance, and an alias may not lead back to itself.
        let argument = declaration
            .variants
            .iter()
            .flatten()
            .find(|ty| ty.declared().is_none());
        let argument = argument.filter(|_| indirect && u.once_in(3));
        let mut variants = Vec::new();
        for (ordinal, fields) in declaration.variants.iter().enumerate() {
            let named = !declaration.union || (!fields.is_empty() && u.once_in(2));
            let mut spelled = Vec::new();
            for (position, ty) in fields.iter().enumerate() {
                let ty = if Some(ty) == argument {
                    "P".to_owned()
                } else {
                    self.type_name(u, ty)
                };
                spelled.push(if named {
                    format!("{field_prefix}{position}: {ty}")
                } else {
                    ty
                });
            }
            variants.push(match spelled[..] {
                _ if !declaration.union => spelled.join(separator),
                [] if indirect && ordinal == 1 => "V1 = -1_000".to_owned(),
                [] => format!("V{ordinal}"),
                _ if named => format!("V{ordinal} {{ {} }}", spelled.join(separator)),
                _ => format!("V{ordinal}({})", spelled.join(", ")),
            });
        }
        let mut name = self.name(index);
        if let Some(argument) = argument {
            self.lines.push(format!(
                "alias {name} = Generic{index}<{}>",
                self.plain(argument)
            ));
            self.rules
                .extend(["TDBIN-SCHEMA-MONO", "TDBIN-SCHEMA-ALIAS"]);
            name = format!("Generic{index}<P>");
        }
        let keyword = if declaration.union { "union" } else { "type" };
        self.lines.push(format!(
            "{keyword} {name} {{ {} }}",
            variants.join(separator)
        ));
    }
}
