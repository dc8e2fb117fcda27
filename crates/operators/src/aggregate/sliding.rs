//! Aggregates over a frame that slides, at a constant amortised cost for each slice.
//!
//! Calls that can subtract keep a running total. The others use two stacks in one queue: each
//! slice up to `folded_through` holds the aggregate from itself to that position, and the running
//! total holds the rest. When the front stack runs out, all slices are folded into it.

use serde::{Deserialize, Serialize};
use weir_core::{HeapSize, Result, Value};
use weir_expr::aggregate::{Accumulator, Aggregate};
use weir_state::{Blob, Boxed, Hashed, Part, Single, Sorted, key_state};

use super::calls::with_call;
use super::{Accumulators, Arguments, Calls};

/// Rows that enter and leave a frame together: one row, or one pane.
#[derive(Serialize, Deserialize)]
pub struct Slice {
    /// Those of `DISTINCT` calls do not count.
    pub totals: Accumulators,
    pub members: Vec<Blob>,
}

impl HeapSize for Slice {
    fn heap_size(&self) -> usize {
        self.totals.heap_size() + self.members.heap_size()
    }
}

impl Slice {
    #[inline]
    pub fn of_row(arguments: &Arguments<'_>, row: usize) -> Self {
        let mut members = vec![];
        let totals = arguments.inputs.iter().enumerate().map(|(index, input)| {
            let mut total = input.call.aggregate.empty();
            if input.counts(row) {
                match input.call.distinct {
                    true => members.push(with_call(&arguments.sets[input.call.set][row], index)),
                    false => input.call.aggregate.add(&mut total, input.value(row), 1),
                }
            }
            total
        });
        Self { totals: Accumulators(totals.collect()), members }
    }
}

key_state! {
    pub struct Sliding {
        /// With `folded_through`.
        running: Single<(Accumulators, i64)>,
        slices: Sorted<i64, Accumulators>,
        distinct: Boxed<Distinct>,
    }
}

key_state! {
    struct Distinct {
        /// The last position at which each member occurs.
        latest: Hashed<Blob, i64>,
        by_position: Sorted<(i64, u64), Blob>,
    }
}

impl Calls {
    /// Pairs up the accumulators of the calls that are not `DISTINCT`.
    #[inline(always)]
    fn zip(
        &self,
        into: &mut Accumulators,
        from: &Accumulators,
        mut visit: impl FnMut(&Aggregate, bool, &mut Accumulator, &Accumulator),
    ) {
        for ((call, into), from) in self.calls.iter().zip(&mut into.0).zip(&from.0) {
            if !call.distinct {
                visit(&call.aggregate, call.subtracts, into, from);
            }
        }
    }

    #[inline]
    fn merge_all(&self, into: &mut Accumulators, later: &Accumulators) {
        self.zip(into, later, |aggregate, _, into, later| aggregate.merge(into, later, 1));
    }

    /// Merges the calls that subtract, or those that stack.
    #[inline]
    fn merge_some(
        &self,
        subtracting: bool,
        into: &mut Accumulators,
        later: &Accumulators,
        weight: i64,
    ) {
        self.zip(into, later, |aggregate, subtracts, into, later| {
            if subtracts == subtracting {
                aggregate.merge(into, later, weight);
            }
        });
    }
}

impl Sliding {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.running.get().is_none()
    }

    pub fn last_position(&self) -> Option<i64> {
        self.slices.last().map(|(position, _)| *position)
    }

    /// Adds a slice that will leave at `position`, or never. Positions mostly ascend.
    #[inline]
    pub fn add(&mut self, calls: &Calls, position: Option<i64>, slice: Slice) {
        let (totals, folded_through) =
            self.running.get_or_insert_with(|| (calls.empty(), i64::MIN));
        if let Some(Distinct { latest, .. }) = self.distinct.get() {
            slice.members.iter().for_each(|member| latest.prefetch_entry(member, 0));
        }
        for member in slice.members {
            if self.distinct.open().add(&member, position) {
                calls.add_member(totals, &member, 1);
            }
        }
        match position {
            None => calls.merge_all(totals, &slice.totals),
            Some(position) if position > *folded_through => {
                calls.merge_all(totals, &slice.totals);
                let mut new = Some(slice.totals);
                let held =
                    self.slices.get_or_insert_with(&position, || new.take().expect("made once"));
                new.inspect(|new| calls.merge_all(held, new));
            }
            Some(position) => {
                calls.merge_some(true, totals, &slice.totals, 1);
                let mut seed = calls.empty();
                if let Some((_, next)) = self.slices.range(position..=*folded_through).next() {
                    calls.merge_some(false, &mut seed, next, 1);
                }
                calls.merge_some(
                    true,
                    self.slices.get_or_insert_with(&position, || seed),
                    &slice.totals,
                    1,
                );
                for (_, earlier) in self.slices.range_mut(..=position) {
                    calls.merge_some(false, earlier, &slice.totals, 1);
                }
            }
        }
    }

    /// Removes the slices before `start`.
    #[inline]
    pub fn slide_to(&mut self, calls: &Calls, start: i64) {
        if self.slices.first().is_some_and(|(position, _)| *position < start) {
            self.remove_before(calls, start);
        }
    }

    fn remove_before(&mut self, calls: &Calls, start: i64) {
        let Some(last) = self.last_position().filter(|last| *last >= start) else {
            return self.clear();
        };
        let Some((totals, folded_through)) = self.running.get_mut() else { return };
        let mut front_ran_out = false;
        while let Some((position, slice)) = self.slices.pop_first_if(|position| *position < start) {
            calls.merge_some(true, totals, &slice, -1);
            front_ran_out = position > *folded_through;
        }
        if let Some(Distinct { latest, by_position }) = self.distinct.get_mut() {
            while let Some(((position, _), member)) =
                by_position.pop_first_if(|(at, _)| *at < start)
            {
                if latest.get(&member) == Some(&position) {
                    latest.remove(&member);
                    calls.add_member(totals, &member, -1);
                }
            }
        }
        if front_ran_out && calls.calls.iter().any(|call| !call.subtracts) {
            let mut later: Option<&Accumulators> = None;
            for (_, slice) in self.slices.range_mut(..).rev() {
                later.inspect(|later| calls.merge_some(false, slice, later, 1));
                later = Some(slice);
            }
            for (call, total) in
                calls.calls.iter().zip(&mut totals.0).filter(|(call, _)| !call.subtracts)
            {
                *total = call.aggregate.empty();
            }
            *folded_through = last;
        }
    }

    /// Gives each call's result in turn.
    #[inline]
    pub fn results(&self, calls: &Calls, mut give: impl FnMut(usize, Value)) -> Result<()> {
        let running = self.running.get();
        let front =
            self.slices.first().filter(|(at, _)| running.is_some_and(|(_, folded)| *at <= folded));
        for (index, call) in calls.calls.iter().enumerate() {
            let aggregate = &call.aggregate;
            let value = match (running, front) {
                (None, _) => aggregate.result(&aggregate.empty()),
                (Some((totals, _)), Some((_, front))) if !call.subtracts => {
                    aggregate.result_of_both(&front.0[index], &totals.0[index])
                }
                (Some((totals, _)), _) => aggregate.result(&totals.0[index]),
            };
            give(index, value?);
        }
        Ok(())
    }
}

impl Distinct {
    /// Whether the member is new to the frame.
    #[inline]
    fn add(&mut self, member: &Blob, position: Option<i64>) -> bool {
        let latest = self.latest.get_or_insert_with(member, || i64::MIN);
        let before = *latest;
        *latest = before.max(position.unwrap_or(i64::MAX));
        if let Some(position) = position.filter(|position| *position > before) {
            let previous = match self.by_position.last() {
                Some(((last, _), _)) if *last > position => {
                    self.by_position.range(..(position + 1, 0)).next_back()
                }
                last => last,
            };
            let serial = previous.map_or(0, |((_, serial), _)| serial + 1);
            self.by_position.insert(&(position, serial), member.clone());
        }
        before == i64::MIN
    }
}
