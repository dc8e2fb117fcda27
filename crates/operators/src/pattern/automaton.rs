//! A pattern as the places that a match can be in, and the moves between them.

use weir_plan::{Pattern, Shape};

pub struct Automaton {
    /// A match is in the first before it has any row.
    pub places: Vec<Place>,
    /// Flink's rule, for the patterns that it takes: the first way through the pattern to end is
    /// the match. Otherwise it is the way that the pattern prefers, as in standard SQL.
    pub first_to_end_wins: bool,
}

#[derive(Default)]
pub struct Place {
    /// In order of preference.
    pub moves: Vec<Move>,
    /// The match may end here, should all of its moves fail.
    pub ends: bool,
    /// The match ends here if its time runs out.
    pub ends_in_time: bool,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub variable: usize,
    pub to: usize,
    pub kind: MoveKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MoveKind {
    Take,
    /// Takes the row, and keeps the later moves from it. Flink's greedy variables never give back.
    Seize,
    /// Lets a row go by that is not of the variable.
    Pass,
}

/// A step of the program that the shape compiles to. Each names the steps that may follow.
enum Step {
    Row { variable: usize, kind: MoveKind, next: usize },
    Either(Vec<usize>),
    End,
}

struct Compiler {
    steps: Vec<Step>,
    as_flink: bool,
}

impl Automaton {
    pub fn new(pattern: &Pattern) -> Self {
        let as_flink = pattern.absent.is_none() && flink_takes(&pattern.shape);
        let last = match pattern.absent {
            Some(variable) => Step::Row { variable, kind: MoveKind::Pass, next: 0 },
            None => Step::End,
        };
        let mut compiler = Compiler { steps: vec![last], as_flink };
        let start = compiler.compile(&pattern.shape, 0, MoveKind::Take);
        // After a row that step n took, a match is in place n + 1.
        let after = compiler.steps.iter().map(|step| match step {
            Step::Row { next, .. } => compiler.place(*next),
            _ => Place::default(),
        });
        Self {
            places: [compiler.place(start)].into_iter().chain(after).collect(),
            first_to_end_wins: as_flink,
        }
    }
}

/// Whether it is a plain sequence of variables, in which a required variable follows each greedy
/// repetition directly, and every greedy choice sooner or later.
pub fn flink_takes(shape: &Shape) -> bool {
    let parts =
        if let Shape::Sequence(parts) = shape { parts } else { std::slice::from_ref(shape) };
    let is_required = |part: &Shape| !part.can_be_empty();
    parts.iter().enumerate().all(|(position, part)| match part {
        Shape::Variable(_) => true,
        Shape::Repeat { shape, least, most, greedy } if matches!(**shape, Shape::Variable(_)) => {
            let later = &parts[position + 1..];
            match (least, most) {
                (0, Some(1)) => *greedy && later.iter().any(is_required),
                _ => !greedy || *most == Some(*least) || later.first().is_some_and(is_required),
            }
        }
        _ => false,
    })
}

impl Compiler {
    fn add(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// Gives the step that starts `shape`, which `next` follows.
    fn compile(&mut self, shape: &Shape, next: usize, kind: MoveKind) -> usize {
        match *shape {
            Shape::Variable(variable) => self.add(Step::Row { variable, kind, next }),
            Shape::Sequence(ref parts) => {
                parts.iter().rfold(next, |next, part| self.compile(part, next, kind))
            }
            Shape::Alternatives(ref parts) => {
                let starts = parts.iter().map(|part| self.compile(part, next, kind)).collect();
                self.add(Step::Either(starts))
            }
            Shape::Repeat { ref shape, least, most, greedy } => {
                let seizes = self.as_flink && greedy && (least, most) != (0, Some(1));
                let optional = if seizes { MoveKind::Seize } else { kind };
                let again_first = greedy || self.as_flink;
                let choice = |again| {
                    Step::Either(if again_first { vec![again, next] } else { vec![next, again] })
                };
                let rest = match most {
                    Some(most) => (least..most).fold(next, |rest, _| {
                        let again = self.compile(shape, rest, optional);
                        self.add(choice(again))
                    }),
                    None => {
                        let turn = self.add(Step::End);
                        self.steps[turn] = choice(self.compile(shape, turn, optional));
                        turn
                    }
                };
                (0..least).fold(rest, |rest, _| self.compile(shape, rest, kind))
            }
        }
    }

    /// All that can happen next from a step.
    fn place(&self, from: usize) -> Place {
        let (mut place, mut pending, mut seen) =
            (Place::default(), vec![from], vec![false; self.steps.len()]);
        while let Some(step) = pending.pop() {
            match self.steps[step] {
                _ if std::mem::replace(&mut seen[step], true) => {}
                Step::Row { variable, kind, .. } => {
                    place.ends_in_time |= kind == MoveKind::Pass;
                    place.moves.push(Move { variable, to: step + 1, kind });
                }
                Step::Either(ref steps) => pending.extend(steps.iter().rev()),
                // Ending always succeeds, so the moves that it is preferred to are never made.
                Step::End => return Place { ends: true, ..place },
            }
        }
        place
    }
}
