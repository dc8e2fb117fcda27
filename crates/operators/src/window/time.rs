//! The one time domain in which windows are cut, closed and judged late.

use arrow::datatypes::{DataType, TimeUnit};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use weir_core::{Changes, ColumnReader, Result, TypeKind, Value};
use weir_expr::Context;
use weir_plan::{AttachedWindow, Clock, TimeDomain};
use weir_state::Timeline;

use crate::gate::event_times;
use crate::{END, Input, START, Step};

/// Translates between instants and the wall clock on which windows lie.
///
/// When the clocks go back, an hour of wall-clock time happens twice. Its windows take the rows
/// of both passes, and close in the second.
#[derive(Clone)]
pub struct WindowTime {
    clock: Clock,
    /// `None` if times are wall-clock times already.
    zone: Option<TimeZone>,
}

impl WindowTime {
    pub fn of_clock(clock: Clock, input: &Input, context: &Context) -> Self {
        let is_instant = match clock {
            Clock::Event(column) => matches!(input.types[column].kind, TypeKind::TimestampLtz(_)),
            Clock::Processing => true,
        };
        Self::new(clock, is_instant, context)
    }

    fn new(clock: Clock, is_instant: bool, context: &Context) -> Self {
        Self {
            clock,
            zone: (is_instant && context.time_zone != TimeZone::UTC)
                .then(|| context.time_zone.clone()),
        }
    }

    pub fn event_column(&self) -> Option<usize> {
        if let Clock::Event(column) = self.clock { Some(column) } else { None }
    }

    /// Each row's wall-clock time.
    pub fn of_rows(&self, batch: &Changes, now: i64) -> Result<Vec<i64>> {
        let Some(column) = self.event_column() else {
            return Ok(vec![self.local(now); batch.len()]);
        };
        let ticks_per_milli = match batch.column(column).data_type() {
            DataType::Timestamp(TimeUnit::Microsecond, _) => 1_000,
            DataType::Timestamp(TimeUnit::Nanosecond, _) => 1_000_000,
            _ => 1,
        };
        let millis = |ticks: i64| {
            if ticks_per_milli == 1 { ticks } else { ticks.div_euclid(ticks_per_milli) }
        };
        // No calendar reaches this far, and within it window arithmetic cannot overflow.
        let sane = |time: i64| time.clamp(-1 << 61, 1 << 61);
        Ok(event_times(batch, column)?.iter().map(|time| self.local(sane(millis(*time)))).collect())
    }

    #[inline]
    pub fn local(&self, time: i64) -> i64 {
        match (&self.zone, Timestamp::from_millisecond(time)) {
            (Some(zone), Ok(instant)) => time + i64::from(zone.to_offset(instant).seconds()) * 1000,
            _ => time,
        }
    }

    /// The instant of a wall-clock time: the first if it has two, and as if the clocks had not
    /// gone forward if it has none.
    #[inline]
    pub fn instant(&self, local: i64) -> i64 {
        let Some(zone) = &self.zone else { return local };
        let civil = Timestamp::from_millisecond(local).map(|time| TimeZone::UTC.to_datetime(time));
        civil.and_then(|civil| zone.to_timestamp(civil)).map_or(local, Timestamp::as_millisecond)
    }

    /// No more rows are expected with a wall-clock time up to and including this.
    pub fn closed_through(&self, step: &Step) -> i64 {
        self.local_watermark(if self.clock == Clock::Processing {
            step.clock
        } else {
            step.watermark
        })
    }

    pub fn local_watermark(&self, watermark: i64) -> i64 {
        let Some(zone) = self.zone.as_ref().filter(|_| watermark != START && watermark != END)
        else {
            return watermark;
        };
        let next_change = Timestamp::from_millisecond(watermark + 1)
            .ok()
            .and_then(|next| zone.following(next).next());
        let resumes_at =
            next_change.map_or(END, |change| self.local(change.timestamp().as_millisecond()));
        self.local(watermark + 1).min(resumes_at) - 1
    }

    /// Tells the driver what the open windows mean for the watermark and for waking.
    /// `timers` are in wall-clock milliseconds times `scale`.
    pub fn conclude(&self, step: &mut Step, timers: &Timeline, scale: i64) {
        let closed = self.closed_through(step);
        if self.clock == Clock::Processing {
            if let Some(next) = timers.earliest() {
                // A timer in an hour that repeats is looked at each second until its second pass.
                let due = self.instant(next.div_euclid(scale));
                step.wake_after(if due < step.now { step.now + 1000 } else { due });
            }
        } else if closed != START && closed != END {
            step.limit_watermark(self.instant(closed + 1) - 1);
        }
    }

    /// `window_start`, `window_end` and `window_time`.
    #[inline]
    pub fn bounds(&self, start: i64, end: i64) -> [Value; 3] {
        [start, end, self.instant(end - 1)].map(Value::Int)
    }
}

/// The windows that an input's rows are in already.
pub struct AttachedWindows {
    pub time: WindowTime,
    pub start: usize,
    pub end: usize,
}

impl AttachedWindows {
    pub fn new(window: &AttachedWindow, context: &Context) -> Self {
        let clock = match window.domain {
            TimeDomain::Processing => Clock::Processing,
            _ => Clock::Event(window.end),
        };
        let time = WindowTime::new(clock, window.domain != TimeDomain::Timestamp, context);
        Self { time, start: window.start, end: window.end }
    }

    /// Each row's last millisecond in its window.
    pub fn last_moments(&self, batch: &Changes) -> Vec<i64> {
        let ends = ColumnReader::new(batch.column(self.end));
        (0..batch.len()).map(|row| ends.int(row).saturating_sub(1)).collect()
    }

    /// Reports the rows whose window has closed, and gives the others.
    pub fn drop_late(&self, input: usize, batch: Changes, step: &mut Step) -> Result<Changes> {
        let (moments, closed) = (self.last_moments(&batch), self.time.closed_through(step));
        step.drop_late(input, batch, |row| moments[row] <= closed)
    }
}
