//! Moves conditions towards the inputs.
//!
//! Conditions keep their order, since an earlier one may guard a later one that can fail. One
//! that can fail never passes a join or a condition that stays, unless it shapes a join.

use weir_core::Result;
use weir_expr::Expr;

use super::Builder;
use crate::exprs::{columns_of, conjuncts, inline, is_trivial, rejects_nulls, renumber};
use crate::{Calc, Join, JoinKind, JoinTiming, Op, Rel, WindowShape, Windowing};

/// Applies conditions to an input.
pub type Apply<'a> = dyn FnMut(&Rel, Vec<Expr>) -> Result<Rel> + 'a;

impl Builder {
    /// Conditions move now only if they change what an operator is: a join's keys or kind, or a
    /// ranking's range. The rest wait until it is known which operators are shared.
    pub fn filter(&self, input: &Rel, conditions: Vec<Expr>) -> Result<Rel> {
        let conditions: Vec<_> = conditions.iter().flat_map(conjuncts).collect();
        if !conditions.iter().any(|condition| self.shapes(input, condition)) {
            return Ok(input.guarded(conditions));
        }
        self.distribute(input, conditions, &mut |input, conditions| self.filter(input, conditions))
    }

    pub(super) fn shapes(&self, rel: &Rel, condition: &Expr) -> bool {
        if !condition.is_deterministic() {
            return false;
        }
        match &rel.op {
            Op::Over(_) if self.bounds_a_rank(rel, condition) => true,
            Op::Join(join) => {
                let width = rel.inputs[0].width();
                let below = |side: usize| {
                    on_side(condition, width, side)
                        .is_some_and(|c| self.shapes(&rel.inputs[side], &c))
                };
                narrowed(join.kind, width, condition) != join.kind
                    || (join.kind == JoinKind::Inner && self.links(&rel.inputs, condition))
                    || (0..2).any(|side| !join.kind.pads(side) && below(side))
            }
            Op::Union => false,
            _ => passes(rel, condition).is_some_and(|below| self.shapes(&rel.inputs[0], &below)),
        }
    }

    /// Rebuilds `rel` under the conditions, handing those that may pass it to `apply`.
    pub(crate) fn distribute(
        &self,
        rel: &Rel,
        mut conditions: Vec<Expr>,
        apply: &mut Apply,
    ) -> Result<Rel> {
        if let Op::Join(join) = &rel.op {
            return self.distribute_over_join(rel, join, conditions, apply);
        }
        if let Some(ranked) = self.top_n(rel, &mut conditions, apply)? {
            return Ok(ranked.guarded(conditions));
        }
        let mut op = rel.op.clone();
        let (mut down, mut staying) = (vec![], vec![]);
        if let Op::Calc(Calc { filter, .. }) = &mut op {
            down.extend(filter.take().iter().flat_map(conjuncts));
        }
        for condition in conditions {
            let is_guarded = !staying.is_empty() || !matches!(op, Op::Calc(_) | Op::Union);
            let may_move = condition.is_deterministic()
                && (!is_guarded || !condition.can_fail() || self.shapes(rel, &condition));
            match passes(rel, &condition).filter(|_| may_move) {
                Some(below) => down.push(below),
                None => staying.push(condition),
            }
        }
        if rel.inputs.is_empty() {
            return Ok(rel.guarded(staying));
        }
        let inputs = rel.inputs.iter().map(|input| apply(input, down.clone()));
        Ok(rel.rebuilt(op, inputs.collect::<Result<_>>()?).guarded(staying))
    }

    fn distribute_over_join(
        &self,
        rel: &Rel,
        join: &Join,
        conditions: Vec<Expr>,
        apply: &mut Apply,
    ) -> Result<Rel> {
        let width = rel.inputs[0].width();
        let kind = conditions.iter().fold(join.kind, |kind, c| narrowed(kind, width, c));
        let mut on: Vec<_> = join.residual.iter().flat_map(conjuncts).collect();
        let (mut down, mut staying) = ([vec![], vec![]], vec![]);
        // A versioned table must keep every version, also those that match nothing.
        let sides = if matches!(join.timing, JoinTiming::Temporal { .. }) { 0..1 } else { 0..2 };
        let mut descend = |condition: &Expr, allowed: &dyn Fn(usize) -> bool| {
            sides.clone().filter(|side| allowed(*side)).any(|side| {
                let safe = |c: &Expr| !c.can_fail() || self.shapes(&rel.inputs[side], c);
                let below = on_side(condition, width, side).filter(safe);
                below.map(|below| down[side].push(below)).is_some()
            })
        };
        let keeps_unmatched = |side| kind.pads(1 - side) || (side == 0 && kind == JoinKind::Anti);
        on.retain(|term| !descend(term, &|side| !keeps_unmatched(side)));
        for condition in conditions {
            if descend(&condition, &|side| !kind.pads(side)) {
                continue;
            }
            let joins = kind == JoinKind::Inner
                && condition.is_deterministic()
                && (staying.is_empty() || !condition.can_fail());
            if joins { &mut on } else { &mut staying }.push(condition);
        }
        let [left, right] = down;
        let inputs = vec![apply(&rel.inputs[0], left)?, apply(&rel.inputs[1], right)?];
        let join = self.timed(Join { kind, ..join.clone() }, &inputs, on);
        Ok(rel.rebuilt(Op::Join(join), inputs).guarded(staying))
    }
}

/// The condition over one input of a join, if it is about that input alone.
pub(super) fn on_side(condition: &Expr, left_width: usize, side: usize) -> Option<Expr> {
    let within = columns_of(condition).iter().all(|column| (*column >= left_width) == (side == 1));
    (within && condition.is_deterministic()).then(|| renumber(condition, |n| n - side * left_width))
}

/// An outer join need not pad rows that a condition on its result would drop.
fn narrowed(kind: JoinKind, left_width: usize, condition: &Expr) -> JoinKind {
    let pads = |side: usize| {
        kind.pads(side) && !rejects_nulls(condition, &|n| (n >= left_width) == (side == 1))
    };
    match (pads(0), pads(1)) {
        _ if !kind.gives_right() => kind,
        (true, true) => JoinKind::Full,
        (true, false) => JoinKind::Right,
        (false, true) => JoinKind::Left,
        (false, false) => JoinKind::Inner,
    }
}

/// The condition over the operator's input, if filtering there gives the same result.
fn passes(rel: &Rel, condition: &Expr) -> Option<Expr> {
    let columns = columns_of(condition);
    let among =
        |keys: &[usize]| columns.iter().all(|c| keys.contains(c)).then(|| condition.clone());
    let passed_on = || {
        let width = rel.inputs[0].width();
        columns.iter().all(|column| *column < width).then(|| condition.clone())
    };
    let grouped = |keys: &[usize]| {
        let on_keys = !keys.is_empty() && columns.iter().all(|column| *column < keys.len());
        on_keys.then(|| renumber(condition, |column| keys[column]))
    };
    match &rel.op {
        Op::Calc(calc) => {
            let is_free = columns.iter().all(|column| is_trivial(&calc.columns[*column]));
            is_free.then(|| inline(condition, &calc.columns))
        }
        Op::Union | Op::Sort(_) => Some(condition.clone()),
        Op::WindowAssign(window) => match &window.shape {
            WindowShape::Session { partition, .. } => among(partition),
            _ => passed_on(),
        },
        Op::Unnest(_) => passed_on(),
        Op::Aggregate(aggregate) => grouped(&aggregate.keys),
        Op::WindowAggregate(aggregate) if matches!(aggregate.windowing, Windowing::Assign(_)) => {
            grouped(&aggregate.keys)
        }
        Op::Over(over) => among(&over.partition),
        Op::Rank(rank) => among(&rank.partition),
        Op::Normalize { key } => among(key),
        _ => None,
    }
}
