use std::time::Duration;

use rdkafka::consumer::Consumer;
use rdkafka::producer::BaseRecord;

use crate::broker::{Broker, TIMEOUT, broker, broker_alone};
use crate::job::{Job, assert_mentions};

const KILLS: usize = 20;
const PAYMENTS_PER_KILL: usize = 2000;
const PAYMENTS: usize = KILLS * PAYMENTS_PER_KILL;

/// Ten a second, up to 0.9 s out of order.
fn payment(id: usize, random: &mut fastrand::Rng) -> String {
    let millis = id * 100 + random.usize(..900);
    let (hour, minute, second) = (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    serde_json::json!({
        "tx_id": id,
        "user_id": random.u32(..500),
        "tx_type": random.choice(["purchase", "purchase", "transfer", "withdrawal"]),
        "amount": f64::from(random.u32(100..250_000)) / 100.0,
        "country": random.choice(["DE", "MT", "US"]),
        "device_id": format!("{:x}", random.u64(..)),
        "ip": "10.0.0.1",
        "event_time": format!("2026-03-02 {hour:02}:{minute:02}:{second:02}.{:03}", millis % 1000),
    })
    .to_string()
}

/// The example, made to end after the last payment.
fn velocity(broker: &Broker, decisions: &str) -> Job {
    broker.create_topic(decisions, 3);
    let ends: Vec<_> =
        (0..4).map(|partition| format!("partition:{partition},offset:{}", PAYMENTS / 4)).collect();
    let bounded = format!(
        "'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = '{}', 'format'",
        ends.join(";")
    );
    let script = include_str!("../../../../examples/kafka/velocity.sql")
        .replace("localhost:9092", broker.get("plain"))
        .replace("'decisions'", &format!("'{decisions}'"))
        .replace("'format'", &bounded);
    Job::new(&format!("SET 'execution.checkpointing.interval' = '100 ms';\n{script}"))
}

#[test]
fn the_risk_job_decides_each_payment_once_despite_twenty_kills() {
    let broker = broker();
    broker.create_topic("payments", 4);
    let mut random = fastrand::Rng::with_seed(7);
    let payments: Vec<_> = (0..PAYMENTS).map(|id| payment(id, &mut random)).collect();
    let send = |range: std::ops::Range<usize>| {
        broker.send(range.map(|id| {
            BaseRecord::to("payments").partition(id as i32 % 4).payload(payments[id].as_str())
        }));
    };
    let (job, watcher) = (velocity(&broker, "decisions-killed"), broker.consumer("watcher"));
    let visible = || {
        (0..3)
            .map(|p| watcher.fetch_watermarks("decisions-killed", p, TIMEOUT).unwrap().1)
            .sum::<i64>()
    };
    for round in 0..KILLS {
        // The last payment is held back, so that no run can end before it is killed.
        send(round * PAYMENTS_PER_KILL..((round + 1) * PAYMENTS_PER_KILL).min(PAYMENTS - 1));
        let (before, mut running) = (visible(), job.start(random.usize(1..=5)));
        if random.bool() {
            running.wait_until("more decisions are visible", || visible() > before);
        }
        std::thread::sleep(Duration::from_millis(random.u64(..400)));
    }
    send(PAYMENTS - 1..PAYMENTS);
    job.run();
    velocity(&broker, "decisions-unbroken").run();

    let (killed, unbroken) =
        (broker.read_values("decisions-killed"), broker.read_values("decisions-unbroken"));
    assert_eq!((killed.len(), unbroken.len()), (PAYMENTS, PAYMENTS));
    assert_eq!(killed.iter().zip(&unbroken).find(|(killed, unbroken)| killed != unbroken), None);
    assert!(unbroken.iter().any(|decision| decision.contains("block: risky transfer")));
}

fn copying(broker: &Broker, name: &str, sink_options: &str) -> String {
    format!(
        "CREATE TABLE i (v STRING) WITH ({}, 'format' = 'raw', 'scan.startup.mode' = 'earliest-offset');
         CREATE TABLE o WITH ({}, 'format' = 'raw', 'sink.delivery-guarantee' = 'exactly-once',
           'sink.transactional-id-prefix' = '{name}' {sink_options}) AS SELECT * FROM i;",
        broker.table("kafka", &format!("{name}-in")),
        broker.table("kafka", &format!("{name}-out")),
    )
}

#[test]
fn an_outage_longer_than_the_transaction_timeout_loses_nothing() {
    let mut broker = broker_alone();
    ["outage-in", "outage-out"].into_iter().for_each(|topic| broker.create_topic(topic, 1));
    let job = Job::new(&format!(
        "SET 'execution.checkpointing.interval' = '1 s'; {}",
        copying(&broker, "outage", ", 'properties.transaction.timeout.ms' = '3000'")
    ));
    let values: Vec<_> = (1000..4000).map(|n| n.to_string()).collect();
    let mut running = job.start(2);
    broker.send_values("outage-in", 0, &values[..1000]);
    running.wait_until("the first rows are committed", || broker.read("outage-out").len() >= 1000);
    broker.send_values("outage-in", 0, &values[1000..2000]);
    broker.command("kill");
    std::thread::sleep(Duration::from_secs(3));
    broker.command("start");
    broker.send_values("outage-in", 0, &values[2000..]);
    running
        .wait_until("all rows are committed", || broker.read("outage-out").len() >= values.len());
    assert_mentions(&running.log(), &["trying again"]);
    running.stop();
    let copied = broker.read_values("outage-out");
    assert!(copied == values, "{} rows came of {}", copied.len(), values.len());
}

#[test]
fn an_expired_marker_stops_the_job_and_names_the_override() {
    let broker = broker();
    ["expiry-in", "expiry-out"].into_iter().for_each(|topic| broker.create_topic(topic, 1));
    let job = Job::new(&copying(&broker, "expiry", ""));
    let copy = |value, rows| {
        broker.send_values("expiry-in", 0, &[value]);
        let mut running = job.start(1);
        running.wait_until("the row is committed", || {
            broker.read_values("expiry-out").iter().any(|found| found == value)
        });
        running.stop();
        assert!(broker.read("expiry-out").len() >= rows);
    };
    copy("a", 1);
    copy("b", 2);
    broker.delete_groups("expiry-");
    assert_mentions(&job.fail(), &["marker", "'sink.on-missing-marker' = 'continue'"]);
    job.write("job.sql", copying(&broker, "expiry", ", 'sink.on-missing-marker' = 'continue'"));
    copy("c", 3);
}
