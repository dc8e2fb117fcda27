//! Calls with `OVER`.

use sqlparser::ast::{
    self as sql, OrderByExpr, WindowFrameBound, WindowFrameUnits, WindowSpec, WindowType,
};
use weir_core::{Diagnostic, Result, Span, TypeKind};
use weir_expr::Expr;
use weir_expr::aggregate::AggregateCall;
use weir_plan::{Frame, FrameUnit, OverCall, SortKey};

use super::Binder;
use super::block::{Clause, Scoped, Slot};
use super::stage::{Stage, operands, placed};
use crate::scalar::{OverFunction, OverFunctionCall, Scope, quoted};

/// Each is an operator of its own.
const MAX_WINDOWS: usize = 200;
const MILLIS_PER_DAY: i64 = 86_400_000;

#[derive(Clone, PartialEq)]
pub struct OrderKey {
    pub expr: Expr,
    descending: bool,
    nulls_first: bool,
}

impl OrderKey {
    pub fn at(&self, column: usize) -> SortKey {
        SortKey { column, descending: self.descending, nulls_first: self.nulls_first }
    }
}

#[derive(Clone, PartialEq)]
pub struct OverSlot {
    window: Window,
    call: Call,
    span: Option<Span>,
}

#[derive(Clone, PartialEq)]
struct Window {
    partition: Vec<Expr>,
    order: Vec<OrderKey>,
}

#[derive(Clone, PartialEq)]
enum Call {
    Aggregate(AggregateCall<Expr>, Frame),
    Function(OverFunction),
}

impl Scoped<'_, '_> {
    pub fn order_key(&mut self, key: &OrderByExpr) -> Result<OrderKey> {
        let (descending, nulls_first) = crate::scalar::direction(key);
        Ok(OrderKey { expr: self.bind(&key.expr)?, descending, nulls_first })
    }

    pub fn over_aggregate(&mut self, call: AggregateCall<Expr>, over: &WindowType) -> Result<Expr> {
        let (ty, span) = (call.ty.clone(), call.span.clone());
        let (window, frame) = self.window(over, span.clone())?;
        let frame = self.frame(frame.as_ref(), &window.order).map_err(|e| e.at(span.clone()))?;
        let slot = OverSlot { window, call: Call::Aggregate(call, frame), span };
        Ok(self.block.add_slot(Slot::Over(slot), ty))
    }

    /// These functions see the whole partition, whatever the frame.
    pub fn over_ranking(&mut self, call: OverFunctionCall, over: &WindowType) -> Result<Expr> {
        let OverFunctionCall { function, ty, span } = call;
        let (window, _) = self.window(over, span.clone())?;
        if window.order.is_empty() && !self.binder.builder.batch {
            return Err(Diagnostic::new(format!("{} needs ORDER BY in its OVER", quoted(&span)))
                .at(span)
                .hint("To go by the order of arrival, write ORDER BY PROCTIME()."));
        }
        let slot = OverSlot { window, call: Call::Function(function), span };
        Ok(self.block.add_slot(Slot::Over(slot), ty))
    }

    fn window(
        &mut self,
        over: &WindowType,
        span: Option<Span>,
    ) -> Result<(Window, Option<sql::WindowFrame>)> {
        self.allow_over(span)?;
        let visible = self.block.windows.len();
        let spec = match over {
            WindowType::WindowSpec(spec) => self.completed(spec, visible)?,
            WindowType::NamedWindow(name) => self.named_window(name, visible)?,
        };
        let clause = Clause::of_groups("a window's definition");
        let window = self.in_clause(clause, |scope| -> Result<_> {
            let partition =
                spec.partition_by.iter().map(|key| scope.bind(key)).collect::<Result<_>>()?;
            let order =
                spec.order_by.iter().map(|key| scope.order_key(key)).collect::<Result<_>>()?;
            Ok(Window { partition, order })
        })?;
        Ok((window, spec.window_frame))
    }

    /// Looks among the first `visible` definitions, so that none can be based on itself.
    fn named_window(&self, name: &sql::Ident, visible: usize) -> Result<WindowSpec> {
        let windows = &self.block.windows[..visible.min(MAX_WINDOWS)];
        let names = || windows.iter().map(|(known, _)| known.name.as_str());
        let place = names().position(|known| known == name.value).ok_or_else(|| {
            let error = Diagnostic::new(format!("window `{}` is not defined", name.value));
            error.at(self.span(name.span)).suggest(&name.value, names())
        })?;
        self.completed(&windows[place].1, place)
    }

    /// Fills in what the definition takes from the window that it is based on.
    fn completed(&self, spec: &WindowSpec, visible: usize) -> Result<WindowSpec> {
        let Some(name) = &spec.window_name else { return Ok(spec.clone()) };
        let mut base = self.named_window(name, visible)?;
        if !spec.partition_by.is_empty() || (!spec.order_by.is_empty() && !base.order_by.is_empty())
        {
            let message = format!("the partitions and order of window `{name}` cannot be changed");
            return Err(Diagnostic::new(message).at(self.span(name.span)));
        }
        base.order_by.extend(spec.order_by.iter().cloned());
        base.window_frame = spec.window_frame.clone().or(base.window_frame);
        Ok(base)
    }

    fn frame(&mut self, frame: Option<&sql::WindowFrame>, order: &[OrderKey]) -> Result<Frame> {
        let Some(frame) = frame else {
            let end = (!order.is_empty()).then_some(0);
            return Ok(Frame { unit: FrameUnit::Range, start: None, end });
        };
        let unit = match frame.units {
            WindowFrameUnits::Rows => FrameUnit::Rows,
            WindowFrameUnits::Range => FrameUnit::Range,
            WindowFrameUnits::Groups => return Err(Diagnostic::unsupported("a GROUPS frame")),
        };
        let backwards = || {
            Diagnostic::new("the frame ends before it starts")
                .hint("Put the earlier bound first: PRECEDING, then CURRENT ROW, then FOLLOWING.")
        };
        let mut offset = |bound: &WindowFrameBound, is_start: bool| match bound {
            WindowFrameBound::CurrentRow => Ok(Some(0)),
            WindowFrameBound::Preceding(Some(n)) => self.distance(n, unit, order).map(|n| Some(-n)),
            WindowFrameBound::Following(Some(n)) => self.distance(n, unit, order).map(Some),
            WindowFrameBound::Preceding(None) if is_start => Ok(None),
            WindowFrameBound::Following(None) if !is_start => Ok(None),
            _ => Err(backwards()),
        };
        let start = offset(&frame.start_bound, true)?;
        let end = offset(frame.end_bound.as_ref().unwrap_or(&WindowFrameBound::CurrentRow), false)?;
        if start.zip(end).is_some_and(|(start, end)| start > end) {
            return Err(backwards());
        }
        Ok(Frame { unit, start, end })
    }

    /// In rows, or in the unit that the sort key is stored in.
    fn distance(&mut self, expr: &sql::Expr, unit: FrameUnit, order: &[OrderKey]) -> Result<i64> {
        let bound = self.binder.without_columns("a frame's bound", expr)?;
        let number = bound.constant(self.context())?.and_then(|value| value.as_int());
        let is_interval = bound.ty.kind == TypeKind::IntervalDayTime;
        let number = number.filter(|n| *n >= 0 && (is_interval || bound.ty.kind.is_integer()));
        let (distance, needs) = match (unit, order) {
            (FrameUnit::Rows, _) => {
                (number.filter(|_| !is_interval), "ROWS needs a whole number from 0")
            }
            (FrameUnit::Range, [key]) => {
                let distance = number.and_then(|n| match (&key.expr.ty.kind, is_interval) {
                    (TypeKind::Timestamp(p) | TypeKind::TimestampLtz(p), true) => {
                        n.checked_mul(TypeKind::ticks_per_second(*p) / 1000)
                    }
                    (TypeKind::Date, true) => Some(n / MILLIS_PER_DAY),
                    (TypeKind::Time(_), true) => Some(n),
                    (kind, false) if kind.is_integer() => Some(n),
                    _ => None,
                });
                (
                    distance,
                    "RANGE needs an interval of days or less on a time, or a whole number on an integer",
                )
            }
            (FrameUnit::Range, _) => (None, "RANGE with a distance needs exactly one sort key"),
        };
        distance.ok_or_else(|| Diagnostic::new(needs).at(self.binder.span_of(expr)))
    }
}

impl Call {
    fn operands(&self) -> Vec<Expr> {
        match self {
            Self::Aggregate(call, _) => operands(call).collect(),
            Self::Function(OverFunction::Shift { value, default, .. }) => {
                [value].into_iter().chain(default).cloned().collect()
            }
            Self::Function(_) => vec![],
        }
    }

    fn placed(&self, places: &mut impl Iterator<Item = usize>) -> OverCall {
        match self {
            Self::Aggregate(call, frame) => OverCall::Aggregate(placed(call, places), *frame),
            Self::Function(OverFunction::Rank(function)) => OverCall::Rank(*function),
            Self::Function(OverFunction::Shift { offset, default, .. }) => OverCall::Shift {
                value: places.next().unwrap_or_default(),
                offset: *offset,
                default: default.as_ref().and_then(|_| places.next()),
            },
            Self::Function(OverFunction::Ntile(tiles)) => OverCall::Ntile(*tiles),
            Self::Function(OverFunction::PercentRank) => OverCall::PercentRank,
            Self::Function(OverFunction::CumeDist) => OverCall::CumeDist,
        }
    }
}

impl Stage<'_> {
    /// Computes every `OVER` call, in one operator for each partitioning and order.
    pub fn over(&mut self, binder: &mut Binder, outer: &[Expr]) -> Result<()> {
        let mut groups: Vec<Vec<(usize, &OverSlot)>> = vec![];
        for (column, slot) in self.block.numbered_slots() {
            let Slot::Over(slot) = slot else { continue };
            match groups.iter_mut().find(|group| group[0].1.window == slot.window) {
                Some(group) => group.push((column, slot)),
                None => groups.push(vec![(column, slot)]),
            }
        }
        if let Some(excess) = groups.get(MAX_WINDOWS) {
            let message = format!("SELECT is over the limit of {MAX_WINDOWS} different windows");
            return Err(Diagnostic::new(message).at(excess[0].1.span.clone()));
        }
        // Windows in time order need their input before it is updating, and only the last
        // ranking can become a Top-N.
        groups.sort_by_key(|group| {
            let ranks = |call: &Call| matches!(call, Call::Function(OverFunction::Rank(_)));
            let by_time = matches!(&group[0].1.window.order[..], [key] if !key.descending && key.expr.ty.kind.is_timestamp());
            (!by_time, group.iter().any(|(_, slot)| ranks(&slot.call)))
        });
        for group in groups {
            let Window { partition, order } = &group[0].1.window;
            let keys =
                partition.iter().chain(outer).chain(order.iter().map(|key| &key.expr)).cloned();
            let inputs: Vec<_> =
                keys.chain(group.iter().flat_map(|(_, slot)| slot.call.operands())).collect();
            let mut places = self.materialize(binder, &inputs)?.into_iter();
            let partition = places.by_ref().take(partition.len() + outer.len()).collect();
            let order =
                order.iter().zip(places.by_ref()).map(|(key, place)| key.at(place)).collect();
            let calls = group.iter().map(|(_, slot)| slot.call.placed(&mut places)).collect();
            let first = self.rel.width();
            self.rel = binder.builder.over(&self.rel, partition, order, calls);
            for ((column, _), place) in group.iter().zip(first..) {
                self.slots.insert(*column, self.rel.column(place));
            }
        }
        Ok(())
    }
}
