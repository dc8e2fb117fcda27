//! The broker that all tests share. `tools/kafka.py` fetches and starts it, and stops it when this
//! process ends.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, NewPartitions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::message::OwnedMessage;
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use crate::job::wait_until;

pub const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Broker {
    script: Mutex<Child>,
    settings: serde_json::Value,
}

static BROKER: LazyLock<RwLock<Broker>> = LazyLock::new(|| RwLock::new(Broker::launch()));

pub fn broker() -> RwLockReadGuard<'static, Broker> {
    BROKER.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// For a test that kills it.
pub fn broker_alone() -> RwLockWriteGuard<'static, Broker> {
    BROKER.write().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn read_report(script: &mut Child) -> serde_json::Value {
    let mut line = String::new();
    BufReader::new(script.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    serde_json::from_str(&line).expect("tools/kafka.py reports a running broker")
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return output,
            Poll::Pending => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

pub fn text(bytes: Option<&[u8]>) -> String {
    bytes.map_or("-".into(), |bytes| String::from_utf8_lossy(bytes).into())
}

impl Broker {
    fn launch() -> Self {
        let mut script = Command::new("python3")
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/kafka.py"), "--driven"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("python3 is installed");
        Self { settings: read_report(&mut script), script: Mutex::new(script) }
    }

    /// `kill` or `start`.
    pub fn command(&mut self, word: &str) {
        let script = self.script.get_mut().unwrap();
        writeln!(script.stdin.as_mut().unwrap(), "{word}").unwrap();
        read_report(script);
    }

    /// A listener's address, `stores` or `password`.
    pub fn get(&self, name: &str) -> &str {
        self.settings[name].as_str().unwrap()
    }

    /// The options that every table needs.
    pub fn table(&self, connector: &str, topic: &str) -> String {
        let servers = self.get("plain");
        format!(
            "'connector' = '{connector}', 'topic' = '{topic}', 'properties.bootstrap.servers' = '{servers}'"
        )
    }

    pub fn config(&self) -> ClientConfig {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", self.get("plain")).set("reconnect.backoff.max.ms", "200");
        config
    }

    fn admin(&self) -> AdminClient<DefaultClientContext> {
        self.config().create().unwrap()
    }

    pub fn consumer(&self, group: &str) -> BaseConsumer {
        let mut config = self.config();
        config
            .set("group.id", group)
            .set("enable.auto.commit", "false")
            .set("fetch.wait.max.ms", "20");
        config
            .set("isolation.level", "read_committed")
            .set("enable.partition.eof", "true")
            .create()
            .unwrap()
    }

    pub fn create_topic(&self, topic: &str, partitions: i32) {
        let new = NewTopic::new(topic, partitions, TopicReplication::Fixed(1));
        block_on(self.admin().create_topics([&new], &AdminOptions::new()))
            .unwrap()
            .remove(0)
            .unwrap();
        self.await_partition(topic, partitions - 1);
    }

    pub fn grow_topic(&self, topic: &str, partitions: i32) {
        let new = NewPartitions::new(topic, partitions as usize);
        block_on(self.admin().create_partitions([&new], &AdminOptions::new()))
            .unwrap()
            .remove(0)
            .unwrap();
        self.await_partition(topic, partitions - 1);
    }

    fn await_partition(&self, topic: &str, partition: i32) {
        let client: BaseConsumer = self.config().create().unwrap();
        wait_until("the partition has a leader", || {
            client.fetch_watermarks(topic, partition, Duration::from_secs(1)).is_ok()
        });
    }

    pub fn delete_records(&self, topic: &str, before: i64) {
        let mut list = TopicPartitionList::new();
        list.add_partition_offset(topic, 0, Offset::Offset(before)).unwrap();
        block_on(self.admin().delete_records(&list, &AdminOptions::new())).unwrap();
    }

    pub fn delete_groups(&self, prefix: &str) {
        let listed = self.admin().inner().fetch_group_list(None, TIMEOUT).unwrap();
        let names: Vec<_> = listed
            .groups()
            .iter()
            .map(|group| group.name())
            .filter(|name| name.starts_with(prefix))
            .collect();
        assert_eq!(names.len(), 1);
        block_on(self.admin().delete_groups(&names, &AdminOptions::new()))
            .unwrap()
            .remove(0)
            .unwrap();
    }

    pub fn send<'a>(&self, records: impl IntoIterator<Item = BaseRecord<'a, str, str>>) {
        let producer: BaseProducer =
            self.config().set("enable.idempotence", "true").create().unwrap();
        records
            .into_iter()
            .for_each(|record| producer.send(record).map_err(|(error, _)| error).unwrap());
        producer.flush(TIMEOUT).unwrap();
    }

    pub fn send_values<T: AsRef<str>>(&self, topic: &str, partition: i32, values: &[T]) {
        self.send(
            values
                .iter()
                .map(|value| BaseRecord::to(topic).partition(partition).payload(value.as_ref())),
        );
    }

    /// All that a `read_committed` consumer can see now.
    pub fn read(&self, topic: &str) -> Vec<OwnedMessage> {
        let consumer = self.consumer("reader");
        let mut unfinished = consumer.fetch_metadata(Some(topic), TIMEOUT).unwrap().topics()[0]
            .partitions()
            .iter()
            .map(|p| p.id())
            .collect::<Vec<_>>();
        let mut list = TopicPartitionList::new();
        unfinished.iter().for_each(|partition| {
            list.add_partition_offset(topic, *partition, Offset::Beginning).unwrap()
        });
        consumer.assign(&list).unwrap();
        let mut messages = vec![];
        while !unfinished.is_empty() {
            match consumer.poll(TIMEOUT).expect("the broker answers") {
                Ok(message) => messages.push(message.detach()),
                Err(KafkaError::PartitionEOF(ended)) => {
                    unfinished.retain(|partition| *partition != ended)
                }
                Err(error) => eprintln!("reading {topic}: {error}"),
            }
        }
        messages
    }

    pub fn read_values(&self, topic: &str) -> Vec<String> {
        let mut values: Vec<_> =
            self.read(topic).iter().map(|message| text(message.payload())).collect();
        values.sort();
        values
    }
}
