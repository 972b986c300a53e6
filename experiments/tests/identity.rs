//! An experiment, a task or a comparison is known by its contents, and unlike ones are never pooled.
#![cfg(unix)]

mod common;

use common::Sandbox;

const SMALL: &str = "episodes = 300\ntrainer = { kind = 'sarsa', discount = 1, state = { hp = 4 } }\nevaluation = { every = 300, episodes = 100 }";

fn script(action: &str) -> String {
    format!("kind = 'script'\nrule = [{{ do = '{action}' }}, {{ do = 'rest' }}]")
}

fn sweep(sandbox: &Sandbox, axes: &str) {
    let base = "game = 'duel:soldier,soldier'\nepisodes = 300\nseeds = 3\ntrainer.kind = 'sarsa'";
    sandbox.write("s.toml", format!("{base}\nevaluation.every = 300\n[sweep]\n{axes}"));
}

#[test]
fn a_path_on_the_command_line_means_the_file_and_not_a_runs_copy() {
    let sandbox = Sandbox::new();
    sandbox.run("init .");
    sandbox.write("m.toml", script("slash"));
    sandbox.write("e.toml", format!("game = 'duel:fighter.toml,soldier'\nopponent = 'm.toml'\n{SMALL}"));
    sandbox.run("train e.toml --out old");
    sandbox.write("m.toml", script("rest"));
    sandbox.write("fighter.toml", sandbox.read("fighter.toml").replace("armour = 1", "armour = 3"));
    sandbox.run("train e.toml --out edited");
    sandbox.run("train old/experiment.toml --out again");
    sandbox.run(
        "train old/experiment.toml --set opponent=m.toml --set game=duel:fighter.toml,soldier --out new",
    );
    let [old, again, edited, new] =
        ["old", "again", "edited", "new"].map(|out| sandbox.read(&format!("{out}/curves.csv")));
    assert!(new == edited && again == old && new != old);
}

#[test]
fn another_program_of_the_same_name_is_another_experiment() {
    let sandbox = Sandbox::new();
    let bot = |reason: &str| {
        format!(r#"while read -r _; do echo '{{"action": "rest", "reason": "{reason}"}}'; done"#)
    };
    sandbox.write("a.sh", bot("a"));
    sandbox.write("b.sh", bot("b"));
    sandbox.write("e.toml", "game = 'duel:soldier,soldier'\nopponent = 'bot'\nepisodes = 4\ntrainer.kind = 'sarsa'\nevaluation = { every = 4, episodes = 2 }");
    let train = |more: &str| sandbox.shell(&format!("hexgym train e.toml {more}"));
    let is_refused = |more: &str| {
        let output = train(more);
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("`bot`")
    };
    assert!(train("--program bot='sh a.sh'").status.success());
    let before = sandbox.results("out");
    assert!(is_refused("--seeds 2 --program bot='sh b.sh'") && sandbox.results("out") == before);
    assert!(train("--seeds 2 --program bot='sh a.sh'").status.success());
    sandbox.write("a.sh", bot("edited"));
    assert!(is_refused("--seeds 3 --program bot='sh a.sh'"));
}

#[test]
fn a_report_ranks_together_only_what_was_scored_on_the_same_contents() {
    let sandbox = Sandbox::new();
    let train = |project: &str, out: &str| {
        sandbox.run(&format!("train {project}/experiment.toml --seeds 1 --set episodes=200 --out {out}"))
    };
    sandbox.run("init p");
    sandbox.run("init moved");
    train("p", "a");
    train("moved", "same");
    sandbox.write("p/fighter.toml", sandbox.read("p/fighter.toml").replace("armour = 1", "armour = 3"));
    train("p", "b");
    sandbox.run("report a b same --out r");
    let mut together = sandbox.column("r/1-ranking.csv", "experiment");
    together.sort();
    assert_eq!(together, ["a", "same"]);
    assert_eq!(sandbox.column("r/2-ranking.csv", "experiment"), ["b"]);
}

#[test]
fn methods_that_met_different_opponents_are_ranked_apart_and_every_output_names_them() {
    let sandbox = Sandbox::new();
    sweep(&sandbox, "opponent = ['prefer:slash,rest', 'self']");
    sandbox.run("sweep s.toml");
    sandbox.run("report out");
    for table in ["summary.csv", "report/ranking.csv"] {
        assert_eq!(
            sandbox.column(&format!("out/{table}"), "scored_against"),
            ["prefer:slash,rest", "random"]
        );
        assert_eq!(sandbox.column(&format!("out/{table}"), "rank"), ["1", "1"]);
    }
    assert_eq!(sandbox.read("out/best.json").trim(), "null");
    for chart in ["curves.svg", "report/curves.svg", "report/scores.svg"] {
        assert!(sandbox.read(&format!("out/{chart}")).contains("against random"), "{chart}");
    }
    sandbox.run("sweep s.toml --set evaluation.opponent=prefer:slash,rest --out level");
    assert_eq!(sandbox.column("level/summary.csv", "rank"), ["1", "2"]);
}

#[test]
fn whole_evaluation_tables_are_tasks() {
    let sandbox = Sandbox::new();
    sweep(
        &sandbox,
        "evaluation = [{ opponent = 'random' }, { opponent = 'veteran' }]\n'trainer.epsilon' = [0.1, 0.3]",
    );
    sandbox.run("sweep s.toml");
    assert_eq!(sandbox.column("out/summary.csv", "runs"), ["6", "6"]);
    assert_eq!(sandbox.column("out/summary.csv", "scored_against"), ["random; veteran"; 2]);
}

#[test]
fn a_key_that_is_swept_twice_is_refused() {
    let sandbox = Sandbox::new();
    for axes in [
        "trainer = [{ kind = 'sarsa', epsilon = 0.9 }, { kind = 'q-learning' }]\n'trainer.epsilon' = [0.1, 0.2]",
        "'body.soldier.hp' = [9, 10]\nbody = [{ soldier = { hp = 5 } }, { soldier = { fp = 5 } }]",
    ] {
        sweep(&sandbox, axes);
        sandbox.refused("sweep s.toml", &["s.toml:", "is swept by itself too"]);
    }
}

#[test]
fn the_first_releases_veteran_is_another_opponent() {
    let sandbox = Sandbox::new();
    for (opponent, sections) in [("veteran", 2), ("champion", 2), ("brawler", 1)] {
        for version in [1, 2] {
            let settings =
                format!("version = {version}\ngame = 'skirmish-10v10'\nevaluation.opponent = '{opponent}'");
            sandbox.write(&format!("{version}/experiment.toml"), settings);
            sandbox.write(
                &format!("{version}/curves.csv"),
                "seed,episodes,decisions,wins,draws,losses,value\n0,1,1,1,0,0,1\n",
            );
        }
        assert_eq!(sandbox.json("report 1 2")["sections"].as_array().unwrap().len(), sections, "{opponent}");
    }
}
