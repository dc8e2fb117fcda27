//! `UNION`, `INTERSECT` and `EXCEPT`, over inputs of the same types.

use weir_core::Result;
use weir_expr::Expr;

use super::Builder;
use crate::{JoinKind, Op, OverCall, RankFunction, Rel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SetOperation {
    Union,
    Intersect,
    Except,
}

impl Builder {
    pub fn union_all(mut inputs: Vec<Rel>) -> Rel {
        if inputs.len() == 1 { inputs.remove(0) } else { Rel::new(Op::Union, inputs, &[]) }
    }

    /// `all` keeps duplicates.
    pub fn set_operation(
        &self,
        operation: SetOperation,
        all: bool,
        inputs: Vec<Rel>,
    ) -> Result<Rel> {
        let combined = match operation {
            SetOperation::Union => Self::union_all(inputs),
            SetOperation::Intersect | SetOperation::Except => {
                let is_except = operation == SetOperation::Except;
                let kind = if is_except { JoinKind::Anti } else { JoinKind::Semi };
                let mut rest = inputs[1..].to_vec();
                if is_except {
                    rest = vec![Self::union_all(rest)];
                }
                let step = |left: Rel, right: &Rel| self.matched(&left, right, kind, all);
                rest.iter().try_fold(inputs[0].clone(), step)?
            }
        };
        Ok(if all { combined } else { Self::distinct(&combined, [None; 2]) })
    }

    /// Appends a number that tells identical rows apart.
    pub(crate) fn numbered(&self, input: &Rel) -> Rel {
        let calls = vec![OverCall::Rank(RankFunction::RowNumber)];
        self.over(input, (0..input.width()).collect(), vec![], calls)
    }

    /// With `each_copy`, the third copy of a row matches only a third copy.
    fn matched(&self, left: &Rel, right: &Rel, kind: JoinKind, each_copy: bool) -> Result<Rel> {
        let [a, b] =
            [left, right].map(|rel| if each_copy { self.numbered(rel) } else { rel.clone() });
        let same = |column: usize| {
            let other = Expr::column(a.width() + column, b.fields[column].ty.clone());
            self.call("IS NOT DISTINCT FROM", [a.column(column), other])
        };
        let on = (0..a.width()).map(same).collect::<Result<_>>()?;
        Ok(self.join([&a, &b], kind, on, [None; 2])?.select(0..left.width()))
    }
}
