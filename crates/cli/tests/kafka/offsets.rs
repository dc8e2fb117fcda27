use rdkafka::consumer::{CommitMode, Consumer};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{Offset, TopicPartitionList};

use crate::broker::{Broker, TIMEOUT, broker};
use crate::job::{Job, assert_mentions};

const EARLIEST: &str = "'scan.startup.mode' = 'earliest-offset'";
const TO_LATEST: &str = "'scan.bounded.mode' = 'latest-offset'";

fn script(broker: &Broker, topic: &str, options: &str) -> String {
    format!(
        "CREATE TABLE t (v STRING) WITH ({}, 'format' = 'raw', {options});
         CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM t;",
        broker.table("kafka", topic)
    )
}

fn letters(lines: Vec<String>) -> String {
    lines.iter().map(|line| &line[3..line.len() - 1]).collect()
}

fn offset_list(topic: &str, offsets: &[i64]) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    (0..).zip(offsets).for_each(|(partition, offset)| {
        list.add_partition_offset(topic, partition, Offset::Offset(*offset)).unwrap()
    });
    list
}

#[test]
fn every_mode_starts_and_ends_where_it_says() {
    let broker = broker();
    broker.create_topic("modes", 2);
    let values = ["a", "b", "c", "d", "e", "f"];
    broker.send((0..).zip(values).map(|(n, v)| {
        BaseRecord::to("modes").partition(n % 2).timestamp(1000 + i64::from(n)).payload(v)
    }));
    let committer = broker.consumer("modes");
    crate::job::wait_until("the group has offsets", || {
        committer.commit(&offset_list("modes", &[1, 2]), CommitMode::Sync).is_ok()
    });

    let group =
        "'properties.group.id' = 'modes', 'properties.commit.offsets.on.checkpoint' = 'false'";
    let cases = [
        (format!("{EARLIEST}, {TO_LATEST}"), "abcdef"),
        (format!("'scan.startup.mode' = 'latest-offset', {TO_LATEST}"), ""),
        (format!("{group}, {TO_LATEST}"), "cef"),
        (
            format!(
                "'properties.group.id' = 'new', 'properties.auto.offset.reset' = 'earliest', {TO_LATEST}"
            ),
            "abcdef",
        ),
        (
            format!(
                "'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1005', {TO_LATEST}"
            ),
            "f",
        ),
        (
            format!(
                "'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:2', {TO_LATEST}"
            ),
            "bdef",
        ),
        (format!("{EARLIEST}, {group}, 'scan.bounded.mode' = 'group-offsets'"), "abd"),
        (
            format!(
                "{EARLIEST}, 'scan.bounded.mode' = 'timestamp', 'scan.bounded.timestamp-millis' = '1003'"
            ),
            "abc",
        ),
    ];
    for (options, expected) in cases {
        assert_eq!(
            letters(Job::new(&script(&broker, "modes", &options)).run()),
            expected,
            "{options}"
        );
    }
    let unknown_group = Job::new(&script(&broker, "modes", "'properties.group.id' = 'unknown'"));
    assert_mentions(
        &unknown_group.fail(),
        &["group `unknown` has no committed offset", "auto.offset.reset"],
    );
    assert_mentions(
        &Job::new(&script(&broker, "mode", EARLIEST)).fail(),
        &["topic `mode` does not exist", "`modes`"],
    );
}

#[test]
fn a_bounded_read_passes_aborted_messages_and_markers() {
    let broker = broker();
    broker.create_topic("aborted", 1);
    let producer: BaseProducer =
        broker.config().set("transactional.id", "aborted").create().unwrap();
    producer.init_transactions(TIMEOUT).unwrap();
    for (value, commits) in [("a", true), ("x", false), ("b", true), ("y", false)] {
        producer.begin_transaction().unwrap();
        producer.send(BaseRecord::<str, str>::to("aborted").payload(value)).unwrap();
        producer.flush(TIMEOUT).unwrap();
        if commits {
            producer.commit_transaction(TIMEOUT)
        } else {
            producer.abort_transaction(TIMEOUT)
        }
        .unwrap();
    }
    assert_eq!(
        letters(Job::new(&script(&broker, "aborted", &format!("{EARLIEST}, {TO_LATEST}"))).run()),
        "ab"
    );
}

#[test]
fn a_restart_misses_nothing_and_new_partitions_are_read_from_their_start() {
    let broker = broker();
    broker.create_topic("grow-1", 2);
    broker.send_values("grow-1", 0, &["x"]);
    let options = "'scan.startup.mode' = 'latest-offset', 'properties.group.id' = 'grow', \
                   'scan.topic-partition-discovery.interval' = '50 ms'";
    let script = script(&broker, "grow-[0-9]", options).replace("'topic'", "'topic-pattern'");
    let job = Job::new(&format!("SET 'execution.checkpointing.interval' = '50 ms'; {script}"));
    let watcher = broker.consumer("grow");
    let has_committed = |offsets: &[i64]| {
        let wanted = offset_list("grow-1", offsets);
        watcher
            .committed_offsets(offset_list("grow-1", offsets), TIMEOUT)
            .is_ok_and(|found| found.to_topic_map() == wanted.to_topic_map())
    };
    let mut running = job.start(3);
    running.wait_until("the group has the starting offsets", || has_committed(&[1, 0]));
    drop(running);

    broker.send_values("grow-1", 1, &["a"]);
    broker.grow_topic("grow-1", 3);
    broker.send_values("grow-1", 2, &["b"]);
    let mut running = job.start(2);
    running.wait_for_lines(2);
    broker.grow_topic("grow-1", 4);
    broker.send_values("grow-1", 3, &["c"]);
    broker.create_topic("grow-2", 1);
    broker.send_values("grow-2", 0, &["d"]);
    running.wait_for_lines(4);
    assert_eq!(letters(running.stop()), "abcd");
    assert!(has_committed(&[1, 1, 1, 1]));
}

#[test]
fn offsets_lost_to_retention_stop_the_job_until_the_gap_is_accepted() {
    let broker = broker();
    broker.create_topic("gap", 1);
    broker.send_values("gap", 0, &["a"]);
    let options = format!("{EARLIEST}, 'properties.auto.offset.reset' = 'earliest'");
    let job = Job::new(&script(&broker, "gap", &options));
    let read_one = || {
        let mut running = job.start(1);
        running.wait_for_lines(1);
        letters(running.stop())
    };
    assert_eq!(read_one(), "a");
    broker.send_values("gap", 0, &["b", "c", "d"]);
    broker.delete_records("gap", 3);
    assert_mentions(
        &job.fail(),
        &["offsets 1 to 2 of gap-0", "'scan.on-missing-offsets' = 'continue'"],
    );
    job.write(
        "job.sql",
        script(&broker, "gap", &format!("{options}, 'scan.on-missing-offsets' = 'continue'")),
    );
    assert_eq!(read_one(), "d");
}

#[test]
fn a_quiet_partition_holds_time_back_only_until_it_is_idle() {
    let broker = broker();
    broker.create_topic("idle", 2);
    broker.send_values(
        "idle",
        0,
        &["2024-01-01 00:00:10", "2024-01-01 00:00:20", "2024-01-01 00:01:10"],
    );
    let job = Job::new(&format!(
        "CREATE TABLE t (ts TIMESTAMP(0), WATERMARK FOR ts AS ts) WITH (
           {}, 'format' = 'csv', {EARLIEST}, 'scan.watermark.idle-timeout' = '100 ms');
         CREATE TABLE p WITH ('connector' = 'print') AS
         SELECT COUNT(*) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE);",
        broker.table("kafka", "idle")
    ));
    let mut running = job.start(4);
    running.wait_for_lines(1);
    assert_eq!(running.stop(), ["+I[2]"]);
}
