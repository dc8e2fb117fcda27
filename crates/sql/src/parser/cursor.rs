//! The small steps of parsing: words, names, lists, and what to say when they are missing.

use sqlparser::ast::{Expr, Visit};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;
use weir_core::options::Options;
use weir_core::{Diagnostic, Result, Span};

use super::MAX_NESTING;
use super::dialect::Flink;
use super::tokens::is_word;
use crate::ast::{Ident, Name, Written, byte_range};

/// Words that start or continue a clause, and so are names only between backticks.
const CLAUSE_WORDS: &str = "AND AS BY CROSS ELSE EXCEPT FETCH FOR FROM FULL GROUP HAVING INNER \
    INTERSECT INTO JOIN LIMIT MATCH_RECOGNIZE NATURAL ON OR ORDER OUTER QUALIFY SELECT TABLE \
    THEN UNION USING WHEN WHERE WITH";
/// Words that may be names, but are not taken for an alias without `AS`.
const NO_BARE_ALIAS: &str = "CREATE END INSERT LATERAL LEFT MINUS OFFSET OVER PARTITION PIVOT \
    RIGHT TABLESAMPLE UNPIVOT WINDOW";

pub struct Cursor<'p, 'a> {
    pub parser: &'p mut Parser<'a>,
    pub dialect: &'p Flink,
}

impl<'a> Cursor<'_, 'a> {
    pub fn token_at(&self, ahead: usize) -> &Token {
        &self.parser.token_at(self.parser.index() + ahead).token
    }

    pub fn skip(&mut self, tokens: usize) {
        (0..tokens).for_each(|_| self.parser.advance_token());
    }

    pub fn word_at(&self, ahead: usize, word: &str) -> bool {
        is_word(self.token_at(ahead), word)
    }

    /// Whether these words, given with spaces between them, come next.
    pub fn at(&self, words: &str) -> bool {
        words.split(' ').enumerate().all(|(ahead, word)| self.word_at(ahead, word))
    }

    pub fn at_one_of(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.word_at(0, word))
    }

    pub fn at_clause_word(&self) -> bool {
        self.at_one_of(CLAUSE_WORDS)
    }

    pub fn eat(&mut self, words: &str) -> bool {
        let found = self.at(words);
        if found {
            self.skip(words.split(' ').count());
        }
        found
    }

    /// Takes the first of the phrases that comes next, and gives what it stands for.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(words, _)| self.eat(words)).map(|(_, choice)| *choice)
    }

    pub fn expect_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.choose(choices).ok_or_else(|| {
            let phrases: Vec<_> = choices.iter().map(|(words, _)| *words).collect();
            self.expected(&phrases.join(" or "))
        })
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        self.expect_one_of(&[(words, ())])
    }

    /// Parses what follows the words, if they come next.
    pub fn after<T>(
        &mut self,
        words: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(words).then(|| parse(self)).transpose()
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        self.parser.consume_token(token)
    }

    pub fn expect_token(&mut self, token: &Token) -> Result<()> {
        if self.eat_token(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn at_end(&self) -> bool {
        *self.token_at(0) == Token::EOF
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.at_end() {
            return Ok(());
        }
        // A misspelt keyword is taken for an alias, so the fault shows only at the next word.
        let error = self.expected("the end of the statement");
        Err(match &self.parser.get_current_token().token {
            Token::Word(word) if !error.has_hint() && !self.at_clause_word() => {
                let error = error.detail(format!("It follows `{}`.", word.value));
                error.suggest(
                    &word.value.to_uppercase(),
                    ["FROM", "WHERE", "GROUP", "HAVING", "ORDER", "JOIN"],
                )
            }
            _ => error,
        })
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        let next = byte_range(self.parser.peek_token_ref().span);
        self.dialect.file.span(next.unwrap_or_else(|| self.end_offset()..self.end_offset()))
    }

    pub fn offset(&self) -> usize {
        self.here().bytes().start
    }

    fn end_offset(&self) -> usize {
        let taken = (0..self.parser.index()).rev();
        let mut ranges = taken.filter_map(|index| byte_range(self.parser.token_at(index).span));
        ranges.next().map_or(0, |bytes| bytes.end)
    }

    /// The place from `start` to the end of the latest token taken.
    pub fn since(&self, start: usize) -> Span {
        self.dialect.file.span(start..self.end_offset())
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let here = self.here();
        let found = match self.token_at(0) {
            Token::EOF => "the end of the statement".to_owned(),
            Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => "a string".to_owned(),
            _ => format!("`{}`", &here.file().masked_text()[here.bytes()]),
        };
        let error = Diagnostic::new(format!("expected {what}, found {found}")).at(here);
        match self.token_at(0) {
            Token::DoubleQuotedString(_) => {
                error.hint("Strings go in single quotes, and names in backticks.")
            }
            Token::Word(_) if self.at_one_of("CREATE INSERT") => {
                error.hint("End the statement before this one with a semicolon.")
            }
            Token::Word(word) if self.at_clause_word() => error.hint(format!(
                "{} is a reserved word. To use it as a name, write `{word}` with the backticks.",
                word.value.to_uppercase()
            )),
            Token::Char(c) if !c.is_ascii() => {
                error.hint("Outside strings and comments, punctuation must be plain ASCII.")
            }
            _ => error,
        }
    }

    /// Refuses the feature that starts at the next token.
    pub fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::unsupported(what).at(self.here())
    }

    fn too_deep(&self) -> Diagnostic {
        Diagnostic::new(format!("the statement nests deeper than the limit of {MAX_NESTING}"))
            .at(self.here())
            .hint("Move inner parts into views.")
    }

    /// Parses something that may contain itself.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let nesting = &self.dialect.nesting;
        if nesting.get() == MAX_NESTING {
            return Err(self.too_deep());
        }
        nesting.update(|depth| depth + 1);
        let parsed = parse(self);
        nesting.update(|depth| depth - 1);
        parsed
    }

    pub fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect_token(&Token::LParen)?;
        let inside = self.nested(parse)?;
        self.expect_token(&Token::RParen)?;
        Ok(inside)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat_token(&Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn at_bracket(&self) -> bool {
        *self.token_at(0) == Token::LParen
    }

    /// A list in brackets, which may be empty.
    pub fn tuple<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.bracketed(|c| if *c.token_at(0) == Token::RParen { Ok(vec![]) } else { c.list(item) })
    }

    pub fn idents(&mut self) -> Result<Vec<Ident>> {
        self.bracketed(|c| c.list(Self::ident))
    }

    /// One name, or several in brackets.
    pub fn ident_or_idents(&mut self) -> Result<Vec<Ident>> {
        if self.at_bracket() { self.idents() } else { Ok(vec![self.ident()?]) }
    }

    pub fn ident(&mut self) -> Result<Ident> {
        match self.token_at(0) {
            Token::Word(word) if !self.at_clause_word() => {
                let ident = Ident { name: word.value.clone(), span: self.here() };
                self.skip(1);
                Ok(ident)
            }
            _ => Err(self.expected("a name")),
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        let start = self.offset();
        let mut parts = vec![self.ident()?.name];
        while self.eat_token(&Token::Period) {
            parts.push(self.ident()?.name);
        }
        Ok(Name { parts, span: self.since(start) })
    }

    pub fn alias_name(&mut self) -> Result<Option<Ident>> {
        let bare = matches!(self.token_at(0), Token::Word(_))
            && !self.at_clause_word()
            && !self.at_one_of(NO_BARE_ALIAS);
        (bare || self.eat("AS")).then(|| self.ident()).transpose()
    }

    pub fn at_string(&self) -> bool {
        matches!(self.token_at(0), Token::SingleQuotedString(_) | Token::UnicodeStringLiteral(_))
    }

    pub fn string(&mut self) -> Result<String> {
        let (Token::SingleQuotedString(text) | Token::UnicodeStringLiteral(text)) =
            self.token_at(0).clone()
        else {
            return Err(self.expected("a string in single quotes"));
        };
        self.skip(1);
        Ok(text)
    }

    pub fn number(&mut self) -> Result<u64> {
        let Token::Number(digits, false) = self.token_at(0) else {
            let before = &self.parser.get_current_token().token;
            return Err(self.expected(&format!("a whole number after `{before}`")));
        };
        let number = digits.parse::<i64>().map_err(|_| self.expected("a whole number"))?;
        self.skip(1);
        Ok(number.unsigned_abs())
    }

    /// `('key' = 'value', ...)`.
    pub fn options(&mut self) -> Result<Options> {
        let mut options = Options::default();
        self.tuple(|c| {
            let start = c.offset();
            let key = c.string()?;
            c.expect_token(&Token::Eq)?;
            options.set(key, c.string()?, Some(c.since(start)));
            Ok(())
        })?;
        Ok(options)
    }

    pub fn expr(&mut self) -> Result<Expr> {
        self.scalar(Parser::parse_expr)
    }

    pub fn written(&mut self) -> Result<Written> {
        let start = self.offset();
        Ok(Written { expr: self.expr()?.into(), span: self.since(start) })
    }

    /// Part of an expression, whose depth is checked with the whole.
    pub fn operand(&mut self, precedence: u8) -> Result<Expr> {
        self.parser.parse_subexpr(precedence).map_err(|error| self.explain(error))
    }

    /// Lets `sqlparser` read something made of scalar expressions.
    pub fn scalar<T: Visit>(
        &mut self,
        parse: impl FnOnce(&mut Parser<'a>) -> Result<T, ParserError>,
    ) -> Result<T> {
        let tree = parse(self.parser).map_err(|error| self.explain(error))?;
        self.check_depth(&tree)?;
        Ok(tree)
    }

    fn explain(&mut self, error: ParserError) -> Diagnostic {
        let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) = error else {
            return self.dialect.failure.take().unwrap_or_else(|| self.too_deep());
        };
        let (message, column) = text.rsplit_once(" at Line: 1, Column: ").unwrap_or((&text, ""));
        if let Ok(column) = column.parse::<usize>() {
            while self.parser.index() > 0 && self.offset() >= column {
                self.parser.prev_token();
            }
            while !self.at_end() && self.offset() + 1 < column {
                self.skip(1);
            }
        }
        match message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found: ")) {
            Some((what, _)) if what.len() == 1 => self.expected(&format!("`{what}`")),
            Some((what, _)) => self.expected(what),
            None => Diagnostic::new(message).at(self.here()),
        }
    }
}
