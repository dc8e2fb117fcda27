//! The formats by name.

use std::sync::Arc;

use weir_core::options::{Declaration, OptionReader, OptionSet};
use weir_core::{Diagnostic, Result, nearest};

use crate::RecordFormat;
use crate::cdc::{self, Cdc, Protocol};
use crate::csv::{Csv, CsvOptions};
use crate::json::{Json, JsonOptions, SharedJsonOptions};
use crate::parquet::{Parquet, ParquetOptions};
use crate::raw::{Raw, RawOptions};

const NAMES: [&str; 8] =
    ["json", "csv", "raw", "parquet", "debezium-json", "canal-json", "maxwell-json", "ogg-json"];

#[derive(Clone)]
pub enum Format {
    Records(Arc<dyn RecordFormat>),
    Parquet(Arc<Parquet>),
}

impl Format {
    /// Reads the format that option `key` names, such as `value.format`, and its options.
    pub fn read(reader: &mut OptionReader<'_>, key: &str) -> Result<Self> {
        let typed: String = reader.value("", &[key], None)?;
        let name = typed.to_ascii_lowercase();
        let prefix = &format!("{}{name}.", key.trim_end_matches("format"));
        Ok(Self::Records(match name.as_str() {
            "json" => Arc::new(Json::read(reader, prefix)?),
            "csv" => Arc::new(Csv::read(reader, prefix)?),
            "raw" => Arc::new(Raw::read(reader, prefix)?),
            "debezium-json" => Arc::new(Cdc::read(Protocol::Debezium, reader, prefix)?),
            "canal-json" => Arc::new(Cdc::read(Protocol::Canal, reader, prefix)?),
            "maxwell-json" => Arc::new(Cdc::read(Protocol::Maxwell, reader, prefix)?),
            "ogg-json" => Arc::new(Cdc::read(Protocol::Ogg, reader, prefix)?),
            "parquet" => return Ok(Self::Parquet(Arc::new(Parquet::read(reader, prefix)?))),
            _ => {
                let hint = match nearest(&name, NAMES) {
                    Some(name) => format!("Did you mean `{name}`?"),
                    None => format!("The formats are: {}.", NAMES.join(", ")),
                };
                let error = Diagnostic::unsupported(format!("format `{typed}`"));
                return Err(error.at(reader.options().span(key)).hint(hint));
            }
        }))
    }
}

/// The declarations of every option table in the manual, by the table's name and key prefix.
pub fn reference() -> Vec<(&'static str, &'static str, Vec<Declaration>)> {
    let json = [SharedJsonOptions::declarations(), JsonOptions::declarations()];
    vec![
        ("json", "json.", json.concat()),
        ("csv", "csv.", CsvOptions::declarations()),
        ("raw", "raw.", RawOptions::declarations()),
        ("parquet", "parquet.", ParquetOptions::declarations()),
        ("debezium", "debezium-json.", cdc::DebeziumOptions::declarations()),
        ("canal", "canal-json.", cdc::CanalOptions::declarations()),
    ]
}
