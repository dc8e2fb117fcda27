use weir_core::{Span, SqlType};

/// The aggregates that hold state. Every other one is an expression over these.
///
/// Each skips the rows in which an argument is NULL, unless it says otherwise, and gives NULL
/// when there are no rows, except `Count`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AggregateFunction {
    /// Takes any number of arguments; none counts rows.
    Count,
    /// A total that does not fit the result type is an error.
    Sum,
    /// Integers are divided towards zero; decimals round half up to the result's scale.
    Avg,
    Min,
    Max,
    /// The earliest to arrive of the values that remain.
    FirstValue,
    LastValue,
    /// A scalar subquery's value. NULL counts as a row, and a second row is an error.
    SingleValue,
    /// The sum of the squared distances of DOUBLE values from their mean.
    SquaredDeviations,
    /// Text in order of arrival, with this separator.
    ListAgg(String),
    ArrayAgg {
        keep_nulls: bool,
    },
    /// A multiset of the values.
    Collect,
}

/// An aggregate over some input. `Arg` is an expression while binding and a column in the plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AggregateCall<Arg = usize> {
    pub function: AggregateFunction,
    pub args: Vec<Arg>,
    pub distinct: bool,
    /// Only rows for which this BOOLEAN is TRUE count.
    pub filter: Option<Arg>,
    pub ty: SqlType,
    pub span: Option<Span>,
}
