//! From an accumulator to the aggregate's value.

use arrow::datatypes::i256;
use weir_core::text::POWERS_OF_TEN;
use weir_core::{Diagnostic, Result, TypeKind, Value};

use super::{Accumulator, Aggregate, AggregateFunction};

impl Aggregate {
    #[inline]
    pub fn result(&self, accumulator: &Accumulator) -> Result<Value> {
        use Accumulator::*;
        let is_average = matches!(self.function, AggregateFunction::Avg);
        Ok(match accumulator {
            Count(count) => Value::Int(*count),
            ExactSum { count: ..=0, .. }
            | FloatSum { count: ..=0, .. }
            | Moments { count: ..=0, .. } => Value::Null,
            ExactSum { sum, count } if is_average => self.exact(self.average(*sum, *count))?,
            ExactSum { sum, .. } => self.exact(*sum)?,
            FloatSum { sum, count } => {
                Value::Float(if is_average { sum / *count as f64 } else { *sum })
            }
            // Taking rows back can leave a rounding error below zero.
            Moments { squared_deviations: sum, .. } => {
                Value::Float(if *sum < 0.0 { 0.0 } else { *sum })
            }
            Chosen(value) => value.clone(),
            Items(items) => self.collected(items)?,
            Bag(bag) => {
                let entry = |(item, count): (&Value, &i64)| {
                    Value::List([item.clone(), Value::Int(*count)].into())
                };
                Value::List(bag.iter().map(entry).collect())
            }
        })
    }

    /// The result for the rows of two accumulators, which stay as they are.
    #[inline]
    pub fn result_of_both(&self, earlier: &Accumulator, later: &Accumulator) -> Result<Value> {
        if let (Accumulator::Chosen(earlier), Accumulator::Chosen(later)) = (earlier, later) {
            return Ok(if self.prefers(later, earlier) { later } else { earlier }.clone());
        }
        let mut both = earlier.clone();
        self.merge(&mut both, later, 1);
        self.result(&both)
    }

    #[inline]
    fn exact(&self, number: i128) -> Result<Value> {
        let fitting = match &self.result.kind {
            TypeKind::Decimal { precision, .. } => {
                let limit = POWERS_OF_TEN[usize::from(*precision)].unsigned_abs();
                (number.unsigned_abs() < limit).then_some(Value::Decimal(number))
            }
            kind => (i64::try_from(number).ok())
                .filter(|number| kind.integer_range().is_none_or(|range| range.contains(number)))
                .map(Value::Int),
        };
        fitting.ok_or_else(|| self.overflow())
    }

    #[cold]
    fn overflow(&self) -> Diagnostic {
        Diagnostic::new(format!("numeric overflow: the total does not fit {}", self.result.kind))
            .at(self.span.clone())
            .hint("Cast the argument to a wider type, such as BIGINT, DECIMAL(38, 0) or DOUBLE.")
    }

    fn average(&self, sum: i128, count: i64) -> i128 {
        use TypeKind::Decimal;
        let count = i128::from(count);
        match (&self.argument.kind, &self.result.kind) {
            _ if sum == i128::MAX => sum,
            (Decimal { scale: from, .. }, Decimal { scale: to, .. }) => {
                let factor = POWERS_OF_TEN[usize::from(to.saturating_sub(*from))];
                let half = count / 2 * sum.signum();
                match sum.checked_mul(factor).and_then(|scaled| scaled.checked_add(half)) {
                    Some(scaled) => scaled / count,
                    None => {
                        let [sum, factor, half, count] =
                            [sum, factor, half, count].map(i256::from_i128);
                        ((sum * factor + half) / count).to_i128().unwrap_or(i128::MAX)
                    }
                }
            }
            _ => sum / count,
        }
    }

    fn collected(&self, items: &[Value]) -> Result<Value> {
        Ok(match (&self.function, items) {
            (_, []) => Value::Null,
            (AggregateFunction::SingleValue, [only]) => only.clone(),
            (AggregateFunction::SingleValue, _) => {
                return Err(Diagnostic::new("more than one row where only one is allowed")
                    .at(self.span.clone())
                    .hint("Aggregate the rows, or keep one with LIMIT 1 or ROW_NUMBER."));
            }
            (AggregateFunction::ListAgg(separator), _) => {
                let texts: Vec<_> = items.iter().filter_map(Value::as_text).collect();
                Value::Text(texts.join(separator).into())
            }
            _ => Value::List(items.into()),
        })
    }
}
