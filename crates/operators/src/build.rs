//! From a plan's node to its operator.

use std::time::Duration;

use weir_core::{Diagnostic, Result, SqlType};
use weir_expr::{Context, Evaluator, Expr};
use weir_plan::{JoinTiming, Op, OverOrder, WindowShape};
use weir_state::Backend;

use crate::aggregate::GroupAggregate;
use crate::calc::Calc;
use crate::changelog::{Consolidate, MaterializeUpserts, NetUpserts, Normalize};
use crate::join::{Join, TemporalJoin};
use crate::over::{SortedOver, TimeOver};
use crate::pattern::Matcher;
use crate::sort::Sort;
use crate::unnest::Unnest;
use crate::window::{AssignSessions, AssignWindows};
use crate::{Operator, Transform, rank, window};

/// What an operator knows of its place in the job.
pub struct Setup<'a> {
    pub inputs: Vec<Input>,
    pub output: Vec<SqlType>,
    pub context: &'a Context,
    /// Batch runtime mode.
    pub batch: bool,
    /// Scoped to this operator.
    pub state: Backend,
}

impl Setup<'_> {
    pub(crate) fn condition(&self, test: Option<&Expr>) -> Result<Option<Evaluator>> {
        test.map(|test| Evaluator::new(std::slice::from_ref(test), self.context)).transpose()
    }
}

pub struct Input {
    pub types: Vec<SqlType>,
    pub updating: bool,
    pub ttl: Option<Duration>,
}

impl Input {
    pub(crate) fn ttl_millis(&self) -> Option<i64> {
        self.ttl
            .filter(|ttl| !ttl.is_zero())
            .map(|ttl| ttl.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

pub enum Built {
    Stateless(Box<dyn Transform>),
    Stateful(Box<dyn Operator>),
}

/// Whether the node's operator holds anything from one step to the next.
pub fn is_stateful(op: &Op) -> bool {
    match op {
        Op::WindowAssign(window) => matches!(window.shape, WindowShape::Session { .. }),
        Op::Scan(_) | Op::Values(_) | Op::Union | Op::Write(_) | Op::Calc(_) | Op::Unnest(_) => {
            false
        }
        Op::Upsert { unique, .. } => !unique,
        _ => true,
    }
}

pub fn build(op: &Op, setup: &Setup<'_>) -> Result<Built> {
    fn stateful(operator: impl Operator + 'static) -> Built {
        Built::Stateful(Box::new(operator))
    }
    Ok(match op {
        Op::Calc(calc) => Built::Stateless(Box::new(Calc::new(calc, setup)?)),
        Op::Unnest(unnest) => Built::Stateless(Box::new(Unnest::new(unnest, setup)?)),
        Op::Aggregate(aggregate) => stateful(GroupAggregate::new(aggregate, setup)?),
        Op::WindowAssign(window) => match &window.shape {
            WindowShape::Session { gap, partition } => {
                stateful(AssignSessions::new(window.clock, *gap, partition, setup)?)
            }
            _ => Built::Stateless(Box::new(AssignWindows::new(window, setup))),
        },
        Op::WindowAggregate(aggregate) => Built::Stateful(window::aggregate(aggregate, setup)?),
        Op::Over(over) => match &over.order {
            OverOrder::Time(clock) => stateful(TimeOver::new(over, *clock, setup)?),
            OverOrder::Sorted(order) => stateful(SortedOver::new(over, order, setup)?),
        },
        Op::Rank(rank) => Built::Stateful(rank::operator(rank, setup)?),
        Op::Pattern(pattern) => stateful(Matcher::new(pattern, setup)?),
        Op::Sort(sort) => stateful(Sort::new(sort, setup)?),
        Op::Join(join) => match join.timing {
            JoinTiming::Temporal { left_time, right_time } => {
                stateful(TemporalJoin::new(join, [left_time, right_time], setup)?)
            }
            _ => stateful(Join::new(join, setup)?),
        },
        Op::Normalize { key } => stateful(Normalize::new(key, setup)?),
        Op::Upsert { key, unique: true } => stateful(NetUpserts::new(key)),
        Op::Upsert { key, unique: false } => stateful(MaterializeUpserts::new(key, setup)?),
        Op::Consolidate => stateful(Consolidate::new(setup)?),
        Op::Scan(_) | Op::Values(_) | Op::Union | Op::Write(_) => {
            return Err(Diagnostic::internal(format!("{op:?} is the runtime's to run")));
        }
    })
}
