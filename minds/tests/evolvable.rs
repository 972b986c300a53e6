//! Networks, rulebases, minds inside minds, and the numbers that evolution changes.

use hexgym_env::gym::{Episode, play};
use hexgym_env::input::{Folder, Result, Source};
use hexgym_env::{AnyGame, Game, Mask, Mind, Role, Seed, Sense, SenseKind, Spec, View, games};
use hexgym_minds::{Blueprint, Minds, Network};
use proptest::prelude::*;
use std::sync::Arc;

const NETWORK: &str = include_str!("data/network-v1.json");
const RULEBASE: &str = include_str!("data/rulebase-v1.toml");

fn read(text: &str) -> Result<Arc<dyn Blueprint>> {
    Minds::default().read(&Source::new("mind", text, Folder::default()))
}

fn duel() -> AnyGame {
    games::load("duel:soldier,soldier").unwrap()
}

/// The first choice of a duel, and its reason.
fn opening(mind: &mut impl Mind, seed: u64) -> (String, String) {
    let (game, mut rng) = (duel(), Seed::new(seed).rng());
    let mut episode = Episode::new(&game);
    episode.start(&game, Seed::new(0));
    let view = game.view(episode.state(), 0);
    mind.reset();
    (game.spec().roles[0].actions[mind.act(&view, &mut rng)].clone(), mind.reason(&view))
}

struct Given(Vec<f32>, Mask);

impl View for Given {
    fn legal(&self) -> Mask {
        self.1
    }

    fn sense(&self, sense: usize) -> f32 {
        self.0[sense]
    }
}

#[test]
fn a_network_in_format_version_1_gives_the_scores_worked_by_hand() {
    let network = read(NETWORK).unwrap();
    // The hidden layer is 1 + 2 + 0.25 + 0.5 and −4 + 0.5, which the ReLU makes 0. The scores are 3.75 and −3.625.
    assert_eq!(
        opening(&mut network.bind(duel().spec(), 0).unwrap(), 0),
        ("smash".into(), "the likeliest of smash 100%".into())
    );
    assert_eq!(network.file().unwrap().text(), NETWORK);
    for (sound, broken) in [
        ("[3.0]", "[1e39]"),
        ("10.0", "1e39"),
        (",\"scale\":0.1", ""),
        ("\"rest\"", "\"smash\""),
        ("[0.25,0.0]", "[0.25]"),
    ] {
        assert!(read(&NETWORK.replace(sound, broken)).is_err(), "{broken}");
    }
    let refusal = network.bind(games::load("cliff").unwrap().spec(), 0).err().unwrap().to_string();
    assert!(refusal.contains("sense `fp`") && refusal.contains("action `rest`"), "{refusal}");
}

#[test]
fn a_network_plays_each_game_as_if_it_had_met_no_other() {
    let tally = |network: &dyn Blueprint, name: &str| {
        let game = games::load(name).unwrap();
        let mut minds = [0, 1].map(|agent| network.bind(game.spec(), agent).unwrap());
        play(&game, &mut minds, 0, Seed::new(0), 0..40)
    };
    let fresh = || read(include_str!("../data/ppo/duel.json")).unwrap();
    let travelled = fresh();
    // Their actions, the names of their categories and the bounds of their senses differ.
    for name in
        ["duel:soldier,soldier", "duel:brute,soldier", "duel:soldier,duellist", "duel:soldier,soldier"]
    {
        assert_eq!(tally(&*travelled, name), tally(&*fresh(), name), "{name}");
    }
}

#[test]
fn a_network_that_draws_follows_the_softmax_of_the_actions_that_it_knows() {
    let text = r#"{"format": "hexgym-mind", "version": 1, "kind": "network", "game": "g", "game_version": 1, "role": "combatant",
        "inputs": [{"sense": "hp", "centre": 0, "scale": 1}], "actions": ["rest", "jab"], "draw": true,
        "layers": [{"weights": [[0, 0]], "biases": [500, 501.09861]}]}"#;
    let network = read(read(text).unwrap().file().unwrap().text()).unwrap();
    let mut mind = network.bind(duel().spec(), 0).unwrap();
    let jabs = (0..4000).filter(|&seed| opening(&mut mind, seed).0 == "jab").count();
    assert!((2900..3100).contains(&jabs), "{jabs}");
    for (legal, expected) in [(Mask::first(7), [0.75, 0.0, 0.25]), (Mask::from_bits(0b110), [0.0, 0.5, 0.0])]
    {
        let mut chances = [0.0; 7];
        assert!(mind.chances(&Given(vec![0.0; 15], legal), &mut chances));
        assert!(
            [0, 1, 6].iter().zip(expected).all(|(&action, chance)| (chances[action] - chance).abs() < 1e-4)
        );
    }
}

#[test]
fn a_network_of_any_shape_has_the_bits_of_a_plain_loop() {
    for case in 0..60 {
        let rng = &mut Seed::new(case).rng();
        let widths: Vec<usize> =
            [150, 150, 150, 150, 64][rng.below(4)..].iter().map(|&most| 1 + rng.below(most)).collect();
        let (inputs, actions) = (widths[0], widths[widths.len() - 1]);
        let senses = (0..inputs)
            .map(|sense| Sense::new(&format!("s{sense}"), SenseKind::Real(-1.0, 1.0), ""))
            .collect();
        let spec = Spec::new(
            "game",
            1,
            &["one"],
            Role::new("any", senses, (0..actions).map(|action| action.to_string()).collect()),
        );
        let blank = Network::new(
            &spec,
            &[0],
            &(0..inputs).collect::<Vec<_>>(),
            &widths[1..widths.len() - 1],
            Seed::new(0),
        )
        .unwrap();
        let weights: Vec<f64> =
            blank.parameters().iter().map(|_| f64::from(rng.unit() as f32 - 0.5)).collect();
        let mut mind = read(blank.with_parameters(&weights).unwrap().file().unwrap().text())
            .unwrap()
            .bind(&spec, 0)
            .unwrap();
        for _ in 0..5 {
            let view = Given((0..inputs).map(|_| rng.unit() as f32 - 0.5).collect(), Mask::first(actions));
            let (mut signal, mut rest) = (view.0.clone(), &weights[..]);
            for (layer, &to) in widths[1..].iter().enumerate() {
                let rows = rest.split_off(..(signal.len() + 1) * to).unwrap();
                let input = |row: usize| if layer > 0 { signal[row].max(0.0) } else { signal[row] };
                let weight = |row: usize, output: usize| rows[row * to + output] as f32;
                let sum = |output| {
                    (0..signal.len()).fold(weight(signal.len(), output), |sum, row| {
                        input(row).mul_add(weight(row, output), sum)
                    })
                };
                signal = (0..to).map(sum).collect();
            }
            let best = signal.iter().copied().fold(f32::MIN, f32::max);
            assert_eq!(signal[mind.act(&view, rng)], best, "{widths:?}");
            let chance = 100.0 / signal.iter().map(|score| (score - best).exp()).sum::<f32>();
            let reason = mind.reason(&view);
            let shown: f32 = reason.split([' ', '%']).nth(4).unwrap().parse().unwrap();
            assert!((shown - chance).abs() < 0.6, "{reason}: {chance}");
        }
    }
}

#[test]
fn a_rulebase_in_format_version_1_draws_by_weight_below_its_ceiling() {
    let bound = |text: &str| read(text).unwrap().bind(duel().spec(), 0).unwrap();
    let mut mind = bound(RULEBASE);
    let openings: Vec<String> = (0..2000).map(|seed| opening(&mut mind, seed).0).collect();
    let jabs = openings.iter().filter(|action| *action == "jab").count();
    assert!(
        openings.iter().all(|action| action == "jab" || action == "smash") && jabs.abs_diff(1500) < 70,
        "{jabs}"
    );
    assert_eq!(opening(&mut bound(&RULEBASE.replace("size = 1", "size = 1\ndraw = false")), 0).0, "jab");
    assert_eq!(
        opening(&mut bound(&RULEBASE.replace("size = 1", "size = 9")), 0).0,
        "smash",
        "priority comes before weight"
    );
    assert_eq!(opening(&mut bound(&RULEBASE.replace("ceiling = 1000", "ceiling = 9")), 0).0, "rest");
}

#[test]
fn numbers_change_in_place_and_keep_their_kind() {
    let text = |when: &str| {
        format!(
            "# fp < 99\nkind = 'script'\n\n[[rule]]\nwhy = 'below 3'\nwhen = \"{when}\" # tuned\ndo = 'rest'\n"
        )
    };
    let script = read(&text("foe2.hp < 3 and hp > -2 * 0.5")).unwrap();
    assert_eq!(script.parameters().iter().map(|number| number.value).collect::<Vec<_>>(), [3.0, 2.0, 0.5]);
    let changed = script.with_parameters(&[7.6, -1.0, 0.12345]).unwrap();
    assert_eq!(changed.file().unwrap().text(), text("foe2.hp < 8 and hp > -0 * 0.123"));
    assert!(script.with_parameters(&[1.0]).is_err() && script.with_parameters(&[f64::NAN; 3]).is_err());
}

#[test]
fn a_saved_mind_holds_the_files_that_it_named() {
    let (folder, game) = (tempfile::tempdir().unwrap(), duel());
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let open = |name: &str| Minds::default().read(&Source::open(&folder.path().join(name)).unwrap());
    write("net.json", NETWORK);
    write("reflex.toml", "kind = 'script'\notherwise = 'net.json'\nrule = { when = 'hp < 9', do = 'guard' }");
    write("faction.toml", "kind = 'faction'\nbodies.soldier = 'reflex.toml'\ndefault = 'random'");
    let result = |mind: &dyn Blueprint| {
        play(
            &game,
            &mut [mind.bind(game.spec(), 0).unwrap(), hexgym_minds::AnyMind::new(hexgym_env::Random)],
            0,
            Seed::new(1),
            0..200,
        )
    };
    let faction = open("faction.toml").unwrap();
    assert_eq!(result(&*read(faction.file().unwrap().text()).unwrap()), result(&*faction));
    assert_ne!(result(&*open("net.json").unwrap()), result(&*faction));
    write("loop.toml", "kind = 'script'\notherwise = 'loop.toml'");
    assert!(open("loop.toml").err().unwrap().to_string().contains("name itself"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_parameters_give_a_mind_that_plays_and_survives_its_file(which in 0..5usize, values in prop::collection::vec(prop_oneof![-9.0..9.0, -1e300..1e300], 64)) {
        let files = [NETWORK, RULEBASE, include_str!("data/policy-v1.json"), include_str!("data/table-v1.json"), include_str!("data/tree-v1.toml")];
        let (game, mind) = (duel(), read(files[which]).unwrap());
        let changed = mind.with_parameters(&values[..mind.parameters().len()]).unwrap();
        let result = |mind: &dyn Blueprint| mind.bind(game.spec(), 0).map(|mind| play(&game, &mut [mind.clone(), mind], 0, Seed::new(1), 0..3));
        prop_assert_eq!(result(&*read(changed.file().unwrap().text()).unwrap()), result(&*changed));
    }

    #[test]
    fn an_altered_file_is_refused_or_plays(which in 0..2usize, place in 0..2000usize, cut in 0..6usize, insert in "[-0-9e,\\[\\]\"]{0,3}") {
        let mut text = [NETWORK, RULEBASE][which].to_owned();
        let place = place % text.len();
        text.replace_range(place..text.len().min(place + cut), &insert);
        let game = duel();
        match read(&text).and_then(|mind| mind.bind(game.spec(), 0)) {
            Ok(mind) => prop_assert_eq!(play(&game, &mut [mind.clone(), mind], 0, Seed::new(1), 0..2).episodes(), 2),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}

#[test]
fn a_network_binds_to_senses_of_any_range() {
    let kinds = [SenseKind::Real(0.0, f32::MAX), SenseKind::Real(-9.0, -1.0), SenseKind::Whole(0, i32::MAX)];
    for kind in kinds {
        let role = Role::new("any", vec![Sense::new("x", SenseKind::Flag, "")], vec!["a".into()]);
        let mut spec = Spec::new("wide", 1, &["one"], role);
        spec.roles[0].senses[0].kind = kind;
        assert!(Network::new(&spec, &[0], &[0], &[], Seed::new(0)).unwrap().bind(&spec, 0).is_ok());
    }
}
