//! The lane engine plays the very duels that the plain engine does, on every instruction set here.

mod common;

use hexgym_env::combat::Body;
use hexgym_env::games::{self, Duel};
use hexgym_env::gym::{Episode, GameBlock, Position, VecEnv, play};
use hexgym_env::lockstep::{Cast, LaneDecisions, Lockstep};
use hexgym_env::{Action, Agent, Decisions, Game, InstructionSet, Random, Rng, Seed, Status, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;

fn lane_sets() -> impl Iterator<Item = InstructionSet> {
    InstructionSet::available().into_iter().filter(|set| set.name() != "off")
}

/// Plays at random, and writes down every sense, mask and choice of each episode, and how it ends.
#[derive(Default)]
struct Witness {
    index_in: BTreeMap<usize, u64>,
    episodes: BTreeMap<u64, Vec<f32>>,
    lane_calls: usize,
}

impl Witness {
    fn note(&mut self, slot: usize, numbers: impl IntoIterator<Item = f32>) {
        self.episodes.entry(self.index_in[&slot]).or_default().extend(numbers);
    }

    fn note_choice(&mut self, slot: usize, agent: Agent, view: &dyn View, action: Action) {
        self.note(slot, (0..15).map(|sense| view.sense(sense)));
        self.note(slot, [agent as f32, view.legal().bits() as f32, action as f32]);
    }

    fn of(game: &Duel, set: InstructionSet, slots: usize, episodes: u64) -> Self {
        let mut witness = Self::default();
        set.force(|| Lockstep::new(game, slots, true)).play(
            game,
            &mut witness,
            Seed::new(8),
            5..5 + episodes,
        );
        witness
    }
}

impl<G: Game> Cast<G> for Witness {
    fn begin(&mut self, _game: &G, slot: usize, index: u64, _rng: &mut Rng) {
        self.index_in.insert(slot, index);
    }

    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action {
        let action = game.legal(&at.state, agent).pick(rng);
        self.note_choice(slot, agent, &game.view(&at.state, agent), action);
        action
    }

    fn act_in_lanes(&mut self, first: usize, agent: Agent, decisions: &mut LaneDecisions) {
        self.lane_calls += 1;
        decisions.pick(None);
        let columns = decisions.columns().unwrap().senses;
        decisions.look(&mut |lane, view| {
            self.note_choice(first + lane, agent, view, decisions.chosen(lane));
            let mut values = [0.0; 6];
            view.senses(&[0, 1, 2, 3, 4, 5], &mut values);
            assert_eq!(columns.map(|column| f32::from(column[lane])), values);
        });
    }

    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>) {
        self.note(slot, game.rewards(&at.state).iter().copied());
    }

    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        let Position { state, status, clock, .. } = episode.position();
        self.note(
            slot,
            [
                *clock as f32,
                game.health(state, 0),
                game.health(state, 1),
                f32::from(*status == Status::CutOff),
            ],
        );
        // A learner bootstraps from these.
        if *status == Status::CutOff {
            self.note(slot, (0..30).map(|place| game.sense(state, place / 15, place % 15)));
        }
    }
}

/// Whether the duel went into lanes.
fn same_in_lanes(game: &Duel, slots: usize, episodes: u64) -> bool {
    let plain = Witness::of(game, InstructionSet::OFF, 1, episodes);
    assert!(plain.episodes.len() as u64 == episodes && plain.lane_calls == 0);
    assert!(Witness::of(game, InstructionSet::OFF, slots, episodes).episodes == plain.episodes);
    let went_into_lanes = |set: InstructionSet| {
        let witness = Witness::of(game, set, slots, episodes);
        for (index, expected) in &plain.episodes {
            assert!(witness.episodes[index] == *expected, "episode {index} on {}", set.name());
        }
        witness.lane_calls > 0
    };
    lane_sets().map(went_into_lanes).fold(true, |all, one| all & one)
}

fn any_action() -> impl Strategy<Value = String> {
    let number = || prop_oneof![8 => 0..6u32, 1 => 0..=120u32];
    let percent = || prop_oneof![3 => 0..=100u32, 1 => Just(0), 1 => Just(100)];
    let kind = prop_oneof![
        4 => (percent(), number(), percent(), number(), number(), prop_oneof![Just(0), number()]).prop_map(|(a, b, c, d, e, f)| {
            format!("kind='attack', hit={a}, power={b}, critical={c}, critical_power={d}, fatigue={e}, stun={f}")
        }),
        2 => (percent(), percent(), percent()).prop_map(|(a, b, c)| format!("kind='guard', block={a}, absorb={b}, dodge={c}")),
        1 => number().prop_map(|points| format!("kind='heal', restores={}", points + 1)),
        1 => number().prop_map(|points| format!("kind='rest', restores={}", points + 1)),
    ];
    // Short actions often end together, which is where the order of a tick matters.
    let ticks = prop_oneof![12 => 1..4u32, 1 => 1..=255u32];
    (kind, ticks, 0..=3u32).prop_map(|(kind, ticks, cost)| format!("{kind}, ticks={ticks}, cost={cost}"))
}

fn any_body() -> impl Strategy<Value = Body> {
    let points = |least: u32| prop_oneof![8 => least..30, 1 => least..2000, 1 => Just(32_000)];
    let numbers = (points(1), points(3), 0..4u32, 0..4u32, 0..=100u32, 0..=60u32);
    (numbers, prop::collection::vec(any_action(), 1..=6)).prop_map(|((hp, fp, attack, armour, block, evasion), actions)| {
        let named: Vec<String> = actions.iter().enumerate().map(|(index, action)| format!("name='a{hp}-{index}', {action}")).collect();
        let numbers = format!("hp = {hp}, fp = {fp}, attack = {attack}, armour = {armour}, block = {block}, evasion = {evasion}");
        common::body(&numbers, &named.iter().map(String::as_str).collect::<Vec<_>>())
    })
}

/// All that a vector environment writes in some steps of random play.
fn batches<G: Game + Clone>(game: G, learner: Agent, count: usize) -> Vec<Vec<f32>> {
    let seats: Vec<_> = (0..2).map(|agent| (agent != learner).then_some(Random)).collect();
    let (mut env, mut rng) =
        (VecEnv::new(game, seats, count).unwrap().with_rewards(0.99, 0.5), Seed::new(0).rng());
    let step = |step: u64| {
        if step.is_multiple_of(150) {
            env.reset(step).unwrap();
        } else if step == 100 {
            env = env.clone().with_rewards(0.9, 2.0);
        }
        let actions: Vec<Action> = env.batch().legal.iter().map(|legal| legal.pick(&mut rng)).collect();
        let batch = env.step(&actions).unwrap();
        let flags =
            batch.masks.iter().chain(&batch.terminated).chain(&batch.truncated).map(|&flag| f32::from(flag));
        let numbers = batch
            .observations
            .iter()
            .chain(&batch.final_observations)
            .chain(&batch.rewards)
            .chain(&batch.discounts);
        flags.chain(numbers.copied()).chain(batch.ticks.iter().map(|&ticks| ticks as f32)).collect()
    };
    (0..200).map(step).collect()
}

/// All that a block gives when some games pause, some stand still, and those that are over are observed too.
fn block_history(game: &Duel, learner: Agent, count: usize) -> Vec<String> {
    let seats: Vec<_> = (0..2).map(|agent| (agent != learner).then_some(Random)).collect();
    let (mut block, mut rng) =
        (GameBlock::for_games(game, seats.into(), count).unwrap().remove(0), Seed::new(0).rng());
    let mut observations = vec![0.0; count * game.spec().roles[0].observation_size()];
    block.keep_last_states();
    block.set_rewards(game, 0.9, 0.5);
    (0..count).for_each(|index| block.origins[index].seed = index as u64);
    block.start(game, block.all()).unwrap();
    let step = |_| {
        let over = block.results.over();
        let actions: Vec<Action> =
            block.results.legal[..count].iter().map(|legal| legal.pick(&mut rng)).collect();
        block.step(game, &actions, block.all() & !over & (rng.word() | rng.word()), rng.word() & rng.word());
        block.origins.iter_mut().for_each(|origin| *origin = origin.next(None));
        block.start(game, over).unwrap();
        block.observe(game, block.all(), &mut observations);
        let pictures: Vec<_> =
            (0..count).map(|index| block.look_at(game, index, |at| game.draw(&at.state))).collect();
        let results = &block.results;
        let numbers = (&results.rewards[..count], &results.discounts[..count], &results.ticks[..count]);
        let flags = (&results.legal[..count], results.terminated, results.truncated);
        format!("{observations:?} {pictures:?} {numbers:?} {flags:?}")
    };
    (0..40).map(step).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 150, failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_episode_of_any_bodies_is_the_same(first in any_body(), second in any_body(), slots in 4..80usize) {
        prop_assert!(same_in_lanes(&Duel::new(first, second), slots, 90));
    }

    #[test]
    fn pauses_and_last_states_are_the_same(first in any_body(), second in any_body(), learner in 0..2usize, count in 4..10usize) {
        let game = Duel::new(first, second);
        let plain = InstructionSet::OFF.force(|| block_history(&game, learner, count));
        for set in lane_sets() {
            for (ours, plain) in set.force(|| block_history(&game, learner, count)).iter().zip(&plain) {
                prop_assert_eq!(ours, plain, "{}", set.name());
            }
        }
    }

    #[test]
    fn a_vector_environment_writes_the_same(first in any_body(), second in any_body(), learner in 0..2usize, count in 4..70usize) {
        let game = Duel::new(first, second);
        let plain = InstructionSet::OFF.force(|| batches(game.clone(), learner, count));
        for set in lane_sets() {
            prop_assert!(set.force(|| batches(game.clone(), learner, count)) == plain, "{}", set.name());
        }
    }
}

#[test]
fn bodies_just_past_a_limit_take_the_plain_engine() {
    let attack = |numbers: &str| vec![format!("name='a', kind='attack', hit=90, {numbers}")];
    let many = |count: usize| {
        (0..count).map(|index| format!("name='a{index}', kind='attack', hit=90, ticks=2, power=3")).collect()
    };
    let limits: [[(&str, Vec<String>); 2]; 8] = [
        ["hp = 32000", "hp = 32001"].map(|hp| (hp, attack("ticks=2, power=255"))),
        ["fp = 32000", "fp = 32001"].map(|fp| (fp, attack("ticks=2, power=5, fatigue=255"))),
        [255, 256].map(|n| {
            ("hp = 900", attack(&format!("ticks=2, power=200, critical=50, critical_power={}", n - 200)))
        }),
        [255, 256].map(|n| ("", attack(&format!("ticks={n}, power=5")))),
        [255, 256].map(|n| ("", attack(&format!("ticks=2, power=5, stun={n}")))),
        [255, 256].map(|n| ("fp = 900", attack(&format!("ticks=2, power=5, cost={n}")))),
        [255, 256].map(|n| ("fp = 900", attack(&format!("ticks=2, power=5, fatigue={n}")))),
        // With its two rests.
        [12, 13].map(|count| ("", many(count))),
    ];
    for limit in limits {
        for ((numbers, actions), fits) in limit.into_iter().zip([true, false]) {
            let body = common::body(numbers, &actions.iter().map(String::as_str).collect::<Vec<_>>());
            assert_eq!(same_in_lanes(&Duel::new(body.clone(), body), 9, 20), fits, "{numbers} {actions:?}");
        }
    }
}

#[test]
fn a_step_into_the_callers_array_writes_what_a_plain_step_does() {
    for name in ["duel:soldier,brute", "skirmish-3v3"] {
        let game = games::load(name).unwrap();
        let seats = game.spec().agents.iter().map(|seat| (seat.faction == 1).then_some(Random)).collect();
        let (mut env, mut rng) = (VecEnv::new(game, seats, 70).unwrap(), Seed::new(0).rng());
        let mut observations = vec![f32::NAN; env.reset(0).unwrap().observations.len()];
        for _ in 0..60 {
            let actions: Vec<Action> = env.batch().legal.iter().map(|legal| legal.pick(&mut rng)).collect();
            assert!(env.step_into(&actions, &mut observations[1..]).is_err());
            let rewards = env.clone().step_into(&actions, &mut observations).unwrap().rewards.clone();
            let batch = env.step(&actions).unwrap();
            assert!(batch.observations.iter().eq(&observations) && batch.rewards == rewards);
        }
    }
}

#[test]
fn a_tally_has_the_same_bits_for_a_game_behind_a_pointer() {
    let game = games::load("duel:duellist,brute").unwrap();
    let tally = || (play(&game, &mut [Random; 2], 1, Seed::new(2), 3..9000), batches(game.clone(), 1, 5));
    let plain = InstructionSet::OFF.force(tally);
    assert!(plain.0.episodes() == 8997 && lane_sets().all(|set| set.force(tally) == plain));
}
