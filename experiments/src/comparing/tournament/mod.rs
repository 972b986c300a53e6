//! Plays round-robin tournaments, and stores their results in `tournament.json`.

mod standings;

use crate::base::{Error, Result, Session, changes, each, identity, misfit, refusal, store};
use crate::figures::{PageFolder, Section};
use crate::running::{MOST_EPISODES, MatchSettings};
use crate::stats::{self, Estimate};
use crate::watching::{Keeper, Seating};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Node};
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::AnyMind;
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

/// The results of a round robin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TournamentResult {
    /// Each mind with its Bradley-Terry rating, best first. A lead of 400 is odds of ten to one.
    pub ratings: Vec<(String, Estimate)>,
    /// The tables `ratings`, `payoffs` and `matches`.
    pub section: Section,
}

/// The minds of one faction's agents.
type Team = Vec<AnyMind>;

/// Plays every mind against every other, as `hexgym tournament` does. `out` is a folder for the results and their page.
pub fn tournament(
    session: &Session,
    settings: &MatchSettings,
    out: Option<&Path>,
) -> Result<TournamentResult> {
    session.run(|session| {
        let folder = Folder::default();
        let (game_files, game) = settings.load_game(session, &folder)?;
        let body = changes::alone(&settings.set, &folder, &["body"])?.get("body").map(Node::to_toml);
        let mut minds = settings.minds.clone();
        minds.sort();
        let teams = load_teams(session, &game, &folder, &minds)?;
        let terms = Terms {
            game: game.spec().name.clone(),
            game_version: game.spec().version,
            changes: body.map_or(Vec::new(), |body| changes::assignments("body", &changes::resolved(body))),
            seed: settings.seed,
            episodes: settings.episodes,
            minds,
            inputs: identity::of_inputs(&folder),
        };
        let page = out.map(|out| claim(out, &terms)).transpose()?;
        let matches = play(session, &game, &terms, &teams, &settings.minds[0], settings.keeper(game_files)?)?;
        let tournament = Tournament { format: FORMAT.to_owned(), version: VERSION, terms, matches };
        let result = tournament.result();
        if let Some((page, out)) = page.zip(out) {
            page.write(std::slice::from_ref(&result.section))?;
            store::write(&out.join(Tournament::FILE), store::json_line(&tournament))?;
        }
        Ok(result)
    })
}

fn claim<'a>(out: &'a Path, terms: &Terms) -> Result<PageFolder<'a>> {
    let page = PageFolder::claim(out, "tournament")?;
    if out.join(Tournament::FILE).exists() && Tournament::open(out)?.terms != *terms {
        return Err(refusal(out, "holds a different tournament"));
    }
    Ok(page)
}

/// Loads the teams, indexed by mind and then by faction. `minds` must be sorted.
fn load_teams(
    session: &Session,
    game: &AnyGame,
    folder: &Folder,
    minds: &[String],
) -> Result<Vec<Vec<Team>>> {
    let (spec, count) = (game.spec(), minds.len());
    if spec.factions.len() < 2 {
        return Err(Error::input(format!("{} has one side, so minds cannot meet in it", spec.name)));
    } else if !(2..=MOST_MINDS).contains(&count) {
        return Err(Error::input(format!("a tournament takes from 2 to {MOST_MINDS} minds, not {count}")));
    } else if let Some(pair) = minds.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::input(format!("`{}` is named twice", pair[0])));
    }
    let (registry, factions) = (&session.registry.minds, || 0..spec.factions.len());
    let load = |name: &String| {
        let mind = registry.load(name, folder, Some(game))?;
        factions().try_for_each(|faction| misfit::check_seat(name, &*mind, game, faction))?;
        session.warn(factions().flat_map(|faction| misfit::warnings(name, &*mind, game, faction)));
        factions()
            .map(|faction| Ok(registry.cast(&*mind, game, faction).map_err(|error| error.about(name))?))
            .collect()
    };
    minds.iter().map(load).collect()
}

/// Plays every pair, giving each of its minds each seat equally often. `first` is the mind that was named first.
fn play(
    session: &Session,
    game: &AnyGame,
    terms: &Terms,
    teams: &[Vec<Team>],
    first: &str,
    keeper: Option<Keeper>,
) -> Result<Vec<Match>> {
    let (spec, Terms { minds, episodes, seed, .. }) = (game.spec(), terms);
    let pairs: Vec<_> = stats::pairs(minds.len()).collect();
    // With two factions, two seatings cover both minds in both seats.
    let seatings = if spec.factions.len() == 2 { 2 } else { 2 * spec.factions.len() };
    session.begin("playing", episodes * pairs.len() as u64);
    each(pairs.len() * seatings, &session.stop, |index| {
        let (pair, seating) = (pairs[index / seatings], index % seatings);
        let (mind, opponent, seat) = (pair[seating % 2], pair[1 - seating % 2], seating / 2);
        let playing = |faction: usize| if faction == seat { mind } else { opponent };
        let factions = || 0..spec.factions.len();
        let mut teams: Vec<_> = factions().map(|faction| teams[playing(faction)][faction].iter()).collect();
        let names: Vec<String> = factions().map(|faction| minds[playing(faction)].clone()).collect();
        let boundary = |seating: usize| episodes * seating as u64 / seatings as u64;
        let seating = Seating {
            game,
            lineup: spec.agents.iter().filter_map(|agent| teams[agent.faction].next().cloned()).collect(),
            first: names.iter().position(|name| name == first),
            names,
            faction: seat,
            prefix: format!("{}-v-{}-", in_file_name(minds, pair[0]), in_file_name(minds, pair[1])),
            // A pair's seed depends only on the two names, so adding an entrant does not change their episodes.
            seed: Seed::new(*seed).named(&minds[pair[0]]).named(&minds[pair[1]]),
            episodes: boundary(seating)..boundary(seating + 1),
        };
        let Tally { wins, draws, losses, .. } = seating.play(session, keeper.as_ref())?;
        Ok(Match { mind, opponent, seat: spec.factions[seat].clone(), wins, draws, losses })
    })
}

/// A mind's label in a replay's file name: its index, for uniqueness, and the last 40 characters of its name.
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
            && *episodes <= MOST_EPISODES
            && tournament.matches.iter().all(sound);
        let is_complete = |records: Vec<Vec<[u64; 3]>>| {
            stats::pairs(minds.len()).all(|[one, other]| records[one][other].iter().sum::<u64>() == *episodes)
        };
        if whole && is_complete(tournament.records()) {
            return Ok(tournament);
        }
        Err(Error::input(format!(
            "{}: it has been altered, and no longer holds a whole round robin",
            path.display()
        )))
    }
}
