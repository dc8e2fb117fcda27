use weir_core::{Changes, Result, Value};
use weir_state::{Key, Slot, Store};

use super::{Calls, Group};
use crate::keyed::{Keyed, Touched};
use crate::row::RowBuilder;
use crate::{END, Operator, Setup, Step};

/// `GROUP BY`. Emits each group's net change once in a step.
///
/// State: each group's accumulators, until its last row is taken back or its TTL expires.
pub struct GroupAggregate {
    calls: Calls,
    groups: Keyed<Group>,
    /// With where the group's earlier results lie in `before`, if it had any.
    touched: Touched<Option<usize>>,
    before: Vec<Value>,
    /// This worker holds the only group, which has a result even without rows.
    row_when_empty: bool,
    out: RowBuilder,
}

impl GroupAggregate {
    pub fn new(plan: &weir_plan::Aggregate, setup: &Setup<'_>) -> Result<Self> {
        let input = &setup.inputs[0];
        Ok(Self {
            calls: Calls::new(&plan.calls, &input.types, input.updating),
            groups: Keyed::new("groups", &plan.keys, setup)?,
            touched: Touched::default(),
            before: vec![],
            row_when_empty: plan.row_when_empty
                && plan.keys.is_empty()
                && setup.state.owns(Key::new(&[]).group),
            out: RowBuilder::new(&setup.output),
        })
    }
}

#[inline]
fn note(
    touched: &mut Touched<Option<usize>>,
    before: &mut Vec<Value>,
    calls: &Calls,
    group: &Group,
    slot: Slot,
) -> Result<()> {
    touched.note(slot, || {
        let start = before.len();
        Ok(group.results(calls, before)?.then_some(start))
    })
}

impl Operator for GroupAggregate {
    fn key(&self, _: usize) -> Vec<usize> {
        self.groups.columns.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let arguments = self.calls.arguments(&batch);
        let slots = self.groups.fetch_rows(&batch)?;
        for (row, slot) in slots.iter().copied().enumerate() {
            Group::prefetch_members(&arguments, row, |row| Some(self.groups.get(*slots.get(row)?)));
            let (_, group) = self.groups.renew(slot, step.now)?;
            note(&mut self.touched, &mut self.before, &self.calls, group, slot)?;
            if !group.apply(&self.calls, &arguments, row, batch.kind(row).adds()) {
                step.ignored_retractions += 1;
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        if self.row_when_empty && step.watermark == END {
            let slot = self.groups.fetch(Key::new(&[]))?;
            let group = self.groups.get_mut(slot);
            note(&mut self.touched, &mut self.before, &self.calls, group, slot)?;
            group.open(&self.calls);
        }
        let mut results = vec![];
        for (slot, start) in self.touched.drain() {
            results.clear();
            let before = start.map(|start| &self.before[start..][..self.calls.len()]);
            let after =
                self.groups.get(slot).results(&self.calls, &mut results)?.then_some(&results[..]);
            let key = self.groups.key(slot).bytes;
            self.out.emit_change((before, after), step, |out, results| {
                out.encoded(key).values(results)
            })?;
        }
        self.before.clear();
        self.out.flush(step)?;
        self.groups.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        self.groups.stores()
    }
}
