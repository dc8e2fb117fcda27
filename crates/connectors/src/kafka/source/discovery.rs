//! Looks for new partitions on a thread of its own, so that a slow broker never holds up a worker.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use weir_core::{Diagnostic, Result};

use super::Input;
use super::offsets::{Offsets, Point, Resolver};
use crate::kafka::client::{Consumer, Partition};

/// A worker's partitions. Topics start at different workers, so that small ones spread out.
#[derive(Clone, Copy)]
pub struct Share {
    pub worker: usize,
    pub workers: usize,
}

impl Share {
    pub fn has(self, partition: &Partition) -> bool {
        let first: usize = partition.topic.bytes().map(usize::from).sum();
        (first + partition.index as usize) % self.workers == self.worker
    }
}

pub struct Discovery {
    /// New partitions, with their earliest offsets.
    pub found: Receiver<Offsets>,
    /// Dropping it ends the thread.
    _running: Sender<()>,
}

pub struct Search {
    pub input: Arc<Input>,
    pub consumer: Arc<Consumer>,
    pub share: Share,
    pub known: BTreeSet<Partition>,
}

impl Search {
    pub fn start(
        mut self,
        interval: Duration,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> Result<Discovery> {
        let ((report, found), (running, stopped)) = (mpsc::channel(), mpsc::channel());
        let search = move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                match self.new_partitions() {
                    Ok(new) if new.is_empty() => {}
                    Ok(new) => report.send(new).iter().for_each(|()| wake()),
                    Err(error) => {
                        log::debug!("looking for new partitions failed: {}", error.message())
                    }
                }
            }
        };
        std::thread::Builder::new()
            .name("kafka-discovery".into())
            .spawn(search)
            .map_err(Diagnostic::internal)?;
        Ok(Discovery { found, _running: running })
    }

    fn new_partitions(&mut self) -> Result<Offsets> {
        let resolver =
            Resolver { consumer: &self.consumer, properties: &self.input.table.properties };
        let mut new = resolver.partitions(&self.input.table.topics)?;
        new.retain(|partition| self.share.has(partition) && !self.known.contains(partition));
        let offsets = resolver.resolve(&Point::Earliest, &new)?;
        self.known.extend(new);
        Ok(offsets)
    }
}
