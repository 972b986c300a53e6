//! `hexgym solve`.

use super::bodies::BodyChanges;
use super::{Context, progress, thread_count, thread_pool};
use crate::base::{Error, Result, columns, count, misfit, rounded};
use crate::stats;
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, unknown};
use hexgym_env::{AnyGame, Game};
use hexgym_minds::Side;
use hexgym_trainers::{Solution, Solver, Solving};
use serde_json::json;

/// How many episodes of a solution are played, to see whether the cut-off matters.
const TRIAL_EPISODES: u64 = 10_000;

struct Solved {
    seat: usize,
    solution: Solution,
    /// The results of playing the solution with the game's cut-off in force.
    played: Tally,
    /// The game's equilibrium value, for the exploitability of a `--mind` that has no `--against`.
    game_value: Option<f64>,
}

/// Work out an equilibrium, a best response, or a mind's exact result or exploitability
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym solve duel:soldier,brute
  hexgym solve duel:soldier,soldier --against prefer:slash,rest
  hexgym solve duel:soldier,soldier --mind out/seed-0 --against prefer:slash,rest
  hexgym solve duel:soldier,soldier --mind out/seed-0")]
pub(super) struct Solve {
    /// A duel, a matrix game, soccer or cliff
    game: String,
    /// The mind whose result is wanted [default: the best play]
    #[arg(long)]
    mind: Option<String>,
    /// The other side's mind [default: the best play]
    #[arg(long, value_name = "MIND")]
    against: Option<String>,
    /// The side that --mind plays and results are for [default: the first, unless a stored mind was trained for the second]
    #[arg(long, value_name = "FACTION")]
    seat: Option<String>,
    /// Refuse a game with more states than this; each takes about 500 bytes
    #[arg(long, value_name = "N", default_value_t = Solver::DEFAULT_MAX_STATES as u64,
        value_parser = clap::value_parser!(u64).range(1..=Solver::HIGHEST_MAX_STATES as u64))]
    max_states: u64,
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    #[command(flatten)]
    bodies: BodyChanges,
}

impl Solve {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (_, game) = self.bodies.load_game(context, &self.game, &Folder::default())?;
        if self.against.is_some() && game.spec().factions.len() == 1 {
            return Err(Error::input(format!("{} has one side, so it takes no --against", self.game)));
        }
        let Solved { seat, solution, played, game_value: best } =
            thread_pool(self.threads)?.install(|| self.solve(context, &game))?;

        let (spec, cut_off) = (game.spec(), played.cut_off as f64 / played.episodes().max(1) as f64);
        let mut json = json!({
            "game": spec.name,
            "seat": spec.factions[seat],
            "mind": self.mind,
            "against": self.against,
            "states": solution.states,
            "exact": played.cut_off == 0,
            "cut_off_share": cut_off,
        });
        let mut rows = vec![["states".to_owned(), count(solution.states as u64)]];
        let figures = [
            ("value", Some(solution.value)),
            ("win", solution.chances.map(|[win, _]| win)),
            ("loss", solution.chances.map(|[_, loss]| loss)),
            ("game_value", best),
            ("exploitability", best.map(|best| (best - solution.value).max(0.0))),
        ];
        for (name, figure) in figures.into_iter().filter_map(|(name, figure)| Some((name, rounded(figure?))))
        {
            json[name] = figure.into();
            rows.push([name.replace('_', " "), format!("{figure:.5}")]);
        }
        let sides = [&self.mind, &self.against].map(|mind| mind.as_deref().unwrap_or("the best play"));
        let sides = sides[..game.spec().factions.len()].join(" against ");
        let mut text =
            format!("{sides} in {}, for the {} side\n{}", spec.name, spec.factions[seat], columns(rows));
        if played.cut_off > 0 {
            let value = stats::value(&played);
            json["value_with_cut_off"] = value.value.into();
            text += &format!(
                "These figures are for a game with no time limit. In this one, {:.2}% of {} episodes were cut off, and the value is {:+.3}{}.",
                100.0 * cut_off,
                count(played.episodes()),
                value.value,
                value.in_brackets(|bound| format!("{bound:+.3}"))
            );
        }
        context.print(&json, &text)
    }

    fn seat(&self, game: &AnyGame, mind: Option<&Side>) -> Result<usize> {
        let factions = &game.spec().factions;
        if let Some(name) = &self.seat {
            return Ok(factions
                .iter()
                .position(|faction| faction == name)
                .ok_or_else(|| unknown("seat", name, factions))?);
        }
        let Some((_, mind)) = mind.filter(|(_, mind)| mind.file().is_some()) else { return Ok(0) };
        Ok(misfit::home(&**mind, game))
    }

    fn solve(&self, context: &Context, game: &AnyGame) -> Result<Solved> {
        let (solver, registry) =
            (Solver::new(game).map_err(|error| Error::input(error.to_string()))?, &context.registry.minds);
        let load = |name: &Option<String>| {
            name.as_ref()
                .map(|name| Result::Ok((name.clone(), registry.load(name, &Folder::default(), Some(game))?)))
                .transpose()
        };
        let sides = [load(&self.mind)?, load(&self.against)?];
        let (seat, mut minds) = (self.seat(game, sides[0].as_ref())?, [None, None]);
        for (side, faction) in sides.iter().zip([seat, 1 - seat]) {
            let Some((name, mind)) = side else { continue };
            minds[faction] = registry.cast(&**mind, game, faction).map_err(|error| error.about(name))?.pop();
            misfit::check_seat(name, &**mind, game, faction)
                .map_err(|error| Error::input(format!("{error}; choose the seats with --seat")))?;
            misfit::warnings(name, &**mind, game, faction).iter().for_each(|warning| context.warn(warning));
        }

        let (stop, bar) = (context.stop()?, progress::bar("solving", 1));
        let keep_going = |Solving { valuing, done, states, .. }| {
            bar.set_length(2 * states as u64);
            bar.set_position((usize::from(valuing) * states + done) as u64);
            bar.set_message(format!(
                "{} {} states",
                if valuing { "valuing" } else { "listing" },
                count(states as u64)
            ));
            !stop.requested()
        };
        let solver = solver.side(seat).max_states(self.max_states as usize).watch(&keep_going);
        let unsolved = |error| stop.unsolved(error, "--max-states");
        let best =
            (self.mind.is_some() && self.against.is_none()).then(|| solver.solve([None; 2])).transpose();
        let episodes = if game.spec().last_tick.is_some() { TRIAL_EPISODES } else { 0 };
        let game_value = best.map_err(unsolved)?.map(|best| best.value);
        let (solution, played) =
            solver.solve_and_play(minds.each_ref().map(Option::as_ref), episodes).map_err(unsolved)?;
        Ok(Solved { seat, solution, played, game_value })
    }
}
