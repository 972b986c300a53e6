//! Reports against decisions and CPU seconds, and TensorBoard's files. Python's tests load those with its own reader.

use crate::common::{Sandbox, files, signal, wait_for};
use serde_json::Value;

const SHORT: &str = "train first-duel --seeds 3 --set evaluation.episodes=100";

fn seconds(sandbox: &Sandbox, run: &str) -> Vec<f64> {
    let timings: Value = serde_json::from_str(&sandbox.read(&format!("{run}/timings.json"))).unwrap();
    serde_json::from_value(timings["cpu_seconds"].clone()).unwrap()
}

#[test]
fn the_front_is_by_each_runs_own_cost_and_only_seconds_keep_a_report_from_repeating() {
    let sandbox = Sandbox::new();
    for (out, episodes) in [("short", 200), ("long", 30_000)] {
        sandbox.run(&format!("{SHORT} --set episodes={episodes} --out {out}"));
    }
    let report = &sandbox.json("report short long --seconds --out timed")["sections"][0];
    let decisions = sandbox.column("long/curves.csv", "decisions");
    let mean = decisions.chunks(51).map(|run| run[50].parse::<f64>().unwrap()).sum::<f64>() / 3.0;
    assert!((report["front-decisions"][1]["decisions"].as_f64().unwrap() - mean).abs() < 1e-3, "{report}");
    let runs = [0, 1, 2].map(|seed| seconds(&sandbox, &format!("long/seed-{seed}")));
    assert!(runs.iter().all(|run| run.len() == 51 && run.is_sorted() && run[50] > 0.0));
    let mean = runs.iter().map(|run| run[50]).sum::<f64>() / 3.0;
    let front = report["front-seconds"].as_array().unwrap();
    assert!((front[front.len() - 1]["cpu_seconds"].as_f64().unwrap() - mean).abs() < 1e-5);
    // Every run reaches the lowest score, and only the best run reaches the highest.
    let shares: Vec<f64> =
        report["profiles"].as_array().unwrap().iter().map(|row| row["share"].as_f64().unwrap()).collect();
    assert_eq!([shares[0], shares[4], shares[5], shares[9]], [1.0, 0.333333, 1.0, 0.0]);

    sandbox.run("report short long --out one");
    std::fs::remove_file(sandbox.path("long/seed-1/timings.json")).unwrap();
    sandbox.run("report short long --out other");
    assert!(files(&sandbox.path("one")) == files(&sandbox.path("other")));
    sandbox.refused("report short long --seconds", &["long has runs with no CPU seconds"]);
}

#[test]
fn times_and_event_files_go_on_through_an_interruption() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --seeds 1 --set episodes=1e9 --set evaluation.every=20000 --set evaluation.episodes=10 --threads 1";
    let events =
        || std::fs::read(sandbox.path("logs/out/seed-0/events.out.tfevents.0.hexgym")).unwrap_or_default();
    sandbox.interrupt(train, "INT", 300, || sandbox.path("out/experiment.toml").exists());
    assert_eq!(sandbox.json("export out --tensorboard logs")["finished"], false);
    let (first, before) = (events(), seconds(&sandbox, "out/seed-0"));

    let mut follower = sandbox.command("export out --tensorboard logs --follow").spawn().unwrap();
    sandbox.interrupt(train, "INT", 0, || events().len() > first.len());
    signal(&follower, "INT");
    assert_eq!(follower.wait().unwrap().code(), Some(130));
    let after = seconds(&sandbox, "out/seed-0");
    assert!(
        events().starts_with(&first)
            && after.starts_with(&before)
            && after.is_sorted()
            && after.len() > before.len()
    );
}

#[test]
fn following_ends_with_the_runs_and_names_stay_inside_the_folder() {
    let sandbox = Sandbox::new();
    sandbox.write_hostile();
    let mut sweep = sandbox.command("sweep hostile.toml").spawn().unwrap();
    wait_for(|| sandbox.path("out/sweep.json").exists());
    let result = sandbox.json("export ./out --tensorboard logs --follow");
    assert!(sweep.wait().unwrap().success() && result["finished"] == true && result["runs"] == 6, "{result}");
    assert_eq!(files(&sandbox.path("logs")).keys().filter(|name| name.contains("tfevents")).count(), 6);
    sandbox.refused("export out --tensorboard hostile.toml", &["is a file"]);
    sandbox.refused("export nowhere --tensorboard logs", &["does not exist"]);
}
