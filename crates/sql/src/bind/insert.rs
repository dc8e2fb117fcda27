//! Writing a query to a table: its columns, its constraints and the changelog that it takes.

use std::sync::Arc;

use weir_core::connector::{ChangelogMode, Sink, TableSpec};
use weir_core::{Diagnostic, Result, Span, SqlType, TypeKind};
use weir_expr::{Expr, can_assign};
use weir_plan::{Aggregation, Grouping, Op, Rank, Rel, Write};

use super::Binder;
use super::scan::metadata_of;
use super::subquery::only_value;
use crate::ast::{Column, Conflict, Ident, Insert};
use crate::catalog::{ObjectPath, Table, check_distinct};
use crate::config::{LengthEnforcer, Materialize, NotNullEnforcer, Switch};

/// Where a query goes.
pub struct Target<'t> {
    pub path: &'t ObjectPath,
    pub table: &'t Table,
    /// The columns that the query's columns are for. If empty, all that have no constant.
    pub columns: &'t [Ident],
    pub constants: Vec<(Ident, Expr)>,
    pub on_conflict: Option<(Conflict, Span)>,
    pub span: &'t Span,
}

impl Binder<'_> {
    pub fn insert(&mut self, insert: &Insert) -> Result<Rel> {
        let (path, table) = self.catalog.table(&insert.table)?;
        let table = self.hinted(&table, &insert.hints)?;
        let mut constants = vec![];
        for (column, value) in &insert.partition {
            if !table.partitioned_by.iter().any(|key| key.name == column.name) {
                let message = format!("`{}` is not partitioned by `{}`", insert.table, column.name);
                return Err(Diagnostic::new(message).at(column.span.clone()));
            }
            constants.push((column.clone(), self.without_columns("PARTITION", value)?));
        }
        let query = self.root_query(&insert.query)?;
        let (columns, span) = (&insert.columns, &insert.table.span);
        let on_conflict = insert.on_conflict.clone();
        self.write(
            &query,
            &Target { path: &path, table: &table, columns, constants, on_conflict, span },
        )
    }

    /// Shows a top-level query.
    pub fn show(&self, query: &Rel, span: &Span) -> Result<Rel> {
        let table = Arc::new(TableSpec {
            name: "results".into(),
            columns: query.fields.clone(),
            primary_key: None,
            partitioned_by: vec![],
            options: Default::default(),
            time_zone: self.builder.context.time_zone.clone(),
            span: Some(span.clone()),
        });
        let sink = self.connectors.results(&table, self.builder.updates(query))?;
        Ok(query.then(Op::Write(Write { table, sink, metadata: vec![] })))
    }

    pub fn write(&self, query: &Rel, target: &Target) -> Result<Rel> {
        let Target { path, table, span, .. } = *target;
        let spec = Arc::new(table.spec(&self.table_name(path), &self.builder.context)?);
        let sink = self.connectors.sink(&spec).map_err(|error| error.at(table.span.clone()))?;
        let mut columns: Vec<_> =
            table.columns.iter().filter(|column| column.is_written()).collect();
        let mut values =
            self.values_for(query, &columns, target).map_err(|e| e.at(span.clone()))?;
        // Stable, so the physical columns keep their order ahead of the metadata.
        values.sort_by_key(|(column, _)| column.metadata_key().is_some());
        columns = values.iter().map(|(column, _)| *column).collect();
        let names: Vec<_> = columns.iter().map(|column| column.name.name.clone()).collect();
        let typed = query.project(values.into_iter().map(|(_, value)| value).collect(), &names);
        let is_unique = spec.primary_key.as_ref().is_some_and(|key| typed.is_unique_by(key));
        let rows = self.enforce(&typed, table, &columns, &*sink)?;
        let rows = self.changelog_for(rows, is_unique, &spec, &*sink, target)?;
        let metadata = columns.iter().filter_map(|c| Some(c.metadata_key()?.to_owned())).collect();
        Ok(rows.then(Op::Write(Write { table: spec, sink, metadata })))
    }

    /// Each written column's value, in its declared type.
    fn values_for<'c>(
        &self,
        query: &Rel,
        written: &[&'c Column],
        target: &Target,
    ) -> Result<Vec<(&'c Column, Expr)>> {
        let Target { path, table, constants, .. } = target;
        let constant =
            |column: &Column| constants.iter().find(|(key, _)| key.name == column.name.name);
        check_distinct(target.columns.iter().chain(constants.iter().map(|(key, _)| key)))?;
        for ident in target.columns {
            if !table.columns[table.place(ident)?].is_written() {
                let message =
                    format!("column `{}` is computed or virtual, and takes no value", ident.name);
                return Err(Diagnostic::new(message).at(ident.span.clone()));
            }
        }
        let given: Vec<_> = match target.columns {
            [] => written
                .iter()
                .filter(|c| constant(c).is_none())
                .map(|c| c.name.name.as_str())
                .collect(),
            listed => listed.iter().map(|ident| ident.name.as_str()).collect(),
        };
        if given.len() != query.width() {
            let counts =
                format!("{} columns, but `{}` takes {}", query.width(), path.name, given.len());
            return Err(Diagnostic::new(format!("the query has {counts}"))
                .detail(format!("The query gives: {}.", query.names().join(", ")))
                .detail(format!("The table takes: {}.", given.join(", "))));
        }
        let value = |column: &&'c Column| {
            let name = &column.name.name;
            let ty = table
                .stored_type(column)
                .ok_or_else(|| Diagnostic::internal("a computed target"))?;
            let value = match (constant(column), given.iter().position(|given| given == name)) {
                (Some((_, value)), _) => value.clone(),
                (None, Some(place)) if fits(&query.fields[place].ty, &ty) => query.column(place),
                (None, Some(place)) => {
                    let (from, types) = (&query.fields[place], format!("is {}", ty.kind));
                    return Err(Diagnostic::new(format!(
                        "column `{name}` of `{}` {types}, but is given {}",
                        path.name, from.ty.kind
                    ))
                    .detail(format!("Columns are matched by position. It gets `{}`.", from.name))
                    .hint(format!("Write CAST(.. AS {}) in the query.", ty.kind)));
                }
                (None, None) if ty.nullable => Expr::null(ty.kind.clone()),
                (None, None) => {
                    return Err(Diagnostic::new(format!(
                        "NOT NULL column `{name}` is given no value"
                    )));
                }
            };
            let (context, value) = (&self.builder.context, value.at(target.span.clone()));
            let value = match self.config.length {
                LengthEnforcer::Ignore if self.config.legacy_casts == Switch::Enabled => {
                    weir_expr::retype(value, &ty, context)
                }
                LengthEnforcer::Ignore => weir_expr::cast(value, &ty, context),
                LengthEnforcer::TrimPad => weir_expr::fit_length(value, &ty, context),
                LengthEnforcer::Error => weir_expr::check_length(value, &ty, name, context),
            };
            Ok((*column, value?))
        };
        written.iter().map(value).collect()
    }

    /// Applies `NOT NULL`, and gives metadata the connector's types.
    fn enforce(
        &self,
        rows: &Rel,
        table: &Table,
        columns: &[&Column],
        sink: &dyn Sink,
    ) -> Result<Rel> {
        let (context, offered) = (&self.builder.context, sink.metadata());
        let (mut values, mut required) = (vec![], vec![]);
        for (mut value, column) in rows.columns().into_iter().zip(columns) {
            let Ident { name, span } = &column.name;
            // Whatever the value's type: a source may give NULL for a NOT NULL column.
            if table.stored_type(column).is_some_and(|ty| !ty.nullable) {
                match self.config.not_null {
                    NotNullEnforcer::Error => {
                        value = weir_expr::not_null(value, name, context)?.at(span.clone())
                    }
                    NotNullEnforcer::Drop => {
                        required.push(self.call("IS NOT NULL", [value.clone()])?)
                    }
                }
            }
            if let Some(metadata) = metadata_of(column, &offered, "write")? {
                value = weir_expr::cast(value, &metadata.ty, context)
                    .map_err(|e| e.at(span.clone()))?;
            }
            values.push(value);
        }
        Ok(self.builder.filter(rows, required)?.project(values, &rows.names()))
    }

    fn changelog_for(
        &self,
        mut rows: Rel,
        mut is_unique: bool,
        table: &TableSpec,
        sink: &dyn Sink,
        target: &Target,
    ) -> Result<Rel> {
        let accepts = sink.accepts();
        if let Some((conflict, span)) = &target.on_conflict {
            let Some(key) =
                table.primary_key.as_ref().filter(|_| accepts != ChangelogMode::InsertOnly)
            else {
                let message = format!(
                    "ON CONFLICT needs `{}` to have a primary key and take updates",
                    table.name
                );
                return Err(Diagnostic::new(message).at(span.clone()));
            };
            // An upsert sink deduplicates by itself.
            if !is_unique && (*conflict, accepts) != (Conflict::Deduplicate, ChangelogMode::Upsert)
            {
                (rows, is_unique) = (self.one_row_per_key(&rows, key, *conflict, span)?, true);
            }
        }
        match (accepts, table.primary_key.clone()) {
            _ if !self.builder.updates(&rows) => Ok(rows),
            (ChangelogMode::Retract, _) => Ok(rows),
            (ChangelogMode::Upsert, Some(key)) => {
                let unique = match self.config.materialize {
                    Materialize::Auto => is_unique,
                    other => other == Materialize::Never,
                };
                Ok(rows.then(Op::Upsert { key, unique }))
            }
            _ => Err(Diagnostic::new(format!(
                "table `{}` takes only inserts, but the query updates its rows",
                table.name
            ))
            .at(target.span.clone())
            .detail(format!("The updates come from {}.", cause_of_updates(&rows)))
            .hint(
                "Write to a changelog format or an upsert table, use windows, or use batch mode.",
            )),
        }
    }

    fn one_row_per_key(
        &self,
        rows: &Rel,
        key: &[usize],
        conflict: Conflict,
        span: &Span,
    ) -> Result<Rel> {
        if conflict != Conflict::Error {
            let latest_wins = conflict == Conflict::Deduplicate;
            return Ok(rows.then(Op::Rank(Rank {
                latest_wins,
                ..Rank::first_rows(key.to_vec(), vec![], 1)
            })));
        }
        let calls = (0..rows.width()).map(|column| only_value(rows, column, span)).collect();
        let grouping = Grouping { keys: key.to_vec(), sets: vec![] };
        let grouped =
            self.builder.aggregate(rows, Aggregation { grouping, calls, ttl: [None; 2] })?;
        Ok(grouped.project(grouped.columns().split_off(key.len()), &rows.names()))
    }
}

/// As in Flink, an integer column takes no fraction and no `BIGINT` that it may be too small for.
fn fits(value: &SqlType, column: &SqlType) -> bool {
    let narrows = match value.kind {
        TypeKind::BigInt => column.kind != TypeKind::BigInt,
        ref other => other.is_numeric() && !other.is_integer(),
    };
    can_assign(value, column) && !(narrows && column.kind.is_integer())
}

fn cause_of_updates(rel: &Rel) -> String {
    if let Some(input) = rel.inputs.iter().find(|input| input.updating) {
        return cause_of_updates(input);
    }
    match &rel.op {
        Op::Scan(scan) => return format!("table `{}`, which is a changelog", scan.table.name),
        Op::Aggregate(_) => "an aggregate without a window",
        Op::WindowAggregate(_) => "early firing",
        Op::Join(_) => "an outer join, a negated test or a subquery",
        Op::Over(_) => "an OVER window that does not follow a time attribute",
        _ => "a Top-N, a deduplication or a LIMIT",
    }
    .to_owned()
}
