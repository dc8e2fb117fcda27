//! A worker's loop: deciding when to open a step, and what to admit into it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use timely::dataflow::ProbeHandle;
use timely::worker::Worker;
use weir_core::Result;
use weir_operators::END;
use weir_state::{Backend, WorkerState};

use crate::board::{Board, unix_millis};
use crate::checkpoint::Snapshot;
use crate::dataflow;
use crate::huge_pages::{WORTHWHILE_BYTES, allow_huge_pages};
use crate::job::Job;
use crate::source::Feed;

/// A step costs tens of microseconds, so light traffic is gathered for this long.
const STEP_PACE: Duration = Duration::from_millis(1);
/// Enough to even out the workers' differences from step to step.
const STEPS_AHEAD: u64 = 6;
const ROWS_PER_STEP: usize = 4096;
/// While operators work off a backlog, live traffic still flows but a bulk read gives way.
const ROWS_PER_STEP_IN_BACKLOG: usize = 256;
/// A backlog that outlasts this many steps is being fed as fast as it drains.
const PATIENCE_WITH_BACKLOG: u64 = 1024;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// What one worker's operators share.
pub struct Local {
    pub job: Arc<Job>,
    pub worker: usize,
    /// This worker's part of the checkpoint that is being taken.
    pub snapshot: RefCell<Snapshot>,
    /// By node, when it next needs a step, in milliseconds since 1970.
    pub wake_times: RefCell<Vec<i64>>,
}

pub fn run(worker: &mut Worker, job: Arc<Job>, state: WorkerState) -> Result<()> {
    let (board, index) = (job.board.clone(), worker.index());
    board.enrol(index);
    let wake_times = RefCell::new(vec![END; job.plan.nodes.len()]);
    let local = Rc::new(Local { job, worker: index, snapshot: RefCell::default(), wake_times });
    let (probe, state) = (ProbeHandle::new(), Backend::new(state));
    let feeds = worker.dataflow(|scope| dataflow::build(scope, &local, &state, &probe))?;
    let mut admission = Admission {
        steps_ahead: if board.workers() == 1 { 1 } else { STEPS_AHEAD },
        board,
        local,
        feeds,
        probe,
        next_step: 0,
        last_opened: Instant::now(),
        steps_in_backlog: 0,
        unfinished_checkpoint: None,
        unpublished_checkpoint: None,
        progress_due: None,
        small_state: Some(state),
    };
    // Dropping the inlets of a worker that has failed must not look like the end of its input.
    admission.run(worker).inspect_err(|failure| admission.board.fail(failure.clone()))
}

struct Admission {
    board: Arc<Board>,
    local: Rc<Local>,
    feeds: Vec<Feed>,
    probe: ProbeHandle<u64>,
    steps_ahead: u64,
    next_step: u64,
    last_opened: Instant,
    steps_in_backlog: u64,
    unfinished_checkpoint: Option<u64>,
    unpublished_checkpoint: Option<u64>,
    progress_due: Option<Instant>,
    /// The worker's state, until it is large enough for huge pages.
    small_state: Option<Backend>,
}

impl Admission {
    fn run(&mut self, worker: &mut Worker) -> Result<()> {
        loop {
            let is_over = self.board.is_over();
            self.follow_checkpoint()?;
            if is_over {
                return Ok(());
            }
            let next_look = self.open_steps()?;
            let deadline = next_look.into_iter().chain(self.report_progress()).min();
            worker.step_or_park(deadline.map(|at| at.saturating_duration_since(Instant::now())));
        }
    }

    fn follow_checkpoint(&mut self) -> Result<()> {
        if self.unpublished_checkpoint.take_if(|step| self.board.is_published(*step)).is_some() {
            self.feeds.iter_mut().try_for_each(Feed::checkpointed)?;
        }
        if let Some(step) = self.unfinished_checkpoint.take_if(|step| !self.probe.less_equal(step))
        {
            self.unpublished_checkpoint = Some(step);
            self.board.tell(|agenda| agenda.snapshots.push(self.local.snapshot.take()));
        }
        Ok(())
    }

    /// Opens all the steps that are called for, and says when to look again unless woken.
    fn open_steps(&mut self) -> Result<Option<Instant>> {
        loop {
            let step = self.next_step;
            let is_too_far_ahead =
                step.checked_sub(self.steps_ahead).is_some_and(|old| self.probe.less_equal(&old));
            if is_too_far_ahead || self.board.is_closed(step) {
                return Ok(None);
            }
            let (now, is_blocked) = (Instant::now(), self.board.has_full_outbox());
            let is_awaited = step == 0 || self.board.is_awaited(step);
            let operators_due = self.operators_due(now);
            if !is_awaited {
                let paced = self.last_opened + STEP_PACE;
                let due = self
                    .feeds
                    .iter()
                    .filter_map(|feed| feed.due(now, paced))
                    .chain(operators_due)
                    .min();
                if is_blocked || due.is_none_or(|due| due > now) {
                    return Ok(due.filter(|_| !is_blocked));
                }
            }
            // Readers announce their splits in the first step, so that one must poll them.
            let quota = if is_blocked && step > 0 { 0 } else { self.quota(step) };
            let mut has_news = quota == 0 || operators_due.is_some_and(|due| due <= now);
            for feed in self.feeds.iter_mut().filter(|_| quota > 0) {
                has_news |= feed.poll(quota, now)?;
            }
            if !is_awaited && !has_news {
                continue;
            }
            // What was polled for a step that never opens is in no checkpoint's positions.
            if !self.board.open(step) {
                return Ok(None);
            }
            self.close_step(step, now)?;
        }
    }

    fn close_step(&mut self, step: u64, now: Instant) -> Result<()> {
        if self.board.is_checkpoint(step) {
            // The last checkpoint was published before this one was scheduled.
            self.follow_checkpoint()?;
            self.unfinished_checkpoint = Some(step);
            self.feeds
                .iter_mut()
                .for_each(|feed| feed.snapshot(&mut self.local.snapshot.borrow_mut()));
        }
        self.feeds.iter_mut().for_each(|feed| feed.close_step(step));
        (self.next_step, self.last_opened) = (step + 1, now);
        self.steps_in_backlog =
            if self.board.backlogs.load(Relaxed) > 0 { self.steps_in_backlog + 1 } else { 0 };
        self.progress_due.get_or_insert(now + PROGRESS_INTERVAL);
        if self.small_state.take_if(|state| state.memory() > WORTHWHILE_BYTES).is_some() {
            allow_huge_pages(true);
        }
        Ok(())
    }

    /// Operators say anew in each step when they need the next, so steps under way count first.
    fn operators_due(&self, now: Instant) -> Option<Instant> {
        let wake_at =
            self.local.wake_times.borrow().iter().copied().min().filter(|at| *at != END)?;
        let is_under_way =
            self.next_step.checked_sub(1).is_some_and(|last| self.probe.less_equal(&last));
        let wait = u64::try_from(wake_at.saturating_sub(unix_millis())).unwrap_or(0);
        // Waking hourly at least keeps the sum in range.
        (!is_under_way).then(|| now + Duration::from_millis(wait.min(3_600_000)))
    }

    fn quota(&self, step: u64) -> usize {
        match self.steps_in_backlog {
            0 => ROWS_PER_STEP,
            steps if steps < PATIENCE_WITH_BACKLOG || step.is_multiple_of(64) => {
                ROWS_PER_STEP_IN_BACKLOG
            }
            _ => 0,
        }
    }

    fn report_progress(&mut self) -> Option<Instant> {
        if self.progress_due.take_if(|due| *due <= Instant::now()).is_some() {
            let progress = self.feeds.iter().map(Feed::progress).collect();
            self.board.gauges.progress.lock()[self.local.worker] = progress;
        }
        self.progress_due
    }
}
