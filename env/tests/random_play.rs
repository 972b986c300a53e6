//! One checker that every game passes under random play.

mod common;
mod varied;

use hexgym_env::games::{self, Duel};
use hexgym_env::gym::Episode;
use hexgym_env::{Game, Seed, SenseKind, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MOST_STEPS: usize = 100_000;

fn check(game: &impl Game, episodes: u64) {
    let mut episode = Episode::new(game);
    for index in 0..episodes {
        episode.start(game, Seed::new(index));
        let mut fresh = Episode::new(game);
        fresh.start(game, Seed::new(index));
        let mut midway = None;
        let mut trace = Vec::new();
        while episode.running() {
            assert!(trace.len() < MOST_STEPS, "an episode must end");
            if trace.len() == 5 {
                midway = Some(episode.clone());
            }
            trace.push(check_and_step(game, &mut episode));
        }
        assert!(game.due(episode.state()).is_empty());
        if episode.position().status == Status::CutOff {
            let agents = 0..game.spec().agents.len();
            let acting = agents.filter(|&agent| {
                game.active(episode.state(), agent) && !game.spec().agents[agent].offered.is_empty()
            });
            acting.for_each(|agent| _ = check_view(game, episode.state(), agent));
        }
        for (mut twin, from) in midway.map(|twin| (twin, 5)).into_iter().chain([(fresh, 0)]) {
            let same = trace[from..].iter().all(|seen| *seen == check_and_step(game, &mut twin));
            assert!(
                same && !twin.running(),
                "a clone, and storage that was never used, have the same future"
            );
        }
    }
}

/// Returns a digest of all that the due agents saw.
fn check_and_step<G: Game>(game: &G, episode: &mut Episode<G::State>) -> f64 {
    let due = game.due(episode.state()).to_vec();
    assert!(!due.is_empty() && due.is_sorted_by(|a, b| a < b));
    if let Some(key) = game.key(episode.state()) {
        let mut restored = game.new_state();
        game.restore(&mut restored, key);
        assert_eq!((game.key(&restored), game.due(&restored)), (Some(key), &due[..]));
        for &agent in &due {
            assert_eq!(check_view(game, &restored, agent), check_view(game, episode.state(), agent));
        }
    }
    let (mut visited, mut digest) = (Vec::new(), 0.0);
    episode.choose_all(game, |agent, position, rng| {
        visited.push(agent);
        assert!(game.active(&position.state, agent));
        digest += check_view(game, &position.state, agent);
        game.legal(&position.state, agent).pick(rng)
    });
    assert_eq!(visited, due);
    episode.step(game, &mut ());
    let factions = game.spec().factions.len();
    assert!([0, factions].contains(&game.rewards(episode.state()).len()));
    assert!((0..factions).all(|faction| game.potential(episode.state(), faction).abs() <= 1.0));
    digest + episode.position().clock as f64
}

fn check_view<G: Game>(game: &G, state: &G::State, agent: usize) -> f64 {
    let (role, legal) = (game.spec().role_of(agent), game.legal(state, agent));
    assert!(!legal.is_empty() && legal & game.spec().agents[agent].offered == legal);
    let all: Vec<usize> = (0..role.senses.len()).collect();
    let mut values = vec![f32::NAN; all.len()];
    game.senses(state, agent, &all, &mut values);
    for (index, (sense, &value)) in role.senses.iter().zip(&values).enumerate() {
        let (least, most) = sense.bounds();
        assert_eq!(value, game.sense(state, agent, index), "{}", sense.name);
        assert!((least..=most).contains(&value), "{} is {value}", sense.name);
        assert!(matches!(sense.kind, SenseKind::Real(..)) || value.fract() == 0.0);
    }
    let (mut observed, mut expected) =
        (vec![f32::NAN; role.observation_size()], vec![0.0; role.observation_size()]);
    game.observe(state, agent, &mut observed);
    role.observe(|sense| values[sense], &mut expected);
    assert_eq!(observed, expected);
    values.iter().zip(1..).map(|(&value, weight)| f64::from(value) * f64::from(weight)).sum::<f64>()
        + legal.bits() as f64
}

#[test]
fn every_built_in_game_passes() {
    let (games, optional) = (
        games::Games::default(),
        ["three-way+influence", "party-4v4+influence+compass", "capture-the-flag+influence"],
    );
    for usage in games.list().map(|(usage, _)| usage).chain(optional) {
        let game = games::load(&usage.replace("A,B", "soldier,duellist")).unwrap();
        check(&game, (200 / game.spec().agents.len() as u64).max(2));
    }
}

#[test]
fn random_scenarios_with_drawn_maps_and_armies_pass() {
    for seed in 0..40 {
        let text = varied::scenario(seed);
        for options in ["", "+test"] {
            check(&varied::load(&text, options).unwrap_or_else(|error| panic!("{error}\n{text}")), 6);
        }
    }
}

#[test]
fn mixtures_of_unlike_games_pass() {
    let lists: [&[&str]; 4] = [
        &["duel:soldier,brute", "duel:healer,duellist", "duel:brute,brute"],
        &["skirmish-3v3", "party-4v4", "hunt-1v1+influence"],
        &["arena-3v3", "arena-flag", "hold-the-hill", "capture-the-flag"],
        &["soccer", "soccer"],
    ];
    for names in lists {
        let each: Vec<_> = names.iter().map(|name| games::load(name).unwrap()).collect();
        check(&games::mix(&each).unwrap(), 12);
    }
}

fn any_action() -> impl Strategy<Value = String> {
    let number = || prop_oneof![4 => 0..6u32, 1 => Just(100_000)];
    let kind = prop_oneof![
        (0..=100u32, number(), 0..=100u32, number(), number(), number()).prop_map(|(a, b, c, d, e, f)| {
            format!(
                "kind='attack', hit={a}, power={b}, critical={c}, critical_power={d}, fatigue={e}, stun={f}"
            )
        }),
        (0..=100u32, 0..=100u32, 0..=100u32)
            .prop_map(|(a, b, c)| format!("kind='guard', block={a}, absorb={b}, dodge={c}")),
        number().prop_map(|points| format!("kind='heal', restores={}", points.max(1))),
    ];
    (kind, number(), 0..=3u32)
        .prop_map(|(kind, ticks, cost)| format!("{kind}, ticks={}, cost={cost}", ticks.max(1)))
}

fn any_body() -> impl Strategy<Value = hexgym_env::combat::Body> {
    let numbers = (prop_oneof![1..30u32, Just(100_000)], 3..9u32, 0..4u32, 0..4u32, 0..=100u32, 0..=100u32);
    (numbers, prop::collection::vec(any_action(), 0..6)).prop_map(|((hp, fp, attack, armour, block, evasion), actions)| {
        let named: Vec<String> = actions.iter().enumerate().map(|(index, action)| format!("name='a{index}', {action}")).collect();
        let numbers = format!("hp = {hp}, fp = {fp}, attack = {attack}, armour = {armour}, block = {block}, evasion = {evasion}");
        common::body(&numbers, &named.iter().map(String::as_str).collect::<Vec<_>>())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_duel_of_any_bodies_passes(first in any_body(), second in any_body()) {
        check(&Duel::new(first, second), 3);
    }
}
