use std::collections::BTreeMap;
use std::time::Duration;

use weir_core::options::OptionValue;
use weir_core::{option_enum, options};

option_enum! {
    pub enum ValueFields { "ALL" => All, "EXCEPT_KEY" => ExceptKey }
}

options! {
    pub struct KafkaOptions {
        /// The topics. A sink with several takes each row's from the `topic` metadata column.
        "topic" => topics: Option<Vec<String>>,
        /// In place of `topic`: a regular expression that the whole of a topic's name matches.
        "topic-pattern" => pattern: Option<String>,
        /// Brokers as `host:port`, separated by commas.
        "properties.bootstrap.servers" => servers: String,
        /// The group that offsets are committed to, and that `group-offsets` reads them from.
        "properties.group.id" => group: Option<String>,
        /// The format of message values. See [Formats](formats.md).
        "value.format" | "format" => _value_format: String,
        /// The format of message keys. `upsert-kafka` requires it.
        "key.format" => key_format: Option<String>,
        /// The columns that make up the key. In `upsert-kafka` the primary key does.
        "key.fields" => key_fields: Option<Vec<String>>,
        /// The key's columns start with this, and its fields do not. Needs `EXCEPT_KEY`.
        "key.fields-prefix" => key_prefix: Option<String>,
        /// Whether the value holds the key's columns too.
        "value.fields-include" => value_fields: ValueFields = "ALL",
    }
}

option_enum! {
    pub enum Startup {
        "group-offsets" => GroupOffsets,
        "earliest-offset" => Earliest,
        "latest-offset" => Latest,
        "timestamp" => Timestamp,
        "specific-offsets" => Specific,
    }
}

option_enum! {
    pub enum Bounded {
        "unbounded" => Unbounded,
        "latest-offset" => Latest,
        "group-offsets" => GroupOffsets,
        "timestamp" => Timestamp,
        "specific-offsets" => Specific,
    }
}

option_enum! {
    pub enum OnLoss { "fail" => Fail, "continue" => Continue }
}

options! {
    pub struct SourceOptions {
        /// Where reading starts when there is no checkpoint: `group-offsets` unless set, and
        /// `earliest-offset` for `upsert-kafka`.
        "scan.startup.mode" => startup: Option<Startup>,
        /// For `timestamp`: starts at the first message of this time or later.
        "scan.startup.timestamp-millis" => startup_millis: Option<u64>,
        /// For `specific-offsets`. Other partitions start at the group's offset, or their earliest.
        "scan.startup.specific-offsets" => startup_offsets: Option<PartitionOffsets>,
        /// Where reading ends. The end is fixed when the job first starts.
        "scan.bounded.mode" => bounded: Bounded = "unbounded",
        /// For `timestamp`: ends ahead of the first message of this time or later.
        "scan.bounded.timestamp-millis" => bounded_millis: Option<u64>,
        /// For `specific-offsets`: ends ahead of these offsets.
        "scan.bounded.specific-offsets" => bounded_offsets: Option<PartitionOffsets>,
        /// How often to look for new topics and partitions; `0` never looks.
        "scan.topic-partition-discovery.interval" => discovery: Duration = "10 s",
        /// What to do when the next offset to read is no longer in its partition. `continue` warns
        /// and goes on from the earliest that is. Flink does not have this option.
        "scan.on-missing-offsets" => on_missing_offsets: OnLoss = "fail",
    }
}

option_enum! {
    pub enum Guarantee { "at-least-once" => AtLeastOnce, "exactly-once" => ExactlyOnce, "none" => None }
}

option_enum! {
    pub enum Partitioner { "default" => Default, "round-robin" => RoundRobin, "fixed" => Fixed }
}

option_enum! {
    pub enum TransactionNaming { "INCREMENTING" => Incrementing, "POOLING" => Pooling }
}

options! {
    pub struct SinkOptions {
        /// `none` gives at least once too, which costs nothing more.
        "sink.delivery-guarantee" | "sink.semantic" => guarantee: Guarantee = "at-least-once",
        /// Starts the transactional id, and the name of the group that holds the commit marker.
        "sink.transactional-id-prefix" => id_prefix: String = "weir",
        /// Messages with a key go where the Java client puts them. Those without go to one
        /// partition after another in batches. `fixed` sends everything to partition 0.
        "sink.partitioner" => partitioner: Partitioner = "default",
        /// What to do when the commit marker has expired. `continue` sends all of the checkpoint's
        /// output again, perhaps for the second time. Flink does not have this option.
        "sink.on-missing-marker" => on_missing_marker: OnLoss = "fail",
        /// Not needed: a sink has one transactional id.
        "sink.transaction-naming-strategy" => _naming: Option<TransactionNaming>,
        /// Not needed: the changes to a key that arrive together are always merged.
        "sink.buffer-flush.max-rows" => _buffer_rows: Option<u64>,
        /// Not needed, for the same reason.
        "sink.buffer-flush.interval" => _buffer_interval: Option<Duration>,
    }
}

#[derive(Clone)]
pub struct PartitionOffsets(pub BTreeMap<i32, i64>);

impl OptionValue for PartitionOffsets {
    fn type_name() -> String {
        "such as `partition:0,offset:42;partition:1,offset:300`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let pair = |text: &String| {
            let (partition, offset) = text.split_once(',')?;
            let number =
                |text: &str, label| text.trim().strip_prefix(label)?.trim().parse::<u64>().ok();
            Some((
                number(partition, "partition:")?.try_into().ok()?,
                number(offset, "offset:")?.try_into().ok()?,
            ))
        };
        let pairs = Vec::<String>::parse(text).filter(|pairs| !pairs.is_empty())?;
        pairs.iter().map(pair).collect::<Option<_>>().map(Self)
    }
}
