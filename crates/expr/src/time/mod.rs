//! Dates, times and instants as calendar fields and as text.

mod parse;
mod zone;

use weir_core::TypeKind;
use weir_core::text::{DayAndTime, MILLIS_PER_DAY, civil_from_days, days_from_civil};

pub use parse::{parse_date, parse_time, parse_timestamp, parse_timestamp_carrying};
pub use zone::{Overlap, Zone, time_zone};

use crate::Context;

pub const SECONDS_PER_DAY: i64 = 86_400;
pub const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Turns the stored numbers of a date, time or timestamp type into wall-clock time, and back.
#[derive(Clone)]
pub struct WallClock {
    kind: TypeKind,
    ticks_per_second: i64,
    /// The nanoseconds in the last digit that the type keeps.
    resolution: u32,
    /// Only instants have one.
    pub zone: Option<Zone>,
}

impl WallClock {
    pub fn new(kind: &TypeKind, context: &Context) -> Self {
        let precision = match kind {
            TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => *precision,
            TypeKind::Time(precision) => (*precision).min(3),
            _ => 0,
        };
        let is_instant = matches!(kind, TypeKind::TimestampLtz(_));
        Self {
            kind: kind.clone(),
            ticks_per_second: TypeKind::ticks_per_second(precision),
            resolution: 10u32.pow(9 - u32::from(precision.min(9))),
            zone: is_instant.then(|| Zone::new(context.time_zone.clone())),
        }
    }

    #[inline]
    pub fn read(&self, stored: i64) -> DayAndTime {
        let time = match self.ticks_per_second {
            _ if matches!(self.kind, TypeKind::Date) => return midnight(stored),
            // Spelt out so that the usual case divides by constants.
            1_000 => DayAndTime::from_ticks(stored, 1_000),
            ticks => DayAndTime::from_ticks(stored, ticks),
        };
        self.zone.as_ref().map_or(time, |zone| zone.to_local(time))
    }

    /// Drops what is finer than the type's precision.
    #[inline]
    pub fn cut(&self, time: DayAndTime) -> DayAndTime {
        DayAndTime { nanos: time.nanos - time.nanos % self.resolution, ..time }
    }

    /// `None` if the type cannot hold the time.
    #[inline]
    pub fn store(&self, time: DayAndTime) -> Option<i64> {
        let time = self.cut(time);
        match (&self.kind, &self.zone) {
            (TypeKind::Date, _) => i32::try_from(time.days).ok().map(i64::from),
            (TypeKind::Time(_), _) => DayAndTime { days: 0, ..time }.to_ticks(1_000),
            (_, Some(zone)) => zone.to_utc(time, Overlap::Earlier).to_ticks(self.ticks_per_second),
            _ => time.to_ticks(self.ticks_per_second),
        }
    }

    /// Moves a timestamp by some milliseconds, from the start of the one that it is in.
    pub fn shift_from_millisecond(&self, stored: i64, millis: i64) -> Option<i64> {
        let ticks = self.ticks_per_second / 1000;
        stored.div_euclid(ticks).checked_add(millis)?.checked_mul(ticks)
    }
}

#[inline]
pub fn midnight(days: i64) -> DayAndTime {
    DayAndTime { days, second_of_day: 0, nanos: 0 }
}

#[inline]
pub fn epoch_second(time: DayAndTime) -> i64 {
    time.days.saturating_mul(SECONDS_PER_DAY).saturating_add(time.second_of_day.into())
}

#[inline]
pub fn add_seconds(time: DayAndTime, seconds: i64) -> DayAndTime {
    let seconds = i64::from(time.second_of_day).saturating_add(seconds);
    DayAndTime {
        days: time.days + seconds.div_euclid(SECONDS_PER_DAY),
        second_of_day: seconds.rem_euclid(SECONDS_PER_DAY) as u32,
        nanos: time.nanos,
    }
}

pub fn days_in_month(year: i64, month: u32) -> u32 {
    (29..=31).rev().find(|day| days_from_civil(year, month, *day).is_some()).unwrap_or(28)
}

/// Stays within the month that it lands in.
pub fn add_months(days: i64, months: i64) -> Option<i64> {
    let (year, month, day) = civil_from_days(days);
    let months = (year * 12 + i64::from(month) - 1).checked_add(months)?;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12) as u32 + 1);
    days_from_civil(year, month, day.min(days_in_month(year, month)))
}

/// 0 for Sunday.
#[inline]
pub fn weekday(days: i64) -> i64 {
    (days + 4).rem_euclid(7)
}

pub fn first_of_month(year: i64, month: u32) -> i64 {
    days_from_civil(year, month, 1).unwrap_or(0)
}

pub fn day_of_year(days: i64) -> i64 {
    days - first_of_month(civil_from_days(days).0, 1) + 1
}

/// The year that a week belongs to and its number there, given the day that decides the year.
fn week_of(deciding_day: i64) -> (i64, i64) {
    (civil_from_days(deciding_day).0, (day_of_year(deciding_day) - 1) / 7 + 1)
}

/// Weeks start on Monday and belong to the year of their Thursday.
pub fn iso_week(days: i64) -> (i64, i64) {
    week_of(days - weekday(days - 1) + 3)
}

/// Weeks start on Sunday and belong to the year of their Saturday.
pub fn american_week(days: i64) -> (i64, i64) {
    week_of(days - weekday(days) + 6)
}

/// The milliseconds in a unit of fixed length.
pub fn unit_millis(unit: &str) -> Option<i64> {
    Some(match unit {
        "MILLISECOND" => 1,
        "SECOND" => 1_000,
        "MINUTE" => 60_000,
        "HOUR" => 3_600_000,
        "DAY" => MILLIS_PER_DAY,
        "WEEK" => 7 * MILLIS_PER_DAY,
        _ => return None,
    })
}

/// The months in a calendar unit.
pub fn unit_months(unit: &str) -> Option<i64> {
    Some(match unit {
        "MONTH" => 1,
        "QUARTER" => 3,
        "YEAR" => 12,
        "DECADE" => 120,
        "CENTURY" => 1_200,
        "MILLENNIUM" => 12_000,
        _ => return None,
    })
}
