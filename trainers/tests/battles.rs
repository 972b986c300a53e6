//! Battles are fair, each mechanic matters, and a table can learn one.

mod common;

use hexgym_env::games::{self, built_in_file};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{AnyGame, Seed};
use hexgym_minds::lineup;
use hexgym_trainers::evaluate;

const MIRRORS: [(&str, u64); 3] = [("skirmish-3v3", 8000), ("skirmish-10v10", 2000), ("battle-50v50", 200)];
const NO_LEADER: &str = "tests/data/no-leader.toml";

fn play(game: &AnyGame, minds: [&str; 2], episodes: u64) -> Tally {
    evaluate(game, &lineup(game, &minds).unwrap(), 0, Seed::new(21), 0..episodes, &|_| true).unwrap()
}

/// How many standard errors the first side is ahead by.
fn lead(tally: &Tally) -> f64 {
    println!("{} wins, {} draws, {} losses", tally.wins, tally.draws, tally.losses);
    tally.value() / tally.standard_error()
}

#[test]
fn veterans_are_even_on_every_mirror_and_seldom_draw() {
    for (name, episodes) in MIRRORS {
        let tally = play(&games::load(name).unwrap(), ["veteran"; 2], episodes);
        assert!(lead(&tally).abs() < 3.3 && tally.draws * 20 < episodes, "{name}: {tally:?}");
    }
}

#[test]
fn the_veteran_beats_random_and_the_brawler_from_either_seat() {
    for (name, episodes) in MIRRORS.map(|(name, episodes)| (name, episodes / 10)) {
        let game = games::load(name).unwrap();
        for (foe, percent) in [("random", 95), ("brawler", 70)] {
            let wins = [
                play(&game, ["veteran", foe], episodes).wins,
                play(&game, [foe, "veteran"], episodes).losses,
            ];
            assert!(wins.iter().all(|wins| wins * 100 >= percent * episodes), "{name}, {foe}: {wins:?}");
        }
    }
}

#[test]
fn the_captain_beats_no_leader() {
    for (name, episodes) in [("skirmish-10v10", 1000), ("battle-50v50", 50)] {
        assert!(lead(&play(&games::load(name).unwrap(), ["veteran", NO_LEADER], episodes)) > 4.0, "{name}");
    }
}

/// Each squad of skirmish-10v10 gains a herald, who burns to death at the start. Red's heralds are
/// first in the chain of command and blue's last, so only red loses commanders.
#[test]
fn losing_the_commander_costs_battles() {
    let mut file: toml::Table = built_in_file("skirmish-10v10").unwrap().parse().unwrap();
    let mut rows: Vec<Vec<&str>> =
        file["map"]["rows"].as_str().unwrap().lines().map(|row| row.split_whitespace().collect()).collect();
    let fires = [[[2, 0], [2, 15]], [[19, 15], [19, 0]]];
    fires.as_flattened().iter().for_each(|&[x, y]| rows[y][x] = "^");
    file["map"]["rows"] = rows.iter().map(|row| row.concat()).collect::<Vec<_>>().into();
    file.extend(toml::toml! { body = [{ name = "herald", hp = 1, fp = 1 }] });
    for (faction, fires) in fires.into_iter().enumerate() {
        for (squad, [x, y]) in fires.map(|fire| fire.map(|along| along as i64)).into_iter().enumerate() {
            let members = file["faction"][faction]["squad"][squad]["members"].as_array_mut().unwrap();
            members.insert(faction * members.len(), toml::toml! { body = "herald" at = [x, y] }.into());
        }
    }
    let game = games::read(&common::table(&file.to_string())).unwrap();
    assert!(lead(&play(&game, ["veteran"; 2], 2000)) < -4.0);
}

#[test]
fn cover_helps() {
    assert!(lead(&play(&games::load("tests/data/cover.toml").unwrap(), ["veteran"; 2], 2000)) > 4.0);
}

#[test]
fn a_shared_table_learns_to_beat_random() {
    let task = common::against(&games::load("skirmish-3v3").unwrap(), "random", 20_000);
    let mind = common::finish(common::start("kind = 'q-learning'", &task)).mind();
    let tally = common::score(&task, &*mind, 1000);
    assert!(tally.wins >= 900, "{tally:?}");
}

#[test]
fn capture_the_flag_is_even_and_the_raider_beats_every_other_scripted_mind() {
    let game = games::load("capture-the-flag").unwrap();
    assert!(lead(&play(&game, ["raider"; 2], 2000)).abs() < 3.3);
    for other in ["veteran", "petri", "reactive", "deliberative"] {
        assert!(lead(&play(&game, ["raider", other], 1000)) > 3.0, "{other}");
    }
}

#[test]
fn the_stored_trained_minds_beat_the_best_scripted_ones() {
    let flag = games::load("capture-the-flag").unwrap();
    assert!(lead(&play(&flag, ["../results/evolve-flag/seed-0", "raider"], 500)) > 4.0);
    let wild = games::load("ecosystem").unwrap();
    let [trained, scripted] =
        ["../results/evolve-fox/seed-0", "reactive"].map(|mind| play(&wild, [mind, "wildlife"], 3000));
    assert!(
        trained.value() - scripted.value() > 2.5 * trained.standard_error().hypot(scripted.standard_error())
    );
}

/// Where every reading is 0, the strategist is the veteran.
#[test]
fn reading_influence_wins_battles() {
    let game = games::load("skirmish-10v10+influence").unwrap();
    assert!(lead(&play(&game, ["strategist", "veteran"], 2000)) > 3.0);
    let blank = format!("influence.threshold = 1000\n{}", built_in_file("skirmish-10v10").unwrap());
    let blank = games::read(&Node::parse(Source::new("blank", &blank, Folder::default())).unwrap()).unwrap();
    assert_eq!(
        play(&blank, ["strategist", "veteran"], 20),
        play(&games::load("skirmish-10v10").unwrap(), ["veteran"; 2], 20)
    );
}
