//! The functions that need `OVER` and are no aggregates.

use weir_core::{Diagnostic, Result, SqlType, TypeKind, Value};
use weir_expr::Expr;
use weir_plan::RankFunction;

use super::function::Invocation;
use super::{Binder, OverFunction, OverFunctionCall};

pub(super) fn needs_window(name: &str) -> bool {
    matches!(
        name,
        "ROW_NUMBER"
            | "RANK"
            | "DENSE_RANK"
            | "PERCENT_RANK"
            | "CUME_DIST"
            | "NTILE"
            | "LAG"
            | "LEAD"
    )
}

impl Binder<'_> {
    pub(super) fn over_function(&mut self, call: &Invocation) -> Result<Expr> {
        let Some(over) = call.over else {
            return Err(Diagnostic::new(format!("{} needs an OVER clause", call.name))
                .hint("Add OVER (PARTITION BY ... ORDER BY ...)."));
        };
        let args = self.bind_all(call.args.iter().copied())?;
        let (count, share) = (TypeKind::BigInt.not_null(), TypeKind::Double.not_null());
        let (function, ty) = match (call.name.as_str(), args.as_slice()) {
            ("ROW_NUMBER", []) => (OverFunction::Rank(RankFunction::RowNumber), count),
            ("RANK", []) => (OverFunction::Rank(RankFunction::Rank), count),
            ("DENSE_RANK", []) => (OverFunction::Rank(RankFunction::DenseRank), count),
            ("PERCENT_RANK", []) => (OverFunction::PercentRank, share),
            ("CUME_DIST", []) => (OverFunction::CumeDist, share),
            ("NTILE", [buckets]) if let Some(buckets @ 1..) = self.whole_number(buckets)? => {
                (OverFunction::Ntile(buckets.unsigned_abs()), count)
            }
            ("NTILE", _) => return Err(call.mismatch(&args, "a positive constant")),
            ("LAG" | "LEAD", _) => self.shift(call, &args)?,
            _ => return Err(call.mismatch(&args, "no arguments")),
        };
        self.scope.over_function(OverFunctionCall { function, ty, span: call.span.clone() }, over)
    }

    fn whole_number(&self, expr: &Expr) -> Result<Option<i64>> {
        let value = expr.constant(self.scope.context())?.filter(|_| expr.ty.kind.is_integer());
        Ok(value.as_ref().and_then(Value::as_int).filter(|value| *value > i64::MIN))
    }

    fn shift(&self, call: &Invocation, args: &[Expr]) -> Result<(OverFunction, SqlType)> {
        let misuse =
            || call.mismatch(args, "a value, a constant offset, and a default like the value");
        let value = args.first().filter(|_| args.len() <= 3).ok_or_else(misuse)?.clone();
        let rows =
            args.get(1).map_or(Ok(Some(1)), |rows| self.whole_number(rows))?.ok_or_else(misuse)?;
        let offset = if call.name == "LAG" { -rows } else { rows };
        let ty = value.ty.with_nullable(true);
        let default = args.get(2).map(|default| match weir_expr::can_assign(&default.ty, &ty) {
            true => weir_expr::retype(default.clone(), &ty, self.scope.context()),
            false => Err(misuse()),
        });
        Ok((OverFunction::Shift { value, offset, default: default.transpose()? }, ty))
    }
}
