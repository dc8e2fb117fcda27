//! Which input columns an operator passes on, and which it reads.

use weir_expr::aggregate::AggregateCall;

use crate::{
    AttachedWindow, Clock, JoinKind, JoinTiming, Op, OverCall, OverOrder, Rel, SortKey, Window,
    WindowShape, Windowing,
};

impl JoinKind {
    pub fn gives_right(self) -> bool {
        !matches!(self, Self::Semi | Self::Anti)
    }

    /// Whether the columns of this input, 0 or 1, are NULL in rows that found no partner.
    pub fn pads(self, side: usize) -> bool {
        self == Self::Full || self == [Self::Right, Self::Left][side]
    }
}

/// Whether the output starts with the input's columns.
pub fn passes_columns_on(op: &Op) -> bool {
    match op {
        Op::Scan(_) | Op::Values(_) | Op::Calc(_) | Op::Union | Op::Write(_) => false,
        Op::Aggregate(_) | Op::WindowAggregate(_) | Op::Pattern(_) => false,
        Op::Unnest(_) | Op::WindowAssign(_) | Op::Over(_) | Op::Rank(_) | Op::Sort(_) => true,
        Op::Join(_) | Op::Normalize { .. } | Op::Upsert { .. } | Op::Consolidate => true,
    }
}

/// How many of the output's first columns are the inputs' columns, in their order.
pub fn passed_on(op: &Op, inputs: &[Rel]) -> usize {
    match op {
        Op::Join(join) if join.kind.gives_right() => inputs[0].width() + inputs[1].width(),
        _ if passes_columns_on(op) => inputs[0].width(),
        _ => 0,
    }
}

/// Every column number in the operator, outside expressions, with the input that it counts in.
pub fn column_numbers(op: &mut Op) -> Vec<(usize, &mut usize)> {
    let mut first: Vec<&mut usize> = vec![];
    let mut second: Vec<&mut usize> = vec![];
    match op {
        Op::Scan(_) | Op::Values(_) | Op::Calc(_) | Op::Union | Op::Consolidate | Op::Write(_) => {}
        Op::Unnest(unnest) => first.push(&mut unnest.collection),
        Op::Aggregate(aggregate) => {
            first.extend(&mut aggregate.keys);
            first.extend(aggregate.calls.iter_mut().flat_map(in_call));
        }
        Op::WindowAssign(window) => first.extend(in_window(window)),
        Op::WindowAggregate(aggregate) => {
            first.extend(&mut aggregate.keys);
            first.extend(aggregate.calls.iter_mut().flat_map(in_call));
            match &mut aggregate.windowing {
                Windowing::Assign(window) => first.extend(in_window(window)),
                Windowing::Attached(window) => first.extend(in_bounds(window)),
            }
        }
        Op::Over(over) => {
            first.extend(&mut over.partition);
            match &mut over.order {
                OverOrder::Time(clock) => first.extend(in_clock(clock)),
                OverOrder::Sorted(keys) => first.extend(in_order(keys)),
            }
            first.extend(over.calls.iter_mut().flat_map(in_over_call));
        }
        Op::Rank(rank) => {
            first.extend(rank.partition.iter_mut().chain(in_order(&mut rank.order)));
            first.extend(rank.window.iter_mut().flat_map(in_bounds));
        }
        Op::Pattern(pattern) => first.extend(pattern.column_numbers()),
        Op::Sort(sort) => {
            first.extend(sort.partition.iter_mut().chain(&mut sort.time));
            first.extend(in_order(&mut sort.keys));
        }
        Op::Join(join) => {
            for key in &mut join.keys {
                first.push(&mut key.left);
                second.push(&mut key.right);
            }
            match &mut join.timing {
                JoinTiming::Regular => {}
                JoinTiming::Interval { left, right, .. } => {
                    first.extend(in_clock(left));
                    second.extend(in_clock(right));
                }
                JoinTiming::Window { left, right } => {
                    first.extend(in_bounds(left));
                    second.extend(in_bounds(right));
                }
                JoinTiming::Temporal { left_time, right_time } => {
                    first.push(left_time);
                    second.push(right_time);
                }
            }
        }
        Op::Normalize { key } | Op::Upsert { key, .. } => first.extend(key),
    }
    first.into_iter().map(|n| (0, n)).chain(second.into_iter().map(|n| (1, n))).collect()
}

fn in_call(call: &mut AggregateCall) -> Vec<&mut usize> {
    call.args.iter_mut().chain(&mut call.filter).collect()
}

pub fn in_over_call(call: &mut OverCall) -> Vec<&mut usize> {
    match call {
        OverCall::Aggregate(call, _) => in_call(call),
        OverCall::Shift { value, default, .. } => [value].into_iter().chain(default).collect(),
        _ => vec![],
    }
}

fn in_clock(clock: &mut Clock) -> Option<&mut usize> {
    if let Clock::Event(column) = clock { Some(column) } else { None }
}

fn in_window(window: &mut Window) -> Vec<&mut usize> {
    let mut columns = Vec::from_iter(in_clock(&mut window.clock));
    if let WindowShape::Session { partition, .. } = &mut window.shape {
        columns.extend(partition);
    }
    columns
}

fn in_bounds(window: &mut AttachedWindow) -> [&mut usize; 2] {
    [&mut window.start, &mut window.end]
}

fn in_order(keys: &mut [SortKey]) -> impl Iterator<Item = &mut usize> {
    keys.iter_mut().map(|key| &mut key.column)
}
