//! Binds scalar expressions: resolves their names, checks their types and registers their
//! aggregates with the query around them.

mod aggregate;
mod culprit;
mod function;
mod literal;
mod operator;
mod over;
mod scope;

use sqlparser::ast;
use weir_core::{Diagnostic, Result, Span, TypeKind, Value};
use weir_expr::Expr;

pub use aggregate::is_aggregate;
use culprit::Operands;
pub use culprit::quoted;
pub use function::{function_name, plain_arguments};
pub use scope::{OverFunction, OverFunctionCall, Scope};

pub fn bind(expr: &ast::Expr, scope: &mut dyn Scope) -> Result<Expr> {
    Binder { scope }.bind(expr)
}

/// Binds an expression that must be a BOOLEAN.
pub fn bind_condition(expr: &ast::Expr, clause: &str, scope: &mut dyn Scope) -> Result<Expr> {
    condition(bind(expr, scope)?, clause, scope.context())
}

fn condition(expr: Expr, clause: &str, context: &weir_expr::Context) -> Result<Expr> {
    if matches!(expr.ty.kind, TypeKind::Boolean | TypeKind::Null) {
        return weir_expr::cast(expr, &TypeKind::Boolean.nullable(), context);
    }
    let fact = format!(
        "{clause} needs a BOOLEAN condition, but {} is {}",
        quoted(&expr.span),
        expr.ty.kind
    );
    Err(Diagnostic::new(fact).at(expr.span).hint("Compare it with something."))
}

/// Whether a sort key descends, and whether NULL comes first. NULL is the smallest value unless
/// the key says otherwise.
pub fn direction(key: &ast::OrderByExpr) -> (bool, bool) {
    let descending = matches!(key.options.sort, Some(ast::OrderBySort::Desc));
    (descending, key.options.nulls_first.unwrap_or(!descending))
}

struct Binder<'a> {
    scope: &'a mut dyn Scope,
}

impl Binder<'_> {
    // Expressions nest deeply, so this keeps a small stack frame and leaves the work to others.
    fn bind(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let Some(bound) = self.scope.intercept(expr)? {
            return Ok(bound);
        }
        match expr {
            ast::Expr::BinaryOp { left, op, right } => self.binary(left, op, right),
            ast::Expr::Function(function) => self.function(function),
            ast::Expr::Nested(inner) => self.bind(inner).map(|mut inner| {
                inner.span = inner.span.map(with_brackets);
                inner
            }),
            _ => self.other(expr),
        }
    }

    #[inline(never)]
    fn other(&mut self, expr: &ast::Expr) -> Result<Expr> {
        match expr {
            ast::Expr::Identifier(name) => self.access(std::slice::from_ref(name), &[]),
            ast::Expr::CompoundIdentifier(parts) => self.access(parts, &[]),
            ast::Expr::CompoundFieldAccess { root, access_chain } => self.path(root, access_chain),
            ast::Expr::Value(value) => self.literal(value, ""),
            ast::Expr::TypedString(literal) => self.time_literal(literal),
            ast::Expr::Interval(interval) => self.interval(interval),
            ast::Expr::Cast { kind, expr, data_type, format: None } => {
                self.cast(kind, expr, data_type)
            }
            ast::Expr::Case { case_token, end_token, operand, conditions, else_result } => {
                let span = self.scope.span(case_token.0.span.union(&end_token.0.span));
                let case = self.case(operand.as_deref(), conditions, else_result.as_deref());
                placed(case, span)
            }
            _ => self.predicate(expr),
        }
    }

    fn bind_all<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e ast::Expr>,
    ) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.bind(expr)).collect()
    }

    /// A call that spans its arguments.
    fn call(&self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let span = covering(args.iter().map(|arg| &arg.span));
        if matches!(name, "NULLIF" | "BETWEEN" | "BETWEEN SYMMETRIC" | "OVERLAPS" | "IN") {
            let copies = if name == "IN" { args.len().min(8) } else { 4 };
            args.iter().try_for_each(|arg| check_copies(arg, copies))?;
        }
        placed(self.checked_call(name, args), span)
    }

    fn checked_call(&self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let operands = Operands::of(&args);
        weir_expr::call(name, args, self.scope.context()).map_err(|error| operands.explain(error))
    }

    fn cast(&mut self, kind: &ast::CastKind, expr: &ast::Expr, to: &ast::DataType) -> Result<Expr> {
        let value = self.bind(expr)?;
        let to = self.scope.data_type(to).map_err(|error| error.at(value.span.clone()))?;
        let operand = Operands::of(std::slice::from_ref(&value));
        let cast = match kind {
            ast::CastKind::Cast | ast::CastKind::TryCast if self.scope.legacy_casts() => {
                weir_expr::legacy_cast(value, &to, self.scope.context())
            }
            ast::CastKind::Cast => weir_expr::cast(value, &to, self.scope.context()),
            ast::CastKind::TryCast => weir_expr::try_cast(value, &to, self.scope.context()),
            _ => Err(Diagnostic::unsupported("this form of cast")
                .at(value.span)
                .hint("Write CAST(value AS type).")),
        };
        cast.map_err(|error| operand.explain(error))
    }

    /// A name, or any other expression, followed by fields and subscripts.
    fn path(&mut self, root: &ast::Expr, steps: &[ast::AccessExpr]) -> Result<Expr> {
        let ast::Expr::Identifier(first) = root else {
            let root = self.bind(root)?;
            return steps.iter().try_fold(root, |value, step| self.step(value, step));
        };
        let names = steps.iter().map_while(|step| match step {
            ast::AccessExpr::Dot(ast::Expr::Identifier(name)) => Some(name),
            _ => None,
        });
        let parts: Vec<_> = std::iter::once(first).chain(names).cloned().collect();
        self.access(&parts, &steps[parts.len() - 1..])
    }

    fn access(&mut self, parts: &[ast::Ident], steps: &[ast::AccessExpr]) -> Result<Expr> {
        const MOST_STEPS: usize = 200;
        let span = self.scope.span(parts[0].span.union(&parts[parts.len() - 1].span));
        if parts.len() + steps.len() > MOST_STEPS {
            return Err(
                Diagnostic::new(format!("a path is over the limit of {MOST_STEPS} steps")).at(span)
            );
        }
        let (column, used) = match (self.scope.column(parts), parts) {
            (Err(_), [name]) if name.value.eq_ignore_ascii_case("PI") => {
                (self.call("PI", vec![])?, 1)
            }
            (Err(_), [name]) if name.value.eq_ignore_ascii_case("UNKNOWN") => {
                (Expr::null(TypeKind::Boolean), 1)
            }
            (column, _) => column?,
        };
        let value =
            parts[used..].iter().try_fold(column.at(span), |row, name| self.field(row, name))?;
        steps.iter().try_fold(value, |value, step| self.step(value, step))
    }

    fn step(&mut self, value: Expr, step: &ast::AccessExpr) -> Result<Expr> {
        match step {
            ast::AccessExpr::Dot(ast::Expr::Identifier(name)) => self.field(value, name),
            ast::AccessExpr::Subscript(ast::Subscript::Index { index }) => {
                let index = self.bind(index)?;
                match (&value.ty.kind, index.as_literal()) {
                    (TypeKind::Row(_), Some(Value::Text(name))) => {
                        self.field(value, &(&**name).into())
                    }
                    (TypeKind::Row(fields), Some(&Value::Int(position @ 1..)))
                        if position as usize <= fields.len() =>
                    {
                        Ok(value.field(position as usize - 1))
                    }
                    _ => self.call("ITEM", vec![value, index]),
                }
            }
            _ => Err(Diagnostic::unsupported(format!("the access `{step}`")).at(value.span)),
        }
    }

    fn field(&self, row: Expr, name: &ast::Ident) -> Result<Expr> {
        let span = covering([&row.span, &self.scope.span(name.span)]);
        let fields = if let TypeKind::Row(fields) = &row.ty.kind { &fields[..] } else { &[] };
        match fields.iter().position(|field| field.name == name.value) {
            Some(index) => Ok(row.field(index).at(span)),
            None => Err(Diagnostic::new(format!("{} has no field `{}`", row.ty.kind, name.value))
                .at(span)
                .suggest(&name.value, fields.iter().map(|field| field.name.as_str()))),
        }
    }
}

fn placed(bound: Result<Expr>, span: Option<Span>) -> Result<Expr> {
    bound.map(|expr| expr.at(span.clone())).map_err(|error| error.at(span))
}

fn covering<'a>(spans: impl IntoIterator<Item = &'a Option<Span>>) -> Option<Span> {
    spans.into_iter().flatten().cloned().reduce(|a, b| {
        a.file().span(a.bytes().start.min(b.bytes().start)..a.bytes().end.max(b.bytes().end))
    })
}

/// Takes in the brackets right around a place, which the parser's tree omits.
fn with_brackets(span: Span) -> Span {
    let (text, bytes) = (span.file().masked_text(), span.bytes());
    let before = text[..bytes.start].trim_end().strip_suffix('(');
    match before.zip(text[bytes.end..].trim_start().strip_prefix(')')) {
        Some((before, after)) => span.file().span(before.len()..text.len() - after.len()),
        None => span,
    }
}

/// Some forms repeat an operand, and nesting them would double the expression at each level.
fn check_copies(expr: &Expr, copies: usize) -> Result<()> {
    const MOST_PARTS: usize = 200_000;
    let mut parts = 0;
    if !expr.any(&mut |_| {
        parts += copies;
        parts > MOST_PARTS
    }) {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the expression expands to over the limit of {MOST_PARTS} parts"))
        .at(expr.span.clone())
        .hint("Compute parts of it in a view."))
}
