//! Commands that this crate has no code for, on its game, mind and trainer.

use serde_json::Value;
use std::process::{Command, Output};
use tempfile::{TempDir, tempdir};

const EXPERIMENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/experiment.toml");
const SWEEP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sweep.toml");

fn run(folder: &TempDir, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_nim"))
        .args(arguments)
        .arg("--json")
        .current_dir(folder)
        .output()
        .unwrap()
}

#[track_caller]
fn json(folder: &TempDir, arguments: &[&str]) -> Value {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn read(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn the_solver_finds_that_a_multiple_of_four_loses() {
    let folder = tempdir().unwrap();
    for stones in 1..=13 {
        let value = json(&folder, &["solve", &format!("nim:{stones}")])["value"].as_f64().unwrap();
        assert!((value - if stones % 4 == 0 { -1.0 } else { 1.0 }).abs() < 1e-4, "{stones}: {value}");
    }
}

#[test]
fn training_finds_perfect_play_and_repeats_on_any_threads() {
    let folder = tempdir().unwrap();
    for threads in ["1", "3"] {
        json(&folder, &["train", EXPERIMENT, "--threads", threads, "--out", threads]);
    }
    assert_eq!(read(&folder, "1/curves.csv"), read(&folder, "3/curves.csv"));
    let wins =
        |mind| json(&folder, &["eval", "nim:10", mind, "optimal", "--episodes", "100"])["wins"].clone();
    assert_eq!([wins("greedy"), wins("1/seed-0")], [0, 100]);

    // A finished run is loaded from its checkpoint and saved again.
    let mind = read(&folder, "1/seed-0/mind.toml");
    std::fs::remove_file(folder.path().join("1/seed-0/mind.toml")).unwrap();
    json(&folder, &["train", EXPERIMENT, "--out", "1"]);
    assert_eq!(read(&folder, "1/seed-0/mind.toml"), mind);
}

#[test]
fn a_sweep_and_its_report_rank_the_new_trainer_with_the_others() {
    let folder = tempdir().unwrap();
    json(&folder, &["sweep", SWEEP]);
    json(&folder, &["report", "out"]);
    let ranking = read(&folder, "out/report/ranking.csv");
    assert!(
        ["climb", "genetic", "cma-es", "q-learning"].iter().all(|kind| ranking.contains(kind)),
        "{ranking}"
    );
    assert_eq!(ranking.lines().count(), 5);
}

#[test]
fn mistakes_get_their_place_and_the_nearest_name() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("mind.toml"), "kind = 'habits'\ntakes = [1, 4]").unwrap();
    for (arguments, expected) in [
        (&["train", EXPERIMENT, "--set", "trainer.trails=5"][..], "`trials`"),
        (&["train", EXPERIMENT, "--set", "game=soccer"], "it plays nim"),
        (&["eval", "nim:10", "mind.toml", "random"], "mind.toml:2"),
        (&["solve", "nim:many"], "1 to 40 stones"),
    ] {
        let output = run(&folder, arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(expected), "{message}");
    }
}
