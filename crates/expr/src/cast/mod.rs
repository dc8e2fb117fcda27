//! Which types convert to which, and the checks that a sink makes on its columns.

mod nested;
mod number;
mod parse;
mod spell;

use std::cell::RefCell;

use arrow::array::{BooleanBufferBuilder, new_null_array};
use arrow::buffer::NullBuffer;
use weir_core::{Diagnostic, Field, Result, SqlType, TypeKind, Value};

pub(crate) use parse::parse_double;
pub(crate) use spell::spell;

use crate::decimal::digits_of;
use crate::function::{Function, Param, function};
use crate::kernel::{
    Call, Fault, Kernel, Site, checked_size, identity, kernel, per_row, with_nulls,
};
use crate::time::WallClock;
use crate::{Context, Expr, ExprKind};

pub(crate) fn functions() -> Vec<Function> {
    use Param::*;
    vec![
        function("CAST(value AS type)", &[Any])
            .about("Converts a value. One that is malformed or out of range fails the job.")
            .derives(|_, _| Err(Diagnostic::new("CAST needs `AS` and a type")))
            .fallible_if(|cast| !is_total(&cast.children()[0].ty.kind, &cast.ty.kind))
            .kernel(conversion),
        function("TRY_CAST(value AS type)", &[Any])
            .about("As `CAST`, but gives NULL where that would fail.")
            .derives(|_, _| Err(Diagnostic::new("TRY_CAST needs `AS` and a type")))
            .kernel(tolerant_conversion),
        function("$NOT_NULL(value, column)", &[Any, Text]).never_null().fallible().kernel(no_nulls),
        function("$CHECK_LENGTH(value, least, most, column)", &[Any, Integer, Integer, Text])
            .fallible()
            .kernel(right_length),
        function("$LEGACY_TEXT(value)", &[Any])
            .gives(TypeKind::STRING)
            .kernel(spell::to_legacy_text),
        function("$RETYPE(value)", &[Any]).kernel(|_| identity()),
    ]
}

/// Converts as `CAST` does. The result may be NULL only if `expr` may.
pub fn cast(expr: Expr, to: &SqlType, context: &Context) -> Result<Expr> {
    let ty = to.with_nullable(expr.ty.nullable);
    converted("CAST", expr, ty, context)
}

pub fn try_cast(expr: Expr, to: &SqlType, context: &Context) -> Result<Expr> {
    converted("TRY_CAST", expr, to.with_nullable(true), context)
}

/// `CAST` as it was until Flink 1.14: NULL in place of a failure, and no cutting or padding.
pub fn legacy_cast(expr: Expr, to: &SqlType, context: &Context) -> Result<Expr> {
    let from = &expr.ty.kind;
    if (from.is_nested() || *from == TypeKind::Boolean) && to.kind.is_text() {
        return retype(crate::call("$LEGACY_TEXT", vec![expr], context)?, to, context);
    }
    let convert = if is_total(from, &to.kind) { cast } else { try_cast };
    retype(convert(expr, &unbounded(to), context)?, to, context)
}

fn converted(name: &'static str, expr: Expr, ty: SqlType, context: &Context) -> Result<Expr> {
    let span = expr.span.clone();
    if expr.ty == ty {
        return Ok(expr);
    } else if !can_cast(&expr.ty.kind, &ty.kind) {
        return Err(refusal(&expr.ty.kind, &ty.kind).at(span));
    }
    let is_literal = expr.as_literal().is_some();
    let mut cast = Expr::typed_call(name, vec![expr], ty).at(span);
    if is_literal && let Ok(Some(value)) = cast.constant(context) {
        cast.kind = ExprKind::Literal(value);
    }
    Ok(cast)
}

fn refusal(from: &TypeKind, to: &TypeKind) -> Diagnostic {
    let error = Diagnostic::new(format!("{from} cannot be cast to {to}"));
    if from.is_numeric() && to.is_timestamp() {
        error.hint("Use TO_TIMESTAMP_LTZ(number, precision) for a time since 1970.")
    } else if from.is_timestamp() && to.is_numeric() {
        error.hint("Use UNIX_TIMESTAMP(CAST(time AS STRING)) for the seconds since 1970.")
    } else {
        error
    }
}

/// Whether `test` holds for each pair of element or field types. `None` for other types.
fn parts_agree(
    from: &TypeKind,
    to: &TypeKind,
    test: fn(&TypeKind, &TypeKind) -> bool,
) -> Option<bool> {
    use TypeKind::*;
    Some(match (from, to) {
        (Array(a), Array(b)) | (Multiset(a), Multiset(b)) => test(&a.kind, &b.kind),
        (Map(a, x), Map(b, y)) => test(&a.kind, &b.kind) && test(&x.kind, &y.kind),
        (Row(a), Row(b)) => {
            let pair = |(a, b): (&Field, &Field)| test(&a.ty.kind, &b.ty.kind);
            a.len() == b.len() && a.iter().zip(b.iter()).all(pair)
        }
        _ => return None,
    })
}

fn can_cast(from: &TypeKind, to: &TypeKind) -> bool {
    use TypeKind::*;
    parts_agree(from, to, can_cast).unwrap_or_else(|| match (from, to) {
        (_, Char(_) | Varchar(_)) => true,
        (Char(_) | Varchar(_), _) => {
            !to.is_nested() && !matches!(to, Null | IntervalDayTime | IntervalYearMonth)
        }
        (Boolean, other) | (other, Boolean) if other.is_numeric() => true,
        (IntervalDayTime | IntervalYearMonth, other)
        | (other, IntervalDayTime | IntervalYearMonth)
            if other.is_integer() =>
        {
            true
        }
        (Time(_), other) | (other, Time(_)) if other.is_timestamp() => true,
        _ => is_assignable(from, to),
    })
}

/// Whether `INSERT` converts a value of one type to a column of the other by itself.
pub fn can_assign(from: &SqlType, to: &SqlType) -> bool {
    is_assignable(&from.kind, &to.kind)
}

fn is_assignable(from: &TypeKind, to: &TypeKind) -> bool {
    use TypeKind::*;
    let families: [fn(&TypeKind) -> bool; 5] = [
        TypeKind::is_numeric,
        TypeKind::is_text,
        TypeKind::is_binary,
        |kind| kind.is_timestamp() || *kind == Date,
        |kind| matches!(kind, Time(_)),
    ];
    parts_agree(from, to, is_assignable).unwrap_or_else(|| {
        from == to || *from == Null || families.iter().any(|is_in| is_in(from) && is_in(to))
    })
}

/// Whether every value converts.
fn is_total(from: &TypeKind, to: &TypeKind) -> bool {
    use TypeKind::*;
    parts_agree(from, to, is_total).unwrap_or_else(|| match (digits_of(from), digits_of(to)) {
        _ if from == to || *from == Null || to.is_text() || to.is_binary() => true,
        (Some((p1, s1)), Some((p2, s2))) if to.is_integer() && !from.is_integer() => {
            p1 - s1 < p2 - s2
        }
        (Some((p1, s1)), Some((p2, s2))) => p1 - s1 + u8::from(s2 < s1) <= p2 - s2,
        _ if from.is_numeric() => matches!(to, Double | Boolean),
        _ => from.is_timestamp() && matches!(to, Time(_)),
    })
}

fn conversion(site: &Site) -> Result<Kernel> {
    let (from, to) = (site.kind(0), &site.ty.kind);
    if let TypeKind::Char(length) | TypeKind::Binary(length) = to
        && checked_size(*length as usize).is_err()
    {
        Err(Diagnostic::new(format!("{to} is over the limit of 64 MiB for one value")))
    } else if from == to {
        identity()
    } else if *from == TypeKind::Null {
        let data_type = site.ty.arrow();
        kernel(move |call| Ok(new_null_array(&data_type, call.len)))
    } else if to.is_text() {
        spell::to_text(site)
    } else if to.is_binary() {
        spell::to_binary(site)
    } else if from.is_text() {
        parse::from_text(site)
    } else if to.is_nested() {
        nested::conversion(site)
    } else if Param::Moment.accepts(from) {
        between_times(site)
    } else {
        number::conversion(site)
    }
}

fn between_times(site: &Site) -> Result<Kernel> {
    let mut from = WallClock::new(site.kind(0), site.context);
    let mut to = WallClock::new(&site.ty.kind, site.context);
    if from.zone.is_some() && to.zone.is_some() {
        (from.zone, to.zone) = (None, None);
    }
    per_row!(site, |time: i64| to.store(from.read(time)).ok_or(Fault::Overflow))
}

fn tolerant_conversion(site: &Site) -> Result<Kernel> {
    let mut convert = conversion(site)?;
    kernel(move |call| {
        let failed = RefCell::default();
        let array = convert(&Call { tolerated: Some(&failed), ..*call })?;
        let mut valid = BooleanBufferBuilder::new(call.len);
        valid.append_n(call.len, true);
        failed.take().into_iter().for_each(|row| valid.set_bit(row, false));
        Ok(with_nulls(array, Some(&NullBuffer::new(valid.finish())))?)
    })
}

/// Fails on NULL, naming the sink's column.
pub fn not_null(expr: Expr, column: &str, context: &Context) -> Result<Expr> {
    let span = expr.span.clone();
    Ok(crate::call("$NOT_NULL", vec![expr, Expr::text(column)], context)?.at(span))
}

fn no_nulls(site: &Site) -> Result<Kernel> {
    let error = Diagnostic::new(format!("column `{}` is NOT NULL, but got NULL", site.keyword(1)?))
        .hint("Filter such rows out, or SET 'table.exec.sink.not-null-enforcer' = 'DROP'.");
    kernel(move |call| {
        for row in call.nulls().iter().flat_map(|n| (0..n.len()).filter(|row| n.is_null(*row))) {
            call.fail(row, error.clone().into())?;
        }
        Ok(call.args[0].array.clone())
    })
}

/// An instant as the `TIMESTAMP` that a clock in UTC shows, whatever the session's zone.
pub fn without_zone(time: Expr) -> Expr {
    let TypeKind::TimestampLtz(precision) = time.ty.kind else { return time };
    let ty = SqlType { kind: TypeKind::Timestamp(precision), ..time.ty };
    Expr::typed_call("$RETYPE", vec![time], ty)
}

/// Cuts and pads as `CAST` does, also a value whose own type claims that it fits.
pub fn fit_length(expr: Expr, ty: &SqlType, context: &Context) -> Result<Expr> {
    let any_length = unbounded(&expr.ty);
    let is_bounded = any_length != expr.ty && unbounded(ty) != *ty;
    let expr = if is_bounded { Expr::typed_call("$RETYPE", vec![expr], any_length) } else { expr };
    cast(expr, ty, context)
}

/// Fails on text or bytes too long for `ty`, or too short for a type of fixed length.
pub fn check_length(expr: Expr, ty: &SqlType, column: &str, context: &Context) -> Result<Expr> {
    let (least, most) = match ty.kind {
        TypeKind::Char(length) | TypeKind::Binary(length) => (length, length),
        TypeKind::Varchar(length) | TypeKind::Varbinary(length) => (0, length),
        _ => (0, TypeKind::MAX_LENGTH),
    };
    let (span, expr) = (expr.span.clone(), retype(expr, ty, context)?);
    if most == TypeKind::MAX_LENGTH {
        return Ok(expr);
    }
    let args = vec![expr, Expr::int(least as i32), Expr::int(most as i32), Expr::text(column)];
    Ok(crate::call("$CHECK_LENGTH", args, context)?.at(span))
}

fn right_length(site: &Site) -> Result<Kernel> {
    let kind = site.ty.kind.clone();
    per_row!(site, |bytes: &[u8], least: i64, most: i64, column: &str| {
        let text = str::from_utf8(bytes).ok().filter(|_| kind.is_text());
        let length = text.map_or(bytes.len(), |text| text.chars().count());
        (least..=most).contains(&(length as i64)).then_some(bytes).ok_or_else(|| {
            let fact = format!("column `{column}` is {kind}, but got a value of length {length}");
            let hint = "SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD' to make it fit.";
            Fault::from(Diagnostic::new(fact).hint(hint))
        })
    })
}

/// As [`cast`], except that text and bytes keep their length.
pub fn retype(expr: Expr, to: &SqlType, context: &Context) -> Result<Expr> {
    let ty = to.with_nullable(expr.ty.nullable);
    let mut expr = cast(expr, &unbounded(&ty), context)?;
    if let Some([inner]) = expr.as_call("CAST")
        && unbounded(&inner.ty) == expr.ty
    {
        expr = inner.clone();
    }
    Ok(match expr.kind {
        _ if expr.ty == ty => expr,
        ExprKind::Literal(Value::Null | Value::Text(_)) | ExprKind::Column(_) => {
            Expr { ty, ..expr }
        }
        _ => Expr::typed_call("$RETYPE", vec![expr], ty),
    })
}

/// The type without limits on the length of any text or bytes in it.
fn unbounded(ty: &SqlType) -> SqlType {
    use TypeKind::*;
    let kind = match &ty.kind {
        Char(_) | Varchar(_) => TypeKind::STRING,
        Binary(_) | Varbinary(_) => TypeKind::BYTES,
        Array(element) => Array(unbounded(element).into()),
        Multiset(element) => Multiset(unbounded(element).into()),
        Map(key, value) => Map(unbounded(key).into(), unbounded(value).into()),
        Row(fields) => Row(fields.iter().map(|f| Field::new(&f.name, unbounded(&f.ty))).collect()),
        other => other.clone(),
    };
    SqlType { kind, nullable: ty.nullable }
}
