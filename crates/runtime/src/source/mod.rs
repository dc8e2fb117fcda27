//! From a connector's readers to a stream of rows and marks.
//!
//! Readers feed each step. Their chunks are dealt to all workers for decoding, and what the rows
//! say about time goes to every worker's copy of the source's watermark.

mod decode;
mod feed;
mod values;
mod watermark;

use std::rc::Rc;

pub use feed::Feed;
use timely::dataflow::Scope;
use timely::dataflow::operators::vec::Filter;
use timely::dataflow::operators::{Concat, Input};
use weir_core::Result;
use weir_plan::NodeId;

use self::decode::Decoder;
use self::watermark::SourceWatermark;
use crate::message::{Body, Message};
use crate::stage::{Stream, each_message, each_step, exchange};
use crate::worker::Local;

pub fn build<'scope>(
    scope: Scope<'scope, u64>,
    node: NodeId,
    local: &Rc<Local>,
) -> Result<(Feed, Stream<'scope>)> {
    let scan = values::as_scan(&local.job.plan.nodes[node])?;
    let scan =
        weir_plan::Scan { watermark: scan.watermark.filter(|_| !local.job.plan.batch), ..scan };
    let (inlet, read) = scope.new_input();
    let feed = Feed::open(&scan, node, inlet, local)?;

    let mut decoder = Decoder::new(&scan, local)?;
    let read = if decoder.takes_chunks() { exchange(read) } else { read };
    let decoded =
        each_message(read, &local.job.board, move |_, message, out| decoder.decode(message, out));
    let is_news = |message: &Message| matches!(message.body, Body::Splits(_));
    let mut watermark = SourceWatermark::new(&scan, node, local);
    let marks = each_step(
        vec![decoded.clone().filter(is_news)],
        &local.job.board,
        move |step, news, out| {
            out.extend(watermark.run_step(step, news.concat()));
            Ok(())
        },
    );
    Ok((feed, decoded.filter(move |message| !is_news(message)).concat(marks)))
}
