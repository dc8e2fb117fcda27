use super::Input::{Changelog, Inserts};
use super::{AGGREGATES, Row, Tables, aggregates, check, grouped};
use crate::row;

#[test]
fn group_by() {
    for (input, mode) in [(Inserts, "streaming"), (Changelog, "streaming"), (Inserts, "batch")] {
        let query = format!(
            "SET 'execution.runtime-mode' = '{mode}'; SELECT k, {} FROM a GROUP BY k",
            AGGREGATES.replace('@', "")
        );
        check(input, &query, |tables| {
            grouped(&tables.a, |row| row.k)
                .iter()
                .map(|(k, rows)| aggregates(&[*k], rows))
                .collect()
        });
    }
}

#[test]
fn first_and_last_values_under_retraction() {
    check(Changelog, "SELECT k, FIRST_VALUE(id), LAST_VALUE(id) FROM a GROUP BY k", |tables| {
        grouped(&tables.a, |row| row.k)
            .iter()
            .map(|(k, rows)| row![*k, rows[0].id, rows[rows.len() - 1].id])
            .collect()
    });
}

/// `in_frame` sees a partition in its order, the current row's index and another's.
fn over(
    input: super::Input,
    window: &str,
    order: fn(&Row) -> i64,
    in_frame: impl Fn(&[Row], usize, usize) -> bool,
) {
    let query = format!(
        "SELECT id, {} FROM a WINDOW w AS (PARTITION BY k ORDER BY {window})",
        AGGREGATES.replace('@', "OVER w")
    );
    check(input, &query, |tables: &Tables| {
        let mut expected = vec![];
        for mut rows in grouped(&tables.a, |row| row.k).into_values() {
            rows.sort_by_key(order);
            for own in 0..rows.len() {
                let frame = (0..rows.len()).filter(|other| in_frame(&rows, own, *other));
                expected.push(aggregates(&[rows[own].id], frame.map(|other| &rows[other])));
            }
        }
        expected
    });
}

#[test]
fn over_a_range_of_event_time() {
    over(
        Inserts,
        "ts RANGE INTERVAL '20' SECOND PRECEDING",
        |row| row.t,
        |rows, own, other| (0..=20).contains(&(rows[own].t - rows[other].t)),
    );
    over(Inserts, "ts", |row| row.t, |rows, own, other| rows[other].t <= rows[own].t);
}

#[test]
fn over_rows() {
    over(
        Inserts,
        "ts ROWS 70 PRECEDING",
        |row| row.t,
        |_, own, other| other <= own && own - other <= 70,
    );
    over(
        Inserts,
        "pt ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING",
        |row| row.id,
        |_, own, other| (other + 2..=other + 5).contains(&own),
    );
}

#[test]
fn over_any_order() {
    over(
        Changelog,
        "t RANGE BETWEEN 9 PRECEDING AND 4 FOLLOWING",
        |row| row.t,
        |rows, own, other| (-4..=9).contains(&(rows[own].t - rows[other].t)),
    );
}

#[test]
fn lag_and_rank_in_event_time() {
    check(
        Inserts,
        "SELECT id, LAG(v, 2) OVER w, RANK() OVER w FROM a WINDOW w AS (PARTITION BY k ORDER BY ts)",
        |tables| {
            let mut expected = vec![];
            for mut rows in grouped(&tables.a, |row| row.k).into_values() {
                rows.sort_by_key(|row| row.t);
                for (index, own) in rows.iter().enumerate() {
                    let rank = 1 + rows.iter().filter(|other| other.t < own.t).count() as i64;
                    expected.push(row![
                        own.id,
                        index.checked_sub(2).and_then(|earlier| rows[earlier].v),
                        rank
                    ]);
                }
            }
            expected
        },
    );
}
