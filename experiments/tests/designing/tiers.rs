//! `hexgym tiers`.

use crate::common::Sandbox;
use serde_json::Value;

/// A short duel, which the solver is quick with.
const DUEL: &str = "duel:soldier,soldier --set body.soldier.hp=10";

fn percent(result: &Value) -> f64 {
    50.0 + 50.0 * result["value"].as_f64().unwrap()
}

#[test]
fn in_a_duel_each_tier_wins_exactly_what_was_asked_and_the_cheap_mistakes_come_first() {
    let sandbox = Sandbox::new();
    let line = format!("tiers {DUEL} veteran --against prefer:slash,rest --wins 55,65% --episodes 4000");
    let made = sandbox.json(&format!("{line} --threads 1"));
    assert_eq!(made, sandbox.json(&format!("{line} --threads 3")));
    for (tier, asked) in made["tiers"].as_array().unwrap().iter().zip([55.0, 65.0]) {
        let solved =
            percent(&sandbox.json(&format!("solve {DUEL} --mind tiers/{asked} --against prefer:slash,rest")));
        let played =
            percent(&sandbox.json(&format!("eval {DUEL} tiers/{asked} prefer:slash,rest --episodes 20000")));
        assert!(
            tier["exact"] == true && (solved - asked).abs() < 0.05 && (played - asked).abs() < 1.2,
            "{tier}: {solved}, {played}"
        );
    }
    // The mistakes are listed from the cheapest, so the stronger tier keeps more of the first than of the last.
    let [weak, strong] = [55, 65].map(|wins| {
        serde_json::from_str::<Value>(&sandbox.read(&format!("tiers/{wins}/mind.json"))).unwrap()
    });
    let kept = |(weak, strong): (&Value, &Value)| {
        strong["chance"].as_f64().unwrap() / weak["chance"].as_f64().unwrap()
    };
    let kept: Vec<f64> = weak["mistakes"]
        .as_array()
        .unwrap()
        .iter()
        .zip(strong["mistakes"].as_array().unwrap())
        .map(kept)
        .collect();
    assert!(kept[0] < 1.0 && kept[0] > 1.2 * kept[kept.len() - 1], "{kept:?}");
}

#[test]
fn in_a_battle_tiers_are_near_their_aim_and_keep_their_order_against_another_player() {
    let sandbox = Sandbox::new();
    let made =
        sandbox.json("tiers skirmish-3v3 veteran --against brawler --wins 30,60 --seat blue --episodes 1000");
    let wins = |tier: u32, player: &str| {
        100.0
            - percent(
                &sandbox.json(&format!("eval skirmish-3v3 {player} tiers/{tier} --episodes 1000 --seed 5")),
            )
    };
    assert!([30, 60].iter().all(|&tier| (wins(tier, "brawler") - f64::from(tier)).abs() < 6.0), "{made}");
    assert!(
        wins(30, "veteran") < wins(60, "veteran") && made["tiers"][0]["cut_off_share"].as_f64() < Some(0.02)
    );
    assert!(sandbox.run("watch skirmish-3v3 brawler tiers/30").contains("a mistake, instead of"));
}

#[test]
fn a_stored_tier_makes_each_mistake_with_its_chance() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tier-v1", "tier");
    // It plays paper a half of the time, scissors a fifth, and rock the rest.
    let solved = sandbox.json("solve rock-paper-scissors --mind tier --against prefer:rock");
    assert!(solved["win"] == 0.5 && solved["loss"] == 0.2, "{solved}");
    assert!((percent(&sandbox.json("eval rock-paper-scissors tier prefer:rock")) - 65.0).abs() < 1.5);
    sandbox.write("tier/mind.json", sandbox.read("tier/mind.json").replace("0.5", "0.9"));
    sandbox.refused("eval rock-paper-scissors tier random", &["`rock`", "at most 1"]);
}

#[test]
fn what_cannot_be_made_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/60/mind.json", "mine");
    let before = crate::common::files(&sandbox.path(""));
    for (arguments, cause) in [
        ("random --against veteran --wins 5,50", "no tier of it can win 50%"),
        ("veteran --against passive --wins 50", "still wins"),
        ("optimal --against random --wins 50", "cannot be stored"),
        ("veteran --against random --wins 0.5", "from 1 to 100"),
        ("veteran --against random --wins 50 --seat frist", "did you mean `first`"),
        ("veteran --against random --wins 60,70 --out mine", "holds something else"),
    ] {
        sandbox.refused(&format!("tiers {DUEL} --episodes 500 {arguments}"), &[cause]);
    }
    sandbox.refused("tiers cliff random --against random --wins 50", &["one side"]);
    assert!(crate::common::files(&sandbox.path("")) == before);
}

#[test]
fn a_script_and_its_tiers_play_the_seat_whose_actions_they_name() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", "kind = 'script'\nrule = [{ when = 'foe.action == smash', do = 'brace' }, { do = ['cleave', 'rest'] }]");
    let made = sandbox.json("tiers duel:soldier,brute m.toml --against random --wins 60 --episodes 2000");
    assert_eq!(made["seat"], "second");
    for mind in ["m.toml", "tiers/60"] {
        let export = format!("export {mind} --game duel:soldier,brute --vectors v.jsonl --decisions 5");
        assert!(sandbox.run(&export).contains("as `second`"), "{mind}");
        assert!(sandbox.run(&format!("{export} --seat first")).contains("as `first`"), "{mind}");
    }
}
