//! The parts of an envelope that can be read as metadata columns.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::Int64Type;
use weir_core::connector::MetadataColumn;
use weir_core::{ColumnBuilder, Result, SqlType, TypeKind};

use super::Protocol;
use crate::json::{Parse, ReadSettings, Scan, ValueReader};
use crate::text::Spelling;

pub struct Declared {
    pub column: MetadataColumn,
    pub place: Place,
    /// For a time that is written as a number: the milliseconds in its unit.
    epoch_unit: Option<i64>,
}

#[derive(Clone, Copy)]
pub enum Place {
    Envelope(&'static str),
    /// In the envelope's `source`.
    Source(&'static str),
    /// Beside the `payload` that holds the envelope.
    Wrapper(&'static str),
}

pub fn declared(protocol: Protocol) -> Vec<Declared> {
    use Place::*;
    let string = || Arc::new(TypeKind::STRING.nullable());
    let typed = |key: &str, place, kind: TypeKind| Declared {
        column: MetadataColumn { key: key.into(), ty: kind.nullable() },
        place,
        epoch_unit: None,
    };
    let text = |key, place| typed(key, place, TypeKind::STRING);
    let names = |key, place| typed(key, place, TypeKind::Array(string()));
    let epoch = |key, place, unit| Declared {
        epoch_unit: Some(unit),
        ..typed(key, place, TypeKind::TimestampLtz(3))
    };
    match protocol {
        Protocol::Debezium => vec![
            text("schema", Wrapper("schema")),
            epoch("ingestion-timestamp", Envelope("ts_ms"), 1),
            epoch("source.timestamp", Source("ts_ms"), 1),
            text("source.database", Source("db")),
            text("source.schema", Source("schema")),
            text("source.table", Source("table")),
            typed("source.properties", Envelope("source"), TypeKind::Map(string(), string())),
        ],
        Protocol::Canal => vec![
            text("database", Envelope("database")),
            text("table", Envelope("table")),
            typed(
                "sql-type",
                Envelope("sqlType"),
                TypeKind::Map(string(), TypeKind::Int.nullable().into()),
            ),
            names("pk-names", Envelope("pkNames")),
            epoch("ingestion-timestamp", Envelope("ts"), 1),
            epoch("event-timestamp", Envelope("es"), 1),
        ],
        Protocol::Maxwell => vec![
            text("database", Envelope("database")),
            text("table", Envelope("table")),
            names("primary-key-columns", Envelope("primary_key_columns")),
            epoch("ingestion-timestamp", Envelope("ts"), 1000),
        ],
        Protocol::Ogg => vec![
            text("table", Envelope("table")),
            names("primary-keys", Envelope("primary_keys")),
            typed("ingestion-timestamp", Envelope("current_ts"), TypeKind::TimestampLtz(6)),
            typed("event-timestamp", Envelope("op_ts"), TypeKind::TimestampLtz(6)),
        ],
    }
}

pub struct MetadataReader {
    pub place: Place,
    ty: SqlType,
    epoch_unit: Option<i64>,
    reader: ValueReader,
    pub column: ColumnBuilder,
}

impl MetadataReader {
    pub fn new(Declared { column, place, epoch_unit }: Declared, settings: &ReadSettings) -> Self {
        let written = if epoch_unit.is_some() { &TypeKind::BigInt.nullable() } else { &column.ty };
        let settings = ReadSettings { spelling: Spelling::Any, ..settings.clone() };
        let reader = ValueReader::new(column.key, written, &settings);
        Self { place, epoch_unit, reader, column: ColumnBuilder::new(written), ty: column.ty }
    }

    pub fn read(&mut self, parse: &mut Parse<'_>, pos: Option<usize>) -> Scan<()> {
        match pos {
            Some(pos) => _ = self.reader.read(parse, pos, &mut self.column)?,
            None => self.column.push_null(),
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<ArrayRef> {
        let array = self.column.finish()?;
        let Some(unit) = self.epoch_unit else { return Ok(array) };
        let numbers = array.as_primitive::<Int64Type>();
        let millis = numbers.unary::<_, Int64Type>(|number| number.saturating_mul(unit));
        Ok(cast(&millis, &self.ty.arrow())?)
    }
}
