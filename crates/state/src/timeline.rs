//! Timers, and rows that wait for a time.

use std::collections::BTreeMap;

use weir_core::Result;

use crate::backend::Account;
use crate::record::{Record, unreadable};
use crate::{KeyGroup, Store, TableChanges};

/// Entries of one time share a chunk, up to this many bytes.
const CHUNK_BYTES: usize = 64 << 10;
const CHUNK_OVERHEAD: usize = 96;
/// An entry's key group, serial number and payload length.
const HEADER_BYTES: usize = 2 + 8 + 4;

/// Payloads in order of time; those of one time and key group, in the order they were added.
///
/// Nothing is cancelled or deduplicated. An operator notes in a key's state which timer it
/// awaits, and ignores the others when they come.
pub struct Timeline {
    chunks: BTreeMap<ChunkId, Chunk>,
    /// The earliest of the chunks on disk.
    first_evicted: Option<ChunkId>,
    /// Chunks that have entries which no checkpoint has.
    unsaved: Vec<ChunkId>,
    /// Numbers both entries and chunks.
    serial: u64,
    count: u64,
    memory: usize,
    account: Account,
}

/// A time, and a serial number.
type ChunkId = (i64, u64);

#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    /// Where the entries that are not yet popped begin.
    head: usize,
    /// Where the entries that no checkpoint has begin.
    saved: usize,
    /// A later chunk of this time may be on disk, so nothing may be added to this one.
    sealed: bool,
}

/// The entry that [`Timeline::pop`] took.
#[derive(Clone, Copy)]
pub struct Due {
    pub time: i64,
    pub group: KeyGroup,
}

struct Entry<'a> {
    group: KeyGroup,
    serial: u64,
    payload: &'a [u8],
}

impl<'a> Entry<'a> {
    /// The entry at `offset`, which then moves past it.
    fn read(bytes: &'a [u8], offset: &mut usize) -> Self {
        let (header, rest) = bytes[*offset..].split_first_chunk::<HEADER_BYTES>().expect("written");
        let [g0, g1, serial @ .., l0, l1, l2, l3] = *header;
        let payload = &rest[..u32::from_le_bytes([l0, l1, l2, l3]) as usize];
        *offset += HEADER_BYTES + payload.len();
        let group = KeyGroup(u16::from_le_bytes([g0, g1]));
        Self { group, serial: u64::from_le_bytes(serial), payload }
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.reserve(HEADER_BYTES + self.payload.len());
        out.extend_from_slice(&self.group.0.to_le_bytes());
        out.extend_from_slice(&self.serial.to_le_bytes());
        out.extend_from_slice(&(self.payload.len() as u32).to_le_bytes());
        out.extend_from_slice(self.payload);
    }

    /// Big-endian, so that restoring, which sorts by bytes, keeps the order of arrival.
    fn log(&self, time: i64, present: bool, account: &mut Account) {
        let (key, sub) = (&time.to_be_bytes(), &self.serial.to_be_bytes());
        let record = Record { key, sub, value: present.then_some(self.payload) };
        record.write(false, account.changes.group(self.group));
    }
}

impl Chunk {
    fn memory(&self) -> usize {
        CHUNK_OVERHEAD + self.bytes.capacity()
    }

    fn save(&mut self, time: i64, account: &mut Account) {
        self.saved = self.saved.max(self.head);
        while self.saved < self.bytes.len() {
            Entry::read(&self.bytes, &mut self.saved).log(time, true, account);
        }
    }
}

impl Timeline {
    pub(crate) fn new(account: Account) -> Self {
        let chunks = BTreeMap::new();
        Self {
            chunks,
            first_evicted: None,
            unsaved: vec![],
            serial: 0,
            count: 0,
            memory: 0,
            account,
        }
    }

    pub fn push(&mut self, time: i64, group: KeyGroup, payload: &[u8]) {
        self.append(time, &Entry { group, serial: self.serial, payload }, false);
    }

    fn append(&mut self, time: i64, entry: &Entry<'_>, saved: bool) {
        self.serial = self.serial.max(entry.serial) + 1;
        self.count += 1;
        let latest = match self.chunks.last_key_value() {
            Some(((last, _), _)) if *last < time => None,
            Some(((last, _), _)) if *last == time => self.chunks.iter_mut().next_back(),
            _ => self.chunks.range_mut(..(time, u64::MAX)).next_back(),
        };
        let (id, chunk) = match latest {
            Some((id, chunk))
                if id.0 == time && !chunk.sealed && chunk.bytes.len() < CHUNK_BYTES =>
            {
                self.memory -= chunk.memory();
                (*id, chunk)
            }
            _ => ((time, self.serial), self.chunks.entry((time, self.serial)).or_default()),
        };
        if !saved && chunk.saved == chunk.bytes.len() && self.account.checkpointed() {
            self.unsaved.push(id);
        }
        entry.write(&mut chunk.bytes);
        if saved {
            chunk.saved = chunk.bytes.len();
        }
        self.memory += chunk.memory();
    }

    /// The time of the earliest entry.
    pub fn earliest(&self) -> Option<i64> {
        let in_memory = self.chunks.first_key_value().map(|(id, _)| *id);
        in_memory.into_iter().chain(self.first_evicted).min().map(|(time, _)| time)
    }

    /// Takes the earliest entry if its time is at most `through`, putting its bytes in `payload`.
    pub fn pop(&mut self, through: i64, payload: &mut Vec<u8>) -> Result<Option<Due>> {
        if let Some(evicted) = self.first_evicted
            && evicted.0 <= through
            && self.chunks.first_key_value().is_none_or(|(first, _)| evicted < *first)
        {
            self.load_from(evicted)?;
        }
        let Some(mut first) = self.chunks.first_entry().filter(|first| first.key().0 <= through)
        else {
            return Ok(None);
        };
        let time = first.key().0;
        let chunk = first.get_mut();
        let is_saved = chunk.head < chunk.saved;
        let entry = Entry::read(&chunk.bytes, &mut chunk.head);
        if is_saved && self.account.checkpointed() {
            entry.log(time, false, &mut self.account);
        }
        payload.clear();
        payload.extend_from_slice(entry.payload);
        let due = Due { time, group: entry.group };
        if chunk.head == chunk.bytes.len() {
            self.memory -= first.remove().memory();
        }
        self.count -= 1;
        Ok(Some(due))
    }

    pub(crate) fn restore(&mut self, group: KeyGroup, records: &[Record<'_>]) -> Result<()> {
        let number =
            |bytes: &[u8]| bytes.try_into().map(u64::from_be_bytes).map_err(|_| unreadable());
        for record in records {
            let payload = record.value.ok_or_else(unreadable)?;
            let entry = Entry { group, serial: number(record.sub)?, payload };
            self.append(number(record.key)? as i64, &entry, true);
        }
        self.settle()
    }

    fn disk_key(&self, (time, serial): ChunkId) -> Vec<u8> {
        let ordered_time = (time ^ i64::MIN).to_be_bytes();
        [&self.account.spill_prefix[..], &ordered_time, &serial.to_be_bytes()].concat()
    }

    /// Brings back the earliest chunks on disk.
    fn load_from(&mut self, first: ChunkId) -> Result<()> {
        let range = self.disk_key(first)..=self.disk_key((i64::MAX, u64::MAX));
        self.first_evicted = None;
        let (spill, mut taken) = (self.account.spill()?, vec![]);
        spill.with(|tree| {
            let mut loaded = 0;
            for stored in tree.range(range) {
                let (key, bytes) = stored.into_inner()?;
                let number =
                    |at: usize| u64::from_be_bytes(*key[at..].first_chunk().expect("ours"));
                let id = (number(4) as i64 ^ i64::MIN, number(12));
                if loaded >= CHUNK_BYTES {
                    self.first_evicted = Some(id);
                    break;
                }
                let chunk =
                    Chunk { bytes: bytes.to_vec(), head: 0, saved: bytes.len(), sealed: true };
                loaded += chunk.memory();
                self.chunks.insert(id, chunk);
                taken.push(key);
            }
            self.memory += loaded;
            Ok(())
        })?;
        taken.iter().try_for_each(|key| spill.write(key, None))
    }

    /// Evicts what is due last.
    fn evict_down_to(&mut self, target: usize) -> Result<()> {
        let spill = self.account.spill()?;
        while self.memory > target
            && let Some((id, mut chunk)) = self.chunks.pop_last()
        {
            if self.account.checkpointed() {
                chunk.save(id.0, &mut self.account);
            }
            spill.write(&self.disk_key(id), Some(&chunk.bytes[chunk.head..]))?;
            self.first_evicted = Some(self.first_evicted.map_or(id, |first| first.min(id)));
            self.memory -= chunk.memory();
        }
        self.account.set_used(self.memory);
        Ok(())
    }
}

impl Store for Timeline {
    fn settle(&mut self) -> Result<()> {
        // Most waiting rows come and go between two checkpoints.
        if self.unsaved.len() > 2 * self.chunks.len() + 1024 {
            self.unsaved.retain(|id| self.chunks.contains_key(id));
        }
        self.account.set_used(self.memory);
        self.account.shrink_target().map_or(Ok(()), |target| self.evict_down_to(target))?;
        self.account.bound_changes()
    }

    fn take_changes(&mut self) -> Result<TableChanges> {
        for id in self.unsaved.drain(..) {
            if let Some(chunk) = self.chunks.get_mut(&id) {
                chunk.save(id.0, &mut self.account);
                self.account.bound_changes()?;
            }
        }
        Ok(self.account.changes.take())
    }

    fn count(&self) -> u64 {
        self.count
    }
}
