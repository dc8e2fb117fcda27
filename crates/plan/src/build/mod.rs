//! Makes operators, choosing the streaming form that their inputs allow.

mod aggregate;
mod correlation;
mod filter;
mod join;
mod rank;
mod sets;

use std::time::Duration;

use weir_core::Result;
use weir_expr::{Context, Expr};

pub use self::aggregate::{Aggregation, Grouping};
pub use self::correlation::Pairs;
pub use self::sets::SetOperation;
use crate::{JobPlan, Op, Rel, lower, rewrite};

/// The time to live that a hint gives the state of each input. Zero is for ever.
pub type Ttl = [Option<Duration>; 2];

/// The settings that one job is planned under.
pub struct Builder {
    pub context: Context,
    pub batch: bool,
    pub state_ttl: Duration,
    pub early_fire: Option<Duration>,
    /// Whether a changelog table may deliver a change twice.
    pub repeated_changes: bool,
}

impl Builder {
    /// One row without columns, over which constants are selected.
    pub fn single_row() -> Rel {
        Rel::new(Op::Values(vec![vec![]]), vec![], &[])
    }

    /// Rows of expressions without columns, which already have the same types.
    pub fn values(&self, rows: Vec<Vec<Expr>>) -> Result<Rel> {
        let constants = |row: &Vec<Expr>| -> Option<Vec<_>> {
            row.iter().map(|expr| expr.constant(&self.context).ok().flatten()).collect()
        };
        if let Some(values) = rows.iter().map(constants).collect() {
            let nullable = |column: usize| rows.iter().any(|row| row[column].ty.nullable);
            let types = rows[0].iter().enumerate().map(|(n, e)| e.ty.with_nullable(nullable(n)));
            return Ok(Rel::values(values, types.collect()));
        }
        let one = Self::single_row();
        Ok(Self::union_all(rows.into_iter().map(|row| one.project(row, &[])).collect()))
    }

    /// Plans a job whose roots are [`Op::Write`]s.
    pub fn finish(&self, writes: &[Rel]) -> Result<JobPlan> {
        lower::lower(self, &rewrite::rewrite(self, writes)?)
    }

    /// Whether readers see updates. In batch mode none does: results are held until the end.
    pub fn updates(&self, rel: &Rel) -> bool {
        rel.updating && !self.batch
    }

    pub fn call(&self, name: &str, args: impl Into<Vec<Expr>>) -> Result<Expr> {
        weir_expr::call(name, args.into(), &self.context)
    }
}
