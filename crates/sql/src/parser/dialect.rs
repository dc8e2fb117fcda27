//! Teaches `sqlparser` Flink's expressions, and takes subqueries and types out of its hands.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use sqlparser::ast::{BinaryOperator, CastKind, Expr, UnaryOperator, Value, Visit, Visitor};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;
use weir_core::{Diagnostic, Result, SourceFile};

use super::cursor::Cursor;
use super::{MAX_EXPRESSION_DEPTH, types};
use crate::ast::Subquery;

/// The dialect, and what parsing one statement gathers on the side.
pub struct Flink {
    pub file: Arc<SourceFile>,
    /// The script with its secrets, unlike `file`.
    pub text: Arc<str>,
    pub subqueries: RefCell<BTreeMap<usize, Subquery>>,
    pub nesting: Cell<usize>,
    /// The real cause, while a `ParserError` unwinds through `sqlparser`.
    pub failure: RefCell<Option<Diagnostic>>,
    /// `sqlparser` backtracks, which takes exponential time on some faulty input.
    attempts_left: Cell<usize>,
}

impl Flink {
    pub fn new(file: Arc<SourceFile>, text: Arc<str>, tokens: usize) -> Self {
        Self {
            file,
            text,
            subqueries: RefCell::default(),
            nesting: Cell::new(0),
            failure: RefCell::default(),
            attempts_left: Cell::new(10_000 + 4 * tokens),
        }
    }

    fn hook(
        &self,
        parser: &mut Parser,
        parse: impl FnOnce(&mut Cursor) -> Result<Option<Expr>>,
    ) -> Option<Result<Expr, ParserError>> {
        let parsed = parse(&mut Cursor { parser, dialect: self }).map_err(|error| {
            self.failure.replace(Some(error));
            // The one error that `sqlparser` passes on without trying another reading.
            ParserError::RecursionLimitExceeded
        });
        parsed.transpose()
    }
}

impl fmt::Debug for Flink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Flink")
    }
}

macro_rules! enable {
    ($($flag:ident),+ $(,)?) => {$(
        fn $flag(&self) -> bool {
            true
        }
    )+};
}

impl Dialect for Flink {
    enable! {
        supports_filter_during_aggregation,
        supports_string_escape_constant,
        supports_unicode_string_literal,
        supports_window_clause_named_window_reference,
        supports_window_function_null_treatment_arg,
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == '`'
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_' || c == '$'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        self.is_identifier_start(c) || c.is_numeric()
    }

    /// Otherwise a fault after one of these is taken to mean that it was a column's name.
    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        matches!(keyword, Keyword::CASE | Keyword::EXISTS | Keyword::INTERVAL | Keyword::NOT)
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        self.hook(parser, |cursor| cursor.prefix())
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &Expr,
        precedence: u8,
    ) -> Option<Result<Expr, ParserError>> {
        self.hook(parser, |cursor| cursor.infix(left, precedence))
    }
}

impl Cursor<'_, '_> {
    fn prefix(&mut self) -> Result<Option<Expr>> {
        let attempts = &self.dialect.attempts_left;
        attempts.set(attempts.get().checked_sub(1).ok_or_else(|| self.expected("an expression"))?);
        if self.at_bracketed_query(0) {
            return self.subquery(false).map(Some);
        }
        for negation in [0, 1] {
            if (negation == 0 || self.at("NOT"))
                && self.word_at(negation, "EXISTS")
                && self.at_bracketed_query(negation + 1)
            {
                self.skip(negation + 1);
                let expr = self.subquery(true)?;
                return Ok(Some(match negation {
                    0 => expr,
                    _ => Expr::UnaryOp { op: UnaryOperator::Not, expr: expr.into() },
                }));
            }
        }
        if (self.at("CAST") || self.at("TRY_CAST")) && *self.token_at(1) == Token::LParen {
            return self.cast().map(Some);
        }
        if matches!(self.token_at(0), Token::DoubleQuotedString(_)) || self.at_clause_word() {
            return Err(self.expected("an expression"));
        }
        self.special_prefix()
    }

    fn cast(&mut self) -> Result<Expr> {
        let kind = if self.at("CAST") { CastKind::Cast } else { CastKind::TryCast };
        self.skip(2);
        let expr = self.operand(0)?.into();
        self.expect("AS")?;
        let data_type = types::wrap(&self.sql_type()?);
        self.expect_token(&Token::RParen)?;
        Ok(Expr::Cast { kind, expr, data_type, format: None })
    }

    /// Files the query away, and gives the placeholder that stands for it.
    fn subquery(&mut self, exists: bool) -> Result<Expr> {
        let (start, first) = (self.offset(), self.parser.peek_token_ref().span);
        let query = self.bracketed(Self::query)?.into();
        self.dialect.subqueries.borrow_mut().insert(start, Subquery { exists, query });
        let span = first.union(&self.parser.get_current_token().span);
        Ok(Expr::Value(Value::Placeholder("(subquery)".into()).with_span(span)))
    }

    fn infix(&mut self, left: &Expr, precedence: u8) -> Result<Option<Expr>> {
        for (word, op) in [("AND", BinaryOperator::And), ("OR", BinaryOperator::Or)] {
            if self.at(word) {
                self.check_depth(left)?;
                let mut terms = vec![left.clone()];
                while self.eat(word) {
                    terms.push(self.operand(precedence)?);
                }
                return Ok(Some(balanced(&op, terms)));
            }
        }
        let negation = usize::from(self.at("NOT"));
        if !self.word_at(negation, "IN") || !self.at_bracketed_query(negation + 1) {
            return self.special_infix(left, precedence);
        }
        self.check_depth(left)?;
        self.skip(negation + 1);
        let (left, right) = (left.clone().into(), self.subquery(false)?.into());
        Ok(Some(match negation {
            0 => Expr::AnyOp { left, compare_op: BinaryOperator::Eq, right, is_some: false },
            _ => Expr::AllOp { left, compare_op: BinaryOperator::NotEq, right },
        }))
    }

    /// Everything that walks an expression recurses, so none may be very deep.
    pub fn check_depth(&self, tree: &impl Visit) -> Result<()> {
        if tree.visit(&mut Depth(0)).is_continue() {
            return Ok(());
        }
        let message = format!("an expression is over the limit of {MAX_EXPRESSION_DEPTH} levels");
        Err(Diagnostic::new(message).at(self.here()).hint("Compute parts of it in a view."))
    }
}

/// Keeps a long chain shallow.
fn balanced(op: &BinaryOperator, mut terms: Vec<Expr>) -> Expr {
    if terms.len() == 1 {
        return terms.remove(0);
    }
    let right = balanced(op, terms.split_off(terms.len().div_ceil(2))).into();
    Expr::BinaryOp { left: balanced(op, terms).into(), op: op.clone(), right }
}

struct Depth(usize);

impl Visitor for Depth {
    type Break = ();

    fn pre_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.0 += 1;
        if self.0 > MAX_EXPRESSION_DEPTH {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.0 -= 1;
        ControlFlow::Continue(())
    }
}
