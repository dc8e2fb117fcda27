use super::Input::Changelog;
use super::{AGGREGATES, Tables, aggregates, check, grouped};
use crate::row;

#[test]
fn normalizing_by_a_primary_key() {
    let query = "SET 'table.exec.source.cdc-events-duplicate' = 'true';
        CREATE TABLE keyed (PRIMARY KEY (id) NOT ENFORCED) LIKE a;
        SELECT id, v FROM keyed";
    check(Changelog, query, |tables| tables.a.iter().map(|row| row![row.id, row.v]).collect());
}

#[test]
fn upserts_by_the_key_of_the_query() {
    let calls = AGGREGATES.replace('@', "");
    let query = format!(
        "CREATE TABLE upserts (k BIGINT PRIMARY KEY NOT ENFORCED, a BIGINT, b BIGINT, c BIGINT,
           d BIGINT, e BIGINT, f BIGINT, g BIGINT) WITH ('connector' = 'print');
         INSERT INTO upserts SELECT k, {calls} FROM a GROUP BY k"
    );
    check(Changelog, &query, |tables| {
        grouped(&tables.a, |row| row.k).iter().map(|(k, rows)| aggregates(&[*k], rows)).collect()
    });
}

#[test]
fn upserts_by_another_key_show_the_latest_row_that_remains() {
    let query = "CREATE TABLE upserts (t BIGINT PRIMARY KEY NOT ENFORCED, id BIGINT) WITH ('connector' = 'print');
        INSERT INTO upserts SELECT t, id FROM a";
    check(Changelog, query, |Tables { a, .. }| {
        grouped(a, |row| row.t).iter().map(|(t, rows)| row![*t, rows[rows.len() - 1].id]).collect()
    });
}
