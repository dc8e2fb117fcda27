use std::rc::Rc;

use weir_core::{Changes, Result};
use weir_plan::WindowAggregate;
use weir_state::{Key, Slot, Sorted, Store, Timeline};

use super::open::OpenWindows;
use super::{WindowTime, extend_key, split_key};
use crate::aggregate::Calls;
use crate::keyed::Keyed;
use crate::{Operator, Setup, Step};

/// Aggregates sessions, merging those that a row bridges.
///
/// A row at a session's very end still joins it, so a session closes only once the watermark
/// reaches its end.
///
/// State: each open session's bounds, accumulators and timer.
pub struct SessionAggregate {
    gap: i64,
    calls: Rc<Calls>,
    /// By their start: the end, and the time of the first row to arrive, which names the session
    /// in `open` and in `timers`.
    sessions: Keyed<Sorted<i64, (i64, i64)>>,
    open: OpenWindows,
    timers: Timeline,
    scratch: Vec<u8>,
}

impl SessionAggregate {
    pub fn new(
        plan: &WindowAggregate,
        time: WindowTime,
        gap: i64,
        setup: &Setup<'_>,
    ) -> Result<Self> {
        let input = &setup.inputs[0];
        Ok(Self {
            gap,
            calls: Calls::new(&plan.calls, &input.types, input.updating).into(),
            sessions: Keyed::lasting("sessions", &plan.keys, setup)?,
            open: OpenWindows::new(plan, time, setup)?,
            timers: setup.state.timeline("timers")?,
            scratch: vec![],
        })
    }

    /// The session that a row at `time` joins or begins. `None` if that has closed.
    fn join(
        &mut self,
        slot: Slot,
        time: i64,
        closed: i64,
        step: &mut Step,
    ) -> Result<Option<Slot>> {
        let (key, sessions) = self.sessions.entry(slot);
        if sessions.get(&time).is_some_and(|(end, _)| *end <= closed) {
            return Ok(None);
        }
        let mut touching = (sessions.range(..=time + self.gap).rev())
            .map(|(start, (end, name))| (*start, *end, *name))
            .take_while(|(_, end, _)| *end >= time && *end > closed);
        let (later, earlier) = (touching.next(), touching.next());
        drop(touching);
        let (start, end, name) = match earlier.or(later) {
            Some(session) => session,
            None if time + self.gap <= closed => return Ok(None),
            None => {
                self.timers.push(
                    time + self.gap,
                    key.group,
                    named(key, time, &mut self.scratch).bytes,
                );
                (time, time, time)
            }
        };
        let window = self.open.table.fetch(named(key, name, &mut self.scratch))?;
        let mut end = end.max(time + self.gap);
        if let (Some(_), Some((later_start, later_end, later_name))) = (earlier, later) {
            sessions.remove(&later_start);
            end = end.max(later_end);
            let absorbed = self.open.table.fetch(named(key, later_name, &mut self.scratch))?;
            if let Some(contents) = self.open.table.get_mut(absorbed).group.take(&self.calls) {
                self.open.table.get_mut(window).group.absorb(&self.calls, contents);
            }
            self.open.close(absorbed, key.bytes, [later_start, later_end], &self.calls, step)?;
        }
        if time < start {
            sessions.remove(&start);
        }
        sessions.insert(&start.min(time), (end, name));
        Ok(Some(window))
    }

    /// The key's slot and the session's bounds, unless it has been absorbed or closed.
    fn find(&mut self, named: &[u8]) -> Result<Option<(Slot, [i64; 2])>> {
        let (key, [name]) = split_key(named);
        let slot = self.sessions.fetch(Key::new(key))?;
        let mut around =
            self.sessions.get(slot).range(..=name).rev().take_while(|(_, (end, _))| *end >= name);
        Ok(around
            .find(|(_, (_, found))| *found == name)
            .map(|(start, (end, _))| (slot, [*start, *end])))
    }
}

fn named<'a>(key: Key<'_>, name: i64, scratch: &'a mut Vec<u8>) -> Key<'a> {
    scratch.clear();
    extend_key(key.bytes, [name], scratch);
    Key::in_group(key.group, scratch)
}

impl Operator for SessionAggregate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.sessions.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (closed, times) =
            (self.open.time.closed_through(step), self.open.time.of_rows(&batch, step.now)?);
        let mut late = vec![false; batch.len()];
        let calls = self.calls.clone();
        let arguments = calls.arguments(&batch);
        for (row, slot) in self.sessions.fetch_rows(&batch)?.into_iter().enumerate() {
            let Some(window) = self.join(slot, times[row], closed, step)? else {
                late[row] = true;
                continue;
            };
            if !self.open.group_mut(window, step.now).apply(
                &calls,
                &arguments,
                row,
                batch.kind(row).adds(),
            ) {
                step.ignored_retractions += 1;
            }
        }
        step.drop_late(0, batch.clone(), |row| late[row]).map(drop)
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let (closed, mut named) = (self.open.time.closed_through(step), vec![]);
        while let Some(due) = step.next_due(&mut self.timers, closed, &mut named)? {
            let Some((slot, [start, end])) = self.find(&named)? else { continue };
            if end > due.time {
                self.timers.push(end, due.group, &named);
            } else {
                self.sessions.get_mut(slot).remove(&start);
                let window = self.open.table.fetch(Key::in_group(due.group, &named))?;
                self.open.close(
                    window,
                    split_key::<1>(&named).0,
                    [start, end],
                    &self.calls,
                    step,
                )?;
            }
        }
        while let Some(window) = self.open.next_early(step, &mut named)? {
            if let Some((_, bounds)) = self.find(&named)? {
                self.open.show(window, split_key::<1>(&named).0, bounds, &self.calls, step)?;
            }
        }
        self.open.time.conclude(step, &self.timers, 1);
        step.limit_watermark(step.watermark.saturating_sub(1));
        self.open.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.open.stores();
        stores.extend(self.sessions.stores());
        stores.push(&mut self.timers);
        stores
    }
}
