//! Rows to parcels of messages.

use std::sync::Arc;

use bytes::Bytes;
use weir_core::connector::SinkEncoder;
use weir_core::{Cells, Changes, ColumnReader, Diagnostic, Result};
use weir_formats::{Encoder, Records};

use super::Output;
use super::parcel::put_field;
use crate::kafka::table::{Flavour, Part};

pub struct MessageEncoder {
    output: Arc<Output>,
    key: Option<PartEncoder>,
    value: PartEncoder,
    /// Where the topic, the timestamp and the headers are in a batch.
    extras: [Option<usize>; 3],
}

struct PartEncoder {
    encoder: Box<dyn Encoder>,
    indices: Vec<usize>,
    records: Records,
}

impl PartEncoder {
    fn new(part: &Part) -> Result<Self> {
        Ok(Self {
            encoder: part.format.encoder(&part.fields)?,
            indices: part.indices.clone(),
            records: Records::default(),
        })
    }

    fn encode(&mut self, changes: &Changes) -> Result<()> {
        self.records.clear();
        self.encoder.encode(&changes.project(&self.indices), &mut self.records)
    }
}

/// The bytes of a string or a binary value.
fn bytes_at<'a>(column: &ColumnReader<'a>, row: usize) -> Option<&'a [u8]> {
    match column.cells {
        _ if column.is_null(row) => None,
        Cells::Text(values) => Some(values.value(row).as_bytes()),
        Cells::Bytes(values) => Some(values.value(row)),
        _ => None,
    }
}

impl MessageEncoder {
    pub fn new(output: Arc<Output>, metadata: &[String]) -> Result<Self> {
        let table = &output.table;
        let place = |key| {
            metadata.iter().position(|given| given == key).map(|index| table.columns.len() + index)
        };
        let extras = ["topic", "timestamp", "headers"].map(place);
        if table.topics.only().is_none() && extras[0].is_none() {
            return Err(Diagnostic::new(
                "a table of several topics needs a column that says where each row goes",
            )
            .hint("Add a column such as `topic` STRING METADATA."));
        }
        let key = table.key.as_ref().map(PartEncoder::new).transpose()?;
        Ok(Self { key, value: PartEncoder::new(&table.value)?, extras, output })
    }

    fn write_extras(
        &self,
        columns: &[Option<ColumnReader<'_>>; 3],
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let [topic, timestamp, headers] =
            columns.each_ref().map(|c| c.as_ref().filter(|c| !c.is_null(row)));
        let (table, topic) = (&self.output.table, topic.and_then(|column| bytes_at(column, row)));
        let name = topic.map(String::from_utf8_lossy);
        if !name.as_ref().map_or(table.topics.only().is_some(), |name| table.topics.contains(name))
        {
            let name = name.as_deref().unwrap_or("NULL");
            return Err(Diagnostic::new(format!(
                "a row's topic is `{name}`, which is not among the {}",
                table.identity()
            )));
        }
        put_field(out, topic);
        let millis = timestamp.map(|column| column.int(row));
        if let Some(millis @ ..0) = millis {
            return Err(Diagnostic::new(format!(
                "a message's timestamp cannot be before 1970, and one is {millis} ms"
            )));
        }
        put_field(out, millis.map(i64::to_le_bytes).as_ref().map(|bytes| &bytes[..]));
        if let Some(Cells::List(offsets, entries)) = headers.map(|column| &column.cells)
            && let Cells::Row(entries) = &entries.cells
        {
            for entry in
                ColumnReader::items(offsets, row).filter(|entry| !entries[0].is_null(*entry))
            {
                entries.iter().for_each(|column| put_field(out, bytes_at(column, entry)));
            }
        }
        Ok(())
    }
}

impl SinkEncoder for MessageEncoder {
    fn encode(&mut self, changes: &Changes) -> Result<Bytes> {
        let mut size = changes.len() * 12;
        for part in self.key.iter_mut().chain([&mut self.value]) {
            part.encode(changes)?;
            size += part.records.bytes.len();
        }
        let is_upsert = self.output.table.flavour == Flavour::Upsert;
        let extra_columns =
            self.extras.map(|index| Some(ColumnReader::new(changes.column(index?))));
        let has_extras = extra_columns.iter().any(Option::is_some);
        let (mut parcel, mut extras) = (Vec::with_capacity(size), vec![]);
        for row in 0..changes.len() {
            let is_deletion = is_upsert && !changes.kind(row).adds();
            put_field(&mut parcel, self.key.as_ref().and_then(|key| key.records.get(row)));
            put_field(&mut parcel, self.value.records.get(row).filter(|_| !is_deletion));
            if has_extras {
                extras.clear();
                self.write_extras(&extra_columns, row, &mut extras)?;
            }
            put_field(&mut parcel, has_extras.then_some(&extras));
        }
        Ok(parcel.into())
    }
}
