//! Sweeps in stages, by TPE or by successive halving, give the same bytes however the work is split.

use crate::common::Sandbox;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BASE: &str = r#"game = "duel:soldier,soldier"
opponent = "prefer:slash,rest"
episodes = 900
body.soldier.hp = 6
evaluation = { every = 300, episodes = 300 }

[sweep]
trainer.kind = ["q-learning", "sarsa"]
trainer.alpha = { from = 0.001, to = 1, scale = "log" }
trainer.epsilon = { from = 0, to = 1 }
"#;
const TPE: &str = "sampler = 'tpe'\nsamples = 18\nround = 4\n";
const HALVING: &str = "samples = 5\nhalving = 3\nrungs = 2\n";

fn with(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{BASE}{options}"));
    sandbox
}

#[test]
fn stages_give_the_same_bytes_whole_in_shards_and_killed() {
    for options in [TPE, HALVING, &format!("{TPE}halving = 3\nrungs = 2")] {
        let sandbox = with(options);
        sandbox.run("sweep s.toml --out whole --threads 1");
        // A shard that runs alone must not wait for the others.
        [2, 0, 1]
            .iter()
            .for_each(|shard| _ = sandbox.run(&format!("sweep s.toml --out in-turn --shard {shard}/3")));
        let start = |shard| {
            sandbox.command(&format!("sweep s.toml --out at-once --shard {shard}/3 --threads 2")).spawn()
        };
        for child in (0..3).map(start).collect::<Vec<_>>() {
            assert!(child.unwrap().wait_with_output().unwrap().status.success());
        }
        let begun = || sandbox.path("out/runs").read_dir().map_or(0, Iterator::count);
        let mut unfinished = 0;
        for (name, runs) in [("KILL", 2), ("INT", 6), ("KILL", 10)] {
            sandbox.interrupt("sweep s.toml --threads 1", name, 0, || begun() >= runs);
            sandbox.run("report out --out so-far");
            unfinished += usize::from(!sandbox.path("out/curves.csv").exists());
        }
        assert!(unfinished > 0, "no signal stopped the sweep part-way");
        sandbox.run("sweep s.toml --threads 5");
        for out in ["in-turn", "at-once", "out"] {
            assert!(sandbox.results(out) == sandbox.results("whole"), "{out} of {options}");
        }
    }
}

#[test]
fn a_search_can_be_made_longer_and_never_depends_on_the_folders_history() {
    let sandbox = with(&format!("{TPE}fresh_seeds = 0"));
    assert_eq!(sandbox.run("sweep s.toml --dry-run").lines().count(), 4);
    assert_eq!(sandbox.json("sweep s.toml")["trained"], 18);
    assert_eq!(sandbox.run("sweep s.toml --dry-run").lines().count(), 18);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("18", "23"));
    assert_eq!(sandbox.json("sweep s.toml")["trained"], 5);
    sandbox.run("sweep s.toml --out new");
    assert!(sandbox.results("out") == sandbox.results("new"));

    // More seeds change the scores, and so the proposals.
    sandbox.run("sweep s.toml --seeds 2");
    sandbox.run("sweep s.toml --seeds 2 --out two");
    assert_eq!(sandbox.read("out/summary.csv"), sandbox.read("two/summary.csv"));
    assert_eq!(sandbox.json("export out --sqlite db")["rows"]["runs"], 46);

    // A run that failed counts as the worst. Once it is mended, the rounds after it are proposed again.
    let listed = sandbox.run("sweep s.toml --out mended --dry-run");
    let blocked: Vec<String> =
        listed.lines().map(|line| format!("mended/{}", line.split(' ').next().unwrap())).collect();
    blocked[..3].iter().for_each(|run| sandbox.write(run, "not a folder"));
    assert_eq!(sandbox.command("sweep s.toml --out mended").output().unwrap().status.code(), Some(1));
    assert_ne!(sandbox.read("mended/rounds/3.json"), sandbox.read("new/rounds/3.json"));
    blocked[..3].iter().for_each(|run| std::fs::remove_file(sandbox.path(run)).unwrap());
    sandbox.run("sweep s.toml --out mended");
    assert_eq!(sandbox.read("mended/summary.csv"), sandbox.read("new/summary.csv"));
}

/// The score falls as the foe's hp rises, and the reward for a tie changes nothing.
#[test]
fn a_search_climbs_and_its_report_finds_the_key_that_matters() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.toml",
        "game = 'duel:soldier,brute'\nopponent = 'prefer:rest'\nepisodes = 1\ntrainer.kind = 'sarsa'\nevaluation.opponent = 'random'\n\
         [sweep]\nsampler = 'tpe'\nsamples = 40\nbody.brute.hp = { from = 1, to = 40, whole = true }\ntrainer.tie = { from = 0, to = 1 }",
    );
    assert!(sandbox.json("sweep s.toml")["best"]["settings"]["body.brute.hp"].as_u64().unwrap() <= 3);
    let hp: Vec<f64> =
        sandbox.column("out/curves.csv", "body.brute.hp").iter().map(|hp| hp.parse().unwrap()).collect();
    assert!(hp[hp.len() / 2..].iter().sum::<f64>() / ((hp.len() / 2) as f64) < 10.0, "{hp:?}");
    let shares = &sandbox.json("report out")["sections"][0]["importance"];
    assert!(shares[0]["key"] == "body.brute.hp" && shares[0]["alone"].as_f64().unwrap() > 0.8, "{shares}");
    assert!(shares[1]["total"].as_f64().unwrap() < 0.1 && sandbox.path("out/report/search.svg").exists());
}

#[test]
fn a_small_space_is_tried_once_in_each_task_and_refused_combinations_are_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.toml",
        "game = 'duel:soldier,soldier'\nepisodes = 40\ntrainer.kind = 'genetic'\nevaluation.episodes = 10\n[sweep]\nsampler = 'tpe'\n\
         samples = 50\nround = 1\nfresh_seeds = 0\nopponent = ['random', 'prefer:rest']\ntrainer.population = [4, 8, 9]\ntrainer.elites = [1, 2, 5]",
    );
    // Five elites are too many for a population of four.
    let result = sandbox.json("sweep s.toml");
    assert_eq!([&result["settings"], &result["trained"]], [16, 16]);
    assert_eq!(sandbox.json("report out")["sections"][0]["ranking"].as_array().unwrap().len(), 8);
}

#[test]
fn a_value_that_only_a_later_trial_might_take_is_checked_before_any_work() {
    for (line, cause) in [
        ("trainer.lambda = { from = 0, to = 1.01 }", "out of range"),
        ("trainer.keep = ['best', 'last', 'lats']", "did you mean `last`"),
        ("evaluation.opponent = ['random', 'veteran']\ntasks = []", "different opponents"),
    ] {
        let sandbox = with(&format!("{}{line}", TPE.replace('4', "1")));
        sandbox.refused("sweep s.toml", &["s.toml:", cause]);
        assert!(!sandbox.path("out").exists());
    }
}

/// The sample stopped in its third round. Its stored trials must be kept, whatever today's sampler would propose.
#[test]
fn a_search_in_format_version_3_opens_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("sweep-v3", ".");
    let rounds = sandbox.read("out/rounds/3.json");
    assert_eq!(sandbox.json("report out --seconds")["sections"][0]["ranking"].as_array().unwrap().len(), 10);
    assert_eq!(sandbox.json("sweep sweep.toml")["trained"], 2);
    assert_eq!(sandbox.read("out/rounds/3.json"), rounds);
    assert_eq!(
        sandbox.column("out/summary.csv", "trainer.alpha"),
        sandbox.column("finished.csv", "trainer.alpha")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
    #[test]
    fn an_altered_round_is_read_or_proposed_again(manifest: bool, place in 0.0..1.0, cut in 0..3usize, new in r#"[0-9,"\[\]-]?|99999999999"#) {
        let sandbox = Sandbox::new();
        sandbox.copy_in("sweep-v3", ".");
        let name = if manifest { "out/sweep.json" } else { "out/rounds/2.json" };
        let mut text = sandbox.read(name);
        let at = (place * (text.len() - cut) as f64) as usize;
        text.replace_range(at..at + cut, &new);
        sandbox.write(name, text);
        for line in ["report out", "sweep sweep.toml"] {
            prop_assert!(matches!(sandbox.command(line).output().unwrap().status.code(), Some(0 | 2)));
        }
    }
}
