//! Training and scoring where maps, armies or whole games vary.

mod common;

use common::Sandbox;
use hexgym::{Error, Event, Session, TrainSettings};

const SCENARIO: &str = "clock = 80
control = 'middle'
senses = ['terrain', 'objective', 'bodies']
zones = { west = { x = 0 }, east = { x = -1 }, middle = { middle = 1 } }
map.generate = { width = [6, 8], height = 4, count = 4, terrain = { tree = 15 } }
variants.armies = 8
[[faction]]
name = 'red'
start = 'west'
members = [{ body = ['soldier', 'archer', 'healer'], count = [1, 3] }]
[[faction]]
name = 'blue'
start = 'east'
members = [{ like = 'red' }]
";

fn last(sandbox: &Sandbox, column: &str) -> f64 {
    sandbox.column("out/curves.csv", column).last().unwrap().parse().unwrap()
}

#[test]
fn every_trainer_repeats_on_a_varied_scenario_and_on_a_list_of_games_whatever_the_threads_and_interruptions()
{
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", SCENARIO);
    let by_body =
        ["genetic', otherwise = 'none", "genetic', genome = 'rules', by_body = true, otherwise = 'none"];
    let registry = hexgym::Registry::default();
    let kinds = registry.trainers.kinds().iter().map(|kind| kind.name()).filter(|&kind| kind != "minimax-q");
    for (index, kind) in kinds.chain(by_body).enumerate() {
        for (list, game) in ["'s.toml'", "['s.toml', 'skirmish-3v3']"].into_iter().enumerate() {
            let name = format!("{index}-{list}");
            let scoring = "evaluation = { game = 's.toml+test', every = 120, episodes = 10 }";
            let text = format!(
                "game = {game}\nopponent = 'brawler'\nepisodes = 240\ntrainer = {{ kind = '{kind}' }}\n{scoring}"
            );
            sandbox.write(&format!("{name}.toml"), text);
            let train = |out: &str, threads: usize, stops: bool| {
                let mut session = Session::default();
                session.threads = Some(threads);
                let handle = session.clone();
                session.observe(move |event| {
                    if matches!(event, Event::Trained { done: 60.., .. }) && stops {
                        handle.interrupt();
                    }
                });
                hexgym::train(
                    &session,
                    &TrainSettings::new(
                        sandbox.path(&format!("{name}.toml")),
                        sandbox.path(&format!("{name}/{out}")),
                    ),
                )
            };
            train("whole", 1, false).unwrap_or_else(|error| panic!("{kind} in {game}: {error}"));
            assert!(matches!(train("stopped", 3, true), Err(Error::Interrupted(_))), "{kind} in {game}");
            assert!(train("stopped", 2, false).unwrap().resumed > 0);
            assert!(
                sandbox.results(&format!("{name}/whole")) == sandbox.results(&format!("{name}/stopped")),
                "{kind} in {game}"
            );
        }
    }
}

#[test]
fn each_game_and_opponent_of_an_evaluation_has_columns_that_add_up_to_the_pooled_ones() {
    let sandbox = Sandbox::new();
    // Each game's payoffs differ, so that each column has a value of its own.
    sandbox.write("a.toml", "actions = ['x', 'y']\npayoffs = [[5, -1], [-9, -9]]");
    sandbox.write("b.toml", "actions = ['y', 'x']\npayoffs = [[-9, -9], [2, -3]]");
    let opponents = "[{ mind = 'prefer:x', weight = 3 }, 'prefer:y']";
    let experiment = format!(
        "game = ['a.toml', 'b.toml']\nopponent = {opponents}\nepisodes = 500\ntrainer.kind = 'q-learning'"
    );
    sandbox.write("e.toml", format!("{experiment}\nevaluation = {{ episodes = 80, exact = true }}"));
    sandbox.run("train e.toml");
    let pairings = ["a.toml/prefer:x", "a.toml/prefer:y", "b.toml/prefer:x", "b.toml/prefer:y"];
    assert_eq!(pairings.map(|name| last(&sandbox, &format!("value/{name}"))), [5.0, -1.0, -3.0, 2.0]);
    assert_eq!(pairings.map(|name| last(&sandbox, &format!("win_share/{name}"))), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        ["value", "exact_value", "wins", "losses"].map(|column| last(&sandbox, column)),
        [0.875, 0.875, 40.0, 40.0]
    );

    sandbox.write("e.toml", format!("{experiment}\nevaluation.game = 'b.toml'"));
    sandbox.run("train e.toml --out other");
    assert!(
        sandbox
            .read("other/curves.csv")
            .lines()
            .next()
            .unwrap()
            .ends_with(",value/prefer:x,win_share/prefer:x,value/prefer:y,win_share/prefer:y")
    );
    sandbox.run("export other --sqlite results.db");
}

#[test]
fn games_that_one_mind_cannot_share_are_refused_before_training() {
    let sandbox = Sandbox::new();
    let train = "train first-skirmish --set trainer.kind=ppo --set";
    sandbox.refused(&format!("{train} game=['skirmish-3v3','three-way']"), &["have 2 and 3 factions"]);
    sandbox.refused(
        &format!("{train} game=['skirmish-3v3','duel:soldier,brute']"),
        &["different kinds of game"],
    );
    sandbox.refused(&format!("{train} game=[]"), &["0 games"]);
    sandbox.refused(
        &format!("{train} game=arena-3v3 --set evaluation.game=skirmish-3v3"),
        &["evaluation.game", "has no sense"],
    );
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_sweep_over_the_games_of_training_compares_them_as_methods_on_the_evaluations_game() {
    let sandbox = Sandbox::new();
    let base = "opponent = 'random'\nepisodes = 200\nseeds = 2\ntrainer.kind = 'q-learning'\nevaluation.game = 'duel:soldier,brute'";
    let games = "['duel:soldier,brute', ['duel:soldier,healer', 'duel:soldier,brute']]";
    sandbox.write(
        "s.toml",
        format!("game = 'cliff'\n{base}\n[sweep]\ngame = {games}\n'trainer.lambda' = [0, 0.5]"),
    );
    sandbox.run("sweep s.toml");
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("out/sweep.json")).unwrap();
    assert!(!manifest.to_string().contains("\"task\":true"), "{manifest}");
    assert!(sandbox.run("report out").contains("duel:soldier,brute"));
}

#[test]
fn a_replay_keeps_its_variant_and_every_command_takes_a_varied_scenario() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", SCENARIO);
    let mut boards = std::collections::BTreeSet::new();
    for seed in 0..6 {
        let played = sandbox
            .run(&format!("watch s.toml+test veteran brawler --seed {seed} --save r{seed}.json --json"));
        assert_eq!(sandbox.run(&format!("watch r{seed}.json --json")), played);
        boards.insert(played.lines().next().unwrap().to_owned());
    }
    assert!(boards.len() > 3);
    assert!(sandbox.run("map s.toml+test --variant 32").contains("variant 32 of 32; red: "));
    sandbox.refused("map s.toml --variant 33", &["32 variants"]);
    assert!(sandbox.run("describe s.toml").contains("3 drawn from soldier or archer or healer"));
    assert!(sandbox.run("balance s.toml --episodes 50").contains("mend"));
    sandbox.run("check s.toml");
}
