//! The `filesystem`, `datagen` and console connectors, through the `weir` binary.

mod console;
mod job;
mod sink;
mod source;
