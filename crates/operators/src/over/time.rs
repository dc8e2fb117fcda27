use serde::{Deserialize, Serialize};
use weir_core::{Changes, ColumnBuilder, ColumnReader, HeapSize, Result, Value};
use weir_plan::{Clock, FrameUnit, OverCall, RankFunction};
use weir_state::{Boxed, Part, Single, Sorted, Store, Timeline, key_state};

use super::{FrameCalls, by_frame};
use crate::aggregate::{Slice, Sliding};
use crate::gate::{Gate, event_times};
use crate::keyed::Keyed;
use crate::operator::lazily;
use crate::rank::Places;
use crate::{END, Keys, Operator, Setup, Step};

/// Few enough keys that their frames are still in the cache when their rows' turn comes.
const FETCHED_AHEAD: usize = 256;

/// `OVER` in order of event time or processing time.
///
/// State: the rows that wait for the watermark, and for each key what its frames hold. A `RANGE`
/// frame is freed once time has passed it; any other lasts until its TTL expires.
pub struct TimeOver {
    partition: Vec<usize>,
    /// With the time column.
    gate: Option<(usize, Gate)>,
    frames: Vec<Frames>,
    sequence: Option<(OtherCalls, Keyed<Sequence>)>,
    results: Vec<ColumnBuilder>,
}

/// The calls that are no aggregates, with their places.
type OtherCalls = Vec<(usize, OverCall)>;

/// One frame, for every key.
struct Frames {
    shape: FrameCalls,
    keys: Keyed<Frame>,
    /// For a bounded `RANGE`, each key has one timer, which frees it or sets the next.
    timers: Option<Timeline>,
}

key_state! {
    struct Frame {
        /// The latest row's time or number.
        position: Single<i64>,
        sliding: Sliding,
        /// Rows that have yet to enter a frame that ends before the current row.
        approaching: Boxed<Sorted<(i64, u64), Slice>>,
    }
}

key_state! {
    struct Sequence {
        latest: Single<Latest>,
        /// For `LAG`: by the call's place and the row's number.
        values: Sorted<(u16, u64), Value>,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Latest {
    time: i64,
    places: Places,
}

impl HeapSize for Latest {}

impl TimeOver {
    pub fn new(plan: &weir_plan::Over, clock: Clock, setup: &Setup<'_>) -> Result<Self> {
        let input = &setup.inputs[0].types;
        let frames = by_frame(&plan.calls, input).into_iter().enumerate().map(|(index, shape)| {
            let name = format!("frame {index}");
            if shape.frame.unit == FrameUnit::Rows || shape.frame.start.is_none() {
                return Ok(Frames {
                    shape,
                    keys: Keyed::new(&name, &plan.partition, setup)?,
                    timers: None,
                });
            }
            let timers = Some(setup.state.scoped(&name).timeline("timers")?);
            Ok(Frames { shape, keys: Keyed::lasting(&name, &plan.partition, setup)?, timers })
        });
        let others = plan.calls.iter().cloned().enumerate();
        let others: Vec<_> =
            others.filter(|(_, call)| !matches!(call, OverCall::Aggregate(..))).collect();
        Ok(Self {
            partition: plan.partition.clone(),
            gate: match clock {
                Clock::Event(time) => Some((time, Gate::new(Some(time), &plan.partition, setup)?)),
                Clock::Processing => None,
            },
            frames: frames.collect::<Result<_>>()?,
            sequence: match others.is_empty() {
                true => None,
                false => Some((others, Keyed::new("sequence", &plan.partition, setup)?)),
            },
            results: setup.output[input.len()..].iter().map(ColumnBuilder::new).collect(),
        })
    }

    /// Takes rows in order of time.
    fn evaluate(&mut self, batch: Changes, step: &mut Step) -> Result<()> {
        let times = match &self.gate {
            Some((time, _)) => event_times(&batch, *time)?.to_vec(),
            None => vec![step.now; batch.len()],
        };
        let keys = Keys::new(&batch, &self.partition);
        // Rows of one event time are peers. In processing time, each row comes by itself.
        let rows = Rows {
            batch: &batch,
            keys: &keys,
            times: &times,
            has_peers: self.gate.is_some(),
            now: step.now,
        };
        for frames in &mut self.frames {
            frames.evaluate(&rows, &mut self.results)?;
        }
        if let Some((calls, sequences)) = &mut self.sequence {
            number_rows(calls, sequences, &rows, &mut self.results)?;
        }
        let mut columns = batch.columns().to_vec();
        for results in &mut self.results {
            columns.push(results.finish()?);
        }
        step.emit(batch.with_columns(columns));
        Ok(())
    }
}

struct Rows<'a> {
    batch: &'a Changes,
    keys: &'a Keys,
    times: &'a [i64],
    has_peers: bool,
    now: i64,
}

impl Frames {
    fn evaluate(&mut self, rows: &Rows<'_>, results: &mut [ColumnBuilder]) -> Result<()> {
        let FrameCalls { frame: bounds, calls, places } = &self.shape;
        let (by_time, end) = (bounds.unit == FrameUnit::Range, bounds.end.unwrap_or(0));
        let mut slots = Vec::with_capacity(rows.times.len());
        let arguments = calls.arguments(rows.batch);
        let mut first = 0;
        for peers in rows.times.chunk_by(|a, b| by_time && rows.has_peers && a == b) {
            let peers = first..first + peers.len();
            first = peers.end;
            if slots.len() < peers.end {
                let ahead = slots.len()..rows.times.len().min(peers.end + FETCHED_AHEAD);
                slots.extend(self.keys.fetch_all(ahead.map(|row| rows.keys.get(row)))?);
            }
            for row in peers.clone() {
                let (key, frame) = self.keys.renew(slots[row], rows.now)?;
                let before = frame.position.get().copied();
                let position =
                    if by_time { rows.times[row] } else { before.map_or(0, |number| number + 1) };
                frame.position.set(position);
                if let (None, Some(timers), Some(start)) = (before, &mut self.timers, bounds.start)
                {
                    timers.push(
                        lazily(position.saturating_sub(start), -start),
                        key.group,
                        key.bytes,
                    );
                }
                let slice = Slice::of_row(&arguments, row);
                if end == 0 {
                    frame.sliding.add(calls, bounds.start.map(|_| position), slice);
                } else {
                    let approaching = frame.approaching.open();
                    let serial = approaching.last().map_or(0, |((_, serial), _)| serial + 1);
                    approaching.insert(&(position, serial), slice);
                    let has_entered = |(at, _): &(i64, u64)| *at <= position.saturating_add(end);
                    while let Some(((at, _), slice)) = approaching.pop_first_if(has_entered) {
                        frame.sliding.add(calls, bounds.start.map(|_| at), slice);
                    }
                }
                if let Some(start) = bounds.start {
                    frame.sliding.slide_to(calls, position.saturating_add(start));
                }
            }
            for row in peers {
                let sliding = &self.keys.get(slots[row]).sliding;
                sliding.results(calls, |call, value| results[places[call]].push(&value))?;
            }
        }
        Ok(())
    }

    /// Frees the frames that no row after `through` can reach.
    fn free(&mut self, through: i64, step: &mut Step) -> Result<()> {
        let (Some(timers), Some(start)) = (&mut self.timers, self.shape.frame.start) else {
            return self.keys.expire(step);
        };
        while let Some(due) = step.next_due_keys(timers, through)? {
            for slot in self.keys.fetch_all(due.iter())? {
                match self.keys.get(slot).position.get().map(|latest| latest.saturating_sub(start))
                {
                    Some(needed_until) if needed_until > through => {
                        let key = self.keys.key(slot);
                        timers.push(lazily(needed_until, -start), key.group, key.bytes);
                    }
                    _ => self.keys.get_mut(slot).clear(),
                }
            }
        }
        Ok(())
    }
}

fn number_rows(
    calls: &[(usize, OverCall)],
    sequences: &mut Keyed<Sequence>,
    rows: &Rows<'_>,
    results: &mut [ColumnBuilder],
) -> Result<()> {
    let columns = ColumnReader::all(rows.batch.columns());
    for (row, slot) in sequences.fetch_all(rows.keys.iter())?.into_iter().enumerate() {
        let (_, sequence) = sequences.renew(slot, rows.now)?;
        let latest = sequence.latest.get_or_insert_with(Latest::default);
        latest.places.next(rows.has_peers && latest.time == rows.times[row]);
        latest.time = rows.times[row];
        let number = latest.places.get(RankFunction::RowNumber);
        for (place, call) in calls {
            results[*place].push(&match call {
                OverCall::Rank(function) => Value::Int(latest.places.get(*function) as i64),
                OverCall::Shift { value, offset, default } => {
                    sequence.values.insert(&(*place as u16, number), columns[*value].get(row));
                    let earlier =
                        number.checked_add_signed(*offset).map(|number| (*place as u16, number));
                    let shifted = earlier.and_then(|earlier| sequence.values.remove(&earlier));
                    shifted
                        .or_else(|| default.map(|default| columns[default].get(row)))
                        .unwrap_or_default()
                }
                _ => {
                    return Err(weir_core::Diagnostic::internal(format!(
                        "{call:?} in order of time"
                    )));
                }
            });
        }
    }
    Ok(())
}

impl Operator for TimeOver {
    fn key(&self, _: usize) -> Vec<usize> {
        self.partition.clone()
    }

    fn on_batch(&mut self, _: usize, batch: Changes, step: &mut Step) -> Result<()> {
        match &mut self.gate {
            Some((_, gate)) => gate.push_on_time(batch, step),
            None => self.evaluate(batch, step),
        }
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        let mut through = if step.watermark == END { END } else { step.now - 1 };
        if let Some((_, gate)) = &mut self.gate {
            let released = gate.release(step)?;
            through = released.through;
            released.rows.map(|rows| self.evaluate(rows, step)).transpose()?;
        }
        for frames in &mut self.frames {
            frames.free(through, step)?;
            if let (None, Some(timers)) = (&self.gate, &frames.timers) {
                step.wake_for(timers);
            }
        }
        self.sequence.as_mut().map_or(Ok(()), |(_, sequences)| sequences.expire(step))
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores: Vec<_> = self.gate.iter_mut().map(|(_, gate)| gate.store()).collect();
        for frames in &mut self.frames {
            stores.extend(frames.keys.stores());
            stores.extend(frames.timers.as_mut().map(|timers| timers as &mut dyn Store));
        }
        stores.extend(self.sequence.iter_mut().flat_map(|(_, sequences)| sequences.stores()));
        stores
    }
}
