//! Where stores come from, and the memory budget that one worker's stores share.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use weir_core::{Diagnostic, Result};

use crate::checkpoint::{OwnedFolder, StateFiles};
use crate::record::Record;
use crate::{KeyGroup, Part, Spill, Table, TableChanges, Timeline};

/// What the driver of an operator does with its tables and timelines.
pub trait Store {
    /// Ends a step: frees empty keys and evicts cold ones. No [`Slot`](crate::Slot) outlives it.
    fn settle(&mut self) -> Result<()>;

    /// What changed since the last call. The store must be settled.
    fn take_changes(&mut self) -> Result<TableChanges>;

    /// How many keys or timers it holds, in memory and on disk.
    fn count(&self) -> u64;
}

/// What happens past the memory budget.
#[derive(Clone)]
pub enum Overflow {
    Spill(Arc<Spill>),
    Fail,
}

pub struct WorkerState {
    pub worker: usize,
    pub workers: usize,
    /// Bytes, for this worker.
    pub budget: usize,
    pub overflow: Overflow,
    /// Where checkpoints go, if the job takes any.
    pub checkpoints: Option<Arc<OwnedFolder>>,
    pub restore: Option<Arc<StateFiles>>,
}

struct Shared {
    settings: WorkerState,
    used: Cell<usize>,
}

/// Opens stores under a name, filled from the checkpoint being restored.
#[derive(Clone)]
pub struct Backend {
    shared: Rc<Shared>,
    scope: String,
}

impl Backend {
    pub fn new(settings: WorkerState) -> Self {
        Self { shared: Rc::new(Shared { settings, used: Cell::new(0) }), scope: String::new() }
    }

    /// A backend whose stores' names start with `name/`.
    pub fn scoped(&self, name: &str) -> Self {
        Self { shared: self.shared.clone(), scope: format!("{}{name}/", self.scope) }
    }

    /// Bytes that all the worker's stores hold in memory.
    pub fn memory(&self) -> usize {
        self.shared.used.get()
    }

    pub fn owns(&self, group: KeyGroup) -> bool {
        group.worker(self.shared.settings.workers) == self.shared.settings.worker
    }

    pub fn table<S: Part>(&self, name: &str) -> Result<Table<S>> {
        let mut table = Table::new(self.account(name));
        self.restore(name, |group, records| table.restore(group, records))?;
        Ok(table)
    }

    pub fn timeline(&self, name: &str) -> Result<Timeline> {
        let mut timeline = Timeline::new(self.account(name));
        self.restore(name, |group, records| timeline.restore(group, records))?;
        Ok(timeline)
    }

    fn account(&self, name: &str) -> Account {
        let spill_prefix = match &self.shared.settings.overflow {
            Overflow::Spill(spill) => spill.new_prefix(),
            Overflow::Fail => [0; 4],
        };
        let changes = TableChanges::new(format!("{}{name}", self.scope));
        Account { shared: self.shared.clone(), used: 0, spill_prefix, changes }
    }

    fn restore(
        &self,
        name: &str,
        mut load: impl FnMut(KeyGroup, &[Record<'_>]) -> Result<()>,
    ) -> Result<()> {
        let Some(files) = &self.shared.settings.restore else { return Ok(()) };
        let table = format!("{}{name}", self.scope);
        for group in files.groups(&table).filter(|group| self.owns(*group)) {
            files.read_merged(&table, group, false, |records| load(group, records))?;
        }
        Ok(())
    }
}

/// One store's share of the budget, of the scratch space and of the next checkpoint.
pub(crate) struct Account {
    shared: Rc<Shared>,
    used: usize,
    pub spill_prefix: [u8; 4],
    pub changes: TableChanges,
}

impl Account {
    pub fn checkpointed(&self) -> bool {
        self.shared.settings.checkpoints.is_some()
    }

    pub fn set_used(&mut self, used: usize) {
        self.shared.used.set(self.shared.used.get() - self.used + used);
        self.used = used;
    }

    /// How much this store should hold, when the worker is over budget. Stores shrink in
    /// proportion, to a little under the budget so that evictions come in batches.
    pub fn shrink_target(&self) -> Option<usize> {
        let (used, budget) = (self.shared.used.get(), self.shared.settings.budget);
        (used > budget).then(|| (self.used as f64 * 0.97 * budget as f64 / used as f64) as usize)
    }

    pub fn spill(&self) -> Result<Arc<Spill>> {
        match &self.shared.settings.overflow {
            Overflow::Spill(spill) => Ok(spill.clone()),
            Overflow::Fail => Err(Diagnostic::new(format!(
                "state has outgrown its {} MiB of memory, and the `hashmap` backend does not spill",
                (self.shared.settings.budget * self.shared.settings.workers) >> 20
            ))
            .hint(
                "Remove `state.backend.type` to let cold state spill to disk, or raise \
                 `taskmanager.memory.process.size`. The job resumes from its last checkpoint.",
            )),
        }
    }

    #[inline]
    pub fn bound_changes(&mut self) -> Result<()> {
        self.shared
            .settings
            .checkpoints
            .as_ref()
            .map_or(Ok(()), |folder| self.changes.write_out_if_large(folder))
    }
}
