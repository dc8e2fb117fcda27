//! Values as Flink's `print` shows them, which is as Java's `toString` does.

use weir_core::map_order::{bucket, java_string_hash};
use weir_core::text::*;
use weir_core::{Cells, ColumnReader, Field, RowKind, TypeKind};
use weir_formats::text::write_scientific;

/// Writes each item, with commas between them and `brackets` around.
pub fn write_list<T>(
    out: &mut Vec<u8>,
    brackets: &[u8; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T),
) {
    out.push(brackets[0]);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        write(out, item);
    }
    out.push(brackets[1]);
}

/// `+I[1, a]`.
pub fn write_row(
    out: &mut Vec<u8>,
    kind: RowKind,
    fields: &[Field],
    columns: &[ColumnReader<'_>],
    row: usize,
) {
    out.extend_from_slice(kind.symbol().as_bytes());
    write_list(out, b"[]", fields.iter().zip(columns), |out, (field, column)| {
        write_java(out, &field.ty.kind, column, row);
    });
}

pub fn write_java(out: &mut Vec<u8>, kind: &TypeKind, column: &ColumnReader<'_>, row: usize) {
    match (kind, &column.cells) {
        _ if column.is_null(row) => out.extend_from_slice(b"null"),
        (_, Cells::Text(values)) => out.extend_from_slice(values.value(row).as_bytes()),
        (_, Cells::Bool(values)) => {
            out.extend_from_slice(if values.value(row) { b"true" } else { b"false" })
        }
        (_, Cells::F64(values)) => write_double(out, values[row]),
        (_, Cells::F32(values)) => write_float(out, values[row]),
        (_, Cells::Bytes(values)) => write_list(out, b"[]", values.value(row), |out, byte| {
            write_int(out, byte.cast_signed().into());
        }),
        (TypeKind::Decimal { scale, .. }, Cells::Decimal(values)) => {
            write_scientific(out, values[row], (*scale).into());
        }
        (TypeKind::Date, _) => write_local_date(out, column.int(row)),
        (TypeKind::Time(_), _) => {
            write_time(out, DayAndTime::from_ticks(column.int(row), 1000), false)
        }
        (TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision), _) => {
            let time =
                DayAndTime::from_ticks(column.int(row), TypeKind::ticks_per_second(*precision));
            let is_instant = matches!(kind, TypeKind::TimestampLtz(_));
            write_local_date(out, time.days);
            out.push(b'T');
            write_time(out, time, is_instant);
            out.extend(is_instant.then_some(b'Z'));
        }
        (TypeKind::IntervalYearMonth, _) => match column.int(row) {
            0 => out.extend_from_slice(b"P0D"),
            months => out.extend_from_slice(format!("P{months}M").as_bytes()),
        },
        (TypeKind::IntervalDayTime, _) => write_duration(out, column.int(row)),
        (TypeKind::Row(fields), Cells::Row(columns)) => {
            write_row(out, RowKind::Insert, fields, columns, row)
        }
        (TypeKind::Array(element), Cells::List(offsets, items)) => {
            write_list(out, b"[]", ColumnReader::items(offsets, row), |out, item| {
                write_java(out, &element.kind, items, item);
            });
        }
        (_, Cells::List(offsets, entries)) => {
            let (Some((key, value)), Cells::Row(entries)) = (kind.map_entry(), &entries.cells)
            else {
                return;
            };
            let mut order: Vec<usize> = ColumnReader::items(offsets, row).collect();
            let len = order.len();
            order.sort_by_key(|entry| bucket(hash_code(&key.kind, &entries[0], *entry), len));
            write_list(out, b"{}", order, |out, entry| {
                write_java(out, &key.kind, &entries[0], entry);
                out.push(b'=');
                write_java(out, &value.kind, &entries[1], entry);
            });
        }
        _ => write_int(out, column.int(row)),
    }
}

fn write_local_date(out: &mut Vec<u8>, days: i64) {
    const LAST_DAY_OF_9999: i64 = 2_932_896;
    out.extend((days > LAST_DAY_OF_9999).then_some(b'+'));
    write_date(out, days);
}

/// Fractions have 3, 6 or 9 digits, and only an instant keeps seconds that are zero.
fn write_time(out: &mut Vec<u8>, time: DayAndTime, keeps_seconds: bool) {
    write_clock(out, time.second_of_day);
    match time.nanos {
        0 if !keeps_seconds && time.second_of_day.is_multiple_of(60) => out.truncate(out.len() - 3),
        0 => {}
        nanos if nanos.is_multiple_of(1_000_000) => write_fraction(out, nanos, 3),
        nanos if nanos.is_multiple_of(1_000) => write_fraction(out, nanos, 6),
        nanos => write_fraction(out, nanos, 9),
    }
}

/// `PT1H2M3.5S`, where each part has the sign.
fn write_duration(out: &mut Vec<u8>, millis: i64) {
    out.extend_from_slice(b"PT");
    for (count, unit) in [(millis / 3_600_000, b'H'), (millis / 60_000 % 60, b'M')] {
        if count != 0 {
            write_int(out, count);
            out.push(unit);
        }
    }
    let rest = millis % 60_000;
    if rest != 0 || millis == 0 {
        out.extend((rest < 0).then_some(b'-'));
        write_int(out, rest.abs() / 1000);
        write_fraction(out, (rest.abs() % 1000 * 1_000_000) as u32, 0);
        out.push(b'S');
    }
}

/// Java's `hashCode`, by which its maps order their entries. Keys of other types keep their order.
fn hash_code(kind: &TypeKind, column: &ColumnReader<'_>, row: usize) -> u32 {
    let fold = |bits: u64| (bits ^ bits >> 32) as u32;
    let times_31_plus = |hash: u32, next: u32| hash.wrapping_mul(31).wrapping_add(next);
    let date = |days| {
        let (year, month, day) = civil_from_days(days);
        (year as u32 & !0x7ff) ^ ((year as u32) << 11).wrapping_add((month << 6) + day)
    };
    let clock = |time: DayAndTime| {
        fold(u64::from(time.second_of_day) * 1_000_000_000 + u64::from(time.nanos))
    };
    let time =
        |precision| DayAndTime::from_ticks(column.int(row), TypeKind::ticks_per_second(precision));
    match (kind, &column.cells) {
        _ if column.is_null(row) => 0,
        (_, Cells::Text(values)) => java_string_hash(values.value(row)),
        (_, Cells::Bool(values)) => {
            if values.value(row) {
                1231
            } else {
                1237
            }
        }
        (_, Cells::F64(values)) => fold(values[row].to_bits()),
        (_, Cells::F32(values)) => values[row].to_bits(),
        (TypeKind::Decimal { scale, .. }, Cells::Decimal(values)) => {
            let size = values[row].unsigned_abs();
            let digits = [96, 64, 32, 0]
                .map(|shift| (size >> shift) as u32)
                .into_iter()
                .fold(0, times_31_plus);
            times_31_plus(
                if values[row] < 0 { digits.wrapping_neg() } else { digits },
                (*scale).into(),
            )
        }
        (TypeKind::BigInt, _) => fold(column.int(row) as u64),
        (TypeKind::Date, _) => date(column.int(row)),
        (TypeKind::Time(_), _) => clock(time(3)),
        (TypeKind::Timestamp(precision), _) => {
            date(time(*precision).days) ^ clock(time(*precision))
        }
        _ if kind.is_integer() => column.int(row) as u32,
        _ => 0,
    }
}
