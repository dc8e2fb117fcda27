//! Decoding chunks, computing a table's columns, and reading the time off its rows.

use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::buffer::NullBuffer;
use weir_core::connector::{ChunkDecoder, SplitName};
use weir_core::{Changes, ColumnReader, Diagnostic, Result};
use weir_expr::Evaluator;
use weir_plan::Scan;

use crate::message::{Body, Message, SplitNews, Tag};
use crate::worker::Local;

pub struct Decoder {
    scan: Scan,
    local: Rc<Local>,
    chunks: Option<Box<dyn ChunkDecoder>>,
    /// The columns, then any event time and watermark.
    columns: Evaluator,
}

impl Decoder {
    pub fn new(scan: &Scan, local: &Rc<Local>) -> Result<Self> {
        let times =
            scan.watermark.iter().flat_map(|watermark| [&watermark.event_time, &watermark.expr]);
        let exprs: Vec<_> = scan.columns.iter().chain(times).cloned().collect();
        Ok(Self {
            scan: scan.clone(),
            local: local.clone(),
            chunks: scan.source.chunk_decoder(&scan.request)?,
            columns: Evaluator::new(&exprs, &local.job.plan.context)?,
        })
    }

    pub fn takes_chunks(&self) -> bool {
        self.chunks.is_some()
    }

    pub fn decode(&mut self, message: Message, out: &mut Vec<Message>) -> Result<()> {
        match (message.body, &mut self.chunks) {
            (Body::ReadRows(rows, runs), _) => self.compute(message.tag, rows.0, runs, out),
            (Body::Chunk(split, bytes), Some(chunks)) => {
                let decoded = chunks.decode(&split, bytes)?;
                self.local.job.rejected.undecodable(decoded.rejected)?;
                let runs = vec![(split, decoded.changes.len())];
                self.compute(message.tag, decoded.changes, runs, out)
            }
            (Body::Splits(news), _) => {
                self.announce(message.tag, news, out);
                Ok(())
            }
            _ => Err(Diagnostic::internal("a source without a decoder gave a chunk")),
        }
    }

    fn compute(
        &mut self,
        tag: Tag,
        read: Changes,
        runs: Vec<(SplitName, usize)>,
        out: &mut Vec<Message>,
    ) -> Result<()> {
        if read.is_empty() {
            return Ok(());
        }
        self.local.job.board.gauges.rows_read.fetch_add(read.len() as u64, Relaxed);
        let mut columns =
            self.columns.evaluate(&read).map_err(|error| match self.columns.failed_row() {
                Some(row) => error.detail(format!("The row is from {}.", split_of(&runs, row))),
                None => error,
            })?;
        if let [event_times, watermarks] = &columns.split_off(self.scan.columns.len())[..] {
            // A deletion may carry nothing but its key.
            let lacks_time = |nulls: NullBuffer| {
                (0..read.len()).find(|row| nulls.is_null(*row) && read.kind(*row).adds())
            };
            if let Some(row) = event_times.logical_nulls().and_then(lacks_time) {
                return Err(self.without_time(&read, row, split_of(&runs, row)));
            }
            let (watermarks, mut start) = (ColumnReader::new(watermarks), 0);
            let news = runs.into_iter().filter_map(|(split, rows)| {
                let rows = start..start + rows;
                start = rows.end;
                let highest = rows
                    .filter(|row| !watermarks.is_null(*row))
                    .map(|row| watermarks.int(row))
                    .max()?;
                // A row exactly at the declared watermark is within its bound, so that time is
                // not complete yet.
                Some(SplitNews::Advanced(split, highest.saturating_sub(1)))
            });
            self.announce(tag, news.collect(), out);
        }
        out.push(Message::rows(tag, read.with_columns(columns)));
        Ok(())
    }

    fn announce(&self, tag: Tag, news: Vec<SplitNews>, out: &mut Vec<Message>) {
        out.extend(
            Message::new(tag, Body::Splits(news)).copies_for_all(self.local.job.board.workers()),
        );
    }

    fn without_time(&self, read: &Changes, row: usize, split: &str) -> Diagnostic {
        let names = self.scan.request.columns.iter().map(|field| field.name.as_str());
        let names = names.chain(self.scan.request.metadata.iter().map(String::as_str));
        Diagnostic::new(format!("{split}: a row of table `{}` has NULL as its event time", self.scan.table.name))
            .at(self.scan.watermark.as_ref().and_then(|watermark| watermark.event_time.span.clone()))
            .at(self.scan.table.span.clone())
            .detail(format!("The row is {}.", crate::rejected::row_as_json(names, read, row)))
            .hint("The column of a WATERMARK must not be NULL. Compute it with COALESCE, or mend the input.")
    }
}

fn split_of(runs: &[(SplitName, usize)], mut row: usize) -> &str {
    let run = runs.iter().find(|(_, rows)| row.checked_sub(*rows).map(|rest| row = rest).is_none());
    run.map_or("the input", |(split, _)| split)
}
