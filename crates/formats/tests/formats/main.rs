//! The formats through their public interface. Expected texts are what Flink 2.3 gave.

mod changelog;
mod csv;
mod fuzz;
mod json;
mod json_reference;
mod parquet;
mod raw;
mod support;
