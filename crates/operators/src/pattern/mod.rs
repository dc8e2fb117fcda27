//! `MATCH_RECOGNIZE`. Any row that can begin a match starts an attempt, and all of a partition's
//! attempts advance together, so no row is kept or looked at twice.

mod attempt;
mod automaton;
mod condition;
mod memory;
mod partition;
#[cfg(test)]
mod tests;

use weir_core::{Changes, Result};
use weir_plan::{Clock, Pattern, SortKey};
use weir_state::Store;

use self::memory::Memory;
use self::partition::Partitions;
use crate::gate::Gate;
use crate::sort::sorted;
use crate::{END, Keys, Operator, START, Setup, Step};

/// State: the rows that wait for the watermark, and each partition's attempts until they fail,
/// match or run out of time.
pub struct Matcher {
    memory: Memory,
    partitions: Partitions,
    /// With event time: its column, and the rows that wait.
    gate: Option<(usize, Gate)>,
    /// Empty if time alone decides.
    order: Vec<SortKey>,
    /// The output's watermark may have reached this.
    passed: i64,
}

impl Matcher {
    pub fn new(pattern: &Pattern, setup: &Setup<'_>) -> Result<Self> {
        let (mut gate, mut order) = (None, pattern.order.clone());
        if let Clock::Event(column) = pattern.clock {
            gate = Some((column, Gate::new(Some(column), &pattern.partition, setup)?));
            if !order.is_empty() {
                order.insert(0, SortKey { column, descending: false, nulls_first: true });
            }
        }
        let memory = Memory::new(pattern, &setup.inputs[0].types);
        Ok(Self {
            memory,
            partitions: Partitions::new(pattern, setup)?,
            gate,
            order,
            passed: START,
        })
    }

    fn take(&mut self, batch: &Changes, step: &mut Step) -> Result<()> {
        let (rows, keys) =
            (self.memory.rows(batch), Keys::new(batch, &self.partitions.table.columns));
        let (times, now) = (self.gate.as_ref().map(|(column, _)| &rows.columns[*column]), step.now);
        let time_of = |row| times.map_or(now, |times| times.int(row));
        self.partitions.take(&self.memory, &rows, &keys, time_of, step)
    }
}

impl Operator for Matcher {
    fn key(&self, _: usize) -> Vec<usize> {
        self.partitions.table.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        match &mut self.gate {
            Some((_, gate)) => gate.push_on_time(batch, step),
            None => self.take(&batch, step),
        }
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let mut through = step.clock;
        if let Some((_, gate)) = &mut self.gate {
            let released = gate.release(step)?;
            through = released.through;
            if let Some(rows) = released.rows {
                self.take(&sorted(rows, &self.order)?, step)?;
            }
        }
        self.partitions.fire(&self.memory, through, self.passed, step)?;
        if self.gate.is_none() {
            step.wake_for(&self.partitions.timers);
        } else if step.watermark != END {
            self.passed = step.watermark;
        }
        self.partitions.out.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.partitions.table.stores();
        stores.push(&mut self.partitions.timers);
        stores.extend(self.gate.as_mut().map(|(_, gate)| gate.store()));
        stores
    }
}
