use std::ops::Range;

use arrow::array::{Array, AsArray, BinaryArray, StringArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::*;

use crate::Value;

/// Reads an array whose type is some [`SqlType::arrow`](crate::SqlType::arrow).
pub struct ColumnReader<'a> {
    /// `None` when no row is NULL.
    nulls: Option<&'a NullBuffer>,
    pub cells: Cells<'a>,
}

/// An array's values by physical type. What stands under a NULL is arbitrary.
pub enum Cells<'a> {
    Null,
    Bool(&'a BooleanBuffer),
    I8(&'a [i8]),
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    F32(&'a [f32]),
    F64(&'a [f64]),
    Decimal(&'a [i128]),
    Text(&'a StringArray),
    Bytes(&'a BinaryArray),
    List(&'a [i32], Box<ColumnReader<'a>>),
    Row(Vec<ColumnReader<'a>>),
}

impl<'a> ColumnReader<'a> {
    pub fn new(array: &'a dyn Array) -> Self {
        fn values<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
            array.as_primitive::<T>().values()
        }
        let cells = match array.data_type() {
            DataType::Null => Cells::Null,
            DataType::Boolean => Cells::Bool(array.as_boolean().values()),
            DataType::Int8 => Cells::I8(values::<Int8Type>(array)),
            DataType::Int16 => Cells::I16(values::<Int16Type>(array)),
            DataType::Int32 => Cells::I32(values::<Int32Type>(array)),
            DataType::Date32 => Cells::I32(values::<Date32Type>(array)),
            DataType::Time32(_) => Cells::I32(values::<Time32MillisecondType>(array)),
            DataType::Int64 => Cells::I64(values::<Int64Type>(array)),
            DataType::Timestamp(unit, _) => Cells::I64(match unit {
                TimeUnit::Nanosecond => values::<TimestampNanosecondType>(array),
                TimeUnit::Microsecond => values::<TimestampMicrosecondType>(array),
                _ => values::<TimestampMillisecondType>(array),
            }),
            DataType::Float32 => Cells::F32(values::<Float32Type>(array)),
            DataType::Float64 => Cells::F64(values::<Float64Type>(array)),
            DataType::Decimal128(..) => Cells::Decimal(values::<Decimal128Type>(array)),
            DataType::Utf8 => Cells::Text(array.as_string()),
            DataType::Binary => Cells::Bytes(array.as_binary()),
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Cells::List(list.value_offsets(), Box::new(Self::new(list.values())))
            }
            DataType::Struct(_) => Cells::Row(Self::all(array.as_struct().columns())),
            other => unreachable!("no SQL type is carried as {other}"),
        };
        Self { nulls: array.nulls().filter(|nulls| nulls.null_count() > 0), cells }
    }

    pub fn all(arrays: &'a [arrow::array::ArrayRef]) -> Vec<Self> {
        arrays.iter().map(|array| Self::new(array)).collect()
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        matches!(self.cells, Cells::Null) || self.nulls.is_some_and(|nulls| nulls.is_null(row))
    }

    /// The number behind an integer, date, time, timestamp or interval; 0 for other types.
    #[inline]
    pub fn int(&self, row: usize) -> i64 {
        match &self.cells {
            Cells::I64(values) => values[row],
            Cells::I32(values) => values[row].into(),
            Cells::I16(values) => values[row].into(),
            Cells::I8(values) => values[row].into(),
            _ => 0,
        }
    }

    /// Whether a BOOLEAN is TRUE, rather than FALSE or NULL.
    #[inline]
    pub fn is_true(&self, row: usize) -> bool {
        matches!(&self.cells, Cells::Bool(values) if values.value(row)) && !self.is_null(row)
    }

    /// Where a list's items lie in its child array.
    #[inline]
    pub fn items(offsets: &[i32], row: usize) -> Range<usize> {
        offsets[row] as usize..offsets[row + 1] as usize
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value {
        if self.is_null(row) {
            return Value::Null;
        }
        match &self.cells {
            Cells::I8(_) | Cells::I16(_) | Cells::I32(_) | Cells::I64(_) => {
                Value::Int(self.int(row))
            }
            Cells::Decimal(values) => Value::Decimal(values[row]),
            Cells::F32(values) => Value::Float(values[row].into()),
            Cells::F64(values) => Value::Float(values[row]),
            Cells::Bool(values) => Value::Bool(values.value(row)),
            _ => self.get_boxed(row),
        }
    }

    fn get_boxed(&self, row: usize) -> Value {
        match &self.cells {
            Cells::Text(values) => Value::Text(values.value(row).into()),
            Cells::Bytes(values) => Value::Bytes(values.value(row).into()),
            Cells::List(offsets, items) => {
                Value::List(Self::items(offsets, row).map(|item| items.get(item)).collect())
            }
            Cells::Row(fields) => Value::List(fields.iter().map(|field| field.get(row)).collect()),
            _ => Value::Null,
        }
    }
}
