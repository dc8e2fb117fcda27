//! Sinks that keep nothing: `print`, `blackhole`, and the table that a `SELECT` shows.

mod java;
mod table;

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use bytes::Bytes;
use weir_core::connector::*;
use weir_core::options::{OptionReader, OptionSet};
use weir_core::{Changes, ColumnReader, Diagnostic, Field, Result, options};

pub use java::write_java;
use table::Table;

use crate::common::{Reference, put_numbers, take_numbers};

options! {
    pub struct PrintOptions {
        /// Put ahead of each line, with `> `.
        "print-identifier" => identifier: Option<String>,
        /// Prints to standard error.
        "standard-error" => to_stderr: bool = "false",
    }
}

pub fn reference() -> Reference {
    vec![("print", "", PrintOptions::declarations())]
}

pub fn print(table: &TableSpec, reader: &mut OptionReader<'_>) -> Result<Arc<dyn Sink>> {
    let PrintOptions { identifier, to_stderr } = reader.read("")?;
    let prefix = identifier.map_or(String::new(), |identifier| format!("{identifier}> "));
    Ok(Arc::new(Console::Print { columns: table.columns.as_slice().into(), prefix, to_stderr }))
}

pub fn blackhole() -> Arc<dyn Sink> {
    Arc::new(Console::Blackhole)
}

pub fn results(table: &TableSpec, updating: bool) -> Arc<dyn Sink> {
    Arc::new(Console::Results(Arc::new(Table::new(table, updating))))
}

#[derive(Clone)]
enum Console {
    Print { columns: Arc<[Field]>, prefix: String, to_stderr: bool },
    Results(Arc<Table>),
    Blackhole,
}

impl Sink for Console {
    fn identity(&self) -> String {
        match self {
            Self::Print { .. } => "print",
            Self::Results(_) => "results",
            Self::Blackhole => "blackhole",
        }
        .into()
    }

    fn accepts(&self) -> ChangelogMode {
        ChangelogMode::Retract
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn encoder(&self, _: &[String]) -> Result<Box<dyn SinkEncoder>> {
        Ok(Box::new(self.clone()))
    }

    fn open(&self, _: WriterContext) -> Result<Writer> {
        Ok(Writer::Staged(Box::new(ConsoleWriter { console: self.clone(), rows: 0 })))
    }
}

/// A parcel is text, then its number of rows.
impl SinkEncoder for Console {
    fn encode(&mut self, changes: &Changes) -> Result<Bytes> {
        if changes.is_empty() {
            return Ok(Bytes::new());
        }
        let mut out = vec![];
        match self {
            Self::Blackhole => return Ok(Bytes::new()),
            Self::Results(table) => table.write_rows(changes, &mut out),
            Self::Print { columns, prefix, .. } => {
                let readers = ColumnReader::all(changes.columns());
                for row in 0..changes.len() {
                    out.extend_from_slice(prefix.as_bytes());
                    java::write_row(&mut out, changes.kind(row), columns, &readers, row);
                    out.push(b'\n');
                }
            }
        }
        put_numbers(&mut out, [changes.len() as u64]);
        Ok(out.into())
    }
}

struct ConsoleWriter {
    console: Console,
    rows: u64,
}

fn show_on(mut stream: impl Write + IsTerminal, text: &[u8]) -> io::Result<()> {
    // On a terminal the cursor stands at the start of the status line, which the rows replace.
    const ERASE_LINE: &[u8] = b"\x1b[K";
    if stream.is_terminal() {
        stream.write_all(ERASE_LINE)?;
    }
    stream.write_all(text)?;
    stream.flush()
}

impl ConsoleWriter {
    fn show(&self, text: &[u8]) -> Result<()> {
        match self.console {
            Console::Print { to_stderr: true, .. } => show_on(io::stderr().lock(), text),
            _ => show_on(io::stdout().lock(), text),
        }
        .map_err(|error| Diagnostic::new(format!("cannot print the results: {error}")))
    }
}

impl StagedWriter for ConsoleWriter {
    fn write(&mut self, parcel: &Bytes) -> Result<()> {
        let (text, [rows]) = take_numbers(parcel)?;
        if let (Console::Results(table), 0) = (&self.console, self.rows) {
            self.show(&table.heading())?;
        }
        self.rows += rows;
        self.show(text)
    }

    fn prepare(&mut self, last: bool) -> Result<Vec<u8>> {
        if let (Console::Results(table), true) = (&self.console, last) {
            self.show(table.closing(self.rows).as_bytes())?;
        }
        Ok(vec![])
    }

    /// What is printed is seen at once, so there is nothing left to show.
    fn commit(&mut self, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
