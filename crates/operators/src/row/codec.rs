//! A compact encoding in which equal rows have equal bytes.
//!
//! Each value starts with a varint, which is 0 for NULL. Otherwise it is one more than the number
//! of bytes that follow (numbers, text, binary) or of items that follow (collections), or it is 1
//! before the fields of a `ROW`, or 1 for FALSE and 2 for TRUE. Integers and decimals are
//! zigzagged, and floating-point numbers widened to 64 bits; all are little-endian.

use weir_core::{Cells, Changes, ColumnBuilder, ColumnReader, SqlType, TypeKind, Value};

/// Encodes chosen columns of one batch.
pub struct RowEncoder<'a> {
    columns: Vec<ColumnReader<'a>>,
}

impl<'a> RowEncoder<'a> {
    pub fn new(batch: &'a Changes) -> Self {
        Self { columns: ColumnReader::all(batch.columns()) }
    }

    pub fn of_columns(batch: &'a Changes, columns: &[usize]) -> Self {
        Self {
            columns: columns
                .iter()
                .map(|column| ColumnReader::new(batch.column(*column)))
                .collect(),
        }
    }

    #[inline]
    pub fn append(&self, row: usize, out: &mut Vec<u8>) {
        self.columns.iter().for_each(|column| encode_cell(column, row, out));
    }

    /// Replaces what `out` holds.
    #[inline]
    pub fn encode<'b>(&self, row: usize, out: &'b mut Vec<u8>) -> &'b [u8] {
        out.clear();
        self.append(row, out);
        out
    }
}

#[inline(always)]
pub fn encode_cell(column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
    if column.is_null(row) {
        return out.push(0);
    }
    match &column.cells {
        Cells::I64(values) => write_int(values[row], out),
        Cells::Text(values) => write_bytes(values.value(row).as_bytes(), out),
        _ => encode_other(column, row, out),
    }
}

fn encode_other(column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
    let write_float =
        |value, out: &mut Vec<u8>| write_bytes(&Value::canonical_float(value).to_le_bytes(), out);
    match &column.cells {
        Cells::Decimal(values) => match i64::try_from(values[row]) {
            Ok(small) => write_int(small, out),
            Err(_) => write_bytes(&(values[row] << 1 ^ values[row] >> 127).to_le_bytes(), out),
        },
        Cells::Bool(values) => out.push(1 + u8::from(values.value(row))),
        Cells::F32(values) => write_float(values[row].into(), out),
        Cells::F64(values) => write_float(values[row], out),
        Cells::Bytes(values) => write_bytes(values.value(row), out),
        Cells::List(offsets, items) => {
            let range = ColumnReader::items(offsets, row);
            write_header(range.len() + 1, out);
            range.for_each(|item| encode_cell(items, item, out));
        }
        Cells::Row(fields) => {
            out.push(1);
            fields.iter().for_each(|field| encode_cell(field, row, out));
        }
        _ => write_int(column.int(row), out),
    }
}

#[inline]
fn write_int(value: i64, out: &mut Vec<u8>) {
    let zigzag = (value << 1 ^ value >> 63) as u64;
    let unused = zigzag.leading_zeros() as usize / 8;
    let mut bytes = [9 - unused as u8; 9];
    bytes[1..].copy_from_slice(&zigzag.to_le_bytes());
    out.extend_from_slice(&bytes);
    out.truncate(out.len() - unused);
}

#[inline]
fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_header(bytes.len() + 1, out);
    out.extend_from_slice(bytes);
}

#[inline]
fn write_header(mut header: usize, out: &mut Vec<u8>) {
    while header >= 0x80 {
        out.push(header as u8 | 0x80);
        header >>= 7;
    }
    out.push(header as u8);
}

/// The header less one, or `None` for NULL.
#[inline]
fn read_header(bytes: &mut &[u8]) -> Option<usize> {
    let (mut header, mut shift) = (0, 0);
    while let Some(byte) = bytes.split_off_first() {
        header |= usize::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            break;
        }
        shift += 7;
    }
    header.checked_sub(1)
}

#[inline]
fn read_bytes<'a>(bytes: &mut &'a [u8], length: usize) -> &'a [u8] {
    bytes.split_off(..length).unwrap_or_default()
}

#[inline]
fn read_word(bytes: &mut &[u8], length: usize) -> u64 {
    let word = match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word) & !u64::MAX.unbounded_shl(8 * length as u32),
        None => bytes.iter().take(length).rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    read_bytes(bytes, length);
    word
}

#[inline]
fn read_int(bytes: &mut &[u8], length: usize) -> i64 {
    let zigzag = read_word(bytes, length);
    (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
}

fn read_decimal(bytes: &mut &[u8], length: usize) -> i128 {
    if length <= 8 {
        return read_int(bytes, length).into();
    }
    let zigzag = u128::from(read_word(bytes, 8)) | u128::from(read_word(bytes, 8)) << 64;
    (zigzag >> 1) as i128 ^ -((zigzag & 1) as i128)
}

/// A type reduced to what decoding tells apart.
#[derive(Clone)]
pub enum Layout {
    Bool,
    Int,
    Float,
    Decimal,
    Bytes,
    List(Box<Layout>),
    Row(Vec<Layout>),
}

impl Layout {
    pub fn of(ty: &SqlType) -> Self {
        match &ty.kind {
            TypeKind::Boolean => Self::Bool,
            TypeKind::Decimal { .. } => Self::Decimal,
            TypeKind::Row(fields) => {
                Self::Row(fields.iter().map(|field| Self::of(&field.ty)).collect())
            }
            kind if kind.is_floating() => Self::Float,
            kind if kind.is_text() || kind.is_binary() => Self::Bytes,
            _ => ty.list_item().map_or(Self::Int, |item| Self::List(Box::new(Self::of(&item)))),
        }
    }

    /// Moves one value from the front of `bytes` to `out`.
    #[inline(always)]
    pub fn decode(&self, bytes: &mut &[u8], out: &mut ColumnBuilder) {
        let Some(length) = read_header(bytes) else { return out.push_null() };
        match self {
            Self::Int => out.push_int(read_int(bytes, length)),
            Self::Bytes => out.push_bytes(read_bytes(bytes, length)),
            _ => self.decode_other(length, bytes, out),
        }
    }

    fn decode_other(&self, length: usize, bytes: &mut &[u8], out: &mut ColumnBuilder) {
        match self {
            Self::Bool => out.push_bool(length == 1),
            Self::Float => out.push_float(f64::from_bits(read_word(bytes, length))),
            Self::List(item) => {
                (0..length).for_each(|_| item.decode(bytes, &mut out.children()[0]));
                out.push_nested();
            }
            Self::Row(fields) => {
                fields.iter().zip(out.children()).for_each(|(field, out)| field.decode(bytes, out));
                out.push_nested();
            }
            _ => out.push_decimal(read_decimal(bytes, length)),
        }
    }
}

/// Takes one value from the front of `bytes`.
pub fn decode_value(bytes: &mut &[u8], ty: &SqlType) -> Value {
    let Some(length) = read_header(bytes) else { return Value::Null };
    match &ty.kind {
        TypeKind::Boolean => Value::Bool(length == 1),
        TypeKind::Decimal { .. } => Value::Decimal(read_decimal(bytes, length)),
        TypeKind::Row(fields) => {
            Value::List(fields.iter().map(|f| decode_value(bytes, &f.ty)).collect())
        }
        kind if kind.is_floating() => Value::Float(f64::from_bits(read_word(bytes, length))),
        kind if kind.is_text() => {
            Value::Text(String::from_utf8_lossy(read_bytes(bytes, length)).into())
        }
        kind if kind.is_binary() => Value::Bytes(read_bytes(bytes, length).into()),
        _ => match ty.list_item() {
            Some(item) => Value::List((0..length).map(|_| decode_value(bytes, &item)).collect()),
            None => Value::Int(read_int(bytes, length)),
        },
    }
}
