//! A plan as text.

use std::fmt;

use weir_core::Field;
use weir_expr::Expr;
use weir_expr::aggregate::{AggregateCall, AggregateFunction};

use crate::{
    AttachedWindow, Clock, Frame, JobPlan, Join, JoinTiming, NodeId, Op, OverCall, OverOrder, Rank,
    SortKey, Window, WindowShape, Windowing,
};

/// Trees deeper than this stop moving to the right.
const MAX_INDENT: usize = 40;

/// Describes operators, given what their input columns are called.
///
/// State ids are digests of these descriptions, so a change of wording orphans saved state.
pub struct Describer<'a> {
    /// The names of the first input's columns, then of the second's.
    pub names: &'a [String],
    pub left_width: usize,
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    format!("[{}]", items.into_iter().map(text).collect::<Vec<_>>().join(", "))
}

impl Describer<'_> {
    pub fn expr(&self, expr: &Expr) -> String {
        expr.to_sql(&|column| self.names[column].clone())
    }

    fn columns(&self, columns: &[usize]) -> String {
        list(columns, |column| self.names[*column].clone())
    }

    fn order(&self, keys: &[SortKey]) -> String {
        list(keys, |key| {
            let direction = if key.descending { " DESC" } else { "" };
            let nulls = match (key.descending, key.nulls_first) {
                (true, true) => " NULLS FIRST",
                (false, false) => " NULLS LAST",
                _ => "",
            };
            format!("{}{direction}{nulls}", self.names[key.column])
        })
    }

    fn clock(&self, clock: Clock, first: usize) -> &str {
        match clock {
            Clock::Event(column) => &self.names[first + column],
            Clock::Processing => "PROCTIME()",
        }
    }

    fn window(&self, window: &Window) -> String {
        let time = self.clock(window.clock, 0);
        let offset = |ms: &i64| if *ms == 0 { String::new() } else { format!(", offset {ms} ms") };
        match &window.shape {
            WindowShape::Tumble { size, offset: by } => {
                format!("TUMBLE({time}, {size} ms{})", offset(by))
            }
            WindowShape::Hop { size, slide, offset: by } => {
                format!("HOP({time}, {size} ms, every {slide} ms{})", offset(by))
            }
            WindowShape::Cumulate { size, step, offset: by } => {
                format!("CUMULATE({time}, {size} ms, every {step} ms{})", offset(by))
            }
            WindowShape::Session { gap, partition } if partition.is_empty() => {
                format!("SESSION({time}, {gap} ms)")
            }
            WindowShape::Session { gap, partition } => {
                format!("SESSION({time}, {gap} ms, by {})", self.columns(partition))
            }
        }
    }

    fn bounds(&self, window: &AttachedWindow, first: usize) -> String {
        self.columns(&[first + window.start, first + window.end])
    }

    pub fn call(&self, call: &AggregateCall) -> String {
        let (name, extra) = match &call.function {
            AggregateFunction::ListAgg(separator) => ("LISTAGG".into(), format!(", '{separator}'")),
            AggregateFunction::ArrayAgg { keep_nulls } => {
                ("ARRAY_AGG".into(), if *keep_nulls { "" } else { " IGNORE NULLS" }.into())
            }
            other => (screaming(other), String::new()),
        };
        let args: Vec<_> = call.args.iter().map(|column| self.names[*column].as_str()).collect();
        let args = if args.is_empty() { "*".into() } else { args.join(", ") };
        let distinct = if call.distinct { "DISTINCT " } else { "" };
        let filter = call.filter.map(|column| format!(" FILTER {}", self.names[column]));
        format!("{name}({distinct}{args}{extra}){}", filter.unwrap_or_default())
    }

    pub fn over_call(&self, call: &OverCall) -> String {
        match call {
            OverCall::Aggregate(call, Frame { unit, start, end }) => {
                let [start, end] =
                    [start, end].map(|n| n.map(|n| n.to_string()).unwrap_or_default());
                format!("{} {} {start}..{end}", self.call(call), screaming(unit))
            }
            OverCall::Rank(function) => format!("{}()", screaming(function)),
            OverCall::Shift { value, offset, default } => {
                let name = if *offset > 0 { "LEAD" } else { "LAG" };
                let default = default.map_or("NULL", |column| &self.names[column]);
                format!("{name}({}, {}, {default})", self.names[*value], offset.unsigned_abs())
            }
            OverCall::Ntile(tiles) => format!("NTILE({tiles})"),
            OverCall::PercentRank | OverCall::CumeDist => format!("{}()", screaming(call)),
        }
    }

    fn rank(&self, rank: &Rank) -> String {
        let Rank { partition, order, function, first, last, .. } = rank;
        let window =
            rank.window.as_ref().map(|window| format!(", window={}", self.bounds(window, 0)));
        format!(
            "Rank(by={}, order={}, {}={first}..{last}{}{}{})",
            self.columns(partition),
            self.order(order),
            screaming(function),
            if rank.latest_wins { ", latest wins" } else { "" },
            if rank.emit_place { ", numbered" } else { "" },
            window.unwrap_or_default(),
        )
    }

    fn join(&self, join: &Join) -> String {
        let right = self.left_width;
        let keys = list(&join.keys, |key| {
            let equals = if key.nulls_match { "<=>" } else { "=" };
            format!("{} {equals} {}", self.names[key.left], self.names[right + key.right])
        });
        let (name, timing) = match &join.timing {
            JoinTiming::Regular => ("Join", String::new()),
            JoinTiming::Interval { left, right: other, lower, upper } => {
                let (left, other) = (self.clock(*left, 0), self.clock(*other, right));
                ("IntervalJoin", format!(", {left} - {other}={lower}..{upper} ms"))
            }
            JoinTiming::Window { left, right: other } => {
                let (left, other) = (self.bounds(left, 0), self.bounds(other, right));
                ("WindowJoin", format!(", window={left} = {other}"))
            }
            JoinTiming::Temporal { left_time, right_time } => {
                let (asked, version) = (&self.names[*left_time], &self.names[right + right_time]);
                ("TemporalJoin", format!(", as of={asked}, version={version}"))
            }
        };
        let residual = join.residual.as_ref().map(|expr| format!(", where={}", self.expr(expr)));
        format!(
            "{name}({}, on={keys}{timing}{})",
            screaming(&join.kind),
            residual.unwrap_or_default()
        )
    }

    fn projection(&self, columns: &[Expr], fields: &[Field]) -> String {
        list(columns.iter().zip(fields), |(expr, field)| match self.expr(expr) {
            text if text == field.name => text,
            text => format!("{text} AS {}", field.name),
        })
    }

    /// A scan's `names` are those of the columns that it reads.
    pub fn op(&self, op: &Op, fields: &[Field]) -> String {
        match op {
            Op::Scan(scan) => {
                let read = scan.read_fields();
                let watermark = scan.watermark.as_ref().map(|w| self.expr(&w.expr));
                format!(
                    "Scan({}, read={}, select={}{})",
                    scan.table.name,
                    list(&read, outline),
                    self.projection(&scan.columns, fields),
                    watermark.map(|expr| format!(", watermark={expr}")).unwrap_or_default(),
                )
            }
            Op::Values(rows) => format!("Values(rows={})", rows.len()),
            Op::Calc(calc) => {
                let filter =
                    calc.filter.as_ref().map(|expr| format!(", where={}", self.expr(expr)));
                let columns = self.projection(&calc.columns, fields);
                format!("Calc(select={columns}{})", filter.unwrap_or_default())
            }
            Op::Unnest(unnest) => {
                let outer = if unnest.outer { ", outer" } else { "" };
                let item = |column: usize| format!("item{}", column - self.names.len());
                let name =
                    |column: usize| self.names.get(column).cloned().unwrap_or_else(|| item(column));
                let condition =
                    unnest.condition.as_ref().map(|c| format!(", on={}", c.to_sql(&name)));
                format!(
                    "Unnest({}{outer}{})",
                    self.names[unnest.collection],
                    condition.unwrap_or_default()
                )
            }
            Op::Pattern(pattern) => pattern.describe(self.names),
            Op::Union => "Union".into(),
            Op::Aggregate(aggregate) => {
                let calls = list(&aggregate.calls, |call| self.call(call));
                format!("Aggregate(by={}, calls={calls})", self.columns(&aggregate.keys))
            }
            Op::WindowAssign(window) => format!("WindowAssign({})", self.window(window)),
            Op::WindowAggregate(aggregate) => {
                let window = match &aggregate.windowing {
                    Windowing::Assign(window) => self.window(window),
                    Windowing::Attached(window) => self.bounds(window, 0),
                };
                let calls = list(&aggregate.calls, |call| self.call(call));
                let keys = self.columns(&aggregate.keys);
                format!("WindowAggregate(by={keys}, window={window}, calls={calls})")
            }
            Op::Over(over) => {
                let order = match &over.order {
                    OverOrder::Time(clock) => format!("time={}", self.clock(*clock, 0)),
                    OverOrder::Sorted(keys) => format!("order={}", self.order(keys)),
                };
                let calls = list(&over.calls, |call| self.over_call(call));
                format!("Over(by={}, {order}, calls={calls})", self.columns(&over.partition))
            }
            Op::Rank(rank) => self.rank(rank),
            Op::Sort(sort) => {
                let time = sort.time.map(|column| format!(", time={}", self.names[column]));
                let (partition, keys) = (self.columns(&sort.partition), self.order(&sort.keys));
                format!("Sort(by={partition}{}, order={keys})", time.unwrap_or_default())
            }
            Op::Join(join) => self.join(join),
            Op::Normalize { key } => format!("Normalize(key={})", self.columns(key)),
            Op::Upsert { key, unique } => {
                let keeps = if *unique { "" } else { ", keeps rows" };
                format!("Upsert(key={}{keeps})", self.columns(key))
            }
            Op::Consolidate => "Consolidate".into(),
            Op::Write(write) => format!("Write({})", write.table.name),
        }
    }
}

/// A variant's name as SQL spells such words: `RowNumber` is `ROW_NUMBER`.
fn screaming(variant: &impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

/// A field's name, with those of the fields inside it.
fn outline(field: &Field) -> String {
    match &field.ty.kind {
        weir_core::TypeKind::Row(fields) => format!("{}{}", field.name, list(&fields[..], outline)),
        _ => field.name.clone(),
    }
}

impl JobPlan {
    /// One line that says what the node does.
    pub fn describe(&self, id: NodeId) -> String {
        let node = &self.nodes[id];
        let fields = match &node.op {
            Op::Scan(scan) => scan.read_fields(),
            _ => node.inputs.iter().take(2).flat_map(|i| self.nodes[*i].fields.clone()).collect(),
        };
        let names: Vec<_> = fields.into_iter().map(|field| field.name).collect();
        let left_width = node.inputs.first().map_or(0, |input| self.nodes[*input].fields.len());
        Describer { names: &names, left_width }.op(&node.op, &node.fields)
    }
}

/// A tree for each sink. A node with several readers is numbered, and spelt out once.
impl fmt::Display for JobPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut readers = vec![0; self.nodes.len()];
        self.nodes.iter().flat_map(|node| &node.inputs).for_each(|input| readers[*input] += 1);
        let roots = (0..self.nodes.len()).filter(|id| readers[*id] == 0);
        let mut pending: Vec<_> = roots.rev().map(|root| (root, 0)).collect();
        let mut shared = vec![];
        while let Some((id, depth)) = pending.pop() {
            write!(f, "{}", "  ".repeat(MAX_INDENT.min(depth)))?;
            if let Some(place) = shared.iter().position(|known| *known == id) {
                writeln!(f, "#{}", place + 1)?;
                continue;
            }
            if readers[id] > 1 {
                shared.push(id);
                write!(f, "#{} ", shared.len())?;
            }
            let node = &self.nodes[id];
            write!(f, "{}{}", self.describe(id), if node.updating { " updating" } else { "" })?;
            if node.state_ttl.iter().any(Option::is_some) {
                let ttl = |ttl: &Option<_>| ttl.map_or("none".into(), |ttl| format!("{ttl:?}"));
                write!(f, " ttl={}", list(&node.state_ttl, ttl))?;
            }
            writeln!(f)?;
            pending.extend(node.inputs.iter().rev().map(|input| (*input, depth + 1)));
        }
        Ok(())
    }
}
