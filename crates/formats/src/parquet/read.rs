//! Reads the requested columns of one file.

use std::fs::File;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, new_null_array};
use arrow::datatypes::{DataType, Int64Type, Schema, TimeUnit};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::*;
use parquet::basic::Type as PhysicalType;
use weir_core::{Changes, Field, Result, TypeKind};

use super::conform::{cast, find, from_file};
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
        let stored = found.parquet_schema().root_schema().get_fields();
        let is_int96 = |root: usize| {
            stored.get(root).is_some_and(|ty| {
                ty.is_primitive() && ty.get_physical_type() == PhysicalType::INT96
            })
        };

        // INT96 is read as nanoseconds unless told otherwise, which wraps round after 2262.
        let mut fields = present.to_vec();
        let mut read = vec![];
        for (column, root) in columns.iter().zip(&roots) {
            let int96 = root.filter(|root| is_int96(*root) && column.ty.kind.is_timestamp());
            if let Some(root) = int96 {
                fields[root] = Arc::new((*fields[root]).clone().with_data_type(column.ty.arrow()));
            }
            let is_wall_clock = matches!(column.ty.kind, TypeKind::Timestamp(_));
            read.push((
                column.clone(),
                int96.filter(|_| is_wall_clock).and_then(|_| self.int96_zone()),
            ));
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
    let array = from_file(batch.column(index), &column.ty).map_err(failure)?;
    let (Some(zone), DataType::Timestamp(unit, _)) = (zone, array.data_type()) else {
        return Ok(array);
    };
    let per_second = match unit {
        TimeUnit::Nanosecond => 1_000_000_000,
        TimeUnit::Microsecond => 1_000_000,
        _ => 1_000,
    };
    let ticks = cast(&array, &DataType::Int64)?;
    let local = ticks.as_primitive::<Int64Type>().unary::<_, Int64Type>(|ticks| {
        let instant = Timestamp::from_second(ticks.div_euclid(per_second)).unwrap_or_default();
        ticks.saturating_add(i64::from(zone.to_offset(instant).seconds()) * per_second)
    });
    Ok(cast(&local, array.data_type())?)
}
