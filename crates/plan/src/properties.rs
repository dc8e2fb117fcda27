//! What follows about an operator's output from the operator and its inputs.

use weir_core::connector::ChangelogMode;
use weir_core::{Field, SqlType, TypeKind};
use weir_expr::Expr;

use crate::exprs::{as_column, as_equality, as_path, conjuncts};
use crate::{
    AttachedWindow, Clock, Join, JoinKind, JoinTiming, Op, OverCall, OverOrder, RankFunction, Rel,
    Scan, TimeDomain, Unnest, Window, WindowShape, Windowing,
};

const MAX_KEYS: usize = 8;

/// What a column has to do with time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Role {
    pub time: Option<TimeKind>,
    pub(crate) window: Option<(Bound, WindowKind)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeKind {
    Event,
    Processing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Start,
    End,
    Time,
}

/// Windows of one kind line up, whichever input they were cut from.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowKind {
    shape: WindowShape,
    domain: TimeDomain,
}

impl Rel {
    /// The clock that the column shows, if it is a time attribute.
    pub fn clock(&self, column: usize) -> Option<Clock> {
        self.roles[column].time.map(|kind| match kind {
            TimeKind::Event => Clock::Event(column),
            TimeKind::Processing => Clock::Processing,
        })
    }

    /// The window whose start and end are both among these columns.
    pub(crate) fn window_in(&self, columns: &[usize]) -> Option<AttachedWindow> {
        let bound = |wanted: Bound| {
            columns.iter().find_map(|column| match &self.roles[*column].window {
                Some((bound, kind)) if *bound == wanted => Some((*column, kind)),
                _ => None,
            })
        };
        let ((start, kind), (end, end_kind)) = (bound(Bound::Start)?, bound(Bound::End)?);
        (kind == end_kind).then_some(AttachedWindow { start, end, domain: kind.domain })
    }
}

fn window_kind(window: &Window, input: &Rel) -> WindowKind {
    let domain = match window.clock {
        Clock::Processing => TimeDomain::Processing,
        Clock::Event(column) => match input.fields[column].ty.kind {
            TypeKind::TimestampLtz(_) => TimeDomain::TimestampLtz,
            _ => TimeDomain::Timestamp,
        },
    };
    let mut shape = window.shape.clone();
    if let WindowShape::Session { partition, .. } = &mut shape {
        partition.clear();
    }
    WindowKind { shape, domain }
}

fn window_fields(domain: TimeDomain) -> Vec<Field> {
    let bound = TypeKind::Timestamp(3);
    let time = if domain == TimeDomain::Timestamp { &bound } else { &TypeKind::TimestampLtz(3) };
    let named = [("window_start", &bound), ("window_end", &bound), ("window_time", time)];
    named.map(|(name, kind)| Field::new(name, kind.clone().not_null())).into()
}

pub fn unnamed(first: usize, types: impl IntoIterator<Item = SqlType>) -> Vec<Field> {
    types.into_iter().zip(first..).map(|(ty, n)| Field::new(format!("$f{n}"), ty)).collect()
}

/// Names each expression after the column or field that it copies, if it does.
fn projected(exprs: &[Expr], input: &[Field]) -> Vec<Field> {
    let mut fields = unnamed(0, exprs.iter().map(|expr| expr.ty.clone()));
    for (field, path) in fields.iter_mut().zip(exprs.iter().map(as_path)) {
        let mut within = input;
        for index in path.unwrap_or_default() {
            field.name.clone_from(&within[index].name);
            if let TypeKind::Row(inner) = &within[index].ty.kind {
                within = inner;
            }
        }
    }
    fields
}

impl Scan {
    /// The columns that the scan's expressions are over.
    pub(crate) fn read_fields(&self) -> Vec<Field> {
        let offered = self.source.metadata();
        let metadata = self.request.metadata.iter().filter_map(|key| {
            let column = offered.iter().find(|column| column.key == *key)?;
            Some(Field::new(key, column.ty.clone()))
        });
        self.request.columns.iter().cloned().chain(metadata).collect()
    }
}

pub fn fields(op: &Op, inputs: &[Rel]) -> Vec<Field> {
    let picked = |columns: &[usize]| -> Vec<Field> {
        columns.iter().map(|column| inputs[0].fields[*column].clone()).collect()
    };
    let appended = |own: Vec<Field>| [inputs[0].fields.clone(), own].concat();
    match op {
        Op::Scan(scan) => projected(&scan.columns, &scan.read_fields()),
        Op::Values(_) | Op::Write(_) => vec![],
        Op::Calc(calc) => projected(&calc.columns, &inputs[0].fields),
        Op::Pattern(pattern) => pattern.fields(&inputs[0].fields),
        Op::Unnest(unnest) => appended(item_fields(unnest, &inputs[0])),
        Op::Union => {
            let mut fields = inputs[0].fields.clone();
            for (index, field) in fields.iter_mut().enumerate() {
                field.ty.nullable = inputs.iter().any(|input| input.fields[index].ty.nullable);
            }
            fields
        }
        Op::Aggregate(aggregate) => {
            let calls = aggregate.calls.iter().map(|call| call.ty.clone());
            [picked(&aggregate.keys), unnamed(aggregate.keys.len(), calls)].concat()
        }
        Op::WindowAssign(window) => appended(window_fields(window_kind(window, &inputs[0]).domain)),
        Op::WindowAggregate(aggregate) => {
            let domain = match &aggregate.windowing {
                Windowing::Assign(window) => window_kind(window, &inputs[0]).domain,
                Windowing::Attached(window) => window.domain,
            };
            let calls = unnamed(aggregate.keys.len(), aggregate.calls.iter().map(|c| c.ty.clone()));
            [picked(&aggregate.keys), calls, window_fields(domain)].concat()
        }
        Op::Over(over) => {
            let types = over.calls.iter().map(|call| match call {
                OverCall::Aggregate(call, _) => call.ty.clone(),
                OverCall::Shift { value, .. } => inputs[0].fields[*value].ty.with_nullable(true),
                OverCall::Rank(_) | OverCall::Ntile(_) => TypeKind::BigInt.not_null(),
                OverCall::PercentRank | OverCall::CumeDist => TypeKind::Double.not_null(),
            });
            appended(unnamed(inputs[0].width(), types))
        }
        Op::Rank(rank) => appended(unnamed(
            inputs[0].width(),
            rank.emit_place.then(|| TypeKind::BigInt.not_null()),
        )),
        Op::Join(join) => {
            let sides = inputs.iter().enumerate().take(1 + usize::from(join.kind.gives_right()));
            let padded = |(side, input): (usize, &Rel)| {
                let mut fields = input.fields.clone();
                fields.iter_mut().for_each(|field| field.ty.nullable |= join.kind.pads(side));
                fields
            };
            sides.flat_map(padded).collect()
        }
        Op::Sort(_) | Op::Normalize { .. } | Op::Upsert { .. } | Op::Consolidate => {
            appended(vec![])
        }
    }
}

fn item_fields(unnest: &Unnest, input: &Rel) -> Vec<Field> {
    let mut fields = match &input.fields[unnest.collection].ty.kind {
        TypeKind::Map(key, value) => {
            vec![Field::new("KEY", (**key).clone()), Field::new("VALUE", (**value).clone())]
        }
        TypeKind::Array(item) | TypeKind::Multiset(item) => match &item.kind {
            TypeKind::Row(fields) => {
                let ty = |field: &Field| field.ty.with_nullable(field.ty.nullable || item.nullable);
                fields.iter().map(|field| Field::new(&field.name, ty(field))).collect()
            }
            _ => vec![Field::new("EXPR$0", (**item).clone())],
        },
        _ => vec![],
    };
    fields.extend(unnest.ordinality.then(|| Field::new("ORDINALITY", TypeKind::Int.not_null())));
    fields.iter_mut().for_each(|field| field.ty.nullable |= unnest.outer);
    fields
}

fn window_roles(kind: &WindowKind) -> [Role; 3] {
    let time = match kind.domain {
        TimeDomain::Processing => TimeKind::Processing,
        _ => TimeKind::Event,
    };
    [(Bound::Start, None), (Bound::End, None), (Bound::Time, Some(time))]
        .map(|(bound, time)| Role { time, window: Some((bound, kind.clone())) })
}

/// A column stays a time attribute only while the watermark stays behind its values.
pub fn roles(op: &Op, inputs: &[Rel], width: usize) -> Vec<Role> {
    let timed = |kind| Role { time: Some(kind), window: None };
    let times = |input: &Rel| -> Vec<Role> {
        input.roles.iter().map(|role| Role { time: role.time, window: None }).collect()
    };
    let windows = |input: &Rel, keep: bool| -> Vec<Role> {
        let role = |role: &Role| Some(role.clone()).filter(|role| keep && role.window.is_some());
        input.roles.iter().map(|each| role(each).unwrap_or_default()).collect()
    };
    let mut roles = match op {
        Op::Scan(scan) => {
            let event_time = scan.watermark.as_ref().map(|watermark| &watermark.event_time);
            let role = |expr| (Some(expr) == event_time).then(|| timed(TimeKind::Event));
            scan.columns.iter().map(|expr| role(expr).unwrap_or_default()).collect()
        }
        Op::Calc(calc) => {
            let role = |expr: &Expr| match as_column(
                expr.as_call("$RETYPE").map_or(expr, |args| &args[0]),
            ) {
                Some(column) => inputs[0].roles[column].clone(),
                None if expr.as_call("PROCTIME").is_some() => timed(TimeKind::Processing),
                None => Role::default(),
            };
            calc.columns.iter().map(role).collect()
        }
        Op::Union => {
            let shared = |(index, role): (usize, &Role)| {
                let agreed = inputs.iter().all(|input| input.roles[index] == *role);
                let time =
                    role.time.filter(|_| inputs.iter().all(|i| i.roles[index].time == role.time));
                Role { time, window: role.window.clone().filter(|_| agreed) }
            };
            inputs[0].roles.iter().enumerate().map(shared).collect()
        }
        Op::WindowAssign(window) => {
            [times(&inputs[0]), window_roles(&window_kind(window, &inputs[0])).into()].concat()
        }
        Op::WindowAggregate(aggregate) => {
            let kind = match &aggregate.windowing {
                Windowing::Assign(window) => Some(window_kind(window, &inputs[0])),
                Windowing::Attached(window) => {
                    inputs[0].roles[window.start].window.clone().map(|(_, kind)| kind)
                }
            };
            let bounds = kind.iter().flat_map(window_roles);
            std::iter::repeat_n(Role::default(), width - 3).chain(bounds).collect()
        }
        Op::Over(over) if matches!(over.order, OverOrder::Sorted(_)) => vec![],
        Op::Pattern(pattern) => {
            [vec![Role::default(); width - 1], vec![timed(pattern.time_kind())]].concat()
        }
        Op::Rank(rank) if rank.window.is_some() => windows(&inputs[0], true),
        Op::Join(join) => match join.timing {
            JoinTiming::Regular => vec![],
            JoinTiming::Interval { .. } => inputs.iter().flat_map(times).collect(),
            JoinTiming::Window { .. } => {
                (0..2).flat_map(|side| windows(&inputs[side], !join.kind.pads(side))).collect()
            }
            JoinTiming::Temporal { .. } => times(&inputs[0]),
        },
        Op::Values(_) | Op::Aggregate(_) | Op::Write(_) | Op::Consolidate => vec![],
        _ => inputs[0].roles.clone(),
    };
    roles.resize(width, Role::default());
    roles
}

/// `inputs` says the same of each input.
pub fn is_updating(op: &Op, inputs: &[bool]) -> bool {
    let input_updates = inputs.contains(&true);
    match op {
        Op::Scan(scan) => scan.source.changelog() != ChangelogMode::InsertOnly,
        Op::Aggregate(aggregate) => input_updates || !aggregate.calls.is_empty(),
        Op::WindowAggregate(aggregate) => aggregate.early_fire.is_some(),
        Op::Pattern(_) => false,
        Op::Over(over) => matches!(over.order, OverOrder::Sorted(_)),
        Op::Rank(rank) => {
            rank.window.is_none() && (input_updates || rank.latest_wins || !rank.order.is_empty())
        }
        Op::Join(join) => match join.timing {
            JoinTiming::Regular => {
                input_updates || !matches!(join.kind, JoinKind::Inner | JoinKind::Semi)
            }
            JoinTiming::Temporal { .. } => inputs[0],
            JoinTiming::Interval { .. } | JoinTiming::Window { .. } => false,
        },
        Op::Normalize { .. } => true,
        Op::Consolidate => false,
        _ => input_updates,
    }
}

pub fn keys(op: &Op, inputs: &[Rel]) -> Vec<Vec<usize>> {
    let through = |keys: &[Vec<usize>], exprs: &[Expr]| -> Vec<Vec<usize>> {
        let place = |column: &usize| exprs.iter().position(|expr| is_copy_of(expr, *column));
        keys.iter().filter_map(|key| key.iter().map(place).collect()).collect()
    };
    let mut keys = match op {
        Op::Scan(scan) => {
            let place = |column: &usize| {
                let name = &scan.table.columns[*column].name;
                scan.request.columns.iter().position(|field| field.name == *name)
            };
            let key = scan.table.primary_key.as_ref().and_then(|k| k.iter().map(place).collect());
            through(key.as_slice(), &scan.columns)
        }
        Op::Calc(calc) => through(&inputs[0].keys, &calc.columns),
        Op::Aggregate(aggregate) => vec![(0..aggregate.keys.len()).collect()],
        Op::WindowAggregate(aggregate) => {
            let start = aggregate.keys.len() + aggregate.calls.len();
            let with =
                |bounds: &[usize]| (0..aggregate.keys.len()).chain(bounds.to_vec()).collect();
            match &aggregate.windowing {
                Windowing::Assign(Window { shape: WindowShape::Cumulate { .. }, .. }) => {
                    vec![with(&[start + 1])]
                }
                Windowing::Assign(_) => vec![with(&[start]), with(&[start + 1])],
                Windowing::Attached(_) => vec![with(&[start, start + 1])],
            }
        }
        Op::Rank(rank) => {
            let mut key = rank.partition.clone();
            key.extend(rank.window.iter().flat_map(|window| [window.start, window.end]));
            let single = rank.first == rank.last;
            key.extend((!single).then_some(inputs[0].width()));
            let unique = rank.function == RankFunction::RowNumber && (single || rank.emit_place);
            unique.then_some(key).into_iter().chain(inputs[0].keys.clone()).collect()
        }
        Op::Join(join) => join_keys(join, inputs),
        Op::Normalize { key } | Op::Upsert { key, .. } => vec![key.clone()],
        Op::Over(_) | Op::Sort(_) | Op::Consolidate => inputs[0].keys.clone(),
        _ => vec![],
    };
    keys.truncate(MAX_KEYS);
    keys
}

/// Whether the expression is the column, or a cast of it that keeps different values apart.
fn is_copy_of(expr: &Expr, column: usize) -> bool {
    let Some([from]) = expr.as_call("CAST") else { return as_column(expr) == Some(column) };
    let ranges = from.ty.kind.integer_range().zip(expr.ty.kind.integer_range());
    let widens = ranges.is_some_and(|(from, to)| from.end() <= to.end());
    let spells = matches!((&from.ty.kind, &expr.ty.kind),
        (TypeKind::Char(from) | TypeKind::Varchar(from), TypeKind::Varchar(to)) if from <= to);
    (widens || spells || from.ty.kind == expr.ty.kind) && is_copy_of(from, column)
}

fn join_keys(join: &Join, inputs: &[Rel]) -> Vec<Vec<usize>> {
    let width = inputs[0].width();
    let mut matched =
        [0, 1].map(|side| Vec::from_iter(join.keys.iter().map(|k| [k.left, k.right][side])));
    for term in join.residual.iter().flat_map(conjuncts) {
        let pair = as_equality(&term).and_then(|(a, b, _)| as_column(a).zip(as_column(b)));
        if let Some((a, b)) = pair.filter(|(a, b)| (*a < width) != (*b < width)) {
            matched[0].push(a.min(b));
            matched[1].push(a.max(b) - width);
        }
    }
    let left = inputs[0].keys.clone();
    if !join.kind.gives_right() || matches!(join.timing, JoinTiming::Temporal { .. }) {
        return left;
    }
    let shifted = |key: &Vec<usize>| key.iter().map(|column| column + width).collect::<Vec<_>>();
    let right: Vec<_> = inputs[1].keys.iter().map(shifted).collect();
    let mut keys = vec![];
    if !join.kind.pads(0) && inputs[1].is_unique_by(&matched[1]) {
        keys.extend(left.clone());
    }
    if !join.kind.pads(1) && inputs[0].is_unique_by(&matched[0]) {
        keys.extend(right.clone());
    }
    if join.kind != JoinKind::Full {
        keys.extend(left.iter().flat_map(|a| right.iter().map(|b| [&a[..], b].concat())));
    }
    keys
}
