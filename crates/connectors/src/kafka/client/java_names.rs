//! What becomes of each of the Java client's properties.

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// librdkafka has it under this name.
    Renamed(&'static str),
    /// librdkafka has it under the same name.
    Same,
    /// Weir reads it itself.
    Interpreted,
    /// It tunes something that Weir does not have, or does by itself.
    NotNeeded,
    /// It would change what the job does, and cannot be followed.
    Refused(&'static str),
}

use Fate::*;

const NO_CLASSES: Fate = Refused("Weir cannot load Java classes");

pub const JAVA_PROPERTIES: &[(&str, Fate)] = &[
    ("acks", Same),
    ("allow.auto.create.topics", Same),
    ("auto.commit.interval.ms", NotNeeded),
    ("auto.offset.reset", Interpreted),
    ("batch.size", Interpreted),
    ("bootstrap.servers", Interpreted),
    ("buffer.memory", Interpreted),
    ("check.crcs", Same),
    ("client.dns.lookup", Same),
    ("client.id", Same),
    ("client.id.prefix", Renamed("client.id")),
    ("client.rack", Same),
    ("commit.offsets.on.checkpoint", Interpreted),
    ("compression.gzip.level", Renamed("compression.level")),
    ("compression.lz4.level", Renamed("compression.level")),
    ("compression.type", Same),
    ("compression.zstd.level", Renamed("compression.level")),
    ("connections.max.idle.ms", Same),
    ("default.api.timeout.ms", Interpreted),
    ("delivery.timeout.ms", Interpreted),
    ("enable.auto.commit", NotNeeded),
    ("enable.idempotence", Same),
    ("enable.metrics.push", Same),
    ("exclude.internal.topics", NotNeeded),
    ("fetch.max.bytes", Interpreted),
    ("fetch.max.wait.ms", Renamed("fetch.wait.max.ms")),
    ("fetch.min.bytes", Same),
    ("flink.disable-metrics", NotNeeded),
    ("flink.partition-discovery.interval-millis", NotNeeded),
    ("group.id", Interpreted),
    ("group.instance.id", NotNeeded),
    ("group.protocol", NotNeeded),
    ("heartbeat.interval.ms", NotNeeded),
    ("interceptor.classes", NO_CLASSES),
    ("isolation.level", Same),
    ("key.deserializer", NotNeeded),
    ("key.serializer", NotNeeded),
    ("linger.ms", Same),
    ("max.block.ms", Interpreted),
    ("max.in.flight.requests.per.connection", Same),
    ("max.partition.fetch.bytes", Same),
    ("max.poll.interval.ms", NotNeeded),
    ("max.poll.records", Interpreted),
    ("max.request.size", Renamed("message.max.bytes")),
    ("metadata.max.age.ms", Renamed("topic.metadata.refresh.interval.ms")),
    ("metadata.max.idle.ms", NotNeeded),
    ("metric.reporters", NO_CLASSES),
    ("partition.assignment.strategy", NotNeeded),
    ("partition.discovery.interval.ms", NotNeeded),
    ("partitioner.class", NO_CLASSES),
    ("receive.buffer.bytes", Interpreted),
    ("reconnect.backoff.max.ms", Same),
    ("reconnect.backoff.ms", Same),
    ("register.consumer.metrics", NotNeeded),
    ("register.producer.metrics", NotNeeded),
    ("request.timeout.ms", Interpreted),
    ("retries", Same),
    ("retry.backoff.max.ms", Same),
    ("retry.backoff.ms", Same),
    ("sasl.client.callback.handler.class", NO_CLASSES),
    ("sasl.jaas.config", Interpreted),
    ("sasl.login.callback.handler.class", NO_CLASSES),
    ("sasl.mechanism", Same),
    ("security.protocol", Same),
    ("send.buffer.bytes", Interpreted),
    ("session.timeout.ms", NotNeeded),
    ("socket.connection.setup.timeout.max.ms", NotNeeded),
    ("socket.connection.setup.timeout.ms", Same),
    ("ssl.enabled.protocols", NotNeeded),
    ("ssl.endpoint.identification.algorithm", Interpreted),
    ("ssl.key.password", Interpreted),
    ("ssl.keystore.certificate.chain", Interpreted),
    ("ssl.keystore.key", Interpreted),
    ("ssl.keystore.location", Interpreted),
    ("ssl.keystore.password", Interpreted),
    ("ssl.keystore.type", NotNeeded),
    ("ssl.protocol", NotNeeded),
    ("ssl.truststore.certificates", Interpreted),
    ("ssl.truststore.location", Interpreted),
    ("ssl.truststore.password", Interpreted),
    ("ssl.truststore.type", NotNeeded),
    ("transaction.timeout.ms", Same),
    (
        "transactional.id",
        Refused("Weir names transactions itself, after `sink.transactional-id-prefix`"),
    ),
    ("value.deserializer", NotNeeded),
    ("value.serializer", NotNeeded),
    ("zookeeper.connect", NotNeeded),
];

pub fn fate(name: &str) -> Option<Fate> {
    JAVA_PROPERTIES.iter().find(|(known, _)| *known == name).map(|(_, fate)| *fate)
}

/// The properties by what becomes of them, for the manual.
pub fn properties_table() -> String {
    let row = |heading: &str, has: fn(Fate) -> bool| {
        let names = JAVA_PROPERTIES.iter().filter(|(_, fate)| has(*fate));
        let names: Vec<_> = names.map(|(name, _)| format!("`{name}`")).collect();
        format!("| {heading} | {} |\n", names.join(", "))
    };
    [
        "| Outcome | Properties |\n|---|---|\n".into(),
        row("Applied", |fate| matches!(fate, Renamed(_) | Same | Interpreted)),
        row("Accepted, and not needed", |fate| fate == NotNeeded),
        row("Refused", |fate| matches!(fate, Refused(_))),
    ]
    .concat()
}
