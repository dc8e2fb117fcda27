//! The spellings of dates and times that casts accept.

use std::ops::RangeInclusive;

use weir_core::text::{DayAndTime, days_from_civil};

use super::{add_seconds, days_in_month, midnight};

/// A run of digits whose length is in `digits`.
fn number(text: &str, digits: RangeInclusive<usize>) -> Option<u32> {
    let plain = digits.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    plain.then(|| text.bytes().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')))
}

/// The digits after a point, as nanoseconds.
fn fraction(digits: &str) -> Option<u32> {
    Some(number(digits, 0..=9)? * 10u32.pow(9 - digits.len() as u32))
}

/// `2024`, `2024-2` or `2024-02-29`, with anything after a space ignored.
pub fn parse_date(text: &str) -> Option<DayAndTime> {
    let text = text.split_once(' ').filter(|(date, _)| !date.is_empty()).map_or(text, |p| p.0);
    let mut parts = text.splitn(3, '-').map(|part| number(part.trim(), 1..=9));
    let year = parts.next()?.filter(|year| *year <= 9999)?;
    let (month, day) = (parts.next().unwrap_or(Some(1))?, parts.next().unwrap_or(Some(1))?);
    days_from_civil(year.into(), month, day).map(midnight)
}

/// `13`, `13:45` or `13:45:30.123`.
pub fn parse_time(text: &str) -> Option<DayAndTime> {
    let with_fraction =
        text.trim().split_once('.').filter(|(clock, _)| clock.split(':').count() == 3);
    let (clock, digits) = with_fraction.unwrap_or((text.trim(), ""));
    let mut parts = clock.splitn(3, ':').map(|part| number(part.trim(), 1..=2));
    let mut next = |limit| parts.next().unwrap_or(Some(0)).filter(|value| *value < limit);
    let second_of_day = next(24)? * 3600 + next(60)? * 60 + next(60)?;
    Some(DayAndTime { days: 0, second_of_day, nanos: fraction(digits)? })
}

/// `2024-2-9` or `2024-02-29 13:45:30.123456789`. As in Java, a day up to 31 that the month lacks
/// stands for its last, and 24:00:00 for the next midnight.
pub fn parse_timestamp(text: &str) -> Option<DayAndTime> {
    timestamp(text, false)
}

/// As [`parse_timestamp`], but the days that a month lacks go into the next.
pub fn parse_timestamp_carrying(text: &str) -> Option<DayAndTime> {
    timestamp(text, true)
}

fn timestamp(text: &str, carries: bool) -> Option<DayAndTime> {
    let (date, time) = text.split_once(' ').unwrap_or((text, "0:0:0"));
    let mut date = date.splitn(3, '-');
    let year = number(date.next()?, 4..=4).filter(|year| *year > 0)?.into();
    let month = number(date.next()?, 1..=2)?;
    let day = number(date.next()?, 1..=2).filter(|day| *day <= 31)?;
    let kept = if day > 28 { day.min(days_in_month(year, month)) } else { day };
    let days = days_from_civil(year, month, kept)? + if carries { (day - kept).into() } else { 0 };
    let (clock, digits) = time.split_once('.').unwrap_or((time, ""));
    let mut clock = clock.splitn(3, ':');
    let mut next = |limit| number(clock.next()?, 1..=2).filter(|value| *value < limit);
    let (seconds, nanos) = (next(25)? * 3600 + next(60)? * 60 + next(60)?, fraction(digits)?);
    let start = DayAndTime { nanos, ..midnight(days) };
    ((seconds, nanos) <= (86_400, 0)).then(|| add_seconds(start, seconds.into()))
}
