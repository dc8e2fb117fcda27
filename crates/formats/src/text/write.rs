//! A value of any type that is not nested to text, before any quoting.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use weir_core::text::*;
use weir_core::{Cells, ColumnReader, TypeKind};

use super::write_stripped;

pub struct ScalarWriter {
    kind: TypeKind,
    /// Between date and time.
    separator: u8,
    plain_decimals: bool,
    /// The last timestamp's second since 1970 and its text, which the next one mostly shares.
    second: Option<(i64, [u8; 19])>,
}

impl ScalarWriter {
    pub fn new(kind: &TypeKind, separator: u8, plain_decimals: bool) -> Self {
        Self { kind: kind.clone(), separator, plain_decimals, second: None }
    }

    /// Writes a value that is not NULL.
    #[inline]
    pub fn write(&mut self, column: &ColumnReader<'_>, row: usize, out: &mut Vec<u8>) {
        match (&self.kind, &column.cells) {
            (TypeKind::Timestamp(precision), Cells::I64(ticks)) => {
                self.write_timestamp(ticks[row], *precision, out);
            }
            (TypeKind::TimestampLtz(precision), Cells::I64(ticks)) => {
                self.write_timestamp(ticks[row], *precision, out);
                out.push(b'Z');
            }
            (TypeKind::Date, _) => write_date(out, column.int(row)),
            (TypeKind::Time(_), _) => {
                let time = DayAndTime::from_ticks(column.int(row), 1000);
                write_clock(out, time.second_of_day);
                write_fraction(out, time.nanos, 0);
            }
            (TypeKind::Decimal { scale, .. }, Cells::Decimal(values)) => {
                write_stripped(out, values[row], (*scale).into(), self.plain_decimals);
            }
            (_, Cells::Text(values)) => out.extend_from_slice(values.value(row).as_bytes()),
            (_, Cells::Bytes(values)) => {
                out.extend_from_slice(BASE64_STANDARD.encode(values.value(row)).as_bytes());
            }
            (_, Cells::Bool(values)) => {
                out.extend_from_slice(if values.value(row) { b"true" } else { b"false" });
            }
            (_, Cells::F64(values)) => write_double(out, values[row]),
            (_, Cells::F32(values)) => write_float(out, values[row]),
            _ => write_int(out, column.int(row)),
        }
    }

    fn write_timestamp(&mut self, ticks: i64, precision: u8, out: &mut Vec<u8>) {
        // Constant divisors, so that no real division is made.
        let time = match TypeKind::ticks_per_second(precision) {
            1_000 => DayAndTime::from_ticks(ticks, 1_000),
            1_000_000 => DayAndTime::from_ticks(ticks, 1_000_000),
            _ => DayAndTime::from_ticks(ticks, 1_000_000_000),
        };
        let second = time.days * 86_400 + i64::from(time.second_of_day);
        match &self.second {
            Some((known, text)) if *known == second => out.extend_from_slice(text),
            _ => {
                let start = out.len();
                DayAndTime { nanos: 0, ..time }.write(out, self.separator, 0);
                self.second = out[start..].try_into().ok().map(|text| (second, text));
            }
        }
        if !time.nanos.is_multiple_of(1_000_000) {
            return write_fraction(out, time.nanos, 0);
        }
        let millis = time.nanos / 1_000_000;
        let digits = [millis / 100, millis / 10 % 10, millis % 10].map(|digit| b'0' + digit as u8);
        out.extend_from_slice(&[b'.', digits[0], digits[1], digits[2]]);
        let zeros =
            usize::from(millis.is_multiple_of(10)) + usize::from(millis.is_multiple_of(100));
        out.truncate(out.len() - if millis == 0 { 4 } else { zeros });
    }
}
