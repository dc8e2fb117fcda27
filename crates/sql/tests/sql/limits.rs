//! Large statements of real use are planned, and those past a limit are refused.

use crate::harness::{on_large_stack, run};

const TABLE: &str = "CREATE TABLE t (a INT, s STRING) WITH ('connector' = 'x');";

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

fn wrapped(count: usize, before: &str, core: &str, after: &str) -> String {
    format!("{}{core}{}", before.repeat(count), after.repeat(count))
}

/// Each view reads the one before it, as `{}` in `query`.
fn views(count: usize, query: &str) -> String {
    let view = |n| format!("CREATE VIEW v{} AS {};", n + 1, query.replace("{}", &format!("v{n}")));
    format!("CREATE VIEW v0 AS TABLE t; {} SELECT * FROM v{count}", joined(count, "", view))
}

fn first_error(statements: &str) -> Option<String> {
    let outcomes = run("limits.sql", &format!("{TABLE}{statements}"));
    outcomes.into_iter().find_map(|(_, outcome)| Some(outcome.err()?.message().to_owned()))
}

#[test]
fn large_statements_are_planned() {
    on_large_stack(|| {
        for statement in [
            format!("SELECT a FROM t WHERE {}", joined(5000, " OR ", |n| format!("a = {n}"))),
            format!("SELECT a FROM t WHERE {}", joined(5000, " AND ", |n| format!("a <> {n}"))),
            format!("SELECT a FROM t WHERE a IN ({})", joined(20_000, ",", |n| n.to_string())),
            format!("SELECT {} FROM t", joined(3000, ",", |n| format!("a + {n}"))),
            format!("SELECT {} FROM t", joined(900, " || ", |_| "s".into())),
            format!("SELECT {} FROM t", wrapped(150, "COALESCE(", "a", ", a)")),
            format!("VALUES {}", joined(10_000, ",", |n| format!("({n}, 'x')"))),
            joined(1000, " UNION ALL ", |n| format!("SELECT a FROM t WHERE a = {n}")),
            format!(
                "SELECT t.a FROM t {}",
                joined(100, " ", |n| format!("JOIN t t{n} ON t{n}.a = t.a"))
            ),
            wrapped(150, "SELECT * FROM (", "SELECT * FROM t", ")"),
            wrapped(100, "SELECT a FROM t WHERE a IN (", "SELECT a FROM t", ")"),
            views(60, "SELECT * FROM {} UNION ALL SELECT * FROM {} WHERE a > 1"),
            views(60, "SELECT a + a AS a FROM {} WHERE a > 1"),
            views(40, "SELECT x.a FROM {} x, {} y WHERE x.a = y.a AND x.a > 1"),
        ] {
            assert_eq!(first_error(&statement), None, "{statement:.80}");
        }
    });
}

#[test]
fn statements_past_a_limit_are_refused() {
    on_large_stack(|| {
        let correlated = |n| format!("SELECT 1 FROM t t{} WHERE t{n}.a > 1 AND EXISTS (", n + 1);
        for statement in [
            " ".repeat(9 << 20),
            format!("SELECT {}", joined(250_000, ",", |_| "1".into())),
            format!("SELECT {}", joined(50_000, "+", |_| "1".into())),
            format!("SELECT 1 {} AND TRUE", "IS NULL ".repeat(50_000)),
            format!("SELECT {}", wrapped(20_000, "(", "1", ")")),
            format!("SELECT {}TRUE", "NOT ".repeat(20_000)),
            format!("SELECT {}", wrapped(5000, "CASE WHEN TRUE THEN ", "1", " END")),
            format!("SELECT {}", wrapped(5000, "CAST(", "1", " AS INT)")),
            format!("SELECT CAST(NULL AS {})", wrapped(5000, "ARRAY<", "INT", ">")),
            format!("SELECT CAST(NULL AS INT{})", " ARRAY".repeat(5000)),
            wrapped(5000, "SELECT * FROM (", "SELECT 1", ")"),
            wrapped(5000, "SELECT (", "SELECT 1", ")"),
            format!("SELECT 1 FROM {}", wrapped(5000, "(", "t", ")")),
            format!("SELECT 1 FROM {}", joined(5000, ",", |n| format!("t t{n}"))),
            format!("SELECT 1 {}", "UNION SELECT 1 EXCEPT SELECT 2 ".repeat(2000)),
            format!("SELECT 1 FROM t GROUP BY CUBE({})", joined(40, ",", |n| format!("a + {n}"))),
            format!("SELECT 1 FROM t t0 WHERE EXISTS ({}", joined(60, "", correlated))
                + &wrapped(61, "", "TABLE t", ")"),
            format!(
                "WITH c0 AS (TABLE t){} TABLE c5000",
                joined(5000, "", |n| format!(", c{} AS (SELECT a FROM c{n})", n + 1))
            ),
            "CREATE TEMPORARY VIEW t AS SELECT * FROM t; SELECT * FROM t".into(),
        ] {
            let error = first_error(&statement).unwrap_or_default();
            assert!(error.contains("limit of"), "{statement:.80} gives `{error}`");
        }
    });
}

#[test]
fn faults_inside_nested_calls_are_found_without_endless_backtracking() {
    on_large_stack(|| {
        for opening in ["POSITION(", "ARRAY[", "CASE ", "INTERVAL ", "CEIL(", "a IN (", "NOT ("] {
            assert!(first_error(&format!("SELECT {} FROM", opening.repeat(80))).is_some());
        }
    });
}
