use std::mem::take;
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::{ArrowNativeType, DataType};

use crate::{Diagnostic, Result, SqlType, TypeKind, Value};

/// Builds an array of one SQL type, a row at a time.
///
/// Each `push_*` method fits some types. Using another is a bug, which `finish` reports.
pub struct ColumnBuilder {
    data_type: DataType,
    len: usize,
    /// Ascending. Listing them keeps the common push, of a value, free of bit twiddling.
    null_rows: Vec<u32>,
    values: Values,
}

enum Values {
    Null,
    Bool(Vec<bool>),
    I8(Vec<i8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    Decimal(Vec<i128>),
    Bytes { ends: Vec<i32>, bytes: Vec<u8> },
    List { ends: Vec<i32>, items: Box<ColumnBuilder> },
    Row(Vec<ColumnBuilder>),
}

impl ColumnBuilder {
    pub fn new(ty: &SqlType) -> Self {
        use TypeKind::*;
        let values = match &ty.kind {
            Null => Values::Null,
            Boolean => Values::Bool(vec![]),
            TinyInt => Values::I8(vec![]),
            SmallInt => Values::I16(vec![]),
            Int | Date | Time(_) | IntervalYearMonth => Values::I32(vec![]),
            BigInt | Timestamp(_) | TimestampLtz(_) | IntervalDayTime => Values::I64(vec![]),
            Float => Values::F32(vec![]),
            Double => Values::F64(vec![]),
            Decimal { .. } => Values::Decimal(vec![]),
            Char(_) | Varchar(_) | Binary(_) | Varbinary(_) => {
                Values::Bytes { ends: vec![0], bytes: vec![] }
            }
            Array(_) | Map(..) | Multiset(_) => {
                let items = Box::new(Self::new(&ty.list_item().expect("a collection")));
                Values::List { ends: vec![0], items }
            }
            Row(fields) => Values::Row(fields.iter().map(|field| Self::new(&field.ty)).collect()),
        };
        Self { data_type: ty.arrow(), len: 0, null_rows: vec![], values }
    }

    /// An array of these values.
    pub fn array<'a>(
        ty: &SqlType,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Result<ArrayRef> {
        let mut builder = Self::new(ty);
        values.into_iter().for_each(|value| builder.push(value));
        builder.finish()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn push_null(&mut self) {
        self.null_rows.push(self.len as u32);
        self.len += 1;
        match &mut self.values {
            Values::Null => {}
            Values::Bool(values) => values.push(false),
            Values::I8(values) => values.push(0),
            Values::I16(values) => values.push(0),
            Values::I32(values) => values.push(0),
            Values::I64(values) => values.push(0),
            Values::F32(values) => values.push(0.0),
            Values::F64(values) => values.push(0.0),
            Values::Decimal(values) => values.push(0),
            Values::Bytes { ends, bytes } => ends.push(bytes.len() as i32),
            Values::List { ends, items } => ends.push(items.len as i32),
            Values::Row(fields) => fields.iter_mut().for_each(Self::push_null),
        }
    }

    #[inline]
    pub fn push_bool(&mut self, value: bool) {
        self.len += 1;
        if let Values::Bool(values) = &mut self.values {
            values.push(value);
        }
    }

    /// An integer, date, time, timestamp or interval that is known to fit.
    #[inline]
    pub fn push_int(&mut self, value: i64) {
        self.len += 1;
        match &mut self.values {
            Values::I64(values) => values.push(value),
            Values::I32(values) => values.push(value as i32),
            Values::I16(values) => values.push(value as i16),
            Values::I8(values) => values.push(value as i8),
            _ => {}
        }
    }

    #[inline]
    pub fn push_float(&mut self, value: f64) {
        self.len += 1;
        match &mut self.values {
            Values::F64(values) => values.push(value),
            Values::F32(values) => values.push(value as f32),
            _ => {}
        }
    }

    #[inline]
    pub fn push_decimal(&mut self, unscaled: i128) {
        self.len += 1;
        if let Values::Decimal(values) = &mut self.values {
            values.push(unscaled);
        }
    }

    /// Binary, or text as UTF-8.
    #[inline]
    pub fn push_bytes(&mut self, value: &[u8]) {
        self.push_written(|bytes| bytes.extend_from_slice(value));
    }

    /// Binary or text that `write` appends.
    #[inline]
    pub fn push_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.len += 1;
        if let Values::Bytes { ends, bytes } = &mut self.values {
            write(bytes);
            ends.push(bytes.len() as i32);
        }
    }

    /// The builders of a row's fields, or the one builder of a collection's items. Fill them,
    /// then call [`Self::push_nested`].
    #[inline]
    pub fn children(&mut self) -> &mut [ColumnBuilder] {
        match &mut self.values {
            Values::List { items, .. } => std::slice::from_mut(items),
            Values::Row(fields) => fields,
            _ => &mut [],
        }
    }

    #[inline]
    pub fn push_nested(&mut self) {
        self.len += 1;
        if let Values::List { ends, items } = &mut self.values {
            ends.push(items.len as i32);
        }
    }

    #[inline]
    pub fn push(&mut self, value: &Value) {
        match value {
            Value::Null => self.push_null(),
            Value::Bool(value) => self.push_bool(*value),
            Value::Int(value) => self.push_int(*value),
            Value::Float(value) => self.push_float(*value),
            Value::Decimal(value) => self.push_decimal(*value),
            Value::Text(value) => self.push_bytes(value.as_bytes()),
            Value::Bytes(value) => self.push_bytes(value),
            Value::List(values) => self.push_list(values),
        }
    }

    fn push_list(&mut self, values: &[Value]) {
        match &mut self.values {
            Values::List { items, .. } => values.iter().for_each(|value| items.push(value)),
            Values::Row(fields) => fields.iter_mut().zip(values).for_each(|(f, v)| f.push(v)),
            _ => {}
        }
        self.push_nested();
    }

    /// Forgets the rows from `len` on, and any half-built nested row.
    pub fn truncate(&mut self, len: usize) {
        let len = self.len.min(len);
        self.len = len;
        self.null_rows.truncate(self.null_rows.partition_point(|row| (*row as usize) < len));
        match &mut self.values {
            Values::Null => {}
            Values::Bool(values) => values.truncate(len),
            Values::I8(values) => values.truncate(len),
            Values::I16(values) => values.truncate(len),
            Values::I32(values) => values.truncate(len),
            Values::I64(values) => values.truncate(len),
            Values::F32(values) => values.truncate(len),
            Values::F64(values) => values.truncate(len),
            Values::Decimal(values) => values.truncate(len),
            Values::Bytes { ends, bytes } => {
                ends.truncate(len + 1);
                bytes.truncate(ends[len] as usize);
            }
            Values::List { ends, items } => {
                ends.truncate(len + 1);
                items.truncate(ends[len] as usize);
            }
            Values::Row(fields) => fields.iter_mut().for_each(|field| field.truncate(len)),
        }
    }

    /// Takes the rows so far. The builder is left empty, with room for as many again.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        let nulls = self.take_nulls();
        let len = take(&mut self.len);
        let buffer = match &mut self.values {
            Values::Null => return Ok(Arc::new(NullArray::new(len))),
            Values::Bool(values) => take_roomy(values).into_iter().collect(),
            Values::I8(values) => take_buffer(values),
            Values::I16(values) => take_buffer(values),
            Values::I32(values) => take_buffer(values),
            Values::I64(values) => take_buffer(values),
            Values::F32(values) => take_buffer(values),
            Values::F64(values) => take_buffer(values),
            Values::Decimal(values) => take_buffer(values),
            Values::Bytes { ends, bytes } => {
                let offsets = take_offsets(ends, bytes.len())?;
                let bytes = take_buffer(bytes);
                return Ok(match self.data_type {
                    DataType::Utf8 => Arc::new(StringArray::try_new(offsets, bytes, nulls)?),
                    _ => Arc::new(BinaryArray::try_new(offsets, bytes, nulls)?),
                });
            }
            Values::List { ends, items } => {
                let DataType::List(item) = &self.data_type else { unreachable!("built as one") };
                let offsets = take_offsets(ends, items.len)?;
                let list = ListArray::try_new(item.clone(), offsets, items.finish()?, nulls)?;
                return Ok(Arc::new(list));
            }
            Values::Row(builders) => {
                let DataType::Struct(fields) = &self.data_type else {
                    unreachable!("built as one")
                };
                let columns = builders.iter_mut().map(Self::finish).collect::<Result<_>>()?;
                let row = StructArray::try_new_with_length(fields.clone(), columns, nulls, len)?;
                return Ok(Arc::new(row));
            }
        };
        let data = ArrayData::builder(self.data_type.clone()).len(len).nulls(nulls);
        Ok(make_array(data.add_buffer(buffer).build()?))
    }

    fn take_nulls(&mut self) -> Option<NullBuffer> {
        if self.null_rows.is_empty() {
            return None;
        }
        let mut valid = BooleanBufferBuilder::new(self.len);
        valid.append_n(self.len, true);
        self.null_rows.drain(..).for_each(|row| valid.set_bit(row as usize, false));
        Some(NullBuffer::new(valid.finish()))
    }
}

fn take_roomy<T>(values: &mut Vec<T>) -> Vec<T> {
    let room = values.len() + values.len() / 8 + 1;
    std::mem::replace(values, Vec::with_capacity(room))
}

fn take_buffer<T: ArrowNativeType>(values: &mut Vec<T>) -> Buffer {
    Buffer::from_vec(take_roomy(values))
}

fn take_offsets(ends: &mut Vec<i32>, total: usize) -> Result<OffsetBuffer<i32>> {
    let taken = take_roomy(ends);
    ends.push(0);
    if total > i32::MAX as usize {
        return Err(Diagnostic::new("the values of one column in one batch exceed 2 GiB")
            .hint("Shorten the longest strings or collections that the query builds."));
    }
    Ok(OffsetBuffer::new(taken.into()))
}
