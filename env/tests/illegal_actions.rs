//! A mind's illegal action stops the play with a message, whichever engine or environment asked for it.

use hexgym_env::gym::{Env, VecEnv, play};
use hexgym_env::{Action, Game, InstructionSet, Mind, Rng, Seed, View, games};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone)]
struct Cheat;

impl Mind for Cheat {
    fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
        (0..).find(|&action| !view.legal().contains(action)).unwrap()
    }

    fn is_memoryless(&self) -> bool {
        true
    }
}

#[test]
fn an_illegal_action_names_its_agent() {
    for (name, set) in ["duel:soldier,brute", "skirmish-3v3", "matching-pennies"]
        .into_iter()
        .flat_map(|name| [InstructionSet::OFF, InstructionSet::in_use()].map(|set| (name, set)))
    {
        let game = games::load(name).unwrap();
        let agents = &game.spec().agents;
        let seats = || agents.iter().map(|seat| (seat.faction == 0).then_some(Cheat)).collect();
        let ways: [&dyn Fn(); 3] = [
            &|| _ = play(&game, &mut vec![Cheat; agents.len()], 0, Seed::new(0), 0..100),
            &|| _ = Env::new(game.clone(), seats()).unwrap().reset(None),
            &|| _ = VecEnv::new(game.clone(), seats(), 8).unwrap().reset(0),
        ];
        for way in ways {
            let message =
                *catch_unwind(AssertUnwindSafe(|| set.force(way))).unwrap_err().downcast::<String>().unwrap();
            assert!(message.contains(&format!("for {}, and it is not legal", agents[0].name)), "{message}");
        }
    }
}
