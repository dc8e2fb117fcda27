use bytes::Bytes;

use super::{ChangelogMode, MetadataColumn};
use crate::{Changes, Result};

/// Every worker encodes its rows into parcels. The parcels wait, in order, in a checkpointed
/// outbox, which a writer drains on a thread of its own and may block on.
pub trait Sink: Send + Sync {
    /// What is written, without secrets. See [`Source::identity`](super::Source::identity).
    fn identity(&self) -> String;

    /// The changelog that the encoder must be given, if the query updates.
    fn accepts(&self) -> ChangelogMode;

    fn metadata(&self) -> Vec<MetadataColumn>;

    /// Whether [`Self::open`] gives a [`Writer::Transactional`].
    fn is_transactional(&self) -> bool {
        false
    }

    /// Batches hold the table's columns, then these metadata keys in their declared types.
    fn encoder(&self, metadata: &[String]) -> Result<Box<dyn SinkEncoder>>;

    fn open(&self, context: WriterContext) -> Result<Writer>;
}

pub trait SinkEncoder {
    /// The rows as a parcel, or no bytes if there is nothing to write. Checkpoints hold parcels,
    /// so their layout is part of the stored format.
    fn encode(&mut self, changes: &Changes) -> Result<Bytes>;
}

pub struct WriterContext {
    /// Letters, digits and dashes. Differs between jobs and between a job's sinks, and stays
    /// the same across restarts, also with `--fresh`.
    pub sink_id: String,
    /// Names this sequence of parcels. It survives a resume, and changes when the job starts over.
    pub run_id: String,
    /// Grows with every restart.
    pub generation: u64,
    /// Set when resuming: what [`StagedWriter::prepare`] gave for the checkpoint, or no bytes.
    pub restored: Option<Vec<u8>>,
}

pub enum Writer {
    Staged(Box<dyn StagedWriter>),
    Transactional(Box<dyn TransactionalWriter>),
}

/// A writer that can make output survive a crash by itself. Opening it commits what is restored,
/// and discards what an earlier run staged after that.
pub trait StagedWriter: Send {
    fn write(&mut self, parcel: &Bytes) -> Result<()>;

    /// Called before `prepare`, with a watermark that the parcels so far have reached:
    /// `i64::MAX` once the input has ended.
    fn advance(&mut self, _watermark: i64) {}

    /// Makes every parcel so far durable, and describes all that is staged and not yet
    /// committed. `last` says that this run writes nothing more.
    fn prepare(&mut self, last: bool) -> Result<Vec<u8>>;

    /// Shows readers what `prepared` describes. Committing twice is harmless.
    fn commit(&mut self, prepared: &[u8]) -> Result<()>;
}

/// A writer whose open transaction dies with it. The outbox keeps each parcel until it is
/// committed, and asks the other system how many are.
pub trait TransactionalWriter: Send {
    /// Fences earlier writers, aborts any open transaction, and gives the number of this run's
    /// parcels that are committed, which must be at least `known`. Called first, and again after
    /// [`Transaction::Lost`].
    fn recover(&mut self, known: u64) -> Result<u64>;

    /// Adds the parcel to the open transaction, beginning one if need be.
    fn write(&mut self, parcel: &Bytes) -> Result<Transaction>;

    /// Commits the open transaction together with the new count of committed parcels.
    fn commit(&mut self, parcels: u64) -> Result<Transaction>;
}

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transaction {
    Intact,
    /// It timed out or its fate is unknown, and recovering may help.
    Lost,
}
