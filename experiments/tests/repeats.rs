//! The same experiment gives the same bytes: on any threads, resumed or not.
#![cfg(unix)]

mod common;

use common::{Sandbox, signal, wait_for};
use hexgym::{Error, Event, Session, TrainSettings};

#[test]
fn every_registered_trainer_repeats_on_any_threads_and_after_interruptions() {
    check_repeats("prefer:slash,rest", |_| true);
}

#[test]
fn a_league_repeats_on_any_threads_and_after_interruptions() {
    check_repeats("league", |kind| ["q-learning", "genetic"].contains(&kind));
}

#[test]
#[ignore = "slow: .ci/full studies"]
fn every_registered_trainer_repeats_in_a_league() {
    check_repeats("league", |_| true);
}

/// The library stops each run at a known round, which a signal's timing cannot do.
fn check_repeats(opponent: &str, is_checked: fn(&str) -> bool) {
    const BUDGET: u64 = 6000;
    let sandbox = Sandbox::new();
    let trainers = hexgym::Registry::default().trainers;
    for kind in trainers.kinds().iter().map(|kind| kind.name()).filter(|kind| is_checked(kind)) {
        let train = |out: &str, threads: usize, stop_after: u64| {
            let mut settings = TrainSettings::new("first-duel", sandbox.path(&format!("{kind}/{out}")));
            let changes = format!(
                "seeds=2 episodes={BUDGET} evaluation={{every=1500,episodes=600}} trainer.kind={kind} opponent={opponent}"
            );
            settings.set = changes.split(' ').map(str::to_owned).collect();
            let mut session = Session::default();
            session.threads = Some(threads);
            let handle = session.clone();
            session.observe(move |event| {
                if matches!(event, Event::Trained { seed: 0, done, .. } if done > stop_after) {
                    handle.interrupt();
                }
            });
            hexgym::train(&session, &settings)
        };
        train("one", 1, BUDGET).unwrap();
        let expected = sandbox.results(&format!("{kind}/one"));
        train("many", 16, BUDGET).unwrap();
        assert!(sandbox.results(&format!("{kind}/many")) == expected, "{kind} on 16 threads");
        let mut saved = 0;
        for further in [0, BUDGET / 3] {
            let stop_after = saved + further;
            assert!(matches!(train("stopped", 2, stop_after), Err(Error::Interrupted(0))), "{kind}");
            saved = sandbox.trained(&format!("{kind}/stopped"));
            assert!(stop_after < saved && saved < BUDGET, "{kind} stopped after {saved} episodes");
        }
        assert!(train("stopped", 1, BUDGET).unwrap().resumed >= saved);
        assert!(sandbox.results(&format!("{kind}/stopped")) == expected, "{kind} after interruptions");
    }
}

#[test]
fn a_run_that_signals_stop_part_way_resumes_to_the_same_bytes() {
    const BUDGET: u64 = 2_000_000;
    let sandbox = Sandbox::new();
    let train = format!("train first-duel --seeds 1 --set episodes={BUDGET} --set evaluation.episodes=100");
    sandbox.run(&format!("{train} --out whole"));
    let has_begun = || sandbox.path("out/experiment.toml").exists();
    for name in ["INT", "TERM"] {
        // A signal can come before the first round, so the wait grows until a stop has saved progress.
        let (before, mut pause) = (sandbox.trained("out"), 10);
        while sandbox.trained("out") == before {
            assert!(!sandbox.interrupt(&train, name, pause, has_begun).success(), "it ended before {name}");
            pause *= 2;
        }
        assert_eq!(sandbox.interrupt(&train, "KILL", pause, has_begun).code(), None);
    }
    assert!(sandbox.trained("out") < BUDGET);
    sandbox.run(&train);
    assert!(sandbox.results("out") == sandbox.results("whole"));
}

const ENDLESS: &str = "train first-duel --seeds 1 --set episodes=1e11 --set evaluation.episodes=10";

#[test]
fn signals_save_progress_and_set_the_exit_code_and_a_second_writer_is_refused() {
    let sandbox = Sandbox::new();
    let mut before = 0;
    for (name, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let mut child = sandbox.command(ENDLESS).spawn().unwrap();
        wait_for(|| sandbox.trained("out") > before);
        sandbox.refused(ENDLESS, &["another process"]);
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), code);
        before = sandbox.trained("out");
    }
}

#[test]
fn a_failed_write_exits_1_and_leaves_the_checkpoint_usable() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --seeds 1 --set episodes=300000";
    sandbox.run(&format!("{train} --out whole"));
    sandbox.interrupt(train, "INT", 100, || sandbox.path("out/experiment.toml").exists());
    let saved = std::fs::read(sandbox.path("out/seed-0/checkpoint.bin")).unwrap();

    // A limit on file size fails a write part of the way through, as a full disk does.
    let output = sandbox.shell(&format!("ulimit -f 20; hexgym {train}"));
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out/seed-0/"));
    assert_eq!(std::fs::read(sandbox.path("out/seed-0/checkpoint.bin")).unwrap(), saved);

    sandbox.run(train);
    assert!(sandbox.results("out") == sandbox.results("whole"));
    sandbox.write("file", "");
    sandbox.refused(&format!("{train} --out file/out"), &["is a file"]);
}

#[test]
fn how_often_evaluation_runs_changes_nothing_learned() {
    let sandbox = Sandbox::new();
    for (out, every) in [("rarely", 20_000), ("often", 777)] {
        let settings =
            format!("--set episodes=20000 --set trainer.lockstep=8 --set evaluation.every={every}");
        sandbox.run(&format!("train first-duel --seeds 1 {settings} --out {out}"));
    }
    assert_eq!(sandbox.read("rarely/seed-0/mind.json"), sandbox.read("often/seed-0/mind.json"));
    assert_eq!(sandbox.column("often/curves.csv", "episodes")[24..], ["18648", "19425", "20000"]);
}

#[test]
fn seeds_can_be_added_and_each_is_its_own() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --set episodes=2000";
    sandbox.run(&format!("{train} --seeds 1"));
    sandbox.run(&format!("{train} --seeds 2"));
    sandbox.run(&format!("{train} --seeds 2 --out at-once"));
    assert!(sandbox.results("out") == sandbox.results("at-once"));
    assert_ne!(sandbox.read("out/seed-0/mind.json"), sandbox.read("out/seed-1/mind.json"));
    sandbox.refused(&format!("{train} --seeds 1"), &["seeds is 2 there and 1 here"]);
}

#[test]
fn the_resolved_experiment_runs_again_without_the_files_that_it_came_from() {
    let sandbox = Sandbox::new();
    sandbox.run("init project");
    sandbox.run("train project/experiment.toml --set episodes=2000 --seeds 1 --out first");
    for (out, opponent) in [("pool", r#"["first/seed-0","self"]"#), ("rival", r#"{kind="sarsa"}"#)] {
        sandbox.run(&format!(
            "train project/experiment.toml --set episodes=2000 --set opponent={opponent} --out {out}"
        ));
    }
    for gone in ["project", "first"] {
        std::fs::remove_dir_all(sandbox.path(gone)).unwrap();
    }
    for out in ["pool", "rival"] {
        sandbox.run(&format!("train {out}/experiment.toml --out {out}-again"));
        assert!(sandbox.results(out) == sandbox.results(&format!("{out}-again")));
    }
    sandbox.run("eval duel:soldier,soldier random rival/seed-0/rival --episodes 10");
}

#[test]
fn results_have_the_same_bytes_on_every_instruction_set() {
    let sandbox = Sandbox::new();
    let outputs = hexgym::env::InstructionSet::available().into_iter().map(|set| {
        let (name, minds) = (set.name(), format!("{}/seed-0 prefer:slash,rest", set.name()));
        let printed = sandbox.script(&format!(
            "export HEXGYM_SIMD={name}
            hexgym train first-duel --seeds 1 --set episodes=100000 --out {name} >/dev/null
            hexgym eval duel:soldier,soldier {minds} --episodes 3000 >printed
            tail -n +2 printed
            hexgym bench duel-vector --seconds 0 | grep -q 'SIMD {name}'"
        ));
        (sandbox.results(name), printed)
    });
    let outputs: Vec<_> = outputs.collect();
    assert!(outputs.len() > 1 && outputs.iter().all(|output| *output == outputs[0]));
    let refused = sandbox.command("list").env("HEXGYM_SIMD", "of").output().unwrap();
    assert!(refused.status.code() == Some(2) && String::from_utf8(refused.stderr).unwrap().contains("`off`"));
}
