use either::Either;
use weir_core::{Changes, ColumnReader, Result};
use weir_plan::Windowing;
use weir_state::{Store, Timeline};

use super::open::OpenWindows;
use super::{AttachedWindows, Grid, WindowTime, extend_key, split_key};
use crate::aggregate::Calls;
use crate::{Keys, Operator, Setup, Step};

/// Aggregates each window by itself: right for windows that do not overlap, for those that rows
/// are in already, and for any that rows may leave or that are shown early.
///
/// State: each open window's accumulators and timer.
pub struct WindowAggregate {
    key: Vec<usize>,
    windows: Either<Grid, AttachedWindows>,
    calls: Calls,
    open: OpenWindows,
    timers: Timeline,
}

impl WindowAggregate {
    pub fn new(plan: &weir_plan::WindowAggregate, setup: &Setup<'_>) -> Result<Self> {
        let input = &setup.inputs[0];
        let (time, windows) = match &plan.windowing {
            Windowing::Assign(window) => (
                WindowTime::of_clock(window.clock, input, setup.context),
                Either::Left(Grid::new(&window.shape)),
            ),
            Windowing::Attached(window) => {
                let attached = AttachedWindows::new(window, setup.context);
                (attached.time.clone(), Either::Right(attached))
            }
        };
        Ok(Self {
            key: plan.keys.clone(),
            windows,
            calls: Calls::new(&plan.calls, &input.types, input.updating),
            open: OpenWindows::new(plan, time, setup)?,
            timers: setup.state.timeline("timers")?,
        })
    }

    /// Each row that is not late, once for each of its open windows.
    fn assign(&self, batch: &Changes, step: &mut Step) -> Result<Vec<(usize, [i64; 2])>> {
        let closed = self.open.time.closed_through(step);
        let mut assigned = Vec::with_capacity(batch.len());
        match &self.windows {
            Either::Left(grid) => {
                let times = self.open.time.of_rows(batch, step.now)?;
                for (row, time) in times.iter().enumerate() {
                    grid.open_windows(*time, closed)
                        .for_each(|(start, end)| assigned.push((row, [start, end])));
                }
                step.drop_late(0, batch.clone(), |row| grid.is_late(times[row], closed))?;
            }
            Either::Right(attached) => {
                let bounds = [attached.start, attached.end]
                    .map(|column| ColumnReader::new(batch.column(column)));
                let windows =
                    (0..batch.len()).map(|row| (row, [bounds[0].int(row), bounds[1].int(row)]));
                assigned.extend(windows.filter(|(_, [_, end])| end - 1 > closed));
                attached.drop_late(0, batch.clone(), step)?;
            }
        }
        Ok(assigned)
    }
}

impl Operator for WindowAggregate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.key.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (keys, assigned) = (Keys::new(&batch, &self.key), self.assign(&batch, step)?);
        let mut windows = Keys::default();
        for (row, bounds) in &assigned {
            let key = keys.get(*row);
            windows.push(key.group, |out| extend_key(key.bytes, *bounds, out));
        }
        let slots = self.open.table.fetch_all(windows.iter())?;
        let arguments = self.calls.arguments(&batch);
        for ((row, [_, end]), slot) in assigned.into_iter().zip(slots) {
            if self.open.table.get(slot).group.is_empty() {
                let key = self.open.table.key(slot);
                self.timers.push(end - 1, key.group, key.bytes);
            }
            if !self.open.group_mut(slot, step.now).apply(
                &self.calls,
                &arguments,
                row,
                batch.kind(row).adds(),
            ) {
                step.ignored_retractions += 1;
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let (closed, mut bytes) = (self.open.time.closed_through(step), vec![]);
        while let Some(due) = step.next_due_keys(&mut self.timers, closed)? {
            for (index, slot) in self.open.table.fetch_all(due.iter())?.into_iter().enumerate() {
                let (key, bounds) = split_key(due.bytes(index));
                self.open.close(slot, key, bounds, &self.calls, step)?;
            }
        }
        while let Some(slot) = self.open.next_early(step, &mut bytes)? {
            let (key, bounds) = split_key(&bytes);
            self.open.show(slot, key, bounds, &self.calls, step)?;
        }
        self.open.time.conclude(step, &self.timers, 1);
        self.open.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.open.stores();
        stores.push(&mut self.timers);
        stores
    }
}
