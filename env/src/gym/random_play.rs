//! Random play through the vector environment, which the benchmarks time. The loop is in this crate rather than in the
//! benchmarks, so that it is optimised as a user's own loop would be.

use super::{GymError, VecEnv};
use crate::{AnyGame, Game, Random, Seat, Seed, WithGame};

/// A function that steps every game the given number of times.
type Steps = Box<dyn FnMut(usize) -> Result<(), GymError> + Send>;

/// Starts `games` games. The returned function steps them, with random legal actions for the seats that `caller` picks.
pub fn random_play(
    game: &AnyGame,
    games: usize,
    caller: fn(&Seat) -> bool,
    seed: u64,
) -> Result<Steps, GymError> {
    game.specialise(RandomPlay { games, caller, seed })
}

struct RandomPlay {
    games: usize,
    caller: fn(&Seat) -> bool,
    seed: u64,
}

impl WithGame for RandomPlay {
    type Output = Result<Steps, GymError>;

    fn with<G: Game + Clone>(self, game: &G) -> Self::Output {
        let seats = game.spec().agents.iter().map(|seat| (!(self.caller)(seat)).then_some(Random)).collect();
        let (mut env, mut actions) = (VecEnv::new(game.clone(), seats, self.games)?, vec![0; self.games]);
        let mut rng = Seed::new(self.seed).rng();
        env.reset(self.seed)?;
        Ok(Box::new(move |steps| {
            for _ in 0..steps {
                let legal = env.batch().legal.as_slice().expect("a batch is laid out row by row");
                actions.iter_mut().zip(legal).for_each(|(action, legal)| *action = legal.pick(&mut rng));
                std::hint::black_box(env.step(&actions)?);
            }
            Ok(())
        }))
    }
}
