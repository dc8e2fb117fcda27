//! Keyed state: typed in memory, spilled to disk past a budget, and checkpointed by its changes.
//!
//! An operator declares what it keeps for each key as a [`key_state!`] struct of [`Single`],
//! [`Sorted`] and [`Hashed`] parts, and holds those in a [`Table`]. Timers and rows that wait for
//! a time go in a [`Timeline`]. Nothing else needs to know about disks, crashes or rescaling.

mod backend;
mod blob;
mod change_log;
pub mod checkpoint;
mod index;
mod key;
mod parts;
mod record;
mod slab;
mod spill;
mod table;
mod timeline;

pub use backend::{Backend, Overflow, Store, WorkerState};
pub use blob::Blob;
pub use change_log::TableChanges;
pub use key::{KEY_GROUPS, Key, KeyGroup};
pub use parts::{Boxed, Hashed, Part, Single, Sorted, Stored, unknown_part};
pub use record::RecordWriter;
pub use spill::Spill;
pub use table::{Slot, Table};
pub use timeline::{Due, Timeline};
#[doc(hidden)]
pub use weir_core::Result;
