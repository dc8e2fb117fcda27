//! What a function's kernel sees, and the adaptors that most kernels are built on.

mod column;
mod compiled;
mod row;
mod size;

use std::borrow::Cow;
use std::cell::RefCell;

use arrow::array::{Array, ArrayRef, AsArray, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::error::ArrowError;
use weir_core::{Diagnostic, Result, SqlType, TypeKind, Value};

pub(crate) use column::{Native, binary, for_integer, unary, with_nulls};
pub(crate) use compiled::Compiled;
pub(crate) use row::{Emit, FromRow, Input, Rest, Written, per_row, row_kernel, run};
pub(crate) use size::{check_sizes, checked_size};

use crate::{Context, Expr};

/// A call as it is planned.
pub struct Site<'a> {
    pub args: &'a [Expr],
    pub ty: &'a SqlType,
    pub context: &'a Context,
}

impl Site<'_> {
    pub fn kind(&self, position: usize) -> &TypeKind {
        &self.args[position].ty.kind
    }

    pub fn literal_text(&self, position: usize) -> Option<&str> {
        self.args[position].as_literal().and_then(Value::as_text)
    }

    /// An argument that selects what the function does, and so must be a literal.
    pub fn keyword(&self, position: usize) -> Result<&str> {
        self.literal_text(position).ok_or_else(|| {
            Diagnostic::new(format!("argument {} must be a literal", position + 1))
                .at(self.args[position].span.clone())
        })
    }
}

pub type Kernel = Box<dyn FnMut(&Call) -> Outcome<ArrayRef> + Send>;

pub fn kernel(run: impl FnMut(&Call) -> Outcome<ArrayRef> + Send + 'static) -> Result<Kernel> {
    Ok(Box::new(run))
}

/// Gives the first argument as it is.
pub fn identity() -> Result<Kernel> {
    kernel(|call| Ok(call.args[0].array.clone()))
}

/// A column, or one value that stands for every row.
#[derive(Clone)]
pub struct Operand {
    pub array: ArrayRef,
    pub constant: bool,
}

impl Operand {
    pub fn column(array: ArrayRef) -> Self {
        Self { array, constant: false }
    }

    /// Turns a row's number into a position in `array`, by `&`.
    #[inline]
    pub fn index_mask(&self) -> usize {
        if self.constant { 0 } else { usize::MAX }
    }

    pub fn nulls(&self, len: usize) -> Option<NullBuffer> {
        let nulls = self.array.logical_nulls().filter(|nulls| nulls.null_count() > 0)?;
        Some(if self.constant { NullBuffer::new_null(len) } else { nulls })
    }

    /// The rows in which a BOOLEAN has this value, rather than the other or NULL.
    pub fn rows_equal_to(&self, wanted: bool, len: usize) -> BooleanBuffer {
        let array = self.array.as_boolean();
        if self.constant {
            let all = array.is_valid(0) && array.value(0) == wanted;
            return if all { BooleanBuffer::new_set(len) } else { BooleanBuffer::new_unset(len) };
        }
        let equal = if wanted { array.values().clone() } else { !array.values() };
        array.nulls().map_or_else(|| equal.clone(), |nulls| &equal & nulls.inner())
    }

    /// One value for each row.
    pub fn expand(&self, len: usize) -> Result<ArrayRef> {
        if self.array.len() == len {
            return Ok(self.array.clone());
        }
        Ok(arrow::compute::take(&self.array, &UInt32Array::from_value(0, len), None)?)
    }
}

/// Milliseconds since 1970, the same for a whole batch.
#[derive(Clone, Copy, Default)]
pub struct Clocks {
    pub now: i64,
    pub watermark: Option<i64>,
}

/// A call on one batch. Unless the function varies, `len` is 1 when every argument is constant.
pub struct Call<'a> {
    pub args: &'a [Operand],
    pub len: usize,
    /// The rows that no condition has excluded. The others may get any value, and never fail.
    pub active: Option<&'a BooleanBuffer>,
    pub clocks: Clocks,
    /// Under `TRY_CAST`, collects the rows that fail.
    pub tolerated: Option<&'a RefCell<Vec<usize>>>,
}

impl Call<'_> {
    /// The rows in which any argument is NULL.
    pub fn nulls(&self) -> Option<NullBuffer> {
        let each = self.args.iter().map(|arg| arg.nulls(self.len));
        each.reduce(|a, b| NullBuffer::union(a.as_ref(), b.as_ref())).flatten()
    }

    #[inline]
    pub fn is_active(&self, row: usize) -> bool {
        self.active.is_none_or(|active| active.value(row))
    }

    #[cold]
    pub fn fail(&self, row: usize, fault: Fault) -> Outcome<()> {
        match self.tolerated {
            _ if !self.is_active(row) => {}
            Some(rows) => rows.borrow_mut().push(row),
            None => return Err(Failure::Row(row, fault)),
        }
        Ok(())
    }
}

/// Why a row has no result. The evaluator adds the place and the row's values.
#[derive(Clone, Debug)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    /// Completes "... in `CALL(values)`".
    Invalid(Cow<'static, str>),
    /// Says all there is to say.
    Explained(Diagnostic),
}

impl Fault {
    pub fn invalid(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid(cause.into())
    }
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self::Explained(error)
    }
}

pub type Outcome<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Row(usize, Fault),
    Batch(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Batch(error)
    }
}

impl From<ArrowError> for Failure {
    fn from(error: ArrowError) -> Self {
        Self::Batch(error.into())
    }
}
