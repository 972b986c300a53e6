//! Throughput: the cases of `hexgym bench`.

use crate::Registry;
use crate::error::{Error, Result};
use crate::experiment::{self, Experiment};
use hexgym_env::input::unknown;
use hexgym_env::{Seed, games};
use hexgym_trainers::evaluate;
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
    /// Over all threads.
    pub decisions_per_second: f64,
    /// The values written for each decision, where observations are written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation_size: Option<usize>,
}

/// What one thread repeats until the time is up.
struct Work {
    /// Does a piece, and returns how many decisions it made.
    piece: Box<dyn FnMut() -> Result<u64> + Send>,
    observation_size: Option<usize>,
}

struct Case {
    name: &'static str,
    about: &'static str,
    prepare: fn(&str, usize) -> Result<Work>,
}

const CASES: &[Case] = &[
    Case { name: "duel-random", about: "soldier against soldier, with random minds", prepare: duel_random },
    Case {
        name: "duel-q",
        about: "whole runs of first-duel's training; only the learner's decisions count",
        prepare: duel_q,
    },
];

/// Each case's name and description.
pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.iter().map(|case| (case.name, case.about))
}

pub(crate) fn check_case(name: &str) -> Result<()> {
    find(name).map(drop)
}

fn find(name: &str) -> Result<&'static Case> {
    let found = CASES.iter().find(|case| case.name == name);
    found.ok_or_else(|| unknown("bench case", name, cases().map(|(name, _)| name)).into())
}

/// Runs a case on each of `threads` threads for at least `duration`.
pub fn measure(case: &str, threads: usize, duration: Duration) -> std::result::Result<Measurement, Error> {
    let prepare = find(case)?.prepare;
    let works = (0..threads).map(|thread| prepare(case, thread)).collect::<Result<Vec<_>>>()?;
    let observation_size = works.first().and_then(|work| work.observation_size);
    // Each thread gets a pool of its own, so that no piece of work spreads to another.
    let rate = |mut work: Work| {
        crate::cli::thread_pool(Some(1))?.install(|| {
            let (started, mut decisions) = (Instant::now(), 0);
            while decisions == 0 || started.elapsed() < duration {
                decisions += (work.piece)()?;
            }
            Ok(decisions as f64 / started.elapsed().as_secs_f64())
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
        observation_size,
    })
}

fn duel_random(_case: &str, thread: usize) -> Result<Work> {
    let game = games::load("duel:soldier,soldier")?;
    let minds = hexgym_minds::lineup(&game, &["random", "random"])?;
    let (seed, mut played) = (Seed::new(thread as u64), 0);
    let piece = move || {
        let episodes = played..played + 20_000;
        played = episodes.end;
        Ok(evaluate(&game, &minds, 0, seed, episodes, &|_| true).unwrap_or_default().decisions)
    };
    Ok(Work { piece: Box::new(piece), observation_size: None })
}

fn duel_q(_case: &str, thread: usize) -> Result<Work> {
    let experiment = Experiment::read(&experiment::open("first-duel".as_ref())?, &Registry::default())?;
    let piece = move || {
        let (mut trainer, mut decisions) = (experiment.recipe.start(experiment.run_seed(thread)), 0);
        while trainer.next_round() > 0 {
            decisions += trainer.round()?.decisions;
        }
        Ok(decisions)
    };
    Ok(Work { piece: Box::new(piece), observation_size: None })
}
