//! Flink SQL, from script text to a job's plan: parser, catalog and binder.
//!
//! Parsing and planning recurse, within stated limits, and need [`STACK_BYTES`] of stack.

mod ast;
mod bind;
mod catalog;
mod config;
mod parser;
mod pattern;
mod scalar;
mod session;

pub use ast::Statement;
pub use config::TableConfig;
pub use parser::parse;
pub use session::{Outcome, Session};

/// Enough stack for any statement that the limits let through.
pub const STACK_BYTES: usize = 256 << 20;
