//! Reads the requested columns of one file.

use std::fs::File;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, new_null_array};
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use jiff::tz::TimeZone;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::*;
use parquet::basic::Type as PhysicalType;
use weir_core::{Changes, Field, Result, SqlType, TypeKind};

use super::conform::{find, from_file};
use super::{Parquet, failure};

pub struct ParquetReader {
    batches: ParquetRecordBatchReader,
    /// Each column, and for an INT96 the zone to move it to.
    columns: Vec<(Field, Option<TimeZone>)>,
    total_rows: u64,
}

impl Parquet {
    /// Opens a file at row `start`, to read at most `rows` rows at a time.
    pub fn reader(
        &self,
        file: File,
        columns: &[Field],
        start: u64,
        rows: usize,
    ) -> Result<ParquetReader> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let found = ArrowReaderMetadata::load(&file, options.clone())
            .map_err(|error| failure(error).context("not a readable Parquet file"))?;
        let present = found.schema().fields();
        let roots: Vec<Option<usize>> = columns.iter().map(|c| find(present, &c.name)).collect();
        let leaves = found.parquet_schema();
        let int96_roots: Vec<usize> = (0..leaves.num_columns())
            .filter(|leaf| leaves.column(*leaf).physical_type() == PhysicalType::INT96)
            .map(|leaf| leaves.get_column_root_idx(leaf))
            .collect();

        let mut fields = present.to_vec();
        let mut read = vec![];
        for (column, root) in columns.iter().zip(&roots) {
            let int96 = root.filter(|root| int96_roots.contains(root));
            if let Some(root) = int96 {
                fields[root] = with_declared_units(&fields[root], &column.ty);
            }
            read.push((column.clone(), int96.and_then(|_| self.int96_zone())));
        }
        let options = options.with_schema(Arc::new(Schema::new(fields)));
        let metadata =
            ArrowReaderMetadata::try_new(found.metadata().clone(), options).map_err(failure)?;

        let mask = ProjectionMask::roots(found.parquet_schema(), roots.into_iter().flatten());
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata)
            .with_projection(mask)
            .with_offset(start as usize)
            .with_batch_size(rows.min(self.options.batch_rows.get()))
            .build()
            .map_err(failure)?;
        let total_rows = found.metadata().file_metadata().num_rows().max(0) as u64;
        Ok(ParquetReader { batches, columns: read, total_rows })
    }
}

impl ParquetReader {
    pub fn total_rows(&self) -> u64 {
        self.total_rows
    }

    pub fn next_batch(&mut self) -> Result<Option<Changes>> {
        let Some(batch) = self.batches.next().transpose().map_err(failure)? else {
            return Ok(None);
        };
        let columns = self.columns.iter().map(|(column, zone)| {
            read_column(&batch, column, zone.as_ref())
                .map_err(|error| error.context(format!("column `{}`", column.name)))
        });
        Ok(Some(Changes::inserts(columns.collect::<Result<_>>()?, batch.num_rows())))
    }
}

fn read_column(batch: &RecordBatch, column: &Field, zone: Option<&TimeZone>) -> Result<ArrayRef> {
    let Some(index) = find(batch.schema_ref().fields(), &column.name) else {
        return Ok(new_null_array(&column.ty.arrow(), batch.num_rows()));
    };
    from_file(batch.column(index), &column.ty, zone).map_err(failure)
}

/// INT96 is read as nanoseconds unless told otherwise, and those wrap round after the year 2262.
fn with_declared_units(field: &FieldRef, ty: &SqlType) -> FieldRef {
    let data_type = match (field.data_type(), &ty.kind, ty.list_item()) {
        (DataType::Timestamp(TimeUnit::Nanosecond, None), kind, _) if kind.is_timestamp() => {
            ty.arrow()
        }
        (DataType::Struct(children), TypeKind::Row(declared), _) => {
            let child = |child: &FieldRef| match declared.iter().find(|f| f.name == *child.name()) {
                Some(declared) => with_declared_units(child, &declared.ty),
                None => child.clone(),
            };
            DataType::Struct(children.iter().map(child).collect())
        }
        (DataType::List(item), _, Some(ty)) => DataType::List(with_declared_units(item, &ty)),
        (DataType::Map(entry, sorted), _, Some(ty)) => {
            DataType::Map(with_declared_units(entry, &ty), *sorted)
        }
        _ => return field.clone(),
    };
    Arc::new((**field).clone().with_data_type(data_type))
}
