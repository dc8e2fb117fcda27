//! `parquet`: whole files of columns, matched to the table's by name.

mod conform;
mod read;
mod write;

use std::num::NonZeroUsize;

use jiff::tz::TimeZone;
use weir_core::options::OptionReader;
use weir_core::{Diagnostic, Result, option_enum, options};

pub use read::ParquetReader;
pub use write::{ParquetEncoder, ParquetWriter};

option_enum! {
    pub enum Codec {
        "SNAPPY" => Snappy,
        "GZIP" => Gzip,
        "ZSTD" => Zstd,
        "LZ4" => Lz4,
        "LZ4_RAW" => Lz4Raw,
        "UNCOMPRESSED" => Uncompressed,
    }
}

option_enum! {
    pub enum TimestampUnit { "millis" => Millis, "micros" => Micros, "nanos" => Nanos }
}

options! {
    pub struct ParquetOptions {
        /// How pages are compressed when writing.
        "compression" => codec: Codec = "SNAPPY",
        /// Takes the INT96 timestamps that Flink and Hive write as they stand, rather than moving
        /// them from UTC to the machine's time zone.
        "utc-timezone" => utc: bool = "false",
        /// Timestamps are always written as INT64, so `false` is refused.
        "write.int64.timestamp" => int64_timestamps: bool = "true",
        /// The unit in which timestamps are written. By default it follows their precision.
        "timestamp.time.unit" => timestamp_unit: Option<TimestampUnit>,
        /// Rows read at a time.
        "batch-size" => batch_rows: NonZeroUsize = "2048",
        /// Bytes in a row group.
        "block.size" => row_group_bytes: NonZeroUsize = "134217728",
        /// Bytes in a page.
        "page.size" => page_bytes: NonZeroUsize = "1048576",
        /// Writes repeated values once.
        "enable.dictionary" => dictionary: bool = "true",
    }
}

pub struct Parquet {
    options: ParquetOptions,
}

impl Parquet {
    pub(crate) fn read(reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self> {
        reader.read(prefix).map(|options| Self { options })
    }

    /// The zone whose wall clock an INT96 timestamp is read in.
    fn int96_zone(&self) -> Option<TimeZone> {
        (!self.options.utc).then(TimeZone::system)
    }
}

fn failure(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(error.to_string())
}
