//! Reading a table: its stored, metadata and computed columns, its watermark and its changelog.

use std::sync::Arc;

use weir_core::connector::{ChangelogMode, MetadataColumn, ReadRequest};
use weir_core::{Diagnostic, Field, Result, TypeKind};
use weir_expr::Expr;
use weir_plan::exprs::{as_column, intern, replace};
use weir_plan::{Builder, Op, Rel, Scan, Watermark};

use super::{Binder, Origin, Relation};
use crate::ast::{Column, ColumnKind, Ident, Source, Written};
use crate::catalog::{ObjectPath, Table, check_distinct};

/// A table's expressions, over its physical and metadata columns in their declared order.
pub struct Schema {
    pub columns: Vec<Expr>,
    /// The place of the event time in `columns`, and the watermark.
    watermark: Option<(usize, Expr)>,
}

impl Binder<'_> {
    /// Checks a table's definition, apart from its options.
    pub fn schema(&mut self, table: &Table) -> Result<Schema> {
        if table.columns.is_empty() {
            return Err(Diagnostic::new("a table needs at least one column").at(table.span.clone()));
        }
        check_distinct(table.columns.iter().map(|column| &column.name))?;
        table.spec("", &self.builder.context)?;
        let typed =
            |column: &Column| Some(Field::new(&column.name.name, table.stored_type(column)?));
        let stored = self.stand_in(table.columns.iter().filter_map(typed));
        let expr = |column: &Column| match &column.kind {
            ColumnKind::Computed(written) => self.written(&stored, "a computed column", written),
            _ => Ok(stored.rel.column(stored.place(&column.name)?)),
        };
        let columns: Vec<_> = table.columns.iter().map(expr).collect::<Result<_>>()?;
        let Some((time, written)) = &table.watermark else {
            return Ok(Schema { columns, watermark: None });
        };
        let place = table.place(time)?;
        check_event_time(time, &columns[place])?;
        let fields =
            table.columns.iter().zip(&columns).map(|(c, e)| Field::new(&c.name.name, e.ty.clone()));
        let all = self.stand_in(fields);
        let watermark = self.written(&all, "a watermark", written)?;
        if !watermark.ty.kind.is_timestamp() {
            let message = format!("a watermark must be a timestamp, not {}", watermark.ty.kind);
            return Err(Diagnostic::new(message).at(written.span.clone()));
        }
        let watermark = match watermark.ty.kind {
            TypeKind::Timestamp(0..=3) | TypeKind::TimestampLtz(0..=3) => watermark,
            TypeKind::Timestamp(_) => self.cast(watermark, TypeKind::Timestamp(3))?,
            _ => self.cast(watermark, TypeKind::TimestampLtz(3))?,
        };
        Ok(Schema { watermark: Some((place, substitute(&watermark, &columns))), columns })
    }

    fn cast(&self, expr: Expr, kind: TypeKind) -> Result<Expr> {
        weir_expr::cast(expr, &kind.nullable(), &self.builder.context)
    }

    /// Columns to bind over, with no rows behind them.
    fn stand_in(&mut self, fields: impl Iterator<Item = Field>) -> Relation {
        let blank = |field: Field| (field.name, Expr::literal(weir_core::Value::Null, field.ty));
        let (names, exprs): (Vec<_>, Vec<_>) = fields.map(blank).unzip();
        self.relation(Builder::single_row().project(exprs, &names), &[])
    }

    fn written(
        &mut self,
        input: &Relation,
        clause: &'static str,
        written: &Written,
    ) -> Result<Expr> {
        let source = Source { file: written.span.file().clone(), subqueries: Default::default() };
        let origin =
            Origin { source: source.into(), database: self.origin.database.clone(), ctes: vec![] };
        let bound = self.within(origin, |binder| binder.plain(input, clause, &written.expr));
        bound.map_err(|error| error.at(written.span.clone()))
    }

    /// What connectors and messages call a table.
    pub(super) fn table_name(&self, path: &ObjectPath) -> String {
        let usual = [&self.config.catalog, &self.config.database];
        let parts = path.parts();
        let skipped = parts.iter().zip(usual).take_while(|(part, usual)| part == usual).count();
        parts[skipped..].join(".")
    }

    pub(super) fn scan(&mut self, path: &ObjectPath, table: &Table) -> Result<Rel> {
        let Schema { columns: exprs, watermark } = self.schema(table)?;
        let spec = Arc::new(table.spec(&self.table_name(path), &self.builder.context)?);
        let source = self.connectors.source(&spec).map_err(|error| error.at(table.span.clone()))?;
        if self.builder.batch && !source.is_bounded() {
            return Err(Diagnostic::new(format!(
                "table `{}` has no end, which batch mode needs",
                spec.name
            ))
            .hint("Bound it with its connector's options, or use streaming mode."));
        }
        let mut request = ReadRequest { columns: spec.columns.clone(), metadata: vec![] };
        let (offered, mut physical) = (source.metadata(), 0..);
        let mut stored = vec![];
        for column in &table.columns {
            let Some(ty) = table.stored_type(column) else { continue };
            stored.push(match metadata_of(column, &offered, "read")? {
                None => Expr::column(physical.next().unwrap_or_default(), ty),
                Some(metadata) => {
                    let place =
                        spec.columns.len() + intern(&mut request.metadata, metadata.key.clone());
                    let value = weir_expr::cast(
                        Expr::column(place, metadata.ty.clone()),
                        &ty,
                        &self.builder.context,
                    );
                    value.map_err(|error| error.at(column.name.span.clone()))?
                }
            });
        }
        // The scan computes only the event time. The other columns wait, as a filter may guard them.
        let mut columns = stored.clone();
        let time =
            watermark.as_ref().map(|(place, _)| (*place, substitute(&exprs[*place], &stored)));
        let time = time.map(|(place, expr)| (place, intern(&mut columns, expr)));
        let idle_timeout = source.idle_timeout().unwrap_or(self.config.idle_timeout);
        let watermark =
            watermark.zip(time).filter(|_| !self.builder.batch).map(|((_, expr), (_, time))| {
                Watermark {
                    event_time: columns[time].clone(),
                    expr: substitute(&expr, &stored),
                    idle_timeout: Some(idle_timeout).filter(|timeout| !timeout.is_zero()),
                }
            });
        let changelog = source.changelog();
        let stored_names =
            table.columns.iter().filter(|column| table.stored_type(column).is_some());
        let computed_time = time
            .filter(|(_, column)| *column == stored.len())
            .map(|(place, _)| &table.columns[place]);
        let names: Vec<_> =
            stored_names.chain(computed_time).map(|c| c.name.name.clone()).collect();
        let mut rel = Rel::new(
            Op::Scan(Scan { table: spec, source, request, columns, watermark }),
            vec![],
            &names,
        );
        // Pruning takes this out again if it was only for metadata that the query does not use.
        let has_metadata = table.columns.iter().any(|column| column.metadata_key().is_some());
        let repeats =
            changelog == ChangelogMode::Retract && (self.builder.repeated_changes || has_metadata);
        if let (true, Some(key)) = (changelog == ChangelogMode::Upsert || repeats, rel.keys.first())
        {
            rel = rel.then(Op::Normalize { key: key.clone() });
        }
        let mut exprs: Vec<_> = exprs.iter().map(|expr| substitute(expr, &rel.columns())).collect();
        time.into_iter().for_each(|(place, column)| exprs[place] = rel.column(column));
        let names: Vec<_> = table.columns.iter().map(|column| column.name.name.clone()).collect();
        Ok(rel.project(exprs, &names))
    }
}

fn substitute(expr: &Expr, columns: &[Expr]) -> Expr {
    replace(expr, &mut |part| Some(columns[as_column(part)?].clone()))
}

fn check_event_time(Ident { name, span }: &Ident, expr: &Expr) -> Result<()> {
    let error = match &expr.ty.kind {
        _ if expr.as_call("PROCTIME").is_some() => {
            Diagnostic::new(format!("`{name}` is processing time, which takes no watermark"))
        }
        TypeKind::Timestamp(0..=3) | TypeKind::TimestampLtz(0..=3) => return Ok(()),
        other => Diagnostic::new(format!("event time `{name}` cannot be of type {other}"))
            .hint("Declare it, or compute a column, as TIMESTAMP(3) or TIMESTAMP_LTZ(3)."),
    };
    Err(error.at(span.clone()))
}

/// What the connector has for a column, if that is a metadata column.
pub fn metadata_of<'m>(
    column: &Column,
    offered: &'m [MetadataColumn],
    verb: &str,
) -> Result<Option<&'m MetadataColumn>> {
    let Some(key) = column.metadata_key() else { return Ok(None) };
    let keys: Vec<_> = offered.iter().map(|metadata| metadata.key.as_str()).collect();
    let found = offered.iter().find(|metadata| metadata.key == key).ok_or_else(|| {
        let known = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
        let error = Diagnostic::new(format!("the connector cannot {verb} the metadata `{key}`"))
            .at(column.name.span.clone())
            .detail(format!("The metadata that it can {verb}: {known}."));
        let error = if verb == "write" { error.hint("Declare the column VIRTUAL.") } else { error };
        error.suggest(key, keys)
    });
    found.map(Some)
}
