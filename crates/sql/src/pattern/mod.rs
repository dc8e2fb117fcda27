//! Binds `MATCH_RECOGNIZE`: a projection computes what single rows decide, the pattern operator
//! gathers values from each match, and another projection makes the measures of those.

mod scope;
mod shape;

use weir_core::{Diagnostic, Result, TypeKind};
use weir_expr::Expr;
use weir_plan::exprs::{as_column, conjunction, conjuncts, intern, replace};
use weir_plan::{
    Clock, Op, Over, OverCall, OverOrder, Pattern, PatternVariable, Reading, Rel, Sort, SortKey,
};

use self::scope::PatternScope;
use self::shape::Outline;
use crate::parser::MatchRecognize;
use crate::scalar::{self, Scope};

/// `rows` binds plain expressions over `input`. The result's columns are named.
pub fn bind(
    clause: &MatchRecognize,
    input: &Rel,
    rows: &mut dyn Scope,
    batch: bool,
) -> Result<Rel> {
    if input.updating && !batch {
        return Err(Diagnostic::new(
            "MATCH_RECOGNIZE needs insert-only rows, but these are updated",
        )
        .at(clause.span.clone())
        .hint("Match before aggregating or joining, or use windows, which only insert."));
    }
    let Outline { names, shape, absent, skip } = Outline::of(clause)?;
    let partition = clause.partition_by.iter().map(|key| column(key, "PARTITION BY", rows));
    let partition = partition.collect::<Result<Vec<_>>>()?;
    let (input, clock, order) = ordered(clause, input, rows, batch)?;
    let within = within(clause, rows)?;

    let mut scope = PatternScope::new(rows, &input, &names, clock);
    let measures = clause.measures.iter().map(|(measure, _)| scalar::bind(measure, &mut scope));
    let measures = measures.collect::<Result<Vec<_>>>()?;
    let measured = scope.operands.len();
    let definitions = (0..names.len()).map(|variable| define(clause, variable, &mut scope));
    let definitions = definitions.collect::<Result<Vec<_>>>()?;

    let mut operands = std::mem::take(&mut scope.operands);
    let mut columns = std::mem::take(&mut scope.columns);
    for operand in &mut operands {
        let local = operand.variable.and_then(|variable| definitions[variable].0.as_ref());
        if let (Reading::Aggregate(call), Some(local)) = (&mut operand.reading, local) {
            call.args
                .iter_mut()
                .try_for_each(|arg| guard(arg, local, &mut columns, scope.context()))?;
        }
    }
    let variables =
        names.iter().zip(definitions).map(|(name, (local, contextual))| PatternVariable {
            name: name.clone(),
            local: local.map(|it| intern(&mut columns, it)),
            contextual,
        });
    let variables = variables.collect();
    let pattern = Pattern {
        partition,
        clock,
        order,
        variables,
        shape,
        absent,
        within,
        skip,
        operands,
        measured,
    };
    let prepared = with_previous_rows(&input, &pattern, &scope.shifts).project(columns, &[]);
    measure(clause, &prepared.then(Op::Pattern(pattern)), measures)
}

fn column(key: &crate::ast::Expr, clause: &str, rows: &mut dyn Scope) -> Result<usize> {
    let key = scalar::bind(key, rows)?;
    as_column(&key).ok_or_else(|| {
        Diagnostic::new(format!("{clause} in MATCH_RECOGNIZE takes only columns"))
            .at(key.span)
            .hint("Compute the value in a view or subquery.")
    })
}

/// The input, which in batch mode gains a column of milliseconds; its clock; and its further order.
fn ordered(
    clause: &MatchRecognize,
    input: &Rel,
    rows: &mut dyn Scope,
    batch: bool,
) -> Result<(Rel, Clock, Vec<SortKey>)> {
    let keys = clause.order_by.iter().map(|key| {
        let (descending, nulls_first) = scalar::direction(key);
        Ok(SortKey { column: column(&key.expr, "ORDER BY", rows)?, descending, nulls_first })
    });
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let refuse = |fact: String| {
        Diagnostic::new(fact)
            .at(clause.span.clone())
            .hint("Start ORDER BY with an ascending column that has a WATERMARK or is PROCTIME().")
    };
    let Some((first, rest)) = keys.split_first() else {
        return Err(refuse("MATCH_RECOGNIZE needs ORDER BY".into()));
    };
    let field = &input.fields[first.column];
    match input.clock(first.column) {
        _ if first.descending => {
            Err(refuse(format!("rows cannot be matched by descending `{}`", field.name)))
        }
        Some(Clock::Processing) if !rest.is_empty() => {
            Err(Diagnostic::unsupported("a further ORDER BY key after processing time")
                .at(clause.span.clone()))
        }
        Some(clock) => Ok((input.clone(), clock, rest.to_vec())),
        None if batch && field.ty.kind.is_timestamp() => {
            let ty = Pattern::time_type(&field.ty);
            let time = weir_expr::cast(input.column(first.column), &ty, rows.context())?;
            let (input, places) = input.extended([time]);
            Ok((input, Clock::Event(places[0]), keys))
        }
        None => Err(refuse(format!("column `{}` is not a time attribute", field.name))),
    }
}

fn within(clause: &MatchRecognize, rows: &mut dyn Scope) -> Result<Option<i64>> {
    let Some(interval) = &clause.within else { return Ok(None) };
    let interval = scalar::bind(interval, rows)?;
    match interval.constant(rows.context())?.and_then(|value| value.as_int()) {
        Some(millis @ 1..) if interval.ty.kind == TypeKind::IntervalDayTime => Ok(Some(millis)),
        _ => Err(Diagnostic::new("WITHIN needs a positive, constant interval of days or less")
            .at(interval.span)
            .hint("Write it like WITHIN INTERVAL '15' MINUTE.")),
    }
}

/// Splits a definition into what the row alone decides, over the input, and the rest.
fn define(
    clause: &MatchRecognize,
    variable: usize,
    scope: &mut PatternScope,
) -> Result<(Option<Expr>, Option<Expr>)> {
    let name = &scope.names[variable];
    let Some((_, condition)) = clause.definitions.iter().find(|(defined, _)| defined.name == *name)
    else {
        return Ok((None, None));
    };
    let known = scope.operands.len();
    scope.defining = Some(variable);
    let (mut local, mut contextual) = (vec![], vec![]);
    for term in conjuncts(&scalar::bind_condition(condition, "DEFINE", scope)?) {
        // What can fail is left for the rows that a match reaches.
        match scope.over_own_row(&term).filter(|term| !term.can_fail()) {
            Some(term) => local.push(term),
            None => contextual.push(term),
        }
    }
    // The operands that only the local terms used need not be kept for each match.
    let added = scope.operands.split_off(known);
    let contextual = conjunction(contextual).map(|condition| {
        replace(&condition, &mut |part| {
            let operand = added[as_column(part)?.checked_sub(known)?].clone();
            Some(
                Expr::column(intern(&mut scope.operands, operand), part.ty.clone())
                    .at(part.span.clone()),
            )
        })
    });
    Ok((conjunction(local), contextual))
}

/// An aggregate's argument is computed for every row, and must not fail on another variable's.
fn guard(
    arg: &mut usize,
    local: &Expr,
    columns: &mut Vec<Expr>,
    context: &weir_expr::Context,
) -> Result<()> {
    if columns[*arg].can_fail() {
        let branches = vec![local.clone(), columns[*arg].clone(), Expr::null(TypeKind::Null)];
        *arg = intern(columns, weir_expr::call("CASE", branches, context)?);
    }
    Ok(())
}

/// `PREV` is the partition's previous row whatever it matched, which is just what `LAG` gives.
fn with_previous_rows(input: &Rel, pattern: &Pattern, shifts: &[(usize, i64)]) -> Rel {
    if shifts.is_empty() {
        return input.clone();
    }
    let partition = pattern.partition.clone();
    let sorted = match pattern.clock {
        Clock::Event(time) if !pattern.order.is_empty() => input.then(Op::Sort(Sort {
            partition: partition.clone(),
            time: Some(time),
            keys: pattern.order.clone(),
        })),
        _ => input.clone(),
    };
    let calls =
        shifts.iter().map(|&(value, rows)| OverCall::Shift { value, offset: -rows, default: None });
    sorted.then(Op::Over(Over {
        partition,
        order: OverOrder::Time(pattern.clock),
        calls: calls.collect(),
    }))
}

fn measure(clause: &MatchRecognize, matches: &Rel, measures: Vec<Expr>) -> Result<Rel> {
    let keys = clause.partition_by.len();
    let mut names = matches.names()[..keys].to_vec();
    for (_, alias) in &clause.measures {
        if names.contains(&alias.name) {
            let fact = format!("the result already has a column `{}`", alias.name);
            return Err(Diagnostic::new(fact)
                .at(alias.span.clone())
                .hint("Give the measure another name."));
        }
        names.push(alias.name.clone());
    }
    if names.is_empty() {
        return Err(Diagnostic::new("MATCH_RECOGNIZE needs MEASURES or PARTITION BY")
            .at(clause.span.clone()));
    }
    let place = |operand: usize| operand.saturating_add(keys).min(matches.width() - 1);
    let measures = measures.iter().map(|measure| {
        replace(measure, &mut |part| {
            Some(matches.column(place(as_column(part)?)).at(part.span.clone()))
        })
    });
    Ok(matches.project((0..keys).map(|key| matches.column(key)).chain(measures).collect(), &names))
}
