//! Tables and timelines against plain maps, through eviction, checkpoints, compaction and rescaling.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_state::checkpoint::{FileEntry, Folder, OwnedFolder, StateFiles, compact};
use weir_state::*;

key_state! {
    struct State {
        total: Single<u64>,
        sorted: Sorted<u64, u64>,
        hashed: Boxed<Hashed<u64, u64>>,
    }
}

#[derive(Clone, Default)]
struct Model {
    /// By key, part and sub-key.
    entries: BTreeMap<(u8, u8, u64), u64>,
    /// By time and order of arrival.
    timers: BTreeMap<(i64, u64), u8>,
}

struct Worker {
    table: Table<State>,
    timeline: Timeline,
}

fn open(
    workers: usize,
    budget: usize,
    folder: &Arc<OwnedFolder>,
    files: &[FileEntry],
) -> Vec<Worker> {
    let spill = Arc::new(Spill::new(folder.path().into(), 1 << 20));
    let restore = Some(Arc::new(StateFiles::open(folder, files).unwrap()));
    let open = |worker| {
        let (overflow, restore) = (Overflow::Spill(spill.clone()), restore.clone());
        let state = Backend::new(WorkerState {
            worker,
            workers,
            budget,
            overflow,
            checkpoints: Some(folder.clone()),
            restore,
        });
        Worker {
            table: state.table("table").unwrap(),
            timeline: state.timeline("timeline").unwrap(),
        }
    };
    (0..workers).map(open).collect()
}

fn stores(workers: &mut [Worker]) -> impl Iterator<Item = &mut dyn Store> {
    workers
        .iter_mut()
        .flat_map(|worker| [&mut worker.table as &mut dyn Store, &mut worker.timeline])
}

fn checkpoint(workers: &mut [Worker], folder: &OwnedFolder, files: &mut Vec<FileEntry>) {
    let mut shared = None;
    for store in stores(workers) {
        files.extend(store.take_changes().unwrap().write(folder, &mut shared).unwrap());
    }
    files.extend(shared.map(|shared| shared.finish().unwrap()));
}

fn state_of(workers: &mut [Worker], key: u8) -> &mut State {
    let bytes = [key];
    let table = &mut workers[Key::new(&bytes).group.worker(workers.len())].table;
    let slot = table.fetch(Key::new(&bytes)).unwrap();
    table.get_mut(slot)
}

fn change(workers: &mut [Worker], model: &mut Model, dice: &mut fastrand::Rng, serial: u64) {
    let (key, part) = (if dice.bool() { 0 } else { dice.u8(..30) }, dice.u8(..3));
    let (sub, value) =
        (if part == 0 { 0 } else { dice.u64(..300) }, (dice.u8(..3) > 0).then_some(serial));
    let state = state_of(workers, key);
    let before = match (part, value) {
        (0, Some(value)) => state.total.set(value),
        (0, None) => state.total.take(),
        (1, Some(value)) => state.sorted.insert(&sub, value),
        (1, None) => state.sorted.remove(&sub),
        (_, Some(value)) => state.hashed.open().insert(&sub, value),
        (_, None) => state.hashed.open().remove(&sub),
    };
    assert_eq!(before, model.entries.remove(&(key, part, sub)));
    model.entries.extend(value.map(|value| ((key, part, sub), value)));
    if key > 0 && dice.u8(..20) == 0 {
        state.clear();
        model.entries.retain(|(other, ..), _| *other != key);
    }
    let (group, time) = (Key::new(&[key]).group, dice.i64(-20..20));
    workers[group.worker(workers.len())].timeline.push(
        time,
        group,
        &[&[key][..], &serial.to_le_bytes()].concat(),
    );
    model.timers.insert((time, serial), key);
}

fn fire(workers: &mut [Worker], model: &mut Model, through: i64) {
    let (mut fired, mut payload) = (vec![], vec![]);
    for worker in workers {
        while let Some(due) = worker.timeline.pop(through, &mut payload).unwrap() {
            fired.push((
                payload[0],
                due.time,
                u64::from_le_bytes(payload[1..].try_into().unwrap()),
            ));
        }
    }
    let due = model.timers.extract_if(..=(through, u64::MAX), |_, _| true);
    let mut expected: Vec<_> = due.map(|((time, serial), key)| (key, time, serial)).collect();
    [&mut fired, &mut expected].into_iter().for_each(|timers| timers.sort_by_key(|(key, ..)| *key));
    assert_eq!(fired, expected);
}

#[test]
fn state_is_what_was_written_to_it() {
    for (seed, budget) in [0, 6_000, 40_000, usize::MAX / 2].into_iter().enumerate() {
        let (mut dice, scratch) =
            (fastrand::Rng::with_seed(seed as u64), tempfile::tempdir().unwrap());
        let folder = Arc::new(Folder::new(scratch.path().into()).claim(1).unwrap());
        let (mut model, mut saved, mut files) = (Model::default(), Model::default(), vec![]);
        let mut workers = open(2, budget, &folder, &files);
        for round in 0..150 {
            (0..50)
                .for_each(|index| change(&mut workers, &mut model, &mut dice, round * 50 + index));
            fire(&mut workers, &mut model, dice.i64(-30..15));
            stores(&mut workers).for_each(|store| store.settle().unwrap());
            if dice.u8(..3) == 0 {
                checkpoint(&mut workers, &folder, &mut files);
                saved = model.clone();
            }
            if files.len() > 5 {
                let run = files.split_off(dice.usize(..3));
                let run = StateFiles::open(&folder, &run).unwrap();
                files.push(
                    compact(
                        &run,
                        files.is_empty(),
                        |_| true,
                        || Ok(()),
                        folder.create_data().unwrap(),
                    )
                    .unwrap(),
                );
            }
            if dice.u8(..15) == 0 {
                (workers, model) = (open(dice.usize(1..5), budget, &folder, &files), saved.clone());
            }
        }
        let sorted: Vec<_> = state_of(&mut workers, 0)
            .sorted
            .range(..)
            .map(|(sub, value)| ((0, 1, *sub), *value))
            .collect();
        assert!(
            sorted.len() > 64
                && model.entries.range((0, 1, 0)..(0, 2, 0)).map(|(k, v)| (*k, *v)).eq(sorted)
        );

        (0..30).for_each(|key| state_of(&mut workers, key).clear());
        fire(&mut workers, &mut model, i64::MAX);
        for store in stores(&mut workers) {
            store.settle().and_then(|()| store.take_changes()).unwrap();
            assert_eq!(store.count(), 0);
        }
    }
}

#[test]
fn changes_too_large_for_memory_get_a_file_of_their_own() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, mut files) =
        (Arc::new(Folder::new(scratch.path().into()).claim(1).unwrap()), vec![]);
    let (mut workers, group) = (open(1, 1 << 20, &folder, &files), Key::new(&[0]).group);
    for time in 0..600 {
        workers[0].timeline.push(time, group, &[time as u8; 50_000]);
        stores(&mut workers).for_each(|store| store.settle().unwrap());
    }
    let mut payload = vec![];
    while workers[0].timeline.pop(99, &mut payload).unwrap().is_some() {}
    state_of(&mut workers, 0).total.set(1);
    stores(&mut workers).for_each(|store| store.settle().unwrap());
    checkpoint(&mut workers, &folder, &mut files);
    assert_eq!(files.len(), 2);

    let timeline = &mut open(1, 1 << 20, &folder, &files)[0].timeline;
    for time in 100..600 {
        assert_eq!(timeline.pop(i64::MAX, &mut payload).unwrap().map(|due| due.time), Some(time));
        assert!(payload == [time as u8; 50_000]);
    }
}
