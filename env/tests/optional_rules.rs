//! Home ground, the food chain and influence maps, each on a scenario small enough to follow by hand.

mod field;

use field::{Field, field};
use hexgym_env::games::{Battle, built_in_file, load};
use hexgym_env::gym::play;
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Game, Random, Seed, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Eight columns, with red's half in the west. `food` is the columns of food in the top row.
fn halves(head: &str, food: &[u32], red: &str, blue: &str) -> Field {
    let items: String = food.iter().map(|x| format!("{{ kind = 'food', at = [{x}, 0] }},")).collect();
    let head = format!("zones = {{ west.x = [0, 3], east.x = [4, 7] }}\nitem = [{items}]\n{head}");
    field(
        &head,
        "........ ........ ........",
        &format!("{red};home = 'west'"),
        &format!("{blue};home = 'east'"),
    )
}

#[test]
fn only_the_enemys_food_scores_and_its_last_ends_the_game() {
    let mut field = halves("", &[1, 4, 5], "man@0", "man@7,2");
    field.until(2, &["step_ahead"]);
    assert_eq!(
        ["score", "home", "abroad", "border.ticks", "food.distance"].map(|name| field.sense(0, name)),
        [0, 1, 0, 6, 3]
    );
    assert!(field.can(0, "invade") && !field.can(0, "go_home"));
    field.until(8, &["go_to_food"]);
    assert_eq!(["score", "home", "abroad"].map(|name| field.sense(0, name)), [1, 0, 1]);
    assert_eq!(field.game.potential(field.episode.state(), 0), 0.5);
    assert_eq!(field.until(99, &["go_to_food"]).result(), (10, Status::Ended, &[1.0, -1.0][..]));
}

#[test]
fn the_score_decides_at_the_clock_and_at_the_last_food() {
    assert_eq!(
        halves("clock = 5", &[1, 5], "man@0", "man@7,2").until(99, &[]).result(),
        (5, Status::Ended, &[0.0; 2][..])
    );
    // Blue has two of three by the time that red takes its only one.
    let mut field = halves("", &[3, 2, 0, 7], "man@4,2", "man@4");
    assert_eq!(
        field.until(4, &["wait", "step_ahead"]).until(99, &["search_food"]).result().2,
        &[-1.0, 1.0][..]
    );
}

#[test]
fn an_intruder_next_to_a_guard_at_home_returns_to_its_start() {
    let mut field = halves("tag_penalty = 5", &[0, 7], "man@2", "man@6");
    field.until(7, &["step_ahead"]);
    assert_eq!(field.ticks_of("Tagged { agent: 1, target: 0"), [6]);
    field.until(11, &[]);
    assert_eq!((field.episode.position().clock, field.sense(0, "foe.distance")), (11, 4));

    // Neither is tagged across the border, whichever side each is on.
    for [red, blue] in [["man@3", "man@4"], ["man@4", "man@3"]] {
        assert!(halves("", &[0, 7], red, blue).until(9, &[]).ticks_of("Tagged").is_empty());
    }
}

#[test]
fn only_a_guard_that_can_act_tags() {
    assert!(halves("", &[0, 7], "man@4", "post@5 man@7,2").until(9, &[]).ticks_of("Tagged").is_empty());
    // Red's second is sent back, and lies stunned beside an intruder.
    let mut field = halves("tag_penalty = 20", &[0, 7], "man@0,2 man@3", "man@6 man@7,1");
    field.until(6, &["", "step_ahead"]).until(14, &["", "", "", "step_ahead"]).until(40, &[]);
    assert_eq!(["target: 1", "target: 3"].map(|target| field.ticks_of(target)), [[4], [24]]);
}

#[test]
fn the_objective_is_always_food_that_can_be_taken() {
    let score = "man@0,1;objective = { kind = 'score', points = 2 }";
    assert_eq!(
        halves("", &[1, 2, 4, 5], score, "man@7,2").until(99, &["go_to_objective"]).result().2[0],
        1.0
    );
    assert_eq!(halves("", &[1, 4, 5], "man@4", "man@7,2").until(99, &["go_to_objective"]).result().0, 4);

    // The nearest is walled in, and the other is out of sight.
    let head = "clock = 60\nzones = { west.x = [0, 1], east.x = [2, 7] }
        item = [{ kind = 'food', at = [0, 0] }, { kind = 'food', at = [3, 0] }, { kind = 'food', at = [6, 0] }]";
    let mut field = field(head, "..#.#... ..###... ........", "man@1;home = 'west'", "man@7,2;home = 'east'");
    assert_eq!(field.until(99, &["go_to_objective"]).ticks_of("Took").len(), 1);
}

/// A man eats posts, and a brute eats men.
fn chain(starves: u32, rows: &str, red: &str, blue: &str) -> Field {
    let head = format!(
        "food_chain = {{ returns = 10, meal = 2, species = {{ post.nourishment = 3, brute.eats = 'man', man = {{ eats = 'post', starves = {starves} }} }} }}"
    );
    field(&head, rows, red, blue)
}

#[test]
fn a_kill_feeds_and_scores_and_the_eaten_come_back_on_fertile_ground() {
    let mut field = chain(20, "...wv#.", "man@0", "post@1 post@6");
    field.until(4, &[]);
    assert_eq!(["hunger", "foe.nourishment"].map(|name| field.sense(0, name)), [20, 3]);
    // It kills at 10, and a meal of 3 takes 6 ticks off its hunger.
    field.until(10, &["hit"]);
    assert_eq!(["hunger", "score", "foe.seen"].map(|name| field.sense(0, name)), [20, 3, 0]);
    field.until(20, &[]);
    assert_eq!(field.ticks_of("Returned { agent: 1"), [20]);
    assert_eq!(["foe.distance", "foe.hp"].map(|name| field.sense(0, name)), [4, 10]);
    field.until(99, &[]);
    assert_eq!((field.ticks_of("Starved"), field.result().2), (vec![26], &[-1.0, 1.0][..]));
}

#[test]
fn only_a_faction_that_returns_comes_back() {
    for (returns, ticks) in [(true, vec![15]), (false, vec![])] {
        let mut field = chain(5, "v...v", &format!("man@0 post@2;returns = {returns}"), "post@4");
        assert_eq!(field.until(17, &[]).ticks_of("Returned"), ticks);
    }
}

#[test]
fn foes_are_prey_and_flight_is_from_predators_whatever_their_factions() {
    let mut field = chain(99, "v.......", "man@3 post@1 brute@5", "man@7");
    assert_eq!(
        ["foe.ahead", "foe2.seen", "predator.ahead", "ally.ahead"].map(|name| field.sense(0, name)),
        [-4, 0, 4, 8]
    );
    assert!(field.can(0, "retreat") && !field.can(2, "retreat") && field.can(2, "close_in"));
    assert_eq!(field.until(2, &["retreat"]).sense(0, "predator.distance"), 3);
    assert!(!field.can(0, "step_back"), "the post is in the way");
}

#[test]
fn each_way_of_travel_keeps_to_its_terrain() {
    let woodland = read(built_in_file("ecosystem").unwrap()).unwrap();
    let admitted = |species: &str| -> String {
        let travel = woodland.spec().bodies.iter().find(|body| body.name == species).unwrap().travel;
        let terrains = woodland.map().terrains().iter().filter(|terrain| "v:wfr".contains(terrain.symbol));
        terrains.filter(|terrain| terrain.admits(travel)).map(|terrain| terrain.symbol).collect()
    };
    assert_eq!(["carp", "fox", "frog", "hawk"].map(admitted), ["w", "v:", "v:w", "v:wfr"]);
}

#[test]
fn influence_falls_off_by_each_formula_out_to_the_threshold() {
    // Each has 20 hp: an ally one step away, and foes at three and four.
    let reading = |settings: &str| {
        let field = field(&format!("influence = {{ {settings} }}"), "......", "man@1 man@0", "man@4 man@5");
        ["control", "danger"].map(|name| field.sense(0, name))
    };
    assert_eq!(reading(""), [20 + 10 - 9, 5 + 4]);
    assert_eq!(reading("threshold = 4.5"), [25, 5]);
    assert_eq!(reading("falloff = 'square', threshold = 0"), [23, 2]);
    assert_eq!(reading("falloff = 'root'"), [15, 19]);
}

#[test]
fn the_front_and_the_weak_spot_are_sensed_and_can_be_ordered() {
    let mut field = field("influence = true", "..........", "man@0 man@1;leader = true", "man@4 man@8 man@9");
    assert_eq!(
        ["front.ahead", "weak_spot.ahead", "weak_spot.control"].map(|name| field.sense(0, name)),
        [4, 8, -18]
    );
    assert_eq!(["front.distance", "weak_spot.distance"].map(|name| field.sense(5, name)), [2, 4]);
    field.until(3, &["", "", "", "", "", "attack_weak_spot"]);
    assert_eq!((field.order(0), field.sense(0, "order.ahead")), ("attack_area", 8));
}

#[test]
fn a_map_holds_only_what_its_faction_has_seen_and_forgets() {
    // Only the second man can see past the wall.
    let danger = |red| field("influence = true", ".#... .#... .....", red, "man@3").sense(0, "danger");
    assert_eq!([danger("man@0"), danger("man@0 man@4")], [0, 5]);

    let mut field = field("influence = { memory = 6, threshold = 0 }", "............", "man@0", "man@10");
    field.until(2, &["wait", "step_back"]);
    assert_eq!(["foe.seen", "danger"].map(|name| field.sense(0, name)), [0, 0], "it sees the cell empty");
    let mut field =
        self::field("influence = { memory = 6, threshold = 0 }", "............", "man@1", "man@11");
    assert_eq!(field.until(2, &["step_back"]).sense(0, "danger"), 2);
    assert_eq!(field.until(6, &[]).sense(0, "danger"), 0);
}

#[test]
fn an_option_after_a_name_adds_senses_and_actions_at_the_end_and_changes_no_rule() {
    let [plain, more] = ["party-4v4", "party-4v4+influence+compass"].map(|name| load(name).unwrap());
    let [senses, all] = [&plain, &more]
        .map(|game| game.spec().roles[0].senses.iter().map(|sense| &sense.name).collect::<Vec<_>>());
    assert!(
        all.starts_with(&senses)
            && all.last().unwrap().starts_with("post.")
            && all.contains(&&"control".to_owned())
    );
    let played = |name| play(&load(name).unwrap(), &mut [Random; 6], 0, Seed::new(0), 0..20);
    assert_eq!(played("skirmish-3v3"), played("skirmish-3v3+compass"));
    for (name, cause) in [
        ("soccer+compass", "is for a scenario"),
        ("ecosystem+influence", "a food chain has none"),
        ("hunt-1v1+fog", "unknown game"),
    ] {
        assert!(load(name).unwrap_err().to_string().contains(cause), "{name}");
    }
}

const CHAIN: &str = "clock = 40
map.rows = ['vv:w', 'v::w']
[food_chain.species]
soldier = { eats = ['fish'], starves = 20 }
fish = { nourishment = 2 }
[[body]]
name = 'fish'
hp = 1
fp = 1
travel = 'swimmer'
[[faction]]
name = 'you'
start = 'fertile'
returns = false
members = ['soldier']
objective = { kind = 'score', points = 4 }
[[faction]]
name = 'wild'
start = 'fertile'
members = [{ body = 'fish', count = 2 }]
objective = { kind = 'survive', ticks = 40 }
";

const HOME: &str = "clock = 40
influence = { memory = 5 }
map.rows = ['.....', '.....']
zones = { west.x = [0, 1], east.x = [3, 4] }
item = [
    { kind = 'food', at = [0, 0] },
    { kind = 'food', at = [4, 1] },
]
[[faction]]
name = 'red'
home = 'west'
start = 'west'
members = ['soldier']
[[faction]]
name = 'blue'
home = 'east'
start = 'east'
leader = true
members = ['archer']
";

fn read(text: &str) -> Result<Battle> {
    Battle::read(&Node::parse(Source::new("s.toml", text, Folder::default()))?)
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    for (text, from, to, line, cause) in [
        (CHAIN, "['fish'], s", "['fsh'], s", 4, "unknown prey `fsh`; did you mean `fish`?"),
        (CHAIN, "'vv:w', 'v::w'", "'vv::', 'v:::'", 5, "fish has nowhere to live"),
        (CHAIN, "'vv:w', 'v::w'", "'::::', '::::'", 3, "no fertile cell"),
        (CHAIN, "fish = {", "fsh = {}\nfish = {", 5, "unknown body `fsh`"),
        (CHAIN, "['soldier']", "['brute']", 3, "`brute` takes part, and is not among the species"),
        (CHAIN, "nourishment = 2", "starves = 2", 5, "would starve"),
        (CHAIN, "nourishment = 2", "eats = 'soldier'", 5, "no attack"),
        (CHAIN, "nourishment", "nurishment", 5, "did you mean `nourishment`"),
        (CHAIN, "eats = ['fish'], starves = 20", "", 16, "enough food"),
        (CHAIN, "nourishment = 2", "nourishment = 0", 16, "enough food"),
        (CHAIN, "returns = false", "leader = true", 14, "a leader fights other sides"),
        (
            HOME,
            "home = 'west'",
            "objective = { kind = 'score', points = 2 }\nhome = 'west'",
            11,
            "enough food",
        ),
        (HOME, "'.....', '.....'", "'#....', '.....'", 6, "a cell that nobody can enter"),
        (HOME, "clock = 40", "food_chain = true", 1, "the path of a file, or a table"),
        (
            CHAIN,
            "[food_chain.species]",
            "food_chain.fertile = 'vegetaton'\n[food_chain.species]",
            3,
            "`vegetation`",
        ),
        (HOME, "clock = 40", "food_chain = 'wodland'", 1, "did you mean `woodland`"),
        (HOME, "clock = 40", "clock_is_rule = false", 1, "the clock is a rule"),
        (HOME, "memory = 5", "falloff = 'cubic'", 2, "unknown falloff"),
        (HOME, "[3, 4]", "[1, 4]", 16, "overlaps"),
        (HOME, "[4, 1]", "[2, 1]", 7, "nobody's home"),
        (HOME, "[4, 1]", "[1, 1]", 16, "no food"),
        (HOME, "home = 'east'\n", "", 14, "`home` is missing"),
        (HOME, "'.....', '.....'", "'..#..', '..#..'", 11, "no way in"),
        (HOME, "leader = true", "returns = true", 18, "only in a `food_chain`"),
    ] {
        read(text).unwrap();
        let error = read(&text.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("s.toml:{line}: ")) && error.contains(cause), "{to}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_scenario_plays_or_is_refused_with_a_line(home: bool, at in 0..300usize, cut in 0..3usize, put in "[0-9.#vw:r \n]{0,2}") {
        let text = if home { HOME } else { CHAIN };
        let at = at % text.len();
        match read(&format!("{}{put}{}", &text[..at], &text[(at + cut).min(text.len())..])) {
            Ok(game) => prop_assert_eq!(play(&game, &mut vec![Random; game.spec().agents.len()], 0, Seed::new(0), 0..2).episodes(), 2),
            Err(error) => prop_assert!(error.to_string().starts_with("s.toml:"), "{}", error),
        }
    }
}
