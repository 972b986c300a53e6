//! A sweep through Slurm gives the bytes of a whole one, whatever its names hold.
#![cfg(unix)]

mod common;

use common::Sandbox;

/// Runs an array's tasks last to first, from another folder, and notes its own arguments.
const STAND_IN: &str = r#"#!/bin/sh
echo "$@" >>sbatch.log
for script; do :; done
last=$(sed -n 's/^#SBATCH --array=0-//p' "$script")
for task in $(seq "${last:-0}" -1 0); do
    (cd / && SLURM_ARRAY_TASK_ID=$task sh "$OLDPWD/$script") || exit
done
echo '41;cluster'
"#;

const OUT: &str = "a'; b_%j \\ $(touch x)";
const SWEEP: &str = r#"hexgym sweep hostile.toml --seeds 3 --set "evaluation.opponent=a'; b_%""#;

fn submit(sandbox: &Sandbox, before: &str, after: &str) {
    sandbox.write_hostile();
    sandbox.write("name", OUT);
    sandbox.script(&format!("{SWEEP} --out whole\n{before}\n{SWEEP} --out \"$(cat name)\" --slurm --jobs 4 --sbatch=--time=5\n{after}"));
    let mut results = sandbox.results(OUT);
    assert_eq!(results.keys().filter(|name| name.starts_with("slurm/") && name.ends_with(".log")).count(), 5);
    results.retain(|name, _| !name.starts_with("slurm/"));
    assert!(results == sandbox.results("whole") && !sandbox.path("x").exists());
}

#[test]
fn the_scripts_run_every_shard_and_merge() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/sbatch", STAND_IN);
    submit(&sandbox, "chmod +x bin/sbatch; PATH=$PWD/bin:$PATH", "");
    assert!(
        sandbox
            .read("sbatch.log")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("--parsable --time=5 --dependency=afterok:41 ")
    );
}

#[test]
#[ignore = "needs Slurm: .ci/full slurm"]
fn a_real_slurm_does_the_same() {
    submit(&Sandbox::new(), "", DRAIN);
}

/// The node has fewer cores than the array has jobs, so a shard that waited for the others would wait for ever.
#[test]
#[ignore = "needs Slurm: .ci/full slurm"]
fn a_real_slurm_runs_rounds_and_rungs() {
    for options in ["sampler = 'tpe'\nsamples = 24", "halving = 3\nsamples = 9"] {
        let sandbox = Sandbox::new();
        let keys = "game = 'duel:soldier,soldier'\nepisodes = 9000\nseeds = 2\ntrainer.kind = 'sarsa'";
        sandbox.write(
            "s.toml",
            format!("{keys}\n[sweep]\ntrainer.alpha = {{ from = 0.01, to = 1 }}\n{options}"),
        );
        sandbox.script(&format!("hexgym sweep s.toml --out whole; hexgym sweep s.toml --slurm --jobs 5 --sbatch=--array=0-4%2; {DRAIN}"));
        let mut results = sandbox.results("out");
        results.retain(|name, _| !name.starts_with("slurm/"));
        assert!(results == sandbox.results("whole"), "{options}");
    }
}

const ENDLESS: &str = "hexgym sweep first-sweep --set episodes=1e10 --slurm";
const DRAIN: &str =
    "while [ -n \"$(squeue --noheader --name hexgym-sweep,hexgym-merge)\" ]; do sleep 1; done";

fn logs(sandbox: &Sandbox) -> Vec<(String, String)> {
    let logs =
        common::files(&sandbox.path("out/slurm")).into_iter().filter(|(name, _)| name.ends_with(".log"));
    logs.map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
}

#[test]
#[ignore = "needs Slurm: .ci/full slurm"]
fn cancelling_the_array_stops_the_sweep_and_slurms_reason_is_in_the_log() {
    let sandbox = Sandbox::new();
    sandbox.script(&format!(
        "{ENDLESS} --jobs 1; until ls out/runs/*/seed-0; do sleep 1; done; scancel --name hexgym-sweep; {DRAIN}"
    ));
    let logs = logs(&sandbox);
    assert!(logs.len() == 1 && logs[0].0.starts_with("shard") && logs[0].1.contains("CANCELLED"), "{logs:?}");
}

#[test]
#[ignore = "needs Slurm: .ci/full slurm"]
fn a_time_limit_is_in_the_log_and_the_work_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.script(&format!("{ENDLESS} --jobs 1 --sbatch=--time=1; {DRAIN}"));
    let logs = logs(&sandbox);
    assert!(logs.len() == 1 && logs[0].1.contains("DUE TO TIME LIMIT"), "{logs:?}");
    assert!(common::files(&sandbox.path("out/runs")).keys().any(|name| name.ends_with("checkpoint.bin")));
}

#[test]
#[ignore = "needs Slurm: .ci/full slurm"]
fn options_for_sbatch_do_what_they_say_and_are_kept_in_the_scripts() {
    let sandbox = Sandbox::new();
    sandbox.write_hostile();
    let options = "--sbatch=--array=0-2%1 --sbatch=--cpus-per-task=2 --sbatch=--quiet --sbatch='--comment=a b' --sbatch=--hold";
    let queue = sandbox.script(&format!(
        "{SWEEP} --slurm {options} >/dev/null; squeue --noheader --sort j --format '%j %K %c %k'
         scontrol release name=hexgym-sweep; {DRAIN}"
    ));
    assert_eq!(queue, "hexgym-merge N/A 2 a b\nhexgym-sweep 0-2%1 2 a b\n");
    let script = sandbox.read("out/slurm/shards.sh");
    assert!(["--array=0-2%1", "--threads 2", "--comment=a b"].iter().all(|part| script.contains(part)));
    assert!(logs(&sandbox).len() == 4 && sandbox.path("out/best.json").exists());
}

#[test]
fn a_dry_run_prints_the_scripts_and_a_missing_sbatch_is_named() {
    let sandbox = Sandbox::new();
    let script = sandbox.run("sweep first-sweep --slurm --dry-run --threads 8");
    assert!(
        script.contains("--array=0-63\n")
            && script.contains("--cpus-per-task=8\n")
            && !sandbox.path("out").exists()
    );
    let output =
        sandbox.command("sweep first-sweep --slurm").env("PATH", sandbox.path("nowhere")).output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cannot run Slurm's sbatch")
    );
}
