//! What running a script again does after a crash, an edit, or damage to its checkpoint.

use std::fs;
use std::path::PathBuf;

use weir::{Runner, Script, Start};

use crate::faults::{CRASH, Cue};
use crate::harness::Bench;

const COUNTS: &str = "CREATE TABLE counts WITH ('connector' = 'print') AS SELECT MOD(n, 2), COUNT(*) FROM numbers GROUP BY MOD(n, 2);";

fn script(bench: &Bench, statements: &str) -> Script {
    let path = bench.folder.path().join("numbers.csv");
    fs::write(&path, (0..100).map(|n| format!("{n}\n")).collect::<String>()).unwrap();
    let table = format!(
        "CREATE TABLE numbers (n INT) WITH ('connector' = 'filesystem', 'path' = '{}', 'format' = 'csv');",
        path.display()
    );
    Script::new("job.sql", format!("{table}\n{statements}"))
}

/// After a checkpoint that has read `rows` rows in all.
fn crashed(statements: &str, rows: usize) -> Bench {
    let bench = Bench::new(0, 1).with("execution.checkpointing.interval", "1 ms");
    let error =
        bench.runner(2, Cue::Checkpoint(rows, 5)).run(&script(&bench, statements)).unwrap_err();
    assert_eq!(error.message(), CRASH);
    bench
}

fn files(bench: &Bench, kind: &str) -> Vec<PathBuf> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folder = entries(bench.folder.path().to_owned()).find(|path| path.is_dir()).unwrap();
    entries(folder)
        .filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with(kind))
        .collect()
}

fn rerun(bench: &Bench, start: Start, statements: &str) -> Result<Vec<String>, String> {
    let runner = Runner { start, ..bench.runner(3, Cue::None) };
    runner.run(&script(bench, statements)).map_err(|error| error.to_string())?;
    bench.printed().table()
}

#[test]
fn finished_jobs_are_skipped_and_an_ended_script_starts_over() {
    let both = format!(
        "CREATE TABLE first WITH ('connector' = 'print') AS SELECT n FROM numbers WHERE n = 7; {COUNTS}"
    );
    let bench = crashed(&both, 140);
    assert_eq!(rerun(&bench, Start::Resume, &both).unwrap(), ["[0, 50]", "[1, 50]", "[7]"]);
    assert!(files(&bench, "checkpoint").is_empty() && files(&bench, "data").is_empty());
    assert_eq!(rerun(&bench, Start::Resume, &both).unwrap().len(), 6);
}

#[test]
fn an_edited_filter_keeps_the_state() {
    let edited = COUNTS.replace("FROM numbers", "FROM numbers WHERE n < 90");
    assert_eq!(
        rerun(&crashed(COUNTS, 40), Start::Resume, &edited).unwrap(),
        ["[0, 45]", "[1, 45]"]
    );
}

#[test]
fn state_that_no_longer_fits_is_dropped_only_when_allowed() {
    let (bench, edited) = (crashed(COUNTS, 40), COUNTS.replace("COUNT(*)", "MAX(n)"));
    let refusal = rerun(&bench, Start::Resume, &edited).unwrap_err();
    assert!(refusal.contains("no longer fits") && refusal.contains("-n"), "{refusal}");

    let folder = files(&bench, "checkpoint")[0].parent().unwrap().to_owned();
    let checker = Runner { start: Start::From(folder), ..bench.runner(1, Cue::None) };
    let fit = checker.check(&script(&bench, &edited)).unwrap().state.unwrap();
    assert!(fit.lost.len() == 1 && fit.lost[0].contains("COUNT"), "{fit:?}");

    let bench = bench.with("execution.state-recovery.ignore-unclaimed-state", "true");
    assert!(rerun(&bench, Start::Resume, &edited).unwrap().contains(&"[1, 99]".to_owned()));
}

#[test]
fn other_tables_need_a_choice() {
    let bench = crashed(COUNTS, 40);
    let other = "CREATE TABLE gone WITH ('connector' = 'blackhole') AS SELECT n FROM numbers;";
    let refusal = rerun(&bench, Start::Resume, other).unwrap_err();
    assert!(refusal.contains("other tables") && refusal.contains("--fresh"), "{refusal}");
    bench.stage.0.lock().printed.clear();
    assert_eq!(rerun(&bench, Start::Fresh, COUNTS).unwrap(), ["[0, 50]", "[1, 50]"]);
}

#[test]
fn a_checkpoint_that_was_moved_restores_under_another_name() {
    let bench = crashed(COUNTS, 40);
    let moved = bench.folder.path().join("moved");
    fs::rename(files(&bench, "checkpoint")[0].parent().unwrap(), &moved).unwrap();
    let bench = bench.with("pipeline.name", "other");
    assert_eq!(rerun(&bench, Start::From(moved), COUNTS).unwrap(), ["[0, 50]", "[1, 50]"]);
}

#[test]
fn a_damaged_checkpoint_is_named_and_never_passed_over() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[1] ^= 1, |bytes| bytes.clear()];
    for (kind, damage) in
        ["checkpoint", "data"].into_iter().flat_map(|kind| damages.map(|damage| (kind, damage)))
    {
        let bench = crashed(COUNTS, 40);
        for path in files(&bench, kind) {
            let mut bytes = fs::read(&path).unwrap();
            if !bytes.is_empty() {
                damage(&mut bytes);
            }
            fs::write(path, bytes).unwrap();
        }
        let error = rerun(&bench, Start::Resume, COUNTS).unwrap_err();
        assert!(error.contains("is damaged") && error.contains(&format!("/{kind}-")), "{error}");
    }
}

#[test]
fn a_second_run_fences_the_first() {
    let bench = Bench::new(0, 1).with("execution.checkpointing.interval", "1 ms");
    let script = script(&bench, COUNTS);
    let (first, second) = (bench.runner(1, Cue::None), bench.runner(2, Cue::None));
    bench.stage.0.lock().cue = Cue::Hold(40);
    std::thread::scope(|scope| {
        let first = scope.spawn(|| first.run(&script));
        while bench.printed().table().unwrap() != ["[0, 20]", "[1, 20]"] {
            std::thread::yield_now();
        }
        let second = scope.spawn(|| second.run(&script));
        while !files(&bench, "owner-000002").iter().any(|owner| owner.exists()) {
            std::thread::yield_now();
        }
        bench.stage.0.lock().cue = Cue::None;
        assert!(first.join().unwrap().unwrap_err().message().contains("taken over"));
        second.join().unwrap().unwrap();
    });
    assert_eq!(bench.printed().table().unwrap(), ["[0, 50]", "[1, 50]"]);
}

#[test]
fn hashmap_state_fails_clearly_past_its_memory() {
    let bench = Bench::new(0, 0)
        .with("state.backend.type", "hashmap")
        .with("taskmanager.memory.process.size", "1 kb");
    let error = rerun(&bench, Start::Resume, &COUNTS.replace("MOD(n, 2)", "n")).unwrap_err();
    assert!(error.contains("outgrown") && error.contains("state.backend.type"), "{error}");
}
