//! Reading dates and times.

use weir_core::TypeKind;
use weir_core::text::{DayAndTime, days_from_civil};

use super::Spelling;

/// Takes `min` to `max` digits off the front.
fn number(text: &mut &[u8], min: usize, max: usize) -> Option<u32> {
    let count = text.iter().take(max).take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, rest) = text.split_at(count);
    *text = rest;
    (count >= min).then(|| digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')))
}

fn eat(text: &mut &[u8], byte: u8) -> Option<()> {
    *text = text.strip_prefix(&[byte])?;
    Some(())
}

/// Takes any fraction of a second off the front, as nanoseconds.
#[inline(always)]
fn fraction(text: &mut &[u8]) -> u32 {
    const NANOS: [u32; 9] = [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
    let mut nanos = 0;
    if eat(text, b'.').is_some() {
        for unit in NANOS {
            let [digit @ b'0'..=b'9', rest @ ..] = *text else { break };
            nanos += u32::from(digit - b'0') * unit;
            *text = rest;
        }
    }
    nanos
}

fn take_date(text: &mut &[u8], min_digits: usize) -> Option<i64> {
    let year = number(text, 4, 4)?;
    eat(text, b'-')?;
    let month = number(text, min_digits, 2)?;
    eat(text, b'-')?;
    days_from_civil(year.into(), month, number(text, min_digits, 2)?)
}

/// The second of the day, which may be 24:00:00, and nanoseconds.
fn take_clock(text: &mut &[u8], needs_seconds: bool) -> Option<(u32, u32)> {
    let hour = number(text, 2, 2)?;
    eat(text, b':')?;
    let minute = number(text, 2, 2).filter(|minute| *minute < 60)?;
    let (second, nanos) = match eat(text, b':') {
        Some(()) => (number(text, 2, 2).filter(|second| *second < 60)?, fraction(text)),
        None if needs_seconds => return None,
        None => (0, 0),
    };
    let clock = (hour * 3600 + minute * 60 + second, nanos);
    (clock <= (86_400, 0)).then_some(clock)
}

/// Days since 1970.
pub fn parse_date(mut text: &[u8], spelling: Spelling) -> Option<i64> {
    let min_digits = if matches!(spelling, Spelling::Csv | Spelling::Any) { 1 } else { 2 };
    take_date(&mut text, min_digits).filter(|_| text.is_empty())
}

/// Milliseconds since midnight.
pub fn parse_time(mut text: &[u8], spelling: Spelling) -> Option<i64> {
    let (second, nanos) = take_clock(&mut text, matches!(spelling, Spelling::Sql | Spelling::Iso))?;
    text.is_empty().then(|| i64::from(second % 86_400) * 1000 + i64::from(nanos / 1_000_000))
}

/// Reads timestamps, remembering the last minute, as neighbouring rows mostly share it.
#[derive(Clone)]
pub struct TimestampReader {
    spelling: Spelling,
    /// An instant ends in `Z`.
    is_instant: bool,
    ticks_per_second: i64,
    /// `2024-02-29 13:45`, and its ticks.
    minute: Option<([u8; 16], i64)>,
}

impl TimestampReader {
    pub fn new(precision: u8, is_instant: bool, spelling: Spelling) -> Self {
        let ticks_per_second = TypeKind::ticks_per_second(precision);
        Self { spelling, is_instant, ticks_per_second, minute: None }
    }

    /// The timestamp that `text` starts with and the rest of it, if it is in the last minute read.
    #[inline(always)]
    pub fn take_in_last_minute<'a>(&self, text: &'a [u8]) -> Option<(i64, &'a [u8])> {
        let (known, minute_ticks) = self.minute.as_ref()?;
        let (minute, rest) = text.split_first_chunk::<16>()?;
        let [b':', tens @ b'0'..=b'5', ones @ b'0'..=b'9', rest @ ..] = rest else { return None };
        if minute != known {
            return None;
        }
        let mut rest = rest;
        let nanos = fraction(&mut rest);
        let ticks = match self.ticks_per_second {
            1_000 => nanos / 1_000_000,
            1_000_000 => nanos / 1_000,
            _ => nanos,
        };
        if self.is_instant {
            eat(&mut rest, b'Z')?;
        }
        let second = i64::from((tens - b'0') * 10 + (ones - b'0'));
        Some((minute_ticks.checked_add(second * self.ticks_per_second + i64::from(ticks))?, rest))
    }

    pub fn parse(&mut self, text: &[u8]) -> Option<i64> {
        if let Some((ticks, [])) = self.take_in_last_minute(text) {
            return Some(ticks);
        }
        let mut rest = text;
        let days = take_date(&mut rest, 2)?;
        let needs_seconds = match (self.spelling, rest.split_off_first()?) {
            (Spelling::Sql | Spelling::Csv, b' ') => true,
            (Spelling::Iso, b'T') | (Spelling::Any, b' ' | b'T') => false,
            _ => return None,
        };
        let (second_of_day, nanos) = take_clock(&mut rest, needs_seconds)?;
        let has_zone = eat(&mut rest, b'Z').is_some();
        if !rest.is_empty() || (has_zone != self.is_instant && self.spelling != Spelling::Any) {
            return None;
        }
        let ticks = |second_of_day, nanos| {
            DayAndTime { days, second_of_day, nanos }.to_ticks(self.ticks_per_second)
        };
        if second_of_day < 86_400 {
            self.minute = text.first_chunk().copied().zip(ticks(second_of_day / 60 * 60, 0));
        }
        ticks(second_of_day, nanos)
    }
}
