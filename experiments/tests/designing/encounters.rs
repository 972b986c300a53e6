//! Balancing one battle, and commanding an army in it.

use crate::common::Sandbox;
use serde_json::{Value, json};

fn sandbox_with(west: &str, east: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let scenario = format!(
        "name = 'field'\nclock = 400\nmap.rows = {:?}\nzones = {{ west = {{ x = [0, 1] }}, east = {{ x = [-2, -1] }} }}
        faction = [{{ name = 'west', start = 'west', members = [{west}] }}, {{ name = 'east', start = 'east', members = [{east}] }}]",
        [".........."; 5]
    );
    sandbox.write("s.toml", scenario);
    sandbox
}

fn value(result: &Value) -> f64 {
    result["value"].as_f64().unwrap()
}

#[test]
fn each_side_has_its_own_mind() {
    let sandbox = sandbox_with("'soldier'", "'soldier'");
    let played = |minds| value(&sandbox.json(&format!("balance s.toml {minds} --episodes 20"))["matches"][0]);
    assert_eq!(played("--mind veteran --mind passive"), 1.0);
    assert_eq!(played("--mind passive --mind veteran"), -1.0);
    sandbox.refused("balance s.toml --mind random --mind random --mind random", &["once for each"]);
}

#[test]
fn a_duel_is_tuned_to_a_target_that_the_solver_confirms() {
    let sandbox = Sandbox::new();
    let line = "balance duel:soldier,brute --mind random --tune body.brute.hp --target";
    let result = sandbox.json(&format!("{line} 80%"));
    assert_eq!(result, sandbox.json(&format!("{line} 0.6")));
    let change = format!("--set body.brute.hp={}", result["changes"][0]["to"]);
    let exact = sandbox.json(&format!("solve duel:soldier,brute --mind random --against random {change}"));
    assert!((value(&exact) - 0.6).abs() < 0.05, "{exact}");
    sandbox.refused(&format!("{line} 80"), &["70%"]);
}

#[test]
fn a_count_is_tuned_until_the_armies_match() {
    let sandbox = sandbox_with("{ body = 'soldier', count = 3 }", "'soldier'");
    let line = "balance s.toml --mind brawler --episodes 400 --tolerance 0.25 --tune";
    assert_eq!(
        sandbox.json(&format!("{line} count.east.soldier"))["changes"],
        json!([{"key": "count.east.soldier", "from": 1, "to": 3}])
    );
    sandbox.refused(&format!("{line} count.east.soldir"), &["did you mean `count.east.soldier`"]);
    sandbox.refused("balance duel:soldier,brute --tune count.first.soldier", &["needs a scenario"]);
}

/// The skirmishers outrun and outrange the golems, so they win only if they keep their distance.
#[test]
fn kinds_of_play_that_disagree_are_reported() {
    let sandbox = sandbox_with("'golem.toml'", "'skirmisher.toml'");
    let body = |name, hp, attack, pace| {
        let actions = format!(
            "{{ name = 'strike', kind = 'attack', hit = 100, {attack} }}, {{ name = 'walk', kind = 'move', ticks = {pace} }}, {{ name = 'rest', kind = 'rest', ticks = 1, restores = 1 }}"
        );
        sandbox.write(
            &format!("{name}.toml"),
            format!("name = '{name}'\nhp = {hp}\nfp = 1\nsight = 12\naction = [{actions}]"),
        );
    };
    body("golem", 40, "power = 20, ticks = 2", 6);
    body("skirmisher", 10, "power = 2, ticks = 2, range = 4", 1);
    let line = "balance s.toml --train q-learning --budget 100 --seeds 3 --episodes 50";
    let result = sandbox.json(line);
    let plays: Vec<_> =
        result["opinions"].as_array().unwrap().iter().map(|row| (row["play"].clone(), value(row))).collect();
    assert!(plays.len() == 3 && plays[1].0 == "veteran" && plays[1].1 < 0.0 && plays[2].1 > 0.9, "{plays:?}");
    assert!(result["disagreement"].as_str().unwrap().contains("under brawler"));
    assert!(sandbox.json(&format!("{line} --set body.golem.hp=2"))["disagreement"].is_null());
}

#[test]
fn an_army_on_auto_plays_as_its_mind_and_each_unit_is_asked_with_its_type() {
    let sandbox = sandbox_with("'soldier', 'archer'", "{ body = 'brute', count = 2 }");
    let play = |input: &str| {
        sandbox.write("input", input.repeat(2000));
        sandbox.script("hexgym play s.toml brawler --army --seed 3 --save game.json < input")
    };
    let last = |line| sandbox.run(&format!("watch {line} --json")).lines().last().unwrap().to_owned();
    let shown = play("auto\n");
    assert_eq!(last("game.json"), last("s.toml veteran brawler --seed 3"));
    for body in ["soldier", "archer"] {
        assert!(shown.lines().any(|line| line.starts_with("choose for") && line.contains(body)), "{shown}");
    }
    assert!(shown.contains("You command west") && shown.contains("brute"));
    assert!(
        shown.lines().any(|line| line.contains("attack_foe ")
            && line.contains(" at B")
            && line.contains("brute: hit"))
    );
    assert!(play("wait\n").contains("You lose"));
}
