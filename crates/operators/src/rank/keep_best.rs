use weir_core::{Changes, Result, Value};
use weir_plan::Rank;
use weir_state::{Blob, Single, Store};

use crate::keyed::Keyed;
use crate::row::{RowBuilder, RowEncoder, SortKeyEncoder};
use crate::{Operator, Setup, Step};

/// Top-1 of insert-only input. It emits every winner, not only a step's last, because a temporal
/// join takes them as the versions of a row.
///
/// State: each key's winner, until its TTL expires.
pub struct KeepBest {
    plan: Rank,
    /// The sort key and the row.
    winners: Keyed<Single<(Blob, Blob)>>,
    out: RowBuilder,
}

impl KeepBest {
    pub fn new(plan: &Rank, setup: &Setup<'_>) -> Result<Self> {
        let winners = Keyed::new("winners", &plan.partition, setup)?;
        Ok(Self { plan: plan.clone(), winners, out: RowBuilder::new(&setup.output) })
    }
}

impl Operator for KeepBest {
    fn key(&self, _: usize) -> Vec<usize> {
        self.plan.partition.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        let (sort_keys, rows) =
            (SortKeyEncoder::new(&batch, &self.plan.order), RowEncoder::new(&batch));
        let (mut sort_key, mut bytes) = (vec![], vec![]);
        let place = &[Value::Int(1)][..usize::from(self.plan.emit_place)];
        for (row, slot) in self.winners.fetch_rows(&batch)?.into_iter().enumerate() {
            let sort_key = sort_keys.encode(row, &mut sort_key);
            let wins = self.winners.get(slot).get().is_none_or(|(best, _)| {
                if self.plan.latest_wins { *sort_key <= **best } else { *sort_key < **best }
            });
            if wins {
                let bytes = rows.encode(row, &mut bytes);
                let before =
                    self.winners.renew(slot, step.now)?.1.set((sort_key.into(), bytes.into()));
                let change = (before.as_ref().map(|(_, row)| &**row), Some(bytes));
                self.out.emit_change(change, step, |out, row| out.encoded(row).values(place))?;
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        self.out.flush(step)?;
        self.winners.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        self.winners.stores()
    }
}
