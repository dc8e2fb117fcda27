//! Scalar functions, casts and aggregates with Flink's semantics.

pub mod aggregate;
mod cast;
mod catalog;
mod coerce;
mod decimal;
mod display;
mod eval;
mod expr;
mod function;
mod functions;
mod java;
mod json;
mod kernel;
mod simplify;
#[cfg(test)]
mod tests;
mod time;

pub use cast::{
    can_assign, cast, check_length, fit_length, legacy_cast, not_null, retype, try_cast,
    without_zone,
};
pub use catalog::{call, function_names, is_function};
pub use coerce::common_type;
pub use eval::Evaluator;
pub use expr::{Context, Expr, ExprKind};
pub use simplify::simplify;
pub use time::time_zone;
