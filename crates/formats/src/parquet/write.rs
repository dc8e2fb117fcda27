//! Writes files. Workers pack their rows as Arrow streams, and the one writer makes pages of them.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, new_empty_array};
use arrow::datatypes::TimeUnit;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use weir_core::{Changes, Diagnostic, Field, Result};

use super::conform::to_file;
use super::{Codec, Parquet, TimestampUnit, failure};

#[derive(Clone)]
pub struct ParquetEncoder {
    format: Arc<Parquet>,
    columns: Arc<[Field]>,
}

impl ParquetEncoder {
    pub fn new(format: Arc<Parquet>, columns: &[Field]) -> Result<Self> {
        if !format.options.int64_timestamps {
            return Err(Diagnostic::unsupported("writing Parquet timestamps as INT96")
                .hint("Remove 'parquet.write.int64.timestamp' = 'false'."));
        }
        let encoder = Self { format, columns: columns.into() };
        encoder.writer().map(|_| encoder)
    }

    fn batch(&self, arrays: &[ArrayRef]) -> Result<RecordBatch> {
        let unit = self.format.options.timestamp_unit.map(|unit| match unit {
            TimestampUnit::Millis => TimeUnit::Millisecond,
            TimestampUnit::Micros => TimeUnit::Microsecond,
            TimestampUnit::Nanos => TimeUnit::Nanosecond,
        });
        let columns = self.columns.iter().zip(arrays).map(|(Field { name, ty }, array)| {
            let place = || format!("cannot write column `{name}` as Parquet");
            let array =
                to_file(array, ty, unit).map_err(|error| failure(error).context(place()))?;
            Ok((name, array, true))
        });
        RecordBatch::try_from_iter_with_nullable(columns.collect::<Result<Vec<_>>>()?)
            .map_err(failure)
    }

    /// Appends the rows in the form that [`ParquetWriter::write`] takes.
    pub fn pack(&self, changes: &Changes, out: &mut Vec<u8>) -> Result<()> {
        let batch = self.batch(changes.columns())?;
        let mut stream = StreamWriter::try_new(out, batch.schema_ref())?;
        stream.write(&batch)?;
        Ok(stream.finish()?)
    }

    /// Starts a file.
    pub fn writer(&self) -> Result<ParquetWriter> {
        let options = &self.format.options;
        let properties = WriterProperties::builder()
            .set_compression(match options.codec {
                Codec::Snappy => Compression::SNAPPY,
                Codec::Gzip => Compression::GZIP(Default::default()),
                Codec::Zstd => Compression::ZSTD(Default::default()),
                Codec::Lz4 => Compression::LZ4,
                Codec::Lz4Raw => Compression::LZ4_RAW,
                Codec::Uncompressed => Compression::UNCOMPRESSED,
            })
            .set_max_row_group_bytes(Some(options.row_group_bytes.get()))
            .set_data_page_size_limit(options.page_bytes.get())
            .set_dictionary_enabled(options.dictionary);
        let options = ArrowWriterOptions::new().with_properties(properties.build());
        let empty: Vec<_> = self.columns.iter().map(|c| new_empty_array(&c.ty.arrow())).collect();
        let schema = self.batch(&empty)?.schema();
        ArrowWriter::try_new_with_options(vec![], schema, options.with_skip_arrow_metadata(true))
            .map(ParquetWriter)
            .map_err(failure)
    }
}

/// Each method gives the file's next bytes.
pub struct ParquetWriter(ArrowWriter<Vec<u8>>);

impl ParquetWriter {
    pub fn write(&mut self, packed: &[u8]) -> Result<Vec<u8>> {
        for batch in StreamReader::try_new(packed, None)? {
            self.0.write(&batch?).map_err(failure)?;
        }
        Ok(std::mem::take(self.0.inner_mut()))
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.0.into_inner().map_err(failure)
    }
}
