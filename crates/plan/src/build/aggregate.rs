//! `GROUP BY`, by window where the keys hold a window's bounds.

use std::collections::BTreeMap;

use weir_core::{Result, Value};
use weir_expr::Expr;
use weir_expr::aggregate::AggregateCall;

use super::{Builder, Ttl};
use crate::exprs::{as_column, columns_of, conjuncts};
use crate::properties::Bound;
use crate::{
    Aggregate, AttachedWindow, Calc, Clock, Op, Rel, Window, WindowAggregate, WindowShape,
    Windowing,
};

pub struct Aggregation {
    pub grouping: Grouping,
    pub calls: Vec<AggregateCall>,
    pub ttl: Ttl,
}

pub struct Grouping {
    pub keys: Vec<usize>,
    /// With several grouping sets, the places in `keys` that each one has.
    pub sets: Vec<Vec<usize>>,
}

/// The rows that windows were assigned to, and the windows.
struct Unassigned {
    /// Has NULLs for the window's columns, so that the others keep their numbers.
    rel: Rel,
    window: Window,
    bounds: Vec<usize>,
}

impl Builder {
    /// Gives the keys, then the number of the grouping set if there are several, then the calls.
    pub fn aggregate(&self, input: &Rel, aggregation: Aggregation) -> Result<Rel> {
        let Aggregation { grouping, calls, ttl } = aggregation;
        let in_every_set = |place: &usize| grouping.sets.iter().all(|set| set.contains(place));
        let constant = (0..grouping.keys.len()).filter(in_every_set);
        let constant: Vec<_> = constant.map(|place| grouping.keys[place]).collect();
        if let Some(window) = input.window_in(&constant)
            && let Some(rel) = self.window_aggregate(input, &grouping, &constant, &calls, window)?
        {
            return Ok(rel);
        }
        let (input, keys) = expand(input, &grouping);
        let row_when_empty = keys.is_empty() && (self.batch || self.is_plainly_empty(&input));
        let op = Op::Aggregate(Aggregate { keys, calls, row_when_empty });
        Ok(Rel::build(op, vec![input], &[], ttl))
    }

    /// Flink counts zero rows even in a stream, when it can see that there will be none.
    fn is_plainly_empty(&self, rel: &Rel) -> bool {
        let Op::Calc(calc) = &rel.op else { return false };
        let value = |term: Expr| term.constant(&self.context).ok().flatten();
        let mut values = calc.filter.iter().flat_map(conjuncts).filter_map(value);
        values.any(|value| value != Value::Bool(true)) || self.is_plainly_empty(&rel.inputs[0])
    }

    pub fn distinct(input: &Rel, ttl: Ttl) -> Rel {
        let keys = (0..input.width()).collect();
        let op = Op::Aggregate(Aggregate { keys, calls: vec![], row_when_empty: false });
        Rel::build(op, vec![input.clone()], &[], ttl)
    }

    fn window_aggregate(
        &self,
        input: &Rel,
        grouping: &Grouping,
        constant_keys: &[usize],
        calls: &[AggregateCall],
        attached: AttachedWindow,
    ) -> Result<Option<Rel>> {
        let kind = |column: usize| input.roles[column].window.as_ref().map(|(_, kind)| kind);
        let bound = |column: usize| {
            let is_ours = constant_keys.contains(&column) && kind(column) == kind(attached.start);
            input.roles[column].window.as_ref().filter(|_| is_ours).map(|(bound, _)| *bound)
        };
        let plain: Vec<_> = grouping.keys.iter().copied().filter(|k| bound(*k).is_none()).collect();
        let arguments = calls.iter().flat_map(|call| call.args.iter().chain(&call.filter));
        let read: Vec<_> = plain.iter().chain(arguments).collect();
        let fits = |rows: &Unassigned| {
            let same_sessions = match &rows.window.shape {
                WindowShape::Session { partition, .. } => {
                    let copies = |a: &[usize], b: &[usize]| a.iter().all(|c| b.contains(c));
                    grouping.sets.is_empty()
                        && copies(partition, &plain)
                        && copies(&plain, partition)
                }
                _ => true,
            };
            same_sessions && !read.iter().any(|column| rows.bounds.contains(column))
        };
        let (input, windowing) = match unassigned(input).filter(fits) {
            Some(Unassigned { rel, mut window, .. }) => {
                if let WindowShape::Session { partition, .. } = &mut window.shape {
                    partition.clear();
                }
                (rel, Windowing::Assign(window))
            }
            None if self.batch => return Ok(None),
            None => (input.clone(), Windowing::Attached(attached.clone())),
        };
        let (input, all_keys) = expand(&input, grouping);
        let bounds = grouping.keys.iter().map(|key| bound(*key)).chain([None]);
        let (mut keys, mut places) = (vec![], vec![]);
        for (key, bound) in all_keys.into_iter().zip(bounds) {
            places.push(bound.ok_or(keys.len()));
            keys.extend(bound.is_none().then_some(key));
        }
        let results = keys.len()..keys.len() + calls.len();
        let place = |place: std::result::Result<Bound, usize>| match place {
            Ok(bound) => results.end + bound as usize,
            Err(key) => key,
        };
        let early_fire = self.early_fire.filter(|_| !self.batch);
        let op = WindowAggregate { keys, windowing, calls: calls.to_vec(), early_fire };
        let columns = places.into_iter().map(place).chain(results.clone());
        Ok(Some(input.then(Op::WindowAggregate(op)).select(columns)))
    }
}

/// Repeats each row for each grouping set, appending the keys that vary and the set's number.
fn expand(input: &Rel, grouping: &Grouping) -> (Rel, Vec<usize>) {
    let Grouping { keys, sets } = grouping;
    if sets.is_empty() {
        return (input.clone(), keys.clone());
    }
    let varies = |place: &usize| !sets.iter().all(|set| set.contains(place));
    let varying: BTreeMap<_, _> = (0..keys.len()).filter(varies).zip(input.width()..).collect();
    let copy = |(set, number): (&Vec<usize>, i32)| {
        let key = |place: &usize| match set.contains(place) {
            true => input.column(keys[*place]),
            false => Expr::null(input.fields[keys[*place]].ty.kind.clone()),
        };
        let added = varying.keys().map(key).chain([Expr::int(number)]);
        input.project(input.columns().into_iter().chain(added).collect(), &[])
    };
    let rel = Builder::union_all(sets.iter().zip(0..).map(copy).collect());
    let key = |(place, key): (usize, &usize)| *varying.get(&place).unwrap_or(key);
    let keys = keys.iter().enumerate().map(key).chain([rel.width() - 1]).collect();
    (rel, keys)
}

/// Takes out the assignment of windows, if what lies above it only passes their bounds on. The
/// aggregate then cuts rows into panes itself, and copies none.
fn unassigned(rel: &Rel) -> Option<Unassigned> {
    let blank = |column: usize| Expr::null(rel.fields[column].ty.kind.clone());
    match &rel.op {
        Op::WindowAssign(window) => {
            let input = &rel.inputs[0];
            let bounds: Vec<_> = (input.width()..rel.width()).collect();
            let columns = input.columns().into_iter().chain(bounds.iter().copied().map(blank));
            Some(Unassigned {
                rel: input.project(columns.collect(), &[]),
                window: window.clone(),
                bounds,
            })
        }
        Op::Calc(Calc { filter, columns }) => {
            let Unassigned { rel: input, mut window, bounds } = unassigned(&rel.inputs[0])?;
            let reads_bounds = |expr: &Expr| columns_of(expr).iter().any(|c| bounds.contains(c));
            if filter.as_ref().is_some_and(reads_bounds) {
                return None;
            }
            let bounds: Vec<_> =
                (0..columns.len()).filter(|n| reads_bounds(&columns[*n])).collect();
            let mut columns = columns.clone();
            bounds.iter().for_each(|column| columns[*column] = blank(*column));
            let mut carry = |column: &mut usize| {
                let place = columns.iter().position(|expr| as_column(expr) == Some(*column));
                let carried = input.column(*column);
                *column = place.unwrap_or_else(|| crate::exprs::intern(&mut columns, carried));
            };
            if let Clock::Event(column) = &mut window.clock {
                carry(column);
            }
            if let WindowShape::Session { partition, .. } = &mut window.shape {
                partition.iter_mut().for_each(carry);
            }
            let calc = Op::Calc(Calc { filter: filter.clone(), columns });
            Some(Unassigned { rel: Rel::new(calc, vec![input], &rel.names()), window, bounds })
        }
        _ => None,
    }
}
