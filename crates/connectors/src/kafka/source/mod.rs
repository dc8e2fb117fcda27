//! Reading topics. Each worker has a consumer of its own, with a fixed share of the partitions.

mod decoder;
mod discovery;
mod metadata;
mod offsets;
mod reader;

use std::sync::Arc;
use std::time::Duration;

use weir_core::Result;
use weir_core::connector::*;
use weir_core::options::OptionReader;

use super::options::{OnLoss, SourceOptions};
use super::table::{Flavour, KafkaTable};
use crate::common::CommonOptions;
use offsets::Point;

pub fn source(
    table: &TableSpec,
    flavour: Flavour,
    reader: &mut OptionReader<'_>,
) -> Result<Arc<dyn Source>> {
    let table = KafkaTable::read(table, flavour, reader)?;
    let options: SourceOptions = reader.read("")?;
    let CommonOptions { idle_timeout, .. } = reader.read("")?;
    let (start, end) = Point::read(&table, &options, reader)?;
    let discovery = Some(options.discovery).filter(|interval| !interval.is_zero() && end.is_none());
    let on_missing_offsets = options.on_missing_offsets;
    Ok(Arc::new(KafkaSource(Arc::new(Input {
        table,
        start,
        end,
        discovery,
        on_missing_offsets,
        idle_timeout,
    }))))
}

/// A table that is being read.
struct Input {
    table: KafkaTable,
    start: Point,
    end: Option<Point>,
    discovery: Option<Duration>,
    on_missing_offsets: OnLoss,
    idle_timeout: Option<Duration>,
}

struct KafkaSource(Arc<Input>);

impl Source for KafkaSource {
    fn identity(&self) -> String {
        self.0.table.identity()
    }

    fn changelog(&self) -> ChangelogMode {
        self.0.table.changelog()
    }

    fn is_bounded(&self) -> bool {
        self.0.end.is_some()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        let of_format = self.0.table.value.format.metadata().into_iter();
        let of_format = of_format
            .map(|column| MetadataColumn { key: format!("value.{}", column.key), ..column });
        metadata::declared().into_iter().map(|(_, column)| column).chain(of_format).collect()
    }

    fn idle_timeout(&self) -> Option<Duration> {
        self.0.idle_timeout
    }

    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>> {
        Ok(Box::new(reader::KafkaReader::open(self.0.clone(), context)?))
    }
}
