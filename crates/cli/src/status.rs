//! The live line on a terminal.

use std::collections::VecDeque;
use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use weir::{Control, Status};

/// The line leaves the cursor at its start, so whatever is written next can erase it with this.
pub const ERASE_LINE: &str = "\x1b[K";
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

const REDRAW: Duration = Duration::from_millis(200);
/// The rate is over this many redraws.
const RATE_SAMPLES: usize = 10;
const BAR_CELLS: usize = 20;

/// Shown until it is dropped.
pub struct StatusLine(Option<(Sender<()>, JoinHandle<()>)>);

impl StatusLine {
    pub fn show(control: Arc<Control>) -> Self {
        if !std::io::stderr().is_terminal()
            || std::env::var("TERM").is_ok_and(|term| term == "dumb")
        {
            return Self(None);
        }
        let (shown, hidden) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut samples = VecDeque::from([(Instant::now(), 0)]);
            while hidden.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                let line = control
                    .status()
                    .map(|status| describe(&status, rate(&mut samples, status.rows_read)));
                draw(&line.unwrap_or_default());
            }
            draw("");
        });
        Self(Some((shown, thread)))
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if let Some((shown, thread)) = self.0.take() {
            drop(shown);
            _ = thread.join();
        }
    }
}

fn draw(line: &str) {
    // Results that go to the same terminal are written whole under this lock.
    let _results = std::io::stdout().is_terminal().then(|| std::io::stdout().lock());
    _ = std::io::stderr().write_all(format!("{ERASE_LINE}{WRAP_OFF}{line}{WRAP_ON}\r").as_bytes());
}

fn rate(samples: &mut VecDeque<(Instant, u64)>, rows: u64) -> f64 {
    // A count that fell is the next job's.
    samples.retain(|(_, earlier)| *earlier <= rows);
    samples.push_back((Instant::now(), rows));
    samples.drain(..samples.len().saturating_sub(RATE_SAMPLES));
    let (since, earlier) = samples[0];
    (rows - earlier) as f64 / since.elapsed().max(REDRAW).as_secs_f64()
}

fn describe(status: &Status, rows_per_second: f64) -> String {
    let mut parts = vec![];
    parts.extend(status.fraction_read.map(|fraction| {
        let done = ((fraction * BAR_CELLS as f64) as usize).min(BAR_CELLS);
        format!("[{}{}] {:3.0}%", "#".repeat(done), "-".repeat(BAR_CELLS - done), fraction * 100.0)
    }));
    parts.push(format!("{} rows/s", short(rows_per_second)));
    parts.extend(status.lag.map(|lag| format!("lag {}", short(lag as f64))));
    let watermark =
        status.watermark.and_then(|millis| jiff::Timestamp::from_millisecond(millis).ok());
    parts.extend(watermark.map(|at| format!("watermark {}", at.strftime("%F %T"))));
    parts.extend(
        status
            .checkpoint
            .map(|(number, at)| format!("checkpoint {number}, {} s ago", at.elapsed().as_secs())),
    );
    if status.rejected_rows > 0 {
        parts.push(format!("{} rejected", short(status.rejected_rows as f64)));
    }
    parts.join("  ")
}

fn short(number: f64) -> String {
    match number {
        1e9.. => format!("{:.1}G", number / 1e9),
        1e6.. => format!("{:.1}M", number / 1e6),
        1e4.. => format!("{:.0}k", number / 1e3),
        _ => format!("{number:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_shows_what_is_known() {
        let status = Status {
            fraction_read: Some(0.5),
            lag: Some(12_345),
            watermark: Some(86_400_000),
            checkpoint: Some((7, Instant::now())),
            ..Status::default()
        };
        let expected = "[##########----------]  50%  2.5M rows/s  lag 12k  watermark 1970-01-02 00:00:00  checkpoint 7, ";
        assert!(describe(&status, 2_500_000.0).starts_with(expected));
        assert_eq!(describe(&Status::default(), 0.0), "0 rows/s");
    }
}
