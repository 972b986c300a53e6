//! `hexgym solve`.

use super::bodies::BodyChanges;
use super::text::{columns, count};
use super::{Context, progress, thread_count, thread_pool};
use crate::curves::rounded;
use crate::error::{Error, Result};
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game};
use hexgym_minds::AnyMind;
use hexgym_trainers::{Solution, Solver, Solving};
use serde_json::json;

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
    /// The first side's mind [default: the best play]
    #[arg(long)]
    mind: Option<String>,
    /// The second side's mind [default: the best play]
    #[arg(long, value_name = "MIND")]
    against: Option<String>,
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
        let (_, game) = self.bodies.load_game(context.registry, &self.game, &Folder::default())?;
        if self.against.is_some() && game.spec().factions.len() == 1 {
            return Err(Error::input(format!("{} has one side, so it takes no --against", self.game)));
        }
        let (solution, best) = thread_pool(self.threads)?.install(|| self.solve(context, &game))?;

        let mut json = json!({"game": game.spec().name, "mind": self.mind, "against": self.against, "states": solution.states});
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
        context
            .print(&json, &format!("{sides} in {}, for the first side\n{}", game.spec().name, columns(rows)))
    }

    /// The solution and, for a mind alone, the game's own value.
    fn solve(&self, context: &Context, game: &AnyGame) -> Result<(Solution, Option<f64>)> {
        let solver = Solver::new(game).map_err(|error| Error::input(error.to_string()))?;
        let load = |name: &String, faction| -> Result<AnyMind> {
            let minds = &context.registry.minds;
            let blueprint = minds.load(name, &Folder::default(), Some(game))?;
            let mut cast = minds.cast(&*blueprint, game, faction).map_err(|error| error.about(name))?;
            crate::misfit::missing(name, &*blueprint, game, faction).inspect(|warning| context.warn(warning));
            Ok(cast.remove(0))
        };
        let mind = self.mind.as_ref().map(|name| load(name, 0)).transpose()?;
        let against = self.against.as_ref().map(|name| load(name, 1)).transpose()?;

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
        let solver = solver.max_states(self.max_states as usize).watch(&keep_going);
        let solve =
            |minds| solver.solve(minds).map_err(|error| Error::unsolved(error, "--max-states", &stop));
        let best = (mind.is_some() && against.is_none()).then(|| solve([None; 2])).transpose()?;
        Ok((solve([mind.as_ref(), against.as_ref()])?, best.map(|best| best.value)))
    }
}
