//! Decides when a partition is complete.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use weir_core::options::OptionReader;
use weir_core::{Diagnostic, Result};

use super::options::{FileSinkOptions, Trigger};
use super::{FileTable, partition};
use crate::common::now_millis;

pub struct CommitTrigger {
    options: FileSinkOptions,
    /// The `strptime` formats of which a partition's time has one.
    formats: Vec<String>,
}

impl CommitTrigger {
    pub fn new(
        options: &FileSinkOptions,
        files: &FileTable,
        reader: &OptionReader<'_>,
    ) -> Result<Option<Self>> {
        if options.success_file.is_empty() || options.success_file.contains('/') {
            return Err(
                reader.invalid("sink.partition-commit.success-file.name", "must be a file's name")
            );
        }
        let formats = match &options.time_format {
            None => ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d %H", "%Y-%m-%d"]
                .map(String::from)
                .into(),
            Some(pattern) => vec![strptime_format(pattern).ok_or_else(|| {
                let problem = "may hold only yyyy, MM, dd, HH, mm, ss, punctuation and quoted text";
                reader.invalid("partition.time-extractor.timestamp-formatter", problem)
            })?],
        };
        if options.trigger == Trigger::PartitionTime && files.partition_keys.is_empty() {
            return Err(reader
                .invalid("sink.partition-commit.trigger", "needs a table with PARTITIONED BY"));
        }
        Ok(options.commit_policy.map(|_| Self { options: options.clone(), formats }))
    }

    /// The time that [`Self::clock`] must pass for a partition that is written to now.
    pub fn deadline(&self, folder: &str) -> Result<i64> {
        let start = match self.options.trigger {
            // A table without partitions is complete only when its input ends.
            _ if folder.is_empty() => return Ok(i64::MAX - 1),
            Trigger::ProcessTime => now_millis() - 1,
            Trigger::PartitionTime => self.partition_time(folder)?,
        };
        Ok(start.saturating_add(self.options.commit_delay.as_millis() as i64))
    }

    pub fn clock(&self, watermark: i64) -> i64 {
        match self.options.trigger {
            Trigger::ProcessTime if watermark < i64::MAX => now_millis(),
            _ => watermark,
        }
    }

    fn partition_time(&self, folder: &str) -> Result<i64> {
        let mut pairs: Vec<_> = partition::pairs(folder).collect();
        let mut text = pairs.first().map(|(_, value)| value.clone()).unwrap_or_default();
        if let Some(pattern) = &self.options.time_pattern {
            // The longest first, or `$d` would take the start of `$day`.
            pairs.sort_by_key(|(key, _)| std::cmp::Reverse(key.len()));
            text = pairs.iter().fold(pattern.clone(), |text, (key, value)| {
                text.replace(&format!("${key}"), value)
            });
        }
        let parse = |format: &String| {
            let time = strtime::parse(format, &text).ok()?;
            let (month, day) = (time.month().unwrap_or(1), time.day().unwrap_or(1));
            let [hour, minute, second] =
                [time.hour(), time.minute(), time.second()].map(Option::unwrap_or_default);
            let civil = DateTime::new(time.year()?, month, day, hour, minute, second, 0).ok()?;
            self.options.commit_zone.to_timestamp(civil).ok()
        };
        self.formats.iter().find_map(parse).map(|time| time.as_millisecond()).ok_or_else(|| {
            Diagnostic::new(format!("partition `{folder}` gives `{text}`, which is not a time"))
                .hint(
                    "Set 'partition.time-extractor.timestamp-pattern' and \
                 'partition.time-extractor.timestamp-formatter' to fit the folder names.",
                )
        })
    }
}

fn strptime_format(java: &str) -> Option<String> {
    let mut format = String::new();
    for (index, piece) in java.replace('%', "%%").split('\'').enumerate() {
        if index % 2 == 1 {
            format += piece;
            continue;
        }
        for run in piece.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            match (run[0], run.len()) {
                ('y' | 'u', 4) => format += "%Y",
                ('M', 1 | 2) => format += "%m",
                ('d', 1 | 2) => format += "%d",
                ('H', 1 | 2) => format += "%H",
                ('m', 1 | 2) => format += "%M",
                ('s', 1 | 2) => format += "%S",
                (letter, _) if letter.is_ascii_alphabetic() => return None,
                _ => format.extend(run),
            }
        }
    }
    Some(format)
}
