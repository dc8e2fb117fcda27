//! Options, each declared once: the declaration gives its parsing, default, spelling check and
//! reference entry.
//!
//! ```
//! # use weir_core::options::{OptionReader, Options};
//! weir_core::options! {
//!     pub struct Demo {
//!         /// Required, as it has no default and is not an `Option`.
//!         "path" => path: String,
//!         /// An older name follows the bar.
//!         "rows-per-second" | "rate" => rate: u64 = "10000",
//!     }
//! }
//! let options = Options::from_iter([("path", "/a"), ("rows-per-secnd", "5")]);
//! let mut reader = OptionReader::new(&options);
//! assert_eq!(reader.read::<Demo>("")?.rate, 10000);
//! assert!(reader.finish().unwrap_err().to_string().contains("`rows-per-second`"));
//! # Ok::<(), weir_core::Diagnostic>(())
//! ```

mod reader;
mod value;

use std::collections::BTreeMap;
use std::fmt;

pub use reader::OptionReader;
pub use value::{ByteSize, OptionValue};

use crate::{Result, Span};

/// Keys and values as the user wrote them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Options {
    entries: BTreeMap<String, (String, Option<Span>)>,
}

impl Options {
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>, span: Option<Span>) {
        self.entries.insert(key.into(), (value.into(), span));
    }

    pub fn remove(&mut self, key: &str) -> bool {
        self.entries.remove(key).is_some()
    }

    /// Adds `other`'s entries, which win.
    pub fn merge(&mut self, other: &Options) {
        self.entries.extend(other.entries.clone());
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|(value, _)| value.as_str())
    }

    /// Where the entry was written.
    pub fn span(&self, key: &str) -> Option<Span> {
        self.entries.get(key).and_then(|(_, span)| span.clone())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|(key, (value, _))| (key.as_str(), value.as_str()))
    }

    /// The entries as they may be shown.
    pub fn masked(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(|(key, value)| (key, if is_secret_key(key) { "******" } else { value }))
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self { entries: entries.into_iter().map(|(k, v)| (k.into(), (v.into(), None))).collect() }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.masked()).finish()
    }
}

/// Whether this key's value must never be shown or stored.
pub fn is_secret_key(key: &str) -> bool {
    const WORDS: [&str; 12] = [
        "password",
        "secret",
        "token",
        "jaas",
        "apikey",
        "api-key",
        "api.key",
        "access-key",
        "access.key",
        "keystore.key",
        "key.pem",
        "auth.user",
    ];
    let key = key.to_ascii_lowercase();
    WORDS.iter().any(|word| key.contains(word))
}

/// One option's reference entry.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The current name, then any older ones.
    pub keys: &'static [&'static str],
    pub type_name: String,
    pub default: Option<&'static str>,
    pub required: bool,
    pub doc: &'static str,
}

/// A struct declared with [`options!`](crate::options!).
pub trait OptionSet: Sized {
    fn declarations() -> Vec<Declaration>;
    fn read(reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self>;
}

/// The declarations as a Markdown table.
pub fn reference_table(prefix: &str, declarations: &[Declaration]) -> String {
    let mut table = String::from("| Option | Value | Default | Meaning |\n|---|---|---|---|\n");
    for option in declarations {
        let keys: Vec<_> = option.keys.iter().map(|key| format!("`{prefix}{key}`")).collect();
        let default = match option.default {
            Some("") => "empty".to_owned(),
            Some(default) => format!("`{default}`"),
            None => if option.required { "required" } else { "none" }.to_owned(),
        };
        let cells =
            [keys.join(", or "), option.type_name.clone(), default, option.doc.trim().into()];
        table += &format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
    table
}

/// Declares a struct of options. See [the module](mod@crate::options).
#[macro_export]
macro_rules! options {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $(
                $(#[doc = $doc:literal])+
                $($key:literal)|+ => $field:ident : $ty:ty $(= $default:literal)?
            ),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone)]
        $vis struct $name {
            $( $(#[doc = $doc])+ pub $field: $ty, )*
        }

        impl $crate::options::OptionSet for $name {
            fn declarations() -> Vec<$crate::options::Declaration> {
                vec![$({
                    let default: Option<&str> = None$(.or(Some($default)))?;
                    $crate::options::Declaration {
                        keys: &[$($key),+],
                        type_name: <$ty as $crate::options::OptionValue>::type_name(),
                        default,
                        required: default.is_none()
                            && <$ty as $crate::options::OptionValue>::absent().is_none(),
                        doc: concat!($($doc),+),
                    }
                }),*]
            }

            fn read(
                reader: &mut $crate::options::OptionReader<'_>,
                prefix: &str,
            ) -> $crate::Result<Self> {
                Ok(Self {
                    $( $field: reader.value(prefix, &[$($key),+], None$(.or(Some($default)))?)?, )*
                })
            }
        }
    };
}

/// Declares an enum whose variants are an option's allowed words, in any letter case.
#[macro_export]
macro_rules! option_enum {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident {
            $( $(#[$variant_meta:meta])* $word:literal => $variant:ident ),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name { $( $(#[$variant_meta])* $variant ),+ }

        impl $crate::options::OptionValue for $name {
            fn type_name() -> String {
                [$(concat!("`", $word, "`")),+].join(", ")
            }

            fn parse(text: &str) -> Option<Self> {
                let plain = |word: &str| word.trim().to_ascii_lowercase().replace('_', "-");
                $( if plain(text) == plain($word) { return Some(Self::$variant); } )+
                None
            }
        }
    };
}
