//! One `SELECT`, clause by clause.

use std::collections::HashSet;

use sqlparser::ast::{self as sql, OrderByExpr};
use weir_core::{Diagnostic, Result, TypeKind};
use weir_expr::Expr;
use weir_plan::exprs::{as_column, as_equality, becomes_null, columns_of, conjuncts, intern};
use weir_plan::{Builder, Rel, SortKey};

use super::block::{Block, Clause, Scoped, Slot};
use super::group::Groups;
use super::hints::{self, TtlHints};
use super::over::OrderKey;
use super::query::Outer;
use super::relation::Visibility;
use super::stage::Stage;
use super::{Binder, Relation};
use crate::ast::{Name, Select, SelectItem};

/// The select list, then any other sort keys, then the outer query's columns.
pub struct Selected {
    pub rel: Rel,
    pub visible: usize,
    pub order: Vec<SortKey>,
    pub outer: Vec<usize>,
}

/// The clauses after `WHERE`, bound over the block's input.
struct Clauses {
    groups: Option<Groups>,
    items: Vec<Expr>,
    names: Vec<String>,
    having: Option<Expr>,
    qualify: Option<Expr>,
    order: Vec<OrderKey>,
}

impl Binder<'_> {
    pub(super) fn select(
        &mut self,
        select: &Select,
        order_by: &[OrderByExpr],
        outer: Option<Outer>,
    ) -> Result<Selected> {
        let ttl = hints::state_ttl(select)?;
        let own = match &select.from {
            Some(from) => self.table(from, None, &ttl),
            None => Ok(Relation { rel: Builder::single_row(), columns: vec![] }),
        };
        let (input, own) = match (own, outer, &select.from) {
            (Ok(own), Some(outer), _) => {
                let rel = self.for_each_outer_row(own.rel.clone(), Some(outer))?;
                let columns = [&own.columns[..], &outer.domain.columns].concat();
                (Relation { rel, columns }, Some(own.rel))
            }
            // FROM itself may be what needs the outer query's columns.
            (Err(_), Some(outer), Some(from)) => {
                (self.table(from, Some(outer.for_part()), &ttl)?, None)
            }
            (own, ..) => (own?, None),
        };
        let mut block = Block::new(input);
        let mut scope = self.scoped(&mut block, Clause::of_rows("WHERE"));
        let filter = select.filter.as_ref().map(|filter| scope.condition(filter)).transpose()?;
        if let (Some(own), Some(filter)) = (own, &filter)
            && let Some(rel) = without_domain(&own, &block, filter)
        {
            block.input.rel = rel;
        }
        self.select_over(block, filter, select, order_by, outer)
    }

    pub(super) fn select_over(
        &mut self,
        mut block: Block,
        filter: Option<Expr>,
        select: &Select,
        order_by: &[OrderByExpr],
        outer: Option<Outer>,
    ) -> Result<Selected> {
        block.windows.clone_from(&select.windows);
        let Clauses { groups, mut items, mut names, having, qualify, order } =
            self.scoped(&mut block, Clause::SELECT).clauses(select, order_by)?;
        let visible = items.len();
        let order: Vec<_> =
            order.iter().map(|key| key.at(intern(&mut items, key.expr.clone()))).collect();
        if select.distinct && items.len() > visible {
            return Err(Diagnostic::new(format!(
                "with SELECT DISTINCT, ORDER BY can use only what is selected, and not {}",
                crate::scalar::quoted(&items[visible].span)
            ))
            .at(items[visible].span.clone()));
        }
        let outer_columns = block.input.outer_columns();
        let outer_exprs: Vec<_> =
            outer_columns.iter().map(|c| block.input.rel.column(*c)).collect();
        let ttl = TtlHints::of_input(&hints::state_ttl(select)?, select.from.as_ref());

        let mut stage = Stage::new(&block);
        filter.iter().try_for_each(|filter| stage.filter(self, filter))?;
        let aggregates = block
            .slots
            .iter()
            .any(|slot| matches!(slot, Slot::Aggregate(_) | Slot::Grouping(_) | Slot::SetCopy));
        if groups.is_some() || aggregates || having.is_some() {
            // An aggregate without GROUP BY has a row also for the outer rows that nothing matches.
            let shows_empty = |outer: &Outer| {
                groups.is_none() && !(outer.is_scalar && is_null_when_empty(&block, &items[0]))
            };
            let domain = outer.filter(shows_empty).map(|outer| &outer.domain.rel);
            stage.group(self, groups.unwrap_or_default(), &outer_exprs, domain, ttl)?;
        }
        having.iter().try_for_each(|having| stage.filter(self, having))?;
        stage.over(self, &outer_exprs)?;
        qualify.iter().try_for_each(|qualify| stage.filter(self, qualify))?;

        let outer = (items.len()..items.len() + outer_exprs.len()).collect();
        items.extend(outer_exprs);
        let items = stage.lower_all(self, &items)?;
        make_distinct(&mut names);
        let rel = stage.rel.project(items, &names);
        let rel = if select.distinct { Builder::distinct(&rel, ttl) } else { rel };
        Ok(Selected { rel, visible, order, outer })
    }
}

/// If `WHERE` equates every outer column with a value of the subquery's own, those values can
/// stand for them, and the outer rows need not be joined in.
fn without_domain(own: &Rel, block: &Block, filter: &Expr) -> Option<Rel> {
    let terms = conjuncts(filter);
    let pairs = terms.iter().filter_map(as_equality).flat_map(|(a, b, _)| [(a, b), (b, a)]);
    let is_own = |expr: &Expr| columns_of(expr).iter().all(|column| *column < own.width());
    let pairs: Vec<_> = pairs
        .filter(|(outer, value)| outer.ty.arrow() == value.ty.arrow() && is_own(value))
        .filter(|(_, value)| value.is_deterministic() && !value.can_fail())
        .collect();
    let value = |column| pairs.iter().find(|(outer, _)| as_column(outer) == Some(column));
    let values = (own.width()..block.width()).map(|column| Some(value(column)?.1.clone()));
    let columns = own.columns().into_iter().map(Some).chain(values).collect::<Option<_>>()?;
    Some(own.project(columns, &[]))
}

fn is_null_when_empty(block: &Block, item: &Expr) -> bool {
    becomes_null(item, &|column| {
        let slot = column.checked_sub(block.width()).map(|slot| &block.slots[slot]);
        matches!(slot, Some(Slot::Aggregate(call)) if !super::group::counts(call))
    })
}

/// Numbers a name that comes again, as Flink does: `id`, `id0`.
fn make_distinct(names: &mut [String]) {
    let mut seen = HashSet::new();
    let mut next = std::collections::HashMap::new();
    for name in names {
        let base = name.clone();
        while !seen.insert(name.clone()) {
            let number = next.entry(base.clone()).or_insert(0);
            *name = format!("{base}{number}");
            *number += 1;
        }
    }
}

fn default_name(expr: &sql::Expr, place: usize) -> String {
    let ident = match expr {
        sql::Expr::Identifier(ident) => Some(ident),
        sql::Expr::CompoundIdentifier(parts) => parts.last(),
        sql::Expr::Nested(inner) => return default_name(inner, place),
        _ => None,
    };
    ident.map_or_else(|| format!("EXPR${place}"), |ident| ident.value.clone())
}

impl Scoped<'_, '_> {
    fn clauses(&mut self, select: &Select, order_by: &[OrderByExpr]) -> Result<Clauses> {
        let groups = select.group_by.as_ref().map(|groups| self.groups(groups, select));
        let groups = groups.transpose()?;
        let mut named = vec![];
        for item in &select.items {
            match item {
                SelectItem::Star(qualifier) => named.extend(self.star(qualifier)?),
                SelectItem::Expr(expr, Some(alias)) => {
                    named.push((alias.name.clone(), self.bind(expr)?))
                }
                SelectItem::Expr(expr, None) => {
                    named.push((default_name(expr, named.len()), self.bind(expr)?))
                }
            }
        }
        let (names, items): (Vec<_>, Vec<_>) = named.iter().cloned().unzip();
        self.block.aliases = named;
        let having = select
            .having
            .as_ref()
            .map(|e| self.in_clause(Clause::of_groups("HAVING"), |s| s.condition(e)));
        let having = having.transpose()?;
        let qualify =
            select.qualify.as_ref().map(|e| self.in_clause(Clause::QUALIFY, |s| s.condition(e)));
        let qualify = qualify.transpose()?;
        self.block.aliases_first = true;
        let order =
            order_by.iter().map(|key| self.result_order(key, &items)).collect::<Result<_>>()?;
        Ok(Clauses { groups, items, names, having, qualify, order })
    }

    /// A whole number is a place in the select list.
    fn result_order(&mut self, key: &OrderByExpr, items: &[Expr]) -> Result<OrderKey> {
        let mut bound = self.order_key(key)?;
        if matches!(key.expr, sql::Expr::Value(_))
            && bound.expr.ty.kind.is_integer()
            && let Some(place) = bound.expr.as_literal().and_then(|value| value.as_int())
        {
            let item = usize::try_from(place - 1).ok().and_then(|index| items.get(index));
            let error = || Diagnostic::new(format!("the select list has no column {place}"));
            bound.expr = item.ok_or_else(|| error().at(bound.expr.span.clone()))?.clone();
        }
        Ok(bound)
    }

    /// The columns of the tables, of one table, or of a `ROW`.
    fn star(&self, Name { parts, span }: &Name) -> Result<Vec<(String, Expr)>> {
        let input = &self.block.input;
        let columns = input.columns.iter().enumerate().filter(|(_, column)| {
            column.level == 0
                && column.visibility != Visibility::NotInStar
                && column.belongs_to(parts)
        });
        let column = |place: usize| input.rel.column(place).at(span.clone());
        let named: Vec<_> = columns.map(|(place, c)| (c.name.clone(), column(place))).collect();
        if !named.is_empty() {
            return Ok(named);
        }
        if parts.is_empty() {
            return Err(Diagnostic::new("SELECT * needs a FROM clause").at(span.clone()));
        }
        let no_row = || Diagnostic::new(format!("`{}` is no table or ROW here", parts.join(".")));
        let (place, length) = input.resolve(parts).map_err(|_| no_row().at(span.clone()))?;
        let fields = |row: &Expr| -> Option<Vec<(String, Expr)>> {
            let TypeKind::Row(fields) = &row.ty.kind else { return None };
            Some(
                fields
                    .iter()
                    .zip(0..)
                    .map(|(f, n)| (f.name.clone(), row.clone().field(n)))
                    .collect(),
            )
        };
        let step =
            |row: Expr, part: &String| Some(fields(&row)?.into_iter().find(|f| f.0 == *part)?.1);
        let row = parts[length..].iter().try_fold(column(place), step);
        row.as_ref().and_then(fields).ok_or_else(|| no_row().at(span.clone()))
    }
}
