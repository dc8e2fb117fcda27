//! The generated part of `docs/settings.md`. `WEIR_BLESS=1` rewrites it.

use std::fs;

use crate::harness::repository;

#[test]
fn the_page_of_settings_is_current() {
    let path = repository().join("docs/settings.md");
    let page = fs::read_to_string(&path).unwrap();
    let current =
        format!("{}{}", &page[..page.find("## Running").unwrap()], weir::settings_reference());
    if std::env::var_os("WEIR_BLESS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert_eq!(page, current, "run this test with WEIR_BLESS=1");
    }
}
