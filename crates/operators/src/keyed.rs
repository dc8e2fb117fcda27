//! A table whose keys come from columns, and may expire.

use std::ops::{Deref, DerefMut};

use weir_core::{Changes, Result};
use weir_state::{Key, Part, Single, Slot, Store, Table, Timeline};

use crate::operator::lazily;
use crate::{Keys, Setup, Step};

pub struct Keyed<S> {
    pub columns: Vec<usize>,
    table: Table<S>,
    expiry: Option<Expiry>,
}

/// A key has one timer at a time. One that finds the deadline moved sets the next.
struct Expiry {
    ttl: i64,
    deadlines: Table<Single<i64>>,
    timers: Timeline,
}

impl<S: Part> Keyed<S> {
    /// Takes the first input's TTL.
    pub fn new(name: &str, columns: &[usize], setup: &Setup<'_>) -> Result<Self> {
        let expiry = setup.inputs[0].ttl_millis().map(|ttl| -> Result<_> {
            let state = setup.state.scoped(name);
            Ok(Expiry {
                ttl,
                deadlines: state.table("deadlines")?,
                timers: state.timeline("expiry")?,
            })
        });
        Ok(Self { expiry: expiry.transpose()?, ..Self::lasting(name, columns, setup)? })
    }

    /// For state that time itself clears.
    pub fn lasting(name: &str, columns: &[usize], setup: &Setup<'_>) -> Result<Self> {
        Ok(Self { columns: columns.to_vec(), table: setup.state.table(name)?, expiry: None })
    }

    /// The slot of each row.
    pub fn fetch_rows(&mut self, batch: &Changes) -> Result<Vec<Slot>> {
        self.table.fetch_all(Keys::new(batch, &self.columns).iter())
    }

    /// The key's state for changing, which starts its time to live anew.
    #[inline]
    pub fn renew(&mut self, slot: Slot, now: i64) -> Result<(Key<'_>, &mut S)> {
        let (key, state) = self.table.entry(slot);
        if let Some(Expiry { ttl, deadlines, timers }) = &mut self.expiry {
            let (slot, deadline) = (deadlines.fetch(key)?, now.saturating_add(*ttl));
            if deadlines.get_mut(slot).set(deadline).is_none() {
                timers.push(lazily(deadline, *ttl), key.group, key.bytes);
            }
        }
        Ok((key, state))
    }

    /// Forgets the keys whose time is up, without telling anyone downstream, as Flink does.
    pub fn expire(&mut self, step: &mut Step) -> Result<()> {
        let Some(Expiry { ttl, deadlines, timers }) = &mut self.expiry else { return Ok(()) };
        let mut bytes = vec![];
        while let Some(due) = step.next_due(timers, step.now - 1, &mut bytes)? {
            let key = Key::in_group(due.group, &bytes);
            let slot = deadlines.fetch(key)?;
            match deadlines.get(slot).get() {
                Some(deadline) if *deadline >= step.now => {
                    timers.push(lazily(*deadline, *ttl), key.group, key.bytes)
                }
                _ => {
                    deadlines.get_mut(slot).clear();
                    let slot = self.table.fetch(key)?;
                    self.table.get_mut(slot).clear();
                }
            }
        }
        step.wake_for(timers);
        Ok(())
    }

    pub fn stores(&mut self) -> Vec<&mut dyn Store> {
        match &mut self.expiry {
            Some(expiry) => vec![&mut self.table, &mut expiry.deadlines, &mut expiry.timers],
            None => vec![&mut self.table],
        }
    }
}

impl<S> Deref for Keyed<S> {
    type Target = Table<S>;

    #[inline]
    fn deref(&self) -> &Table<S> {
        &self.table
    }
}

impl<S> DerefMut for Keyed<S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Table<S> {
        &mut self.table
    }
}

/// The keys that changed in this step, each with what the output showed for it before.
pub struct Touched<T> {
    keys: Vec<(Slot, T)>,
    marks: Vec<bool>,
}

impl<T> Default for Touched<T> {
    fn default() -> Self {
        Self { keys: vec![], marks: vec![] }
    }
}

impl<T> Touched<T> {
    /// Calls `before` the first time in a step that the key is noted.
    #[inline]
    pub fn note(&mut self, slot: Slot, before: impl FnOnce() -> Result<T>) -> Result<()> {
        if slot.number() >= self.marks.len() {
            self.marks.resize(slot.number() + 1, false);
        }
        if !std::mem::replace(&mut self.marks[slot.number()], true) {
            self.keys.push((slot, before()?));
        }
        Ok(())
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (Slot, T)> {
        self.keys.iter().for_each(|(slot, _)| self.marks[slot.number()] = false);
        self.keys.drain(..)
    }
}
