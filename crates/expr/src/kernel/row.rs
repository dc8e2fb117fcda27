//! Kernels written as a function of one row's values.

use std::borrow::Cow;

use weir_core::{Cells, ColumnBuilder, ColumnReader, Result, SqlType, Value};

use super::{Call, Fault, Kernel, Operand, kernel};

/// A kernel from a closure over typed arguments. A NULL argument gives NULL, unless its type is an
/// `Option`. The body gives anything that implements [`Emit`].
macro_rules! per_row {
    ($site:expr, || $body:expr) => {
        $crate::kernel::row_kernel($site.ty, move |_, _, out| {
            $crate::kernel::Emit::emit($body, out)
        })
    };
    // With its type spelt out, the body may use `?` and `return`.
    ($site:expr, |$($arg:ident: $ty:ty),+| -> $result:ty $body:block) => {
        $crate::kernel::per_row!($site, |$($arg: $ty),+| $crate::kernel::run::<$result>(|| $body))
    };
    ($site:expr, |$($arg:ident: $ty:ty),+| $body:expr) => {
        $crate::kernel::row_kernel($site.ty, move |inputs, row, out| {
            let mut positions = 0..;
            $(
                let inputs_left = &inputs[positions.next().unwrap_or(0)..];
                let Some($arg) = <$ty as $crate::kernel::FromRow>::read(inputs_left, row) else {
                    out.push_null();
                    return Ok(());
                };
            )*
            $crate::kernel::Emit::emit($body, out)
        })
    };
}
pub(crate) use per_row;

#[inline]
pub fn run<T>(body: impl FnOnce() -> T) -> T {
    body()
}

pub fn row_kernel(
    ty: &SqlType,
    mut push: impl FnMut(&[Input], usize, &mut ColumnBuilder) -> Result<(), Fault> + Send + 'static,
) -> Result<Kernel> {
    let mut out = ColumnBuilder::new(ty);
    kernel(move |call: &Call| {
        let inputs: Vec<_> = call.args.iter().map(Input::new).collect();
        out.truncate(0);
        for row in 0..call.len {
            if !call.is_active(row) {
                out.push_null();
            } else if let Err(fault) = push(&inputs, row, &mut out) {
                call.fail(row, fault)?;
                out.truncate(row);
                out.push_null();
            }
        }
        Ok(out.finish()?)
    })
}

/// One argument of a call.
pub struct Input<'a> {
    reader: ColumnReader<'a>,
    index_mask: usize,
}

impl<'a> Input<'a> {
    pub fn new(operand: &'a Operand) -> Self {
        Self { reader: ColumnReader::new(&operand.array), index_mask: operand.index_mask() }
    }

    /// The reader and the row's position in it, unless the value is NULL.
    #[inline]
    pub fn cell(&self, row: usize) -> Option<(&ColumnReader<'a>, usize)> {
        let row = row & self.index_mask;
        (!self.reader.is_null(row)).then_some((&self.reader, row))
    }

    #[inline]
    pub fn read<T: FromRow<'a>>(&'a self, row: usize) -> Option<T> {
        T::read(std::slice::from_ref(self), row)
    }

    pub fn value(&self, row: usize) -> Value {
        self.reader.get(row & self.index_mask)
    }
}

/// The type of a closure's argument, read from the first of `inputs`.
pub trait FromRow<'a>: Sized {
    fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self>;
}

macro_rules! from_cells {
    ($($ty:ty, |$reader:ident, $row:ident| { $($cells:pat => $value:expr),* })*) => {$(
        impl<'a> FromRow<'a> for $ty {
            #[inline]
            fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self> {
                let ($reader, $row) = inputs[0].cell(row)?;
                match &$reader.cells {
                    $($cells => Some($value),)*
                    _ => None,
                }
            }
        }
    )*};
}

from_cells! {
    bool, |reader, row| { Cells::Bool(values) => values.value(row) }
    i64, |reader, row| {
        Cells::I8(_) | Cells::I16(_) | Cells::I32(_) | Cells::I64(_) => reader.int(row)
    }
    i128, |reader, row| { Cells::Decimal(values) => values[row] }
    f64, |reader, row| {
        Cells::F64(values) => values[row],
        Cells::F32(values) => values[row].into()
    }
    &'a str, |reader, row| { Cells::Text(values) => values.value(row) }
    &'a [u8], |reader, row| {
        Cells::Bytes(values) => values.value(row),
        Cells::Text(values) => values.value(row).as_bytes()
    }
    Vec<Value>, |reader, row| {
        Cells::List(offsets, items) => {
            ColumnReader::items(offsets, row).map(|item| items.get(item)).collect()
        }
    }
}

impl<'a> FromRow<'a> for Value {
    fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self> {
        inputs[0].cell(row).map(|(reader, row)| reader.get(row))
    }
}

/// An argument that the kernel read when it was built.
impl FromRow<'_> for () {
    #[inline]
    fn read(_: &[Input], _: usize) -> Option<Self> {
        Some(())
    }
}

/// A value of any type, where it lies.
impl<'a> FromRow<'a> for (&'a ColumnReader<'a>, usize) {
    #[inline]
    fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self> {
        inputs[0].cell(row)
    }
}

impl<'a, T: FromRow<'a>> FromRow<'a> for Option<T> {
    #[inline]
    fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self> {
        Some(T::read(inputs, row))
    }
}

/// All the remaining arguments.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub inputs: &'a [Input<'a>],
    pub row: usize,
}

impl<'a> Rest<'a> {
    #[inline]
    pub fn each<T: FromRow<'a>>(self) -> impl Iterator<Item = Option<T>> {
        self.inputs.iter().map(move |input| input.read(self.row))
    }

    pub fn values(self) -> impl Iterator<Item = Value> {
        self.inputs.iter().map(move |input| input.value(self.row))
    }

    pub fn has_null(self) -> bool {
        self.inputs.iter().any(|input| input.cell(self.row).is_none())
    }
}

impl<'a> FromRow<'a> for Rest<'a> {
    #[inline]
    fn read(inputs: &'a [Input<'a>], row: usize) -> Option<Self> {
        Some(Self { inputs, row })
    }
}

/// One row's result.
pub trait Emit {
    fn emit(self, out: &mut ColumnBuilder) -> Result<(), Fault>;
}

macro_rules! emits {
    ($($ty:ty => |$value:ident, $out:ident| $push:expr;)*) => {$(
        impl Emit for $ty {
            #[inline]
            fn emit(self, $out: &mut ColumnBuilder) -> Result<(), Fault> {
                let $value = self;
                $push;
                Ok(())
            }
        }
    )*};
}

emits! {
    bool => |value, out| out.push_bool(value);
    i64 => |value, out| out.push_int(value);
    usize => |value, out| out.push_int(value as i64);
    i128 => |value, out| out.push_decimal(value);
    f64 => |value, out| out.push_float(value);
    &str => |value, out| out.push_bytes(value.as_bytes());
    String => |value, out| out.push_bytes(value.as_bytes());
    Cow<'_, str> => |value, out| out.push_bytes(value.as_bytes());
    &[u8] => |value, out| out.push_bytes(value);
    Vec<u8> => |value, out| out.push_bytes(&value);
    Value => |value, out| out.push(&value);
}

/// The items of a collection.
impl<T: Emit> Emit for Vec<T> {
    fn emit(self, out: &mut ColumnBuilder) -> Result<(), Fault> {
        self.into_iter().try_for_each(|item| item.emit(&mut out.children()[0]))?;
        out.push_nested();
        Ok(())
    }
}

impl<T: Emit> Emit for Option<T> {
    #[inline]
    fn emit(self, out: &mut ColumnBuilder) -> Result<(), Fault> {
        match self {
            Some(value) => return value.emit(out),
            None => out.push_null(),
        }
        Ok(())
    }
}

impl<T: Emit> Emit for Result<T, Fault> {
    #[inline]
    fn emit(self, out: &mut ColumnBuilder) -> Result<(), Fault> {
        self?.emit(out)
    }
}

/// Text or bytes that a closure appends straight to the column.
pub struct Written<F: FnOnce(&mut Vec<u8>)>(pub F);

impl<F: FnOnce(&mut Vec<u8>)> Emit for Written<F> {
    #[inline]
    fn emit(self, out: &mut ColumnBuilder) -> Result<(), Fault> {
        out.push_written(self.0);
        Ok(())
    }
}
