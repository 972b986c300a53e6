//! Bad input exits 2 with its place and cause, before any work, and loses nothing.

mod common;

use common::Sandbox;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EXPERIMENT: &str = r#"game = "duel:soldier,soldier"
opponent = "prefer:slash,rest"
episodes = 100
seeds = 1

[trainer]
kind = "q-learning"
alpha = 0.1

[trainer.state]
hp = 4
foe.hp = [3, 9]

[evaluation]
every = 50
"#;

#[test]
fn each_mistake_in_an_experiment_has_its_file_line_and_key() {
    let sandbox = Sandbox::new();
    for (from, to, place, cause) in [
        ("episodes = 100", "episods = 100", "3: episods", "did you mean `episodes`"),
        ("episodes = 100", "episodes = 0", "3: episodes", "out of range"),
        ("episodes = 100", "episodes = 1,000", "3", "not valid TOML"),
        ("seeds = 1", "seeds = 1000000", "4: seeds", "from 1 to 10000"),
        ("seeds = 1", "seat = \"frist\"", "4: seat", "did you mean `first`"),
        ("soldier,soldier", "soldier,solider", "1: game", "did you mean `soldier`"),
        ("soldier,soldier", "soldier", "1: game", "two bodies"),
        ("soldier,soldier", "soldier,lost.toml", "1: game", "cannot read lost.toml"),
        ("slash,rest", "slahs,rest", "2: opponent", "did you mean `slash`"),
        ("\"prefer:slash,rest\"", "[]", "2: opponent", "0 opponents"),
        ("\"prefer:slash,rest\"", "[\"random\", 3]", "2: opponent[1]", "expected text"),
        ("q-learning", "qlearning", "7: trainer.kind", "did you mean `q-learning`"),
        ("alpha = 0.1", "alhpa = 0.1", "8: trainer.alhpa", "did you mean `alpha`"),
        ("alpha = 0.1", "alpha = 1.5", "8: trainer.alpha", "from 0 to 1"),
        ("alpha = 0.1", "alpha = nan", "8: trainer.alpha", "out of range"),
        ("alpha = 0.1", "alpha = { schedule = \"visits\", to = 0 }", "8: trainer.alpha.to", "does not apply"),
        ("hp = 4", "health = 4", "11: trainer.state.health", "unknown sense"),
        ("hp = 4", "\"foe.action\" = 4", "11: trainer.state.foe.action", "category"),
        ("[3, 9]", "[9, 3]", "12: trainer.state.foe.hp", "above the one before"),
        (
            "hp = 4",
            "hp_percent = 101\nfp_percent = 101\nfoe.hp_percent = 101\nfoe.fp_percent = 101",
            "10: trainer.state",
            "the limit is",
        ),
        ("every = 50", "every = -1", "15: evaluation.every", "out of range"),
    ] {
        sandbox.write("e.toml", EXPERIMENT.replacen(from, to, 1));
        for command in ["check", "train"] {
            sandbox.refused(&format!("{command} e.toml"), &[&format!("e.toml:{place}: "), cause]);
        }
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_mistake_in_a_body_is_placed_in_the_body() {
    let sandbox = Sandbox::new();
    sandbox.run("init p");
    sandbox.write("p/fighter.toml", sandbox.read("p/fighter.toml").replacen("hit = 80", "hit = 0.8", 1));
    for line in
        ["check p/fighter.toml", "train p/experiment.toml", "eval duel:p/fighter.toml,brute random random"]
    {
        sandbox.refused(line, &["p/fighter.toml:15: action[0].hit", "whole percents"]);
    }
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("train first-dule", "did you mean `first-duel`"),
        ("train first-duel --set trainer.epsilon=2", "--set: trainer.epsilon: 2 is out of range"),
        ("train first-duel --set episodes", "KEY=VALUE"),
        ("train first-duel --set a..b=1", "not a key"),
        ("train first-duel --set episodes.x=1", "expected a whole number"),
        ("train first-duel --set episodes=1e9 --set evaluation.every=1", "1000000000 points"),
        ("train first-duel --seeds 0", "--seeds"),
        ("train first-duel --threads 0", "--threads"),
        ("eval duel:soldier,soldier random", "takes 2 minds"),
        ("eval duel random random", "duel:A,B"),
        ("eval duel:soldier,soldier random random --episodes 0", "--episodes"),
        ("reproduce clif", "did you mean `cliff`"),
        ("bench duel-r", "unknown bench case"),
        ("bench --seconds nan", "--seconds"),
        ("check nothing.toml", "cannot read nothing.toml"),
        ("solve cliff --mind prefer:up", "does not settle"),
    ] {
        sandbox.refused(line, &[cause]);
    }
}

#[test]
fn a_folder_that_holds_something_else_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.run("init p");
    let train = "train p/experiment.toml --seeds 2 --set episodes=100";
    sandbox.run(train);
    sandbox.write("other/curves.csv", "mine");
    let before = common::files(&sandbox.path(""));
    sandbox.refused(&format!("{train} --set trainer.kind=sarsa"), &["different experiment", "trainer.kind"]);
    sandbox.refused(&format!("{train} --out p"), &["training did not write"]);
    sandbox.refused(&format!("{train} --out other"), &["curves.csv"]);
    sandbox.refused(&format!("{train} --out other/curves.csv"), &["is a file"]);
    sandbox.refused("eval skirmish-3v3 out/seed-0 random", &["out/seed-0", "sense `foe.action`"]);
    sandbox.refused("watch duel:soldier,soldier out random", &["out/seed-0"]);
    assert!(common::files(&sandbox.path("")) == before);

    std::fs::copy(sandbox.path("out/seed-0/checkpoint.bin"), sandbox.path("out/seed-1/checkpoint.bin"))
        .unwrap();
    sandbox.refused(train, &["seed-1/checkpoint.bin", "another run"]);
    sandbox.write("p/fighter.toml", sandbox.read("p/fighter.toml").replace("armour = 1", "armour = 2"));
    sandbox.refused(train, &["different experiment", "fighter.toml"]);
}

#[test]
fn files_saved_on_windows_are_the_same_experiment() {
    let sandbox = Sandbox::new();
    sandbox.run("init p");
    let train = "train p/experiment.toml --seeds 1 --set episodes=500";
    sandbox.run(&format!("{train} --out unix"));
    for file in ["p/experiment.toml", "p/fighter.toml"] {
        sandbox.write(file, format!("\u{feff}{}", sandbox.read(file).replace('\n', "\r\n")));
    }
    sandbox.run(train);
    assert!(sandbox.results("out") == sandbox.results("unix"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_altered_experiment_is_valid_or_refused_with_a_line(
        at in 0..EXPERIMENT.len(), cut in 0..8usize, put in "[-0-9a-z\\[\\]{}=\"\n.,: ]{0,4}",
    ) {
        let sandbox = Sandbox::new();
        sandbox.write("e.toml", format!("{}{put}{}", &EXPERIMENT[..at], &EXPERIMENT[(at + cut).min(EXPERIMENT.len())..]));
        let output = sandbox.command("check e.toml").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        prop_assert!(output.status.success() || (output.status.code() == Some(2) && message.contains("e.toml:")), "{}", message);
    }
}

#[test]
fn an_opponent_that_the_solver_cannot_take_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", "kind = 'machine'\n[[state]]\nname = 'only'\ndo = 'rest'");
    for key in ["exact", "optimum"] {
        sandbox.write("e.toml", format!("{}{key} = true", EXPERIMENT.replace("prefer:slash,rest", "m.toml")));
        for command in ["check", "train"] {
            sandbox.refused(
                &format!("{command} e.toml"),
                &[&format!("e.toml:16: evaluation.{key}"), "has memory"],
            );
        }
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_mistake_is_not_blamed_on_the_wrong_kind_of_file_or_game() {
    let sandbox = Sandbox::new();
    sandbox.write("body.toml", "name = 'a'\nhp = 1\nfp = 1\n[[actions]]");
    sandbox.refused("check body.toml", &["did you mean `action`"]);
    sandbox.write("mind.toml", "kind = 'script'\n[[rule]]\nwhen = 'foe.action == smsh'\ndo = 'rest'");
    sandbox.refused("check mind.toml", &["did you mean `smash`"]);
    for game in ["cliff", "soccer", "duel:soldier,brute"] {
        sandbox.refused(&format!("map {game}"), &["no hex map"]);
    }
}

#[test]
fn what_the_quoted_line_would_not_show_is_named() {
    let sandbox = Sandbox::new();
    for (space, code) in [('\u{a0}', "U+00A0"), ('\u{202f}', "U+202F"), ('\u{200b}', "U+200B")] {
        sandbox.write("body.toml", format!("name = 'a'\nhp ={space}5"));
        sandbox.refused("check body.toml", &["body.toml:2", code]);
    }
    sandbox.write("mind.json", "// mine\n{}");
    for line in ["check mind.json", "eval soccer mind.json random"] {
        sandbox.refused(line, &["mind.json:1", "not valid JSON"]);
    }
}

/// Clusters limit address space, which a table would take for all its states at once.
#[test]
fn the_largest_tables_train_in_a_small_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "b.toml",
        "name = 'b'\nhp = 999\nfp = 9\naction = [{ name = 'rest', kind = 'rest', ticks = 9, restores = 1 }]",
    );
    let experiment =
        "game = 'duel:b.toml,b.toml'\nepisodes = 400\nevaluation = { every = 400, episodes = 1 }";
    for trainer in [
        "kind = 'wolf-phc'\nstate = { hp = 'exact', 'foe.hp' = 'exact', fp = 'exact', 'foe.fp' = 'exact' }",
        "kind = 'werewolf'\npopulation = 100\nstate = { hp = 'exact', 'foe.hp' = 'exact' }",
    ] {
        sandbox.write("e.toml", format!("{experiment}\n[trainer]\n{trainer}"));
        sandbox.script("rm -rf out; ulimit -v 3000000; hexgym train e.toml --threads 1");
    }
}

const BODY: &str = "name = \"b\"\nhp = 9\nfp = 2\naction = [\n{ name = \"poke\", kind = \"attack\", ticks = 2, hit = 70, power = 7 },\n\
                    { name = \"rest\", kind = \"rest\", ticks = 2, restores = 1 }]";

fn scenario(map: &str, member: &str) -> String {
    let side = |name, x| format!("{{ name = '{name}', members = [{{ body = {member}, at = [{x}, 0] }}] }}");
    format!("faction = [{}, {}]\n{map}", side("a", 0), side("b", 2))
}

#[test]
fn an_ordinary_slip_is_told_what_to_type() {
    let sandbox = Sandbox::new();
    for (from, to, advice) in [
        ("power = 7", "damage = 7", "did you mean `power`"),
        ("hit = 70", "hit = 70%", "write 70 for 70%"),
        ("hit = 70", "hit = \"70%\"", "write 70 for 70%"),
        ("hit = 70, ", "", "as in `hit = 80`"),
        ("hp = 9", "hp = 10k", "write 10000 for 10k"),
        ("hp = 9", "hp = 1,000", "write 1000 for 1,000"),
        ("\"b\"", "“b”", "smart quotes"),
    ] {
        sandbox.write("b.toml", BODY.replacen(from, to, 1));
        sandbox.refused("check b.toml", &["b.toml:", advice]);
    }
    for mark in ["\u{feff}", ""] {
        sandbox.write(
            "b.toml",
            format!("{mark}{BODY}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        );
        sandbox.refused("check b.toml", &["UTF-16", "UTF-8"]);
    }
    sandbox.write("valley.map", ". . .");
    for (map, member, advice) in [
        ("map.rows = '...'", r#""units\spearman.toml""#, "write paths with `/`"),
        ("map = 'valley.map'", "'soldier'", "map = { file"),
        ("map.rows = ['.,.,#', '.,.,.']", "'soldier'", "as in a CSV file"),
        ("map.rows = ['.;.;#', '.;.;.']", "'soldier'", "as in a CSV file"),
    ] {
        sandbox.write("s.toml", scenario(map, member));
        sandbox.refused("check s.toml", &[advice]);
    }
    sandbox.write(
        "s.toml",
        scenario("map = { rows = ['.,.,#', '.,.,.'], legend = { ',' = 'swamp' } }", "'soldier'"),
    );
    sandbox.run("check s.toml");

    sandbox.write("b.toml", BODY.replace("poke", "charge"));
    let checked = sandbox.command("check b.toml").output().unwrap();
    assert!(String::from_utf8_lossy(&checked.stderr).contains("rename it, as to `b_charge`"));
}

#[test]
fn a_name_that_is_both_a_built_in_body_and_a_file_must_say_which() {
    let sandbox = Sandbox::new();
    sandbox.write("archer.toml", BODY);
    sandbox.write("s.toml", scenario("map.rows = '...'", "'archer'"));
    sandbox.refused("check s.toml", &["`archer.toml` for yours", "`built-in:archer`"]);
    for (member, is_own) in [("'archer.toml'", true), ("'built-in:archer'", false)] {
        sandbox.write("s.toml", scenario("map.rows = '...'", member));
        assert_eq!(sandbox.run("describe s.toml").contains("poke"), is_own);
    }
}

#[test]
fn breeding_that_could_have_no_effect_is_refused_and_otherwise_has_one() {
    let sandbox = Sandbox::new();
    let train = "train first-duel --seeds 1 --set trainer.kind=werewolf --set trainer.keep=last";
    sandbox.refused(&format!("{train} --set episodes=3 --set trainer.mutation=0.5"), &["no effect"]);
    let minds = ["", "--set trainer.mutation=0.9", "--set trainer.recombination=crossover"].map(|change| {
        _ = std::fs::remove_dir_all(sandbox.path("out"));
        sandbox.run(&format!("{train} --set episodes=3000 {change}"));
        sandbox.read("out/curves.csv")
    });
    assert!(minds[0] != minds[1] && minds[0] != minds[2]);
}

/// The address space that is allowed would not hold what was asked for.
#[cfg(target_arch = "x86_64")]
#[test]
fn input_past_a_limit_is_refused_before_memory_is_taken() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge.toml")).unwrap().set_len(900 << 20).unwrap();
    for line in [
        "check huge.toml",
        "train first-duel --threads 1 --set \"trainer={kind='genetic',hidden=[4096,4096]}\"",
        "eval duel:soldier,soldier optimal:99999999999999 random --threads 1",
    ] {
        let output = sandbox.shell(&format!("ulimit -v 400000; hexgym {line}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("limit"), "{line}: {message}");
    }
}

#[test]
fn a_slip_in_a_condition_is_told_what_to_write() {
    let sandbox = Sandbox::new();
    for (when, advice) in [
        ("foe.action == free", "did you mean `(free)`"),
        ("hp_percent < 30%", "without its sign"),
        ("hp = 5", "write `==`"),
        ("hp < 5 && fp > 1", "write `and`"),
        ("!foe.stunned", "write `not`"),
    ] {
        sandbox.write("m.toml", format!("kind = 'script'\nrule = [{{ when = '{when}', do = 'rest' }}]"));
        sandbox.refused("check m.toml --game duel:soldier,soldier", &[advice]);
    }
}

#[test]
fn a_guard_that_stops_no_damage_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox
        .write("b.toml", BODY.replace("[\n", "[{ name = 'duck', kind = 'guard', ticks = 2, block = 50 },"));
    for line in ["check b.toml", "eval duel:b.toml,soldier random random --episodes 1"] {
        let output = sandbox.command(line).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("`duck` has no `absorb`"), "{line}");
    }
}
