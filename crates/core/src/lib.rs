//! The vocabulary that every other crate shares: SQL types and values, changelog batches,
//! diagnostics, option declarations and the connector traits. It does no I/O.

mod changes;
mod column;
pub mod connector;
mod diagnostic;
mod heap_size;
pub mod map_order;
pub mod options;
mod span;
pub mod text;
mod types;
mod value;

pub use changes::{Changes, RowKind};
pub use column::{Cells, ColumnBuilder, ColumnReader};
pub use diagnostic::{Diagnostic, Result, nearest};
pub use heap_size::{HeapSize, prefetch};
pub use span::{SourceFile, Span};
pub use types::{Field, SqlType, TypeKind};
pub use value::Value;
