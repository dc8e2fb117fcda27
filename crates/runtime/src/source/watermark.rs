//! A source's watermark: the least of its splits that are neither idle nor finished.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use weir_core::connector::SplitName;
use weir_operators::{END, START};
use weir_plan::{NodeId, Scan};

use crate::message::{Body, Mark, Message, SplitNews, Tag};
use crate::worker::Local;

/// Every worker has one and hears the same news in the same order, so all agree.
pub struct SourceWatermark {
    node: NodeId,
    local: Rc<Local>,
    has_watermark: bool,
    may_idle: bool,
    splits: BTreeMap<SplitName, i64>,
    awaited: BTreeSet<(i64, SplitName)>,
    /// Of any split so far. It is the source's when no split is awaited.
    highest: i64,
    unfinished_readers: usize,
    watermark: i64,
    sent: Option<Mark>,
}

impl SourceWatermark {
    pub fn new(scan: &Scan, node: NodeId, local: &Rc<Local>) -> Self {
        let restored = local.job.restored_source(node).cloned().unwrap_or_default();
        let splits: BTreeMap<_, _> =
            restored.split_watermarks.into_iter().map(|(split, at)| (split.into(), at)).collect();
        Self {
            node,
            local: local.clone(),
            has_watermark: scan.watermark.is_some(),
            may_idle: scan
                .watermark
                .as_ref()
                .and_then(|watermark| watermark.idle_timeout)
                .is_some_and(|t| !t.is_zero()),
            highest: splits.values().copied().max().unwrap_or(START),
            splits,
            awaited: BTreeSet::new(),
            unfinished_readers: local.job.board.workers(),
            watermark: restored.watermark.unwrap_or(START),
            sent: None,
        }
    }

    /// Gives the mark if it has changed.
    pub fn run_step(&mut self, step: u64, messages: Vec<Message>) -> Option<Message> {
        for message in messages {
            if let Body::Splits(news) = message.body {
                news.into_iter().for_each(|news| self.hear(news));
            }
        }
        self.watermark =
            self.watermark.max(self.awaited.first().map_or(self.highest, |(least, _)| *least));
        let mark = Mark {
            watermark: if self.unfinished_readers == 0 { END } else { self.watermark.min(END - 1) },
            idle: self.may_idle && self.awaited.is_empty(),
            behind: false,
        };
        let (job, has_changed) = (&self.local.job, self.sent.replace(mark) != Some(mark));
        if self.local.worker == 0 && self.has_watermark {
            if has_changed {
                job.board.gauges.watermarks.lock().insert(self.node, mark.watermark);
            }
            if job.board.is_checkpoint(step) {
                let mut snapshot = self.local.snapshot.borrow_mut();
                let source = snapshot.sources.entry(job.names[&self.node].clone()).or_default();
                source.watermark = Some(self.watermark);
                let started = self.splits.iter().filter(|(_, at)| **at != START);
                source.split_watermarks =
                    started.map(|(split, at)| (split.to_string(), *at)).collect();
            }
        }
        let tag = Tag { node: self.node, worker: self.local.worker, serial: usize::MAX };
        has_changed.then(|| Message::new(tag, Body::Mark(mark)))
    }

    fn hear(&mut self, news: SplitNews) {
        match news {
            SplitNews::Added(split) => self.advance(split, START),
            SplitNews::Advanced(split, watermark) => self.advance(split, watermark),
            SplitNews::Idle(split) => {
                self.awaited.remove(&(self.splits.get(&split).copied().unwrap_or(START), split));
            }
            SplitNews::Finished(split) => {
                self.awaited.remove(&(self.splits.remove(&split).unwrap_or(START), split));
            }
            SplitNews::ReaderFinished => self.unfinished_readers -= 1,
        }
    }

    fn advance(&mut self, split: SplitName, watermark: i64) {
        let own = self.splits.entry(split.clone()).or_insert(START);
        self.awaited.remove(&(*own, split.clone()));
        *own = watermark.max(*own);
        self.awaited.insert((*own, split));
        self.highest = self.highest.max(watermark);
    }
}
