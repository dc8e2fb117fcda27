use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_core::{HeapSize, TypeKind, Value};

use super::{Aggregate, AggregateFunction};

/// What an [`Aggregate`] has seen. The order of the variants is part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Accumulator {
    Count(i64),
    /// Of integers or unscaled decimals. A sum that once overflowed stays at `i128::MAX`.
    ExactSum {
        sum: i128,
        count: i64,
    },
    FloatSum {
        sum: f64,
        count: i64,
    },
    Moments {
        count: i64,
        mean: f64,
        squared_deviations: f64,
    },
    /// The least, greatest, first or last value, or NULL.
    Chosen(Value),
    /// In order of arrival. The result is as large, so nothing is gained by splitting them up.
    Items(Vec<Value>),
    Bag(BTreeMap<Value, i64>),
}

use Accumulator::*;

impl HeapSize for Accumulator {
    #[inline]
    fn heap_size(&self) -> usize {
        match self {
            Chosen(value) => value.heap_size(),
            Items(items) => items.heap_size(),
            Bag(bag) => bag.len() * (64 + bag.keys().next().map_or(0, Value::heap_size)),
            _ => 0,
        }
    }
}

impl Aggregate {
    /// The accumulator of no rows.
    #[inline]
    pub fn empty(&self) -> Accumulator {
        use AggregateFunction as F;
        match self.function {
            F::Count => Count(0),
            F::Sum | F::Avg if self.argument.kind.is_floating() => FloatSum { sum: 0.0, count: 0 },
            F::Sum | F::Avg => ExactSum { sum: 0, count: 0 },
            F::SquaredDeviations => Moments { count: 0, mean: 0.0, squared_deviations: 0.0 },
            F::Min | F::Max | F::FirstValue | F::LastValue => Chosen(Value::Null),
            F::SingleValue | F::ListAgg(_) | F::ArrayAgg { .. } => Items(vec![]),
            F::Collect => Bag(BTreeMap::new()),
        }
    }

    /// Adds a value with a `weight` of 1, or takes it back with -1. An aggregate that
    /// [chooses](Self::chooses) cannot take back. `COUNT` does not look at the value.
    #[inline(always)]
    pub fn add(&self, accumulator: &mut Accumulator, value: Value, weight: i64) {
        match (accumulator, value) {
            (Count(count), _) => *count += weight,
            (ExactSum { sum, count }, Value::Int(value)) => {
                add_exact((sum, count), value.into(), 1, weight)
            }
            (ExactSum { sum, count }, Value::Decimal(value)) => {
                add_exact((sum, count), value, 1, weight)
            }
            (FloatSum { sum, count }, Value::Float(value)) => {
                self.add_float((sum, count), value, 1, weight)
            }
            (Chosen(chosen), value) => {
                if self.prefers(&value, chosen) {
                    *chosen = value;
                }
            }
            (accumulator, value) => self.add_slowly(accumulator, value, weight),
        }
    }

    fn add_slowly(&self, accumulator: &mut Accumulator, value: Value, weight: i64) {
        match (&mut *accumulator, value) {
            (Moments { .. }, Value::Float(mean)) => {
                self.merge(
                    accumulator,
                    &Moments { count: 1, mean, squared_deviations: 0.0 },
                    weight,
                );
            }
            (Items(items), value) if weight > 0 => items.push(value),
            (Items(items), value) => {
                if let Some(index) = items.iter().position(|item| *item == value) {
                    items.remove(index);
                }
            }
            (Bag(bag), value) => {
                let count = bag.remove(&value).unwrap_or(0) + weight;
                if count > 0 {
                    bag.insert(value, count);
                }
            }
            _ => {}
        }
    }

    /// Adds the rows that `later` has seen, or takes them back with a `weight` of -1.
    #[inline(always)]
    pub fn merge(&self, accumulator: &mut Accumulator, later: &Accumulator, weight: i64) {
        match (accumulator, later) {
            (Count(count), Count(more)) => *count += more * weight,
            (ExactSum { sum, count }, ExactSum { sum: more, count: rows }) => {
                add_exact((sum, count), *more, *rows, weight);
            }
            (FloatSum { sum, count }, FloatSum { sum: more, count: rows }) => {
                self.add_float((sum, count), *more, *rows, weight);
            }
            (Chosen(chosen), Chosen(value)) => {
                if self.prefers(value, chosen) {
                    chosen.clone_from(value);
                }
            }
            (accumulator, later) => self.merge_slowly(accumulator, later, weight),
        }
    }

    fn merge_slowly(&self, accumulator: &mut Accumulator, later: &Accumulator, weight: i64) {
        match (&mut *accumulator, later) {
            (
                Moments { count, mean, squared_deviations },
                Moments { count: rows, mean: their_mean, squared_deviations: theirs },
            ) if *rows > 0 => {
                let (ours, added) = (*count as f64, (rows * weight) as f64);
                *count += rows * weight;
                if *count <= 0 {
                    return *accumulator = self.empty();
                }
                let distance = their_mean - *mean;
                *mean += distance * added / (ours + added);
                let between = match rows * weight {
                    // Welford's form of the same term, so that the last digits agree with Flink's.
                    1 => distance * (their_mean - *mean),
                    _ => distance * distance * ours * added / (ours + added),
                };
                *squared_deviations += theirs * weight as f64 + between;
            }
            (_, Items(items)) => {
                items.iter().for_each(|item| self.add_slowly(accumulator, item.clone(), weight));
            }
            (_, Bag(bag)) => {
                bag.iter()
                    .for_each(|(item, n)| self.add_slowly(accumulator, item.clone(), n * weight));
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn prefers(&self, later: &Value, chosen: &Value) -> bool {
        !later.is_null()
            && (chosen.is_null()
                || match self.function {
                    AggregateFunction::Min => later < chosen,
                    AggregateFunction::Max => later > chosen,
                    AggregateFunction::LastValue => true,
                    _ => false,
                })
    }

    #[inline]
    fn add_float(&self, (sum, count): (&mut f64, &mut i64), value: f64, rows: i64, weight: i64) {
        *count += rows * weight;
        *sum = if *count == 0 { 0.0 } else { *sum + value * weight as f64 };
        // Flink rounds a FLOAT total after every row.
        if matches!((&self.function, &self.result.kind), (AggregateFunction::Sum, TypeKind::Float))
        {
            *sum = f64::from(*sum as f32);
        }
    }
}

#[inline]
fn add_exact((sum, count): (&mut i128, &mut i64), value: i128, rows: i64, weight: i64) {
    *count += rows * weight;
    let total = if weight > 0 { sum.checked_add(value) } else { sum.checked_sub(value) };
    *sum = total.filter(|_| *sum != i128::MAX && value != i128::MAX).unwrap_or(i128::MAX);
}
