//! Matching a checkpoint with a plan.

use std::collections::{BTreeMap, BTreeSet};

use weir_core::Result;
use weir_plan::{JobPlan, Node, NodeId, Op};
use weir_state::checkpoint::{Folder, JobCheckpoint, OwnedFolder, StateFiles, compact};

use crate::sink::Undelivered;

/// A checkpoint to start from. What does not [fit](StateFit) the plan is left behind.
pub struct Restore {
    pub folder: Folder,
    pub checkpoint: JobCheckpoint,
}

/// What becomes of a checkpoint's state under a plan, in words for the user.
#[derive(Debug, Default)]
pub struct StateFit {
    pub kept: Vec<String>,
    pub lost: Vec<String>,
    /// What the plan has and the checkpoint has not, which starts empty or from the beginning.
    pub new: Vec<String>,
    pub has_other_tables: bool,
}

/// The names under which checkpoints hold the plan's sources and sinks.
pub fn connector_names(plan: &JobPlan) -> BTreeMap<NodeId, String> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    let named = plan.nodes.iter().enumerate().filter_map(|(id, node)| {
        let name = match &node.op {
            Op::Scan(scan) => format!("reading {}", scan.source.identity()),
            Op::Values(_) => "reading VALUES".to_owned(),
            Op::Write(write) => format!("writing {}", write.sink.identity()),
            _ => return None,
        };
        let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        Some((id, if count == 1 { name } else { format!("{name} ({count})") }))
    });
    named.collect()
}

impl Restore {
    pub fn fit(&self, plan: &JobPlan) -> StateFit {
        let (checkpoint, mut fit) = (&self.checkpoint, StateFit::default());
        let names: BTreeSet<_> = connector_names(plan).into_values().collect();
        let stored: BTreeSet<_> =
            checkpoint.sources.keys().chain(checkpoint.sinks.keys()).cloned().collect();
        // Until its first step is checkpointed, a job has no positions yet.
        let new = names
            .difference(&stored)
            .filter(|name| !checkpoint.sources.is_empty() || name.starts_with("writing"));
        fit.new.extend(new.cloned());
        fit.kept.extend(names.intersection(&stored).cloned());
        fit.has_other_tables = !fit.new.is_empty() || !stored.is_subset(&names);
        let holds_output = |name: &&String| {
            checkpoint.sinks.get(*name).is_none_or(|sink| !sink.pending.is_empty())
        };
        fit.lost.extend(stored.difference(&names).filter(holds_output).cloned());

        for (id, operator) in
            checkpoint.operators.iter().filter(|(_, operator)| operator.entries > 0)
        {
            let fits = plan.nodes.iter().any(|node| node.state_id == *id);
            let words = format!("{}, {} keys and timers", operator.description, operator.entries);
            if fits { fit.kept.push(words) } else { fit.lost.push(words) }
        }
        let is_new = |node: &Node| {
            weir_operators::is_stateful(&node.op)
                && !checkpoint.operators.contains_key(&node.state_id)
        };
        let new = (0..plan.nodes.len())
            .filter(|id| is_new(&plan.nodes[*id]) && !checkpoint.sources.is_empty());
        fit.new.extend(new.map(|id| plan.describe(id)));
        fit
    }

    pub(crate) fn undelivered(&self, sink: &str) -> Result<Undelivered> {
        let Some(stored) = self.checkpoint.sinks.get(sink) else {
            return Ok(Undelivered::default());
        };
        let (first, mut parcels) = (stored.pending.start, vec![]);
        for (file, _) in &stored.files {
            parcels
                .extend(self.folder.open_data(file)?.parcels(sink, first + parcels.len() as u64)?);
        }
        Ok(Undelivered { prepared: stored.prepared.clone(), first, parcels })
    }

    /// The checkpoint cut down to what fits, with its state in `target` if there is one.
    pub(crate) fn adopt(
        self,
        plan: &JobPlan,
        target: Option<&OwnedFolder>,
    ) -> Result<(Folder, JobCheckpoint)> {
        let Self { folder, mut checkpoint } = self;
        let names: BTreeSet<_> = connector_names(plan).into_values().collect();
        let operators = checkpoint.operators.len();
        checkpoint.sources.retain(|name, _| names.contains(name));
        checkpoint.sinks.retain(|name, _| names.contains(name));
        checkpoint.sinks.values_mut().for_each(|sink| sink.files.clear());
        checkpoint.operators.retain(|id, _| plan.nodes.iter().any(|node| node.state_id == *id));

        // Dropped state must leave the files too, or undoing the edit would bring it back stale.
        let needs_rewriting = |target: &&OwnedFolder| {
            target.path() != folder.path() || checkpoint.operators.len() < operators
        };
        let Some(target) = target.filter(needs_rewriting) else { return Ok((folder, checkpoint)) };
        let is_kept = |table: &str| {
            checkpoint
                .operators
                .keys()
                .any(|id| table.strip_prefix(id).is_some_and(|rest| rest.starts_with('/')))
        };
        let files = StateFiles::open(&folder, &checkpoint.files)?;
        checkpoint.files = vec![compact(&files, true, is_kept, || Ok(()), target.create_data()?)?];
        Ok((Folder::clone(target), checkpoint))
    }
}
