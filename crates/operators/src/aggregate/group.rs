//! The aggregates of one group of rows.

use weir_core::{Result, Value};
use weir_expr::aggregate::AggregateFunction::{FirstValue, LastValue, Max, Min};
use weir_expr::aggregate::{Accumulator, Aggregate};
use weir_state::{Blob, Boxed, Hashed, Part, Single, Sorted, key_state};

use super::calls::{call_of, with_call};
use super::{Accumulators, Arguments, Calls, Slice};

key_state! {
    pub struct Group {
        /// With the number of rows.
        totals: Single<(i64, Accumulators)>,
        details: Boxed<Details>,
    }
}

key_state! {
    struct Details {
        /// For each `DISTINCT` member, how often it occurs, or without retractions a bit for each
        /// call that has it. Then its place in the order of arrival.
        members: Hashed<Blob, (i64, u32)>,
        /// Under retraction, all the values that a call chooses from: its number, a value, and
        /// when that arrived.
        by_value: Sorted<(u16, Value, u64), ()>,
        by_arrival: Sorted<(u16, u64), Value>,
    }
}

impl Group {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.totals.get().is_none()
    }

    /// Makes a group of no rows have results.
    pub fn open(&mut self, calls: &Calls) {
        self.totals.get_or_insert_with(|| (0, calls.empty()));
    }

    /// Adds the row or takes it back. False if the group has no row to take back.
    #[inline]
    pub fn apply(
        &mut self,
        calls: &Calls,
        arguments: &Arguments<'_>,
        row: usize,
        adds: bool,
    ) -> bool {
        if !adds && self.is_empty() {
            return false;
        }
        let weight = if adds { 1 } else { -1 };
        let (rows, totals) = self.totals.get_or_insert_with(|| (0, calls.empty()));
        *rows += weight;
        if *rows <= 0 {
            self.clear();
            return true;
        }
        for (index, (input, total)) in arguments.inputs.iter().zip(&mut totals.0).enumerate() {
            let call = input.call;
            if !input.counts(row) {
                continue;
            } else if call.distinct {
                let member = &arguments.sets[call.set][row];
                if !self.details.open().count_member(calls, index, member, weight) {
                    continue;
                }
            } else if call.chooses && calls.retracting {
                *total = self.details.open().choose(index, &call.aggregate, input.value(row), adds);
                continue;
            }
            call.aggregate.add(total, input.value(row), weight);
        }
        true
    }

    /// Starts loading what the rows a little after `row` will need of their `DISTINCT` sets.
    #[inline]
    pub fn prefetch_members<'a>(
        arguments: &Arguments<'_>,
        row: usize,
        group_of: impl Fn(usize) -> Option<&'a Self>,
    ) {
        if !arguments.has_sets {
            return;
        }
        for (depth, row) in [(0, row + 8), (1, row + 4)] {
            if let Some(details) = group_of(row).and_then(|group| group.details.get()) {
                let members = arguments.sets.iter().filter_map(|set| set.get(row));
                members.for_each(|member| details.members.prefetch_entry(member, depth));
            }
        }
    }

    /// Appends each call's result. False, and nothing appended, if the group is empty.
    #[inline]
    pub fn results(&self, calls: &Calls, out: &mut Vec<Value>) -> Result<bool> {
        let Some((_, totals)) = self.totals.get() else { return Ok(false) };
        for (call, total) in calls.calls.iter().zip(&totals.0) {
            out.push(call.aggregate.result(total)?);
        }
        Ok(true)
    }

    /// Empties the group into a slice of a sliding frame.
    pub fn take_slice(&mut self, calls: &Calls) -> Option<Slice> {
        let (_, totals) = self.totals.take()?;
        let members = self.members(calls).into_iter().map(|(member, _)| member).collect();
        self.clear();
        Some(Slice { totals, members })
    }

    /// Empties the group, giving all it held.
    pub fn take(&mut self, calls: &Calls) -> Option<Contents> {
        let (rows, totals) = self.totals.take()?;
        let mut choices = vec![];
        if let Some(details) = self.details.get() {
            details.by_arrival.for_each(|(call, _), value| choices.push((*call, value.clone())));
        }
        let contents = Contents { rows, totals, members: self.members(calls), choices };
        self.clear();
        Some(contents)
    }

    /// Adds the rows of a group that came later.
    pub fn absorb(&mut self, calls: &Calls, later: Contents) {
        let (rows, totals) = self.totals.get_or_insert_with(|| (0, calls.empty()));
        *rows += later.rows;
        for ((call, total), more) in calls.calls.iter().zip(&mut totals.0).zip(&later.totals.0) {
            if !call.distinct {
                call.aggregate.merge(total, more, 1);
            }
        }
        for (member, count) in later.members {
            let index = call_of(&member);
            if self.details.open().count_member(
                calls,
                index,
                &with_call(&member, calls.calls[index].set),
                count,
            ) {
                calls.add_member(totals, &member, 1);
            }
        }
        for (index, value) in later.choices {
            let index = usize::from(index);
            totals.0[index] =
                self.details.open().choose(index, &calls.calls[index].aggregate, value, true);
        }
    }

    fn members(&self, calls: &Calls) -> Vec<(Blob, i64)> {
        let Some(details) = self.details.get() else { return vec![] };
        let mut members = Vec::with_capacity(details.members.len());
        details.members.for_each(|member, (count, place)| {
            if calls.retracting {
                return members.push((*place, member.clone(), *count));
            }
            let bits = (0..64 - count.leading_zeros() as usize).filter(|bit| count >> bit & 1 == 1);
            members.extend(bits.map(|bit| (*place, with_call(member, call_of(member) + bit), 1)));
        });
        if calls.calls.iter().any(|call| call.distinct && call.aggregate.depends_on_order()) {
            members.sort_unstable();
        }
        members.into_iter().map(|(_, member, count)| (member, count)).collect()
    }
}

pub struct Contents {
    rows: i64,
    totals: Accumulators,
    members: Vec<(Blob, i64)>,
    choices: Vec<(u16, Value)>,
}

impl Details {
    /// Whether the member thereby joins or leaves the set.
    #[inline]
    fn count_member(&mut self, calls: &Calls, call: usize, member: &Blob, weight: i64) -> bool {
        let place = self.members.len() as u32;
        if !calls.retracting {
            // Looking first keeps a member that comes again out of the next checkpoint.
            let bit = 1 << (call - call_of(member));
            let is_new = self.members.get(member).is_none_or(|(bits, _)| bits & bit == 0);
            if is_new {
                self.members.get_or_insert_with(member, || (0, place)).0 |= bit;
            }
            return is_new;
        }
        let (count, _) = self.members.get_or_insert_with(member, || (0, place));
        *count += weight;
        let count = *count;
        if count <= 0 {
            self.members.remove(member);
        }
        count == weight.max(0)
    }

    /// Adds or removes a value, and chooses anew.
    fn choose(
        &mut self,
        index: usize,
        aggregate: &Aggregate,
        value: Value,
        adds: bool,
    ) -> Accumulator {
        let call = index as u16;
        let arrivals = (call, 0)..(call + 1, 0);
        if adds {
            let arrival =
                self.by_arrival.range(arrivals.clone()).next_back().map_or(0, |((_, n), _)| n + 1);
            self.by_arrival.insert(&(call, arrival), value.clone());
            self.by_value.insert(&(call, value, arrival), ());
        } else {
            let earliest =
                self.by_value.range((call, value.clone(), 0)..=(call, value, u64::MAX)).next();
            if let Some(earliest) = earliest.map(|(sub, ())| sub.clone()) {
                self.by_value.remove(&earliest);
                self.by_arrival.remove(&(call, earliest.2));
            }
        }
        let by_value = || self.by_value.range((call, Value::Null, 0)..(call + 1, Value::Null, 0));
        let chosen = match aggregate.function {
            Min => by_value().next().map(|((_, value, _), ())| value),
            Max => by_value().next_back().map(|((_, value, _), ())| value),
            FirstValue => self.by_arrival.range(arrivals).next().map(|(_, value)| value),
            LastValue => self.by_arrival.range(arrivals).next_back().map(|(_, value)| value),
            _ => None,
        };
        Accumulator::Chosen(chosen.cloned().unwrap_or_default())
    }
}
