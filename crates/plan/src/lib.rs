//! The relational plan, its rewrites, and changelog and key inference.

mod job;
mod op;

pub use job::{JobPlan, Node, NodeId};
pub use op::*;
