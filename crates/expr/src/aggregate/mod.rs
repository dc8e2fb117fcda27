//! One set of accumulators for GROUP BY, windows, OVER and patterns.

mod call;

pub use call::{AggregateCall, AggregateFunction};
