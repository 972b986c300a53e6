//! The environments, and the ledger behind them.

mod common;

use common::body;
use hexgym_env::games::{self, Duel};
use hexgym_env::gym::{Env, GymError, MultiEnv, VecEnv, play};
use hexgym_env::{Action, Game, Mind, Random, Rng, Seed, Status, View};

/// Always takes its first legal action.
#[derive(Clone)]
struct First;

impl Mind for First {
    fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
        view.legal().iter().next().unwrap()
    }
}

/// The first side kills at tick 6, with blows at 3 and 6. The second declares once, at tick 0.
fn slow_kill() -> Duel {
    let killer = body("", &["name='hit', kind='attack', ticks=3, hit=100, power=10"]);
    Duel::new(killer, body("", &["name='hit', kind='guard', ticks=50"]))
}

#[test]
fn rewards_are_discounted_by_ticks_and_the_dead_get_the_result() {
    let mut env = MultiEnv::new(slow_kill()).with_rewards(0.5, 0.0);
    let closed = |env: &MultiEnv<Duel>| -> Vec<_> {
        env.transitions()
            .iter()
            .map(|(agent, closed)| (*agent, closed.reward, closed.ticks, closed.discount))
            .collect()
    };
    env.reset(Some(0));
    assert_eq!(env.step(&[0, 0]), Ok(Status::Running));
    assert_eq!(closed(&env), [(0, 0.0, 3, 0.125)]);
    assert_eq!(env.step(&[0]), Ok(Status::Ended));
    assert_eq!(closed(&env), [(0, 0.125, 3, 0.0), (1, -1.0 / 64.0, 6, 0.0)]);
}

#[test]
fn shaping_pays_for_damage_but_leaves_every_return_as_it_was() {
    let mut env = Env::new(slow_kill(), vec![None, Some(First)]).unwrap().with_rewards(1.0, 2.0);
    env.reset(Some(0));
    assert_eq!([env.step(0).unwrap().reward, env.step(0).unwrap().reward], [1.0, 0.0]);

    let healer = || {
        body(
            "",
            &[
                "name='hit', kind='attack', ticks=2, hit=70, power=6",
                "name='mend', kind='heal', ticks=1, restores=3",
            ],
        )
    };
    let game = Duel::new(healer(), healer());
    let total = |seed, shaping| {
        let mut env = Env::new(game.clone(), vec![None, Some(Random)]).unwrap().with_rewards(0.97, shaping);
        let (mut step, mut rng, mut sum, mut weight) =
            (env.reset(Some(seed)), Seed::new(seed).rng(), 0.0, 1.0);
        while !step.done() {
            step = env.step(env.mask().pick(&mut rng)).unwrap();
            (sum, weight) = (sum + weight * step.reward, weight * step.discount);
        }
        sum
    };
    for seed in 0..200 {
        assert!((total(seed, 0.0) - total(seed, 3.0)).abs() < 1e-4);
    }
}

#[test]
fn a_cut_off_is_truncated_and_keeps_its_discount() {
    let staller = || body("", &["name='stall', kind='guard', ticks=1500"]);
    let mut env = Env::new(Duel::new(staller(), staller()), vec![None, Some(First)]).unwrap();
    env.reset(Some(0));
    assert!(!env.step(0).unwrap().done());
    let last = env.step(0).unwrap();
    assert_eq!((last.terminated, last.truncated, last.ticks, last.discount), (false, true, 500, 1.0));
}

#[test]
fn a_learner_can_pause_whatever_is_legal() {
    for name in ["duel:soldier,brute", "skirmish-3v3", "party-4v4"] {
        let game = games::load(name).unwrap();
        let seats = (0..game.spec().agents.len()).map(|agent| (agent > 0).then_some(Random)).collect();
        let (mut env, mut rng) = (Env::new(game, seats).unwrap(), Seed::new(0).rng());
        let (pause, mut ruled_out) = (env.role().pause.unwrap(), 0);
        env.reset(Some(0));
        for _ in 0..5_000 {
            let legal = env.mask();
            if !legal.iter().any(|action| action == pause) {
                ruled_out += 1;
                assert!(env.clone().pause().is_ok(), "{name}");
            }
            if env.step(legal.pick(&mut rng)).unwrap().done() {
                env.reset(None);
            }
        }
        assert!(ruled_out > 0, "{name}");
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    let game = games::load("duel:soldier,brute").unwrap();
    let cleave = game.spec().roles[0].action("cleave").unwrap();
    assert_eq!(Env::new(game.clone(), vec![Some(Random); 2]).err(), Some(GymError::Seats));
    assert!(matches!(Env::<_, Random>::new(game.clone(), vec![None]), Err(GymError::Count { .. })));
    let mut env = Env::new(game.clone(), vec![None, Some(Random)]).unwrap();
    assert_eq!(env.step(0), Err(GymError::NotRunning));
    env.reset(Some(1));
    let mut untouched = env.clone();
    for action in [cleave, 64, usize::MAX] {
        assert_eq!(env.step(action), Err(GymError::Illegal { agent: 0, action }));
    }
    assert!(env.observe(&mut [0.0; 3]).is_err());
    assert_eq!(env.step(1), untouched.step(1));

    let mut vector = VecEnv::new(game, vec![None, Some(Random)], 2).unwrap();
    assert_eq!(vector.step(&[0, 0]).err(), Some(GymError::NotRunning));
    let before = vector.reset(0).unwrap().observations.clone();
    assert!(vector.step(&[0, cleave]).is_err() && vector.step(&[0]).is_err());
    assert_eq!(vector.batch().observations, before);
}

#[test]
fn the_vector_environment_is_the_single_one_step_for_step() {
    let staller = || {
        body(
            "",
            &["name='stall', kind='guard', ticks=900", "name='hit', kind='attack', ticks=9, hit=50, power=9"],
        )
    };
    let (game, seats) = (Duel::new(staller(), staller()), vec![Some(Random), None]);
    let mut vector = VecEnv::new(game.clone(), seats.clone(), 3).unwrap().with_rewards(0.999, 1.0);
    let mut singles = vec![Env::new(game, seats).unwrap().with_rewards(0.999, 1.0); 3];
    vector.reset(40).unwrap();
    singles.iter_mut().zip(40..).for_each(|(env, seed)| _ = env.reset(Some(seed)));
    let (mut rng, mut seen, mut ends) =
        (Seed::new(0).rng(), vec![0.0; vector.role().observation_size()], [0, 0]);
    for _ in 0..500 {
        let actions: Vec<Action> = singles.iter().map(|env| env.mask().pick(&mut rng)).collect();
        let batch = vector.step(&actions).unwrap();
        for (index, env) in singles.iter_mut().enumerate() {
            let step = env.step(actions[index]).unwrap();
            assert_eq!(
                (batch.rewards[index], batch.ticks[index], batch.discounts[index]),
                (step.reward, step.ticks, step.discount)
            );
            assert_eq!((batch.terminated[index], batch.truncated[index]), (step.terminated, step.truncated));
            if step.done() {
                env.observe(&mut seen).unwrap();
                assert!(step.terminated || batch.final_observations.row(index).to_vec() == seen);
                ends[usize::from(step.truncated)] += 1;
                env.reset(None);
            }
            env.observe(&mut seen).unwrap();
            assert_eq!(batch.observations.row(index).to_vec(), seen);
            assert!(
                batch
                    .masks
                    .row(index)
                    .iter()
                    .enumerate()
                    .all(|(action, &flag)| flag == env.mask().contains(action))
            );
        }
    }
    assert!(ends[0] > 0 && ends[1] > 0, "both kinds of end were met: {ends:?}");
}

#[test]
fn every_view_plays_the_same_episodes_from_one_seed() {
    let game = games::load("duel:duellist,brute").unwrap();
    let tally = play(&game, &mut [First, First], 0, Seed::new(9), 0..50);
    let (mut multi, mut single) =
        (MultiEnv::new(game.clone()), Env::<_, First>::new(game, vec![None, None]).unwrap());
    let (mut multi_ticks, mut single_ticks) = (0, 0);
    for seed in std::iter::once(Some(9)).chain([None; 49]) {
        let mut status = multi.reset(seed);
        while status == Status::Running {
            let actions: Vec<_> =
                multi.due().iter().map(|&agent| multi.mask(agent).iter().next().unwrap()).collect();
            status = multi.step(&actions).unwrap();
        }
        multi_ticks += multi.clock();
        let mut step = single.reset(seed);
        while !step.done() {
            step = single.step(single.mask().iter().next().unwrap()).unwrap();
            single_ticks += step.ticks;
        }
    }
    assert_eq!([multi_ticks, single_ticks], [tally.ticks; 2]);
}

/// Stored results rely on this. It may change only together with the duel's version.
#[test]
fn the_duel_keeps_its_signature() {
    let game = games::load("duel:soldier,brute").unwrap();
    let tally = play(&game, &mut [Random, Random], 0, Seed::new(0), 0..10_000);
    assert_eq!((game.spec().version, tally.wins, tally.decisions, tally.ticks), (1, 2148, 374_008, 615_803));
}
