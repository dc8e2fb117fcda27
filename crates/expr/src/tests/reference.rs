//! Keeps the tables of `docs/functions.md` in step with the declarations.

use std::fmt::Write;
use std::path::Path;

use crate::catalog::TOPICS;
use crate::function::{Function, Gives};

const MARK: &str = "<!-- What follows is generated from the declarations in crates/expr. -->\n";

fn row(function: &Function) -> String {
    let takes = function.takes();
    let gives = match &function.gives {
        Gives::Fixed(kind) => format!("`{kind}`"),
        Gives::Derived(_) => String::new(),
    };
    let cells = [&format!("`{}`", function.syntax), &takes, &gives, function.about];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "))
}

#[test]
fn the_reference_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/functions.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let mut expected = page.split_once(MARK).expect("the page has the mark").0.to_owned() + MARK;
    for (topic, functions) in TOPICS.iter() {
        write!(expected, "\n## {topic}\n\n| Form | Takes | Gives | Meaning |\n|---|---|---|---|\n")
            .unwrap();
        expected.extend(functions.iter().filter(|function| !function.about.is_empty()).map(row));
    }
    if std::env::var_os("WEIR_BLESS").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(page == expected, "docs/functions.md is stale: run the tests with WEIR_BLESS=1");
    }
}
