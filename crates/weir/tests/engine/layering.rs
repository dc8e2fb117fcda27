//! What each crate may depend on, as `docs/architecture.md` has it.

use std::fs;

use crate::harness::repository;

/// Weir's own crates that each may use, and the libraries that only it may.
const LAYERS: [(&str, &[&str], &[&str]); 11] = [
    ("core", &[], &[]),
    ("expr", &["weir-core"], &[]),
    ("plan", &["weir-core", "weir-expr"], &[]),
    ("sql", &["weir-core", "weir-expr", "weir-plan"], &["sqlparser"]),
    ("state", &["weir-core"], &["fjall"]),
    ("operators", &["weir-core", "weir-expr", "weir-plan", "weir-state"], &[]),
    ("formats", &["weir-core"], &[]),
    ("connectors", &["weir-core", "weir-formats"], &["rdkafka"]),
    (
        "runtime",
        &["weir-core", "weir-expr", "weir-operators", "weir-plan", "weir-state"],
        &["timely"],
    ),
    (
        "weir",
        &["weir-connectors", "weir-core", "weir-plan", "weir-runtime", "weir-sql", "weir-state"],
        &[],
    ),
    ("cli", &["weir"], &["clap"]),
];

#[test]
fn no_crate_knows_more_than_it_may() {
    assert_eq!(fs::read_dir(repository().join("crates")).unwrap().count(), LAYERS.len());
    for (folder, allowed, _) in LAYERS {
        let manifest =
            fs::read_to_string(repository().join(format!("crates/{folder}/Cargo.toml"))).unwrap();
        let section = manifest.lines().skip_while(|line| *line != "[dependencies]").skip(1);
        for line in section.take_while(|line| !line.starts_with('[')) {
            let name = line.split(['.', ' ']).next().unwrap();
            let is_reserved =
                LAYERS.iter().any(|(other, _, own)| *other != folder && own.contains(&name));
            assert!(
                !is_reserved && (!name.starts_with("weir") || allowed.contains(&name)),
                "{folder} uses {name}"
            );
        }
    }
}
