//! The scripts in `tests/conformance`, whose expected rows follow them as comments.

use std::fs;

use weir::{Result, Script};

use crate::harness::{Bench, Printed, repository};

#[test]
fn on_one_worker() {
    check_all(|script, seed| Bench::new(seed, 0).run(script, 1));
}

#[test]
fn on_three_workers() {
    check_all(|script, seed| Bench::new(seed, 0).run(script, 3));
}

#[test]
fn in_batches_of_one_row() {
    check_all(|script, seed| Bench::new(seed, 1).run(script, 2));
}

#[test]
fn with_crashes_and_rescaling() {
    check_all(|script, seed| Bench::new(seed, 4).run_with_crashes(script, 3, 12));
}

fn check_all(run: impl Fn(&Script, u64) -> Result<Printed>) {
    // The cases name their data relative to this folder. No other test has a relative path.
    let root = repository().join("tests/conformance");
    std::env::set_current_dir(&root).unwrap();
    let areas = fs::read_dir("cases").unwrap().map(|area| area.unwrap().path());
    let mut paths: Vec<_> = areas
        .flat_map(|area| fs::read_dir(area).unwrap())
        .map(|case| case.unwrap().path())
        .collect();
    paths.sort();
    assert!(paths.len() > 300);
    let faults = paths.iter().filter_map(|path| {
        let text = fs::read_to_string(path).unwrap();
        let Some((sql, expected)) = text.split_once("\n-- expect ") else {
            return Some(format!("{}: no recorded result", path.display()));
        };
        let seed = sql.bytes().map(u64::from).sum();
        let outcome = run(&Script::new("case.sql", sql), seed);
        Some(format!(
            "{}: {}",
            path.display(),
            compare(outcome, expected, sql.contains("-- approximate")).err()?
        ))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{} cases fail:\n{}", faults.len(), faults.join("\n"));
}

fn compare(outcome: Result<Printed>, expected: &str, approximate: bool) -> Result<(), String> {
    let (kind, rows) = expected.split_once('\n').unwrap_or((expected, ""));
    let printed = match (outcome, kind.strip_prefix("error")) {
        (Ok(printed), None) => printed,
        (Ok(_), Some(_)) => return Err("ran, but must be refused".into()),
        (Err(error), word) => {
            let word = word.map(|word| word.trim_start_matches([':', ' ']).to_lowercase());
            // Quoting the script does not count as naming the cause.
            let message = error.to_string().to_lowercase();
            let mut own_lines = message
                .lines()
                .filter(|line| !line.trim_start().starts_with(|c: char| c.is_ascii_digit()));
            let is_named = word.is_some_and(|word| own_lines.any(|line| line.contains(&word)));
            return if is_named { Ok(()) } else { Err(error.to_string()) };
        }
    };
    if kind == "append" && !printed.is_insert_only() {
        return Err("emitted updates".into());
    }
    let mut surplus = printed.table()?;
    for row in rows.split('\n').filter_map(|line| line.strip_prefix("-- ")) {
        let found =
            surplus.iter().position(|other| other == row || (approximate && is_close(row, other)));
        surplus.remove(
            found.ok_or_else(|| {
                format!("missing {row}; got {:?}", &surplus[..surplus.len().min(3)])
            })?,
        );
    }
    surplus.first().map_or(Ok(()), |row| Err(format!("surplus {row}")))
}

/// Equal but for the order in which floating-point numbers were added.
fn is_close(a: &str, b: &str) -> bool {
    let words = |row| str::split(row, ['[', ']', ',', ' ', '=', '{', '}']).collect::<Vec<_>>();
    let (a, b) = (words(a), words(b));
    a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(x), Ok(y)) if *a != b => (x - y).abs() <= 1e-9 * x.abs().max(1e-3),
            _ => *a == b,
        })
}
