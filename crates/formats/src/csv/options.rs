use weir_core::options;
use weir_core::options::OptionValue;

use crate::text::TimestampStandard;

options! {
    pub struct CsvOptions {
        /// Between fields. `\t` is a tab, and `\u0001` the character with that code.
        "field-delimiter" => delimiter: Delimiter = ",",
        /// Treats the quote as an ordinary character, and writes no quotes.
        "disable-quote-character" => disable_quotes: bool = "false",
        /// Encloses a field that holds a delimiter or a newline. It is doubled inside.
        "quote-character" => quote: Mark = "\"",
        /// Protects the character after it.
        "escape-character" => escape: Option<Mark>,
        /// A field with this text is NULL. Without it, NULL is written as an empty field.
        "null-literal" => null_literal: Option<String>,
        /// Between the elements of an array or the fields of a row.
        "array-element-delimiter" => element_delimiter: NonEmpty = ";",
        /// Skips lines that start with `#`.
        "allow-comments" => allow_comments: bool = "false",
        /// Makes NULL of a field that is missing or cannot be read, and skips other bad records.
        "ignore-parse-errors" => ignore_parse_errors: bool = "false",
        /// Skips each file's first record whatever it says, for a header whose names are not the
        /// columns'. Flink does not have this option.
        "ignore-first-line" => ignore_first_line: bool = "false",
        /// `ISO-8601` has a `T` between date and time. Flink does not have this option.
        "timestamp-format.standard" => timestamps: TimestampStandard = "SQL",
        /// Drops spaces around a field that is not in quotes.
        "trim-spaces" => trim_spaces: bool = "false",
        /// Reads an empty field as NULL.
        "empty-string-as-null" => empty_is_null: bool = "false",
        /// Allows one empty field beyond the last column.
        "allow-trailing-comma" => allow_trailing_comma: bool = "true",
        /// Drops any fields beyond the last column.
        "ignore-trailing-unmappable" => ignore_extra_fields: bool = "false",
        /// Under `ignore-parse-errors`, skips a record with too few fields instead of filling it.
        "fail-on-missing-columns" => fail_on_missing_columns: bool = "false",
        /// Lets a decimal be written as `1E+2` rather than `100`.
        "write-bigdecimal-in-scientific-notation" => scientific_decimals: bool = "true",
    }
}

#[derive(Clone, Copy)]
pub struct Delimiter(pub char);

impl OptionValue for Delimiter {
    fn type_name() -> String {
        "one character".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let code = |digits, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let delimiter = match text.strip_prefix('\\') {
            None | Some("") => text.parse().ok(),
            Some("t") => Some('\t'),
            Some("b") => Some('\x08'),
            Some("f") => Some('\x0c'),
            Some("\\") => Some('\\'),
            Some(rest) => rest.strip_prefix('u').map_or_else(|| code(rest, 8), |hex| code(hex, 16)),
        };
        delimiter.filter(|c| !matches!(c, '\n' | '\r')).map(Self)
    }
}

#[derive(Clone, Copy)]
pub struct Mark(pub u8);

impl OptionValue for Mark {
    fn type_name() -> String {
        "one ASCII character".into()
    }

    fn parse(text: &str) -> Option<Self> {
        u8::try_from(Delimiter::parse(text)?.0).ok().filter(u8::is_ascii).map(Self)
    }
}

#[derive(Clone)]
pub struct NonEmpty(pub String);

impl OptionValue for NonEmpty {
    fn type_name() -> String {
        "text that is not empty".into()
    }

    fn parse(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(text.into()))
    }
}
