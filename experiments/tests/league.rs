//! Training in a league, and the built-in mind that it made.

mod common;

use common::Sandbox;

#[test]
fn a_league_spends_exactly_its_budget_and_its_exploiters_find_a_pure_strategy() {
    let sandbox = Sandbox::new();
    let settings =
        "game = 'rock-paper-scissors'\nopponent = 'league'\nepisodes = 30_000\ntrainer.kind = 'q-learning'";
    sandbox.write("league.toml", settings);
    sandbox.run("train league.toml --out out");
    assert_eq!(sandbox.trained("out"), 30_000);
    // A greedy table always throws the same, so an exploiter beats it every time.
    assert!(sandbox.column("out/curves.csv", "exploiter_value").contains(&"1".to_owned()));
}

#[test]
fn a_duellist_from_a_league_beats_opponents_that_one_trained_against_a_script_does_not() {
    let sandbox = Sandbox::new();
    let worst = |opponent: &str| {
        let train =
            "train first-duel --seeds 1 --set episodes=300000 --set evaluation={every=300000,episodes=10}";
        sandbox.run(&format!("{train} --set opponent={opponent} --out {opponent}"));
        let wins = |foe| {
            sandbox.json(&format!("eval duel:soldier,soldier {opponent}/seed-0 {foe} --episodes 500"))["wins"]
                .as_u64()
        };
        ["passive", "random", "brawler", "veteran"].map(wins).into_iter().min().flatten().unwrap()
    };
    let (league, script) = (worst("league"), worst("brawler"));
    assert!(league > 250 && league > script + 100, "{league} against {script}");
}

#[test]
fn dynamic_scripting_in_a_league_improves_on_the_mind_that_it_builds_on() {
    let sandbox = Sandbox::new();
    let settings =
        "game = 'skirmish-3v3'\nopponent = 'league'\nepisodes = 10_000\ntrainer.kind = 'dynamic-scripting'";
    sandbox.write("league.toml", format!("{settings}\nevaluation = {{ every = 10_000, episodes = 400 }}"));
    assert!(sandbox.json("train league.toml")["value"].as_f64().unwrap() > 0.25);
}

#[test]
fn a_mind_that_learned_both_seats_plays_either_without_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "train first-duel --seeds 1 --set game=duel:soldier,brute --set opponent=league --set episodes=2000",
    );
    for sides in ["out/seed-0 random", "random out/seed-0"] {
        let output = sandbox.shell(&format!("hexgym eval duel:soldier,brute {sides} --episodes 1"));
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_league_is_scored_against_veteran_once() {
    let sandbox = Sandbox::new();
    for (out, opponent) in [("alone", "league"), ("listed", "['league','veteran']")] {
        let summary = sandbox.run(&format!(
            "train first-duel --seeds 1 --set opponent={opponent} --set episodes=1000 --out {out}"
        ));
        assert!(summary.lines().next().unwrap().ends_with("scored against veteran"), "{summary}");
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (change, cause) in
        [("evaluation.opponent=league", "hexgym audit"), ("opponent=['league','league']", "twice")]
    {
        sandbox.refused(&format!("train first-duel --set {change}"), &[cause]);
    }
    sandbox.refused("eval soccer master random", &["only duels and battles"]);
}

#[test]
fn master_beats_a_passive_foe_and_veteran_in_each_of_its_games() {
    let sandbox = Sandbox::new();
    for game in ["duel:soldier,soldier", "skirmish-3v3", "skirmish-10v10", "arena-5v5+test"] {
        let wins =
            |foe| sandbox.json(&format!("eval {game} master {foe} --episodes 200"))["wins"].as_u64().unwrap();
        assert!(wins("passive") >= 190 && wins("veteran") >= 150, "{game}");
    }
}
