//! Exactly-once output.
//!
//! A transaction cannot outlive its producer, so none is ever resumed. Instead each one carries a
//! marker: an offset, committed with it to a private group, that counts the run's parcels and
//! names the run. After a crash or a lost transaction the marker says what to send again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rdkafka::consumer::{Consumer as _, ConsumerGroupMetadata};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::producer::{Producer as _, PurgeConfig};
use rdkafka::{Offset, TopicPartitionList};
use weir_core::connector::{Transaction, TransactionalWriter, WriterContext};
use weir_core::{Diagnostic, Result};

use super::Output;
use super::sender::{Failure, Sender};
use crate::kafka::client::{Consumer, serve_consumer, serve_producer};
use crate::kafka::options::OnLoss;

const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How long the first recovery keeps trying. Later ones outlast any outage.
const STARTING_TIME: Duration = Duration::from_secs(60);

pub struct ExactlyOnce {
    output: Arc<Output>,
    /// The transactional id, and the marker's group.
    id: String,
    run_id: String,
    generation: u64,
    sender: Sender,
    marker_reader: Consumer,
    group: ConsumerGroupMetadata,
    /// The marker is an offset of the first one's partition 0.
    topics: Vec<String>,
    /// The producer has yet to be used for a recovery.
    is_fresh: bool,
    has_recovered: bool,
    in_transaction: bool,
}

struct Marker {
    parcels: u64,
    run_id: String,
    generation: u64,
}

fn attempt<T>(action: &str, result: KafkaResult<T>) -> Result<T, Failure> {
    result.map_err(|error| {
        let code = match &error {
            KafkaError::Transaction(error) => error.code(),
            other => other.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::Unknown),
        };
        Failure::new(Diagnostic::new(format!("cannot {action} in Kafka: {error}")), code)
    })
}

impl ExactlyOnce {
    pub fn open(output: Arc<Output>, context: WriterContext) -> Result<Self> {
        let id = format!("{}-{}", output.options.id_prefix, context.sink_id);
        let sender = Sender::new(output.clone(), Some(&id))?;
        // Reading committed data makes the broker wait for a marker whose fate is being decided.
        let marker_reader =
            output.table.properties.consumer(&id, &[("isolation.level", "read_committed")])?;
        let mut topics: Vec<String> =
            sender.connect()?.into_iter().map(|partition| partition.topic).collect();
        topics.dedup();
        if topics.is_empty() {
            return Err(Diagnostic::new(format!("there are no {}", output.table.identity()))
                .hint("Exactly-once output needs one of them to exist when it starts."));
        }
        let group = marker_reader
            .group_metadata()
            .ok_or_else(|| Diagnostic::internal("a consumer has no group"))?;
        let WriterContext { run_id, generation, .. } = context;
        Ok(Self {
            output,
            id,
            run_id,
            generation,
            sender,
            marker_reader,
            group,
            topics,
            is_fresh: true,
            has_recovered: false,
            in_transaction: false,
        })
    }

    /// This run's marker if there is one, or else another run's.
    fn read_marker(&self) -> Result<Option<Marker>, Failure> {
        let mut list = TopicPartitionList::new();
        self.topics.iter().for_each(|topic| _ = list.add_partition(topic, 0));
        serve_consumer(&self.marker_reader);
        let list = attempt(
            "read the commit marker",
            self.marker_reader.committed_offsets(list, REQUEST_TIME),
        )?;
        let mut markers = vec![];
        for element in list.elements() {
            attempt("read the commit marker", element.error())?;
            if let (Offset::Offset(parcels), Some((run_id, generation))) =
                (element.offset(), element.metadata().split_once(' '))
            {
                markers.push(Marker {
                    parcels: parcels as u64,
                    run_id: run_id.into(),
                    generation: generation.parse().unwrap_or(0),
                });
            }
        }
        Ok(markers.into_iter().max_by_key(|marker| (marker.run_id == self.run_id, marker.parcels)))
    }

    /// How many of this run's parcels the marker covers.
    fn committed_parcels(&self, marker: Option<Marker>, known: u64) -> Result<u64> {
        let is_newer =
            |marker: &Marker| marker.run_id != self.run_id || marker.generation > self.generation;
        if self.has_recovered && marker.as_ref().is_some_and(is_newer) {
            return Err(Diagnostic::new(format!(
                "another run of this job has taken over transactional id `{}`",
                self.id
            )));
        }
        match marker.filter(|marker| marker.run_id == self.run_id && marker.parcels >= known) {
            Some(marker) => Ok(marker.parcels),
            None if known == 0 => Ok(0),
            None if self.output.options.on_missing_marker == OnLoss::Continue => {
                log::warn!("group `{}` has lost its commit marker: some output may be sent twice", self.id);
                Ok(known)
            }
            None => Err(Diagnostic::new(format!("group `{}` no longer has the marker that says which output was committed", self.id))
                .detail("Kafka drops it after offsets.retention.minutes, or with the topic; another run replaces it.")
                .hint("To send the checkpoint's output again, perhaps twice, set 'sink.on-missing-marker' = 'continue'.")),
        }
    }

    fn try_recover(&mut self, known: u64) -> Result<u64, Failure> {
        if !std::mem::take(&mut self.is_fresh) {
            self.sender = Sender::new(self.output.clone(), Some(&self.id))?;
        }
        self.in_transaction = false;
        // This fences every earlier producer, and settles its transaction one way or the other.
        let fenced = self.sender.producer.init_transactions(REQUEST_TIME);
        serve_producer(&self.sender.producer);
        attempt("start transactions", fenced)?;
        self.sender.producer.context().set_running();
        let parcels = self.committed_parcels(self.read_marker()?, known)?;
        log::debug!(
            "group `{}` has {parcels} parcels committed, of which {known} were known",
            self.id
        );
        self.try_commit(parcels)?;
        self.has_recovered = true;
        Ok(parcels)
    }

    fn begin(&mut self) -> Result<(), Failure> {
        if !std::mem::replace(&mut self.in_transaction, true) {
            attempt("begin a transaction", self.sender.producer.begin_transaction())?;
        }
        Ok(())
    }

    fn try_commit(&mut self, parcels: u64) -> Result<(), Failure> {
        self.begin()?;
        let mut marker = TopicPartitionList::new();
        let mut element = marker.add_partition(&self.topics[0], 0);
        element.set_offset(Offset::Offset(parcels as i64)).map_err(Diagnostic::internal)?;
        element.set_metadata(format!("{} {}", self.run_id, self.generation));
        let producer = &self.sender.producer;
        let marked = producer.send_offsets_to_transaction(&marker, &self.group, REQUEST_TIME);
        // A message that failed is the cause of any other failure, and says more.
        self.sender.flush()?;
        attempt("write the commit marker", marked)?;
        attempt("commit a transaction", producer.commit_transaction(REQUEST_TIME))?;
        self.in_transaction = false;
        Ok(())
    }
}

fn outcome(result: Result<(), Failure>) -> Result<Transaction> {
    match result {
        Ok(()) => Ok(Transaction::Intact),
        Err(Failure { error, is_lasting: true }) => Err(error),
        Err(Failure { error, .. }) => {
            log::warn!("{}", error.message());
            Ok(Transaction::Lost)
        }
    }
}

/// A transaction left open by a job that failed would block readers until it timed out.
impl Drop for ExactlyOnce {
    fn drop(&mut self) {
        if self.in_transaction {
            let producer = &self.sender.producer;
            producer.purge(PurgeConfig::default().queue().inflight());
            serve_producer(producer);
            _ = producer.abort_transaction(Duration::from_secs(2));
        }
    }
}

impl TransactionalWriter for ExactlyOnce {
    fn recover(&mut self, known: u64) -> Result<u64> {
        let started = Instant::now();
        loop {
            match self.try_recover(known) {
                Ok(parcels) => return Ok(parcels),
                Err(failure)
                    if failure.is_lasting
                        || (!self.has_recovered && started.elapsed() > STARTING_TIME) =>
                {
                    return Err(failure.error);
                }
                Err(failure) => log::warn!("{}; trying again", failure.error.message()),
            }
            std::thread::sleep(Duration::from_millis(500));
        }
    }

    fn write(&mut self, parcel: &Bytes) -> Result<Transaction> {
        outcome(self.begin().and_then(|()| self.sender.send(parcel)))
    }

    fn commit(&mut self, parcels: u64) -> Result<Transaction> {
        outcome(self.try_commit(parcels))
    }
}
