//! One worker's reader of one source.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use weir_core::connector::{
    NextPoll, Positions, ReadProgress, ReaderContext, SourceEvent, SourceReader, SplitName,
};
use weir_core::{Result, Span};
use weir_plan::{NodeId, Scan};

use crate::checkpoint::Snapshot;
use crate::message::{Body, Message, Rows, SplitNews, Tag};
use crate::worker::Local;

type Inlet = InputHandle<u64, CapacityContainerBuilder<Vec<Message>>>;

pub struct Feed {
    node: NodeId,
    table: Option<Span>,
    local: Rc<Local>,
    reader: Box<dyn SourceReader>,
    inlet: Inlet,
    next_poll: NextPoll,
    polled_at: Instant,
    woken: Arc<AtomicBool>,
    has_watermark: bool,
    idle_timeout: Option<Duration>,
    /// When each split that has nothing more to give becomes idle.
    idle_at: HashMap<SplitName, Instant>,
    /// For the step that is about to open.
    messages: Vec<Message>,
    chunks_dealt: usize,
    checkpoint_positions: Positions,
}

impl Feed {
    pub fn open(scan: &Scan, node: NodeId, inlet: Inlet, local: &Rc<Local>) -> Result<Self> {
        let (woken, thread) = (Arc::new(AtomicBool::new(false)), std::thread::current());
        let flag = woken.clone();
        let context = ReaderContext {
            worker: local.worker,
            workers: local.job.board.workers(),
            request: scan.request.clone(),
            restored: local.job.restored_source(node).map(|source| source.positions.clone()),
            wake: Arc::new(move || {
                if !flag.swap(true, Ordering::AcqRel) {
                    thread.unpark();
                }
            }),
        };
        Ok(Self {
            node,
            table: scan.table.span.clone(),
            local: local.clone(),
            reader: scan.source.open(context).map_err(|error| error.at(scan.table.span.clone()))?,
            inlet,
            next_poll: NextPoll::Now,
            polled_at: Instant::now(),
            woken,
            has_watermark: scan.watermark.is_some(),
            idle_timeout: scan
                .watermark
                .as_ref()
                .and_then(|watermark| watermark.idle_timeout)
                .filter(|t| !t.is_zero()),
            idle_at: HashMap::new(),
            messages: vec![],
            chunks_dealt: 0,
            checkpoint_positions: Positions::new(),
        })
    }

    /// When a poll is next worth while. Only a reader that is behind may be polled before `paced`.
    pub fn due(&self, now: Instant, paced: Instant) -> Option<Instant> {
        let reader_due = match self.next_poll {
            NextPoll::Now => return Some(now),
            NextPoll::Finished => return None,
            _ if self.woken.load(Ordering::Acquire) => Some(now),
            NextPoll::After(wait) => Some(self.polled_at + wait),
            NextPoll::WhenWoken => None,
        };
        reader_due.into_iter().chain(self.idle_at.values().copied()).min().map(|due| due.max(paced))
    }

    /// Whether there is anything for a step.
    pub fn poll(&mut self, quota: usize, now: Instant) -> Result<bool> {
        if self.due(now, now).is_none_or(|due| due > now) {
            return Ok(false);
        }
        self.woken.swap(false, Ordering::AcqRel);
        let mut events = vec![];
        self.next_poll =
            self.reader.poll(quota, &mut events).map_err(|error| error.at(self.table.clone()))?;
        self.polled_at = now;
        events.into_iter().try_for_each(|event| self.take(event, now))?;
        let idle: Vec<_> = self.idle_at.extract_if(|_, at| *at <= now).collect();
        idle.into_iter().for_each(|(split, _)| self.announce(SplitNews::Idle(split)));
        if self.next_poll == NextPoll::Finished {
            self.announce(SplitNews::ReaderFinished);
        }
        Ok(!self.messages.is_empty())
    }

    fn take(&mut self, event: SourceEvent, now: Instant) -> Result<()> {
        match event {
            SourceEvent::Rows { decoded, runs } => {
                runs.iter().for_each(|(split, _)| _ = self.idle_at.remove(split));
                self.local.job.rejected.undecodable(decoded.rejected)?;
                self.push(self.local.worker, Body::ReadRows(Rows(decoded.changes), runs));
            }
            SourceEvent::Chunk { split, bytes } => {
                self.idle_at.remove(&split);
                self.push(
                    (self.local.worker + self.chunks_dealt) % self.local.job.board.workers(),
                    Body::Chunk(split, bytes),
                );
                self.chunks_dealt += 1;
            }
            SourceEvent::CaughtUp(split) => {
                if let Some(timeout) = self.idle_timeout {
                    self.idle_at.entry(split).or_insert(now + timeout);
                }
            }
            _ if !self.has_watermark => {}
            SourceEvent::SplitAdded(split) => self.announce(SplitNews::Added(split)),
            SourceEvent::SplitFinished(split) => {
                self.idle_at.remove(&split);
                self.announce(SplitNews::Finished(split));
            }
        }
        Ok(())
    }

    fn announce(&mut self, news: SplitNews) {
        match self.messages.last_mut() {
            Some(Message { body: Body::Splits(earlier), .. }) => earlier.push(news),
            _ => self.push(self.local.worker, Body::Splits(vec![news])),
        }
    }

    fn push(&mut self, to: usize, body: Body) {
        let tag = Tag { node: self.node, worker: self.local.worker, serial: self.messages.len() };
        self.messages.push(Message { to, tag, body });
    }

    pub fn close_step(&mut self, step: u64) {
        self.inlet.send_batch(&mut self.messages);
        self.messages.clear();
        self.inlet.advance_to(step + 1);
    }

    pub fn snapshot(&mut self, snapshot: &mut Snapshot) {
        self.checkpoint_positions = self.reader.positions();
        let source = snapshot.sources.entry(self.local.job.names[&self.node].clone()).or_default();
        source.positions.clone_from(&self.checkpoint_positions);
    }

    pub fn checkpointed(&mut self) -> Result<()> {
        self.reader.checkpointed(&self.checkpoint_positions)
    }

    pub fn progress(&self) -> ReadProgress {
        self.reader.progress()
    }
}
