//! JSON text: reading it lazily, finding parts of it by path, and writing SQL values as it.

mod document;
mod filter;
mod path;
mod write;

pub use document::Json;
pub use path::{Lookup, Path};
pub use write::{write_array, write_object, write_string, write_value};
