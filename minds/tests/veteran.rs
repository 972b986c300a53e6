//! `veteran` with bodies, maps and objectives that it was not written for.

mod common;

use common::random_scenarios::{Dice, OBJECTIVES, Recipe, read};
use hexgym_env::gym::{self, Episode, Tally};
use hexgym_env::input::{Folder, Source};
use hexgym_env::{AnyGame, Event, Game, Mind, Seed, games};
use hexgym_minds::veteran_migration::with_version_1;
use hexgym_minds::{AnyMind, Minds, lineup};
use std::collections::BTreeMap;
use std::ops::Range;

/// Walks into the zone, hits what is in reach, and never leaves.
const SITTER: &str = r#"
kind = "script"
rule = [{ when = "not objective.inside", do = "go_to_objective" }, { do = ["attack", "rest"] }]
"#;

/// The seeds of a property test. `HEXGYM_CASES=20` tries twenty times as many.
fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("HEXGYM_CASES").map_or(1, |times| times.parse().unwrap())
}

/// `veteran` in `seat`, and `other` in the other one.
fn against(game: &AnyGame, seat: usize, other: &str) -> Vec<AnyMind> {
    lineup(game, &if seat == 0 { ["veteran", other] } else { [other, "veteran"] }).unwrap()
}

fn play(game: &AnyGame, seat: usize, other: &str, episodes: u64) -> Tally {
    gym::play(game, &mut against(game, seat, other), seat, Seed::new(1), 0..episodes)
}

/// A scenario with this map and these inline tables for bodies and factions.
fn scenario(rows: &str, bodies: &[&str], factions: [&str; 2]) -> AnyGame {
    let [player, enemy] = factions;
    read(&format!(
        "clock = 1500\nmap.rows = '''\n{rows}'''\nbody = [{}]\n\
         faction = [{{ name = 'player', {player} }}, {{ name = 'enemy', {enemy} }}]\n",
        bodies.join(", ")
    ))
}

/// An inline body with 30 hp unless `keys` says otherwise, these actions, and a rest.
fn body(name: &str, keys: &str, actions: &[&str]) -> String {
    let hp = if keys.contains("hp") { "" } else { "hp = 30," };
    let rest = "{ name = 'rest', kind = 'rest', ticks = 3, restores = 3 }";
    format!(
        "{{ name = '{name}', {hp} fp = 6, {keys} action = [{}] }}",
        [actions, &[rest]].concat().join(", ")
    )
}

fn members(placed: &[(&str, [u32; 2])]) -> String {
    let each: Vec<_> =
        placed.iter().map(|(body, at)| format!("{{ body = '{body}', at = {at:?} }}")).collect();
    format!("members = [{}]", each.join(", "))
}

/// One `hero` against one `foe`, three steps apart in the open.
fn single_combat(hero: &str, foe: &str) -> AnyGame {
    let factions = [members(&[("hero", [2, 1])]), members(&[("foe", [5, 1])])];
    scenario("........\n........\n........\n", &[hero, foe], [&factions[0], &factions[1]])
}

/// How often the first agent declares each action in one episode.
fn declared(game: &AnyGame, other: &str) -> BTreeMap<String, u32> {
    let (mut minds, mut episode, mut events) = (against(game, 0, other), Episode::new(game), Vec::new());
    episode.start(game, Seed::new(1));
    while episode.running() {
        episode.choose_all(game, |agent, at, rng| minds[agent].act(&game.view(&at.state, agent), rng));
        episode.step(game, &mut events);
    }
    let mut counts = BTreeMap::new();
    for (_, event) in events {
        if let Event::Declared { agent: 0, action, .. } = event {
            *counts.entry(game.spec().role_of(0).actions[action].clone()).or_default() += 1;
        }
    }
    counts
}

const SPEAR: &str = "{ name = 'spear', kind = 'attack', ticks = 4, hit = 75, power = 8 }";

#[test]
fn it_finishes_a_passive_foe_whatever_the_bodies_map_and_objective() {
    let mut failures = Vec::new();
    for seed in seeds(240) {
        let objective = OBJECTIVES[seed as usize % OBJECTIVES.len()];
        let game = Recipe { objective, members: 1..=5, mirror: false, clock: 6000 }.game(seed);
        // A passive faction that has only to survive may do so before anyone could reach it.
        for seat in 0..if objective == "survive" { 1 } else { 2 } {
            if play(&game, seat, "prefer:wait", 2).wins < 2 {
                failures.push((objective, seed, seat));
            }
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn it_finishes_a_resting_foe_in_any_duel() {
    let mut failures = Vec::new();
    for seed in seeds(300) {
        let mut dice = Dice::new(seed);
        let foe = match seed % 3 {
            0 => "name = 'b'\nhp = 40\nfp = 5\naction = [{ name = 'rest', kind = 'rest', ticks = 1, restores = 1 }]".into(),
            _ => dice.body("b", false),
        };
        let files = [("a.toml".to_owned(), dice.body("a", false)), ("b.toml".to_owned(), foe)];
        let folder = Folder::holding(BTreeMap::from(files));
        let game = games::Games::default().load("duel:a.toml,b.toml", &folder).unwrap();
        if play(&game, 0, "prefer:rest", 4).wins < 4 {
            failures.push(seed);
        }
    }
    assert_eq!(failures, [0; 0]);
}

#[test]
fn it_beats_brawler_in_mirror_battles_and_finishes_its_own_mirror() {
    let (mut with_brawler, mut with_itself) = (Tally::default(), Tally::default());
    for seed in seeds(100) {
        let game = Recipe { objective: "eliminate", members: 1..=5, mirror: true, clock: 3000 }.game(seed);
        with_brawler += play(&game, seed as usize % 2, "brawler", 10);
        with_itself += play(&game, 0, "veteran", 10);
    }
    assert!(with_brawler.value() > 0.2, "{with_brawler:?}");
    assert!(with_itself.value().abs() < 4.0 * with_itself.standard_error(), "{with_itself:?}");
    assert!(with_itself.cut_off * 100 <= with_itself.episodes(), "{with_itself:?}");
}

/// A duel of two random bodies that use the mechanics, or of one with itself.
fn mechanical_duel(seed: u64, mirror: bool) -> AnyGame {
    let mut dice = Dice::with_mechanics(seed);
    let files = ["a", "b"].map(|name| (format!("{name}.toml"), dice.body(name, true)));
    let name = if mirror { "duel:a.toml,a.toml" } else { "duel:a.toml,b.toml" };
    games::Games::default().load(name, &Folder::holding(files)).unwrap()
}

#[test]
fn it_finishes_a_passive_foe_whatever_the_mechanics() {
    let mut failures = Vec::new();
    for seed in seeds(120) {
        let objective = ["eliminate", "slay", "hold"][seed as usize % 3];
        let game =
            read(&Recipe { objective, members: 1..=5, mirror: false, clock: 6000 }.text_with_mechanics(seed));
        for (game, passive) in [(game, "prefer:wait"), (mechanical_duel(seed, false), "prefer:rest")] {
            if play(&game, seed as usize % 2, passive, 2).wins < 2 {
                failures.push(game.spec().name.clone() + &format!(" of seed {seed}"));
            }
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn it_beats_brawler_and_finishes_its_own_mirror_whatever_the_mechanics() {
    for kind in ["eliminate", "slay", "duel"] {
        let (mut with_brawler, mut with_itself) = (Tally::default(), Tally::default());
        for seed in seeds(60) {
            let recipe = Recipe { objective: kind, members: 1..=5, mirror: true, clock: 3000 };
            let game = if kind == "duel" {
                mechanical_duel(seed, true)
            } else {
                read(&recipe.text_with_mechanics(seed))
            };
            with_brawler += play(&game, seed as usize % 2, "brawler", 10);
            with_itself += play(&game, 0, "veteran", 10);
        }
        println!("{kind}: {:.3} against brawler; {with_itself:?}", with_brawler.value());
        assert!(with_brawler.value() > 0.2, "{kind}: {with_brawler:?}");
        // In some duels neither side can win, since a lone attacker cannot outpace a heal or a regeneration.
        assert!(
            kind == "duel" || with_itself.cut_off * 100 <= with_itself.episodes(),
            "{kind}: {with_itself:?}"
        );
    }
}

/// One side of a random mirror match loses one of the actions that use a mechanic, by way of a mask.
#[test]
fn on_random_rosters_it_does_better_with_each_mechanic_than_without() {
    use hexgym_env::{Action, Mask, Rng, View};

    struct Without(AnyMind, Mask);
    struct Masked<'a>(&'a dyn View, Mask);

    impl View for Masked<'_> {
        fn legal(&self) -> Mask {
            self.0.legal().without(self.1)
        }

        fn sense(&self, sense: usize) -> f32 {
            self.0.sense(sense)
        }

        fn senses(&self, senses: &[usize], values: &mut [f32]) {
            self.0.senses(senses, values);
        }
    }

    impl Mind for Without {
        fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
            self.0.act(&Masked(view, self.1), rng)
        }

        fn reset(&mut self) {
            self.0.reset();
        }
    }

    let names = ["pike", "lance", "burst", "lob", "smite", "frenzy", "venom", "renew", "purge"];
    for is_duel in [false, true] {
        let mut tallies = [Tally::default(); 9];
        for seed in seeds(80) {
            let recipe = Recipe { objective: "eliminate", members: 2..=5, mirror: true, clock: 1000 };
            let game =
                if is_duel { mechanical_duel(seed, true) } else { read(&recipe.text_with_mechanics(seed)) };
            let (spec, seat) = (game.spec(), seed as usize % 2);
            for (name, tally) in names.iter().zip(&mut tallies) {
                let Some(action) = spec.roles[0].action(name) else { continue };
                let hidden = |agent: usize| Mask::EMPTY.with(action, spec.agents[agent].faction != seat);
                let cast = against(&game, 0, "veteran").into_iter().enumerate();
                let mut cast: Vec<_> = cast.map(|(agent, mind)| Without(mind, hidden(agent))).collect();
                *tally += gym::play(&game, &mut cast, seat, Seed::new(seed), 0..20);
            }
        }
        let mut all = Tally::default();
        for (name, tally) in names.iter().zip(tallies) {
            println!("duel {is_duel}, {name}: {:+.3} ± {:.3}", tally.value(), tally.standard_error());
            assert!(tally.value() > -2.0 * tally.standard_error(), "{name} does harm: {tally:?}");
            all += tally;
        }
        assert!(all.value() > 0.1, "{all:?}");
    }
}

#[test]
fn it_uses_the_mechanics_that_pay_and_no_others() {
    let foe = body("foe", "hp = 88, tags = 'mounted',", &[SPEAR]);
    for (pays, keys) in [
        (true, "kind = 'attack', ticks = 4, hit = 75, power = 6, bonus = { mounted = 100 }"),
        (false, "kind = 'attack', ticks = 4, hit = 75, power = 9, bonus = { mounted = -50 }"),
        (true, "kind = 'attack', ticks = 2, hit = 95, power = 3, after_move = 600"),
        (false, "kind = 'attack', ticks = 4, hit = 75, power = 3, after_move = 50"),
        (true, "kind = 'attack', ticks = 3, hit = 95, power = 20, cooldown = 15"),
        (true, "kind = 'attack', ticks = 3, hit = 95, power = 20, below_hp = 60"),
        (true, "kind = 'attack', ticks = 2, hit = 95, effect = { ticks = 20, hp = -2, every = 2 }"),
        (false, "kind = 'attack', ticks = 6, hit = 95, effect = { ticks = 20, hp = -1, every = 10 }"),
        (true, "kind = 'boost', ticks = 2, uses = 2, effect = { ticks = 20, hp = 2, every = 2 }"),
        (false, "kind = 'boost', ticks = 6, effect = { ticks = 20, hp = -2, every = 2, attack = 1 }"),
    ] {
        let hero = body("hero", "hp = 90,", &[SPEAR, &format!("{{ name = 'trick', {keys} }}")]);
        let files =
            [("a.toml", &hero), ("b.toml", &foe)].map(|(name, body)| (name.to_owned(), as_file(body)));
        let duel = games::Games::default().load("duel:a.toml,b.toml", &Folder::holding(files)).unwrap();
        for game in
            [single_combat(&hero, &foe), duel].iter().take(if keys.contains("after_move") { 1 } else { 2 })
        {
            assert_eq!(
                declared(game, "brawler").contains_key("trick"),
                pays,
                "{keys} in {}",
                game.spec().name
            );
            assert!(!pays || play(game, 0, "veteran", 100).value() > 0.3, "{keys} in {}", game.spec().name);
        }
    }
}

/// The text of a body file for an inline body.
fn as_file(body: &str) -> String {
    let table: toml::Table = format!("body = {body}").parse().unwrap();
    table["body"].as_table().unwrap().to_string()
}

#[test]
fn it_finishes_a_foe_when_its_only_attack_has_a_catch() {
    for keys in [
        "power = 8, range = 4, min_range = 3",
        "power = 8, range = 3, cooldown = 12",
        "effect = { ticks = 9, hp = -2, every = 3 }",
        "power = 3, bonus = { big = 100 }",
    ] {
        let hero = body(
            "hero",
            "",
            &[&format!("{{ name = 'trick', kind = 'attack', ticks = 2, hit = 90, {keys} }}")],
        );
        let factions = [members(&[("hero", [4, 1])]), members(&[("foe", [5, 1])])];
        let foe = body("foe", "armour = 3, tags = 'big',", &[SPEAR]);
        let game = scenario("........\n........\n........\n", &[&hero, &foe], [&factions[0], &factions[1]]);
        assert_eq!(play(&game, 0, "prefer:wait", 10).wins, 10, "{keys}");
    }
}

#[test]
fn it_strikes_the_one_to_slay_rather_than_a_weaker_guard() {
    let bodies = [body("hero", "", &[SPEAR]), body("guard", "hp = 10,", &[])];
    let player = members(&[("hero", [1, 0])]) + ", objective = { kind = 'slay', combatant = 'king' }";
    let enemy = "members = [{ body = 'guard', at = [2, 0] }, { body = 'hero', name = 'king', at = [0, 0] }]";
    let game = scenario("....\n", &[&bodies[0], &bodies[1]], [&player, enemy]);
    // A named attack goes to the weakest, so the first three blows that land on the king must be aimed.
    assert!(declared(&game, "prefer:wait")["attack_foe2"] >= 3);
}

#[test]
fn it_dislodges_a_sitter_from_either_seat() {
    let minds = Minds::default();
    let sitter = minds.read(&Source::new("sitter.toml", SITTER, Folder::default())).unwrap();
    let mut tallies = [Tally::default(); 2];
    for seed in seeds(60) {
        let game = Recipe { objective: "hold", members: 1..=4, mirror: true, clock: 3000 }.game(seed);
        for (seat, tally) in tallies.iter_mut().enumerate() {
            let mut cast = against(&game, seat, "random");
            for agent in game.spec().members(1 - seat) {
                cast[agent] = sitter.bind(game.spec(), agent).unwrap();
            }
            *tally += gym::play(&game, &mut cast, seat, Seed::new(1), 0..10);
        }
    }
    for tally in tallies {
        assert!(tally.value() > 0.0 && tally.cut_off * 100 <= tally.episodes(), "{tally:?}");
    }
}

#[test]
fn it_leaves_its_place_in_the_zone_for_a_foe_in_the_zone_even_one_out_of_sight() {
    for sight in [10, 1] {
        let hero = body("hero", &format!("sight = {sight},"), &[SPEAR]);
        let game = read(&format!(
            "map.rows = ['.........', '.........', '.........']\nzones.hall = {{ x = [1, 7] }}\nbody = [{hero}]\n\
             [[faction]]\nname = 'player'\n{}\nobjective = {{ kind = 'hold', zone = 'hall', ticks = 20 }}\n\
             [[faction]]\nname = 'enemy'\n{}\n",
            members(&[("hero", [0, 1])]),
            members(&[("hero", [7, 0])]),
        ));
        assert_eq!(play(&game, 0, "prefer:wait", 10).wins, 10, "with sight {sight}");
    }
}

#[test]
fn it_uses_boosts_effects_and_limited_uses_that_pay_and_no_others() {
    let foe = body("foe", "hp = 90,", &[SPEAR]);
    for (pays, keys) in [
        (true, "kind = 'boost', ticks = 2, effect = { ticks = 40, attack = 6 }"),
        (true, "kind = 'boost', ticks = 2, uses = 1, effect = { ticks = 40, armour = 5 }"),
        (true, "kind = 'attack', ticks = 2, hit = 95, effect = { ticks = 40, attack = -6 }"),
        (true, "kind = 'attack', ticks = 2, hit = 95, effect = { ticks = 40, armour = -6 }"),
        (true, "kind = 'attack', ticks = 2, hit = 95, effect = { ticks = 20, disables = 'attack' }"),
        (true, "kind = 'attack', ticks = 3, hit = 95, power = 25, uses = 2"),
        (true, "kind = 'heal', ticks = 2, restores = 30, uses = 1"),
        (false, "kind = 'boost', ticks = 9, effect = { ticks = 5, attack = 1 }"),
        (false, "kind = 'attack', ticks = 6, hit = 95, effect = { ticks = 20, disables = 'reload' }"),
    ] {
        let game = single_combat(
            &body("hero", "hp = 90,", &[SPEAR, &format!("{{ name = 'trick', {keys} }}")]),
            &foe,
        );
        assert_eq!(declared(&game, "brawler").contains_key("trick"), pays, "{keys}");
        assert!(!pays || play(&game, 0, "veteran", 200).value() > 0.3, "{keys}");
    }
}

#[test]
fn it_finishes_a_foe_that_only_one_of_its_means_can_kill() {
    let attack = |keys: &str| format!("{{ name = 'trick', kind = 'attack', ticks = 2, hit = 90, {keys} }}");
    let boost = "{ name = 'trick', kind = 'boost', ticks = 2, effect = { ticks = 20, attack = 6 } }";
    for (hero_keys, trick, foe_keys) in [
        ("", boost.to_owned(), "armour = 9,"),
        ("", attack("effect = { ticks = 20, armour = -6 }"), "armour = 9,"),
        ("", attack("stun = 9"), ""),
        ("", attack("range = 5, power = 9, uses = 1"), ""),
        ("ammunition = 3,", attack("range = 5, power = 9, shots = 2"), ""),
        ("", attack("range = 5, power = 3"), "armour = 3,"),
        ("", attack("range = 5, power = 1"), "hp = 30, recovery = { hp = 1, every = 2 },"),
    ] {
        let game =
            single_combat(&body("hero", hero_keys, &[SPEAR, &trick]), &body("foe", foe_keys, &[SPEAR]));
        assert_eq!(play(&game, 0, "prefer:wait", 20).wins, 20, "{trick} against {foe_keys}");
    }
}

#[test]
fn it_steps_round_a_foe_rather_than_fight_it_from_a_fire() {
    let (hero, foe) = (body("hero", "hp = 16,", &[SPEAR]), body("foe", "", &[SPEAR]));
    let factions = [members(&[("hero", [0, 1])]), members(&[("foe", [4, 1])])];
    let game = scenario("......\n...^..\n......\n", &[&hero, &foe], [&factions[0], &factions[1]]);
    assert_eq!(play(&game, 0, "prefer:wait", 20).wins, 20);
}

#[test]
fn it_gets_past_an_ally_that_cannot_hurt_and_a_foe_that_it_cannot_hurt() {
    let (hero, porter) = (body("hero", "", &[SPEAR]), body("porter", "", &[]));
    let factions = [members(&[("hero", [0, 1]), ("porter", [3, 1])]), members(&[("porter", [7, 1])])];
    let corridor =
        scenario("....####\n........\n....####\n", &[&hero, &porter], [&factions[0], &factions[1]]);
    assert_eq!(play(&corridor, 0, "prefer:wait", 10).wins, 10);

    // The statue is nearer and has less hp, so `close_in` and a named attack both go for it.
    let statue = body("statue", "hp = 5, armour = 20,", &[]);
    let enemy = "members = [{ body = 'statue', at = [2, 1] }, { body = 'porter', name = 'envoy', at = [5, 1] }], \
                 objective = { kind = 'escort', combatant = 'envoy', zone = 'gate' }";
    for range in [1, 4] {
        let hero = body("hero", "", &[&SPEAR.replace("hit", &format!("range = {range}, hit"))]);
        let game = read(&format!(
            "map.rows = ['........', '........', '........']\nzones.gate = {{ x = 7 }}\n\
             body = [{hero}, {porter}, {statue}]\n\
             faction = [{{ name = 'player', {} }}, {{ name = 'enemy', {enemy} }}]",
            members(&[("hero", [0, 1])]),
        ));
        assert_eq!(play(&game, 0, "prefer:wait", 10).wins, 10, "with range {range}");
    }
}

#[test]
fn it_has_a_memory_only_in_battles_and_states_its_chances_and_reasons_all_the_same() {
    use hexgym_env::{Action, Mask, Rng, View};

    /// Checks each choice against the chances that were stated for it.
    struct Checked(AnyMind);

    impl Mind for Checked {
        fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
            let mut chances = [0.0; Mask::CAPACITY];
            assert!(self.0.chances(view, &mut chances));
            let action = self.0.act(view, rng);
            assert!(view.legal().contains(action) && chances[action] == 1.0);
            let is_step = action < 6;
            assert_eq!(["explore", "find another way"].contains(&self.0.reason(view).as_str()), is_step);
            action
        }

        fn reset(&mut self) {
            self.0.reset();
        }
    }

    for seed in seeds(30) {
        let objective = OBJECTIVES[seed as usize % OBJECTIVES.len()];
        let game = Recipe { objective, members: 1..=3, mirror: false, clock: 3000 }.game(seed);
        let minds = against(&game, 0, "veteran");
        assert!(!minds[0].is_memoryless());
        let mut minds: Vec<_> = minds.into_iter().map(Checked).collect();
        let mut once = || gym::play(&game, &mut minds, 0, Seed::new(1), 0..3);
        assert_eq!(once(), once(), "an episode must not depend on the one before");
    }
    let duel = games::load("duel:soldier,brute").unwrap();
    assert!(against(&duel, 0, "veteran").iter().all(Mind::is_memoryless));
}

/// The total decisions and wins of `veteran` against `random`, which almost any change of choice would alter.
fn totals(games: &[AnyGame], run: impl Fn(&AnyGame, &dyn Fn() -> Tally) -> Tally) -> [u64; 2] {
    let mut total = Tally::default();
    games.iter().for_each(|game| total += run(game, &|| play(game, 0, "random", 20)));
    [total.decisions, total.wins]
}

/// Version 1 shares code with the current version, and stored Python pickles open only while it chooses as it did.
#[test]
fn both_versions_keep_their_choices() {
    let duel = |seed| {
        let mut dice = Dice::new(seed);
        let files = ["a", "b"].map(|name| (format!("{name}.toml"), dice.body(name, false)));
        games::Games::default().load("duel:a.toml,b.toml", &Folder::holding(files)).unwrap()
    };
    let battle = |seed| {
        let objective = OBJECTIVES[seed as usize % OBJECTIVES.len()];
        Recipe { objective, members: 1..=5, mirror: false, clock: 500 }.game(seed)
    };
    let found = [(0..100).map(duel).collect::<Vec<_>>(), (0..60).map(battle).collect()].map(|games| {
        [totals(&games, |game, play| with_version_1(game, play)), totals(&games, |_, play| play())]
    });
    assert_eq!(found, [[[83501, 1532], [76383, 1556]], [[370550, 987], [227217, 1150]]]);
}
