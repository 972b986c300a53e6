//! `prefer:`, the table and its file, and finding minds by name.

use hexgym_env::input::{Folder, Source};
use hexgym_env::{Action, AnyGame, Axis, Game, Mask, Mind, Seed, View, games};
use hexgym_minds::table::{Grid, Table};
use hexgym_minds::{AnyMind, Blueprint, Minds, lineup};
use ndarray::array;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;

/// A duellist's senses are all 0 here, but for `hp`, the first.
struct Seen {
    hp: f32,
    legal: &'static [Action],
}

impl View for Seen {
    fn legal(&self) -> Mask {
        self.legal.iter().copied().collect()
    }

    fn sense(&self, sense: usize) -> f32 {
        if sense == 0 { self.hp } else { 0.0 }
    }
}

fn choices(mind: &mut AnyMind, hp: f32, legal: &'static [Action]) -> Vec<Action> {
    let mut rng = Seed::new(0).rng();
    (0..200).map(|_| mind.act(&Seen { hp, legal }, &mut rng)).collect::<BTreeSet<_>>().into_iter().collect()
}

fn soldiers() -> AnyGame {
    games::load("duel:soldier,soldier").unwrap()
}

/// Under 5 hp it likes `rest` (6), then `jab` (0); from 5 to 9, `slash` (1) and `smash` (2) alike.
fn table() -> Table {
    let values = array![[0.1, 0.7, 0.7, -1.0, 0.0, 0.0, 1e-7], [0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.9]];
    Table::new(soldiers().spec(), &[0], &[Axis::edges("hp", [5.0, 10.0])], &[1, 0], values.view())
}

fn read(text: &str) -> Result<std::sync::Arc<dyn Blueprint>, String> {
    Minds::default()
        .read(&Source::new("mind.json", text, Folder::default()))
        .map_err(|error| error.to_string())
}

#[test]
fn prefer_takes_the_first_legal_name_or_else_any_legal_action() {
    let mind = &mut lineup(&soldiers(), &["prefer:smash, slash", "random"]).unwrap()[0];
    assert_eq!(choices(mind, 1.0, &[0, 1, 2, 6]), [2]);
    assert_eq!(choices(mind, 1.0, &[0, 1, 6]), [1]);
    assert_eq!(choices(mind, 1.0, &[0, 4, 6]), [0, 4, 6]);
}

#[test]
fn wrong_names_are_told_the_nearest_right_one() {
    for (name, expected) in [
        ("prefer:slsah,rest", "did you mean `slash`"),
        ("prefer:", "takes action names"),
        ("prefer:slash,,rest", "takes action names"),
        ("randon", "did you mean `random`"),
        ("nowhere/mind.json", "cannot read nowhere/mind.json"),
    ] {
        let error = lineup(&soldiers(), &[name, "random"]).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(lineup(&soldiers(), &["random"]).err().unwrap().to_string().contains("takes 2 minds"));
}

#[test]
fn a_table_plays_its_best_legal_action_with_random_ties_and_at_random_where_it_has_no_row() {
    let saved = table().file().unwrap();
    for blueprint in [&table() as &dyn Blueprint, &*read(saved.text()).unwrap()] {
        let mind = &mut blueprint.bind(soldiers().spec(), 0).unwrap();
        assert_eq!(choices(mind, 4.0, &[0, 1, 6]), [6]);
        assert_eq!(choices(mind, 4.0, &[0, 1]), [0]);
        assert_eq!(choices(mind, 5.0, &[0, 1, 2, 6]), [1, 2]);
        let mixed =
            &mut read(include_str!("data/policy-v1.json")).unwrap().bind(soldiers().spec(), 0).unwrap();
        assert_eq!(choices(mixed, 4.0, &[0, 1, 6]), [0, 6]);
        assert_eq!(choices(mixed, 5.0, &[0, 1, 6]), [1]);
        assert_eq!(choices(mind, 9.0, &[4, 6]), [6]);
        assert_eq!(choices(mind, 10.0, &[0, 3, 6]), [0, 3, 6]);
        assert_eq!(blueprint.file().unwrap(), saved);
    }
}

#[test]
fn a_table_follows_names_into_another_game_and_tells_of_those_missing() {
    let game = games::load("duel:brute,soldier").unwrap();
    let names = ["punch", "cleave", "slam", "brace", "rest", "jab", "slash"];
    assert_eq!(game.spec().roles[0].actions[..7], names);
    assert_eq!(choices(&mut table().bind(game.spec(), 1).unwrap(), 5.0, &[4, 5, 6]), [6]);

    let brutes = games::load("duel:brute,brute").unwrap();
    assert!(table().bind(brutes.spec(), 0).is_ok());
    let missing = table().missing(brutes.spec(), 0).join(", ");
    assert!(missing.contains("action `jab`, action `slash`") && !missing.contains("brace"), "{missing}");
    let error = table().bind(games::load("cliff").unwrap().spec(), 0).err().unwrap().to_string();
    assert!(error.contains("sense `hp`") && error.contains("action `jab`"), "{error}");
}

#[test]
fn format_version_1_opens() {
    let mind = &mut read(include_str!("data/table-v1.json")).unwrap().bind(soldiers().spec(), 0).unwrap();
    assert_eq!(choices(mind, 4.0, &[0, 1, 6]), [6]);
    assert_eq!(choices(mind, 5.0, &[0, 1, 2, 6]), [1, 2]);
}

#[test]
fn a_newer_format_is_refused_by_its_version() {
    let newer = table().file().unwrap().text().replace("\"version\": 1", "\"version\": 2");
    assert!(read(&newer).err().unwrap().contains("format version is 2"));
}

#[test]
fn a_table_past_the_limit_is_refused_with_the_figure() {
    let axes = vec![Axis::edges("hp", (0..999).map(|edge| edge as f32)); 3];
    let error = Grid::new(&soldiers().spec().roles[0], &axes).unwrap_err().to_string();
    assert!(error.contains("7000000000 cells"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_file_is_refused_or_plays_legally(at in 0..400usize, cut in 0..4usize, put in "[-0-9e\\[\\],\"]{0,3}") {
        let text = table().file().unwrap().text().to_owned();
        let at = at % text.len();
        prop_assert!(read(&text[..at.min(text.len() - 2)]).is_err());
        let altered = read(&format!("{}{put}{}", &text[..at], &text[(at + cut).min(text.len())..]));
        if let Ok(Ok(mut mind)) = altered.map(|blueprint| blueprint.bind(soldiers().spec(), 0)) {
            prop_assert!(choices(&mut mind, 4.0, &[1, 6]).iter().all(|action| [1, 6].contains(action)));
        }
    }

    #[test]
    fn a_key_counts_the_edges_at_or_under_the_value(edges in prop::collection::btree_set(-3..25i8, 0..6), hp in 0..=20i8) {
        let axes = [Axis::edges("hp", edges.iter().map(|&edge| edge.into())), Axis::edges("fp", [0.0, 3.0])];
        let grid = Grid::new(&soldiers().spec().roles[0], &axes).unwrap();
        prop_assert_eq!(grid.key(&Seen { hp: hp.into(), legal: &[0] }), 3 * edges.range(..=hp).count() + 1);
    }
}
