//! Reads and checks an experiment file, and fills in its defaults, before any work starts.

mod budget;
mod evaluation;
mod exact;
mod frozen_test;
mod games;
mod inherited;
mod policy;
mod seats;
mod stored;
mod version_1;

pub(crate) use budget::Budget;
pub(crate) use evaluation::{Evaluation, play};
pub(crate) use frozen_test::FrozenTest;
pub(crate) use games::{Games, NamedGame};
pub(crate) use inherited::Inherited;
use seats::in_words as list_in_words;
pub(crate) use stored::{
    is_version_1, measured_against, read_settings, scored_against, scored_in, task_fingerprint,
    use_stored_inputs,
};

use crate::base::{Registry, changes, identity, stop};
use hexgym_env::games::Duel;
use hexgym_env::input::{Folder, Node, Result, Source, unknown};
use hexgym_env::{Game, Seed};
use hexgym_trainers::{Recipe, Task};
use seats::Seats;
use std::path::Path;
use std::sync::Arc;
use toml::{Table, Value};

const VERSION: i64 = 2;
pub(crate) const MOST_EPISODES: u64 = 1_000_000_000_000;
pub(crate) const MOST_SEEDS: usize = 10_000;
/// A budget below this is checked to fit one training round. Larger ones skip the check, which has to start a trainer.
const SMALL_BUDGET: u64 = 100;

pub(crate) const KEYS: &[&str] = &[
    "game",
    "opponent",
    "episodes",
    "steps",
    "seeds",
    "seed",
    "seat",
    "role",
    "ally",
    "fixed",
    "body",
    "trainer",
    "evaluation",
    "files",
    "programs",
    "version",
];

/// Each built-in experiment's name and text.
pub(crate) const BUILT_IN: &[(&str, &str)] = &[
    ("first-duel", include_str!("../../../data/experiments/first-duel.toml")),
    ("first-skirmish", include_str!("../../../data/experiments/first-skirmish.toml")),
    ("evolve-champion", include_str!("../../../data/experiments/evolve-champion.toml")),
    ("evolve-flag", include_str!("../../../data/experiments/evolve-flag.toml")),
    ("evolve-fox", include_str!("../../../data/experiments/evolve-fox.toml")),
    ("evolve-cast", include_str!("../../../data/experiments/evolve-cast.toml")),
    ("ppo-duel", include_str!("../../../data/experiments/ppo-duel.toml")),
    ("ppo-3v3", include_str!("../../../data/experiments/ppo-3v3.toml")),
    ("ppo-10v10", include_str!("../../../data/experiments/ppo-10v10.toml")),
    ("ppo-arena", include_str!("../../../data/experiments/ppo-arena.toml")),
    ("ppo-transfer", include_str!("../../../data/experiments/ppo-transfer.toml")),
    ("master-duel", include_str!("../../../data/experiments/master-duel.toml")),
    ("master-3v3", include_str!("../../../data/experiments/master-3v3.toml")),
    ("master-10v10", include_str!("../../../data/experiments/master-10v10.toml")),
    ("master-arena", include_str!("../../../data/experiments/master-arena.toml")),
];

/// An experiment, ready to run.
pub(crate) struct Experiment {
    pub task: Task,
    pub budget: Budget,
    pub recipe: Box<dyn Recipe>,
    pub evaluation: Evaluation,
    pub seeds: usize,
    seed: u64,
    /// Every setting with its defaults filled in, as the output folder's `experiment.toml` stores them.
    pub resolved: Table,
    /// The experiment's input files: for each, the path of its copy in the output folder, and its text.
    pub inputs: Vec<(String, Arc<str>)>,
    pub title: String,
    /// Warnings about settings that are allowed but probably not meant.
    pub warnings: Vec<String>,
    /// A message that names the settings inherited from the output folder in place of defaults.
    pub notice: Option<String>,
}

/// A built-in file's description, which is the comment on its first line.
pub(crate) fn about(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_start_matches("# ")
}

/// Opens the built-in experiment with this name, or else the file at `path`, or a folder's `experiment.toml`.
pub(crate) fn open(path: &Path) -> Result<Node> {
    if path.is_dir() && BUILT_IN.iter().all(|(name, _)| path.as_os_str() != *name) {
        return Node::parse(Source::open(&path.join("experiment.toml"))?);
    }
    open_among(path, "experiment", BUILT_IN)
}

/// Opens the entry of `built_in` with this name, or else the file at this path. `what` names the kind of file in
/// errors.
pub(crate) fn open_among(path: &Path, what: &str, built_in: &[(&str, &str)]) -> Result<Node> {
    Node::parse(source_among(path, what, built_in)?)
}

/// The text that [`open_among`] parses.
pub(crate) fn source_among(path: &Path, what: &str, built_in: &[(&str, &str)]) -> Result<Source> {
    let name = path.to_string_lossy();
    match built_in.iter().find(|(known, _)| *known == name) {
        Some((name, text)) => Ok(Source::new(name, text, Folder::default())),
        None if path.exists() || name.contains(['.', '/']) => Source::open(path),
        None => Err(unknown(what, &name, built_in.iter().map(|(name, _)| name))),
    }
}

impl Experiment {
    pub fn read(file: &Node, registry: &Registry) -> Result<Self> {
        Self::read_sharing(file, registry, &mut Vec::new())
    }

    /// Like `read`, for one of several experiments in one folder. They share the games in `loaded`, whose tables may be
    /// large, and this adds its own.
    pub fn read_sharing(file: &Node, registry: &Registry, loaded: &mut Vec<NamedGame>) -> Result<Self> {
        if let Some(sweep) = file.get("sweep") {
            return Err(sweep.error("this is a sweep; run it with `hexgym sweep`"));
        }
        if let Some(arms) = file.get("arm") {
            return Err(arms.error("this is a study; run it with `hexgym reproduce`"));
        }
        file.only(KEYS)?;
        let version = use_stored_inputs(file)?;
        let budget = Budget::read(file)?;
        let seeds = file.read_or("seeds", 1, |node| node.whole(1..=MOST_SEEDS))?;
        let seed = file.read_or("seed", 0, |node| node.whole(0..=i64::MAX as u64))?;

        let is_plain = file.get("body").is_none();
        let games = Games::read(file, registry, if is_plain { loaded } else { &[] })?;
        loaded.extend(games.all().filter(|_| is_plain).cloned());
        let (game, mut seats) = (&games.training, Seats::read(file, &games.training, registry)?);
        let opponents = seats.opponents(file.get("opponent"))?;
        let seatings = opponents.iter().map(|opponent| opponent.seating.clone()).collect();
        let mut task = budget.task(game, seats.faction, seatings);
        task.weights = opponents.iter().map(|opponent| opponent.weight).collect();
        task.league = opponents.iter().position(seats::Opponent::is_league);
        task.minds = registry.minds.clone();
        task.keep_going = stop::with_grace(registry.keep_going.clone());
        let evaluation = Evaluation::read(file, &task, &games, &opponents, &mut seats)?;

        let upgraded = (version == 1).then(|| version_1::upgrade(file, &mut task, registry)).transpose()?;
        let tables = upgraded.as_ref().map_or(file, |upgraded| &upgraded.file);
        let (trainer, rival) =
            (tables.need("trainer")?, tables.get("opponent").filter(|node| node.is_table()));
        let recipe = registry.trainers.read(trainer, rival, &task)?;
        seats.warn_about_start(trainer);
        if task.episodes < SMALL_BUDGET && recipe.start(Seed::new(0)).next_round() == 0 {
            seats.warnings.push(format!(
                "{} {} are too few for one round of this trainer, so it will learn nothing",
                budget.amount, budget.unit
            ));
        }
        if !evaluation.venues.iter().all(|venue| venue.named.game.is(game)) {
            // The mind must have the senses of every game that it is scored in, and that is better found before training.
            let place = games::key_for_evaluation(file).unwrap_or(file.need("game")?);
            evaluation.lineups(&*recipe.start(Seed::new(0)).mind()).map_err(|error| place.blame(error))?;
        }
        for test in &evaluation.tests {
            let place = file.need("evaluation")?.need("test")?.need(&test.name)?;
            test.check(&*recipe.start(Seed::new(0)).mind(), &task).map_err(|error| place.blame(error))?;
        }

        let mut resolved = Table::new();
        let mut put = |key: &str, value: Value| resolved.insert(key.to_owned(), value);
        put("version", version.into());
        put("game", games::names(&games.listed));
        put("seat", game.spec().factions[seats.faction].as_str().into());
        put("role", seats.role_name().into());
        file.get("ally").map(Node::text).transpose()?.map(|ally| put("ally", ally.into()));
        file.get("fixed").map(|fixed| put("fixed", fixed.to_toml()));
        match rival.zip(recipe.rival_settings()) {
            Some((table, settings)) => put("opponent", with_kind(table, settings)?),
            None => seats::names(&opponents).and_then(|names| put("opponent", names)),
        };
        put(budget.unit, (budget.amount as i64).into());
        put("seeds", (seeds as i64).into());
        put("seed", (seed as i64).into());
        file.get("body").map(|changes| put("body", changes::resolved(changes.to_toml())));
        put("trainer", with_kind(trainer, recipe.settings())?);
        put("evaluation", evaluation.settings().into());
        let (mut copies, mut inputs) = (Table::new(), Vec::new());
        for (name, text) in file.folder().files_read() {
            let copy = copy_path(&name, &text);
            copies.insert(name, copy.as_str().into());
            inputs.push((copy, text));
        }
        (!copies.is_empty()).then(|| put("files", copies.into()));
        // Format version 1 did not record programs, and adding them would change such an experiment's fingerprint.
        let programs = file.folder().programs_named();
        if version > 1 && !programs.is_empty() {
            resolved.insert("programs".to_owned(), programs.into());
        }
        seats.warnings.extend(file.folder().warnings());
        upgraded.iter().for_each(|upgraded| upgraded.remove_added_keys(&mut resolved));

        let kind = trainer.need("kind")?.text()?;
        let title = format!("{kind} in {}{}", game.spec().name, evaluation.against(&opponents));
        Ok(Self {
            task,
            budget,
            recipe,
            evaluation,
            seeds,
            seed,
            resolved,
            inputs,
            title,
            warnings: seats.warnings,
            notice: None,
        })
    }

    /// A fingerprint of the game's version and of `settings` without `seeds`. It ties checkpoints to their experiment.
    pub fn identity(&self, settings: &Table) -> u64 {
        let mut settings = settings.clone();
        settings.insert("seeds".to_owned(), 0.into());
        identity::fingerprint(format!("{settings}{}", self.task.game.spec().version))
    }

    /// The root of one run's random streams.
    pub fn run_seed(&self, run: usize) -> Seed {
        Seed::new(self.seed).child(run as u64)
    }
}

/// A trainer's resolved `settings`, after the `kind` that its `table` names.
fn with_kind(table: &Node, settings: Table) -> Result<Value> {
    let kind = ("kind".to_owned(), table.need("kind")?.text()?.into());
    Ok(Value::Table([kind].into_iter().chain(settings).collect()))
}

/// The path of an input's stored copy. It includes a fingerprint of the text, so an edited input makes a different
/// experiment.
fn copy_path(name: &str, text: &str) -> String {
    let file_name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    format!("inputs/{}-{file_name}", identity::hex(text))
}

/// The name of a game or a mind, with any paths in it rewritten to start from the working directory.
fn from_working_directory(named: &Node) -> Result<String> {
    let (text, folder) = (named.text()?, named.folder());
    let rebase = |name: &str| {
        let in_run = hexgym_minds::MindFile::NAMES.map(|file| format!("{name}/{file}"));
        let file =
            [name].into_iter().chain(in_run.iter().map(String::as_str)).find(|file| folder.has_read(file))?;
        Some(folder.path(file).display().to_string())
    };
    let with_options = |(at, _)| Some(rebase(&text[..at])? + &text[at..]);
    let duel = || {
        let (bodies, option) = Duel::split_option(text.strip_prefix("duel:")?, folder);
        let names = Duel::split(bodies, folder)?;
        Some(format!("duel:{}{option}", names.map(|name| rebase(name).unwrap_or(name.to_owned())).join(",")))
    };
    let rebased = rebase(text).or_else(duel).or_else(|| text.match_indices('+').find_map(with_options));
    Ok(rebased.unwrap_or(text.to_owned()))
}
