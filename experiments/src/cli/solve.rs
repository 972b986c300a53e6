//! `hexgym solve`.

use super::Context;
use super::options::{BodyChanges, Threads};
use crate::base::{Result, columns, count};
use crate::{SolveResult, SolveSettings, solve, stats};
use hexgym_trainers::Solver;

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
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    bodies: BodyChanges,
}

impl Solve {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { game, mind, against, seat, bodies: BodyChanges { set }, .. } = self;
        let max_states = Some(self.max_states as usize);
        let settings = SolveSettings { game, mind, against, seat, max_states, set };
        let result = solve(&context.stoppable(self.threads.count)?, &settings)?;
        context.print(&serde_json::json!(result), &summary(&result))
    }
}

fn summary(result: &SolveResult) -> String {
    let mut rows = vec![["states".to_owned(), count(result.states as u64)]];
    let names = ["value", "win", "loss", "game value", "exploitability"];
    let figures = [Some(result.value), result.win, result.loss, result.game_value, result.exploitability];
    for (name, figure) in names.into_iter().zip(figures) {
        rows.extend(figure.map(|figure| [name.to_owned(), format!("{figure:.5}")]));
    }
    let sides = [&result.mind, &result.against].map(|mind| mind.as_deref().unwrap_or("the best play"));
    let sides = sides[..result.sides].join(" against ");
    let mut text = format!("{sides} in {}, for the {} side\n{}", result.game, result.seat, columns(rows));
    if !result.exact {
        let value = stats::value(&result.trial);
        text += &format!(
            "These figures are for a game with no time limit. In this one, {:.2}% of {} episodes were cut off, and the value is {:+.3}{}.",
            100.0 * result.cut_off_share,
            count(result.trial.episodes()),
            value.value,
            value.in_brackets(|bound| format!("{bound:+.3}"))
        );
    }
    text
}
