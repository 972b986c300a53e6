//! The swept keys of a `[sweep]` table, and the settings that they make.

use super::axis::Axis;
use super::manifest::Search;
use crate::base::{changes, identity};
use crate::comparing::{Grid, Key};
use crate::running::experiment;
use hexgym_env::Seed;
use hexgym_env::input::{Node, Result, unknown};
use serde_json::Value;
use std::collections::HashSet;

pub(super) const MOST_SETTINGS: usize = 100_000;
/// The keys of `[sweep]` that configure the sweep itself, and are not swept.
const OPTIONS: [&str; 8] =
    ["samples", "sampler", "round", "halving", "rungs", "metric", "fresh_seeds", "tasks"];
const DEFAULT_ROUND: usize = 8;
const MOST_IN_ROUND: usize = 1000;

/// A value for each sampled key. Sampled keys vary together, and form a single axis of the grid.
pub(super) type Sample = Vec<Value>;

/// The swept keys, in the order of the grid's.
pub(super) struct Space {
    axes: Vec<Axis>,
    /// For each key, whether it is sampled. Random search samples the ranges, and TPE every key that is not a task.
    is_sampled: Vec<bool>,
    /// The root seed of the samples.
    pub seed: Seed,
    /// The plan of a search that proposes its later samples from the results of the earlier ones.
    pub search: Option<Search>,
}

impl Space {
    /// Reads the `[sweep]` table. `base` is the rest of the file. Under TPE, the grid has the first round alone.
    pub fn read(table: &Node, base: &Node, seed: Seed) -> Result<(Self, Grid)> {
        let mut axes = Vec::new();
        for entry in table.entries()?.iter().filter(|entry| !OPTIONS.contains(&entry.key())) {
            let parts = Node::key_parts(entry.key()).map_err(|error| entry.blame(error))?;
            check_first_part(entry, parts[0])?;
            Axis::collect(entry, parts.into_iter().map(str::to_owned).collect(), &mut axes)?;
        }
        if axes.is_empty() {
            return Err(table.error(
                "nothing is swept; give a key a list, as in \"trainer.kind\" = [\"q-learning\", \"sarsa\"]",
            ));
        }
        let tasks = task_keys(table, base, &axes)?;
        let search = read_search(table)?;
        let sampled =
            |(axis, task): (&Axis, &bool)| if search.is_some() { !task } else { axis.range.is_some() };
        let is_sampled: Vec<bool> = axes.iter().zip(&tasks).map(sampled).collect();
        // Check the size before drawing the samples, so that an oversized sweep cannot exhaust memory.
        let samples =
            search.as_ref().map_or_else(|| sample_count(table, &axes), |search| Ok(search.samples))?;
        let listed = axes.iter().zip(&is_sampled).filter(|(_, is_sampled)| !**is_sampled);
        let size = listed.map(|(axis, _)| axis.values.len() as f64).product::<f64>() * samples as f64;
        if size > MOST_SETTINGS as f64 {
            return Err(table.error(format!("the sweep has {size} settings; the limit is {MOST_SETTINGS}")));
        }
        let mut space = Self { axes, is_sampled, seed, search };
        let drawn = space.draw(space.search.as_ref().map_or(samples, |search| search.round.min(samples)));
        space.search.iter_mut().for_each(|search| search.first_round = drawn.len());
        let grid = space.lay_out(&tasks, drawn);
        Ok((space, grid))
    }

    pub fn sampled(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().zip(&self.is_sampled).filter_map(|(axis, is_sampled)| is_sampled.then_some(axis))
    }

    /// Draws random samples. A draw depends only on its key and its index, so adding samples or keys changes no earlier
    /// one. A sample that repeats an earlier one is dropped.
    fn draw(&self, count: usize) -> Vec<Sample> {
        let (keys, mut seen): (Vec<_>, _) =
            (self.sampled().map(|axis| (self.seed.named(&axis.name()), axis)).collect(), HashSet::new());
        let sample = |index: u64| {
            let value = |(seed, axis): &(Seed, &Axis)| {
                axis.label_at(axis.dimension().draw(&mut seed.child(index).rng()))
            };
            keys.iter().map(value).collect::<Sample>()
        };
        (0..count as u64).map(sample).filter(|sample| seen.insert(sample.clone())).collect()
    }

    /// Lays the axes out as a grid. Task keys vary fastest. Among task keys and among the rest, later keys vary faster.
    fn lay_out(&self, tasks: &[bool], samples: Vec<Sample>) -> Grid {
        let key = |(axis, &task): (&Axis, &bool)| Key {
            name: axis.name(),
            values: axis.labels.clone(),
            stride: 1,
            task,
            scale: axis.scale,
        };
        let mut grid = Grid { keys: self.axes.iter().zip(tasks).map(key).collect(), settings: 1, tasks: 1 };
        for (index, (key, _)) in
            grid.keys.iter_mut().zip(&self.is_sampled).filter(|(_, sampled)| **sampled).enumerate()
        {
            key.values = samples.iter().map(|sample| sample[index].clone()).collect();
        }
        let mut sample_stride = None;
        for task in [true, false] {
            grid.tasks = grid.settings;
            for (key, &is_sampled) in
                grid.keys.iter_mut().zip(&self.is_sampled).rev().filter(|(key, _)| key.task == task)
            {
                key.stride =
                    if is_sampled { *sample_stride.get_or_insert(grid.settings) } else { grid.settings };
                grid.settings = grid.settings.max(key.stride * key.values.len());
            }
        }
        grid
    }

    /// Refuses a key that is swept both by itself and inside a swept table. The table's value would be overridden, so
    /// the setting's label would show a value that was not used.
    pub fn check_overlap(&self) -> Result<()> {
        for (outer, inner) in
            self.axes.iter().flat_map(|outer| self.axes.iter().map(move |inner| (outer, inner)))
        {
            let rest = inner.parts.strip_prefix(&outer.parts[..]).filter(|rest| !rest.is_empty());
            let within = |value| rest?.iter().try_fold(value, |table: &Node, part| table.get(part));
            if let Some(twice) = outer.values.iter().find_map(within) {
                return Err(twice.error(format!(
                    "`{}` is swept by itself too, so this value would never be used; give it in one place",
                    inner.name()
                )));
            }
        }
        Ok(())
    }

    /// Whether the key with these dotted `parts` is swept, by itself or as part of a table.
    pub fn sweeps(&self, parts: &[&str]) -> bool {
        self.axes
            .iter()
            .any(|axis| axis.parts.len() <= parts.len() && axis.parts.iter().zip(parts).all(|(a, b)| a == b))
    }

    /// Gives `file` the values of one setting.
    pub fn apply(&self, grid: &Grid, setting: usize, file: &mut Node) {
        let mut axes: Vec<_> = self.axes.iter().zip(&grid.keys).collect();
        // Set a whole table before any swept keys inside it, so that it does not overwrite them.
        axes.sort_by_key(|(axis, _)| axis.parts.len());
        for (axis, key) in axes {
            let is_listed = axis.range.is_none() && (self.search.is_none() || key.task);
            let value = if is_listed {
                axis.values[key.index_in(setting)].clone()
            } else {
                axis.node(key.value_in(setting))
            };
            match (&axis.parts[..], value.entries()) {
                // A swept table such as `trainer` is merged over the file's own, whose other keys are kept.
                ([table], Ok(entries)) if file.get(table).is_some_and(Node::is_table) => {
                    entries.iter().for_each(|entry| file.put(&[table.as_str(), entry.key()], entry.clone()));
                }
                _ => file.put(&axis.parts, value.clone()),
            }
            changes::remove_other_budget(file, &key.name);
        }
    }
}

fn check_first_part(entry: &Node, part: &str) -> Result<()> {
    match part {
        "seeds" => Err(entry.error("`seeds` cannot be swept: every setting gets the same number of runs")),
        "version" | "files" | "programs" => Err(entry.error(format!("`{part}` cannot be swept"))),
        _ if experiment::KEYS.contains(&part) => Ok(()),
        _ => Err(entry.blame(unknown("key", part, experiment::KEYS.iter().chain(&OPTIONS)))),
    }
}

fn read_search(table: &Node) -> Result<Option<Search>> {
    if table.read_or("sampler", 0, |node| node.one_of("sampler", &["random", "tpe"]))? == 0 {
        let stray = |round: &Node| {
            Err(round.error("rounds belong to a sampler that learns; add `sampler = \"tpe\"`"))
        };
        return table.get("round").map_or(Ok(None), stray);
    }
    let Some(samples) = table.get("samples") else {
        return Err(table
            .need("sampler")?
            .error("say how many trials it makes, with `samples = N` in [sweep]"));
    };
    let mut space = table.clone();
    ["samples", "fresh_seeds"].iter().for_each(|key| _ = space.take(key));
    Ok(Some(Search {
        samples: samples.whole(1..=MOST_SETTINGS)?,
        round: table.read_or("round", DEFAULT_ROUND, |node| node.whole(1..=MOST_IN_ROUND))?,
        first_round: 0,
        space: identity::hex(changes::sorted(&space).to_string()),
        is_exhausted: false,
    }))
}

fn sample_count(table: &Node, axes: &[Axis]) -> Result<usize> {
    match (table.get("samples"), axes.iter().find(|axis| axis.range.is_some())) {
        (Some(samples), Some(_)) => samples.whole(1..=MOST_SETTINGS),
        (Some(samples), None) => {
            Err(samples.error("there is nothing to sample: no key has a range without `steps`"))
        }
        (None, Some(axis)) => {
            Err(axis.place.error("a range needs `samples = N` in [sweep], or `steps = N` of its own"))
        }
        (None, None) => Ok(1),
    }
}

/// For each axis, whether it is a task key: one that changes what a mind is scored on. Scores are pooled over tasks, so
/// that an easy opponent does not pass for a good method.
fn task_keys(table: &Node, base: &Node, axes: &[Axis]) -> Result<Vec<bool>> {
    let names: Vec<String> = axes.iter().map(Axis::name).collect();
    let Some(listed) = table.get("tasks") else {
        let names_key = |axis: &Axis, key| {
            axis.parts == ["evaluation"] && axis.values.iter().any(|table| table.get(key).is_some())
        };
        // A game or an opponent of training is part of the method if the evaluation has its own.
        let is_scored_apart = |key| {
            axes.iter().any(|axis| {
                axis.parts == ["evaluation", key]
                    || (names_key(axis, key) && axis.values.iter().all(|table| table.get(key).is_some()))
            }) || base.get("evaluation").is_some_and(|evaluation| evaluation.get(key).is_some())
        };
        let is_task = |axis: &Axis| match axis.parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["game"] if is_scored_apart("game") => false,
            ["game" | "seat" | "seed"] | ["evaluation", "game" | "opponent"] | ["body", ..] => {
                axis.range.is_none()
            }
            ["opponent"] => !is_scored_apart("opponent"),
            _ => names_key(axis, "opponent") || names_key(axis, "game"),
        };
        return Ok(axes.iter().map(|axis| is_task(axis) && !axes.iter().all(is_task)).collect());
    };
    let mut tasks = vec![false; axes.len()];
    for name in listed.one_or_many() {
        let index = name.one_of("swept key", &names)?;
        if axes[index].range.is_some() {
            return Err(name.error("a sampled range cannot be a task; give it `steps`"));
        }
        tasks[index] = true;
    }
    if !tasks.contains(&false) {
        return Err(listed.error("every swept key is a task, so there is nothing to compare"));
    }
    Ok(tasks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::input::{Folder, Source};
    use proptest::prelude::*;

    fn grid(text: &str) -> Result<Grid> {
        let table = Node::parse(Source::new("sweep", text, Folder::default()))?;
        Ok(Space::read(&table, &table.with_number(0.0), Seed::new(0))?.1)
    }

    fn settings(text: &str) -> Vec<String> {
        let grid = grid(text).unwrap();
        (0..grid.settings).map(|setting| grid.assignments(setting).join(" ")).collect()
    }

    #[test]
    fn tasks_vary_fastest_and_quotes_make_no_difference() {
        let expected =
            ["game=a trainer.x=1", "game=b trainer.x=1", "game=a trainer.x=0.5", "game=b trainer.x=0.5"];
        assert_eq!(settings("game = ['a', 'b']\ntrainer.x = [1.0, 0.5]"), expected);
        assert_eq!(settings("game = ['a', 'b']\n'trainer.x' = [1, 0.5]"), expected);
        assert_eq!(grid("game = ['a', 'b']\ntrainer.x = [1, 2, 3]").unwrap().methods(), 3);
        assert_eq!(grid("game = ['a', 'b']").unwrap().methods(), 2);
        assert_eq!(grid("game = ['a', 'b']\ntrainer.x = [1, 2, 3]\ntasks = []").unwrap().methods(), 6);
    }

    #[test]
    fn more_samples_and_more_keys_keep_the_earlier_draws() {
        let few = settings("samples = 3\ntrainer.x = {from = 0, to = 1}");
        let more = settings("samples = 5\ntrainer.y = {from = 0, to = 1}\ntrainer.x = {from = 0, to = 1}");
        assert!(more.len() == 5 && few.iter().zip(&more).all(|(few, more)| more.ends_with(few)));
        assert_eq!(settings("samples = 99\ntrainer.x = {from = 1, to = 3, whole = true}").len(), 3);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_table_is_refused_or_makes_distinct_settings(lines in prop::collection::vec((0..11usize, 0..12usize), 1..5), samples: bool) {
            let keys = ["game", "opponent", "trainer.a", "'trainer.b'", "body.x.hp", "episodes", "seat", "tasks", "''", "'trainer.a'", "seeds"];
            let values = [
                "[1, 2]", "['a', 'b', 'c']", "[[1], {a = 2}]", "[true]", "{from = 1, to = 9, steps = 3}", "{from = 1, to = 2}",
                "{from = 1, to = 3, whole = true}", "['game']", "[]", "{}", "{from = nan, to = 1}", "3",
            ];
            let text: String = lines.iter().map(|&(key, value)| format!("{} = {}\n", keys[key], values[value])).collect();
            if let Ok(grid) = grid(&format!("{text}{}", if samples { "samples = 4" } else { "" })) {
                prop_assert!(grid.is_sound());
                let distinct: HashSet<_> = (0..grid.settings).map(|setting| grid.assignments(setting)).collect();
                prop_assert_eq!(distinct.len(), grid.settings);
                for (key, setting) in grid.keys.iter().flat_map(|key| (0..grid.settings).map(move |setting| (key, setting))) {
                    let task = setting % grid.tasks;
                    prop_assert_eq!(key.index_in(setting), key.index_in(if key.task { task } else { setting - task }));
                }
            }
        }
    }
}
