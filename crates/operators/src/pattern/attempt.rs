//! Follows every way through the pattern from one starting row, a row at a time.

use serde::{Deserialize, Serialize};
use weir_core::{Diagnostic, HeapSize, Result};
use weir_plan::{Pattern, Skip};

use super::automaton::{Automaton, Move, MoveKind};
use super::condition::Condition;
use super::memory::{Memory, Register, Rows};
use crate::Setup;

/// The ways that one attempt may follow at once.
const MOST_THREADS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Attempt {
    /// The last time that a row of it may have.
    pub deadline: i64,
    /// The ways that are still open, in order of preference. All are preferred to `found`.
    pub threads: Vec<Thread>,
    pub found: Option<Thread>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Thread {
    place: usize,
    /// The number of the row at which the search would go on, if the rows so far tell.
    pub resume: Option<u64>,
    pub registers: Vec<Register>,
}

impl HeapSize for Thread {
    fn heap_size(&self) -> usize {
        self.registers.heap_size()
    }
}

impl HeapSize for Attempt {
    fn heap_size(&self) -> usize {
        self.threads.heap_size() + self.found.heap_size()
    }
}

/// One row of a partition.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub batch: &'a Rows<'a>,
    pub index: usize,
    /// Its number within the partition.
    pub number: u64,
}

/// A move that a thread can make, unless the answer to its question says otherwise.
pub struct Proposal {
    /// Proposals of the same origin come from one thread.
    origin: usize,
    step: Move,
    question: Option<usize>,
    thread: Thread,
}

pub struct Rules {
    automaton: Automaton,
    skip: Skip,
    locals: Vec<Option<usize>>,
    conditions: Vec<Option<Condition>>,
    /// The operands that any condition reads.
    deciding: Vec<usize>,
}

impl Rules {
    pub fn new(pattern: &Pattern, setup: &Setup<'_>) -> Result<Self> {
        let input = &setup.inputs[0].types;
        let types: Vec<_> =
            pattern.operands.iter().map(|it| it.ty(|column| input[column].clone())).collect();
        let conditions = pattern.variables.iter().map(|variable| {
            variable
                .contextual
                .as_ref()
                .map(|expr| Condition::new(expr, &types, setup.context))
                .transpose()
        });
        let conditions: Vec<_> = conditions.collect::<Result<_>>()?;
        Ok(Self {
            automaton: Automaton::new(pattern),
            skip: pattern.skip,
            locals: pattern.variables.iter().map(|variable| variable.local).collect(),
            deciding: conditions.iter().flatten().flat_map(|it| it.operands.clone()).collect(),
            conditions,
        })
    }

    #[inline]
    fn fits(&self, variable: usize, batch: &Rows, index: usize) -> bool {
        self.locals[variable].is_none_or(|column| batch.columns[column].is_true(index))
    }

    /// FALSE for most rows, which then cost nothing more unless their partition has an attempt.
    #[inline]
    pub fn may_start(&self, batch: &Rows, index: usize) -> bool {
        self.automaton.places[0].moves.iter().any(|step| self.fits(step.variable, batch, index))
    }

    pub fn start(memory: &Memory, deadline: i64) -> Attempt {
        let thread = Thread { place: 0, resume: None, registers: memory.blank() };
        Attempt { deadline, threads: vec![thread], found: None }
    }

    /// Turns the attempt's threads into proposals for the row.
    pub fn propose(
        &mut self,
        memory: &Memory,
        attempt: &mut Attempt,
        row: Row,
        out: &mut Vec<Proposal>,
    ) -> Result<()> {
        for (origin, mut source) in attempt.threads.drain(..).enumerate() {
            let moves = &self.automaton.places[source.place].moves;
            let is_possible = |step: &Move| {
                step.kind == MoveKind::Pass || self.fits(step.variable, row.batch, row.index)
            };
            let Some(last) = moves.iter().rposition(is_possible) else { continue };
            for (index, &step) in moves[..=last].iter().enumerate() {
                let (fits, passes) =
                    (self.fits(step.variable, row.batch, row.index), step.kind == MoveKind::Pass);
                let condition = self.conditions[step.variable].as_mut().filter(|_| fits);
                if fits == passes && condition.is_none() {
                    continue;
                }
                let registers = if index == last {
                    std::mem::take(&mut source.registers)
                } else {
                    source.registers.clone()
                };
                let mut thread = Thread { place: step.to, resume: source.resume, registers };
                // A row that goes by is shown to the condition, but does not join the match.
                let mut shown = (passes && fits).then(|| thread.registers.clone());
                let registers = shown.as_mut().unwrap_or(&mut thread.registers);
                if fits {
                    memory.record(registers, step.variable, row.batch, row.index);
                }
                let question =
                    condition.map(|condition| condition.ask(memory, registers)).transpose()?;
                if !passes {
                    thread.resume = resume(self.skip, thread.resume, step.variable, row.number);
                }
                out.push(Proposal { origin, step, question, thread });
            }
        }
        Ok(())
    }

    pub fn answer_all(&mut self) -> Result<()> {
        self.conditions.iter_mut().flatten().try_for_each(Condition::answer_all)
    }

    /// Makes threads of the proposals that hold.
    pub fn decide(
        &self,
        attempt: &mut Attempt,
        proposals: impl Iterator<Item = Proposal>,
    ) -> Result<()> {
        let (mut seized_by, mut ended) = (None, false);
        for Proposal { origin, step, question, thread } in proposals {
            let answer =
                question.zip(self.conditions[step.variable].as_ref()).map(|(it, by)| by.holds(it));
            if ended || seized_by == Some(origin) || answer == Some(step.kind == MoveKind::Pass) {
                continue;
            }
            seized_by = (step.kind == MoveKind::Seize).then_some(origin);
            let place = &self.automaton.places[thread.place];
            ended = place.ends;
            if ended && self.automaton.first_to_end_wins {
                attempt.threads.clear();
            }
            if ended && (self.automaton.first_to_end_wins || place.moves.is_empty()) {
                attempt.found = Some(thread);
                continue;
            } else if ended {
                attempt.found = Some(thread.clone());
            }
            if !attempt.threads.iter().any(|preferred| self.have_one_future(preferred, &thread)) {
                attempt.threads.push(thread);
            }
        }
        if attempt.threads.len() > MOST_THREADS {
            return Err(Diagnostic::new(format!(
                "a pattern can match the same rows in over {MOST_THREADS} ways"
            ))
            .hint("Define its variables so that fewer of them fit the same row."));
        }
        Ok(())
    }

    fn have_one_future(&self, a: &Thread, b: &Thread) -> bool {
        a.place == b.place
            && self.deciding.iter().all(|operand| a.registers[*operand] == b.registers[*operand])
    }

    /// Closes the attempt because no more rows can join it.
    pub fn time_out(&self, attempt: &mut Attempt) {
        let survivor = attempt
            .threads
            .drain(..)
            .find(|thread| self.automaton.places[thread.place].ends_in_time);
        attempt.found = survivor.or(attempt.found.take());
    }
}

fn resume(skip: Skip, so_far: Option<u64>, variable: usize, row: u64) -> Option<u64> {
    match skip {
        Skip::PastLastRow => Some(row + 1),
        Skip::ToNextRow => so_far.or(Some(row + 1)),
        Skip::ToFirst(target) if target == variable => so_far.or(Some(row)),
        Skip::ToLast(target) if target == variable => Some(row),
        _ => so_far,
    }
}
