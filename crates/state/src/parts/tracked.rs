//! Change tracking for a map of entries, whatever container holds them.

use weir_core::{HeapSize, Result};

use super::{Part, Stored};
use crate::RecordWriter;
use crate::record::decode;

/// Up to this size, finding the changes by a scan is cheaper than listing them as they happen.
const LARGEST_SCANNED: usize = 64;

pub struct Entry<V> {
    pub value: V,
    /// A checkpoint holds some version of it.
    saved: bool,
    changed: bool,
}

pub trait Container: Default {
    type Sub: Stored + Clone;
    type Value: Stored;

    fn len(&self) -> usize;
    fn get(&self, sub: &Self::Sub) -> Option<&Entry<Self::Value>>;
    fn get_mut(&mut self, sub: &Self::Sub) -> Option<&mut Entry<Self::Value>>;
    fn get_or_insert_with(
        &mut self,
        sub: &Self::Sub,
        make: impl FnOnce() -> Entry<Self::Value>,
    ) -> &mut Entry<Self::Value>;
    fn remove(&mut self, sub: &Self::Sub) -> Option<Entry<Self::Value>>;
    fn for_each(&self, visit: impl FnMut(&Self::Sub, &Entry<Self::Value>));
    fn for_each_mut(&mut self, visit: impl FnMut(&Self::Sub, &mut Entry<Self::Value>));
    /// Not counting what sub-keys and values own.
    fn memory(&self) -> usize;
    fn prefetch(&self, depth: u8);
}

pub struct Tracked<C: Container> {
    pub(super) entries: C,
    pub(super) log: Log<C::Sub>,
}

impl<C: Container> Default for Tracked<C> {
    fn default() -> Self {
        Self { entries: C::default(), log: Log { subs: None, lists_changes: false, owned: 0 } }
    }
}

pub struct Log<S> {
    /// Saved entries that are gone, and with `lists_changes` all that changed. Most keys have
    /// none, and the box keeps those small.
    #[allow(clippy::box_collection)]
    subs: Option<Box<Vec<S>>>,
    lists_changes: bool,
    /// What a typical entry's sub-key and value own.
    owned: u32,
}

impl<S: Clone + HeapSize> Log<S> {
    #[inline]
    pub fn changing<V>(&mut self, sub: &S, entry: &mut Entry<V>) {
        if self.lists_changes && !entry.changed {
            self.subs.get_or_insert_default().push(sub.clone());
        }
        entry.changed = true;
    }

    #[inline]
    pub fn removed<V>(&mut self, sub: &S, entry: &Entry<V>) {
        if entry.saved && !(self.lists_changes && entry.changed) {
            self.subs.get_or_insert_default().push(sub.clone());
        }
    }

    #[inline]
    fn sample(&mut self, sub: &S, value: &impl HeapSize) {
        let size = (sub.heap_size() + value.heap_size()) as u32;
        self.owned = if self.owned == 0 { size } else { self.owned - self.owned / 8 + size / 8 };
    }
}

impl<C: Container> Tracked<C> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, sub: &C::Sub) -> Option<&C::Value> {
        self.entries.get(sub).map(|entry| &entry.value)
    }

    #[inline]
    pub fn get_mut(&mut self, sub: &C::Sub) -> Option<&mut C::Value> {
        let entry = self.entries.get_mut(sub)?;
        self.log.changing(sub, entry);
        Some(&mut entry.value)
    }

    #[inline]
    pub fn get_or_insert_with(
        &mut self,
        sub: &C::Sub,
        make: impl FnOnce() -> C::Value,
    ) -> &mut C::Value {
        let entry = self.entries.get_or_insert_with(sub, || {
            let value = make();
            self.log.sample(sub, &value);
            Entry { value, saved: false, changed: false }
        });
        self.log.changing(sub, entry);
        &mut entry.value
    }

    /// Gives the value that was there.
    #[inline]
    pub fn insert(&mut self, sub: &C::Sub, value: C::Value) -> Option<C::Value> {
        let mut value = Some(value);
        let place = self.get_or_insert_with(sub, || value.take().expect("made at most once"));
        value.map(|value| std::mem::replace(place, value))
    }

    #[inline]
    pub fn remove(&mut self, sub: &C::Sub) -> Option<C::Value> {
        let entry = self.entries.remove(sub)?;
        self.log.removed(sub, &entry);
        Some(entry.value)
    }

    /// Visits every entry, in order if the container has one.
    pub fn for_each(&self, mut visit: impl FnMut(&C::Sub, &C::Value)) {
        self.entries.for_each(|sub, entry| visit(sub, &entry.value));
    }
}

impl<C: Container> Part for Tracked<C> {
    fn save_changes(&mut self, out: &mut RecordWriter<'_>) {
        fn save<S: Stored, V: Stored>(out: &mut RecordWriter<'_>, sub: &S, entry: &mut Entry<V>) {
            if entry.changed {
                out.write(sub, Some(&entry.value));
                (entry.saved, entry.changed) = (true, false);
            }
        }
        for sub in self.log.subs.take().iter().flat_map(|subs| subs.iter()) {
            match self.entries.get_mut(sub) {
                Some(entry) => save(out, sub, entry),
                None => out.write(sub, None::<&()>),
            }
        }
        if !self.log.lists_changes {
            self.entries.for_each_mut(|sub, entry| save(out, sub, entry));
        }
        self.log.lists_changes = self.len() > LARGEST_SCANNED;
        out.next_part();
    }

    fn save_all(&self, out: &mut RecordWriter<'_>) {
        self.for_each(|sub, value| out.write(sub, Some(value)));
        out.next_part();
    }

    fn load(&mut self, _: u8, sub: &[u8], value: &[u8]) -> Result<()> {
        let (sub, value) = (decode(sub)?, decode(value)?);
        self.log.sample(&sub, &value);
        self.entries.get_or_insert_with(&sub, || Entry { value, saved: true, changed: false });
        self.log.lists_changes = self.len() > LARGEST_SCANNED;
        Ok(())
    }

    fn clear(&mut self) {
        if !self.is_empty() {
            std::mem::take(&mut self.entries).for_each(|sub, entry| self.log.removed(sub, entry));
        }
    }

    #[inline]
    fn is_void(&self) -> bool {
        self.is_empty() && self.log.subs.is_none()
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        self.entries.prefetch(depth);
    }

    #[inline]
    fn memory(&self) -> usize {
        let log = self.log.subs.as_ref().map_or(0, |subs| subs.heap_size());
        self.entries.memory() + self.len() * self.log.owned as usize + log
    }
}
