//! What a release has stored opens in every later one. The samples in `data` never change.
//!
//! Those of sweeps, tournaments, databases, replays and PPO are opened by the tests of those subjects.
#![cfg(unix)]

mod common;

use common::Sandbox;
use std::collections::BTreeSet;

/// The sample is a run that was interrupted, and the curve that it gave when it went on to the end.
#[test]
fn a_folder_in_format_version_1_resumes_to_the_same_curve() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("run-v1", "out");
    sandbox.run("eval duel:soldier,soldier out/seed-0 random --episodes 10");
    assert!(sandbox.run("train out/experiment.toml").contains("were done already"));
    for column in ["episodes", "decisions", "wins", "losses", "training_value"] {
        assert_eq!(sandbox.column("out/curves.csv", column), sandbox.column("out/finished.csv", column));
    }
}

/// Each is a finished run. With its minds removed, only the trainer's saved state can give them back.
#[test]
fn every_trainer_opens_its_stored_checkpoints() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("families-v1", ".");
    sandbox.copy_in("families-v2", ".");
    let mut kinds = BTreeSet::from(["ppo".to_owned()]);
    for entry in sandbox.path("").read_dir().unwrap() {
        let family = entry.unwrap().file_name().into_string().unwrap();
        let mut expected = sandbox.results(&family);
        let settings: toml::Table = sandbox.read(&format!("{family}/experiment.toml")).parse().unwrap();
        kinds.insert(settings["trainer"]["kind"].as_str().unwrap().to_owned());
        expected.retain(|name, _| name.contains("mind.") || name.contains("archive") || name == "curves.csv");
        expected
            .keys()
            .for_each(|name| std::fs::remove_file(sandbox.path(&format!("{family}/{name}"))).unwrap());
        assert!(sandbox.run(&format!("train {family} --out {family}")).contains("were done already"));
        let again = sandbox.results(&family);
        assert!(expected.len() > 1 && expected.iter().all(|(name, bytes)| again[name] == *bytes), "{family}");
    }
    for kind in hexgym::Registry::default().trainers.kinds() {
        assert!(kinds.contains(kind.name()), "{} has no sample", kind.name());
    }
}

#[test]
fn a_study_in_format_version_1_is_reported_and_exported() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("study-v1", "cliff");
    let before = common::files(&sandbox.path("cliff"));
    sandbox.refused("reproduce cliff --out .", &["different study"]);
    assert!(common::files(&sandbox.path("cliff")) == before);
    sandbox.run("report cliff");
    assert_eq!(sandbox.column("cliff/report/ranking.csv", "experiment"), ["q-learning", "sarsa"]);
    let points =
        ["q-learning", "sarsa"].map(|arm| sandbox.column(&format!("cliff/arms/{arm}.csv"), "value").len());
    assert_eq!(sandbox.json("export cliff --sqlite db")["rows"]["curves"], points[0] + points[1]);
}

/// Users' code reads these, so the same mind must give the same tensors.
#[test]
fn safetensors_keep_the_layout_of_format_version_2_and_the_weights_of_version_1() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tensors-v1", ".");
    sandbox.copy_in("tensors-v2", "sample");
    let read = |name: &str| std::fs::read(sandbox.path(name)).unwrap();
    let old = read("mind.safetensors");
    sandbox.run("export mind.json --safetensors mind.safetensors");
    let new = read("mind.safetensors");
    assert!(new == read("sample/mind.safetensors"));
    let [old, new] = [&old, &new].map(|bytes| safetensors::SafeTensors::deserialize(bytes).unwrap());
    assert!(["0.weight", "0.bias"].iter().all(|name| old.tensor(name).unwrap() == new.tensor(name).unwrap()));
}

/// The sample's scenario has a Tiled map with unnamed tiles, a hidden layer and odd sizes, an attack with no `hit`,
/// and a member that is both built in and a file. `rows.toml` has commas between its cells.
#[test]
fn runs_and_replays_in_format_version_1_open_with_input_that_is_now_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("refused-v1", ".");
    for name in ["tiled", "rows"] {
        sandbox.refused(&format!("check {name}.toml"), &[]);
        let stored: serde_json::Value = serde_json::from_str(&sandbox.read(&format!("{name}.json"))).unwrap();
        let played = sandbox.run(&format!("watch {name}.json --json"));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(played.lines().last().unwrap()).unwrap(),
            stored["end"]
        );
        sandbox.run(&format!("watch {name}.json random random --from 2 --save again.json"));
        sandbox.run("watch again.json");

        // With its folder gone, a run can give its curve back only by playing the very same game.
        sandbox.run(&format!("train {name}/experiment.toml --out {name}-again"));
        for column in ["decisions", "wins", "training_value"] {
            let [old, new] =
                ["", "-again"].map(|copy| sandbox.column(&format!("{name}{copy}/curves.csv"), column));
            assert_eq!(old, new, "{name}");
        }
        sandbox.run(&format!("train {name} --out {name} --seeds 2"));
        sandbox.run(&format!("report {name}"));
    }
}

#[test]
fn a_sweep_and_a_replay_in_format_version_2_open() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("sweep-v2", ".");
    sandbox.copy_in("replays-v2", ".");
    assert!(sandbox.run("sweep sweep.toml").contains("trained 0 runs"));
    assert_eq!(sandbox.json("report out")["sections"][0]["ranking"][0]["scored_against"], "random");
    sandbox.run("watch battle.json");
}

#[test]
fn a_folder_that_was_begun_one_episode_at_a_time_goes_on_so() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --set episodes=100000";
    sandbox.run(&format!("{train} --seeds 1 --set trainer.lockstep=1"));
    assert!(sandbox.run(&format!("{train} --seeds 2")).contains("100,000 were done already"));
    assert!(sandbox.read("out/experiment.toml").contains("lockstep = 1\n"));
    sandbox.refused(&format!("{train} --seeds 2 --set trainer.lockstep=12"), &["lockstep is 1 there"]);
    sandbox.run(&format!("{train} --seeds 1 --out new"));
    assert!(sandbox.read("new/experiment.toml").contains("lockstep = 12\n"));
}

/// The samples were stopped half-way. Their files leave nearly every key to defaults that have since changed.
#[test]
fn half_finished_battles_in_format_version_1_go_on_and_keep_their_past() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("battles-v1", ".");
    for entry in sandbox.path("").read_dir().unwrap() {
        let kind = entry.unwrap().file_name().into_string().unwrap();
        if kind == "sweep" {
            continue;
        }
        let (train, curves) =
            (format!("train {kind}/file.toml --out {kind}/out"), format!("{kind}/out/curves.csv"));
        let columns = || ["episodes", "decisions", "wins", "value"].map(|name| sandbox.column(&curves, name));
        let (before, settings) = (columns(), sandbox.read(&format!("{kind}/out/experiment.toml")));
        sandbox.refused(&format!("{train} --set opponent=random"), &["opponent"]);
        assert!(sandbox.run(&train).contains("were done already"), "{kind}");
        for (before, after) in before.iter().zip(columns()) {
            assert!(after.starts_with(before) && after.len() > before.len(), "{kind}");
        }
        assert_eq!(sandbox.read(&format!("{kind}/out/experiment.toml")), settings);
    }
}

#[test]
fn a_half_finished_sweep_in_format_version_1_goes_on_in_its_own_folders() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("battles-v1/sweep", ".");
    let mut before = common::files(&sandbox.path("out/runs"));
    before.retain(|name, _| name.ends_with("curves.csv"));
    let folders = sandbox.path("out/runs").read_dir().unwrap().count();
    sandbox.run("sweep file.toml");
    assert_eq!([folders, sandbox.path("out/runs").read_dir().unwrap().count()], [3, 4]);
    for (name, bytes) in before {
        sandbox.write("before.csv", bytes);
        let after = sandbox.column(&format!("out/runs/{name}"), "value");
        assert!(after.starts_with(&sandbox.column("before.csv", "value")) && after.len() == 7, "{name}");
    }
}

/// The samples were stopped half-way, with a shortlist of minds that leave choices to `veteran`.
#[test]
fn half_finished_battles_in_format_version_2_play_and_go_on() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("battles-v2", ".");
    for kind in ["q-learning", "cma-es", "dynamic-scripting"] {
        sandbox.run(&format!("eval skirmish-3v3 {kind}/seed-0 random --episodes 2"));
        assert!(sandbox.run(&format!("train {kind} --out {kind}")).contains("were done already"), "{kind}");
    }
}
