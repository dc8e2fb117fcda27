//! Writing topics, through one producer for the whole sink.

mod encoder;
mod parcel;
mod sender;
mod transactional;

use std::sync::Arc;

use bytes::Bytes;
use weir_core::connector::*;
use weir_core::options::OptionReader;
use weir_core::{Result, TypeKind};

use super::options::{Guarantee, SinkOptions};
use super::table::{Flavour, KafkaTable, headers_type};
use sender::Sender;

pub fn sink(
    table: &TableSpec,
    flavour: Flavour,
    reader: &mut OptionReader<'_>,
) -> Result<Arc<dyn Sink>> {
    let table = KafkaTable::read(table, flavour, reader)?;
    let options = reader.read("")?;
    table.value.format.encoder(&table.value.fields)?;
    Ok(Arc::new(KafkaSink(Arc::new(Output { table, options }))))
}

/// A table that is being written.
struct Output {
    table: KafkaTable,
    options: SinkOptions,
}

struct KafkaSink(Arc<Output>);

impl Sink for KafkaSink {
    fn identity(&self) -> String {
        self.0.table.identity()
    }

    fn accepts(&self) -> ChangelogMode {
        self.0.table.changelog()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        let kinds = [
            ("topic", TypeKind::STRING),
            ("headers", headers_type().kind),
            ("timestamp", TypeKind::TimestampLtz(3)),
        ];
        kinds.map(|(key, kind)| MetadataColumn { key: key.into(), ty: kind.nullable() }).into()
    }

    fn is_transactional(&self) -> bool {
        self.0.options.guarantee == Guarantee::ExactlyOnce
    }

    fn encoder(&self, metadata: &[String]) -> Result<Box<dyn SinkEncoder>> {
        Ok(Box::new(encoder::MessageEncoder::new(self.0.clone(), metadata)?))
    }

    fn open(&self, context: WriterContext) -> Result<Writer> {
        if self.is_transactional() {
            return Ok(Writer::Transactional(Box::new(transactional::ExactlyOnce::open(
                self.0.clone(),
                context,
            )?)));
        }
        let sender = Sender::new(self.0.clone(), None)?;
        sender.connect()?;
        Ok(Writer::Staged(Box::new(AtLeastOnce(sender))))
    }
}

/// Sends at once. A checkpoint waits until the brokers have everything before it.
struct AtLeastOnce(Sender);

impl StagedWriter for AtLeastOnce {
    fn write(&mut self, parcel: &Bytes) -> Result<()> {
        Ok(self.0.send(parcel)?)
    }

    fn prepare(&mut self, _: bool) -> Result<Vec<u8>> {
        self.0.flush()?;
        Ok(vec![])
    }

    /// Readers see messages as they arrive, so there is nothing left to show.
    fn commit(&mut self, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
