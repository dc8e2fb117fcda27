//! What a connector gives the planner and the runtime.
//!
//! Describing a table connects to nothing; only opening a reader or writer does.

mod sink;
mod source;

use std::sync::Arc;

pub use sink::*;
pub use source::*;

use crate::options::Options;
use crate::{Field, Result, Span, SqlType};

/// Finds the connector that a table's options name, and checks those options.
pub trait Connectors: Send + Sync {
    fn source(&self, table: &TableSpec) -> Result<Arc<dyn Source>>;
    fn sink(&self, table: &TableSpec) -> Result<Arc<dyn Sink>>;

    /// The sink that shows a top-level `SELECT`, whose columns `table` has.
    fn results(&self, table: &TableSpec, updating: bool) -> Result<Arc<dyn Sink>>;
}

/// A table as its connector sees it. Computed columns are the planner's business.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSpec {
    pub name: String,
    pub columns: Vec<Field>,
    /// Indices into `columns`.
    pub primary_key: Option<Vec<usize>>,
    /// Indices into `columns`.
    pub partitioned_by: Vec<usize>,
    /// With any `OPTIONS` hint applied.
    pub options: Options,
    pub time_zone: jiff::tz::TimeZone,
    pub span: Option<Span>,
}

/// A value that a connector keeps beside each row, such as a Kafka offset.
#[derive(Clone, Debug)]
pub struct MetadataColumn {
    pub key: String,
    pub ty: SqlType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangelogMode {
    InsertOnly,
    /// Every removal carries the whole row that it removes.
    Retract,
    /// A row replaces the one with its primary key. There is no `-U`, and in a `-D` only the key
    /// can be trusted.
    Upsert,
}
