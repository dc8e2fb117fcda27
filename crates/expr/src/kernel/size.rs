//! The limit on the size of one value, without which nested calls could double it for ever.

use std::ops::Range;

use weir_core::{Cells, ColumnReader};

use super::{Call, Fault, Operand, Outcome};

const LARGEST_VALUE: usize = 64 << 20;

/// Refuses to build one value of this many bytes.
pub fn checked_size(bytes: usize) -> Result<(), Fault> {
    (bytes <= LARGEST_VALUE)
        .then_some(())
        .ok_or(Fault::invalid("a result over the limit of 64 MiB"))
}

/// Fails on a row of the call in which these values together pass the limit.
pub fn check_sizes(call: &Call, values: &[Operand]) -> Outcome<()> {
    let whole_batch = values.iter().map(|value| value.array.get_buffer_memory_size());
    if whole_batch.sum::<usize>() <= LARGEST_VALUE {
        return Ok(());
    }
    let readers: Vec<_> = values.iter().map(|value| ColumnReader::new(&value.array)).collect();
    (0..call.len).try_for_each(|row| {
        let places = values.iter().map(|value| row & value.index_mask());
        let bytes = readers.iter().zip(places).map(|(reader, at)| bytes_in(reader, at..at + 1));
        checked_size(bytes.sum()).or_else(|fault| call.fail(row, fault))
    })
}

/// Text and bytes count as they are, and each item or field as 8 bytes more.
fn bytes_in(column: &ColumnReader, rows: Range<usize>) -> usize {
    let within = |offsets: &[i32]| offsets[rows.start] as usize..offsets[rows.end] as usize;
    match &column.cells {
        Cells::Text(values) => within(values.value_offsets()).len(),
        Cells::Bytes(values) => within(values.value_offsets()).len(),
        Cells::List(offsets, items) => {
            within(offsets).len() * size_of::<i64>() + bytes_in(items, within(offsets))
        }
        Cells::Row(fields) => {
            fields.iter().map(|field| size_of::<i64>() + bytes_in(field, rows.clone())).sum()
        }
        _ => 0,
    }
}
