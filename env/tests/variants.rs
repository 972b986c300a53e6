//! Scenarios whose maps and armies vary by episode, and what they hold out.

mod varied;

use hexgym_env::board::{Hex, Map, Travel};
use hexgym_env::games::{built_in_file, load as built_in};
use hexgym_env::gym::{Episode, play};
use hexgym_env::scene::Stage;
use hexgym_env::{AnyGame, Game, Random, Seed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::{BTreeMap, BTreeSet};
use varied::{load, scenario};

const SCENARIO: &str = "clock = 30
zones = { west = { x = 0 }, east = { x = -1 } }
[map.generate]
width = [7, 9]
height = 6
count = 4
terrain = { wall = 20, crate = [0, 10] }
[[faction]]
name = 'red'
start = 'west'
members = [{ body = { soldier = 3, archer = 1 }, count = [2, 4] }]
[[faction]]
name = 'blue'
start = 'east'
members = [{ like = 'red' }]
[variants]
armies = 9
";

const LISTED: &str = "zones = { west = { x = 0 }, east = { x = -1 } }
faction = [{ name = 'a', start = 'west', members = 'brute' }, { name = 'b', start = 'east', members = 'brute' }]
[[map]]
rows = '. . .'
[[map]]
rows = '. c . . .'
zones.east = [[3, 0]]
[[map]]
rows = '. , . .'
test = true
";

/// The number of connected regions that a walker can stand in, by a flood fill on coordinates.
fn regions(map: &Map) -> usize {
    let open = map.places().filter(|&(x, y)| map.terrain(x, y).admits(Travel::Walker));
    let (mut left, mut count): (Vec<Hex>, _) = (open.map(|(x, y)| Hex::from_offset(x, y)).collect(), 0);
    while let Some(first) = left.pop() {
        let mut reached = vec![first];
        while let Some(hex) = reached.pop() {
            reached.extend(left.extract_if(.., |other| (*other - hex).length() == 1));
        }
        count += 1;
    }
    count
}

fn maps(game: &AnyGame) -> BTreeSet<String> {
    Stage::all(game).map(|stage| stage.map().draw(|_, _| None)).collect()
}

/// The sorted bodies of one faction's combatants.
fn army(game: &AnyGame, stage: Stage, faction: usize) -> Vec<usize> {
    let mut bodies: Vec<usize> = game.spec().members(faction).filter_map(|agent| stage.body(agent)).collect();
    bodies.sort_unstable();
    bodies
}

fn armies(game: &AnyGame) -> BTreeSet<Vec<usize>> {
    Stage::all(game).flat_map(|stage| [0, 1].map(|faction| army(game, stage, faction))).collect()
}

#[test]
fn every_drawn_variant_is_connected_mirrored_where_asked_and_playable() {
    for (seed, options) in (0..40).flat_map(|seed| [(seed, ""), (seed, "+test")]) {
        let game = load(&scenario(seed), options).unwrap();
        for stage in Stage::all(&game) {
            let map = stage.map();
            assert_eq!(regions(map), 1, "{seed}");
            assert!(
                stage.zones().flat_map(|(_, cells)| cells).all(|[x, y]| map.terrain(x, y).name == "grass")
            );
            if seed % 2 == 0 {
                let turned = |x, y| map.terrain(map.width() - 1 - x, map.height() - 1 - y);
                assert!(map.places().all(|(x, y)| map.terrain(x, y) == turned(x, y)), "{seed}");
                assert_eq!(army(&game, stage, 0), army(&game, stage, 1));
            }
        }
        // Episodes are started until each variant has been met, and the first on each is played to its end.
        let all: BTreeSet<_> =
            Stage::all(&game).map(|stage| (std::ptr::from_ref(stage.map()), stage.armies())).collect();
        let (mut met, mut episode, mut minds) =
            (BTreeSet::new(), Episode::new(&game), vec![Random; game.spec().agents.len()]);
        for index in 0..3000 {
            episode.start(&game, Seed::new(0).child(index));
            let stage = Stage::of(&game, episode.state()).unwrap();
            if met.insert((std::ptr::from_ref(stage.map()), stage.armies())) {
                let mut combatants = (0..minds.len()).filter(|&agent| game.spec().agents[agent].role == 0);
                assert!(
                    combatants
                        .all(|agent| game.active(episode.state(), agent) == stage.body(agent).is_some())
                );
                assert!(play(&game, &mut minds, 0, Seed::new(0), index..index + 1).decisions > 0);
            } else if met == all {
                break;
            }
        }
        assert_eq!(met, all);
    }
}

#[test]
fn the_test_variants_share_no_map_and_no_army_with_the_others_but_have_the_same_spec() {
    let random = (0..40).map(|seed| ["", "+test"].map(|options| load(&scenario(seed), options).unwrap()));
    let arena = ["3v3", "5v5", "10v11", "flag"]
        .map(|task| ["", "+test"].map(|options| built_in(&format!("arena-{task}{options}")).unwrap()));
    for [own, test] in random.chain(arena) {
        assert!(maps(&own).is_disjoint(&maps(&test)) && armies(&own).is_disjoint(&armies(&test)));
        let [own, test] =
            [&own, &test].map(|game| format!("{:?}", (&game.spec().roles, &game.spec().agents)));
        assert_eq!(own, test);
    }
}

#[test]
fn bodies_and_sizes_are_drawn_by_their_weights() {
    let game = load(&SCENARIO.replace("armies = 9", "armies = 5000\nheld_out = 0"), "").unwrap();
    let drawn: Vec<Vec<usize>> = Stage::all(&game).map(|stage| army(&game, stage, 0)).collect();
    let mut sizes = BTreeMap::new();
    drawn.iter().for_each(|army| *sizes.entry(army.len()).or_insert(0.0) += 1.0 / drawn.len() as f64);
    assert!(
        sizes.keys().eq(&[2, 3, 4]) && sizes.values().all(|share| (share - 1.0 / 3.0).abs() < 0.015),
        "{sizes:?}"
    );
    let archers = drawn.concat().iter().sum::<usize>() as f64 / drawn.concat().len() as f64;
    assert!((archers - 0.25).abs() < 0.01, "{archers}");
}

#[test]
fn a_generated_map_has_the_share_of_terrain_that_was_asked_for() {
    for stage in Stage::all(&load(SCENARIO, "").unwrap()) {
        let (map, cells) = (stage.map(), stage.map().places().count());
        let walls = map.places().filter(|&(x, y)| map.terrain(x, y).name == "wall").count();
        assert_eq!(walls, cells / 10 * 2);
    }
}

#[test]
fn listed_maps_have_their_own_sizes_and_zones_and_the_marked_ones_are_held_out() {
    let east = |options| {
        let game = load(LISTED, options).unwrap();
        let zones = Stage::all(&game).map(|stage| stage.zones().find(|(name, _)| *name == "east").unwrap().1);
        zones.collect::<Vec<_>>()
    };
    assert_eq!((east(""), east("+test")), (vec![vec![[2, 0]], vec![[3, 0]]], vec![vec![[3, 0]]]));
}

#[test]
fn what_cannot_be_satisfied_is_refused_with_its_line_and_cause() {
    let swimmer = "armies = 9\n[[body]]\nname = 'fish'\nhp = 1\nfp = 1\ntravel = 'swimmer'";
    let one_size = SCENARIO.replace("[7, 9]", "7");
    let with_fish = SCENARIO.replace("armies = 9", swimmer);
    for (text, from, to, options, line, cause) in [
        (SCENARIO, "height = 6", "height = 5", "", 5, "an even number of rows"),
        (SCENARIO, "[7, 9]", "[9, 7]", "", 4, "runs backward"),
        (SCENARIO, "[7, 9]", "600", "", 4, "out of range"),
        (SCENARIO, "wall = 20", "wall = 95", "", 7, "add up to 105"),
        (SCENARIO, "wall = 20", "wall = 80", "", 7, "lie outside the zones that are kept clear"),
        (SCENARIO, "wall = 20, crate = [0, 10]", "wall = 70", "", 7, "must stay connected"),
        (SCENARIO, "wall = 20", "wall = 0.2", "", 7, "write 20 for 0.2"),
        (SCENARIO, "wall = 20", "wal = 20", "", 7, "did you mean `wall`"),
        (
            SCENARIO,
            "[7, 9]\nheight = 6\ncount = 4",
            "500\nheight = 500\ncount = 99",
            "",
            6,
            "the limit is 1048576",
        ),
        (&one_size, "wall = 20, crate = [0, 10]", "", "+test", 3, "too few different maps"),
        (SCENARIO, "x = 0", "x = 8", "", 2, "generated map"),
        (
            SCENARIO,
            "[2, 4]",
            "[2, 7]",
            "",
            10,
            "too small: 7 combatants may need it, and it has 6 cells for them (generated map",
        ),
        (SCENARIO, "[2, 4]", "[0, 4]", "", 11, "every `count` here may be 0"),
        (SCENARIO, "archer = 1", "archer = 0", "", 11, "out of range"),
        (SCENARIO, "{ soldier = 3, archer = 1 }", "[]", "", 11, "at least one body"),
        (SCENARIO, "archer = 1", "archr = 1", "", 11, "did you mean `archer`"),
        (SCENARIO, "[2, 4]", "1", "+test", 8, "only 2 different armies"),
        (SCENARIO, "like = 'red'", "like = 'blue'", "", 15, "unknown earlier faction"),
        (SCENARIO, "like = 'red'", "like = 'red', squad = 2", "", 15, "out of range"),
        (SCENARIO, "armies = 9", "armies = 60000", "", 17, "240000 variants"),
        (SCENARIO, "armies = 9", "held_out = 80", "", 17, "at most 50 percent"),
        (SCENARIO, "clock = 30", "senses = ['terain']", "", 1, "did you mean `terrain`"),
        (SCENARIO, "clock = 30", "extent = 9", "", 1, "at least 25"),
        (&with_fish, "archer = 1", "fish = 1", "", 10, "fish"),
        (LISTED, "test = true", "", "+test", 3, "none has"),
        (LISTED, ". , . .", ". . .", "", 8, "same terrain as map 1"),
        (LISTED, ". c . . .", ". # . . .", "", 2, "cannot eliminate them (map 2)"),
        (LISTED, "test = true", "item = [{ kind = 'food', at = [1, 0] }]", "", 8, "the same items"),
    ] {
        let Err(error) = load(&text.replacen(from, to, 1), options).map_err(|error| error.to_string()) else {
            panic!("{to} was accepted")
        };
        assert!(error.starts_with(&format!("s.toml:{line}: ")) && error.contains(cause), "{to}: {error}");
    }
    let refusal = |name| built_in(name).unwrap_err().to_string();
    assert!(
        refusal("skirmish-3v3+test").contains("holds out none")
            && refusal("cliff+test").contains("is not one")
    );
}

#[test]
fn the_arena_tasks_share_their_senses_and_actions() {
    let role = |task: &str| {
        assert!(built_in_file(&format!("arena-{task}")).is_some());
        let game = built_in(&format!("arena-{task}")).unwrap();
        format!(
            "{:?}",
            (&game.spec().roles[0].senses, &game.spec().roles[0].actions, game.spec().roles.len())
        )
    };
    assert!(
        ["5v5", "10v10", "10v11", "20v20", "hill", "flag"]
            .map(role)
            .iter()
            .all(|other| *other == role("3v3"))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_scenario_plays_or_is_refused_with_a_line(
        text in prop::sample::select(vec![SCENARIO, LISTED]),
        at in any::<prop::sample::Index>(),
        cut in 0..3usize,
        put in "[-0-9.#,c \n]{0,2}",
        options in prop::sample::select(vec!["", "+test"]),
    ) {
        let at = at.index(text.len());
        match load(&format!("{}{put}{}", &text[..at], &text[(at + cut).min(text.len())..]), options) {
            Ok(game) => prop_assert_eq!(play(&game, &mut vec![Random; game.spec().agents.len()], 0, Seed::new(0), 0..2).episodes(), 2),
            Err(error) => prop_assert!(error.to_string().starts_with("s.toml:") || error.to_string().contains("holds out none"), "{}", error),
        }
    }
}

#[test]
fn a_faction_with_too_few_armies_to_spare_one_does_not_prevent_a_test() {
    let scenario = |red: &str| {
        format!(
            "name = 'uneven'\nmap.generate = {{ width = 8, height = 6, terrain = {{ tree = 5 }}, count = 2 }}\n\
             zones = {{ west = {{ x = [0, 1] }}, east = {{ x = [-2, -1] }} }}\nvariants.armies = 20\n\
             [[faction]]\nname = 'red'\nstart = 'west'\nmembers = [{{ body = {red} }}]\n\
             [[faction]]\nname = 'blue'\nstart = 'east'\nmembers = [{{ body = ['healer', 'duellist'] }}]"
        )
    };
    assert!(load(&scenario("['soldier', 'archer', 'brute'], count = 4"), "+test").is_ok());
    let error = load(&scenario("'soldier'"), "+test").err().unwrap().to_string();
    assert!(error.contains("only 2 different armies"), "{error}");
}
