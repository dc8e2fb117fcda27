//! Time windows. All their arithmetic is on the wall clock: see [`WindowTime`].

mod assign;
mod assign_sessions;
mod fixed;
mod grid;
mod open;
mod panes;
mod sessions;
mod time;

pub use assign::AssignWindows;
pub use assign_sessions::AssignSessions;
pub use time::{AttachedWindows, WindowTime};
use weir_core::Result;
use weir_plan::{Window, WindowAggregate, WindowShape, Windowing};

use self::grid::Grid;
use crate::{Operator, Setup};

pub fn aggregate(plan: &WindowAggregate, setup: &Setup<'_>) -> Result<Box<dyn Operator>> {
    if let Windowing::Assign(Window { clock, shape }) = &plan.windowing {
        let time = WindowTime::of_clock(*clock, &setup.inputs[0], setup.context);
        if let WindowShape::Session { gap, .. } = shape {
            return Ok(Box::new(sessions::SessionAggregate::new(plan, time, *gap, setup)?));
        }
        // A closed pane can take no row back, and an open one is in no window's results yet.
        let grid = Grid::new(shape);
        if grid.overlaps() && !setup.inputs[0].updating && plan.early_fire.is_none() {
            return Ok(Box::new(panes::PaneAggregate::new(plan, time, grid, setup)?));
        }
    }
    Ok(Box::new(fixed::WindowAggregate::new(plan, setup)?))
}

/// A key followed by numbers that name one of its windows or panes.
#[inline]
fn extend_key<const N: usize>(key: &[u8], numbers: [i64; N], out: &mut Vec<u8>) {
    out.extend_from_slice(key);
    numbers.iter().for_each(|number| out.extend_from_slice(&number.to_le_bytes()));
}

#[inline]
fn split_key<const N: usize>(extended: &[u8]) -> (&[u8], [i64; N]) {
    let (key, numbers) = extended.split_at(extended.len() - 8 * N);
    (key, std::array::from_fn(|index| i64::from_le_bytes(numbers.as_chunks().0[index])))
}
