use std::hash::{BuildHasher, Hash};

use hashbrown::DefaultHashBuilder;
use weir_core::prefetch;

use super::Stored;
use super::tracked::{Container, Entry, Tracked};
use crate::index::Index;

/// Entries found by sub-key, in no order.
pub type Hashed<S, V> = Tracked<Unordered<S, V>>;

/// Up to this many entries are searched one by one, and need no index.
const LARGEST_SEARCHED: usize = 8;

pub struct Unordered<S, V> {
    entries: Vec<(S, Entry<V>)>,
    index: Option<Index>,
    hasher: DefaultHashBuilder,
}

impl<S, V> Default for Unordered<S, V> {
    fn default() -> Self {
        Self { entries: vec![], index: None, hasher: DefaultHashBuilder::default() }
    }
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, sub: &impl Hash) -> u32 {
    hasher.hash_one(sub) as u32
}

impl<S: Eq + Hash, V> Unordered<S, V> {
    #[inline]
    fn place_of(&self, sub: &S) -> Option<usize> {
        let Some(index) = &self.index else {
            return self.entries.iter().position(|(other, _)| other == sub);
        };
        index
            .find(hash(&self.hasher, sub), |place| self.entries[place as usize].0 == *sub)
            .map(|place| place as usize)
    }

    #[inline]
    fn push(&mut self, sub: S, entry: Entry<V>) -> usize {
        let place = self.entries.len();
        self.entries.push((sub, entry));
        if place >= LARGEST_SEARCHED || self.index.is_some() {
            let index = self.index.get_or_insert_with(Index::new);
            for place in index.len()..=place {
                index.insert(hash(&self.hasher, &self.entries[place].0), place as u32);
            }
        }
        place
    }
}

impl<S: Stored + Clone + Eq + Hash, V: Stored> Hashed<S, V> {
    /// Starts loading what finding the sub-key will touch: first with a `depth` of 0, then 1.
    #[inline]
    pub fn prefetch_entry(&self, sub: &S, depth: u8) {
        let Unordered { entries, index: Some(index), hasher } = &self.entries else { return };
        if depth == 0 {
            index.prefetch(hash(hasher, sub));
        } else if let Some(entry) = index
            .find(hash(hasher, sub), |_| true)
            .map(|place| &entries[place as usize])
            .or(entries.last())
        {
            prefetch(entry);
        }
    }
}

impl<S: Stored + Clone + Eq + Hash, V: Stored> Container for Unordered<S, V> {
    type Sub = S;
    type Value = V;

    #[inline]
    fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn get(&self, sub: &S) -> Option<&Entry<V>> {
        self.place_of(sub).map(|place| &self.entries[place].1)
    }

    #[inline]
    fn get_mut(&mut self, sub: &S) -> Option<&mut Entry<V>> {
        self.place_of(sub).map(|place| &mut self.entries[place].1)
    }

    #[inline]
    fn get_or_insert_with(&mut self, sub: &S, make: impl FnOnce() -> Entry<V>) -> &mut Entry<V> {
        let place = self.place_of(sub).unwrap_or_else(|| self.push(sub.clone(), make()));
        &mut self.entries[place].1
    }

    /// The last entry takes the place of the one removed.
    #[inline]
    fn remove(&mut self, sub: &S) -> Option<Entry<V>> {
        let place = self.place_of(sub)?;
        let (_, entry) = self.entries.swap_remove(place);
        if let Some(index) = &mut self.index {
            index.remove(hash(&self.hasher, sub), place as u32);
            if let Some((moved, _)) = self.entries.get(place) {
                index.renumber(hash(&self.hasher, moved), self.entries.len() as u32, place as u32);
            }
        }
        Some(entry)
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &Entry<V>)) {
        self.entries.iter().for_each(|(sub, entry)| visit(sub, entry));
    }

    fn for_each_mut(&mut self, mut visit: impl FnMut(&S, &mut Entry<V>)) {
        self.entries.iter_mut().for_each(|(sub, entry)| visit(sub, entry));
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        if let (0, None) = (depth, &self.index) {
            prefetch(&self.entries[..]);
        }
    }

    #[inline]
    fn memory(&self) -> usize {
        self.entries.capacity() * size_of::<(S, Entry<V>)>()
            + self.index.as_ref().map_or(0, Index::memory)
    }
}
