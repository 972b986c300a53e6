//! Outside programs as minds.
#![cfg(unix)]

mod common;

use common::{Sandbox, signal, wait_for};

const EXAMPLE: &str = concat!("python3 ", env!("CARGO_MANIFEST_DIR"), "/../examples/outside_mind.py");

/// A zombie has ended, and waits only for someone to collect it.
fn all_ended(sandbox: &Sandbox) -> bool {
    let running = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
    };
    !sandbox.read("pids").split_whitespace().any(running)
}

#[test]
fn the_example_plays_as_the_same_rules_do_in_a_script() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "same.toml",
        "kind = 'script'\nrule = [{ when = 'foe.stunned', do = 'smash' }, { when = 'fp > 2', do = 'slash' },\
         { when = 'foe.distance != 1', do = 'close_in', optional = true }, { do = 'rest' }]",
    );
    for game in ["duel:soldier,soldier", "skirmish-3v3"] {
        let results = |mind| {
            sandbox.script(&format!(
                "hexgym eval {game} {mind} brawler --episodes 20 --program 'bot={EXAMPLE}' | tail -n +2"
            ))
        };
        assert_eq!(results("bot"), results("same.toml"));
    }
    assert!(
        sandbox
            .script(&format!("hexgym watch duel:soldier,soldier bot random --program 'bot={EXAMPLE}'"))
            .contains("there is fp to spare")
    );
}

#[test]
fn a_program_can_keep_a_memory_for_each_mind_and_repeats_on_any_threads() {
    let sandbox = Sandbox::new();
    let program = r#"
import json, sys
memory = {}
for line in sys.stdin:
    asked = json.loads(line)
    hp = asked["senses"]["hp"]
    assert hp == 20 if asked["first"] else hp <= memory[asked["mind"]]
    memory[asked["mind"]] = hp
    print(json.dumps({"action": asked["legal"][asked["random"] % len(asked["legal"])], "reason": None}), flush=True)
"#;
    sandbox.write("bot.py", program);
    sandbox.write("e.toml", "game = 'duel:soldier,soldier'\nopponent = 'bot'\nepisodes = 300\nseeds = 2\ntrainer = { kind = 'sarsa', lockstep = 4 }\nevaluation = { every = 300, episodes = 20 }");
    for threads in [1, 3] {
        sandbox.script(&format!(
            "hexgym train e.toml --out {threads} --threads {threads} --program 'bot=python3 bot.py'"
        ));
    }
    assert_eq!(sandbox.results("1"), sandbox.results("3"));
    sandbox.run("report 1");
    sandbox.refused("train e.toml", &["unknown mind `bot`"]);
    sandbox.refused("eval soccer random random --program random=true", &["taken"]);
    sandbox.refused("eval soccer random random --program true", &["NAME=COMMAND"]);
}

#[test]
fn one_that_hangs_dies_or_talks_nonsense_stops_the_run_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("e.toml", "game = 'soccer'\nopponent = 'bot'\ntrainer.kind = 'sarsa'\nseeds = 2");
    let eval = "eval soccer random bot";
    for (command, program, cause) in [
        (eval, "trap '' TERM; sleep 600", "did not answer within 2s"),
        (eval, "exit 3", "ended before it answered (exit status: 3)"),
        (eval, "no-such-program", "127"),
        (eval, "read l; echo hello; wait", "answered \"hello\", which is not like {\"action\""),
        (eval, r"read l; printf '\377\n'; wait", "nonsense"),
        (eval, "cat /dev/zero", "a line of 65536 bytes"),
        (eval, r#"yes '{"action": "stand"}'"#, "more than one line"),
        (eval, r#"read l; echo '{"action": "fly"}'; wait"#, "illegal action: unknown legal action `fly`"),
        ("train e.toml", r#"read l; echo '{"action": "stand"}'; read l; kill -9 $$"#, "ended before"),
        ("watch soccer bot random", "read l; echo 1", "answered \"1\""),
    ] {
        sandbox.write("bot.sh", format!("sleep 600 > /dev/null & echo $$ $! >> pids\n{program}"));
        let output = sandbox
            .command(&format!("{command} --program-timeout 2"))
            .args(["--program", "bot=exec sh bot.sh"])
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(
            message.contains("the mind `bot`") && message.contains(cause) && !message.contains("panic"),
            "{message}"
        );
        wait_for(|| all_ended(&sandbox));
    }
}

#[test]
fn killing_hexgym_leaves_nothing_either() {
    let sandbox = Sandbox::new();
    let program = "bot=sleep 600 & echo $$ $! > starting; mv starting pids; sleep 600";
    let mut child = sandbox
        .command("watch soccer bot random --program-timeout 600")
        .args(["--program", program])
        .spawn()
        .unwrap();
    wait_for(|| sandbox.path("pids").exists());
    assert!(!cfg!(target_os = "linux") || !all_ended(&sandbox));
    signal(&child, "KILL");
    child.wait().unwrap();
    wait_for(|| all_ended(&sandbox));
}

/// The program's own count of rewards and ends must agree with hexgym's, wherever it plays.
#[test]
fn a_program_that_asks_is_sent_its_rewards_and_every_end() {
    let sandbox = Sandbox::new();
    let program = r#"
import json, sys
playing, totals = set(), {"reward": 0, "win": 0, "draw": 0, "loss": 0, "truncated": 0, "terminated": 0}
for line in sys.stdin:
    told = json.loads(line)
    totals["reward"] += told.get("reward", 0)
    if "end" in told:
        playing.remove(told["mind"])
        totals[told["outcome"]] += 1
        totals[told["end"]] += 1
        assert ("senses" in told) == (told["end"] == "truncated")
        continue
    playing.add(told["mind"])
    action = "rest" if sys.argv[1] == "idle" else told["legal"][told["random"] % len(told["legal"])]
    print(json.dumps({"action": action, "learn": True}), flush=True)
json.dump(totals, open("totals.json", "w"))
"#;
    sandbox.write("bot.py", program);
    let run = |line: &str, manner: &str| {
        let printed = sandbox
            .script(&format!("hexgym {line} --threads 1 --json --program 'bot=python3 bot.py {manner}'"));
        [printed, sandbox.read("totals.json")]
            .map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap())
    };
    for line in [
        "duel:soldier,soldier bot random --episodes 40",
        "duel:soldier,soldier bot random --episodes 9 --replays kept",
        "cliff bot --episodes 3",
    ] {
        let [result, totals] = run(&format!("eval {line}"), "busy");
        assert_eq!(
            [&totals["win"], &totals["loss"], &totals["truncated"]],
            [&result["wins"], &result["losses"], &result["cut_off"]]
        );
        let reward = result["value"].as_f64().unwrap() * result["episodes"].as_f64().unwrap();
        assert!((totals["reward"].as_f64().unwrap() - reward).abs() < 1e-6, "{totals} {result}");
    }
    assert_eq!(run("eval duel:soldier,soldier bot prefer:rest --episodes 1", "idle")[1]["truncated"], 1);
    for trainer in [
        "{kind='sarsa',lockstep=4}",
        "{kind='ppo',batch=64}",
        "{kind='dynamic-scripting'}",
        "{kind='genetic'}",
    ] {
        let settings = "--set opponent=bot --set episodes=60 --set evaluation.opponent=random --set evaluation.episodes=1 --set trainer.keep=last";
        let [_, totals] = run(
            &format!("train first-duel --seeds 1 --set \"trainer={trainer}\" {settings} --out \"{trainer}\""),
            "busy",
        );
        let [wins, losses, ends] = ["win", "loss", "terminated"].map(|key| totals[key].as_f64().unwrap());
        assert!(ends >= 40.0 && totals["reward"].as_f64().unwrap() == wins - losses, "{trainer}: {totals}");
    }
}

#[test]
fn the_learning_example_improves_from_one_command_to_the_next() {
    let (sandbox, example) = (Sandbox::new(), EXAMPLE.replace("outside_mind", "outside_learner"));
    let value = |episodes: u32| {
        let line = format!(
            "hexgym eval rock-paper-scissors bot prefer:rock --episodes {episodes} --threads 1 --json --program 'bot={example} table.json'"
        );
        serde_json::from_str::<serde_json::Value>(&sandbox.script(&line)).unwrap()["value"].as_f64().unwrap()
    };
    value(100);
    assert!(value(100) > 0.8 && sandbox.path("table.json").exists());
}
