//! No input may panic a decoder, or leave its columns of different lengths.

use fastrand::Rng;
use weir_core::{Changes, RowKind};

use crate::support::*;

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    const PIECES: [&str; 20] = [
        "\"",
        "\\",
        "\n",
        "\r",
        ",",
        ";",
        "{",
        "}",
        "[",
        "]",
        ":",
        "null",
        "-",
        "e9999",
        "\\u",
        "#",
        " ",
        "，",
        "99999999999999999999999999999999999999999",
        "\"data\":",
    ];
    let at = random.usize(..=bytes.len());
    let end = bytes.len().min(at + random.usize(..12));
    match random.u8(..16) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, random.u8(..)),
        2..6 => _ = bytes.drain(at..end),
        6..10 => _ = bytes.splice(at..end, random.choice(PIECES).unwrap().bytes()),
        _ => _ = bytes.splice(at..at, random.choice(PIECES).unwrap().bytes()),
    }
}

#[test]
fn damaged_input_never_panics() {
    let (columns, json) = every_type();
    let rows = Table::new("json", columns.clone()).read_file(json.repeat(2)).changes;
    let rows = Changes::new(rows.columns().to_vec(), &[RowKind::Insert, RowKind::Delete]);
    let specs = [
        "json",
        "csv",
        "csv escape-character=\\ allow-comments=true trim-spaces=true field-delimiter=，",
        "debezium-json",
        "canal-json",
        "maxwell-json",
        "ogg-json",
    ];
    for (seed, spec) in (0..).zip(specs) {
        let table = Table::new(&format!("{spec} ignore-parse-errors=true"), columns.clone());
        let (clean, mut random, mut faults) = (table.write(&rows), Rng::with_seed(seed), 0);
        let mut messages = table.decoder(&[]);
        for _ in 0..1000 {
            let mut bytes = clean.clone();
            (0..random.u8(1..5)).for_each(|_| damage(&mut bytes, &mut random));
            let outcome = table.read_file(&bytes);
            assert!(
                outcome
                    .changes
                    .columns()
                    .iter()
                    .all(|column| column.len() == outcome.changes.len())
            );
            table.write(&outcome.changes);
            faults += outcome.faults.len();
            let from = random.usize(..=bytes.len());
            assert!(
                table
                    .format
                    .record_end(&bytes, from)
                    .is_none_or(|end| end > from && end <= bytes.len())
            );
            _ = messages.push(&bytes);
        }
        let rows = messages.rows();
        assert!(messages.finish().unwrap().columns().iter().all(|column| column.len() == rows));
        assert!(faults > 300, "{spec} found only {faults} faults");
    }
}
