//! Decodes the messages of any number of partitions into one batch.

use std::mem::take;

use arrow::array::{Array, ArrayRef, UInt32Array};
use arrow::compute::{self, kernels::zip::zip};
use weir_core::connector::{Decoded, ReadRequest, RejectedRecord};
use weir_core::{Changes, ColumnBuilder, Diagnostic, Field, Result, RowKind};
use weir_formats::{Decoder, FaultPolicy};

use super::metadata::{self, Metadata};
use crate::kafka::client::Partition;
use crate::kafka::client::native::Received;
use crate::kafka::table::{Flavour, KafkaTable, Part};

pub struct MessageDecoder {
    is_upsert: bool,
    value: PartDecoder,
    /// Absent when the value has all that is read.
    key: Option<PartDecoder>,
    /// With a key: for each row, which decoded key and which decoded value it is made of.
    pairs: Vec<(Option<u32>, Option<u32>)>,
    metadata: Vec<(Metadata, ColumnBuilder)>,
    origins: Vec<Origin>,
    rejected: Vec<RejectedRecord>,
}

/// Where a column comes from, with its index there.
#[derive(Clone, Copy)]
enum Origin {
    Value(usize),
    Key(usize),
    /// A deletion has only the key.
    ValueElseKey(usize, usize),
    Metadata(usize),
}

struct PartDecoder {
    decoder: Box<dyn Decoder>,
    policy: FaultPolicy,
}

impl PartDecoder {
    fn new(part: &Part, request: &ReadRequest) -> Result<Self> {
        Ok(Self {
            decoder: part.format.decoder(&part.fields, request)?,
            policy: part.format.fault_policy(),
        })
    }

    /// Gives the numbers of the rows that the bytes made.
    #[inline]
    fn push(
        &mut self,
        bytes: Option<&[u8]>,
        origin: impl FnOnce() -> String,
        rejected: &mut Vec<RejectedRecord>,
    ) -> Result<std::ops::Range<u32>> {
        let first = self.decoder.rows() as u32;
        match bytes {
            None => self.decoder.push_absent(),
            Some(bytes) => {
                if let Err(error) = self.decoder.push(bytes) {
                    rejected.push(self.policy.apply(origin(), error, bytes)?);
                }
            }
        }
        Ok(first..self.decoder.rows() as u32)
    }
}

/// Adds the table's column to what is asked of `part`, if it holds it, and gives its index there.
fn ask_for(part: &Part, column: usize, wanted: &Field, request: &mut ReadRequest) -> Option<usize> {
    let field = &part.fields[part.indices.iter().position(|index| *index == column)?];
    request.columns.push(Field::new(&field.name, wanted.ty.clone()));
    Some(request.columns.len() - 1)
}

impl MessageDecoder {
    pub fn new(table: &KafkaTable, request: &ReadRequest) -> Result<Self> {
        let is_upsert = table.flavour == Flavour::Upsert;
        let unknown =
            |name: &str| Diagnostic::internal(format!("a Kafka table has no `{name}` to read"));
        let mut of_value = ReadRequest { columns: vec![], metadata: vec![] };
        let mut of_key = of_value.clone();
        let (mut origins, mut metadata) = (vec![], vec![]);
        for wanted in &request.columns {
            let column = table
                .columns
                .iter()
                .position(|column| column.name == wanted.name)
                .ok_or_else(|| unknown(&wanted.name))?;
            let in_value = ask_for(&table.value, column, wanted, &mut of_value);
            let key = table.key.as_ref().filter(|_| is_upsert || in_value.is_none());
            origins.push(
                match (in_value, key.and_then(|key| ask_for(key, column, wanted, &mut of_key))) {
                    (Some(value), Some(key)) => Origin::ValueElseKey(value, key),
                    (Some(value), None) => Origin::Value(value),
                    (None, key) => Origin::Key(key.ok_or_else(|| unknown(&wanted.name))?),
                },
            );
        }
        for key in &request.metadata {
            if let Some(key) = key.strip_prefix("value.") {
                origins.push(Origin::Value(of_value.columns.len() + of_value.metadata.len()));
                of_value.metadata.push(key.into());
            } else {
                let found = metadata::declared().into_iter().find(|(_, column)| column.key == *key);
                let (kind, column) = found.ok_or_else(|| unknown(key))?;
                origins.push(Origin::Metadata(metadata.len()));
                metadata.push((kind, ColumnBuilder::new(&column.ty)));
            }
        }
        let key = table.key.as_ref().filter(|_| is_upsert || !of_key.columns.is_empty());
        Ok(Self {
            is_upsert,
            value: PartDecoder::new(&table.value, &of_value)?,
            key: key.map(|key| PartDecoder::new(key, &of_key)).transpose()?,
            pairs: vec![],
            metadata,
            origins,
            rejected: vec![],
        })
    }

    /// Gives the number of rows that the message made.
    #[inline]
    pub fn push(&mut self, message: &Received<'_>, partition: &Partition) -> Result<usize> {
        let origin = || format!("{partition}, offset {}", message.offset());
        let is_deletion = self.is_upsert && message.value().is_none();
        let values = if is_deletion {
            0..0
        } else {
            self.value.push(message.value(), origin, &mut self.rejected)?
        };
        let mut rows = values.len();
        if let Some(key) = &mut self.key {
            let key = key
                .push(message.key(), || format!("the key of {}", origin()), &mut self.rejected)?
                .next();
            if is_deletion && key.is_some() {
                self.pairs.push((key, None));
                rows = 1;
            }
            self.pairs.extend(values.map(|value| (key, Some(value))));
        }
        for (metadata, column) in &mut self.metadata {
            (0..rows).for_each(|_| metadata.push(message, partition, column));
        }
        Ok(rows)
    }

    /// The keys and the values, row for row.
    fn finish_parts(&mut self) -> Result<(Vec<ArrayRef>, Changes, UInt32Array)> {
        let values = self.value.decoder.finish()?;
        let (key_rows, value_rows): (Vec<_>, Vec<_>) = self.pairs.drain(..).unzip();
        let (key_rows, value_rows) = (UInt32Array::from(key_rows), UInt32Array::from(value_rows));
        let Some(key) = &mut self.key else { return Ok((vec![], values, value_rows)) };
        let keys = compute::take_arrays(key.decoder.finish()?.columns(), &key_rows, None)?;
        if !self.is_upsert {
            return Ok((keys, values, value_rows));
        }
        let kind =
            |row: Option<u32>| if row.is_some() { RowKind::UpdateAfter } else { RowKind::Delete };
        let kinds: Vec<RowKind> = value_rows.iter().map(kind).collect();
        let columns = match value_rows.null_count() {
            0 => values.columns().to_vec(),
            _ => compute::take_arrays(values.columns(), &value_rows, None)?,
        };
        Ok((keys, Changes::new(columns, &kinds), value_rows))
    }

    pub fn finish(&mut self) -> Result<Decoded> {
        let (keys, values, value_rows) = self.finish_parts()?;
        let columns = self.origins.iter().map(|origin| {
            Ok(match *origin {
                Origin::ValueElseKey(value, key) if value_rows.null_count() > 0 => {
                    zip(&compute::is_null(&value_rows)?, &keys[key], values.column(value))?
                }
                Origin::Value(value) | Origin::ValueElseKey(value, _) => {
                    values.column(value).clone()
                }
                Origin::Key(key) => keys[key].clone(),
                Origin::Metadata(index) => self.metadata[index].1.finish()?,
            })
        });
        let changes = values.with_columns(columns.collect::<Result<_>>()?);
        Ok(Decoded { changes, rejected: take(&mut self.rejected) })
    }
}
