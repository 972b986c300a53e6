//! Small games with known answers, and short ways to train on them.
#![allow(dead_code)]

pub mod corridor;

use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{AnyGame, Game, Seed, games};
use hexgym_minds::{Blueprint, lineup};
use hexgym_trainers::{Player, Task, Trainer, Trainers, evaluate};

/// A duel of built-in bodies, or of those in `tests/data`.
pub fn duel(first: &str, second: &str) -> AnyGame {
    let find = |name: &str| match format!("{}/tests/data/{name}.toml", env!("CARGO_MANIFEST_DIR")) {
        path if std::path::Path::new(&path).exists() => path,
        _ => name.to_owned(),
    };
    games::load(&format!("duel:{},{}", find(first), find(second))).unwrap()
}

/// The learner takes the first faction of two.
pub fn against(game: &AnyGame, opponent: &str, episodes: u64) -> Task {
    let minds = lineup(game, &["random", opponent]).unwrap();
    let seat = |(seat, mind): (&hexgym_env::Seat, _)| {
        if seat.faction == 0 && seat.role == 0 { Player::Learner } else { Player::Fixed(mind) }
    };
    Task::new(game.clone(), 0, vec![game.spec().agents.iter().zip(minds).map(seat).collect()], episodes)
}

pub fn table(text: &str) -> Node {
    Node::parse(Source::new("trainer", text, Folder::default())).unwrap()
}

pub fn start(settings: &str, task: &Task) -> Box<dyn Trainer> {
    Trainers::default().read(&table(settings), None, task).unwrap().start(Seed::new(11))
}

pub fn finish(mut trainer: Box<dyn Trainer>) -> Box<dyn Trainer> {
    while trainer.next_round() > 0 {
        trainer.round().unwrap();
    }
    trainer
}

/// Plays `mind` in the learner's seats of the task's first seating.
pub fn score(task: &Task, mind: &dyn Blueprint, episodes: u64) -> Tally {
    let seat = |(agent, player): (usize, &Player)| match player {
        Player::Fixed(fixed) => fixed.clone(),
        _ => mind.bind(task.game.spec(), agent).unwrap(),
    };
    let minds: Vec<_> = task.seatings[0].iter().enumerate().map(seat).collect();
    evaluate(&task.game, &minds, 0, Seed::new(12), 0..episodes, &|_| true).unwrap()
}

/// The numbers in each row of a table's file.
pub fn rows(mind: &dyn Blueprint) -> Vec<Vec<f64>> {
    let file: serde_json::Value = serde_json::from_str(mind.file().unwrap().text()).unwrap();
    file["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| serde_json::from_value(row[1].clone()).unwrap())
        .collect()
}

/// The mind that `mind`'s file holds.
pub fn reread(mind: &dyn Blueprint) -> std::sync::Arc<dyn Blueprint> {
    let source = Source::new("saved", mind.file().unwrap().text(), Folder::default());
    hexgym_minds::Minds::default().read(&source).unwrap()
}
