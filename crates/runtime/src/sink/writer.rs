//! The thread that drains an outbox into a connector's writer.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use weir_core::connector::{StagedWriter, Transaction, TransactionalWriter, Writer, WriterContext};
use weir_core::{Diagnostic, Result};
use weir_plan::Write;

use super::outbox::{Outbox, Task};
use crate::board::Board;

/// Transactions lost in a row before the job gives up.
const ATTEMPTS: usize = 10;

/// Opens the writer and settles what earlier runs left, before any new parcel is numbered.
/// The receiver disconnects when the thread has dropped the writer.
pub fn start_writer(
    write: &Write,
    context: WriterContext,
    outbox: Arc<Outbox>,
    board: Arc<Board>,
) -> Result<Receiver<()>> {
    let table = write.table.span.clone();
    let mut writer = write.sink.open(context).map_err(|error| error.at(table.clone()))?;
    if let Writer::Transactional(writer) = &mut writer {
        let known = outbox.undelivered().first;
        outbox.resend_from(writer.recover(known).map_err(|error| error.at(table.clone()))?);
    }
    let (alive, ended) = mpsc::channel();
    let drain = move || {
        let _alive = alive;
        board.guard(|| {
            match writer {
                Writer::Staged(writer) => drain_staged(writer, &outbox),
                Writer::Transactional(writer) => drain_transactional(writer, &outbox),
            }
            .map_err(|error| error.at(table))
        });
    };
    std::thread::Builder::new()
        .name("weir-sink".into())
        .spawn(drain)
        .map_err(crate::job::cannot_spawn)?;
    Ok(ended)
}

fn drain_staged(mut writer: Box<dyn StagedWriter>, outbox: &Outbox) -> Result<()> {
    while let Some(task) = outbox.next_task() {
        match task {
            Task::Write(parcel) => {
                writer.write(&parcel)?;
                outbox.wrote(&parcel);
            }
            Task::Prepare(barrier) => {
                barrier.inspect(|barrier| writer.advance(barrier.watermark));
                outbox.prepared(
                    barrier,
                    writer.prepare(barrier.is_some_and(|barrier| barrier.is_last))?,
                );
            }
            Task::CommitPrepared(step, prepared) => {
                writer.commit(&prepared)?;
                outbox.committed(step);
            }
            Task::CommitTransaction(_) => return Err(mismatched()),
        }
    }
    Ok(())
}

fn drain_transactional(mut writer: Box<dyn TransactionalWriter>, outbox: &Outbox) -> Result<()> {
    let (mut is_open, mut losses) = (false, 0);
    while let Some(task) = outbox.next_task() {
        match task {
            Task::Write(parcel) if writer.write(&parcel)? == Transaction::Intact => {
                is_open = true;
                outbox.wrote(&parcel);
            }
            Task::CommitTransaction(barrier)
                if !is_open || writer.commit(barrier.parcels)? == Transaction::Intact =>
            {
                (is_open, losses) = (false, 0);
                outbox.committed(barrier.step);
            }
            Task::Write(_) | Task::CommitTransaction(_) => {
                (is_open, losses) = (false, losses + 1);
                let known = outbox
                    .resend_point()
                    .filter(|_| losses < ATTEMPTS)
                    .ok_or_else(|| lost(losses))?;
                log::warn!("a transaction was lost, so its rows are being sent again");
                outbox.resend_from(writer.recover(known)?);
            }
            Task::Prepare(_) | Task::CommitPrepared(..) => return Err(mismatched()),
        }
    }
    Ok(())
}

fn lost(losses: usize) -> Diagnostic {
    if losses < ATTEMPTS {
        return Diagnostic::new(
            "the sink's transaction was lost, and no checkpoint holds its rows",
        )
        .hint(
            "Set `execution.checkpointing.interval`, so that output is committed as the job goes.",
        );
    }
    Diagnostic::new(format!("the sink lost {losses} transactions in a row")).hint(
        "Check that its transaction timeout is longer than `execution.checkpointing.interval`. \
         The job resumes from its last checkpoint.",
    )
}

fn mismatched() -> Diagnostic {
    Diagnostic::internal("a sink's writer is not of the kind that the sink declared")
}
