//! `json`: an object for each row.

mod compact;
mod decoder;
mod encoder;
mod object;
mod options;
mod scan;
mod value;

use weir_core::connector::ReadRequest;
use weir_core::options::OptionReader;
use weir_core::{Field, Result, SqlType, TypeKind};

pub(crate) use encoder::{ObjectWriter, WriteSettings};
pub(crate) use object::ObjectReader;
pub(crate) use options::{JsonOptions, SharedJsonOptions};
pub(crate) use scan::{Malformed, Scan, Text};
pub(crate) use value::{Parse, ReadSettings, ValueReader};

use crate::{Decoder, Encoder, FaultPolicy, RecordFormat, unsupported_column};

pub struct Json {
    read: ReadSettings,
    write: WriteSettings,
    ignores_errors: bool,
}

impl Json {
    pub fn read(reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self> {
        let shared: SharedJsonOptions = reader.read(prefix)?;
        let own: JsonOptions = reader.read(prefix)?;
        if own.fail_on_missing_field && shared.ignore_parse_errors {
            return Err(reader.invalid(
                &format!("{prefix}fail-on-missing-field"),
                format!("cannot be true together with `{prefix}ignore-parse-errors`"),
            ));
        }
        Ok(Self {
            read: ReadSettings {
                requires_fields: own.fail_on_missing_field,
                ..shared.read_settings(prefix)
            },
            write: shared.write_settings(prefix),
            ignores_errors: shared.ignore_parse_errors,
        })
    }
}

impl RecordFormat for Json {
    fn fault_policy(&self) -> FaultPolicy {
        FaultPolicy { skips: self.ignores_errors, prefix: Some(self.read.prefix.clone()) }
    }

    fn check(&self, columns: &[Field]) -> Result<()> {
        check_columns(columns)
    }

    fn decoder(&self, _: &[Field], request: &ReadRequest) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(decoder::JsonDecoder::new(&request.columns, &self.read, self.ignores_errors)))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn Encoder>> {
        Ok(Box::new(ObjectWriter::new(columns, &self.write)))
    }
}

pub(crate) fn check_columns(columns: &[Field]) -> Result<()> {
    match columns.iter().find(|column| any_type(&column.ty, &has_keys_that_are_not_text)) {
        Some(column) => Err(unsupported_column("json", column)
            .detail("The keys of a JSON object are strings, so a map's must be too.")),
        None => Ok(()),
    }
}

fn has_keys_that_are_not_text(kind: &TypeKind) -> bool {
    kind.map_entry().is_some_and(|(key, _)| !key.kind.is_text())
}

/// Whether the type, or any type inside it, passes `test`.
fn any_type(ty: &SqlType, test: &impl Fn(&TypeKind) -> bool) -> bool {
    test(&ty.kind)
        || match &ty.kind {
            TypeKind::Row(fields) => fields.iter().any(|field| any_type(&field.ty, test)),
            _ => ty.list_item().is_some_and(|item| any_type(&item, test)),
        }
}
