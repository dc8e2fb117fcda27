//! Runs a plan on timely workers.
//!
//! The timestamp is a step number. A step carries whatever the sources had ready, and every
//! stateful operator takes it whole and in order, so the end of any step is a consistent cut at
//! which a checkpoint can be taken.

mod board;
mod checkpoint;
mod control;
mod dataflow;
mod driver;
mod huge_pages;
mod job;
mod message;
mod rejected;
mod sink;
mod source;
mod stage;
mod worker;

pub use checkpoint::{Checkpointing, Restore, StateFit, connector_names};
pub use control::{Control, Status};
pub use huge_pages::allow_huge_pages;
pub use job::{Ending, Settings, run};
pub use weir_state::KEY_GROUPS as MAX_WORKERS;
