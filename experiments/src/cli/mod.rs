//! The command line. Each command is a file, with its arguments and its help.

mod balance;
mod bench;
mod bodies;
mod check;
mod completions;
mod describe;
mod eval;
mod export;
mod file_kind;
mod host;
mod init;
mod list;
mod map;
mod play;
mod programs;
mod progress;
mod replays;
mod report;
mod reproduce;
mod solve;
mod sweep;
mod tournament;
mod train;
mod watch;

pub use host::{CommandOutput, Host};

use crate::base::{
    Error, Registry, Result, Stop, count, counted, misfit, path_word, shell_word, stop, text, thread_pool,
};
use clap::{Parser, Subcommand};
use hexgym_env::AnyGame;
use hexgym_env::InstructionSet;
use hexgym_env::input::Folder;
use hexgym_minds::AnyMind;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};

/// A fast, exactly repeatable reinforcement-learning gym and trainer for hex combat.
#[derive(Parser)]
#[command(
    name = "hexgym",
    version,
    after_help = "\
Examples:
  hexgym train first-duel
  hexgym eval duel:soldier,soldier out/seed-0 prefer:slash,rest
  hexgym init my-project

Exit codes: 0 done, 1 failed while running, 2 bad input, 129, 130 or 143 interrupted."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    programs: programs::Programs,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Train),
    Eval(eval::Eval),
    Solve(solve::Solve),
    Sweep(sweep::RunSweep),
    Report(report::Report),
    Tournament(tournament::RunTournament),
    Balance(balance::Balance),
    Export(export::Export),
    Reproduce(reproduce::Reproduce),
    Watch(watch::Watch),
    Play(play::Play),
    Map(map::ShowMap),
    Bench(bench::Bench),
    List(list::List),
    Describe(describe::Describe),
    Check(check::Check),
    Init(init::Init),
    Completions(completions::Completions),
}

/// What every command works with.
struct Context<'a> {
    registry: &'a Registry,
    json: bool,
    /// How this program was started, for the commands that it suggests.
    program: String,
    /// The command that starts this program through an interpreter. It is empty if its own executable does.
    launcher: &'a [String],
    /// The `--program` arguments, to repeat in suggested commands and in Slurm jobs.
    outside: Vec<String>,
    host: Option<&'a Host>,
}

impl Context<'_> {
    /// Returns the handle through which, from now on, a signal or the host can ask the work to stop.
    fn stop(&self) -> Result<Stop> {
        self.host.map_or_else(Stop::on_signals, |host| Ok(host.stop.clone()))
    }

    fn warn(&self, warning: &str) {
        self.host
            .map_or_else(|| tell("warning", warning), |host| host.output().warnings.push(warning.to_owned()));
    }

    /// Loads one named mind for each faction, warns of whatever does not fit, and returns a mind for each agent.
    fn lineup(&self, game: &AnyGame, names: &[impl AsRef<str>]) -> Result<Vec<AnyMind>> {
        let sides = self.registry.minds.load_sides(game, names, &Folder::default())?;
        let lineup = self.registry.minds.lineup(game, &sides)?;
        misfit::of_sides(&sides, game)?.iter().for_each(|warning| self.warn(warning));
        Ok(lineup)
    }

    /// Prints a result as JSON or as text. If the pipe has closed, as it does with `| head`, the work goes on.
    fn print(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        self.stream(json, text).or_else(|error| if is_reader_gone(&error) { Ok(()) } else { Err(error) })
    }

    /// Prints one of a stream of results. They are all that the command makes, so a closed pipe ends the command.
    fn stream(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        if let Some(host) = self.host {
            host.output().results.push(json.clone());
            return Ok(());
        }
        let shown = if self.json { text::inert(&json.to_string()) } else { text::inert(text.trim_end()) };
        Ok(writeln!(std::io::stdout().lock(), "{shown}")?)
    }

    /// A command line that runs this program.
    fn suggest(&self, arguments: &[&str]) -> String {
        [self.program.as_str()]
            .into_iter()
            .chain(arguments.iter().copied())
            .chain(self.outside.iter().map(String::as_str))
            .map(text::shell_word)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl Arguments {
    fn run(self, registry: &Registry, program: &str, launcher: &[String], host: Option<&Host>) -> Result<()> {
        InstructionSet::from_environment()?;
        let (registry, outside) = (&self.programs.added_to(registry)?, self.programs.arguments());
        let context =
            Context { registry, json: self.json, program: program.to_owned(), launcher, outside, host };
        match self.command {
            Command::Train(command) => command.run(&context),
            Command::Eval(command) => command.run(&context),
            Command::Solve(command) => command.run(&context),
            Command::Sweep(command) => command.run(&context),
            Command::Report(command) => command.run(&context),
            Command::Tournament(command) => command.run(&context),
            Command::Balance(command) => command.run(&context),
            Command::Export(command) => command.run(&context),
            Command::Reproduce(command) => command.run(&context),
            Command::Watch(command) => command.run(&context),
            Command::Play(command) => command.run(&context),
            Command::Map(command) => command.run(&context),
            Command::Bench(command) => command.run(&context),
            Command::List(command) => command.run(&context),
            Command::Describe(command) => command.run(&context),
            Command::Check(command) => command.run(&context),
            Command::Init(command) => command.run(&context),
            Command::Completions(command) => command.run(&context),
        }
    }
}

/// Runs the `hexgym` command, and returns its exit code. `arguments` starts with the program's name.
pub fn command_line(registry: &Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    command_line_through(&[], registry, arguments)
}

/// Runs the `hexgym` command inside an interpreter, and returns its exit code. `launcher` is the command line that
/// starts it again, which Slurm jobs need.
pub fn command_line_through(
    launcher: &[String],
    registry: &Registry,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let parsed = match Arguments::try_parse_from(&arguments) {
        Ok(parsed) => parsed,
        Err(error) => {
            // The message quotes the arguments, which may come from file names, so escape any control characters.
            let is_plain = |argument: &OsString| !argument.to_string_lossy().contains(char::is_control);
            _ = match arguments.iter().all(is_plain) {
                true => error.print(),
                false => write!(std::io::stderr(), "{}", text::inert(&error.to_string())),
            };
            return error.exit_code() as u8;
        }
    };
    let program = arguments.first().map_or("hexgym".into(), |program| program.to_string_lossy());
    let result =
        match (Error::from_minds(|| parsed.run(registry, &program, launcher, None)), stop::take_signal()) {
            // A signal that stops the solver shows up as a failure to load `optimal`. Report it as an interruption.
            (Err(Error::Input(_)), Some(signal)) => Err(Error::Interrupted(signal)),
            (result, _) => result,
        };
    match result {
        Ok(()) => 0,
        Err(error) if is_reader_gone(&error) => 0,
        Err(error) => {
            tell(
                if matches!(error, Error::Interrupted(_)) { "stopped" } else { "error" },
                &error.to_string(),
            );
            error.exit_code()
        }
    }
}

fn is_reader_gone(error: &Error) -> bool {
    matches!(error, Error::Output(cause) if cause.kind() == ErrorKind::BrokenPipe)
}

/// Writes to standard error. If even that fails there is nobody left to tell.
fn tell(heading: &str, message: &str) {
    _ = writeln!(std::io::stderr(), "{heading}: {}", text::inert(message));
}

fn thread_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=1024).into()
}

/// Parses an episode count in the forms that an experiment file allows, such as `1_000` or `1e6`.
fn episode_count(text: &str) -> std::result::Result<u64, String> {
    let (count, most) =
        (text.replace('_', "").parse::<f64>().ok(), crate::running::experiment::MOST_EPISODES);
    let count = count.filter(|count| count.fract() == 0.0 && (1.0..=most as f64).contains(count));
    count
        .map(|count| count as u64)
        .ok_or_else(|| format!("it must be a whole number from 1 to {most}, written as 10000, 10_000 or 1e4"))
}
