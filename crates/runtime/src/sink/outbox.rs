//! The parcels between a job and one sink's writer.
//!
//! The outbox always accepts, so a step never waits for a sink; when it is full, the sources stop
//! admitting rows instead. A checkpoint holds whatever the writer has not yet made safe.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::{Condvar, Mutex};

use crate::board::Board;

/// Bytes that may await the writer.
const UNWRITTEN_LIMIT: usize = 8 << 20;
/// Bytes that may be written but not yet safe, before the writer or a checkpoint makes them so.
const UNSAFE_LIMIT: usize = 64 << 20;

pub struct Outbox {
    board: Arc<Board>,
    is_transactional: bool,
    /// Without checkpoints nothing is ever sent again, so nothing written is kept.
    retains: bool,
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// Parcels are numbered from 0 over the life of a run, restarts included.
#[derive(Default)]
struct Queue {
    parcels: VecDeque<Bytes>,
    /// The number of the first of `parcels`. All before it are safe.
    first: u64,
    /// The number of the next parcel for the writer.
    written: u64,
    bytes: usize,
    unwritten_bytes: usize,
    is_full: bool,
    /// The checkpoints that the writer has not passed.
    barriers: VecDeque<Barrier>,
    /// What a staged writer gave when it made the parcels before `first` safe.
    prepared: Vec<u8>,
    /// The latest barrier that a staged writer passed, and what it gave there.
    passed: Option<(Barrier, Vec<u8>)>,
    /// The step of the latest published checkpoint, and what it holds of a staged writer's.
    published: Option<(u64, Vec<u8>)>,
    committed_step: Option<u64>,
    is_closed: bool,
}

#[derive(Clone, Copy)]
pub struct Barrier {
    pub step: u64,
    /// How many parcels came before it.
    pub parcels: u64,
    pub watermark: i64,
    pub is_last: bool,
}

/// What a checkpoint must hold for a sink.
#[derive(Default)]
pub struct Undelivered {
    pub prepared: Vec<u8>,
    /// The number of the first of `parcels`.
    pub first: u64,
    pub parcels: Vec<Bytes>,
}

pub enum Task {
    Write(Bytes),
    /// At a checkpoint, or without one to let go of a great many parcels.
    Prepare(Option<Barrier>),
    CommitPrepared(u64, Vec<u8>),
    CommitTransaction(Barrier),
}

impl Queue {
    fn end(&self) -> u64 {
        self.first + self.parcels.len() as u64
    }

    fn range(&self, from: u64, to: u64) -> impl Iterator<Item = &Bytes> {
        self.parcels.range((from - self.first) as usize..(to - self.first) as usize)
    }

    fn release_before(&mut self, number: u64) {
        let count = self.parcels.len().min(number.saturating_sub(self.first) as usize);
        self.bytes -= self.parcels.drain(..count).map(|parcel| parcel.len()).sum::<usize>();
        self.first = self.first.max(number);
    }
}

impl Outbox {
    pub fn new(
        board: Arc<Board>,
        is_transactional: bool,
        retains: bool,
        restored: Undelivered,
    ) -> Self {
        let (first, prepared) = (restored.first, restored.prepared);
        let queue = Mutex::new(Queue { first, written: first, prepared, ..Queue::default() });
        let outbox = Self { board, is_transactional, retains, queue, changed: Condvar::new() };
        outbox.accept(restored.parcels);
        outbox
    }

    fn update<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> T {
        let mut queue = self.queue.lock();
        let result = change(&mut queue);
        let is_full = queue.unwritten_bytes > UNWRITTEN_LIMIT || queue.bytes > 2 * UNSAFE_LIMIT;
        if std::mem::replace(&mut queue.is_full, is_full) != is_full {
            self.board.outbox_became(is_full);
        }
        drop(queue);
        self.changed.notify_all();
        result
    }

    pub fn accept(&self, parcels: Vec<Bytes>) {
        if parcels.is_empty() {
            return;
        }
        let wants_checkpoint = self.update(|queue| {
            let bytes: usize = parcels.iter().map(Bytes::len).sum();
            (queue.bytes, queue.unwritten_bytes) =
                (queue.bytes + bytes, queue.unwritten_bytes + bytes);
            queue.parcels.extend(parcels);
            self.is_transactional
                && self.retains
                && queue.bytes > UNSAFE_LIMIT
                && queue.barriers.is_empty()
        });
        if wants_checkpoint {
            self.board.tell(|agenda| agenda.checkpoint_wanted = true);
        }
    }

    pub fn mark_checkpoint(&self, step: u64, watermark: i64, is_last: bool) {
        self.update(|queue| {
            queue.barriers.push_back(Barrier { step, parcels: queue.end(), watermark, is_last })
        });
    }

    /// Whether a checkpoint has nothing to add for this sink.
    pub fn is_settled(&self) -> bool {
        let queue = self.queue.lock();
        let has_uncommitted =
            queue.published.as_ref().is_some_and(|(_, held)| *held != queue.prepared);
        queue.parcels.is_empty() && !has_uncommitted
    }

    /// Waits a while for a staged writer to reach the checkpoint, which then holds no parcels.
    pub fn has_reached(&self, step: u64, patience: Duration) -> bool {
        self.is_transactional
            || self
                .wait(patience, |queue| queue.passed.as_ref().is_some_and(|(b, _)| b.step == step))
    }

    pub fn has_committed(&self, step: u64, patience: Duration) -> bool {
        self.wait(patience, |queue| queue.committed_step == Some(step))
    }

    fn wait(&self, patience: Duration, is_done: impl Fn(&Queue) -> bool) -> bool {
        let mut queue = self.queue.lock();
        self.changed.wait_while_until(
            &mut queue,
            |queue| !is_done(queue),
            Instant::now() + patience,
        );
        is_done(&queue)
    }

    /// As of the latest checkpoint that was marked, or of now if none was.
    pub fn undelivered(&self) -> Undelivered {
        let queue = self.queue.lock();
        if let (None, Some((barrier, prepared))) = (queue.barriers.back(), &queue.passed) {
            return Undelivered {
                prepared: prepared.clone(),
                first: barrier.parcels,
                parcels: vec![],
            };
        }
        let end = queue.barriers.back().map_or(queue.end(), |barrier| barrier.parcels);
        let parcels = queue.range(queue.first, end).cloned().collect();
        Undelivered { prepared: queue.prepared.clone(), first: queue.first, parcels }
    }

    /// Lets the writer commit what the checkpoint covers.
    pub fn announce_published(&self, step: u64, prepared: Vec<u8>) {
        self.update(|queue| queue.published = Some((step, prepared)));
    }

    pub fn close(&self) {
        self.update(|queue| queue.is_closed = true);
    }

    /// Waits for the writer's next task. `None` when the job is over.
    pub fn next_task(&self) -> Option<Task> {
        let mut queue = self.queue.lock();
        while !queue.is_closed {
            if let Some(task) = self.ready_task(&queue) {
                return Some(task);
            }
            self.changed.wait(&mut queue);
        }
        None
    }

    fn ready_task(&self, queue: &Queue) -> Option<Task> {
        let barrier =
            queue.barriers.front().copied().filter(|barrier| barrier.parcels <= queue.written);
        if self.is_transactional {
            // Rows after a checkpoint belong to the next transaction, so they wait for this one.
            if let Some(barrier) = barrier {
                let is_published =
                    queue.published.as_ref().is_some_and(|(step, _)| *step >= barrier.step);
                return is_published.then_some(Task::CommitTransaction(barrier));
            }
        } else if let Some((step, prepared)) =
            queue.published.as_ref().filter(|(step, _)| queue.committed_step != Some(*step))
        {
            return Some(Task::CommitPrepared(*step, prepared.clone()));
        } else if barrier.is_some() || queue.bytes - queue.unwritten_bytes > UNSAFE_LIMIT {
            return Some(Task::Prepare(barrier));
        }
        queue.range(queue.written, queue.end()).next().cloned().map(Task::Write)
    }

    pub fn wrote(&self, parcel: &Bytes) {
        self.update(|queue| {
            (queue.written, queue.unwritten_bytes) =
                (queue.written + 1, queue.unwritten_bytes - parcel.len());
            if !self.retains {
                queue.release_before(queue.written);
            }
        });
    }

    pub fn prepared(&self, barrier: Option<Barrier>, prepared: Vec<u8>) {
        self.update(|queue| {
            queue.release_before(queue.written);
            if let Some(barrier) = barrier {
                queue.barriers.pop_front();
                queue.passed = Some((barrier, prepared.clone()));
            }
            queue.prepared = prepared;
        });
    }

    pub fn committed(&self, step: u64) {
        self.update(|queue| {
            queue.committed_step = Some(step);
            if self.is_transactional
                && let Some(barrier) = queue.barriers.pop_front()
            {
                queue.release_before(barrier.parcels);
            }
        });
    }

    /// How many parcels are known to be committed, if the rest can be sent again.
    pub fn resend_point(&self) -> Option<u64> {
        let queue = self.queue.lock();
        (self.retains || queue.parcels.len() as u64 == queue.end()).then_some(queue.first)
    }

    /// Goes on from the first parcel that the other system has not committed.
    pub fn resend_from(&self, committed: u64) {
        self.update(|queue| {
            queue.release_before(committed);
            (queue.written, queue.unwritten_bytes) = (queue.first, queue.bytes);
        });
    }
}
