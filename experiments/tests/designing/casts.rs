//! `map-elites`: its archive's files, figures and styles.

use crate::common::Sandbox;

const DUEL: &str = "train first-duel --seeds 1 --set episodes=30000 --set evaluation.episodes=100 --set trainer.kind=map-elites";

fn numbers(sandbox: &Sandbox, out: &str, column: &str) -> Vec<f64> {
    let cells = sandbox.column(&format!("{out}/seed-0/archive.csv"), column);
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn each_cell_is_a_mind_whose_figure_is_not_flattered() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&format!("{DUEL} --set trainer.genome=rules --set trainer.keep=last"));
    let minds = sandbox.column("out/seed-0/archive.csv", "mind");
    assert!(minds.len() >= 20 && printed.contains(&format!("{} minds", minds.len())), "{printed}");
    assert_eq!(sandbox.path("out/seed-0/archive").read_dir().unwrap().count(), minds.len());
    assert!(
        sandbox.read(&format!("out/seed-0/{}", minds[0])).ends_with(&sandbox.read("out/seed-0/mind.toml"))
    );

    let [claimed, episodes] = ["value", "episodes"].map(|column| numbers(&sandbox, "out", column));
    let error = |(mind, (claimed, episodes)): (&String, (&f64, &f64))| {
        let fresh = sandbox
            .json(&format!("eval duel:soldier,soldier out/seed-0/{mind} prefer:slash,rest --episodes 10000"));
        (claimed - fresh["value"].as_f64().unwrap()) * episodes.sqrt()
    };
    // Each error has a standard deviation of at most 1, so their sum is within 12 unless they are biased.
    let errors: Vec<f64> = minds.iter().zip(claimed.iter().zip(&episodes)).take(16).map(error).collect();
    assert!(errors.iter().sum::<f64>().abs() < 12.0, "{errors:?}");

    let report = sandbox.json("report out");
    assert_eq!(report["sections"][0]["archive"].as_array().unwrap().len(), minds.len());
    assert!(sandbox.read("out/report/archive.svg").contains("aggression"));
    sandbox.write(
        "out/seed-0/archive.csv",
        sandbox.read("out/seed-0/archive.csv").replace("bin.guards", "guards"),
    );
    sandbox.refused("report out", &["archive.csv", "bin.guards"]);
}

#[test]
fn styles_measure_what_they_say() {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", "actions = ['a', 'b']\npayoffs = [[0, 0], [0, 0]]");
    sandbox.write("e.toml", "game = 'game.toml'\nepisodes = 3000\ntrainer.kind = 'map-elites'");
    sandbox.run("train e.toml --out matrix");
    let [a, b] = ["style.a", "style.b"].map(|column| numbers(&sandbox, "matrix", column));
    assert!(a.len() > 1 && a.iter().zip(b).all(|(a, b)| (a + b - 1.0).abs() < 1e-5));

    // The only number does not change how this script plays: it smashes whenever it can.
    sandbox.write("m.toml", "kind = 'script'\nrule = [{ when = 'hp + 5.0 > hp', do = ['smash', 'rest'] }]");
    sandbox.write(
        "d.toml",
        "game = 'duel:soldier,soldier'\nepisodes = 2000\n[trainer]\nkind = 'map-elites'\nstart = 'm.toml'\ngenome = 'numbers'\nstep = 1e-6
        styles = ['guards', { name = 'smashes', do = 'smash' }, { name = 'tired', do = 'attack', when = 'fp < 3' },
        { name = 'sum', mean = 'fp + 2', when = 'fp == 7', edges = [5, 9, 10] }]",
    );
    sandbox.run("train d.toml");
    let styles =
        ["guards", "smashes", "tired", "sum"].map(|name| numbers(&sandbox, "out", &format!("style.{name}")));
    assert_eq!(styles, [[0.0], [1.0], [0.0], [9.0]]);
    assert_eq!(
        sandbox.column("out/seed-0/archive.csv", "mind"),
        ["archive/guards0-smashes9-tired0-sum2.toml"]
    );
    sandbox.run("report out");
}

#[test]
fn a_finished_archive_keeps_the_users_edits() {
    let sandbox = Sandbox::new();
    let train = format!("{DUEL} --set episodes=3000");
    sandbox.run(&train);
    let first = format!("out/seed-0/{}", sandbox.column("out/seed-0/archive.csv", "mind")[0]);
    sandbox.write(&first, "edited");
    std::fs::remove_file(sandbox.path("out/seed-0/mind.json")).unwrap();
    sandbox.run(&train);
    assert_eq!(sandbox.read(&first), "edited");
}

#[test]
fn bad_styles_are_refused_with_their_line() {
    let sandbox = Sandbox::new();
    for (styles, cause) in [
        ("['agression']", "aggression"),
        ("['range']", "could measure in this game"),
        ("[]", "from 1 to 4"),
        ("['guards', 'guards']", "twice"),
        ("[{ name = 'x' }]", "`do` or `mean`"),
        ("[{ name = '../x', do = 'jab' }]", "letters"),
        ("[{ name = 'x', do = 'fly' }]", "fly"),
        ("[{ name = 'x', do = 'jab', mean = 'hp' }]", "either"),
        ("[{ name = 'x', do = 'jab', edges = [50] }]", "from 0 to 1"),
        ("[{ name = 'x', do = 'heal' }]", "can never"),
        ("[{ name = 'x', mean = 'hp_percent', edges = [0.5] }]", "is a percent"),
        ("[{ name = 'x', do = 'jab', when = 'hp_percent < 0.5' }]", "is a percent"),
        ("[{ name = 'x', mean = 'hp' }]", "edges"),
        ("[{ name = 'x', mean = 'hpp', edges = [1] }]", "hpp"),
        ("[{ name = 'guards', edges = [0.5, 0.2] }]", "above the one before"),
        ("[{ name = 'guards', when = 'hp <' }]", "hp <"),
        ("[{ name = 'guards', bins = 3 }]", "bins"),
    ] {
        sandbox.write("e.toml", format!("game = 'duel:soldier,soldier'\nepisodes = 100\n[trainer]\nkind = 'map-elites'\nstyles = {styles}"));
        sandbox.refused("train e.toml", &["e.toml:5", cause]);
    }
    sandbox.refused(&format!("{DUEL} --set opponent=self"), &["opponents that do not learn"]);
}

#[test]
#[ignore = "slow: .ci/full designing"]
fn the_built_in_cast_has_twenty_short_minds_that_beat_veteran() {
    let sandbox = Sandbox::new();
    sandbox.run("train evolve-cast");
    for mind in &sandbox.column("out/seed-0/archive.csv", "mind")[..20] {
        let fresh =
            sandbox.json(&format!("eval skirmish-10v10 out/seed-0/{mind} veteran --episodes 500 --seed 9"));
        assert!(fresh["wins"].as_u64().unwrap() >= 275, "{mind}: {fresh}");
        assert!(sandbox.read(&format!("out/seed-0/{mind}")).matches("[[rule]]").count() <= 12, "{mind}");
    }
}
