use std::sync::Arc;

use weir_core::options::Options;
use weir_core::{Span, SqlType};

use super::{Expr, Hint, Ident, Name, Query, Source};

/// One statement of a script.
pub struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

impl Statement {
    pub fn span(&self) -> Span {
        self.span.clone()
    }
}

pub enum StatementKind {
    Query(Box<Query>),
    /// One `INSERT`, or a statement set.
    Insert(Vec<Insert>),
    Explain(Box<StatementKind>),
    CreateTable(Box<CreateTable>),
    CreateView(CreateView),
    CreateDatabase {
        name: Name,
        if_not_exists: bool,
    },
    CreateCatalog {
        name: Ident,
        if_not_exists: bool,
        options: Options,
    },
    AlterTable {
        name: Name,
        if_exists: bool,
        change: TableChange,
    },
    AlterView {
        name: Name,
        query: Arc<Query>,
    },
    Rename {
        kind: ObjectKind,
        name: Name,
        if_exists: bool,
        to: Name,
    },
    Drop {
        kind: ObjectKind,
        name: Name,
        temporary: bool,
        if_exists: bool,
    },
    DropDatabase {
        name: Name,
        if_exists: bool,
        cascade: bool,
    },
    DropCatalog {
        name: Ident,
        if_exists: bool,
    },
    /// Changes only what describes a database, which is not kept.
    AlterDatabase(Name),
    /// Changes a catalog's comment, or its options if there are any.
    AlterCatalog(Ident, Options),
    /// The only module there is.
    UseCoreModule,
    UseCatalog(Ident),
    UseDatabase(Name),
    Set(Options),
    /// Without a key, every setting.
    Reset(Option<String>),
    Show(Show, Option<NameFilter>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectKind {
    Table,
    View,
}

pub enum Show {
    Settings,
    Catalogs,
    Modules,
    CurrentCatalog,
    CurrentDatabase,
    Databases(Option<Ident>),
    Tables(Option<Name>),
    Views(Option<Name>),
    Columns(Name),
    Create(ObjectKind, Name),
    Functions { user_only: bool },
}

/// `[NOT] LIKE` or `ILIKE` after `SHOW`.
pub struct NameFilter {
    pub pattern: String,
    pub negated: bool,
    pub ignore_case: bool,
}

pub struct Insert {
    pub table: Name,
    pub hints: Vec<Hint>,
    pub partition: Vec<(Ident, Expr)>,
    pub columns: Vec<Ident>,
    pub query: Query,
    pub on_conflict: Option<(Conflict, Span)>,
}

/// What happens when different rows have one primary key.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflict {
    Error,
    Nothing,
    Deduplicate,
}

/// What to do about an object that has the name already.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Refuse,
    Keep,
    Replace,
    /// Replace it, and refuse if there is none.
    Require,
}

pub struct CreateTable {
    pub name: Name,
    pub temporary: bool,
    pub existing: Existing,
    pub elements: Vec<TableElement>,
    pub comment: Option<String>,
    pub partitioned_by: Vec<Ident>,
    pub options: Options,
    pub like: Option<Like>,
    pub query: Option<Query>,
}

pub struct CreateView {
    pub name: Name,
    pub temporary: bool,
    pub existing: Existing,
    pub columns: Vec<Ident>,
    pub query: Arc<Query>,
}

pub enum TableElement {
    Column(Column, Option<Position>),
    /// A bare name, which orders the columns of `CREATE TABLE .. AS`.
    Name(Ident),
    PrimaryKey(PrimaryKey),
    Watermark(Ident, Written),
}

#[derive(Clone)]
pub struct PrimaryKey {
    pub name: Option<String>,
    pub columns: Vec<Ident>,
    pub span: Span,
}

pub enum Position {
    First,
    After(Ident),
}

#[derive(Clone)]
pub struct Column {
    pub name: Ident,
    pub kind: ColumnKind,
    pub comment: Option<String>,
}

#[derive(Clone)]
pub enum ColumnKind {
    Physical(SqlType),
    Metadata { ty: SqlType, key: Option<String>, is_virtual: bool },
    Computed(Written),
}

/// An expression that the catalog keeps, with its place.
#[derive(Clone)]
pub struct Written {
    pub expr: Arc<Expr>,
    pub span: Span,
}

pub struct Like {
    pub table: Name,
    /// `None` stands for `ALL`.
    pub rules: Vec<(Merge, Option<Feature>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Including,
    Excluding,
    Overwriting,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Constraints,
    Distribution,
    Generated,
    Metadata,
    Options,
    Partitions,
    Watermarks,
}

pub enum TableChange {
    Add(Vec<TableElement>),
    Modify(Vec<TableElement>),
    DropColumns(Vec<Ident>),
    /// With the constraint's name, if it was given.
    DropPrimaryKey(Option<Ident>),
    DropWatermark,
    RenameColumn(Ident, Ident),
    Set(Options),
    Reset(Vec<String>),
}
