use weir_core::{option_enum, options};

use super::{ReadSettings, WriteSettings};
use crate::text::{Spelling, TimestampStandard};

option_enum! {
    pub enum NullKeyMode { "FAIL" => Fail, "DROP" => Drop, "LITERAL" => Literal }
}

options! {
    /// What the changelog formats share with `json`.
    pub struct SharedJsonOptions {
        /// Skips a record that is not JSON, and makes NULL of a value that cannot be read.
        "ignore-parse-errors" => ignore_parse_errors: bool = "false",
        /// `SQL` is `2024-02-29 13:45:30.5`; `ISO-8601` has a `T` for the space. A `TIMESTAMP_LTZ`
        /// is in UTC and ends in `Z`.
        "timestamp-format.standard" => timestamps: TimestampStandard = "SQL",
        /// What writing does with a map entry whose key is NULL.
        "map-null-key.mode" => null_key_mode: NullKeyMode = "FAIL",
        /// The key that `LITERAL` writes.
        "map-null-key.literal" => null_key_literal: String = "null",
        /// Writes a decimal with all the digits of its scale, `100.00` rather than `1E+2`.
        "encode.decimal-as-plain-number" => plain_decimals: bool = "false",
        /// Leaves NULL fields out when writing.
        "encode.ignore-null-fields" => omit_nulls: bool = "false",
    }
}

options! {
    pub struct JsonOptions {
        /// Fails when a field that the query reads is absent, rather than making it NULL.
        "fail-on-missing-field" => fail_on_missing_field: bool = "false",
        /// Chooses between Flink's two parsers. Weir has one, which serves for both.
        "decode.json-parser.enabled" => _parser: bool = "true",
    }
}

impl SharedJsonOptions {
    pub fn read_settings(&self, prefix: &str) -> ReadSettings {
        let spelling = self.timestamps.spelling(Spelling::Sql);
        ReadSettings {
            prefix: prefix.into(),
            spelling,
            requires_fields: false,
            exact_numbers: false,
        }
    }

    pub fn write_settings(&self, prefix: &str) -> WriteSettings {
        WriteSettings { prefix: prefix.into(), options: self.clone() }
    }
}
