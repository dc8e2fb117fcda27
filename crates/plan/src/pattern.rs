//! The plan of a `MATCH_RECOGNIZE` clause.

use std::fmt::Write;

use weir_core::{Field, SqlType, TypeKind};
use weir_expr::Expr;
use weir_expr::aggregate::AggregateCall;

use crate::{Clock, SortKey, TimeKind};

/// Finds runs of consecutive rows in each partition. Insert-only in and out.
///
/// Gives for each match the partition's columns, the first `measured` operands, and the time at
/// which the match became certain.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub partition: Vec<usize>,
    pub clock: Clock,
    /// Orders the rows of one event time.
    pub order: Vec<SortKey>,
    pub variables: Vec<PatternVariable>,
    pub shape: Shape,
    /// No row of this variable may follow until the time is up. Needs `within`.
    pub absent: Option<usize>,
    /// A match's rows lie less than this many milliseconds after its first.
    pub within: Option<i64>,
    pub skip: Skip,
    pub operands: Vec<Operand>,
    pub measured: usize,
}

/// A row is of the variable if both conditions hold.
#[derive(Clone, Debug, PartialEq)]
pub struct PatternVariable {
    pub name: String,
    /// A BOOLEAN input column: the part of the definition that the row alone decides.
    pub local: Option<usize>,
    /// Over the operands, as they are once the row has joined the match.
    pub contextual: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Variable(usize),
    Sequence(Vec<Shape>),
    Alternatives(Vec<Shape>),
    Repeat { shape: Box<Shape>, least: u64, most: Option<u64>, greedy: bool },
}

/// The row at which the search goes on after a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    PastLastRow,
    ToNextRow,
    ToFirst(usize),
    ToLast(usize),
}

/// A value drawn from a match's rows of one variable, or from all its rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub variable: Option<usize>,
    pub reading: Reading,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    First {
        column: usize,
        offset: usize,
    },
    Last {
        column: usize,
        offset: usize,
    },
    /// Never `DISTINCT`.
    Aggregate(AggregateCall),
    /// The name of the last row's variable.
    Classifier,
}

impl Operand {
    pub fn ty(&self, input: impl Fn(usize) -> SqlType) -> SqlType {
        match &self.reading {
            Reading::First { column, .. } | Reading::Last { column, .. } => {
                input(*column).with_nullable(true)
            }
            Reading::Aggregate(call) => call.ty.clone(),
            Reading::Classifier => TypeKind::STRING.nullable(),
        }
    }
}

impl Shape {
    pub fn can_be_empty(&self) -> bool {
        match self {
            Self::Variable(_) => false,
            Self::Sequence(parts) => parts.iter().all(Self::can_be_empty),
            Self::Alternatives(parts) => parts.iter().any(Self::can_be_empty),
            Self::Repeat { shape, least, .. } => *least == 0 || shape.can_be_empty(),
        }
    }

    /// How many variables it has once its counted repetitions are spelt out.
    pub fn size(&self) -> u64 {
        match self {
            Self::Variable(_) => 1,
            Self::Sequence(parts) | Self::Alternatives(parts) => {
                parts.iter().map(Self::size).fold(0, u64::saturating_add)
            }
            Self::Repeat { shape, least, most, .. } => {
                shape.size().saturating_mul(most.unwrap_or(least.saturating_add(1)))
            }
        }
    }

    fn describe(&self, variables: &[PatternVariable]) -> String {
        let joined = |parts: &[Self], between| {
            let parts: Vec<_> = parts.iter().map(|part| part.describe(variables)).collect();
            format!("({})", parts.join(between))
        };
        match self {
            Self::Variable(variable) => variables[*variable].name.clone(),
            Self::Sequence(parts) => joined(parts, " "),
            Self::Alternatives(parts) => joined(parts, " | "),
            Self::Repeat { shape, least, most, greedy } => {
                let most = most.map(|most| most.to_string()).unwrap_or_default();
                format!(
                    "{}{{{least},{most}}}{}",
                    shape.describe(variables),
                    if *greedy { "" } else { "?" }
                )
            }
        }
    }
}

impl Pattern {
    pub fn fields(&self, input: &[Field]) -> Vec<Field> {
        let time = match self.clock {
            Clock::Event(column) => Self::time_type(&input[column].ty),
            Clock::Processing => TypeKind::TimestampLtz(3).not_null(),
        };
        let measured = self.operands[..self.measured]
            .iter()
            .map(|it| it.ty(|column| input[column].ty.clone()));
        let made = crate::properties::unnamed(self.partition.len(), measured.chain([time]));
        self.partition.iter().map(|column| input[*column].clone()).chain(made).collect()
    }

    /// The type of a match's time, when rows are ordered by a timestamp of this type.
    pub fn time_type(ordered_by: &SqlType) -> SqlType {
        let is_instant = matches!(ordered_by.kind, TypeKind::TimestampLtz(_));
        if is_instant { TypeKind::TimestampLtz(3) } else { TypeKind::Timestamp(3) }.not_null()
    }

    /// What kind of time attribute the last output column is.
    pub fn time_kind(&self) -> TimeKind {
        if self.clock == Clock::Processing { TimeKind::Processing } else { TimeKind::Event }
    }

    /// Every number of an input column.
    pub fn column_numbers(&mut self) -> Vec<&mut usize> {
        let mut numbers: Vec<_> = self.partition.iter_mut().collect();
        if let Clock::Event(column) = &mut self.clock {
            numbers.push(column);
        }
        numbers.extend(self.order.iter_mut().map(|key| &mut key.column));
        numbers.extend(self.variables.iter_mut().flat_map(|variable| &mut variable.local));
        for operand in &mut self.operands {
            match &mut operand.reading {
                Reading::First { column, .. } | Reading::Last { column, .. } => {
                    numbers.push(column)
                }
                Reading::Aggregate(call) => {
                    numbers.extend(call.args.iter_mut().chain(&mut call.filter))
                }
                Reading::Classifier => {}
            }
        }
        numbers
    }

    /// Everything that the operator computes, given the names of its input's columns.
    pub fn describe(&self, names: &[String]) -> String {
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let operand = |index: usize| self.describe_operand(&self.operands[index], names);
        let variable = |index: usize| &self.variables[index].name;
        let time =
            if let Clock::Event(column) = self.clock { &names[column] } else { "processing time" };
        let order = self.order.iter().map(|key| {
            let nulls = if key.nulls_first { "FIRST" } else { "LAST" };
            format!(
                "{}{} NULLS {nulls}",
                names[key.column],
                if key.descending { " DESC" } else { "" }
            )
        });
        let definitions =
            self.variables.iter().map(|PatternVariable { name, local, contextual }| {
                let terms = local.iter().map(|column| names[*column].clone());
                let terms =
                    terms.chain(contextual.iter().map(|condition| condition.to_sql(&operand)));
                format!("{name}: [{}]", list(&mut terms.into_iter()))
            });
        let mut text = format!(
            "Pattern(by=[{}], order=[{}], define=[{}], measures=[{}], pattern={}",
            list(&mut self.partition.iter().map(|column| names[*column].clone())),
            list(&mut [time.to_owned()].into_iter().chain(order)),
            list(&mut definitions.into_iter()),
            list(&mut (0..self.measured).map(operand)),
            self.shape.describe(&self.variables),
        );
        text.extend(self.absent.map(|absent| format!(" NOT {}", variable(absent))));
        text.extend(self.within.map(|within| format!(", within={within} ms")));
        _ = match self.skip {
            Skip::PastLastRow => write!(text, ", skip=past last row)"),
            Skip::ToNextRow => write!(text, ", skip=to next row)"),
            Skip::ToFirst(target) => write!(text, ", skip=to first {})", variable(target)),
            Skip::ToLast(target) => write!(text, ", skip=to last {})", variable(target)),
        };
        text
    }

    fn describe_operand(&self, operand: &Operand, names: &[String]) -> String {
        let rows = operand.variable.map_or("*", |variable| &self.variables[variable].name);
        match &operand.reading {
            Reading::First { column, offset } => {
                format!("FIRST({rows}.{}, {offset})", names[*column])
            }
            Reading::Last { column, offset } => {
                format!("LAST({rows}.{}, {offset})", names[*column])
            }
            Reading::Aggregate(call) => {
                let columns =
                    call.args.iter().chain(&call.filter).map(|column| names[*column].as_str());
                format!("{:?}({rows}: {})", call.function, columns.collect::<Vec<_>>().join(", "))
            }
            Reading::Classifier => "CLASSIFIER()".into(),
        }
    }
}
