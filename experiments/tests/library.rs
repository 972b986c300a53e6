//! The library gives the results and the files that the commands do, and refuses bad settings.

mod common;

use common::{Sandbox, files};
use hexgym::{
    BalanceSettings, Error, Event, MatchSettings, Play, ReportSettings, Session, SolveSettings, TrainSettings,
};
use serde_json::json;
use std::sync::{Arc, Mutex};

const DUEL: &str = "duel:soldier,soldier";
const SMALL: &str = "body.soldier.hp=6";

#[test]
fn training_and_reporting_write_the_commands_files() {
    let (sandbox, session) = (Sandbox::new(), Session::default());
    let mut settings = TrainSettings::new("first-duel", sandbox.path("ours"));
    settings.seeds = Some(2);
    settings.set = vec!["episodes=1000".to_owned(), SMALL.to_owned()];
    let trained = hexgym::train(&session, &settings).unwrap();
    let printed = sandbox.json(&format!("train first-duel --seeds 2 --set episodes=1000 --set {SMALL}"));
    assert!(sandbox.results("ours") == sandbox.results("out"));
    assert_eq!(
        [json!(trained.value), json!(trained.values)],
        [printed["value"].clone(), printed["values"].clone()]
    );
    let wins: Vec<String> = trained.curves.iter().flatten().map(|point| point.wins.to_string()).collect();
    assert_eq!(wins, sandbox.column("out/curves.csv", "wins"));
    let next = printed["next"].as_str().unwrap().split_once(" eval ").unwrap().1.replace('\'', "");
    let theirs = sandbox.json(&format!("eval {next} --episodes {}", trained.evaluation.episodes));
    assert_eq!(theirs["wins"], hexgym::evaluate(&session, &trained.evaluation).unwrap().wins);

    let mut settings = ReportSettings::new([sandbox.path("ours")]);
    settings.names = vec!["Q".to_owned()];
    let report = hexgym::report(&session, &settings).unwrap();
    assert_eq!(report.sections[0].json(), sandbox.json("report out --name Q")["sections"][0]);
    assert_eq!(report.page, sandbox.path("ours/report/index.html"));
    assert!(files(&sandbox.path("ours/report")) == files(&sandbox.path("out/report")));
}

#[test]
fn a_sweep_writes_the_commands_files_and_ranks_as_they_do() {
    let (sandbox, session) = (Sandbox::new(), Session::default());
    let axes = "[sweep]\ntrainer.kind = ['sarsa', 'q-learning']";
    sandbox.write("s.toml", format!("game = '{DUEL}'\nepisodes = 300\nevaluation.every = 300\n{axes}"));
    let settings = TrainSettings::new(sandbox.path("s.toml"), sandbox.path("ours"));
    let sweep = |shard: &str| hexgym::sweep(&session, &settings, Some(shard.parse().unwrap())).unwrap();
    assert!(sweep("0/2").ranking().is_none());
    let ranking = sweep("1/2").ranking().unwrap();
    let best = &sandbox.json("sweep s.toml")["best"];
    assert!(sandbox.results("ours") == sandbox.results("out"));
    assert_eq!(
        ranking[0].set,
        [format!("trainer.kind={}", best["settings"]["trainer.kind"].as_str().unwrap())]
    );
    assert!((ranking[0].score.value - best["sweep"]["iqm"].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn playing_and_solving_give_what_the_commands_print() {
    let (sandbox, session) = (Sandbox::new(), Session::default());
    let mut settings = MatchSettings::new(DUEL, ["veteran", "random"], 100);
    settings.seed = 3;
    settings.swap = true;
    let arguments = format!("{DUEL} veteran random --episodes 100 --seed 3");
    let evaluated = hexgym::evaluate(&session, &settings).unwrap();
    assert_eq!(json!(evaluated), sandbox.json(&format!("eval {arguments} --swap")));
    let tournament = hexgym::tournament(&session, &settings, None).unwrap();
    assert_eq!(tournament.section.json(), sandbox.json(&format!("tournament {arguments}")));
    assert_eq!(tournament.ratings[0].0, "veteran");

    let mut settings = SolveSettings::new(DUEL);
    settings.mind = Some("random".to_owned());
    settings.set = vec![SMALL.to_owned()];
    let solved = hexgym::solve(&session, &settings).unwrap();
    assert_eq!(json!(solved), sandbox.json(&format!("solve {DUEL} --mind random --set {SMALL}")));

    let mut settings = BalanceSettings::new(["soldier", "brute"]);
    settings.play = Some(Play::Mind("random".to_owned()));
    settings.episodes = Some(2000);
    settings.tune = vec!["body.brute.hp".to_owned()];
    let balanced = hexgym::balance(&session, &settings).unwrap();
    let command = "balance soldier brute --mind random --episodes 2000 --tune body.brute.hp --json";
    let printed: serde_json::Value =
        serde_json::from_slice(&sandbox.command(command).output().unwrap().stdout).unwrap();
    assert_eq!(balanced.section.json()["matches"], printed["matches"]);
    assert_eq!(printed["tries"], balanced.tuning.unwrap().tries);
}

#[test]
fn the_observer_gets_the_warnings_and_all_of_the_progress() {
    let (mut session, seen) = (Session::default(), Arc::new(Mutex::new((Vec::new(), 0, 0))));
    let record = seen.clone();
    session.observe(move |event| {
        let (warnings, done, planned) = &mut *record.lock().unwrap();
        match event {
            Event::Warning(warning) => warnings.push(warning.to_owned()),
            Event::Stage { total, .. } => *planned = total,
            Event::Advanced(units) => *done += units,
            _ => {}
        }
    });
    let settings = MatchSettings::new("duel:soldier,brute", ["random", "prefer:slash,rest"], 3000);
    hexgym::evaluate(&session, &settings).unwrap();
    let (warnings, done, planned) = &*seen.lock().unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("can never slash"), "{warnings:?}");
    assert_eq!([*done, *planned], [3000; 2]);
}

#[test]
fn settings_that_the_command_line_cannot_give_are_refused() {
    let (mut session, nobody) = (Session::default(), [""; 0]);
    let (two, mut balance) = (MatchSettings::new(DUEL, ["random"; 2], 1), BalanceSettings::new([DUEL]));
    balance.play = Some(Play::Trained { kind: "sarsa".to_owned(), budget: 10, seeds: 0 });
    let mut errors = vec![
        hexgym::evaluate(&session, &MatchSettings::new(DUEL, ["random"; 2], 0)).err(),
        hexgym::evaluate(&session, &MatchSettings::new(DUEL, nobody, 1)).err(),
        hexgym::tournament(&session, &MatchSettings::new(DUEL, nobody, 1), None).err(),
        hexgym::solve(&session, &SolveSettings::default()).err(),
        hexgym::balance(&session, &BalanceSettings::new(nobody)).err(),
        hexgym::balance(&session, &balance).err(),
        hexgym::report(&session, &ReportSettings::new(nobody)).err(),
    ];
    assert!(hexgym::evaluate(&session, &two).is_ok());
    session.threads = Some(0);
    errors.push(hexgym::evaluate(&session, &two).err());
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Input(_)))), "{errors:?}");
}

#[test]
fn a_failure_on_one_thread_does_not_stop_the_sessions_later_work() {
    let (sandbox, session) = (Sandbox::new(), Session::default());
    let mut settings = MatchSettings::new(DUEL, ["random", "veteran"], 2);
    settings.replays = Some(sandbox.path("replays"));
    sandbox.write("replays/0-random-v-1-veteran-episode-0.json", "something else");
    assert!(matches!(hexgym::tournament(&session, &settings, None), Err(Error::Input(_))));
    settings.replays = None;
    assert!(hexgym::tournament(&session, &settings, None).is_ok());
    session.interrupt();
    assert!(matches!(hexgym::tournament(&session, &settings, None), Err(Error::Interrupted(0))));
}
