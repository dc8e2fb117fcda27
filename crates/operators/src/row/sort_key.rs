use weir_core::{Cells, Changes, ColumnReader, Value};
use weir_plan::SortKey;

/// Encodes rows so that their bytes compare as `ORDER BY` does.
pub struct SortKeyEncoder<'a> {
    columns: Vec<(SortKey, ColumnReader<'a>)>,
}

impl<'a> SortKeyEncoder<'a> {
    pub fn new(batch: &'a Changes, order: &[SortKey]) -> Self {
        Self {
            columns: order
                .iter()
                .map(|key| (*key, ColumnReader::new(batch.column(key.column))))
                .collect(),
        }
    }

    /// Replaces what `out` holds.
    pub fn encode<'b>(&self, row: usize, out: &'b mut Vec<u8>) -> &'b [u8] {
        out.clear();
        for (key, column) in &self.columns {
            if column.is_null(row) {
                out.push(if key.nulls_first { 0 } else { u8::MAX });
                continue;
            }
            let start = out.len();
            write_present(column, row, out);
            if key.descending {
                out[start..].iter_mut().for_each(|byte| *byte = !*byte);
            }
        }
        out
    }
}

/// The first byte is neither 0 nor 255, which leaves those to NULL.
fn write_present(column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
    let write_float = |value: f64, out: &mut Vec<u8>| {
        let bits = Value::canonical_float(value).to_bits() as i64;
        write_number((bits ^ (bits >> 63 & i64::MAX)).into(), out);
    };
    let write_nested = |column: &ColumnReader<'_>, row, out: &mut Vec<u8>| {
        out.push(1);
        if column.is_null(row) { out.push(0) } else { write_present(column, row, out) }
    };
    match &column.cells {
        Cells::Bool(values) => write_number(values.value(row).into(), out),
        Cells::F32(values) => write_float(values[row].into(), out),
        Cells::F64(values) => write_float(values[row], out),
        Cells::Decimal(values) => write_number(values[row], out),
        Cells::Text(values) => write_bytes(values.value(row).as_bytes(), out),
        Cells::Bytes(values) => write_bytes(values.value(row), out),
        Cells::List(offsets, items) => {
            out.push(1);
            ColumnReader::items(offsets, row).for_each(|item| write_nested(items, item, out));
            out.push(0);
        }
        Cells::Row(fields) => fields.iter().for_each(|field| write_nested(field, row, out)),
        _ => write_number(column.int(row).into(), out),
    }
}

/// A byte for the sign and length, then the significant bytes.
fn write_number(number: i128, out: &mut Vec<u8>) {
    let length = 16 - ((number ^ number >> 127).leading_zeros() / 8) as u8;
    out.push(if number < 0 { 0x7f - length } else { 0x80 + length });
    out.extend_from_slice(&number.to_be_bytes()[usize::from(16 - length)..]);
}

/// Ends with two zeros; a zero within is followed by 255.
fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(1);
    for piece in bytes.split_inclusive(|byte| *byte == 0) {
        out.extend_from_slice(piece);
        if piece.ends_with(&[0]) {
            out.push(u8::MAX);
        }
    }
    out.extend_from_slice(&[0, 0]);
}
