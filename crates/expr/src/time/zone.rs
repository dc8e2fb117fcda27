//! Time zones under Java's names.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use weir_core::text::DayAndTime;
use weir_core::{Diagnostic, Result};

use super::{add_seconds, epoch_second};

/// Java's three-letter names that the zone database lacks.
const SHORT_NAMES: [(&str, &str); 12] = [
    ("AET", "Australia/Sydney"),
    ("AST", "America/Anchorage"),
    ("BET", "America/Sao_Paulo"),
    ("BST", "Asia/Dhaka"),
    ("CST", "America/Chicago"),
    ("CTT", "Asia/Shanghai"),
    ("ECT", "Europe/Paris"),
    ("IST", "Asia/Kolkata"),
    ("JST", "Asia/Tokyo"),
    ("NST", "Pacific/Auckland"),
    ("PST", "America/Los_Angeles"),
    ("VST", "Asia/Ho_Chi_Minh"),
];

/// Reads a region such as `Europe/Oslo`, or an offset such as `GMT+08:00`.
pub fn time_zone(name: &str) -> Result<TimeZone> {
    let offset = ["GMT", "UTC", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix));
    if offset == Some("") || name == "Z" {
        return Ok(TimeZone::UTC);
    } else if let Some(offset) = fixed_offset(offset.unwrap_or(name)) {
        return Ok(TimeZone::fixed(offset));
    }
    let region = SHORT_NAMES.iter().find(|(short, _)| *short == name).map_or(name, |pair| pair.1);
    TimeZone::get(region).map_err(|_| {
        let known: Vec<_> = jiff::tz::db().available().map(|name| name.to_string()).collect();
        Diagnostic::new(format!("there is no time zone `{name}`"))
            .hint("Name a region such as 'Europe/Oslo', or an offset such as 'GMT+08:00'.")
            .suggest(name, known.iter().map(String::as_str))
    })
}

/// `+8`, `+0800` or `-03:30`.
fn fixed_offset(text: &str) -> Option<Offset> {
    let digits = text.strip_prefix(['+', '-']).filter(|digits| digits.is_ascii())?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at(digits.len() - 2),
        None => (digits, "0"),
    };
    let hours = hours.parse::<u8>().ok().filter(|hours| *hours < 24)?;
    let minutes = minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?;
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()
}

/// Which instant a wall-clock time stands for when clocks go back and it happens twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    Earlier,
    Later,
}

#[derive(Clone)]
pub struct Zone {
    rules: TimeZone,
    fixed_offset: Option<i64>,
}

impl Zone {
    pub fn new(rules: TimeZone) -> Self {
        let fixed_offset = rules.to_fixed_offset().ok().map(|offset| offset.seconds().into());
        Self { rules, fixed_offset }
    }

    /// Seconds ahead of UTC.
    #[inline]
    pub fn offset_at(&self, utc: DayAndTime) -> i64 {
        self.fixed_offset.unwrap_or_else(|| self.rules.to_offset(nearest(utc)).seconds().into())
    }

    #[inline]
    pub fn to_local(&self, utc: DayAndTime) -> DayAndTime {
        add_seconds(utc, self.offset_at(utc))
    }

    /// A time that the clocks skipped moves forward by the length of the gap.
    pub fn to_utc(&self, local: DayAndTime, overlap: Overlap) -> DayAndTime {
        let offset = self.fixed_offset.unwrap_or_else(|| {
            let civil = Offset::UTC.to_datetime(nearest(local));
            let offset = match self.rules.to_ambiguous_timestamp(civil).offset() {
                AmbiguousOffset::Unambiguous { offset } => offset,
                AmbiguousOffset::Fold { after, .. } if overlap == Overlap::Later => after,
                AmbiguousOffset::Fold { before, .. } | AmbiguousOffset::Gap { before, .. } => {
                    before
                }
            };
            offset.seconds().into()
        });
        add_seconds(local, -offset)
    }

    pub fn name(&self) -> Option<&str> {
        self.rules.iana_name()
    }

    pub fn abbreviation(&self, utc: DayAndTime) -> String {
        self.rules.to_offset_info(nearest(utc)).abbreviation().to_owned()
    }
}

/// The nearest instant that has zone rules.
fn nearest(time: DayAndTime) -> Timestamp {
    let second = epoch_second(time);
    Timestamp::from_second(second).unwrap_or(if second < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}
