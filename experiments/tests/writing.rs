//! No command touches what hexgym did not make, or redoes finished work.
#![cfg(unix)]

mod common;

use common::{Sandbox, files, signal, wait_for};
use std::collections::BTreeSet;
use std::os::unix::fs::{FileTypeExt, symlink};

const DUEL: &str = "duel:soldier,soldier";
const TRAIN: &str = "train first-duel --seeds 1 --set episodes=200";
const SWEEP: &str = "sweep s.toml";
const BALANCE: &str = "balance duel:soldier,brute --mind veteran --episodes 20";
const MAP: &str = r#"<map orientation="hexagonal" width="2" height="1" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="y" staggerindex="odd">
<tileset firstgid="1"><tile id="0" type="grass"/></tileset><layer width="2" height="1"><data encoding="csv">1,1</data></layer></map>"#;

fn prepared() -> Sandbox {
    let sandbox = Sandbox::new();
    let sweep = format!("game = '{DUEL}'\nepisodes = 200\ntrainer.kind = 'sarsa'\nevaluation.every = 100");
    sandbox.write("s.toml", format!("{sweep}\n[sweep]\n'trainer.epsilon' = [0.1, 0.2]"));
    sandbox.write("m.tmx", MAP);
    sandbox.write("units.csv", "Unit,HP\nOrc,5");
    sandbox.run(&format!("{TRAIN} --out trained"));
    sandbox
}

/// The commands that take a folder, each up to the folder's name.
fn folder_writers() -> Vec<String> {
    vec![
        format!("{TRAIN} --out"),
        format!("{SWEEP} --out"),
        format!("{BALANCE} --out"),
        format!("tournament {DUEL} random veteran --episodes 4 --out"),
        format!("tournament {DUEL} random veteran --episodes 2 --replays"),
        format!("eval {DUEL} random random --episodes 2 --replays"),
        "reproduce cliff --seeds 1 --out".to_owned(),
        "audit matching-pennies random --budget 100 --episodes 2 --out".to_owned(),
        "report trained --out".to_owned(),
        "import units.csv --out".to_owned(),
        "init".to_owned(),
        "init --battle".to_owned(),
    ]
}

/// The same for those that take a file.
fn file_writers() -> Vec<String> {
    let watch = format!("watch {DUEL} random random");
    vec![
        format!("{watch} --html"),
        format!("{watch} --save"),
        "map m.tmx --out".to_owned(),
        "export ppo-duel --safetensors".to_owned(),
        "export ppo-duel --onnx".to_owned(),
        "export ppo-duel --decisions 3 --vectors".to_owned(),
        "export trained --sqlite".to_owned(),
    ]
}

#[test]
fn every_command_that_writes_leaves_a_folder_of_the_users_own_files_unchanged() {
    let sandbox = prepared();
    // The user's files have every name that any command makes, and the usual names of temporary files.
    let (mut made, mut temporary) = (BTreeSet::from(["notes.txt".to_owned()]), BTreeSet::new());
    let mut lines: Vec<(String, &str)> = folder_writers().into_iter().map(|line| (line, "")).collect();
    lines.extend(file_writers().into_iter().map(|line| (line, "/result")));
    for (index, (line, file)) in lines.iter().enumerate() {
        sandbox.run(&format!("{line} sample-{index}{file}"));
        made.extend(files(&sandbox.path(&format!("sample-{index}"))).into_keys());
    }
    made.retain(|name| !name.ends_with(".lock"));
    for name in &made {
        temporary.extend([".tmp", ".part", "~", ".bak"].map(|ending| format!("{name}{ending}")));
    }
    let beside: BTreeSet<String> = temporary.iter().filter(|name| !name.contains('/')).cloned().collect();
    for (own, is_in_the_way) in [(&made | &temporary, true), (beside, false)] {
        for (line, file) in &lines {
            _ = std::fs::remove_dir_all(sandbox.path("mine"));
            own.iter().for_each(|name| sandbox.write(&format!("mine/{name}"), format!("my own {name}")));
            let before = files(&sandbox.path("mine"));
            let code = sandbox.command(&format!("{line} mine{file}")).output().unwrap().status.code();
            let after = files(&sandbox.path("mine"));
            assert!(before.iter().all(|(name, bytes)| after.get(name) == Some(bytes)), "{line}");
            assert_eq!(code, Some(if is_in_the_way { 2 } else { 0 }), "{line}");
        }
    }
}

/// One clash at a time, since the first that a command sees would hide the rest.
#[test]
fn any_one_file_of_the_users_with_a_results_name_is_left_as_it_is() {
    let sandbox = prepared();
    for line in folder_writers() {
        sandbox.run(&format!("{line} sample"));
        let names = files(&sandbox.path("sample")).into_keys().filter(|name| !name.ends_with(".lock"));
        for name in names.map(|name| format!("mine/{name}")) {
            sandbox.write(&name, "my own");
            sandbox.command(&format!("{line} mine")).output().unwrap();
            assert_eq!(sandbox.read(&name), "my own", "{line}: {name}");
            std::fs::remove_dir_all(sandbox.path("mine")).unwrap();
        }
        std::fs::remove_dir_all(sandbox.path("sample")).unwrap();
    }
}

#[test]
fn a_link_is_followed_and_what_is_not_a_regular_file_is_refused() {
    let sandbox = prepared();
    sandbox.script("mkfifo pipe");
    sandbox.write("precious", "mine");
    for (index, line) in file_writers().iter().enumerate() {
        let (link, target) = (format!("link-{index}"), format!("target-{index}"));
        symlink(&target, sandbox.path(&link)).unwrap();
        symlink("precious", sandbox.path(&format!("{link}.tmp"))).unwrap();
        for _ in 0..2 {
            sandbox.run(&format!("{line} {link}"));
        }
        assert!(sandbox.path(&link).is_symlink() && sandbox.path(&target).is_file(), "{line}");
        sandbox.refused(&format!("{line} pipe"), &["not a regular file"]);
        sandbox.refused(&format!("{line} ."), &["folder"]);
    }
    assert!(sandbox.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(sandbox.read("precious"), "mine");
    for line in folder_writers() {
        sandbox.refused(&format!("{line} precious"), &["precious"]);
    }
}

#[test]
fn a_finished_seed_is_never_rewritten() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --set episodes=2000 --set trainer={kind='genetic',start='veteran'}";
    sandbox.run(&format!("{train} --seeds 1"));
    let edited = sandbox.read("out/seed-0/mind.toml") + "\n# My own note.\n";
    sandbox.write("out/seed-0/mind.toml", &edited);
    sandbox.run(&format!("{train} --seeds 2"));
    assert_eq!(sandbox.read("out/seed-0/mind.toml"), edited);

    let finished = sandbox.results("out");
    for seed in 0..2 {
        std::fs::remove_file(sandbox.path(&format!("out/seed-{seed}/checkpoint.bin"))).unwrap();
    }
    assert!(sandbox.run(&format!("{train} --seeds 2")).contains("4,000 were done already"));
    assert!(sandbox.results("out") == finished && !sandbox.path("out/seed-0/checkpoint.bin").exists());

    std::fs::remove_file(sandbox.path("out/curves.csv")).unwrap();
    sandbox.run(&format!("{train} --seeds 2"));
    assert!(sandbox.results("out") == finished);
}

#[test]
fn a_study_or_a_balance_with_other_settings_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("reproduce cliff --seeds 2 --out o");
    sandbox.run(&format!("{BALANCE} --out b"));
    let before = files(&sandbox.path(""));
    sandbox.refused("reproduce cliff --seeds 1 --out o", &["--seeds 2"]);
    for change in ["--seed 1", "--set body.brute.hp=5", "--tolerance 0.2 --tune body.brute.hp"] {
        sandbox.refused(&format!("{BALANCE} {change} --out b"), &["--out"]);
    }
    sandbox.run("reproduce cliff --seeds 2 --out o");
    sandbox.run(&format!("{BALANCE} --out b"));
    assert!(files(&sandbox.path("")) == before);
}

#[test]
fn short_seeds_that_finished_before_a_kill_are_reported() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --seeds 2000 --set episodes=2000 --threads 1";
    sandbox.interrupt(train, "KILL", 0, || sandbox.path("out/seed-5/mind.json").exists());
    assert!(sandbox.column("out/curves.csv", "seed").contains(&"4".to_owned()));
    sandbox.run("report out");
    assert!(sandbox.column("out/report/ranking.csv", "runs")[0].parse::<u32>().unwrap() >= 5);
}

#[test]
fn a_sweeps_damaged_run_is_rebuilt_from_its_checkpoint() {
    let sandbox = prepared();
    sandbox.run(SWEEP);
    let whole = sandbox.results("out");
    let name = |ending: &str| format!("out/{}", whole.keys().find(|name| name.ends_with(ending)).unwrap());
    let (curve, mind) = (name("seed-0/curves.csv"), name("seed-0/mind.json"));
    for cut in [1, 2, 3, 30] {
        let text = sandbox.read(&curve);
        sandbox.write(&curve, &text[..text.len() - cut]);
        sandbox.run(SWEEP);
        assert!(sandbox.results("out") == whole, "{cut}");
    }
    std::fs::remove_file(sandbox.path(&mind)).unwrap();
    sandbox.run(SWEEP);
    assert!(sandbox.results("out") == whole);
}

#[test]
fn a_hang_up_or_a_signal_that_comes_twice_saves() {
    for (names, code) in [(&["HUP"][..], 129), (&["TERM", "TERM"], 143), (&["HUP", "TERM"], 143)] {
        let sandbox = Sandbox::new();
        let train = "train first-duel --seeds 1 --set episodes=1e11 --set evaluation.episodes=1";
        let mut child = sandbox.command(train).spawn().unwrap();
        wait_for(|| sandbox.path("out/experiment.toml").exists());
        std::thread::sleep(std::time::Duration::from_millis(300));
        names.iter().for_each(|name| signal(&child, name));
        let status = child.wait().unwrap().code().unwrap();
        assert!([129, code].contains(&status) && sandbox.trained("out") > 0, "{names:?}: {status}");
    }
}

/// On GPFS each node has locks of its own, and some Lustre mounts have none. A stub for `flock` stands for each.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn shards_whose_locks_all_succeed_do_not_race() {
    let sandbox = prepared();
    sandbox.write("stub.c", "int flock(int file, int operation) { return 0; }");
    sandbox.write(
        "none.c",
        "#include <errno.h>\nint flock(int file, int operation) { errno = ENOSYS; return -1; }",
    );
    let sweep = format!("hexgym {SWEEP} --seeds 8");
    sandbox.script(&format!(
        "cc -shared -fPIC stub.c -o stub.so; cc -shared -fPIC none.c -o none.so; {sweep} --out whole
         for round in 1 2 3; do
             for shard in 0 1 2 3; do
                 (export LD_PRELOAD=$PWD/stub.so; {sweep} --shard $shard/4 --out shared-$round || touch failed) &
             done
             wait; {sweep} --out shared-$round
         done"
    ));
    assert!(!sandbox.path("failed").exists());
    assert!((1..=3).all(|round| sandbox.results(&format!("shared-{round}")) == sandbox.results("whole")));
    let refusal = sandbox.shell(&format!("export LD_PRELOAD=$PWD/none.so; {sweep}"));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("-o localflock"));
}
