//! Scalar functions, casts and aggregates with Flink's semantics.

pub mod aggregate;
mod expr;

pub use expr::{Context, Expr, ExprKind};
