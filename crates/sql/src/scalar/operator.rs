//! Operators, predicates and `CASE`.

use sqlparser::ast::{self, BinaryOperator, Spanned, UnaryOperator};
use weir_core::{Diagnostic, Result, TypeKind};
use weir_expr::Expr;

use super::{Binder, check_copies};

impl Binder<'_> {
    pub(super) fn binary(
        &mut self,
        left: &ast::Expr,
        op: &BinaryOperator,
        right: &ast::Expr,
    ) -> Result<Expr> {
        let left = self.bind(left)?;
        let right = self.bind(right)?;
        self.apply(op, left, right)
    }

    #[inline(never)]
    fn apply(&self, op: &BinaryOperator, left: Expr, right: Expr) -> Result<Expr> {
        use BinaryOperator::*;
        match (op, left.as_call("ROW"), right.as_call("ROW")) {
            (Overlaps, Some(a @ [_, _]), Some(b @ [_, _])) => {
                self.call("OVERLAPS", [a, b].concat())
            }
            (Eq | NotEq | Lt | LtEq | Gt | GtEq, ..) => self.compare(&op.to_string(), left, right),
            (Modulo, ..) => self.call("MOD", vec![left, right]),
            (Plus | Minus | Multiply | Divide | StringConcat | And | Or | Overlaps, ..) => {
                self.call(&op.to_string(), vec![left, right])
            }
            _ => Err(Diagnostic::unsupported(format!("the operator `{op}`"))
                .at(super::covering([&left.span, &right.span]))),
        }
    }

    /// Rows that are spelt out are equal field by field, so that NULL fields count as unknown.
    fn compare(&self, name: &str, left: Expr, right: Expr) -> Result<Expr> {
        match (name, left.as_call("ROW"), right.as_call("ROW")) {
            ("=" | "<>", Some(a), Some(b)) if a.len() == b.len() => {
                let fields = a.iter().zip(b).map(|(a, b)| self.compare(name, a.clone(), b.clone()));
                self.call(if name == "=" { "AND" } else { "OR" }, fields.collect::<Result<_>>()?)
            }
            _ => self.call(name, vec![left, right]),
        }
    }

    fn is_in(&self, value: &Expr, list: Vec<Expr>) -> Result<Expr> {
        if value.as_call("ROW").is_none() && list.iter().all(|entry| entry.as_literal().is_some()) {
            return self.call("IN", std::iter::once(value.clone()).chain(list).collect());
        }
        check_copies(value, list.len())?;
        let tests = list.into_iter().map(|entry| self.compare("=", value.clone(), entry));
        self.call("OR", tests.collect::<Result<_>>()?)
    }

    #[inline(never)]
    pub(super) fn predicate(&mut self, expr: &ast::Expr) -> Result<Expr> {
        use ast::Expr::*;
        let (name, negated, args): (_, _, Vec<&ast::Expr>) = match expr {
            IsNull(value) | IsUnknown(value) => ("IS NULL", false, vec![value]),
            IsNotNull(value) | IsNotUnknown(value) => ("IS NOT NULL", false, vec![value]),
            IsTrue(value) => ("IS TRUE", false, vec![value]),
            IsNotTrue(value) => ("IS NOT TRUE", false, vec![value]),
            IsFalse(value) => ("IS FALSE", false, vec![value]),
            IsNotFalse(value) => ("IS NOT FALSE", false, vec![value]),
            IsDistinctFrom(a, b) => ("IS NOT DISTINCT FROM", true, vec![a, b]),
            IsNotDistinctFrom(a, b) => ("IS NOT DISTINCT FROM", false, vec![a, b]),
            Between { expr, negated, low, high } => ("BETWEEN", *negated, vec![expr, low, high]),
            Tuple(fields) => ("ROW", false, fields.iter().collect()),
            UnaryOp { op: UnaryOperator::Not, expr } => ("NOT", false, vec![expr]),
            UnaryOp { op: UnaryOperator::Minus, expr } => return self.negative(expr),
            UnaryOp { op: UnaryOperator::Plus, expr } => ("+", false, vec![expr]),
            InList { expr, list, negated } => {
                let (value, list) = (self.bind(expr)?, self.bind_all(list)?);
                return self.negated(*negated, self.is_in(&value, list)?);
            }
            AnyOp { left, compare_op, right, .. } | AllOp { left, compare_op, right }
                if let Tuple(list) = &**right =>
            {
                let (value, list) = (self.bind(left)?, self.bind_all(list)?);
                check_copies(&value, list.len())?;
                let tests = list.into_iter().map(|it| self.apply(compare_op, value.clone(), it));
                let connective = if matches!(expr, AllOp { .. }) { "AND" } else { "OR" };
                return self.call(connective, tests.collect::<Result<_>>()?);
            }
            IsJson { expr, kind, unique_keys: None, negated } => {
                let kind = kind.as_ref().map_or("VALUE".into(), ToString::to_string);
                let args = vec![self.bind(expr)?, Expr::text(&kind)];
                return self.negated(*negated, self.call("IS JSON", args)?);
            }
            _ => return Err(self.refusal(expr)),
        };
        let args = self.bind_all(args)?;
        self.negated(negated, self.call(name, args)?)
    }

    fn negated(&self, negated: bool, test: Expr) -> Result<Expr> {
        if negated { self.call("NOT", vec![test]) } else { Ok(test) }
    }

    fn negative(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let ast::Expr::Value(number @ ast::ValueWithSpan { value: ast::Value::Number(..), .. }) =
            expr
        {
            return self.literal(number, "-");
        }
        let value = self.bind(expr)?;
        let is_literal = value.as_literal().is_some();
        let negative = self.call("-", vec![value])?;
        Ok(if is_literal { weir_expr::simplify(negative, self.scope.context()) } else { negative })
    }

    pub(super) fn refusal(&self, expr: &ast::Expr) -> Diagnostic {
        let error = match expr {
            ast::Expr::ILike { .. } => {
                Diagnostic::unsupported("ILIKE").hint("Write LOWER(text) LIKE LOWER(pattern).")
            }
            ast::Expr::RLike { .. } => Diagnostic::unsupported("RLIKE, or REGEXP as an operator,")
                .hint("Write REGEXP(text, pattern)."),
            _ => Diagnostic::unsupported("this kind of expression"),
        };
        error.at(self.scope.span(expr.span()))
    }

    pub(super) fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[ast::CaseWhen],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let operand = operand.map(|operand| self.bind(operand)).transpose()?;
        operand.iter().try_for_each(|operand| check_copies(operand, branches.len()))?;
        let mut args = vec![];
        for branch in branches {
            args.push(match (&operand, &branch.condition) {
                (Some(operand), ast::Expr::Tuple(values)) => {
                    let values = self.bind_all(values)?;
                    self.is_in(operand, values)?
                }
                (_, condition) => self.bind(condition)?,
            });
            args.push(self.bind(&branch.result)?);
        }
        args.push(otherwise.map_or(Ok(Expr::null(TypeKind::Null)), |value| self.bind(value))?);
        self.checked_call("CASE", args)
    }
}
