//! `GROUP BY`: keys, grouping sets and group windows.

use std::collections::{BTreeSet, HashMap, HashSet};

use sqlparser::ast as sql;
use weir_core::{Diagnostic, Result, Span, TypeKind, Value};
use weir_expr::Expr;
use weir_expr::aggregate::{AggregateCall, AggregateFunction};
use weir_plan::exprs::{columns_of, intern};
use weir_plan::{Aggregation, JoinKind, Rel, Ttl, WindowShape};

use super::Binder;
use super::block::{Clause, Scoped, Slot};
use super::stage::{Stage, operands, placed};
use super::window::WindowFunction;
use crate::ast::{Grouping, Select, SelectItem};
use crate::scalar::{self, Scope};

const MAX_SETS: usize = 4096;

/// Places in the list of keys.
type Set = Vec<usize>;

#[derive(Default)]
pub struct Groups {
    keys: Vec<Expr>,
    /// Empty unless there are several.
    sets: Vec<Set>,
}

/// `GROUP BY TUMBLE(..)`, or `HOP` or `SESSION`.
pub struct GroupWindow {
    function: WindowFunction,
    /// The time, then the lengths.
    args: Vec<Expr>,
    shape: WindowShape,
    span: Option<Span>,
}

pub fn counts<Arg>(call: &AggregateCall<Arg>) -> bool {
    call.function == AggregateFunction::Count
}

fn too_many_sets() -> Diagnostic {
    Diagnostic::new(format!("GROUP BY is over the limit of {MAX_SETS} grouping sets"))
}

/// Every union of a set from each list.
fn product(lists: impl IntoIterator<Item = Vec<Set>>) -> Result<Vec<Set>> {
    lists.into_iter().try_fold(vec![vec![]], |sets: Vec<Set>, list| {
        if sets.len() * list.len() > MAX_SETS {
            return Err(too_many_sets());
        }
        Ok(sets.iter().flat_map(|a| list.iter().map(move |b| [&a[..], b].concat())).collect())
    })
}

/// The item of the select list that a whole number stands for.
fn numbered<'a>(expr: &sql::Expr, items: &'a [SelectItem]) -> Option<&'a sql::Expr> {
    let sql::Expr::Value(sql::ValueWithSpan { value: sql::Value::Number(digits, _), .. }) = expr
    else {
        return None;
    };
    let mut counted = items.get(..digits.parse().ok()?)?.iter().map(|item| match item {
        SelectItem::Expr(expr, _) => Some(&**expr),
        SelectItem::Star(_) => None,
    });
    counted.try_fold(None, |_, item| item.map(Some))?
}

impl Scoped<'_, '_> {
    pub fn groups(&mut self, groupings: &[Grouping], select: &Select) -> Result<Groups> {
        let (mut keys, items) = (vec![], &select.items);
        let lists = self.in_clause(Clause::of_rows("GROUP BY"), |scope| {
            groupings.iter().map(|g| scope.sets(g, items, &mut keys)).collect::<Result<Vec<_>>>()
        })?;
        let mut sets = product(lists)
            .map_err(|error| error.at(keys.first().and_then(|key| key.span.clone())))?;
        if select.distinct_sets {
            let mut seen = HashSet::new();
            sets.retain(|set| seen.insert(BTreeSet::from_iter(set.clone())));
        }
        if sets.len() == 1 {
            sets.clear();
        }
        Ok(Groups { keys, sets })
    }

    fn sets(
        &mut self,
        grouping: &Grouping,
        items: &[SelectItem],
        keys: &mut Vec<Expr>,
    ) -> Result<Vec<Set>> {
        let mut set = |exprs: &Vec<sql::Expr>| -> Result<Set> {
            let bound: Vec<_> =
                exprs.iter().map(|expr| self.key(expr, items)).collect::<Result<_>>()?;
            Ok(bound.into_iter().flatten().map(|key| intern(keys, key)).collect())
        };
        match grouping {
            Grouping::Keys(exprs) => Ok(vec![set(exprs)?]),
            Grouping::Rollup(parts) | Grouping::Cube(parts) if parts.len() > MAX_SETS => {
                Err(too_many_sets())
            }
            Grouping::Rollup(parts) => {
                let parts: Vec<_> = parts.iter().map(set).collect::<Result<_>>()?;
                Ok((0..=parts.len()).rev().map(|length| parts[..length].concat()).collect())
            }
            Grouping::Cube(parts) => {
                let parts: Vec<_> = parts.iter().map(set).collect::<Result<_>>()?;
                product(parts.into_iter().map(|part| vec![part, vec![]]))
            }
            Grouping::Sets(groupings) => groupings.iter().try_fold(vec![], |mut sets, grouping| {
                sets.extend(self.sets(grouping, items, keys)?);
                if sets.len() > MAX_SETS { Err(too_many_sets()) } else { Ok(sets) }
            }),
        }
    }

    /// Gives nothing for a group window, which the block keeps.
    fn key(&mut self, expr: &sql::Expr, items: &[SelectItem]) -> Result<Option<Expr>> {
        if let sql::Expr::Function(call) = expr
            && let Some(function) = WindowFunction::named(&scalar::function_name(call))
        {
            let span = self.binder.span_of(expr);
            self.group_window(function, call, span.clone()).map_err(|error| error.at(span))?;
            return Ok(None);
        }
        let aliased = items.iter().find_map(|item| match (item, expr) {
            (SelectItem::Expr(aliased, Some(alias)), sql::Expr::Identifier(name)) => {
                (alias.name == name.value && !self.block.input.has(&name.value))
                    .then_some(&**aliased)
            }
            _ => None,
        });
        // To Flink a number is a constant key, which it stays unless that item is of single rows.
        if let Some(Ok(key)) = numbered(expr, items).map(|item| self.bind(item))
            && key.is_deterministic()
            && columns_of(&key).iter().all(|column| *column < self.block.width())
        {
            return Ok(Some(key));
        }
        self.bind(aliased.unwrap_or(expr)).map(Some)
    }

    fn plain_arguments(&mut self, name: &str, call: &sql::Function) -> Result<Vec<Expr>> {
        let args = scalar::plain_arguments(call)?;
        if args.is_empty() {
            return Err(Diagnostic::new(format!("{name} needs arguments")));
        }
        args.into_iter().map(|arg| self.bind(arg)).collect()
    }

    fn group_window(
        &mut self,
        function: WindowFunction,
        call: &sql::Function,
        span: Option<Span>,
    ) -> Result<()> {
        let name = function.name();
        if self.block.group_window.is_some() {
            return Err(Diagnostic::new("GROUP BY can have only one window"));
        }
        let args = self.plain_arguments(name, call)?;
        let lengths = function.lengths();
        if args.len() != 1 + lengths.len() {
            let usage = format!("{name}(time, {})", lengths.join(", ").to_lowercase());
            return Err(Diagnostic::new(format!("in GROUP BY, the window is written {usage}")));
        }
        let shape = self.binder.window_shape(function, &args[1..], None)?;
        self.block.group_window = Some(GroupWindow { function, args, shape, span });
        Ok(())
    }

    /// Binds `GROUPING`, and `TUMBLE_START` and its kin.
    pub fn group_function(&mut self, name: &str, call: &sql::Function) -> Result<Option<Expr>> {
        if matches!(name, "GROUPING" | "GROUPING_ID") {
            self.allow_aggregate(self.span(sql::Spanned::span(&call.name)))?;
            let keys = self.plain_arguments(name, call)?;
            return Ok(Some(
                self.block.add_slot(Slot::Grouping(keys), TypeKind::BigInt.not_null()),
            ));
        }
        if name == "GROUP_ID" && scalar::plain_arguments(call)?.is_empty() {
            self.allow_aggregate(self.span(sql::Spanned::span(&call.name)))?;
            return Ok(Some(self.block.add_slot(Slot::SetCopy, TypeKind::BigInt.not_null())));
        }
        if WindowFunction::named(name).is_some() {
            return Err(Diagnostic::new(format!("{name} belongs in FROM or GROUP BY"))
                .hint(format!("Select the bounds with {name}_START and {name}_END.")));
        }
        let Some((prefix, suffix)) = name.split_once('_') else { return Ok(None) };
        let bound =
            ["START", "END", "ROWTIME", "PROCTIME"].iter().position(|known| *known == suffix);
        let (Some(function), Some(bound)) = (WindowFunction::named(prefix), bound) else {
            return Ok(None);
        };
        let args = self.plain_arguments(name, call)?;
        let window = self.block.group_window.as_ref();
        if !window.is_some_and(|window| window.function == function && window.args == args) {
            return Err(Diagnostic::new(format!("{name} does not match a window in GROUP BY"))
                .hint(format!("Give it the same arguments as the {prefix} there.")));
        }
        let kind = match args[0].ty.kind {
            TypeKind::TimestampLtz(_) if bound >= 2 => TypeKind::TimestampLtz(3),
            _ => TypeKind::Timestamp(3),
        };
        Ok(Some(self.block.add_slot(Slot::WindowBound(bound.min(2)), kind.not_null())))
    }
}

impl Stage<'_> {
    /// Every set is also grouped by the `outer` columns. Each row of `domain` gets a result,
    /// even if it has no input.
    pub fn group(
        &mut self,
        binder: &mut Binder,
        Groups { keys: mut exprs, mut sets }: Groups,
        outer: &[Expr],
        domain: Option<&Rel>,
        ttl: Ttl,
    ) -> Result<()> {
        let block = self.block;
        let mut always: Set = outer.iter().map(|expr| intern(&mut exprs, expr.clone())).collect();
        let aggregates = block.numbered_slots().filter_map(|(column, slot)| match slot {
            Slot::Aggregate(call) => Some((column, call)),
            _ => None,
        });
        let aggregates: Vec<_> = aggregates.collect();
        let time = block.group_window.iter().map(|window| window.args[0].clone());
        let arguments = aggregates.iter().flat_map(|(_, call)| operands(call));
        let inputs: Vec<_> = exprs.iter().cloned().chain(arguments).chain(time).collect();
        let mut places = self.materialize(binder, &inputs)?.into_iter();
        let mut keys: Vec<_> = places.by_ref().take(exprs.len()).collect();
        let calls: Vec<_> = aggregates.iter().map(|(_, call)| placed(call, &mut places)).collect();
        if let Some((window, time)) = block.group_window.as_ref().zip(places.next()) {
            let mut shape = window.shape.clone();
            if let WindowShape::Session { partition, .. } = &mut shape {
                partition.clone_from(&keys);
            }
            let assigned = binder.assign_windows(window.function, &self.rel, time, shape);
            self.rel = assigned.map_err(|error| error.at(window.span.clone()))?;
            always.extend(keys.len()..keys.len() + 3);
            keys.extend(self.rel.width() - 3..self.rel.width());
        }
        sets.iter_mut().for_each(|set| set.extend(&always));
        let set_number = keys.len();
        let first_call = set_number + usize::from(!sets.is_empty());
        let grouping = weir_plan::Grouping { keys, sets: sets.clone() };
        let aggregation = Aggregation { grouping, calls: calls.clone(), ttl };
        self.rel = binder.builder.aggregate(&self.rel, aggregation)?;
        if let Some(domain) = domain {
            self.rel = with_empty_groups(binder, &self.rel, domain, &calls)?;
        }

        let rel = &self.rel;
        let results = aggregates.iter().zip(first_call..);
        self.slots = results.map(|((column, _), place)| (*column, rel.column(place))).collect();
        for (column, slot) in block.numbered_slots() {
            let value = match slot {
                Slot::WindowBound(bound) => rel.column(exprs.len() + bound),
                Slot::Grouping(asked) => {
                    by_set(binder, grouping_ids(asked, &exprs, &sets)?, || rel.column(set_number))?
                }
                Slot::SetCopy => by_set(binder, copy_numbers(&sets), || rel.column(set_number))?,
                _ => continue,
            };
            self.slots.insert(column, value);
        }
        // A literal stays one: functions may need to know their constant arguments.
        let keys =
            exprs.into_iter().zip(rel.columns()).filter(|(key, _)| key.as_literal().is_none());
        self.keys = Some(keys.collect::<HashMap<_, _>>());
        Ok(())
    }
}

/// For each set, a bit for each key that was asked about, which is 1 if the set leaves it out.
fn grouping_ids(asked: &[Expr], keys: &[Expr], sets: &[Set]) -> Result<Vec<i64>> {
    let place = |key: &Expr| {
        let error = || {
            Diagnostic::new(format!(
                "GROUPING takes only keys of GROUP BY, and not {}",
                scalar::quoted(&key.span)
            ))
            .at(key.span.clone())
        };
        keys.iter().position(|known| known == key).ok_or_else(error)
    };
    let places: Vec<_> = asked.iter().map(place).collect::<Result<_>>()?;
    let id =
        |set: &Set| places.iter().fold(0, |bits, key| bits << 1 | i64::from(!set.contains(key)));
    Ok(sets.iter().map(id).collect())
}

/// For each set, how often it has been listed before.
fn copy_numbers(sets: &[Set]) -> Vec<i64> {
    let mut seen: HashMap<BTreeSet<_>, _> = HashMap::new();
    sets.iter()
        .map(|set| *seen.entry(set.iter().collect()).and_modify(|n| *n += 1).or_insert(0))
        .collect()
}

/// The value that belongs to a row's grouping set, or 0 if there is only one.
fn by_set(binder: &Binder, values: Vec<i64>, set_number: impl Fn() -> Expr) -> Result<Expr> {
    let literal = |value: i64| Expr::literal(Value::Int(value), TypeKind::BigInt.not_null());
    let mut branches = vec![];
    for (value, number) in values.into_iter().zip(0..) {
        branches.extend([binder.call("=", [set_number(), Expr::int(number)])?, literal(value)]);
    }
    if branches.is_empty() {
        return Ok(literal(0));
    }
    branches.push(literal(0));
    binder.call("CASE", branches)
}

/// `grouped` has the domain's columns, then the calls.
fn with_empty_groups(
    binder: &Binder,
    grouped: &Rel,
    domain: &Rel,
    calls: &[AggregateCall],
) -> Result<Rel> {
    let keys: Vec<_> = (0..domain.width()).collect();
    let on = binder.same_values([domain, grouped], [&keys, &keys])?;
    let joined = binder.builder.join([domain, grouped], JoinKind::Left, on, [None; 2])?;
    let result = |(call, place): (&AggregateCall, usize)| match counts(call) {
        true => binder.call("COALESCE", [joined.column(place), Expr::int(0)]),
        false => Ok(joined.column(place)),
    };
    let results = calls.iter().zip(2 * keys.len()..).map(result);
    let columns = domain.columns().into_iter().map(Ok).chain(results).collect::<Result<_>>()?;
    Ok(joined.project(columns, &[]))
}
