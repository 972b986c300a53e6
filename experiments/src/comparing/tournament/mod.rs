//! Round robins, and `tournament.json`.

mod standings;

use crate::base::{Error, Registry, Result, Stop, each, store};
use crate::watching::{Keeper, Seating};
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::AnyMind;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT: &str = "hexgym-tournament";
const VERSION: u64 = 1;
const MOST_MINDS: usize = 256;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tournament {
    format: String,
    version: u64,
    #[serde(flatten)]
    pub terms: Terms,
    pub matches: Vec<Match>,
}

/// Everything that determines a tournament's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub game: String,
    game_version: u32,
    /// The changes to bodies, as `--set` takes them.
    changes: Vec<String>,
    seed: u64,
    /// The number of episodes that each pair of minds plays.
    episodes: u64,
    /// The minds' names, sorted so that the order they were given in changes nothing.
    pub minds: Vec<String>,
    /// A fingerprint of the files that were read, and of any outside programs.
    inputs: String,
}

/// One mind's results in one seat, with its opponent in every other.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Match {
    pub mind: usize,
    pub opponent: usize,
    pub seat: String,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

/// Minds that are loaded and checked against a game.
pub(crate) struct Entrants<'a> {
    game: &'a AnyGame,
    pub terms: Terms,
    pub warnings: Vec<String>,
    /// The mind that was named first.
    first: String,
    /// For each mind and faction, the minds of that faction's agents.
    teams: Vec<Vec<Vec<AnyMind>>>,
}

impl<'a> Entrants<'a> {
    /// Loads the minds in `names`. `folder` and `changes` are those that the game was loaded with.
    pub fn load(
        registry: &Registry,
        game: &'a AnyGame,
        folder: &Folder,
        changes: Vec<String>,
        names: &[String],
        seed: u64,
        episodes: u64,
    ) -> Result<Self> {
        let (spec, mut minds) = (game.spec(), names.to_vec());
        minds.sort();
        if spec.factions.len() < 2 {
            return Err(Error::input(format!("{} has one side, so minds cannot meet in it", spec.name)));
        } else if !(2..=MOST_MINDS).contains(&minds.len()) {
            return Err(Error::input(format!(
                "a tournament takes from 2 to {MOST_MINDS} minds, not {}",
                minds.len()
            )));
        } else if let Some(pair) = minds.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::input(format!("`{}` is named twice", pair[0])));
        }
        let (mut teams, mut warnings) = (Vec::new(), Vec::new());
        for name in &minds {
            let blueprint = registry.minds.load(name, folder, Some(game))?;
            let factions = 0..spec.factions.len();
            factions
                .clone()
                .try_for_each(|faction| crate::base::misfit::check_seat(name, &*blueprint, game, faction))?;
            warnings.extend(
                factions
                    .clone()
                    .flat_map(|faction| crate::base::misfit::warnings(name, &*blueprint, game, faction)),
            );
            let cast = |faction| {
                Ok(registry.minds.cast(&*blueprint, game, faction).map_err(|error| error.about(name))?)
            };
            teams.push(factions.map(cast).collect::<Result<_>>()?);
        }
        let inputs = crate::base::identity::of_inputs(folder);
        let terms = Terms {
            game: spec.name.clone(),
            game_version: spec.version,
            changes,
            seed,
            episodes,
            minds,
            inputs,
        };
        Ok(Self { game, terms, warnings, first: names[0].clone(), teams })
    }

    /// Plays every pair on the present rayon pool. Each mind of a pair takes each seat equally often.
    pub fn play(self, keeper: Option<&Keeper>, stop: &Stop, bar: &ProgressBar) -> Result<Tournament> {
        let (spec, Terms { minds, episodes, seed, .. }) = (self.game.spec(), &self.terms);
        let pairs: Vec<[usize; 2]> =
            (0..minds.len()).flat_map(|one| (one + 1..minds.len()).map(move |other| [one, other])).collect();
        // With two factions, two seatings cover both minds in both seats.
        let seatings = if spec.factions.len() == 2 { 2 } else { 2 * spec.factions.len() };
        bar.set_length(episodes * pairs.len() as u64);
        let keep_going = |played| {
            bar.inc(played);
            !stop.requested()
        };
        let matches = each(pairs.len() * seatings, stop, |index| {
            let (pair, seating) = (pairs[index / seatings], index % seatings);
            let (mind, opponent, seat) = (pair[seating % 2], pair[1 - seating % 2], seating / 2);
            let playing = |faction: usize| if faction == seat { mind } else { opponent };
            let mut teams: Vec<_> = (0..spec.factions.len())
                .map(|faction| self.teams[playing(faction)][faction].iter())
                .collect();
            let lineup: Vec<AnyMind> =
                spec.agents.iter().filter_map(|agent| teams[agent.faction].next().cloned()).collect();
            // A pair's seed depends only on the two names, so adding an entrant does not change their episodes.
            let seed = Seed::new(*seed).named(&minds[pair[0]]).named(&minds[pair[1]]);
            let boundary = |seating: usize| episodes * seating as u64 / seatings as u64;
            let names: Vec<String> =
                (0..spec.factions.len()).map(|faction| minds[playing(faction)].clone()).collect();
            let seating = Seating {
                game: self.game,
                lineup: &lineup,
                first: names.iter().position(|name| *name == self.first),
                names,
                faction: seat,
                prefix: format!("{}-v-{}-", in_file_name(minds, pair[0]), in_file_name(minds, pair[1])),
                seed,
                episodes: boundary(seating)..boundary(seating + 1),
            };
            let tally = seating.play(keeper, &keep_going)?.ok_or_else(|| stop.interrupted())?;
            Ok(Match {
                mind,
                opponent,
                seat: spec.factions[seat].clone(),
                wins: tally.wins,
                draws: tally.draws,
                losses: tally.losses,
            })
        })?;
        Ok(Tournament { format: FORMAT.to_owned(), version: VERSION, terms: self.terms, matches })
    }
}

/// The end of a mind's name, with its index, since two names can end alike.
fn in_file_name(minds: &[String], mind: usize) -> String {
    let signs: Vec<char> =
        minds[mind].chars().map(|sign| if sign.is_ascii_alphanumeric() { sign } else { '_' }).collect();
    format!("{mind}-{}", String::from_iter(&signs[signs.len().saturating_sub(40)..]))
}

impl Tournament {
    pub const FILE: &str = "tournament.json";

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::FILE);
        let tournament: Self = store::read_json(&path, FORMAT, VERSION)?;
        let Terms { minds, episodes, .. } = &tournament.terms;
        let sound = |one: &Match| {
            one.mind != one.opponent
                && one.mind.max(one.opponent) < minds.len()
                && one.wins.max(one.draws).max(one.losses) <= *episodes
        };
        let whole = (2..=MOST_MINDS).contains(&minds.len())
            && *episodes <= crate::running::experiment::MOST_EPISODES
            && tournament.matches.iter().all(sound);
        if whole
            && tournament
                .pairings()
                .iter()
                .all(|pairing| pairing.wins + pairing.draws + pairing.losses == *episodes)
        {
            return Ok(tournament);
        }
        Err(Error::input(format!(
            "{}: it has been altered, and no longer holds a whole round robin",
            path.display()
        )))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        store::write(
            &folder.join(Self::FILE),
            serde_json::to_string(self).expect("plain data always encodes") + "\n",
        )
    }
}
