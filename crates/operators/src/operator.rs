//! The contract between operators and their driver.

use arrow::array::BooleanArray;
use weir_core::{Changes, Result};
use weir_state::{Due, Store, Timeline};

use crate::Keys;

/// The watermark before any other.
pub const START: i64 = i64::MIN;
/// The watermark once the input has ended.
pub const END: i64 = i64::MAX;

/// Puts off a timer that only frees state, by a small part of that state's `lifetime`. Timers
/// that share a time are much cheaper than those that do not.
pub fn lazily(time: i64, lifetime: i64) -> i64 {
    time | ((1 << (lifetime / 32).max(1).ilog2()) - 1)
}

/// An operator without state. It runs wherever its input is.
pub trait Transform {
    /// Reads the step's times and emits into it.
    fn apply(&mut self, batch: Changes, step: &mut Step) -> Result<()>;
}

/// An operator with state, which sees all the rows of its keys in order.
///
/// In each step the driver gives it the step's batches, moves the watermarks, calls `advance`,
/// and settles its stores. Between steps it must hold nothing outside those.
pub trait Operator {
    /// The columns by which an input's rows are shared among workers. With none, one takes all.
    fn key(&self, input: usize) -> Vec<usize>;

    fn on_batch(&mut self, input: usize, batch: Changes, step: &mut Step) -> Result<()>;

    /// Emits what the step's batches and the passing of time call for.
    fn advance(&mut self, step: &mut Step) -> Result<()>;

    fn stores(&mut self) -> Vec<&mut dyn Store>;
}

/// One step of one operator on one worker.
pub struct Step {
    /// When the step began, in milliseconds since 1970. The same for every operator.
    pub now: i64,
    /// No more rows are expected with an event time up to and including this.
    pub watermark: i64,
    /// The same for processing time.
    pub clock: i64,
    /// How many more timers may fire. What is left over fires in later steps.
    pub budget: usize,

    pub output: Vec<Changes>,
    /// Rows that came too late to count, by input.
    pub late: Vec<(usize, Changes)>,
    /// Retractions of rows that the state no longer has.
    pub ignored_retractions: u64,
    /// Work is left over. The output's watermarks stand still meanwhile.
    pub backlog: bool,
    /// The output watermark may not pass this.
    pub watermark_limit: i64,
    /// When the next processing-time timer is due.
    pub wake_at: i64,
}

impl Step {
    pub fn new(now: i64, watermark: i64, clock: i64, budget: usize) -> Self {
        Self {
            now,
            watermark,
            clock,
            budget,
            output: vec![],
            late: vec![],
            ignored_retractions: 0,
            backlog: false,
            watermark_limit: END,
            wake_at: END,
        }
    }

    pub fn emit(&mut self, batch: Changes) {
        if !batch.is_empty() {
            self.output.push(batch);
        }
    }

    /// Takes the next timer whose time is at most `through`, if the budget allows.
    #[inline]
    pub fn next_due(
        &mut self,
        timers: &mut Timeline,
        through: i64,
        payload: &mut Vec<u8>,
    ) -> Result<Option<Due>> {
        if self.budget == 0 {
            self.backlog |= timers.earliest().is_some_and(|time| time <= through);
            return Ok(None);
        }
        let due = timers.pop(through, payload)?;
        self.budget -= usize::from(due.is_some());
        Ok(due)
    }

    /// Takes the next few timers whose payloads are keys, so that those can be fetched together.
    pub fn next_due_keys(&mut self, timers: &mut Timeline, through: i64) -> Result<Option<Keys>> {
        const BATCH: usize = 512;
        let (mut keys, mut payload, mut count) = (Keys::default(), vec![], 0);
        while count < BATCH
            && let Some(due) = self.next_due(timers, through, &mut payload)?
        {
            keys.push(due.group, |bytes| bytes.extend_from_slice(&payload));
            count += 1;
        }
        Ok((count > 0).then_some(keys))
    }

    /// Asks for a step once processing time has passed the earliest of these timers.
    pub fn wake_for(&mut self, timers: &Timeline) {
        self.wake_after(timers.earliest().unwrap_or(END));
    }

    pub fn wake_after(&mut self, time: i64) {
        self.wake_at = self.wake_at.min(time.saturating_add(1));
    }

    /// Says that the output may yet hold rows with event times after `time`.
    pub fn limit_watermark(&mut self, time: i64) {
        if self.watermark != END {
            self.watermark_limit = self.watermark_limit.min(time);
        }
    }

    /// Reports the rows that `is_late` picks, and gives the others.
    pub fn drop_late(
        &mut self,
        input: usize,
        batch: Changes,
        is_late: impl Fn(usize) -> bool,
    ) -> Result<Changes> {
        if !(0..batch.len()).any(&is_late) {
            return Ok(batch);
        }
        let late: BooleanArray = (0..batch.len()).map(is_late).collect();
        self.late.push((input, batch.filter(&late)?));
        batch.filter(&arrow::compute::not(&late)?)
    }
}
