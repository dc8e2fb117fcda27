//! Reads a time by a Java pattern. The legacy dialect is lenient: it carries a 25th hour into the
//! next day, and ignores whatever follows the pattern.

use weir_core::text::{DayAndTime, days_from_civil};

use super::date_pattern::{DatePattern, MONTHS, Piece, WEEKDAYS, is_numeric};
use crate::time::{Zone, add_months, add_seconds, days_in_month, midnight, time_zone};

#[derive(Clone)]
struct Reader<'a> {
    rest: &'a str,
    legacy: bool,
    year: i64,
    month: i64,
    day: i64,
    day_of_year: Option<i64>,
    hour: i64,
    afternoon: bool,
    minute: i64,
    second: i64,
    nanos: i64,
    zone: Option<Zone>,
}

impl DatePattern {
    /// The wall-clock time, and its zone if the text names one.
    pub fn parse(&self, text: &str) -> Option<(DayAndTime, Option<Zone>)> {
        let mut reader = Reader {
            rest: text,
            legacy: self.legacy,
            year: 1970,
            month: 1,
            day: 1,
            day_of_year: None,
            hour: 0,
            afternoon: false,
            minute: 0,
            second: 0,
            nanos: 0,
            zone: None,
        };
        reader.read(&self.pieces)?;
        Some((reader.time().filter(|_| self.legacy || reader.rest.is_empty())?, reader.zone))
    }
}

impl Reader<'_> {
    fn read(&mut self, pieces: &[Piece]) -> Option<()> {
        for (position, piece) in pieces.iter().enumerate() {
            match *piece {
                Piece::Text(ref text) => self.rest = self.rest.strip_prefix(text.as_str())?,
                Piece::Optional(ref pieces) => {
                    let mut attempt = self.clone();
                    if attempt.read(pieces).is_some() {
                        *self = attempt;
                    }
                }
                Piece::Field(letter, count) if is_numeric(letter, count) => {
                    let adjacent = pieces[position + 1..].iter().map_while(|piece| match piece {
                        Piece::Field(letter, count) if is_numeric(*letter, *count) => Some(count),
                        _ => None,
                    });
                    self.number(letter, count, adjacent.sum())?;
                }
                Piece::Field(letter, count) => self.word(letter, count)?,
            }
        }
        Some(())
    }

    /// `reserved` digits belong to the fields that follow with nothing between.
    fn number(&mut self, letter: char, count: usize, reserved: usize) -> Option<()> {
        if self.legacy {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
        }
        let run = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let length = match count {
            _ if self.legacy => {
                if reserved > 0 {
                    run.min(count)
                } else {
                    run
                }
            }
            _ if letter != 'S' && (count != 2 || letter == 'D') => run.checked_sub(reserved)?,
            _ => run.min(count),
        };
        let is_year = matches!(letter, 'y' | 'Y') || (letter == 'u' && !self.legacy);
        if length > 9 || !self.legacy && (length < count || is_year && count == 4 && length > 4) {
            return None;
        }
        let (digits, rest) = self.rest.split_at(length);
        let value: i64 = digits.parse().ok()?;
        self.rest = rest;
        match letter {
            _ if is_year && self.legacy && count <= 2 && length == 2 => {
                self.year = nearby_year(value)
            }
            _ if is_year => self.year = value + if count == 2 && !self.legacy { 2000 } else { 0 },
            'M' | 'L' => self.month = value,
            'd' => self.day = value,
            'D' => self.day_of_year = Some(value),
            'H' | 'K' => self.hour = value,
            'k' => self.hour = if value == 24 { 0 } else { value },
            'h' if value > 12 && !self.legacy => return None,
            'h' => self.hour = if value == 12 { 0 } else { value },
            'm' => self.minute = value,
            's' => self.second = value,
            'S' if self.legacy => self.nanos = value * 1_000_000,
            'S' => self.nanos = value * 10i64.pow(9 - length as u32),
            'n' => self.nanos = value,
            _ => {}
        }
        Some(())
    }

    fn word(&mut self, letter: char, count: usize) -> Option<()> {
        match letter {
            'M' | 'L' => self.month = self.name(&MONTHS, count)? + 1,
            'E' | 'e' | 'c' => drop(self.name(&WEEKDAYS, count)?),
            'a' => self.afternoon = self.name(&["AM", "PM"], count)? == 1,
            'G' => drop(self.name(&["AD"], count)?),
            'Q' | 'q' => drop(self.name(&["Q1", "Q2", "Q3", "Q4"], count)?),
            _ => {
                let in_name = |c: char| c.is_ascii_alphanumeric() || "+-:/_".contains(c);
                let (name, rest) =
                    self.rest.split_at(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
                (self.zone, self.rest) = (Some(Zone::new(time_zone(name).ok()?)), rest);
            }
        }
        Some(())
    }

    /// Which of the names comes next, in full or as three letters.
    fn name(&mut self, names: &[&str], count: usize) -> Option<i64> {
        let lengths = if self.legacy { [9, 3] } else { [if count > 3 { 9 } else { 3 }; 2] };
        lengths.into_iter().find_map(|length| {
            names.iter().zip(0..).find_map(|(name, index)| {
                let name = &name[..name.len().min(length)];
                let (word, rest) = self.rest.split_at_checked(name.len())?;
                let fits = word == name || self.legacy && word.eq_ignore_ascii_case(name);
                fits.then(|| self.rest = rest).map(|()| index)
            })
        })
    }

    fn time(&self) -> Option<DayAndTime> {
        let hour = self.hour + if self.afternoon && self.hour < 12 { 12 } else { 0 };
        let seconds = hour * 3600 + self.minute * 60 + self.second + self.nanos / 1_000_000_000;
        let in_range = (1..=12).contains(&self.month)
            && (1..=31).contains(&self.day)
            && self.day_of_year.is_none_or(|day| (1..=366).contains(&day))
            && self.minute.max(self.second) < 60
            && (seconds, self.nanos) <= (86_400, 0);
        let new_year = days_from_civil(self.year, 1, 1).filter(|_| self.legacy || in_range)?;
        let last_day =
            if self.legacy { self.day } else { days_in_month(self.year, self.month as u32).into() };
        let days = match self.day_of_year {
            Some(day) => new_year + day - 1,
            None => add_months(new_year, self.month - 1)? + self.day.min(last_day) - 1,
        };
        let start = DayAndTime { nanos: (self.nanos % 1_000_000_000) as u32, ..midnight(days) };
        Some(add_seconds(start, seconds))
    }
}

/// The year with these last two digits that is at most 80 years back or 20 ahead.
fn nearby_year(digits: i64) -> i64 {
    let earliest = i64::from(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).year()) - 80;
    earliest + (digits - earliest).rem_euclid(100)
}
