//! Users' text stays text, and every command that is suggested works as it is printed.
#![cfg(unix)]

mod common;

use common::Sandbox;

const DUEL: &str = "duel:soldier,soldier";

#[test]
fn no_escape_code_reaches_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m\x1b[2J.toml",
        "kind = 'script'\nrule = [{ do = 'rest', why = \"\\u001b]0;x\\u0007\\u009b2J\" }]",
    );
    for line in [
        format!("watch {DUEL} m\x1b[2J.toml veteran --save r.json"),
        "watch r.json".to_owned(),
        "watch r.json --json".to_owned(),
        format!("eval {DUEL} m\x1b[2J.toml random --episodes 2"),
        "train first-duel --seeds 1 --set episodes=10 --out o\x1b[2J".to_owned(),
        "report o\x1b[2J".to_owned(),
        "report o\x1b[2J --title \x1b[2J".to_owned(),
        "check lost\x1b[2J.toml".to_owned(),
        "check --\x1b[2J".to_owned(),
    ] {
        let output = sandbox.command(&line).output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!shown.is_empty() && !shown.contains(['\x1b', '\x07', '\u{9b}']), "{line:?}: {shown:?}");
    }
}

#[test]
fn a_title_with_signs_that_xml_lacks_gives_a_well_formed_figure() {
    let sandbox = Sandbox::new();
    sandbox.run("train first-duel --seeds 1 --set episodes=10");
    sandbox.run("report out --title a\u{ffff}\u{fffe}b --name c\u{ffff}d");
    for (name, bytes) in common::files(&sandbox.path("out/report")) {
        if name.ends_with(".svg") {
            roxmltree::Document::parse(str::from_utf8(&bytes).unwrap()).expect(&name);
        }
    }
}

#[test]
fn a_title_or_a_name_with_a_control_character_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("train first-duel --seeds 1 --set episodes=10");
    for flag in ["--title", "--name"] {
        for sign in ['\x01', '\x1b', '\x7f', '\u{9b}'] {
            sandbox.refused(&format!("report out {flag} a{sign}b"), &[flag, "control character"]);
        }
    }
    assert!(!sandbox.path("out/report").exists());
}

#[test]
fn each_suggested_command_works_in_a_folder_with_a_comma_or_a_leading_dash() {
    for folder in ["a,b", "-a", "a b'c"] {
        let sandbox = Sandbox::new();
        sandbox.write("name", folder);
        let next = |printed: String| printed.lines().last().unwrap().trim().to_owned();
        let train = next(sandbox.script(r#"hexgym init -- "$(cat name)""#));
        let printed = sandbox.script(&format!("{train} --seeds 1 --set episodes=20"));
        let suggested: Vec<&str> =
            printed.lines().skip_while(|line| !line.starts_with("Try next")).skip(1).collect();
        assert!(!suggested.is_empty(), "{printed}");
        suggested.iter().for_each(|line| _ = sandbox.script(line));
    }
}

#[test]
fn the_suggestion_works_after_training_a_stored_experiment_whose_files_name_others() {
    let sandbox = Sandbox::new();
    sandbox.run("init camp --battle");
    sandbox.run("train camp/experiment.toml --seeds 1 --set episodes=2 --set trainer.kind=sarsa --set evaluation={episodes=1}");
    let printed = sandbox.run("train out/experiment.toml --out again");
    sandbox.script(printed.lines().last().unwrap());
}
