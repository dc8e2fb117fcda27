//! The catalogs, databases, tables and views of one session. Nothing here outlives it.

mod change;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use weir_core::{Diagnostic, Result, Span};

pub use self::table::{Table, check_distinct};
use crate::ast::{Existing, Ident, Name, ObjectKind, Query, Source};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Database {
    pub catalog: String,
    pub name: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectPath {
    pub database: Database,
    pub name: String,
}

#[derive(Clone)]
pub enum Object {
    Table(Arc<Table>),
    View(Arc<View>),
}

pub struct View {
    pub query: Arc<Query>,
    pub source: Arc<Source>,
    pub columns: Vec<Ident>,
    /// Where the names in the query are looked up.
    pub database: Database,
    /// The query's own columns when the view was made, which later columns of a `*` do not join.
    pub selected: Vec<String>,
}

pub struct Catalog {
    pub current: Database,
    /// Each catalog's default database.
    catalogs: BTreeMap<String, String>,
    databases: BTreeSet<Database>,
    /// The permanent objects, then the temporary ones that hide them.
    objects: [BTreeMap<ObjectPath, Object>; 2],
}

impl Object {
    pub fn kind(&self) -> ObjectKind {
        match self {
            Self::Table(_) => ObjectKind::Table,
            Self::View(_) => ObjectKind::View,
        }
    }
}

impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Table { "table" } else { "view" })
    }
}

impl ObjectPath {
    pub fn parts(&self) -> [String; 3] {
        [&self.database.catalog, &self.database.name, &self.name].map(String::clone)
    }
}

impl Database {
    /// The object that a name means here.
    pub fn path(&self, name: &Name) -> Result<ObjectPath> {
        let parts = &name.parts[..name.parts.len() - 1];
        Ok(ObjectPath { database: self.nearby(parts, &name.span)?, name: name.last().to_owned() })
    }

    fn nearby(&self, parts: &[String], span: &Span) -> Result<Self> {
        match parts {
            [] => Ok(self.clone()),
            [name] => Ok(Self { catalog: self.catalog.clone(), name: name.clone() }),
            [catalog, name] => Ok(Self { catalog: catalog.clone(), name: name.clone() }),
            _ => Err(Diagnostic::new("the name has too many parts")
                .at(span.clone())
                .hint("The longest form is catalog.database.table.")),
        }
    }
}

fn missing<'a>(
    what: &str,
    name: &str,
    span: &Span,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    Diagnostic::new(format!("{what} `{name}` does not exist")).at(span.clone()).suggest(name, known)
}

fn taken(what: impl fmt::Display, name: impl fmt::Display, span: &Span) -> Diagnostic {
    Diagnostic::new(format!("{what} `{name}` already exists"))
        .at(span.clone())
        .hint("Drop it first, or write IF NOT EXISTS.")
}

impl Catalog {
    pub fn new(current: Database) -> Self {
        Self {
            catalogs: [(current.catalog.clone(), current.name.clone())].into(),
            databases: [current.clone()].into(),
            objects: Default::default(),
            current,
        }
    }

    pub fn catalog_names(&self) -> impl Iterator<Item = &str> {
        self.catalogs.keys().map(String::as_str)
    }

    pub fn database_names(&self, catalog: &str) -> impl Iterator<Item = &str> {
        self.databases.iter().filter(move |db| db.catalog == catalog).map(|db| db.name.as_str())
    }

    /// The visible objects of a database, by name.
    pub fn objects_in(&self, database: &Database) -> BTreeMap<&str, &Object> {
        let inside = self.objects.iter().flatten().filter(|(path, _)| path.database == *database);
        inside.map(|(path, object)| (path.name.as_str(), object)).collect()
    }

    /// The catalog's default database.
    pub fn default_database(&self, catalog: &str, span: &Span) -> Result<Database> {
        let name = self.catalogs.get(catalog);
        let name = name.ok_or_else(|| missing("catalog", catalog, span, self.catalog_names()))?;
        Ok(Database { catalog: catalog.to_owned(), name: name.clone() })
    }

    fn check_database(&self, database: &Database, span: &Span) -> Result<()> {
        self.default_database(&database.catalog, span)?;
        if self.databases.contains(database) {
            return Ok(());
        }
        Err(missing("database", &database.name, span, self.database_names(&database.catalog)))
    }

    pub fn database(&self, name: &Name) -> Result<Database> {
        let database = self.current.nearby(&name.parts, &name.span)?;
        self.check_database(&database, &name.span).map(|()| database)
    }

    pub fn is_temporary(&self, path: &ObjectPath) -> bool {
        self.objects[1].contains_key(path)
    }

    pub fn get(&self, path: &ObjectPath) -> Option<&Object> {
        self.objects.iter().rev().find_map(|objects| objects.get(path))
    }

    pub fn find(&self, from: &Database, name: &Name) -> Result<(ObjectPath, Object)> {
        let path = from.path(name)?;
        if let Some(object) = self.get(&path) {
            return Ok((path, object.clone()));
        }
        self.check_database(&path.database, &name.span)?;
        Err(missing("table", &path.name, &name.span, self.objects_in(&path.database).into_keys()))
    }

    /// Finds an object that must be of one kind.
    pub fn find_kind(&self, kind: ObjectKind, name: &Name) -> Result<(ObjectPath, Object)> {
        let (path, object) = self.find(&self.current, name)?;
        check_kind(kind, name, &object).map(|()| (path, object))
    }

    pub fn table(&self, name: &Name) -> Result<(ObjectPath, Arc<Table>)> {
        match self.find(&self.current, name)? {
            (path, Object::Table(table)) => Ok((path, table)),
            (_, view) => Err(wrong_kind(ObjectKind::Table, name, &view)),
        }
    }

    /// Where a new object goes, or `None` if the one that is there stays.
    pub fn vacancy(
        &self,
        kind: ObjectKind,
        name: &Name,
        temporary: bool,
        existing: Existing,
    ) -> Result<Option<ObjectPath>> {
        let path = self.current.path(name)?;
        if !temporary {
            self.check_database(&path.database, &name.span)?;
        }
        match (self.objects[usize::from(temporary)].get(&path), existing) {
            (Some(_), Existing::Keep) => Ok(None),
            (Some(object), Existing::Refuse) => Err(taken(object.kind(), name, &name.span)),
            (Some(object), _) => check_kind(kind, name, object).map(|()| Some(path)),
            (None, Existing::Require) => {
                Err(missing("table", &path.name, &name.span, [].into_iter()))
            }
            (None, _) => Ok(Some(path)),
        }
    }

    pub fn put(&mut self, path: ObjectPath, temporary: bool, object: Object) {
        self.objects[usize::from(temporary)].insert(path, object);
    }

    /// Replaces the visible object.
    pub fn replace(&mut self, path: ObjectPath, object: Object) {
        self.put(path.clone(), self.is_temporary(&path), object);
    }

    pub fn rename(&mut self, kind: ObjectKind, name: &Name, to: &Name) -> Result<()> {
        let (path, object) = self.find_kind(kind, name)?;
        let (temporary, new_path) = (self.is_temporary(&path), path.database.path(to)?);
        self.check_database(&new_path.database, &to.span)?;
        if let Some(other) = self.get(&new_path) {
            return Err(taken(other.kind(), to, &to.span).hint("Drop it first."));
        }
        self.objects[usize::from(temporary)].remove(&path);
        self.put(new_path, temporary, object);
        Ok(())
    }

    pub fn drop(
        &mut self,
        kind: ObjectKind,
        name: &Name,
        temporary: bool,
        if_exists: bool,
    ) -> Result<()> {
        let path = self.current.path(name)?;
        if !temporary && self.is_temporary(&path) {
            let hint = format!("Write DROP TEMPORARY {}.", kind.to_string().to_uppercase());
            let error = Diagnostic::new(format!("`{name}` is temporary"));
            return Err(error.at(name.span.clone()).hint(hint));
        }
        let objects = &mut self.objects[usize::from(temporary)];
        match objects.get(&path) {
            Some(object) if object.kind() == kind => _ = objects.remove(&path),
            _ if if_exists => {}
            Some(object) => return Err(wrong_kind(kind, name, object)),
            None => {
                let what = format!("{}{kind}", if temporary { "temporary " } else { "" });
                let known = objects.keys().map(|path| path.name.as_str());
                return Err(missing(&what, &path.name, &name.span, known));
            }
        }
        Ok(())
    }

    pub fn create_database(&mut self, name: &Name, if_not_exists: bool) -> Result<()> {
        let database = self.current.nearby(&name.parts, &name.span)?;
        self.default_database(&database.catalog, &name.span)?;
        if self.databases.insert(database) || if_not_exists {
            return Ok(());
        }
        Err(taken("database", name, &name.span))
    }

    pub fn drop_database(&mut self, name: &Name, if_exists: bool, cascade: bool) -> Result<()> {
        let database = match self.database(name) {
            Err(_) if if_exists => return Ok(()),
            found => found?,
        };
        let refuse = |why: &str, hint: &str| {
            Err(Diagnostic::new(format!("database `{name}` {why}"))
                .at(name.span.clone())
                .hint(hint))
        };
        if database == self.current {
            return refuse("is in use", "USE another database first.");
        }
        if !cascade && self.objects[0].keys().any(|path| path.database == database) {
            return refuse("is not empty", "Add CASCADE to drop its tables too.");
        }
        self.objects[0].retain(|path, _| path.database != database);
        self.databases.remove(&database);
        Ok(())
    }

    pub fn create_catalog(
        &mut self,
        name: &Ident,
        database: String,
        if_not_exists: bool,
    ) -> Result<()> {
        if self.catalogs.contains_key(&name.name) {
            return if if_not_exists {
                Ok(())
            } else {
                Err(taken("catalog", &name.name, &name.span))
            };
        }
        self.set_default_database(name, database);
        Ok(())
    }

    pub fn set_default_database(&mut self, catalog: &Ident, database: String) {
        self.catalogs.insert(catalog.name.clone(), database.clone());
        self.databases.insert(Database { catalog: catalog.name.clone(), name: database });
    }

    pub fn drop_catalog(&mut self, Ident { name, span }: &Ident, if_exists: bool) -> Result<()> {
        if *name == self.current.catalog {
            let error = Diagnostic::new(format!("catalog `{name}` is in use")).at(span.clone());
            return Err(error.hint("USE CATALOG another first."));
        }
        if self.catalogs.remove(name).is_none() && !if_exists {
            return Err(missing("catalog", name, span, self.catalog_names()));
        }
        self.databases.retain(|database| database.catalog != *name);
        self.objects[0].retain(|path, _| path.database.catalog != *name);
        Ok(())
    }
}

fn wrong_kind(kind: ObjectKind, name: &Name, object: &Object) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is a {}, not a {kind}", object.kind())).at(name.span.clone())
}

fn check_kind(kind: ObjectKind, name: &Name, object: &Object) -> Result<()> {
    if object.kind() == kind { Ok(()) } else { Err(wrong_kind(kind, name, object)) }
}
