//! Text to a value of any type that is not nested.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use weir_core::text::{DecimalError, parse_decimal};
use weir_core::{ColumnBuilder, Diagnostic, TypeKind};

use super::time::{parse_date, parse_time};
use super::{Spelling, TimestampReader};
use crate::excerpt;

#[derive(Clone)]
pub struct ScalarReader {
    kind: TypeKind,
    spelling: Spelling,
    pub(crate) timestamps: TimestampReader,
}

impl ScalarReader {
    pub fn new(kind: &TypeKind, spelling: Spelling) -> Self {
        let timestamps = match *kind {
            TypeKind::TimestampLtz(precision) => TimestampReader::new(precision, true, spelling),
            TypeKind::Timestamp(precision) => TimestampReader::new(precision, false, spelling),
            _ => TimestampReader::new(0, false, spelling),
        };
        Self { kind: kind.clone(), spelling, timestamps }
    }

    /// Appends the value that the UTF-8 `text` spells, or nothing if it spells none.
    #[inline]
    pub fn push(&mut self, text: &[u8], column: &mut ColumnBuilder) -> Option<()> {
        use TypeKind::*;
        let trimmed = text.trim_ascii();
        match self.kind {
            Char(_) | Varchar(_) => column.push_bytes(text),
            BigInt | IntervalDayTime => column.push_int(parse_int(trimmed)?),
            Int | IntervalYearMonth => column.push_int(parse_int_as::<i32>(trimmed)?),
            SmallInt => column.push_int(parse_int_as::<i16>(trimmed)?),
            TinyInt => column.push_int(parse_int_as::<i8>(trimmed)?),
            Double => column.push_float(parse_float::<f64>(trimmed)?),
            Float => column.push_float(parse_float::<f32>(trimmed)?.into()),
            Decimal { precision, scale } => {
                column.push_decimal(parse_decimal(trimmed, precision, scale).ok()?);
            }
            Timestamp(_) | TimestampLtz(_) => column.push_int(self.timestamps.parse(trimmed)?),
            Date => column.push_int(parse_date(trimmed, self.spelling)?),
            Time(precision) => {
                // Flink's CSV format cuts a time to its precision, and its JSON format does not.
                let places = if self.spelling == Spelling::Csv { precision.min(3) } else { 3 };
                let millis = parse_time(trimmed, self.spelling)?;
                column.push_int(millis - millis % 10_i64.pow(3 - u32::from(places)));
            }
            Boolean => column.push_bool(parse_bool(trimmed)?),
            Binary(_) | Varbinary(_) => column.push_bytes(&BASE64_STANDARD.decode(trimmed).ok()?),
            Null => column.push_null(),
            Array(_) | Map(..) | Multiset(_) | Row(_) => return None,
        }
        Some(())
    }

    /// Says why `text` could not be read into the column `name`. `prefix` starts the format's keys.
    #[cold]
    pub fn refusal(&self, name: &str, text: &[u8], prefix: &str) -> Diagnostic {
        let kind = &self.kind;
        let error = Diagnostic::new(format!(
            "cannot read `{}` as {kind} for column `{name}`",
            excerpt(text)
        ));
        let text = text.trim_ascii();
        let hint = match kind {
            TypeKind::Timestamp(_) | TypeKind::TimestampLtz(_) => self.timestamp_hint(text, prefix),
            TypeKind::Date => other_spelling("a date as 2024-02-29", "TO_DATE(text, 'dd/MM/yyyy')"),
            TypeKind::Time(_) => "The format reads a time as 13:45:30.".into(),
            TypeKind::Boolean => "A BOOLEAN is true or false.".into(),
            TypeKind::Binary(_) | TypeKind::Varbinary(_) => "Bytes are read from base64.".into(),
            _ if kind.is_numeric() => match self.number_hint(text) {
                Some(hint) => hint.into(),
                None => return error,
            },
            _ => return error,
        };
        error.hint(hint)
    }

    fn number_hint(&self, text: &[u8]) -> Option<&'static str> {
        Some(match parse_decimal(text, 38, 0) {
            Err(DecimalError::Malformed) if !text.iter().any(u8::is_ascii_digit) => return None,
            Err(DecimalError::Malformed) => {
                "A number has a decimal point, and no thousands separator, decimal comma or unit. \
                 For another spelling, declare the column as STRING and use REPLACE and CAST."
            }
            Ok(_) if self.kind.is_integer() && !text[1..].iter().all(u8::is_ascii_digit) => {
                "It is not written as a whole number: declare the column as DECIMAL or DOUBLE."
            }
            _ => "The number is out of the type's range: declare a wider type.",
        })
    }

    fn timestamp_hint(&self, text: &[u8], prefix: &str) -> String {
        let is_instant = matches!(self.kind, TypeKind::TimestampLtz(_));
        let reads = |is_instant, spelling| {
            TimestampReader::new(3, is_instant, spelling).parse(text).is_some()
        };
        let other = match self.spelling {
            Spelling::Sql | Spelling::Csv => Some((Spelling::Iso, "ISO-8601")),
            Spelling::Iso => Some((Spelling::Sql, "SQL")),
            _ => None,
        };
        let other = other.filter(|(other, _)| reads(true, *other) || reads(false, *other));
        if let Some((_, word)) = other {
            format!("For this spelling, set '{prefix}timestamp-format.standard' = '{word}'.")
        } else if reads(is_instant, self.spelling) {
            "A precision above 6 holds only the years 1678 to 2261: declare a lower one.".into()
        } else if reads(!is_instant, self.spelling) {
            "A time that ends in Z is a TIMESTAMP_LTZ, and one that does not is a TIMESTAMP.".into()
        } else if parse_int(text).is_some() {
            "For a time since 1970, declare a BIGINT and compute TO_TIMESTAMP_LTZ(millis, 3)."
                .into()
        } else {
            let separator = if self.spelling == Spelling::Iso { 'T' } else { ' ' };
            let zone = if is_instant { "Z" } else { "" };
            other_spelling(
                &format!("a timestamp as 2024-02-29{separator}13:45:30.123{zone}"),
                "TO_TIMESTAMP(text, 'dd/MM/yyyy HH:mm')",
            )
        }
    }
}

fn other_spelling(expected: &str, call: &str) -> String {
    format!(
        "The format reads {expected}, on a day that exists. For another date spelling, declare \
         the column as STRING and add a computed column such as {call}."
    )
}

#[inline]
fn parse_int(text: &[u8]) -> Option<i64> {
    if (1..=18).contains(&text.len()) && text.iter().all(u8::is_ascii_digit) {
        return Some(text.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')));
    }
    str::from_utf8(text).ok()?.parse().ok()
}

#[inline]
fn parse_int_as<T: TryFrom<i64>>(text: &[u8]) -> Option<i64> {
    parse_int(text).filter(|value| T::try_from(*value).is_ok())
}

/// Java allows a type suffix, and only its own words for infinity and NaN.
fn parse_float<T: fast_float2::FastFloat>(text: &[u8]) -> Option<T> {
    let number = match text {
        [.., b'0'..=b'9' | b'.'] => text,
        [number @ .., b'd' | b'D' | b'f' | b'F'] if number.last()?.is_ascii_digit() => number,
        b"NaN" | b"Infinity" | b"+Infinity" | b"-Infinity" => text,
        _ => return None,
    };
    fast_float2::parse(number).ok()
}

/// The words that CAST knows. Flink's formats read all but `true` as FALSE, even `1`.
fn parse_bool(text: &[u8]) -> Option<bool> {
    let is_any =
        |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if is_any(&["true", "t", "yes", "y", "1"]) {
        return Some(true);
    }
    is_any(&["false", "f", "no", "n", "0", ""]).then_some(false)
}
