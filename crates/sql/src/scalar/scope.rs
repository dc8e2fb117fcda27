//! What the scalar binder needs from the query around an expression.

use sqlparser::{ast, tokenizer};
use weir_core::{Result, Span, SqlType};
use weir_expr::aggregate::AggregateCall;
use weir_expr::{Context, Expr};
use weir_plan::RankFunction;

pub trait Scope {
    fn context(&self) -> &Context;

    /// Whether `table.exec.legacy-cast-behaviour` is enabled.
    fn legacy_casts(&self) -> bool;

    fn span(&self, tokens: tokenizer::Span) -> Option<Span>;

    fn data_type(&self, ty: &ast::DataType) -> Result<SqlType>;

    /// First refusal on every sub-expression, outermost first: grouping keys, subqueries,
    /// `GROUPING` and the bounds of group windows are the scope's to bind.
    fn intercept(&mut self, expr: &ast::Expr) -> Result<Option<Expr>>;

    /// The column that a dotted name starts with, and how many of the parts name it. The other
    /// parts are fields of a `ROW`.
    fn column(&mut self, parts: &[ast::Ident]) -> Result<(Expr, usize)>;

    /// Binds an argument or filter of an aggregate without `OVER`, over the ungrouped rows.
    fn aggregate_argument(&mut self, expr: &ast::Expr) -> Result<Expr>;

    /// Gives the expression that stands for the aggregate's result, of type `call.ty`.
    fn aggregate(
        &mut self,
        call: AggregateCall<Expr>,
        over: Option<&ast::WindowType>,
    ) -> Result<Expr>;

    /// Gives the expression that stands for the function's result, of type `call.ty`.
    fn over_function(&mut self, call: OverFunctionCall, over: &ast::WindowType) -> Result<Expr>;
}

/// A call that needs `OVER` and is no aggregate.
#[derive(Clone, Debug, PartialEq)]
pub struct OverFunctionCall {
    pub function: OverFunction,
    pub ty: SqlType,
    pub span: Option<Span>,
}

/// As [`weir_plan::OverCall`], with expressions in place of columns.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a query has a few, while it is bound")]
pub enum OverFunction {
    Rank(RankFunction),
    Shift { value: Expr, offset: i64, default: Option<Expr> },
    Ntile(u64),
    PercentRank,
    CumeDist,
}
