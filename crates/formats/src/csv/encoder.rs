//! Rows to CSV, with quotes where Flink puts them.

use weir_core::{Cells, Changes, ColumnReader, Field, Result, TypeKind};

use super::Csv;
use crate::text::ScalarWriter;
use crate::{Encoder, Records};

/// Flink quotes longer text without looking at it.
const LONGEST_UNQUOTED: usize = 24;

pub struct CsvEncoder {
    csv: Csv,
    cells: Vec<Cell>,
    /// Text is quoted if it has a character up to this one.
    highest_special: char,
    text: Vec<u8>,
}

struct Cell {
    /// One for a plain value or an array's elements, and one for each field of a row.
    writers: Vec<ScalarWriter>,
    may_need_quotes: bool,
}

impl CsvEncoder {
    pub fn new(csv: Csv, columns: &[Field]) -> Self {
        let delimiter = csv.options.delimiter.0;
        let separator = csv.options.timestamps.separator();
        let writer = |kind| ScalarWriter::new(kind, separator, !csv.options.scientific_decimals);
        let cells = columns.iter().map(|column| {
            let kind = &column.ty.kind;
            let writers = match kind {
                TypeKind::Array(element) => vec![writer(&element.kind)],
                TypeKind::Row(fields) => {
                    fields.iter().map(|field| writer(&field.ty.kind)).collect()
                }
                kind => vec![writer(kind)],
            };
            let is_bare = kind.is_numeric() || *kind == TypeKind::Boolean;
            Cell { writers, may_need_quotes: !is_bare || matches!(delimiter, '.' | '-' | '+') }
        });
        let highest_special = delimiter.max(csv.options.quote.0.into()).max('\r');
        Self { cells: cells.collect(), highest_special, text: vec![], csv }
    }

    fn needs_quotes(&self) -> bool {
        let text = String::from_utf8_lossy(&self.text);
        (text.len() > LONGEST_UNQUOTED && text.encode_utf16().count() > LONGEST_UNQUOTED)
            || text.chars().any(|c| c <= self.highest_special || c == '\\')
            || self.csv.dialect.escape.is_some_and(|escape| self.text.contains(&escape))
            // Alone on its line, an empty field would be taken for a blank line.
            || (text.is_empty() && self.cells.len() == 1)
    }

    fn write_text(&self, out: &mut Vec<u8>) {
        let dialect = &self.csv.dialect;
        match (dialect.quote, dialect.escape) {
            (Some(quote), escape) if self.needs_quotes() => {
                out.push(quote);
                for byte in &self.text {
                    if *byte == quote || Some(*byte) == escape {
                        out.push(*byte);
                    }
                    out.push(*byte);
                }
                out.push(quote);
            }
            (None, Some(escape)) => {
                for byte in &self.text {
                    if [escape, dialect.delimiter()[0], b'\n', b'\r'].contains(byte) {
                        out.push(escape);
                    }
                    out.push(*byte);
                }
            }
            _ => out.extend_from_slice(&self.text),
        }
    }
}

impl Csv {
    fn write_null(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.options.null_literal.as_deref().unwrap_or("").as_bytes());
    }
}

impl Cell {
    fn write(&mut self, csv: &Csv, column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
        let mut write = |index, writer: &mut ScalarWriter, column: &ColumnReader<'_>, row| {
            if index > 0 {
                out.extend_from_slice(csv.options.element_delimiter.0.as_bytes());
            }
            if column.is_null(row) { csv.write_null(out) } else { writer.write(column, row, out) }
        };
        match &column.cells {
            Cells::List(offsets, items) => {
                for (index, item) in ColumnReader::items(offsets, row).enumerate() {
                    write(index, &mut self.writers[0], items, item);
                }
            }
            Cells::Row(fields) => {
                for (index, (writer, field)) in self.writers.iter_mut().zip(fields).enumerate() {
                    write(index, writer, field, row);
                }
            }
            _ => write(0, &mut self.writers[0], column, row),
        }
    }
}

impl Encoder for CsvEncoder {
    fn encode(&mut self, changes: &Changes, out: &mut Records) -> Result<()> {
        let columns = ColumnReader::all(changes.columns());
        for row in 0..changes.len() {
            for (index, column) in columns.iter().enumerate() {
                if index > 0 {
                    out.bytes.extend_from_slice(self.csv.dialect.delimiter());
                }
                let cell = &mut self.cells[index];
                if column.is_null(row) {
                    self.csv.write_null(&mut out.bytes);
                } else if cell.may_need_quotes {
                    self.text.clear();
                    cell.write(&self.csv, column, row, &mut self.text);
                    self.write_text(&mut out.bytes);
                } else {
                    cell.write(&self.csv, column, row, &mut out.bytes);
                }
            }
            out.end_record();
        }
        Ok(())
    }
}
