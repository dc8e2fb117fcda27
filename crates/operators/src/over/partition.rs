//! `OVER` calls on one whole partition, with any frame.

use std::ops::Range;

use weir_core::{Changes, ColumnReader, Result, Value};
use weir_plan::{FrameUnit, OverCall, RankFunction, SortKey};

use super::FrameCalls;
use crate::aggregate::{Slice, Sliding};
use crate::rank::Places;

/// A partition's rows, sorted.
pub struct Partition<'a> {
    pub rows: &'a Changes,
    pub order: &'a [SortKey],
    /// For each row, those that the order ties it with.
    pub peers: Vec<Range<usize>>,
}

impl Partition<'_> {
    /// Each row's results.
    pub fn evaluate(&self, calls: &[OverCall], frames: &[FrameCalls]) -> Result<Vec<Vec<Value>>> {
        let (columns, count) = (ColumnReader::all(self.rows.columns()), self.rows.len());
        let mut places = Places::default();
        let results = self.peers.iter().enumerate().map(|(row, peers)| {
            places.next(row > peers.start);
            let result = |call: &OverCall| match call {
                OverCall::Aggregate(..) => Value::Null,
                OverCall::Rank(function) => Value::Int(places.get(*function) as i64),
                OverCall::Shift { value, offset, default } => {
                    match row.checked_add_signed(*offset as isize).filter(|other| *other < count) {
                        Some(other) => columns[*value].get(other),
                        None => default.map_or(Value::Null, |default| columns[default].get(row)),
                    }
                }
                OverCall::Ntile(tiles) => Value::Int(tile(row as u64, count as u64, *tiles) as i64),
                OverCall::PercentRank => Value::Float(
                    (places.get(RankFunction::Rank) - 1) as f64 / (count - 1).max(1) as f64,
                ),
                OverCall::CumeDist => Value::Float(peers.end as f64 / count as f64),
            };
            calls.iter().map(result).collect()
        });
        let mut results: Vec<Vec<Value>> = results.collect();
        frames.iter().try_for_each(|frame| self.aggregate(frame, &mut results))?;
        Ok(results)
    }

    fn aggregate(
        &self,
        FrameCalls { frame, calls, places }: &FrameCalls,
        results: &mut [Vec<Value>],
    ) -> Result<()> {
        let (mut sliding, arguments, mut entered) =
            (Sliding::default(), calls.arguments(self.rows), 0);
        for (row, results) in results.iter_mut().enumerate() {
            let start =
                frame.start.map_or(0, |offset| self.at_offset(frame.unit, row, offset).start);
            let end = frame
                .end
                .map_or(self.rows.len(), |offset| self.at_offset(frame.unit, row, offset).end);
            for next in entered..end {
                sliding.add(
                    calls,
                    frame.start.map(|_| next as i64),
                    Slice::of_row(&arguments, next),
                );
            }
            entered = entered.max(end);
            sliding.slide_to(calls, start as i64);
            sliding.results(calls, |call, value| results[places[call]] = value)?;
        }
        Ok(())
    }

    /// The rows that lie at an offset from `row`, or where they would lie.
    fn at_offset(&self, unit: FrameUnit, row: usize, offset: i64) -> Range<usize> {
        if unit == FrameUnit::Rows {
            let clamp = |index: i64| index.clamp(0, self.rows.len() as i64) as usize;
            let index = offset.saturating_add(row as i64);
            return clamp(index)..clamp(index.saturating_add(1));
        }
        let Some(key) = self.order.first().filter(|_| offset != 0) else {
            return self.peers[row].clone();
        };
        let values = ColumnReader::new(self.rows.column(key.column));
        let position = |row: usize| {
            match values.get(row) {
                Value::Int(value) => Some(i128::from(value)),
                Value::Decimal(value) => Some(value),
                _ => None,
            }
            .map(|value| if key.descending { -value } else { value })
        };
        let Some(target) = position(row).map(|own| own + i128::from(offset)) else {
            return self.peers[row].clone();
        };
        let count_before = |limit: i128| {
            self.peers.partition_point(|peers| {
                position(peers.start).map_or(key.nulls_first, |at| at < limit)
            })
        };
        count_before(target)..count_before(target + 1)
    }
}

/// The first tiles take one row more each, when the rows do not divide evenly.
fn tile(row: u64, rows: u64, tiles: u64) -> u64 {
    let (size, larger) = (rows / tiles.max(1), rows % tiles.max(1));
    let in_larger = larger * (size + 1);
    1 + if row < in_larger { row / (size + 1) } else { larger + (row - in_larger) / size }
}
