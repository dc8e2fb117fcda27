use std::sync::Arc;

use sqlparser::ast::{OrderByExpr, WindowSpec};
use weir_core::Span;
use weir_core::options::Options;
use weir_plan::JoinKind;

use super::{Expr, Ident, Name};
use crate::parser::MatchRecognize;

pub struct Query {
    pub with: Vec<Cte>,
    pub body: QueryBody,
    pub order_by: Vec<OrderByExpr>,
    pub offset: Option<u64>,
    pub limit: Option<u64>,
    pub span: Span,
}

pub struct Cte {
    pub alias: Alias,
    pub query: Query,
}

pub enum QueryBody {
    Select(Box<Select>),
    Values(Vec<Vec<Expr>>, Span),
    Table(Box<TableRef>),
    Nested(Box<Query>),
    /// Two or more operands, combined from the left.
    Set(SetOperator, Vec<QueryBody>),
}

#[derive(Clone, PartialEq)]
pub struct SetOperator {
    pub kind: SetKind,
    pub all: bool,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetKind {
    Union,
    Intersect,
    Except,
}

pub struct Select {
    pub hints: Vec<Hint>,
    pub distinct: bool,
    pub items: Vec<SelectItem>,
    pub from: Option<TableRef>,
    pub filter: Option<Expr>,
    /// `GROUP BY DISTINCT`.
    pub distinct_sets: bool,
    pub group_by: Option<Vec<Grouping>>,
    pub having: Option<Expr>,
    pub windows: Vec<(Ident, WindowSpec)>,
    pub qualify: Option<Expr>,
    pub span: Span,
}

pub enum SelectItem {
    /// `*`, or `t.*` with a qualifier.
    Star(Name),
    Expr(Box<Expr>, Option<Ident>),
}

pub enum Grouping {
    Keys(Vec<Expr>),
    Rollup(Vec<Vec<Expr>>),
    Cube(Vec<Vec<Expr>>),
    Sets(Vec<Grouping>),
}

#[derive(Clone)]
pub struct Hint {
    pub name: Ident,
    pub options: Options,
}

#[derive(Clone)]
pub struct Alias {
    pub name: Ident,
    pub columns: Vec<Ident>,
}

pub struct TableRef {
    pub kind: TableKind,
    pub alias: Option<Alias>,
    /// `FOR SYSTEM_TIME AS OF`.
    pub as_of: Option<Box<Expr>>,
    pub span: Span,
}

pub enum TableKind {
    Named(Name, Vec<Hint>),
    Query { query: Arc<Query>, lateral: bool },
    Function(Ident, Vec<Argument>),
    Unnest { collection: Box<Expr>, ordinality: bool },
    Join(Box<Join>),
    Match(Box<TableRef>, Box<MatchRecognize>),
}

pub struct Join {
    pub left: TableRef,
    pub right: TableRef,
    pub kind: JoinKind,
    pub condition: JoinCondition,
}

pub enum JoinCondition {
    None,
    On(Box<Expr>),
    Using(Vec<Ident>),
    Natural,
}

/// An argument of a table function.
pub struct Argument {
    pub name: Option<Ident>,
    pub value: ArgumentValue,
    pub span: Span,
}

pub enum ArgumentValue {
    Table { table: Box<TableRef>, partition_by: Vec<Ident> },
    Descriptor(Vec<Ident>),
    Scalar(Box<Expr>),
}

impl Select {
    /// `SELECT *`, over an input that is given apart.
    pub fn star(span: &Span) -> Self {
        Self {
            hints: vec![],
            distinct: false,
            items: vec![SelectItem::Star(Name { parts: vec![], span: span.clone() })],
            from: None,
            filter: None,
            distinct_sets: false,
            group_by: None,
            having: None,
            windows: vec![],
            qualify: None,
            span: span.clone(),
        }
    }
}
