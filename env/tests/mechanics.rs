//! Bonuses, charges, areas, limits, poison, cures and `slay`, in duels with scripted chance and on small boards.

mod common;
mod field;

use common::{Bout, FIRST, body};
use field::{Field, field};
use hexgym_env::combat::Body;
use hexgym_env::games::{Duel, Games};
use hexgym_env::gym::Episode;
use hexgym_env::input::{Folder, Result};
use hexgym_env::{AnyGame, Event, Game, Seed, Status};

/// A scenario's table for a body with 40 hp, these keys and inline actions, and a rest.
fn unit(name: &str, keys: &str, actions: &[&str]) -> String {
    let actions: String = actions.iter().map(|action| format!("{{ {action} }}, ")).collect();
    let rest = "{ name = 'rest', kind = 'rest', ticks = 1, restores = 1 }";
    format!("[[body]]\nname = '{name}'\nhp = 40\nfp = 9\n{keys}\naction = [{actions}{rest}]\n")
}

/// An attack named `trick` that is sure to land.
fn trick(keys: &str) -> String {
    format!("name = 'trick', kind = 'attack', hit = 100, {keys}")
}

/// The target and the damage of each strike.
fn strikes(events: &[(u32, Event)]) -> Vec<(usize, u32)> {
    let strike = |(_, event): &(u32, Event)| match *event {
        Event::Struck { target, damage, .. } => Some((target, damage)),
        _ => None,
    };
    events.iter().filter_map(strike).collect()
}

fn load(name: &str, files: &[(&str, &str)]) -> (Result<AnyGame>, Vec<String>) {
    let folder = Folder::holding(files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())));
    (Games::default().load(name, &folder), folder.warnings().into_iter().collect())
}

#[test]
fn a_bonus_scales_the_whole_blow_before_armour_and_bonuses_add() {
    let spear = "name='spear', kind='attack', ticks=1, hit=80, power=5, critical=10, critical_power=4";
    for (bonus, is_critical, damage) in [
        ("mounted = 50", false, 7 * 150 / 100 - 3),
        ("mounted = 50", true, 11 * 150 / 100 - 3),
        ("mounted = 50, large = 50", false, 7 * 2 - 3),
        ("mounted = -30", false, 7 * 70 / 100 - 3),
        ("mounted = -100, large = -100", true, 0),
        ("foot = 50", false, 7 - 3),
    ] {
        let target = body("armour = 3, tags = ['mounted','large']", &[]);
        let mut bout = Bout::new(body("attack = 2", &[&format!("{spear}, bonus = {{ {bonus} }}")]), target);
        bout.step(["spear", "sleep"], &[true, is_critical]);
        assert_eq!(bout.points(1).0, 20 - damage, "{bonus}");
    }
}

#[test]
fn on_a_board_a_bonus_is_sensed_and_picks_the_aimed_attack() {
    let sword = "name = 'sword', kind = 'attack', ticks = 2, hit = 100, power = 8";
    let bodies = unit("pike", "", &[sword, &trick("ticks = 2, power = 6, bonus = { mounted = 100 }")])
        + &unit("horse", "tags = 'mounted'", &[]);
    let mut field = field(&bodies, "....", "pike@1", "horse@2 man@0");
    let sensed = [(0, "foe.bonus"), (0, "foe2.bonus"), (1, "foe.bonus_against"), (2, "foe.bonus_against")];
    assert_eq!(sensed.map(|(agent, name)| field.sense(agent, name)), [100, 0, 100, 0]);
    assert_eq!(field.until(1, &["attack_foe"]).sense(1, "threat"), 12);
    field.until(2, &[]).until(4, &["attack_foe2"]);
    assert_eq!(strikes(&field.events), [(1, 12), (2, 8)]);
    assert_eq!(field.ticks_of("Favoured"), [2]);
}

#[test]
fn only_a_move_that_arrived_makes_the_next_attack_a_charge() {
    let bodies = unit("rider", "", &[&trick("ticks = 1, power = 5, range = 3, after_move = 50")]);
    let mut rider = field(&bodies, ".....", "rider@0", "man@3");
    assert_eq!(rider.sense(0, "moved"), 0);
    rider.until(1, &["trick"]).until(3, &["step_ahead"]);
    assert_eq!((rider.sense(0, "moved"), rider.sense(0, "opening")), (1, 1));
    rider.until(5, &["trick"]).until(7, &["step_ahead"]).until(8, &["wait"]).until(9, &["trick"]);
    assert_eq!(strikes(&rider.events), [(1, 5), (1, 7), (1, 5), (1, 5)]);
    assert_eq!(rider.ticks_of("Charged"), [4]);

    let mut blocked = field(&bodies, "...", "rider@0", "man@2");
    blocked.until(1, &["step_ahead", "charge"]).until(2, &[]).until(3, &["trick"]);
    assert_eq!((blocked.ticks_of("Bumped"), strikes(&blocked.events)), (vec![2], vec![(1, 5)]));
}

#[test]
fn an_area_strikes_each_foe_around_the_target_and_no_friend() {
    let bodies = unit("mage", "", &[&trick("ticks = 2, power = 4, range = 4, area = 1")]);
    // The lone post is the weakest and the nearest, but the attack goes where it catches most.
    let mut field = field(&bodies, "...... ......", "mage@0 man@4,1", "post@1 man@4 man@5");
    assert_eq!((field.sense(0, "foes_in_area"), field.sense(4, "area_threat")), (2, 0));
    field.until(1, &["trick"]);
    assert_eq!((field.sense(4, "area_threat"), field.sense(4, "threat")), (1, 0));
    assert_eq!(strikes(&field.until(2, &[]).events), [(3, 4), (4, 4)]);
}

#[test]
fn an_area_is_the_hexagon_of_its_radius_up_to_the_edge_of_the_map() {
    let crowd: Vec<String> = (0..7).flat_map(|y| (1..8).map(move |x| format!("post@{x},{y}"))).collect();
    for area in 0..=3 {
        let bodies = unit("mage", "", &[&trick(&format!("ticks = 1, power = 1, range = 9, area = {area}"))]);
        let mut field = field(&bodies, &["........"; 7].join(" "), "mage@0,3", &crowd.join(" "));
        // The target is next to the mage, so only the part of the hexagon that holds posts is struck.
        let struck = strikes(&field.until(1, &["attack_foe"]).events);
        let place = |agent: usize| hexgym_env::board::Hex::from_offset((agent - 1) % 7 + 1, (agent - 1) / 7);
        let inside = (1..=49).filter(|&agent| (place(agent) - place(struck[0].0)).length() <= area);
        let mut targets: Vec<usize> = struck.iter().map(|&(target, _)| target).collect();
        targets.sort_unstable();
        assert_eq!(targets, inside.collect::<Vec<_>>(), "area {area}");
    }
}

#[test]
fn each_strike_of_an_area_is_rolled_alone() {
    let bodies = unit(
        "mage",
        "",
        &["name = 'trick', kind = 'attack', ticks = 1, hit = 60, power = 1, range = 4, area = 1"],
    );
    let Field { game, .. } = field(&bodies, ".....", "mage@0", "post@2 post@3 post@4");
    let (mut episode, mut counts) = (Episode::new(&game), [0.0; 4]);
    for seed in 0..4000 {
        let mut events = Vec::new();
        episode.start(&game, Seed::new(seed));
        episode.choose_all(&game, |_, _, _| game.spec().roles[0].action("trick").unwrap());
        episode.step(&game, &mut events);
        counts[strikes(&events).len()] += 1.0 / 4000.0;
    }
    let binomial = [0.064f64, 0.288, 0.432, 0.216];
    assert!(counts.iter().zip(binomial).all(|(share, exact)| (share - exact).abs() < 0.03), "{counts:?}");
}

#[test]
fn a_least_range_is_checked_when_declared_and_again_on_completion() {
    let bodies = unit("bow", "", &[&trick("ticks = 3, power = 4, range = 4, min_range = 2")]);
    let mut both = field(&bodies, "......", "bow@1", "post@0 man@4");
    assert_eq!(["trick", "attack_foe", "attack_foe2"].map(|name| both.can(0, name)), [true, false, true]);
    assert_eq!((both.sense(0, "foes_too_near"), both.sense(2, "foe.min_range")), (1, 2));
    assert_eq!(strikes(&both.until(3, &["trick"]).events), [(2, 4)]);

    let mut rushed = field(&bodies, "......", "bow@1", "man@3");
    rushed.until(3, &["trick", "close_in"]);
    assert_eq!((rushed.ticks_of("TooNear"), strikes(&rushed.events)), (vec![3], vec![]));
    assert!(!rushed.can(0, "trick") && !rushed.can(0, "attack_foe"));
}

#[test]
fn a_cooldown_counts_from_the_declaration_even_of_a_miss() {
    let mut bout =
        Bout::new(body("", &["name='slam', kind='attack', ticks=2, hit=50, cooldown=4"]), body("", &[]));
    bout.step(["slam", "sleep"], &[false]);
    assert_eq!((bout.sense(0, "cooldown.slam"), bout.sense(1, "foe.cooldown.slam")), (2, 2));
    assert!(!bout.step(["wait", "-"], &[]).legal(0).contains(&"slam"));
    assert!(bout.step(["wait", "-"], &[]).legal(0).contains(&"slam"));

    let mut field =
        field(&unit("ogre", "", &[&trick("ticks = 2, power = 1, cooldown = 7")]), "..", "ogre@0", "man@1");
    assert_eq!(
        (field.until(3, &["trick"]).sense(0, "cooldown.trick"), field.sense(1, "foe.cooling")),
        (4, 1)
    );
    assert_eq!(field.until(30, &["attack_foe"]).ticks_of("Struck"), [2, 9, 16, 23, 30]);
}

#[test]
fn a_cooldown_on_a_run_bars_every_action_that_runs_and_leaves_the_walk() {
    let moves =
        ["name = 'dash', kind = 'move', ticks = 1, cooldown = 5", "name = 'walk', kind = 'move', ticks = 3"];
    let mut field = field(&unit("scout", "", &moves), ".........", "scout@1", "post@8");
    field.until(1, &["charge"]);
    assert_eq!(["charge", "flee", "close_in"].map(|name| field.can(0, name)), [false, false, true]);
    assert_eq!(field.until(4, &["close_in"]).until(6, &["charge"]).ticks_of("Moved"), [1, 4, 6]);
}

#[test]
fn below_hp_allows_an_action_at_or_under_that_share_and_healing_bars_it_again() {
    let boss = [
        "name='rage', kind='guard', ticks=1, absorb=1, below_hp=50",
        "name='mend', kind='heal', ticks=1, restores=1",
    ];
    let mut bout = Bout::new(
        body("hp = 21", &boss),
        body(
            "",
            &[
                "name='hit', kind='attack', ticks=1, hit=100, power=10",
                "name='tap', kind='attack', ticks=1, hit=100, power=1",
            ],
        ),
    );
    let seen = |bout: &Bout| (bout.points(0).0, bout.legal(0).contains(&"rage"), bout.sense(1, "foe.phase"));
    assert_eq!(seen(bout.step(["wait", "hit"], &[FIRST])), (11, false, 0));
    assert_eq!(seen(bout.step(["wait", "tap"], &[FIRST])), (10, true, 1));
    assert_eq!(seen(bout.step(["mend", "sleep"], &[])), (11, false, 0));

    let mut field =
        field(&unit("boss", "", &[&trick("ticks = 1, power = 1, below_hp = 75")]), "..", "boss@0", "man@1");
    assert!(!field.until(3, &["trick", "hit"]).can(0, "attack_foe"));
    field.until(7, &["trick", "hit"]);
    assert_eq!(
        (field.ticks_of("Unlocked"), field.ticks_of("Struck { agent: 0"), field.sense(0, "phase")),
        (vec![6], vec![7], 1)
    );
}

const VENOM: &str = "name='venom', kind='attack', ticks=1, hit=90, effect={ ticks=12, hp=-2, every=3 }";

#[test]
fn poison_needs_an_unblocked_strike_and_then_takes_its_hp_through_armour() {
    let guard = "name='guard', kind='guard', ticks=50, block=50, absorb=10";
    for (answers, hp) in [(&[false][..], 20), (&[true, true], 20), (&[true, false], 20 - 2 * 12 / 3)] {
        let mut bout = Bout::new(body("", &[VENOM]), body("armour = 9", &[guard]));
        assert_eq!(bout.step(["venom", "guard"], answers).sense(0, "foe.poison"), 20 - hp);
        assert_eq!(bout.step(["sleep", "-"], &[]).points(1).0, hp);
    }
}

#[test]
fn on_a_board_poison_and_regeneration_act_in_ticks_in_which_nobody_does() {
    let actions = [
        &trick("ticks = 1, effect = { ticks = 12, hp = -2, every = 3 }")[..],
        "name = 'knit', kind = 'boost', ticks = 1, effect = { ticks = 9, hp = 3, every = 4 }",
        "name = 'sleep', kind = 'rest', ticks = 20, restores = 1",
    ];
    let mut field = field(&unit("imp", "", &actions), "..", "imp@0", "imp@1");
    assert_eq!((field.until(1, &["trick"]).sense(0, "foe.poison"), field.sense(1, "poison")), (8, 8));
    field.until(21, &["sleep", "sleep"]);
    assert_eq!((field.ticks_of("Poisoned"), field.sense(1, "hp")), (vec![4, 7, 10, 13], 32));
    assert_eq!(field.until(22, &["sleep", "knit"]).sense(1, "regeneration"), 6);
    field.until(42, &["wait", "sleep"]);
    assert_eq!((field.ticks_of("Regenerated"), field.sense(1, "hp")), (vec![26, 30], 38));
}

#[test]
fn renewed_poison_neither_stacks_nor_loses_its_rhythm_and_can_kill() {
    let bodies = unit("imp", "", &[&trick("ticks = 1, effect = { ticks = 12, hp = -4, every = 3 }")]);
    let mut field = field(&bodies, "..", "imp@0", "post@1");
    assert_eq!(field.until(99, &["trick"]).ticks_of("Poisoned"), [4, 7, 10]);
    assert_eq!(field.result(), (10, Status::Ended, &[1.0, -1.0][..]));
}

#[test]
fn a_duel_in_which_poison_kills_both_at_once_is_a_draw() {
    let mut bout = Bout::new(body("hp = 4", &[VENOM]), body("hp = 4", &[VENOM]));
    bout.step(["venom", "venom"], &[FIRST, true, true]).step(["sleep", "sleep"], &[]);
    assert_eq!(
        (bout.now, bout.turn.status, bout.game.rewards(&bout.state)),
        (7, Status::Ended, &[0.0, 0.0][..])
    );
}

#[test]
fn a_cure_ends_harmful_effects_and_leaves_the_others() {
    let curse = "name='curse', kind='attack', ticks=1, hit=90, effect={ ticks=30, hp=-1, every=9, attack=-1, disables='guard' }";
    let own = [
        "name='bless', kind='boost', ticks=1, effect={ ticks=30, armour=1 }",
        "name='purge', kind='heal', ticks=1, cures=true",
        "name='guard', kind='guard', ticks=1, absorb=1",
    ];
    let mut bout = Bout::new(body("", &own), body("", &[curse]));
    let seen = |bout: &Bout| {
        (
            ["strengthened", "weakened", "poison"].map(|name| bout.sense(0, name)),
            bout.legal(0).contains(&"guard"),
        )
    };
    assert_eq!(seen(bout.step(["bless", "curse"], &[FIRST, true])), ([1, 1, 3], false));
    assert_eq!(seen(bout.step(["purge", "sleep"], &[])), ([1, 0, 0], true));
    assert_eq!(bout.step(["sleep", "-"], &[]).points(0).0, 20);
}

#[test]
fn a_cure_goes_to_the_afflicted_before_the_most_wounded() {
    let bodies = unit("imp", "", &[&trick("ticks = 3, effect = { ticks = 30, hp = -1, every = 5 }")])
        + &unit(
            "priest",
            "",
            &["name = 'purge', kind = 'heal', ticks = 1, restores = 1, range = 2, cures = true"],
        );
    let mut field = field(&bodies, "....", "priest@1 man@2", "man@0 imp@3");
    field.until(3, &["wait", "wait", "hit", "trick"]);
    assert_eq!(
        ["afflicted", "afflicted.distance", "afflicted.poison"].map(|name| field.sense(0, name)),
        [0, 1, 6]
    );
    field.until(4, &["purge"]).until(20, &[]);
    assert_eq!(
        (field.ticks_of("Cured { agent: 0, target: 1"), field.ticks_of("Poisoned")),
        (vec![4], vec![])
    );
}

#[test]
fn a_duel_takes_boosts_and_limited_uses() {
    let own = [
        "name='rage', kind='boost', ticks=1, uses=1, effect={ ticks=2, attack=3 }",
        "name='hit', kind='attack', ticks=1, hit=100, power=1",
    ];
    let mut bout = Bout::new(body("", &own), body("", &[]));
    assert_eq!(bout.sense(1, "foe.uses.rage"), 1);
    assert_eq!(bout.step(["rage", "sleep"], &[]).legal(0), ["hit", "wait", "sleep"]);
    (0..3).for_each(|_| _ = bout.step(["hit", "-"], &[]));
    assert_eq!(strikes(&bout.events), [(1, 4), (1, 4), (1, 1)]);
}

#[test]
fn a_duel_honours_recovery_only_when_asked() {
    let troll = || body("recovery = {hp=2,fp=1,every=20}", &[]);
    let ogre = || body("", &["name='hit', kind='attack', ticks=1, hit=100, power=9, fatigue=9"]);
    for (game, points) in
        [(Duel::new(ogre(), troll()), (11, 2)), (Duel::with_recovery(ogre(), troll()), (15, 4))]
    {
        let mut bout = Bout::of(game);
        assert_eq!(bout.step(["hit", "sleep"], &[]).step(["sleep", "-"], &[]).points(1), points);
    }
    let troll = "name = 'troll'\nhp = 5\nfp = 1\nrecovery = { hp = 1, every = 2 }";
    for (name, expected, warnings) in [
        ("duel:soldier,t.toml+recovery", "duel:soldier,troll+recovery", 0),
        ("duel:soldier,t.toml", "duel:soldier,troll", 0),
        ("duel:soldier,odd+recovery", "duel:soldier,troll", 0),
        ("duel:soldier,brute+recovery", "duel:soldier,brute+recovery", 1),
    ] {
        let (game, warned) = load(name, &[("t.toml", troll), ("odd+recovery", troll)]);
        assert_eq!((game.unwrap().spec().name.as_str(), warned.len()), (expected, warnings));
    }
}

#[test]
fn what_needs_a_board_leaves_a_duel_as_it_was() {
    let duel = |keys: &str| {
        let own =
            body("", &[&format!("name='hit', kind='attack', ticks=1, hit=100, power=4, range=3{keys}")]);
        let mut bout = Bout::new(own, body("", &[]));
        (bout.step(["hit", "sleep"], &[]).points(1), bout.game.spec().roles[0].observation_size())
    };
    assert_eq!(duel(", area=2, min_range=2, after_move=50, bonus={ mounted=50 }"), duel(""));
}

#[test]
fn a_duel_with_too_much_state_for_a_key_has_none() {
    let actions: Vec<String> = (0..8)
        .map(|index| format!("name='a{index}', kind='heal', ticks=1, restores=1, cooldown=99999"))
        .collect();
    let with =
        |count: usize| -> Body { body("", &actions[..count].iter().map(String::as_str).collect::<Vec<_>>()) };
    let has_key = |game: Duel| game.key(&game.new_state()).is_some();
    assert_eq!([2, 8].map(|count| has_key(Duel::new(with(count), with(count)))), [true, false]);
}

const SLAY: &str = "objective = { kind = 'slay', combatant = 'king' }";

#[test]
fn slay_is_met_when_that_enemy_dies_and_lost_when_it_flees() {
    let mut fight =
        field("senses = 'objective'", "......", &format!("man@1;{SLAY}"), "post@0 man@2/name='king'");
    assert_eq!(
        ["foe.quarry", "foe2.quarry", "quarry.distance", "hunted"].map(|name| fight.sense(0, name)),
        [1, 0, 1, 0]
    );
    assert_eq!((fight.sense(2, "hunted"), fight.sense(0, "objective.kind")), (1, 7));
    assert_eq!(fight.until(3, &["attack_foe"]).sense(0, "objective.progress"), 25);
    // Red has all its hp and a quarter of its objective, and blue has 25 of its 30 hp.
    assert!((fight.game.potential(fight.episode.state(), 0) - (1.0 - 25.0 / 30.0 * 0.75)).abs() < 1e-6);
    assert_eq!(fight.until(99, &["attack_foe"]).result(), (12, Status::Ended, &[1.0, -1.0][..]));

    let mut chase = field(
        "zones.exit = [[5, 0]]",
        "......",
        &format!("man@1;{SLAY}"),
        "post@0 man@4/name='king';escape = 'exit'",
    );
    assert_eq!(chase.until(99, &["wait", "", "step_back"]).result(), (2, Status::Ended, &[-1.0, 1.0][..]));
}

#[test]
fn slay_must_name_an_enemy_that_can_be_reached() {
    for (rows, name, cause) in [
        ("....", "kign", "did you mean `king`"),
        ("....", "hero", "is on the side of `red`"),
        ("....", "brute", "is a body"),
        (".##.", "king", "can reach the enemy that it must slay"),
    ] {
        let text = format!(
            "map.rows = '{rows}'\n[[faction]]\nname = 'red'\nmembers = {{ body = 'soldier', name = 'hero', at = [0, 0] }}\n\
             objective = {{ kind = 'slay', combatant = '{name}' }}\n\
             [[faction]]\nname = 'blue'\nmembers = {{ body = 'brute', name = 'king', at = [3, 0] }}"
        );
        let error = load("s.toml", &[("s.toml", &text)]).0.err().unwrap().to_string();
        assert!(error.starts_with("s.toml:5: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_bonus_against_a_tag_that_nobody_has_is_warned_of() {
    for (tag, in_a_battle, in_a_duel) in [
        ("mounted", None, None),
        ("mountd", Some("did you mean `mounted`?"), Some("did you mean `mounted`?")),
        ("horse", Some("not a tag"), Some("not a tag")),
        ("undead", Some("which no body here has"), None),
    ] {
        let bodies = [
            unit("pike", "", &[&trick(&format!("ticks = 1, bonus = {{ {tag} = 50 }}"))]),
            unit("horse", "tags = 'mounted'", &[]),
        ];
        let [pike, horse] = bodies.each_ref().map(|table| table.trim_start_matches("[[body]]"));
        let side = |name: &str, x: u32| {
            format!("{{ name = '{name}', members = {{ body = '{name}.toml', at = [{x}, 0] }} }}")
        };
        let scenario = format!("map.rows = '..'\nfaction = [{}, {}]", side("pike", 0), side("horse", 1));
        for (game, expected) in [("s.toml", in_a_battle), ("duel:pike.toml,horse.toml", in_a_duel)] {
            let (game, warnings) =
                load(game, &[("s.toml", &scenario), ("pike.toml", pike), ("horse.toml", horse)]);
            assert!(game.is_ok() && warnings.len() == usize::from(expected.is_some()), "{tag}: {warnings:?}");
            assert!(expected.is_none_or(|words| warnings[0].contains(words)), "{warnings:?}");
        }
    }
}

#[test]
fn each_mechanic_adds_only_its_own_senses() {
    let senses = |keys: &str| -> Vec<String> {
        let Field { game, .. } = field(
            &unit("imp", "", &[&trick(&format!("ticks = 1, range = 2, {keys}"))]),
            "..",
            "imp@0",
            "man@1",
        );
        game.spec().roles[0].senses.iter().map(|sense| sense.name.clone()).collect()
    };
    let plain = senses("area = 0, min_range = 1, cooldown = 0, after_move = 0");
    assert_eq!(plain.last().unwrap(), "body");
    for (keys, added) in [
        ("after_move = 1", "moved opening"),
        ("area = 1", "foes_in_area area_threat opening"),
        ("min_range = 2", "foes_too_near min_range foe.min_range"),
        ("cooldown = 2", "cooling foe.cooling cooldown.trick"),
        ("below_hp = 50", "phase foe.phase"),
        ("uses = 1", "strengthened weakened disabled foe.strengthened foe.weakened foe.disabled"),
    ] {
        assert_eq!(senses(keys)[plain.len()..].join(" "), added);
    }
}
