//! Every scalar function and operator, by topic.

mod arithmetic;
mod comparison;
mod conditional;
mod interval;

use crate::function::Function;

pub fn topics() -> Vec<(&'static str, Vec<Function>)> {
    vec![
        ("Comparison", comparison::functions()),
        ("Logic and conditions", conditional::functions()),
        ("Conversion", crate::cast::functions()),
        ("Arithmetic", arithmetic::functions()),
        ("Time arithmetic", interval::functions()),
    ]
}
