//! Every scalar function and operator, by topic.

mod arithmetic;
mod calendar;
mod collection;
mod comparison;
mod conditional;
mod construction;
mod encoding;
mod interval;
mod json;
mod matching;
mod math;
mod network;
mod text;
mod time_text;

use crate::function::Function;

pub fn topics() -> Vec<(&'static str, Vec<Function>)> {
    vec![
        ("Comparison", comparison::functions()),
        ("Logic and conditions", conditional::functions()),
        ("Conversion", crate::cast::functions()),
        ("Arithmetic", arithmetic::functions()),
        ("Mathematics", math::functions()),
        ("Building text", text::building::functions()),
        ("Cutting text", text::cutting::functions()),
        ("Searching text", text::searching::functions()),
        ("Matching text", matching::functions()),
        ("Encodings and digests", encoding::functions()),
        ("URLs and addresses", network::functions()),
        ("Dates and times", calendar::functions()),
        ("Time arithmetic", interval::functions()),
        ("Times as text and numbers", time_text::functions()),
        ("Rows, arrays and maps", construction::functions()),
        ("Collections", collection::functions()),
        ("JSON", json::functions()),
    ]
}
