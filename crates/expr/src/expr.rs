//! Typed expressions over the columns of one batch.

use std::fmt;

use weir_core::{Span, SqlType, Value};

/// The session settings that expressions depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    pub time_zone: jiff::tz::TimeZone,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: SqlType,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Column(usize),
    Literal(Value),
    /// A field of a `ROW`, by position.
    Field(Box<Expr>, usize),
    /// A function or operator by its upper-case name, such as `=`, `AND`, `CAST` or `SUBSTRING`.
    /// The arguments already have the types that the kernel takes.
    Call {
        name: &'static str,
        args: Vec<Expr>,
    },
}

impl Expr {
    pub fn column(index: usize, ty: SqlType) -> Self {
        Self { kind: ExprKind::Column(index), ty, span: None }
    }

    pub fn literal(value: Value, ty: SqlType) -> Self {
        Self { kind: ExprKind::Literal(value), ty, span: None }
    }

    pub fn children(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => &[],
            ExprKind::Field(row, _) => std::slice::from_ref(row),
            ExprKind::Call { args, .. } => args,
        }
    }

    pub fn children_mut(&mut self) -> &mut [Expr] {
        match &mut self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => &mut [],
            ExprKind::Field(row, _) => std::slice::from_mut(row),
            ExprKind::Call { args, .. } => args,
        }
    }

    /// The expression as SQL, with `column` naming each input column.
    pub fn to_sql(&self, column: &dyn Fn(usize) -> String) -> String {
        match &self.kind {
            ExprKind::Column(index) => column(*index),
            ExprKind::Literal(value) => format!("{value:?}"),
            ExprKind::Field(row, index) => format!("{}.{index}", row.to_sql(column)),
            ExprKind::Call { name, args } => {
                let args: Vec<_> = args.iter().map(|arg| arg.to_sql(column)).collect();
                format!("{name}({})", args.join(", "))
            }
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_sql(&|index| format!("${index}")))
    }
}
