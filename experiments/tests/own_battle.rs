//! Training a mind for a battle of one's own: what is saved, what it starts from, and what the summary says.

mod common;

use common::Sandbox;

const DUEL: &str = "train first-duel --seeds 1";
const BATTLE: &str =
    "train b/experiment.toml --seeds 1 --set evaluation.episodes=20 --set evaluation.every=1000";

fn with_battle() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("init b --battle");
    sandbox
}

fn kinds() -> Vec<String> {
    hexgym::Registry::default().trainers.kinds().iter().map(|kind| kind.name().to_owned()).collect()
}

fn wins_against(summary: &serde_json::Value, opponent: &str) -> f64 {
    let check =
        summary["checks"].as_array().unwrap().iter().find(|check| check["opponent"] == opponent).unwrap();
    let [wins, draws, losses] = ["wins", "draws", "losses"].map(|key| check[key].as_f64().unwrap());
    wins / (wins + draws + losses)
}

#[test]
fn every_trainer_finishes_a_passive_foe_in_a_new_project_and_can_go_on_from_its_mind() {
    let sandbox = with_battle();
    for kind in kinds().iter().filter(|kind| !["minimax-q", "petri", "ppo"].contains(&kind.as_str())) {
        let train = format!("{BATTLE} --set episodes=400 --set trainer.kind={kind}");
        let first = sandbox.json(&format!("{train} --set opponent=prefer:wait --out {kind}"));
        assert!(first["veteran_value"].as_f64().unwrap() > -1.0, "{kind}: {first}");
        assert!(wins_against(&first, "passive") >= 0.95, "{kind}: {first}");
        sandbox.run(&format!("{train} --set trainer.start={kind}/seed-0 --out {kind}-more"));
    }
}

#[test]
fn a_table_that_knows_nothing_plays_as_its_otherwise() {
    let sandbox = with_battle();
    for kind in ["q-learning", "wolf-phc"] {
        sandbox.run(&format!("{BATTLE} --set episodes=1 --set trainer.kind={kind} --set trainer.otherwise=prefer:wait --out {kind}"));
        let mut mind: serde_json::Value =
            serde_json::from_str(&sandbox.read(&format!("{kind}/seed-0/mind.json"))).unwrap();
        assert_eq!(
            mind["rows"][0][1].as_array().unwrap().len(),
            mind["actions"].as_array().unwrap().len() + 1
        );
        mind["rows"] = serde_json::json!([]);
        sandbox.write("empty.json", mind.to_string());
        let played = sandbox.json("eval b/scenario.toml empty.json prefer:wait --episodes 3");
        assert_eq!(played["cut_off"], 3, "{kind}");
    }
}

#[test]
fn no_trainer_saves_a_mind_that_is_worse_than_its_start() {
    let sandbox = Sandbox::new();
    let value = |mind: &str| {
        let played =
            sandbox.json(&format!("eval duel:soldier,soldier {mind} prefer:slash,rest --episodes 20000"));
        played["value"].as_f64().unwrap()
    };
    let start = value("ppo-duel");
    for kind in kinds().iter().filter(|kind| *kind != "petri") {
        sandbox.run(&format!(
            "{DUEL} --set episodes=5000 --set trainer.kind={kind} --set trainer.start=ppo-duel --out {kind}"
        ));
        assert!(value(&format!("{kind}/seed-0")) > start - 0.03, "{kind}");
    }
    assert!(sandbox.run("train sarsa --out sarsa").contains("found nothing clearly better"));
}

#[test]
fn the_curve_ends_with_the_saved_mind_and_snapshots_hold_the_earlier_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", "actions = ['a', 'b']\npayoffs = [[3, -1], [-2, 1]]");
    sandbox.write(
        "e.toml",
        "game = 'game.toml'\nepisodes = 4000\nopponent = [{ mind = 'prefer:a', weight = 1 }, { mind = 'prefer:b', weight = 9 }]
        trainer.kind = 'q-learning'\nevaluation = { every = 2000, exact = true, snapshots = true }",
    );
    sandbox.run("train e.toml");
    // Against even weights `a` is the better, with 1. Against these it is `b`, with 0.1 × −2 + 0.9 × 1.
    let last: f64 = sandbox.column("out/curves.csv", "exact_value")[2].parse().unwrap();
    assert!((last - 0.7).abs() < 1e-6, "{last}");
    assert_eq!(sandbox.read("out/seed-0/snapshots/4000/mind.json"), sandbox.read("out/seed-0/mind.json"));
    assert_ne!(sandbox.read("out/seed-0/snapshots/0/mind.json"), sandbox.read("out/seed-0/mind.json"));
    sandbox.refused("train e.toml --out bad --set opponent=[{mind='random',weight=0}]", &["weight"]);
}

#[test]
fn tables_finish_a_resting_duellist_and_the_summary_tells_of_one_that_does_not() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --seeds 3 --set episodes=20000 --set opponent=prefer:rest";
    // Minimax-Q guards against blows that never come, so it is the untrained mind that must be kept.
    for (kind, keep) in
        [("q-learning", "last"), ("wolf-phc", "last"), ("sarsa", "best"), ("minimax-q", "best")]
    {
        let summary = sandbox
            .json(&format!("{train} --set trainer.kind={kind} --set trainer.keep={keep} --out {kind}"));
        assert!(summary["value"].as_f64().unwrap() >= 0.95, "{kind}: {summary}");
    }
    sandbox.write("idle.toml", "kind = 'rulebase'\nrule = [{ do = 'rest' }]\notherwise = 'prefer:rest'");
    let idle = "--set episodes=10 --set trainer.kind=dynamic-scripting --set trainer.rulebase=idle.toml";
    let said = sandbox.run(&format!("{train} {idle}"));
    assert!(
        said.contains("never wins against veteran")
            && said.contains("mostly stalls until the cut-off against passive"),
        "{said}"
    );
    assert!(sandbox.column("out/curves.csv", "cut_off_share").iter().all(|share| share.parse() == Ok(1.0)));
    assert!(
        sandbox
            .column("out/curves.csv", "mean_ticks")
            .iter()
            .all(|ticks| ticks.parse::<f64>().unwrap() > 100.0)
    );
}

#[test]
fn wolf_phc_settles_near_the_equilibrium_of_each_matrix_game() {
    let sandbox = Sandbox::new();
    sandbox.write("biased.toml", "actions = ['a', 'b']\npayoffs = [[3, -1], [-2, 1]]");
    for (index, game) in ["rock-paper-scissors", "matching-pennies", "biased.toml"].into_iter().enumerate() {
        sandbox.write("e.toml", format!("game = '{game}'\nopponent = 'self'\ntrainer.kind = 'wolf-phc'"));
        sandbox.run(&format!("train e.toml --out out{index}"));
        let solved = sandbox.json(&format!("solve {game} --mind out{index}/seed-0"));
        assert!(solved["exploitability"].as_f64().unwrap() < 0.1, "{game}: {solved}");
    }
}

#[test]
fn a_mind_plays_a_roster_that_lacks_some_of_its_bodies_and_is_told_which() {
    let sandbox = with_battle();
    sandbox.write("b/fewer.toml", sandbox.read("b/scenario.toml").replace(", \"units/ranger.toml\"", ""));
    for kind in ["q-learning", "genetic", "dynamic-scripting"] {
        sandbox.run(&format!("{BATTLE} --set episodes=300 --set trainer.kind={kind} --set trainer.keep=last --set trainer.otherwise=none --out {kind}"));
        let output = sandbox
            .command(&format!("eval b/fewer.toml veteran {kind}/seed-0 --episodes 2"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("`ranger`"), "{kind}: {said}");
    }
    sandbox.refused("eval duel:soldier,soldier q-learning/seed-0 random", &["sense"]);
}

#[test]
fn a_setting_that_cannot_apply_is_refused() {
    let sandbox = with_battle();
    for (changes, part) in [
        ("trainer.start=brawler --set trainer.otherwise=veteran", "`otherwise` does not apply"),
        ("trainer.otherwise=vetran", "veteran"),
        ("trainer.keep=average", "average policy"),
        ("trainer.keep=best --set opponent=self", "fixed opponent"),
    ] {
        sandbox.refused(&format!("{BATTLE} --set {changes}"), &[part]);
    }
}

/// The built-in network trained where these senses were always 0.
#[test]
fn a_network_ignores_senses_that_its_training_never_varied() {
    let sandbox = Sandbox::new();
    let scenario = hexgym::env::games::built_in_file("skirmish-3v3").unwrap();
    sandbox.write("timed.toml", format!("clock_is_rule = true\n{scenario}"));
    let wins = |game: &str| sandbox.json(&format!("eval {game} --episodes 100"))["wins"].clone();
    let usual = wins("skirmish-3v3 ppo-3v3 brawler");
    assert!(usual.as_u64().unwrap() > 50);
    assert_eq!(wins("timed.toml ppo-3v3 brawler"), usual);
    assert_eq!(wins("skirmish-3v3 ppo-3v3 brawler --set body.soldier.ammunition=1"), usual);
}

fn with_warband() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in("../../../examples/warband", "w");
    sandbox
}

#[test]
fn every_file_of_the_warband_is_sound_and_its_numbers_can_be_changed_and_described() {
    let sandbox = with_warband();
    for name in common::files(&sandbox.path("w")).keys().filter(|name| name.ends_with(".toml")) {
        let output = sandbox.command(&format!("check w/{name}")).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
    }
    let described = sandbox.run("describe w/crypt.toml");
    for words in [
        "body cavalry (Heavy Cavalry): hp 38, fp 6, armour 1, evasion 10, price 23; tags mounted",
        "bonus.mounted 100",
        "after_move 80",
        "min_range 2",
        "area 1, cooldown 16, below_hp 60",
        "cures",
        "hp -2 every 3 for 24 ticks",
    ] {
        assert!(described.contains(words), "{words} is not in {described}");
    }
    let play = |changes: &str| {
        sandbox.json(&format!("eval w/hold.toml veteran veteran --episodes 20 {changes}"))["mean_ticks"]
            .as_f64()
            .unwrap()
    };
    let usual = play("");
    assert_eq!(play("--set body.mage.price=1"), usual);
    for change in [
        "spearman.action.spear.bonus.mounted=300",
        "cavalry.action.lance.after_move=300",
        "archer.action.bow.min_range=4",
        "mage.action.fireball.area=4",
        "mage.action.fireball.cooldown=200",
        "mage.action.fireball.below_hp=10",
        "mage.action.poison.effect.hp=-20",
    ] {
        assert_ne!(play(&format!("--set body.{change}")), usual, "{change}");
    }
}

#[test]
fn the_mechanics_are_narrated_and_their_replays_open() {
    let sandbox = with_warband();
    let told: String = (0..4)
        .map(|seed| {
            sandbox.run(&format!("watch w/crypt.toml veteran veteran --seed {seed} --save {seed}.json"));
            sandbox.run(&format!("watch {seed}.json"))
        })
        .chain([sandbox.run("watch w/ambush.toml brawler brawler")])
        .collect();
    for words in [
        "has a bonus of 100% against enemy Heavy Cavalry",
        "player Heavy Cavalry 3 charges",
        "aims nova at every foe within 1 of",
        "cannot use blight again for 10",
        "lich-king is hurt enough to use nova",
        "hp to poison",
        "lich-king regenerates 4 hp",
        "player Healer 5 cures",
        ", poisoned",
        ", hunted",
    ] {
        assert!(told.contains(words), "nothing says `{words}`");
    }
}

#[test]
fn every_trainer_runs_on_its_defaults_with_the_mechanics() {
    let sandbox = with_warband();
    let duel = "duel:w/units/lich.toml,w/units/healer.toml+recovery";
    for (index, game) in ["w/crypt.toml", duel].into_iter().enumerate() {
        sandbox.write(
            "e.toml",
            format!("game = '{game}'\nopponent = 'brawler'\nepisodes = 4\nevaluation.episodes = 2"),
        );
        for kind in kinds().iter().filter(|kind| !["minimax-q", "petri"].contains(&kind.as_str())) {
            let summary = sandbox
                .json(&format!("train e.toml --seeds 1 --set trainer.kind={kind} --out {kind}{index}"));
            assert!(summary["value"].as_f64().unwrap().abs() <= 1.0, "{kind} in {game}: {summary}");
        }
    }
}
