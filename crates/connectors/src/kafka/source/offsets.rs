//! Turns start-up and bounded modes into real offsets, before anything is read. A position such as
//! "the latest" would mean something else after a restart.

use std::collections::BTreeMap;

use rdkafka::consumer::Consumer as _;
use rdkafka::error::KafkaResult;
use rdkafka::{Offset, TopicPartitionList};
use weir_core::options::OptionReader;
use weir_core::{Diagnostic, Result};

use crate::kafka::client::{Consumer, Partition, Properties, Reset, Survey};
use crate::kafka::options::{Bounded, PartitionOffsets, SourceOptions, Startup};
use crate::kafka::table::{Flavour, KafkaTable, Topics};

pub type Offsets = BTreeMap<Partition, i64>;

/// A place in every partition.
pub enum Point {
    Earliest,
    Latest,
    Group,
    Time(i64),
    Specific(PartitionOffsets),
}

impl Point {
    /// Where the table starts, and where it ends if it does.
    pub fn read(
        table: &KafkaTable,
        options: &SourceOptions,
        reader: &OptionReader<'_>,
    ) -> Result<(Self, Option<Self>)> {
        let group = |key| match table.properties.group {
            Some(_) => Ok(Self::Group),
            None => Err(reader
                .invalid(key, "is `group-offsets`, which needs `properties.group.id`")
                .hint(format!("Name the group, or set '{key}', as to 'latest-offset'."))),
        };
        let time = |key, millis: Option<u64>| {
            millis
                .map(|millis| Self::Time(millis.min(i64::MAX as u64) as i64))
                .ok_or_else(|| reader.missing(key))
        };
        let specific =
            |key, offsets: &Option<PartitionOffsets>| match (offsets, table.topics.only()) {
                (None, _) => Err(reader.missing(key)),
                (_, None) => Err(reader.invalid(key, "needs a table of one topic")),
                (Some(offsets), _) => Ok(Self::Specific(offsets.clone())),
            };
        let usual = if table.flavour == Flavour::Upsert {
            Startup::Earliest
        } else {
            Startup::GroupOffsets
        };
        let start = match options.startup.unwrap_or(usual) {
            Startup::Earliest => Self::Earliest,
            Startup::Latest => Self::Latest,
            Startup::GroupOffsets => group("scan.startup.mode")?,
            Startup::Timestamp => time("scan.startup.timestamp-millis", options.startup_millis)?,
            Startup::Specific => {
                specific("scan.startup.specific-offsets", &options.startup_offsets)?
            }
        };
        let end = match options.bounded {
            Bounded::Unbounded => return Ok((start, None)),
            Bounded::Latest => Self::Latest,
            Bounded::GroupOffsets => group("scan.bounded.mode")?,
            Bounded::Timestamp => time("scan.bounded.timestamp-millis", options.bounded_millis)?,
            Bounded::Specific => {
                specific("scan.bounded.specific-offsets", &options.bounded_offsets)?
            }
        };
        Ok((start, Some(end)))
    }

    /// Refuses an offset for a partition that the topic does not have.
    pub fn check(&self, all: &[Partition]) -> Result<()> {
        let Self::Specific(PartitionOffsets(offsets)) = self else { return Ok(()) };
        match offsets.keys().find(|index| all.iter().all(|partition| partition.index != **index)) {
            Some(index) => Err(Diagnostic::new(format!(
                "`specific-offsets` names partition {index}, but the topic has only {}",
                all.len()
            ))),
            None => Ok(()),
        }
    }
}

pub fn partition_list<'a>(
    entries: impl IntoIterator<Item = (&'a Partition, Offset)>,
) -> Result<TopicPartitionList> {
    let mut list = TopicPartitionList::new();
    for (partition, offset) in entries {
        list.add_partition(&partition.topic, partition.index)
            .set_offset(offset)
            .map_err(Diagnostic::internal)?;
    }
    Ok(list)
}

/// Asks the brokers on a consumer's behalf.
pub struct Resolver<'a> {
    pub consumer: &'a Consumer,
    pub properties: &'a Properties,
}

impl Resolver<'_> {
    fn survey<T>(&self, ask: impl FnOnce(Survey<'_>) -> T) -> T {
        let serve = || crate::kafka::client::serve_consumer(self.consumer);
        ask(Survey { client: self.consumer.client(), properties: self.properties, serve: &serve })
    }

    pub fn partitions(&self, topics: &Topics) -> Result<Vec<Partition>> {
        self.survey(|survey| survey.partitions(topics))
    }

    /// The offsets that there are: a partition may have none for a time, or in a group.
    fn query(
        &self,
        partitions: &[Partition],
        at: Offset,
        request: impl Fn(TopicPartitionList, std::time::Duration) -> KafkaResult<TopicPartitionList>,
    ) -> Result<Offsets> {
        if partitions.is_empty() {
            return Ok(Offsets::new());
        }
        let list = partition_list(partitions.iter().map(|partition| (partition, at)))?;
        let ask = |timeout| {
            let mut offsets = Offsets::new();
            for element in request(list.clone(), timeout)?.elements() {
                element.error()?;
                if let Offset::Offset(offset) = element.offset() {
                    offsets.insert(
                        Partition { topic: element.topic().into(), index: element.partition() },
                        offset,
                    );
                }
            }
            Ok(offsets)
        };
        self.survey(|survey| survey.ask("look up offsets", ask))
    }

    fn at(&self, partitions: &[Partition], time: Offset) -> Result<Offsets> {
        self.query(partitions, time, |list, timeout| self.consumer.offsets_for_times(list, timeout))
    }

    fn committed(&self, partitions: &[Partition]) -> Result<Offsets> {
        let partitions = if self.properties.group.is_some() { partitions } else { &[] };
        self.query(partitions, Offset::Invalid, |list, timeout| {
            self.consumer.committed_offsets(list, timeout)
        })
    }

    /// An offset for each of the partitions.
    pub fn resolve(&self, point: &Point, partitions: &[Partition]) -> Result<Offsets> {
        let missing = |found: &Offsets| -> Vec<Partition> {
            partitions.iter().filter(|partition| !found.contains_key(partition)).cloned().collect()
        };
        let (mut found, fallback) = match point {
            Point::Earliest => (Offsets::new(), Offset::Beginning),
            Point::Latest => (Offsets::new(), Offset::End),
            Point::Time(millis) => (self.at(partitions, Offset::Offset(*millis))?, Offset::End),
            Point::Specific(PartitionOffsets(given)) => {
                let mut found: Offsets = partitions
                    .iter()
                    .filter_map(|p| Some((p.clone(), *given.get(&p.index)?)))
                    .collect();
                found.extend(self.committed(&missing(&found))?);
                (found, Offset::Beginning)
            }
            Point::Group => match (self.usable_group_offsets(partitions)?, self.properties.reset) {
                (found, Reset::Latest) => (found, Offset::End),
                (found, Reset::Earliest) => (found, Offset::Beginning),
                (found, Reset::None) => {
                    return missing(&found)
                        .first()
                        .map_or(Ok(found), |partition| Err(self.no_group_offset(partition)));
                }
            },
        };
        found.extend(self.at(&missing(&found), fallback)?);
        match missing(&found).first() {
            Some(partition) => {
                Err(Diagnostic::new(format!("the broker gave no offset for {partition}")))
            }
            None => Ok(found),
        }
    }

    /// With a reset policy, an offset that retention has passed counts as none, as in Java.
    fn usable_group_offsets(&self, partitions: &[Partition]) -> Result<Offsets> {
        let mut committed = self.committed(partitions)?;
        if self.properties.reset != Reset::None && !committed.is_empty() {
            let earliest = self.at(partitions, Offset::Beginning)?;
            committed.retain(|partition, offset| {
                let is_gone = earliest.get(partition).is_some_and(|earliest| *offset < *earliest);
                if is_gone {
                    log::warn!("the group's offset {offset} is no longer in {partition}: following `auto.offset.reset`");
                }
                !is_gone
            });
        }
        Ok(committed)
    }

    fn no_group_offset(&self, partition: &Partition) -> Diagnostic {
        let group = self.properties.group.as_deref().unwrap_or_default();
        Diagnostic::new(format!("group `{group}` has no committed offset for {partition}"))
            .at(self.properties.place.clone())
            .hint("Set 'properties.auto.offset.reset' to 'earliest' or 'latest', or choose another 'scan.startup.mode'.")
    }
}
