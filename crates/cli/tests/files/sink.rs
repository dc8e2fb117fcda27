use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::job::Job;

/// Every file below the folder, in the order of their paths.
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    found.sort();
    found
}

fn is_published(path: &Path) -> bool {
    path.file_name().unwrap().to_string_lossy().starts_with("part-")
}

fn published_lines(folder: &Path) -> Vec<String> {
    let published = files(folder).into_iter().filter(|path| is_published(path));
    let text: String = published.map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    lines.sort();
    lines
}

/// Kills a job again and again while files arrive; each row has its running total per key.
fn survives_crashes(seed: u64, kills: u32, sink_options: &str) {
    const ROWS_PER_FILE: u32 = 3000;
    let job = Job::new(&format!(
        "SET 'execution.checkpointing.interval' = '30 ms';
         CREATE TABLE t (n BIGINT, k INT, pt AS PROCTIME()) WITH (
           'connector' = 'filesystem', 'path' = 'in', 'format' = 'json', 'source.monitor-interval' = '10 ms');
         CREATE TABLE o (n BIGINT, seen BIGINT, k INT) PARTITIONED BY (k) WITH (
           'connector' = 'filesystem', 'path' = 'out', 'format' = 'csv' {sink_options});
         INSERT INTO o SELECT n, COUNT(*) OVER (PARTITION BY k ORDER BY pt), k FROM t;"
    ));
    let (mut random, out) = (fastrand::Rng::with_seed(seed), job.path("out"));
    for round in 0..kills {
        let rows = (round * ROWS_PER_FILE..).take(ROWS_PER_FILE as usize);
        job.write(
            &format!("in/{round:02}"),
            rows.map(|n| format!("{{\"n\":{n},\"k\":{}}}\n", n % 3)).collect::<String>(),
        );
        let (before, mut running) = (files(&out), job.start(random.usize(1..=4)));
        if random.bool() {
            running.wait_until("a file changes", || files(&out) != before);
        }
        std::thread::sleep(Duration::from_millis(random.u64(..80)));
    }
    let total = kills * ROWS_PER_FILE;
    let mut expected: Vec<_> = (0..total).map(|n| format!("{n},{}", n / 3 + 1)).collect();
    expected.sort();
    let mut running = job.start(2);
    running.wait_until("all rows are published", || published_lines(&out).len() >= expected.len());
    running.stop();
    assert!(published_lines(&out) == expected, "rows were lost, repeated or miscounted");
    assert!(files(&out).iter().all(|path| is_published(path)), "{:?}", files(&out));
}

#[test]
fn each_row_is_published_once_despite_twenty_kills() {
    survives_crashes(1, 20, "");
}

#[test]
fn files_that_outlive_checkpoints_are_cut_back_after_a_kill() {
    survives_crashes(2, 10, ", 'sink.rolling-policy.rollover-interval' = '200 ms'");
}

#[test]
fn partitions_read_back_and_a_second_run_adds_to_the_first() {
    for format in ["json", "csv", "parquet"] {
        let job = Job::new(&format!(
            "CREATE TABLE o (p STRING, n INT, d DATE) PARTITIONED BY (d, p) WITH (
               'connector' = 'filesystem', 'path' = 'out', 'format' = '{format}');
             INSERT INTO o VALUES ('../a=b', 1, DATE '2024-02-29'), ('茶', 2, CAST(NULL AS DATE));
             CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM o;"
        ));
        let rows = ["+I[../a=b, 1, 2024-02-29]", "+I[茶, 2, null]"];
        assert_eq!(job.run(), rows);
        assert_eq!(job.run(), [rows[0], rows[0], rows[1], rows[1]]);
        assert!(job.path("out/d=2024-02-29/p=..%2Fa%3Db").is_dir());
    }
}

#[test]
fn a_partition_is_marked_once_the_watermark_passes_it() {
    let job = Job::new(
        "SET 'execution.checkpointing.interval' = '30 ms';
         CREATE TABLE t (ts TIMESTAMP(0), WATERMARK FOR ts AS ts) WITH (
           'connector' = 'filesystem', 'path' = 'in', 'format' = 'csv', 'source.monitor-interval' = '10 ms');
         CREATE TABLE o (ts TIMESTAMP(0), dt STRING, hr STRING) PARTITIONED BY (dt, hr) WITH (
           'connector' = 'filesystem', 'path' = 'out', 'format' = 'csv',
           'sink.partition-commit.policy.kind' = 'success-file',
           'sink.partition-commit.trigger' = 'partition-time', 'sink.partition-commit.delay' = '1 h',
           'partition.time-extractor.timestamp-pattern' = '$dt $hr',
           'partition.time-extractor.timestamp-formatter' = 'yyyyMMdd HH');
         INSERT INTO o SELECT ts, DATE_FORMAT(ts, 'yyyyMMdd'), DATE_FORMAT(ts, 'HH') FROM t;",
    );
    let is_marked = |hour| job.path(format!("out/dt=20240229/hr={hour}/_SUCCESS")).exists();
    job.write("in/a", "2024-02-29 08:30:00\n2024-02-29 09:30:00\n");
    let mut running = job.start(2);
    running.wait_until("the first hour is marked", || is_marked("08"));
    running.stop();
    assert!(!is_marked("09"));

    job.write("in/b", "2024-02-29 10:30:00\n");
    let mut running = job.start(1);
    running.wait_until("the second hour is marked", || is_marked("09"));
    assert!(!is_marked("10"));
}
