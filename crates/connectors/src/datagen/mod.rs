//! `datagen`: random rows and sequences. One reader paces the rows, and every worker makes them.

mod generator;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_core::connector::*;
use weir_core::options::{OptionReader, OptionSet};
use weir_core::{Changes, ColumnBuilder, Field, Result, options};

use generator::{FieldOptions, Generator, Moment};

use crate::common::{CommonOptions, NoSplits, Reference, now_millis, parse_position};
use crate::common::{put_numbers, take_numbers};

const SPLIT: &str = "datagen";

options! {
    pub struct DatagenOptions {
        /// For the whole job.
        "rows-per-second" => rate: NonZeroUsize = "10000",
        /// Ends after so many rows. The table also ends with its shortest sequence.
        "number-of-rows" => rows: Option<u64>,
    }
}

pub fn reference() -> Reference {
    vec![
        ("datagen", "", DatagenOptions::declarations()),
        ("datagen-fields", "fields.NAME.", FieldOptions::declarations()),
    ]
}

pub fn source(table: &TableSpec, reader: &mut OptionReader<'_>) -> Result<Arc<dyn Source>> {
    let CommonOptions { idle_timeout, .. } = reader.read("")?;
    let DatagenOptions { rate, rows } = reader.read("")?;
    let generators = generators(&table.columns, reader)?;
    let rows = generators.iter().filter_map(Generator::rows).chain(rows).min();
    Ok(Arc::new(Datagen { table: table.clone(), rate: rate.get() as f64, rows, idle_timeout }))
}

fn generators(columns: &[Field], reader: &mut OptionReader<'_>) -> Result<Vec<Generator>> {
    let generator =
        |column: &Field| Generator::new(&format!("fields.{}.", column.name), &column.ty, reader);
    columns.iter().map(generator).collect()
}

struct Datagen {
    table: TableSpec,
    rate: f64,
    rows: Option<u64>,
    idle_timeout: Option<Duration>,
}

impl Source for Datagen {
    fn identity(&self) -> String {
        "datagen".into()
    }

    fn changelog(&self) -> ChangelogMode {
        ChangelogMode::InsertOnly
    }

    fn is_bounded(&self) -> bool {
        self.rows.is_some()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn idle_timeout(&self) -> Option<Duration> {
        self.idle_timeout
    }

    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>> {
        if context.worker > 0 {
            return Ok(Box::new(NoSplits));
        }
        let restored = context.restored.as_ref().and_then(|positions| positions.get(SPLIT));
        Ok(Box::new(Pacer {
            split: SPLIT.into(),
            next_row: restored.map_or(Ok(0), |position| parse_position(SPLIT, position))?,
            rows: self.rows,
            rate: self.rate,
            workers: context.workers as u64,
            allowance: 1.0,
            last_poll: None,
        }))
    }

    fn chunk_decoder(&self, request: &ReadRequest) -> Result<Option<Box<dyn ChunkDecoder>>> {
        let generators = generators(&request.columns, &mut OptionReader::new(&self.table.options))?;
        let columns = request.columns.iter().map(|column| ColumnBuilder::new(&column.ty));
        Ok(Some(Box::new(RowMaker {
            columns: generators.into_iter().zip(columns).collect(),
            zone: self.table.time_zone.clone(),
            random: fastrand::Rng::new(),
        })))
    }
}

/// Emits chunks that hold the first row's number, the number of rows, and the time.
struct Pacer {
    split: SplitName,
    next_row: u64,
    rows: Option<u64>,
    rate: f64,
    workers: u64,
    /// Rows that are due and not yet emitted: at most a second's worth.
    allowance: f64,
    last_poll: Option<Instant>,
}

impl SourceReader for Pacer {
    fn poll(&mut self, quota: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        let now = Instant::now();
        match self.last_poll.replace(now) {
            None => events.push(SourceEvent::SplitAdded(self.split.clone())),
            Some(last) => self.allowance += (now - last).as_secs_f64() * self.rate,
        }
        self.allowance = self.allowance.min(self.rate);
        let end = self.rows.unwrap_or(u64::MAX);
        for _ in 0..self.workers {
            let rows =
                (self.allowance as u64).min(quota as u64).min(end.saturating_sub(self.next_row));
            if rows == 0 {
                break;
            }
            let mut bytes = vec![];
            put_numbers(&mut bytes, [self.next_row, rows, now_millis() as u64]);
            events.push(SourceEvent::Chunk { split: self.split.clone(), bytes });
            self.next_row += rows;
            self.allowance -= rows as f64;
        }
        if self.next_row >= end {
            events.push(SourceEvent::SplitFinished(self.split.clone()));
            return Ok(NextPoll::Finished);
        }
        if self.allowance >= quota as f64 {
            return Ok(NextPoll::Now);
        }
        events.push(SourceEvent::CaughtUp(self.split.clone()));
        Ok(NextPoll::After(Duration::from_secs_f64(
            ((1.0 - self.allowance) / self.rate).max(0.001),
        )))
    }

    fn positions(&self) -> Positions {
        [(SPLIT.into(), self.next_row.to_string())].into()
    }

    fn progress(&self) -> ReadProgress {
        ReadProgress { done_of_total: self.rows.map(|rows| (self.next_row, rows)), lag: None }
    }
}

struct RowMaker {
    columns: Vec<(Generator, ColumnBuilder)>,
    zone: jiff::tz::TimeZone,
    random: fastrand::Rng,
}

impl ChunkDecoder for RowMaker {
    fn decode(&mut self, _: &str, bytes: Vec<u8>) -> Result<Decoded> {
        let (_, [first, rows, millis]) = take_numbers(&bytes)?;
        let moment = Moment::new(millis as i64, &self.zone);
        let columns = self.columns.iter_mut().map(|(generator, column)| {
            (first..first + rows)
                .for_each(|row| generator.push(row, moment, &mut self.random, column));
            column.finish()
        });
        let changes = Changes::inserts(columns.collect::<Result<_>>()?, rows as usize);
        Ok(Decoded { changes, rejected: vec![] })
    }
}
