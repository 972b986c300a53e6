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
