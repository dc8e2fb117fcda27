//! The attempts of each partition, and the order in which their matches come out.

use serde::{Deserialize, Serialize};
use weir_core::{Diagnostic, HeapSize, Result, RowKind, Value};
use weir_plan::Pattern;
use weir_state::{Key, Part, Single, Slot, Sorted, Timeline};

use super::attempt::{Attempt, Proposal, Row, Rules};
use super::memory::{Memory, Rows};
use crate::keyed::Keyed;
use crate::row::RowBuilder;
use crate::{END, Keys, Setup, Step};

weir_state::key_state! {
    /// Empty unless there are attempts, or a timer that was set for them.
    pub struct Partition {
        progress: Single<Progress>,
        /// By the number of their first row.
        attempts: Sorted<u64, Attempt>,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    next_row: u64,
    latest_time: i64,
    /// A partition has one timer at a time, which sets the next.
    has_timer: bool,
}

impl HeapSize for Progress {}

pub struct Partitions {
    pub table: Keyed<Partition>,
    pub timers: Timeline,
    pub out: RowBuilder,
    rules: Rules,
    within: Option<i64>,
    measured: usize,
    /// What the rows since the last [`Self::decide`] propose, and how many for each attempt.
    proposals: Vec<Proposal>,
    proposal_counts: Vec<usize>,
    /// Those rows' partitions and times.
    undecided: Vec<(Slot, i64)>,
    failed: Vec<u64>,
}

impl Partitions {
    pub fn new(pattern: &Pattern, setup: &Setup<'_>) -> Result<Self> {
        let (proposals, proposal_counts, undecided, failed) = Default::default();
        Ok(Self {
            table: Keyed::lasting("partitions", &pattern.partition, setup)?,
            timers: setup.state.timeline("deadlines")?,
            out: RowBuilder::new(&setup.output),
            rules: Rules::new(pattern, setup)?,
            within: pattern.within,
            measured: pattern.measured,
            proposals,
            proposal_counts,
            undecided,
            failed,
        })
    }

    /// Takes rows in order. Those of different partitions are decided on together.
    pub fn take(
        &mut self,
        memory: &Memory,
        batch: &Rows,
        keys: &Keys,
        time_of: impl Fn(usize) -> i64,
        step: &mut Step,
    ) -> Result<()> {
        const MOST_UNDECIDED: usize = 64;
        for (index, key) in keys.iter().enumerate() {
            let starts = self.rules.may_start(batch, index);
            let slot = match starts {
                true => Some(self.table.fetch(key)?),
                false => {
                    self.table.find(key)?.filter(|slot| !self.table.get(*slot).attempts.is_empty())
                }
            };
            let Some(slot) = slot else { continue };
            if self.undecided.len() == MOST_UNDECIDED
                || self.undecided.iter().any(|(other, _)| *other == slot)
            {
                self.decide(memory, step)?;
            }
            let time = time_of(index);
            self.expire(memory, slot, time.saturating_sub(1), None, step)?;
            let Partition { progress, attempts } = self.table.get_mut(slot);
            let progress = progress.get_or_insert_with(Progress::default);
            let row = Row { batch, index, number: progress.next_row };
            (progress.next_row, progress.latest_time) = (row.number + 1, time);
            if starts {
                let deadline = self.within.map_or(END, |within| time.saturating_add(within - 1));
                attempts.get_or_insert_with(&row.number, || Rules::start(memory, deadline));
            }
            for (_, attempt) in attempts.range_mut(..) {
                let before = self.proposals.len();
                self.rules.propose(memory, attempt, row, &mut self.proposals)?;
                self.proposal_counts.push(self.proposals.len() - before);
            }
            self.undecided.push((slot, time));
        }
        self.decide(memory, step)
    }

    fn decide(&mut self, memory: &Memory, step: &mut Step) -> Result<()> {
        self.rules.answer_all()?;
        let (mut proposals, mut counts) =
            (self.proposals.drain(..), self.proposal_counts.drain(..));
        for (slot, _) in &self.undecided {
            let attempts = &mut self.table.get_mut(*slot).attempts;
            for ((start, attempt), count) in attempts.range_mut(..).zip(&mut counts) {
                self.rules.decide(attempt, proposals.by_ref().take(count))?;
                self.failed.extend(
                    (attempt.threads.is_empty() && attempt.found.is_none()).then_some(*start),
                );
            }
            self.failed.drain(..).for_each(|start| _ = attempts.remove(&start));
        }
        drop((proposals, counts));
        for index in 0..self.undecided.len() {
            let (slot, time) = self.undecided[index];
            self.emit_settled(memory, slot, time, step)?;
            self.watch(slot);
        }
        self.undecided.clear();
        Ok(())
    }

    /// Fires the timers up to `through`. Matches that only the end of the input settles get a
    /// time after `passed`, so that they are not late downstream.
    pub fn fire(
        &mut self,
        memory: &Memory,
        through: i64,
        passed: i64,
        step: &mut Step,
    ) -> Result<()> {
        let mut bytes = vec![];
        while let Some(due) = step.next_due(&mut self.timers, through, &mut bytes)? {
            let slot = self.table.fetch(Key::in_group(due.group, &bytes))?;
            let progress = self.table.get_mut(slot).progress.get_or_insert_with(Progress::default);
            progress.has_timer = false;
            let ending =
                (due.time == END).then_some(progress.latest_time.max(passed.saturating_add(1)));
            self.expire(memory, slot, due.time, ending, step)?;
            self.watch(slot);
        }
        Ok(())
    }

    /// Closes the attempts that no row after `through` can join.
    fn expire(
        &mut self,
        memory: &Memory,
        slot: Slot,
        through: i64,
        ending: Option<i64>,
        step: &mut Step,
    ) -> Result<()> {
        while let Some((&start, attempt)) = self.table.get(slot).attempts.first()
            && attempt.deadline <= through
        {
            let time = ending.unwrap_or(attempt.deadline);
            if let Some(attempt) = self.table.get_mut(slot).attempts.get_mut(&start) {
                self.rules.time_out(attempt);
            }
            self.emit_settled(memory, slot, time, step)?;
        }
        Ok(())
    }

    /// A match comes out once no attempt that began before it is open.
    fn emit_settled(
        &mut self,
        memory: &Memory,
        slot: Slot,
        time: i64,
        step: &mut Step,
    ) -> Result<()> {
        let (key, Partition { attempts, .. }) = self.table.entry(slot);
        while attempts.first().is_some_and(|(_, attempt)| attempt.threads.is_empty()) {
            let Some((start, Attempt { found: Some(found), .. })) = attempts.pop_first_if(|_| true)
            else {
                continue;
            };
            let resume = found
                .resume
                .filter(|resume| *resume > start)
                .ok_or_else(|| cannot_skip(found.resume))?;
            while attempts.pop_first_if(|later| *later < resume).is_some() {}
            self.out.encoded(key.bytes);
            for operand in 0..self.measured {
                memory.read(&found.registers, operand, |value| _ = self.out.value(value))?;
            }
            self.out.value(&Value::Int(time)).emit_row(RowKind::Insert, step)?;
        }
        Ok(())
    }

    /// Sets the timer that the attempts need, or forgets the partition.
    fn watch(&mut self, slot: Slot) {
        let (key, partition) = self.table.entry(slot);
        let Some(progress) = partition.progress.get_mut().filter(|progress| !progress.has_timer)
        else {
            return;
        };
        let Some((_, first)) = partition.attempts.first() else { return partition.clear() };
        let holds_match =
            || partition.attempts.range(..).any(|(_, attempt)| attempt.found.is_some());
        if self.within.is_some() || holds_match() {
            self.timers.push(first.deadline, key.group, key.bytes);
            progress.has_timer = true;
        }
    }
}

fn cannot_skip(resume: Option<u64>) -> Diagnostic {
    let cause = if resume.is_some() { "is the match's first row" } else { "has no row in a match" };
    Diagnostic::new(format!("the variable that AFTER MATCH SKIP TO names {cause}"))
        .hint("Skip to a required variable after the first, or use SKIP TO NEXT ROW.")
}
