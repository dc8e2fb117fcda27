//! Recognises headers, and explains records of the wrong shape.

use weir_core::{Diagnostic, Result};

use super::Csv;
use super::split::Flaw;
use crate::excerpt;

/// A name without what a header may spell differently: `Order ID` names `order_id`.
pub fn bare_name(name: &[u8]) -> String {
    String::from_utf8_lossy(name).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether a file's first record names the columns. Fields are read by position, so a header that
/// has the names in another order is refused.
pub fn is_header<'a>(fields: impl Iterator<Item = &'a [u8]>, names: &[String]) -> Result<bool> {
    let found: Vec<String> = fields.map(bare_name).collect();
    if names.iter().all(String::is_empty) || !names.iter().all(|name| found.contains(name)) {
        return Ok(false);
    }
    if found.starts_with(names) {
        return Ok(true);
    }
    Err(Diagnostic::new(
        "the header has the table's columns in another order, or others among them",
    )
    .detail(format!("The header has: {}.", excerpt(found.join(", ").as_bytes())))
    .hint("CSV fields are read by position: declare the table's columns as the header has them."))
}

impl Csv {
    pub(super) fn explain_flaw(&self, flaw: Flaw, record: &[u8]) -> Diagnostic {
        let (prefix, shown) = (&self.prefix, excerpt(record));
        let error = Diagnostic::new(match flaw {
            Flaw::OpenQuote => format!("a quote is never closed: `{shown}`"),
            Flaw::TextAfterQuote => {
                format!("a closing quote is not followed by the delimiter: `{shown}`")
            }
        });
        error.hint(self.delimiter_hint(record).unwrap_or_else(|| {
            format!(
                "Double a quote inside quotes, or set '{prefix}escape-character' or \
                 '{prefix}disable-quote-character'."
            )
        }))
    }

    pub(super) fn explain_count(&self, found: usize, expected: usize, record: &[u8]) -> Diagnostic {
        let shown = excerpt(record);
        let error =
            Diagnostic::new(format!("expected {expected} fields, found {found}: `{shown}`"));
        let prefix = &self.prefix;
        match self.delimiter_hint(record) {
            Some(hint) => error.hint(hint),
            None if record.starts_with(b"#") => {
                error.hint(format!("To skip comments, set '{prefix}allow-comments' = 'true'."))
            }
            None if found > expected => error.hint(format!(
                "Put quotes around a field that holds the delimiter. To drop fields beyond the \
                 last column, set '{prefix}ignore-trailing-unmappable' = 'true'."
            )),
            None => error,
        }
    }

    /// Names the usual delimiter that the record has most of, if that is not the table's.
    fn delimiter_hint(&self, record: &[u8]) -> Option<String> {
        let count = |delimiter: &[u8]| memchr::memmem::find_iter(record, delimiter).count();
        let likeliest =
            [",", ";", "\t", "|"].into_iter().max_by_key(|text| count(text.as_bytes()))?;
        (count(likeliest.as_bytes()) > count(self.dialect.delimiter())).then(|| {
            let (prefix, shown) = (&self.prefix, likeliest.escape_default());
            format!(
                "The delimiter seems to be `{shown}`: set '{prefix}field-delimiter' = '{shown}'."
            )
        })
    }

    pub(super) fn first_line_advice(&self) -> String {
        format!(
            "If this line is a title, or a header with other names than the table's columns, set \
             '{}ignore-first-line' = 'true'.",
            self.prefix
        )
    }
}
