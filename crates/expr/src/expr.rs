//! Typed expressions over the columns of one batch.

use std::hash::{Hash, Hasher};

use jiff::tz::TimeZone;
use weir_core::{Changes, ColumnReader, Result, Span, SqlType, TypeKind, Value};

use crate::{Evaluator, catalog};

/// The session settings that expressions depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    pub time_zone: TimeZone,
}

impl Default for Context {
    fn default() -> Self {
        Self { time_zone: TimeZone::UTC }
    }
}

#[derive(Clone, Debug, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: SqlType,
    pub span: Option<Span>,
}

/// Whether an expression has a place in the script makes no difference to what it is.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, &self.ty) == (&other.kind, &other.ty)
    }
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.kind, &self.ty).hash(state);
    }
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

    pub fn boolean(value: bool) -> Self {
        Self::literal(Value::Bool(value), TypeKind::Boolean.not_null())
    }

    pub fn int(value: i32) -> Self {
        Self::literal(Value::Int(value.into()), TypeKind::Int.not_null())
    }

    pub fn text(value: &str) -> Self {
        Self::literal(value.into(), TypeKind::Char(value.chars().count() as u32).not_null())
    }

    pub fn null(kind: TypeKind) -> Self {
        Self::literal(Value::Null, kind.nullable())
    }

    /// A call whose arguments are known to have the types that its kernel takes.
    pub(crate) fn typed_call(name: &'static str, args: Vec<Expr>, ty: SqlType) -> Self {
        Self { kind: ExprKind::Call { name, args }, ty, span: None }
    }

    /// The field of a `ROW` at this position, which must exist.
    #[must_use]
    pub fn field(self, index: usize) -> Self {
        let TypeKind::Row(fields) = &self.ty.kind else { unreachable!("only a ROW has fields") };
        let ty = fields[index].ty.with_nullable(fields[index].ty.nullable || self.ty.nullable);
        Self { span: self.span.clone(), kind: ExprKind::Field(Box::new(self), index), ty }
    }

    /// Places the expression in the script, along with those parts that have no place yet.
    #[must_use]
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        if let Some(span) = span.into() {
            self.place(&span);
        }
        self
    }

    fn place(&mut self, span: &Span) {
        self.span = Some(span.clone());
        self.children_mut().iter_mut().filter(|c| c.span.is_none()).for_each(|c| c.place(span));
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The arguments, if this is a call of that function.
    pub fn as_call(&self, function: &str) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Call { name, args } if *name == function => Some(args),
            _ => None,
        }
    }

    /// Whether `test` holds for the expression or any part of it.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Whether the same row always gives the same value.
    pub fn is_deterministic(&self) -> bool {
        !self.any(&mut |expr| catalog::declaration(expr).is_some_and(|f| f.varies))
    }

    /// Whether some row could make the evaluation fail.
    pub fn can_fail(&self) -> bool {
        self.any(&mut |expr| catalog::declaration(expr).is_some_and(|f| (f.can_fail)(expr)))
    }

    /// The value, if it is the same for every row.
    pub fn constant(&self, context: &Context) -> Result<Option<Value>> {
        if let Some(value) = self.as_literal() {
            return Ok(Some(value.clone()));
        }
        let reads_row = self.any(&mut |expr| matches!(expr.kind, ExprKind::Column(_)));
        if reads_row || !self.is_deterministic() {
            return Ok(None);
        }
        let mut evaluator = Evaluator::verbatim(std::slice::from_ref(self), context)?;
        let arrays = evaluator.evaluate(&Changes::inserts(vec![], 1))?;
        Ok(Some(ColumnReader::new(&arrays[0]).get(0)))
    }
}
