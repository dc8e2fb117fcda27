//! From a stream of rows to a connector's writer, by way of the outbox.

mod outbox;
mod writer;

use std::rc::Rc;

pub use outbox::{Outbox, Undelivered};
use weir_core::Result;
use weir_operators::{END, START};
use weir_plan::{NodeId, Write};
pub use writer::start_writer;

use crate::dataflow::Flow;
use crate::driver::Marks;
use crate::message::{Body, Message};
use crate::stage::{Stream, each_message, each_step};
use crate::worker::Local;

/// The worker that puts a sink's parcels in order.
const COLLECTOR: usize = 0;

/// Gives an empty stream, for seeing how far the sink has come.
pub fn build<'scope>(
    input: Flow<'scope>,
    node: NodeId,
    write: &Write,
    local: &Rc<Local>,
) -> Result<Stream<'scope>> {
    let (board, outbox) = (local.job.board.clone(), local.job.outboxes[&node].clone());
    let (mut encoder, table) = (write.sink.encoder(&write.metadata)?, write.table.span.clone());
    let parcels = each_message(input.stream, &board, move |_, message, out| {
        let body = match message.body {
            Body::Rows(rows) => {
                Body::Parcel(encoder.encode(&rows.0).map_err(|error| error.at(table.clone()))?)
            }
            other => other,
        };
        if !matches!(&body, Body::Parcel(parcel) if parcel.is_empty()) {
            out.push(Message { to: COLLECTOR, tag: message.tag, body });
        }
        Ok(())
    });

    let (mut marks, is_collector) =
        (Marks::new(input.origins.len() * board.workers(), START), local.worker == COLLECTOR);
    Ok(each_step(vec![parcels], &local.job.board, move |step, messages, _| {
        if !is_collector {
            return Ok(());
        }
        let mut parcels = vec![];
        for message in messages.into_iter().flatten() {
            match message.body {
                Body::Parcel(parcel) => parcels.push(parcel),
                Body::Mark(mark) => marks.note(message.tag, mark),
                _ => {}
            }
        }
        outbox.accept(parcels);
        let (before, watermark) = (marks.combined.watermark, marks.combine().watermark);
        if board.is_checkpoint(step) {
            outbox.mark_checkpoint(step, watermark, board.is_last(step));
        }
        if watermark == END && before != END {
            board.tell(|agenda| agenda.ended_sinks += 1);
        }
        Ok(())
    }))
}
