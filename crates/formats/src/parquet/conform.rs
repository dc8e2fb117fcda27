//! Between the Arrow types that files have and the one that carries each SQL type.

use std::sync::Arc;

use arrow::array::*;
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field as ArrowField, Fields, Int64Type, TimeUnit};
use arrow::error::ArrowError;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use weir_core::{SqlType, TypeKind};

type Converted = Result<ArrayRef, ArrowError>;

/// A cast that fails on a value that does not fit, rather than making it NULL.
fn cast(array: &dyn Array, to: &DataType) -> Converted {
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
}

/// The child with this name, or else with this name in another letter case.
pub fn find(fields: &Fields, name: &str) -> Option<usize> {
    let position = |same: fn(&str, &str) -> bool| fields.iter().position(|f| same(f.name(), name));
    position(|a, b| a == b).or_else(|| position(str::eq_ignore_ascii_case))
}

/// A file's array as the SQL type. A field that the file lacks is NULL. With a `zone`, what is read
/// as a TIMESTAMP is an instant, and becomes that zone's wall clock.
pub fn from_file(array: &ArrayRef, ty: &SqlType, zone: Option<&TimeZone>) -> Converted {
    let nulls = array.nulls().cloned();
    let list = |offsets, items: ArrayRef, nulls| -> Converted {
        let item = Arc::new(ArrowField::new_list_field(items.data_type().clone(), true));
        Ok(Arc::new(ListArray::try_new(item, offsets, items, nulls)?))
    };
    match (array.data_type(), &ty.kind, ty.list_item()) {
        (DataType::Null, ..) => Ok(new_null_array(&ty.arrow(), array.len())),
        (DataType::Struct(present), TypeKind::Row(fields), _) => {
            let children = fields.iter().map(|field| match find(present, &field.name) {
                Some(index) => from_file(array.as_struct().column(index), &field.ty, zone),
                None => Ok(new_null_array(&field.ty.arrow(), array.len())),
            });
            let (fields, children) =
                (SqlType::arrow_fields(fields), children.collect::<Result<_, _>>()?);
            Ok(Arc::new(StructArray::try_new_with_length(fields, children, nulls, array.len())?))
        }
        (DataType::List(_), _, Some(item)) => {
            let array = array.as_list::<i32>();
            list(array.offsets().clone(), from_file(array.values(), &item, zone)?, nulls)
        }
        (DataType::Map(..), TypeKind::Map(..) | TypeKind::Multiset(_), Some(entry)) => {
            let map = array.as_map();
            let entries = [("key", map.keys().clone()), ("value", map.values().clone())];
            let entries: ArrayRef = Arc::new(StructArray::try_from(entries.to_vec())?);
            list(map.offsets().clone(), from_file(&entries, &entry, zone)?, nulls)
        }
        (DataType::Timestamp(unit, Some(_)), ..) => {
            let ticks = cast(array, &DataType::Int64)?;
            from_file(&cast(&ticks, &DataType::Timestamp(*unit, None))?, ty, zone)
        }
        (DataType::Timestamp(..), TypeKind::Timestamp(precision), _) if let Some(zone) = zone => {
            let per_second = TypeKind::ticks_per_second(*precision);
            let ticks = cast(&cast(array, &ty.arrow())?, &DataType::Int64)?;
            let local = ticks.as_primitive::<Int64Type>().unary::<_, Int64Type>(|ticks| {
                let instant =
                    Timestamp::from_second(ticks.div_euclid(per_second)).unwrap_or_default();
                ticks.saturating_add(i64::from(zone.to_offset(instant).seconds()) * per_second)
            });
            cast(&local, &ty.arrow())
        }
        (from, kind, _) if is_same_family(from, kind) => cast(array, &ty.arrow()),
        (from, kind, _) => Err(ArrowError::CastError(format!("the file holds {from}, not {kind}"))),
    }
}

fn is_same_family(from: &DataType, to: &TypeKind) -> bool {
    match from {
        DataType::Utf8 | DataType::Binary | DataType::FixedSizeBinary(_) => {
            to.is_text() || to.is_binary()
        }
        DataType::Timestamp(..) => to.is_timestamp(),
        DataType::Time32(_) | DataType::Time64(_) => matches!(to, TypeKind::Time(_)),
        DataType::Date32 => *to == TypeKind::Date,
        DataType::Boolean => *to == TypeKind::Boolean,
        _ if from.is_integer() => {
            to.is_numeric() || matches!(to, TypeKind::IntervalDayTime | TypeKind::IntervalYearMonth)
        }
        _ => from.is_numeric() && to.is_numeric() && !to.is_integer(),
    }
}

/// An array as other readers expect it: maps as maps, and instants marked as UTC.
pub fn to_file(array: &ArrayRef, ty: &SqlType, unit: Option<TimeUnit>) -> Converted {
    let nulls = array.nulls().cloned();
    let field = |name: &str, array: &ArrayRef, nullable| {
        Arc::new(ArrowField::new(name, array.data_type().clone(), nullable))
    };
    match (array.data_type(), &ty.kind, ty.kind.map_entry()) {
        (DataType::Timestamp(own, _), kind, _) => {
            let unit = unit.unwrap_or(*own);
            let zone = matches!(kind, TypeKind::TimestampLtz(_)).then(|| "+00:00".into());
            let ticks = cast(&cast(array, &DataType::Timestamp(unit, None))?, &DataType::Int64)?;
            cast(&ticks, &DataType::Timestamp(unit, zone))
        }
        (_, TypeKind::Row(fields), _) => {
            let children = fields.iter().zip(array.as_struct().columns());
            let children = children.map(|(f, child)| to_file(child, &f.ty, unit));
            let children: Vec<_> = children.collect::<Result<_, _>>()?;
            let fields = fields.iter().zip(&children).map(|(f, child)| field(&f.name, child, true));
            Ok(Arc::new(StructArray::try_new_with_length(
                fields.collect(),
                children,
                nulls,
                array.len(),
            )?))
        }
        (_, TypeKind::Array(element), _) => {
            let list = array.as_list::<i32>();
            let items = to_file(list.values(), element, unit)?;
            let item = field("element", &items, true);
            Ok(Arc::new(ListArray::try_new(item, list.offsets().clone(), items, nulls)?))
        }
        (_, _, Some((key, value))) => {
            let list = array.as_list::<i32>();
            let entries = list.values().as_struct();
            let keys = to_file(entries.column(0), &key, unit)?;
            let values = to_file(entries.column(1), &value, unit)?;
            let fields = Fields::from([field("key", &keys, false), field("value", &values, true)]);
            let entry =
                Arc::new(ArrowField::new("key_value", DataType::Struct(fields.clone()), false));
            let entries = StructArray::try_new(fields, vec![keys, values], None)?;
            Ok(Arc::new(MapArray::try_new(entry, list.offsets().clone(), entries, nulls, false)?))
        }
        _ => Ok(array.clone()),
    }
}
