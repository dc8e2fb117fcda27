//! Turns `properties.*` into librdkafka's configuration, over defaults that need no tuning.

use std::collections::BTreeMap;
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use rdkafka::error::KafkaError;
use weir_core::options::{OptionReader, is_secret_key};
use weir_core::{Diagnostic, Result, Span, option_enum};

use super::java_names::{Fate, JAVA_PROPERTIES, fate};
use super::security::Security;
use super::{Consumer, Health, Producer};
use crate::kafka::options::KafkaOptions;

const PREFIX: &str = "properties.";

const CLIENT_DEFAULTS: [(&str, &str); 5] = [
    ("client.id", "weir"),
    ("enable.metrics.push", "false"),
    ("socket.keepalive.enable", "true"),
    ("reconnect.backoff.max.ms", "1000"),
    // A transaction that follows closely on another is refused at first, and waits this long.
    ("retry.backoff.ms", "10"),
];

const CONSUMER_DEFAULTS: [(&str, &str); 7] = [
    ("isolation.level", "read_committed"),
    ("check.crcs", "true"),
    // A fetch returns as soon as there is data. This only bounds how long a partition that has
    // just been assigned, or has just got room, waits for the fetch in flight.
    ("fetch.wait.max.ms", "100"),
    // Prefetching stops at either limit, and looks again before the worker can have run dry.
    ("queued.min.messages", "30000"),
    ("queued.max.messages.kbytes", "16384"),
    ("fetch.queue.backoff.ms", "5"),
    ("fetch.error.backoff.ms", "100"),
];

/// Whatever the table says. The reader's positions are only right with these.
const CONSUMER_RULES: [(&str, &str); 5] = [
    // `max.request.size` is a producer's limit, and here would contradict `fetch.max.bytes`.
    ("message.max.bytes", "1000000"),
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    ("auto.offset.reset", "error"),
];

const PRODUCER_DEFAULTS: [(&str, &str); 5] = [
    ("partitioner", "murmur2_random"),
    ("linger.ms", "1"),
    ("message.max.bytes", "1048576"),
    ("queue.buffering.max.messages", "500000"),
    ("queue.buffering.max.kbytes", "32768"),
];

option_enum! {
    /// Where a partition starts when its group has no usable offset.
    pub enum Reset { "earliest" => Earliest, "latest" => Latest, "none" => None }
}

pub struct Properties {
    pub servers: String,
    /// Where the script names them.
    pub place: Option<Span>,
    pub group: Option<String>,
    pub reset: Reset,
    pub commits_offsets: bool,
    pub max_poll_records: usize,
    /// How long a broker that says nothing is waited for at start-up.
    pub patience: Duration,
    /// Under librdkafka's names.
    native: BTreeMap<String, String>,
    security: Security,
}

impl Properties {
    pub fn read(options: &KafkaOptions, reader: &mut OptionReader<'_>) -> Result<Self> {
        let mut native = BTreeMap::new();
        for (name, value) in reader.prefixed(PREFIX) {
            let key = format!("{PREFIX}{name}");
            let native_name = match fate(name) {
                Some(Fate::Interpreted | Fate::NotNeeded) => continue,
                Some(Fate::Refused(why)) => {
                    return Err(reader.invalid(&key, format!("is not supported: {why}")));
                }
                Some(Fate::Renamed(native_name)) => native_name,
                Some(Fate::Same) | None => name,
            };
            check(reader, &key, native_name, value)?;
            native.insert(native_name.to_owned(), value.trim().to_owned());
        }
        translate_numbers(reader, &mut native)?;
        let waits: Option<u64> =
            reader.value(PREFIX, &["default.api.timeout.ms", "max.block.ms"], None)?;
        let polled: Option<std::num::NonZeroUsize> =
            reader.value(PREFIX, &["max.poll.records"], None)?;
        if options.servers.trim().is_empty() {
            return Err(reader.invalid("properties.bootstrap.servers", "is empty"));
        }
        Ok(Self {
            servers: options.servers.clone(),
            place: reader.options().span("properties.bootstrap.servers"),
            group: options.group.clone().filter(|group| !group.is_empty()),
            reset: reader.value(PREFIX, &["auto.offset.reset"], Some("none"))?,
            commits_offsets: reader.value(
                PREFIX,
                &["commit.offsets.on.checkpoint"],
                Some("true"),
            )?,
            max_poll_records: polled.map_or(usize::MAX, |records| records.get()),
            patience: Duration::from_millis(waits.unwrap_or(15_000).min(3_600_000)),
            security: Security::read(reader, &mut native)?,
            native,
        })
    }

    fn create<C: FromClientConfigAndContext<Health>>(
        &self,
        defaults: &[(&str, &str)],
        rules: &[(&str, &str)],
    ) -> Result<C> {
        let mut config = ClientConfig::new();
        config.set_log_level(RDKafkaLogLevel::Info);
        // Java allows a listener's name ahead of an address, and takes no protocol from it.
        let servers = self
            .servers
            .split(',')
            .map(|server| server.rsplit("://").next().unwrap_or(server).trim());
        config.set("bootstrap.servers", servers.collect::<Vec<_>>().join(","));
        let given = self.native.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in CLIENT_DEFAULTS
            .iter()
            .chain(defaults)
            .copied()
            .chain(given)
            .chain(rules.iter().copied())
        {
            config.set(name, value);
        }
        self.security.load(&mut config)?;
        config.create_with_context(Health::new(&self.servers)).map_err(|error| {
            let reason = match error {
                KafkaError::ClientCreation(reason) | KafkaError::ClientConfig(_, reason, ..) => {
                    reason
                }
                other => other.to_string(),
            };
            Diagnostic::new(format!("cannot set up the Kafka client: {reason}"))
                .at(self.place.clone())
        })
    }

    /// librdkafka needs a group even to be given partitions by hand. It never joins it.
    pub fn consumer(&self, group: &str, rules: &[(&str, &str)]) -> Result<Consumer> {
        self.create(
            &CONSUMER_DEFAULTS,
            &[&CONSUMER_RULES, &[("group.id", group)][..], rules].concat(),
        )
    }

    pub fn producer(&self, transactional_id: Option<&str>) -> Result<Producer> {
        let given = |name: &str| self.native.get(name).map(String::as_str);
        let number = |name: &str| given(name).and_then(|text| text.parse::<u64>().ok());
        let mut defaults = PRODUCER_DEFAULTS.to_vec();
        let mut rules = vec![("delivery.report.only.error", "true")];
        // As in Java, settings that rule idempotence out turn it off.
        if matches!(given("acks"), None | Some("all" | "-1"))
            && number("retries") != Some(0)
            && number("max.in.flight.requests.per.connection").is_none_or(|requests| requests <= 5)
        {
            defaults.push(("enable.idempotence", "true"));
        }
        let transaction_timeout = number("transaction.timeout.ms").unwrap_or(60_000);
        let message_timeout =
            number("message.timeout.ms").unwrap_or(u64::MAX).min(transaction_timeout).to_string();
        let socket_timeout = number("socket.timeout.ms")
            .unwrap_or(60_000)
            .min(transaction_timeout - 100)
            .to_string();
        if let Some(id) = transactional_id {
            // Nobody sees these messages before the commit, so they may as well wait for company.
            defaults.extend([("linger.ms", "20"), ("sticky.partitioning.linger.ms", "40")]);
            rules.extend([
                ("transactional.id", id),
                ("message.timeout.ms", &message_timeout),
                ("socket.timeout.ms", &socket_timeout),
            ]);
        }
        self.create(&defaults, &rules)
    }
}

/// Asks librdkafka whether it would take the value, which connects to nothing.
fn check(reader: &OptionReader<'_>, key: &str, native_name: &str, value: &str) -> Result<()> {
    use rdkafka::types::RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN;
    if native_name == "plugin.library.paths" {
        return Err(reader.invalid(key, "is not supported: Weir loads no plug-ins"));
    }
    match ClientConfig::new().set(native_name, value.trim()).create_native_config() {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(RD_KAFKA_CONF_UNKNOWN, ..)) => {
            let keys: Vec<String> =
                JAVA_PROPERTIES.iter().map(|(name, _)| format!("{PREFIX}{name}")).collect();
            let error =
                Diagnostic::new(format!("unknown option `{key}`")).at(reader.options().span(key));
            Err(error.suggest(key, keys.iter().map(String::as_str)))
        }
        Err(KafkaError::ClientConfig(_, reason, ..)) if !is_secret_key(key) => {
            Err(reader.invalid(key, format!("cannot be `{value}`")).detail(reason))
        }
        Err(_) => Err(reader.invalid(key, "has a value that cannot be used")),
    }
}

/// The numbers whose unit or range differs between the two clients.
fn translate_numbers(
    reader: &mut OptionReader<'_>,
    native: &mut BTreeMap<String, String>,
) -> Result<()> {
    type Rule = (&'static str, &'static str, fn(i64) -> i64);
    let rules: [Rule; 8] = [
        ("batch.size", "batch.size", |bytes| bytes.max(1)),
        ("buffer.memory", "queue.buffering.max.kbytes", |bytes| (bytes / 1024).max(1)),
        ("delivery.timeout.ms", "message.timeout.ms", |millis| millis),
        ("fetch.max.bytes", "fetch.max.bytes", |bytes| bytes.clamp(1 << 20, 1 << 30)),
        ("receive.buffer.bytes", "socket.receive.buffer.bytes", |bytes| bytes.max(0)),
        ("send.buffer.bytes", "socket.send.buffer.bytes", |bytes| bytes.max(0)),
        ("request.timeout.ms", "request.timeout.ms", |millis| millis.min(900_000)),
        ("request.timeout.ms", "socket.timeout.ms", |millis| millis.min(300_000)),
    ];
    for (name, native_name, convert) in rules {
        if let Some(number) = reader.value::<Option<i64>>(PREFIX, &[name], None)? {
            let value = convert(number).to_string();
            check(reader, &format!("{PREFIX}{name}"), native_name, &value)?;
            native.insert(native_name.into(), value);
        }
    }
    Ok(())
}
