//! All that a job's threads share apart from the dataflow: which step is next, which one is a
//! checkpoint, whether rows may be admitted, and whether the job has failed.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, AtomicUsize};
use std::thread::Thread;
use std::time::{Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use weir_core::{Diagnostic, Result};

use crate::checkpoint::Snapshot;
use crate::control::Gauges;

/// More than the steps that can be under way at once.
const STEP_TIMES: usize = 64;
const NO_STEP: u64 = u64::MAX;

pub struct Board {
    workers: Vec<OnceLock<Thread>>,
    agenda: Mutex<Agenda>,
    changed: Condvar,
    /// How many steps some worker has opened. Written under the agenda's lock.
    opened: AtomicU64,
    /// The latest step that is a checkpoint. Written under the agenda's lock.
    checkpoint_step: AtomicU64,
    /// No step may follow `checkpoint_step`.
    closing: AtomicBool,
    step_times: [AtomicI64; STEP_TIMES],
    /// The step of the latest checkpoint that is published.
    published_step: AtomicU64,
    over: AtomicBool,
    full_outboxes: AtomicUsize,
    /// Operators, on all workers, that have work left over.
    pub backlogs: AtomicUsize,
    pub gauges: Gauges,
}

/// What the coordinator waits for.
#[derive(Default)]
pub struct Agenda {
    pub failure: Option<Diagnostic>,
    pub stop_requested: bool,
    /// An outbox is holding much that only a checkpoint lets it drop.
    pub checkpoint_wanted: bool,
    pub ended_sinks: usize,
    pub snapshots: Vec<Snapshot>,
    latest_time: i64,
}

pub fn unix_millis() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

impl Board {
    pub fn new(workers: usize) -> Self {
        Self {
            workers: vec![OnceLock::new(); workers],
            agenda: Mutex::default(),
            changed: Condvar::new(),
            opened: AtomicU64::new(0),
            checkpoint_step: AtomicU64::new(NO_STEP),
            closing: AtomicBool::new(false),
            step_times: std::array::from_fn(|_| AtomicI64::new(0)),
            published_step: AtomicU64::new(NO_STEP),
            over: AtomicBool::new(false),
            full_outboxes: AtomicUsize::new(0),
            backlogs: AtomicUsize::new(0),
            gauges: Gauges::new(workers),
        }
    }

    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    /// Called by each worker on its own thread, before it first looks at the board.
    pub fn enrol(&self, worker: usize) {
        let _agenda = self.agenda.lock();
        self.workers[worker].get_or_init(std::thread::current);
    }

    fn wake_workers(&self) {
        self.workers.iter().filter_map(OnceLock::get).for_each(Thread::unpark);
    }

    pub fn opened(&self) -> u64 {
        self.opened.load(Acquire)
    }

    /// Whether another worker or a checkpoint is waiting for this step.
    pub fn is_awaited(&self, step: u64) -> bool {
        step < self.opened() || self.is_checkpoint(step)
    }

    /// Opens the step, which obliges the other workers to follow. False if the job is closing.
    pub fn open(&self, step: u64) -> bool {
        if step < self.opened() {
            return true;
        }
        let mut agenda = self.agenda.lock();
        if self.is_closed(step) {
            return false;
        }
        if step == self.opened() {
            agenda.latest_time = agenda.latest_time.max(unix_millis());
            self.step_times[step as usize % STEP_TIMES].store(agenda.latest_time, Relaxed);
            self.opened.store(step + 1, Release);
            drop(agenda);
            if self.workers() > 1 {
                self.wake_workers();
            }
        }
        true
    }

    pub fn is_closed(&self, step: u64) -> bool {
        self.closing.load(Acquire) && step > self.checkpoint_step.load(Acquire)
    }

    /// When a step that is under way was opened, in milliseconds since 1970. It never goes back.
    pub fn time_of(&self, step: u64) -> i64 {
        self.step_times[step as usize % STEP_TIMES].load(Relaxed)
    }

    /// Makes the first step that no worker has opened a checkpoint, and gives its number.
    pub fn schedule_checkpoint(&self, last: bool) -> u64 {
        let mut agenda = self.agenda.lock();
        agenda.checkpoint_wanted = false;
        let step = self.opened();
        self.checkpoint_step.store(step, Release);
        self.closing.store(last, Release);
        self.wake_workers();
        step
    }

    pub fn is_checkpoint(&self, step: u64) -> bool {
        self.checkpoint_step.load(Acquire) == step
    }

    pub fn is_last(&self, step: u64) -> bool {
        self.is_closed(step + 1)
    }

    pub fn announce_published(&self, step: u64) {
        self.published_step.store(step, Release);
        self.wake_workers();
    }

    pub fn is_published(&self, step: u64) -> bool {
        self.published_step.load(Acquire) == step
    }

    pub fn outbox_became(&self, full: bool) {
        if full {
            self.full_outboxes.fetch_add(1, Release);
        } else {
            self.full_outboxes.fetch_sub(1, Release);
            self.wake_workers();
        }
    }

    pub fn has_full_outbox(&self) -> bool {
        self.full_outboxes.load(Acquire) > 0
    }

    /// Changes the agenda and wakes the coordinator.
    pub fn tell(&self, change: impl FnOnce(&mut Agenda)) {
        change(&mut self.agenda.lock());
        self.changed.notify_all();
    }

    /// Waits until `ready` gives something, the deadline passes, or the job fails.
    pub fn wait_for<T>(
        &self,
        deadline: Option<Instant>,
        mut ready: impl FnMut(&mut Agenda) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut agenda = self.agenda.lock();
        loop {
            if let Some(failure) = &agenda.failure {
                return Err(failure.clone());
            } else if let Some(found) = ready(&mut agenda) {
                return Ok(Some(found));
            }
            match deadline {
                Some(deadline) if Instant::now() >= deadline => return Ok(None),
                Some(deadline) => _ = self.changed.wait_until(&mut agenda, deadline),
                None => self.changed.wait(&mut agenda),
            }
        }
    }

    /// The first failure is the job's; later ones are mostly its echoes.
    pub fn fail(&self, failure: Diagnostic) {
        self.tell(|agenda| _ = agenda.failure.get_or_insert(failure));
        self.dismiss_workers();
    }

    pub fn dismiss_workers(&self) {
        let _agenda = self.agenda.lock();
        self.over.store(true, Release);
        self.wake_workers();
    }

    pub fn is_over(&self) -> bool {
        self.over.load(Acquire)
    }

    /// Runs one thread's work. An error or a panic fails the job, rather than leaving the other
    /// threads waiting for this one.
    pub fn guard(&self, work: impl FnOnce() -> Result<()>) {
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
            Ok(Ok(())) => {}
            Ok(Err(failure)) => self.fail(failure),
            Err(_) => self.fail(Diagnostic::internal("a thread of the job panicked")),
        }
    }
}
