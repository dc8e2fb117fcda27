//! What a message has beside its key and value.

use weir_core::connector::MetadataColumn;
use weir_core::{ColumnBuilder, TypeKind};

use crate::common::metadata_column;
use crate::kafka::client::Partition;
use crate::kafka::client::native::Received;
use crate::kafka::table::headers_type;

#[derive(Clone, Copy)]
pub enum Metadata {
    Topic,
    Partition,
    Headers,
    LeaderEpoch,
    Offset,
    Timestamp,
    TimestampType,
}

pub fn declared() -> [(Metadata, MetadataColumn); 7] {
    [
        (Metadata::Topic, metadata_column("topic", TypeKind::STRING)),
        (Metadata::Partition, metadata_column("partition", TypeKind::Int)),
        (Metadata::Headers, metadata_column("headers", headers_type().kind)),
        (
            Metadata::LeaderEpoch,
            MetadataColumn { key: "leader-epoch".into(), ty: TypeKind::Int.nullable() },
        ),
        (Metadata::Offset, metadata_column("offset", TypeKind::BigInt)),
        (Metadata::Timestamp, metadata_column("timestamp", TypeKind::TimestampLtz(3))),
        (Metadata::TimestampType, metadata_column("timestamp-type", TypeKind::STRING)),
    ]
}

impl Metadata {
    pub fn push(self, message: &Received<'_>, partition: &Partition, column: &mut ColumnBuilder) {
        match self {
            Self::Topic => column.push_bytes(partition.topic.as_bytes()),
            Self::Partition => column.push_int(partition.index.into()),
            Self::Offset => column.push_int(message.offset()),
            Self::Timestamp => column.push_int(message.timestamp().0),
            Self::TimestampType => column.push_bytes(message.timestamp().1.as_bytes()),
            Self::LeaderEpoch => column.push(&message.leader_epoch().map(i64::from).into()),
            Self::Headers => {
                // A message may repeat a header, and a map may not: the last one counts.
                let headers: std::collections::BTreeMap<_, _> = message.headers().collect();
                let entries = &mut column.children()[0];
                for (name, value) in headers {
                    entries.children()[0].push_bytes(String::from_utf8_lossy(name).as_bytes());
                    match value {
                        Some(value) => entries.children()[1].push_bytes(value),
                        None => entries.children()[1].push_null(),
                    }
                    entries.push_nested();
                }
                column.push_nested();
            }
        }
    }
}
