//! Subqueries become joins.
//!
//! A correlated one is computed for every value of the outer columns that it uses (its
//! *domain*), and joined back on them.

use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast::{self as sql, BinaryOperator};
use weir_core::{Diagnostic, Result, SqlType, TypeKind};
use weir_expr::Expr;
use weir_expr::aggregate::{AggregateCall, AggregateFunction};
use weir_plan::exprs::{columns_of, renumber};
use weir_plan::{Aggregation, Builder, Grouping, JoinKind, Pairs, Rel};

use super::block::{Scoped, Slot};
use super::query::Outer;
use super::relation::Column;
use super::stage::Stage;
use super::{Binder, Relation, checked};
use crate::ast::Query;

#[derive(Clone)]
pub struct SubquerySlot {
    query: Arc<Query>,
    usage: Usage,
    correlation: Rc<Correlation>,
}

impl PartialEq for SubquerySlot {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.query, &other.query)
    }
}

#[derive(Clone)]
enum Usage {
    Scalar,
    Exists,
    /// Whether the values compare so with any of its rows.
    Any(&'static str, Vec<Expr>),
}

/// What a query needs from the one around it.
pub struct Correlation {
    /// The outer columns that it uses, and their places there.
    pub columns: Vec<(Column, usize)>,
    /// Its plan if there are none. Otherwise only its first columns' types count.
    pub rel: Rel,
    pub width: usize,
}

/// A subquery, planned for the rows that use it.
pub struct Inner {
    /// Its rows for each value of the outer columns, followed by that value.
    pub rel: Rel,
    /// Those values.
    domain: Rel,
    /// Where the outer rows have them.
    places: Vec<usize>,
}

/// A way for a row to have a partner in a subquery.
struct Probe {
    rel: Rel,
    on: Vec<Expr>,
}

impl SubquerySlot {
    pub fn span(&self) -> weir_core::Span {
        self.query.span.clone()
    }

    /// The block's columns that it refers to or is compared with.
    pub fn columns_used(&self) -> Vec<usize> {
        let values = if let Usage::Any(_, values) = &self.usage { &values[..] } else { &[] };
        let outer = self.correlation.columns.iter().map(|(_, place)| *place);
        outer.chain(values.iter().flat_map(columns_of)).collect()
    }

    pub fn is_test(&self) -> bool {
        !matches!(self.usage, Usage::Scalar)
    }
}

fn comparison(op: &BinaryOperator, negated: bool) -> Option<&'static str> {
    let names = match op {
        BinaryOperator::Eq => ["=", "<>"],
        BinaryOperator::NotEq => ["<>", "="],
        BinaryOperator::Lt => ["<", ">="],
        BinaryOperator::LtEq => ["<=", ">"],
        BinaryOperator::Gt => [">", "<="],
        BinaryOperator::GtEq => [">=", "<"],
        _ => return None,
    };
    Some(names[usize::from(negated)])
}

impl Scoped<'_, '_> {
    pub fn subquery(&mut self, expr: &sql::Expr) -> Result<Option<Expr>> {
        let (placeholder, compared, is_all) = match expr {
            sql::Expr::AnyOp { left, compare_op, right, .. } => {
                (&**right, Some((left, compare_op)), false)
            }
            sql::Expr::AllOp { left, compare_op, right } => {
                (&**right, Some((left, compare_op)), true)
            }
            _ => (expr, None, false),
        };
        let source = self.binder.origin.source.clone();
        let Some(subquery) = source.subquery(placeholder) else { return Ok(None) };
        let span = &subquery.query.span;
        self.allow_subquery(span)?;
        let correlation = self.binder.correlate(&subquery.query, &self.block.input)?;
        let columns = &correlation.rel.columns()[..correlation.width];
        let usage = compared.map_or("a scalar subquery", |_| "the subquery of IN, ANY or ALL");
        let expect_width = |width: usize| {
            let message = format!("{usage} must have {width} column(s), not {}", columns.len());
            if columns.len() == width {
                Ok(())
            } else {
                Err(Diagnostic::new(message).at(span.clone()))
            }
        };
        let (usage, ty) = match compared {
            None if subquery.exists => (Usage::Exists, TypeKind::Boolean.not_null()),
            None => expect_width(1).map(|()| (Usage::Scalar, columns[0].ty.with_nullable(true)))?,
            Some((left, op)) => {
                let Some(name) = comparison(op, is_all) else { return Ok(None) };
                let left = self.bind(left)?;
                let values = left.as_call("ROW").filter(|_| name == "=").map(<[_]>::to_vec);
                let values = values.unwrap_or(vec![left]);
                expect_width(values.len())?;
                let tests =
                    self.binder.compare(name, &values, columns).map_err(|e| e.at(span.clone()))?;
                let nullable = tests.iter().any(|test| test.ty.nullable);
                (Usage::Any(name, values), SqlType { kind: TypeKind::Boolean, nullable })
            }
        };
        let slot =
            SubquerySlot { query: subquery.query.clone(), usage, correlation: correlation.into() };
        let value = self.block.add_slot(Slot::Subquery(slot), ty).at(span.clone());
        Ok(Some(if is_all { self.binder.call("NOT", [value])? } else { value }))
    }
}

impl Binder<'_> {
    /// Finds out which columns of `outer` the query uses.
    pub(super) fn correlate(&mut self, query: &Query, outer: &Relation) -> Result<Correlation> {
        if let Ok(rel) = self.query(query, None) {
            return Ok(Correlation { columns: vec![], width: rel.width(), rel });
        }
        let mut domain = outer.clone();
        domain.columns.iter_mut().for_each(|column| column.level += 1);
        let earlier = self.outer_uses.len();
        let rel = self.query(query, Some(Outer { domain: &domain, is_scalar: false }))?;
        let width = rel.width() - domain.columns.len();
        let columns = domain.columns.into_iter().zip(0..);
        let columns = columns.filter(|(column, _)| self.outer_uses[earlier..].contains(&column.id));
        Ok(Correlation { columns: columns.collect(), rel, width })
    }

    /// `places` are those of the correlation's columns in `outer`.
    pub(super) fn decorrelate(
        &mut self,
        query: &Query,
        correlation: &Correlation,
        (outer, places): (&Rel, Vec<usize>),
        is_scalar: bool,
    ) -> Result<Inner> {
        let domain = Relation {
            rel: Builder::distinct(&outer.select(places.iter().copied()), [None; 2]),
            columns: correlation.columns.iter().map(|(column, _)| column.clone()).collect(),
        };
        let rel = match places[..] {
            [] => correlation.rel.clone(),
            _ => self.query(query, Some(Outer { domain: &domain, is_scalar }))?,
        };
        Ok(Inner { rel, domain: domain.rel, places })
    }

    /// The join conditions that these columns of two inputs are the same, or both NULL.
    pub(super) fn same_values(
        &self,
        [left, right]: [&Rel; 2],
        columns: [&[usize]; 2],
    ) -> Result<Vec<Expr>> {
        let lefts: Vec<_> = columns[0].iter().map(|column| left.column(*column)).collect();
        let rights: Vec<_> = columns[1].iter().map(|column| beside(left, right, *column)).collect();
        self.compare("IS NOT DISTINCT FROM", &lefts, &rights)
    }

    /// Ties each row of `outer` to its rows in `rel`, whose last columns are those of `inner`.
    pub(super) fn join_back(&self, outer: &Rel, inner: &Inner, rel: &Rel) -> Result<Vec<Expr>> {
        let last: Vec<_> = (rel.width() - inner.places.len()..rel.width()).collect();
        self.same_values([outer, rel], [&inner.places, &last])
    }

    fn compare(&self, name: &str, lefts: &[Expr], rights: &[Expr]) -> Result<Vec<Expr>> {
        lefts.iter().zip(rights).map(|(a, b)| self.call(name, [a.clone(), b.clone()])).collect()
    }
}

/// A column of the right input of a join.
fn beside(left: &Rel, right: &Rel, column: usize) -> Expr {
    Expr::column(left.width() + column, right.fields[column].ty.clone())
}

/// What is asked of a subquery that is a test.
struct Test {
    inner: Inner,
    comparison: &'static str,
    /// Empty for `EXISTS`.
    values: Vec<Expr>,
}

impl Test {
    /// Finds the rows for which the test is TRUE.
    fn sure_match(&self, binder: &Binder, outer: &Rel) -> Result<Probe> {
        let Self { inner, comparison, values } = self;
        let (rel, mut on, columns) = match inner.rel.as_pairs_with(&inner.domain) {
            // The outer rows can meet the subquery's own directly.
            Some(Pairs { rows, conditions, columns }) => {
                let place = |column: usize| match column.checked_sub(rows.width()) {
                    Some(column) => inner.places[column],
                    None => outer.width() + column,
                };
                let moved = |exprs: Vec<Expr>| exprs.iter().map(|e| renumber(e, place)).collect();
                let (on, columns) = (moved(conditions), moved(columns));
                (rows, on, columns)
            }
            None => {
                let on = binder.join_back(outer, inner, &inner.rel)?;
                (inner.rel.clone(), on, self.compared(outer))
            }
        };
        on.extend(binder.compare(comparison, values, &columns)?);
        Ok(Probe { rel, on })
    }

    fn compared(&self, outer: &Rel) -> Vec<Expr> {
        (0..self.values.len()).map(|column| beside(outer, &self.inner.rel, column)).collect()
    }

    /// Finds the rows for which a comparison is NULL, if any can be.
    fn unsure_match(&self, binder: &Binder, outer: &Rel) -> Result<Option<Probe>> {
        let tests = binder.compare(self.comparison, &self.values, &self.compared(outer))?;
        if !tests.iter().any(|test| test.ty.nullable) {
            return Ok(None);
        }
        let rows = &self.inner.rel;
        let (rel, test) = match &self.values[..] {
            // It is enough to know whether the subquery has a NULL, and whether it has any row.
            [value] => {
                let mut columns = rows.columns();
                columns[0] = binder.call("IS NULL", [rows.column(0)])?;
                let nulls = Builder::distinct(&rows.project(columns, &[]), [None; 2]);
                let either = [beside(outer, &nulls, 0), binder.call("IS NULL", [value.clone()])?];
                (nulls, binder.call("OR", either)?)
            }
            _ => (rows.clone(), binder.call("IS NULL", [binder.call("AND", tests)?])?),
        };
        let mut on = binder.join_back(outer, &self.inner, &rel)?;
        on.push(test);
        Ok(Some(Probe { rel, on }))
    }
}

impl Stage<'_> {
    fn inner(&mut self, binder: &mut Binder, slot: &SubquerySlot) -> Result<Inner> {
        checked(self.rel.clone(), &slot.query.span)?;
        let input = &self.block.input.rel;
        let column =
            |(_, place): &(Column, usize)| input.column(*place).at(slot.query.span.clone());
        let outer: Vec<_> = slot.correlation.columns.iter().map(column).collect();
        let places = self.materialize(binder, &outer)?;
        binder.decorrelate(&slot.query, &slot.correlation, (&self.rel, places), !slot.is_test())
    }

    fn test(&mut self, binder: &mut Binder, slot: &SubquerySlot) -> Result<Test> {
        let (comparison, values) = match &slot.usage {
            Usage::Any(comparison, values) => (*comparison, self.lower_all(binder, values)?),
            _ => ("=", vec![]),
        };
        Ok(Test { inner: self.inner(binder, slot)?, comparison, values })
    }

    /// Keeps the rows for which the test is TRUE, or FALSE.
    pub fn keep_if(
        &mut self,
        binder: &mut Binder,
        slot: &SubquerySlot,
        wanted: bool,
    ) -> Result<()> {
        let test = self.test(binder, slot)?;
        let sure = test.sure_match(binder, &self.rel)?;
        let unsure = test.unsure_match(binder, &self.rel)?.filter(|_| !wanted);
        let kind = if wanted { JoinKind::Semi } else { JoinKind::Anti };
        for Probe { rel, on } in [sure].into_iter().chain(unsure) {
            self.rel = binder.builder.join([&self.rel, &rel], kind, on, [None; 2])?;
        }
        Ok(())
    }

    pub fn subquery_value(&mut self, binder: &mut Binder, slot: &SubquerySlot) -> Result<Expr> {
        if !slot.is_test() {
            let inner = self.inner(binder, slot)?;
            let rel = single_value(binder, &inner.rel, slot)?;
            let (on, value) = (binder.join_back(&self.rel, &inner, &rel)?, self.rel.width());
            self.rel = binder.builder.join([&self.rel, &rel], JoinKind::Left, on, [None; 2])?;
            return Ok(self.rel.column(value));
        }
        let test = self.test(binder, slot)?;
        let sure = self.mark(binder, &test.sure_match(binder, &self.rel)?)?;
        let Some(unsure) = test.unsure_match(binder, &self.rel)? else { return Ok(sure) };
        let unsure =
            binder.call("AND", [self.mark(binder, &unsure)?, Expr::null(TypeKind::Boolean)])?;
        binder.call("OR", [sure, unsure])
    }

    /// Appends whether each row has a partner.
    fn mark(&mut self, binder: &Binder, probe: &Probe) -> Result<Expr> {
        let marked = |(kind, found)| {
            let rows =
                binder.builder.join([&self.rel, &probe.rel], kind, probe.on.clone(), [None; 2])?;
            Ok(rows.extended([Expr::boolean(found)]).0)
        };
        let halves = [(JoinKind::Semi, true), (JoinKind::Anti, false)].into_iter().map(marked);
        self.rel = Builder::union_all(halves.collect::<Result<_>>()?);
        Ok(self.rel.column(self.rel.width() - 1))
    }
}

/// At most one row for each value of the outer columns; a second fails the job.
fn single_value(binder: &Binder, inner: &Rel, slot: &SubquerySlot) -> Result<Rel> {
    let keys: Vec<_> = (1..inner.width()).collect();
    if inner.is_unique_by(&keys) {
        return Ok(inner.clone());
    }
    let (count, calls) = (keys.len(), vec![only_value(inner, 0, &slot.query.span)]);
    let aggregation =
        Aggregation { grouping: Grouping { keys, sets: vec![] }, calls, ttl: [None; 2] };
    Ok(binder.builder.aggregate(inner, aggregation)?.select([count].into_iter().chain(0..count)))
}

pub fn only_value(input: &Rel, column: usize, span: &weir_core::Span) -> AggregateCall {
    AggregateCall {
        function: AggregateFunction::SingleValue,
        args: vec![column],
        distinct: false,
        filter: None,
        ty: input.fields[column].ty.with_nullable(true),
        span: Some(span.clone()),
    }
}
