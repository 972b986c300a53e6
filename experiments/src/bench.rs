//! Throughput: the cases of `hexgym bench`.

use crate::base::{Error, Registry, Result, changes};
use crate::running::{Experiment, experiment};
use hexgym_env::gym::{GymError, random_play};
use hexgym_env::input::{Folder, Node, Source, unknown};
use hexgym_env::{
    AnyGame, Game, InstructionSet, Mask, Mind, Role, Seat, Seed, Sense, SenseKind, Spec, View, games,
};
use hexgym_minds::{AnyMind, Blueprint, Network};
use hexgym_trainers::{Trainer, evaluate};
use serde::Serialize;
use std::time::{Duration, Instant};

/// One case's speed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The case's name.
    pub case: String,
    /// How many threads ran it at once.
    pub threads: usize,
    /// The total over all threads.
    pub decisions_per_second: f64,
    /// The SIMD instruction set that duels are played with: see [`InstructionSet`].
    pub instruction_set: &'static str,
    /// The number of values in one observation, for cases that write observations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation_size: Option<usize>,
}

/// What one thread repeats until the time is up.
struct Work {
    /// Does one piece of work, and returns how many decisions it made.
    piece: Box<dyn FnMut() -> Result<u64> + Send>,
    observation_size: Option<usize>,
}

struct Case {
    name: &'static str,
    about: &'static str,
    prepare: fn(&str, usize) -> Result<Work>,
}

const IN_VECTOR: &str = "random legal actions through the vector environment, with observations and masks";
const FIXED: &str = "the same with only its first map and one pair of armies";

const WARM_UP: Duration = Duration::from_millis(300);
const DUEL: &str = "duel:soldier,soldier";

const CASES: &[Case] = &[
    Case { name: "duel-random", about: "soldier against soldier, with random minds", prepare: duel_random },
    Case {
        name: "duel-q",
        about: "whole runs of first-duel's training; only the learner's decisions count",
        prepare: duel_q,
    },
    Case {
        name: "duel-eval",
        about: "the table that first-duel trains, against its opponent",
        prepare: duel_eval,
    },
    Case {
        name: "duel-evolve",
        about: "generations of `genetic` in first-duel on one island: 96 duels for each linear network",
        prepare: duel_evolve,
    },
    Case {
        name: "duel-vector",
        about: "the soldier duel against `random` in a vector environment of 256",
        prepare: duel_vector,
    },
    Case { name: "skirmish-3v3", about: IN_VECTOR, prepare: battle },
    Case {
        name: "skirmish-3v3-1024",
        about: "the same with 1,024 games in place of 16",
        prepare: many_skirmishes,
    },
    Case { name: "skirmish-10v10", about: IN_VECTOR, prepare: battle },
    Case { name: "battle-50v50", about: IN_VECTOR, prepare: battle },
    Case { name: "arena-5v5", about: IN_VECTOR, prepare: battle },
    Case { name: "arena-5v5-fixed", about: FIXED, prepare: fixed_arena },
    Case { name: "arena-10v10", about: IN_VECTOR, prepare: battle },
    Case { name: "arena-10v10-fixed", about: FIXED, prepare: fixed_arena },
    Case { name: "arena-20v20", about: IN_VECTOR, prepare: battle },
    Case { name: "arena-20v20-fixed", about: FIXED, prepare: fixed_arena },
    Case {
        name: "veteran-10v10",
        about: "skirmish-10v10 with veteran against itself, and no observations",
        prepare: veterans,
    },
    Case {
        name: "network",
        about: "one decision at a time by a network with 64 inputs, two hidden layers of 64 and 8 actions, with no game",
        prepare: networks,
    },
    Case {
        name: "ppo",
        about: "trained decisions in the soldier duel: two 64×64 networks, minibatch 2048, 4 epochs",
        prepare: ppo,
    },
];

/// Each case's name and description.
pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.iter().map(|case| (case.name, case.about))
}

pub(crate) fn check_case(name: &str) -> Result<()> {
    find(name).map(drop)
}

/// The function that prepares the case with this name. A scenario's name gives the vector-environment case on it.
fn find(name: &str) -> Result<fn(&str, usize) -> Result<Work>> {
    let scenario = name.split('+').next().unwrap_or(name);
    match CASES.iter().find(|case| case.name == name) {
        Some(case) => Ok(case.prepare),
        None if name.contains(".toml") || hexgym_env::games::built_in_file(scenario).is_some() => Ok(battle),
        None => Err(unknown("bench case", name, cases().map(|(name, _)| name)).into()),
    }
}

/// Runs a case on each of `threads` threads for at least `duration`.
pub fn measure(case: &str, threads: usize, duration: Duration) -> std::result::Result<Measurement, Error> {
    let (prepare, set) = (find(case)?, InstructionSet::in_use());
    let works = (0..threads).map(|thread| prepare(case, thread)).collect::<Result<Vec<_>>>()?;
    let observation_size = works.first().and_then(|work| work.observation_size);
    // Each thread gets a pool of its own, so that no piece of work spreads to another.
    let rate = |mut work: Work| {
        crate::base::thread_pool(Some(1))?.install(|| {
            set.force(|| {
                // Warm the caches before timing, as they would be in any long run.
                let warming = Instant::now();
                while warming.elapsed() < WARM_UP.min(duration) {
                    (work.piece)()?;
                }
                let (started, mut decisions) = (Instant::now(), 0);
                while decisions == 0 || started.elapsed() < duration {
                    decisions += (work.piece)()?;
                }
                Ok(decisions as f64 / started.elapsed().as_secs_f64())
            })
        })
    };
    let decisions_per_second = std::thread::scope(|scope| {
        let running: Vec<_> = works.into_iter().map(|work| scope.spawn(move || rate(work))).collect();
        let rates = running
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        rates.sum::<Result<f64>>()
    })?;
    Ok(Measurement {
        case: case.to_owned(),
        threads,
        decisions_per_second: decisions_per_second.round(),
        instruction_set: set.name(),
        observation_size,
    })
}

fn duel_random(_case: &str, thread: usize) -> Result<Work> {
    episodes(DUEL, "random", 200_000, thread)
}

fn veterans(_case: &str, thread: usize) -> Result<Work> {
    episodes("skirmish-10v10", "veteran", 50, thread)
}

/// Random senses, none of them 0, so that no input can be skipped.
struct Noise([f32; 64]);

impl View for Noise {
    fn legal(&self) -> Mask {
        Mask::first(8)
    }

    fn sense(&self, sense: usize) -> f32 {
        self.0[sense]
    }
}

fn networks(_case: &str, _thread: usize) -> Result<Work> {
    let senses =
        (0..64).map(|sense| Sense::new(&format!("s{sense}"), SenseKind::Real(-1.0, 1.0), "")).collect();
    let spec = Spec::new(
        "noise",
        1,
        &["one"],
        Role::new("any", senses, (0..8).map(|action| format!("a{action}")).collect()),
    );
    let network = Network::new(&spec, &[0], &(0..64).collect::<Vec<_>>(), &[64, 64], Seed::new(0))?;
    let mut rng = Seed::new(1).rng();
    let weights: Vec<f64> =
        network.parameters().iter().map(|weight| weight.value + weight.scale * (rng.unit() - 0.5)).collect();
    let mut mind = network.with_parameters(&weights)?.bind(&spec, 0)?;
    let views: Vec<Noise> =
        (0..4096).map(|_| Noise(std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0))).collect();
    let piece = move || {
        views.iter().for_each(|view| _ = std::hint::black_box(mind.act(view, &mut rng)));
        Ok(views.len() as u64)
    };
    Ok(Work { piece: Box::new(piece), observation_size: None })
}

fn episodes(game: &str, mind: &str, at_once: u64, thread: usize) -> Result<Work> {
    let game = games::load(game)?;
    let minds = hexgym_minds::lineup(&game, &[mind; 2])?;
    Ok(evaluations(game, minds, at_once, thread))
}

fn evaluations(game: AnyGame, minds: Vec<AnyMind>, at_once: u64, thread: usize) -> Work {
    let (seed, mut played) = (Seed::new(thread as u64), 0);
    let piece = move || {
        played += at_once;
        Ok(evaluate(&game, &minds, 0, seed, played - at_once..played, &|_| true)
            .unwrap_or_default()
            .decisions)
    };
    Work { piece: Box::new(piece), observation_size: None }
}

fn battle(case: &str, thread: usize) -> Result<Work> {
    in_vector(&games::load(case)?, 16, |seat| seat.role == 0, thread)
}

fn fixed_arena(case: &str, thread: usize) -> Result<Work> {
    let text = games::built_in_file(case.trim_end_matches("-fixed")).expect("the case is named after a task");
    let file = Node::parse(Source::new(case, text, Folder::default()))?;
    let file =
        changes::changed(file, &["map.generate.count=1", "variants.armies=1"].map(str::to_owned), None)?;
    in_vector(&games::read(&file)?, 16, |_| true, thread)
}

fn many_skirmishes(_case: &str, thread: usize) -> Result<Work> {
    in_vector(&games::load("skirmish-3v3")?, 1024, |_| true, thread)
}

fn duel_vector(_case: &str, thread: usize) -> Result<Work> {
    in_vector(&games::load(DUEL)?, 256, |seat| seat.faction == 0, thread)
}

/// Random actions for the seats that `caller` selects. The decisions of the other seats are not counted.
fn in_vector(game: &AnyGame, games: usize, caller: fn(&Seat) -> bool, thread: usize) -> Result<Work> {
    let failed = |error: GymError| Error::Failed(error.to_string());
    let mut play = random_play(game, games, caller, thread as u64 * 2000).map_err(failed)?;
    let piece = move || play(100).map(|()| 100 * games as u64).map_err(failed);
    Ok(Work { piece: Box::new(piece), observation_size: Some(game.spec().roles[0].observation_size()) })
}

fn first_duel(changes: &[&str]) -> Result<Experiment> {
    let changes: Vec<String> = changes.iter().map(|&change| change.to_owned()).collect();
    let file = changes::changed(experiment::open("first-duel".as_ref())?, &changes, None)?;
    Ok(Experiment::read(&file, &Registry::default())?)
}

/// Trains to the end of the budget, and counts the decisions.
fn whole_run(experiment: &Experiment, run: usize) -> Result<(Box<dyn Trainer>, u64)> {
    let (mut trainer, mut decisions) = (experiment.recipe.start(experiment.run_seed(run)), 0);
    while trainer.next_round() > 0 {
        decisions += trainer.round()?.decisions;
    }
    Ok((trainer, decisions))
}

fn duel_q(_case: &str, thread: usize) -> Result<Work> {
    // Keeping the best mind would add evaluation episodes, which are quicker than training ones and inflate the rate.
    let experiment = first_duel(&["trainer.keep=last"])?;
    Ok(Work { piece: Box::new(move || Ok(whole_run(&experiment, thread)?.1)), observation_size: None })
}

fn duel_eval(_case: &str, thread: usize) -> Result<Work> {
    let experiment = first_duel(&[])?;
    let (task, table) = (&experiment.task, whole_run(&experiment, thread)?.0.mind());
    Ok(evaluations(task.game.clone(), task.lineup(&task.seatings[0], &*table)?, 200_000, thread))
}

/// Work that trains one round at a time. The experiment's budget must be too large to run out.
fn rounds(experiment: &Experiment, thread: usize) -> Work {
    let mut trainer = experiment.recipe.start(experiment.run_seed(thread));
    Work { piece: Box::new(move || Ok(trainer.round()?.decisions)), observation_size: None }
}

fn duel_evolve(_case: &str, thread: usize) -> Result<Work> {
    Ok(rounds(&first_duel(&["episodes=1e12", "trainer={kind='genetic', islands=1, matches=96}"])?, thread))
}

fn ppo(_case: &str, thread: usize) -> Result<Work> {
    let trainer = "trainer={kind='ppo', hidden=[64,64], batch=8192, minibatch=2048, epochs=4}";
    let experiment = first_duel(&["episodes=1e9", trainer])?;
    let observation_size = Some(experiment.task.game.spec().roles[0].observation_size());
    Ok(Work { observation_size, ..rounds(&experiment, thread) })
}
