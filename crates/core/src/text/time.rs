use jiff::civil::Date;

pub const MILLIS_PER_DAY: i64 = 86_400_000;

const DAYS_PER_400_YEARS: i64 = 146_097;
const EPOCH: Date = Date::constant(1970, 1, 1);

/// Days since 1970, if the date exists.
#[inline]
pub fn days_from_civil(year: i64, month: u32, day: u32) -> Option<i64> {
    // The calendar repeats every 400 years, which takes any year into the library's range.
    let (cycles, year) = (year.div_euclid(400), year.rem_euclid(400));
    let date = Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    let days = date.duration_since(EPOCH).as_secs() / 86_400;
    cycles.checked_mul(DAYS_PER_400_YEARS)?.checked_add(days)
}

/// Year, month and day.
#[inline]
pub fn civil_from_days(days: i64) -> (i64, u32, u32) {
    let (cycles, days) = (days.div_euclid(DAYS_PER_400_YEARS), days.rem_euclid(DAYS_PER_400_YEARS));
    let date = EPOCH.saturating_add(jiff::SignedDuration::from_secs(days * 86_400));
    (i64::from(date.year()) + cycles * 400, date.month() as u32, date.day() as u32)
}

/// At least `width` digits, with zeros in front.
#[inline]
pub fn write_padded(out: &mut Vec<u8>, value: u64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    out.resize(out.len() + width.saturating_sub(digits.len()), b'0');
    out.extend_from_slice(digits);
}

#[inline]
fn two_digits(value: u32) -> [u8; 2] {
    [b'0' + (value / 10) as u8, b'0' + (value % 10) as u8]
}

/// `2024-02-29`.
pub fn write_date(out: &mut Vec<u8>, days: i64) {
    let (year, month, day) = civil_from_days(days);
    if year < 0 {
        out.push(b'-');
    }
    write_padded(out, year.unsigned_abs(), 4);
    let ([m0, m1], [d0, d1]) = (two_digits(month), two_digits(day));
    out.extend_from_slice(&[b'-', m0, m1, b'-', d0, d1]);
}

/// `23:59:07`.
pub fn write_clock(out: &mut Vec<u8>, second_of_day: u32) {
    let [[h0, h1], [m0, m1], [s0, s1]] =
        [second_of_day / 3600, second_of_day / 60 % 60, second_of_day % 60].map(two_digits);
    out.extend_from_slice(&[h0, h1, b':', m0, m1, b':', s0, s1]);
}

/// A point and the fraction without trailing zeros, but with at least `min_digits`.
pub fn write_fraction(out: &mut Vec<u8>, nanos: u32, min_digits: u8) {
    let (mut fraction, mut digits) = (nanos, 9);
    while digits > min_digits && fraction % 10 == 0 {
        (fraction, digits) = (fraction / 10, digits - 1);
    }
    if digits > 0 {
        out.push(b'.');
        write_padded(out, fraction.into(), digits.into());
    }
}

/// A timestamp of any precision, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DayAndTime {
    pub days: i64,
    pub second_of_day: u32,
    pub nanos: u32,
}

impl DayAndTime {
    #[inline]
    pub fn from_ticks(ticks: i64, ticks_per_second: i64) -> Self {
        let seconds = ticks.div_euclid(ticks_per_second);
        Self {
            days: seconds.div_euclid(86_400),
            second_of_day: seconds.rem_euclid(86_400) as u32,
            nanos: (ticks.rem_euclid(ticks_per_second) * (1_000_000_000 / ticks_per_second)) as u32,
        }
    }

    /// Drops what is finer than a tick. `None` if the time is out of the unit's range.
    #[inline]
    pub fn to_ticks(self, ticks_per_second: i64) -> Option<i64> {
        let seconds = self.days.checked_mul(86_400)?.checked_add(self.second_of_day.into())?;
        let fraction = i64::from(self.nanos) / (1_000_000_000 / ticks_per_second);
        seconds.checked_mul(ticks_per_second)?.checked_add(fraction)
    }

    /// `2024-02-29 23:59:07.25`, with `separator` between date and time.
    pub fn write(self, out: &mut Vec<u8>, separator: u8, min_fraction_digits: u8) {
        write_date(out, self.days);
        out.push(separator);
        write_clock(out, self.second_of_day);
        write_fraction(out, self.nanos, min_fraction_digits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_and_dates_convert_both_ways() {
        assert_eq!(days_from_civil(2024, 2, 29), Some(19_782));
        assert_eq!(days_from_civil(2023, 2, 29), None);
        for days in (-5_000_000..5_000_000).step_by(9973) {
            let (year, month, day) = civil_from_days(days);
            assert_eq!(days_from_civil(year, month, day), Some(days));
        }
    }

    #[test]
    fn a_time_before_1970_keeps_its_clock() {
        let mut out = vec![];
        DayAndTime::from_ticks(-750, 1_000).write(&mut out, b' ', 0);
        assert_eq!(out, b"1969-12-31 23:59:59.25");
    }
}
