//! Joins. A join's whole condition is its `residual` until [`Builder::keyed`] takes the keys out.

use weir_core::{Result, TypeKind};
use weir_expr::{Expr, ExprKind};

use super::filter::on_side;
use super::{Builder, Ttl};
use crate::exprs::{
    as_column, as_comparison, as_equality, columns_of, conjunction, conjuncts, renumber,
};
use crate::{Calc, Clock, Join, JoinKey, JoinKind, JoinTiming, Op, Rel};

/// What one comparison says of the left time minus the right.
struct TimeBound {
    clocks: (Clock, Clock),
    lower: Option<i64>,
    upper: Option<i64>,
}

impl Builder {
    /// `on` is over the left columns, then the right ones.
    pub fn join(&self, inputs: [&Rel; 2], kind: JoinKind, on: Vec<Expr>, ttl: Ttl) -> Result<Rel> {
        let join =
            Join { kind, keys: vec![], residual: conjunction(on), timing: JoinTiming::Regular };
        let rel = Rel::build(Op::Join(join), inputs.map(Rel::clone).into(), &[], ttl);
        self.distribute(&rel, vec![], &mut |input, conditions| self.filter(input, conditions))
    }

    /// Gives `None` if the condition does not equate any whole key of the right input.
    pub fn temporal_join(
        &self,
        inputs: [&Rel; 2],
        kind: JoinKind,
        on: &Expr,
        timing: JoinTiming,
    ) -> Option<Rel> {
        let join = Join { kind, keys: vec![], residual: Some(on.clone()), timing };
        let [left, right] = inputs;
        let rel = Rel::new(
            Op::Join(join),
            vec![left.clone(), as_upserts(right).unwrap_or(right.clone())],
            &[],
        );
        let terms = conjuncts(on);
        let equated: Vec<_> = terms
            .iter()
            .filter_map(|term| key_pair(term, left.width()))
            .filter_map(|(_, right, _)| uncast_column(&right))
            .collect();
        let key = right.keys.iter().find(|key| key.iter().all(|c| equated.contains(c)))?;
        let mut missing = key.clone();
        Some(keyed_by(&rel, &mut |right| {
            let place = missing.iter().position(|column| uncast_column(right) == Some(*column));
            place.map(|place| missing.remove(place)).is_some()
        }))
    }

    /// Makes keys of a join's equalities.
    pub(crate) fn keyed(rel: &Rel) -> Rel {
        match &rel.op {
            Op::Join(join) if !matches!(join.timing, JoinTiming::Temporal { .. }) => {
                keyed_by(rel, &mut |_| true)
            }
            _ => rel.clone(),
        }
    }

    /// Whether the condition ties the two inputs by key or in time.
    pub(super) fn links(&self, inputs: &[Rel], condition: &Expr) -> bool {
        key_pair(condition, inputs[0].width()).is_some()
            || self.time_bound(inputs, condition).is_some()
    }

    /// Gives the join these conditions, and the timing that they allow.
    pub(super) fn timed(&self, mut join: Join, inputs: &[Rel], mut on: Vec<Expr>) -> Join {
        if join.timing == JoinTiming::Regular && !self.batch && !inputs.iter().any(|i| i.updating) {
            let timing = window_timing(inputs, &mut on);
            let interval = || self.interval_timing(inputs, &mut on);
            let timing = timing.or_else(|| join.kind.gives_right().then(interval).flatten());
            join.timing = timing.unwrap_or(JoinTiming::Regular);
        }
        Join { residual: conjunction(on), ..join }
    }

    fn interval_timing(&self, inputs: &[Rel], on: &mut Vec<Expr>) -> Option<JoinTiming> {
        let bounds: Vec<_> = on.iter().map(|term| self.time_bound(inputs, term)).collect();
        let (clocks, lower, upper) = bounds.iter().flatten().find_map(|first| {
            let same = || bounds.iter().flatten().filter(|bound| bound.clocks == first.clocks);
            let lower = same().filter_map(|bound| bound.lower).max()?;
            Some((first.clocks, lower, same().filter_map(|bound| bound.upper).min()?))
        })?;
        let mut bounds = bounds.into_iter();
        on.retain(|_| bounds.next().flatten().is_none_or(|bound| bound.clocks != clocks));
        Some(JoinTiming::Interval { left: clocks.0, right: clocks.1, lower, upper })
    }

    fn time_bound(&self, inputs: &[Rel], condition: &Expr) -> Option<TimeBound> {
        let (a, b, least, most) = as_comparison(condition)?;
        let ((a, a_shift), (b, b_shift)) = (self.shifted_column(a)?, self.shifted_column(b)?);
        let width = inputs[0].width();
        if (a < width) == (b < width) {
            return None;
        }
        let (left, right) = (a.min(b), a.max(b) - width);
        if inputs[0].roles[left].time != inputs[1].roles[right].time {
            return None;
        }
        let clocks = (inputs[0].clock(left)?, inputs[1].clock(right)?);
        let shift = b_shift.checked_sub(a_shift)?;
        let [least, most] = [least, most].map(|bound| bound.map(|n| n.saturating_add(shift)));
        Some(match a < b {
            true => TimeBound { clocks, lower: least, upper: most },
            false => {
                let [lower, upper] = [most, least].map(|bound| bound.map(i64::saturating_neg));
                TimeBound { clocks, lower, upper }
            }
        })
    }

    /// Reads a column plus so many milliseconds.
    fn shifted_column(&self, expr: &Expr) -> Option<(usize, i64)> {
        let ExprKind::Call { name: name @ ("+" | "-"), args } = &expr.kind else {
            return Some((as_column(expr)?, 0));
        };
        let (time, interval) = match &args[..] {
            [a, b] if b.ty.kind == TypeKind::IntervalDayTime => (a, b),
            [a, b] if a.ty.kind == TypeKind::IntervalDayTime && *name == "+" => (b, a),
            _ => return None,
        };
        let (column, shift) = self.shifted_column(time)?;
        let millis = interval.constant(&self.context).ok()??.as_int()?;
        let shift =
            if *name == "+" { shift.checked_add(millis) } else { shift.checked_sub(millis) };
        Some((column, shift?))
    }
}

/// A table of upserts as it arrives, if its deletions say when they happened. A retraction would
/// carry the time of the row that it removes.
fn as_upserts(rel: &Rel) -> Option<Rel> {
    match (&rel.op, &rel.inputs.first()?.op) {
        (Op::Calc(Calc { filter: None, .. }), _) => {
            Some(rel.with_inputs(vec![as_upserts(&rel.inputs[0])?]))
        }
        (Op::Normalize { .. }, Op::Scan(scan)) => {
            let read = columns_of(&scan.watermark.as_ref()?.event_time);
            let is_metadata = read.iter().all(|column| *column >= scan.request.columns.len());
            is_metadata.then(|| rel.inputs[0].clone())
        }
        _ => None,
    }
}

fn uncast_column(expr: &Expr) -> Option<usize> {
    as_column(expr.as_call("CAST").map_or(expr, |args| &args[0]))
}

/// The sides of an equality between the inputs, each over its own, and whether NULLs match.
fn key_pair(term: &Expr, left_width: usize) -> Option<(Expr, Expr, bool)> {
    let (a, b, nulls_match) = as_equality(term)?;
    if columns_of(a).is_empty() || columns_of(b).is_empty() || a.ty.arrow() != b.ty.arrow() {
        return None;
    }
    let pair = |left, right| on_side(left, left_width, 0).zip(on_side(right, left_width, 1));
    pair(a, b).or_else(|| pair(b, a)).map(|(left, right)| (left, right, nulls_match))
}

fn window_timing(inputs: &[Rel], on: &mut Vec<Expr>) -> Option<JoinTiming> {
    let same_bound = |term: &Expr| {
        let (left, right, _) = key_pair(term, inputs[0].width())?;
        let (left, right) = (as_column(&left)?, as_column(&right)?);
        let window = &inputs[0].roles[left].window;
        (window.is_some() && *window == inputs[1].roles[right].window).then_some((left, right))
    };
    let (lefts, rights): (Vec<_>, Vec<_>) = on.iter().filter_map(same_bound).unzip();
    let (left, right) = (inputs[0].window_in(&lefts)?, inputs[1].window_in(&rights)?);
    let bounds = [Some((left.start, right.start)), Some((left.end, right.end))];
    on.retain(|term| !bounds.contains(&same_bound(term)));
    Some(JoinTiming::Window { left, right })
}

/// Makes keys of the equalities whose right side is `wanted`, computing them ahead of the join.
fn keyed_by(rel: &Rel, wanted: &mut dyn FnMut(&Expr) -> bool) -> Rel {
    let Op::Join(join) = &rel.op else { return rel.clone() };
    let width = rel.inputs[0].width();
    let (mut pairs, mut rest) = (vec![], vec![]);
    for term in join.residual.iter().flat_map(conjuncts) {
        match key_pair(&term, width).filter(|(_, right, _)| wanted(right)) {
            Some(pair) => pairs.push(pair),
            None => rest.push(term),
        }
    }
    let (left, lefts) = rel.inputs[0].extended(pairs.iter().map(|pair| pair.0.clone()));
    let (right, rights) = rel.inputs[1].extended(pairs.iter().map(|pair| pair.1.clone()));
    let added = left.width() - width;
    let moved = |column: usize| if column < width { column } else { column + added };
    let key = |n: usize| JoinKey { left: lefts[n], right: rights[n], nulls_match: pairs[n].2 };
    let join = Join {
        keys: (0..pairs.len()).map(key).collect(),
        residual: conjunction(rest).map(|residual| renumber(&residual, moved)),
        ..join.clone()
    };
    rel.rebuilt(Op::Join(join), vec![left, right]).select((0..rel.width()).map(moved))
}
