//! One worker's consumer. A partition's position is its next offset, followed by `..` and its end
//! if the table is bounded.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rdkafka::Offset;
use rdkafka::consumer::{CommitMode, Consumer as _};
use rdkafka::error::RDKafkaErrorCode;
use weir_core::connector::*;
use weir_core::{Diagnostic, Result};

use super::Input;
use super::decoder::MessageDecoder;
use super::discovery::{Discovery, Search, Share};
use super::offsets::{Offsets, Point, Resolver, partition_list};
use crate::common::parse_position;
use crate::kafka::client::native::{Inbox, Received};
use crate::kafka::client::{Consumer, Partition, serve_consumer};
use crate::kafka::options::OnLoss;

/// How long closing waits for the last offsets to reach the group.
const CLOSING_TIME: Duration = Duration::from_secs(2);

struct Split {
    partition: Partition,
    name: SplitName,
    next: i64,
    end: Option<i64>,
    /// The broker had nothing more when it last answered.
    is_caught_up: bool,
    /// It was asked for from its earliest offset, whatever that is, and has given nothing yet.
    awaits_earliest: bool,
}

impl Split {
    fn is_finished(&self) -> bool {
        self.end.is_some_and(|end| self.next >= end)
    }
}

pub struct KafkaReader {
    context: ReaderContext,
    inbox: Inbox,
    discovery: Option<Discovery>,
    state: State,
    /// The consumer has events other than messages.
    has_events: Arc<AtomicBool>,
    committed: Positions,
    /// Last, so that it is dropped when nothing else holds the consumer.
    _closer: Closer,
}

/// All that taking in a message changes.
struct State {
    input: Arc<Input>,
    consumer: Arc<Consumer>,
    decoder: MessageDecoder,
    splits: Vec<Split>,
    /// Splits that the runtime has yet to hear of.
    unannounced: Vec<usize>,
    split_by_id: BTreeMap<(usize, i32), usize>,
    runs: Vec<(SplitName, usize)>,
    /// Splits that reached their end, or the broker's, in this poll.
    paused: Vec<usize>,
    /// librdkafka has stopped fetching a partition. A seek does not start it again, and assigning
    /// it anew cuts it off from the inbox.
    needs_new_consumer: bool,
}

impl KafkaReader {
    pub fn open(input: Arc<Input>, mut context: ReaderContext) -> Result<Self> {
        let properties = &input.table.properties;
        let mut consumer = properties
            .consumer(properties.group.as_deref().unwrap_or("weir-without-group"), &[])?;
        let has_events = Arc::new(AtomicBool::new(true));
        let (flag, wake) = (has_events.clone(), context.wake.clone());
        consumer.set_nonempty_callback(move || {
            flag.store(true, Ordering::Release);
            wake();
        });
        let consumer = Arc::new(consumer);
        let share = Share { worker: context.worker, workers: context.workers };
        let (restored, wake) = (context.restored.take(), context.wake.clone());
        let mut reader = Self {
            inbox: Inbox::new(consumer.clone(), context.wake.clone()),
            discovery: None,
            state: State {
                decoder: MessageDecoder::new(&input.table, &context.request)?,
                input: input.clone(),
                consumer: consumer.clone(),
                splits: vec![],
                unannounced: vec![],
                split_by_id: BTreeMap::new(),
                runs: vec![],
                paused: vec![],
                needs_new_consumer: false,
            },
            has_events,
            committed: Positions::new(),
            context,
            _closer: Closer(Some(consumer.clone())),
        };
        reader.add(reader.state.first_splits(share, restored.as_ref())?)?;
        consumer.context().set_running();
        if let Some(interval) = input.discovery {
            let known = reader.state.splits.iter().map(|split| split.partition.clone()).collect();
            reader.discovery =
                Some(Search { input, consumer, share, known }.start(interval, wake)?);
        }
        Ok(reader)
    }

    fn add(&mut self, splits: Vec<Split>) -> Result<()> {
        let unfinished = || splits.iter().filter(|split| !split.is_finished());
        unfinished().try_for_each(|split| self.inbox.attach(&split.partition))?;
        let list = partition_list(
            unfinished().map(|split| (&split.partition, Offset::Offset(split.next))),
        )?;
        self.state.consumer.incremental_assign(&list).map_err(Diagnostic::internal)?;
        self.state.unannounced.extend((self.state.splits.len()..).take(splits.len()));
        self.state.splits.extend(splits);
        Ok(())
    }

    /// Goes on from the present positions with another consumer.
    fn reopen(&mut self) -> Result<()> {
        let (positions, ReaderContext { worker, workers, request, wake, .. }) =
            (self.positions(), &self.context);
        let context = ReaderContext {
            worker: *worker,
            workers: *workers,
            request: request.clone(),
            restored: Some(positions.clone()),
            wake: wake.clone(),
        };
        *self = Self::open(self.state.input.clone(), context)?;
        let State { splits, unannounced, .. } = &mut self.state;
        unannounced.retain(|index| !positions.contains_key(&*splits[*index].name));
        Ok(())
    }
}

fn splits_from(starts: Offsets, awaits_earliest: bool) -> impl Iterator<Item = Split> {
    starts.into_iter().map(move |(partition, next)| {
        let name = partition.to_string().into();
        Split { partition, name, next, end: None, is_caught_up: false, awaits_earliest }
    })
}

impl State {
    fn resolver(&self) -> Resolver<'_> {
        Resolver { consumer: &self.consumer, properties: &self.input.table.properties }
    }

    fn first_splits(&self, share: Share, restored: Option<&Positions>) -> Result<Vec<Split>> {
        let (input, resolver) = (&self.input, self.resolver());
        let mut partitions = resolver.partitions(&input.table.topics)?;
        [&input.start]
            .into_iter()
            .chain(&input.end)
            .try_for_each(|point| point.check(&partitions))?;
        if partitions.is_empty() && share.worker == 0 {
            log::warn!("there are no {} yet", input.table.identity());
        }
        partitions.retain(|partition| share.has(partition));

        let (mut resumed, mut ends, mut new) = (Offsets::new(), Offsets::new(), vec![]);
        for partition in partitions.iter().cloned() {
            let name = partition.to_string();
            let Some(position) = restored.and_then(|positions| positions.get(&name)) else {
                new.push(partition);
                continue;
            };
            let (next, end) = position
                .split_once("..")
                .map_or((&**position, None), |(next, end)| (next, Some(end)));
            ends.extend(
                end.map(|end| parse_position(&name, end))
                    .transpose()?
                    .map(|end| (partition.clone(), end)),
            );
            resumed.insert(partition, parse_position(&name, next)?);
        }
        // A partition that appeared while the job was down is read from its start.
        let start = if restored.is_some() { &Point::Earliest } else { &input.start };
        let new = splits_from(resolver.resolve(start, &new)?, matches!(start, Point::Earliest));
        let mut splits: Vec<Split> = splits_from(resumed, false).chain(new).collect();
        if let Some(end) = &input.end {
            partitions.retain(|partition| !ends.contains_key(partition));
            ends.extend(resolver.resolve(end, &partitions)?);
            splits.iter_mut().for_each(|split| split.end = ends.get(&split.partition).copied());
        }
        Ok(splits)
    }

    fn split_of(&mut self, message: &Received<'_>) -> Option<usize> {
        if let Some(index) = self.split_by_id.get(&message.partition_id()) {
            return Some(*index);
        }
        let partition = message.partition()?;
        let index = self.splits.iter().position(|split| split.partition == partition)?;
        self.split_by_id.insert(message.partition_id(), index);
        Some(index)
    }

    /// Takes in consecutive messages of one partition.
    fn take_run(&mut self, run: &[Received<'_>]) -> Result<()> {
        let Some(index) = self.split_of(&run[0]) else {
            return run.iter().try_for_each(|message| self.check(message));
        };
        let mut rows = 0;
        for message in run {
            let split = &mut self.splits[index];
            if split.is_finished() {
                break;
            }
            match message.error() {
                None if split.end.is_none_or(|end| message.offset() < end) => {
                    rows += self.decoder.push(message, &split.partition)?;
                    (split.next, split.is_caught_up, split.awaits_earliest) =
                        (message.offset() + 1, false, false);
                }
                // The offsets in between were transaction markers, aborted, or compacted away.
                None | Some(RDKafkaErrorCode::PartitionEOF) => {
                    split.next =
                        message.offset().min(split.end.unwrap_or(i64::MAX)).max(split.next);
                    split.is_caught_up = true;
                }
                Some(RDKafkaErrorCode::AutoOffsetReset) => self.recover_offset(index)?,
                Some(_) => {
                    self.check(message).map_err(|error| error.context(&self.splits[index].name))?
                }
            }
            if self.splits[index].is_caught_up || self.splits[index].is_finished() {
                self.paused.push(index);
            }
        }
        self.runs.extend((rows > 0).then(|| (self.splits[index].name.clone(), rows)));
        Ok(())
    }

    /// Fails on an error that librdkafka would get over by skipping messages, or never.
    fn check(&self, message: &Received<'_>) -> Result<()> {
        use RDKafkaErrorCode::*;
        let reason = String::from_utf8_lossy(message.value().unwrap_or_default());
        match message.error() {
            None => {}
            Some(
                UnknownTopicOrPartition
                | UnknownPartition
                | UnknownTopic
                | UnknownTopicId
                | BrokerTransportFailure
                | OperationTimedOut,
            ) => {
                self.consumer.context().warn(reason);
            }
            Some(code) => {
                return Err(
                    Diagnostic::new(format!("cannot read from Kafka: {code}")).detail(reason)
                );
            }
        }
        Ok(())
    }

    /// The split's next offset is not in its partition.
    fn recover_offset(&mut self, index: usize) -> Result<()> {
        let Split { partition, next, awaits_earliest, .. } = &self.splits[index];
        let resolve = |point| {
            Ok::<_, Diagnostic>(
                self.resolver().resolve(&point, std::slice::from_ref(partition))?[partition],
            )
        };
        let (earliest, latest) = (resolve(Point::Earliest)?, resolve(Point::Latest)?);
        let gap = match *next < earliest {
            true => format!(
                "offsets {next} to {} of {partition} were deleted before they were read",
                earliest - 1
            ),
            false => format!(
                "offset {next} is not in {partition}, which ends at {latest}: it was truncated or made anew"
            ),
        };
        match self.input.on_missing_offsets {
            _ if *awaits_earliest => {}
            OnLoss::Continue => log::warn!("{gap}; going on from offset {earliest}"),
            OnLoss::Fail => {
                return Err(Diagnostic::new(gap).hint(
                    "To accept that and go on from the earliest offset, set 'scan.on-missing-offsets' = 'continue'.",
                ));
            }
        }
        self.needs_new_consumer = true;
        self.splits[index].next = earliest;
        Ok(())
    }

    fn announce(&mut self, events: &mut Vec<SourceEvent>) {
        for split in self.unannounced.drain(..).map(|index| &self.splits[index]) {
            events.push(SourceEvent::SplitAdded(split.name.clone()));
            events.extend(
                split.is_finished().then(|| SourceEvent::SplitFinished(split.name.clone())),
            );
        }
    }

    fn report_paused(&mut self, events: &mut Vec<SourceEvent>) -> Result<()> {
        self.paused.sort_unstable();
        self.paused.dedup();
        for split in self.paused.drain(..).map(|index| &self.splits[index]) {
            if split.is_finished() {
                events.push(SourceEvent::SplitFinished(split.name.clone()));
                let list = partition_list([(&split.partition, Offset::Invalid)])?;
                self.consumer.incremental_unassign(&list).map_err(Diagnostic::internal)?;
            } else if split.is_caught_up {
                events.push(SourceEvent::CaughtUp(split.name.clone()));
            }
        }
        Ok(())
    }
}

impl SourceReader for KafkaReader {
    fn poll(&mut self, quota: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        if self.has_events.swap(false, Ordering::AcqRel) {
            serve_consumer(&self.state.consumer);
        }
        while let Some(found) =
            self.discovery.as_ref().and_then(|discovery| discovery.found.try_recv().ok())
        {
            self.add(splits_from(found, true).collect())?;
        }
        let state = &mut self.state;
        state.announce(events);

        let limit = quota.min(state.input.table.properties.max_poll_records).max(1);
        let messages = self.inbox.take(limit);
        for run in messages.chunk_by(|a, b| a.partition_id() == b.partition_id()) {
            state.take_run(run)?;
        }
        if messages.iter().any(|message| message.error().is_none()) {
            events.push(SourceEvent::Rows {
                decoded: state.decoder.finish()?,
                runs: std::mem::take(&mut state.runs),
            });
        }
        state.report_paused(events)?;

        let is_drained = messages.len() < limit;
        drop(messages);

        Ok(if state.needs_new_consumer {
            self.reopen()?;
            NextPoll::Now
        } else if self.discovery.is_none() && state.splits.iter().all(Split::is_finished) {
            NextPoll::Finished
        } else if is_drained {
            NextPoll::WhenWoken
        } else {
            NextPoll::Now
        })
    }

    fn positions(&self) -> Positions {
        let position = |split: &Split| match split.end {
            Some(end) => format!("{}..{end}", split.next),
            None => split.next.to_string(),
        };
        self.state.splits.iter().map(|split| (split.name.to_string(), position(split))).collect()
    }

    /// The group's offsets serve monitoring and later fresh starts. Resuming never reads them.
    fn checkpointed(&mut self, positions: &Positions) -> Result<()> {
        let properties = &self.state.input.table.properties;
        if properties.group.is_none() || !properties.commits_offsets || *positions == self.committed
        {
            return Ok(());
        }
        let list = partition_list(self.state.splits.iter().filter_map(|split| {
            let next = positions.get(&*split.name)?.split("..").next()?.parse().ok()?;
            Some((&split.partition, Offset::Offset(next)))
        }))?;
        match self.state.consumer.commit(&list, CommitMode::Async) {
            Ok(()) => self.committed.clone_from(positions),
            Err(error) => self.state.consumer.context().warn(error),
        }
        Ok(())
    }

    fn progress(&self) -> ReadProgress {
        let splits = &self.state.splits;
        let lag = splits.iter().filter(|split| !split.is_caught_up).filter_map(|split| {
            let end = split.end.or_else(|| self.inbox.known_end(&split.partition))?;
            Some((end - split.next).max(0) as u64)
        });
        let bounds = splits
            .iter()
            .filter_map(|split| Some((split.next.min(split.end?) as u64, split.end? as u64)));
        let done_of_total = bounds.reduce(|sum, split| (sum.0 + split.0, sum.1 + split.1));
        ReadProgress { done_of_total, lag: Some(lag.sum()) }
    }
}

/// Closing a consumer waits for its commits, which with the broker down would take a minute.
struct Closer(Option<Arc<Consumer>>);

impl Drop for Closer {
    fn drop(&mut self) {
        let (consumer, (closing, closed)) = (self.0.take(), mpsc::channel::<()>());
        if std::thread::Builder::new().spawn(move || drop((consumer, closing))).is_ok() {
            _ = closed.recv_timeout(CLOSING_TIME);
        }
    }
}
