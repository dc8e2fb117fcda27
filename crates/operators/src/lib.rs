//! Stream operators as plain synchronous structs. They know nothing of threads, clocks or
//! checkpoints: a driver hands them steps, and all that must survive a crash is in their stores.

mod aggregate;
mod build;
mod calc;
mod changelog;
mod gate;
mod join;
mod keyed;
mod operator;
mod over;
mod pattern;
mod rank;
mod row;
mod sort;
mod unnest;
mod window;

pub use build::{Built, Input, Setup, build, is_stateful};
pub use operator::{END, Operator, START, Step, Transform};
pub use row::Keys;
