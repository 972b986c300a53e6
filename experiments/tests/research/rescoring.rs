//! `eval`, `tournament` and `audit` on the folders of experiments and sweeps.

use crate::common::Sandbox;
use serde_json::{Value, json};

const GAME: &str = "duel:soldier,soldier";
const SWEEP: &str = "game = 'duel:soldier,soldier'\nepisodes = 600\nseeds = 3\nevaluation = { every = 300, episodes = 20 }\n\
                     [sweep]\ntrainer.kind = ['q-learning', 'genetic']";

fn swept() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", SWEEP);
    sandbox.run("sweep s.toml");
    sandbox
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// An experiment's folder whose runs have the minds that always prefer these actions.
fn scripted(sandbox: &Sandbox, folder: &str, actions: &[&str]) {
    sandbox.run(&format!("train first-duel --out {folder} --seeds {} --set episodes=10", actions.len()));
    for (seed, action) in actions.iter().enumerate() {
        std::fs::remove_file(sandbox.path(&format!("{folder}/seed-{seed}/mind.json"))).unwrap();
        sandbox.write(
            &format!("{folder}/seed-{seed}/mind.toml"),
            format!("kind = 'script'\nrule = [{{ do = '{action}' }}]"),
        );
    }
}

#[test]
fn each_run_scores_what_its_own_evaluation_does_and_methods_pool_their_seeds() {
    let sandbox = swept();
    let line =
        format!("eval {GAME} out --against random --against prefer:slash,rest --episodes 200 --seed 3");
    let result = sandbox.json(&format!("{line} --out paper"));
    let runs = result["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 6, "the fresh seeds are left out");
    for run in runs {
        let mind = run["mind"].as_str().unwrap();
        let alone = sandbox.json(&format!("eval {GAME} {mind} prefer:slash,rest --episodes 200 --seed 3"));
        assert_eq!(run["value/prefer:slash,rest"], alone["value"]);
    }
    for row in result["ranking"].as_array().unwrap() {
        let own = runs.iter().filter(|run| run["method"] == row["method"]);
        let mean = own
            .map(|run| number(&run["value/random"]) + number(&run["value/prefer:slash,rest"]))
            .sum::<f64>()
            / 6.0;
        assert!((number(&row["iqm"]) - mean).abs() < 1e-5 && number(&row["low"]) < mean, "{row}");
    }
    assert!(sandbox.read("paper/opponents.tex").contains("method & random & prefer:slash,rest & overall"));
    assert!(roxmltree::Document::parse(&sandbox.read("paper/opponents.svg")).is_ok());
    assert_eq!(sandbox.json(&format!("{line} --threads 1"))["runs"], result["runs"]);

    // In the second seat, the folder's runs are still the ones that are scored.
    let second = &sandbox.json(&format!("eval {GAME} random out --episodes 200"))["runs"][0];
    let alone =
        sandbox.json(&format!("eval {GAME} random {} --episodes 200", second["mind"].as_str().unwrap()));
    assert_eq!(second["wins"], alone["losses"]);
}

#[test]
fn a_run_takes_the_seat_that_it_was_trained_for_and_unfinished_ones_are_left_out() {
    let sandbox = Sandbox::new();
    sandbox
        .run("train first-duel --set game=duel:soldier,brute --set seat=second --set episodes=500 --seeds 3");
    std::fs::remove_file(sandbox.path("out/seed-1/mind.json")).unwrap();
    let output = sandbox
        .command("eval duel:soldier,brute out --against random --episodes 100 --json")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("left out 1 run"));
    let runs = serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"].take();
    assert_eq!(
        runs[1]["wins"],
        sandbox.json("eval duel:soldier,brute random out/seed-2 --episodes 100")["losses"]
    );
    sandbox.refused("eval duel:soldier,brute out random", &["trained for the seat `second`"]);
    sandbox.refused("eval duel:soldier,brute out out", &["hexgym tournament"]);
    sandbox.refused("eval duel:soldier,brute out", &["--against"]);
    sandbox.refused("eval duel:soldier,brute out --against random --against random", &["twice"]);
    sandbox.refused("eval cliff out --against random", &[]);
    sandbox.refused("eval duel:soldier,brute out --against random --out out", &["from something else"]);
}

/// Rock beats scissors, which beats paper, so each payoff is a count of pairs of runs.
#[test]
fn a_cross_play_matrix_is_the_mean_over_every_pair_of_runs() {
    let sandbox = Sandbox::new();
    scripted(&sandbox, "a", &["rock", "rock", "paper"]);
    scripted(&sandbox, "b", &["scissors", "rock", "scissors", "scissors"]);
    let line = "tournament rock-paper-scissors a b prefer:paper --episodes 2400";
    let result = sandbox.json(&format!("{line} --out cross"));
    let payoff = |mind: &str, opponent: &str| {
        let mut rows = result["intervals"].as_array().unwrap().iter();
        let row = rows
            .find(|row| [mind, opponent].iter().all(|name| row["mind"] == *name || row["opponent"] == *name))
            .unwrap();
        (
            number(&row["payoff"]) * if row["mind"] == mind { 1.0 } else { -1.0 },
            number(&row["high"]) - number(&row["low"]),
        )
    };
    for (mind, opponent, expected) in
        [("a", "b", 4.0 / 12.0), ("a", "prefer:paper", -2.0 / 3.0), ("b", "prefer:paper", 0.5)]
    {
        let (value, width) = payoff(mind, opponent);
        // The episodes alone would give a width under 0.1.
        assert!((value - expected).abs() < 1e-5 && width > 1.0, "{mind} {opponent}: {value} {width}");
    }
    assert!(number(&result["ratings"][0]["high"]) - number(&result["ratings"][0]["low"]) > 300.0);
    assert_eq!(sandbox.json("report cross --out again")["sections"][0], result);
    assert_eq!(sandbox.json("export cross --sqlite db")["rows"]["matches"], 6);
    sandbox.refused("tournament rock-paper-scissors a b --episodes 23", &["12 pairs", "--episodes 24"]);
    sandbox.refused("tournament rock-paper-scissors a", &["not 1"]);

    sandbox.copy_in("tournament-v2", "stored");
    assert_eq!(sandbox.json("report stored")["sections"][0]["payoffs"], result["payoffs"]);
}

#[test]
fn a_sweep_enters_each_of_its_methods_and_an_audit_pools_its_runs() {
    let sandbox = swept();
    let mut names = sandbox.json(&format!("tournament {GAME} out random --episodes 36"))["ratings"].take();
    let mut names: Vec<Value> =
        names.as_array_mut().unwrap().iter_mut().map(|row| row["mind"].take()).collect();
    names.sort_by_key(Value::to_string);
    assert_eq!(json!(names), json!(["genetic", "q-learning", "random"]));

    scripted(&sandbox, "a", &["rock", "paper", "rock"]);
    let audit = sandbox.json("audit rock-paper-scissors a --budget 2000 --episodes 50");
    assert_eq!([&audit["ranking"][0]["iqm"], &audit["exploiters"][0]["exploitability"]], [-1.0, 1.0]);
    let own = audit["faults"][0]["audit"].as_str().unwrap();
    assert!(
        sandbox.path(own).join("worst-case.json").exists() && own.starts_with(audit["out"].as_str().unwrap())
    );
    assert_eq!(sandbox.json("audit rock-paper-scissors a --budget 2000 --episodes 50"), audit);
}

#[test]
fn runs_that_saved_the_mind_that_they_began_with_are_counted_wherever_methods_are_ranked() {
    let sandbox = Sandbox::new();
    let keys = "game = 'skirmish-3v3'\nopponent = 'random'\nepisodes = 200\nseeds = 2\nevaluation.episodes = 10\ntrainer.kind = 'sarsa'";
    sandbox.write("s.toml", format!("{keys}\n[sweep]\nfresh_seeds = 0\ntrainer.keep = ['best', 'last']"));
    for command in
        ["sweep s.toml", "eval skirmish-3v3 out --against brawler --episodes 10 --out paper", "report out"]
    {
        let printed = sandbox.run(command);
        assert!(printed.contains("2 of 2 for") && printed.matches(" of 2 for").count() == 1, "{printed}");
    }
    assert!(
        sandbox.read("paper/opponents.tex").contains("untrained runs")
            && sandbox.read("paper/opponents.svg").contains("2 of 2 untrained")
    );
}
