use rdkafka::Message;
use rdkafka::producer::BaseRecord;

use crate::broker::{broker, text};
use crate::job::{Job, assert_mentions};

const WHOLE: &str =
    "'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'";
const PRINT: &str = "CREATE TABLE p WITH ('connector' = 'print') AS";

#[test]
fn keys_headers_timestamps_and_topics_go_both_ways() {
    let broker = broker();
    ["meta-a", "meta-b"].into_iter().for_each(|topic| broker.create_topic(topic, 1));
    let job = Job::new(&format!(
        "CREATE TABLE t (
           k_id INT, id STRING, `topic` STRING METADATA, headers MAP<STRING, BYTES> METADATA,
           ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', `offset` BIGINT METADATA VIRTUAL,
           `partition` INT METADATA VIRTUAL, `leader-epoch` INT METADATA VIRTUAL,
           `timestamp-type` STRING METADATA VIRTUAL
         ) WITH ({}, {WHOLE}, 'key.format' = 'json', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
           'value.format' = 'csv', 'value.fields-include' = 'EXCEPT_KEY');
         INSERT INTO t VALUES (1, 'one', 'meta-b', MAP['h', x'0102'], TO_TIMESTAMP_LTZ(1700000000120, 3));
         {PRINT} SELECT * FROM t;",
        broker.table("kafka", "meta-a;meta-b")
    ));
    broker.send([
        BaseRecord::to("meta-a").payload("keyless").timestamp(1000),
        BaseRecord::to("meta-a").key("{}"),
    ]);
    let expected = [
        "+I[1, one, meta-b, {h=[1, 2]}, 2023-11-14T22:13:20.120Z, 0, 0, 0, CreateTime]",
        "+I[null, keyless, meta-a, {}, 1970-01-01T00:00:01Z, 0, 0, 0, CreateTime]",
    ];
    assert_eq!(job.run(), expected);
    let written = &broker.read("meta-b")[0];
    assert_eq!([text(written.key()), text(written.payload())], ["{\"id\":1}", "one"]);
}

#[test]
fn keys_go_where_the_java_client_puts_them_under_every_compression() {
    let broker = broker();
    broker.create_topic("placed", 7);
    let codecs = ["none", "gzip", "snappy", "lz4", "zstd"];
    let inserts = codecs.map(|codec| {
        format!("INSERT INTO t /*+ OPTIONS('properties.compression.type' = '{codec}') */ VALUES ('{codec}', REPEAT('x', 500));")
    });
    let job = Job::new(&format!(
        "CREATE TABLE t (k STRING, v STRING, p INT METADATA FROM 'partition' VIRTUAL) WITH (
           {}, {WHOLE}, 'key.format' = 'raw', 'key.fields' = 'k', 'format' = 'json',
           'properties.batch.size' = '16384', 'properties.fetch.max.wait.ms' = '20',
           'properties.max.poll.records' = '2', 'properties.acks' = '1');
         {} {PRINT} SELECT k, p FROM t;",
        broker.table("kafka", "placed"),
        inserts.concat()
    ));
    // As Java's Utils.toPositive(Utils.murmur2(key)) % 7 gives.
    assert_eq!(
        job.run(),
        ["+I[gzip, 3]", "+I[lz4, 6]", "+I[none, 1]", "+I[snappy, 4]", "+I[zstd, 6]",]
    );
}

#[test]
fn an_upsert_topic_holds_the_latest_row_of_each_key() {
    let broker = broker();
    broker.create_topic("latest", 1);
    let record = |key| BaseRecord::to("latest").key(key);
    broker.send([
        record("a").payload("a,1"),
        record("b").payload("b,1"),
        record("a").payload("a,2"),
        record("b"),
    ]);
    broker.create_topic("latest-copy", 2);
    let table = |name, topic| {
        format!(
            "CREATE TABLE {name} (k STRING PRIMARY KEY NOT ENFORCED, n INT) WITH ({}, 'key.format' = 'raw',
               'value.format' = 'csv', 'scan.bounded.mode' = 'latest-offset', 'properties.max.poll.records' = '1');",
            broker.table("upsert-kafka", topic)
        )
    };
    Job::new(&format!(
        "{} {} INSERT INTO o SELECT k, n * 10 FROM t;",
        table("t", "latest"),
        table("o", "latest-copy")
    ))
    .run();
    let messages = broker.read("latest-copy");
    let mut latest: std::collections::BTreeMap<_, _> =
        messages.iter().map(|m| (text(m.key()), text(m.payload()))).collect();
    latest.retain(|_, value| value != "-");
    assert_eq!(Vec::from_iter(latest), [("a".into(), "a,20".into())]);
}

#[test]
fn a_changelog_format_gives_its_changes_and_metadata() {
    let broker = broker();
    broker.create_topic("cdc", 1);
    let change = r#"{"after":{"id":1},"source":{"table":"orders"},"op":"c"}"#;
    broker.send([BaseRecord::to("cdc").payload(change), BaseRecord::to("cdc").key("tombstone")]);
    let job = Job::new(&format!(
        "CREATE TABLE t (id INT, o BIGINT METADATA FROM 'offset', name STRING METADATA FROM 'value.source.table')
         WITH ({}, {WHOLE}, 'value.format' = 'debezium-json'); {PRINT} SELECT * FROM t;",
        broker.table("kafka", "cdc")
    ));
    assert_eq!(job.run(), ["+I[1, 0, orders]"]);
}

#[test]
fn a_bad_message_is_named_by_partition_and_offset() {
    let broker = broker();
    broker.create_topic("bad", 2);
    broker.send_values(
        "bad",
        1,
        &[r#"{"n":1}"#, r#"{"n":"many"}"#, "not JSON", "{\n  \"n\": 4\n}"],
    );
    let job = |options| {
        let table = broker.table("kafka", "bad");
        Job::new(&format!(
            "CREATE TABLE t (n INT, o BIGINT METADATA FROM 'offset') WITH ({table}, {WHOLE}, 'format' = 'json' {options}); {PRINT} SELECT * FROM t;"
        ))
    };
    assert_mentions(&job("").fail(), &["bad-1, offset 1", "`many`", "json.ignore-parse-errors"]);
    assert_eq!(
        job(", 'json.ignore-parse-errors' = 'true'").run(),
        ["+I[1, 0]", "+I[4, 3]", "+I[null, 1]"]
    );
}

#[test]
fn a_message_that_is_too_large_fails_the_job() {
    let broker = broker();
    broker.create_topic("large", 1);
    for options in [
        "",
        ", 'properties.max.request.size' = '9000000'",
        ", 'sink.delivery-guarantee' = 'exactly-once'",
    ] {
        let table = broker.table("kafka", "large");
        let job = Job::new(&format!(
            "CREATE TABLE t WITH ({table}, 'format' = 'raw' {options}) AS SELECT REPEAT('x', 2000000) AS v;"
        ));
        assert_mentions(&job.fail(), &["topic `large`", "max.request.size"]);
    }
}
