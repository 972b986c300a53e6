//! The command line. Each command's module holds its arguments and its help.

mod audit;
mod balance;
mod bench;
mod check;
mod completions;
mod eval;
mod export;
mod import;
mod init;
mod list;
mod map;
mod options;
mod play;
mod player;
mod programs;
mod progress;
mod report;
mod reproduce;
mod solve;
mod sweep;
mod tiers;
mod tournament;
mod train;
mod watch;

pub use progress::Bars;

use crate::base::{Error, Event, Registry, Result, Session, Stop, misfit, stop, text};
use clap::{Parser, Subcommand};
use hexgym_env::AnyGame;
use hexgym_env::InstructionSet;
use hexgym_env::input::Folder;
use hexgym_minds::AnyMind;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::sync::Arc;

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
    Audit(audit::Audit),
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
    Describe(list::Describe),
    Check(check::Check),
    Init(init::Init),
    Tiers(tiers::MakeTiers),
    Import(import::Import),
    Completions(completions::Completions),
}

/// What every command works with.
struct Context<'a> {
    registry: &'a Registry,
    json: bool,
    /// How this program was started, for the commands that it suggests.
    program: String,
    /// The command that starts this program through an interpreter. It is empty for a native executable.
    launcher: &'a [String],
    /// The `--program` arguments, to repeat in suggested commands and in Slurm jobs.
    outside: Vec<String>,
}

impl Context<'_> {
    /// A session that shows its warnings and progress on standard error. Dropping it clears the progress bars.
    fn session(&self, threads: Option<usize>) -> Session {
        let bars = progress::Bars::default();
        let observer = Arc::new(move |event: Event| bars.show(event));
        Session { registry: self.registry.clone(), threads, observer, stop: Stop::default() }
    }

    /// A session that stops cleanly on a signal. From this call on, a first signal no longer kills the process.
    fn stoppable(&self, threads: Option<usize>) -> Result<Session> {
        Ok(Session { stop: Stop::on_signals()?, ..self.session(threads) })
    }

    /// Loads one named mind for each faction, warns of whatever does not fit, and returns a mind for each agent.
    fn lineup(&self, game: &AnyGame, names: &[impl AsRef<str>]) -> Result<Vec<AnyMind>> {
        let sides = self.registry.minds.load_sides(game, names, &Folder::default())?;
        let lineup = self.registry.minds.lineup(game, &sides)?;
        misfit::of_sides(&sides, game)?.iter().for_each(|warning| warn(warning));
        Ok(lineup)
    }

    /// Prints a result as JSON or as text. If the pipe has closed, as it does with `| head`, the work goes on.
    fn print(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        self.stream(json, text).or_else(|error| if is_reader_gone(&error) { Ok(()) } else { Err(error) })
    }

    /// Prints one of a stream of results. A closed pipe is an error here, so that the command stops producing them.
    fn stream(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        let shown = if self.json { text::inert(&json.to_string()) } else { text::inert(text.trim_end()) };
        Ok(writeln!(std::io::stdout().lock(), "{shown}")?)
    }

    /// A command line that runs this program.
    fn suggest(&self, arguments: &[&str]) -> String {
        let outside = self.outside.iter().map(String::as_str);
        let words = [self.program.as_str()].into_iter().chain(arguments.iter().copied()).chain(outside);
        words.map(text::shell_word).collect::<Vec<_>>().join(" ")
    }
}

impl Arguments {
    fn run(self, registry: &Registry, program: &str, launcher: &[String]) -> Result<()> {
        InstructionSet::from_environment()?;
        let (registry, outside) = (&self.programs.added_to(registry)?, self.programs.arguments());
        let context = Context { registry, json: self.json, program: program.to_owned(), launcher, outside };
        match self.command {
            Command::Train(command) => command.run(&context),
            Command::Eval(command) => command.run(&context),
            Command::Audit(command) => command.run(&context),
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
            Command::Tiers(command) => command.run(&context),
            Command::Import(command) => command.run(&context),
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
    let result = Error::from_minds(|| parsed.run(registry, &program, launcher));
    stop::forget_signal();
    match result {
        Ok(()) => 0,
        Err(error) if is_reader_gone(&error) => 0,
        Err(error) => {
            let heading = if matches!(error, Error::Interrupted(_)) { "stopped" } else { "error" };
            tell(heading, &error.to_string());
            error.exit_code()
        }
    }
}

fn is_reader_gone(error: &Error) -> bool {
    matches!(error, Error::Output(cause) if cause.kind() == ErrorKind::BrokenPipe)
}

/// Writes to standard error. A failure is ignored, because there is nowhere left to report it.
fn tell(heading: &str, message: &str) {
    _ = writeln!(std::io::stderr(), "{heading}: {}", text::inert(message));
}

fn warn(warning: &str) {
    tell("warning", warning);
}

/// Returns `result` unchanged. If the work was interrupted, it first tells the user how to resume.
fn resumable<T>(result: Result<T>) -> Result<T> {
    if matches!(result, Err(Error::Interrupted(_))) {
        tell("saved", "run the same command to go on from here");
    }
    result
}

/// A line that gives the path of the web page in `out`, or an empty string if there is no output folder.
fn page_notice(out: Option<&std::path::Path>) -> String {
    out.map_or(String::new(), |out| format!("\nThe page is {}", crate::figures::page_in(out).display()))
}

/// Prints the new scores of some methods, whose page is in `out`.
fn print_methods(context: &Context, section: &crate::Section, out: Option<&std::path::Path>) -> Result<()> {
    let text = section.terminal(&["opponents", "exploiters", "faults"], 20) + &page_notice(out);
    context.print(&section.json_in(out), &text)
}
