//! Each stateful operator against a naive recomputation, on seeded random input, through crashes
//! and rescaling. Every third seed has so little memory that all state is on disk between steps.

mod aggregates;
mod changelogs;
mod joins;
mod patterns;
mod ranks;
mod windows;

use std::fmt::Display;

use fastrand::Rng;
use weir::Script;

use crate::harness::Bench;

const SEEDS: u64 = 6;
/// Seconds by which rows are out of order, at most. Some are exactly at the watermark.
const DISORDER: i64 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    /// Ascends in order of arrival.
    pub id: i64,
    pub k: i64,
    pub v: Option<i64>,
    /// The event time, in seconds.
    pub t: i64,
}

/// The tables `a` and `b` as they end up, each in order of arrival.
pub struct Tables {
    pub a: Vec<Row>,
    pub b: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Inserts,
    Changelog,
}

/// A row as `print` writes it.
#[macro_export]
macro_rules! row {
    ($($value:expr),+) => {
        format!("[{}]", [$($crate::properties::show(Option::<i64>::from($value))),+].join(", "))
    };
}

pub fn show(value: Option<impl Display>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

pub const AGGREGATES: &str =
    "COUNT(*) @, SUM(v) @, MIN(v) @, MAX(v) @, COUNT(DISTINCT v) @, SUM(DISTINCT v) @, AVG(v) @";

/// What [`AGGREGATES`] gives, after these leading columns.
pub fn aggregates<'a>(leading: &[i64], rows: impl IntoIterator<Item = &'a Row>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let values: Vec<_> = rows.iter().filter_map(|row| row.v).collect();
    let distinct: std::collections::BTreeSet<_> = values.iter().copied().collect();
    let sum = values.iter().copied().reduce(|a, b| a + b);
    let results = [
        Some(rows.len() as i64),
        sum,
        distinct.first().copied(),
        distinct.last().copied(),
        Some(distinct.len() as i64),
        distinct.iter().copied().reduce(|a, b| a + b),
        sum.map(|sum| sum / values.len() as i64),
    ];
    let all: Vec<_> = leading.iter().copied().map(Some).chain(results).map(show).collect();
    format!("[{}]", all.join(", "))
}

pub fn grouped<K: Ord>(
    rows: &[Row],
    key: impl Fn(&Row) -> K,
) -> std::collections::BTreeMap<K, Vec<Row>> {
    let mut groups = std::collections::BTreeMap::<K, Vec<Row>>::new();
    rows.iter().for_each(|row| groups.entry(key(row)).or_default().push(*row));
    groups
}

/// `query` may be preceded by other statements. `#(x)` in it is the timestamp `x` in seconds.
pub fn check(input: Input, query: &str, oracle: impl Fn(&Tables) -> Vec<String>) {
    let (settings, query) = query.rsplit_once(';').unwrap_or(("", query));
    let query = query.replace("#(", "TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', ");
    for seed in 0..SEEDS {
        let mut dice = Rng::with_seed(seed + query.len() as u64 * SEEDS);
        let mut bench = Bench::new(seed, [1, 7, 60][seed as usize / 2 % 3]);
        if seed % 3 == 1 {
            bench = bench.with("taskmanager.memory.process.size", "2 kb");
        }
        let mut sql = String::new();
        let [a, b] = ["a", "b"].map(|name| {
            let (rows, text) = generate(input, &mut dice);
            let path = bench.folder.path().join(name);
            std::fs::write(&path, text).unwrap();
            let (time, format) = match input {
                Input::Inserts => (
                    format!(
                        "pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '{DISORDER}' SECOND"
                    ),
                    "json",
                ),
                Input::Changelog => {
                    ("WATERMARK FOR ts AS ts - INTERVAL '1' DAY".into(), "debezium-json")
                }
            };
            sql += &format!(
                "CREATE TABLE {name} (id BIGINT, k BIGINT, v BIGINT, t BIGINT,
                   ts AS CAST(TO_TIMESTAMP_LTZ(t * 1000, 3) AS TIMESTAMP(3)), {time})
                 WITH ('connector' = 'filesystem', 'path' = '{}', 'format' = '{format}');",
                path.display()
            );
            rows
        });
        let is_upsert = query.contains("INSERT INTO upserts");
        let into =
            if is_upsert { "" } else { "CREATE TABLE printed WITH ('connector' = 'print') AS" };
        sql += &format!("{settings}; {into} {query};");
        let printed = bench.run_with_crashes(&Script::new("property.sql", sql), 4, 70).unwrap();
        let mut expected = oracle(&Tables { a, b });
        expected.sort();
        assert!(!expected.is_empty(), "seed {seed} shows nothing for {query}");
        let table = if is_upsert { Ok(printed.upserted()) } else { printed.table() };
        assert_eq!(table, Ok(expected), "seed {seed}: {query}");
    }
}

/// The rows that remain, and the file that yields them.
fn generate(input: Input, dice: &mut Rng) -> (Vec<Row>, String) {
    let json = |row: Option<Row>| {
        show(row.map(|r| format!(r#"{{"id":{},"k":{},"v":{},"t":{}}}"#, r.id, r.k, show(r.v), r.t)))
    };
    let (mut rows, mut text, mut clock) = (Vec::<Row>::new(), String::new(), -30);
    for id in 0..160 {
        clock += [0, 0, 1, 1, 2, 9][dice.usize(..6)];
        // Half the rows have one key, which takes it past the sizes at which state changes form.
        let k = if dice.bool() { 0 } else { dice.i64(1..6) };
        let mut after = Some(Row {
            id,
            k,
            v: (dice.u8(..6) > 0).then(|| dice.i64(-5..15)),
            t: clock + dice.i64(0..=DISORDER),
        });
        let before = (input == Input::Changelog && !rows.is_empty() && dice.u8(..3) == 0)
            .then(|| rows.remove(dice.usize(..rows.len())));
        after = after.filter(|_| before.is_none() || dice.bool());
        rows.extend(after);
        let op = if before.is_none() {
            "c"
        } else if after.is_some() {
            "u"
        } else {
            "d"
        };
        text += &match input {
            Input::Inserts => format!("{}\n", json(after)),
            Input::Changelog => format!(
                "{{\"before\":{},\"after\":{},\"op\":\"{op}\"}}\n",
                json(before),
                json(after)
            ),
        };
    }
    (rows, text)
}
