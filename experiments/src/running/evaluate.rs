//! Playing minds against each other.

use super::experiment::MOST_EPISODES;
use super::fallbacks::Fallbacks;
use crate::base::{Result, Session, check_range, misfit};
use crate::stats;
use crate::watching::{GameFiles, Keeper, Seating};
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game, Seed};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

/// The episodes that [`evaluate`] or a [`tournament`](crate::tournament) plays.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MatchSettings {
    /// A game's name, such as `duel:soldier,brute`, or its file.
    pub game: String,
    /// Built-in minds, mind files or runs' folders. An evaluation takes one for each faction, in order.
    pub minds: Vec<String>,
    /// The number of episodes. In a tournament, each pair of minds plays this many.
    pub episodes: u64,
    /// The same seed plays the same episodes.
    pub seed: u64,
    /// Whether each mind takes each seat for an equal share of the episodes, as it always does in a tournament.
    pub swap: bool,
    /// Changes to bodies, such as `body.brute.hp=31`.
    pub set: Vec<String>,
    /// A folder in which to keep a replay of each episode.
    pub replays: Option<PathBuf>,
    /// Whether to keep only the replays of episodes that the first mind lost.
    pub only_losses: bool,
}

impl MatchSettings {
    /// Settings with seed 0, no swapping, no changes and no replays.
    pub fn new(game: &str, minds: impl IntoIterator<Item = impl Into<String>>, episodes: u64) -> Self {
        let minds = minds.into_iter().map(Into::into).collect();
        Self { game: game.to_owned(), minds, episodes, ..Self::default() }
    }

    pub(crate) fn load_game(&self, session: &Session, folder: &Folder) -> Result<(GameFiles, AnyGame)> {
        check_range("episodes", self.episodes, 1..=MOST_EPISODES)?;
        let loaded = GameFiles::load(&session.registry, &self.game, &self.set, folder);
        loaded.inspect(|_| session.warn(folder.warnings()))
    }

    pub(crate) fn keeper(&self, game_files: GameFiles) -> Result<Option<Keeper<'_>>> {
        self.replays.as_deref().map(|folder| Keeper::new(folder, game_files, self.only_losses)).transpose()
    }
}

/// The first mind's results in an evaluation. It serialises to what `hexgym eval --json` prints.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct EvaluateResult {
    /// The game's own name.
    pub game: String,
    /// The minds, as the settings named them.
    pub minds: Vec<String>,
    /// The seed of the episodes.
    pub seed: u64,
    /// Episodes played.
    pub episodes: u64,
    /// Episodes won.
    pub wins: u64,
    /// Episodes drawn, whether by the rules or by a cut-off.
    pub draws: u64,
    /// Episodes lost.
    pub losses: u64,
    /// Episodes that the time limit ended.
    pub cut_off: u64,
    /// The mean reward of an episode.
    pub value: f64,
    /// The 95% confidence interval of `value`, or NaN if the episodes cannot give one.
    pub value_interval: [f64; 2],
    /// The 95% confidence interval of the probability of a win.
    pub win_interval: [f64; 2],
    /// The mean length of an episode.
    pub mean_ticks: f64,
    /// The share of its choices that the mind left to another mind or to chance.
    pub fallback_share: f64,
}

/// Plays minds against each other, as `hexgym eval` does.
pub fn evaluate(session: &Session, settings: &MatchSettings) -> Result<EvaluateResult> {
    session.run(|session| {
        let (folder, minds) = (Folder::default(), &session.registry.minds);
        let (game_files, game) = settings.load_game(session, &folder)?;
        let turns = if settings.swap { game.spec().factions.len() } else { 1 };
        let mut sides = minds.load_sides(&game, &settings.minds, &folder)?;
        let (mut seatings, mut warnings) = (Vec::new(), BTreeSet::new());
        let fallbacks = Arc::new(Fallbacks::default());
        for turn in 0..turns {
            let lineup = minds.lineup(&game, &sides)?;
            let watched = fallbacks.watch(game.spec(), &lineup, &*sides[turn].1, turn);
            let [first, end] = [turn, turn + 1].map(|turn| settings.episodes * turn as u64 / turns as u64);
            let counted = end.min(first + Fallbacks::episodes_to_count(game.spec()));
            seatings.extend([(watched, first..counted), (lineup, counted..end)].map(|(lineup, episodes)| {
                Seating {
                    game: &game,
                    lineup,
                    names: sides.iter().map(|(name, _)| name.clone()).collect(),
                    faction: turn,
                    first: Some(turn),
                    prefix: String::new(),
                    seed: Seed::new(settings.seed),
                    episodes,
                }
            }));
            warnings.extend(misfit::of_sides(&sides, &game)?);
            sides.rotate_right(1);
        }
        session.warn(warnings);

        let (keeper, mut tally) = (settings.keeper(game_files)?, Tally::default());
        session.begin("playing", settings.episodes);
        for seating in seatings {
            tally += seating.play(session, keeper.as_ref())?;
        }
        let (episodes, value) = (tally.episodes(), stats::value(&tally));
        let win_rate = stats::share(tally.wins, episodes);
        Ok(EvaluateResult {
            game: game.spec().name.clone(),
            minds: settings.minds.clone(),
            seed: settings.seed,
            episodes,
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            cut_off: tally.cut_off,
            value: value.value,
            value_interval: [value.low, value.high],
            win_interval: [win_rate.low, win_rate.high],
            mean_ticks: tally.ticks as f64 / episodes as f64,
            fallback_share: fallbacks.share(),
        })
    })
}
