use super::Input::{self, Changelog, Inserts};
use super::{Row, Tables, check};
use crate::row;

const KINDS: [&str; 6] = ["INNER", "LEFT", "RIGHT", "FULL", "EXISTS", "NOT EXISTS"];

fn check_kinds(
    input: Input,
    kinds: &[&str],
    [a, b]: [&str; 2],
    on: &str,
    matches: impl Fn(&Row, &Row) -> bool,
) {
    for kind in kinds {
        let query = match kind.ends_with("EXISTS") {
            true => format!(
                "SELECT x.id, x.id AS again FROM {a} AS x WHERE {kind} (SELECT * FROM {b} AS y WHERE {on})"
            ),
            false => {
                format!("SELECT x.id, y.id AS other FROM {a} AS x {kind} JOIN {b} AS y ON {on}")
            }
        };
        check(input, &query, |Tables { a, b }| {
            let has_match = |x: &&Row| b.iter().any(|y| matches(x, y));
            if kind.ends_with("EXISTS") {
                return a
                    .iter()
                    .filter(|x| has_match(x) == (*kind == "EXISTS"))
                    .map(|x| row![x.id, x.id])
                    .collect();
            }
            let pairs =
                a.iter().flat_map(|x| b.iter().filter(|y| matches(x, y)).map(|y| row![x.id, y.id]));
            let lone_left = a.iter().filter(|x| ["LEFT", "FULL"].contains(kind) && !has_match(x));
            let lone_right = b
                .iter()
                .filter(|y| ["RIGHT", "FULL"].contains(kind) && !a.iter().any(|x| matches(x, y)));
            pairs
                .chain(lone_left.map(|x| row![x.id, None]))
                .chain(lone_right.map(|y| row![None, y.id]))
                .collect()
        });
    }
}

#[test]
fn regular() {
    let matches = |x: &Row, y: &Row| x.v.is_some() && x.v == y.v && x.k < y.k;
    check_kinds(Changelog, &KINDS, ["a", "b"], "x.v = y.v AND x.k < y.k", matches);
    check_kinds(Inserts, &["FULL"], ["a", "b"], "x.v = y.v AND x.k < y.k", matches);
}

#[test]
fn interval() {
    let on = "x.k = y.k AND x.ts BETWEEN y.ts - INTERVAL '2' SECOND AND y.ts + INTERVAL '7' SECOND";
    check_kinds(Inserts, &["INNER", "FULL"], ["a", "b"], on, |x, y| {
        x.k == y.k && (-2..=7).contains(&(x.t - y.t))
    });
}

#[test]
fn window() {
    let [a, b] = ["a", "b"].map(|table| {
        format!("(SELECT * FROM TUMBLE(TABLE {table}, DESCRIPTOR(ts), INTERVAL '10' SECOND))")
    });
    let on = "x.k = y.k AND x.window_start = y.window_start AND x.window_end = y.window_end";
    check_kinds(Inserts, &KINDS[3..], [&a, &b], on, |x, y| {
        x.k == y.k && x.t.div_euclid(10) == y.t.div_euclid(10)
    });
}

#[test]
fn temporal() {
    let query = "CREATE VIEW versions AS SELECT k, id, ts FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS n FROM b) WHERE n = 1;
        SELECT x.id, y.id AS other FROM a AS x LEFT JOIN versions FOR SYSTEM_TIME AS OF x.ts AS y ON x.k = y.k";
    check(Inserts, query, |Tables { a, b }| {
        // A row that comes after a newer one of its key never becomes a version.
        let is_version =
            |y: &&Row| b.iter().all(|other| other.k != y.k || other.id > y.id || other.t <= y.t);
        let version =
            |x: &Row| b.iter().filter(is_version).rfind(|y| y.k == x.k && y.t <= x.t).map(|y| y.id);
        a.iter().map(|x| row![x.id, version(x)]).collect()
    });
}
