use std::num::NonZeroUsize;
use std::time::Duration;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use weir_core::options::{ByteSize, OptionValue};
use weir_core::{option_enum, options};

options! {
    pub struct FileOptions {
        /// A local file or folder, with or without `file://`.
        "path" => path: String,
        /// See [Formats](formats.md).
        "format" => _format: String,
        /// The folder name for a partition value that is NULL or empty.
        "partition.default-name" => null_partition: String = "__DEFAULT_PARTITION__",
    }
}

option_enum! {
    pub enum Statistics { "NONE" => None, "ALL" => All }
}

options! {
    pub struct FileSourceOptions {
        /// Looks for new files this often, and never ends. Each file is read once.
        "source.monitor-interval" => monitor_interval: Option<Duration>,
        /// Reads only files whose whole absolute path matches this regular expression.
        "source.path.regex-pattern" => pattern: Option<String>,
        /// The encoding of text files that are not UTF-8. Flink does not have this option.
        "source.charset" => charset: Option<Charset>,
        /// Not needed: plans do not depend on statistics.
        "source.report-statistics" => _statistics: Option<Statistics>,
    }
}

option_enum! {
    pub enum Trigger { "process-time" => ProcessTime, "partition-time" => PartitionTime }
}

option_enum! {
    pub enum CommitPolicy { "success-file" => SuccessFile }
}

option_enum! {
    pub enum Extractor { "default" => Default }
}

options! {
    pub struct FileSinkOptions {
        /// Starts a new file once one is this large: 128 MB unless set.
        "sink.rolling-policy.file-size" => file_size: Option<ByteSize>,
        /// With a rolling policy, the longest that a file stays open: 30 min unless set.
        "sink.rolling-policy.rollover-interval" => rollover: Option<Duration>,
        /// With a rolling policy, closes a file that had no row for this long: 30 min unless set.
        "sink.rolling-policy.inactivity-interval" => inactivity: Option<Duration>,
        /// Not needed: files are checked at every checkpoint.
        "sink.rolling-policy.check-interval" => _check_interval: Option<Duration>,
        /// Publishes at every checkpoint, whatever the rolling policy. One writer makes one file
        /// for each partition and checkpoint, which is what Flink's compaction arrives at.
        "auto-compaction" => compacts: bool = "false",
        /// With `auto-compaction`, takes the place of `sink.rolling-policy.file-size`.
        "compaction.file-size" => compacted_size: Option<ByteSize>,
        /// Not needed: there is nothing to merge.
        "compaction.parallelism" => _compaction_parallelism: Option<NonZeroUsize>,
        /// Not needed: one writer has all partitions.
        "sink.shuffle-by-partition.enable" => _shuffle: Option<bool>,
        /// Marks each complete partition with an empty file.
        "sink.partition-commit.policy.kind" => commit_policy: Option<CommitPolicy>,
        /// The name of that file.
        "sink.partition-commit.success-file.name" => success_file: String = "_SUCCESS",
        /// A partition is complete once the clock passes its creation, or the watermark passes
        /// the time in its name, by the delay.
        "sink.partition-commit.trigger" => trigger: Trigger = "process-time",
        /// For hourly partitions, `1 h`.
        "sink.partition-commit.delay" => commit_delay: Duration = "0 s",
        /// The zone of partition times, if the watermark is on a `TIMESTAMP_LTZ`.
        "sink.partition-commit.watermark-time-zone" => commit_zone: TimeZone = "UTC",
        /// Builds a partition's time from its values, as in `$dt $hour:00:00`. Without it, the
        /// first value is the time.
        "partition.time-extractor.timestamp-pattern" => time_pattern: Option<String>,
        /// How that time is spelt, with `yyyy`, `MM`, `dd`, `HH`, `mm` and `ss`. Without it,
        /// `yyyy-MM-dd HH:mm:ss` or the date alone.
        "partition.time-extractor.timestamp-formatter" => time_format: Option<String>,
        /// There are no custom extractors.
        "partition.time-extractor.kind" => _extractor: Extractor = "default",
    }
}

#[derive(Clone, Copy)]
pub struct Charset(pub &'static Encoding);

impl OptionValue for Charset {
    fn type_name() -> String {
        "encoding, such as `windows-1252`, `GBK` or `UTF-16`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        Encoding::for_label_no_replacement(text.as_bytes()).map(Self)
    }
}
