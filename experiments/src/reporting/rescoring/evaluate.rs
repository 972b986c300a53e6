//! Evaluates every run of some methods against fixed opponents.

use super::{Rescored, Scored};
use crate::base::{Error, Result, Session, count, each, misfit};
use crate::comparing::{Method, holds_runs};
use crate::figures::{PageFolder, Section};
use crate::running::MatchSettings;
use crate::watching::{Keeper, Seating};
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::Side;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Scores every run in the folders of experiments or sweeps, and ranks their methods, as `hexgym eval` does when it is
/// given such a folder or `--against`.
///
/// With opponents in `against`, each of `settings.minds` is a folder or a mind, and meets each opponent in the seat that
/// it was trained for. With none, `settings.minds` has one name for each faction, and one of them is the folder.
/// `out` is a folder for the page. The section has the tables `ranking`, `opponents`, `intervals` and `runs`.
pub fn evaluate_methods(
    session: &Session,
    settings: &MatchSettings,
    against: &[String],
    out: Option<&Path>,
) -> Result<Section> {
    session.run(|session| {
        let (game_files, game) = settings.load_game(session, &Folder::default())?;
        let plan = Plan::new(session, settings, against, &game)?;
        let methods = Method::all(session, plan.subjects, &settings.game)?;
        let runs: Vec<&str> = methods.iter().flat_map(|method| &method.runs).map(|run| run.mind.as_str()).collect();
        // Every mind is seated once before any plays, so that a misfit is found before hours of work.
        let warnings = Mutex::new(BTreeSet::new());
        each(runs.len(), &session.stop, |run| {
            for (_, sides) in plan.seatings(runs[run])?.concat() {
                session.registry.minds.lineup(&game, &sides)?;
                warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(misfit::of_sides(&sides, &game)?);
            }
            session.stop.check()
        })?;
        session.warn(warnings.into_inner().unwrap_or_else(PoisonError::into_inner));
        let (page, keeper) = (out.map(|out| PageFolder::claim(out, "eval")).transpose()?, settings.keeper(game_files)?);

        session.begin("playing", settings.episodes.saturating_mul((runs.len() * plan.opponents.len()) as u64));
        let mut scored = each(runs.len(), &session.stop, |run| plan.score(run, runs[run], keeper.as_ref()))?.into_iter();
        let scored = methods.iter().map(|method| scored.by_ref().take(method.runs.len()).collect()).collect();
        let names: Vec<String> = plan.opponents.iter().map(|(name, _)| name.clone()).collect();
        let about = format!("Every mind played the same {} episodes against each opponent, and its score is its mean value over them all.", count(settings.episodes));
        let title = format!("Evaluation in {}", game.spec().name);
        let section = Rescored::new(title, names.join(" and "), &methods, names, scored).section(&about)?;
        page.iter().try_for_each(|page| page.write(std::slice::from_ref(&section)))?;
        Ok(section)
    })
}

/// Whether these arguments of `hexgym eval` are for [`evaluate_methods`], and not for one evaluation.
#[must_use]
pub fn evaluates_methods(
    session: &Session,
    settings: &MatchSettings,
    against: &[String],
    out: Option<&Path>,
) -> bool {
    !against.is_empty() || out.is_some() || settings.minds.iter().any(|name| holds_runs(session, name))
}

/// The faction of the mind that is scored, and every faction's mind.
type Seats = (usize, Vec<Side>);

/// Who is scored, in which seat, and against whom.
struct Plan<'a> {
    session: &'a Session,
    settings: &'a MatchSettings,
    game: &'a AnyGame,
    subjects: &'a [String],
    /// The seat of the minds that are scored, unless each takes the one that it was trained for.
    seat: Option<usize>,
    /// Each opponent's name, and its mind for each other faction.
    opponents: Vec<(String, Vec<Side>)>,
}

impl<'a> Plan<'a> {
    fn new(
        session: &'a Session,
        settings: &'a MatchSettings,
        against: &[String],
        game: &'a AnyGame,
    ) -> Result<Self> {
        let (names, factions) = (&settings.minds[..], &game.spec().factions);
        let mut plan = Self { session, settings, game, subjects: names, seat: None, opponents: Vec::new() };
        if against.is_empty() {
            if names.len() != factions.len() {
                return Err(Error::input(format!(
                    "{} takes {} minds, one for each of {}, not {}; or name the opponents with --against",
                    game.spec().name,
                    factions.len(),
                    factions.join(", "),
                    names.len()
                )));
            }
            let seat = names.iter().position(|name| holds_runs(session, name)).unwrap_or(0);
            let others = [&names[..seat], &names[seat + 1..]].concat();
            let sides = others.iter().map(|name| plan.load_opponent(name)).collect::<Result<_>>()?;
            (plan.subjects, plan.seat) = (&names[seat..=seat], Some(seat));
            plan.opponents.push((others.join(" and "), sides));
        } else if factions.len() == 1 {
            return Err(Error::input(format!("{} has one side, so it takes no opponent", game.spec().name)));
        } else if names.is_empty() {
            return Err(Error::input("name at least one folder or mind to score"));
        }
        for (index, name) in against.iter().enumerate() {
            if against[..index].contains(name) {
                return Err(Error::input(format!("`{name}` is named twice")));
            }
            plan.opponents.push((name.clone(), vec![plan.load_opponent(name)?; factions.len() - 1]));
        }
        Ok(plan)
    }

    fn load(&self, name: &str) -> Result<Side> {
        Ok((name.to_owned(), self.session.registry.minds.load(name, &Folder::default(), Some(self.game))?))
    }

    fn load_opponent(&self, name: &str) -> Result<Side> {
        if holds_runs(self.session, name) {
            return Err(Error::input(format!(
                "{name} holds many runs, so it cannot be an opponent here; `hexgym tournament` plays methods against each other"
            )));
        }
        self.load(name)
    }

    /// For each opponent, the seats that the mind takes against it.
    fn seatings(&self, mind: &str) -> Result<Vec<Vec<Seats>>> {
        let (own, factions) = (self.load(mind)?, self.game.spec().factions.len());
        let seat = self.seat.unwrap_or_else(|| misfit::usual_seat(&own, self.game));
        let against = |(_, others): &(String, Vec<Side>)| {
            let turned = |turn: usize| {
                let mut sides = others.clone();
                sides.insert(seat, own.clone());
                sides.rotate_right(turn);
                ((seat + turn) % factions, sides)
            };
            (0..if self.settings.swap { factions } else { 1 }).map(turned).collect()
        };
        Ok(self.opponents.iter().map(against).collect())
    }

    fn score(&self, run: usize, mind: &str, keeper: Option<&Keeper>) -> Result<Scored> {
        let (Self { session, settings, game, .. }, mut tallies) = (self, Vec::new());
        for (opponent, turns) in self.seatings(mind)?.iter().enumerate() {
            let boundary = |turn: usize| settings.episodes * turn as u64 / turns.len() as u64;
            let play = |(turn, (faction, sides)): (usize, &Seats)| {
                let seating = Seating {
                    game,
                    lineup: session.registry.minds.lineup(game, sides)?,
                    names: sides.iter().map(|(name, _)| name.clone()).collect(),
                    faction: *faction,
                    first: Some(*faction),
                    prefix: format!("run-{run}-opponent-{opponent}-"),
                    seed: Seed::new(settings.seed),
                    episodes: boundary(turn)..boundary(turn + 1),
                };
                seating.play(session, keeper)
            };
            tallies.push(turns.iter().enumerate().map(play).sum::<Result<Tally>>()?);
        }
        let (total, values) =
            (tallies.iter().copied().sum::<Tally>(), tallies.iter().map(Tally::value).collect());
        Ok(Scored { results: [total.wins, total.draws, total.losses], value: total.value(), values })
    }
}
