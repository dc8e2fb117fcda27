//! Joins.

mod lifetime;
mod pairs;
mod queue;
mod symmetric;
mod temporal;

pub use symmetric::Join;
pub use temporal::TemporalJoin;
use weir_core::{Changes, ColumnReader};
use weir_plan::JoinKey;

const LEFT: usize = 0;
const RIGHT: usize = 1;

fn key_columns(keys: &[JoinKey], side: usize) -> Vec<usize> {
    keys.iter().map(|key| [key.left, key.right][side]).collect()
}

/// Tells the rows whose key can equal another's, which NULL mostly cannot.
fn can_match<'a>(
    keys: &[JoinKey],
    side: usize,
    batch: &'a Changes,
) -> impl Fn(usize) -> bool + use<'a> {
    let strict = keys
        .iter()
        .filter(|key| !key.nulls_match)
        .map(|key| batch.column([key.left, key.right][side]));
    let nullable: Vec<_> =
        strict.filter(|c| c.logical_null_count() > 0).map(|c| ColumnReader::new(c)).collect();
    move |row| nullable.iter().all(|column| !column.is_null(row))
}
