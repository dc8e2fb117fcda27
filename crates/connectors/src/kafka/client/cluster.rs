//! Asks the cluster which partitions there are, and explains why it cannot be asked.

use std::fmt;
use std::time::{Duration, Instant};

use rdkafka::client::Client;
use rdkafka::error::{KafkaResult, RDKafkaErrorCode};
use rdkafka::metadata::Metadata;
use weir_core::{Diagnostic, Result};

use super::{Health, Properties};
use crate::kafka::table::Topics;

/// How long brokers that all refuse to connect, or a topic that is just being made, are given.
const GRACE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Partition {
    pub topic: String,
    pub index: i32,
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.topic, self.index)
    }
}

pub struct Survey<'a> {
    pub client: &'a Client<Health>,
    pub properties: &'a Properties,
    /// Serves the client's events, which is how [`Health`] hears of failures.
    pub serve: &'a dyn Fn(),
}

impl Survey<'_> {
    /// The partitions of these topics, in order. Each named topic must exist.
    pub fn partitions(&self, topics: &Topics) -> Result<Vec<Partition>> {
        let listings = match topics {
            Topics::Matching { .. } => vec![self.metadata(None)?],
            Topics::Named(names) => {
                names.iter().map(|name| self.topic(name)).collect::<Result<_>>()?
            }
        };
        let found = listings
            .iter()
            .flat_map(Metadata::topics)
            .filter(|topic| topics.contains(topic.name()));
        let mut partitions = vec![];
        for topic in found {
            let partition = |index| Partition { topic: topic.name().into(), index };
            partitions.extend(topic.partitions().iter().map(|listed| partition(listed.id())));
        }
        partitions.sort();
        Ok(partitions)
    }

    fn topic(&self, name: &str) -> Result<Metadata> {
        let started = Instant::now();
        loop {
            let metadata = self.metadata(Some(name))?;
            let error = metadata.topics().first().and_then(|topic| topic.error());
            let Some(code) = error.map(RDKafkaErrorCode::from) else { return Ok(metadata) };
            if code == RDKafkaErrorCode::TopicAuthorizationFailed || started.elapsed() > GRACE {
                return Err(self.unusable(name, code));
            }
            std::thread::sleep(PAUSE);
        }
    }

    fn unusable(&self, topic: &str, code: RDKafkaErrorCode) -> Diagnostic {
        let servers = &self.properties.servers;
        if code != RDKafkaErrorCode::UnknownTopicOrPartition {
            return Diagnostic::new(format!("cannot use topic `{topic}` at {servers}: {code}"));
        }
        let all = self.metadata(None);
        Diagnostic::new(format!("topic `{topic}` does not exist at {servers}"))
            .at(self.properties.place.clone())
            .hint("Create the topic first.")
            .suggest(topic, all.iter().flat_map(Metadata::topics).map(|topic| topic.name()))
    }

    fn metadata(&self, topic: Option<&str>) -> Result<Metadata> {
        self.ask("list the partitions", |timeout| self.client.fetch_metadata(topic, timeout))
    }

    /// Repeats a request until it is answered, or until it is plain that it will not be. The first
    /// tries are short, so that a refusal is noticed at once.
    pub fn ask<T>(&self, purpose: &str, request: impl Fn(Duration) -> KafkaResult<T>) -> Result<T> {
        let Properties { servers, place, patience, .. } = self.properties;
        let (started, mut timeout) = (Instant::now(), Duration::from_millis(250));
        loop {
            let error = match request(timeout) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            (self.serve)();
            let health = self.client.context().state();
            let code = error.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::Unknown);
            let is_cut_off = matches!(
                code,
                RDKafkaErrorCode::BrokerTransportFailure | RDKafkaErrorCode::AllBrokersDown
            );
            let is_down = is_cut_off && health.all_down && started.elapsed() > GRACE;
            let (problem, hint) = match (health.refusal.filter(|_| is_cut_off), code) {
                (Some(RDKafkaErrorCode::Authentication), _) => (
                    format!("authentication with Kafka at {servers} failed"),
                    "Check the user name and password in 'properties.sasl.jaas.config', and 'properties.sasl.mechanism'.",
                ),
                (Some(_), _) => (
                    format!("the TLS handshake with Kafka at {servers} failed"),
                    "Check 'properties.security.protocol', and the certificates under 'properties.ssl.'.",
                ),
                (
                    _,
                    RDKafkaErrorCode::GroupAuthorizationFailed
                    | RDKafkaErrorCode::TopicAuthorizationFailed,
                ) => (
                    format!("cannot {purpose} at {servers}: {code}"),
                    "Grant the user access to the topic and the group.",
                ),
                _ if is_down || (is_cut_off && started.elapsed() > *patience) => (
                    format!("cannot connect to Kafka at {servers}"),
                    "Check that the broker is running, and 'properties.bootstrap.servers' and 'properties.security.protocol'.",
                ),
                _ if started.elapsed() > *patience => (
                    format!("cannot {purpose} at {servers}: {code}"),
                    "Check that the addresses which the brokers advertise can be reached from here.",
                ),
                _ => {
                    std::thread::sleep(PAUSE);
                    timeout = (timeout * 2).min(if is_cut_off { GRACE / 3 } else { *patience / 2 });
                    continue;
                }
            };
            let error = Diagnostic::new(problem).at(place.clone()).hint(hint);
            return Err(health.reason.into_iter().fold(error, Diagnostic::detail));
        }
    }
}
