use std::ops::{Bound, Range};

use serde::{Deserialize, Serialize};
use weir_core::{Changes, HeapSize, Result, RowKind, Value};
use weir_plan::{JoinKey, JoinKind};
use weir_state::{Blob, Key, Slot, Sorted, Store, Table, Timeline, key_state};
use xxhash_rust::xxh3::xxh3_128;

use super::lifetime::Lifetime;
use super::pairs::{Pairs, Tested};
use super::queue::Queue;
use super::{LEFT, RIGHT, can_match, key_columns};
use crate::row::{RowBuilder, RowEncoder};
use crate::{Keys, Operator, Setup, Step};

/// Candidates that are tested together.
const BATCH_PAIRS: usize = 4096;

/// Regular, interval and window joins of every kind. Each row probes the other side's rows of its
/// key, and is then stored for the other side to probe.
///
/// State: each side's rows for as long as the [`Lifetime`] says, each with its number of matches.
pub struct Join {
    kind: JoinKind,
    keys: Vec<JoinKey>,
    lifetime: Lifetime,
    /// Whether a side's rows are found by their content, and equal ones stored once.
    by_content: [bool; 2],
    left_width: usize,
    table: Table<Sides>,
    /// The payload is a side, a [`RowId`] and a key.
    timers: Timeline,
    pairs: Pairs,
    queue: Option<Queue>,
    expired: RowBuilder,
}

key_state! {
    struct Sides {
        left: Sorted<RowId, StoredRow>,
        right: Sorted<RowId, StoredRow>,
    }
}

/// A time and a serial number, or a hash of the content.
type RowId = (i64, u64);

#[derive(Serialize, Deserialize)]
struct StoredRow {
    bytes: Blob,
    copies: u32,
    matches: u32,
    needed_until: i64,
}

impl HeapSize for StoredRow {
    fn heap_size(&self) -> usize {
        self.bytes.heap_size()
    }

    fn prefetch_heap(&self) {
        self.bytes.prefetch_heap();
    }
}

impl Sides {
    fn side(&self, side: usize) -> &Sorted<RowId, StoredRow> {
        if side == LEFT { &self.left } else { &self.right }
    }

    fn side_mut(&mut self, side: usize) -> &mut Sorted<RowId, StoredRow> {
        if side == LEFT { &mut self.left } else { &mut self.right }
    }
}

/// One batch on its way through the join.
struct Probes<'a> {
    side: usize,
    batch: &'a Changes,
    /// `None` for a row that can match nothing.
    slots: Vec<Option<Slot>>,
    times: Vec<i64>,
}

/// A stored row that a probing row may match.
struct Candidate {
    probe: usize,
    id: RowId,
    copies: u32,
}

impl Join {
    pub fn new(plan: &weir_plan::Join, setup: &Setup<'_>) -> Result<Self> {
        let lifetime = Lifetime::new(&plan.timing, setup);
        let only_tested =
            |side| side == RIGHT && matches!(plan.kind, JoinKind::Semi | JoinKind::Anti);
        let is_timed = matches!(lifetime, Lifetime::Interval { .. });
        let is_order_free = matches!(plan.kind, JoinKind::Inner | JoinKind::Semi)
            && !lifetime.is_bounded()
            && setup.inputs.iter().all(|input| !input.updating);
        Ok(Self {
            queue: is_order_free.then(|| Queue::new(setup)).transpose()?,
            kind: plan.kind,
            keys: plan.keys.clone(),
            by_content: [LEFT, RIGHT]
                .map(|side| !is_timed && (setup.inputs[side].updating || only_tested(side))),
            lifetime,
            left_width: setup.inputs[LEFT].types.len(),
            table: setup.state.table("rows")?,
            timers: setup.state.timeline("timers")?,
            pairs: Pairs::new(plan, setup)?,
            expired: RowBuilder::new(&setup.output),
        })
    }

    /// Whether the output has this side's rows by themselves: if they have matches, or if not.
    fn shows_alone(&self, side: usize) -> Option<bool> {
        match (self.kind, side) {
            (JoinKind::Semi, LEFT) => Some(true),
            (JoinKind::Left | JoinKind::Anti, LEFT)
            | (JoinKind::Right, RIGHT)
            | (JoinKind::Full, _) => Some(false),
            _ => None,
        }
    }

    /// As [`Self::shows_alone`], leaving out what must wait until a row expires.
    fn shows_at_once(&self, side: usize) -> Option<bool> {
        self.shows_alone(side).filter(|if_matched| *if_matched || !self.lifetime.is_bounded())
    }

    fn gather(&mut self, probes: &Probes<'_>, row: usize, candidates: &mut Vec<Candidate>) {
        let Some(slot) = probes.slots[row] else { return };
        let ids = match self.lifetime.partner_times(probes.side, probes.times[row]) {
            Some(times) if times.is_empty() => return,
            Some(times) => {
                (Bound::Included((*times.start(), 0)), Bound::Included((*times.end(), u64::MAX)))
            }
            None => (Bound::Unbounded, Bound::Unbounded),
        };
        for (id, stored) in self.table.get(slot).side(1 - probes.side).range(ids) {
            self.pairs.add(probes.side, row, &stored.bytes);
            candidates.push(Candidate { probe: row, id: *id, copies: stored.copies });
        }
    }

    /// Applies these rows in order, given all their candidates.
    fn apply(
        &mut self,
        probes: &Probes<'_>,
        rows: Range<usize>,
        candidates: &[Candidate],
        step: &mut Step,
    ) -> Result<()> {
        let mut tested = self.pairs.test(probes.side, probes.batch)?;
        let (is_match, encoder, mut bytes) =
            (tested.matches(), RowEncoder::new(probes.batch), vec![]);
        let mut next = 0;
        for row in rows {
            let count =
                candidates[next..].iter().take_while(|candidate| candidate.probe == row).count();
            let matching = (next..next + count)
                .filter(|pair| is_match[*pair])
                .map(|pair| (pair, &candidates[pair]));
            next += count;
            let matches = matching.clone().map(|(_, candidate)| candidate.copies).sum();
            let (mut alone, mut had_matches) = (self.shows_alone(probes.side), matches > 0);
            if let Some(slot) = probes.slots[row] {
                alone = self.shows_at_once(probes.side);
                match self.store(probes, row, slot, encoder.encode(row, &mut bytes), matches) {
                    Some(stored_matches) => had_matches = stored_matches > 0,
                    None => {
                        step.ignored_retractions += 1;
                        continue;
                    }
                }
                matching.for_each(|(pair, candidate)| {
                    self.pair_up(probes, slot, pair, candidate, &mut tested)
                });
            }
            if alone == Some(had_matches) {
                tested.pick(plain(probes.batch.kind(row).adds()), Some(row), None);
            }
        }
        tested.emit(probes.batch, step)
    }

    /// Adds or removes the probing row, and gives its number of matches. `None` if it is not
    /// there to remove.
    fn store(
        &mut self,
        probes: &Probes<'_>,
        row: usize,
        slot: Slot,
        bytes: &[u8],
        matches: u32,
    ) -> Option<u32> {
        let (side, time) = (probes.side, probes.times[row]);
        let (key, sides) = self.table.entry(slot);
        let rows = sides.side_mut(side);
        let id = if self.by_content[side] {
            let hash = xxh3_128(bytes);
            (hash as i64, (hash >> 64) as u64)
        } else {
            let previous = match rows.last() {
                Some(((last, _), _)) if *last > time => rows.range(..=(time, u64::MAX)).next_back(),
                last => last,
            };
            (time, previous.map_or(0, |((_, serial), _)| serial + 1))
        };
        if !probes.batch.kind(row).adds() {
            let stored = rows.get_mut(&id)?;
            stored.copies -= 1;
            return if stored.copies == 0 {
                rows.remove(&id).map(|gone| gone.matches)
            } else {
                Some(stored.matches)
            };
        }
        let needed_until = self.lifetime.needed_until(side, time);
        let stored = rows.get_or_insert_with(&id, || {
            if let Some(until) = needed_until {
                let timer =
                    [&[side as u8][..], &id.0.to_le_bytes(), &id.1.to_le_bytes(), key.bytes]
                        .concat();
                self.timers.push(until, key.group, &timer);
            }
            StoredRow { bytes: bytes.into(), copies: 0, matches, needed_until: 0 }
        });
        (stored.copies, stored.needed_until) = (stored.copies + 1, needed_until.unwrap_or(0));
        Some(stored.matches)
    }

    /// Emits a matching pair, and what gaining or losing the match means for the stored row.
    fn pair_up(
        &mut self,
        probes: &Probes<'_>,
        slot: Slot,
        pair: usize,
        candidate: &Candidate,
        tested: &mut Tested,
    ) {
        let (other, kind) = (1 - probes.side, probes.batch.kind(candidate.probe));
        let mut turn = None;
        if self.shows_alone(other).is_some()
            && let Some(stored) = self.table.get_mut(slot).side_mut(other).get_mut(&candidate.id)
        {
            let before = stored.matches;
            stored.matches = if kind.adds() { before + 1 } else { before.saturating_sub(1) };
            if (before > 0) != (stored.matches > 0) {
                turn = self.shows_at_once(other).map(|if_matched| plain(if_matched == kind.adds()));
            }
        }
        for _ in 0..candidate.copies {
            if turn == Some(RowKind::Delete) {
                tested.pick(RowKind::Delete, None, Some(pair));
            }
            match self.kind {
                JoinKind::Semi | JoinKind::Anti => {}
                JoinKind::Inner => tested.pick(kind, Some(candidate.probe), Some(pair)),
                _ => tested.pick(plain(kind.adds()), Some(candidate.probe), Some(pair)),
            }
            if turn == Some(RowKind::Insert) {
                tested.pick(RowKind::Insert, None, Some(pair));
            }
        }
    }
}

fn plain(adds: bool) -> RowKind {
    if adds { RowKind::Insert } else { RowKind::Delete }
}

impl Operator for Join {
    fn key(&self, side: usize) -> Vec<usize> {
        [key_columns(&self.keys, side), self.lifetime.key_columns(side)].concat()
    }

    fn on_batch(&mut self, side: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let batch = self.lifetime.drop_late(side, batch, step)?;
        let (keys, can_match) =
            (Keys::new(&batch, &self.key(side)), can_match(&self.keys, side, &batch));
        let matchable = keys.iter().enumerate().filter(|(row, _)| can_match(*row));
        let mut fetched = self.table.fetch_all(matchable.map(|(_, key)| key))?.into_iter();
        let slots = (0..batch.len()).map(|row| can_match(row).then(|| fetched.next())?).collect();
        let times = self.lifetime.times(side, &batch, step.now)?;
        let probes = Probes { side, batch: &batch, slots, times };
        let (mut candidates, mut first) = (vec![], 0);
        for row in 0..batch.len() {
            if row == first
                && let Some(queue) = &mut self.queue
                && queue.has_had_enough()
            {
                queue.push(side, &batch, &keys, row);
                return Ok(());
            }
            self.gather(&probes, row, &mut candidates);
            if self.pairs.len() >= BATCH_PAIRS || row + 1 == batch.len() {
                self.apply(&probes, first..row + 1, &candidates, step)?;
                self.queue.iter_mut().for_each(|queue| queue.pairs_tried += candidates.len());
                first = row + 1;
                candidates.clear();
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        while let Some((side, rows)) =
            self.queue.as_mut().map_or(Ok(None), |queue| queue.next_turn(step))?
        {
            self.on_batch(side, rows, step)?;
        }
        let (passed, mut timer) = (self.lifetime.passed(step), vec![]);
        while let Some(due) = step.next_due(&mut self.timers, passed, &mut timer)? {
            let number =
                |at: usize| u64::from_le_bytes(*timer[at..].first_chunk().expect("written"));
            let (side, id) = (usize::from(timer[0]), (number(1) as i64, number(9)));
            let slot = self.table.fetch(Key::in_group(due.group, &timer[17..]))?;
            let pads = self.shows_alone(side) != self.shows_at_once(side);
            let rows = self.table.get_mut(slot).side_mut(side);
            if let Some(renewed) = rows.get(&id).filter(|stored| stored.needed_until > passed) {
                self.timers.push(renewed.needed_until, due.group, &timer);
            } else if let Some(unmatched) =
                rows.remove(&id).filter(|stored| pads && stored.matches == 0)
            {
                for _ in 0..unmatched.copies {
                    (0..side * self.left_width).for_each(|_| _ = self.expired.value(&Value::Null));
                    self.expired.encoded(&unmatched.bytes).emit_row(RowKind::Insert, step)?;
                }
            }
        }
        self.lifetime.conclude(step, &self.timers);
        self.expired.flush(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores: Vec<&mut dyn Store> = vec![&mut self.table, &mut self.timers];
        stores.extend(self.queue.as_mut().map(Queue::store));
        stores
    }
}
