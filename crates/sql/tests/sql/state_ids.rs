//! Which edits keep an operator's state.

use weir_plan::{Node, Op};
use weir_sql::Outcome;

use crate::harness::run;

const TABLE: &str = "CREATE TABLE t (k INT, a INT, b INT) WITH ('connector' = 'x');";
const SUMS: &str = "SELECT k, SUM(a) FROM t GROUP BY k";

fn nodes(query: &str) -> Vec<Node> {
    match run("ids.sql", &format!("{TABLE}{query}")).pop() {
        Some((_, Ok(Outcome::Query(plan) | Outcome::Insert(plan)))) => plan.nodes,
        _ => panic!("{query} has no plan"),
    }
}

fn ids(query: &str, wanted: fn(&Op) -> bool) -> Vec<String> {
    nodes(query).into_iter().filter(|node| wanted(&node.op)).map(|node| node.state_id).collect()
}

fn aggregates(query: &str) -> Vec<String> {
    ids(query, |op| matches!(op, Op::Aggregate(_)))
}

/// Saved state is found by these ids, so a change here must be a deliberate one.
#[test]
fn ids_are_part_of_the_stored_format() {
    let stored = ["scan-76d362220a06cbe9", "aggregate-e0505c61c57f0202", "write-ba5591f2fd58b7cc"];
    assert_eq!(ids(SUMS, |_| true), stored);
}

#[test]
fn edits_around_an_aggregate_keep_its_state() {
    for edited in [
        "SELECT k AS n, SUM(a) * 2 AS total FROM t GROUP BY k HAVING SUM(a) > 5",
        "SELECT k, SUM(a) FROM t WHERE b > 0 GROUP BY k",
        "SELECT j, SUM(x) FROM (SELECT b, k AS j, a AS x FROM t) GROUP BY j",
        "SELECT k, SUM(a) FROM t GROUP BY k UNION ALL SELECT b, b FROM t",
        "CREATE TABLE p WITH ('connector' = 'print') AS SELECT k, SUM(a) FROM t GROUP BY k",
    ] {
        assert_eq!(aggregates(edited), aggregates(SUMS), "{edited}");
        let scans = |query| ids(query, |op| matches!(op, Op::Scan(_)));
        assert_eq!(scans(edited), scans(SUMS), "{edited}");
    }
}

#[test]
fn another_computation_has_other_state() {
    for edited in [
        "SELECT k, SUM(b) FROM t GROUP BY k",
        "SELECT k, SUM(a + 1) FROM t GROUP BY k",
        "SELECT k, MAX(a) FROM t GROUP BY k",
        "SELECT b, SUM(a) FROM t GROUP BY b",
        "ALTER TABLE t MODIFY a BIGINT; SELECT k, SUM(a) FROM t GROUP BY k",
        "ALTER TABLE t SET ('changelog' = 'retract'); SELECT k, SUM(a) FROM t GROUP BY k",
    ] {
        assert_ne!(aggregates(edited), aggregates(SUMS), "{edited}");
    }
}

#[test]
fn twins_are_told_apart_by_their_filters_in_any_order() {
    let [low, high] =
        ["<", ">"].map(|op| format!("SELECT k, SUM(a) FROM t WHERE b {op} 5 GROUP BY k"));
    let one_way = aggregates(&format!("{low} UNION ALL {high}"));
    let mut other_way = aggregates(&format!("{high} UNION ALL {low}"));
    other_way.reverse();
    assert_eq!(one_way, other_way);
    assert_ne!(one_way[0], one_way[1]);
}
