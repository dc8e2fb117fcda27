//! The `MATCH_RECOGNIZE` clause.

use sqlparser::ast::OrderByExpr;
use sqlparser::tokenizer::Token;
use weir_core::{Result, Span};

use super::cursor::Cursor;
use crate::ast::{Expr, Ident};

pub struct MatchRecognize {
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderByExpr>,
    pub measures: Vec<(Expr, Ident)>,
    pub after_match: AfterMatch,
    pub pattern: RowPattern,
    /// The variable after a closing `NOT`.
    pub absent: Option<Ident>,
    pub within: Option<Expr>,
    pub definitions: Vec<(Ident, Expr)>,
    pub span: Span,
}

pub enum AfterMatch {
    PastLastRow,
    ToNextRow,
    ToFirst(Ident),
    ToLast(Ident),
}

pub enum RowPattern {
    Variable(Ident),
    Sequence(Vec<RowPattern>),
    Alternatives(Vec<RowPattern>),
    Repeat { pattern: Box<RowPattern>, least: u64, most: Option<u64>, greedy: bool, span: Span },
}

impl Cursor<'_, '_> {
    pub fn match_recognize(&mut self) -> Result<MatchRecognize> {
        let span = self.here();
        self.expect("MATCH_RECOGNIZE")?;
        self.bracketed(|c| {
            let partition_by = c.after("PARTITION BY", |c| c.list(Self::expr))?.unwrap_or_default();
            let order_by = c.order_by()?;
            let measures = c.after("MEASURES", |c| c.list(Self::measure))?.unwrap_or_default();
            let after_match = c.after_match()?;
            c.expect("PATTERN")?;
            let (pattern, absent) =
                c.bracketed(|c| Ok((c.alternatives()?, c.after("NOT", Self::ident)?)))?;
            let within = c.after("WITHIN", Self::expr)?;
            if c.at("SUBSET") {
                return Err(c.unsupported("SUBSET"));
            }
            let definitions = c.after("DEFINE", |c| c.list(Self::definition))?.unwrap_or_default();
            Ok(MatchRecognize {
                partition_by,
                order_by,
                measures,
                after_match,
                pattern,
                absent,
                within,
                definitions,
                span,
            })
        })
    }

    fn measure(&mut self) -> Result<(Expr, Ident)> {
        let expr = self.expr()?;
        self.expect("AS")?;
        Ok((expr, self.ident()?))
    }

    fn definition(&mut self) -> Result<(Ident, Expr)> {
        let variable = self.ident()?;
        self.expect("AS")?;
        Ok((variable, self.expr()?))
    }

    fn after_match(&mut self) -> Result<AfterMatch> {
        if self.at("ALL ROWS") {
            return Err(self.unsupported("ALL ROWS PER MATCH"));
        }
        self.eat("ONE ROW PER MATCH");
        if !self.eat("AFTER MATCH SKIP") || self.eat("TO NEXT ROW") {
            return Ok(AfterMatch::ToNextRow);
        }
        if self.eat("PAST LAST ROW") {
            return Ok(AfterMatch::PastLastRow);
        }
        match self.expect_one_of(&[("TO FIRST", true), ("TO LAST", false), ("TO", false)])? {
            true => Ok(AfterMatch::ToFirst(self.ident()?)),
            false => Ok(AfterMatch::ToLast(self.ident()?)),
        }
    }

    fn alternatives(&mut self) -> Result<RowPattern> {
        let mut branches = vec![self.sequence()?];
        while self.eat_token(&Token::Pipe) {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 {
            branches.remove(0)
        } else {
            RowPattern::Alternatives(branches)
        })
    }

    fn sequence(&mut self) -> Result<RowPattern> {
        let mut steps = vec![self.repetition()?];
        while !matches!(self.token_at(0), Token::RParen | Token::Pipe) && !self.at("NOT") {
            steps.push(self.repetition()?);
        }
        Ok(if steps.len() == 1 { steps.remove(0) } else { RowPattern::Sequence(steps) })
    }

    fn repetition(&mut self) -> Result<RowPattern> {
        let start = self.offset();
        if self.at("PERMUTE") {
            return Err(self.unsupported("PERMUTE"));
        } else if matches!(self.token_at(0), Token::LBrace | Token::Caret) {
            return Err(self.unsupported("an exclusion or anchor in a pattern"));
        } else if self.at("NOT") {
            return Err(self.unsupported("NOT before the end of a pattern"));
        }
        let pattern = match self.at_bracket() {
            true => self.bracketed(Self::alternatives)?,
            false => RowPattern::Variable(self.ident()?),
        };
        let question_mark = Token::Placeholder("?".into());
        let (least, most) = if self.eat_token(&Token::Mul) {
            (0, None)
        } else if self.eat_token(&Token::Plus) {
            (1, None)
        } else if self.eat_token(&question_mark) {
            (0, Some(1))
        } else if self.eat_token(&Token::LBrace) {
            self.repeat_bounds()?
        } else {
            return Ok(pattern);
        };
        let greedy = !self.eat_token(&question_mark);
        let span = self.since(start);
        Ok(RowPattern::Repeat { pattern: pattern.into(), least, most, greedy, span })
    }

    fn repeat_bounds(&mut self) -> Result<(u64, Option<u64>)> {
        let least = if *self.token_at(0) == Token::Comma { 0 } else { self.number()? };
        let most = match self.eat_token(&Token::Comma) {
            true => (*self.token_at(0) != Token::RBrace).then(|| self.number()).transpose()?,
            false => Some(least),
        };
        self.expect_token(&Token::RBrace)?;
        Ok((least, most))
    }
}
