use std::hash::Hash;

use hashbrown::HashMap;

use super::Stored;
use super::tracked::{Container, Entry, Tracked};

/// Entries found by sub-key, in no order.
pub type Hashed<S, V> = Tracked<Unordered<S, V>>;

/// Boxed, because most operators that declare one leave it empty for most queries.
pub struct Unordered<S, V>(Option<Box<HashMap<S, Entry<V>>>>);

impl<S, V> Default for Unordered<S, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<S: Stored + Clone + Eq + Hash, V: Stored> Container for Unordered<S, V> {
    type Sub = S;
    type Value = V;

    #[inline]
    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |map| map.len())
    }

    #[inline]
    fn get(&self, sub: &S) -> Option<&Entry<V>> {
        self.0.as_ref()?.get(sub)
    }

    #[inline]
    fn get_mut(&mut self, sub: &S) -> Option<&mut Entry<V>> {
        self.0.as_mut()?.get_mut(sub)
    }

    #[inline]
    fn get_or_insert_with(&mut self, sub: &S, make: impl FnOnce() -> Entry<V>) -> &mut Entry<V> {
        let entry = self.0.get_or_insert_default().raw_entry_mut().from_key(sub);
        entry.or_insert_with(|| (sub.clone(), make())).1
    }

    #[inline]
    fn remove(&mut self, sub: &S) -> Option<Entry<V>> {
        self.0.as_mut()?.remove(sub)
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &Entry<V>)) {
        self.0.iter().flat_map(|map| map.iter()).for_each(|(sub, entry)| visit(sub, entry));
    }

    fn for_each_mut(&mut self, mut visit: impl FnMut(&S, &mut Entry<V>)) {
        self.0.iter_mut().flat_map(|map| map.iter_mut()).for_each(|(sub, entry)| visit(sub, entry));
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        if let (0, Some(map)) = (depth, &self.0) {
            weir_core::prefetch(&**map);
        }
    }

    #[inline]
    fn memory(&self) -> usize {
        self.0.as_ref().map_or(0, |map| size_of_val(&**map) + map.allocation_size())
    }
}
