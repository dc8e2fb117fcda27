use std::sync::Arc;

use arrow::array::{BooleanArray, Int64Array};
use weir_core::{Changes, Result};
use weir_plan::Rank;
use weir_state::{Single, Store};

use crate::keyed::Keyed;
use crate::{Operator, Setup, Step};

/// Passes the first rows of each key. Requires insert-only input.
///
/// State: a count for each key, until its TTL expires. Rows that are not counted do not renew it.
pub struct KeepFirst {
    plan: Rank,
    counts: Keyed<Single<u64>>,
}

impl KeepFirst {
    pub fn new(plan: &Rank, setup: &Setup<'_>) -> Result<Self> {
        Ok(Self { plan: plan.clone(), counts: Keyed::new("counts", &plan.partition, setup)? })
    }
}

impl Operator for KeepFirst {
    fn key(&self, _: usize) -> Vec<usize> {
        self.plan.partition.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (mut keep, mut places) = (Vec::with_capacity(batch.len()), vec![]);
        for slot in self.counts.fetch_rows(&batch)? {
            let place = self.counts.get(slot).get().map_or(1, |count| count + 1);
            if place <= self.plan.last {
                self.counts.renew(slot, step.now)?.1.set(place);
            }
            let is_kept = (self.plan.first..=self.plan.last).contains(&place);
            keep.push(is_kept);
            places.extend(is_kept.then_some(place as i64));
        }
        let kept = batch.filter(&BooleanArray::from(keep))?;
        let mut columns = kept.columns().to_vec();
        if self.plan.emit_place {
            columns.push(Arc::new(Int64Array::from(places)));
        }
        step.emit(kept.with_columns(columns));
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        self.counts.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        self.counts.stores()
    }
}
