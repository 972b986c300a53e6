//! `hexgym play`, from piped input and on a terminal.

mod common;

use common::Sandbox;
use serde_json::Value;

/// Everything that `play --json` prints for these lines of input, over and over.
fn play(sandbox: &Sandbox, arguments: &str, input: &str) -> Vec<Value> {
    sandbox.write("input", input.repeat(2000));
    let printed = sandbox.script(&format!("hexgym play {arguments} --json < input"));
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn advice(printed: &[Value], category: &str) -> Vec<(u64, String)> {
    let pieces = printed
        .iter()
        .flat_map(|turn| turn["advice"].as_array().into_iter().flatten().map(move |piece| (turn, piece)));
    let wanted = pieces.filter(|(_, piece)| piece["category"] == category);
    wanted
        .map(|(turn, piece)| (turn["tick"].as_u64().unwrap(), piece["text"].as_str().unwrap().to_owned()))
        .collect()
}

#[test]
fn a_piped_game_is_the_episode_of_those_choices_and_a_slip_asks_again() {
    let sandbox = Sandbox::new();
    let watched = sandbox.run("watch duel:soldier,brute prefer:slash,rest veteran --seed 4 --json");
    let steps: Vec<Value> = watched.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let own = steps.iter().filter(|step| step["choices"][0]["agent"] == "first");
    let input: String = own
        .map(|step| {
            format!(
                "slsh\n\ncleave\n99\n {} \r\n",
                step["choices"][0]["action"].as_str().unwrap().to_uppercase()
            )
        })
        .collect();
    let printed = play(&sandbox, "duel:soldier,brute veteran --seed 4 --save game.json", &input);
    assert!(printed[2]["message"].as_str().unwrap().contains("did you mean `slash`?"));
    assert!(printed[4]["message"].as_str().unwrap().contains("cannot do `cleave`"));
    assert_eq!(printed.last().unwrap()["winners"], steps.last().unwrap()["winners"]);
    assert_eq!(sandbox.run("watch game.json --json").lines().last(), watched.lines().last());

    let cut = sandbox.shell("echo 1 | hexgym play duel:soldier,brute veteran");
    assert!(cut.status.code() == Some(2) && String::from_utf8_lossy(&cut.stderr).contains("the input ended"));
    sandbox.script("printf 'senses\\nquit\\n' | hexgym play duel:soldier,brute veteran");
    sandbox.refused("play duel:soldier,brute", &["a mind for each faction but yours"]);
    sandbox.refused("play duel:soldier,brute random --mute tactcs", &["did you mean `tactics`?"]);
    sandbox.refused("play skirmish-3v3 random --seat leader", &["unknown seat", "blue"]);
    sandbox.refused("play soccer random --save a --html a", &["the same file"]);
    assert!(
        sandbox
            .script("echo q | hexgym play skirmish-3v3 random --seat B2 --save a 2>&1")
            .contains("nothing was written")
    );
    let unwritable = sandbox.shell("hexgym play soccer random --save input/a");
    assert!(unwritable.status.code() == Some(2) && unwritable.stdout.is_empty());
}

#[test]
fn every_game_can_be_played_to_its_end() {
    let (sandbox, any_action) =
        (Sandbox::new(), (1..=40).rev().map(|number| format!("{number}\n")).collect::<String>());
    for (usage, _) in hexgym::Registry::default().games.list().filter(|(usage, _)| *usage != "battle-50v50") {
        let game = usage.replace("A,B", "soldier,brute");
        let others = sandbox.json(&format!("describe {game}"))["factions"].as_array().unwrap().len() - 1;
        let printed =
            play(&sandbox, &format!("{game}{} --coach random", " random".repeat(others)), &any_action);
        assert!(printed.last().unwrap()["result"].is_string(), "{game}");
    }
    let led = play(&sandbox, "skirmish-10v10 random --seat leader --coach captain", "keep\n");
    assert_eq!(led.last().unwrap()["result"], "win");
    let squads = [1, 2].map(|turn| led[turn]["board"].as_str().unwrap().find("you decide for").unwrap());
    assert_ne!(squads[0], squads[1]);
}

#[test]
fn a_whole_game_works_on_a_terminal() {
    let script = r#"
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], ["hexgym", "play", "duel:soldier,soldier", "prefer:rest"])
seen, answers = b"", [b"jba\n"]
while b"You win" not in seen:
    seen += os.read(terminal, 4096)
    if seen.endswith(b"\n> "):
        os.write(terminal, answers.pop() if answers else b"slash\n" if b"slash" in seen.rsplit(b"choose\r", 1)[1] else b"rest\n")
assert b"Choose again" in seen and os.waitpid(pid, 0)[1] == 0
"#;
    let sandbox = Sandbox::new();
    sandbox.write("terminal.py", script);
    sandbox.script(&format!("python3 terminal.py '{}'", env!("CARGO_BIN_EXE_hexgym")));
}

#[test]
fn values_are_the_solvers_and_the_review_lists_the_costliest_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "g.toml",
        "actions = ['a', 'b', 'c']\nsecond_actions = ['x', 'y']\npayoffs = [[3, -1], [-1, 1], [-2, -2]]",
    );
    // The second side plays x a third of the time, and the value is 1/3.
    let printed = play(&sandbox, "g.toml random --coach optimal", "c\n");
    assert_eq!(
        [0, 1, 2].map(|action| &printed[1]["actions"][action]["worth"]),
        ["+0.333", "+0.333", "-2.000"]
    );
    assert!(printed[2]["review"].as_str().unwrap().contains("is worth 2.333 more"));
    let second = play(&sandbox, "g.toml random --coach optimal --seat second --mute values", "x\n");
    assert!(
        second[1]["actions"][0]["worth"].is_null()
            && second[2]["review"].as_str().unwrap().contains("at 0 of your 1")
    );

    let duel =
        play(&sandbox, "duel:soldier,soldier veteran --set body.soldier.hp=8 --coach optimal", "rest\n");
    let review = duel.last().unwrap()["review"].as_str().unwrap();
    let costs: Vec<f64> =
        review.lines().skip(1).map(|line| line.rsplit(' ').nth(1).unwrap().parse().unwrap()).collect();
    assert!(costs.len() > 1 && costs.is_sorted_by(|a, b| a >= b), "{review}");
}

#[test]
fn a_hint_that_repeats_pauses_for_longer_and_can_be_muted() {
    let sandbox = Sandbox::new();
    sandbox.write("h.toml", "[[hint]]\nwhen = 'x == 0'\nsay = 'Move.'\ncategory = 'nag'\npause = 1");
    let ticks = |input| {
        advice(&play(&sandbox, "cliff --hints h.toml", input), "nag")
            .iter()
            .map(|(tick, _)| *tick)
            .take(6)
            .collect::<Vec<_>>()
    };
    assert_eq!(ticks("left\n"), [0, 2, 5, 10, 19, 36]);
    assert_eq!(ticks("mute nag\nleft\n"), [0]);
    sandbox.write("bad.toml", "[[hint]]\nsay = 'a'\nwhen = 'z > 1'");
    sandbox.refused("play cliff --hints bad.toml", &["bad.toml:3", "unknown sense `z`"]);
    assert_eq!(sandbox.json("check h.toml --game cliff")["kind"], "file of hints");
    sandbox.write("typo.toml", "[[hint]]\nsay = 'a'\nwhen = 'z > 1'\noptional = true");
    assert!(sandbox.script("hexgym check typo.toml --game cliff 2>&1").contains("unknown sense `z`"));
}

#[test]
fn the_coach_narrows_down_an_enemys_body_and_warns_of_the_rest() {
    let printed = play(&Sandbox::new(), "duel:soldier,brute prefer:cleave,rest", "rest\n");
    let said = advice(&printed, "enemy");
    assert_eq!(said.len(), 1, "it is said once");
    assert!(
        said[0].1.starts_with("second has shown cleave, so it is brute. It can also ")
            && !said[0].1.contains("slash")
    );
}

#[test]
fn nothing_that_is_shown_depends_on_what_the_player_cannot_see() {
    let sandbox = Sandbox::new();
    let shown = |hidden: &str, mind: &str, door: char| {
        let scenario = format!(
            "clock = 60\nmap.rows = ['..{door}....', '..#....', '..#....', '..#....', '..#....', '.......']\n\
             [[faction]]\nname = 'you'\nmembers = [{{ body = 'soldier', at = [0, 0] }}]\n\
             [[faction]]\nname = 'them'\nfacing = 'west'\nmembers = [{hidden}]"
        );
        sandbox.write("s.toml", scenario);
        let mut printed = play(&sandbox, &format!("s.toml {mind} --coach veteran"), "wait\n");
        printed.pop();
        printed
    };
    let one = "{ body = 'archer', at = [4, 0] }, { body = 'brute', at = [6, 1] }";
    let other = "{ body = 'brute', at = [5, 0] }, { body = 'archer', at = [3, 1] }";
    let quiet = shown(one, "prefer:wait", '#');
    assert!(quiet.len() > 50 && quiet == shown(other, "prefer:rest", '#'));
    assert!(!quiet.iter().any(|turn| turn["board"].as_str().is_some_and(|board| board.contains('B'))));
    assert_ne!(shown(one, "prefer:wait", '.'), shown(other, "prefer:rest", '.'));
}

#[test]
fn influence_gives_battle_hints_and_a_food_chain_shows_species() {
    let sandbox = Sandbox::new();
    let hints = |game: &str| {
        advice(&play(&sandbox, &format!("{game} veteran"), "close_in\nwait\n"), "influence").len()
    };
    assert!(hints("skirmish-10v10+influence") > 0 && hints("skirmish-10v10") == 0);
    let hunted = play(&sandbox, "ecosystem wildlife", "attack_foe\nclose_in\nwander\nwait\n");
    assert!(
        hunted.iter().any(|turn| turn["board"].as_str().is_some_and(|board| board.contains("rabbit, prey")))
    );
    assert!(advice(&hunted, "enemy").is_empty());
}
