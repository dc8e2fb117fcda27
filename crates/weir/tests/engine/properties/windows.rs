use super::Input::{self, Changelog, Inserts};
use super::{AGGREGATES, Row, aggregates, check, grouped};
use crate::row;

const EARLY: &str = "SET 'table.exec.emit.early-fire.enabled' = 'true'; SET 'table.exec.emit.early-fire.delay' = '0 s';";

fn check_windows(
    input: Input,
    settings: &str,
    table: &str,
    windows_of: impl Fn(&[Row]) -> Vec<(i64, i64)>,
) {
    let calls = AGGREGATES.replace('@', "");
    let query = format!(
        "{settings} SELECT k, #(window_start), #(window_end), {calls} FROM {table} GROUP BY k, window_start, window_end"
    );
    check(input, &query, |tables| {
        let mut expected = vec![];
        for (k, rows) in grouped(&tables.a, |row| row.k) {
            for (start, end) in windows_of(&rows) {
                let inside: Vec<_> =
                    rows.iter().filter(|row| (start..end).contains(&row.t)).collect();
                expected.extend((!inside.is_empty()).then(|| aggregates(&[k, start, end], inside)));
            }
        }
        expected
    });
}

#[test]
fn tumbling() {
    for (input, settings) in [(Inserts, ""), (Changelog, ""), (Inserts, EARLY)] {
        let table = "TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '3' SECOND)";
        check_windows(input, settings, table, |_| {
            (-9..60).map(|n| (n * 20 + 3, n * 20 + 23)).collect()
        });
    }
}

#[test]
fn hopping() {
    for (input, settings) in [(Inserts, ""), (Changelog, ""), (Inserts, EARLY)] {
        let table = "HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '6' SECOND, INTERVAL '30' SECOND)";
        check_windows(input, settings, table, |_| {
            (-20..200).map(|n| (n * 6, n * 6 + 30)).collect()
        });
    }
}

#[test]
fn cumulating() {
    let table = "CUMULATE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)";
    check_windows(Inserts, "", table, |_| {
        (-9..120i64).map(|n| (n.div_euclid(4) * 40, n * 10 + 10)).collect()
    });
}

const SESSIONS: &str = "SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' SECOND)";

fn sessions(rows: &[Row]) -> Vec<(i64, i64)> {
    let mut times: Vec<_> = rows.iter().map(|row| row.t).collect();
    times.sort();
    times.chunk_by(|a, b| b - a <= 3).map(|times| (times[0], times[times.len() - 1] + 3)).collect()
}

#[test]
fn session_aggregates() {
    check_windows(Inserts, "", SESSIONS, sessions);
    check_windows(Inserts, EARLY, SESSIONS, sessions);
}

#[test]
fn rows_with_their_sessions() {
    check(
        Inserts,
        &format!("SELECT id, #(window_start), #(window_end) FROM {SESSIONS}"),
        |tables| {
            let by_key = grouped(&tables.a, |row| row.k);
            let with_session = |row: &Row| {
                let (start, end) = sessions(&by_key[&row.k])
                    .into_iter()
                    .rfind(|(start, _)| *start <= row.t)
                    .unwrap();
                row![row.id, start, end]
            };
            tables.a.iter().map(with_session).collect()
        },
    );
}
