//! Writes a time by a Java pattern, in American English.

use weir_core::text::{DayAndTime, civil_from_days, write_padded};

use super::date_pattern::{DatePattern, MONTHS, Piece, WEEKDAYS, is_numeric};
use crate::time::{NANOS_PER_SECOND, Zone, american_week, day_of_year, weekday};

/// An instant, as a zone's wall clock shows it.
struct Shown<'a> {
    utc: DayAndTime,
    local: DayAndTime,
    date: (i64, u32, u32),
    zone: &'a Zone,
    legacy: bool,
}

impl DatePattern {
    /// Neighbouring rows mostly share their text, so the latest is kept.
    pub fn format(&mut self, utc: DayAndTime, zone: &Zone) -> &[u8] {
        let local = zone.to_local(utc);
        let period = match self.steady_millis {
            0 => None,
            86_400_000 => Some(local.days),
            millis => local.to_ticks(1000).map(|time| time.div_euclid(millis)),
        };
        let (latest, text) = &mut self.latest;
        if period.is_none() || period != *latest {
            *latest = period;
            text.clear();
            let date = civil_from_days(local.days);
            Shown { utc, local, date, zone, legacy: self.legacy }.write(text, &self.pieces);
        }
        text
    }
}

impl Shown<'_> {
    fn write(&self, out: &mut Vec<u8>, pieces: &[Piece]) {
        for piece in pieces {
            match *piece {
                Piece::Text(ref text) => out.extend(text.as_bytes()),
                Piece::Optional(ref pieces) => self.write(out, pieces),
                Piece::Field('S', count) if !self.legacy => {
                    let start = out.len();
                    write_padded(out, self.local.nanos.into(), 9);
                    out.resize(start + count, b'0');
                }
                Piece::Field(letter, count) if is_numeric(letter, count) => {
                    let value = self.number(letter, count);
                    out.extend((value < 0).then_some(b'-'));
                    write_padded(out, value.unsigned_abs(), count);
                }
                Piece::Field(letter, count) => out.extend(self.word(letter, count).as_bytes()),
            }
        }
    }

    fn number(&self, letter: char, count: usize) -> i64 {
        let DayAndTime { days, second_of_day, nanos } = self.local;
        let (second, nanos) = (i64::from(second_of_day), i64::from(nanos));
        let (year, month, day) = (self.date.0, i64::from(self.date.1), i64::from(self.date.2));
        let short = |year: i64| if count == 2 { year.rem_euclid(100) } else { year };
        match letter {
            'y' => short(if year > 0 { year } else { 1 - year }),
            'u' if self.legacy => weekday(days - 1) + 1,
            'u' => short(year),
            'Y' => short(american_week(days).0),
            'Q' | 'q' => (month + 2) / 3,
            'M' | 'L' => month,
            'w' => american_week(days).1,
            'W' => (day - 1 + weekday(days - day + 1)) / 7 + 1,
            'F' if self.legacy => (day - 1) / 7 + 1,
            'F' => (day - 1) % 7 + 1,
            'D' => day_of_year(days),
            'd' => day,
            'e' | 'c' => weekday(days) + 1,
            'H' => second / 3600,
            'k' => (second / 3600 + 23) % 24 + 1,
            'K' => second / 3600 % 12,
            'h' => (second / 3600 + 11) % 12 + 1,
            'm' => second / 60 % 60,
            's' => second % 60,
            'S' => nanos / 1_000_000,
            'A' => second * 1000 + nanos / 1_000_000,
            'N' => second * NANOS_PER_SECOND + nanos,
            _ => nanos,
        }
    }

    fn word(&self, letter: char, count: usize) -> String {
        let name = |name: &'static str| match count {
            ..=3 => &name[..3],
            5 if !self.legacy => &name[..1],
            _ => name,
        };
        let (year, month, _) = self.date;
        let quarter = month.div_ceil(3) as usize;
        let word = match letter {
            'M' | 'L' => name(MONTHS[month as usize - 1]),
            'E' | 'e' | 'c' => name(WEEKDAYS[weekday(self.local.days) as usize]),
            'a' => ["AM", "PM"][usize::from(self.local.second_of_day >= 43_200)],
            'G' => ["BC", "AD"][usize::from(year > 0)],
            'Q' | 'q' if count == 3 => return format!("Q{quarter}"),
            'Q' | 'q' => return format!("{} quarter", ["1st", "2nd", "3rd", "4th"][quarter - 1]),
            'z' => return self.zone.abbreviation(self.utc),
            'V' if let Some(name) = self.zone.name() => name,
            _ => return self.offset(letter, count),
        };
        word.to_owned()
    }

    fn offset(&self, letter: char, count: usize) -> String {
        let offset = self.zone.offset_at(self.utc) / 60;
        let (sign, hours, minutes) =
            (if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60);
        let count = if self.legacy && letter == 'Z' { 1 } else { count };
        match (letter, count) {
            ('X' | 'V', _) | ('Z', 5) if offset == 0 => "Z".into(),
            ('O', _) | ('Z', 4) if offset == 0 => "GMT".into(),
            ('O', 1) if minutes == 0 => format!("GMT{sign}{hours}"),
            ('O', 1) => format!("GMT{sign}{hours}:{minutes:02}"),
            ('O', _) | ('Z', 4) => format!("GMT{sign}{hours:02}:{minutes:02}"),
            ('X' | 'x', 1) if minutes == 0 || self.legacy => format!("{sign}{hours:02}"),
            ('X' | 'x', 1 | 2 | 4) | ('Z', ..=3) => format!("{sign}{hours:02}{minutes:02}"),
            _ => format!("{sign}{hours:02}:{minutes:02}"),
        }
    }
}
