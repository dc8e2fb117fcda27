//! Each script under `scripts` has a `.txt` beside it: its plans, listings and errors.

use std::path::Path;

use weir_sql::Outcome;

use crate::harness::{is_current, on_large_stack, run, scripts};

fn transcript(name: &str, script: &str) -> String {
    let entry = |(statement, outcome): (String, weir_core::Result<Outcome>)| match outcome {
        Ok(Outcome::Done) => None,
        Ok(Outcome::Text(text)) => Some(format!("{statement}\n----\n{text}")),
        Ok(Outcome::Insert(plan) | Outcome::Query(plan)) => {
            Some(format!("{statement}\n----\n{plan}"))
        }
        Err(error) => Some(format!("{error}\n")),
    };
    run(name, script).into_iter().filter_map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn scripts_give_their_transcripts() {
    on_large_stack(|| {
        let mut stale = scripts(Path::new("crates/sql/tests/sql/scripts"));
        assert!(!stale.is_empty());
        stale.retain(|(path, script)| {
            let name = path.file_name().unwrap().to_string_lossy();
            !is_current(&path.with_extension("txt"), &transcript(&name, script))
        });
        let stale: Vec<_> = stale.into_iter().map(|(path, _)| path).collect();
        assert!(stale.is_empty(), "{stale:?} changed; run with WEIR_BLESS=1 and review the diff");
    });
}
