//! What reading and writing a Kafka table have in common: its topics, and which columns its
//! messages' keys and values hold.

use std::sync::Arc;

use weir_core::connector::{ChangelogMode, TableSpec};
use weir_core::options::OptionReader;
use weir_core::{Diagnostic, Field, Result, SqlType, TypeKind};
use weir_formats::{Format, RecordFormat};

use super::client::Properties;
use super::options::{KafkaOptions, SinkOptions, SourceOptions, ValueFields};
use crate::common::whole_match;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Plain,
    /// A message replaces the row with its key, and one without a value deletes it.
    Upsert,
}

pub enum Topics {
    Named(Vec<String>),
    Matching { pattern: String, regex: regex::Regex },
}

impl Topics {
    pub fn contains(&self, topic: &str) -> bool {
        match self {
            Self::Named(names) => names.iter().any(|name| name == topic),
            Self::Matching { regex, .. } => regex.is_match(topic) && !topic.starts_with("__"),
        }
    }

    pub fn only(&self) -> Option<&str> {
        match self {
            Self::Named(names) if names.len() == 1 => Some(&names[0]),
            _ => None,
        }
    }

    fn read(options: &KafkaOptions, reader: &OptionReader<'_>) -> Result<Self> {
        match (&options.topics, &options.pattern) {
            (None, None) => Err(reader.missing("topic")),
            (Some(_), Some(_)) => {
                Err(reader.invalid("topic-pattern", "cannot be set together with `topic`"))
            }
            (None, Some(pattern)) => {
                let regex = whole_match(pattern)
                    .map_err(|problem| reader.invalid("topic-pattern", problem))?;
                Ok(Self::Matching { pattern: pattern.clone(), regex })
            }
            (Some(names), None) => {
                let is_legal = |name: &String| {
                    name.len() < 250
                        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b))
                };
                if names.is_empty() || !names.iter().all(is_legal) {
                    let problem =
                        "takes names of letters, digits, `.`, `_` and `-`, separated by `;`";
                    return Err(reader.invalid("topic", problem));
                }
                let names = std::collections::BTreeSet::from_iter(names.iter().cloned());
                Ok(Self::Named(names.into_iter().collect()))
            }
        }
    }
}

/// The key or the value of a message.
pub struct Part {
    pub format: Arc<dyn RecordFormat>,
    /// As the format names them.
    pub fields: Vec<Field>,
    /// Their places in the table.
    pub indices: Vec<usize>,
}

impl Part {
    fn read(
        reader: &mut OptionReader<'_>,
        key: &str,
        fields: Vec<Field>,
        indices: Vec<usize>,
    ) -> Result<Self> {
        let Format::Records(format) = Format::read(reader, key)? else {
            return Err(
                reader.invalid(key, "names a format of whole files, which messages cannot have")
            );
        };
        format.check(&fields)?;
        Ok(Self { format, fields, indices })
    }
}

pub struct KafkaTable {
    pub flavour: Flavour,
    pub topics: Topics,
    pub properties: Properties,
    pub columns: Vec<Field>,
    pub key: Option<Part>,
    pub value: Part,
}

pub fn headers_type() -> SqlType {
    TypeKind::Map(TypeKind::STRING.nullable().into(), TypeKind::BYTES.nullable().into()).not_null()
}

impl KafkaTable {
    pub fn read(
        table: &TableSpec,
        flavour: Flavour,
        reader: &mut OptionReader<'_>,
    ) -> Result<Self> {
        reader.allow::<SourceOptions>("");
        reader.allow::<SinkOptions>("");
        let options: KafkaOptions = reader.read("")?;
        let properties = Properties::read(&options, reader)?;
        let topics = Topics::read(&options, reader)?;
        let given = reader.options();
        let value_key = match (given.get("format"), given.get("value.format")) {
            (Some(_), Some(_)) => {
                return Err(reader.invalid("format", "cannot be set together with `value.format`"));
            }
            (Some(_), None) => "format",
            _ => "value.format",
        };

        let key_indices = key_indices(table, flavour, &options, reader)?;
        let is_in_value = |index: &usize| {
            options.value_fields == ValueFields::All || !key_indices.contains(index)
        };
        let value_indices: Vec<usize> = (0..table.columns.len()).filter(is_in_value).collect();
        let value_fields =
            value_indices.iter().map(|index| table.columns[*index].clone()).collect();
        let value = Part::read(reader, value_key, value_fields, value_indices)?;
        let key = match options.key_format {
            None => None,
            Some(_) => {
                let fields = key_fields(table, &key_indices, &options, reader)?;
                Some(Part::read(reader, "key.format", fields, key_indices)?)
            }
        };

        let is_changelog = |part: &Part| part.format.changelog() != ChangelogMode::InsertOnly;
        if key.as_ref().is_some_and(is_changelog) {
            return Err(reader.invalid("key.format", "cannot be a changelog format"));
        }
        match flavour {
            Flavour::Upsert if is_changelog(&value) => Err(reader
                .invalid(value_key, "cannot be a changelog format")
                .hint("Use the `kafka` connector for it.")),
            Flavour::Plain if table.primary_key.is_some() && !is_changelog(&value) => {
                Err(Diagnostic::new("a `kafka` table that only appends cannot have a PRIMARY KEY")
                    .hint(
                        "Use 'connector' = 'upsert-kafka' or a changelog format, or drop the key.",
                    ))
            }
            _ => {
                Ok(Self { flavour, topics, properties, columns: table.columns.clone(), key, value })
            }
        }
    }

    pub fn identity(&self) -> String {
        match &self.topics {
            Topics::Named(names) => format!("kafka topics {}", names.join(";")),
            Topics::Matching { pattern, .. } => format!("kafka topics matching {pattern}"),
        }
    }

    pub fn changelog(&self) -> ChangelogMode {
        match self.flavour {
            Flavour::Upsert => ChangelogMode::Upsert,
            Flavour::Plain => self.value.format.changelog(),
        }
    }
}

fn key_indices(
    table: &TableSpec,
    flavour: Flavour,
    options: &KafkaOptions,
    reader: &OptionReader<'_>,
) -> Result<Vec<usize>> {
    let names = || table.columns.iter().map(|column| column.name.as_str());
    let index = |name: &String| {
        names().position(|column| column == name).ok_or_else(|| {
            reader
                .invalid("key.fields", format!("names `{name}`, which is not a stored column"))
                .suggest(name, names())
        })
    };
    match (flavour, &options.key_format, &options.key_fields) {
        (Flavour::Plain, None, None) => Ok(vec![]),
        (_, None, _) => Err(reader.missing("key.format")),
        (Flavour::Plain, Some(_), Some(fields)) if !fields.is_empty() => {
            fields.iter().map(index).collect()
        }
        (Flavour::Plain, Some(_), _) => Err(reader.missing("key.fields")),
        (Flavour::Upsert, Some(_), Some(_)) => {
            Err(reader.invalid("key.fields", "does not apply: the primary key is the key"))
        }
        (Flavour::Upsert, Some(_), None) => table.primary_key.clone().ok_or_else(|| {
            Diagnostic::new("an `upsert-kafka` table needs a PRIMARY KEY")
                .hint("Add PRIMARY KEY (...) NOT ENFORCED, with the columns of the message key.")
        }),
    }
}

fn key_fields(
    table: &TableSpec,
    indices: &[usize],
    options: &KafkaOptions,
    reader: &OptionReader<'_>,
) -> Result<Vec<Field>> {
    let prefix = options.key_prefix.as_deref().unwrap_or("");
    if !prefix.is_empty() && options.value_fields == ValueFields::All {
        return Err(
            reader.invalid("key.fields-prefix", "needs 'value.fields-include' = 'EXCEPT_KEY'")
        );
    }
    let field = |index: &usize| {
        let Field { name, ty } = &table.columns[*index];
        let lacks_prefix =
            || reader.invalid("key.fields-prefix", format!("does not start key column `{name}`"));
        Ok(Field::new(name.strip_prefix(prefix).ok_or_else(lacks_prefix)?, ty.clone()))
    };
    indices.iter().map(field).collect()
}
