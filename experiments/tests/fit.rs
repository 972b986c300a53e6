//! A mind that cannot read its game, or sits in the wrong seat, is caught when it is bound.

mod common;

use common::Sandbox;

const DUEL: &str = "duel:soldier,soldier";

fn warnings(sandbox: &Sandbox, line: &str) -> String {
    let output = sandbox.command(line).output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

fn trained(game: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let small = "--seeds 1 --set episodes=3000 --set evaluation={every=3000,episodes=10}";
    sandbox.run(&format!("train first-duel --set game={game} {small} {more}"));
    sandbox
}

#[test]
fn a_mind_is_solved_in_the_seat_that_it_trained_for_and_refused_in_the_other() {
    let game = "duel:soldier,brute";
    let sandbox = trained(game, "--set seat=second --set opponent=random");
    let small = "--set body.soldier.hp=6 --set body.brute.hp=6";
    let solved = sandbox.json(&format!("solve {game} --mind out/seed-0 --against random {small}"));
    let played = sandbox.json(&format!("eval {game} random out/seed-0 --episodes 20000 {small}"));
    assert_eq!(solved["seat"], "second");
    assert!((solved["value"].as_f64().unwrap() + played["value"].as_f64().unwrap()).abs() < 0.03);
    for line in [
        format!("solve {game} --mind out/seed-0 --seat first"),
        format!("eval {game} out/seed-0 random"),
        format!("watch {game} out/seed-0 random"),
        format!("tournament {game} out/seed-0 random"),
        format!("balance {game} --mind out/seed-0"),
        format!("train first-duel --set game={game} --set seat=second --set opponent=out/seed-0 --out b"),
    ] {
        sandbox.refused(&line, &["cannot play `first`", "`second`"]);
    }
}

#[test]
fn names_that_a_table_cannot_read_are_given_with_the_share_that_it_leaves_to_chance() {
    let sandbox = trained(DUEL, "");
    let share =
        |line: &str| sandbox.json(&format!("{line} --episodes 200"))["fallback_share"].as_f64().unwrap();
    let stranger = "eval duel:soldier,brute out/seed-0 random";
    assert!(warnings(&sandbox, stranger).contains("does not know `punch`, `cleave`"));
    assert!(share(stranger) > 0.2 + share(&format!("eval {DUEL} out/seed-0 prefer:slash,rest")));
    assert_eq!(share(&format!("eval {DUEL} prefer:slash,rest random")), 0.0);

    let mind = sandbox.read("out/seed-0/mind.json");
    for slip in ["(fre)", "free", "(Free)"] {
        sandbox.write("m.json", mind.replace("(free)", slip));
        for line in ["check m.json".to_owned(), format!("eval {DUEL} m.json random")] {
            sandbox.refused(&line, &[&format!("`{slip}`"), "did you mean `(free)`"]);
        }
    }
    sandbox.write("m.json", mind.replace(r#""game_version": 1"#, r#""game_version": 9"#));
    sandbox.refused(&format!("eval {DUEL} m.json random"), &["version 9"]);
}

#[test]
fn a_faction_whose_bodies_are_all_absent_makes_none_of_its_choices() {
    let sandbox = Sandbox::new();
    sandbox.write("f.toml", "kind = 'faction'\nbodies = { dragon = 'brawler' }");
    let line = "eval skirmish-3v3 f.toml random --episodes 3";
    sandbox.refused(line, &["unknown body `dragon`"]);
    sandbox.write("f.toml", sandbox.read("f.toml") + "\noptional = true\ndefault = 'brawler'");
    assert_eq!(sandbox.json(line)["fallback_share"], 1.0);
}

#[test]
fn a_percent_that_is_compared_with_a_share_is_named() {
    let sandbox = Sandbox::new();
    for when in ["hp_percent < 0.3", "0.3 > foe.hp_percent"] {
        sandbox.write("m.toml", format!("kind = 'script'\nrule = [{{ when = '{when}', do = 'rest' }}]"));
        sandbox.refused("check m.toml", &["is a percent", "write 30"]);
        assert!(warnings(&sandbox, &format!("eval {DUEL} m.toml random --episodes 1")).contains("write 30"));
    }
}
