use arrow::array::UInt32Array;
use weir_core::{Cells, Changes, ColumnReader, Result};
use weir_plan::SortKey;
use weir_state::{Blob, Store};

use crate::gate::Gate;
use crate::row::SortKeyEncoder;
use crate::{Operator, Setup, Step};

/// Gives rows by event time and further keys as the watermark passes, or by keys at the end.
///
/// State: the rows that wait.
pub struct Sort {
    partition: Vec<usize>,
    gate: Gate,
    /// Empty if time alone decides.
    order: Vec<SortKey>,
}

impl Sort {
    pub fn new(plan: &weir_plan::Sort, setup: &Setup<'_>) -> Result<Self> {
        let time = plan.time.filter(|_| !plan.keys.is_empty());
        let time = time.map(|column| SortKey { column, descending: false, nulls_first: true });
        Ok(Self {
            partition: plan.partition.clone(),
            gate: Gate::new(plan.time, &plan.partition, setup)?,
            order: time.into_iter().chain(plan.keys.iter().copied()).collect(),
        })
    }
}

/// A stable sort. It is quick when the rows are in order of an integer first key already.
pub fn sorted(batch: Changes, order: &[SortKey]) -> Result<Changes> {
    let Some(first) = order.first() else { return Ok(batch) };
    let (encoder, mut scratch) = (SortKeyEncoder::new(&batch, order), vec![]);
    let mut rows: Vec<u32> = (0..batch.len() as u32).collect();
    let column = batch.column(first.column);
    let leading = match ColumnReader::new(column).cells {
        Cells::I64(values)
            if !first.descending && column.null_count() == 0 && values.is_sorted() =>
        {
            Some(values)
        }
        _ => None,
    };
    let may_swap =
        |a: &u32, b: &u32| leading.is_none_or(|values| values[*a as usize] == values[*b as usize]);
    for run in rows.chunk_by_mut(may_swap).filter(|run| run.len() > 1) {
        run.sort_by_cached_key(|row| Blob::from(encoder.encode(*row as usize, &mut scratch)));
    }
    if rows.is_sorted() { Ok(batch.clone()) } else { batch.take(&UInt32Array::from(rows)) }
}

impl Operator for Sort {
    fn key(&self, _: usize) -> Vec<usize> {
        self.partition.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        self.gate.push_on_time(batch, step)
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        if let Some(rows) = self.gate.release(step)?.rows {
            step.emit(sorted(rows, &self.order)?);
        }
        Ok(())
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        vec![self.gate.store()]
    }
}
