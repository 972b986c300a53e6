//! Minds and trainers give the same bits in lanes as with the plain engine, on every instruction set here.

mod common;

use common::{against, duel, finish, start, table};
use hexgym_env::Decisions;
use hexgym_env::gym::play;
use hexgym_env::{Action, AnyGame, Game, InstructionSet, Mind, Rng, Seed, View};
use hexgym_minds::{AnyMind, Blueprint, Network, lineup};
use hexgym_trainers::{Player, Task, Trainers, evaluate};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[track_caller]
fn same_on_every_set<T: PartialEq + Send>(what: &str, work: impl Fn() -> T + Sync) {
    // With one thread, every job of a trainer sees the set that is forced.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let on = |set: InstructionSet| pool.install(|| set.force(&work));
    let plain = on(InstructionSet::OFF);
    for set in InstructionSet::available().into_iter().filter(|set| set.name() != "off") {
        assert!(on(set) == plain, "{what} on {}", set.name());
    }
}

fn plays_alike(what: &str, game: &AnyGame, minds: &[AnyMind]) {
    assert!(minds.iter().all(Mind::is_memoryless), "{what}");
    for episodes in [7, 300] {
        same_on_every_set(what, || play(game, &mut minds.to_vec(), 0, Seed::new(4), 0..episodes));
    }
}

#[test]
fn minds_by_name_play_alike() {
    let game = duel("soldier", "brute");
    for names in [["random", "prefer:cleave,rest"], ["prefer:smash", "prefer:slam"], ["veteran", "random"]] {
        plays_alike(names[0], &game, &lineup(&game, &names).unwrap());
    }
    let game = duel("soldier", "soldier");
    plays_alike("ppo-duel", &game, &lineup(&game, &["ppo-duel"; 2]).unwrap());
}

#[test]
fn networks_of_every_shape_play_alike() {
    for game in [duel("soldier", "soldier"), duel("duellist", "brute")] {
        let spec = game.spec();
        let shapes: [&[usize]; 5] = [&[], &[3], &[16], &[70, 5], &[64, 64]];
        for (case, hidden) in shapes.into_iter().cycle().take(20).enumerate() {
            let senses: &[usize] = [&[0, 1, 2, 3, 4, 5][..], &[4, 2], &[5, 0, 3], &[0, 6, 11]][case / 5];
            let network =
                Network::new(spec, &[case % 2], senses, hidden, Seed::new(0)).unwrap().drawing(case % 7 == 6);
            // Weights of a few sizes make ties, which take a draw to break.
            let mut rng = Seed::new(case as u64).rng();
            let weight = |_| if case % 3 == 0 { rng.below(3) as f64 - 1.0 } else { rng.unit() - 0.5 };
            let weights: Vec<f64> = network.parameters().iter().map(weight).collect();
            let mut minds = lineup(&game, &["random"; 2]).unwrap();
            minds[case % 2] = network.with_parameters(&weights).unwrap().bind(spec, case % 2).unwrap();
            plays_alike(&format!("network {case}"), &game, &minds);
        }
    }
}

#[test]
fn linear_networks_over_any_of_the_first_senses_play_alike() {
    for game in [duel("soldier", "soldier"), duel("brute", "brute")] {
        for subset in 1..1 << hexgym_env::simd::SenseColumns::SENSES {
            let senses: Vec<usize> = (0..hexgym_env::simd::SenseColumns::SENSES)
                .filter(|sense| subset >> sense & 1 == 1)
                .collect();
            let network = Network::new(game.spec(), &[0], &senses, &[], Seed::new(0)).unwrap();
            let mut rng = Seed::new(subset).rng();
            let weight = |_| if subset % 3 == 0 { rng.below(3) as f64 - 1.0 } else { rng.unit() - 0.5 };
            let weights: Vec<f64> = network.parameters().iter().map(weight).collect();
            let mind = network.with_parameters(&weights).unwrap().bind(game.spec(), 0).unwrap();
            plays_alike(&format!("senses {senses:?}"), &game, &[mind.clone(), mind]);
        }
    }
}

#[test]
fn tables_learn_and_then_play_alike() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 1500);
    for settings in [
        "kind = 'q-learning'\nlockstep = 64",
        "kind = 'q-learning'\nlockstep = 150\nalpha = 0.3\nepsilon = 0.2\nshaping = 0",
        "kind = 'q-learning'\nlockstep = 9\nlambda = 0.8",
        "kind = 'q-learning'\nlockstep = 9\nepsilon = { schedule = 'visits' }",
        "kind = 'q-learning'\nlockstep = 9\nalpha = { schedule = 'inverse', b = 500 }",
        "kind = 'q-learning'\nlockstep = 33\nstate = { 'foe.hp' = 'exact', 'foe.action' = 'exact' }",
        "kind = 'q-learning'\nlockstep = 33\nstate = { hp_percent = 4, 'foe.guarding' = 'exact' }",
        "kind = 'sarsa'\nlockstep = 40\nlambda = 0.5",
        "kind = 'wolf-phc'\nlockstep = 40",
        "kind = 'tersq'\nlockstep = 40",
    ] {
        same_on_every_set(settings, || finish(start(settings, &task)).save());
        plays_alike(
            settings,
            &task.game,
            &task.lineup(&task.seatings[0], &*finish(start(settings, &task)).mind()).unwrap(),
        );
    }
}

#[test]
fn tables_learn_alike_in_any_seating_and_at_cut_offs() {
    for game in [duel("soldier", "brute"), duel("tortoise", "tortoise")] {
        let fixed =
            |name: &str, agent: usize| Player::Fixed(lineup(&game, &[name; 2]).unwrap().remove(agent));
        let seatings = [
            vec![vec![Player::Learner, Player::Learner]],
            vec![vec![Player::Learner, Player::Rival]],
            vec![
                vec![fixed("random", 0), Player::Learner],
                vec![fixed("prefer:rest", 0), Player::Learner],
                vec![Player::Learner, Player::Learner],
            ],
        ];
        for (case, seatings) in seatings.into_iter().enumerate() {
            let task = Task::new(game.clone(), case / 2, seatings, 150);
            same_on_every_set(&format!("seating {case} in {game:?}"), || {
                let (own, rival) = (table("kind = 'q-learning'\nlockstep = 70"), table("kind = 'sarsa'"));
                let recipe = Trainers::default().read(&own, (case == 1).then_some(&rival), &task).unwrap();
                let mut trainer = recipe.start(Seed::new(1));
                let rewards: Vec<f64> = (0..3).map(|_| trainer.round().unwrap().reward).collect();
                (rewards, trainer.save())
            });
        }
    }
    let game = duel("tortoise", "tortoise");
    let tally = play(&game, &mut lineup(&game, &["random"; 2]).unwrap(), 0, Seed::new(0), 0..100);
    assert!((10..90).contains(&tally.cut_off), "{tally:?}");
}

#[test]
fn searches_find_the_same_minds() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 4000);
    for settings in [
        "kind = 'cma-es'",
        "kind = 'genetic'\ngenome = 'rules'",
        "kind = 'genetic'\ngenome = 'tree'",
        "kind = 'weresarsa'\nlockstep = 8",
    ] {
        same_on_every_set(settings, || finish(start(settings, &task)).save());
    }
}

/// Plays at random, and counts how often it is asked alone and in lanes.
#[derive(Clone, Default)]
struct Spy(Arc<[AtomicU64; 2]>);

impl Mind for Spy {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.0[0].fetch_add(1, Relaxed);
        view.legal().pick(rng)
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        self.0[1].fetch_add(1, Relaxed);
        decisions.pick(None);
    }
}

#[test]
fn evaluation_and_trainers_take_the_engine_that_is_chosen() {
    let (game, spy) = (duel("soldier", "soldier"), Spy::default());
    let seating = vec![Player::Learner, Player::Fixed(AnyMind::new(spy.clone()))];
    let (task, minds) =
        (Task::new(game.clone(), 0, vec![seating], 1_000_000), vec![AnyMind::new(spy.clone()); 2]);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for set in InstructionSet::available() {
        for kind in ["", "q-learning", "sarsa", "wolf-phc", "tersq", "weresarsa", "genetic", "cma-es"] {
            pool.install(|| {
                set.force(|| match kind {
                    "" => _ = evaluate(&game, &minds, 0, Seed::new(0), 0..100, &|_| true),
                    _ => _ = start(&format!("kind = '{kind}'"), &task).round().unwrap(),
                })
            });
            let asked = [0, 1].map(|way| spy.0[way].swap(0, Relaxed) > 0);
            assert_eq!(asked, [set.name() == "off", set.name() != "off"], "{kind} on {}", set.name());
        }
    }
}
