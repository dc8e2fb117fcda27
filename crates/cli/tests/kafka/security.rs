use std::net::{TcpListener, TcpStream};

use crate::broker::{Broker, broker};
use crate::job::{Job, assert_mentions};

/// Writes a row to the topic, and prints how many it has. `properties` are `name=value`.
fn round_trip(servers: &str, topic: &str, properties: &[String]) -> Job {
    let option = |property: &String| {
        let (name, value) = property.split_once('=').unwrap();
        format!(", 'properties.{name}' = '{value}'")
    };
    Job::new(&format!(
        "CREATE TABLE t (v STRING) WITH ('connector' = 'kafka', 'topic' = '{topic}', 'format' = 'raw',
           'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
           'properties.bootstrap.servers' = '{servers}' {});
         INSERT INTO t VALUES ('hello');
         CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM t;",
        properties.iter().map(option).collect::<String>()
    ))
}

fn store(broker: &Broker, role: &str, kind: &str) -> Vec<String> {
    vec![
        format!("ssl.{role}.location={}/{role}.{kind}", broker.get("stores")),
        format!("ssl.{role}.password={}", broker.get("password")),
    ]
}

fn login(protocol: &str, mechanism: &str, password: &str) -> Vec<String> {
    vec![
        format!("security.protocol={protocol}"),
        format!("sasl.mechanism={mechanism}"),
        format!(
            "sasl.jaas.config=some.LoginModule required username=\"weir\" password=\"{password}\";"
        ),
    ]
}

#[test]
fn every_kind_of_store_and_login_connects() {
    let broker = broker();
    broker.create_topic("secure", 1);
    let (password, tls) = (broker.get("password"), vec!["security.protocol=SSL".to_owned()]);
    let pem = std::fs::read_to_string(format!("{}/truststore.pem", broker.get("stores"))).unwrap();
    let inline_pem =
        vec![format!("ssl.truststore.certificates={}", pem.replace(['\r', '\n'], " "))];
    let cases = [
        (
            "tls",
            [tls.clone(), store(&broker, "truststore", "jks"), store(&broker, "keystore", "jks")]
                .concat(),
        ),
        (
            "tls",
            [tls, store(&broker, "truststore", "p12"), store(&broker, "keystore", "p12")].concat(),
        ),
        ("sasl", login("SASL_PLAINTEXT", "PLAIN", password)),
        (
            "sasl_tls",
            [login("SASL_SSL", "SCRAM-SHA-256", password), store(&broker, "truststore", "pem")]
                .concat(),
        ),
        ("sasl_tls", [login("SASL_SSL", "SCRAM-SHA-512", password), inline_pem].concat()),
    ];
    for (rows, (listener, properties)) in (1..).zip(cases) {
        assert_eq!(round_trip(broker.get(listener), "secure", &properties).run().len(), rows);
    }
}

#[test]
fn a_refused_connection_is_explained_without_the_password() {
    let broker = broker();
    let wrong = "not-the-password";
    let mut locked_store = store(&broker, "truststore", "jks");
    locked_store[1] = format!("ssl.truststore.password={wrong}");
    let cases = [
        ("sasl", login("SASL_PLAINTEXT", "PLAIN", wrong), "authentication with Kafka"),
        ("sasl", login("SASL_PLAINTEXT", "SCRAM-SHA-256", wrong), "authentication with Kafka"),
        ("sasl", login("SASL_PLAINTEXT", "GSSAPI", wrong), "`GSSAPI` is not supported"),
        ("sasl_tls", login("SASL_SSL", "PLAIN", wrong), "certificate verify failed"),
        ("tls", vec![], "security.protocol"),
        ("tls", locked_store, "the password is wrong"),
        (
            "plain",
            vec!["fetch.max.wait.sm=5".into()],
            "Did you mean `properties.fetch.max.wait.ms`?",
        ),
    ];
    for (listener, properties, words) in cases {
        let report = round_trip(broker.get(listener), "refused", &properties).fail();
        assert_mentions(&report, &[words]);
        assert!(!report.contains(wrong), "{report}");
    }
}

#[test]
fn an_unreachable_broker_is_named() {
    // The near end of a connection holds its port, and nobody listens there.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let servers = connection.local_addr().unwrap().to_string();
    assert_mentions(
        &round_trip(&servers, "any", &[]).fail(),
        &[&format!("cannot connect to Kafka at {servers}"), "refused"],
    );
}
