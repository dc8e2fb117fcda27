//! Top-N, deduplication and `LIMIT`.

mod keep_best;
mod keep_first;
mod ordered_rows;
mod top_n;

pub use ordered_rows::OrderedRows;
use serde::{Deserialize, Serialize};
use weir_core::Result;
use weir_plan::{Rank, RankFunction};

use crate::{Operator, Setup};

pub fn operator(plan: &Rank, setup: &Setup<'_>) -> Result<Box<dyn Operator>> {
    let is_simple = !setup.inputs[0].updating
        && plan.window.is_none()
        && plan.function == RankFunction::RowNumber;
    Ok(if is_simple && plan.order.is_empty() && !plan.latest_wins {
        Box::new(keep_first::KeepFirst::new(plan, setup)?)
    } else if is_simple && (plan.first, plan.last) == (1, 1) {
        Box::new(keep_best::KeepBest::new(plan, setup)?)
    } else {
        Box::new(top_n::TopN::new(plan, setup)?)
    })
}

/// A row's place by each way of counting, while going through rows in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Places {
    number: u64,
    rank: u64,
    dense_rank: u64,
}

impl Places {
    #[inline]
    pub fn next(&mut self, ties_with_previous: bool) {
        self.number += 1;
        if !ties_with_previous || self.number == 1 {
            (self.rank, self.dense_rank) = (self.number, self.dense_rank + 1);
        }
    }

    #[inline]
    pub fn get(&self, function: RankFunction) -> u64 {
        match function {
            RankFunction::RowNumber => self.number,
            RankFunction::Rank => self.rank,
            RankFunction::DenseRank => self.dense_rank,
        }
    }
}
