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

    fn add_panes(&mut self, panes: &Keys, end: i64) -> Result<()> {
        let frames = self
            .frames
            .fetch_all(panes.iter().map(|pane| Key::new(split_key::<2>(pane.bytes).0)))?;
        for (pane, frame) in self.panes.fetch_all(panes.iter())?.into_iter().zip(frames) {
            let ((pane, group), (key, frame)) = (self.panes.entry(pane), self.frames.entry(frame));
            let Some(slice) = group.take_slice(&self.calls) else { continue };
            if frame.is_empty() {
                self.timers.push(Timer::Emit.at(end - 1), key.group, key.bytes);
            }
            let (_, [start, _]) = split_key(pane.bytes);
            frame.add(&self.calls, Some(start), slice);
        }
        Ok(())
    }

    fn emit(&mut self, keys: &Keys, end: i64, step: &mut Step) -> Result<()> {
        let (bounds, next) =
            (self.time.bounds(self.grid.start_of(end), end), self.grid.first_end_after(end));
        for slot in self.frames.fetch_all(keys.iter())? {
            let (key, frame) = self.frames.entry(slot);
            self.out.encoded(key.bytes);
            frame.results(&self.calls, |_, value| _ = self.out.value(&value))?;
            self.out.values(&bounds).emit_row(RowKind::Insert, step)?;
            frame.slide_to(&self.calls, self.grid.start_of(next));
            if !frame.is_empty() {
                self.timers.push(Timer::Emit.at(next - 1), key.group, key.bytes);
            }
        }
        Ok(())
    }
}

impl Operator for PaneAggregate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.key.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (keys, times) = (Keys::new(&batch, &self.key), self.time.of_rows(&batch, step.now)?);
        let (closed, mut panes) = (self.time.closed_through(step), Keys::default());
        let mut assigned = Vec::with_capacity(batch.len());
        for (row, (key, time)) in keys.iter().zip(&times).enumerate() {
            if let Some((_, end)) = self.grid.open_windows(*time, closed).next() {
                // With the window in its key, a straggler stays out of those that have closed
                // and are yet to be emitted.
                panes.push(key.group, |out| {
                    extend_key(key.bytes, [self.grid.pane_of(*time), end], out)
                });
                assigned.push((row, end));
            }
        }
        let arguments = self.calls.arguments(&batch);
        for ((row, end), slot) in assigned.into_iter().zip(self.panes.fetch_all(panes.iter())?) {
            let (key, pane) = self.panes.entry(slot);
            if pane.is_empty() {
                self.timers.push(Timer::AddPane.at(end - 1), key.group, key.bytes);
            }
            pane.apply(&self.calls, &arguments, row, true);
        }
        step.drop_late(0, batch.clone(), |row| self.grid.is_late(times[row], closed)).map(drop)
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let through = Timer::Emit.at(self.time.closed_through(step));
        while let Some(time) = self.timers.earliest().filter(|time| *time <= through)
            && let Some(keys) = step.next_due_keys(&mut self.timers, time)?
        {
            let end = time.div_euclid(Timer::KINDS) + 1;
            if time == Timer::AddPane.at(end - 1) {
                self.add_panes(&keys, end)?
            } else {
                self.emit(&keys, end, step)?
            }
        }
        self.time.conclude(step, &self.timers, Timer::KINDS);
        self.out.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        vec![&mut self.panes, &mut self.frames, &mut self.timers]
    }
}
