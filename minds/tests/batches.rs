//! Combatants that share a network are scored together, and choose exactly as they would one at a time.

use hexgym_env::gym::play;
use hexgym_env::{Action, Game, InstructionSet, Mind, Rng, Seed, View, games};
use hexgym_minds::{AnyMind, Blueprint, Network, bind_all};

/// Hides that a mind can choose for a batch.
struct Alone(AnyMind);

impl Mind for Alone {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.0.act(view, rng)
    }
}

#[test]
fn a_batch_gives_the_episodes_of_single_decisions_with_any_instructions() {
    let mut rng = Seed::new(0).rng();
    for (name, hidden, draw, episodes) in [
        ("party-4v4", &[70, 9][..], true, 2),
        ("party-4v4", &[], false, 2),
        ("duel:soldier,brute", &[8], true, 100),
        ("duel:soldier,brute", &[], false, 100),
    ] {
        let game = games::load(name).unwrap();
        let (spec, agents): (_, Vec<_>) = (game.spec(), (0..game.spec().agents.len()).collect());
        let senses: Vec<usize> =
            (0..if name.starts_with("duel") { 6 } else { spec.roles[0].senses.len() }).collect();
        let network = Network::new(spec, &agents, &senses, hidden, Seed::new(1)).unwrap().drawing(draw);
        let weights: Vec<f64> = network.parameters().iter().map(|_| rng.unit() - 0.5).collect();
        let network = network.with_parameters(&weights).unwrap();
        let bind = || bind_all(&*network, spec, agents.iter().copied()).unwrap();
        let mut alone: Vec<Alone> = bind().into_iter().map(Alone).collect();
        let expected = play(&game, &mut alone, 0, Seed::new(2), 0..episodes);
        for set in InstructionSet::available() {
            set.force(|| {
                let mut minds = bind();
                assert!(
                    minds[0].shared_policy().is_some()
                        && minds[0].shared_policy() == minds[1].shared_policy()
                );
                assert_eq!(
                    play(&game, &mut minds, 0, Seed::new(2), 0..episodes),
                    expected,
                    "{name} on {}",
                    set.name()
                );
            });
        }
    }
}
