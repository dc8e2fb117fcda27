//! Records to rows. A record is an object, or an array of them.

use weir_core::{Changes, ColumnBuilder, Field, Result};

use super::{Malformed, ObjectReader, Parse, ReadSettings, Scan, Text};
use crate::{Block, Decoder, Fault};
use crate::{builders, finish_inserts, is_utf8, line_at, push_lines, require_utf8};

pub struct JsonDecoder {
    object: ObjectReader,
    columns: Vec<ColumnBuilder>,
    rows: usize,
    ignores_errors: bool,
}

impl JsonDecoder {
    pub fn new(columns: &[Field], settings: &ReadSettings, ignores_errors: bool) -> Self {
        let object = ObjectReader::new("", columns, &settings.for_columns(columns));
        Self { object, columns: builders(columns), rows: 0, ignores_errors }
    }

    #[inline]
    fn read_row(&mut self, parse: &mut Parse<'_>, pos: usize) -> Scan {
        if parse.text.at(pos) != b'{' {
            return Err(Malformed(pos));
        }
        let end = self.object.read(parse, pos, &mut self.columns, self.rows)?;
        self.rows += 1;
        Ok(end)
    }

    /// Reads up to the end of the line or message. What is malformed gives no row, but the values
    /// ahead of it on its line keep theirs.
    #[inline]
    fn read_record(&mut self, parse: &mut Parse<'_>, start: usize) -> Scan {
        let text = parse.text;
        let mut pos = text.skip_space(start);
        while pos < text.bytes.len() && text.at(pos) != b'\n' {
            let rows = self.rows;
            let read = match text.at(pos) {
                b'[' => text.elements(pos, |pos| self.read_row(parse, pos)),
                _ => self.read_row(parse, pos),
            };
            pos = text.skip_space(read.inspect_err(|_| self.truncate(rows))?);
            if text.at(pos) == b',' {
                pos = text.skip_space(pos + 1);
            }
        }
        Ok(pos)
    }

    #[cold]
    fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        self.columns.iter_mut().for_each(|column| column.truncate(rows));
    }
}

impl Decoder for JsonDecoder {
    fn push(&mut self, record: &[u8]) -> Result<()> {
        require_utf8(record)?;
        let record = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record);
        let mut parse = Parse::new(Text { bytes: record, is_message: true });
        self.read_record(&mut parse, 0).map_err(|malformed| malformed.explain(record, 0))?;
        parse.fault.map_or(Ok(()), Err)
    }

    fn push_block(&mut self, Block { bytes, .. }: Block<'_>, faults: &mut Vec<Fault>) {
        if !is_utf8(bytes) {
            return push_lines(self, bytes, faults);
        }
        let mut parse = Parse::new(Text { bytes, is_message: false });
        let mut start = 0;
        while start < bytes.len() {
            let read = self.read_record(&mut parse, start);
            if let (Ok(end), None) = (read, &parse.fault) {
                start = end + 1;
                continue;
            }
            let (record, next) = line_at(bytes, start);
            let malformed = read.err().map(|at| at.explain(&bytes[record.clone()], start));
            faults.extend(malformed.or(parse.fault.take()).map(|error| Fault { record, error }));
            if !self.ignores_errors {
                return;
            }
            start = next;
        }
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn finish(&mut self) -> Result<Changes> {
        finish_inserts(&mut self.columns, &mut self.rows)
    }
}
