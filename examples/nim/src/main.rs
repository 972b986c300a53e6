//! The whole `hexgym` command, with one more game, mind and trainer.
//!
//! `cargo run --release -p nim -- train examples/nim/experiment.toml`

mod climb;
mod game;
mod habits;

fn main() -> std::process::ExitCode {
    let mut registry = hexgym::Registry::default();
    registry.games.add("nim:STONES", "take 1 to 3 stones in turn; the last stone wins", game::load);
    registry.minds.add("greedy", "for nim: takes all that it may", habits::greedy);
    registry.minds.add_file_kind(habits::KIND, habits::read);
    registry.trainers.add(
        "climb",
        "changes one number of a mind, and keeps what helps",
        climb::SETTINGS,
        climb::read,
    );
    hexgym::command_line(&registry, std::env::args_os()).into()
}
