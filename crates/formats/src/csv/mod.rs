//! `csv`: a line of delimited fields for each row, in the dialect that Flink reads and writes.

mod advice;
mod decoder;
mod encoder;
mod options;
mod split;

use std::sync::Arc;

use weir_core::connector::ReadRequest;
use weir_core::options::OptionReader;
use weir_core::{Field, Result, TypeKind};

pub use options::CsvOptions;
use split::Dialect;

use crate::{Decoder, Encoder, FaultPolicy, RecordFormat, unsupported_column};

#[derive(Clone)]
pub struct Csv {
    options: Arc<CsvOptions>,
    dialect: Dialect,
    /// What the format's option keys start with.
    prefix: Arc<str>,
}

impl Csv {
    pub fn read(reader: &mut OptionReader<'_>, prefix: &str) -> Result<Self> {
        let options: CsvOptions = reader.read(prefix)?;
        let quote_key = format!("{prefix}quote-character");
        if options.disable_quotes && reader.options().get(&quote_key).is_some() {
            let problem = format!("cannot be set together with `{prefix}disable-quote-character`");
            return Err(reader.invalid(&quote_key, problem));
        }
        let dialect = Dialect::new(&options);
        let delimiter = dialect.delimiter();
        if [dialect.quote, dialect.escape].into_iter().flatten().any(|byte| delimiter == [byte]) {
            let key = format!("{prefix}field-delimiter");
            return Err(reader.invalid(&key, "must differ from the quote and escape characters"));
        }
        Ok(Self { options: Arc::new(options), dialect, prefix: prefix.into() })
    }
}

impl RecordFormat for Csv {
    fn fault_policy(&self) -> FaultPolicy {
        FaultPolicy { skips: self.options.ignore_parse_errors, prefix: Some(self.prefix.clone()) }
    }

    fn is_line_delimited(&self) -> bool {
        false
    }

    fn record_end(&self, bytes: &[u8], from: usize) -> Option<usize> {
        self.dialect.record_end(bytes, from)
    }

    fn check(&self, columns: &[Field]) -> Result<()> {
        let fits = |column: &&Field| match &column.ty.kind {
            TypeKind::Array(element) => !element.kind.is_nested(),
            TypeKind::Row(fields) => fields.iter().all(|field| !field.ty.kind.is_nested()),
            kind => !kind.is_nested(),
        };
        columns.iter().find(|column| !fits(column)).map_or(Ok(()), |column| {
            Err(unsupported_column("csv", column)
                .detail("CSV holds arrays and rows of plain values only, and no maps."))
        })
    }

    fn decoder(&self, columns: &[Field], request: &ReadRequest) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(decoder::CsvDecoder::new(self.clone(), columns, &request.columns)?))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn Encoder>> {
        Ok(Box::new(encoder::CsvEncoder::new(self.clone(), columns)))
    }
}
