//! What passing time does. The matches themselves are checked against a naive matcher, from SQL.

use std::sync::Arc;

use arrow::array::{Int64Array, TimestampMillisecondArray};
use weir_core::{Changes, ColumnReader, TypeKind};
use weir_expr::Context;
use weir_plan::{Clock, Pattern, PatternVariable, Shape, Skip};
use weir_state::{Backend, Overflow, WorkerState};

use super::Matcher;
use crate::{Input, Operator, START, Setup, Step};

const KEYS: i64 = 50;
const WITHIN: i64 = 1000;

/// `PATTERN (A NOT B)` over (key, time) rows, where every row is of both variables.
fn matcher(clock: Clock) -> Matcher {
    let variable =
        |name: &str| PatternVariable { name: name.into(), local: None, contextual: None };
    let pattern = Pattern {
        partition: vec![0],
        clock,
        order: vec![],
        variables: vec![variable("A"), variable("B")],
        shape: Shape::Variable(0),
        absent: Some(1),
        within: Some(WITHIN),
        skip: Skip::PastLastRow,
        operands: vec![],
        measured: 0,
    };
    let types = vec![TypeKind::BigInt.nullable(), TypeKind::Timestamp(3).nullable()];
    let state = Backend::new(WorkerState {
        worker: 0,
        workers: 1,
        budget: usize::MAX,
        overflow: Overflow::Fail,
        checkpoints: None,
        restore: None,
    });
    let inputs = vec![Input { types: types.clone(), updating: false, ttl: None }];
    let setup = Setup { inputs, output: types, context: &Context::default(), batch: false, state };
    Matcher::new(&pattern, &setup).unwrap()
}

/// Gives a row for each key at `time`, if `with_rows`, then lets that time pass. Returns the times
/// of the matches, and how many keys and timers remain.
fn step(matcher: &mut Matcher, time: i64, with_rows: bool) -> (Vec<i64>, u64) {
    let mut step = Step::new(time, START, START, usize::MAX);
    if with_rows {
        let keys = Arc::new(Int64Array::from_iter_values(0..KEYS));
        let times = Arc::new(TimestampMillisecondArray::from_value(time, KEYS as usize));
        matcher.on_batch(0, Changes::inserts(vec![keys, times], KEYS as usize), &mut step).unwrap();
    }
    (step.watermark, step.clock) = (time, time);
    matcher.advance(&mut step).unwrap();
    let stores = matcher.stores().into_iter();
    let held = stores.map(|store| store.settle().map(|()| store.count()).unwrap()).sum();
    let times = step
        .output
        .iter()
        .flat_map(|batch| (0..batch.len()).map(|row| ColumnReader::new(batch.column(1)).int(row)));
    (times.collect(), held)
}

#[test]
fn state_returns_to_zero_when_traffic_stops_and_time_passes() {
    for clock in [Clock::Event(1), Clock::Processing] {
        let matcher = &mut matcher(clock);
        let (waiting, deadline) = ((vec![], 2 * KEYS as u64), 400 + WITHIN - 1);
        assert_eq!(step(matcher, 0, true), waiting);
        assert_eq!(step(matcher, 400, true), waiting);
        assert_eq!(step(matcher, deadline - 1, false), waiting);
        assert_eq!(step(matcher, deadline, false), (vec![deadline; KEYS as usize], 0));
    }
}
