//! Planning a script without running it.

use weir_core::{Diagnostic, Result};
use weir_runtime::{Restore, StateFit};
use weir_sql::Outcome;

use crate::{Runner, Script};

#[derive(Default)]
pub struct Findings {
    pub statements: usize,
    /// One for each statement that would fail.
    pub errors: Vec<Diagnostic>,
    /// With [`Start::From`](crate::Start::From), what would become of the checkpoint's state.
    pub state: Option<StateFit>,
}

impl Runner {
    /// Plans every statement. It connects to nothing and changes nothing.
    pub fn check(&self, script: &Script) -> Result<Findings> {
        stacker::grow(weir_sql::STACK_BYTES, || {
            let (mut session, mut findings, mut jobs) =
                (self.open_session()?, Findings::default(), vec![]);
            for statement in weir_sql::parse(&script.name, &script.text) {
                findings.statements += 1;
                match statement.and_then(|statement| session.execute(&statement)) {
                    Ok(Outcome::Insert(plan)) => jobs.push(plan),
                    Ok(_) => {}
                    Err(error) => findings.errors.push(error),
                }
            }
            if let Some((folder, manifest)) = self.named_checkpoint()? {
                let restore = manifest.job.map(|checkpoint| Restore { folder, checkpoint });
                findings.state = restore.and_then(|restore| {
                    let plan = jobs.get(restore.checkpoint.job.saturating_sub(1)).or(jobs.last())?;
                    Some(restore.fit(plan))
                });
            }
            Ok(findings)
        })
    }
}
