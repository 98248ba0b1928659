//! A recursive-descent parser for the schema language.

use std::collections::{HashMap, HashSet};

use super::lexer::{Lexer, Token};
use super::{Declaration, Definition, FieldSyntax, Location, Name, TypeName, VariantSyntax};
use crate::error::{Code, Error, Result};
use crate::limits::MAX_TYPE_NESTING;

pub(super) fn parse_file(source: &str) -> Result<Vec<Declaration>> {
    let mut parser = Parser(Lexer::new(source, Location { line: 1, column: 1 })?);
    parser.eat(Token::Name("typeDiagram"))?;
    let mut declarations = Vec::new();
    while parser.0.token != Token::End {
        declarations.extend(parser.declaration()?);
    }
    all_distinct(declarations.iter().map(|it| &it.name), "type")?;
    Ok(declarations)
}

/// Parses a root's name, such as `Order` or `Pair<Int, String>`.
pub(crate) fn parse_type(text: &str) -> Result<TypeName> {
    let mut parser = Parser(Lexer::new(text.trim(), Location::ROOT)?);
    let ty = parser.type_name(0)?;
    parser.expect(Token::End)?;
    Ok(ty)
}

fn all_distinct<'a>(mut names: impl Iterator<Item = &'a Name>, what: &str) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(&name.text)) {
        Some(Name { text, location }) => Err(location.error(
            Code::DuplicateName,
            format_args!("{what} `{text}` is declared twice"),
        )),
        None => Ok(()),
    }
}

struct Parser<'a>(Lexer<'a>);

impl Parser<'_> {
    /// Parses one declaration; a function yields none.
    fn declaration(&mut self) -> Result<Option<Declaration>> {
        while self.eat(Token::Symbol("@"))? {
            self.annotation()?;
        }
        // It changes how generated code writes JSON, and nothing on the wire.
        if self.eat(Token::Name("untagged"))? && self.0.token != Token::Name("union") {
            return Err(self.expected(Token::Name("union")));
        }
        let keyword = match self.0.token {
            Token::Name(keyword @ ("type" | "union" | "alias")) => keyword,
            Token::Name("function" | "async") => return self.function().map(|()| None),
            _ => return Err(self.expected("`type`, `union`, `alias` or `function`")),
        };
        self.0.advance()?;
        let name = self.name()?;
        let parameters = self.parameters()?;
        let body = match keyword {
            "type" => Definition::Record(self.fields("{", "}")?),
            "union" => {
                let variants = self.separated("{", "}", Self::variant)?;
                all_distinct(variants.iter().map(|it| &it.name), "variant")?;
                Definition::Union(variants)
            }
            _ => {
                self.expect(Token::Symbol("="))?;
                Definition::Alias(self.type_name(0)?)
            }
        };
        Ok(Some(Declaration {
            name,
            parameters,
            body,
        }))
    }

    /// Passes over the languages that a declaration is generated for.
    fn annotation(&mut self) -> Result<()> {
        if !self.eat(Token::Name("targets"))? && !self.eat(Token::Name("skipTargets"))? {
            return Err(self.expected("`targets` or `skipTargets`"));
        }
        self.separated("(", ")", Self::name).map(drop)
    }

    fn function(&mut self) -> Result<()> {
        self.eat(Token::Name("async"))?;
        self.expect(Token::Name("function"))?;
        self.name()?;
        self.parameters()?;
        if !self.eat(Token::Symbol("{"))? {
            return self.signature();
        }
        while !self.eat(Token::Symbol("}"))? {
            self.eat(Token::Name("async"))?;
            self.signature()?;
            self.eat(Token::Symbol(","))?;
        }
        Ok(())
    }

    fn signature(&mut self) -> Result<()> {
        self.fields("(", ")")?;
        self.expect(Token::Symbol("->"))?;
        self.type_name(0).map(drop)
    }

    fn parameters(&mut self) -> Result<HashMap<String, usize>> {
        if self.0.token != Token::Symbol("<") {
            return Ok(HashMap::new());
        }
        let names = self.separated("<", ">", Self::name)?;
        all_distinct(names.iter(), "parameter")?;
        Ok(names.into_iter().map(|name| name.text).zip(0..).collect())
    }

    fn fields(&mut self, open: &str, close: &str) -> Result<Vec<FieldSyntax>> {
        let fields = self.separated(open, close, |parser| {
            let name = parser.name()?;
            parser.expect(Token::Symbol(":"))?;
            Ok(FieldSyntax {
                name,
                ty: parser.type_name(0)?,
            })
        })?;
        all_distinct(fields.iter().map(|it| &it.name), "field")?;
        Ok(fields)
    }

    fn variant(&mut self) -> Result<VariantSyntax> {
        let name = self.name()?;
        let pinned = self.pinned_value()?;
        let tuple = self.0.token == Token::Symbol("(");
        let fields = match self.0.token {
            Token::Symbol("{") => self.fields("{", "}")?,
            Token::Symbol("(") => {
                let types = self.separated("(", ")", |parser| parser.type_name(0))?;
                let positional = |(index, ty): (usize, TypeName)| FieldSyntax {
                    name: Name {
                        text: index.to_string(),
                        location: ty.name.location,
                    },
                    ty,
                };
                types.into_iter().enumerate().map(positional).collect()
            }
            _ => Vec::new(),
        };
        if !pinned {
            self.pinned_value()?;
        }
        Ok(VariantSyntax {
            name,
            tuple,
            fields,
        })
    }

    fn pinned_value(&mut self) -> Result<bool> {
        let pinned = self.eat(Token::Symbol("="))?;
        if pinned {
            // [TDBIN-UNION-DISC] The number is dropped: only ordinals reach the wire.
            self.expect(Token::Number)?;
        }
        Ok(pinned)
    }

    fn type_name(&mut self, nesting: u32) -> Result<TypeName> {
        if nesting > MAX_TYPE_NESTING {
            let message = format_args!("a type nests more than {MAX_TYPE_NESTING} levels deep");
            return Err(self.0.location.error(Code::EndlessSchema, message));
        }
        let name = self.name()?;
        let arguments = match self.0.token {
            Token::Symbol("<") => self.separated("<", ">", |it| it.type_name(nesting + 1))?,
            _ => Vec::new(),
        };
        Ok(TypeName { name, arguments })
    }

    /// Parses a bracketed list whose items are separated by commas or line breaks.
    fn separated<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(Token::Symbol(open))?;
        let mut items = Vec::new();
        while !self.eat(Token::Symbol(close))? {
            if self.0.token == Token::End {
                return Err(self.expected(Token::Symbol(close)));
            }
            items.push(item(self)?);
            let separated = self.eat(Token::Symbol(","))? || self.0.starts_line;
            if !separated && self.0.token != Token::Symbol(close) {
                return Err(self.expected(format_args!("`,`, a line break or `{close}`")));
            }
        }
        Ok(items)
    }

    fn name(&mut self) -> Result<Name> {
        let Token::Name(text) = self.0.token else {
            return Err(self.expected("a name"));
        };
        let name = Name {
            text: text.to_owned(),
            location: self.0.location,
        };
        self.0.advance()?;
        Ok(name)
    }

    fn eat(&mut self, token: Token<'_>) -> Result<bool> {
        let found = self.0.token == token;
        if found {
            self.0.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, token: Token<'_>) -> Result<()> {
        if self.eat(token)? {
            Ok(())
        } else {
            Err(self.expected(token))
        }
    }

    fn expected(&self, what: impl std::fmt::Display) -> Error {
        let Lexer {
            token, location, ..
        } = &self.0;
        // [TDBIN-SCHEMA]
        location.error(
            Code::SchemaSyntax,
            format_args!("expected {what}, found {token}"),
        )
    }
}
