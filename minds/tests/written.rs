//! Conditions, scripts, machines, trees and factions' files.

use hexgym_env::input::{Folder, Source};
use hexgym_env::{AnyGame, Game, Mask, Mind, Seed, View, games};
use hexgym_minds::{AnyMind, Minds};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The named senses have these values, and the others 0.
struct Seen<'a>(&'a AnyGame, &'a [(&'a str, f32)], &'a [&'a str]);

impl View for Seen<'_> {
    fn legal(&self) -> Mask {
        let role = &self.0.spec().roles[0];
        (0..role.actions.len()).filter(|&action| !self.2.contains(&role.actions[action].as_str())).collect()
    }

    fn sense(&self, sense: usize) -> f32 {
        self.1
            .iter()
            .find(|(name, _)| *name == self.0.spec().roles[0].senses[sense].name)
            .map_or(0.0, |(_, value)| *value)
    }
}

fn duel() -> AnyGame {
    games::load("duel:soldier,soldier").unwrap()
}

fn cast(text: &str, game: &AnyGame) -> Result<Vec<AnyMind>, String> {
    let minds = Minds::default();
    let blueprint = minds.read(&Source::new("m.toml", text, Folder::default()));
    blueprint.and_then(|blueprint| minds.cast(&*blueprint, game, 0)).map_err(|error| error.to_string())
}

/// The action and the reason, when every action but `illegal` is legal.
fn choice(mind: &mut AnyMind, senses: &[(&str, f32)], illegal: &[&str]) -> String {
    let game = duel();
    let view = Seen(&game, senses, illegal);
    let action = mind.act(&view, &mut Seed::new(0).rng());
    format!("{}: {}", game.spec().roles[0].actions[action], mind.reason(&view))
}

fn holds(condition: &str) -> Result<bool, String> {
    let mut minds = cast(
        &format!("kind = 'script'\nrule = [{{ when = {condition:?}, do = 'jab' }}]\ndo = 'rest'"),
        &duel(),
    )?;
    Ok(choice(
        &mut minds[0],
        &[("hp", 6.0), ("foe.hp", 4.0), ("foe.winding_up", 1.0), ("foe.action", 3.0)],
        &["smash"],
    )
    .starts_with("jab"))
}

#[test]
fn conditions_mean_what_they_say() {
    for (condition, expected) in [
        ("hp < 30 and foe.winding_up", true),
        ("hp<=6 and hp>=6 and hp==6 and hp!=5.5 and not hp<6 and not hp>6", true),
        ("true or true and false", true),
        ("(true or true) and false", false),
        ("not foe.stunned and not not foe.winding_up", true),
        (
            "hp - foe.hp - 1 == 1 and 2 + hp * 2 == 14 and hp / foe.hp == 1.5 and -hp < -5 and hp / 0 == 0",
            true,
        ),
        ("foe.action == slash and foe.action != '(free)' and foe.action == \"slash\"", true),
        ("foe.winding_up + foe.stunned == 1", true),
        ("can(slash) and can(attack) and not can(smash) and not can(heal)", true),
    ] {
        assert_eq!(holds(condition), Ok(expected), "{condition}");
    }
}

#[test]
fn a_bad_condition_is_refused_with_its_line_and_cause() {
    for (condition, cause) in [
        ("hp_precent < 30", "did you mean `hp_percent`"),
        ("hp <", "ends where it needs a sense or a number"),
        ("hp = 3", "a comparison such as `==`"),
        ("hp < 3 && fp < 3", "expected `and`"),
        ("1 < hp < 3", "do not chain"),
        ("(hp < 3", "a closing `)`"),
        ("hp", "not true or false"),
        ("hp < 3x", "not a number"),
        ("foe.action > 2", "is a category"),
        ("foe.action == slsh", "did you mean `slash`"),
        ("can(fly)", "unknown action `fly`"),
        (&"(".repeat(5000), "nested more than 32"),
        (&"true and ".repeat(5000), "more than 1000"),
    ] {
        let error = holds(condition).unwrap_err();
        assert!(error.starts_with("m.toml:2: rule[0].when: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_script_fires_the_first_rule_that_holds_and_is_legal() {
    let mind = &mut cast(include_str!("data/script-v1.toml"), &duel()).unwrap()[0];
    assert_eq!(
        choice(mind, &[("foe.winding_up", 1.0)], &[]),
        "parry: rule 1: hp_percent < 30 and foe.winding_up"
    );
    assert_eq!(choice(mind, &[("foe.winding_up", 1.0)], &["parry", "brace"]), "smash: rule 3: press on");
    assert_eq!(choice(mind, &[], &["smash"]), "slash: rule 3: press on");
    assert!(choice(mind, &[], &["jab", "slash", "smash", "bash"]).ends_with("at random"));
}

#[test]
fn a_machine_remembers_its_state_and_restarts_an_inner_one_on_entry() {
    let mind = &mut cast(include_str!("data/machine-v1.toml"), &duel()).unwrap()[0];
    let mut at = |fp, stunned| choice(mind, &[("fp", fp), ("foe.stunned", stunned)], &[]);
    assert_eq!(
        [at(5.0, 0.0), at(5.0, 1.0), at(5.0, 0.0)],
        ["bash: state fight > open", "smash: state fight > finish", "smash: state fight > finish"]
    );
    assert_eq!(
        [at(0.0, 0.0), at(5.0, 0.0), at(7.0, 0.0)],
        ["rest: state recover", "rest: state recover", "bash: state fight > open"]
    );
    at(0.0, 0.0);
    mind.reset();
    assert_eq!(choice(mind, &[("fp", 5.0)], &[]), "bash: state fight > open");
}

#[test]
fn a_tree_tests_flags_ranges_and_categories() {
    let mind = &mut cast(include_str!("data/tree-v1.toml"), &duel()).unwrap()[0];
    assert_eq!(
        choice(mind, &[("foe.winding_up", 1.0), ("foe.action", 4.0)], &[]),
        "brace: foe.winding_up, foe.action == smash"
    );
    assert_eq!(
        choice(mind, &[("foe.winding_up", 1.0), ("foe.action", 3.0)], &[]),
        "jab: foe.winding_up, any other foe.action"
    );
    assert_eq!(choice(mind, &[("fp", 3.0)], &[]), "slash: not (foe.winding_up), fp >= 2 and fp <= 7");
}

#[test]
fn a_faction_gives_minds_by_name_then_body_then_role() {
    let game = games::load("skirmish-10v10").unwrap();
    let mut minds = cast(include_str!("data/faction-v1.toml"), &game).unwrap();
    let view = Seen(&game, &[], &[]);
    let names = &game.spec().roles[0].actions;
    let chosen: Vec<&str> =
        minds[..5].iter_mut().map(|mind| names[mind.act(&view, &mut Seed::new(0).rng())].as_str()).collect();
    assert_eq!(chosen, ["wait", "wait", "wait", "retreat", "shoot"]);
    assert_eq!(minds[10].reason(&view), "at random");
}

#[test]
fn only_an_optional_faction_may_name_what_the_game_lacks() {
    let game = games::load("skirmish-3v3").unwrap();
    for part in ["bodies.dragon", "combatants.nobody"] {
        let text = format!("kind = 'faction'\n{part} = 'random'");
        assert!(cast(&text, &game).is_err(), "{part}");
        assert!(cast(&format!("optional = true\n{text}"), &game).is_ok(), "{part}");
    }
}

#[test]
fn a_bad_mind_is_refused_with_its_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let looping = folder.path().join("loop.toml").display().to_string();
    std::fs::write(&looping, "kind = 'faction'\ndefault = 'loop.toml'").unwrap();
    for (text, cause) in [
        ("\nkind = 'scrip'", "did you mean `script`"),
        ("kind = 'script'\nversion = 2", "out of range"),
        ("kind = 'script'\ndo = 'slsh'", "did you mean `slash`"),
        ("kind = 'script'\nrule = [{ wehn = 'true', do = 'jab' }]", "did you mean `when`"),
        ("kind = 'script'\nrole = 'leader'\ndo = 'jab'", "unknown role"),
        (
            "kind = 'machine'\nstate = [{ name = 'a', do = 'jab', transition = { when = 'true', to = 'b' } }]",
            "unknown state `b`",
        ),
        ("kind = 'machine'\nstate = [{ name = 'a' }]", "chooses nothing"),
        ("kind = 'tree'\nroot = { if = 'true', then = 'jab' }", "`else` is missing"),
        ("kind = 'tree'\nroot = { switch = 'hp', case = {}, else = 'jab' }", "not a category"),
        ("kind = 'faction'\nbodies.solder = 'random'", "did you mean `soldier`"),
        (&format!("kind = 'faction'\ndefault = '{looping}'"), "cannot be part of another"),
    ] {
        let error = cast(text, &duel()).err().unwrap();
        assert!(error.starts_with("m.toml:2: ") && error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_a_condition_or_an_error_with_a_line(text in "(hp|foe\\.action|slash|and|or|not|can|true|[-+*/()<>=!' é0-9.]| ){0,12}") {
        match holds(&text) {
            Ok(truth) => prop_assert_eq!(holds(&format!("not ({text})")), Ok(!truth)),
            Err(error) => prop_assert!(error.starts_with("m.toml:2: "), "{}", error),
        }
    }
}

const PETRI: &str = include_str!("data/petri-v1.toml");

#[test]
fn a_net_fires_what_is_fully_marked_or_else_most_marked_and_remembers() {
    let mind = &mut cast(PETRI, &duel()).unwrap()[0];
    let (open, hurt) = ([("hp", 5.0), ("foe.stunned", 1.0)], [("hp", 5.0)]);
    assert_eq!(choice(mind, &open, &[]), "smash: smash fires on 2 of its 2 places: hurt, opening");
    assert_eq!(choice(mind, &hurt, &[]), "rest: recover fires on 2 of its 2 places: hurt, did_smash");
    // Recovering took the token of did_smash.
    let fresh = [("hp", 20.0), ("foe.stunned", 1.0)];
    assert_eq!(choice(mind, &fresh, &[]), "jab: jab fires on 2 of its 3 places: opening, did_recover");
    assert_eq!(choice(mind, &open, &["smash", "jab"]), "rest: recover fires on 1 of its 2 places: hurt");
    mind.reset();
    assert_eq!(choice(mind, &fresh, &["smash"]), "jab: jab fires on 1 of its 3 places: opening");

    let (game, mut rng) = (duel(), Seed::new(0).rng());
    let mut tied = |_| {
        mind.reset();
        mind.act(&Seen(&game, &hurt, &[]), &mut rng)
    };
    let smashes =
        (0..1000).map(&mut tied).filter(|&action| game.spec().roles[0].actions[action] == "smash").count();
    assert!((440..560).contains(&smashes), "{smashes}");
}

#[test]
fn each_mistake_in_a_net_is_refused_with_its_line_and_cause() {
    for (from, to, line, cause) in [
        (
            "[\"opening\", \"hurt\"]",
            "[\"opening\", \"hrut\"]",
            14,
            "unknown place `hrut`; did you mean `hurt`?",
        ),
        ("\"did_recover\"", "\"did_rest\"", 23, "unknown place `did_rest`"),
        ("\"did_recover\"", "\"opening\"", 23, "two arcs run from `opening`"),
        ("name = \"opening\"", "name = \"did_jab\"", 22, "two places would be named `did_jab`"),
        ("do = \"rest\"\n", "", 17, "unknown action `recover`"),
        ("hp < 10", "hq < 10", 6, "unknown sense `hq`"),
        ("arcs = [\"did_smash", "arc = [\"did_smash", 19, "did you mean `arcs`"),
    ] {
        let error = cast(&PETRI.replacen(from, to, 1), &duel()).map(drop).unwrap_err();
        assert!(error.starts_with(&format!("m.toml:{line}: ")) && error.contains(cause), "{to}: {error}");
    }
    let many: String =
        (0..60).map(|number| format!("[[place]]\nname = 'p{number}'\nwhen = 'true'\n")).collect();
    assert!(cast(&format!("{PETRI}{many}"), &duel()).map(drop).unwrap_err().contains("the limit is 64"));
}

#[test]
fn a_tree_falls_back_whenever_its_leaf_has_no_legal_action() {
    let game = duel();
    let tree = cast("kind = 'tree'\nroot = 'jab'", &game).unwrap().remove(0);
    let others: Vec<&str> =
        game.spec().roles[0].actions.iter().map(String::as_str).filter(|&name| name != "rest").collect();
    assert!(!tree.fell_back(&Seen(&game, &[], &[])));
    assert!(tree.fell_back(&Seen(&game, &[], &["jab"])));
    assert!(tree.fell_back(&Seen(&game, &[], &others)), "even if only one action is legal");
}
