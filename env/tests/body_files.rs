//! What a body file may and may not say.

mod common;

use common::read_body;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SOLDIER: &str = include_str!("../data/bodies/soldier.toml");

#[test]
fn each_mistake_is_refused_with_its_line_key_and_cause() {
    for (from, to, key, cause) in [
        ("hp = 20", "hp = 0", "hp", "from 1 to 100000"),
        ("fp = 7", "fp = 0", "fp", "from 1 to"),
        ("hp = 20", "hp = 100001", "hp", "to 100000"),
        ("hp = 20", "hp = 99999999999999999999", "hp", "too large"),
        ("hp = 20", "hp = \"20\"", "hp", "expected a whole number"),
        ("hp = 20", "hp = 20.5", "hp", "expected a whole number"),
        ("hp = 20", "hpp = 20", "hpp", "did you mean `hp`"),
        ("armour = 1", "armor = 1", "armor", "did you mean `armour`"),
        ("armour = 1", "armour = -1", "armour", "from 0 to"),
        ("evasion = 5", "evasion = 101", "evasion", "from 0 to 100"),
        ("name = \"soldier\"", "name = \"a soldier\"", "name", "letters, digits"),
        ("hp = 20", "price = -1\nhp = 20", "price", "from 0 to 100000"),
        ("hp = 20", "tags = ['on foot']\nhp = 20", "tags[0]", "letters, digits"),
        ("hp = 20", "tags = ['foot', 'foot']\nhp = 20", "tags[1]", "given twice"),
        ("hp = 20", "label = ' '\nhp = 20", "label", "one line of 1 to 64"),
        ("hp = 20", "label = \"a\\u001b[2J\"\nhp = 20", "label", "one line of 1 to 64"),
        ("name = \"slash\"", "name = \"jab\"", "action[1].name", "unique"),
        ("kind = \"guard\"", "kind = \"gaurd\"", "action[4].kind", "did you mean `guard`"),
        ("kind = \"guard\"", "knid = \"guard\"", "action[4].knid", "did you mean `kind`"),
        ("ticks = 1", "ticks = 0", "action[0].ticks", "from 1 to"),
        ("cost = 3", "cost = 8", "action[2].cost", "above the body's fp of 7"),
        ("hit = 80", "hit = 0.8", "action[0].hit", "whole percents: write 80"),
        ("hit = 80", "hit = 1.0", "action[0].hit", "whole percents: write 100"),
        ("hit = 80", "hit = 80.5", "action[0].hit", "whole percents"),
        ("absorb = 60", "power = 60", "action[5].power", "does not apply to kind `guard`"),
        ("hit = 80", "bonus = 50\nhit = 80", "action[0].bonus", "a percent for each tag"),
        ("hit = 80", "bonus = { big = -101 }\nhit = 80", "action[0].bonus.big", "from -100 to 1000"),
        ("hit = 80", "bonus = { 'a b' = 5 }\nhit = 80", "action[0].bonus.a b", "must be a name"),
        ("hit = 80", "after_move = -5\nhit = 80", "action[0].after_move", "from 0 to 1000"),
        ("hit = 80", "area = 99\nhit = 80", "action[0].area", "from 0 to"),
        ("hit = 80", "min_range = 2\nhit = 80", "action[0].min_range", "above the attack's `range` of 1"),
        ("hit = 80", "cooldown = -1\nhit = 80", "action[0].cooldown", "from 0 to"),
        ("hit = 80", "below_hp = 0.5\nhit = 80", "action[0].below_hp", "write 50"),
        ("hit = 80", "below_hp = 4\nhit = 80", "action[0].below_hp", "could never be used"),
        ("hit = 80", "cures = true\nhit = 80", "action[0].cures", "does not apply to kind `attack`"),
        (
            "hit = 80",
            "effect = { ticks = 2, hp = -1, every = 3 }\nhit = 80",
            "action[0].effect.every",
            "never change",
        ),
        (
            "hit = 80",
            "effect = { ticks = 2, hp = -1, every = 0 }\nhit = 80",
            "action[0].effect.every",
            "from 1 to",
        ),
        (
            "hit = 80",
            "effect = { ticks = 2, attack = 1, every = 1 }\nhit = 80",
            "action[0].effect.every",
            "has no `hp`",
        ),
        ("absorb = 60", "area = 1", "action[5].area", "does not apply to kind `guard`"),
        ("restores = 4", "cooldown = 9\nrestores = 4", "action[6].cooldown", "has no `cooldown`"),
        ("restores = 4", "below_hp = 50\nrestores = 4", "action[6].below_hp", "has no `below_hp`"),
        ("restores = 4", "restores = 0", "action[6].restores", "from 1 to"),
        ("restores = 4", "cost = 1\nrestores = 4", "action[6].cost", "`rest` that costs 0"),
    ] {
        let line = 1 + SOLDIER[..SOLDIER.find(from).unwrap()].matches('\n').count();
        let error = read_body(&SOLDIER.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("body.toml:{line}: {key}: ")) && error.contains(cause),
            "{to}: {error}"
        );
    }
}

#[test]
fn what_is_missing_is_named_at_its_table() {
    let last_action = 1 + SOLDIER[..SOLDIER.rfind("[[action]]").unwrap()].matches('\n').count();
    for (from, to, expected) in [
        ("hp = 20\n", "", "body.toml:1: `hp` is missing".to_owned()),
        ("restores = 4", "", format!("body.toml:{last_action}: action[6]: `restores` is missing")),
        (
            "kind = \"rest\"",
            "kind = \"heal\"",
            "body.toml:9: action[0]: a body with actions needs".to_owned(),
        ),
        ("fp = 7", "fp = 7 7", "body.toml:3: not valid TOML".to_owned()),
    ] {
        let error = read_body(&SOLDIER.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.starts_with(&expected), "{error}");
    }
}

#[test]
fn a_body_keeps_its_label_tags_and_price() {
    let body =
        read_body(&format!("label = 'Foot <b>Guard'\ntags = ['foot', 'living']\nprice = 14\n{SOLDIER}"));
    let body = body.unwrap();
    assert_eq!((body.shown_name(), body.price), ("Foot <b>Guard", Some(14)));
    assert_eq!(body.tags, ["foot", "living"]);
    let plain = read_body(SOLDIER).unwrap();
    assert_eq!((plain.shown_name(), plain.price, plain.tags.len()), ("soldier", None, 0));
}

#[test]
fn the_limit_on_actions_is_exact() {
    let with = |count: usize| {
        let actions = (0..count)
            .map(|index| format!("[[action]]\nname='a{index}'\nkind='rest'\nticks=1\nrestores=1\n"));
        read_body(&format!("name='many'\nhp=1\nfp=1\n{}", actions.collect::<String>()))
    };
    assert_eq!(with(32).unwrap().skills.len(), 32);
    assert!(with(33).unwrap_err().to_string().contains("33 actions; the limit is 32"));
}

#[test]
fn a_file_saved_on_windows_is_the_same_body() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("soldier.toml");
    std::fs::write(&path, format!("\u{feff}{}", SOLDIER.replace('\n', "\r\n"))).unwrap();
    let loaded = hexgym_env::combat::Body::load(path.to_str().unwrap(), &Default::default());
    assert_eq!(loaded, read_body(SOLDIER));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_file_is_a_sound_body_or_an_error_with_a_line(
        at in 0..SOLDIER.len(), cut in 0..12usize, put in "[-0-9a-z\\[\\]=\"\n. é]{0,6}",
    ) {
        match read_body(&format!("{}{put}{}", &SOLDIER[..at], &SOLDIER[(at + cut).min(SOLDIER.len())..])) {
            Ok(body) => prop_assert!(body.hp > 0 && body.skills.iter().all(|skill| skill.ticks > 0 && skill.cost <= body.fp)),
            Err(error) => prop_assert!(error.to_string().starts_with("body.toml:"), "{}", error),
        }
    }

    #[test]
    fn any_game_name_loads_or_is_refused(name in "(duel|duel:|)(soldier|brute|[ ,:é./]){0,5}") {
        if let Ok(game) = hexgym_env::games::load(&name) {
            prop_assert_eq!(&hexgym_env::Game::spec(&game).name, &name.replace(' ', ""));
        }
    }
}
