//! Configuring librdkafka's clients, connecting them, and hearing of their trouble.

mod cluster;
mod health;
mod java_names;
mod jks;
pub mod native;
mod properties;
mod security;

use std::time::Duration;

use rdkafka::consumer::Consumer as _;
use rdkafka::producer::Producer as _;

pub use cluster::{Partition, Survey};
pub use health::Health;
pub use java_names::properties_table;
pub use properties::{Properties, Reset};

pub type Consumer = rdkafka::consumer::BaseConsumer<Health>;
pub type Producer = rdkafka::producer::BaseProducer<Health>;

/// Hands a consumer's waiting events to its [`Health`]. Messages come by another queue.
pub fn serve_consumer(consumer: &Consumer) {
    consumer.context().serve(|| consumer.poll(Duration::ZERO).is_some());
}

pub fn serve_producer(producer: &Producer) {
    producer.context().serve(|| {
        producer.poll(Duration::ZERO);
        false
    });
}
