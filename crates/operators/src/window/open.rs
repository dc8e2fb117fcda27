//! The aggregates of windows that are still open, and showing them early.

use weir_core::{Result, RowKind, Value};
use weir_plan::WindowAggregate;
use weir_state::{Boxed, Key, Part, Single, Slot, Store, Table, Timeline, key_state};

use super::WindowTime;
use crate::aggregate::{Calls, Group};
use crate::row::RowBuilder;
use crate::{Setup, Step};

key_state! {
    pub struct OpenWindow {
        pub group: Group,
        early: Boxed<Early>,
    }
}

key_state! {
    struct Early {
        /// The results and bounds that the output has.
        shown: Single<Vec<Value>>,
        awaits_timer: Single<()>,
    }
}

pub struct OpenWindows {
    pub time: WindowTime,
    pub table: Table<OpenWindow>,
    /// The delay, and the windows that have changed since they were last shown.
    early: Option<(i64, Timeline)>,
    results: Vec<Value>,
    out: RowBuilder,
}

impl OpenWindows {
    pub fn new(plan: &WindowAggregate, time: WindowTime, setup: &Setup<'_>) -> Result<Self> {
        let early = plan.early_fire.map(|delay| {
            Ok::<_, weir_core::Diagnostic>((
                delay.as_millis() as i64,
                setup.state.timeline("early")?,
            ))
        });
        Ok(Self {
            time,
            table: setup.state.table("windows")?,
            early: early.transpose()?,
            results: vec![],
            out: RowBuilder::new(&setup.output),
        })
    }

    /// The window's group, for changing. Each window is shown one delay after its own first
    /// change, so early results come as evenly as the input did.
    #[inline]
    pub fn group_mut(&mut self, slot: Slot, now: i64) -> &mut Group {
        let (key, window) = self.table.entry(slot);
        if let Some((delay, timers)) = &mut self.early
            && window.early.open().awaits_timer.set(()).is_none()
        {
            timers.push(now.saturating_add(*delay), key.group, key.bytes);
        }
        &mut window.group
    }

    /// The next window that is due to be shown early, with its key in `bytes`.
    pub fn next_early(&mut self, step: &mut Step, bytes: &mut Vec<u8>) -> Result<Option<Slot>> {
        let Some((_, timers)) = &mut self.early else { return Ok(None) };
        while let Some(due) = step.next_due(timers, step.now, bytes)? {
            let slot = self.table.fetch(Key::in_group(due.group, bytes))?;
            if self.table.get_mut(slot).early.open().awaits_timer.take().is_some() {
                return Ok(Some(slot));
            }
        }
        step.wake_for(timers);
        Ok(None)
    }

    /// Brings the output up to date with the window.
    #[inline]
    pub fn show(
        &mut self,
        slot: Slot,
        key: &[u8],
        [start, end]: [i64; 2],
        calls: &Calls,
        step: &mut Step,
    ) -> Result<()> {
        let window = self.table.get_mut(slot);
        self.results.clear();
        let has_rows = window.group.results(calls, &mut self.results)?;
        self.results.extend(self.time.bounds(start, end));
        if self.early.is_none() {
            if has_rows {
                self.out.encoded(key).values(&self.results).emit_row(RowKind::Insert, step)?;
            }
            return Ok(());
        }
        let shown = &mut window.early.open().shown;
        let before = if has_rows { shown.set(self.results.clone()) } else { shown.take() };
        let change = (before.as_deref(), has_rows.then_some(&self.results[..]));
        self.out.emit_change(change, step, |out, results| out.encoded(key).values(results))
    }

    #[inline]
    pub fn close(
        &mut self,
        slot: Slot,
        key: &[u8],
        bounds: [i64; 2],
        calls: &Calls,
        step: &mut Step,
    ) -> Result<()> {
        self.show(slot, key, bounds, calls, step)?;
        self.table.get_mut(slot).clear();
        Ok(())
    }

    pub fn flush(&mut self, step: &mut Step) -> Result<()> {
        self.out.flush(step)
    }

    pub fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores: Vec<&mut dyn Store> = vec![&mut self.table];
        stores.extend(self.early.as_mut().map(|(_, timers)| timers as &mut dyn Store));
        stores
    }
}
