//! Taking checkpoints, and starting from one.

mod coordinator;
mod publisher;
mod restore;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use coordinator::Coordinator;
pub use publisher::Publisher;
pub use restore::{Restore, StateFit, connector_names};
use weir_state::TableChanges;
use weir_state::checkpoint::{OperatorCheckpoint, OwnedFolder, SourceCheckpoint};

pub struct Checkpointing {
    pub folder: Arc<OwnedFolder>,
    pub interval: Duration,
    /// From the end of one checkpoint to the start of the next.
    pub min_pause: Duration,
    /// What every manifest says of the script's earlier jobs.
    pub finished_jobs: BTreeMap<usize, String>,
}

/// One worker's part of a checkpoint, or all parts together.
#[derive(Default)]
pub struct Snapshot {
    pub sources: BTreeMap<String, SourceCheckpoint>,
    pub operators: BTreeMap<String, OperatorCheckpoint>,
    pub changes: Vec<TableChanges>,
}

impl Snapshot {
    fn merged(mut self, other: Self) -> Self {
        for (name, part) in other.sources {
            let source = self.sources.entry(name).or_default();
            source.positions.extend(part.positions);
            source.split_watermarks.extend(part.split_watermarks);
            source.watermark = source.watermark.or(part.watermark);
        }
        for (name, part) in other.operators {
            self.operators
                .entry(name)
                .and_modify(|operator| operator.entries += part.entries)
                .or_insert(part);
        }
        self.changes.extend(other.changes);
        self
    }
}
