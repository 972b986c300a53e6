//! Plays round-robin tournaments, and stores their results in `tournament.json`.

mod standings;

use crate::base::{Error, Result, Session, changes, each, identity, misfit, refusal, store};
use crate::comparing::Method;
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
const VERSION: u64 = 2;
const MOST_MINDS: usize = 256;
const MOST_RUNS: usize = 2000;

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
    /// For each of `minds`, how many trained runs it stands for. The list is empty if each is one mind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    runs: Vec<usize>,
    /// A fingerprint of the files that were read, and of any outside programs.
    inputs: String,
}

/// One mind's results in one seat, with its opponent in every other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Match {
    pub mind: usize,
    pub opponent: usize,
    /// Which run of each played.
    #[serde(default)]
    runs: [usize; 2],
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
    /// The tables `ratings`, `payoffs` and `matches`. With methods, `intervals` has the bounds of the payoffs.
    pub section: Section,
}

/// The minds of one faction's agents.
type Team = Vec<AnyMind>;

/// Plays every mind against every other, as `hexgym tournament` does. `out` is a folder for the results and their page.
///
/// The folder of an experiment or a sweep enters each of its methods. Two methods share their episodes among all the
/// pairs of their runs, and the intervals are then over training seeds too.
pub fn tournament(
    session: &Session,
    settings: &MatchSettings,
    out: Option<&Path>,
) -> Result<TournamentResult> {
    session.run(|session| {
        let folder = Folder::default();
        let (game_files, game) = settings.load_game(session, &folder)?;
        let body = changes::alone(&settings.set, &folder, &["body"])?.get("body").map(Node::to_toml);
        let mut methods = Method::all(session, &settings.minds, &settings.game)?;
        let first = methods.first().map(|method| method.name.clone()).unwrap_or_default();
        methods.sort_by(|one, other| one.name.cmp(&other.name));
        check_size(&game, &methods, settings.episodes)?;
        let teams = load_teams(session, &game, &folder, &methods)?;
        let has_runs = methods.iter().any(Method::is_trained);
        let terms = Terms {
            game: game.spec().name.clone(),
            game_version: game.spec().version,
            changes: body.map_or(Vec::new(), |body| changes::assignments("body", &changes::resolved(body))),
            seed: settings.seed,
            episodes: settings.episodes,
            runs: methods.iter().filter(|_| has_runs).map(|method| method.runs.len()).collect(),
            minds: methods.into_iter().map(|method| method.name).collect(),
            inputs: identity::of_inputs(&folder),
        };
        let page = out.map(|out| claim(out, &terms)).transpose()?;
        let matches = play(session, &game, &terms, &teams, &first, settings.keeper(game_files)?)?;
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

/// The ways to seat two minds so that each takes each seat. With two factions, two seatings cover both minds in both.
fn seatings(game: &AnyGame) -> usize {
    let factions = game.spec().factions.len();
    if factions == 2 { 2 } else { 2 * factions }
}

fn check_size(game: &AnyGame, methods: &[Method], episodes: u64) -> Result<()> {
    let (spec, count) = (game.spec(), methods.len());
    let mut runs: Vec<usize> = methods.iter().map(|method| method.runs.len()).collect();
    runs.sort_unstable();
    let (total, pairs) = (runs.iter().sum::<usize>(), runs.iter().rev().take(2).product::<usize>());
    let cause = if spec.factions.len() < 2 {
        format!("{} has one side, so minds cannot meet in it", spec.name)
    } else if !(2..=MOST_MINDS).contains(&count) {
        format!("a tournament takes from 2 to {MOST_MINDS} minds or methods, not {count}")
    } else if total > MOST_RUNS {
        format!("the methods have {total} runs; the limit is {MOST_RUNS}")
    } else if pairs > 1 && episodes < (pairs * seatings(game)) as u64 {
        format!(
            "two of the methods have {pairs} pairs of runs, so each seat of each needs --episodes {} or more",
            pairs * seatings(game)
        )
    } else {
        return Ok(());
    };
    Err(Error::input(cause))
}

/// Loads the teams, indexed by method, by run and then by faction.
fn load_teams(
    session: &Session,
    game: &AnyGame,
    folder: &Folder,
    methods: &[Method],
) -> Result<Vec<Vec<Vec<Team>>>> {
    let (registry, factions) = (&session.registry.minds, || 0..game.spec().factions.len());
    let load = |name: &String| {
        let mind = registry.load(name, folder, Some(game))?;
        factions().try_for_each(|faction| misfit::check_seat(name, &*mind, game, faction))?;
        session.warn(factions().flat_map(|faction| misfit::warnings(name, &*mind, game, faction)));
        factions()
            .map(|faction| Ok(registry.cast(&*mind, game, faction).map_err(|error| error.about(name))?))
            .collect()
    };
    let alone = methods.iter().filter(|method| method.is_trained() && method.runs.len() == 1);
    session.warn(alone.map(|method| {
        format!("{} has one run, so its intervals say nothing about other seeds", method.name)
    }));
    methods.iter().map(|method| method.runs.iter().map(|run| load(&run.mind)).collect()).collect()
}

/// Plays every pair, giving each of its minds each seat equally often. `first` is the mind that was named first.
fn play(
    session: &Session,
    game: &AnyGame,
    terms: &Terms,
    teams: &[Vec<Vec<Team>>],
    first: &str,
    keeper: Option<Keeper>,
) -> Result<Vec<Match>> {
    let (spec, Terms { minds, episodes, seed, .. }) = (game.spec(), terms);
    let parts_of = |pair: [usize; 2]| terms.runs_of(pair[0]) * terms.runs_of(pair[1]) * seatings(game);
    let parts: Vec<_> = stats::pairs(minds.len())
        .flat_map(|pair| (0..parts_of(pair)).map(move |part| (pair, part)))
        .collect();
    session.begin("playing", episodes * stats::pairs(minds.len()).count() as u64);
    each(parts.len(), &session.stop, |index| {
        let (pair, part) = parts[index];
        let (runs, seating) = (part / seatings(game), part % seatings(game));
        let runs = [runs / terms.runs_of(pair[1]), runs % terms.runs_of(pair[1])];
        let (sides, seat) = ([seating % 2, 1 - seating % 2], seating / 2);
        let ([mind, opponent], runs) = (sides.map(|side| pair[side]), sides.map(|side| runs[side]));
        let playing = |faction: usize| if faction == seat { mind } else { opponent };
        let factions = || 0..spec.factions.len();
        let team = |faction| teams[playing(faction)][runs[usize::from(faction != seat)]][faction].iter();
        let mut teams: Vec<_> = factions().map(team).collect();
        let names: Vec<String> = factions().map(|faction| minds[playing(faction)].clone()).collect();
        let boundary = |part: usize| (u128::from(*episodes) * part as u128 / parts_of(pair) as u128) as u64;
        let seating = Seating {
            game,
            lineup: spec.agents.iter().filter_map(|agent| teams[agent.faction].next().cloned()).collect(),
            first: names.iter().position(|name| name == first),
            names,
            faction: seat,
            prefix: format!("{}-v-{}-", in_file_name(minds, pair[0]), in_file_name(minds, pair[1])),
            // A pair's seed depends only on the two names, so adding an entrant does not change their episodes.
            seed: Seed::new(*seed).named(&minds[pair[0]]).named(&minds[pair[1]]),
            episodes: boundary(part)..boundary(part + 1),
        };
        let Tally { wins, draws, losses, .. } = seating.play(session, keeper.as_ref())?;
        Ok(Match { mind, opponent, runs, seat: spec.factions[seat].clone(), wins, draws, losses })
    })
}

/// A mind's label in a replay's file name: its index, for uniqueness, and the last 40 characters of its name.
fn in_file_name(minds: &[String], mind: usize) -> String {
    let signs: Vec<char> =
        minds[mind].chars().map(|sign| if sign.is_ascii_alphanumeric() { sign } else { '_' }).collect();
    format!("{mind}-{}", String::from_iter(&signs[signs.len().saturating_sub(40)..]))
}

impl Terms {
    fn runs_of(&self, mind: usize) -> usize {
        self.runs.get(mind).copied().unwrap_or(1)
    }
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
                && one.runs[0] < tournament.terms.runs_of(one.mind)
                && one.runs[1] < tournament.terms.runs_of(one.opponent)
                && one.wins.max(one.draws).max(one.losses) <= *episodes
        };
        let whole = (2..=MOST_MINDS).contains(&minds.len())
            && *episodes <= MOST_EPISODES
            && tournament.terms.runs.iter().all(|runs| (1..=MOST_RUNS).contains(runs))
            && tournament.matches.iter().all(sound);
        let is_complete = |records: Vec<Vec<[u64; 3]>>| {
            stats::pairs(minds.len()).all(|[one, other]| records[one][other].iter().sum::<u64>() == *episodes)
        };
        if whole && is_complete(tournament.records(|_| true)) {
            return Ok(tournament);
        }
        Err(Error::input(format!(
            "{}: it has been altered, and no longer holds a whole round robin",
            path.display()
        )))
    }
}
