//! Late rows, processing time, expiry, and work that takes many steps.

use std::fs;

use weir::Script;

use crate::faults::Cue;
use crate::harness::Bench;

/// A table `t` of these seconds in order of arrival, with no allowance for disorder.
fn script(bench: &Bench, seconds: impl IntoIterator<Item = i64>, query: &str) -> Script {
    let path = bench.folder.path().join("t.csv");
    fs::write(&path, seconds.into_iter().map(|second| format!("{second}\n")).collect::<String>())
        .unwrap();
    let sql = format!(
        "CREATE TABLE t (s BIGINT, ts AS TO_TIMESTAMP_LTZ(s * 1000, 3), pt AS PROCTIME(), WATERMARK FOR ts AS ts)
         WITH ('connector' = 'filesystem', 'path' = '{}', 'format' = 'csv');
         CREATE TABLE printed WITH ('connector' = 'print') AS {query};",
        path.display()
    );
    Script::new("job.sql", sql)
}

fn script_file(bench: &Bench, prefix: &str) -> Option<String> {
    let entries =
        |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files = entries(bench.folder.path().to_owned()).flat_map(entries);
    fs::read_to_string(
        files.find(|path| path.file_name().unwrap().to_str().unwrap().starts_with(prefix))?,
    )
    .ok()
}

#[test]
fn a_late_row_is_kept_aside_and_a_straggler_counts_in_its_open_windows() {
    let bench = Bench::new(0, 1);
    let query = "SELECT SECOND(window_end), COUNT(*), MIN(s), MAX(s) FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND)
        GROUP BY window_start, window_end";
    let printed = bench.run(&script(&bench, [5, 15, 25, 41, 21, 7, 41], query), 2).unwrap();
    let expected = [
        "[0, 2, 41, 41]",
        "[10, 1, 5, 5]",
        "[10, 2, 41, 41]",
        "[20, 2, 5, 15]",
        "[30, 3, 5, 25]",
        "[40, 2, 15, 25]",
        "[50, 4, 21, 41]",
    ];
    assert_eq!(printed.table().unwrap(), expected);
    let rejected = script_file(&bench, "rejected-rows").unwrap();
    assert!(
        rejected.lines().count() == 1
            && rejected.contains(r#""reason":"late""#)
            && rejected.contains(r#""s":"7""#),
        "{rejected}"
    );
}

#[test]
fn processing_time_windows_lose_no_row() {
    let bench = Bench::new(0, 3);
    let query = "SELECT SUM(n) FROM (
        SELECT COUNT(*) AS n FROM (SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(pt), INTERVAL '0.002' SECOND))
        GROUP BY MOD(s, 5), window_start, window_end)";
    let script = script(&bench, 0..300, query);
    assert_eq!(bench.run_with_crashes(&script, 3, 100).unwrap().table().unwrap(), ["[300]"]);
}

#[test]
fn state_expires_without_traffic() {
    let bench = Bench::new(0, 1)
        .with("table.exec.state.ttl", "300 ms")
        .with("execution.checkpointing.interval", "1 ms");
    let (script, runner) = (
        script(&bench, [1, 1], "SELECT s, COUNT(*) FROM t GROUP BY s"),
        bench.runner(2, Cue::Hold(1)),
    );
    std::thread::scope(|scope| {
        let running = scope.spawn(|| runner.run(&script));
        let has_expired = || {
            !bench.printed().0.is_empty()
                && script_file(&bench, "checkpoint")
                    .is_some_and(|manifest| manifest.contains(r#""entries":0"#))
        };
        while !has_expired() && !running.is_finished() {
            std::thread::yield_now();
        }
        bench.stage.0.lock().cue = Cue::None;
    });
    assert_eq!(bench.printed().0, "+I[1, 1]\n+I[1, 1]\n");
}

#[test]
fn more_windows_than_one_step_can_close_all_come_in_time() {
    let bench = Bench::new(0, 5000);
    let query = "SELECT COUNT(*), SUM(s) FROM (
          SELECT s, window_start, window_end FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY s, window_start, window_end)
        GROUP BY window_start, window_end";
    let script = script(&bench, 40_000..100_000, query);
    assert_eq!(
        bench.run_with_crashes(&script, 3, 40_000).unwrap().table().unwrap(),
        ["[13600, 1267513200]", "[46400, 2932456800]"]
    );
}

#[test]
fn a_join_that_multiplies_its_rows_is_complete() {
    let bench = Bench::new(0, 400);
    let script = script(&bench, 0..1000, "SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.s < b.s");
    assert_eq!(bench.run_with_crashes(&script, 3, 500).unwrap().table().unwrap(), ["[499500]"]);
}

#[test]
fn a_row_without_event_time_fails_the_job() {
    let bench = Bench::new(0, 0);
    let query = "SELECT COUNT(*) FROM (
          SELECT b.ts FROM t AS a LEFT JOIN t AS b ON a.s = b.s + 1 AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '1' SECOND)
        GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE)";
    let error = bench.run(&script(&bench, [1, 2], query), 1).err().unwrap();
    assert!(error.message().contains("NULL as its event time"), "{error}");
}
