//! Rows and keys as bytes, which is how state holds them. The encodings are part of the stored
//! format.

mod builder;
mod codec;
mod keys;
mod sort_key;

pub use builder::RowBuilder;
pub use codec::{RowEncoder, decode_value, encode_cell};
pub use keys::Keys;
pub use sort_key::SortKeyEncoder;
