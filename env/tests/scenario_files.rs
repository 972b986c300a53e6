//! What a scenario file may and may not say.

use hexgym_env::games::{Battle, built_in_file, load};
use hexgym_env::gym::{VecEnv, play};
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Game, Random, Seed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SCENARIO: &str = "clock = 60
item = [{ kind = 'flag', name = 'banner', at = [3, 0] }, { kind = 'food', at = [2, 2] }]
[map]
rows = '''
. . . . . # .
 . . c . . # .
. . . . . # .
'''
[zones]
west = { x = 0 }
beyond = [[6, 1]]
[[faction]]
name = 'red'
start = 'west'
leader = true
members = [{ body = 'soldier', count = 2 }, 'archer']
objective = { kind = 'flag', flag = 'banner', zone = 'west' }
[[faction]]
name = 'blue'
members = [{ body = 'brute', at = [4, 1] }]
";

fn read(text: &str) -> Result<Battle> {
    Battle::read(&Node::parse(Source::new("s.toml", text, Folder::default()))?)
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    read(SCENARIO).unwrap();
    let flag = "kind = 'flag', flag = 'banner', zone = 'west'";
    for (from, to, line, cause) in [
        (" . . c . . # .", " . . c . . #", 6, "ragged: row 1 has 6 cells, and the first has 7"),
        (" . . c", " . . ?", 6, "unknown symbol `?` in column 2"),
        ("[map]", "[map]\nlegend = { c = 'crat' }", 4, "did you mean `crate`"),
        ("[4, 1]", "[5, 1]", 20, "would start inside wall"),
        ("[4, 1]", "[7, 1]", 20, "7 is out of range"),
        ("[4, 1]", "[0, 1]", 14, "too small: 3 combatants may need it, and it has 2"),
        ("count = 2", "count = 3", 14, "too small"),
        ("count = 2", "count = 99999", 16, "99999 combatants, and the limit is 20000"),
        ("'archer'", "'archr'", 16, "did you mean `archer`"),
        ("start = 'west'", "start = 'wset'", 14, "did you mean `west`"),
        (", at = [4, 1]", "", 20, "a `start` zone"),
        ("zone = 'west'", "zone = 'beyond'", 17, "nobody in `red` can reach both the flag and the zone"),
        (flag, "kind = 'hold', zone = 'beyond', ticks = 5", 17, "can reach the zone"),
        (flag, "kind = 'escort', combatant = 'red-archer-3', zone = 'beyond'", 17, "can reach the zone"),
        (flag, "kind = 'survive', ticks = 61", 17, "the clock stops at 60"),
        (flag, "kind = 'score', points = 2", 17, "enough food"),
        (flag, "kind = 'survive', zone = 'west'", 17, "does not apply to kind `survive`"),
        ("[4, 1]", "[6, 1]", 18, "nobody in `blue` can reach an enemy"),
        ("name = 'blue'", "name = 'red'", 19, "is taken"),
        ("name = 'blue'", "name = 'blue'\nallies = ['red']", 12, "two factions that are not allies"),
        ("[[6, 1]]", "[[5, 1]]", 11, "no cell that anyone can enter"),
        ("clock = 60", "clok = 60", 1, "did you mean `clock`"),
    ] {
        let error = read(&SCENARIO.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("s.toml:{line}: ")) && error.contains(cause), "{to}: {error}");
    }
}

#[test]
fn a_map_past_the_limit_is_refused() {
    for rows in [vec![".".repeat(513)], vec![".".to_owned(); 513]] {
        assert!(
            read(&format!("map.rows = {rows:?}\nfaction = []"))
                .unwrap_err()
                .to_string()
                .contains("the limit is 512")
        );
    }
}

#[test]
fn mirror_scenarios_are_mirrored_with_a_fifth_obstacle_or_cover() {
    for name in ["skirmish-3v3", "skirmish-10v10", "battle-50v50"] {
        let battle = read(built_in_file(name).unwrap()).unwrap();
        let map = battle.map();
        assert!(
            map.places()
                .all(|(x, y)| map.terrain(x, y) == map.terrain(map.width() - 1 - x, map.height() - 1 - y))
        );
        let features = map
            .places()
            .map(|(x, y)| map.terrain(x, y))
            .filter(|terrain| terrain.cover > 0 || terrain.enter.is_empty());
        assert!((features.count() as f64 / map.places().count() as f64 - 0.2).abs() < 0.005, "{name}");
    }
}

#[test]
fn observations_have_enough_values_that_vary() {
    for name in ["skirmish-3v3", "skirmish-10v10", "battle-50v50"] {
        let game = load(name).unwrap();
        let seats = game.spec().agents.iter().map(|seat| (seat.role != 0).then_some(Random)).collect();
        let (mut env, mut rng) = (VecEnv::new(game, seats, 1).unwrap(), Seed::new(0).rng());
        let first = env.reset(0).unwrap().observations.clone();
        let mut varies = first.map(|_| false);
        for _ in 0..30_000 {
            let action = env.batch().legal[0].pick(&mut rng);
            varies = varies
                | ndarray::Zip::from(&env.step(&[action]).unwrap().observations)
                    .and(&first)
                    .map_collect(|a, b| a != b);
        }
        let count = varies.iter().filter(|&&varies| varies).count();
        assert!(count >= if name == "skirmish-3v3" { 80 } else { 100 }, "{name}: {count}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_scenario_plays_or_is_refused_with_a_line(at in 0..SCENARIO.len(), cut in 0..3usize, put in "[0-9.#~^%c \n]{0,2}") {
        match read(&format!("{}{put}{}", &SCENARIO[..at], &SCENARIO[(at + cut).min(SCENARIO.len())..])) {
            Ok(game) => prop_assert_eq!(play(&game, &mut vec![Random; game.spec().agents.len()], 0, Seed::new(0), 0..2).episodes(), 2),
            Err(error) => prop_assert!(error.to_string().starts_with("s.toml:"), "{}", error),
        }
    }
}
