//! Times to and from text and counts since 1970.

use std::ops::RangeInclusive;

use jiff::tz::TimeZone;
use weir_core::text::DayAndTime;
use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::decimal::{self, Rounding};
use crate::function::{Function, Param::*, function};
use crate::java::{DatePattern, shortest_digits};
use crate::kernel::{Compiled, Fault, Kernel, Site, per_row};
use crate::time::*;
use crate::{Context, Expr};

const STANDARD: &str = "yyyy-MM-dd HH:mm:ss";

pub fn functions() -> Vec<Function> {
    let convert = |syntax, params, gives, about| {
        let has_varying_pattern =
            |call: &Expr| call.children()[1..].iter().any(|arg| arg.as_literal().is_none());
        function(syntax, params)
            .about(about)
            .gives(gives)
            .or_null()
            .fallible_if(has_varying_pattern)
    };
    let standard = || [Expr::text(STANDARD)];
    vec![
        convert(
            "DATE_FORMAT(time, pattern)",
            &[Moment, Text],
            TypeKind::STRING,
            "Spells a time by a `DateTimeFormatter` pattern. An instant is shown in the session's \
             zone.",
        )
        .kernel(format_time),
        convert(
            "DATE_FORMAT(text, pattern)",
            &[Text, Text],
            TypeKind::STRING,
            "Respells `2024-02-29 13:45:30` by a `SimpleDateFormat` pattern; NULL for other text.",
        )
        .kernel(reformat),
        convert(
            "FROM_UNIXTIME(seconds, pattern)",
            &[Integer, Text],
            TypeKind::STRING,
            "Spells seconds since 1970 in the session's zone, by a `SimpleDateFormat` pattern.",
        )
        .defaults(standard())
        .kernel(format_seconds),
        convert(
            "UNIX_TIMESTAMP(text, pattern)",
            &[Text, Text],
            TypeKind::BigInt,
            "The reverse. Text that does not match gives the least BIGINT, as in Flink.",
        )
        .defaults(standard())
        .kernel(parse_seconds),
        convert("TO_DATE(text)", &[Text], TypeKind::Date, "Reads `2024-02-29`, or gives NULL.")
            .kernel(|site| per_row!(site, |text: &str| parse_date(text).map(|date| date.days))),
        convert(
            "TO_DATE(text, pattern)",
            &[Text, Text],
            TypeKind::Date,
            "Reads by a `SimpleDateFormat` pattern, or gives NULL.",
        )
        .kernel(|site| read_by_pattern(site, DatePattern::legacy)),
        convert(
            "TO_TIMESTAMP(text)",
            &[Text],
            TypeKind::Timestamp(3),
            "Reads `2024-02-29 13:45:30.123` or a date, or gives NULL.",
        )
        .kernel(|site| {
            per_row!(site, |text: &str| parse_timestamp(text).and_then(|time| time.to_ticks(1000)))
        }),
        convert(
            "TO_TIMESTAMP(text, pattern)",
            &[Text, Text],
            TypeKind::Timestamp(3),
            "Reads by a `DateTimeFormatter` pattern, or else as above.",
        )
        .kernel(|site| read_by_pattern(site, DatePattern::modern)),
        function("TO_TIMESTAMP_LTZ(count, precision)", &[Number, Integer])
            .defaults([Expr::int(3)])
            .about(
                "The instant `count` units after 1970: seconds for precision 0, milliseconds for \
                 3, the default.",
            )
            .derives(instant_type)
            .or_null()
            .fallible_if(|call| call.children()[1].as_literal().is_none())
            .kernel(from_count),
        function("TO_TIMESTAMP_LTZ(text, pattern, zone)", &[Text, Text, Text])
            .defaults([Expr::text(STANDARD), Expr::text("UTC")])
            .about(
                "Reads an instant, in the zone that the text names, or else `zone`, by default \
                 UTC.",
            )
            .derives(|args, _| {
                let pattern = args[1].as_literal().and_then(Value::as_text).unwrap_or("");
                Ok(TypeKind::TimestampLtz(DatePattern::fraction_digits(pattern).clamp(3, 9) as u8))
            })
            .or_null()
            .fallible()
            .kernel(read_instant),
        convert(
            "CONVERT_TZ(text, from, to)",
            &[Text, Text, Text],
            TypeKind::STRING,
            "Moves `2024-02-29 13:45:30` from one zone's clock to another's; NULL for other text.",
        )
        .kernel(convert_zone),
    ]
}

fn zone_named(name: &str) -> Result<Zone> {
    time_zone(name).map(Zone::new)
}

fn format_time(site: &Site) -> Result<Kernel> {
    let mut patterns = Compiled::new(site, 1, DatePattern::modern)?;
    let mut clock = WallClock::new(site.kind(0), site.context);
    let zone = clock.zone.take().unwrap_or_else(|| Zone::new(TimeZone::UTC));
    per_row!(site, |time: i64, pattern: &str| patterns
        .get(pattern)
        .map(|p| p.format(clock.read(time), &zone)))
}

fn reformat(site: &Site) -> Result<Kernel> {
    let (standard, zone) = (DatePattern::legacy(STANDARD)?, Zone::new(TimeZone::UTC));
    let mut patterns = Compiled::new(site, 1, DatePattern::legacy)?;
    per_row!(site, |text: &str, pattern: &str| {
        patterns.get(pattern).map(|pattern| Some(pattern.format(standard.parse(text)?.0, &zone)))
    })
}

fn format_seconds(site: &Site) -> Result<Kernel> {
    let zone = Zone::new(site.context.time_zone.clone());
    let mut patterns = Compiled::new(site, 1, DatePattern::legacy)?;
    per_row!(site, |seconds: i64, pattern: &str| {
        patterns
            .get(pattern)
            .map(|pattern| pattern.format(DayAndTime::from_ticks(seconds, 1), &zone))
    })
}

fn parse_seconds(site: &Site) -> Result<Kernel> {
    let session = Zone::new(site.context.time_zone.clone());
    let mut patterns = Compiled::new(site, 1, DatePattern::legacy)?;
    per_row!(site, |text: &str, pattern: &str| -> Result<_, Fault> {
        let Some((time, zone)) = patterns.get(pattern)?.parse(text) else { return Ok(i64::MIN) };
        let utc = zone.as_ref().unwrap_or(&session).to_utc(time, Overlap::Later);
        Ok(utc.to_ticks(1000).map_or(i64::MIN, |millis| millis / 1000))
    })
}

/// Flink also takes the standard spelling, whatever the pattern.
fn read(pattern: &DatePattern, text: &str) -> Option<(DayAndTime, Option<Zone>)> {
    pattern.parse(text).or_else(|| Some((parse_timestamp_carrying(text.trim())?, None)))
}

fn read_by_pattern(site: &Site, dialect: fn(&str) -> Result<DatePattern>) -> Result<Kernel> {
    let clock = WallClock::new(&site.ty.kind, site.context);
    let mut patterns = Compiled::new(site, 1, dialect)?;
    per_row!(site, |text: &str, pattern: &str| patterns
        .get(pattern)
        .map(|p| clock.store(read(p, text)?.0)))
}

fn read_instant(site: &Site) -> Result<Kernel> {
    let clock = WallClock::new(&site.ty.kind, &Context::default());
    let mut patterns = Compiled::new(site, 1, DatePattern::modern)?;
    let mut zones = Compiled::new(site, 2, zone_named)?;
    per_row!(site, |text: &str, pattern: &str, zone: &str| -> Result<_, Fault> {
        let Some((time, named)) = read(patterns.get(pattern)?, text) else { return Ok(None) };
        Ok(clock.store(named.as_ref().unwrap_or(zones.get(zone)?).to_utc(time, Overlap::Earlier)))
    })
}

fn convert_zone(site: &Site) -> Result<Kernel> {
    let mut standard = DatePattern::legacy(STANDARD)?;
    let (mut sources, mut targets) =
        (Compiled::new(site, 1, zone_named)?, Compiled::new(site, 2, zone_named)?);
    per_row!(site, |text: &str, from: &str, to: &str| -> Result<_, Fault> {
        let Some((time, _)) = standard.parse(text) else { return Ok(None) };
        let utc = sources.get(from)?.to_utc(time, Overlap::Later);
        Ok(Some(standard.format(utc, targets.get(to)?).to_vec()))
    })
}

fn instant_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    match args[1].as_literal().and_then(Value::as_int).unwrap_or(3) {
        precision @ 0..=9 => Ok(TypeKind::TimestampLtz(precision.max(3) as u8)),
        _ => Err(Diagnostic::new("the precision must be from 0 to 9").at(args[1].span.clone())),
    }
}

fn from_count(site: &Site) -> Result<Kernel> {
    /// The years 0 to 9999.
    const SECONDS: RangeInclusive<i64> = -62_167_219_200..=253_402_300_799;
    let TypeKind::TimestampLtz(kept) = site.ty.kind else { unreachable!("declared so") };
    let ticks = TypeKind::ticks_per_second(kept);
    let (tick_digits, scale) =
        (ticks.ilog10() as i32, decimal::digits_of(site.kind(0)).map_or(0, |d| d.1));
    per_row!(site, |count: Value, precision: i64| -> Result<_, Fault> {
        let (digits, exponent) = match count {
            _ if !(0..=9).contains(&precision) => {
                return Err(Fault::invalid("a precision outside 0 to 9"));
            }
            Value::Int(count) => (count.into(), 0),
            Value::Decimal(digits) => (digits, -i32::from(scale)),
            Value::Float(count) if count.is_finite() => shortest_digits(count),
            _ => return Ok(None),
        };
        let stored = match exponent + tick_digits - precision as i32 {
            zeros @ 0.. => decimal::rescale(digits, 0, zeros.min(39) as u8),
            excess => decimal::divide(
                digits,
                decimal::power((-excess).min(38) as u8),
                Rounding::TowardsZero,
            ),
        };
        let stored = stored.and_then(|stored| i64::try_from(stored).ok());
        Ok(stored.filter(|stored| SECONDS.contains(&stored.div_euclid(ticks))))
    })
}
