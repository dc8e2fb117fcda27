//! Numbers and times to and from text, as casts and formats share them.

mod number;
mod time;

pub use number::*;
pub use time::*;
