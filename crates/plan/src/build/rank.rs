//! `OVER`, and what a bound on a ranking makes of it: Top-N and deduplication.

use weir_core::{Result, TypeKind, Value};
use weir_expr::Expr;

use super::Builder;
use super::filter::Apply;
use crate::exprs::{as_column, as_comparison};
use crate::{
    Clock, Op, Over, OverCall, OverOrder, Rank, RankFunction, Rel, Sort, SortKey, TimeKind,
};

/// Stands for no last place.
const ENDLESS: i64 = i64::MAX;

/// The places that a condition allows a column.
struct Places {
    column: usize,
    first: i64,
    last: i64,
    /// Whether every place in between passes.
    is_exact: bool,
}

impl Builder {
    /// Appends the calls' results. Rows flow in time order where the input and the calls allow.
    pub fn over(
        &self,
        input: &Rel,
        partition: Vec<usize>,
        order: Vec<SortKey>,
        calls: Vec<OverCall>,
    ) -> Rel {
        let looks_back = |call: &OverCall| match call {
            OverCall::Aggregate(_, frame) => frame.end.is_some_and(|end| end <= 0),
            OverCall::Shift { offset, .. } => *offset <= 0,
            OverCall::Rank(_) => true,
            OverCall::Ntile(_) | OverCall::PercentRank | OverCall::CumeDist => false,
        };
        let clock = match order[..] {
            [key] if !key.descending && !input.updating && calls.iter().all(looks_back) => {
                input.clock(key.column).filter(|_| !self.batch)
            }
            _ => None,
        };
        let order = clock.map_or(OverOrder::Sorted(order), OverOrder::Time);
        input.then(Op::Over(Over { partition, order, calls }))
    }

    /// `ORDER BY` with `LIMIT` and `OFFSET`, within each partition.
    pub fn limit(
        input: &Rel,
        partition: Vec<usize>,
        order: Vec<SortKey>,
        offset: u64,
        limit: Option<u64>,
    ) -> Rel {
        if limit == Some(0) {
            return input.guarded(vec![Expr::boolean(false)]);
        }
        let endless = ENDLESS.unsigned_abs();
        let last = limit.map_or(endless, |limit| offset.saturating_add(limit).min(endless));
        let rank = Rank::first_rows(partition, order, last);
        input.then(Op::Rank(Rank { first: offset.saturating_add(1), ..rank }))
    }

    pub(super) fn bounds_a_rank(&self, rel: &Rel, condition: &Expr) -> bool {
        self.places(condition)
            .is_some_and(|places| places.last < ENDLESS && ranking(rel, places.column).is_some())
    }

    /// Turns a ranking into a Top-N if the conditions bound it, and takes those conditions.
    pub(super) fn top_n(
        &self,
        rel: &Rel,
        conditions: &mut Vec<Expr>,
        apply: &mut Apply,
    ) -> Result<Option<Rel>> {
        let bounding = conditions.iter().find(|condition| self.bounds_a_rank(rel, condition));
        let Some(Places { column, .. }) = bounding.and_then(|bound| self.places(bound)) else {
            return Ok(None);
        };
        let Some((over, function)) = ranking(rel, column) else { return Ok(None) };
        let (mut first, mut last) = (1, ENDLESS);
        conditions.retain(|condition| {
            let places = self.places(condition).filter(|places| places.column == column);
            places.is_none_or(|places| {
                (first, last) = (first.max(places.first), last.min(places.last));
                !places.is_exact
            })
        });
        if last < first {
            conditions.insert(0, Expr::boolean(false));
            (first, last) = (1, 1);
        }
        let mut input = apply(&rel.inputs[0], vec![])?;
        let mut others = over.clone();
        others.calls.remove(column - input.width());
        if !others.calls.is_empty() {
            input = input.then(Op::Over(others));
        }
        let place = input.width();
        let ranked = self.rank(&input, over, function, first.unsigned_abs(), last.unsigned_abs());
        Ok(Some(ranked.select((0..column).chain([place]).chain(column..place))))
    }

    fn rank(&self, input: &Rel, over: &Over, function: RankFunction, first: u64, last: u64) -> Rel {
        let order = match over.order {
            OverOrder::Sorted(ref keys) => keys.clone(),
            OverOrder::Time(Clock::Processing) => vec![],
            OverOrder::Time(Clock::Event(column)) => {
                vec![SortKey { column, descending: false, nulls_first: true }]
            }
        };
        let rank = Rank::first_rows(over.partition.clone(), order, last);
        let mut rank = Rank { function, first, ..rank };
        if !self.batch && !input.updating {
            rank.window = input.window_in(&rank.partition);
        }
        if let Some(window) = &rank.window {
            rank.partition.retain(|column| ![window.start, window.end].contains(column));
        }
        let mut input = input.clone();
        if let ([key], RankFunction::RowNumber) = (&rank.order[..], function) {
            let SortKey { column, descending, .. } = *key;
            match input.roles[column].time {
                Some(TimeKind::Processing) => (rank.order, rank.latest_wins) = (vec![], descending),
                Some(TimeKind::Event) if last == 1 && descending => rank.latest_wins = true,
                // Once the watermark has put rows in order, the first is final.
                Some(TimeKind::Event) if last == 1 && rank.window.is_none() && !input.updating => {
                    let partition = rank.partition.clone();
                    input =
                        input.then(Op::Sort(Sort { partition, time: Some(column), keys: vec![] }));
                    rank.order.clear();
                }
                _ => {}
            }
        }
        if function != RankFunction::RowNumber || first != last {
            return input.then(Op::Rank(Rank { emit_place: true, ..rank }));
        }
        let place = Expr::literal(Value::Int(last.cast_signed()), TypeKind::BigInt.not_null());
        input.then(Op::Rank(rank)).extended([place]).0
    }

    fn places(&self, condition: &Expr) -> Option<Places> {
        let number = |expr: &Expr| {
            let value = expr.ty.kind.is_integer().then(|| expr.constant(&self.context).ok());
            value.flatten().flatten()?.as_int()
        };
        if let Some(choices) = condition.as_call("OR") {
            let choices: Vec<_> = choices.iter().map(|c| self.places(c)).collect::<Option<_>>()?;
            let column = choices.first()?.column;
            let first = choices.iter().map(|places| places.first).min()?;
            let last = choices.iter().map(|places| places.last).max()?;
            let same_column = choices.iter().all(|places| places.column == column);
            return same_column.then_some(Places { column, first, last, is_exact: false });
        }
        let (a, b, least, most) = as_comparison(condition)?;
        let (column, bound, least, most) = match as_column(a) {
            Some(column) => (column, number(b)?, least, most),
            None => (as_column(b)?, number(a)?, most.map(|n| -n), least.map(|n| -n)),
        };
        let first = least.map_or(1, |n| bound.saturating_add(n));
        let last = most.map_or(ENDLESS, |n| bound.saturating_add(n));
        Some(Places { column, first, last, is_exact: true })
    }
}

impl Rank {
    /// Keeps so many rows of each partition, preferring earlier arrivals.
    pub fn first_rows(partition: Vec<usize>, order: Vec<SortKey>, count: u64) -> Self {
        Self {
            partition,
            order,
            latest_wins: false,
            function: RankFunction::RowNumber,
            first: 1,
            last: count,
            emit_place: false,
            window: None,
        }
    }
}

fn ranking(rel: &Rel, column: usize) -> Option<(&Over, RankFunction)> {
    let Op::Over(over) = &rel.op else { return None };
    match over.calls.get(column.checked_sub(rel.inputs[0].width())?)? {
        OverCall::Rank(function) => Some((over, *function)),
        _ => None,
    }
}
