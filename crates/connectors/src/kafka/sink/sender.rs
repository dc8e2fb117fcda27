//! Hands parcels to a producer, in order, waiting while its queue is full.

use std::sync::Arc;
use std::time::Duration;

use rdkafka::error::RDKafkaErrorCode;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{BaseRecord, Producer as _};
use weir_core::{Diagnostic, Result};

use super::Output;
use super::parcel::take_field;
use crate::common::damaged;
use crate::kafka::client::native::{self, Outgoing, Outlet};
use crate::kafka::client::{Partition, Producer, Survey, serve_producer};
use crate::kafka::options::Partitioner;

/// Few enough to be still in the cache when librdkafka copies them.
const BATCH_MESSAGES: usize = 128;

pub struct Sender {
    output: Arc<Output>,
    /// Present if the table has one topic.
    outlet: Option<Outlet>,
    pub producer: Arc<Producer>,
}

pub struct Failure {
    pub error: Diagnostic,
    /// Sending the same again would fail the same way.
    pub is_lasting: bool,
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self { error, is_lasting: true }
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl Failure {
    pub fn new(error: Diagnostic, code: RDKafkaErrorCode) -> Self {
        use RDKafkaErrorCode::*;
        let hint = match code {
            MessageSizeTooLarge | MessageBatchTooLarge => {
                "Raise 'properties.max.request.size', and the topic's max.message.bytes."
            }
            TopicAuthorizationFailed
            | GroupAuthorizationFailed
            | TransactionalIdAuthorizationFailed
            | ClusterAuthorizationFailed => {
                "Grant the user access. Exactly-once output also uses a transactional id and a \
                 group, both starting with 'sink.transactional-id-prefix'."
            }
            InvalidTransactionTimeout => {
                "Lower 'properties.transaction.timeout.ms' to the broker's transaction.max.timeout.ms."
            }
            InvalidRecord | InvalidTimestamp => {
                "Check the topic's settings: a compacted topic needs keys, and timestamps may be limited."
            }
            InvalidTopic | UnknownTopic | UnknownTopicOrPartition => "Check that the topic exists.",
            _ => return Self { error, is_lasting: false },
        };
        error.hint(hint).into()
    }
}

impl Sender {
    pub fn new(output: Arc<Output>, transactional_id: Option<&str>) -> Result<Self> {
        let producer = Arc::new(output.table.properties.producer(transactional_id)?);
        let outlet = output
            .table
            .topics
            .only()
            .map(|topic| Outlet::new(producer.clone(), topic))
            .transpose()?;
        Ok(Self { output, outlet, producer })
    }

    /// Checks that the cluster answers and has the topics, and gives their partitions.
    pub fn connect(&self) -> Result<Vec<Partition>> {
        let (table, serve) = (&self.output.table, || serve_producer(&self.producer));
        let survey =
            Survey { client: self.producer.client(), properties: &table.properties, serve: &serve };
        survey.partitions(&table.topics).inspect(|_| self.producer.context().set_running())
    }

    fn failure(&self, topic: &str, code: RDKafkaErrorCode) -> Failure {
        let servers = &self.output.table.properties.servers;
        let (code, reason) = match self.producer.client().fatal_error() {
            Some((code, reason)) => (code, Some(reason)),
            None => (
                code,
                self.producer
                    .context()
                    .state()
                    .reason
                    .filter(|_| code == RDKafkaErrorCode::MessageTimedOut),
            ),
        };
        let error =
            Diagnostic::new(format!("cannot write to topic `{topic}` at {servers}: {code}"));
        Failure::new(reason.into_iter().fold(error, Diagnostic::detail), code)
    }

    /// Fails if any message has failed.
    fn check(&self) -> Result<(), Failure> {
        serve_producer(&self.producer);
        self.producer
            .context()
            .state()
            .undelivered
            .map_or(Ok(()), |(topic, code)| Err(self.failure(&topic, code)))
    }

    /// Returns when a message that was refused is worth another try.
    fn after_refusal(&self, topic: &str, code: RDKafkaErrorCode) -> Result<(), Failure> {
        self.check()?;
        if code != RDKafkaErrorCode::QueueFull {
            return Err(self.failure(topic, code));
        }
        std::thread::sleep(Duration::from_millis(2));
        Ok(())
    }

    fn partition(&self) -> Option<i32> {
        (self.output.options.partitioner == Partitioner::Fixed).then_some(0)
    }

    pub fn send(&self, mut parcel: &[u8]) -> Result<(), Failure> {
        let mut batch: Vec<Outgoing<'_>> = vec![];
        while !parcel.is_empty() {
            let message = (take_field(&mut parcel)?, take_field(&mut parcel)?);
            // The messages of a parcel all have extras, or none has, so their order is kept.
            match take_field(&mut parcel)? {
                Some(extras) => self.send_one(message, extras)?,
                None => batch.push(message),
            }
            if batch.len() == BATCH_MESSAGES || (parcel.is_empty() && !batch.is_empty()) {
                self.send_batch(&batch)?;
                batch.clear();
            }
        }
        self.check()
    }

    fn send_batch(&self, mut batch: &[Outgoing<'_>]) -> Result<(), Failure> {
        let (outlet, topic) =
            self.outlet.as_ref().zip(self.output.table.topics.only()).ok_or_else(damaged)?;
        while let Err((refused, code)) = outlet.send(self.partition(), batch) {
            self.after_refusal(topic, code)?;
            batch = &batch[refused..];
        }
        Ok(())
    }

    /// librdkafka's batch call has no place for a topic, a timestamp or headers.
    fn send_one(&self, (key, payload): Outgoing<'_>, mut extras: &[u8]) -> Result<(), Failure> {
        let text = |field| str::from_utf8(field).ok();
        let topic = take_field(&mut extras)?
            .and_then(text)
            .or(self.output.table.topics.only())
            .ok_or_else(damaged)?;
        let timestamp = take_field(&mut extras)?
            .and_then(|bytes| bytes.try_into().ok())
            .map(i64::from_le_bytes);
        let mut headers: Option<OwnedHeaders> = None;
        while !extras.is_empty() {
            let key = take_field(&mut extras)?.and_then(text).ok_or_else(damaged)?;
            headers = Some(
                headers.unwrap_or_default().insert(Header { key, value: take_field(&mut extras)? }),
            );
        }
        let mut record = BaseRecord {
            topic,
            partition: self.partition(),
            payload,
            key,
            timestamp,
            headers,
            delivery_opaque: (),
        };
        while let Err((error, refused)) = self.producer.send(record) {
            self.after_refusal(
                topic,
                error.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::InvalidTopic),
            )?;
            record = refused;
        }
        Ok(())
    }

    /// Waits until the brokers have every message, or one has failed.
    pub fn flush(&self) -> Result<(), Failure> {
        while !native::flush(&self.producer, Duration::from_millis(50)) {
            self.check()?;
        }
        self.check()
    }
}
