//! The command line: flags, exit statuses, and what goes to which stream.

use std::fs;
use std::process::Command;

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs `weir` in a folder that holds these files.
fn weir(arguments: &str, files: &[(&str, &[u8])]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_weir"))
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .env("XDG_STATE_HOME", folder.path().join("state"))
        .env_remove("FLINK_CONF_DIR")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn run(flags: &str, script: &str) -> Ran {
    weir(format!("run job.sql {flags}").trim(), &[("job.sql", script.as_bytes())])
}

const EPOCH: &str = "CREATE TABLE out WITH ('connector' = 'print') AS SELECT CAST(TO_TIMESTAMP_LTZ(0, 3) AS TIMESTAMP(0)) AS t;";

#[test]
fn the_demo_prints_alerts() {
    let ran = weir("demo --events 1000", &[]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    assert!(ran.stdout.contains("review: spree") && ran.stdout.contains("block: risky transfer"));
}

#[test]
fn set_overrides_flags_which_override_the_configuration_file() {
    let config = ("config.yaml", &b"table:\n  local-time-zone: GMT+01:00\n"[..]);
    let set = format!("SET 'table.local-time-zone' = 'GMT+03:00'; {EPOCH}");
    let flag = " -D table.local-time-zone=GMT+02:00";
    for (flags, script, hour) in [("", EPOCH, 1), (flag, EPOCH, 2), (flag, &set, 3)] {
        let ran = weir(
            &format!("run job.sql --config .{flags}"),
            &[config, ("job.sql", script.as_bytes())],
        );
        assert_eq!(ran.stdout, format!("+I[1970-01-01T0{hour}:00]\n"), "{}", ran.stderr);
    }
}

#[test]
fn an_initialisation_file_declares_for_the_script() {
    let files =
        [("init.sql", &b"CREATE VIEW v AS SELECT 42 AS n;"[..]), ("job.sql", b"SELECT * FROM v;")];
    assert!(weir("run job.sql -i init.sql", &files).stdout.contains(" 42 |"));
    assert!(weir("run init.sql -i job.sql", &files).stderr.contains("job.sql:1"));
}

#[test]
fn a_misspelt_setting_is_refused_and_any_other_is_reported() {
    for key in [
        "table.local-timezone",
        "table.local.time.zone",
        "Table.local-time-zone",
        "table.locl-time-zon",
    ] {
        let ran = run("", &format!("SET '{key}' = 'UTC';\n{EPOCH}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (1, ""));
        assert!(
            ran.stderr.contains("job.sql:1") && ran.stderr.contains("`table.local-time-zone`"),
            "{}",
            ran.stderr
        );
    }
    for key in ["table.exec.mini-batch.enabled", "our.own.key"] {
        let ran = run(&format!("-D {key}=true"), EPOCH);
        assert!(ran.status == 0 && ran.stderr.contains(key) && ran.stderr.contains("no effect"));
    }
    assert!(run("-D execution.checkpointing.interval=soon", EPOCH).stderr.contains("`soon`"));
}

#[test]
fn check_reports_every_failing_statement_and_connects_to_nothing() {
    let script = "CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = 'absent', 'format' = 'csv');
        SELECT n FROM t;\nSELECT m FROM t;\nSELEC 1;\n";
    let ran = weir("check job.sql", &[("job.sql", script.as_bytes())]);
    assert_eq!((ran.status, ran.stdout.as_str()), (1, "statements: 4, failing: 2\n"));
    assert!(
        ran.stderr.contains("job.sql:3:8") && ran.stderr.contains("job.sql:4:1"),
        "{}",
        ran.stderr
    );
}

#[test]
fn wrong_usage_and_unreadable_scripts_have_their_statuses() {
    assert_eq!(run("-p 0", EPOCH).status, 2);
    assert_eq!(run("-D nothing", EPOCH).status, 2);
    assert!(run("-p 513", EPOCH).stderr.contains("512"));
    let (absent, latin) =
        (weir("run absent.sql", &[]), weir("run a.sql", &[("a.sql", b"\nSELECT '\xe9'")]));
    assert!(absent.status == 1 && absent.stderr.contains("absent.sql"));
    assert!(latin.status == 1 && latin.stderr.contains("line 2") && latin.stderr.contains("UTF-8"));
}

#[test]
fn a_script_gives_the_same_result_however_it_was_saved() {
    let clean = format!("-- The start of time\nSET 'table.local-time-zone' = 'UTC';\n{EPOCH}\n");
    for saved in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}")]
    {
        assert_eq!(run("", &saved).stdout, "+I[1970-01-01T00:00]\n");
    }
}

#[test]
fn a_secret_is_not_quoted_with_the_line_that_holds_it() {
    let ran = run(
        "",
        "CREATE TABLE t (n INT) WITH ('connector' = 'kafka', 'properties.ssl.key.password' = 'hunter2' 'topic');",
    );
    assert!(
        ran.status == 1 && ran.stderr.contains("job.sql:1") && !ran.stderr.contains("hunter2"),
        "{}",
        ran.stderr
    );
}
