//! Runs statements against a catalog and settings, and plans those that are jobs.

mod grid;
mod show;

use std::sync::Arc;

use weir_core::connector::Connectors;
use weir_core::options::{OptionReader, Options};
use weir_core::{Diagnostic, Result, options};
use weir_plan::{JobPlan, Rel};

use crate::TableConfig;
use crate::ast::{
    CreateTable, Existing, Ident, Name, ObjectKind, Query, Source, Statement, StatementKind,
};
use crate::bind::{Binder, Target};
use crate::catalog::{Catalog, Database, Object, ObjectPath, Table, View};

/// The only type of catalog.
const IN_MEMORY: &str = "generic_in_memory";

pub enum Outcome {
    Done,
    /// What `EXPLAIN`, `SHOW` or `DESCRIBE` prints, ending in a newline.
    Text(String),
    Insert(JobPlan),
    /// A top-level query, which writes to [`Connectors::results`].
    Query(JobPlan),
}

pub struct Session {
    connectors: Arc<dyn Connectors>,
    config: Options,
    /// What `RESET` goes back to.
    initial: Options,
    catalog: Catalog,
}

options! {
    struct CatalogOptions {
        /// The kind of catalog.
        "type" => kind: String,
        /// The database that it starts with.
        "default-database" => database: String = "default",
    }
}

/// What one statement is bound under.
struct Setting<'a> {
    config: TableConfig,
    source: &'a Arc<Source>,
}

impl Session {
    /// A bad value in `config` fails the first statement that is not a `SET` or `RESET` of it.
    pub fn new(connectors: Arc<dyn Connectors>, config: Options) -> Self {
        let name = |key: &str, default: &str| config.get(key).unwrap_or(default).to_owned();
        let catalog = Catalog::new(Database {
            catalog: name("table.builtin-catalog-name", "default_catalog"),
            name: name("table.builtin-database-name", "default_database"),
        });
        Self { connectors, initial: config.clone(), config, catalog }
    }

    /// The settings, after the `SET`s and `RESET`s so far.
    pub fn config(&self) -> &Options {
        &self.config
    }

    /// Connects to nothing. A statement that fails changes nothing, except that `CREATE TABLE .. AS`
    /// has made its table before its job runs.
    pub fn execute(&mut self, statement: &Statement) -> Result<Outcome> {
        let outcome = match &statement.kind {
            StatementKind::Set(options) => self.set(options),
            StatementKind::Reset(key) => Ok(self.reset(key.as_deref())),
            kind => TableConfig::new(&self.config)
                .and_then(|config| self.run(kind, &Setting { config, source: &statement.source })),
        };
        outcome.map_err(|error| error.at(statement.span()))
    }

    fn set(&mut self, options: &Options) -> Result<Outcome> {
        if let Some((key, _)) = options.iter().find(|(key, _)| key.starts_with("table.builtin-")) {
            return Err(Diagnostic::new(format!(
                "`{key}` cannot change once the script has started"
            ))
            .hint("Give it with -D."));
        }
        TableConfig::new(options)?;
        self.config.merge(options);
        Ok(Outcome::Done)
    }

    fn reset(&mut self, key: Option<&str>) -> Outcome {
        match key.map(|key| (key, self.initial.get(key))) {
            None => self.config.clone_from(&self.initial),
            Some((key, Some(value))) => self.config.set(key, value, self.initial.span(key)),
            Some((key, None)) => _ = self.config.remove(key),
        }
        Outcome::Done
    }

    fn binder<'a>(&'a self, setting: &'a Setting) -> Result<Binder<'a>> {
        Binder::new(&self.catalog, &*self.connectors, &setting.config, setting.source)
    }

    fn run(&mut self, kind: &StatementKind, setting: &Setting) -> Result<Outcome> {
        Ok(match kind {
            StatementKind::Query(_) => Outcome::Query(self.plan(kind, setting)?),
            StatementKind::Insert(_) => Outcome::Insert(self.plan(kind, setting)?),
            StatementKind::Explain(job) => Outcome::Text(self.plan(job, setting)?.to_string()),
            StatementKind::Show(show, filter) => {
                Outcome::Text(self.show(show, filter.as_ref(), setting)?)
            }
            StatementKind::CreateTable(create) => return self.create_table(create, setting),
            _ => self.define(kind, setting).map(|()| Outcome::Done)?,
        })
    }

    fn plan(&self, kind: &StatementKind, setting: &Setting) -> Result<JobPlan> {
        let mut binder = self.binder(setting)?;
        let writes = match kind {
            StatementKind::Query(query) => {
                let rel = binder.root_query(query)?;
                vec![binder.show(&rel, &query.span)?]
            }
            StatementKind::Insert(inserts) => {
                inserts.iter().map(|insert| binder.insert(insert)).collect::<Result<_>>()?
            }
            StatementKind::CreateTable(create) if let Some(query) = &create.query => {
                let path = self.catalog.current.path(&create.name)?;
                vec![table_as(&mut binder, &path, create, query)?.1]
            }
            _ => return Err(Diagnostic::new("only a query or a statement that writes has a plan")),
        };
        binder.builder.finish(&writes)
    }

    fn create_table(&mut self, create: &CreateTable, setting: &Setting) -> Result<Outcome> {
        let CreateTable { name, temporary, existing, .. } = create;
        let Some(path) = self.catalog.vacancy(ObjectKind::Table, name, *temporary, *existing)?
        else {
            return Ok(Outcome::Done);
        };
        let mut binder = self.binder(setting)?;
        let (table, outcome) = match (&create.like, &create.query) {
            (Some(_), Some(_)) => {
                return Err(Diagnostic::unsupported("CREATE TABLE with both LIKE and AS"));
            }
            (None, Some(query)) => {
                let (table, write) = table_as(&mut binder, &path, create, query)?;
                (table, Outcome::Insert(binder.builder.finish(&[write])?))
            }
            (Some(like), None) => (
                Table::create_like(create, like, &self.catalog.table(&like.table)?.1)?,
                Outcome::Done,
            ),
            (None, None) => (Table::create(create)?, Outcome::Done),
        };
        binder.schema(&table)?;
        self.catalog.put(path, *temporary, Object::Table(table.into()));
        Ok(outcome)
    }

    fn view(
        &self,
        name: &Name,
        query: &Arc<Query>,
        columns: &[Ident],
        setting: &Setting,
    ) -> Result<Object> {
        Ok(Object::View(Arc::new(View {
            selected: self.binder(setting)?.view_columns(name, query, columns)?,
            query: query.clone(),
            source: setting.source.clone(),
            columns: columns.to_vec(),
            database: self.catalog.current.clone(),
        })))
    }

    /// Runs a statement that only changes the catalog.
    fn define(&mut self, kind: &StatementKind, setting: &Setting) -> Result<()> {
        use StatementKind::*;
        match kind {
            AlterTable { name, if_exists: true, .. } | Rename { name, if_exists: true, .. }
                if self.catalog.get(&self.catalog.current.path(name)?).is_none() => {}
            CreateView(create) => {
                let existing: Existing = create.existing;
                let place = self.catalog.vacancy(
                    ObjectKind::View,
                    &create.name,
                    create.temporary,
                    existing,
                )?;
                if let Some(path) = place {
                    let view = self.view(&create.name, &create.query, &create.columns, setting)?;
                    self.catalog.put(path, create.temporary, view);
                }
            }
            AlterView { name, query } => {
                let (path, _) = self.catalog.find_kind(ObjectKind::View, name)?;
                self.catalog.replace(path, self.view(name, query, &[], setting)?);
            }
            AlterTable { name, change, .. } => {
                let (path, table) = self.catalog.table(name)?;
                let mut table = Table::clone(&table);
                table.alter(change)?;
                let checked = self.binder(setting)?.schema(&table);
                checked.map_err(|error| {
                    Diagnostic::new(format!("`{name}` would be left invalid: {}", error.message()))
                        .hint("First change the key, watermark or column that depends on it.")
                })?;
                self.catalog.replace(path, Object::Table(table.into()));
            }
            Rename { kind, name, to, .. } => self.catalog.rename(*kind, name, to)?,
            Drop { kind, name, temporary, if_exists } => {
                self.catalog.drop(*kind, name, *temporary, *if_exists)?
            }
            CreateDatabase { name, if_not_exists } => {
                self.catalog.create_database(name, *if_not_exists)?
            }
            DropDatabase { name, if_exists, cascade } => {
                self.catalog.drop_database(name, *if_exists, *cascade)?
            }
            CreateCatalog { name, if_not_exists, options } => {
                self.catalog.create_catalog(name, default_database(options)?, *if_not_exists)?;
            }
            AlterDatabase(name) => _ = self.catalog.database(name)?,
            AlterCatalog(name, changes) => {
                let database = self.catalog.default_database(&name.name, &name.span)?.name;
                let mut options =
                    Options::from_iter([("type", IN_MEMORY), ("default-database", &database)]);
                options.merge(changes);
                self.catalog.set_default_database(name, default_database(&options)?);
            }
            UseCoreModule => {}
            DropCatalog { name, if_exists } => self.catalog.drop_catalog(name, *if_exists)?,
            UseCatalog(Ident { name, .. }) if *name == self.catalog.current.catalog => {}
            UseCatalog(Ident { name, span }) => {
                self.catalog.current = self.catalog.default_database(name, span)?
            }
            UseDatabase(name) => self.catalog.current = self.catalog.database(name)?,
            Query(_) | Insert(_) | Explain(_) | CreateTable(_) | Set(_) | Reset(_) | Show(..) => {
                return Err(Diagnostic::internal("a statement was taken for a definition"));
            }
        }
        Ok(())
    }
}

/// The table that `CREATE TABLE .. AS` makes, and the write that fills it.
fn table_as(
    binder: &mut Binder,
    path: &ObjectPath,
    create: &CreateTable,
    query: &Query,
) -> Result<(Table, Rel)> {
    let rel = binder.root_query(query)?;
    let table = Table::create_as(create, &rel.fields)?;
    let span = &create.name.span;
    let columns: Vec<_> =
        rel.names().into_iter().map(|name| Ident { name, span: span.clone() }).collect();
    let target = Target {
        path,
        table: &table,
        columns: &columns,
        constants: vec![],
        on_conflict: None,
        span,
    };
    let write = binder.write(&rel, &target)?;
    Ok((table, write))
}

fn default_database(options: &Options) -> Result<String> {
    let mut reader = OptionReader::new(options);
    let CatalogOptions { kind, database } = reader.read("")?;
    if kind != IN_MEMORY {
        return Err(Diagnostic::unsupported(format!("a catalog of type `{kind}`"))
            .at(options.span("type"))
            .hint("Use 'generic_in_memory', and declare the tables in the script."));
    }
    reader.finish().map(|()| database)
}
