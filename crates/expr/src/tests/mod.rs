//! Tests that walk the declarations, which are private to the crate.

mod evaluation;
mod fuzz;
mod reference;
