//! Kernels over whole columns of numbers. They also compute what stands under a NULL, which keeps
//! their loops free of branches, and look for the row at fault only after something has failed.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, PrimitiveArray, downcast_primitive, make_array};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::datatypes::{ArrowNativeType, DataType};
use weir_core::{Cells, ColumnReader, Result, SqlType};

use super::{Call, Fault, Kernel, Outcome, kernel};

/// What an array of fixed-width values holds.
pub trait Native: ArrowNativeType {
    fn values(array: &dyn Array) -> &[Self];
}

macro_rules! natives {
    ($($native:ty: $cells:ident),*) => {$(
        impl Native for $native {
            fn values(array: &dyn Array) -> &[Self] {
                match ColumnReader::new(array).cells {
                    Cells::$cells(values) => values,
                    _ => unreachable!("the call was checked when it was planned"),
                }
            }
        }
    )*};
}
natives!(i8: I8, i16: I16, i32: I32, i64: I64, f32: F32, f64: F64, i128: Decimal);

/// Evaluates `$body` with `$native` as the integer type that carries `$kind`.
macro_rules! for_integer {
    ($kind:expr, $native:ident => $body:expr) => {{
        use weir_core::TypeKind as Kind;
        match $kind {
            Kind::TinyInt => {
                type $native = i8;
                $body
            }
            Kind::SmallInt => {
                type $native = i16;
                $body
            }
            Kind::Int | Kind::Date | Kind::Time(_) | Kind::IntervalYearMonth => {
                type $native = i32;
                $body
            }
            _ => {
                type $native = i64;
                $body
            }
        }
    }};
}
pub(crate) use for_integer;

pub fn primitive_array(ty: &DataType, values: Buffer, nulls: Option<NullBuffer>) -> ArrayRef {
    macro_rules! build {
        ($arrow:ty) => {
            Arc::new(PrimitiveArray::<$arrow>::new(values.into(), nulls).with_data_type(ty.clone()))
        };
    }
    downcast_primitive! { ty => (build), _ => unreachable!("{ty} has no fixed width") }
}

/// The array, with these rows NULL as well.
pub fn with_nulls(array: ArrayRef, nulls: Option<&NullBuffer>) -> Result<ArrayRef> {
    if nulls.is_none_or(|nulls| nulls.null_count() == 0) || array.data_type().is_null() {
        return Ok(array);
    }
    let nulls = NullBuffer::union(array.nulls(), nulls);
    if nulls.as_ref().map(NullBuffer::null_count) == Some(array.null_count()) {
        return Ok(array);
    }
    Ok(make_array(array.to_data().into_builder().nulls(nulls).build()?))
}

/// `None` from `op` is an overflow.
pub fn unary<A: Native, R: Native>(
    ty: &SqlType,
    op: impl Fn(A) -> Option<R> + Send + 'static,
) -> Result<Kernel> {
    let data_type = ty.arrow();
    kernel(move |call| {
        let values = A::values(&call.args[0].array);
        let results = gather(values.iter().map(|value| op(*value)));
        finish(call, &data_type, results, &|row| {
            op(values[row]).is_none().then_some(Fault::Overflow)
        })
    })
}

/// `None` from `op` is a division by zero if the right operand is zero, and else an overflow.
pub fn binary<A: Native, B: Native, R: Native>(
    ty: &SqlType,
    op: impl Fn(A, B) -> Option<R> + Send + 'static,
) -> Result<Kernel> {
    let data_type = ty.arrow();
    kernel(move |call| {
        let (left, right) = (&call.args[0], &call.args[1]);
        let (a, b) = (A::values(&left.array), B::values(&right.array));
        let results = match (a, b) {
            (_, &[b]) => gather(a.iter().map(|a| op(*a, b))),
            (&[a], _) => gather(b.iter().map(|b| op(a, *b))),
            _ => gather(a.iter().zip(b).map(|(a, b)| op(*a, *b))),
        };
        finish(call, &data_type, results, &|row| {
            let (a, b) = (a[row & left.index_mask()], b[row & right.index_mask()]);
            let fault = if b == B::default() { Fault::DivisionByZero } else { Fault::Overflow };
            op(a, b).is_none().then_some(fault)
        })
    })
}

/// The values, and whether any was missing.
#[inline]
fn gather<R: Native>(results: impl Iterator<Item = Option<R>>) -> (Buffer, bool) {
    let mut failed = false;
    let values = results.map(|result| {
        failed |= result.is_none();
        result.unwrap_or_default()
    });
    (Buffer::from_vec(values.collect()), failed)
}

fn finish(
    call: &Call,
    data_type: &DataType,
    (values, failed): (Buffer, bool),
    fault_in: &dyn Fn(usize) -> Option<Fault>,
) -> Outcome<ArrayRef> {
    let nulls = call.nulls();
    if failed {
        for row in (0..call.len).filter(|row| nulls.as_ref().is_none_or(|n| n.is_valid(*row))) {
            fault_in(row).map_or(Ok(()), |fault| call.fail(row, fault))?;
        }
    }
    Ok(primitive_array(data_type, values, nulls))
}
