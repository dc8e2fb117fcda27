use weir_core::{Changes, Result, RowKind};
use weir_plan::Clock;
use weir_state::{Blob, Key, Part, Single, Slot, Sorted, Store, Timeline, key_state};

use super::WindowTime;
use crate::gate::Gate;
use crate::keyed::Keyed;
use crate::row::{RowBuilder, RowEncoder};
use crate::{Operator, Setup, Step};

/// Gives each row with its session's bounds, once the session has ended.
///
/// State: the rows that wait for the watermark, and those of each key's open session.
pub struct AssignSessions {
    time: WindowTime,
    gap: i64,
    gate: Gate,
    sessions: Keyed<Session>,
    timers: Timeline,
    out: RowBuilder,
}

key_state! {
    struct Session {
        bounds: Single<(i64, i64)>,
        rows: Sorted<u64, Blob>,
    }
}

impl AssignSessions {
    pub fn new(clock: Clock, gap: i64, partition: &[usize], setup: &Setup<'_>) -> Result<Self> {
        let time = WindowTime::of_clock(clock, &setup.inputs[0], setup.context);
        Ok(Self {
            gate: Gate::new(time.event_column(), partition, setup)?,
            time,
            gap,
            sessions: Keyed::lasting("sessions", partition, setup)?,
            timers: setup.state.timeline("timers")?,
            out: RowBuilder::new(&setup.output),
        })
    }

    /// Takes rows in order of time.
    fn add(&mut self, batch: &Changes, step: &mut Step) -> Result<()> {
        let (encoder, mut scratch) = (RowEncoder::new(batch), vec![]);
        let slots = self.sessions.fetch_rows(batch)?;
        for (row, time) in self.time.of_rows(batch, step.now)?.into_iter().enumerate() {
            self.close_if_over(slots[row], time - 1, step)?;
            let (key, session) = self.sessions.entry(slots[row]);
            let (start, end) = session.bounds.get_or_insert_with(|| {
                self.timers.push(time + self.gap, key.group, key.bytes);
                (time, time)
            });
            (*start, *end) = (time.min(*start), (time + self.gap).max(*end));
            session
                .rows
                .insert(&(session.rows.len() as u64), encoder.encode(row, &mut scratch).into());
        }
        Ok(())
    }

    fn close_if_over(&mut self, slot: Slot, through: i64, step: &mut Step) -> Result<()> {
        let session = self.sessions.get_mut(slot);
        if let Some((start, end)) = session.bounds.get().filter(|(_, end)| *end <= through) {
            let bounds = self.time.bounds(*start, *end);
            for (_, row) in session.rows.range(..) {
                self.out.encoded(row).values(&bounds).emit_row(RowKind::Insert, step)?;
            }
            session.clear();
        }
        Ok(())
    }
}

impl Operator for AssignSessions {
    fn key(&self, _: usize) -> Vec<usize> {
        self.sessions.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        match self.time.event_column() {
            Some(_) => self.gate.push_on_time(batch, step),
            None => self.add(&batch, step),
        }
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let mut through = self.time.closed_through(step);
        if self.time.event_column().is_some() {
            let released = self.gate.release(step)?;
            released.rows.map(|rows| self.add(&rows, step)).transpose()?;
            through = self.time.local_watermark(released.through);
        }
        let mut bytes = vec![];
        while let Some(due) = step.next_due(&mut self.timers, through, &mut bytes)? {
            let slot = self.sessions.fetch(Key::in_group(due.group, &bytes))?;
            self.close_if_over(slot, due.time, step)?;
            // A session that began after this timer was due has a timer of its own.
            if let Some((_, end)) =
                self.sessions.get(slot).bounds.get().filter(|(start, _)| *start <= due.time)
            {
                self.timers.push(*end, due.group, &bytes);
            }
        }
        self.time.conclude(step, &self.timers, 1);
        step.limit_watermark(step.watermark.saturating_sub(1));
        self.out.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.sessions.stores();
        stores.extend([self.gate.store(), &mut self.timers]);
        stores
    }
}
