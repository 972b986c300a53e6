//! Sweeps: their files, and the same bytes however the work is split.
#![cfg(unix)]

mod common;

use common::{Sandbox, files, signal, wait_for};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const GRID: &str = r#"game = "duel:soldier,soldier"
episodes = 2000
seeds = 3

[evaluation]
every = 1000

[sweep]
"trainer.kind" = ["q-learning", "genetic"]
"opponent" = ["random", "prefer:slash,rest"]
"#;

const HALVING: &str = r#"game = "duel:soldier,soldier"
opponent = "prefer:slash,rest"
episodes = 9000
seeds = 2
trainer.kind = "q-learning"
evaluation.every = 1000

[sweep]
halving = 3
rungs = 3
samples = 9
trainer.alpha = { from = 0.001, to = 1, scale = "log" }
body.soldier.hp = { from = 12, to = 16, whole = true }
"#;

fn with(sweep: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", sweep);
    sandbox
}

fn merged(sandbox: &Sandbox, out: &str) -> [String; 5] {
    ["curves.csv", "curves.svg", "summary.csv", "best.json", "failures.csv"]
        .map(|name| sandbox.read(&format!("{out}/{name}")))
}

fn run_folders(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .run("sweep s.toml --dry-run")
        .lines()
        .map(|line| format!("out/{}", line.split(' ').next().unwrap()))
        .collect()
}

#[test]
fn each_run_is_what_train_gives_and_the_best_is_scored_on_later_seeds() {
    let sandbox = with(GRID);
    let runs = run_folders(&sandbox);
    assert!(runs.len() == 12 && !sandbox.path("out").exists());
    let result = sandbox.json("sweep s.toml");
    assert_eq!([&result["runs"], &result["trained"], &result["failed"]], [12, 18, 0]);
    let header = "seed,episodes,decisions,wins,draws,losses,value,trainer.kind,opponent,training_value,";
    assert!(sandbox.read("out/curves.csv").starts_with(header));
    assert_eq!(sandbox.column("out/curves.csv", "opponent")[8..10], ["random", "prefer:slash,rest"]);

    let best = &result["best"];
    let (kind, mut finals) = (best["settings"]["trainer.kind"].as_str().unwrap(), [Vec::new(), Vec::new()]);
    for (task, opponent) in ["random", "prefer:slash,rest"].into_iter().enumerate() {
        let settings = format!(
            "--set episodes=2000 --set evaluation.every=1000 --set trainer.kind={kind} --set opponent={opponent}"
        );
        sandbox.run(&format!("train first-duel --seeds 6 {settings} --out {task}"));
        let values = sandbox.column(&format!("{task}/curves.csv"), "value");
        let first_row = 9 * (task + 2 * usize::from(kind == "genetic"));
        assert_eq!(sandbox.column("out/curves.csv", "value")[first_row..][..9], values[..9]);
        let folder = best["folders"][task].as_str().unwrap();
        assert_eq!(
            sandbox.read(&format!("out/{folder}/seed-4/mind.json")),
            sandbox.read(&format!("{task}/seed-4/mind.json"))
        );
        (0..6).for_each(|seed| finals[seed / 3].push(values[3 * seed + 2].parse::<f64>().unwrap()));
    }
    for (name, mut finals) in ["sweep", "fresh"].into_iter().zip(finals) {
        finals.sort_by(f64::total_cmp);
        assert!((best[name]["iqm"].as_f64().unwrap() - finals[1..5].iter().sum::<f64>() / 4.0).abs() < 1e-6);
    }
}

#[test]
fn any_threads_any_order_of_shards_and_shards_at_once_give_the_same_bytes() {
    let sandbox = with(GRID);
    sandbox.run("sweep s.toml --out whole --threads 1");
    sandbox.run("sweep s.toml --out wide --threads 16");
    for shard in [3, 0, 4, 2, 1] {
        assert!(!sandbox.path("in-turn/curves.csv").exists());
        assert_eq!(
            sandbox.json(&format!("sweep s.toml --out in-turn --shard {shard}/5"))["merged"],
            shard == 1
        );
    }
    // The second lot overlaps: two cuts of the sweep, and the whole of it.
    for (out, shards) in
        [("at-once", &["0/3", "1/3", "2/3"][..]), ("overlapping", &["0/2", "1/2", "0/1", "0/2", "20/99"])]
    {
        let start =
            |shard| sandbox.command(&format!("sweep s.toml --out {out} --shard {shard}")).spawn().unwrap();
        for child in shards.iter().map(start).collect::<Vec<_>>() {
            assert!(child.wait_with_output().unwrap().status.success());
        }
    }
    for out in ["wide", "in-turn", "at-once", "overlapping"] {
        assert!(sandbox.results(out) == sandbox.results("whole"), "{out}");
    }
}

#[test]
fn a_sweep_that_is_killed_or_interrupted_resumes_to_the_same_bytes() {
    for (sweep, shard) in
        [(GRID.replace("2000", "20000"), "--shard 1/2"), (HALVING.replace("000\n", "0000\n"), "")]
    {
        let sandbox = with(&sweep);
        sandbox.run("sweep s.toml --out whole");
        let mut unfinished = 0;
        for (pause, name, shard) in
            [(0, "KILL", ""), (60, "KILL", shard), (50, "INT", ""), (90, "TERM", shard), (150, "KILL", "")]
        {
            sandbox.interrupt(&format!("sweep s.toml {shard}"), name, pause, || {
                sandbox.path("out/sweep.json").exists()
            });
            sandbox.run("report out --out so-far");
            unfinished += usize::from(pause > 0 && !sandbox.path("out/curves.csv").exists());
        }
        assert!(unfinished > 0, "no signal stopped the sweep part-way");
        sandbox.run("sweep s.toml");
        assert!(sandbox.results("out") == sandbox.results("whole"));
    }
}

#[test]
fn an_interrupted_run_is_saved_and_a_report_shows_it_meanwhile() {
    let sandbox = with(&format!("{}fresh_seeds = 0", GRID.replace("2000", "1e9").replace("1000", "10_000")));
    let mut child = sandbox.command("sweep s.toml --threads 2 --seeds 1").spawn().unwrap();
    wait_for(|| {
        sandbox.path("out/sweep.json").exists()
            && sandbox.json("report out")["sections"][0]["ranking"] != json!([])
    });
    assert!(sandbox.read("out/report/index.html").contains("Unfinished: 4 runs"));
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let saved = sandbox.json(&format!("check {}/checkpoint.bin", run_folders(&sandbox)[0]));
    assert_ne!(saved["summary"], "after 0 episodes");
}

#[test]
fn finished_runs_are_kept_when_seeds_and_values_are_added_or_reordered() {
    let sandbox = with(&format!("{GRID}fresh_seeds = 0"));
    sandbox.run("sweep s.toml --seeds 2");
    assert_eq!(sandbox.json("sweep s.toml")["trained"], 4);
    sandbox.write(
        "s.toml",
        sandbox
            .read("s.toml")
            .replace(r#"["q-learning", "genetic"]"#, r#"["sarsa", "genetic", "q-learning"]"#),
    );
    sandbox.run("sweep s.toml --shard 0/2");
    assert!(!sandbox.path("out/curves.csv").exists());
    assert_eq!(sandbox.json("sweep s.toml")["trained"], 3);
    sandbox.run("sweep s.toml --out at-once");
    assert!(sandbox.results("out") == sandbox.results("at-once"));
}

#[test]
fn halving_keeps_the_best_of_each_rung_and_changes_no_curve() {
    let sandbox = with(HALVING);
    sandbox.run("sweep s.toml");
    let reached = ["9000", "3000", "3000", "1000", "1000", "1000", "1000", "1000", "1000"];
    assert_eq!(sandbox.column("out/summary.csv", "episodes"), reached);
    sandbox.write("all.toml", HALVING.replace("halving = 3\nrungs = 3\n", ""));
    sandbox.run("sweep all.toml --out all");
    let (all, halved) = (sandbox.read("all/curves.csv"), sandbox.read("out/curves.csv"));
    assert!(halved.lines().all(|line| all.lines().any(|other| other == line)));

    let [alphas, episodes, values] =
        ["trainer.alpha", "episodes", "value"].map(|name| sandbox.column("all/curves.csv", name));
    let score = |alpha: &String, at: &str| -> f64 {
        (0..alphas.len())
            .filter(|&row| alphas[row] == *alpha && episodes[row] == at)
            .map(|row| values[row].parse::<f64>().unwrap())
            .sum()
    };
    let ranked = sandbox.column("out/summary.csv", "trainer.alpha");
    for (at, kept, of) in [("1000", 3, 9), ("3000", 1, 3)] {
        assert!(
            ranked[..kept]
                .iter()
                .all(|on| ranked[kept..of].iter().all(|out| score(on, at) >= score(out, at)))
        );
    }
    // The last was dropped at 1,000 episodes, so the first is compared with it there.
    let at_first_rung = |alpha: &String| {
        let rows = (0..alphas.len()).filter(|&row| alphas[row] == *alpha && episodes[row] == "1000");
        rows.map(|row| values[row].parse::<f64>().unwrap()).collect::<Vec<_>>()
    };
    let pairs = &sandbox.json("report out --out page")["sections"][0]["improvement"];
    for rank in 3..9 {
        let (ours, theirs) = (at_first_rung(&ranked[0]), at_first_rung(&ranked[rank]));
        let points: u8 =
            ours.iter().flat_map(|x| theirs.iter().map(move |y| u8::from(x > y) + u8::from(x >= y))).sum();
        assert_eq!(pairs[rank - 1]["probability"], f64::from(points) / 8.0);
    }
    // Runs that went further in an earlier sweep give no advantage.
    assert_eq!(sandbox.json("sweep s.toml --out all")["failed"], 0);
    assert_eq!(merged(&sandbox, "all"), merged(&sandbox, "out"));
}

#[test]
fn a_run_that_fails_is_reported_stops_no_other_and_is_tried_again() {
    let sandbox = with(GRID);
    sandbox.run("sweep s.toml --out whole");
    let runs = run_folders(&sandbox);
    sandbox.write(&format!("{}/checkpoint.bin", runs[1]), "damaged");
    sandbox.write(&runs[7], "not a folder");
    let output = sandbox.command("sweep s.toml").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains("trainer.kind=genetic opponent=random"),
        "{message}"
    );
    assert!(sandbox.column("out/failures.csv", "error")[0].contains("cut short or altered"));
    assert_eq!(sandbox.column("out/failures.csv", "seed"), ["1", "1"]);
    assert_eq!(sandbox.column("out/curves.csv", "seed").len(), 30);
    sandbox.run("report out --out page");
    assert!(sandbox.path("page/failures.csv").exists());

    [format!("{}/checkpoint.bin", runs[1]), runs[7].clone()]
        .iter()
        .for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    sandbox.run("sweep s.toml");
    assert_eq!(merged(&sandbox, "out"), merged(&sandbox, "whole"));
    sandbox.run("report out --out page");
    assert!(!sandbox.path("page/failures.csv").exists());
}

#[test]
fn exploitability_ranks_the_lowest_first_and_clashing_columns_are_renamed() {
    let evaluation = "[evaluation]\nexploitability = true\nevery = 50_000\n";
    let sweep = "[sweep]\nmetric = 'exploitability'\nepisodes = [1, 5000]\ntrainer.kind = ['q-learning', 'minimax-q']";
    let sandbox = with(&format!("game = 'rock-paper-scissors'\nopponent = 'self'\n{evaluation}{sweep}"));
    sandbox.run("sweep s.toml");
    let scores: Vec<f64> =
        sandbox.column("out/summary.csv", "iqm").iter().map(|score| score.parse().unwrap()).collect();
    assert!(scores.is_sorted() && scores[0] < scores[3], "{scores:?}");
    assert_eq!(sandbox.column("out/curves.csv", "sweep.episodes")[3..5], ["1", "5000"]);
    assert_eq!(sandbox.json("report out")["sections"][0]["improvement"][2]["probability"], 1.0);
}

#[test]
fn a_weak_foe_is_a_task_and_a_swept_table_keeps_the_shared_keys() {
    let sweep =
        "[sweep]\ntrainer = [{ kind = 'sarsa' }, { kind = 'phc', shaping = 0 }]\nbody.brute.hp = [5, 40]";
    let sandbox =
        with(&format!("game = 'duel:soldier,brute'\nepisodes = 100\n[trainer]\nshaping = 0.5\n{sweep}"));
    let folders = run_folders(&sandbox);
    assert_eq!(sandbox.json("sweep s.toml")["best"]["folders"].as_array().unwrap().len(), 2);
    for (run, shaping) in [(1, "shaping = 0.5"), (2, "shaping = 0.0")] {
        assert!(sandbox.read(&format!("{}/../experiment.toml", folders[run])).contains(shaping));
    }
    assert_eq!(
        sandbox.json(&format!("report {}/..", folders[0]))["sections"][0]["ranking"][0]["episodes"],
        100
    );
    sandbox.write("s.toml", sandbox.read("s.toml").replace("body.brute.hp", "body.soldier.hp"));
    sandbox.refused("sweep s.toml", &["a different sweep"]);
}

#[test]
fn a_folder_with_anything_else_in_it_is_refused_and_left_alone() {
    let sandbox = with(
        &format!("{GRID}fresh_seeds = 0").replace("\"random\"", "\"m.toml\"").replace(",soldier", ",b.toml"),
    );
    sandbox.write("m.toml", "kind = 'script'\nrule = [{ do = 'rest' }]");
    sandbox.write("b.toml", "name = 'post'\nhp = 9\nfp = 1");
    sandbox.run("sweep s.toml --seeds 1");
    sandbox.run("train first-duel --set episodes=100 --out trained");
    let before = files(&sandbox.path("."));
    sandbox.refused("sweep s.toml --set episodes=3000", &["a different sweep"]);
    sandbox.refused("sweep s.toml --out trained", &["from something else"]);
    sandbox.refused("sweep s.toml --out m.toml", &["is a file"]);
    sandbox.refused("train first-duel", &["from something else"]);
    sandbox.refused("train s.toml --out new", &["hexgym sweep"]);
    sandbox.refused("sweep trained/experiment.toml --out new", &["hexgym train"]);
    assert!(files(&sandbox.path(".")) == before);
    sandbox.write("b.toml", "name = 'post'\nhp = 10\nfp = 1");
    sandbox.refused("sweep s.toml", &["a different sweep"]);
}

#[test]
fn each_mistake_in_a_sweep_has_its_line_and_is_found_before_any_work() {
    for (line, cause) in [
        ("trainer.epsilon = [0.1]", "does not apply to kind `genetic`"),
        ("trainer.shaping = [0.1, -1]", "out of range"),
        ("trainer.shaping = [1, 1.0]", "twice"),
        ("trainer.shaping = 0.1", "takes a list"),
        ("trainer.shaping = []", "takes a list"),
        ("trainer.kind = ['sarsa']", "swept twice"),
        ("trainer.shaping = { from = 0, to = 1 }", "`samples = N`"),
        ("trainer.shaping = { from = 1, to = 0, steps = 2 }", "must be below"),
        ("trainer.shaping = { from = 0, to = 1, scale = 'log' }", "above 0"),
        ("trainer.shaping = { form = 0, to = 1 }", "did you mean `from`"),
        ("body.soldeir.hp = [9]", "did you mean `soldier`"),
        ("body.soldier.action.slash.hit = [0.8]", "whole percents"),
        ("body.soldier.action.slahs.hit = [80]", "did you mean `slash`"),
        ("sample = 3", "did you mean `samples`"),
        ("samples = 3", "nothing to sample"),
        ("seeds = [1, 2]", "cannot be swept"),
        ("rungs = 2", "halving"),
        ("round = 4", "sampler = \"tpe\""),
        ("sampler = 'tpe'", "`samples = N`"),
        ("sampler = 'tep'", "tpe"),
        ("metric = 'exploitability'", "`exploitability = true`"),
        ("metric = 'mean(valeu)'", "did you mean `value`"),
        ("tasks = ['oponent']", "did you mean `opponent`"),
    ] {
        let sandbox = with(&format!("{GRID}{line}"));
        ["sweep", "check"]
            .iter()
            .for_each(|command| sandbox.refused(&format!("{command} s.toml"), &["s.toml:11: ", cause]));
        assert!(!sandbox.path("out").exists());
    }
    let sandbox = with(&format!("{GRID}seed = {{ from = 0, to = 1e9, whole = true, steps = 25001 }}"));
    sandbox.refused("sweep s.toml", &["100004 settings", "limit is 100000"]);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("25001", "26"));
    sandbox.refused("sweep s.toml --seeds 10000", &["1040000 runs", "limit is 1000000"]);
    sandbox.refused("sweep s.toml --shard 2/2", &["counts from 0"]);
    sandbox.refused("sweep s.toml --set trainer.kind=sarsa", &["ignored"]);
    assert_eq!(sandbox.run("sweep first-sweep --dry-run").lines().count(), 90);
}

/// The sample stopped between two rungs, and `finished.csv` is the curves that it went on to give.
#[test]
fn a_sweep_in_format_version_1_opens_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("sweep-v1", "out");
    assert_eq!(sandbox.json("report out")["sections"][0]["ranking"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.json("sweep out/sweep.toml")["trained"], 2);
    for column in sandbox.read("out/finished.csv").lines().next().unwrap().split(',') {
        assert_eq!(sandbox.column("out/curves.csv", column), sandbox.column("out/finished.csv", column));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
    #[test]
    fn an_altered_manifest_or_curve_is_read_or_refused(curve: bool, place in 0.0..1.0, cut in 0..3usize, new in r#"[0-9,"\[\]-]?|99999999999"#) {
        let sandbox = Sandbox::new();
        sandbox.copy_in(if curve { "run-v1" } else { "sweep-v1" }, "out");
        let (from, to) = if curve { ("out/finished.csv", "out/curves.csv") } else { ("out/sweep.json", "out/sweep.json") };
        let mut text = sandbox.read(from);
        let at = (place * (text.len() - cut) as f64) as usize;
        text.replace_range(at..at + cut, &new);
        sandbox.write(to, text);
        for line in ["report out", "export out --sqlite db"] {
            prop_assert!(matches!(sandbox.command(line).output().unwrap().status.code(), Some(0 | 2)));
        }
    }
}

#[test]
fn a_dry_run_stops_when_it_is_asked_to() {
    use std::io::Read;
    let sandbox = with(GRID);
    // Its list is longer than a pipe holds, so it cannot have ended before the signal.
    let mut child = sandbox.command("sweep s.toml --dry-run --seeds 10000").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(&child, "INT");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
}
