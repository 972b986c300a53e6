//! `hexgym balance --army-budget`.

use crate::common::Sandbox;
use serde_json::{Value, json};

const CYCLE: &str = "balance rock.toml paper.toml scissors.toml --army-budget 20 --episodes 160";

/// Three bodies that differ only in whom their bonus is against, so by symmetry each has a third of the equilibrium.
fn cycle() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, prey) in [("rock", "scissors"), ("paper", "rock"), ("scissors", "paper")] {
        let body = format!(
            "name = '{name}'\ntags = ['{name}']\nprice = 10\nhp = 24\nfp = 1\naction = [
                {{ name = 'strike', kind = 'attack', ticks = 3, hit = 80, power = 4, bonus = {{ {prey} = 100 }} }},
                {{ name = 'walk', kind = 'move', ticks = 2 }},
                {{ name = 'rest', kind = 'rest', ticks = 2, restores = 1 }},
            ]"
        );
        sandbox.write(&format!("{name}.toml"), body);
    }
    sandbox
}

fn column(table: &Value, name: &str) -> Vec<f64> {
    table.as_array().unwrap().iter().map(|row| row[name].as_f64().unwrap()).collect()
}

/// The flags that make the changes that a search suggested.
fn changes(result: &Value) -> String {
    let flag = |change: &Value| format!(" --set {}={}", change["key"].as_str().unwrap(), change["to"]);
    result["changes"].as_array().unwrap().iter().map(flag).collect()
}

#[test]
fn a_symmetric_cycle_needs_no_change_on_any_threads() {
    let sandbox = cycle();
    let result = sandbox.json(&format!("{CYCLE} --mind brawler --threads 1"));
    assert_eq!(result, sandbox.json(&format!("{CYCLE} --mind brawler --threads 3")));
    assert!(
        column(&result["bodies"], "share").iter().all(|share| (share - 1.0 / 3.0).abs() < 0.1),
        "{result}"
    );
    assert!(result["balanced"] == true && result["dominant"] == json!([]) && result["changes"].is_null());
}

#[test]
fn only_a_tag_that_the_whole_roster_lacks_gets_a_warning() {
    let sandbox = cycle();
    let warnings = |bodies: &str| {
        let line = format!("balance {bodies} --army-budget 10 --episodes 16 --tries 1 --mind brawler");
        String::from_utf8(sandbox.command(&line).output().unwrap().stderr).unwrap()
    };
    assert!(!warnings("rock.toml paper.toml scissors.toml").contains("warning"));
    let lacking = warnings("rock.toml paper.toml");
    assert!(lacking.contains("`scissors`") && lacking.matches("warning").count() == 1, "{lacking}");
}

#[test]
fn a_body_that_is_too_cheap_or_too_strong_is_found_and_mended() {
    let sandbox = cycle();
    for (fault, flags) in [("body.paper.price=5", ""), ("body.paper.hp=90", "--tune body.paper.hp")] {
        let result = sandbox.json(&format!("{CYCLE} --mind brawler --set {fault} {flags}"));
        assert!(result["dominant"] == json!(["paper"]) && result["balanced"] == true, "{result}");
        let again = format!("{CYCLE} --mind brawler --seed 9 --set {fault}{}", changes(&result));
        assert!(sandbox.json(&again)["never_picked"] == json!([]), "{result}");
    }
}

#[test]
fn a_body_with_no_use_cannot_be_priced_into_the_mix() {
    let sandbox = cycle();
    let line = format!("{CYCLE} --mind brawler --tries 2 --set body.rock.hp=1 --tune body.rock.sight --json");
    let output = sandbox.command(&line).output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && result["balanced"] == false);
    assert!(result["never_picked"].as_array().unwrap().contains(&json!("rock")));
}

#[test]
fn a_scenario_gives_its_roster_and_other_minds_give_their_verdicts() {
    let sandbox = cycle();
    sandbox.write(
        "s.toml",
        "name = 'yard'\nmap.rows = ['......', '......', '......']\nzones = { west = { x = 0 }, east = { x = -1 } }\nfaction = [
            { name = 'west', start = 'west', members = ['rock.toml', 'paper.toml'] },
            { name = 'east', start = 'east', members = ['scissors.toml'] },
        ]",
    );
    let result = sandbox
        .json("balance s.toml --army-budget 10 --episodes 160 --train q-learning --budget 200 --out page");
    assert!(
        column(&result["mix"], "probability").iter().all(|share| (share - 1.0 / 3.0).abs() < 0.05),
        "{result}"
    );
    let plays = sandbox.column("page/opinions.csv", "play");
    assert!(plays.len() == 6 && plays[0] == "brawler" && plays[3] == "trained by q-learning", "{plays:?}");
    assert!(result["disagreement"].is_null());
}

#[test]
fn a_roster_that_cannot_be_searched_is_refused() {
    let sandbox = cycle();
    for (arguments, cause) in [
        ("rock.toml soldier --army-budget 20", "--set body.soldier.price=N"),
        ("rock.toml paper.toml --army-budget 9", "more than the whole"),
        ("rock.toml paper.toml --army-budget 4000", "the limit is 40"),
        ("rock.toml paper.toml --budget 100", "give --army-budget"),
        ("rock.toml paper.toml --army-budget 20 --mind random --mind veteran", "one --mind"),
        ("rock.toml paper.toml --army-budget 20 --set body.rok.hp=1", "did you mean `rock`"),
        ("three-way --army-budget 20", "3 factions"),
    ] {
        sandbox.refused(&format!("balance {arguments}"), &[cause]);
    }
}

#[test]
#[ignore = "slow: .ci/full designing"]
fn a_cheap_body_among_six_is_found_and_its_prices_hold_on_another_seed() {
    let (sandbox, units) =
        (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/warband/units"));
    let bodies = ["spearman", "cavalry", "archer", "mage", "healer", "golem"].map(|name| {
        sandbox.write(&format!("{name}.toml"), std::fs::read(format!("{units}/{name}.toml")).unwrap());
        format!("{name}.toml")
    });
    let line =
        format!("balance {} --army-budget 100 --mind veteran --set body.cavalry.price=12", bodies.join(" "));
    let result = sandbox.json(&line);
    assert!(result["dominant"] == json!(["cavalry"]) && result["balanced"] == true, "{result}");
    let again =
        sandbox.command(&format!("{line}{} --seed 9 --tries 1 --json", changes(&result))).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&again.stdout).unwrap()["never_picked"], json!([]));
}
