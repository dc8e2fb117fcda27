//! No script may panic the parser or the planner, or be blamed on Weir.
//!
//! `WEIR_FUZZ_ROUNDS` makes the run longer.

use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;

use crate::harness::{on_large_stack, run, scripts};

const ODDITIES: [&str; 24] = [
    "(",
    ")",
    ",",
    "'",
    "`",
    "*",
    ".",
    ";",
    "/*+",
    "*/",
    "NULL",
    "0",
    "-1",
    "9223372036854775807",
    "1e999",
    "''",
    "é",
    "\u{feff}",
    "()",
    "(SELECT 1)",
    "OVER ()",
    "COUNT(*)",
    "NOT",
    "DISTINCT",
];

/// Words, numbers and single other characters, each with the space after it.
fn pieces(script: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut starts = vec![0];
    let pairs = script.char_indices().zip(script.char_indices().skip(1));
    for ((_, before), (at, next)) in pairs {
        if !(next.is_whitespace() || (is_word(before) && is_word(next))) {
            starts.push(at);
        }
    }
    starts.push(script.len());
    starts.windows(2).map(|range| &script[range[0]..range[1]]).collect()
}

/// Keeps the definitions that come first, so that the changed statement gets past its names.
fn mutated(rng: &mut Rng, script: &[&str], other: &[&str]) -> String {
    let mut pieces = script.to_vec();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..pieces.len()).max(rng.usize(..pieces.len()));
        let end = pieces.len().min(at + rng.usize(..3));
        let donor = if rng.bool() { script } else { other };
        let from = rng.usize(..donor.len());
        let same_sort = |piece: &&&str| {
            let sort = |text: &str| {
                text.chars().next().map(|c| (c.is_lowercase(), c.is_uppercase(), c.is_numeric()))
            };
            sort(piece) == sort(pieces[at])
        };
        match rng.u8(..6) {
            0 => _ = pieces.splice(at..end, [" ", ODDITIES[rng.usize(..ODDITIES.len())], " "]),
            1 => _ = pieces.splice(at..end, donor[from..].iter().take(rng.usize(..12)).copied()),
            // Swapping a word for another of its sort most often leaves the syntax whole.
            _ => pieces[at] = donor[from..].iter().find(same_sort).copied().unwrap_or(pieces[at]),
        }
        pieces.push(" ");
    }
    pieces.concat()
}

fn fault(script: &str) -> Option<String> {
    let outcomes = || {
        let text = |(_, outcome)| match outcome {
            Ok(weir_sql::Outcome::Insert(plan) | weir_sql::Outcome::Query(plan)) => {
                plan.to_string()
            }
            Ok(_) => String::new(),
            Err::<_, weir_core::Diagnostic>(error) if error.span().is_none() => {
                format!("internal error: no place: {error}")
            }
            Err(error) => error.to_string(),
        };
        run("fuzz.sql", script).into_iter().map(text).find(|text| text.contains("internal error"))
    };
    catch_unwind(outcomes).unwrap_or(Some("a panic".into()))
}

#[test]
fn mutated_scripts_are_planned_or_refused() {
    on_large_stack(|| {
        let folders = ["tests/conformance", "crates/sql/tests/sql/scripts"];
        let texts: Vec<_> = folders.iter().flat_map(|folder| scripts(Path::new(folder))).collect();
        let without_comments = |(_, text): &(_, String)| {
            text.lines().filter(|line| !line.starts_with("--")).collect::<Vec<_>>().join("\n")
        };
        let texts: Vec<_> = texts.iter().map(without_comments).collect();
        let corpus: Vec<_> = texts.iter().map(|text| pieces(text)).collect();
        let rounds = std::env::var("WEIR_FUZZ_ROUNDS").map_or(3000, |text| text.parse().unwrap());
        for seed in 0..rounds {
            let mut rng = Rng::with_seed(seed);
            let [script, other] = [(); 2].map(|()| &corpus[rng.usize(..corpus.len())]);
            let script = mutated(&mut rng, script, other);
            if let Some(fault) = fault(&script) {
                panic!("seed {seed} gives {fault} on:\n{script}");
            }
        }
    });
}
