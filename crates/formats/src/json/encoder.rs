//! Rows to JSON, byte for byte as Flink writes them.

use weir_core::text::{write_decimal, write_int};
use weir_core::{Cells, Changes, ColumnReader, Diagnostic, Field, Result, SqlType, TypeKind};
use wide::u8x16;

use super::options::{NullKeyMode, SharedJsonOptions};
use crate::text::ScalarWriter;
use crate::{Encoder, Records};

#[derive(Clone)]
pub struct WriteSettings {
    /// What the format's option keys start with.
    pub prefix: String,
    pub options: SharedJsonOptions,
}

pub struct ObjectWriter {
    members: Vec<(Lead, ValueWriter)>,
    omits_nulls: bool,
}

/// `,"name":`, padded so that a short one is copied in one move of fixed size.
struct Lead {
    padded: Vec<u8>,
    len: usize,
}

enum ValueWriter {
    Text,
    Integer,
    PlainDecimal { scale: u8 },
    Bare(ScalarWriter),
    Quoted(ScalarWriter),
    Row(ObjectWriter),
    Array(Box<ValueWriter>),
    Map(Box<ValueWriter>, WriteSettings),
}

impl ObjectWriter {
    pub fn new(fields: &[Field], settings: &WriteSettings) -> Self {
        let member = |field: &Field| {
            let mut padded = vec![b','];
            write_string(&mut padded, field.name.as_bytes(), Astral::Escaped);
            padded.push(b':');
            let len = padded.len();
            padded.resize(len.max(32), 0);
            (Lead { padded, len }, ValueWriter::new(&field.ty, settings))
        };
        Self {
            members: fields.iter().map(member).collect(),
            omits_nulls: settings.options.omit_nulls,
        }
    }

    pub fn write(
        &mut self,
        columns: &[ColumnReader<'_>],
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = out.len();
        for ((lead, writer), column) in self.members.iter_mut().zip(columns) {
            if !(self.omits_nulls && column.is_null(row)) {
                append_prefix(out, &lead.padded, lead.len);
                writer.write(column, row, out)?;
            }
        }
        close(out, start, *b"{}");
        Ok(())
    }
}

impl Encoder for ObjectWriter {
    fn encode(&mut self, changes: &Changes, out: &mut Records) -> Result<()> {
        let columns = ColumnReader::all(changes.columns());
        for row in 0..changes.len() {
            self.write(&columns, row, &mut out.bytes)?;
            out.end_record();
        }
        Ok(())
    }
}

/// Brackets the items from `start` on, each of which was written with a comma ahead of it.
#[inline]
fn close(out: &mut Vec<u8>, start: usize, [open, close]: [u8; 2]) {
    match out.get_mut(start) {
        Some(comma) => *comma = open,
        None => out.push(open),
    }
    out.push(close);
}

/// Appends the first `len` of `bytes`.
#[inline(always)]
fn append_prefix(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    match bytes.first_chunk::<32>() {
        Some(window) if len <= 32 => {
            let end = out.len() + len;
            out.extend_from_slice(window);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&bytes[..len]),
    }
}

impl ValueWriter {
    fn new(ty: &SqlType, settings: &WriteSettings) -> Self {
        let options = &settings.options;
        let scalar = ScalarWriter::new(&ty.kind, options.timestamps.separator(), false);
        match &ty.kind {
            kind if kind.is_text() => Self::Text,
            kind if kind.is_integer() => Self::Integer,
            TypeKind::Decimal { scale, .. } if options.plain_decimals => {
                Self::PlainDecimal { scale: *scale }
            }
            TypeKind::Row(fields) => Self::Row(ObjectWriter::new(fields, settings)),
            TypeKind::Array(element) => Self::Array(Box::new(Self::new(element, settings))),
            TypeKind::Date | TypeKind::Time(_) => Self::Quoted(scalar),
            kind if kind.is_timestamp() || kind.is_binary() => Self::Quoted(scalar),
            kind => match kind.map_entry() {
                Some((_, value)) => {
                    Self::Map(Box::new(Self::new(&value, settings)), settings.clone())
                }
                None => Self::Bare(scalar),
            },
        }
    }

    #[inline(always)]
    fn write(&mut self, column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) -> Result<()> {
        match (&mut *self, &column.cells) {
            _ if column.is_null(row) => out.extend_from_slice(b"null"),
            (Self::Text, Cells::Text(values)) => {
                let span = ColumnReader::items(values.value_offsets(), row);
                write_string_prefix(out, &values.value_data()[span.start..], span.len());
            }
            (Self::Integer, _) => write_int(out, column.int(row)),
            (Self::PlainDecimal { scale }, Cells::Decimal(values)) => {
                write_decimal(out, values[row], *scale);
            }
            (Self::Bare(scalar), cells) if is_finite(cells, row) => scalar.write(column, row, out),
            (Self::Bare(scalar) | Self::Quoted(scalar), _) => {
                out.push(b'"');
                scalar.write(column, row, out);
                out.push(b'"');
            }
            _ => return self.write_nested(column, row, out),
        }
        Ok(())
    }

    fn write_nested(
        &mut self,
        column: &ColumnReader<'_>,
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = out.len();
        match (self, &column.cells) {
            (Self::Row(object), Cells::Row(fields)) => object.write(fields, row, out)?,
            (Self::Array(element), Cells::List(offsets, items)) => {
                for item in ColumnReader::items(offsets, row) {
                    out.push(b',');
                    element.write(items, item, out)?;
                }
                close(out, start, *b"[]");
            }
            (Self::Map(value, settings), Cells::List(offsets, entries)) => {
                let Cells::Row(entries) = &entries.cells else { return Err(mismatch()) };
                for entry in ColumnReader::items(offsets, row) {
                    let Some(key) = settings.map_key(&entries[0], entry)? else { continue };
                    out.push(b',');
                    write_string(out, key.as_bytes(), Astral::Escaped);
                    out.push(b':');
                    value.write(&entries[1], entry, out)?;
                }
                close(out, start, *b"{}");
            }
            _ => return Err(mismatch()),
        }
        Ok(())
    }
}

impl WriteSettings {
    /// The key to write, or none if the entry is dropped.
    fn map_key<'a>(&'a self, keys: &ColumnReader<'a>, entry: usize) -> Result<Option<&'a str>> {
        match (&keys.cells, self.options.null_key_mode) {
            (Cells::Text(texts), _) if !keys.is_null(entry) => Ok(Some(texts.value(entry))),
            (_, NullKeyMode::Drop) => Ok(None),
            (_, NullKeyMode::Literal) => Ok(Some(&self.options.null_key_literal)),
            (_, NullKeyMode::Fail) => Err(Diagnostic::new(
                "JSON cannot hold a map key that is NULL",
            )
            .hint(format!("Set '{}map-null-key.mode' to 'DROP' or 'LITERAL'.", self.prefix))),
        }
    }
}

fn mismatch() -> Diagnostic {
    Diagnostic::internal("a column given to the JSON encoder is not of its declared type")
}

/// JSON has no number for infinity or NaN, which are written as strings.
#[inline]
fn is_finite(cells: &Cells<'_>, row: usize) -> bool {
    match cells {
        Cells::F64(values) => values[row].is_finite(),
        Cells::F32(values) => values[row].is_finite(),
        _ => true,
    }
}

/// What becomes of characters above U+FFFF, such as emoji.
#[derive(Clone, Copy, PartialEq)]
pub enum Astral {
    Kept,
    Escaped,
}

/// Writes the first `len` of `bytes` as a string. The bytes beyond only serve to fill vectors.
#[inline(always)]
fn write_string_prefix(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    let is_plain = (0..len).step_by(16).all(|start| {
        let Some(window) = bytes[start..].first_chunk() else { return false };
        let window = u8x16::from_array(*window);
        let is_inside = window.max(u8x16::splat(0x20)).min(u8x16::splat(0xef)).simd_eq(window);
        let is = |byte| window.simd_eq(u8x16::splat(byte));
        let stops = (!is_inside | is(b'"') | is(b'\\')).to_bitmask();
        stops == 0 || start + stops.trailing_zeros() as usize >= len
    });
    if !is_plain {
        return write_string(out, &bytes[..len], Astral::Escaped);
    }
    out.push(b'"');
    append_prefix(out, bytes, len);
    out.push(b'"');
}

pub fn write_string(out: &mut Vec<u8>, mut text: &[u8], astral: Astral) {
    let needs_escape = |byte: &u8| {
        matches!(byte, ..0x20 | b'"' | b'\\') || (*byte >= 0xf0 && astral == Astral::Escaped)
    };
    out.push(b'"');
    while let Some(at) = text.iter().position(needs_escape) {
        out.extend_from_slice(&text[..at]);
        let (special, rest) = text[at..].split_at(if text[at] >= 0xf0 { 4 } else { 1 });
        match b"\"\\\n\r\t\x08\x0c".iter().position(|byte| *byte == special[0]) {
            Some(short) => out.extend_from_slice(&[b'\\', b"\"\\nrtbf"[short]]),
            None => String::from_utf8_lossy(special).encode_utf16().for_each(|unit| {
                out.extend_from_slice(b"\\u");
                out.extend(
                    [12, 8, 4, 0].map(|at| b"0123456789ABCDEF"[usize::from(unit >> at & 15)]),
                );
            }),
        }
        text = rest;
    }
    out.extend_from_slice(text);
    out.push(b'"');
}
