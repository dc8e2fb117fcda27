//! Binds the expressions of one query block.
//!
//! An expression is bound over the block's input. Whatever needs an operator of its own (an
//! aggregate, an `OVER` call, a subquery) takes a *slot*, and is a column beyond the input's
//! until a [`Stage`](super::stage::Stage) has computed it.

use sqlparser::ast::{self as sql, WindowSpec, WindowType};
use weir_core::{Diagnostic, Result, Span, SqlType, Value};
use weir_expr::aggregate::AggregateCall;
use weir_expr::{Context, Expr, ExprKind};
use weir_plan::exprs::{as_column, intern};
use weir_plan::{Builder, TimeKind};

use super::group::GroupWindow;
use super::over::OverSlot;
use super::subquery::SubquerySlot;
use super::{Binder, Relation};
use crate::ast::Ident;
use crate::config::Switch;
use crate::scalar::{self, OverFunctionCall, Scope, quoted};

#[derive(Clone, PartialEq)]
pub enum Slot {
    Aggregate(AggregateCall<Expr>),
    /// `GROUPING` of these keys.
    Grouping(Vec<Expr>),
    /// `GROUP_ID`.
    SetCopy,
    /// The start, end or time of the group window, from 0.
    WindowBound(usize),
    Over(OverSlot),
    Subquery(SubquerySlot),
}

/// The part of a statement that an expression is in, which decides what it may hold.
#[derive(Clone, Copy)]
pub struct Clause {
    name: &'static str,
    aggregates: bool,
    over: bool,
    subqueries: bool,
}

impl Clause {
    pub const SELECT: Self =
        Self { name: "SELECT", aggregates: true, over: true, subqueries: true };

    pub const QUALIFY: Self = Self { name: "QUALIFY", ..Self::SELECT };

    /// One that sees groups, if there are any.
    pub const fn of_groups(name: &'static str) -> Self {
        Self { name, over: false, ..Self::SELECT }
    }

    /// One that sees single rows.
    pub const fn of_rows(name: &'static str) -> Self {
        Self { name, aggregates: false, over: false, subqueries: true }
    }

    /// One that needs no operator of its own.
    pub const fn plain(name: &'static str) -> Self {
        Self { subqueries: false, ..Self::of_rows(name) }
    }
}

pub struct Block {
    pub input: Relation,
    pub slots: Vec<Slot>,
    pub windows: Vec<(Ident, WindowSpec)>,
    /// The names that the select list gives, for the clauses that may use them.
    pub aliases: Vec<(String, Expr)>,
    /// Whether those hide the input's columns.
    pub aliases_first: bool,
    pub group_window: Option<GroupWindow>,
}

impl Block {
    pub fn new(input: Relation) -> Self {
        let (slots, windows, aliases) = Default::default();
        Self { input, slots, windows, aliases, aliases_first: false, group_window: None }
    }

    pub fn width(&self) -> usize {
        self.input.columns.len()
    }

    pub fn add_slot(&mut self, slot: Slot, ty: SqlType) -> Expr {
        Expr::column(self.width() + intern(&mut self.slots, slot), ty)
    }

    pub fn slot(&self, expr: &Expr) -> Option<&Slot> {
        self.slots.get(as_column(expr)?.checked_sub(self.width())?)
    }

    /// Each slot, with the column that stands for it.
    pub fn numbered_slots(&self) -> impl Iterator<Item = (usize, &Slot)> {
        (self.width()..).zip(&self.slots)
    }
}

pub struct Scoped<'x, 'a> {
    pub binder: &'x mut Binder<'a>,
    pub block: &'x mut Block,
    pub clause: Clause,
}

impl<'a> Binder<'a> {
    pub(super) fn scoped<'x>(&'x mut self, block: &'x mut Block, clause: Clause) -> Scoped<'x, 'a> {
        Scoped { binder: self, block, clause }
    }

    /// Binds an expression that takes no slot.
    pub(super) fn plain(
        &mut self,
        input: &Relation,
        clause: &'static str,
        expr: &sql::Expr,
    ) -> Result<Expr> {
        self.scoped(&mut Block::new(input.clone()), Clause::plain(clause)).bind(expr)
    }

    pub(super) fn without_columns(
        &mut self,
        clause: &'static str,
        expr: &sql::Expr,
    ) -> Result<Expr> {
        self.plain(&Relation { rel: Builder::single_row(), columns: vec![] }, clause, expr)
    }
}

impl Scoped<'_, '_> {
    pub fn bind(&mut self, expr: &sql::Expr) -> Result<Expr> {
        scalar::bind(expr, self)
    }

    pub fn condition(&mut self, expr: &sql::Expr) -> Result<Expr> {
        scalar::bind_condition(expr, self.clause.name, self)
    }

    pub fn in_clause<T>(&mut self, clause: Clause, bind: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.clause, clause);
        let bound = bind(self);
        self.clause = outer;
        bound
    }

    fn allow(&self, allowed: bool, what: &str, span: Option<Span>) -> Result<()> {
        let refusal = || Diagnostic::new(format!("{what} is not allowed in {}", self.clause.name));
        if allowed { Ok(()) } else { Err(refusal().at(span)) }
    }

    pub fn allow_aggregate(&self, span: Option<Span>) -> Result<()> {
        self.allow(self.clause.aggregates, &format!("the aggregate {}", quoted(&span)), span)
            .map_err(|error| error.hint("Filter groups with HAVING, or aggregate in a subquery."))
    }

    pub fn allow_over(&self, span: Option<Span>) -> Result<()> {
        self.allow(self.clause.over, &format!("{} with OVER", quoted(&span)), span)
            .map_err(|error| error.hint("Filter on it with QUALIFY, or compute it in a subquery."))
    }

    pub fn allow_subquery(&self, span: &Span) -> Result<()> {
        self.allow(self.clause.subqueries, "a subquery", Some(span.clone()))
    }

    /// A cast makes a plain timestamp of a time attribute, even when the type stays the same.
    fn cast_of_attribute(&mut self, cast: &sql::Expr) -> Result<Option<Expr>> {
        let sql::Expr::Cast { expr, data_type, .. } = cast else { return Ok(None) };
        let ty = self.data_type(data_type)?;
        let is_name = matches!(**expr, sql::Expr::Identifier(_) | sql::Expr::CompoundIdentifier(_));
        if !is_name || !ty.kind.is_timestamp() {
            return Ok(None);
        }
        let value = self.bind(expr)?;
        let role = as_column(&value).and_then(|column| self.block.input.rel.roles.get(column));
        if value.ty.kind != ty.kind || role.is_none_or(|role| role.time.is_none()) {
            return Ok(None);
        }
        let (ty, span) = (value.ty.clone(), value.span.clone());
        Ok(Some(Expr { kind: ExprKind::Call { name: "CAST", args: vec![value] }, ty, span }))
    }

    /// Only the query knows which columns are time attributes.
    fn check_event_times(&mut self, call: &sql::Function) -> Result<()> {
        for argument in scalar::plain_arguments(call)? {
            let column = as_column(&self.bind(argument)?);
            let role = column.and_then(|column| self.block.input.rel.roles.get(column));
            if role.is_none_or(|role| role.time != Some(TimeKind::Event)) {
                return Err(Diagnostic::new(format!(
                    "{} needs an event-time attribute",
                    call.name
                ))
                .at(self.binder.span_of(argument))
                .hint("Name a column that a WATERMARK is declared for."));
            }
        }
        Ok(())
    }

    fn session_function(&self, name: &str) -> Option<Expr> {
        let current = &self.binder.catalog.current;
        let text = match name {
            "CURRENT_DATABASE" => &current.name,
            "CURRENT_CATALOG" => &current.catalog,
            _ => return None,
        };
        Some(Expr::literal(Value::from(text.as_str()), weir_core::TypeKind::STRING.not_null()))
    }
}

impl Scope for Scoped<'_, '_> {
    fn context(&self) -> &Context {
        &self.binder.builder.context
    }

    fn legacy_casts(&self) -> bool {
        self.binder.config.legacy_casts == Switch::Enabled
    }

    fn span(&self, tokens: sqlparser::tokenizer::Span) -> Option<Span> {
        self.binder.origin.source.span(tokens)
    }

    fn data_type(&self, ty: &sql::DataType) -> Result<SqlType> {
        crate::parser::sql_type(ty)
    }

    fn intercept(&mut self, expr: &sql::Expr) -> Result<Option<Expr>> {
        match expr {
            sql::Expr::Cast { .. } => self.cast_of_attribute(expr),
            sql::Expr::Function(function) => {
                let name = scalar::function_name(function);
                if name == "CURRENT_WATERMARK" {
                    self.check_event_times(function)?;
                }
                match self.session_function(&name) {
                    Some(value)
                        if scalar::plain_arguments(function).is_ok_and(|a| a.is_empty()) =>
                    {
                        Ok(Some(value))
                    }
                    _ => self
                        .group_function(&name, function)
                        .map_err(|e| e.at(self.binder.span_of(expr))),
                }
            }
            _ => self.subquery(expr),
        }
    }

    fn column(&mut self, idents: &[sql::Ident]) -> Result<(Expr, usize)> {
        let parts: Vec<_> = idents.iter().map(|ident| ident.value.clone()).collect();
        let tokens = sqlparser::tokenizer::Span::union_iter(idents.iter().map(|ident| ident.span));
        let Block { input, aliases, aliases_first, .. } = &*self.block;
        if let [name] = &parts[..]
            && (*aliases_first || !input.has(name))
            && let Some((_, expr)) = aliases.iter().find(|(alias, _)| alias == name)
        {
            return Ok((expr.clone(), 1));
        }
        let (place, field, length) = match input.resolve(&parts) {
            Ok((place, length)) => (place, None, length),
            Err(error) => input.field_of_row(&parts).ok_or_else(|| error.at(self.span(tokens)))?,
        };
        if input.columns[place].level > 0 {
            self.binder.outer_uses.push(input.columns[place].id);
        }
        let value = field.into_iter().fold(input.rel.column(place), Expr::field);
        Ok((value.at(self.span(tokens)), length))
    }

    fn aggregate_argument(&mut self, expr: &sql::Expr) -> Result<Expr> {
        // `ORDER BY SUM(n)` means the input's `n`, even if the sum is called `n` too.
        let aliases_first = std::mem::take(&mut self.block.aliases_first);
        let bound = self.in_clause(Clause::of_rows("an aggregate's argument"), |s| s.bind(expr));
        self.block.aliases_first = aliases_first;
        bound
    }

    fn aggregate(&mut self, call: AggregateCall<Expr>, over: Option<&WindowType>) -> Result<Expr> {
        if let Some(window) = over {
            return self.over_aggregate(call, window);
        }
        self.allow_aggregate(call.span.clone())?;
        let ty = call.ty.clone();
        Ok(self.block.add_slot(Slot::Aggregate(call), ty))
    }

    fn over_function(&mut self, call: OverFunctionCall, over: &WindowType) -> Result<Expr> {
        self.over_ranking(call, over)
    }
}
