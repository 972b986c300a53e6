//! The `[evaluation]` table, which says when, how and against which opponents the mind is scored during training.

use super::Experiment;
use super::exact::{self, Exact};
use super::seats::{self, Opponent, Seats};
use crate::base::{self, Stop};
use hexgym_env::Seed;
use hexgym_env::gym::Tally;
use hexgym_env::input::{Node, Result};
use hexgym_minds::{AnyMind, Blueprint};
use hexgym_trainers::{Pool, evaluate};
use std::ops::Range;

const DEFAULT_POINTS: u64 = 50;
const MOST_POINTS: u64 = 100_000;

pub(crate) struct Evaluation {
    every: u64,
    budget: u64,
    pub episodes: u64,
    pub opponents: Vec<Opponent>,
    /// Whether the mind is saved at each point of the curve.
    pub snapshots: bool,
    pub(super) exact: Exact,
}

impl Evaluation {
    pub(super) fn read(
        table: Option<&Node>,
        budget: u64,
        trained_against: &[Opponent],
        seats: &mut Seats,
    ) -> Result<Self> {
        let known = [&["every", "episodes", "opponent", "snapshots"][..], &exact::KEYS].concat();
        table.map(|table| table.only(&known)).transpose()?;
        let key = |name| table.and_then(|table| table.get(name));
        let count =
            |name, default| key(name).map_or(Ok(default), |node| node.whole(1..=super::MOST_EPISODES));
        let every = count("every", budget.div_ceil(DEFAULT_POINTS))?;
        if let Some(node) = key("every").filter(|_| budget.div_ceil(every) > MOST_POINTS) {
            return Err(node.error(format!(
                "the curve would have {} points; the limit is {MOST_POINTS}",
                budget.div_ceil(every)
            )));
        }
        // An opponent that learns is a moving target, so by default only the fixed ones are used for evaluation.
        let fixed: Vec<Opponent> =
            trained_against.iter().filter(|opponent| opponent.fixed).cloned().collect();
        let opponents = match key("opponent") {
            Some(node) if node.is_table() => {
                return Err(node.error("an evaluation's opponent is a mind, not a learner"));
            }
            None if !fixed.is_empty() => fixed,
            node => seats.opponents(node)?,
        };
        let episodes = count("episodes", (budget / 100).clamp(200, 10_000))?;
        let exact = Exact::read(table, seats.game)?;
        table.map(|table| exact.check_opponents(table, seats.game, &opponents)).transpose()?;
        let snapshots = key("snapshots").map_or(Ok(false), Node::flag)?;
        Ok(Self { every, budget, episodes, opponents, snapshots, exact })
    }

    pub(super) fn settings(&self) -> toml::Table {
        let counts = [("every", self.every), ("episodes", self.episodes)]
            .map(|(key, count)| (key, (count as i64).into()));
        let opponent = seats::names(&self.opponents).map(|names| ("opponent", names));
        counts
            .into_iter()
            .chain(opponent)
            .chain(self.exact.settings())
            .chain(self.snapshots.then_some(("snapshots", true.into())))
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }

    /// The end of an experiment's title, such as ` against random`. It is empty in a game with one side.
    pub(super) fn against(&self, trained_against: &[Opponent]) -> String {
        let [trained, scored] = [trained_against, &self.opponents].map(|opponents| {
            let rival = |opponent: &Opponent| (!opponent.fixed).then_some("a second learner");
            let names = opponents.iter().filter_map(|opponent| opponent.name.as_deref().or(rival(opponent)));
            names.collect::<Vec<_>>().join(" and ")
        });
        if scored.is_empty() {
            String::new()
        } else if trained == scored {
            format!(" against {scored}")
        } else {
            format!(" against {trained}, scored against {scored}")
        }
    }

    /// The evaluation opponents in words. It is empty in a game with one side.
    pub fn opponents_in_words(&self) -> String {
        seats::in_words(seats::names(&self.opponents).as_ref())
    }

    /// How many points a finished curve has.
    pub fn points(&self) -> usize {
        self.budget.div_ceil(self.every) as usize + 1
    }

    /// The episodes of training before the curve's point with this index.
    pub fn point(&self, index: usize) -> u64 {
        (index as u64 * self.every).min(self.budget)
    }

    pub(super) fn pool(&self) -> Pool {
        Pool::new(self.opponents.iter().map(|opponent| opponent.weight))
    }
}

impl Experiment {
    /// For each evaluation opponent, a mind for every agent, with `mind` in the learner's seats.
    pub fn lineups(&self, mind: &dyn Blueprint) -> Result<Vec<Vec<AnyMind>>> {
        self.evaluation.opponents.iter().map(|opponent| self.task.lineup(&opponent.seating, mind)).collect()
    }

    /// Plays one run's evaluation episodes, shared among `lineups` by the opponents' weights.
    pub fn evaluate(&self, lineups: &[Vec<AnyMind>], run: usize, stop: &Stop) -> base::Result<Tally> {
        let (seed, mut total) = (self.run_seed(run).named("evaluation"), Tally::default());
        for (share, minds) in self.evaluation.pool().divide(self.evaluation.episodes).zip(lineups) {
            total += self.play(minds, seed, share, stop)?;
        }
        Ok(total)
    }

    /// Plays the episodes in `range`, and tallies the results of the learner's faction.
    pub fn play(&self, minds: &[AnyMind], seed: Seed, range: Range<u64>, stop: &Stop) -> base::Result<Tally> {
        let tally = evaluate(&self.task.game, minds, self.task.faction, seed, range, &|_| !stop.requested());
        tally.ok_or_else(|| stop.interrupted())
    }
}
