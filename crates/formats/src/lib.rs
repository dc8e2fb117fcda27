//! Decoders and encoders between bytes and columns, one folder for each format.
//!
//! A format knows nothing of where its bytes come from: it reports a fault by its place in the
//! bytes it was given, and the connector turns that into a line or an offset.

mod cdc;
mod csv;
mod json;
pub mod parquet;
mod raw;
mod record;
mod registry;
pub mod text;

pub use record::*;
pub use registry::{Format, reference};
