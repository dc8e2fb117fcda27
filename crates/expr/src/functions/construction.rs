//! Builds rows, arrays and maps, and picks one value out of them, a column at a time.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{
    Array as _, ArrayRef, AsArray, ListArray, StructArray, UInt32Array, make_comparator,
};
use arrow::buffer::OffsetBuffer;
use arrow::compute::{interleave, take};
use arrow::datatypes::Fields;
use weir_core::{ColumnReader, Diagnostic, Field, Result, SqlType, TypeKind, Value};

use super::collection::{element_type, map_of};
use crate::coerce::{convert, merge_kinds, no_common_type, unify};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Call, Fault, Input, Kernel, Outcome, Rest, Site, kernel, per_row};
use crate::{Context, Expr};

pub fn functions() -> Vec<Function> {
    let build =
        |name, syntax, about| operator(name, syntax, &[Any]).repeating().about(about).never_null();
    vec![
        build(
            "ROW",
            "ROW(a, ...)",
            "A row with fields `EXPR$0`, `EXPR$1` and so on. Also `(a, b, ...)`. Fields are read \
             as `row.name`, `row['name']` or `row[1]`.",
        )
        .derives(|args, _| {
            let field =
                |(at, arg): (usize, &Expr)| Field::new(format!("EXPR${at}"), arg.ty.clone());
            Ok(TypeKind::Row(args.iter().enumerate().map(field).collect()))
        })
        .kernel(row),
        build("ARRAY", "ARRAY[a, ...]", "An array of the arguments' common type.")
            .derives(|args, context| {
                Ok(TypeKind::Array(shared_type(args.iter_mut(), context)?.into()))
            })
            .kernel(array),
        build("MAP", "MAP[key, value, ...]", "A map. Of equal keys, the last wins.")
            .derives(map_type)
            .kernel(map),
        operator("ITEM", "array[position]", &[Array, Integer])
            .about("An element, counted from 1, or NULL.")
            .derives(|args, _| match args[1].as_literal() {
                Some(Value::Int(..1)) => {
                    Err(Diagnostic::new("the positions of an array start at 1"))
                }
                _ => Ok(element_type(&args[0]).kind),
            })
            .or_null()
            .kernel(|_| kernel(element_at)),
        operator("ITEM", "map[key]", &[Map, Any])
            .about("The value of a key, or NULL.")
            .derives(lookup_type)
            .or_null()
            .kernel(|_| kernel(value_of_key)),
        function("ELEMENT(array)", &[Array])
            .about("The only element, or NULL if there is none. More than one is an error.")
            .derives(|args, _| Ok(element_type(&args[0]).kind))
            .or_null()
            .fallible()
            .kernel(|site| {
                per_row!(site, |items: Vec<Value>| match <[Value; 1]>::try_from(items) {
                    Ok([only]) => Ok(only),
                    Err(items) if items.is_empty() => Ok(Value::Null),
                    Err(_) => Err(Fault::invalid("more than one element")),
                })
            }),
        function("ELT(position, a, ...)", &[Integer, Any])
            .repeating()
            .about("The argument at a position after the first, or NULL.")
            .derives(|args, context| unify(&mut args[1..], context))
            .or_null()
            .kernel(|site| {
                per_row!(site, |position: i64, choices: Rest| {
                    Some(
                        choices
                            .inputs
                            .get((position as usize).wrapping_sub(1))
                            .map(|it| it.value(choices.row)),
                    )
                })
            }),
    ]
}

fn shared_type<'a>(args: impl Iterator<Item = &'a mut Expr>, context: &Context) -> Result<SqlType> {
    let args: Vec<_> = args.collect();
    let nullable = args.iter().any(|arg| arg.ty.nullable);
    Ok(SqlType { kind: unify(args, context)?, nullable })
}

fn map_type(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    if !args.len().is_multiple_of(2) {
        return Err(Diagnostic::new("MAP needs a value after each key"));
    }
    let key = shared_type(args.iter_mut().step_by(2), context)?;
    Ok(TypeKind::Map(key.into(), shared_type(args.iter_mut().skip(1).step_by(2), context)?.into()))
}

fn lookup_type(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    let (key, value) = args[0].ty.kind.map_entry().expect("declared as a map");
    let common = merge_kinds(&key.kind, &args[1].ty.kind)
        .ok_or_else(|| no_common_type(&key.kind, &args[1].ty.kind))?;
    let common = common.nullable();
    if common.arrow() != key.arrow() {
        let map = match args[0].ty.kind {
            TypeKind::Multiset(_) => TypeKind::Multiset(common.clone().into()),
            _ => TypeKind::Map(common.clone().into(), value.clone().into()),
        };
        convert(&mut args[0], &map, context)?;
    }
    convert(&mut args[1], &common.kind, context)?;
    Ok(value.kind)
}

fn row(site: &Site) -> Result<Kernel> {
    let fields = struct_fields(site.ty);
    kernel(move |call| {
        let columns = call.args.iter().map(|arg| arg.expand(call.len)).collect::<Result<_>>()?;
        Ok(Arc::new(StructArray::try_new(fields.clone(), columns, None)?))
    })
}

fn array(site: &Site) -> Result<Kernel> {
    let field = site.ty.list_item().expect("an array").arrow_item();
    kernel(move |call| {
        let offsets = OffsetBuffer::from_repeated_length(call.args.len(), call.len);
        Ok(Arc::new(ListArray::try_new(field.clone(), offsets, row_by_row(call, 0, 1)?, None)?))
    })
}

fn map(site: &Site) -> Result<Kernel> {
    let keys: HashSet<_> = site.args.iter().step_by(2).filter_map(Expr::as_literal).collect();
    let size = keys.len();
    if size < site.args.len() / 2 {
        return per_row!(site, |args: Rest| {
            map_of(args.values().step_by(2).zip(args.values().skip(1).step_by(2)))
        });
    }
    // Keys that are distinct literals need no comparing.
    let entry = site.ty.list_item().expect("a map");
    let (field, fields) = (entry.arrow_item(), struct_fields(&entry));
    kernel(move |call| {
        let columns = vec![row_by_row(call, 0, 2)?, row_by_row(call, 1, 2)?];
        let entries = Arc::new(StructArray::try_new(fields.clone(), columns, None)?);
        let offsets = OffsetBuffer::from_repeated_length(size, call.len);
        Ok(Arc::new(ListArray::try_new(field.clone(), offsets, entries, None)?))
    })
}

fn struct_fields(row: &SqlType) -> Fields {
    let TypeKind::Row(fields) = &row.kind else { unreachable!("declared as a row") };
    SqlType::arrow_fields(fields)
}

/// Every `stride`th argument from `first` on, for the first row, then for the second, and so on.
fn row_by_row(call: &Call, first: usize, stride: usize) -> Result<ArrayRef> {
    let args: Vec<_> = call.args[first..].iter().step_by(stride).collect();
    let columns: Vec<_> = args.iter().map(|arg| arg.array.as_ref()).collect();
    let of_row = |row: usize| args.iter().map(move |arg| row & arg.index_mask()).enumerate();
    Ok(interleave(&columns, &(0..call.len).flat_map(of_row).collect::<Vec<_>>())?)
}

/// Takes for each row the item that `find` chooses, given the row and where its items lie.
fn pick(
    call: &Call,
    items: &ArrayRef,
    find: impl Fn(usize, std::ops::Range<usize>) -> Option<usize>,
) -> Outcome<ArrayRef> {
    let (lists, nulls) = (call.args[0].array.as_list::<i32>(), call.nulls());
    let chosen = (0..call.len).map(|row| {
        let range = ColumnReader::items(lists.value_offsets(), row & call.args[0].index_mask());
        let is_valid = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        is_valid.then(|| find(row, range)).flatten().map(|item| item as u32)
    });
    if items.is_empty() {
        return Ok(arrow::array::new_null_array(items.data_type(), call.len));
    }
    Ok(take(items, &chosen.collect::<UInt32Array>(), None)?)
}

fn element_at(call: &Call) -> Outcome<ArrayRef> {
    let positions = Input::new(&call.args[1]);
    pick(call, call.args[0].array.as_list::<i32>().values(), |row, mut items| {
        items.nth((positions.read::<i64>(row)? as usize).wrapping_sub(1))
    })
}

fn value_of_key(call: &Call) -> Outcome<ArrayRef> {
    let (entries, key) = (call.args[0].array.as_list::<i32>().values().as_struct(), &call.args[1]);
    let compare = make_comparator(entries.column(0), &key.array, Default::default())?;
    pick(call, entries.column(1), |row, mut items| {
        items.find(|item| compare(*item, row & key.index_mask()).is_eq())
    })
}
