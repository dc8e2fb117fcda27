//! Messages on standard error. `WEIR_LOG=debug` shows more, and those of libraries too.

use std::io::{IsTerminal, Write};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::status::ERASE_LINE;

struct Logger;

pub fn start() {
    let level = std::env::var("WEIR_LOG").ok().and_then(|level| level.parse().ok());
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(level.unwrap_or(LevelFilter::Info));
    }
}

/// Writes over any status line.
pub fn write_line(text: &str) {
    let mut stderr = std::io::stderr().lock();
    let erase = if stderr.is_terminal() { ERASE_LINE } else { "" };
    // With standard error gone, there is nowhere left to complain.
    _ = stderr.write_all(format!("{erase}{text}\n").as_bytes());
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("weir") || log::max_level() >= LevelFilter::Debug
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let label = match record.level() {
                Level::Error => "error",
                Level::Warn => "warning",
                Level::Info => "note",
                Level::Debug | Level::Trace => record.target(),
            };
            // Messages quote users' data, which must not steer the terminal or forge a line.
            let text = record.args().to_string().replace(char::is_control, "\u{fffd}");
            write_line(&format!("{label}: {text}"));
        }
    }

    fn flush(&self) {}
}
