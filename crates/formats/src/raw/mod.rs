//! `raw`: a record is the value of the table's only column.

mod charset;

use weir_core::connector::ReadRequest;
use weir_core::options::OptionReader;
use weir_core::{Cells, Changes, ColumnBuilder, ColumnReader, Diagnostic, Field, Result, TypeKind};
use weir_core::{option_enum, options};

use charset::Charset;

use crate::{
    Decoder, Encoder, RecordFormat, Records, builders, finish_inserts, unsupported_column,
};

option_enum! {
    pub enum Endianness { "big-endian" => Big, "little-endian" => Little }
}

options! {
    pub struct RawOptions {
        /// The encoding of a string column.
        "charset" => charset: Charset = "UTF-8",
        /// The byte order of a number column.
        "endianness" => endianness: Endianness = "big-endian",
    }
}

pub struct Raw(RawOptions);

impl Raw {
    pub fn read(reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self> {
        reader.read(prefix).map(Self)
    }
}

/// The size of a type whose values all have the same.
fn width(kind: &TypeKind) -> Option<usize> {
    match kind {
        TypeKind::Boolean | TypeKind::TinyInt => Some(1),
        TypeKind::SmallInt => Some(2),
        TypeKind::Int | TypeKind::Float => Some(4),
        TypeKind::BigInt | TypeKind::Double => Some(8),
        _ => None,
    }
}

fn only_column(columns: &[Field]) -> Result<&TypeKind> {
    let [column] = columns else {
        let message = format!("format `raw` needs exactly one column, not {}", columns.len());
        return Err(
            Diagnostic::new(message).hint("Compute the others from it, or use `json` or `csv`.")
        );
    };
    let kind = &column.ty.kind;
    let fits = kind.is_text() || kind.is_binary() || width(kind).is_some();
    if fits { Ok(kind) } else { Err(unsupported_column("raw", column)) }
}

impl RecordFormat for Raw {
    fn check(&self, columns: &[Field]) -> Result<()> {
        only_column(columns).map(drop)
    }

    fn decoder(&self, columns: &[Field], request: &ReadRequest) -> Result<Box<dyn Decoder>> {
        let (options, kind) = (self.0.clone(), only_column(columns)?.clone());
        Ok(Box::new(RawDecoder { options, kind, columns: builders(&request.columns), rows: 0 }))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn Encoder>> {
        let width = width(only_column(columns)?).unwrap_or(0);
        Ok(Box::new(RawEncoder { options: self.0.clone(), width }))
    }
}

struct RawDecoder {
    options: RawOptions,
    kind: TypeKind,
    /// The column, if the query reads it.
    columns: Vec<ColumnBuilder>,
    rows: usize,
}

impl Decoder for RawDecoder {
    fn push(&mut self, record: &[u8]) -> Result<()> {
        let kind = &self.kind;
        if let Some(width) = width(kind).filter(|width| *width != record.len()) {
            let found = record.len();
            return Err(Diagnostic::new(format!("a raw {kind} has {width} bytes, not {found}")));
        }
        self.rows += 1;
        let Some(column) = self.columns.first_mut() else { return Ok(()) };
        let shift_in = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = || match self.options.endianness {
            Endianness::Big => record.iter().fold(0, shift_in),
            Endianness::Little => record.iter().rfold(0, shift_in),
        };
        match kind {
            _ if kind.is_text() => {
                column.push_bytes(self.options.charset.decode(record).as_bytes())
            }
            _ if kind.is_binary() => column.push_bytes(record),
            TypeKind::Boolean => column.push_bool(bits() != 0),
            TypeKind::Float => column.push_float(f32::from_bits(bits() as u32).into()),
            TypeKind::Double => column.push_float(f64::from_bits(bits())),
            _ => {
                let unused = 64 - 8 * record.len();
                column.push_int(((bits() << unused) as i64) >> unused);
            }
        }
        Ok(())
    }

    fn push_absent(&mut self) {
        self.rows += 1;
        self.columns.iter_mut().for_each(ColumnBuilder::push_null);
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn finish(&mut self) -> Result<Changes> {
        finish_inserts(&mut self.columns, &mut self.rows)
    }
}

struct RawEncoder {
    options: RawOptions,
    width: usize,
}

impl RawEncoder {
    fn write(&self, column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
        let bits = match &column.cells {
            Cells::Text(values) => return self.options.charset.encode(values.value(row), out),
            Cells::Bytes(values) => return out.extend_from_slice(values.value(row)),
            Cells::Bool(values) => values.value(row).into(),
            Cells::F32(values) => values[row].to_bits().into(),
            Cells::F64(values) => values[row].to_bits(),
            _ => column.int(row) as u64,
        };
        match self.options.endianness {
            Endianness::Big => out.extend_from_slice(&bits.to_be_bytes()[8 - self.width..]),
            Endianness::Little => out.extend_from_slice(&bits.to_le_bytes()[..self.width]),
        }
    }
}

impl Encoder for RawEncoder {
    fn encode(&mut self, changes: &Changes, out: &mut Records) -> Result<()> {
        let column = ColumnReader::new(changes.column(0));
        for row in 0..changes.len() {
            if column.is_null(row) {
                out.push_absent();
            } else {
                self.write(&column, row, &mut out.bytes);
                out.end_record();
            }
        }
        Ok(())
    }
}
