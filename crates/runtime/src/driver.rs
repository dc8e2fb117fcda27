//! The one driver of every stateful operator: watermarks, budgets, late rows and checkpoints.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::UInt32Array;
use weir_core::{Changes, Field, Result};
use weir_operators::{END, Keys, Operator, START, Step};
use weir_plan::NodeId;
use weir_state::checkpoint::OperatorCheckpoint;

use crate::message::{Body, Mark, Message, Tag};
use crate::worker::Local;

/// Timers that an operator may fire in a step without input: a few milliseconds' worth.
const TIMERS_PER_STEP: usize = 8192;
const TIMERS_PER_ROW: usize = 4;

/// The latest mark of every copy of every node that feeds an operator.
pub struct Marks {
    expected: usize,
    latest: BTreeMap<(NodeId, usize), Mark>,
    pub combined: Mark,
}

impl Marks {
    pub fn new(expected: usize, watermark: i64) -> Self {
        Self {
            expected,
            latest: BTreeMap::new(),
            combined: Mark { watermark, idle: false, behind: false },
        }
    }

    pub fn note(&mut self, tag: Tag, mark: Mark) {
        self.latest.insert((tag.node, tag.worker), mark);
    }

    pub fn combine(&mut self) -> Mark {
        self.combined.behind = self.latest.values().any(|mark| mark.behind);
        if self.latest.len() == self.expected {
            let unended = || self.latest.values().filter(|mark| mark.watermark != END);
            let awaited = unended().filter(|mark| !mark.idle).map(|mark| mark.watermark).min();
            let furthest = unended().map(|mark| mark.watermark).max();
            self.combined.idle = awaited.is_none() && furthest.is_some();
            self.combined.watermark =
                self.combined.watermark.max(awaited.or(furthest).unwrap_or(END));
        }
        self.combined
    }
}

pub struct Driver {
    pub node: NodeId,
    pub state_id: String,
    pub description: String,
    pub input_fields: Vec<Vec<Field>>,
    pub operator: Box<dyn Operator>,
    pub marks: Marks,
    pub local: Rc<Local>,
    pub progress: Progress,
}

pub struct Progress {
    clock: i64,
    backlog: bool,
    sent: Option<Mark>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { clock: START, backlog: false, sent: None }
    }
}

impl Driver {
    pub fn run_step(
        &mut self,
        number: u64,
        inputs: Vec<Vec<Message>>,
        out: &mut Vec<Message>,
    ) -> Result<()> {
        let board = &self.local.job.board;
        let now = board.time_of(number);
        let mut step = Step::new(now, self.marks.combined.watermark, self.progress.clock, 0);
        let mut rows = 0;
        // The right side of a join is mostly the one looked up, so an outer join pads less this way.
        for (input, messages) in inputs.into_iter().enumerate().rev() {
            let mut batches = vec![];
            for Message { tag, body, .. } in messages {
                match body {
                    Body::Rows(batch) => batches.push(batch.0),
                    Body::Mark(mark) => self.marks.note(tag, mark),
                    _ => {}
                }
            }
            for batch in coalesce(batches)? {
                rows += batch.len();
                self.operator.on_batch(input, batch, &mut step)?;
            }
        }

        let input = self.marks.combine();
        if input.watermark == END {
            self.progress.clock = END;
        } else if !input.behind {
            self.progress.clock = now - 1;
        }
        (step.watermark, step.clock) = (input.watermark, self.progress.clock);
        step.budget =
            rows * TIMERS_PER_ROW + if board.has_full_outbox() { 0 } else { TIMERS_PER_STEP };
        self.operator.advance(&mut step)?;
        self.operator.stores().into_iter().try_for_each(|store| store.settle())?;
        if board.is_checkpoint(number) && self.local.job.is_checkpointed {
            self.snapshot()?;
        }
        self.conclude(step, input, out)
    }

    fn snapshot(&mut self) -> Result<()> {
        let (mut snapshot, mut entries) = (self.local.snapshot.borrow_mut(), 0);
        for store in self.operator.stores() {
            snapshot.changes.push(store.take_changes()?);
            entries += store.count();
        }
        let (description, watermark) = (self.description.clone(), self.marks.combined.watermark);
        snapshot
            .operators
            .insert(self.state_id.clone(), OperatorCheckpoint { description, watermark, entries });
        Ok(())
    }

    fn conclude(&mut self, step: Step, input: Mark, out: &mut Vec<Message>) -> Result<()> {
        let (local, progress) = (&self.local, &mut self.progress);
        let board = &local.job.board;
        for (input, late) in &step.late {
            local.job.rejected.late(
                &self.description,
                &self.input_fields[*input],
                late,
                step.watermark,
            )?;
        }
        if step.ignored_retractions > 0 {
            board.gauges.ignored_retractions.fetch_add(step.ignored_retractions, Relaxed);
        }
        match (std::mem::replace(&mut progress.backlog, step.backlog), step.backlog) {
            (false, true) => _ = board.backlogs.fetch_add(1, Relaxed),
            (true, false) => _ = board.backlogs.fetch_sub(1, Relaxed),
            _ => {}
        }
        local.wake_times.borrow_mut()[self.node] = if step.backlog { START } else { step.wake_at };

        let tag = |serial| Tag { node: self.node, worker: local.worker, serial };
        out.extend(
            step.output
                .into_iter()
                .enumerate()
                .map(|(serial, batch)| Message::rows(tag(serial), batch)),
        );
        let reached = if step.backlog { START } else { step.watermark.min(step.watermark_limit) };
        let mark = Mark {
            watermark: reached.max(progress.sent.map_or(START, |sent| sent.watermark)),
            idle: input.idle && !step.backlog,
            behind: input.behind || step.backlog,
        };
        if progress.sent.replace(mark) != Some(mark) {
            out.push(Message::new(tag(usize::MAX), Body::Mark(mark)));
        }
        Ok(())
    }
}

/// Joins neighbouring small batches, each of which costs about as much as a hundred rows.
fn coalesce(batches: Vec<Changes>) -> Result<Vec<Changes>> {
    const SMALL: usize = 64;
    batches.chunk_by(|a, b| a.len() < SMALL && b.len() < SMALL).map(Changes::concat).collect()
}

/// Addresses rows to the workers that own their keys, and marks to all.
pub fn route(
    message: Message,
    key: &[usize],
    workers: usize,
    out: &mut Vec<Message>,
) -> Result<()> {
    let Body::Rows(batch) = &message.body else {
        out.extend(message.copies_for_all(workers));
        return Ok(());
    };
    let mut shares: Vec<Vec<u32>> =
        (0..workers).map(|_| Vec::with_capacity(batch.0.len() / workers * 5 / 4)).collect();
    for (row, key) in Keys::new(&batch.0, key).iter().enumerate() {
        shares[key.group.worker(workers)].push(row as u32);
    }
    for (to, rows) in shares.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
        let share = if rows.len() == batch.0.len() {
            batch.0.clone()
        } else {
            batch.0.take(&UInt32Array::from(rows))?
        };
        out.push(Message { to, ..Message::rows(message.tag, share) });
    }
    Ok(())
}
