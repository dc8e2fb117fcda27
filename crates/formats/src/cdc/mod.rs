//! `debezium-json`, `canal-json`, `maxwell-json` and `ogg-json`: a database's changes, each row in
//! an envelope that says what happened to it.

mod decoder;
mod envelope;
mod metadata;
mod protocol;

use regex::bytes::Regex;
use weir_core::connector::{ChangelogMode, MetadataColumn, ReadRequest};
use weir_core::options::OptionReader;
use weir_core::{Changes, ColumnReader, Field, Result, options};

pub use protocol::Protocol;

use crate::json::{ObjectWriter, ReadSettings, SharedJsonOptions, WriteSettings, check_columns};
use crate::{Decoder, Encoder, FaultPolicy, RecordFormat, Records};

options! {
    pub struct DebeziumOptions {
        /// Each message is `{"schema": ..., "payload": ...}`. For reading only.
        "schema-include" => schema_include: bool = "false",
    }
}

options! {
    pub struct CanalOptions {
        /// Reads only changes whose `database` matches this regular expression.
        "database.include" => database: Option<String>,
        /// Reads only changes whose `table` matches this regular expression.
        "table.include" => table: Option<String>,
    }
}

#[derive(Clone)]
pub struct Cdc {
    protocol: Protocol,
    read: ReadSettings,
    write: WriteSettings,
    schema_include: bool,
    /// Members of the envelope, and what they must match for the change to be read.
    filters: Vec<(&'static str, Regex)>,
}

impl Cdc {
    pub fn read(protocol: Protocol, reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self> {
        let shared: SharedJsonOptions = reader.read(prefix)?;
        let schema_include = protocol == Protocol::Debezium
            && reader.read::<DebeziumOptions>(prefix)?.schema_include;
        let mut filters = vec![];
        if protocol == Protocol::Canal {
            let CanalOptions { database, table } = reader.read(prefix)?;
            for (member, pattern) in [("database", database), ("table", table)] {
                let Some(pattern) = pattern else { continue };
                let regex = Regex::new(&format!("^(?:{pattern})$")).map_err(|error| {
                    let key = format!("{prefix}{member}.include");
                    reader.invalid(&key, "is not a regular expression").detail(error.to_string())
                })?;
                filters.push((member, regex));
            }
        }
        let (read, write) = (shared.read_settings(prefix), shared.write_settings(prefix));
        Ok(Self { protocol, read, write, schema_include, filters })
    }
}

impl RecordFormat for Cdc {
    fn changelog(&self) -> ChangelogMode {
        ChangelogMode::Retract
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        metadata::declared(self.protocol).into_iter().map(|item| item.column).collect()
    }

    fn fault_policy(&self) -> FaultPolicy {
        FaultPolicy {
            skips: self.write.options.ignore_parse_errors,
            prefix: Some(self.read.prefix.clone()),
        }
    }

    fn check(&self, columns: &[Field]) -> Result<()> {
        check_columns(columns)
    }

    fn decoder(&self, _: &[Field], request: &ReadRequest) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(decoder::CdcDecoder::new(self.clone(), request)?))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn Encoder>> {
        if self.schema_include {
            let key = format!("{}schema-include", self.write.prefix);
            return Err(weir_core::Diagnostic::unsupported(format!("writing with `{key}`")));
        }
        Ok(Box::new(CdcEncoder {
            protocol: self.protocol,
            row: ObjectWriter::new(columns, &self.write),
        }))
    }
}

/// Writes an update as a deletion and an insertion, as Flink does.
struct CdcEncoder {
    protocol: Protocol,
    row: ObjectWriter,
}

impl Encoder for CdcEncoder {
    fn encode(&mut self, changes: &Changes, out: &mut Records) -> Result<()> {
        let columns = ColumnReader::all(changes.columns());
        for row in 0..changes.len() {
            let [ahead, behind] = self.protocol.wrapping(changes.kind(row).adds());
            out.bytes.extend_from_slice(ahead.as_bytes());
            self.row.write(&columns, row, &mut out.bytes)?;
            out.bytes.extend_from_slice(behind.as_bytes());
            out.end_record();
        }
        Ok(())
    }
}
