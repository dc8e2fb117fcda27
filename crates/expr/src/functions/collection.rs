//! Functions of whole arrays and maps. They take NULL elements for equal to one another.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use weir_core::map_order::{bucket, string_hash};
use weir_core::{Cells, ColumnReader, Diagnostic, Result, SqlType, TypeKind, Value};

use crate::coerce::{convert, merge_kinds, no_common_type, unify};
use crate::function::{Function, Param::*, function};
use crate::kernel::{Fault, Kernel, Rest, Site, checked_size, per_row};
use crate::{Context, Expr};

type List = Vec<Value>;

pub fn functions() -> Vec<Function> {
    [searching(), arrays(), maps()].into_iter().flatten().collect()
}

fn searching() -> Vec<Function> {
    let extreme = |syntax, about| {
        function(syntax, &[Array])
            .about(about)
            .derives(|args, _| Ok(element_type(&args[0]).kind))
            .or_null()
    };
    let size = |syntax, params, about| {
        function(syntax, params).about(about).gives(TypeKind::Int).kernel(cardinality)
    };
    vec![
        size("CARDINALITY(array)", &[Array], "The number of elements."),
        size("CARDINALITY(map)", &[Map], "The number of entries."),
        function("ARRAY_CONTAINS(array, value)", &[Array, Any])
            .about("Whether the value, which may be NULL, is an element.")
            .derives(|args, context| with_element(args, context).map(|_| TypeKind::Boolean))
            .nullable_if(|args| args[0].ty.nullable)
            .kernel(|site| {
                per_row!(site, |items: List, value: Option<Value>| items.contains(&value.into()))
            }),
        function("ARRAY_POSITION(array, value)", &[Array, Any])
            .about("Where the value first occurs, from 1, or 0.")
            .derives(|args, context| with_element(args, context).map(|_| TypeKind::Int))
            .kernel(|site| {
                per_row!(site, |items: List, value: Value| items
                    .iter()
                    .position(|it| *it == value)
                    .map_or(0, |at| at + 1))
            }),
        extreme("ARRAY_MIN(array)", "The least element that is not NULL.").kernel(|site| {
            per_row!(site, |items: List| items.into_iter().filter(|it| !it.is_null()).min())
        }),
        extreme("ARRAY_MAX(array)", "The greatest element.")
            .kernel(|site| per_row!(site, |items: List| items.into_iter().max())),
        function("ARRAY_JOIN(array, separator)", &[Array, Text])
            .about("The text elements that are not NULL, with a separator between them.")
            .derives(joined_type)
            .kernel(|site| {
                per_row!(site, |items: List, separator: &str| join(&items, separator, None))
            }),
        function("ARRAY_JOIN(array, separator, for_null)", &[Array, Text, Text])
            .about("The same, with text in place of each NULL.")
            .derives(joined_type)
            .kernel(|site| {
                per_row!(site, |items: List, separator: &str, null: &str| join(
                    &items,
                    separator,
                    Some(null)
                ))
            }),
        function("$PERCENTILE(samples, shares)", &[Map, Any])
            .derives(percentile_type)
            .or_null()
            .fallible()
            .kernel(percentile),
    ]
}

fn arrays() -> Vec<Function> {
    let with_value = |syntax, about| {
        function(syntax, &[Array, Any])
            .about(about)
            .derives(with_element)
            .nullable_if(|args| args[0].ty.nullable)
    };
    let of_two = |syntax, about| {
        function(syntax, &[Array, Array]).about(about).derives(|args, c| unify(args, c))
    };
    vec![
        with_value("ARRAY_APPEND(array, value)", "With the value at the end.").kernel(|site| {
            per_row!(site, |items: List, value: Option<Value>| [items, vec![value.into()]].concat())
        }),
        with_value("ARRAY_PREPEND(array, value)", "With the value in front.").kernel(|site| {
            per_row!(site, |items: List, value: Option<Value>| [vec![value.into()], items].concat())
        }),
        with_value("ARRAY_REMOVE(array, value)", "Without the elements that equal the value.")
            .kernel(|site| {
                per_row!(site, |items: List, value: Option<Value>| {
                    let value = Value::from(value);
                    items.into_iter().filter(|item| *item != value).collect::<List>()
                })
            }),
        function("ARRAY_CONCAT(array, ...)", &[Array])
            .repeating()
            .about("The elements of all the arrays.")
            .derives(|args, context| unify(args, context))
            .kernel(|site| {
                per_row!(site, |all: Rest| all
                    .each()
                    .collect::<Option<Vec<List>>>()
                    .map(|all| all.concat()))
            }),
        function("ARRAY_DISTINCT(array)", &[Array])
            .about("The first of each set of equal elements.")
            .kernel(|site| per_row!(site, |items: List| distinct(items, |_| true))),
        of_two("ARRAY_UNION(a, b)", "The distinct elements of either.")
            .kernel(|site| per_row!(site, |a: List, b: List| distinct([a, b].concat(), |_| true))),
        of_two("ARRAY_INTERSECT(a, b)", "The distinct elements of `a` that are in `b`.")
            .kernel(|site| by_membership(site, true)),
        of_two("ARRAY_EXCEPT(a, b)", "The distinct elements of `a` that are not in `b`.")
            .kernel(|site| by_membership(site, false)),
        function("ARRAY_REVERSE(array)", &[Array])
            .about("In reverse order.")
            .kernel(|site| per_row!(site, |items: List| items.into_iter().rev().collect::<List>())),
        function("ARRAY_SLICE(array, first, last)", &[Array, Integer, Integer])
            .defaults([Expr::int(-1)])
            .about("The elements from `first` to `last`. Negative positions count from the end.")
            .kernel(|site| {
                per_row!(site, |items: List, first: i64, last: i64| slice(&items, first, last))
            }),
        function("$SORTED_BY_KEYS(rows, order)", &[Array, Text])
            .derives(|args, _| match element_type(&args[0]).kind {
                TypeKind::Row(fields) => Ok(TypeKind::Array(fields[0].ty.clone().into())),
                _ => Err(Diagnostic::internal("the values to sort have no keys")),
            })
            .kernel(sorted_by_keys),
        function("ARRAY_SORT(array, ascending)", &[Array, Bool])
            .defaults([Expr::boolean(true)])
            .about("In order, with NULL as the least.")
            .kernel(|site| {
                per_row!(site, |items: List, ascending: bool| sorted(items, ascending, ascending))
            }),
        function("ARRAY_SORT(array, ascending, nulls_first)", &[Array, Bool, Bool])
            .about("In order, with NULL at either end.")
            .kernel(|site| {
                per_row!(site, |items: List, ascending: bool, first: bool| sorted(
                    items, ascending, first
                ))
            }),
    ]
}

fn maps() -> Vec<Function> {
    fn part_type(map: &Expr, part: fn((SqlType, SqlType)) -> SqlType) -> Result<TypeKind> {
        Ok(TypeKind::Array(part(map.ty.kind.map_entry().expect("declared as a map")).into()))
    }
    vec![
        function("MAP_KEYS(map)", &[Map])
            .about("The keys, as an array.")
            .derives(|args, _| part_type(&args[0], |(key, _)| key))
            .kernel(|site| {
                per_row!(site, |map: List| entries(map).map(|(key, _)| key).collect::<List>())
            }),
        function("MAP_VALUES(map)", &[Map])
            .about("The values, in the same order.")
            .derives(|args, _| part_type(&args[0], |(_, value)| value))
            .kernel(|site| {
                per_row!(site, |map: List| entries(map).map(|(_, value)| value).collect::<List>())
            }),
        function("MAP_ENTRIES(map)", &[Map])
            .about("An array of rows with fields `key` and `value`.")
            .derives(|args, _| {
                Ok(TypeKind::Array(element_type(&args[0]).with_nullable(true).into()))
            })
            .kernel(|_| crate::kernel::identity()),
        function("MAP_UNION(map, ...)", &[Map])
            .repeating()
            .about("The entries of all the maps. Of equal keys, the last wins.")
            .derives(|args, context| unify(args, context))
            .kernel(|site| {
                per_row!(site, |all: Rest| all.each().collect::<Option<Vec<List>>>().map(union))
            }),
        function("$HASH_ORDER(map)", &[Map]).kernel(in_hash_order),
        function("MAP_FROM_ARRAYS(keys, values)", &[Array, Array])
            .about("Pairs keys with values. Arrays of different lengths are an error.")
            .derives(|args, _| {
                Ok(TypeKind::Map(element_type(&args[0]).into(), element_type(&args[1]).into()))
            })
            .fallible()
            .kernel(|site| {
                per_row!(site, |keys: List, values: List| match keys.len() == values.len() {
                    true => Ok(map_of(keys.into_iter().zip(values))),
                    false => Err(Fault::invalid("arrays of different lengths")),
                })
            }),
    ]
}

pub fn element_type(collection: &Expr) -> SqlType {
    collection.ty.list_item().expect("declared as a collection")
}

/// Gives an array's elements and a value one type. The result is an array that can hold both.
fn with_element(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    let (element, value) = (element_type(&args[0]), args[1].ty.clone());
    let kind = merge_kinds(&element.kind, &value.kind)
        .ok_or_else(|| no_common_type(&element.kind, &value.kind))?;
    convert(&mut args[1], &kind, context)?;
    let common = SqlType { kind, nullable: element.nullable || value.nullable };
    let is_carried_alike = common.arrow() == element.arrow() && !common.kind.is_timestamp();
    let array = TypeKind::Array(common.into());
    if !is_carried_alike {
        convert(&mut args[0], &array, context)?;
    }
    Ok(array)
}

fn joined_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    if Text.accepts(&element_type(&args[0]).kind) {
        return Ok(TypeKind::STRING);
    }
    Err(Diagnostic::new(format!("ARRAY_JOIN cannot be applied to {}", args[0].ty.kind))
        .hint("CAST the array to ARRAY<STRING>."))
}

fn cardinality(site: &Site) -> Result<Kernel> {
    per_row!(site, |cell: (&ColumnReader, usize)| match cell.0.cells {
        Cells::List(offsets, _) => ColumnReader::items(offsets, cell.1).len(),
        _ => 0,
    })
}

fn join(items: &[Value], separator: &str, for_null: Option<&str>) -> Result<String, Fault> {
    let texts: Vec<_> = items.iter().filter_map(|item| item.as_text().or(for_null)).collect();
    checked_size(texts.iter().map(|text| text.len() + separator.len()).sum())?;
    Ok(texts.join(separator))
}

fn distinct(items: List, keep: impl Fn(&Value) -> bool) -> List {
    distinct_by(items, |item| keep(item).then(|| item.clone()))
}

/// The first item of each key. One without a key is dropped.
fn distinct_by(mut items: List, key: impl Fn(&Value) -> Option<Value>) -> List {
    let mut seen = HashSet::new();
    items.retain(|item| key(item).is_some_and(|key| seen.insert(key)));
    items
}

fn by_membership(site: &Site, wanted: bool) -> Result<Kernel> {
    per_row!(site, |a: List, b: List| {
        let members: HashSet<_> = b.iter().collect();
        distinct(a, |item| members.contains(item) == wanted)
    })
}

fn slice(items: &[Value], first: i64, last: i64) -> List {
    let size = items.len() as i64;
    let position = |at: i64| match if at < 0 { at + size + 1 } else { at } {
        0 => 1,
        at => at,
    };
    let range = position(first).max(1) as usize - 1..position(last).clamp(0, size) as usize;
    items.get(range).unwrap_or(&[]).into()
}

fn sorted(mut items: List, ascending: bool, nulls_first: bool) -> List {
    items.sort_by(|a, b| compare(a, b, ascending, nulls_first));
    items
}

fn compare(a: &Value, b: &Value, ascending: bool, nulls_first: bool) -> Ordering {
    let by_nulls = (a.is_null() != nulls_first).cmp(&(b.is_null() != nulls_first));
    by_nulls.then_with(|| if ascending { a.cmp(b) } else { b.cmp(a) })
}

pub fn entries(map: List) -> impl Iterator<Item = (Value, Value)> {
    map.into_iter().filter_map(|entry| match entry {
        Value::List(pair) => <[Value; 2]>::try_from(pair.into_vec()).ok().map(Into::into),
        _ => None,
    })
}

/// A key keeps the place of its first entry and the value of its last.
pub fn map_of(entries: impl IntoIterator<Item = (Value, Value)>) -> List {
    let (mut map, mut places) = (vec![], HashMap::new());
    for (key, value) in entries {
        let place = *places.entry(key.clone()).or_insert(map.len());
        map.resize(map.len().max(place + 1), Value::Null);
        map[place] = Value::List([key, value].into());
    }
    map
}

/// The last map's entries come first, as in Flink.
fn union(maps: Vec<List>) -> List {
    distinct_by(maps.into_iter().rev().flatten().collect(), |entry| Some(key_of(entry).clone()))
}

fn in_hash_order(site: &Site) -> Result<Kernel> {
    let kind = site.kind(0).map_entry().expect("declared as a map").0.kind;
    let hash = move |key: &Value| match key {
        Value::Text(text) => string_hash(text.as_bytes()),
        _ => super::encoding::hash_code(key, &kind).cast_unsigned(),
    };
    per_row!(site, |map: List| {
        let (size, mut map) = (map.len(), map);
        map.sort_by_cached_key(|entry| bucket(hash(key_of(entry)), size));
        map
    })
}

fn key_of(entry: &Value) -> &Value {
    entry.as_list().map_or(entry, |pair| &pair[0])
}

/// Over rows of a value and its sort keys. Each key has a letter in the second argument: `a` or
/// `d` for its direction, in upper case if NULL comes first.
fn sorted_by_keys(site: &Site) -> Result<Kernel> {
    per_row!(site, |rows: List, order: &str| {
        let mut rows: Vec<_> = rows.iter().filter_map(Value::as_list).collect();
        rows.sort_by(|a, b| {
            let keys = order.chars().zip(a[1..].iter().zip(&b[1..]));
            keys.fold(Ordering::Equal, |earlier, (key, (a, b))| {
                earlier.then_with(|| compare(a, b, matches!(key, 'a' | 'A'), key.is_uppercase()))
            })
        });
        rows.into_iter().map(|row| row[0].clone()).collect::<List>()
    })
}

fn percentile_type(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    let kind = match &args[1].ty.kind {
        TypeKind::Array(share) if share.kind.is_numeric() => {
            TypeKind::Array(TypeKind::Double.nullable().into())
        }
        share if share.is_numeric() => TypeKind::Double,
        _ => return Err(Diagnostic::new("PERCENTILE needs a share, or an array of shares")),
    };
    convert(&mut args[1], &kind, context)?;
    Ok(kind)
}

/// Over a multiset of (value, frequency) rows.
fn percentile(site: &Site) -> Result<Kernel> {
    per_row!(site, |samples: List, shares: Value| -> Result<_, Fault> {
        let weighted = entries(samples).filter_map(|(sample, count)| match sample.as_list()? {
            &[Value::Float(value), Value::Int(frequency @ 1..)] => {
                Some((value, frequency as f64 * count.as_int()? as f64))
            }
            _ => None,
        });
        let mut weighted: Vec<_> = weighted.collect();
        weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let at = |share: &Value| match share {
            Value::Float(share @ 0.0..=1.0) => Ok(Value::Float(interpolate(&weighted, *share))),
            _ => Err(Fault::invalid("a share outside 0 to 1")),
        };
        match shares.as_list() {
            _ if weighted.is_empty() => Ok(Value::Null),
            Some(shares) => shares.iter().map(at).collect::<Result<_, _>>().map(Value::List),
            None => at(&shares),
        }
    })
}

fn interpolate(weighted: &[(f64, f64)], share: f64) -> f64 {
    let position = share * (weighted.iter().map(|(_, weight)| weight).sum::<f64>() - 1.0);
    let value_at = |rank: f64| {
        let mut passed = 0.0;
        let found = weighted.iter().find(|(_, weight)| {
            passed += weight;
            passed > rank
        });
        found.map_or(f64::NAN, |(value, _)| *value)
    };
    let (below, above) = (position.floor(), position.ceil());
    match (value_at(below), value_at(above)) {
        (low, high) if low == high => low,
        (low, high) => (above - position) * low + (position - below) * high,
    }
}
