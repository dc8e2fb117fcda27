use weir_core::{Changes, Result, RowKind, Value};
use weir_plan::{OverCall, SortKey};
use weir_state::{Key, Slot, Sorted, Store, Timeline, key_state};

use super::partition::Partition;
use super::{FrameCalls, by_frame};
use crate::keyed::{Keyed, Touched};
use crate::rank::OrderedRows;
use crate::row::{RowBuilder, RowEncoder, SortKeyEncoder};
use crate::{END, Operator, Setup, Step};

/// `OVER` in any order, on any input. One row can change the result of every other in its
/// partition, so a partition that changed is evaluated anew: once in a step, or in batch mode
/// once at the end.
///
/// State: every row, with the results that the output has for it.
pub struct SortedOver {
    calls: Vec<OverCall>,
    frames: Vec<FrameCalls>,
    order: Vec<SortKey>,
    retracting: bool,
    partitions: Keyed<PartitionRows>,
    touched: Touched<()>,
    /// In batch mode, the partitions that await the end.
    deferred: Option<Timeline>,
    rows: RowBuilder,
    out: RowBuilder,
}

key_state! {
    struct PartitionRows {
        rows: OrderedRows,
        /// By the row's serial number.
        shown: Sorted<u64, Vec<Value>>,
    }
}

impl SortedOver {
    pub fn new(plan: &weir_plan::Over, order: &[SortKey], setup: &Setup<'_>) -> Result<Self> {
        let input = &setup.inputs[0];
        Ok(Self {
            calls: plan.calls.clone(),
            frames: by_frame(&plan.calls, &input.types),
            order: order.to_vec(),
            retracting: input.updating,
            partitions: Keyed::new("partitions", &plan.partition, setup)?,
            touched: Touched::default(),
            deferred: setup.batch.then(|| setup.state.timeline("deferred")).transpose()?,
            rows: RowBuilder::new(&input.types),
            out: RowBuilder::new(&setup.output),
        })
    }

    fn refresh(&mut self, slot: Slot, step: &mut Step) -> Result<()> {
        let PartitionRows { rows, shown } = self.partitions.get_mut(slot);
        let sorted: Vec<_> = rows.iter().collect();
        sorted.iter().for_each(|ranked| self.rows.encoded(ranked.row).end_row(RowKind::Insert));
        let mut peers = Vec::with_capacity(sorted.len());
        for tied in sorted.chunk_by(|a, b| a.sort_key == b.sort_key) {
            peers.resize(peers.len() + tied.len(), peers.len()..peers.len() + tied.len());
        }
        let partition = Partition { rows: &self.rows.finish()?, order: &self.order, peers };
        for (ranked, results) in sorted.iter().zip(partition.evaluate(&self.calls, &self.frames)?) {
            let before = shown.get(&ranked.serial);
            if before != Some(&results) {
                self.out.emit_change((before, Some(&results)), step, |out, results| {
                    out.encoded(ranked.row).values(results)
                })?;
                shown.insert(&ranked.serial, results);
            }
        }
        Ok(())
    }
}

impl Operator for SortedOver {
    fn key(&self, _: usize) -> Vec<usize> {
        self.partitions.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (sort_keys, rows) = (SortKeyEncoder::new(&batch, &self.order), RowEncoder::new(&batch));
        let (mut sort_key, mut bytes) = (vec![], vec![]);
        for (row, slot) in self.partitions.fetch_rows(&batch)?.into_iter().enumerate() {
            let (key, partition) = self.partitions.renew(slot, step.now)?;
            match &mut self.deferred {
                Some(deferred) if partition.rows.is_empty() => {
                    deferred.push(END, key.group, key.bytes)
                }
                Some(_) => {}
                None => self.touched.note(slot, || Ok(()))?,
            }
            let (sort_key, bytes) =
                (sort_keys.encode(row, &mut sort_key), rows.encode(row, &mut bytes));
            if batch.kind(row).adds() {
                partition.rows.insert(sort_key, bytes, false, self.retracting);
            } else if let Some(serial) = partition.rows.remove(sort_key, bytes) {
                if let Some(results) = partition.shown.remove(&serial) {
                    self.out.encoded(bytes).values(&results).emit_row(RowKind::Delete, step)?;
                }
            } else {
                step.ignored_retractions += 1;
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let mut due: Vec<_> = self.touched.drain().map(|(slot, ())| slot).collect();
        if let Some(deferred) = &mut self.deferred {
            let mut bytes = vec![];
            while let Some(next) = step.next_due(deferred, step.watermark, &mut bytes)? {
                due.push(self.partitions.fetch(Key::in_group(next.group, &bytes))?);
            }
        }
        due.into_iter().try_for_each(|slot| self.refresh(slot, step))?;
        self.out.flush(step)?;
        self.partitions.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.partitions.stores();
        stores.extend(self.deferred.as_mut().map(|timers| timers as &mut dyn Store));
        stores
    }
}
