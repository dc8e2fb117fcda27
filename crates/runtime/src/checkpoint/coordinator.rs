//! When checkpoints are taken, and the order of their stages.

use std::time::{Duration, Instant};

use weir_core::Result;

use super::{Publisher, Snapshot};
use crate::Ending;
use crate::job::Job;
use crate::sink::Outbox;

/// How long a checkpoint waits for a sink before it takes the sink's parcels instead.
const SINK_PATIENCE: Duration = Duration::from_millis(250);
/// The same when the job is being stopped, and again for the commit.
const STOP_PATIENCE: Duration = Duration::from_secs(5);
/// A job with nothing to do still checkpoints this often, for sinks that roll files by the clock.
const QUIET_INTERVAL: Duration = Duration::from_secs(5);

pub struct Coordinator<'a> {
    pub job: &'a Job,
    /// `None` if the job takes no checkpoints. Its sinks then commit once, at the end.
    pub publisher: Option<Publisher>,
}

impl Coordinator<'_> {
    pub fn run(&mut self, commits_when_stopped: bool) -> Result<Ending> {
        let board = &self.job.board;
        let pace = self
            .publisher
            .as_ref()
            .map(|publisher| (publisher.settings.interval, publisher.settings.min_pause));
        // A start such as `latest-offset` must be pinned before a crash can move it.
        let first_wait =
            |(interval, _)| if self.job.plan.is_bounded() { interval } else { Duration::ZERO };
        let mut due = pace.map(|pace| Instant::now() + first_wait(pace));
        let mut previous: Option<(u64, Instant)> = None;
        loop {
            let woken = board.wait_for(due, |agenda| match () {
                _ if agenda.ended_sinks == self.job.outboxes.len() => Some(Some(Ending::Finished)),
                _ if agenda.stop_requested => Some(Some(Ending::Stopped)),
                _ => agenda.checkpoint_wanted.then_some(None),
            })?;
            if let Some(ending) = woken.flatten() {
                if ending == Ending::Stopped && self.publisher.is_none() && !commits_when_stopped {
                    return Ok(ending);
                }
                return Ok(if self.take(Some(ending))? { ending } else { Ending::Stopped });
            }
            let started = Instant::now();
            let is_quiet = previous.is_some_and(|(step, at)| {
                board.opened() == step + 1 && at.elapsed() < QUIET_INTERVAL
            }) && self.job.outboxes.values().all(|outbox| outbox.is_settled());
            if !is_quiet {
                previous = Some((board.opened(), started));
                self.take(None)?;
            }
            due = pace
                .map(|(interval, min_pause)| (started + interval).max(Instant::now() + min_pause));
        }
    }

    /// For the last checkpoint, whether the sinks have committed it.
    fn take(&mut self, ending: Option<Ending>) -> Result<bool> {
        let (board, outboxes) = (&self.job.board, &self.job.outboxes);
        let step = board.schedule_checkpoint(ending.is_some());
        let parts = board.wait_for(None, |agenda| {
            (agenda.snapshots.len() == board.workers())
                .then(|| std::mem::take(&mut agenda.snapshots))
        })?;
        let snapshot = parts.into_iter().flatten().fold(Snapshot::default(), Snapshot::merged);
        let has_reached =
            self.await_sinks(ending, |outbox, patience| outbox.has_reached(step, patience))?;
        let undelivered: Vec<_> =
            outboxes.iter().map(|(node, outbox)| (*node, outbox.undelivered())).collect();

        // Publish before committing. In the other order, a crash between the two would replay
        // input whose output readers have already seen.
        if let Some(publisher) = &mut self.publisher {
            let number = publisher.publish(snapshot, &undelivered)?;
            *board.gauges.checkpoint.lock() = Some((number, Instant::now()));
            board.announce_published(step);
        } else if !has_reached {
            return Ok(false);
        }
        undelivered
            .into_iter()
            .for_each(|(node, held)| outboxes[&node].announce_published(step, held.prepared));
        let has_committed = ending.is_some()
            && has_reached
            && self.await_sinks(ending, |outbox, patience| outbox.has_committed(step, patience))?;
        // Without checkpoints, the input counts as read only once its output is out.
        if has_committed && self.publisher.is_none() && ending == Some(Ending::Finished) {
            board.announce_published(step);
        }
        Ok(has_committed)
    }

    /// At the end of the input a sink has all the time it needs, until the user stops the job.
    fn await_sinks(
        &self,
        ending: Option<Ending>,
        is_done: impl Fn(&Outbox, Duration) -> bool,
    ) -> Result<bool> {
        const GLANCE: Duration = Duration::from_millis(25);
        let mut deadline = ending.is_none().then(|| Instant::now() + SINK_PATIENCE);
        while !self.job.outboxes.values().all(|outbox| is_done(outbox, GLANCE)) {
            let now = Instant::now();
            if self
                .job
                .board
                .wait_for(Some(now), |agenda| agenda.stop_requested.then_some(()))?
                .is_some()
            {
                deadline.get_or_insert(now + STOP_PATIENCE);
            }
            if deadline.is_some_and(|deadline| now >= deadline) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
