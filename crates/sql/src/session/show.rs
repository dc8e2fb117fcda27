//! `SHOW` and `DESCRIBE`.

use weir_core::{Field, Result, Span, Value};
use weir_expr::{Context, Expr};
use weir_plan::TimeKind;

use super::grid::grid;
use super::{Session, Setting};
use crate::ast::{Column, ColumnKind, Ident, Name, NameFilter, ObjectKind, Show};
use crate::catalog::{Object, Table};

const COLUMN_HEADER: [&str; 7] = ["name", "type", "null", "key", "extras", "watermark", "comment"];

impl NameFilter {
    fn passes(&self, name: &str) -> Result<bool> {
        let text = |text: &str| {
            Expr::text(&if self.ignore_case { text.to_lowercase() } else { text.into() })
        };
        let context = Context::default();
        let like = weir_expr::call("LIKE", vec![text(name), text(&self.pattern)], &context)?;
        Ok(like.constant(&context)? == Some(Value::Bool(!self.negated)))
    }
}

impl Session {
    pub(super) fn show(
        &self,
        show: &Show,
        filter: Option<&NameFilter>,
        setting: &Setting,
    ) -> Result<String> {
        let (catalog, current) = (&self.catalog, &self.catalog.current);
        let names = |header, names: Vec<&str>| {
            (vec![header], names.into_iter().map(|n| vec![n.into()]).collect())
        };
        let objects = |database: &Option<Name>| -> Result<_> {
            let database =
                database.as_ref().map_or(Ok(current.clone()), |name| catalog.database(name))?;
            Ok(catalog.objects_in(&database))
        };
        let (header, all): (Vec<&str>, Vec<Vec<String>>) = match show {
            Show::Settings => (
                vec!["key", "value"],
                self.config.masked().map(|(k, v)| vec![k.into(), v.into()]).collect(),
            ),
            Show::Catalogs => names("catalog name", catalog.catalog_names().collect()),
            Show::Modules => names("module name", vec!["core"]),
            Show::CurrentCatalog => names("current catalog name", vec![&current.catalog]),
            Show::CurrentDatabase => names("current database name", vec![&current.name]),
            Show::Databases(within) => {
                let within = within
                    .as_ref()
                    .map(|Ident { name, span }| catalog.default_database(name, span));
                let within = within.transpose()?.unwrap_or(current.clone());
                names("database name", catalog.database_names(&within.catalog).collect())
            }
            Show::Tables(database) => names("table name", objects(database)?.into_keys().collect()),
            Show::Views(database) => {
                let views =
                    objects(database)?.into_iter().filter(|(_, o)| o.kind() == ObjectKind::View);
                names("view name", views.map(|(name, _)| name).collect())
            }
            Show::Functions { user_only } => names(
                "function name",
                weir_expr::function_names().into_iter().filter(|_| !user_only).collect(),
            ),
            Show::Columns(name) => {
                let rows = self.describe(name, setting)?;
                let has_comments = rows.iter().any(|row| !row[COLUMN_HEADER.len() - 1].is_empty());
                (COLUMN_HEADER[..COLUMN_HEADER.len() - usize::from(!has_comments)].to_vec(), rows)
            }
            Show::Create(kind, name) => return self.definition(*kind, name),
        };
        let mut rows = vec![];
        for row in all {
            if filter.map_or(Ok(true), |filter| filter.passes(&row[0]))? {
                rows.push(row);
            }
        }
        Ok(grid(&header, &rows))
    }

    fn describe(&self, name: &Name, setting: &Setting) -> Result<Vec<Vec<String>>> {
        let mut binder = self.binder(setting)?;
        let row = |Field { name, ty }: &Field, time: Option<TimeKind>, rest: [String; 4]| {
            let mark = match time {
                Some(TimeKind::Event) => " *ROWTIME*",
                Some(TimeKind::Processing) => " *PROCTIME*",
                None => "",
            };
            let nullable = ty.nullable.to_string().to_uppercase();
            [name.clone(), format!("{}{mark}", ty.kind), nullable].into_iter().chain(rest).collect()
        };
        let (_, Object::Table(table)) = self.catalog.find(&self.catalog.current, name)? else {
            let rel = binder.named_rel(name)?;
            let columns = rel.fields.iter().zip(&rel.roles);
            return Ok(columns
                .map(|(field, role)| row(field, role.time, Default::default()))
                .collect());
        };
        let describe = |(column, expr): (&Column, Expr)| {
            let watermark =
                table.watermark.as_ref().filter(|(time, _)| time.name == column.name.name);
            let is_proctime = expr.as_call("PROCTIME").map(|_| TimeKind::Processing);
            let key = table.primary_key.as_ref().filter(|_| table.is_key(column));
            let rest = [
                key.map(|key| format!("PRI({})", joined(&key.columns, |name| name.into()))),
                extras(column),
                watermark.map(|(_, written)| text(&written.span)),
                column.comment.clone(),
            ];
            let time = watermark.map(|_| TimeKind::Event).or(is_proctime);
            row(&Field::new(&column.name.name, expr.ty), time, rest.map(Option::unwrap_or_default))
        };
        Ok(table.columns.iter().zip(binder.schema(&table)?.columns).map(describe).collect())
    }

    fn definition(&self, kind: ObjectKind, name: &Name) -> Result<String> {
        let (path, object) = self.catalog.find_kind(kind, name)?;
        let temporary = if self.catalog.is_temporary(&path) { "TEMPORARY " } else { "" };
        let name = path.parts().map(|part| quoted(&part)).join(".");
        Ok(match object {
            Object::Table(table) => {
                format!("CREATE {temporary}TABLE {name} {}\n", table_definition(&table))
            }
            Object::View(view) => {
                let names: Vec<_> = match &view.columns[..] {
                    [] => view.selected.iter().map(|name| quoted(name)).collect(),
                    columns => columns.iter().map(|column| quoted(&column.name)).collect(),
                };
                let query = text(&view.query.span);
                format!(
                    "CREATE {temporary}VIEW {name} (\n  {}\n)\nAS {query}\n",
                    names.join(",\n  ")
                )
            }
        })
    }
}

fn text(span: &Span) -> String {
    span.file().masked_text()[span.bytes()].to_owned()
}

fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn joined(names: &[Ident], spell: impl Fn(&str) -> String) -> String {
    names.iter().map(|ident| spell(&ident.name)).collect::<Vec<_>>().join(", ")
}

/// What follows a column's type, or stands in for it.
fn extras(column: &Column) -> Option<String> {
    match &column.kind {
        ColumnKind::Physical(_) => None,
        ColumnKind::Computed(written) => Some(format!("AS {}", text(&written.span))),
        ColumnKind::Metadata { key, is_virtual, .. } => {
            let key = key.as_ref().map(|key| format!(" FROM {}", string(key))).unwrap_or_default();
            Some(format!("METADATA{key}{}", if *is_virtual { " VIRTUAL" } else { "" }))
        }
    }
}

fn table_definition(table: &Table) -> String {
    let comment =
        |text: &Option<String>| text.as_ref().map(|text| format!("COMMENT {}", string(text)));
    let column = |column: &Column| {
        let ty = table.stored_type(column).map(|ty| ty.to_string());
        let parts = [Some(quoted(&column.name.name)), ty, extras(column), comment(&column.comment)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let watermark = table.watermark.iter().map(|(time, written)| {
        format!("WATERMARK FOR {} AS {}", quoted(&time.name), text(&written.span))
    });
    let key = table.primary_key.iter().map(|key| {
        let (name, columns) = (quoted(&key.constraint_name()), joined(&key.columns, quoted));
        format!("CONSTRAINT {name} PRIMARY KEY ({columns}) NOT ENFORCED")
    });
    let elements: Vec<_> = table.columns.iter().map(column).chain(watermark).chain(key).collect();
    let options: Vec<_> =
        table.options.masked().map(|(k, v)| format!("{} = {}", string(k), string(v))).collect();
    let partitions = &table.partitioned_by;
    let clauses = [
        Some(format!("(\n  {}\n)", elements.join(",\n  "))),
        comment(&table.comment),
        (!partitions.is_empty())
            .then(|| format!("PARTITIONED BY ({})", joined(partitions, quoted))),
        (!options.is_empty()).then(|| format!("WITH (\n  {}\n)", options.join(",\n  "))),
    ];
    clauses.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
