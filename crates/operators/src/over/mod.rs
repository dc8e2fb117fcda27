//! `OVER`: a result for each row, from the rows around it.

mod partition;
mod sorted;
mod time;

pub use sorted::SortedOver;
pub use time::TimeOver;
use weir_core::SqlType;
use weir_plan::{Frame, OverCall};

use crate::aggregate::Calls;

/// The aggregates that share a frame.
struct FrameCalls {
    frame: Frame,
    calls: Calls,
    /// Each call's place among all the operator's calls.
    places: Vec<usize>,
}

fn by_frame(calls: &[OverCall], input: &[SqlType]) -> Vec<FrameCalls> {
    let aggregates = || {
        calls.iter().enumerate().filter_map(|(place, call)| match call {
            OverCall::Aggregate(call, frame) => Some((place, call, *frame)),
            _ => None,
        })
    };
    let mut frames: Vec<FrameCalls> = vec![];
    for (_, _, frame) in aggregates() {
        if frames.iter().all(|known| known.frame != frame) {
            let sharing = aggregates().filter(|(_, _, other)| *other == frame);
            let (places, calls): (Vec<_>, Vec<_>) =
                sharing.map(|(place, call, _)| (place, call.clone())).unzip();
            frames.push(FrameCalls { frame, calls: Calls::new(&calls, input, false), places });
        }
    }
    frames
}
