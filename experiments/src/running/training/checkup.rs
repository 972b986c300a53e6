//! The check-up that ends training: each saved mind meets opponents that it may never have trained against.

use crate::base::{Result, Stop};
use crate::running::Experiment;
use hexgym_env::Game;
use hexgym_env::gym::Tally;
use hexgym_env::input::{self, Folder};
use hexgym_minds::Blueprint;
use hexgym_trainers::{Player, Task};

const OPPONENTS: [&str; 3] = ["passive", "random", "veteran"];
const MOST_YARDSTICK_SEEDS: usize = 4;
const MOST_EPISODES: u64 = 200;
/// The limit on episodes × agents against one opponent, which keeps the check-up short in a large battle.
const MOST_AGENT_EPISODES: u64 = 4000;

/// A description of a failure, and a function that detects it in a tally.
type Failure = (&'static str, fn(&Tally) -> bool);

/// The check-up of one experiment. It holds a seating for each of the `OPPONENTS` that can play the game.
pub(super) struct Checkup<'a> {
    experiment: &'a Experiment,
    opponents: Vec<(&'static str, Vec<Player>)>,
}

/// How the saved minds did against one opponent.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub opponent: &'static str,
    /// One tally for each seed. A seed whose saved mind was edited and no longer plays has a tally of no episodes.
    pub tallies: Vec<Tally>,
}

impl<'a> Checkup<'a> {
    pub fn new(experiment @ Experiment { task, .. }: &'a Experiment) -> Self {
        let names = OPPONENTS.into_iter().filter(|_| task.game.spec().factions.len() > 1);
        let opponents = names.filter_map(|name| Some((name, seating(task, name).ok()?))).collect();
        Self { experiment, opponents }
    }

    /// Plays one seed's mind against each opponent, on episodes that nothing else uses.
    pub fn play(&self, mind: &dyn Blueprint, seed: usize, stop: &Stop) -> Result<Vec<Tally>> {
        let experiment = self.experiment;
        let (task, seed) = (&experiment.task, experiment.run_seed(seed).named("check-up"));
        let most = (MOST_AGENT_EPISODES / task.game.spec().agents.len() as u64).clamp(1, MOST_EPISODES);
        let episodes = experiment.evaluation.episodes.min(most);
        let play = |seating| experiment.play(&task.lineup(seating, mind)?, seed, 0..episodes, stop);
        self.opponents.iter().map(|(_, seating)| play(seating)).collect()
    }

    /// Takes each seed's result from [`play`](Self::play), and groups the tallies by opponent.
    pub fn findings(&self, seeds: &[Vec<Tally>]) -> Vec<Finding> {
        let finding = |(index, &(opponent, _)): (usize, &(_, _))| Finding {
            opponent,
            tallies: seeds.iter().map(|tallies| tallies.get(index).copied().unwrap_or_default()).collect(),
        };
        let findings = self.opponents.iter().enumerate().map(finding);
        findings.filter(|finding| finding.total().episodes() > 0).collect()
    }
}

/// The value of `veteran` in the learner's seat, on the episodes that the first few seeds were evaluated on. It is
/// `None` if `veteran` cannot play that seat.
pub(super) fn veterans_value(experiment: &Experiment, stop: &Stop) -> Result<Option<f64>> {
    let Experiment { task, seeds, .. } = experiment;
    let veteran = task.minds.load("veteran", &Folder::default(), Some(&task.game))?;
    let Ok(lineups) = experiment.evaluation.lineups(&*veteran) else { return Ok(None) };
    let mut total = Tally::default();
    for seed in 0..MOST_YARDSTICK_SEEDS.min(*seeds) {
        total += experiment.evaluate(&lineups, seed, stop)?.into_iter().sum();
    }
    Ok(Some(total.value()))
}

/// A seating with the learner's faction as it was in training, and the mind called `name` in every other faction.
fn seating(task: &Task, name: &str) -> input::Result<Vec<Player>> {
    let mind = task.minds.load(name, &Folder::default(), Some(&task.game))?;
    task.seating_against(&task.seatings[0], &*mind)
}

impl Finding {
    pub fn total(&self) -> Tally {
        self.tallies.iter().copied().sum()
    }

    /// A sentence for each way in which any seed's mind plainly fails.
    pub fn failures(&self) -> Vec<String> {
        let failures: [Failure; 2] = [
            ("never wins", |tally| tally.wins == 0 && tally.episodes() > 0),
            ("mostly stalls until the cut-off", |tally| 2 * tally.cut_off > tally.episodes()),
        ];
        let sentence = |(failure, fails): Failure| {
            let seeds: Vec<usize> =
                (0..self.tallies.len()).filter(|&seed| fails(&self.tallies[seed])).collect();
            let subject = match seeds[..] {
                [] => return None,
                [_] if self.tallies.len() == 1 => "The mind".to_owned(),
                _ if seeds.len() == self.tallies.len() => "The mind of every seed".to_owned(),
                [seed] => format!("The mind of seed-{seed}"),
                [first, ..] => format!("In {} seeds, from seed-{first} on, the mind", seeds.len()),
            };
            Some(format!("{subject} {failure} against {}.", self.opponent))
        };
        failures.into_iter().filter_map(sentence).collect()
    }
}
