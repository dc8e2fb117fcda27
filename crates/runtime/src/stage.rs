//! The two shapes of timely operator that everything else is built from.
//!
//! Each handles one step and then gives way, so that what follows it finds the rows in the cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::Capability;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;
use timely::progress::operate::FrontierInterest;
use weir_core::Result;

use crate::board::Board;
use crate::message::Message;

pub type Stream<'scope> = timely::dataflow::Stream<'scope, u64, Vec<Message>>;

/// Takes each message to the worker in its `to`.
pub fn exchange(stream: Stream<'_>) -> Stream<'_> {
    if stream.scope().peers() == 1 {
        return stream;
    }
    let mut builder = OperatorBuilder::new("Exchange".into(), stream.scope());
    let mut input = builder.new_input(stream, Exchange::new(|message: &Message| message.to as u64));
    builder.set_notify_for(0, FrontierInterest::Never);
    let (mut output, exchanged) = builder.new_output();
    builder.build(|_| {
        move |_| {
            let mut output = output.activate();
            input.for_each(|capability, messages| output.give(&capability, messages));
        }
    });
    exchanged
}

/// Handles each message as it comes, with the number of its step.
pub fn each_message<'scope>(
    stream: Stream<'scope>,
    board: &Arc<Board>,
    mut handle: impl FnMut(u64, Message, &mut Vec<Message>) -> Result<()> + 'static,
) -> Stream<'scope> {
    let scope = stream.scope();
    let mut builder = OperatorBuilder::new("EachMessage".into(), scope);
    let again = scope.activator_for(builder.operator_info().address);
    let mut input = builder.new_input(stream, Pipeline);
    builder.set_notify_for(0, FrontierInterest::Never);
    let (mut output, handled) = builder.new_output();
    let (board, mut out) = (board.clone(), vec![]);
    let mut arrived: BTreeMap<u64, (Capability<u64>, Vec<Message>)> = BTreeMap::new();
    builder.build(|_| {
        move |_| {
            input.for_each(|capability, messages: &mut Vec<Message>| {
                let capability = capability.retain_least(0).expect("every message has a step");
                arrived
                    .entry(*capability.time())
                    .or_insert((capability, vec![]))
                    .1
                    .append(messages);
            });
            let Some((step, (capability, messages))) = arrived.pop_first() else { return };
            for message in messages.into_iter().filter(|_| !board.is_over()) {
                handle(step, message, &mut out).unwrap_or_else(|failure| board.fail(failure));
            }
            output.activate().give(&capability, &mut out);
            out.clear();
            if !arrived.is_empty() {
                again.activate();
            }
        }
    });
    handled
}

/// Handles every step, empty or not, once all its messages have been exchanged. They come as one
/// list for each input, in the order of their tags.
pub fn each_step<'scope>(
    streams: Vec<Stream<'scope>>,
    board: &Arc<Board>,
    mut handle: impl FnMut(u64, Vec<Vec<Message>>, &mut Vec<Message>) -> Result<()> + 'static,
) -> Stream<'scope> {
    let mut builder = OperatorBuilder::new("EachStep".into(), streams[0].scope());
    let again = streams[0].scope().activator_for(builder.operator_info().address);
    let by_address = || Exchange::new(|message: &Message| message.to as u64);
    let mut inputs: Vec<_> =
        streams.into_iter().map(|stream| builder.new_input(stream, by_address())).collect();
    let (mut output, handled) = builder.new_output();
    let (board, width, mut out) = (board.clone(), inputs.len(), vec![]);
    let mut arrived: BTreeMap<u64, Vec<Vec<Message>>> = BTreeMap::new();
    builder.build(|mut capabilities| {
        let mut capability = capabilities.remove(0);
        move |frontiers| {
            for (index, input) in inputs.iter_mut().enumerate() {
                input.for_each(|capability, messages: &mut Vec<Message>| {
                    let step = *capability.least().expect("every message has a step");
                    arrived.entry(step).or_insert_with(|| vec![vec![]; width])[index]
                        .append(messages);
                });
            }
            let mut output = output.activate();
            let step = *capability.time();
            // A failed step must not be completed, or a checkpoint could take it for whole.
            if step < board.opened()
                && frontiers.iter().all(|input| !input.less_equal(&step))
                && !board.is_over()
            {
                let mut messages = arrived.remove(&step).unwrap_or_else(|| vec![vec![]; width]);
                messages
                    .iter_mut()
                    .for_each(|messages| messages.sort_by_key(|message| message.tag));
                if let Err(failure) = handle(step, messages, &mut out) {
                    return board.fail(failure);
                }
                output.give(&capability, &mut out);
                out.clear();
                capability.downgrade(&(step + 1));
                if frontiers.iter().all(|input| !input.less_equal(&(step + 1))) {
                    again.activate();
                }
            }
        }
    });
    handled
}
