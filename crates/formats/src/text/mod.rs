//! Single values to and from text, as JSON, CSV and folder names spell them.

mod decimal;
mod read;
mod time;
mod write;

use weir_core::option_enum;

pub use decimal::{write_scientific, write_stripped};
pub use read::ScalarReader;
pub(crate) use time::TimestampReader;
pub(crate) use write::ScalarWriter;

option_enum! {
    pub enum TimestampStandard { "SQL" => Sql, "ISO-8601" => Iso }
}

impl TimestampStandard {
    /// What stands between date and time.
    pub(crate) fn separator(self) -> u8 {
        if self == Self::Iso { b'T' } else { b' ' }
    }

    pub(crate) fn spelling(self, of_sql: Spelling) -> Spelling {
        if self == Self::Iso { Spelling::Iso } else { of_sql }
    }
}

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
