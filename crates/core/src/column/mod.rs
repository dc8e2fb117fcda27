//! Row-at-a-time access to Arrow arrays of any SQL type, without a downcast per row.

mod builder;
mod reader;

pub use builder::ColumnBuilder;
pub use reader::{Cells, ColumnReader};
