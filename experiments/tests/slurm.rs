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
            .starts_with("--parsable --time=5 --dependency=afterany:41 ")
    );
}

#[test]
#[ignore = "needs Slurm: .ci/with-slurm cargo test --test slurm -- --include-ignored"]
fn a_real_slurm_does_the_same() {
    submit(&Sandbox::new(), "", "while [ -n \"$(squeue --noheader)\" ]; do sleep 1; done");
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
