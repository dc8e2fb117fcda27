//! `kafka` and `upsert-kafka`, on librdkafka.

mod client;
mod options;
mod sink;
mod source;
mod table;

use weir_core::options::OptionSet;

pub use client::properties_table;
pub use sink::sink;
pub use source::source;
pub use table::Flavour;

use crate::common::Reference;

pub fn reference() -> Reference {
    vec![
        ("kafka", "", options::KafkaOptions::declarations()),
        ("kafka-source", "", options::SourceOptions::declarations()),
        ("kafka-sink", "", options::SinkOptions::declarations()),
    ]
}
