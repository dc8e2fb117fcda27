//! Watching and stopping jobs from another thread.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use parking_lot::Mutex;
use weir_core::connector::ReadProgress;
use weir_operators::{END, START};
use weir_plan::NodeId;

use crate::board::Board;

/// A handle on whichever job is running under it.
#[derive(Default)]
pub struct Control {
    stop_requested: AtomicBool,
    running: Mutex<Option<Arc<Board>>>,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub rows_read: u64,
    /// How much of a bounded input has been read, from 0 to 1.
    pub fraction_read: Option<f64>,
    /// Records that the sources have yet to read.
    pub lag: Option<u64>,
    /// The least of the sources', in milliseconds since 1970.
    pub watermark: Option<i64>,
    /// The number of the latest checkpoint, and when it was published.
    pub checkpoint: Option<(u64, Instant)>,
    pub rejected_rows: u64,
}

impl Control {
    /// Makes the job take a checkpoint, if it takes any, and end. So will any later one.
    pub fn stop(&self) {
        self.stop_requested.store(true, Relaxed);
        if let Some(board) = &*self.running.lock() {
            board.tell(|agenda| agenda.stop_requested = true);
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stop_requested.load(Relaxed)
    }

    /// `None` between jobs.
    pub fn status(&self) -> Option<Status> {
        self.running.lock().as_ref().map(|board| board.gauges.status())
    }

    pub(crate) fn attach(&self, board: Option<Arc<Board>>) {
        *self.running.lock() = board;
        if self.is_stopped() {
            self.stop();
        }
    }
}

pub(crate) struct Gauges {
    pub rows_read: AtomicU64,
    pub rejected_rows: AtomicU64,
    pub ignored_retractions: AtomicU64,
    /// Of each worker's readers.
    pub progress: Mutex<Vec<Vec<ReadProgress>>>,
    pub watermarks: Mutex<BTreeMap<NodeId, i64>>,
    pub checkpoint: Mutex<Option<(u64, Instant)>>,
}

impl Gauges {
    pub fn new(workers: usize) -> Self {
        Self {
            rows_read: AtomicU64::new(0),
            rejected_rows: AtomicU64::new(0),
            ignored_retractions: AtomicU64::new(0),
            progress: Mutex::new(vec![vec![]; workers]),
            watermarks: Mutex::default(),
            checkpoint: Mutex::default(),
        }
    }

    fn status(&self) -> Status {
        let progress = self.progress.lock().concat();
        let bounded = progress.iter().filter_map(|reader| reader.done_of_total);
        let (done, total) =
            bounded.fold((0.0, 0.0), |(a, b), (done, total)| (a + done as f64, b + total as f64));
        Status {
            rows_read: self.rows_read.load(Relaxed),
            fraction_read: (total > 0.0).then(|| done / total),
            lag: progress.iter().filter_map(|reader| reader.lag).reduce(u64::saturating_add),
            watermark: self
                .watermarks
                .lock()
                .values()
                .copied()
                .min()
                .filter(|w| ![START, END].contains(w))
                .map(|w| w + 1),
            checkpoint: *self.checkpoint.lock(),
            rejected_rows: self.rejected_rows.load(Relaxed),
        }
    }
}
