//! The relational operators. Column numbers refer to the node's input, and to the left input's
//! columns followed by the right's where an expression spans a join. Times are in milliseconds.

use std::sync::Arc;
use std::time::Duration;

use weir_core::Value;
use weir_core::connector::{ReadRequest, Sink, Source, TableSpec};
use weir_expr::Expr;
use weir_expr::aggregate::AggregateCall;

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Scan(Scan),
    Values(Vec<Vec<Value>>),
    Calc(Calc),
    Unnest(Unnest),
    /// `UNION ALL` of inputs of the same types.
    Union,
    Aggregate(Aggregate),
    /// Appends `window_start`, `window_end` and `window_time`, once for each window of a row.
    WindowAssign(Window),
    WindowAggregate(WindowAggregate),
    Over(Over),
    Rank(Rank),
    Sort(Sort),
    Join(Join),
    Pattern(crate::Pattern),
    /// Turns upserts, or a changelog with repeated events, into retractions.
    Normalize {
        key: Vec<usize>,
    },
    /// Turns retractions into upserts, netting each key's changes. Unless the query's rows are
    /// `unique` by this key, it keeps them all, and shows the latest that remains.
    Upsert {
        key: Vec<usize>,
        unique: bool,
    },
    /// Holds a changelog until its input ends, then gives the remaining rows as inserts.
    Consolidate,
    Write(Write),
}

#[derive(Clone)]
pub struct Scan {
    pub table: Arc<TableSpec>,
    pub source: Arc<dyn Source>,
    pub request: ReadRequest,
    /// The output, from the columns that `request` reads.
    pub columns: Vec<Expr>,
    pub watermark: Option<Watermark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Watermark {
    /// The event time, over the columns that the scan's `request` reads. NULL fails the job.
    pub event_time: Expr,
    /// The watermark that a row yields, over the same columns.
    pub expr: Expr,
    pub idle_timeout: Option<Duration>,
}

/// Filters, then projects.
#[derive(Clone, Debug, PartialEq)]
pub struct Calc {
    pub filter: Option<Expr>,
    pub columns: Vec<Expr>,
}

/// Repeats each row for each item of a collection, and appends the item: an array's element, or
/// its fields if it is a `ROW`; a map's key and value; a multiset's element, as often as it occurs.
#[derive(Clone, Debug, PartialEq)]
pub struct Unnest {
    pub collection: usize,
    /// Keeps a row that has no items, with NULLs.
    pub outer: bool,
    /// Also appends the item's position, as an INT from 1.
    pub ordinality: bool,
    /// Only the items for which this is TRUE count. It is over the output's columns.
    pub condition: Option<Expr>,
}

/// Gives the keys, then the calls. A group without rows has no result.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub keys: Vec<usize>,
    pub calls: Vec<AggregateCall>,
    /// Without keys, gives a row even when the input is empty, as in batch mode.
    pub row_when_empty: bool,
}

/// What orders rows in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// This timestamp column, of precision 3 at most.
    Event(usize),
    Processing,
}

/// Windows over a `TIMESTAMP_LTZ` or processing time lie on the session zone's wall clock.
/// Bounds are `TIMESTAMP(3)`; `window_time` is the last millisecond, in the clock's own type.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub clock: Clock,
    pub shape: WindowShape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WindowShape {
    Tumble {
        size: i64,
        offset: i64,
    },
    Hop {
        size: i64,
        slide: i64,
        offset: i64,
    },
    Cumulate {
        size: i64,
        step: i64,
        offset: i64,
    },
    /// `partition` is for [`Op::WindowAssign`]. An aggregate's sessions are those of its keys.
    Session {
        gap: i64,
        partition: Vec<usize>,
    },
}

/// The window that an upstream node has already put each row in.
#[derive(Clone, Debug, PartialEq)]
pub struct AttachedWindow {
    pub start: usize,
    pub end: usize,
    pub domain: TimeDomain,
}

/// The kind of time that windows were cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeDomain {
    Timestamp,
    TimestampLtz,
    Processing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Windowing {
    Assign(Window),
    Attached(AttachedWindow),
}

/// Gives the keys, the calls, `window_start`, `window_end` and `window_time`.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowAggregate {
    pub keys: Vec<usize>,
    pub windowing: Windowing,
    pub calls: Vec<AggregateCall>,
    /// Shows open windows this often, which makes the output updating.
    pub early_fire: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}

/// Appends one column for each call.
#[derive(Clone, Debug, PartialEq)]
pub struct Over {
    pub partition: Vec<usize>,
    pub order: OverOrder,
    pub calls: Vec<OverCall>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OverOrder {
    /// Insert-only in and out. No frame or call may reach past the current row.
    Time(Clock),
    /// Any input, order and frame. The output is updating.
    Sorted(Vec<SortKey>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum OverCall {
    Aggregate(AggregateCall, Frame),
    /// A BIGINT.
    Rank(RankFunction),
    /// `LAG` for a negative offset, `LEAD` for a positive one. `default` has `value`'s type.
    Shift {
        value: usize,
        offset: i64,
        default: Option<usize>,
    },
    /// A BIGINT, for sorted order only.
    Ntile(u64),
    /// A DOUBLE, for sorted order only.
    PercentRank,
    /// A DOUBLE, for sorted order only.
    CumeDist,
}

/// Bounds are offsets from the current row: negative precedes, and `None` is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub unit: FrameUnit,
    pub start: Option<i64>,
    pub end: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnit {
    Rows,
    /// In the stored unit of the only sort key, which must be carried as an integer, unless the
    /// bounds are 0 or unbounded.
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankFunction {
    RowNumber,
    Rank,
    DenseRank,
}

/// Top-N, deduplication and `LIMIT`: keeps the rows whose place is in `first..=last`.
///
/// The output is insert-only with a `window`, and when insert-only input has no `order` and the
/// earliest arrival wins.
#[derive(Clone, Debug, PartialEq)]
pub struct Rank {
    pub partition: Vec<usize>,
    pub order: Vec<SortKey>,
    /// Of rows that `order` ties, the latest to arrive comes first, rather than the earliest.
    pub latest_wins: bool,
    pub function: RankFunction,
    pub first: u64,
    pub last: u64,
    /// Appends the place, as a BIGINT.
    pub emit_place: bool,
    /// Ranks each window apart, and gives its rows when it closes. `partition` omits the bounds.
    pub window: Option<AttachedWindow>,
}

/// Gives each partition's insert-only rows by `time` and then `keys`, as the watermark passes
/// them, and drops late rows. Without `time` it sorts by `keys` when the input ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Sort {
    pub partition: Vec<usize>,
    pub time: Option<usize>,
    pub keys: Vec<SortKey>,
}

/// Gives the left columns, then the right ones unless it is a semi or anti join.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub keys: Vec<JoinKey>,
    pub residual: Option<Expr>,
    pub timing: JoinTiming,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
}

/// Two columns of one type, each numbered within its own input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JoinKey {
    pub left: usize,
    pub right: usize,
    pub nulls_match: bool,
}

/// Columns here are numbered within their own input.
#[derive(Clone, Debug, PartialEq)]
pub enum JoinTiming {
    Regular,
    /// Matches when the left time minus the right lies in `lower..=upper`. Insert-only in and out.
    Interval {
        left: Clock,
        right: Clock,
        lower: i64,
        upper: i64,
    },
    /// Matches within a window when it closes. `keys` omits the bounds. The output is insert-only.
    Window {
        left: AttachedWindow,
        right: AttachedWindow,
    },
    /// Matches the version of the right row as of the left event time. `keys` is the right
    /// input's primary key, and the kind is inner or left. The output updates if the left does.
    Temporal {
        left_time: usize,
        right_time: usize,
    },
}

/// The input is the table's columns, then `metadata`, in exactly their types.
#[derive(Clone)]
pub struct Write {
    pub table: Arc<TableSpec>,
    pub sink: Arc<dyn Sink>,
    pub metadata: Vec<String>,
}

impl PartialEq for Scan {
    fn eq(&self, other: &Self) -> bool {
        (&self.table, &self.request, &self.columns, &self.watermark)
            == (&other.table, &other.request, &other.columns, &other.watermark)
    }
}

impl std::fmt::Debug for Scan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scan({})", self.table.name)
    }
}

/// Two writes are never the same one, even to one table.
impl PartialEq for Write {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl std::fmt::Debug for Write {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Write({})", self.table.name)
    }
}
