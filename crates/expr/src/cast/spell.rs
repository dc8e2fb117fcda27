//! Casts to text and to bytes.

use std::io::Write;

use weir_core::text::*;
use weir_core::{Cells, ColumnBuilder, ColumnReader, Result, TypeKind, Value};

use crate::Context;
use crate::kernel::{Kernel, Site, Written, identity, per_row};
use crate::time::WallClock;

/// Writes values of one type as `CAST(value AS STRING)` does.
struct Speller {
    kind: TypeKind,
    clock: WallClock,
    /// For a row's fields, an array's element, or a map's key and value.
    parts: Vec<Speller>,
    /// As until Flink 1.14: words in lower case, and no spaces between fields.
    is_legacy: bool,
}

impl Speller {
    pub fn new(kind: &TypeKind, context: &Context) -> Self {
        let parts = match (kind, kind.map_entry()) {
            (TypeKind::Array(element), _) => vec![Self::new(&element.kind, context)],
            (TypeKind::Row(fields), _) => {
                fields.iter().map(|field| Self::new(&field.ty.kind, context)).collect()
            }
            (_, Some((key, value))) => [key, value].map(|ty| Self::new(&ty.kind, context)).into(),
            _ => vec![],
        };
        Self { kind: kind.clone(), clock: WallClock::new(kind, context), parts, is_legacy: false }
    }

    fn legacy(self) -> Self {
        Self { parts: self.parts.into_iter().map(Self::legacy).collect(), is_legacy: true, ..self }
    }

    fn write_word(&self, out: &mut Vec<u8>, word: &str) {
        out.extend(word.bytes().map(|b| if self.is_legacy { b.to_ascii_lowercase() } else { b }));
    }

    pub fn write(&self, out: &mut Vec<u8>, column: &ColumnReader, row: usize) {
        match (&column.cells, &self.kind) {
            _ if column.is_null(row) => self.write_word(out, "NULL"),
            (Cells::Bool(values), _) => {
                self.write_word(out, if values.value(row) { "TRUE" } else { "FALSE" });
            }
            (Cells::F32(values), _) => write_float(out, values[row]),
            (Cells::F64(values), _) => write_double(out, values[row]),
            (Cells::Decimal(values), TypeKind::Decimal { scale, .. }) => {
                write_decimal(out, values[row], *scale);
            }
            (Cells::Text(values), _) => out.extend(values.value(row).as_bytes()),
            (Cells::Bytes(values), _) => {
                out.extend(String::from_utf8_lossy(values.value(row)).as_bytes());
            }
            (Cells::Row(fields), _) => {
                let comma = if self.is_legacy { "," } else { ", " };
                write_list(out, *b"()", comma, 0..fields.len(), |out, field| {
                    self.parts[field].write(out, &fields[field], row);
                });
            }
            (Cells::List(offsets, items), kind) => {
                let brackets = if matches!(kind, TypeKind::Array(_)) { *b"[]" } else { *b"{}" };
                let rows = ColumnReader::items(offsets, row);
                write_list(out, brackets, ", ", rows, |out, item| {
                    self.write_item(out, items, item)
                });
            }
            _ => self.write_count(out, column.int(row)),
        }
    }

    fn write_item(&self, out: &mut Vec<u8>, items: &ColumnReader, item: usize) {
        if let ([key, value], Cells::Row(entry)) = (self.parts.as_slice(), &items.cells) {
            key.write(out, &entry[0], item);
            out.push(b'=');
            value.write(out, &entry[1], item);
        } else {
            self.parts[0].write(out, items, item);
        }
    }

    /// Writes an integer, date, time, timestamp or interval.
    fn write_count(&self, out: &mut Vec<u8>, value: i64) {
        let (sign, magnitude) = (if value < 0 { '-' } else { '+' }, value.unsigned_abs());
        match self.kind {
            TypeKind::Date => write_date(out, value),
            TypeKind::Time(precision) => {
                let time = self.clock.read(value);
                write_clock(out, time.second_of_day);
                write_fraction(out, time.nanos, precision.min(1));
            }
            TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => {
                self.clock.cut(self.clock.read(value)).write(out, b' ', precision);
            }
            TypeKind::IntervalYearMonth => {
                _ = write!(out, "{sign}{}-{:02}", magnitude / 12, magnitude % 12);
            }
            TypeKind::IntervalDayTime => {
                _ = write!(out, "{sign}{} ", magnitude / MILLIS_PER_DAY as u64);
                write_clock(out, (magnitude / 1000 % 86_400) as u32);
                _ = write!(out, ".{:03}", magnitude % 1000);
            }
            _ => write_int(out, value),
        }
    }
}

fn write_list(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    comma: &str,
    items: std::ops::Range<usize>,
    write: impl Fn(&mut Vec<u8>, usize),
) {
    out.push(open);
    for item in items.clone() {
        if item > items.start {
            out.extend(comma.as_bytes());
        }
        write(out, item);
    }
    out.push(close);
}

/// One value as text, with instants in UTC.
pub fn spell(value: &Value, kind: &TypeKind) -> String {
    let mut out = vec![];
    if let Ok(array) = ColumnBuilder::array(&kind.clone().nullable(), [value]) {
        Speller::new(kind, &Context::default()).write(&mut out, &ColumnReader::new(&array), 0);
    }
    String::from_utf8_lossy(&out).into_owned()
}

pub fn to_text(site: &Site) -> Result<Kernel> {
    let (length, pads) = match (site.kind(0), &site.ty.kind) {
        (TypeKind::Char(from) | TypeKind::Varchar(from), TypeKind::Varchar(to)) if from <= to => {
            return identity();
        }
        (_, TypeKind::Char(length)) => (*length as usize, true),
        (_, TypeKind::Varchar(length)) => (*length as usize, false),
        _ => unreachable!("a cast to text"),
    };
    let speller = Speller::new(site.kind(0), site.context);
    per_row!(site, |cell: (&ColumnReader, usize)| Written(|out| {
        let start = out.len();
        speller.write(out, cell.0, cell.1);
        if pads || out.len() - start > length {
            let starts = || (start..out.len()).filter(|at| out[*at] as i8 >= -0x40);
            let padded = || out.len() + if pads { length - starts().count() } else { 0 };
            out.resize(starts().nth(length).unwrap_or_else(padded), b' ');
        }
    }))
}

pub fn to_legacy_text(site: &Site) -> Result<Kernel> {
    let speller = Speller::new(site.kind(0), site.context).legacy();
    per_row!(site, |cell: (&ColumnReader, usize)| Written(|out| speller.write(out, cell.0, cell.1)))
}

pub fn to_binary(site: &Site) -> Result<Kernel> {
    let (TypeKind::Binary(length) | TypeKind::Varbinary(length)) = site.ty.kind else {
        unreachable!("a cast to bytes")
    };
    let (length, pads) = (length as usize, matches!(site.ty.kind, TypeKind::Binary(_)));
    per_row!(site, |bytes: &[u8]| Written(|out| {
        let kept = &bytes[..bytes.len().min(length)];
        out.extend(kept);
        out.resize(out.len() + if pads { length - kept.len() } else { 0 }, 0);
    }))
}
