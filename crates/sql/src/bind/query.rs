//! Whole queries: `WITH`, set operations, `VALUES`, `ORDER BY` and `LIMIT`.

use weir_core::{Diagnostic, Result, Span, SqlType};
use weir_expr::{Expr, common_type};
use weir_plan::{Builder, Op, Rel, SetOperation, Sort, SortKey, TimeKind};

use super::block::{Block, Clause};
use super::relation::renamed;
use super::select::Selected;
use super::stage::Stage;
use super::{Binder, Relation};
use crate::ast::{self, Query, QueryBody, Select, SetKind, SetOperator};

/// The query that a subquery is correlated with.
#[derive(Clone, Copy)]
pub struct Outer<'r> {
    /// Each different value of the outer columns, once. The subquery is computed for all of them
    /// together, and its result has these columns after its own.
    pub domain: &'r Relation,
    /// Whether having no row means the same as having a NULL.
    pub is_scalar: bool,
}

impl Outer<'_> {
    pub fn for_part(self) -> Self {
        Self { is_scalar: false, ..self }
    }
}

impl Binder<'_> {
    /// A statement's own query, whose order reaches the sink.
    pub fn root_query(&mut self, query: &Query) -> Result<Rel> {
        self.ordered_query(query, None, true)
    }

    pub(super) fn query(&mut self, query: &Query, outer: Option<Outer>) -> Result<Rel> {
        self.ordered_query(query, outer, false)
    }

    fn ordered_query(&mut self, query: &Query, outer: Option<Outer>, is_root: bool) -> Result<Rel> {
        let visible = self.origin.ctes.len();
        let bound = self.nested(&query.span, |binder| {
            for cte in &query.with {
                let rel =
                    renamed(binder.query(&cte.query, None)?, &cte.alias.name, &cte.alias.columns)?;
                binder.origin.ctes.push((cte.alias.name.name.clone(), rel));
            }
            let is_bare = query.order_by.is_empty() && query.limit.or(query.offset).is_none();
            let selected = match &query.body {
                QueryBody::Select(select) => binder.select(select, &query.order_by, outer)?,
                QueryBody::Nested(inner) if is_bare => {
                    return binder.ordered_query(inner, outer, is_root);
                }
                body if is_bare => return binder.body(body, outer),
                body => {
                    let rel = binder.body(body, outer)?;
                    let block = Block::new(binder.derived(rel, outer.map(|outer| outer.domain)));
                    binder.select_over(
                        block,
                        None,
                        &Select::star(&query.span),
                        &query.order_by,
                        None,
                    )?
                }
            };
            binder.order_and_limit(selected, query, is_root)
        });
        self.origin.ctes.truncate(visible);
        bound
    }

    fn body(&mut self, body: &QueryBody, outer: Option<Outer>) -> Result<Rel> {
        let outer = outer.map(Outer::for_part);
        match body {
            QueryBody::Select(select) => {
                self.nested(&select.span, |binder| Ok(binder.select(select, &[], outer)?.rel))
            }
            QueryBody::Nested(query) => self.query(query, outer),
            QueryBody::Set(operator, operands) => {
                let inputs = operands.iter().map(|operand| self.body(operand, outer));
                let inputs = inputs.collect::<Result<_>>()?;
                self.set_operation(operator, inputs)
            }
            QueryBody::Values(rows, span) => {
                let rel = self.values(rows, span)?;
                self.for_each_outer_row(rel, outer)
            }
            QueryBody::Table(table) => {
                let rel = self.table(table, None, &[])?.rel;
                self.for_each_outer_row(rel, outer)
            }
        }
    }

    pub(super) fn for_each_outer_row(&self, rel: Rel, outer: Option<Outer>) -> Result<Rel> {
        let Some(outer) = outer else { return Ok(rel) };
        self.builder.join([&rel, &outer.domain.rel], weir_plan::JoinKind::Inner, vec![], [None; 2])
    }

    fn set_operation(&self, operator: &SetOperator, inputs: Vec<Rel>) -> Result<Rel> {
        let mut rows: Vec<_> = inputs.iter().map(Rel::columns).collect();
        let names = inputs[0].names();
        let (operation, word) = match operator.kind {
            SetKind::Union => (SetOperation::Union, "UNION"),
            SetKind::Intersect => (SetOperation::Intersect, "INTERSECT"),
            SetKind::Except => (SetOperation::Except, "EXCEPT"),
        };
        self.unify(
            &mut rows,
            &names,
            &format!("queries of {word}{}", if operator.all { " ALL" } else { "" }),
        )
        .map_err(|error| error.at(operator.span.clone()))?;
        let inputs = inputs.iter().zip(rows).map(|(input, row)| input.project(row, &names));
        if operation == SetOperation::Intersect && inputs.len() > super::MAX_DEPTH {
            return Err(super::too_large(&operator.span, super::MAX_DEPTH, "intersected queries"));
        }
        self.builder.set_operation(operation, operator.all, inputs.collect())
    }

    fn values(&mut self, rows: &[Vec<ast::Expr>], span: &Span) -> Result<Rel> {
        let mut block = Block::new(Relation { rel: Builder::single_row(), columns: vec![] });
        let mut scope = self.scoped(&mut block, Clause::of_rows("VALUES"));
        let rows = rows.iter().map(|row| row.iter().map(|expr| scope.bind(expr)).collect());
        let mut rows: Vec<Vec<Expr>> = rows.collect::<Result<_>>()?;
        let names: Vec<_> = (0..rows[0].len()).map(|column| format!("EXPR${column}")).collect();
        self.unify(&mut rows, &names, "rows of VALUES").map_err(|error| error.at(span.clone()))?;
        let rel = if block.slots.is_empty() {
            self.builder.values(rows)?
        } else {
            let row = |row: &Vec<Expr>| {
                let mut stage = Stage::new(&block);
                let row = stage.lower_all(self, row)?;
                Ok(stage.rel.project(row, &[]))
            };
            Builder::union_all(rows.iter().map(row).collect::<Result<_>>()?)
        };
        Ok(rel.project(rel.columns(), &names))
    }

    /// Casts each column to the type that all of its values fit.
    fn unify(&self, rows: &mut [Vec<Expr>], names: &[String], what: &str) -> Result<()> {
        if let Some(other) = rows.iter().map(Vec::len).find(|width| *width != names.len()) {
            let message = format!("the {what} have {} and {other} columns", names.len());
            return Err(Diagnostic::new(message).hint("Give each the same number of columns."));
        }
        for (column, name) in names.iter().enumerate() {
            let mut types: Vec<SqlType> = rows.iter().map(|row| row[column].ty.clone()).collect();
            types.dedup();
            let ty = common_type(&types).ok_or_else(|| {
                let fits =
                    |ty: &&SqlType| common_type(&[types[0].clone(), (*ty).clone()]).is_some();
                let other = types.iter().find(|ty| !fits(ty)).unwrap_or(&types[types.len() - 1]);
                let kinds = format!("{} and {}", types[0].kind, other.kind);
                Diagnostic::new(format!("the {what} have {kinds} in column `{name}`"))
                    .hint("CAST them to one type.")
            })?;
            for row in &mut *rows {
                row[column] = weir_expr::cast(row[column].clone(), &ty, &self.builder.context)?;
            }
        }
        Ok(())
    }

    fn order_and_limit(&self, selected: Selected, query: &Query, is_root: bool) -> Result<Rel> {
        let Selected { mut rel, order, visible, outer } = selected;
        let batch = self.builder.batch;
        let sorts_all = batch && is_root && !order.is_empty();
        let default = u64::try_from(self.config.default_limit).ok().filter(|_| sorts_all);
        let limit = query.limit.or(default);
        let is_limited = limit.or(query.offset).is_some();
        if is_limited {
            rel = Builder::limit(
                &rel,
                outer.clone(),
                order.clone(),
                query.offset.unwrap_or(0),
                limit,
            );
        }
        if sorts_all {
            rel = rel.then(Op::Sort(Sort { partition: vec![], time: None, keys: order }));
        } else if is_root && !is_limited && !order.is_empty() {
            rel = time_sorted(&rel, &order)
                .map_err(|e| e.at(self.span_of(&query.order_by[0].expr)))?;
        }
        let kept: Vec<_> = (0..visible).chain(outer).collect();
        Ok(if kept.len() == rel.width() { rel } else { rel.select(kept) })
    }
}

fn time_sorted(rel: &Rel, order: &[SortKey]) -> Result<Rel> {
    let first = order[0];
    match rel.roles[first.column].time.filter(|_| !first.descending && !rel.updating) {
        Some(TimeKind::Processing) if order.len() == 1 => Ok(rel.clone()),
        Some(TimeKind::Event) => {
            let sort = Sort { partition: vec![], time: Some(first.column), keys: order[1..].to_vec() };
            Ok(rel.then(Op::Sort(sort)))
        }
        _ => Err(Diagnostic::new(format!("a stream cannot be sorted by `{}`", rel.fields[first.column].name))
            .detail("Without LIMIT, ORDER BY must start with an ascending time attribute of insert-only rows.")
            .hint("Add a LIMIT, or for bounded input SET 'execution.runtime-mode' = 'batch'.")),
    }
}
