//! The option tables in the manual are generated. `WEIR_BLESS=1` rewrites them.

use std::collections::BTreeMap;
use std::fs;

const START: &str = "<!-- generated: ";
const END: &str = "<!-- end -->";

#[test]
fn the_option_tables_are_current() {
    let mut tables: BTreeMap<_, _> = weir_connectors::reference().into_iter().collect();
    for name in ["connectors", "formats", "kafka"] {
        let path = format!("{}/../../docs/{name}.md", env!("CARGO_MANIFEST_DIR"));
        let page = fs::read_to_string(&path).unwrap();
        let mut pieces = page.split(START);
        let mut current = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (table, rest) =
                (piece.split_once(' ').unwrap().0, piece.split_once(END).unwrap().1);
            current += &format!("{START}{table} -->\n{}{END}{rest}", tables.remove(table).unwrap());
        }
        if std::env::var_os("WEIR_BLESS").is_some() {
            fs::write(&path, &current).unwrap();
        } else {
            assert!(page == current, "docs/{name}.md is stale: run this test with WEIR_BLESS=1");
        }
    }
    assert!(tables.is_empty(), "no page has {:?}", tables.keys());
}
