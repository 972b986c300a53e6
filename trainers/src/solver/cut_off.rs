//! Plays a solution in the real game to measure the effect of the cut-off, which the solver's model ignores.

use super::model::Model;
use super::scc::Order;
use super::{SolveError, Solver};
use hexgym_env::gym::{Episode, Tally};
use hexgym_env::{Game, Mask, Mind, Seed};
use hexgym_minds::AnyMind;
use rustc_hash::FxHashMap;

/// Plays `episodes` episodes, and tallies them. A side with no mind samples from `strategies`, which are laid out as
/// in [`Settled`](super::values::Settled).
pub(super) fn play(
    solver: &Solver,
    minds: [Option<&AnyMind>; 2],
    model: &Model,
    order: &Order,
    strategies: &[f32],
    episodes: u64,
) -> Result<Tally, SolveError> {
    let (game, mut tally) = (solver.game, Tally::default());
    if episodes == 0 {
        return Ok(tally);
    }
    let starts: FxHashMap<_, _> = order.strategy_offsets(model).collect();
    let (mut episode, mut minds) = (Episode::new(game), minds.map(Option::<&AnyMind>::cloned));
    for number in 0..episodes {
        let mut earned = 0.0;
        episode.start(game, Seed::new(0).named("cut-off").child(number));
        while episode.running() {
            episode.choose_all(game, |agent, position, rng| match &mut minds[agent] {
                Some(mind) => mind.act(&game.view(&position.state, agent), rng),
                None => {
                    let (legal, mut weights) = (game.legal(&position.state, agent), [0.0; Mask::CAPACITY]);
                    let start = game.key(&position.state).and_then(|key| starts.get(&key));
                    let strategy = start.map_or(&[][..], |start| &strategies[start[agent] as usize..]);
                    legal.iter().zip(strategy).for_each(|(action, &chance)| weights[action] = chance);
                    legal.draw(&weights, rng)
                }
            });
            episode.step(game, &mut ());
            earned += game.rewards(episode.state()).get(solver.side).map_or(0.0, |&reward| f64::from(reward));
        }
        tally.count(game, episode.position(), solver.side, earned);
        solver.report(true, model.states(), model.states())?;
    }
    Ok(tally)
}
