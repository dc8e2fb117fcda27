//! A list of aggregate calls, and their arguments in a batch.

use serde::{Deserialize, Serialize};
use weir_core::{Changes, ColumnReader, HeapSize, SqlType, Value, prefetch};
use weir_expr::aggregate::{Accumulator, Aggregate, AggregateCall, AggregateFunction};
use weir_state::Blob;

use crate::row::{decode_value, encode_cell};

pub struct Calls {
    pub calls: Vec<Call>,
    /// Whether rows may be taken back.
    pub retracting: bool,
}

pub struct Call {
    pub aggregate: Aggregate,
    pub distinct: bool,
    /// Whether a sliding frame can subtract what leaves it.
    pub subtracts: bool,
    pub chooses: bool,
    /// The call under whose number a group keeps this one's `DISTINCT` members. Without
    /// retractions, calls that differ only in their function or filter share a set.
    pub set: usize,
    args: Vec<usize>,
    filter: Option<usize>,
}

/// One for each call.
#[derive(Clone, Serialize, Deserialize)]
pub struct Accumulators(pub Box<[Accumulator]>);

impl HeapSize for Accumulators {
    #[inline]
    fn heap_size(&self) -> usize {
        size_of_val(&*self.0) + self.0.iter().map(HeapSize::heap_size).sum::<usize>()
    }

    #[inline]
    fn prefetch_heap(&self) {
        prefetch(&*self.0);
    }
}

impl Calls {
    pub fn new(calls: &[AggregateCall], input: &[SqlType], retracting: bool) -> Self {
        let compile = |(index, call): (usize, &AggregateCall)| {
            // A set has one order of arrival, which suits only calls that need none.
            let is_unordered = |call| {
                !Aggregate::new(call, |column: &usize| input[*column].clone()).depends_on_order()
            };
            let shares = |first: &usize| {
                let same = calls[*first].args == call.args
                    && is_unordered(&calls[*first])
                    && is_unordered(call);
                same && !retracting && index - first < 64
            };
            let set = (0..index).find(shares).unwrap_or(index);
            let aggregate = Aggregate::new(call, |column| input[*column].clone());
            let chooses = aggregate.chooses();
            let distinct = call.distinct && !chooses;
            let subtracts = distinct || aggregate.is_invertible();
            Call {
                aggregate,
                distinct,
                subtracts,
                chooses,
                set,
                args: call.args.clone(),
                filter: call.filter,
            }
        };
        Self { calls: calls.iter().enumerate().map(compile).collect(), retracting }
    }

    pub fn len(&self) -> usize {
        self.calls.len()
    }

    #[inline]
    pub fn empty(&self) -> Accumulators {
        Accumulators(self.calls.iter().map(|call| call.aggregate.empty()).collect())
    }

    pub fn arguments<'a>(&'a self, batch: &'a Changes) -> Arguments<'a> {
        let read = |column: &usize| ColumnReader::new(batch.column(*column));
        let inputs = self.calls.iter().map(|call| CallInput {
            call,
            args: call.args.iter().map(read).collect(),
            filter: call.filter.as_ref().map(read),
            skips_nulls: !call.aggregate.keeps_nulls()
                && call.args.iter().any(|column| batch.column(*column).logical_null_count() > 0),
            needs_value: call.aggregate.function != AggregateFunction::Count,
        });
        let (inputs, mut scratch) = (inputs.collect::<Vec<_>>(), vec![]);
        let mut sets = vec![vec![]; inputs.len()];
        for input in inputs.iter().filter(|input| input.call.distinct) {
            if sets[input.call.set].is_empty() {
                sets[input.call.set] =
                    (0..batch.len()).map(|row| input.member(row, &mut scratch)).collect();
            }
        }
        Arguments { inputs, has_sets: sets.iter().any(|set| !set.is_empty()), sets }
    }

    /// Adds the value that a `DISTINCT` member stands for to its call, or takes it back.
    #[inline]
    pub fn add_member(&self, totals: &mut Accumulators, member: &[u8], weight: i64) {
        let index = call_of(member);
        let aggregate = &self.calls[index].aggregate;
        let value = match aggregate.function {
            AggregateFunction::Count => Value::Null,
            _ => decode_value(&mut &member[2..], &aggregate.argument),
        };
        aggregate.add(&mut totals.0[index], value, weight);
    }
}

/// A `DISTINCT` member is the number of a call, then the encoded arguments.
pub fn call_of(member: &[u8]) -> usize {
    u16::from_le_bytes([member[0], member[1]]).into()
}

pub fn with_call(member: &Blob, call: usize) -> Blob {
    if call_of(member) == call {
        member.clone()
    } else {
        [&(call as u16).to_le_bytes(), &member[2..]].concat()[..].into()
    }
}

pub struct Arguments<'a> {
    pub inputs: Vec<CallInput<'a>>,
    /// Each row's member, under the number of each call that has a `DISTINCT` set.
    pub sets: Vec<Vec<Blob>>,
    pub has_sets: bool,
}

pub struct CallInput<'a> {
    pub call: &'a Call,
    args: Vec<ColumnReader<'a>>,
    filter: Option<ColumnReader<'a>>,
    skips_nulls: bool,
    needs_value: bool,
}

impl CallInput<'_> {
    #[inline(always)]
    pub fn counts(&self, row: usize) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.is_true(row))
            && !(self.skips_nulls && self.args.iter().any(|arg| arg.is_null(row)))
    }

    #[inline(always)]
    pub fn value(&self, row: usize) -> Value {
        if self.needs_value { self.args[0].get(row) } else { Value::Null }
    }

    #[inline]
    fn member(&self, row: usize, scratch: &mut Vec<u8>) -> Blob {
        scratch.clear();
        scratch.extend_from_slice(&(self.call.set as u16).to_le_bytes());
        self.args.iter().for_each(|arg| encode_cell(arg, row, scratch));
        Blob::from(&scratch[..])
    }
}
