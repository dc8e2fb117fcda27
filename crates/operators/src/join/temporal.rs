use weir_core::{Changes, ColumnReader, Result, RowKind};
use weir_plan::{JoinKey, JoinKind};
use weir_state::{Blob, Key, Sorted, Store, Table, Timeline};

use super::pairs::Pairs;
use super::{LEFT, RIGHT, can_match, key_columns};
use crate::gate::Gate;
use crate::row::RowEncoder;
use crate::{Keys, Operator, Setup, Step};

/// Joins each left row with the version of a right row that was current at its event time.
///
/// State: the left rows that wait for the watermark, and each key's versions from the one that is
/// current at the watermark.
pub struct TemporalJoin {
    keys: Vec<JoinKey>,
    times: [usize; 2],
    is_outer: bool,
    gate: Gate,
    /// By time. `None` is a deletion.
    versions: Table<Sorted<i64, Option<Blob>>>,
    /// One for each version, to free those that it replaces.
    timers: Timeline,
    pairs: Pairs,
}

impl TemporalJoin {
    pub fn new(plan: &weir_plan::Join, times: [usize; 2], setup: &Setup<'_>) -> Result<Self> {
        Ok(Self {
            keys: plan.keys.clone(),
            times,
            is_outer: plan.kind == JoinKind::Left,
            gate: Gate::new(Some(times[LEFT]), &key_columns(&plan.keys, LEFT), setup)?,
            versions: setup.state.table("versions")?,
            timers: setup.state.timeline("timers")?,
            pairs: Pairs::new(plan, setup)?,
        })
    }

    fn add_versions(&mut self, batch: &Changes) -> Result<()> {
        let slots = self.versions.fetch_all(Keys::new(batch, &self.key(RIGHT)).iter())?;
        let (times, encoder) =
            (ColumnReader::new(batch.column(self.times[RIGHT])), RowEncoder::new(batch));
        let mut bytes = vec![];
        // The row that a `-U` removes stays valid until the time of the row that follows it.
        for row in (0..batch.len()).filter(|row| batch.kind(*row) != RowKind::UpdateBefore) {
            let (key, versions) = self.versions.entry(slots[row]);
            let version = batch.kind(row).adds().then(|| encoder.encode(row, &mut bytes).into());
            versions.insert(&times.int(row), version);
            self.timers.push(times.int(row), key.group, key.bytes);
        }
        Ok(())
    }

    fn join(&mut self, batch: &Changes, step: &mut Step) -> Result<()> {
        let slots = self.versions.fetch_all(Keys::new(batch, &self.key(LEFT)).iter())?;
        let (times, can_match) =
            (ColumnReader::new(batch.column(self.times[LEFT])), can_match(&self.keys, LEFT, batch));
        let mut candidates = Vec::with_capacity(batch.len());
        for (row, slot) in slots.into_iter().enumerate() {
            let version = self.versions.get(slot).range(..=times.int(row)).next_back();
            let version =
                version.and_then(|(_, version)| version.as_ref()).filter(|_| can_match(row));
            candidates.push(version.map(|_| self.pairs.len()));
            version.inspect(|version| self.pairs.add(LEFT, row, version));
        }
        let mut tested = self.pairs.test(LEFT, batch)?;
        let is_match = tested.matches();
        for (row, candidate) in candidates.into_iter().enumerate() {
            let partner = candidate.filter(|pair| is_match[*pair]);
            if partner.is_some() || self.is_outer {
                tested.pick(batch.kind(row), Some(row), partner);
            }
        }
        tested.emit(batch, step)
    }
}

impl Operator for TemporalJoin {
    fn key(&self, side: usize) -> Vec<usize> {
        key_columns(&self.keys, side)
    }

    fn on_batch(&mut self, side: usize, batch: Changes, _: &mut Step) -> Result<()> {
        if side == RIGHT {
            return self.add_versions(&batch);
        }
        // As in Flink, a late row is not dropped: it joins what is left of its time's version.
        self.gate.push(batch);
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let released = self.gate.release(step)?;
        released.rows.map(|rows| self.join(&rows, step)).transpose()?;
        let mut bytes = vec![];
        while let Some(due) = step.next_due(&mut self.timers, released.through, &mut bytes)? {
            let slot = self.versions.fetch(Key::in_group(due.group, &bytes))?;
            let versions = self.versions.get_mut(slot);
            let Some(version) = versions.get(&due.time) else { continue };
            let first_needed =
                if version.is_some() { due.time } else { due.time.saturating_add(1) };
            while versions.pop_first_if(|time| *time < first_needed).is_some() {}
        }
        Ok(())
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        vec![self.gate.store(), &mut self.versions, &mut self.timers]
    }
}
