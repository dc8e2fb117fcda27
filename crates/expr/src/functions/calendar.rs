//! The fields of dates and times, and the present moment.

use std::sync::Arc;

use arrow::array::TimestampMillisecondArray;
use weir_core::text::{DayAndTime, MILLIS_PER_DAY, civil_from_days, days_from_civil};
use weir_core::{Diagnostic, Result, TypeKind};

use super::interval::unknown_unit;
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Fault, Kernel, Site, kernel, per_row};
use crate::time::*;
use crate::{Context, Expr, call, cast};

/// Declares the short forms of `EXTRACT`.
macro_rules! fields {
    ($($syntax:literal, $unit:literal, $about:literal;)*) => {
        [$(function($syntax, &[Any])
            .about($about)
            .rewrite(|args, context| field($unit, args, context))),*]
    };
}

pub fn functions() -> Vec<Function> {
    let fields = fields! {
        "YEAR(time)", "YEAR", "The year.";
        "QUARTER(time)", "QUARTER", "1 to 4.";
        "MONTH(time)", "MONTH", "1 to 12.";
        "WEEK(time)", "WEEK", "The ISO week, 1 to 53.";
        "DAYOFYEAR(time)", "DOY", "1 to 366.";
        "DAYOFMONTH(time)", "DAY", "1 to 31.";
        "DAYOFWEEK(time)", "DOW", "1 for Sunday, to 7.";
        "HOUR(time)", "HOUR", "0 to 23.";
        "MINUTE(time)", "MINUTE", "0 to 59.";
        "SECOND(time)", "SECOND", "0 to 59.";
    };
    present().into_iter().chain(parts()).chain(fields).collect()
}

fn present() -> Vec<Function> {
    let instant = |name, syntax, about| {
        operator(name, syntax, &[]).about(about).gives(TypeKind::TimestampLtz(3)).varying().kernel(
            |_| {
                kernel(|call| {
                    Ok(Arc::new(TimestampMillisecondArray::from_value(call.clocks.now, call.len)))
                })
            },
        )
    };
    let local = |syntax, about| function(syntax, &[]).about(about);
    vec![
        instant(
            "CURRENT_TIMESTAMP",
            "CURRENT_TIMESTAMP",
            "When the row is processed. Also `NOW()` and `CURRENT_ROW_TIMESTAMP()`.",
        )
        .also(&["NOW", "CURRENT_ROW_TIMESTAMP"]),
        instant("PROCTIME", "PROCTIME()", "The same, as a processing-time attribute."),
        local("LOCALTIMESTAMP", "The wall-clock time in the session's zone.")
            .rewrite(|_, context| now_as(TypeKind::Timestamp(3), context)),
        local("CURRENT_DATE", "Its date.").rewrite(|_, context| now_as(TypeKind::Date, context)),
        local("CURRENT_TIME", "Its time of day. Also `LOCALTIME`.")
            .also(&["LOCALTIME"])
            .rewrite(|_, context| now_as(TypeKind::Time(0), context)),
        local("UNIX_TIMESTAMP()", "The seconds since 1970.").rewrite(|_, context| {
            call("EXTRACT", vec![Expr::text("EPOCH"), call("NOW", vec![], context)?], context)
        }),
        function("CURRENT_WATERMARK(event_time)", &[Timestamp])
            .about("The watermark that the row meets, or NULL before the first.")
            .derives(|args, _| match args[0].ty.kind {
                TypeKind::Timestamp(..=3) => Ok(TypeKind::Timestamp(3)),
                TypeKind::TimestampLtz(..=3) => Ok(TypeKind::TimestampLtz(3)),
                _ => Err(Diagnostic::new("CURRENT_WATERMARK needs an event-time attribute")),
            })
            .or_null()
            .varying()
            .kernel(|_| {
                kernel(|call| {
                    Ok(Arc::new(TimestampMillisecondArray::from(vec![
                        call.clocks.watermark;
                        call.len
                    ])))
                })
            }),
    ]
}

fn parts() -> Vec<Function> {
    vec![
        function("EXTRACT(unit FROM time)", &[Text, Moment])
            .with_keywords()
            .about(
                "A BIGINT field: `MILLENNIUM` down to `NANOSECOND`, `DOW`, `ISODOW`, `DOY`, \
                 `ISOYEAR` or `EPOCH`.",
            )
            .gives(TypeKind::BigInt)
            .kernel(extract),
        function("EXTRACT(unit FROM interval)", &[Text, Interval])
            .with_keywords()
            .about("A field of an interval.")
            .gives(TypeKind::BigInt)
            .kernel(extract_from_interval),
        function("FLOOR(time TO unit)", &[Moment, Text])
            .with_keywords()
            .about("The start of the unit that the time is in. Weeks start on Sunday.")
            .fallible()
            .kernel(|site| to_unit(site, false)),
        function("CEIL(time TO unit)", &[Moment, Text])
            .also(&["CEILING"])
            .with_keywords()
            .about("The first start of a unit from that time on.")
            .fallible()
            .kernel(|site| to_unit(site, true)),
        function("LAST_DAY(date)", &[Moment]).about("The last day of the month.").rewrite(
            |mut args, context| {
                let date = cast(args.remove(0), &TypeKind::Date.nullable(), context)?;
                let first = call("FLOOR", vec![date, Expr::text("MONTH")], context)?;
                let add = |unit, count, date| {
                    call("TIMESTAMPADD", vec![Expr::text(unit), Expr::int(count), date], context)
                };
                add("DAY", -1, add("MONTH", 1, first)?)
            },
        ),
    ]
}

fn field(unit: &str, mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    args.insert(0, Expr::text(unit));
    call("EXTRACT", args, context)
}

fn now_as(kind: TypeKind, context: &Context) -> Result<Expr> {
    cast(call("NOW", vec![], context)?, &kind.not_null(), context)
}

fn extract(site: &Site) -> Result<Kernel> {
    fn year(time: DayAndTime) -> i64 {
        civil_from_days(time.days).0
    }
    let unit = site.keyword(0)?;
    let mut clock = WallClock::new(site.kind(1), site.context);
    clock.zone.take_if(|_| unit == "EPOCH");
    let of_clock: Option<fn(DayAndTime) -> i64> = match unit {
        "HOUR" => Some(|time| (time.second_of_day / 3600).into()),
        "MINUTE" => Some(|time| (time.second_of_day / 60 % 60).into()),
        "SECOND" => Some(|time| (time.second_of_day % 60).into()),
        "MILLISECOND" => Some(|time| (time.nanos / 1_000_000).into()),
        "MICROSECOND" => Some(|time| (time.nanos / 1_000).into()),
        "NANOSECOND" => Some(|time| time.nanos.into()),
        "EPOCH" => Some(epoch_second),
        _ => None,
    };
    let field = match unit {
        _ if let Some(field) = of_clock => field,
        _ if matches!(site.kind(1), TypeKind::Time(_)) => return Err(unknown_unit(unit)),
        "MILLENNIUM" => |time| (year(time) + 999).div_euclid(1000),
        "CENTURY" => |time| (year(time) + 99).div_euclid(100),
        "DECADE" => |time| year(time).div_euclid(10),
        "YEAR" => year,
        "ISOYEAR" => |time: DayAndTime| iso_week(time.days).0,
        "QUARTER" => |time: DayAndTime| civil_from_days(time.days).1.div_ceil(3).into(),
        "MONTH" => |time: DayAndTime| civil_from_days(time.days).1.into(),
        "WEEK" => |time: DayAndTime| iso_week(time.days).1,
        "DAY" => |time: DayAndTime| civil_from_days(time.days).2.into(),
        "DOY" | "DAYOFYEAR" => |time: DayAndTime| day_of_year(time.days),
        "DOW" | "DAYOFWEEK" => |time: DayAndTime| weekday(time.days) + 1,
        "ISODOW" => |time: DayAndTime| weekday(time.days - 1) + 1,
        _ => return Err(unknown_unit(unit)),
    };
    per_row!(site, |_unit: (), time: i64| field(clock.read(time)))
}

fn extract_from_interval(site: &Site) -> Result<Kernel> {
    let unit = site.keyword(0)?;
    let length = match site.kind(1) {
        TypeKind::IntervalYearMonth => unit_months(unit),
        _ => unit_millis(if unit == "EPOCH" { "SECOND" } else { unit }),
    };
    let length = length.ok_or_else(|| unknown_unit(unit))?;
    let next_length = match unit {
        "MONTH" | "QUARTER" => 12,
        "HOUR" => MILLIS_PER_DAY,
        "MINUTE" | "SECOND" => length * 60,
        "MILLISECOND" => 1000,
        _ => i64::MAX,
    };
    per_row!(site, |_unit: (), interval: i64| interval % next_length / length)
}

fn to_unit(site: &Site, upwards: bool) -> Result<Kernel> {
    let unit = site.keyword(1)?;
    let clock = WallClock::new(site.kind(0), site.context);
    let Some(millis) = unit_millis(unit) else {
        let is_time = matches!(site.kind(0), TypeKind::Time(_));
        let months = unit_months(unit).filter(|_| !is_time).ok_or_else(|| unknown_unit(unit))?;
        return per_row!(site, |time: i64| {
            let start = to_months(clock.read(time), months, upwards);
            start.and_then(|days| clock.store(midnight(days))).ok_or(Fault::Overflow)
        });
    };
    // 4 January 1970 was a Sunday.
    let origin = if unit == "WEEK" { 3 * MILLIS_PER_DAY } else { 0 };
    per_row!(site, |stored: i64| -> Result<_, Fault> {
        let time = clock.read(stored);
        let local = time.to_ticks(1000).and_then(|local| local.checked_sub(origin));
        let past = local.ok_or(Fault::Overflow)?.rem_euclid(millis);
        let is_start = past == 0 && time.nanos.is_multiple_of(1_000_000);
        let step = if upwards && !is_start { millis - past } else { -past };
        // Within a day an instant keeps its offset, so the two runs of a repeated hour stay apart.
        let moved = match clock.zone.as_ref().filter(|_| millis < MILLIS_PER_DAY) {
            Some(_) => clock.shift_from_millisecond(stored, step),
            None => (time.to_ticks(1000).and_then(|local| local.checked_add(step)))
                .and_then(|local| clock.store(DayAndTime::from_ticks(local, 1000))),
        };
        moved.ok_or(Fault::Overflow)
    })
}

fn to_months(time: DayAndTime, months: i64, upwards: bool) -> Option<i64> {
    // Centuries and millennia start with their year 1.
    let origin = if months > 120 { 12 } else { 0 };
    let (year, month, _) = civil_from_days(time.days);
    let index = year * 12 + i64::from(month) - 1;
    let index = index - (index - origin).rem_euclid(months);
    let start = days_from_civil(index.div_euclid(12), index.rem_euclid(12) as u32 + 1, 1)?;
    if upwards && midnight(start) != time { add_months(start, months) } else { Some(start) }
}
