//! Arithmetic on times and intervals.

use weir_core::text::{DayAndTime, MILLIS_PER_DAY, civil_from_days};
use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::coerce::{convert, unify};
use crate::decimal::{self, Rounding};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Fault, Kernel, Site, binary, for_integer, per_row, unary};
use crate::time::{
    NANOS_PER_SECOND, WallClock, add_months, epoch_second, unit_millis, unit_months,
};
use crate::{Context, Expr, call, cast};

pub fn functions() -> Vec<Function> {
    let unlisted = |name, params| operator(name, "", params);
    vec![
        operator("+", "time + interval", &[Moment, Interval])
            .about("A later time. Months land on the last day of a month that is too short.")
            .fallible()
            .kernel(|site| shift(site, 1)),
        operator("-", "time - interval", &[Moment, Interval])
            .about("An earlier time.")
            .fallible()
            .kernel(|site| shift(site, -1)),
        operator("+", "interval + interval", &[Interval, Interval])
            .about("The sum of two intervals of one kind.")
            .derives(|args, context| unify(args, context))
            .fallible()
            .kernel(|site| for_integer!(site.ty.kind, Int => binary(site.ty, Int::checked_add))),
        operator("-", "interval - interval", &[Interval, Interval])
            .about("Their difference.")
            .derives(|args, context| unify(args, context))
            .fallible()
            .kernel(|site| for_integer!(site.ty.kind, Int => binary(site.ty, Int::checked_sub))),
        operator("-", "-interval", &[Interval])
            .about("The opposite interval.")
            .fallible()
            .kernel(super::arithmetic::negate),
        function("ABS(interval)", &[Interval])
            .about("Its length, without a sign.")
            .fallible()
            .kernel(|site| for_integer!(site.ty.kind, Int => unary(site.ty, Int::checked_abs))),
        operator("*", "interval * number", &[Interval, Number])
            .about("A multiple of an interval, cut to whole milliseconds or months.")
            .rewrite(|args, context| scale("*", args, context)),
        operator("/", "interval / number", &[Interval, Number])
            .about("A fraction of an interval.")
            .rewrite(|args, context| scale("/", args, context)),
        unlisted("+", &[Interval, Moment])
            .rewrite(|args, context| call("+", args.into_iter().rev().collect(), context)),
        unlisted("*", &[Number, Interval])
            .rewrite(|args, context| call("*", args.into_iter().rev().collect(), context)),
        unlisted("-", &[Moment, Moment]).rewrite(|_, _| {
            Err(Diagnostic::new("one time cannot be subtracted from another")
                .hint("Write TIMESTAMPDIFF(SECOND, earlier, later), with the unit that you want."))
        }),
        function("TIMESTAMPADD(unit, count, time)", &[Text, Integer, Moment])
            .about("Adds a number of units, from `MILLISECOND` to `YEAR`.")
            .rewrite(add_units),
        function("TIMESTAMPDIFF(unit, from, to)", &[Text, Moment, Moment])
            .about("The number of whole units from one time to another, as an INT.")
            .derives(|args, context| unify(&mut args[1..], context).map(|_| TypeKind::Int))
            .fallible()
            .kernel(difference),
        operator("TIME DIFFERENCE", "(to - from) unit", &[Text, Moment, Moment])
            .with_keywords()
            .about("An interval: of months for `YEAR` and `MONTH`, and else of milliseconds.")
            .rewrite(interval_between),
        function("$ELAPSED(from, to)", &[Moment, Moment])
            .derives(|args, context| {
                let kind = match unify(&mut *args, context)? {
                    TypeKind::TimestampLtz(_) => TypeKind::TimestampLtz(3),
                    _ => TypeKind::Timestamp(3),
                };
                args.iter_mut().try_for_each(|time| convert(time, &kind, context))?;
                Ok(TypeKind::IntervalDayTime)
            })
            .fallible()
            .kernel(|site| binary(site.ty, |from: i64, to: i64| to.checked_sub(from))),
        operator("OVERLAPS", "(start, end) OVERLAPS (start, end)", &[Moment, Any, Moment, Any])
            .about("Whether two periods share an instant. An `end` may be an interval.")
            .rewrite(overlaps),
    ]
}

fn shift(site: &Site, sign: i64) -> Result<Kernel> {
    match (site.kind(0), site.kind(1)) {
        (TypeKind::Time(_), TypeKind::IntervalYearMonth) => {
            per_row!(site, |time: i64, _months: i64| time)
        }
        (kind, TypeKind::IntervalYearMonth) => {
            // As in Flink, the months of an instant are those of UTC.
            let clock = WallClock::new(kind, &Context::default());
            per_row!(site, |time: i64, months: i64| {
                let time = clock.read(time);
                let days = add_months(time.days, sign * months);
                days.and_then(|days| clock.store(DayAndTime { days, ..time }))
                    .ok_or(Fault::Overflow)
            })
        }
        (TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision), _) => {
            let ticks = sign * TypeKind::ticks_per_second(*precision) / 1000;
            binary(site.ty, move |time: i64, millis: i64| {
                time.checked_add(millis.checked_mul(ticks)?)
            })
        }
        (TypeKind::Date, _) => binary(site.ty, move |days: i32, millis: i64| {
            i32::try_from(i64::from(days) + millis / MILLIS_PER_DAY * sign).ok()
        }),
        _ => binary(site.ty, move |time: i32, millis: i64| {
            Some((i64::from(time) + millis % MILLIS_PER_DAY * sign).rem_euclid(MILLIS_PER_DAY)
                as i32)
        }),
    }
}

fn scale(operator: &str, mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let interval = args[0].ty.clone();
    convert(&mut args[0], &TypeKind::BigInt, context)?;
    let count = cast(call(operator, args, context)?, &TypeKind::BigInt.nullable(), context)?;
    // Folded here because windows and joins look for literal intervals.
    Ok(crate::simplify(cast(count, &interval, context)?, context))
}

fn interval_between(mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let unit = args[0].as_literal().and_then(Value::as_text);
    if unit.and_then(unit_months).is_some() {
        args[0] = Expr::text("MONTH");
        let months = call("TIMESTAMPDIFF", args, context)?;
        return cast(months, &TypeKind::IntervalYearMonth.nullable(), context);
    }
    call("$ELAPSED", args.split_off(1), context)
}

pub fn unknown_unit(unit: &str) -> Diagnostic {
    Diagnostic::new(format!("the unit `{unit}` does not apply here"))
        .hint("Use a unit such as YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND.")
}

fn add_units(args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let [unit, count, mut time] = args.try_into().expect("three were declared");
    let unit = unit.as_literal().and_then(Value::as_text).unwrap_or_default();
    let (length, kind) = match (unit_millis(unit), unit_months(unit)) {
        (Some(millis), _) => (millis, TypeKind::IntervalDayTime),
        (_, months) => (months.ok_or_else(|| unknown_unit(unit))?, TypeKind::IntervalYearMonth),
    };
    let widened = match time.ty.kind {
        _ if kind == TypeKind::IntervalYearMonth || length >= MILLIS_PER_DAY => None,
        TypeKind::Date => Some(TypeKind::Timestamp(6)),
        TypeKind::Timestamp(..3) if length == 1 => Some(TypeKind::Timestamp(3)),
        TypeKind::TimestampLtz(..3) if length == 1 => Some(TypeKind::TimestampLtz(3)),
        _ => None,
    };
    if let Some(kind) = widened {
        time = cast(time, &kind.nullable(), context)?;
    }
    let one = Expr::literal(Value::Int(length), kind.not_null());
    call("+", vec![time, call("*", vec![one, count], context)?], context)
}

fn difference(site: &Site) -> Result<Kernel> {
    let unit = site.keyword(0)?;
    let clock = WallClock::new(site.kind(1), &Context::default());
    let nanos = match unit {
        "NANOSECOND" => Some(1),
        "MICROSECOND" => Some(1_000),
        _ => unit_millis(unit).map(|millis| millis * 1_000_000),
    };
    let length = nanos.or(unit_months(unit)).ok_or_else(|| unknown_unit(unit))?;
    per_row!(site, |_unit: (), from: i64, to: i64| {
        let (from, to) = (clock.read(from), clock.read(to));
        let elapsed = match nanos {
            Some(_) => epoch_nanos(to) - epoch_nanos(from),
            None => months_between(from, to).into(),
        };
        let count = decimal::divide(elapsed, length.into(), Rounding::TowardsZero);
        count.and_then(|count| i32::try_from(count).ok()).map(i64::from).ok_or(Fault::Overflow)
    })
}

fn epoch_nanos(time: DayAndTime) -> i128 {
    i128::from(epoch_second(time)) * i128::from(NANOS_PER_SECOND) + i128::from(time.nanos)
}

/// The most months that can be added to the earlier time without passing the later.
fn months_between(from: DayAndTime, to: DayAndTime) -> i64 {
    let order = |time: DayAndTime, days| (days, time.second_of_day, time.nanos);
    if order(to, to.days) < order(from, from.days) {
        return -months_between(to, from);
    }
    let ((y0, m0, _), (y1, m1, _)) = (civil_from_days(from.days), civil_from_days(to.days));
    let months = (y1 - y0) * 12 + i64::from(m1) - i64::from(m0);
    let reached = add_months(from.days, months).unwrap_or(to.days);
    months - i64::from(order(from, reached) > order(to, to.days))
}

fn overlaps(args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let period = |ends: &[Expr]| -> Result<[Expr; 2]> {
        let (start, mut end) = (ends[0].clone(), ends[1].clone());
        if Interval.accepts(&end.ty.kind) {
            end = call("+", vec![start.clone(), end], context)?;
        }
        let forwards = call("<=", vec![start.clone(), end.clone()], context)?;
        let first = call("CASE", vec![forwards.clone(), start.clone(), end.clone()], context)?;
        Ok([first, call("CASE", vec![forwards, end, start], context)?])
    };
    let ([start0, end0], [start1, end1]) = (period(&args[..2])?, period(&args[2..])?);
    let tests =
        [call(">=", vec![end0, start1], context)?, call(">=", vec![end1, start0], context)?];
    call("AND", tests.into(), context)
}
