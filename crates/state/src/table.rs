//! State by key.

use hashbrown::HashSet;
use weir_core::{HeapSize, Result, prefetch};
use xxhash_rust::xxh3::xxh3_128;

use crate::backend::Account;
use crate::index::Index;
use crate::record::{Record, read_records, unreadable};
use crate::slab::Slab;
use crate::{Blob, Key, KeyGroup, Part, RecordWriter, Spill, Store, TableChanges};

/// A table with less memory than this mostly stays in the processor's cache.
const CACHED_BYTES: usize = 512 << 10;

/// Loading a key of this size takes about as long as a step.
const LARGE_KEY_BYTES: usize = 256 << 10;

/// A fetched key. Valid until the step ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    /// A small number that no other fetched key of the table has.
    #[inline]
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

/// An `S` for every key. A key whose parts are all empty takes no room.
pub struct Table<S> {
    index: Index,
    places: Slab<Place<S>>,
    /// Fetched anew or changed in this step.
    touched: Vec<u32>,
    /// Changed since the last checkpoint.
    unsaved: Vec<u32>,
    memory: usize,
    /// Keys that are on disk and not in memory.
    evicted: u64,
    has_spilled: bool,
    clock_hand: u32,
    scratch: Vec<u8>,
    account: Account,
}

#[derive(Default)]
struct Place<S> {
    state: S,
    key: Blob,
    memory: usize,
    hash: u32,
    group: KeyGroup,
    occupied: bool,
    touched: bool,
    /// Listed in `unsaved`. Outlives the key, since the listing does.
    unsaved: bool,
    recently_used: bool,
    disk: DiskCopy,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum DiskCopy {
    #[default]
    None,
    Current,
    Stale,
}

impl<S: Part> Table<S> {
    pub(crate) fn new(account: Account) -> Self {
        Self {
            index: Index::new(),
            places: Slab::new(),
            touched: vec![],
            unsaved: vec![],
            memory: 0,
            evicted: 0,
            has_spilled: false,
            clock_hand: 0,
            scratch: vec![],
            account,
        }
    }

    /// Brings a key into memory, with empty state if it is new.
    #[inline]
    pub fn fetch(&mut self, key: Key<'_>) -> Result<Slot> {
        self.in_memory(key).map_or_else(|| self.fetch_absent(key), Ok)
    }

    /// As [`Self::fetch`], but quicker for a key that has no state. It may still give a slot then.
    #[inline]
    pub fn find(&mut self, key: Key<'_>) -> Result<Option<Slot>> {
        match self.in_memory(key) {
            None if self.evicted > 0 => self.fetch_absent(key).map(Some),
            found => Ok(found),
        }
    }

    #[inline]
    fn in_memory(&self, key: Key<'_>) -> Option<Slot> {
        self.index.find(key.hash, |place| *self.places[place].key == *key.bytes).map(Slot)
    }

    /// Fetches a batch of keys. It follows one pointer of every key before the next of any, so
    /// that their cache misses overlap.
    pub fn fetch_all<'a>(&mut self, keys: impl Iterator<Item = Key<'a>>) -> Result<Vec<Slot>> {
        let (keys, is_cold) = (keys.collect::<Vec<_>>(), self.memory > CACHED_BYTES);
        if is_cold {
            keys.iter().for_each(|key| self.index.prefetch(key.hash));
            let likely = keys.iter().filter_map(|key| self.index.find(key.hash, |_| true));
            likely.for_each(|number| prefetch(&self.places[number]));
        }
        let mut slots = Vec::with_capacity(keys.len());
        for key in keys {
            slots.push(self.fetch(key)?);
        }
        if is_cold {
            slots.iter().for_each(|slot| self.get(*slot).prefetch(0));
            slots.iter().for_each(|slot| self.get(*slot).prefetch(1));
        }
        Ok(slots)
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> &S {
        &self.places[slot.0].state
    }

    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> &mut S {
        self.entry(slot).1
    }

    /// The key, and its state for changing.
    #[inline]
    pub fn entry(&mut self, slot: Slot) -> (Key<'_>, &mut S) {
        let place = &mut self.places[slot.0];
        if !place.touched {
            place.touched = true;
            self.touched.push(slot.0);
        }
        if place.disk == DiskCopy::Current {
            place.disk = DiskCopy::Stale;
        }
        (Key { bytes: &place.key, group: place.group, hash: place.hash }, &mut place.state)
    }

    #[inline]
    pub fn key(&self, slot: Slot) -> Key<'_> {
        let place = &self.places[slot.0];
        Key { bytes: &place.key, group: place.group, hash: place.hash }
    }

    fn fetch_absent(&mut self, key: Key<'_>) -> Result<Slot> {
        let slot = self.occupy(key);
        if self.evicted > 0
            && let Some(stored) =
                self.account.spill()?.with(|tree| tree.get(self.disk_key(key.bytes)))?
        {
            let mut records = vec![];
            read_records(&stored, &mut records)?;
            self.load(slot, &records)?;
            self.places[slot.0].disk = DiskCopy::Current;
            self.evicted -= 1;
        }
        Ok(slot)
    }

    fn occupy(&mut self, key: Key<'_>) -> Slot {
        let number = self.places.occupy();
        let place = &mut self.places[number];
        (place.key, place.hash, place.group) = (key.bytes.into(), key.hash, key.group);
        (place.occupied, place.touched) = (true, true);
        self.touched.push(number);
        self.index.insert(key.hash, number);
        Slot(number)
    }

    fn load(&mut self, slot: Slot, records: &[Record<'_>]) -> Result<()> {
        let state = &mut self.places[slot.0].state;
        records.iter().try_for_each(|record| match (record.sub, record.value) {
            ([leaf, sub @ ..], Some(value)) => state.load(*leaf, sub, value),
            _ => Err(unreadable()),
        })
    }

    pub(crate) fn restore(&mut self, group: KeyGroup, records: &[Record<'_>]) -> Result<()> {
        for records in records.chunk_by(|a, b| a.key == b.key) {
            let slot = self.occupy(Key::in_group(group, records[0].key));
            self.load(slot, records)?;
        }
        self.settle_touched(false)
    }

    /// A hash, as the tree limits the length of keys.
    fn disk_key(&self, key: &[u8]) -> [u8; 20] {
        let mut disk_key = [0; 20];
        disk_key[..4].copy_from_slice(&self.account.spill_prefix);
        disk_key[4..].copy_from_slice(&xxh3_128(key).to_le_bytes());
        disk_key
    }

    fn settle_touched(&mut self, mark_unsaved: bool) -> Result<()> {
        let mut touched = std::mem::take(&mut self.touched);
        for number in touched.iter().copied() {
            let place = &mut self.places[number];
            (place.touched, place.recently_used) = (false, true);
            if mark_unsaved && !place.unsaved && !place.state.is_void() {
                place.unsaved = true;
                self.unsaved.push(number);
            }
            self.measure(number)?;
        }
        self.account.set_used(self.memory);
        if let Some(target) = self.account.shrink_target() {
            self.evict_down_to(target, &touched)?;
        }
        touched.clear();
        self.touched = touched;
        Ok(())
    }

    /// Frees the key if nothing is left of it.
    #[inline]
    fn measure(&mut self, number: u32) -> Result<()> {
        const INDEX_ENTRY: usize = 16;
        let place = &mut self.places[number];
        if !place.state.is_void() {
            let memory =
                size_of::<Place<S>>() + INDEX_ENTRY + place.key.heap_size() + place.state.memory();
            self.memory = self.memory + memory - std::mem::replace(&mut place.memory, memory);
            return Ok(());
        }
        if place.disk != DiskCopy::None {
            let disk_key = self.disk_key(&self.places[number].key);
            self.account.spill()?.write(&disk_key, None)?;
        }
        self.vacate(number);
        Ok(())
    }

    fn vacate(&mut self, number: u32) {
        let place = &mut self.places[number];
        self.index.remove(place.hash, number);
        self.memory -= place.memory;
        *place = Place { unsaved: place.unsaved, ..Place::default() };
        self.places.vacate(number);
    }

    /// For going through these places in turn.
    #[inline]
    fn prefetch_ahead(&self, numbers: &[u32]) {
        numbers.get(12).inspect(|number| prefetch(&self.places[**number]));
        numbers.get(8).inspect(|number| self.places[**number].state.prefetch(0));
        numbers.get(4).inspect(|number| self.places[**number].state.prefetch(1));
    }

    fn save(&mut self, number: u32) {
        let place = &mut self.places[number];
        let out = self.account.changes.group(place.group);
        place.state.save_changes(&mut RecordWriter::new(&place.key, out, &mut self.scratch));
    }

    /// Second-chance eviction: a key that changed since the hand last passed it stays. So does a
    /// large one that is `in_use`, which the next step would only have to load again.
    fn evict_down_to(&mut self, target: usize, in_use: &[u32]) -> Result<()> {
        let (spill, mut stored) = (self.account.spill()?, vec![]);
        let large =
            in_use.iter().copied().filter(|number| self.places[*number].memory > LARGE_KEY_BYTES);
        let pinned: HashSet<u32> = large.collect();
        let evictable =
            |table: &Self, number: u32| table.places[number].occupied && !pinned.contains(&number);
        let pinned_memory: usize = pinned.iter().map(|number| self.places[*number].memory).sum();
        // The other keys keep some room however large those are, or they would all thrash too.
        while self.memory > target.max(pinned_memory + target / 2) {
            self.clock_hand = (self.clock_hand + 1) % self.places.len();
            if evictable(self, self.clock_hand)
                && !std::mem::take(&mut self.places[self.clock_hand].recently_used)
            {
                self.evict(self.clock_hand, &spill, &mut stored)?;
            }
        }
        self.account.set_used(self.memory);
        self.account.bound_changes()
    }

    fn evict(&mut self, number: u32, spill: &Spill, stored: &mut Vec<u8>) -> Result<()> {
        // What is on disk counts as saved, so the next checkpoint gets its changes now.
        if self.places[number].unsaved {
            self.save(number);
        }
        let place = &self.places[number];
        if place.state.is_void() {
            return self.measure(number);
        }
        if place.disk != DiskCopy::Current {
            stored.clear();
            place.state.save_all(&mut RecordWriter::new(&[], stored, &mut self.scratch));
            spill.write(&self.disk_key(&place.key), Some(stored))?;
        }
        (self.evicted, self.has_spilled) = (self.evicted + 1, true);
        self.vacate(number);
        Ok(())
    }

    /// Without checkpoints nobody takes tombstones, which would keep their keys alive.
    fn discard_tombstones(&mut self) {
        let mut discarded = vec![];
        for number in &self.touched {
            let place = &mut self.places[*number];
            if place.disk == DiskCopy::Stale {
                let mut out = RecordWriter::new(&[], &mut discarded, &mut self.scratch);
                place.state.save_changes(&mut out);
                discarded.clear();
            }
        }
    }
}

impl<S: Part> Store for Table<S> {
    fn settle(&mut self) -> Result<()> {
        if !self.account.checkpointed() && self.has_spilled {
            self.discard_tombstones();
        }
        self.settle_touched(self.account.checkpointed())
    }

    fn take_changes(&mut self) -> Result<TableChanges> {
        let unsaved = std::mem::take(&mut self.unsaved);
        for (index, number) in unsaved.iter().copied().enumerate() {
            self.prefetch_ahead(&unsaved[index..]);
            self.places[number].unsaved = false;
            if self.places[number].occupied {
                self.save(number);
                self.measure(number)?;
                self.account.bound_changes()?;
            }
        }
        self.account.set_used(self.memory);
        Ok(self.account.changes.take())
    }

    fn count(&self) -> u64 {
        self.index.len() as u64 + self.evicted
    }
}
