//! Naming a place in Rust source by what stands there, so that lines and layout do not matter.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A line and a column, both from 1.
pub type Position = (usize, usize);

/// A statement, a match arm or an item's head, without what its braces hold.
#[derive(Default)]
struct Statement {
    /// The modules, `impl` blocks and functions around it.
    scope: String,
    words: Vec<String>,
    starts: Vec<Position>,
}

/// The statements of one file.
pub struct Statements(Vec<Statement>);

/// What stands at a position.
pub struct Place {
    pub scope: String,
    /// The statement, and how many of the same come before it in its scope.
    pub statement: String,
    /// Which of its words.
    pub word: usize,
}

impl Statements {
    pub fn parse(source: &str) -> Option<Self> {
        let mut statements = Self(Vec::new());
        // A panic's column counts a tab as four.
        statements.block(source.replace('\t', "    ").parse().ok()?, "");
        proc_macro2::extra::invalidate_current_thread_spans();
        Some(statements)
    }

    fn block(&mut self, tokens: TokenStream, scope: &str) {
        let fresh = || Statement {
            scope: scope.to_owned(),
            ..Statement::default()
        };
        let mut current = fresh();
        for token in tokens {
            let is_last = match &token {
                TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
                TokenTree::Punct(sign) => {
                    sign.as_char() == ';' || (sign.as_char() == ',' && current.item().is_none())
                }
                _ => false,
            };
            self.take(token, &mut current);
            if is_last {
                self.0.push(std::mem::replace(&mut current, fresh()));
            }
        }
        self.0.push(current);
    }

    fn take(&mut self, token: TokenTree, current: &mut Statement) {
        let start = token.span().start();
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let item = current.item().map(|item| item + "::").unwrap_or_default();
                self.block(group.stream(), &format!("{}{item}", current.scope));
            }
            TokenTree::Group(group) => group
                .stream()
                .into_iter()
                .for_each(|inner| self.take(inner, current)),
            // rustfmt adds and removes these.
            TokenTree::Punct(sign) if matches!(sign.as_char(), ',' | ';') => {}
            word => {
                current.words.push(word.to_string());
                current.starts.push((start.line, start.column + 1));
            }
        }
    }

    /// The last word that starts at or before `position`.
    pub fn at(&self, position: Position) -> Option<Place> {
        let words = self.0.iter().enumerate().flat_map(|(index, statement)| {
            statement
                .starts
                .iter()
                .enumerate()
                .map(move |(word, &start)| (start, index, word))
        });
        let (_, index, word) = words.filter(|&(start, ..)| start <= position).max()?;
        let Statement { scope, words, .. } = &self.0[index];
        let twins = self.0[..index]
            .iter()
            .filter(|other| other.scope == *scope && other.words == *words);
        // The head of a function stands for that function.
        let scope = self.0[index]
            .item()
            .map_or(scope.clone(), |item| format!("{scope}{item}::"));
        Some(Place {
            scope,
            statement: format!("{} #{}", words.join(" "), twins.count()),
            word,
        })
    }
}

impl Statement {
    /// The name of the item whose head this is.
    fn item(&self) -> Option<String> {
        let is_keyword = |word: &String| matches!(word.as_str(), "fn" | "impl" | "mod" | "trait");
        let keyword = self.words.iter().position(is_keyword)?;
        Some(match self.words[keyword].as_str() {
            "impl" => self.words[keyword..].join(" "),
            _ => self.words.get(keyword + 1).cloned().unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name of each place that is marked with `@`.
    fn names(marked: &str) -> Vec<String> {
        let statements = Statements::parse(&marked.replace('@', " ")).unwrap();
        let marks = marked.lines().enumerate().flat_map(|(line, text)| {
            text.match_indices('@')
                .map(move |(column, _)| (line + 1, column + 2))
        });
        let places = marks.map(|position| statements.at(position).unwrap());
        places
            .map(|place| format!("{} {} {}", place.scope, place.statement, place.word))
            .collect()
    }

    #[test]
    fn a_name_outlives_layout_comments_and_other_statements() {
        let before = names("impl A { fn f<T, U>(d: T) { if @d[0] == 1 { g(d).@unwrap(); } } }");
        let after = names(
            "use b;\nimpl A {\nfn e() {}\n/// Does.\npub fn f<T, U>(d: T, more: U) {\nlet x = 1;\nif @d[0] == 1 {\n\
             h(); // }\ng(\nd,\n)\n.@unwrap();\n}\n}\n}",
        );
        assert_eq!(before, after);
        assert!(before[1].starts_with("impl A::f::"), "{before:?}");
    }

    #[test]
    fn the_same_words_elsewhere_have_another_name() {
        let mut all = names(
            "fn f() { a.@unwrap(); a.@unwrap(); a.@unwrap().@unwrap(); match a { 1 => @b[0], _ => @b[0] } }\n\
             fn g() { a.@unwrap(); }\nimpl A { fn f() { a.@unwrap(); } }\nimpl B { fn f() { a.@unwrap(); } }",
        );
        all.sort();
        all.dedup();
        assert_eq!(all.len(), 9, "{all:?}");
    }
}
