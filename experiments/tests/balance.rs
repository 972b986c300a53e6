//! Tournaments, changed bodies and balance, against exact results.

mod common;

use common::Sandbox;
use serde_json::{Value, json};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn payoffs_agree_with_the_solver_whatever_the_order_and_the_threads() {
    let (sandbox, game) = (Sandbox::new(), "duel:soldier,brute");
    let minds = ["prefer:slash,cleave,rest", "prefer:jab,punch,rest", "random"];
    let tournament = |minds: &[&str], threads| {
        sandbox.json(&format!("tournament {game} {} --episodes 40001 --threads {threads}", minds.join(" ")))
    };
    let result = tournament(&minds, 1);
    assert_eq!(tournament(&[minds[2], minds[0], minds[1]], 5), result);
    let ranked = |rank: usize| result["ratings"][rank]["mind"].as_str().unwrap();
    let exact = |first, second| {
        number(
            &sandbox.json(&format!("solve {game} --mind {} --against {}", ranked(first), ranked(second)))["value"],
        )
    };
    for (row, column) in [(0, 1), (2, 0), (1, 2)] {
        assert!(
            (number(&result["payoffs"][row][column]) - (exact(row, column) - exact(column, row)) / 2.0).abs()
                < 0.02
        );
    }
    assert_eq!(
        ["wins", "draws", "losses"].iter().map(|name| number(&result["ratings"][0][name])).sum::<f64>(),
        80_002.0
    );
    let pair = tournament(&minds[..2], 2);
    assert_eq!(pair["matches"].as_array().unwrap()[..], result["matches"].as_array().unwrap()[..2]);
}

#[test]
fn a_circle_shows_in_the_payoffs_and_a_mind_that_never_loses_has_a_finite_rating() {
    let sandbox = Sandbox::new();
    let circle =
        sandbox.json("tournament rock-paper-scissors prefer:rock prefer:paper prefer:scissors --episodes 10");
    for rank in 0..3 {
        assert_eq!(circle["ratings"][rank]["rating"], 0.0);
        assert_eq!(number(&circle["payoffs"][rank][(rank + 1) % 3]).abs(), 1.0);
    }
    for game in ["duel:soldier,soldier", "skirmish-3v3"] {
        let best =
            &sandbox.json(&format!("tournament {game} prefer:rest veteran --episodes 20"))["ratings"][0];
        assert!(
            best["mind"] == "veteran" && best["losses"] == 0 && number(&best["high"]) < 1_000.0,
            "{best}"
        );
    }
}

#[test]
fn a_tournament_refuses_what_cannot_be_played_or_would_replace_another() {
    let sandbox = Sandbox::new();
    sandbox.refused("tournament cliff random optimal", &["one side"]);
    sandbox.refused("tournament soccer random", &["from 2 to 256"]);
    sandbox.refused("tournament soccer random random", &["named twice"]);
    sandbox.refused("tournament soccer random prefer:slash", &["prefer:slash", "unknown action"]);
    sandbox.write("m.toml", "kind = 'script'\nrule = [{ do = 'jab' }]");
    let line = "tournament duel:soldier,soldier random m.toml --episodes 10 --out league";
    assert_eq!(sandbox.run(line), sandbox.run(line));
    sandbox.refused(&format!("{line} --set body.soldier.hp=9"), &["a different tournament"]);
    sandbox.refused("report league --out league", &["from something else"]);
    sandbox.write("m.toml", "kind = 'script'\nrule = [{ do = 'slash' }]");
    sandbox.refused(line, &["a different tournament"]);
}

#[test]
fn a_changed_body_is_the_same_as_an_edited_file() {
    let sandbox = Sandbox::new();
    let (_, brute) = hexgym::env::combat::Body::built_in().find(|(name, _)| *name == "brute").unwrap();
    sandbox.write("b.toml", brute.replace("hp = 29", "hp = 12").replace("hit = 80", "hit = 99"));
    let changes = "--set body.brute.hp=12 --set body.brute.action.cleave.hit=99";
    for command in [
        "eval GAME random random",
        "solve GAME --against prefer:cleave,rest --mind random",
        "watch GAME random random",
    ] {
        let run = |game, changes| sandbox.run(&format!("{} {changes}", command.replace("GAME", game)));
        assert_eq!(run("duel:soldier,brute", changes), run("duel:soldier,b.toml", ""));
        assert_ne!(run("duel:soldier,brute", changes), run("duel:soldier,brute", ""));
    }
    let battle = "eval skirmish-3v3 veteran random --episodes 20";
    assert_ne!(sandbox.run(&format!("{battle} --set body.soldier.hp=3")), sandbox.run(battle));
    sandbox.refused(&format!("{battle} --set body.brute.hp=3"), &["unknown body of this game"]);
    sandbox.refused(&format!("{battle} --set body.soldier.fp=1"), &["above the body's fp"]);
    sandbox.refused(&format!("{battle} --set episodes=3"), &["unknown key"]);
}

#[test]
#[ignore = "slow: .ci/full studies"]
fn the_soldier_and_the_brute_are_evened_under_optimal_play() {
    let sandbox = Sandbox::new();
    let result = sandbox.json("balance duel:soldier,brute --tune body.brute.hp=29..33");
    assert!((number(&result["matches"][0]["value"]) - 0.209).abs() < 0.001);
    assert_eq!(result["changes"], json!([{"key": "body.brute.hp", "from": 29, "to": 32}]));
    let tuned = &result["matches"][1];
    assert!(result["even"] == true && number(&tuned["value"]).abs() < 0.05);
    assert!((number(&tuned["wins"]) - number(&tuned["losses"])).abs() < 0.05 * 20_000.0);
}

#[test]
fn the_matrix_has_each_duels_value_and_actions_are_counted() {
    let sandbox = Sandbox::new();
    let (bodies, change) = (["brute", "archer", "soldier", "duellist"], "--set body.soldier.hp=15");
    let result = sandbox.json(&format!("balance {} --mind random {change}", bodies.join(" ")));
    for (row, column) in [(0, 2), (2, 1), (3, 2)] {
        let exact = sandbox.json(&format!(
            "solve duel:{},{} --mind random --against random {change}",
            bodies[row], bodies[column]
        ));
        assert!((number(&result["matrix"][row][column]) - number(&exact["value"])).abs() < 0.03);
    }
    // Every blow lands for 2, so 5 hp take three jabs, and nothing is ever short of fp.
    sandbox.write("post.toml", "name = 'post'\nhp = 5\nfp = 1");
    let line = "balance soldier post.toml --mind prefer:jab --episodes 5000 --set body.soldier.action.jab={hit=100,critical=0}";
    let actions = &sandbox.json(line)["actions"];
    assert_eq!(
        [&actions[0]["action"], &actions[0]["count"], &actions[1]["count"]],
        [&json!("jab"), &json!(15_000), &json!(0)]
    );
}

#[test]
fn trained_play_repeats_and_a_sampled_search_is_confirmed_on_fresh_episodes() {
    let sandbox = Sandbox::new();
    let line =
        "balance soldier brute --train sarsa --budget 2000 --seeds 3 --episodes 500 --set body.brute.hp=5";
    let result = sandbox.json(&format!("{line} --threads 1"));
    assert!(
        result == sandbox.json(&format!("{line} --threads 3")) && number(&result["matches"][0]["low"]) > 0.8
    );
    assert_ne!(result, sandbox.json(&format!("{line} --set trainer.epsilon=1")));

    let tune = "balance duel:soldier,brute --mind random --tune body.soldier.hp --tune body.soldier.evasion";
    let result = sandbox.json(tune);
    let changes: String = result["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!(" --set {}={}", one["key"].as_str().unwrap(), one["to"]))
        .collect();
    let exact = sandbox.json(&format!("solve duel:soldier,brute --mind random --against random{changes}"));
    assert!(result["even"] == true && !changes.is_empty() && number(&exact["value"]).abs() < 0.05, "{exact}");
    let failed = sandbox
        .command("balance duel:soldier,brute --mind random --tune body.brute.sight --json")
        .output()
        .unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert_eq!(serde_json::from_slice::<Value>(&failed.stdout).unwrap()["even"], false);
}

/// The bodies are so slow that most duels reach the cut-off, which the solver's states know nothing of.
#[test]
fn solve_balance_and_eval_agree_where_duels_are_cut_off() {
    let (sandbox, game) = (Sandbox::new(), "duel:strong.toml,weak.toml");
    for (name, hit) in [("strong", 80), ("weak", 40)] {
        let poke = format!("{{ name = 'poke', kind = 'attack', ticks = 100, cost = 1, hit = {hit} }}");
        let rest = "{ name = 'rest', kind = 'rest', ticks = 100, restores = 2 }";
        sandbox.write(
            &format!("{name}.toml"),
            format!("name = '{name}'\nhp = 12\nfp = 2\nattack = 1\naction = [{poke}, {rest}]"),
        );
    }
    let played = sandbox.json(&format!("eval {game} optimal optimal"));
    let (solved, balanced) =
        (sandbox.json(&format!("solve {game}")), sandbox.json(&format!("balance {game}")));
    assert!(number(&solved["value"]) > 0.9 && number(&played["value"]) < 0.6 && solved["exact"] == false);
    assert!((number(&solved["cut_off_share"]) - number(&played["cut_off"]) / 10_000.0).abs() < 0.03);
    for value in [&solved["value_with_cut_off"], &balanced["matches"][0]["value"]] {
        assert!((number(value) - number(&played["value"])).abs() < 0.03);
    }
    assert!(!sandbox.run(&format!("balance {game}")).contains("exact"));
}

#[test]
fn a_stalemate_is_not_called_even() {
    let sandbox = Sandbox::new();
    let line = "balance duel:soldier,brute --mind prefer:rest --episodes 20";
    assert!(sandbox.run(line).contains("This is a stalemate: 20 of 20"));
    let tuned = sandbox.command(&format!("{line} --tune body.brute.hp")).output().unwrap();
    assert!(tuned.status.code() == Some(1) && !String::from_utf8_lossy(&tuned.stdout).contains("of even"));
}

#[test]
fn a_perfect_record_has_an_interval_that_is_in_range_and_has_a_width() {
    let sandbox = Sandbox::new();
    for episodes in [1, 20, 32] {
        let played =
            sandbox.json(&format!("eval duel:soldier,soldier veteran prefer:rest --episodes {episodes}"));
        let line =
            format!("balance soldier brute --mind veteran --set body.brute.hp=1 --episodes {episodes}");
        let balanced = &sandbox.json(&line)["matches"][0];
        for [low, high] in [
            [&played["value_interval"][0], &played["value_interval"][1]],
            [&balanced["low"], &balanced["high"]],
        ] {
            assert!((-1.0..0.9).contains(&number(low)) && number(high) <= 1.0, "{low} to {high}");
        }
    }
}

#[test]
fn the_scenario_that_is_uneven_says_so() {
    let games = Sandbox::new().json("list")["games"].as_array().unwrap().clone();
    assert!(games.iter().any(|game| game["name"] == "three-way" && game.to_string().contains("uneven")));
}

#[test]
fn balance_names_what_it_cannot_take() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("soccer", "no bodies"),
        ("soldier", "one body"),
        ("soldier soldier", "rename one"),
        ("soldier brute duellist --tune body.brute.hp", "one match"),
        ("soldier brute --tune hp", "such as body.soldier.hp"),
        ("soldier brute --tune body.brute.action.slam.pwer", "did you mean `action.slam.power`"),
        ("soldier brute --tune body.brute.hp=1..5", "present 29"),
        ("soldier brute --train qlearning", "did you mean `q-learning`"),
        ("soldier brute --mind optimal:10", "`optimal:N`"),
        ("duel:soldier,soldier --tune body.soldier.hp", "both sides"),
        ("soldier brute --train sarsa --set trainer.kind=phc", "--train names"),
    ] {
        sandbox.refused(&format!("balance {arguments}"), &[cause]);
    }
}

#[test]
fn no_command_takes_a_folder_that_holds_anothers_results() {
    let sandbox = Sandbox::new();
    sandbox.write_hostile();
    sandbox.run("train first-duel --set episodes=100 --out source");
    let commands = [
        "train first-duel --set episodes=200",
        "sweep hostile.toml",
        "tournament soccer random prefer:stand --episodes 2",
        "balance soldier brute --mind random --episodes 2",
        "balance soldier archer --mind random --episodes 2",
        "report source",
    ];
    for (out, first) in commands.iter().enumerate() {
        sandbox.run(&format!("{first} --out {out}"));
        let before = common::files(&sandbox.path(&out.to_string()));
        for other in commands.iter().filter(|other| *other != first) {
            sandbox.refused(&format!("{other} --out {out}"), &["choose another folder"]);
        }
        assert!(common::files(&sandbox.path(&out.to_string())) == before, "{first}");
    }
}

#[test]
fn the_optional_rules_hold_tournaments_like_any_game() {
    let sandbox = Sandbox::new();
    for (game, best) in
        [("capture-the-flag", "raider"), ("ecosystem", "reactive"), ("skirmish-3v3+influence", "strategist")]
    {
        let printed = sandbox.run(&format!("tournament {game} random {best} --episodes 20"));
        assert!(printed.find(best) < printed.rfind("random"), "{printed}");
    }
}
