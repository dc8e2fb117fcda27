//! One worker's copy of the dataflow, built from the plan.

use std::collections::BTreeSet;
use std::rc::Rc;

use timely::dataflow::operators::{Concatenate, Probe};
use timely::dataflow::{ProbeHandle, Scope};
use weir_core::{Field, Result, SqlType};
use weir_operators::{Built, Input, Operator, START, Setup, Step, Transform};
use weir_plan::{Node, NodeId, Op};
use weir_state::Backend;

use crate::driver::{Driver, Marks, Progress, route};
use crate::message::{Body, Message};
use crate::source::Feed;
use crate::stage::{Stream, each_message, each_step};
use crate::worker::Local;
use crate::{sink, source};

/// A node's output.
#[derive(Clone)]
pub struct Flow<'scope> {
    pub stream: Stream<'scope>,
    /// The nodes whose marks it carries: the nearest sources and stateful operators upstream.
    pub origins: BTreeSet<NodeId>,
}

/// Gives the sources' inlets. `probe` passes a step when every node has.
pub fn build(
    scope: Scope<'_, u64>,
    local: &Rc<Local>,
    state: &Backend,
    probe: &ProbeHandle<u64>,
) -> Result<Vec<Feed>> {
    let plan = &local.job.plan;
    let (mut flows, mut feeds) = (Vec::<Flow<'_>>::new(), vec![]);
    for (id, node) in plan.nodes.iter().enumerate() {
        let mut inputs: Vec<_> = node.inputs.iter().map(|input| flows[*input].clone()).collect();
        let own = |stream| Flow { stream, origins: [id].into() };
        flows.push(match &node.op {
            Op::Scan(_) | Op::Values(_) => {
                let (feed, stream) = source::build(scope, id, local)?;
                feeds.push(feed);
                own(stream)
            }
            Op::Union => Flow {
                origins: inputs.iter().flat_map(|input| input.origins.clone()).collect(),
                stream: scope.concatenate(inputs.into_iter().map(|input| input.stream)),
            },
            Op::Write(write) => {
                own(sink::build(inputs.remove(0), id, write, local)?.probe_with(probe))
            }
            op => {
                let input = |(index, input): (usize, &NodeId)| Input {
                    types: types(&plan.nodes[*input].fields),
                    updating: plan.nodes[*input].updating,
                    ttl: node.state_ttl.get(index).copied().flatten(),
                };
                let setup = Setup {
                    inputs: node.inputs.iter().enumerate().map(input).collect(),
                    output: types(&node.fields),
                    context: &plan.context,
                    batch: plan.batch,
                    state: state.scoped(&node.state_id),
                };
                match weir_operators::build(op, &setup)? {
                    Built::Stateless(transform) => stateless(inputs.remove(0), transform, local),
                    Built::Stateful(operator) => own(stateful(inputs, id, node, operator, local)),
                }
            }
        });
    }
    Ok(feeds)
}

fn types(fields: &[Field]) -> Vec<SqlType> {
    fields.iter().map(|field| field.ty.clone()).collect()
}

fn stateless<'scope>(
    input: Flow<'scope>,
    mut transform: Box<dyn Transform>,
    local: &Local,
) -> Flow<'scope> {
    let (board, mut marks) = (local.job.board.clone(), Marks::new(input.origins.len(), START));
    let stream = each_message(input.stream, &local.job.board, move |number, message, out| {
        match message.body {
            Body::Rows(batch) => {
                let mut step = Step::new(board.time_of(number), marks.combined.watermark, START, 0);
                transform.apply(batch.0, &mut step)?;
                out.extend(step.output.into_iter().map(|batch| Message::rows(message.tag, batch)));
            }
            Body::Mark(mark) => {
                marks.note(message.tag, mark);
                marks.combine();
                out.push(message);
            }
            _ => {}
        }
        Ok(())
    });
    Flow { stream, origins: input.origins }
}

fn stateful<'scope>(
    inputs: Vec<Flow<'scope>>,
    id: NodeId,
    node: &Node,
    operator: Box<dyn Operator>,
    local: &Rc<Local>,
) -> Stream<'scope> {
    let (job, workers) = (&local.job, local.job.board.workers());
    let origins: BTreeSet<_> = inputs.iter().flat_map(|input| &input.origins).collect();
    let restored =
        job.restored.operators.get(&node.state_id).map_or(START, |operator| operator.watermark);
    let marks = Marks::new(origins.len() * workers, restored);
    let routed = inputs.into_iter().enumerate().map(|(index, input)| {
        let key = operator.key(index);
        match workers {
            1 => input.stream,
            _ => each_message(input.stream, &job.board, move |_, message, out| {
                route(message, &key, workers, out)
            }),
        }
    });
    let routed = routed.collect();
    let mut driver = Driver {
        node: id,
        state_id: node.state_id.clone(),
        description: job.plan.describe(id),
        input_fields: node
            .inputs
            .iter()
            .map(|input| job.plan.nodes[*input].fields.clone())
            .collect(),
        operator,
        marks,
        local: local.clone(),
        progress: Progress::default(),
    };
    each_step(routed, &job.board, move |step, inputs, out| driver.run_step(step, inputs, out))
}
