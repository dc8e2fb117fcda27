//! Casts among numbers, booleans and intervals. A value that does not fit is an overflow.

use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::Decimal128Type;
use weir_core::{Result, TypeKind, Value};

use super::is_total;
use crate::decimal::{self, Rounding};
use crate::kernel::{Fault, Kernel, Native, Site, for_integer, kernel, per_row, unary};

pub fn conversion(site: &Site) -> Result<Kernel> {
    use TypeKind::*;
    match (site.kind(0), &site.ty.kind) {
        (Boolean, &Decimal { precision, scale }) => per_row!(site, |value: bool| {
            decimal::fit(i128::from(value) * decimal::power(scale), precision)
                .ok_or(Fault::Overflow)
        }),
        (Boolean, Float | Double) => per_row!(site, |value: bool| f64::from(value)),
        (Boolean, _) => per_row!(site, |value: bool| i64::from(value)),
        (_, Boolean) => per_row!(site, |value: Value| match value {
            Value::Float(value) => value != 0.0,
            value => !matches!(value, Value::Int(0) | Value::Decimal(0)),
        }),
        (Float, _) => from_floating::<f32>(site),
        (Double, _) => from_floating::<f64>(site),
        (Decimal { scale, .. }, _) => from_decimal(site, *scale),
        (from, _) => for_integer!(from, From => from_integer::<From>(site)),
    }
}

fn from_integer<From: Native + Into<i64>>(site: &Site) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float => unary(site.ty, |value: From| Some(value.into() as f32)),
        TypeKind::Double => unary(site.ty, |value: From| Some(value.into() as f64)),
        TypeKind::Decimal { precision, scale } => unary(site.ty, move |value: From| {
            decimal::fit(decimal::rescale(value.into().into(), 0, scale)?, precision)
        }),
        ref to => for_integer!(to, To => unary(site.ty, |value: From| narrow::<To>(value.into()))),
    }
}

#[inline]
fn narrow<To: TryFrom<i64>>(value: i64) -> Option<To> {
    To::try_from(value).ok()
}

fn from_floating<From: Native + Into<f64>>(site: &Site) -> Result<Kernel> {
    const BIGINT: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    match site.ty.kind {
        TypeKind::Float => unary(site.ty, |value: From| {
            let (wide, narrow) = (value.into(), value.into() as f32);
            (narrow.is_finite() || !wide.is_finite()).then_some(narrow)
        }),
        TypeKind::Double => unary(site.ty, |value: From| Some::<f64>(value.into())),
        TypeKind::Decimal { precision, scale } => {
            unary(site.ty, move |value: From| decimal::from_double(value.into(), precision, scale))
        }
        ref to => for_integer!(to, To => unary(site.ty, |value: From| {
            narrow::<To>(Some(value.into()).filter(|value| BIGINT.contains(value))? as i64)
        })),
    }
}

fn from_decimal(site: &Site, from: u8) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float => {
            unary(site.ty, move |value: i128| Some(decimal::to_double(value, from) as f32))
        }
        TypeKind::Double => {
            unary(site.ty, move |value: i128| Some(decimal::to_double(value, from)))
        }
        TypeKind::Decimal { scale, .. }
            if scale == from && is_total(site.kind(0), &site.ty.kind) =>
        {
            let data_type = site.ty.arrow();
            kernel(move |call| {
                let array = call.args[0].array.as_primitive::<Decimal128Type>().clone();
                Ok(Arc::new(array.with_data_type(data_type.clone())))
            })
        }
        TypeKind::Decimal { precision, scale } => unary(site.ty, move |value: i128| {
            decimal::fit(decimal::rescale(value, from, scale)?, precision)
        }),
        ref to => for_integer!(to, To => unary(site.ty, move |value: i128| {
            To::try_from(decimal::divide(value, decimal::power(from), Rounding::TowardsZero)?).ok()
        })),
    }
}
