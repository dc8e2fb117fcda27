use arrow::array::UInt32Array;
use weir_core::{Changes, Result};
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

/// A stable sort.
pub fn sorted(batch: Changes, order: &[SortKey]) -> Result<Changes> {
    if order.is_empty() {
        return Ok(batch);
    }
    let (encoder, mut scratch) = (SortKeyEncoder::new(&batch, order), vec![]);
    let mut rows: Vec<u32> = (0..batch.len() as u32).collect();
    rows.sort_by_cached_key(|row| Blob::from(encoder.encode(*row as usize, &mut scratch)));
    batch.take(&UInt32Array::from(rows))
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
