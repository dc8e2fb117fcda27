//! The one type that values of several types can share.

use weir_core::text::MAX_DECIMAL_PRECISION;
use weir_core::{Diagnostic, Field, Result, SqlType, TypeKind};

use crate::decimal::digits_of;
use crate::{Context, Expr, cast};

/// The narrowest type that holds values of all of these, as for the branches of a `UNION`.
pub fn common_type(types: &[SqlType]) -> Option<SqlType> {
    let (first, rest) = types.split_first()?;
    rest.iter().try_fold(first.clone(), |common, next| merge(&common, next))
}

fn merge(a: &SqlType, b: &SqlType) -> Option<SqlType> {
    Some(SqlType { kind: merge_kinds(&a.kind, &b.kind)?, nullable: a.nullable || b.nullable })
}

pub(crate) fn merge_kinds(a: &TypeKind, b: &TypeKind) -> Option<TypeKind> {
    use TypeKind::*;
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Null, other) | (other, Null) => other.clone(),
        _ if a.is_numeric() && b.is_numeric() => return merge_numbers(a, b),
        (Char(a) | Varchar(a), Char(b) | Varchar(b)) => Varchar(*a.max(b)),
        (Binary(a) | Varbinary(a), Binary(b) | Varbinary(b)) => Varbinary(*a.max(b)),
        (Time(a), Time(b)) => Time(*a.max(b)),
        (Timestamp(a), Timestamp(b) | TimestampLtz(b)) => Timestamp(*a.max(b)),
        (TimestampLtz(a), Timestamp(b) | TimestampLtz(b)) => TimestampLtz(*a.max(b)),
        (Date, other) | (other, Date) if other.is_timestamp() => other.clone(),
        (Array(a), Array(b)) => Array(merge(a, b)?.into()),
        (Multiset(a), Multiset(b)) => Multiset(merge(a, b)?.into()),
        (Map(a, x), Map(b, y)) => Map(merge(a, b)?.into(), merge(x, y)?.into()),
        (Row(a), Row(b)) if a.len() == b.len() => {
            let pairs = a.iter().zip(b.iter());
            let fields = pairs.map(|(a, b)| Some(Field::new(&a.name, merge(&a.ty, &b.ty)?)));
            Row(fields.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn merge_numbers(a: &TypeKind, b: &TypeKind) -> Option<TypeKind> {
    use TypeKind::*;
    match (a, b) {
        (Float, other) | (other, Float) if other.is_integer() => return Some(Float),
        _ if a.is_floating() || b.is_floating() => return Some(Double),
        _ => {}
    }
    let ((p1, s1), (p2, s2)) = (digits_of(a)?, digits_of(b)?);
    if a.is_integer() && b.is_integer() {
        return Some(if p1 > p2 { a } else { b }.clone());
    }
    let whole = (p1 - s1).max(p2 - s2);
    let scale = s1.max(s2).min(MAX_DECIMAL_PRECISION - whole);
    Some(Decimal { precision: whole + scale, scale })
}

/// Casts in place, unless the values are already carried as that type's.
pub(crate) fn convert(expr: &mut Expr, kind: &TypeKind, context: &Context) -> Result<()> {
    use TypeKind::*;
    let fits = match (&expr.ty.kind, kind) {
        (Char(from) | Varchar(from), Varchar(to)) => from <= to,
        (Binary(from) | Varbinary(from), Varbinary(to)) => from <= to,
        (Timestamp(from), Timestamp(to)) | (TimestampLtz(from), TimestampLtz(to)) => {
            from <= to && TypeKind::ticks_per_second(*from) == TypeKind::ticks_per_second(*to)
        }
        (from, to) => from == to,
    };
    if !fits {
        let taken = std::mem::replace(expr, Expr::boolean(true));
        *expr = cast(taken, &kind.clone().nullable(), context)?;
    }
    Ok(())
}

/// Converts the expressions to their common type.
pub(crate) fn unify<'a>(
    exprs: impl IntoIterator<Item = &'a mut Expr>,
    context: &Context,
) -> Result<TypeKind> {
    let exprs: Vec<_> = exprs.into_iter().collect();
    let mut common = TypeKind::Null;
    for expr in &exprs {
        common = merge_kinds(&common, &expr.ty.kind)
            .ok_or_else(|| no_common_type(&common, &expr.ty.kind).at(expr.span.clone()))?;
    }
    exprs.into_iter().try_for_each(|expr| convert(expr, &common, context))?;
    Ok(common)
}

pub(crate) fn no_common_type(a: &TypeKind, b: &TypeKind) -> Diagnostic {
    Diagnostic::new(format!("{a} and {b} have no type in common"))
        .hint("CAST one of them to the other's type.")
}
