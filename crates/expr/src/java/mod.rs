//! The parts of Java's standard library that show through Flink's functions.

mod date_format;
mod date_parse;
mod date_pattern;
mod printf;
mod regex;
mod regex_syntax;

pub use date_pattern::DatePattern;
pub use printf::printf;
pub use regex::Regex;

/// Respells a number as `BigDecimal.toString` does.
pub fn write_big_decimal(out: &mut Vec<u8>, number: &str) {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let scale = places - i64::from(exponent.parse().unwrap_or(i32::MAX));
    let digits = mantissa.replace(['-', '.'], "");
    let digits =
        Some(digits.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
    let sign = if mantissa.starts_with('-') && digits != "0" { "-" } else { "" };
    let exponent = digits.len() as i64 - 1 - scale;
    let (padded, whole_digits, suffix) = if scale >= 0 && exponent >= -6 {
        let padded = format!("{}{digits}", "0".repeat((-exponent).max(0) as usize));
        let whole_digits = padded.len() - scale as usize;
        (padded, whole_digits, String::new())
    } else {
        (digits.to_owned(), 1, format!("E{exponent:+}"))
    };
    let (whole, fraction) = padded.split_at(whole_digits);
    let point = if fraction.is_empty() { "" } else { "." };
    out.extend(format!("{sign}{whole}{point}{fraction}{suffix}").as_bytes());
}

/// The digits of a finite number's shortest spelling, and the power of ten of the last.
pub fn shortest_digits(value: f64) -> (i128, i32) {
    let text = format!("{value:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    (mantissa.replace('.', "").parse().unwrap_or(0), exponent.parse().unwrap_or(0) - places)
}

/// `java.util.Random`, so that a seed gives Flink's numbers.
pub struct Random(u64);

impl Random {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    pub fn new(seed: i64) -> Self {
        Self(seed as u64 ^ Self::MULTIPLIER)
    }

    fn bits(&mut self, count: u32) -> i64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
        (self.0 >> (48 - count)) as i64
    }

    pub fn fraction(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1u64 << 53) as f64
    }

    /// `bound` is positive and fits 31 bits.
    pub fn below(&mut self, bound: i64) -> i64 {
        loop {
            let bits = self.bits(31);
            if bound.count_ones() == 1 {
                return (bound * bits) >> 31;
            } else if bits - bits % bound + bound <= 1 << 31 {
                return bits % bound;
            }
        }
    }
}
