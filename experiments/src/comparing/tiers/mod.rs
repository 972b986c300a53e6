//! Weaker tiers of a mind, each of which wins a given share against one opponent.

mod bench;
mod mistakes;

use crate::base::{Error, Result, Session, check_range, misfit, store};
use crate::running::MOST_EPISODES;
use crate::watching::GameFiles;
use bench::{Bench, percent_won};
use hexgym_env::input::Folder;
use hexgym_env::{Game, Seed};
use hexgym_minds::{Blueprint, Tier};
use mistakes::{MOST_LEVEL, Mistakes};
use std::path::PathBuf;

const MOST_TIERS: usize = 20;
const BISECTIONS: u32 = 11;
/// The solver refines a tier until it is within this many points of its aim, or for this many steps.
const EXACT_ENOUGH: f64 = 0.02;
const MOST_REFINEMENTS: usize = 8;

/// What [`tiers`] makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TierSettings {
    /// A game of two sides or more.
    pub game: String,
    /// The mind to weaken.
    pub mind: String,
    /// The mind that stands for the player, and plays every other faction.
    pub against: String,
    /// The percent that each tier is to win, with draws as halves.
    pub wins: Vec<f64>,
    /// The faction that the tiers play. It defaults to the one that suits the mind.
    pub seat: Option<String>,
    /// The episodes of one measurement. It defaults to 40,000 in a game of two agents, and else to 4,000.
    pub episodes: Option<u64>,
    /// The same seed makes the same tiers.
    pub seed: u64,
    /// Changes to bodies, such as `body.brute.hp=31`.
    pub set: Vec<String>,
    /// The folder that gets a folder for each tier, named by its percent.
    pub out: PathBuf,
}

impl TierSettings {
    /// Settings with seed 0.
    pub fn new(game: &str, mind: &str, against: &str, wins: &[f64], out: impl Into<PathBuf>) -> Self {
        let [game, mind, against] = [game, mind, against].map(str::to_owned);
        Self { game, mind, against, wins: wins.to_vec(), out: out.into(), ..Self::default() }
    }
}

/// The tiers that [`tiers`] wrote. It serialises to what `hexgym tiers --json` prints.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Tiers {
    /// The faction that they play.
    pub seat: String,
    /// The percent that the mind itself wins.
    pub own_wins: f64,
    /// The tiers, the weakest first.
    pub tiers: Vec<TierResult>,
}

/// One tier, measured on episodes that had no part in making it.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct TierResult {
    /// The path that names it as a mind.
    pub mind: String,
    /// The percent that was asked for.
    pub asked: f64,
    /// The percent that it wins, with draws as halves.
    pub wins: f64,
    /// Whether that is the solver's figure.
    pub exact: bool,
    /// Roughly the share of its decisions that are mistakes.
    pub mistake_share: f64,
    /// Its commonest mistake, in words.
    pub commonest_mistake: Option<String>,
    /// The share of episodes that were cut off.
    pub cut_off_share: f64,
    /// The mean length of an episode.
    pub mean_ticks: f64,
}

/// Writes weaker tiers of a mind, as `hexgym tiers` does. If any of them cannot be made, none is written.
pub fn tiers(session: &Session, settings: &TierSettings) -> Result<Tiers> {
    session.run(|session| {
        let mut wanted = settings.wins.clone();
        wanted.sort_by(f64::total_cmp);
        wanted.dedup();
        check_range("the number of tiers", wanted.len(), 1..=MOST_TIERS)?;
        wanted.iter().try_for_each(|&wins| check_range("wins", wins, 1.0..=100.0))?;
        let (bench, own) = load(session, settings)?;
        let seat = bench.game.spec().factions[bench.faction].clone();
        let folders: Vec<PathBuf> = wanted.iter().map(|wins| settings.out.join(wins.to_string())).collect();

        session.begin("measuring", 1);
        let (own_wins, _, _) = bench.measure(&own, "own")?;
        if let Some(wins) = wanted.last().filter(|&&wins| wins > own_wins) {
            let (mind, against) = (&settings.mind, &settings.against);
            return Err(Error::input(format!("as `{seat}`, {mind} itself wins {own_wins:.1}% against {against}, so no tier of it can win {wins}%")));
        }
        let mistakes = Mistakes::measure(&bench, &own)?;
        let weakest = percent_won(&bench.play(&own.with(mistakes.at(MOST_LEVEL)), "level", bench.episodes)?);
        if weakest > wanted[0] {
            return Err(Error::input(format!(
                "with all its plausible mistakes it still wins {weakest:.1}%, so no tier can win {}%; ask for more, or name a stronger opponent",
                wanted[0]
            )));
        }

        session.begin("tiers", wanted.len() as u64);
        let (mut files, mut tiers) = (Vec::new(), Vec::new());
        for (&asked, folder) in wanted.iter().zip(&folders) {
            let level = find_level(&bench, &|level| own.with(mistakes.at(level)), asked)?;
            let tier = own.with(mistakes.at(level));
            let ((wins, exact, tally), (mistake_share, commonest_mistake)) = (bench.measure(&tier, "fresh")?, mistakes.summary(level));
            let [cut_off_share, mean_ticks] = [tally.cut_off, tally.ticks].map(|total| total as f64 / tally.episodes() as f64);
            let mind = folder.display().to_string();
            tiers.push(TierResult { mind, asked, wins, exact, mistake_share, commonest_mistake, cut_off_share, mean_ticks });
            files.push((folder.join("mind.json"), tier.file().expect("a tier has a file")));
            session.advance(1);
        }
        files.iter().try_for_each(|(path, _)| store::check_replaceable(path, &Tier::heading()))?;
        files.iter().try_for_each(|(path, file)| store::write(path, file.text()))?;
        Ok(Tiers { seat, own_wins, tiers })
    })
}

fn load<'a>(session: &'a Session, settings: &TierSettings) -> Result<(Bench<'a>, Tier)> {
    let (folder, minds, name) = (Folder::default(), &session.registry.minds, &settings.mind);
    let (_, game) = GameFiles::load(&session.registry, &settings.game, &settings.set, &folder)?;
    session.warn(folder.warnings());
    let (spec, factions) = (game.spec(), &game.spec().factions);
    if factions.len() == 1 {
        return Err(Error::input(format!("{} has one side, so nobody wins against another", spec.name)));
    }
    let [mind, against] = [name, &settings.against]
        .map(|name| minds.load(name, &folder, Some(&game)).map(|mind| (name.clone(), mind)));
    let (mind, against) = (mind?, against?);
    let faction = misfit::seat(settings.seat.as_deref(), &mind, &game)?;
    let mut sides = vec![against; factions.len()];
    sides[faction] = mind.clone();
    minds.lineup(&game, &sides)?;
    session.warn(misfit::of_sides(&sides, &game)?);
    let written = if minds.has_name(name) {
        Some(name.clone())
    } else {
        mind.1.file().map(|file| file.text().to_owned())
    };
    let own = Tier::of(&written.unwrap_or_default(), minds).map_err(|cause| {
        Error::input(format!(
            "a tier holds a whole copy of its mind, and {name} cannot be stored so: {cause}"
        ))
    })?;
    let episodes = settings.episodes.unwrap_or(if spec.agents.len() == 2 { 40_000 } else { 4_000 });
    check_range("episodes", episodes, 100..=MOST_EPISODES)?;
    Ok((Bench { session, game, sides, faction, episodes, seed: Seed::new(settings.seed) }, own))
}

/// The level of mistakes at which the tier wins `asked` percent. Wins fall as the level rises.
fn find_level(bench: &Bench, tier_at: &dyn Fn(f64) -> Tier, asked: f64) -> Result<f64> {
    let [mut low, mut high] = [0.0, MOST_LEVEL];
    for _ in 0..BISECTIONS {
        let level = f64::midpoint(low, high);
        let excess = |episodes| {
            bench.play(&tier_at(level), "level", episodes).map(|tally| percent_won(&tally) - asked)
        };
        // A small sample settles a level that is over three standard errors from the aim.
        let (few, glance) = (bench.episodes / 10, excess(bench.episodes / 10)?);
        let excess =
            if glance.abs() > 150.0 / (few as f64).sqrt() { glance } else { excess(bench.episodes)? };
        *if excess > 0.0 { &mut low } else { &mut high } = level;
    }
    // Sampling has come close, so the secant method needs few exact figures.
    let (mut level, mut known) = (f64::midpoint(low, high), Vec::<(f64, f64)>::new());
    while let Some(wins) =
        (known.len() < MOST_REFINEMENTS).then(|| bench.solve(&tier_at(level))).transpose()?.flatten()
    {
        let (excess, earlier) = (wins - asked, known.last().copied());
        known.push((level, excess));
        let step =
            earlier.map_or(0.01 * excess.signum(), |(other, its)| excess * (level - other) / (its - excess));
        if excess.abs() < EXACT_ENOUGH || !step.is_finite() {
            break;
        }
        level = (level + step).clamp(0.0, MOST_LEVEL);
    }
    Ok(known
        .into_iter()
        .min_by(|one, other| one.1.abs().total_cmp(&other.1.abs()))
        .map_or(level, |(level, _)| level))
}
