//! Conversions between upserts, retractions and final rows.

use arrow::array::UInt32Array;
use hashbrown::HashMap;
use smallvec::SmallVec;
use weir_core::{Changes, Result, RowKind};
use weir_state::{Blob, Key, Single, Store, Timeline};

use crate::keyed::{Keyed, Touched};
use crate::rank::OrderedRows;
use crate::row::{RowBuilder, RowEncoder};
use crate::{END, Keys, Operator, Setup, Step};

/// Turns upserts, or a changelog whose events may come twice, into retractions.
///
/// State: each key's row, until it is deleted or its TTL expires.
pub struct Normalize {
    rows: Keyed<Single<Blob>>,
    out: RowBuilder,
}

impl Normalize {
    pub fn new(key: &[usize], setup: &Setup<'_>) -> Result<Self> {
        Ok(Self { rows: Keyed::new("rows", key, setup)?, out: RowBuilder::new(&setup.output) })
    }
}

impl Operator for Normalize {
    fn key(&self, _: usize) -> Vec<usize> {
        self.rows.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (encoder, mut bytes) = (RowEncoder::new(&batch), vec![]);
        let slots = self.rows.fetch_rows(&batch)?;
        for (row, slot) in slots.iter().enumerate() {
            // Alone, a `-U` is a deletion: the update has moved the row to another key.
            let is_replaced = slots.get(row + 1) == Some(slot) && batch.kind(row + 1).adds();
            if batch.kind(row) == RowKind::UpdateBefore && is_replaced {
                continue;
            }
            let (_, current) = self.rows.renew(*slot, step.now)?;
            let after = batch.kind(row).adds().then(|| encoder.encode(row, &mut bytes));
            let before =
                if let Some(after) = after { current.set(after.into()) } else { current.take() };
            self.out.emit_change((before.as_deref(), after), step, RowBuilder::encoded)?;
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        self.out.flush(step)?;
        self.rows.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        self.rows.stores()
    }
}

/// Turns retractions into upserts, where a key has at most one row between steps. Within a step,
/// a key's changes may come from several workers in any order, so only their net effect counts.
pub struct NetUpserts {
    key: Vec<usize>,
    arrived: Vec<Changes>,
}

impl NetUpserts {
    pub fn new(key: &[usize]) -> Self {
        Self { key: key.to_vec(), arrived: vec![] }
    }
}

impl Operator for NetUpserts {
    fn key(&self, _: usize) -> Vec<usize> {
        self.key.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, _: &mut Step) -> Result<()> {
        self.arrived.push(batch);
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        if self.arrived.is_empty() {
            return Ok(());
        }
        let batch = Changes::concat(&std::mem::take(&mut self.arrived))?;
        let whole_rows = Keys::new(&batch, &(0..batch.columns().len()).collect::<Vec<_>>());
        let keys = Keys::new(&batch, &self.key);
        // For each key, the changes that no opposite change has cancelled.
        let mut remaining: HashMap<&[u8], SmallVec<[usize; 2]>> =
            HashMap::with_capacity(batch.len());
        for row in 0..batch.len() {
            let rows = remaining.entry(keys.bytes(row)).or_default();
            let cancels = |other: &usize| {
                batch.kind(*other).adds() != batch.kind(row).adds()
                    && whole_rows.bytes(*other) == whole_rows.bytes(row)
            };
            match rows.iter().rposition(cancels) {
                Some(index) => _ = rows.remove(index),
                None => rows.push(row),
            }
        }
        let outcome =
            |rows: &SmallVec<[usize; 2]>| match rows.iter().rfind(|row| batch.kind(**row).adds()) {
                Some(row) if rows.len() == 1 => Some((*row as u32, batch.kind(*row))),
                Some(row) => Some((*row as u32, RowKind::UpdateAfter)),
                None => rows.last().map(|row| (*row as u32, RowKind::Delete)),
            };
        let mut outcomes: Vec<_> = remaining.values().filter_map(outcome).collect();
        outcomes.sort_unstable_by_key(|(row, _)| *row);
        let (rows, kinds): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        step.emit(Changes::new(batch.take(&UInt32Array::from(rows))?.columns().to_vec(), &kinds));
        Ok(())
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        vec![]
    }
}

/// Turns retractions into upserts, where a key may have several rows: the latest one shows.
///
/// State: every row, until its key's TTL expires.
pub struct MaterializeUpserts {
    rows: Keyed<OrderedRows>,
    /// With the row that the output has.
    touched: Touched<Option<Blob>>,
    out: RowBuilder,
}

impl MaterializeUpserts {
    pub fn new(key: &[usize], setup: &Setup<'_>) -> Result<Self> {
        let out = RowBuilder::new(&setup.output);
        Ok(Self { rows: Keyed::new("rows", key, setup)?, touched: Touched::default(), out })
    }
}

impl Operator for MaterializeUpserts {
    fn key(&self, _: usize) -> Vec<usize> {
        self.rows.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (encoder, mut bytes) = (RowEncoder::new(&batch), vec![]);
        for (row, slot) in self.rows.fetch_rows(&batch)?.into_iter().enumerate() {
            let (_, rows) = self.rows.renew(slot, step.now)?;
            self.touched.note(slot, || Ok(rows.iter().next().map(|latest| latest.row.clone())))?;
            let bytes = encoder.encode(row, &mut bytes);
            if batch.kind(row).adds() {
                rows.insert(&[], bytes, true, true);
            } else if rows.is_empty() {
                step.ignored_retractions += 1;
            } else if rows.remove(&[], bytes).is_none() {
                // A column such as NOW() differs between a row and its retraction.
                rows.pop_last();
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        for (slot, before) in self.touched.drain() {
            let (row, kind) =
                match (&before, self.rows.get(slot).iter().next().map(|latest| latest.row)) {
                    (None, Some(after)) => (after, RowKind::Insert),
                    (Some(before), Some(after)) if before != after => (after, RowKind::UpdateAfter),
                    (Some(before), None) => (before, RowKind::Delete),
                    _ => continue,
                };
            self.out.encoded(row).emit_row(kind, step)?;
        }
        self.out.flush(step)?;
        self.rows.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        self.rows.stores()
    }
}

/// Gives the rows that a changelog leaves, once it has ended.
///
/// State: how often each row occurs.
pub struct Consolidate {
    counts: Keyed<Single<i64>>,
    at_end: Timeline,
    out: RowBuilder,
}

impl Consolidate {
    pub fn new(setup: &Setup<'_>) -> Result<Self> {
        let whole_row: Vec<_> = (0..setup.output.len()).collect();
        let (counts, at_end) =
            (Keyed::lasting("counts", &whole_row, setup)?, setup.state.timeline("rows")?);
        Ok(Self { counts, at_end, out: RowBuilder::new(&setup.output) })
    }
}

impl Operator for Consolidate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.counts.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, _: &mut Step) -> Result<()> {
        for (row, slot) in self.counts.fetch_rows(&batch)?.into_iter().enumerate() {
            let (key, count) = self.counts.entry(slot);
            let before = count.take().unwrap_or(0);
            let after = before + if batch.kind(row).adds() { 1 } else { -1 };
            if after != 0 {
                count.set(after);
            }
            if before == 0 {
                self.at_end.push(END, key.group, key.bytes);
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let mut row = vec![];
        while let Some(due) = step.next_due(&mut self.at_end, step.watermark, &mut row)? {
            let slot = self.counts.fetch(Key::in_group(due.group, &row))?;
            for _ in 0..self.counts.get_mut(slot).take().unwrap_or(0) {
                self.out.encoded(&row).emit_row(RowKind::Insert, step)?;
            }
        }
        self.out.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.counts.stores();
        stores.push(&mut self.at_end);
        stores
    }
}
