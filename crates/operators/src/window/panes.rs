use weir_core::{Changes, Result, RowKind};
use weir_plan::WindowAggregate;
use weir_state::{Key, Store, Table, Timeline};

use super::{Grid, WindowTime, extend_key, split_key};
use crate::aggregate::{Calls, Group, Sliding};
use crate::row::RowBuilder;
use crate::{Keys, Operator, Setup, Step};

/// Aggregates overlapping windows. A row updates one pane, and a pane enters and leaves its key's
/// frame once, however many windows it is in.
///
/// State: the open panes, and for each key the frame of its next window.
pub struct PaneAggregate {
    key: Vec<usize>,
    time: WindowTime,
    grid: Grid,
    calls: Calls,
    panes: Table<Group>,
    frames: Table<Sliding>,
    /// Two kinds: see [`Timer`].
    timers: Timeline,
    out: RowBuilder,
}

/// What is due at a window's last millisecond, in this order.
#[derive(Clone, Copy)]
enum Timer {
    /// Each open pane has one, for the first open window that it is in.
    AddPane = 0,
    /// Each frame that is not empty has one.
    Emit = 1,
}

impl Timer {
    const KINDS: i64 = 2;

    fn at(self, last_moment: i64) -> i64 {
        last_moment.saturating_mul(Self::KINDS).saturating_add(self as i64)
    }
}

impl PaneAggregate {
    pub fn new(
        plan: &WindowAggregate,
        time: WindowTime,
        grid: Grid,
        setup: &Setup<'_>,
    ) -> Result<Self> {
        Ok(Self {
            key: plan.keys.clone(),
            time,
            grid,
            calls: Calls::new(&plan.calls, &setup.inputs[0].types, false),
            panes: setup.state.table("panes")?,
            frames: setup.state.table("frames")?,
            timers: setup.state.timeline("pane timers")?,
            out: RowBuilder::new(&setup.output),
        })
    }

    fn add_pane(&mut self, pane: Key<'_>, end: i64) -> Result<()> {
        let slot = self.panes.fetch(pane)?;
        let Some(slice) = self.panes.get_mut(slot).take_slice(&self.calls) else { return Ok(()) };
        let (key, [start, _]) = split_key(pane.bytes);
        let slot = self.frames.fetch(Key::new(key))?;
        let frame = self.frames.get_mut(slot);
        if frame.is_empty() {
            self.timers.push(Timer::Emit.at(end - 1), pane.group, key);
        }
        frame.add(&self.calls, Some(start), slice);
        Ok(())
    }

    fn emit(&mut self, key: Key<'_>, end: i64, step: &mut Step) -> Result<()> {
        let slot = self.frames.fetch(key)?;
        let frame = self.frames.get_mut(slot);
        self.out.encoded(key.bytes);
        frame.results(&self.calls, |_, value| _ = self.out.value(&value))?;
        self.out
            .values(&self.time.bounds(self.grid.start_of(end), end))
            .emit_row(RowKind::Insert, step)?;

        let next = self.grid.first_end_after(end);
        frame.slide_to(&self.calls, self.grid.start_of(next));
        if !frame.is_empty() {
            self.timers.push(Timer::Emit.at(next - 1), key.group, key.bytes);
        }
        Ok(())
    }
}

impl Operator for PaneAggregate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.key.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (keys, times) = (Keys::new(&batch, &self.key), self.time.of_rows(&batch, step.now));
        let (closed, mut scratch) = (self.time.closed_through(step), vec![]);
        let mut assigned = Vec::with_capacity(batch.len());
        for (row, time) in times.iter().enumerate() {
            if let Some(time) = *time
                && let Some((_, end)) = self.grid.open_windows(time, closed).next()
            {
                // With the window in its key, a straggler stays out of those that have closed
                // and are yet to be emitted.
                let pane = extend_key(keys.get(row), [self.grid.pane_of(time), end], &mut scratch);
                assigned.push((row, end, self.panes.fetch(pane)?));
            }
        }
        let mut arguments = self.calls.arguments(&batch);
        for (row, end, slot) in assigned {
            let (key, pane) = self.panes.entry(slot);
            if pane.is_empty() {
                self.timers.push(Timer::AddPane.at(end - 1), key.group, key.bytes);
            }
            pane.apply(&self.calls, &mut arguments, row, true);
        }
        step.drop_late(0, batch.clone(), |row| {
            times[row].is_some_and(|time| self.grid.is_late(time, closed))
        })?;
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let (through, mut bytes) = (Timer::Emit.at(self.time.closed_through(step)), vec![]);
        while let Some(due) = step.next_due(&mut self.timers, through, &mut bytes)? {
            let (key, end) =
                (Key::in_group(due.group, &bytes), due.time.div_euclid(Timer::KINDS) + 1);
            if due.time == Timer::AddPane.at(end - 1) {
                self.add_pane(key, end)?
            } else {
                self.emit(key, end, step)?
            }
        }
        self.time.conclude(step, &self.timers, Timer::KINDS);
        self.out.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        vec![&mut self.panes, &mut self.frames, &mut self.timers]
    }
}
