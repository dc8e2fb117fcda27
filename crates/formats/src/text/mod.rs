//! Single values to and from text, as JSON, CSV and folder names spell them.

mod decimal;
mod read;
mod time;
mod write;

pub use decimal::{write_scientific, write_stripped};
pub use read::ScalarReader;
pub(crate) use time::TimestampReader;
pub(crate) use write::ScalarWriter;

/// How dates and times are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `2024-02-29 13:45:30.5`
    Sql,
    /// `2024-02-29T13:45:30.5`, where the seconds are optional.
    Iso,
    /// As `Sql`, but a date may lack leading zeros and a time its seconds.
    Csv,
    /// Any of the others, as in folder names and option values.
    Any,
}
