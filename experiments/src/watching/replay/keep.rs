//! Keeping the replays of an evaluation or a tournament.

use super::{GameFiles, Recorder};
use crate::base::{Claim, Error, Lock, Result, store};
use hexgym_env::gym::Tally;
use hexgym_env::{AnyGame, Game, Mind, Outcome, Seed};
use hexgym_minds::AnyMind;
use hexgym_trainers::parallel;
use std::ops::Range;
use std::path::Path;

/// Episodes are recorded in batches of this size, which bounds the tallies held in memory.
const AT_ONCE: u64 = 1024;
const ADVICE: &str = "choose another folder with --replays";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Keep {
    All,
    /// Those that the first mind lost
    Losses,
}

pub(crate) struct Keeper<'a> {
    folder: &'a Path,
    game_files: GameFiles,
    keep: Keep,
    _lock: Lock,
}

/// A range of episodes to play with one assignment of minds to seats.
pub(crate) struct Seating<'a> {
    pub game: &'a AnyGame,
    pub lineup: &'a [AnyMind],
    /// The name of each faction's mind.
    pub names: Vec<String>,
    /// The faction whose results are tallied.
    pub faction: usize,
    /// The faction of the first mind that was named, if it plays.
    pub first: Option<usize>,
    /// What the replays' names start with.
    pub prefix: String,
    pub seed: Seed,
    pub episodes: Range<u64>,
}

impl Seating<'_> {
    /// Plays the episodes, and saves replays if there is a `keeper`. Either way, the tally is the one that
    /// [`hexgym_trainers::evaluate`] gives.
    pub fn play(
        self,
        keeper: Option<&Keeper>,
        keep_going: &(dyn Fn(u64) -> bool + Sync),
    ) -> Result<Option<Tally>> {
        let Some(keeper) = keeper else {
            return Ok(hexgym_trainers::evaluate(
                self.game,
                self.lineup,
                self.faction,
                self.seed,
                self.episodes,
                keep_going,
            ));
        };
        let mut total = Tally::default();
        for first in self.episodes.clone().step_by(AT_ONCE as usize) {
            let one =
                |episode| if keep_going(1) { self.record(keeper, episode).map_err(Some) } else { Err(None) };
            let tallies = match parallel::try_map(first..self.episodes.end.min(first + AT_ONCE), one) {
                Ok(tallies) => tallies,
                Err(failure) => return failure.map_or(Ok(None), Err),
            };
            tallies.into_iter().for_each(|tally| total += tally);
        }
        Ok(Some(total))
    }

    fn record(&self, keeper: &Keeper, episode: u64) -> Result<Tally> {
        let (game, mut minds, mut tally, mut earned) =
            (self.game, self.lineup.to_vec(), Tally::default(), 0.0);
        let mut recorder =
            Recorder::start(game, &keeper.game_files, self.names.clone(), self.seed.child(episode));
        minds.iter_mut().for_each(Mind::reset);
        while recorder.running() {
            tally.decisions += recorder.consult(&mut minds).choices.len() as u64;
            earned += game
                .rewards(&recorder.position().state)
                .get(self.faction)
                .map_or(0.0, |&reward| f64::from(reward));
        }
        tally.count(game, recorder.position(), self.faction, earned);
        if keeper.keep == Keep::All
            || self
                .first
                .is_some_and(|first| game.outcome(&recorder.position().state, first) == Outcome::Loss)
        {
            let path = keeper.folder.join(format!("{}episode-{episode}.json", self.prefix));
            store::create(&path, &recorder.finish().text(), ADVICE)?;
        }
        Ok(tally)
    }
}

impl<'a> Keeper<'a> {
    pub fn new(folder: &'a Path, game_files: GameFiles, keep: Keep) -> Result<Self> {
        // No replay ever replaces a file, so they can go in any folder.
        let claim = Claim { folder, earlier: &|| Ok(Some(())), is_in_the_way: &|_| false };
        let (lock, _) = claim.take().map_err(|error| match error {
            Error::Input(cause) => Error::input(cause.to_string().replace("--out", "--replays")),
            other => other,
        })?;
        Ok(Self { folder, game_files, keep, _lock: lock })
    }
}
