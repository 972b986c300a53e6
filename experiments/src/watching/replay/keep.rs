//! Keeping the replays of an evaluation or a tournament.

use super::{GameFiles, Recorder};
use crate::base::{Claim, Error, Lock, Result, Session, store};
use hexgym_env::gym::Tally;
use hexgym_env::{AnyGame, Game, Mind, Outcome, Seed};
use hexgym_minds::AnyMind;
use hexgym_trainers::{evaluate, parallel};
use std::ops::Range;
use std::path::Path;

/// Episodes are recorded in batches of this size, which bounds the tallies held in memory.
const AT_ONCE: u64 = 1024;
const ADVICE: &str = "choose another folder with --replays";

pub(crate) struct Keeper<'a> {
    folder: &'a Path,
    game_files: GameFiles,
    /// Whether to keep only the episodes that the first mind lost.
    only_losses: bool,
    _lock: Lock,
}

/// A range of episodes to play with one assignment of minds to seats.
pub(crate) struct Seating<'a> {
    pub game: &'a AnyGame,
    pub lineup: Vec<AnyMind>,
    /// The name of each faction's mind.
    pub names: Vec<String>,
    /// The faction whose results are tallied.
    pub faction: usize,
    /// The faction played by the mind that the user named first, if it plays. `only_losses` refers to its losses.
    pub first: Option<usize>,
    /// What the replays' names start with.
    pub prefix: String,
    pub seed: Seed,
    pub episodes: Range<u64>,
}

impl Seating<'_> {
    /// Plays the episodes, and saves replays if there is a `keeper`. Either way, the tally is the one that
    /// [`evaluate`] gives.
    pub fn play(self, session: &Session, keeper: Option<&Keeper>) -> Result<Tally> {
        let Some(keeper) = keeper else {
            let advance = |played| session.advance(played);
            let tally = evaluate(self.game, &self.lineup, self.faction, self.seed, self.episodes, &advance);
            return tally.ok_or_else(|| session.stop.interrupted());
        };
        let one = |episode| match session.advance(1) {
            true => self.record(keeper, episode),
            false => Err(session.stop.interrupted()),
        };
        let mut total = Tally::default();
        for first in self.episodes.clone().step_by(AT_ONCE as usize) {
            let tallies = parallel::try_map(first..self.episodes.end.min(first + AT_ONCE), one)?;
            tallies.into_iter().for_each(|tally| total += tally);
        }
        Ok(total)
    }

    fn record(&self, keeper: &Keeper, episode: u64) -> Result<Tally> {
        let (game, mut minds, mut tally, mut earned) =
            (self.game, self.lineup.clone(), Tally::default(), 0.0);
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
        let has_lost = |faction| game.outcome(&recorder.position().state, faction) == Outcome::Loss;
        if !keeper.only_losses || self.first.is_some_and(has_lost) {
            let path = keeper.folder.join(format!("{}episode-{episode}.json", self.prefix));
            store::create(&path, &recorder.finish().text(), ADVICE)?;
        }
        Ok(tally)
    }
}

impl<'a> Keeper<'a> {
    pub fn new(folder: &'a Path, game_files: GameFiles, only_losses: bool) -> Result<Self> {
        // Replays never overwrite a file, so any folder will do.
        let claim = Claim { folder, earlier: &|| Ok(Some(())), is_in_the_way: &|_| false };
        let (lock, _) = claim.take().map_err(|error| match error {
            Error::Input(cause) => Error::input(cause.to_string().replace("--out", "--replays")),
            other => other,
        })?;
        Ok(Self { folder, game_files, only_losses, _lock: lock })
    }
}
