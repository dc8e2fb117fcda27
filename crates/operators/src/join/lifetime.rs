//! Which rows a row can match, and how long it must be kept for those to come.

use std::ops::RangeInclusive;

use weir_core::{Changes, Result};
use weir_plan::{Clock, JoinTiming};
use weir_state::Timeline;

use super::LEFT;
use crate::gate::event_times;
use crate::window::AttachedWindows;
use crate::{END, Setup, Step};

pub enum Lifetime {
    /// Any row matches. Each side's rows stay for its TTL, if it has one.
    Unbounded([Option<i64>; 2]),
    /// The left time minus the right lies in `lower..=upper`.
    Interval { clocks: [Clock; 2], lower: i64, upper: i64 },
    /// The window is part of the key.
    Window([AttachedWindows; 2]),
}

impl Lifetime {
    pub fn new(timing: &JoinTiming, setup: &Setup<'_>) -> Self {
        match timing {
            JoinTiming::Interval { left, right, lower, upper } => {
                Self::Interval { clocks: [*left, *right], lower: *lower, upper: *upper }
            }
            JoinTiming::Window { left, right } => Self::Window(
                [left, right].map(|window| AttachedWindows::new(window, setup.context)),
            ),
            _ => Self::Unbounded([0, 1].map(|side| setup.inputs[side].ttl_millis())),
        }
    }

    /// Whether a row that nothing has matched is only known to be so when it expires.
    pub fn is_bounded(&self) -> bool {
        !matches!(self, Self::Unbounded(_))
    }

    pub fn key_columns(&self, side: usize) -> Vec<usize> {
        if let Self::Window(windows) = self {
            vec![windows[side].start, windows[side].end]
        } else {
            vec![]
        }
    }

    pub fn drop_late(&self, side: usize, batch: Changes, step: &mut Step) -> Result<Changes> {
        if let Self::Window(windows) = self {
            windows[side].drop_late(side, batch, step)
        } else {
            Ok(batch)
        }
    }

    pub fn times(&self, side: usize, batch: &Changes, now: i64) -> Result<Vec<i64>> {
        Ok(match self {
            Self::Window(windows) => windows[side].last_moments(batch),
            Self::Interval { clocks, .. } if let Clock::Event(column) = clocks[side] => {
                event_times(batch, column)?.to_vec()
            }
            _ => vec![now; batch.len()],
        })
    }

    /// The times of the other side's rows that a row can match, if time decides.
    pub fn partner_times(&self, side: usize, time: i64) -> Option<RangeInclusive<i64>> {
        let Self::Interval { lower, upper, .. } = *self else { return None };
        Some(match side {
            LEFT => time.saturating_sub(upper)..=time.saturating_sub(lower),
            _ => time.saturating_add(lower)..=time.saturating_add(upper),
        })
    }

    /// The last moment at which a row is needed.
    pub fn needed_until(&self, side: usize, time: i64) -> Option<i64> {
        match self {
            Self::Unbounded(ttls) => ttls[side].map(|ttl| time.saturating_add(ttl)),
            Self::Interval { .. } => self.partner_times(side, time).map(|times| *times.end()),
            Self::Window(_) => Some(time),
        }
    }

    /// The rows that are needed until this moment or earlier can go.
    pub fn passed(&self, step: &Step) -> i64 {
        match self {
            Self::Unbounded(_) => step.now - 1,
            Self::Interval { clocks: [Clock::Processing, _], .. } => step.clock,
            Self::Interval { .. } => step.watermark,
            Self::Window([windows, _]) => windows.time.closed_through(step),
        }
    }

    /// Tells the driver what the stored rows mean for the watermark and for waking.
    pub fn conclude(&self, step: &mut Step, timers: &Timeline) {
        match self {
            Self::Unbounded(_) | Self::Interval { clocks: [Clock::Processing, _], .. } => {
                step.wake_for(timers)
            }
            Self::Interval { lower, upper, .. } if step.watermark != END => {
                step.limit_watermark(
                    step.watermark.saturating_sub(lower.saturating_neg().max(*upper).max(0)),
                );
            }
            Self::Interval { .. } => {}
            Self::Window([windows, _]) => windows.time.conclude(step, timers, 1),
        }
    }
}
