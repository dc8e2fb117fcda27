//! The result of a `SELECT` as a table. Rows are shown as they come, so a column's width follows
//! from its type; a longer value pushes its line out rather than being cut.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;
use weir_core::connector::TableSpec;
use weir_core::text::*;
use weir_core::{Cells, Changes, ColumnReader, Field, TypeKind};

use super::java::{write_java, write_list};

const NULL: &str = "<NULL>";

pub struct Table {
    columns: Vec<Field>,
    widths: Vec<usize>,
    shows_kind: bool,
    zone: TimeZone,
}

fn usual_width(kind: &TypeKind) -> usize {
    const WIDEST: usize = 30;
    let fraction = |precision: u8| usize::from(precision) + usize::from(precision > 0);
    match *kind {
        TypeKind::Boolean | TypeKind::TinyInt | TypeKind::SmallInt | TypeKind::Null => 6,
        TypeKind::Int => 11,
        TypeKind::BigInt => 20,
        TypeKind::Decimal { precision, .. } => usize::from(precision) + 2,
        TypeKind::Date => 10,
        TypeKind::Time(precision) => 8 + fraction(precision),
        TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => {
            19 + fraction(precision)
        }
        _ => WIDEST,
    }
}

fn write_cell(out: &mut Vec<u8>, text: &str, width: usize) {
    out.push(b'|');
    out.resize(out.len() + 1 + width.saturating_sub(text.width()), b' ');
    out.extend_from_slice(text.as_bytes());
    out.push(b' ');
}

impl Table {
    pub fn new(table: &TableSpec, shows_kind: bool) -> Self {
        let width =
            |column: &Field| usual_width(&column.ty.kind).max(NULL.len()).max(column.name.width());
        let widths = table.columns.iter().map(width).collect();
        Self { columns: table.columns.clone(), widths, shows_kind, zone: table.time_zone.clone() }
    }

    fn rule(&self) -> String {
        let widths = self.shows_kind.then_some(&2).into_iter().chain(&self.widths);
        widths.map(|width| format!("+{}", "-".repeat(width + 2))).collect::<String>() + "+\n"
    }

    fn write_line(&self, out: &mut Vec<u8>, kind: &str, mut cell: impl FnMut(&mut Vec<u8>, usize)) {
        if self.shows_kind {
            write_cell(out, kind, 2);
        }
        let mut text = vec![];
        for (index, width) in self.widths.iter().enumerate() {
            text.clear();
            cell(&mut text, index);
            write_cell(out, &String::from_utf8_lossy(&text), *width);
        }
        out.extend_from_slice(b"|\n");
    }

    pub fn heading(&self) -> Vec<u8> {
        let mut out = self.rule().into_bytes();
        self.write_line(&mut out, "op", |out, index| out.extend(self.columns[index].name.bytes()));
        out.extend(self.rule().bytes());
        out
    }

    pub fn closing(&self, rows: u64) -> String {
        match rows {
            0 => "Empty set\n".into(),
            1 => format!("{}1 row in set\n", self.rule()),
            _ => format!("{}{rows} rows in set\n", self.rule()),
        }
    }

    pub fn write_rows(&self, changes: &Changes, out: &mut Vec<u8>) {
        let readers = ColumnReader::all(changes.columns());
        for row in 0..changes.len() {
            self.write_line(out, changes.kind(row).symbol(), |out, index| match &readers[index] {
                column if column.is_null(row) => out.extend(NULL.bytes()),
                column => self.write_value(out, &self.columns[index].ty.kind, column, row),
            });
        }
    }

    /// As a cast to STRING spells it.
    fn write_value(
        &self,
        out: &mut Vec<u8>,
        kind: &TypeKind,
        column: &ColumnReader<'_>,
        row: usize,
    ) {
        match (kind, &column.cells) {
            _ if column.is_null(row) => out.extend(b"NULL"),
            (_, Cells::Bool(values)) => {
                out.extend(if values.value(row) { "TRUE" } else { "FALSE" }.bytes())
            }
            (_, Cells::Bytes(values)) => {
                let hex: String =
                    values.value(row).iter().map(|byte| format!("{byte:02x}")).collect();
                out.extend(format!("x'{hex}'").bytes());
            }
            (TypeKind::Decimal { scale, .. }, Cells::Decimal(values)) => {
                write_decimal(out, values[row], *scale)
            }
            (TypeKind::Time(precision), _) => {
                let time = DayAndTime::from_ticks(column.int(row), 1000);
                write_clock(out, time.second_of_day);
                write_fraction(out, time.nanos, (*precision).min(1));
            }
            (TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision), _) => {
                let (mut ticks, per_second) =
                    (column.int(row), TypeKind::ticks_per_second(*precision));
                if let (TypeKind::TimestampLtz(_), Ok(instant)) =
                    (kind, Timestamp::from_second(ticks.div_euclid(per_second)))
                {
                    ticks = ticks.saturating_add(
                        i64::from(self.zone.to_offset(instant).seconds()) * per_second,
                    );
                }
                DayAndTime::from_ticks(ticks, per_second).write(out, b' ', *precision);
            }
            (TypeKind::IntervalYearMonth | TypeKind::IntervalDayTime, _) => {
                write_interval(out, kind, column.int(row))
            }
            (TypeKind::Row(fields), Cells::Row(columns)) => {
                write_list(out, b"()", fields.iter().zip(columns), |out, (field, column)| {
                    self.write_value(out, &field.ty.kind, column, row);
                });
            }
            (_, Cells::List(offsets, items)) => {
                let brackets = if matches!(kind, TypeKind::Array(_)) { b"[]" } else { b"{}" };
                write_list(out, brackets, ColumnReader::items(offsets, row), |out, item| {
                    self.write_item(out, kind, items, item);
                });
            }
            _ => write_java(out, kind, column, row),
        }
    }

    fn write_item(
        &self,
        out: &mut Vec<u8>,
        collection: &TypeKind,
        items: &ColumnReader<'_>,
        item: usize,
    ) {
        if let TypeKind::Array(element) = collection {
            self.write_value(out, &element.kind, items, item);
        } else if let (Some((key, value)), Cells::Row(entries)) =
            (collection.map_entry(), &items.cells)
        {
            self.write_value(out, &key.kind, &entries[0], item);
            out.push(b'=');
            self.write_value(out, &value.kind, &entries[1], item);
        }
    }
}

/// `+1-02` or `+1 02:03:04.000`.
fn write_interval(out: &mut Vec<u8>, kind: &TypeKind, value: i64) {
    out.push(if value < 0 { b'-' } else { b'+' });
    let size = value.saturating_abs();
    if *kind == TypeKind::IntervalYearMonth {
        return out.extend(format!("{}-{:02}", size / 12, size % 12).bytes());
    }
    let time = DayAndTime::from_ticks(size, 1000);
    out.extend(format!("{} ", time.days).bytes());
    write_clock(out, time.second_of_day);
    write_fraction(out, time.nanos, 3);
}
