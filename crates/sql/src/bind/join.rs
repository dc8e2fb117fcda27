//! Joins in `FROM`.

use std::collections::HashMap;

use weir_core::{Diagnostic, Result, TypeKind};
use weir_expr::Expr;
use weir_plan::exprs::{as_column, factored, renumber, replace};
use weir_plan::{JoinKind, JoinTiming, Rel, TimeKind, Ttl};

use super::block::{Block, Clause, Slot};
use super::hints::TtlHints;
use super::query::Outer;
use super::relation::{Column, Visibility, apply_alias};
use super::stage::Stage;
use super::{Binder, Relation};
use crate::ast::{self, Ident, Join, JoinCondition, Query, TableKind, TableRef};

/// The right side of a join, and what ties it to the left apart from the join's own condition.
struct Right {
    relation: Relation,
    ties: Vec<Expr>,
}

impl Binder<'_> {
    pub(super) fn join(
        &mut self,
        join: &Join,
        outer: Option<Outer>,
        hints: &[TtlHints],
    ) -> Result<Relation> {
        let left = self.table(&join.left, outer, hints)?;
        let one_sided = |what: &str| match join.kind.pads(0) {
            true => Err(Diagnostic::unsupported(format!("a RIGHT or FULL join {what}"))),
            false => Ok(()),
        };
        if outer.is_some() {
            one_sided("in a FROM clause that uses an outer query's columns")?;
        }
        let right = match &join.right.kind {
            TableKind::Unnest { collection, ordinality } => {
                one_sided("with UNNEST")?;
                let alias = join.right.alias.as_ref();
                return self.unnest(&left, collection, *ordinality, alias, Some(join));
            }
            TableKind::Query { query, lateral: true } => {
                one_sided("with LATERAL")?;
                self.lateral(&left, query, &join.right)?
            }
            _ => Right { relation: self.aliased_table(&join.right, None, hints)?, ties: vec![] },
        };
        check_names_differ(&left, &right.relation, &join.right)?;
        let merged = merged_columns(&join.condition, &left, &right.relation)?;
        let ttl = [&join.left, &join.right].map(|table| TtlHints::of(hints, table));
        let joined = self.join_on(join, &left, right, &merged, ttl)?;
        self.merge(joined, &merged, join.kind)
    }

    fn join_on(
        &mut self,
        join: &Join,
        left: &Relation,
        Right { relation: right, ties: mut on }: Right,
        merged: &[[usize; 2]],
        ttl: Ttl,
    ) -> Result<Relation> {
        let inputs = [&left.rel, &right.rel];
        let columns = [&left.columns[..], &right.columns].concat();
        let pairs = self.builder.join(inputs, JoinKind::Inner, on.clone(), ttl)?;
        let visible = 0..columns.len();
        let mut block = Block::new(Relation { rel: pairs.select(visible.clone()), columns });
        for pair in merged {
            on.push(self.call("=", pair.map(|place| pairs.column(place)))?);
        }
        if let JoinCondition::On(condition) = &join.condition {
            let clause = match join.right.as_of {
                Some(_) => Clause::plain("the ON of a temporal join"),
                None => Clause::of_rows("ON"),
            };
            on.push(self.scoped(&mut block, clause).condition(condition)?);
        }
        let rel = match (&join.right.as_of, on.last()) {
            (Some(time), _) => self.temporal_join(join, left, &right.rel, time, on)?,
            _ if block.slots.is_empty() => {
                self.builder.join(inputs, join.kind, on.iter().flat_map(factored).collect(), ttl)?
            }
            (None, Some(condition)) if join.kind == JoinKind::Inner => {
                let mut stage = Stage::new(&block);
                stage.filter(self, condition)?;
                stage.rel
            }
            _ => self.join_with_subqueries(&block, inputs, join.kind, &on, ttl)?,
        };
        let rel = if rel.width() == visible.end { rel } else { rel.select(visible) };
        Ok(Relation { rel, columns: block.input.columns })
    }

    /// The result has columns beyond those that it names, for the ties.
    fn lateral(&mut self, left: &Relation, query: &Query, table: &TableRef) -> Result<Right> {
        let correlation = self.correlate(query, left)?;
        let places: Vec<_> = correlation.columns.iter().map(|(_, place)| *place).collect();
        let inner = self.decorrelate(query, &correlation, (&left.rel, places), false)?;
        let (ties, rel) = (self.join_back(&left.rel, &inner, &inner.rel)?, inner.rel);
        let mut columns = self.columns(&rel, correlation.width, &[]);
        apply_alias(&mut columns, table.alias.as_ref())?;
        Ok(Right { relation: Relation { rel, columns }, ties })
    }

    /// An outer join whose condition has subqueries, each of which is computed beside one input.
    fn join_with_subqueries(
        &mut self,
        block: &Block,
        [left, right]: [&Rel; 2],
        kind: JoinKind,
        on: &[Expr],
        ttl: Ttl,
    ) -> Result<Rel> {
        // Blanks in place of the left columns let the right ones keep their numbers.
        let blanks = left.fields.iter().map(|field| Expr::null(field.ty.kind.clone()));
        let padded = right.project(blanks.chain(right.columns()).collect(), &[]);
        let mut stages = [left.clone(), padded].map(|rel| Stage::over_rel(block, rel));
        let mut values = HashMap::new();
        for (column, slot) in block.numbered_slots() {
            let Slot::Subquery(subquery) = slot else { continue };
            let used = subquery.columns_used();
            let side = usize::from(used.iter().all(|column| *column >= left.width()));
            if used.iter().any(|column| *column >= [left.width(), block.width()][side]) {
                let what = "a subquery that uses both sides of an outer join";
                return Err(Diagnostic::unsupported(what).at(subquery.span()));
            }
            values.insert(column, (side, stages[side].subquery_value(self, subquery)?));
        }
        let shift = stages[0].rel.width();
        let moved = |column: usize| if column < left.width() { column } else { shift + column };
        let mut lower = |expr: &Expr| {
            let column = as_column(expr)?;
            Some(match values.get(&column) {
                Some((side, value)) => renumber(value, |column| side * shift + column),
                None => renumber(expr, moved),
            })
        };
        let on = on.iter().map(|term| replace(term, &mut lower)).collect();
        let joined = self.builder.join([&stages[0].rel, &stages[1].rel], kind, on, ttl)?;
        Ok(joined.select((0..block.width()).map(moved)))
    }

    /// Puts one column first for each pair that `USING` or `NATURAL` has matched.
    fn merge(
        &mut self,
        mut joined: Relation,
        pairs: &[[usize; 2]],
        kind: JoinKind,
    ) -> Result<Relation> {
        if pairs.is_empty() {
            return Ok(joined);
        }
        let (mut exprs, mut columns) = (vec![], vec![]);
        for (pair, id) in
            pairs.iter().zip(self.column_ids.by_ref().take(pairs.len()).collect::<Vec<_>>())
        {
            let [left, right] = pair.map(|place| joined.rel.column(place));
            exprs.push(match kind {
                _ if kind == JoinKind::Full || left.ty.kind != right.ty.kind => {
                    self.call("COALESCE", [left, right])?
                }
                JoinKind::Right => right,
                _ => left,
            });
            columns.push(Column { table: [].into(), id, ..joined.columns[pair[0]].clone() });
            pair.iter()
                .for_each(|place| joined.columns[*place].visibility = Visibility::OnlyQualified);
        }
        let rel = joined.rel.project([exprs, joined.rel.columns()].concat(), &[]);
        Ok(Relation { rel, columns: [columns, joined.columns].concat() })
    }

    fn temporal_join(
        &mut self,
        join: &Join,
        left: &Relation,
        right: &Rel,
        time: &ast::Expr,
        on: Vec<Expr>,
    ) -> Result<Rel> {
        let name = match &join.right.kind {
            TableKind::Named(name, _) => format!("`{name}`"),
            _ => "the query".to_owned(),
        };
        let refuse = |problem: String| Diagnostic::new(problem).at(join.right.span.clone());
        if join.kind.pads(0) || self.builder.batch {
            let how = if self.builder.batch { "in batch mode" } else { "that is RIGHT or FULL" };
            return Err(Diagnostic::unsupported(format!("a temporal join with {name} {how}")));
        }
        let left_time =
            self.probe_time(left, time).map_err(|error| error.at(self.span_of(time)))?;
        if right.keys.is_empty() {
            return Err(refuse(format!("{name} has no primary key, so it has no versions"))
                .hint("Declare a PRIMARY KEY, or join a view that keeps each key's latest row."));
        }
        let right_time = right.roles.iter().position(|role| role.time == Some(TimeKind::Event));
        let right_time = right_time.ok_or_else(|| {
            refuse(format!("{name} has no event time, so it has no versions"))
                .hint("Declare a WATERMARK on the table, and select its column in any view.")
        })?;
        let is_instant =
            |rel: &Rel, time: usize| matches!(rel.fields[time].ty.kind, TypeKind::TimestampLtz(_));
        if is_instant(&left.rel, left_time) != is_instant(right, right_time) {
            return Err(refuse(format!(
                "the event time of {name} is of another type than the left side's"
            ))
            .hint("Make both TIMESTAMP, or both TIMESTAMP_LTZ."));
        }
        let timing = JoinTiming::Temporal { left_time, right_time };
        let on = self.call("AND", on)?;
        self.builder.temporal_join([&left.rel, right], join.kind, &on, timing).ok_or_else(|| {
            let key: Vec<_> =
                right.keys[0].iter().map(|c| format!("`{}`", right.fields[*c].name)).collect();
            refuse(format!(
                "the condition must match the primary key of {name}: {}",
                key.join(", ")
            ))
            .hint("Compare each key column with a value of the left side, by =.")
        })
    }

    fn probe_time(&mut self, left: &Relation, time: &ast::Expr) -> Result<usize> {
        let bound = self.plain(left, "FOR SYSTEM_TIME AS OF", time)?;
        let (rel, places) = left.rel.extended([bound]);
        match rel.roles[places[0]].time {
            Some(TimeKind::Event) => Ok(places[0]),
            Some(TimeKind::Processing) => Err(Diagnostic::unsupported(format!(
                "a temporal or lookup join on the processing time `{time}`"
            ))
            .hint("Join on an event time, or use a regular join.")),
            None => {
                Err(Diagnostic::new(format!("`{time}` is not a time attribute of the left side"))
                    .hint("Name the column that its WATERMARK is declared for."))
            }
        }
    }
}

fn check_names_differ(left: &Relation, right: &Relation, table: &TableRef) -> Result<()> {
    let mut tables: Vec<_> = right.columns.iter().map(|column| &column.table).collect();
    tables.dedup();
    let is_taken = |c: &&Column| c.level == 0 && !c.table.is_empty() && tables.contains(&&c.table);
    match left.columns.iter().find(is_taken).and_then(|column| column.table.last()) {
        Some(name) => Err(Diagnostic::new(format!("two tables here are called `{name}`"))
            .at(table.span.clone())
            .hint("Give one of them another name with AS.")),
        None => Ok(()),
    }
}

/// The places, in the joined row, of the columns that `USING` or `NATURAL` matches.
fn merged_columns(
    condition: &JoinCondition,
    left: &Relation,
    right: &Relation,
) -> Result<Vec<[usize; 2]>> {
    let pair = |name: &str| {
        let name = [name.to_owned()];
        Ok([left.resolve(&name)?.0, left.columns.len() + right.resolve(&name)?.0])
    };
    match condition {
        JoinCondition::None | JoinCondition::On(_) => Ok(vec![]),
        JoinCondition::Using(names) => {
            let located = |Ident { name, span }: &Ident| {
                pair(name).map_err(|e: Diagnostic| e.at(span.clone()))
            };
            names.iter().map(located).collect()
        }
        JoinCondition::Natural => {
            let own =
                left.columns.iter().filter(|column| column.level == 0 && column.belongs_to(&[]));
            own.filter(|column| right.has(&column.name)).map(|column| pair(&column.name)).collect()
        }
    }
}
