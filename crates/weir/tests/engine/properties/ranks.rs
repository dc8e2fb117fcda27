use std::cmp::Reverse;

use super::Input::{Changelog, Inserts};
use super::{Row, Tables, check, grouped};
use crate::row;

/// The rows whose place, by `ROW_NUMBER` in this order, is in `places`.
fn numbered<P: Ord, O: Ord>(
    tables: &Tables,
    partition: fn(&Row) -> P,
    order: fn(&Row) -> O,
    places: std::ops::RangeInclusive<i64>,
) -> Vec<String> {
    let mut expected = vec![];
    for mut rows in grouped(&tables.a, partition).into_values() {
        rows.sort_by_key(order);
        expected.extend(
            (1..)
                .zip(rows)
                .filter(|(place, _)| places.contains(place))
                .map(|(place, row)| row![row.id, place]),
        );
    }
    expected
}

fn query(function: &str, order: &str, places: &str) -> String {
    format!(
        "SELECT id, n FROM (SELECT *, {function}() OVER (PARTITION BY k ORDER BY {order}) AS n FROM a) WHERE n {places}"
    )
}

#[test]
fn top_n() {
    for input in [Inserts, Changelog] {
        check(input, &query("ROW_NUMBER", "v DESC, id", "BETWEEN 2 AND 4"), |tables| {
            numbered(tables, |row| row.k, |row| Reverse(row.v), 2..=4)
        });
    }
}

#[test]
fn top_n_with_ties() {
    for input in [Inserts, Changelog] {
        check(input, &query("RANK", "v", "<= 20"), |Tables { a, .. }| {
            let rank = |own: &Row| {
                1 + a.iter().filter(|other| other.k == own.k && other.v < own.v).count() as i64
            };
            a.iter().filter(|own| rank(own) <= 20).map(|own| row![own.id, rank(own)]).collect()
        });
    }
}

#[test]
fn deduplication() {
    check(Inserts, &query("ROW_NUMBER", "pt", "= 1"), |tables| {
        numbered(tables, |row| row.k, |row| row.id, 1..=1)
    });
    check(Inserts, &query("ROW_NUMBER", "ts", "= 1"), |tables| {
        numbered(tables, |row| row.k, |row| row.t, 1..=1)
    });
    check(Inserts, &query("ROW_NUMBER", "ts DESC", "= 1"), |tables| {
        numbered(tables, |row| row.k, |row| Reverse((row.t, row.id)), 1..=1)
    });
}

#[test]
fn top_n_of_windows() {
    let query = "SELECT id, n FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY v, id) AS n
        FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '30' SECOND)) WHERE n <= 2";
    check(Inserts, query, |tables| {
        numbered(tables, |row| (row.k, row.t.div_euclid(30)), |row| row.v, 1..=2)
    });
}
