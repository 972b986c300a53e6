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
    check_restored_future(game, episode.state());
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

/// A state and its restored key must lead to the same key, under the same actions and chance.
fn check_restored_future<G: Game>(game: &G, state: &G::State) {
    let Some(key) = game.key(state) else { return };
    let mut restored = game.new_state();
    game.restore(&mut restored, key);
    let [own, other] = [state.clone(), restored].map(|mut state| {
        let (mut actions, mut rng) = (vec![0; game.spec().agents.len()], Seed::new(key as u64).rng());
        game.each_due(&state, |agent| actions[agent] = game.legal(&state, agent).pick(&mut rng));
        let status = game.step(&mut state, &actions, &mut rng, &mut ()).status;
        (status, (status == Status::Running).then(|| game.key(&state)), game.rewards(&state).to_vec())
    });
    assert!(own == other || own.0 == Status::CutOff, "{own:?} and {other:?}");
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

/// An action that may use any mechanic. Its ranges and areas matter only on a board.
fn any_mechanical_action() -> impl Strategy<Value = String> {
    let maybe = |key: &'static str, values: BoxedStrategy<i32>| {
        prop::option::weighted(0.3, values)
            .prop_map(move |value| value.map_or(String::new(), |value| key.replace('#', &value.to_string())))
    };
    let number = |least: i32| prop_oneof![9 => least..9, 1 => Just(100_000)].boxed();
    let signed = || prop_oneof![9 => 1..5, 9 => -5..0, 1 => Just(100_000), 1 => Just(-100_000)];
    let effect = move || {
        let barred =
            prop::sample::select(&["", ", disables='attack'", ", disables=['heal', 'move', 'boost']"][..]);
        let stats = (maybe(", attack=#", signed().boxed()), maybe(", armour=#", signed().boxed()));
        (1..4i32, number(0), signed(), stats, barred).prop_map(
            |(every, more, hp, (attack, armour), barred)| {
                format!(
                    ", effect={{ ticks={}, hp={hp}, every={every}{attack}{armour}{barred} }}",
                    (every + more).min(100_000)
                )
            },
        )
    };
    let extras = vec![
        maybe(", bonus={ big=# }", (-100..=1000).boxed()),
        maybe(", after_move=#", (1..=1000).boxed()),
        maybe(", area=#", (1..4).boxed()),
        maybe(", min_range=#", (2..4).boxed()),
        maybe(", stun=#", (1..4).boxed()),
    ];
    let kind = prop_oneof![
        4 => (number(0), extras, prop::option::of(effect())).prop_map(|(power, extras, effect)| {
            format!("kind='attack', hit=80, range=3, power={power}{}{}", extras.concat(), effect.unwrap_or_default())
        }),
        2 => effect().prop_map(|effect| format!("kind='boost', range=2{effect}")),
        1 => (0..4).prop_map(|points| format!("kind='heal', range=2, cures=true, restores={points}")),
        1 => Just("kind='guard', block=50, absorb=50".to_owned()),
        1 => Just("kind='move'".to_owned()),
    ];
    let limits = (
        maybe(", cooldown=#", number(1)),
        maybe(", below_hp=#", (25..=100).boxed()),
        maybe(", uses=#", (1..4).boxed()),
    );
    (kind, 1..5, 0..=2, limits).prop_map(|(kind, ticks, cost, (cooldown, below_hp, uses))| {
        let uses = if kind.contains("'move'") { "" } else { &uses };
        format!("{kind}, ticks={ticks}, cost={cost}{cooldown}{below_hp}{uses}")
    })
}

/// The text of a body file, without its name.
fn any_mechanical_body() -> impl Strategy<Value = String> {
    (4..40, 1..6, any::<bool>(), prop::collection::vec(any_mechanical_action(), 1..5)).prop_map(|(hp, every, is_big, actions)| {
        let actions: String = actions.iter().enumerate().map(|(index, action)| format!("{{ name='a{index}', {action} }}, ")).collect();
        format!(
            "hp = {hp}\nfp = 4\narmour = 1\ntags = '{}'\nrecovery = {{ hp = 1, fp = 1, every = {every} }}\n\
             action = [{actions}{{ name='rest', kind='rest', ticks=2, restores=2 }}]\n",
            if is_big { "big" } else { "small" }
        )
    })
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

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 60, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_duel_with_any_mechanics_passes(bodies in [any_mechanical_body(), any_mechanical_body()], recovers: bool) {
        let [first, second] = bodies.map(|text| common::read_body(&format!("name = 'test'\n{text}")).unwrap());
        check(&if recovers { Duel::with_recovery(first, second) } else { Duel::new(first, second) }, 2);
    }

    #[test]
    fn a_battle_with_any_mechanics_passes(bodies in [any_mechanical_body(), any_mechanical_body()], has_leader: bool) {
        let [a, b] = bodies;
        let text = format!(
            "clock = 60\nsenses = ['objective', 'bodies']\ncompass = {has_leader}\nmap.rows = ['......', '..#c..', '......']\n\
             zones = {{ west = {{ x = [0, 1] }}, east = {{ x = [3, 4] }}, exit = [[5, 0]] }}\n\
             [[body]]\nname = 'a'\n{a}[[body]]\nname = 'b'\n{b}\
             [[faction]]\nname = 'red'\nstart = 'west'\nleader = {has_leader}\nmembers = ['a', {{ body = ['a', 'b'], count = [1, 2] }}]\n\
             objective = {{ kind = 'slay', combatant = 'king' }}\n\
             [[faction]]\nname = 'blue'\nstart = 'east'\nescape = 'exit'\nmembers = [{{ body = 'b', name = 'king' }}, 'a', 'b']"
        );
        check(&varied::load(&text, "").unwrap(), 3);
    }
}
