//! One set of accumulators for GROUP BY, windows, OVER and patterns.

mod accumulator;
mod call;
mod result;

pub use accumulator::Accumulator;
pub use call::{AggregateCall, AggregateFunction};
use weir_core::{Span, SqlType, TypeKind};

/// An aggregate function with its types known, which works on [`Accumulator`]s.
/// `DISTINCT`, `FILTER` and skipping NULLs are up to the caller.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub function: AggregateFunction,
    /// Of the first argument.
    pub argument: SqlType,
    pub result: SqlType,
    span: Option<Span>,
}

impl Aggregate {
    pub fn new<Arg>(call: &AggregateCall<Arg>, type_of: impl Fn(&Arg) -> SqlType) -> Self {
        Self {
            function: call.function.clone(),
            argument: call.args.first().map_or(TypeKind::Null.nullable(), type_of),
            result: call.ty.clone(),
            span: call.span.clone(),
        }
    }

    /// Whether rows with a NULL argument count.
    pub fn keeps_nulls(&self) -> bool {
        use AggregateFunction::*;
        matches!(self.function, SingleValue | ArrayAgg { keep_nulls: true })
    }

    /// Whether the result is one of the values, and the accumulator forgets the others.
    pub fn chooses(&self) -> bool {
        matches!(self.empty(), Accumulator::Chosen(_))
    }

    /// Whether taking rows back leaves exactly what never adding them would have.
    pub fn is_invertible(&self) -> bool {
        use Accumulator::*;
        matches!(self.empty(), Count(_) | ExactSum { .. } | Items(_) | Bag(_))
    }

    pub fn depends_on_order(&self) -> bool {
        matches!(self.empty(), Accumulator::Items(_))
    }
}
