//! Three-valued logic, tests for NULL, and the choice between values.

use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray};
use arrow::buffer::BooleanBuffer;
use weir_core::{Diagnostic, Result, TypeKind};

use crate::coerce::{convert, unify};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Kernel, Operand, kernel};
use crate::{Context, Expr, call};

pub fn functions() -> Vec<Function> {
    let test = |name, syntax, params, about| {
        operator(name, syntax, params).about(about).gives(TypeKind::Boolean).never_null()
    };
    vec![
        operator("AND", "a AND b", &[Bool]).repeating().about(
            "FALSE if either is; else NULL if either is. `b` is skipped where `a` is FALSE.",
        ),
        operator("OR", "a OR b", &[Bool])
            .repeating()
            .about("TRUE if either is; else NULL if either is. `b` is skipped where `a` is TRUE."),
        operator("NOT", "NOT a", &[Bool]).about("The opposite, or NULL for NULL.").kernel(|_| {
            kernel(|call| Ok(Arc::new(arrow::compute::not(call.args[0].array.as_boolean())?)))
        }),
        test("IS NULL", "a IS NULL", &[Any], "Whether the value is NULL. Also `IS UNKNOWN`.")
            .kernel(|_| bits(|value, len| !&present(value, len))),
        test("IS NOT NULL", "a IS NOT NULL", &[Any], "Whether there is a value.")
            .kernel(|_| bits(present)),
        test("IS TRUE", "a IS TRUE", &[Bool], "FALSE for FALSE and NULL.")
            .kernel(|_| bits(|value, len| value.rows_equal_to(true, len))),
        test("IS NOT TRUE", "a IS NOT TRUE", &[Bool], "TRUE for FALSE and NULL.")
            .kernel(|_| bits(|value, len| !&value.rows_equal_to(true, len))),
        test("IS FALSE", "a IS FALSE", &[Bool], "FALSE for TRUE and NULL.")
            .kernel(|_| bits(|value, len| value.rows_equal_to(false, len))),
        test("IS NOT FALSE", "a IS NOT FALSE", &[Bool], "TRUE for TRUE and NULL.")
            .kernel(|_| bits(|value, len| !&value.rows_equal_to(false, len))),
        operator("CASE", "CASE [a] WHEN b THEN c ... [ELSE d] END", &[Any])
            .repeating()
            .about("The value of the first branch that holds. Other branches are not evaluated.")
            .derives(case_type)
            .nullable_if(|args| {
                args.chunks(2).any(|branch| branch.last().is_some_and(|value| value.ty.nullable))
            }),
        function("IF(condition, a, b)", &[Bool, Any, Any])
            .about("`a` where the condition is TRUE, and otherwise `b`.")
            .rewrite(|args, context| call("CASE", args, context)),
        function("COALESCE(a, ...)", &[Any])
            .repeating()
            .about("The first argument that is not NULL.")
            .derives(|args, context| unify(args, context))
            .nullable_if(|args| args.iter().all(|arg| arg.ty.nullable)),
        function("IFNULL(a, b)", &[Any, Any])
            .about("`a`, or `b` where that is NULL.")
            .rewrite(|args, context| call("COALESCE", args, context)),
        function("NULLIF(a, b)", &[Any, Any]).about("`a`, or NULL where it equals `b`.").rewrite(
            |args, context| {
                let value = args[0].clone();
                let null = Expr::null(value.ty.kind.clone());
                call("CASE", vec![call("=", args, context)?, null, value], context)
            },
        ),
    ]
}

/// The rows that are not NULL.
pub fn present(operand: &Operand, len: usize) -> BooleanBuffer {
    operand.nulls(len).map_or_else(|| BooleanBuffer::new_set(len), |nulls| nulls.into_inner())
}

fn bits(test: fn(&Operand, usize) -> BooleanBuffer) -> Result<Kernel> {
    kernel(move |call| Ok(Arc::new(BooleanArray::new(test(&call.args[0], call.len), None))))
}

fn case_type(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    if args.len().is_multiple_of(2) {
        return Err(Diagnostic::new("CASE needs a value for ELSE"));
    }
    let mut values = vec![];
    for branch in args.chunks_mut(2) {
        if let [condition, _] = branch {
            if !Bool.accepts(&condition.ty.kind) {
                let fact = format!("WHEN needs a BOOLEAN, but this is {}", condition.ty.kind);
                return Err(Diagnostic::new(fact).at(condition.span.clone()));
            }
            convert(condition, &TypeKind::Boolean, context)?;
        }
        values.extend(branch.last_mut());
    }
    unify(values, context)
}
