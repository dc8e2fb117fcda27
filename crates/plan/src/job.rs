//! The finished plan, as the runtime takes it.

use std::time::Duration;

use weir_core::Field;
use weir_expr::Context;

use crate::Op;

/// An index into [`JobPlan::nodes`].
pub type NodeId = usize;

#[derive(Clone)]
pub struct JobPlan {
    /// Inputs come before the nodes that read them. A node may have many readers.
    pub nodes: Vec<Node>,
    pub context: Context,
    /// Batch runtime mode: watermarks stay put until the input ends, so no row is late.
    pub batch: bool,
}

/// Between nodes a changelog is insert-only or fully retracting: each `-U` and `-D` carries the
/// row that it removes. Upserts exist only ahead of [`Op::Normalize`] and behind [`Op::Upsert`].
#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Vec<NodeId>,
    pub fields: Vec<Field>,
    /// Whether the output may hold anything but inserts.
    pub updating: bool,
    /// Names the node's state in checkpoints, and is unique in the job. It follows from what the
    /// node computes and from the layout of its state, not from its place in the plan.
    pub state_id: String,
    /// For each input, how long its state lives after its last change.
    pub state_ttl: Vec<Option<Duration>>,
}

impl JobPlan {
    pub fn is_bounded(&self) -> bool {
        self.nodes.iter().all(|node| match &node.op {
            Op::Scan(scan) => scan.source.is_bounded(),
            _ => true,
        })
    }
}
