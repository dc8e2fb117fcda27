//! Records to rows.

use weir_core::{Changes, ColumnBuilder, Diagnostic, Field, Result, TypeKind};

use super::split::{Fields, Split};
use super::{Csv, advice};
use crate::text::{ScalarReader, Spelling};
use crate::{Block, Decoder, Fault, builders, finish_inserts, is_utf8, require_utf8};

pub struct CsvDecoder {
    csv: Csv,
    /// The bare names of all the columns that a record holds.
    names: Vec<String>,
    cells: Vec<Cell>,
    columns: Vec<ColumnBuilder>,
    rows: usize,
    fields: Fields,
}

/// Reads one field into one column.
struct Cell {
    field: usize,
    name: String,
    shape: Shape,
}

enum Shape {
    Scalar(ScalarReader),
    Array(ScalarReader),
    /// Each field that is read, by its position in the whole row.
    Row(Vec<(usize, ScalarReader)>),
}

fn position(fields: &[Field], wanted: &Field) -> Result<usize> {
    let position = fields.iter().position(|field| field.name == wanted.name);
    position.ok_or_else(|| Diagnostic::internal(format!("no column `{}` to read", wanted.name)))
}

impl Cell {
    fn new(columns: &[Field], wanted: &Field, spelling: Spelling) -> Result<Self> {
        let reader = |kind| ScalarReader::new(kind, spelling);
        let field = position(columns, wanted)?;
        let shape = match (&wanted.ty.kind, &columns[field].ty.kind) {
            (TypeKind::Array(element), _) => Shape::Array(reader(&element.kind)),
            (TypeKind::Row(some), TypeKind::Row(all)) => {
                let readers = some.iter().map(|f| Ok((position(all, f)?, reader(&f.ty.kind))));
                Shape::Row(readers.collect::<Result<_>>()?)
            }
            (kind, _) => Shape::Scalar(reader(kind)),
        };
        Ok(Self { field, name: wanted.name.clone(), shape })
    }

    /// Appends one value, with NULL for what cannot be read; `fault` keeps the first reason.
    #[inline]
    fn read(
        &mut self,
        csv: &Csv,
        text: &[u8],
        column: &mut ColumnBuilder,
        fault: &mut Option<Diagnostic>,
    ) {
        let mut read = |reader: &mut ScalarReader, text: &[u8], column: &mut ColumnBuilder| {
            if csv.is_null(text) {
                column.push_null();
            } else if reader.push(text, column).is_none() {
                column.push_null();
                fault.get_or_insert_with(|| csv.refusal(reader, &self.name, text));
            }
        };
        match &mut self.shape {
            Shape::Scalar(reader) => return read(reader, text, column),
            Shape::Array(reader) => {
                csv.elements(text).for_each(|text| read(reader, text, &mut column.children()[0]));
            }
            Shape::Row(_) if text.is_empty() => return column.push_null(),
            Shape::Row(readers) => {
                for ((position, reader), child) in readers.iter_mut().zip(column.children()) {
                    match csv.elements(text).nth(*position) {
                        Some(text) => read(reader, text, child),
                        None => child.push_null(),
                    }
                }
            }
        }
        column.push_nested();
    }
}

impl Csv {
    #[inline]
    fn is_null(&self, text: &[u8]) -> bool {
        self.options.null_literal.as_ref().is_some_and(|literal| literal.as_bytes() == text)
            || (self.options.empty_is_null && text.is_empty())
    }

    fn elements<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let text = str::from_utf8(text).ok().filter(|text| !text.is_empty());
        text.into_iter()
            .flat_map(|text| text.split(&self.options.element_delimiter.0))
            .map(str::as_bytes)
    }

    #[cold]
    fn refusal(&self, reader: &ScalarReader, name: &str, text: &[u8]) -> Diagnostic {
        let error = reader.refusal(name, text, &self.prefix);
        match str::from_utf8(text) {
            Ok(word @ ("" | "NULL" | "null" | "\\N" | "NA" | "N/A" | "n/a" | "None" | "-")) => {
                error.hint(format!(
                    "To read it as NULL, set '{}null-literal' = '{word}'.",
                    self.prefix
                ))
            }
            _ => error,
        }
    }
}

impl CsvDecoder {
    pub fn new(csv: Csv, columns: &[Field], wanted: &[Field]) -> Result<Self> {
        let spelling = csv.options.timestamps.spelling(Spelling::Csv);
        Ok(Self {
            csv,
            names: columns.iter().map(|column| advice::bare_name(column.name.as_bytes())).collect(),
            cells: wanted
                .iter()
                .map(|wanted| Cell::new(columns, wanted, spelling))
                .collect::<Result<_>>()?,
            columns: builders(wanted),
            rows: 0,
            fields: Fields::default(),
        })
    }

    /// Whether the record just split is a comment or a blank line. In a table of one column, an
    /// empty line is how a NULL is spelt.
    fn is_void(&self, record: &[u8]) -> bool {
        self.fields.len() == 0
            || (self.fields.len() == 1
                && record.trim_ascii().is_empty()
                && !(self.names.len() == 1 && self.csv.is_null(record)))
    }

    /// Makes a row of the record that was just split, which starts at `start` of `input`.
    fn read_row(&mut self, input: &[u8], start: usize, split: &Split) -> Result<()> {
        let Self { csv, fields, .. } = self;
        let (record, options) = (&input[start..split.end], &csv.options);
        if let Some(flaw) = split.flaw {
            return Err(csv.explain_flaw(flaw, record));
        }
        let (found, expected) = (fields.len(), self.names.len());
        let mut fault = None;
        if found != expected {
            let has_trailing_comma = found == expected + 1
                && fields.get(input, expected).is_some_and(|last| last.trim_ascii().is_empty());
            let allows_extra =
                options.ignore_extra_fields || (options.allow_trailing_comma && has_trailing_comma);
            if found < expected && !options.fail_on_missing_columns {
                fault = Some(csv.explain_count(found, expected, record));
            } else if found < expected || !allows_extra {
                return Err(csv.explain_count(found, expected, record));
            }
        }
        for (cell, column) in self.cells.iter_mut().zip(&mut self.columns) {
            match fields.get(input, cell.field) {
                Some(text) => cell.read(csv, text, column, &mut fault),
                None => column.push_null(),
            }
        }
        // A spreadsheet saves an empty row as delimiters alone. Where those cannot be read as a
        // row, they are a blank line.
        if fault.is_some()
            && !options.ignore_parse_errors
            && fields.iter(input).all(<[u8]>::is_empty)
        {
            self.columns.iter_mut().for_each(|column| column.truncate(self.rows));
            return Ok(());
        }
        self.rows += 1;
        fault.map_or(Ok(()), Err)
    }

    fn read_first_row(&mut self, input: &[u8], start: usize, split: &Split) -> Result<()> {
        if self.csv.options.ignore_first_line
            || advice::is_header(self.fields.iter(input), &self.names)?
        {
            return Ok(());
        }
        self.read_row(input, start, split)
            .map_err(|error| error.detail(self.csv.first_line_advice()))
    }
}

impl Decoder for CsvDecoder {
    fn push(&mut self, message: &[u8]) -> Result<()> {
        require_utf8(message)?;
        let (mut start, mut outcome) = (0, Ok(()));
        while start < message.len().max(1) {
            let split = self.csv.dialect.split(message, start, &mut self.fields);
            if !self.is_void(&message[start..split.end]) {
                outcome = outcome.and(self.read_row(message, start, &split));
            }
            start = split.next;
        }
        outcome
    }

    fn push_block(&mut self, Block { bytes, starts_file }: Block<'_>, faults: &mut Vec<Fault>) {
        let is_all_utf8 = is_utf8(bytes);
        let (mut start, mut is_first) = (0, starts_file);
        while start < bytes.len() && (faults.is_empty() || self.csv.options.ignore_parse_errors) {
            let split = self.csv.dialect.split(bytes, start, &mut self.fields);
            let record = start..split.end;
            if !self.is_void(&bytes[record.clone()]) {
                let text = if is_all_utf8 { Ok(()) } else { require_utf8(&bytes[record.clone()]) };
                let read = text.and_then(|()| match is_first {
                    true => self.read_first_row(bytes, start, &split),
                    false => self.read_row(bytes, start, &split),
                });
                if let Err(error) = read {
                    faults.push(Fault { record, error });
                }
                is_first = false;
            }
            start = split.next;
        }
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn finish(&mut self) -> Result<Changes> {
        finish_inserts(&mut self.columns, &mut self.rows)
    }
}
