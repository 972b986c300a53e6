//! Hot loops allocate nothing.

mod common;

use allocation_counter::measure;
use common::{against, duel, start};
use hexgym_env::gym::{VecEnv, play};
use hexgym_env::{Game, InstructionSet, Random, Seed};
use hexgym_minds::lineup;

#[test]
fn an_episode_allocates_nothing() {
    let game = duel("soldier", "brute");
    let task = against(&game, "random", 1000);
    let trained = common::finish(start("kind = 'q-learning'", &task)).mind().bind(game.spec(), 0).unwrap();
    let mut minds = lineup(&game, &["random", "prefer:slam"]).unwrap();
    for first in [minds[0].clone(), trained] {
        minds[0] = first;
        for set in InstructionSet::available() {
            let mut allocations = |episodes| {
                set.force(|| measure(|| _ = play(&game, &mut minds, 0, Seed::new(0), 0..episodes)))
                    .count_total
            };
            // A table makes room for its lane form on first use, and fewer episodes would not take lanes.
            let [_, storage] = [allocations(10), allocations(10)];
            assert!(storage > 0, "the counter sees the episode's storage");
            assert_eq!(allocations(5000), storage, "{}", set.name());
        }
    }
}

#[test]
fn a_round_of_training_allocates_nothing() {
    let task = against(&duel("soldier", "soldier"), "random", 1_000_000);
    for settings in [
        "kind = 'q-learning'",
        "kind = 'sarsa'\nlambda = 0.9\nlockstep = 8",
        "kind = 'wolf-phc'",
        "kind = 'tersq'",
        "kind = 'minimax-q'",
    ] {
        let mut trainer = start(settings, &task);
        assert_eq!(measure(|| assert_eq!(trainer.round().unwrap().episodes, 1000)).count_total, 0);
    }
}

#[test]
fn a_vector_step_allocates_nothing() {
    let mut env = VecEnv::new(duel("soldier", "soldier"), vec![None, Some(Random)], 8).unwrap();
    let (mut actions, mut rng) = ([0; 8], Seed::new(0).rng());
    let counted = measure(|| {
        env.reset(0).unwrap();
        for _ in 0..500 {
            actions
                .iter_mut()
                .zip(&env.batch().legal)
                .for_each(|(action, legal)| *action = legal.pick(&mut rng));
            env.step(&actions).unwrap();
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_battle_step_allocates_nothing_once_its_paths_are_known() {
    for name in ["skirmish-10v10+influence", "party-4v4", "capture-the-flag", "ecosystem"] {
        let game = hexgym_env::games::load(name).unwrap();
        let seats = game.spec().agents.iter().map(|seat| (seat.role != 0).then_some(Random)).collect();
        let mut env = VecEnv::new(game, seats, 2).unwrap();
        let mut allocations = || {
            let (mut actions, mut rng) = ([0; 2], Seed::new(0).rng());
            env.reset(0).unwrap();
            let counted = measure(|| {
                for _ in 0..4000 {
                    actions
                        .iter_mut()
                        .zip(&env.batch().legal)
                        .for_each(|(action, legal)| *action = legal.pick(&mut rng));
                    env.step(&actions).unwrap();
                }
            });
            counted.count_total
        };
        assert!(allocations() > 0, "the counter sees {name} fill its cache of paths");
        assert_eq!(allocations(), 0, "{name}");
    }
}
