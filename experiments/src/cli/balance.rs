//! `hexgym balance`.

use super::bodies::BodyChanges;
use super::{Context, count, episode_count, progress, thread_count, thread_pool};
use crate::base::{Error, Result, identity};
use crate::comparing::{MatchRunner, Play, Tunable, Tuning, Verdict, balance};
use crate::figures::PageFolder;
use hexgym_env::combat::Body;
use hexgym_env::input::{Folder, Node};
use hexgym_env::{Game, Seed, Spec};
use hexgym_trainers::Solver;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

const MOST_BODIES: usize = 24;

/// A game's name, and the part of `--set` that applies to it.
type Match = (String, Node);

/// Say which body is the stronger and which actions go unused, and find a change that evens a match
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym balance duel:soldier,brute
  hexgym balance duel:soldier,brute --tune body.brute.hp --tune body.soldier.action.slash.hit
  hexgym balance soldier brute duellist my-body.toml --mind veteran --out balance
  hexgym balance soldier brute --train q-learning")]
pub(super) struct Balance {
    /// One duel or battle of two factions; or several bodies, for each to duel every other
    #[arg(required = true, value_name = "GAME | BODY")]
    subjects: Vec<String>,
    /// The mind that plays both sides [default: `optimal` in a duel, and else `veteran`]
    #[arg(long, conflicts_with = "train")]
    mind: Option<String>,
    /// Train each side's mind with this kind of trainer; --set trainer.KEY=VALUE changes its settings
    #[arg(long, value_name = "KIND")]
    train: Option<String>,
    /// How many episodes each side trains for
    #[arg(long, value_name = "N", default_value_t = 200_000, requires = "train", value_parser = episode_count)]
    budget: u64,
    /// How many times each side is trained
    #[arg(long, value_name = "N", default_value_t = 5, requires = "train", value_parser = clap::value_parser!(u16).range(1..=1_000))]
    seeds: u16,
    /// How many episodes a match has [default: 20,000 in a duel, and else 2,000]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    episodes: Option<u64>,
    /// The same seed plays the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A number that may change to even the match, as in body.brute.hp or body.brute.hp=25..40
    #[arg(long, value_name = "KEY[=LOW..HIGH]")]
    tune: Vec<String>,
    /// How near 0 a value counts as even
    #[arg(long, value_name = "VALUE", default_value_t = 0.05, requires = "tune", value_parser = tolerance)]
    tolerance: f64,
    /// The most matches that the search may play
    #[arg(long, value_name = "N", default_value_t = 60, requires = "tune", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    tries: u16,
    /// A folder for the results, as tables, figures and a web page
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    #[command(flatten)]
    bodies: BodyChanges,
}

fn tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| *value > 0.0 && *value < 1.0)
        .ok_or("it must be a number between 0 and 1")
}

impl Balance {
    pub fn run(&self, context: &Context) -> Result<()> {
        thread_pool(self.threads)?.install(|| self.run_on_pool(context))
    }

    fn run_on_pool(&self, context: &Context) -> Result<()> {
        let file = self.bodies.file(if self.train.is_some() { &["trainer"] } else { &[] })?;
        if let Some(kind) = file.get("trainer").and_then(|trainer| trainer.get("kind")) {
            return Err(kind.error("--train names the kind").into());
        }
        let (names, matches) = self.matches(&file)?;
        let duel = matches[0].0.starts_with("duel:");
        let (play, stop, bar) =
            (self.play(duel), context.stop()?, progress::bar("matches", matches.len() as u64));
        let episodes = self.episodes.unwrap_or(if duel { 20_000 } else { 2_000 });
        // A search would repeat a warning at every try, so each is shown only once.
        let told = Mutex::new(HashSet::new());
        let warn = |warning: &str| {
            if told.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.to_owned()) {
                bar.suspend(|| context.warn(warning));
            }
        };
        let match_runner = MatchRunner {
            registry: context.registry,
            play: &play,
            file: &file,
            episodes,
            stop: &stop,
            bar: &bar,
            warn: &warn,
        };
        let games =
            matches.iter().map(|(name, file)| match_runner.game(name, file)).collect::<Result<Vec<_>>>()?;
        let tunables = self.tunables(games[0].spec(), matches.len())?;
        // Loading the mind records its files for the fingerprint below. No game is passed, so `optimal` fails at once
        // instead of solving it.
        self.mind.iter().for_each(|mind| _ = context.registry.minds.load(mind, file.folder(), None));
        let Self { subjects, tune, seed, tolerance, tries, .. } = self;
        let mut changes = serde_json::to_value(file.to_toml()).unwrap_or_default();
        changes.sort_all_objects();
        let inputs = identity::of_inputs(file.folder());
        let question = format!(
            "{subjects:?} {play:?} {tune:?} {seed} {episodes} {tolerance} {tries} {changes} {inputs}"
        );
        let command = format!("balance {}", identity::hex(question));
        let page = self.out.as_deref().map(|out| PageFolder::claim(out, &command)).transpose()?;

        let seed = Seed::new(self.seed);
        let judge = |(name, file): &Match| match_runner.verdict(name, file, seed);
        let verdicts = matches.iter().map(judge).collect::<Result<Vec<_>>>()?;
        let tune = || {
            bar.inc_length(u64::from(self.tries) + 1);
            balance::tune(
                &match_runner,
                &matches[0].0,
                &tunables,
                verdicts[0].value,
                self.tolerance,
                self.tries.into(),
                seed,
            )
        };
        let tuning = (!tunables.is_empty()).then(tune).transpose()?;
        if tuning
            .as_ref()
            .is_some_and(|tuning| tuning.verdict.value.high - tuning.verdict.value.value > self.tolerance)
        {
            warn(
                "the interval is wider than the tolerance, so luck may have chosen this; raise --episodes or --seeds",
            );
        }
        bar.finish_and_clear();

        let section = balance::section(
            &play,
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
            &verdicts,
            tuning.as_ref(),
        );
        let (mut json, mut text) = (section.json(), section.terminal(&["matrix"], usize::MAX));
        text.extend(verdicts.iter().map(describe));
        if let Some(tuning) = &tuning {
            (json["even"], json["tries"]) = (tuning.even.into(), tuning.tries.into());
            text += &self.describe_tuning(tuning);
        }
        if let Some(page) = page {
            page.write(&[section])?;
            text += &format!("\nThe page is {}", page.page());
        }
        context.print(&json, &text)?;
        match tuning {
            Some(Tuning { even: false, .. }) => {
                Err(Error::Failed("--tune did not even the match".to_owned()))
            }
            _ => Ok(()),
        }
    }

    /// The bodies' names, if several were given, and the matches to play.
    fn matches(&self, file: &Node) -> Result<(Vec<String>, Vec<Match>)> {
        if let [game] = &self.subjects[..] {
            if Body::load(game, &Folder::default()).is_ok() {
                return Err(Error::input(format!("{game} is one body; name another to set against it")));
            }
            return Ok((Vec::new(), vec![(game.clone(), file.clone())]));
        } else if self.subjects.len() > MOST_BODIES {
            return Err(Error::input(format!(
                "{} bodies are named; the limit is {MOST_BODIES}",
                self.subjects.len()
            )));
        }
        let mut names: Vec<String> = Vec::new();
        for subject in &self.subjects {
            match Body::load(subject, &Folder::default())?.name {
                name if names.contains(&name) => {
                    return Err(Error::input(format!("two of the bodies are named `{name}`; rename one")));
                }
                name => names.push(name),
            }
        }
        let known: Vec<&str> = names.iter().map(String::as_str).collect();
        file.get("body").map(|changes| changes.only(&known)).transpose()?;
        let pairs = (0..names.len()).flat_map(|one| (one + 1..names.len()).map(move |other| [one, other]));
        let duel = |[one, other]: [usize; 2]| {
            let mut file = file.clone();
            if let Some(mut changes) = file.take("body") {
                names
                    .iter()
                    .filter(|name| ![&names[one], &names[other]].contains(name))
                    .for_each(|name| _ = changes.take(name));
                file.put(&["body"], changes);
            }
            (format!("duel:{},{}", self.subjects[one], self.subjects[other]), file)
        };
        let matches = pairs.map(duel).collect();
        Ok((names, matches))
    }

    fn play(&self, duel: bool) -> Play {
        if let Some(kind) = &self.train {
            return Play::Trained { kind: kind.clone(), budget: self.budget, seeds: self.seeds.into() };
        }
        let mind = self.mind.as_deref().unwrap_or(if duel { "optimal" } else { "veteran" });
        match mind.strip_prefix("optimal:").map(|limit| limit.trim().parse()) {
            Some(Ok(max_states)) => Play::Optimal { max_states },
            _ if mind == "optimal" => Play::Optimal { max_states: Solver::DEFAULT_MAX_STATES },
            _ => Play::Mind(mind.to_owned()),
        }
    }

    fn tunables(&self, spec: &Spec, matches: usize) -> Result<Vec<Tunable>> {
        let (bodies, first) = (&spec.bodies, &spec.bodies[0].name);
        if spec.name == format!("duel:{first},{first}") && !self.tune.is_empty() {
            return Err(Error::input(format!(
                "--tune would change both sides, as both are named `{first}`; rename one"
            )));
        }
        if matches > 1 && !self.tune.is_empty() {
            return Err(Error::input("--tune evens one match; name one game, or two bodies"));
        }
        let mut tunables: Vec<Tunable> = Vec::new();
        for text in &self.tune {
            let tunable = Tunable::read(text, bodies).map_err(|error| error.about("--tune"))?;
            if tunables.iter().any(|earlier| earlier.key == tunable.key) {
                return Err(Error::input(format!("--tune: `{}` is named twice", tunable.key)));
            }
            tunables.push(tunable);
        }
        Ok(tunables)
    }

    fn describe_tuning(&self, Tuning { changes, verdict, even, .. }: &Tuning) -> String {
        let tolerance = self.tolerance;
        let heading = match (even, changes.is_empty()) {
            (true, true) => return format!("\nThe match is within {tolerance} of even as it stands.\n"),
            (false, true) if verdict.is_stalemate() => {
                return "\nA stalemate cannot be evened; first change it so that one side can win.\n"
                    .to_owned();
            }
            (false, true) => {
                return "\nNo change found comes nearer to even; allow other numbers.\n".to_owned();
            }
            (true, false) => format!("The smallest change found that comes within {tolerance} of even:"),
            (false, false) => format!("No change found stays within {tolerance} of even. The nearest:"),
        };
        let lines: String =
            changes.iter().map(|(key, from, to)| format!("  {key} = {to}  # from {from}\n")).collect();
        format!("\n{heading}\n{lines}{}", describe(verdict))
    }
}

fn describe(verdict @ Verdict { sides: [first, second], value, usage, tally, .. }: &Verdict) -> String {
    let interval = value.in_brackets(|bound| format!("{bound:+.3}"));
    let mut text = format!("\n{first} against {second}: {:+.3}{interval}\n", value.value);
    let [draws, cut_off, episodes] = [tally.draws, tally.cut_off, tally.episodes()].map(count);
    if verdict.is_stalemate() {
        text += &format!(
            "  This is a stalemate: {draws} of {episodes} episodes were draws, and {cut_off} were cut off.\n"
        );
    } else if tally.cut_off > 0 {
        text += &format!("  {cut_off} of {episodes} episodes were cut off.\n");
    }
    for usage in usage {
        let (used, unused): (Vec<_>, Vec<_>) = usage.shares().partition(|(_, count, _)| *count > 0);
        let used: Vec<String> =
            used.iter().map(|(action, _, share)| format!("{action} {:.1}%", 100.0 * share)).collect();
        let unused: Vec<&str> = unused.iter().map(|(action, ..)| *action).collect();
        let never = if unused.is_empty() { String::new() } else { format!("; never {}", unused.join(", ")) };
        let side = [first, second][usage.faction];
        let who = if *side == usage.body { side.clone() } else { format!("{side} {}", usage.body) };
        text += &format!("  {who}: {}{never}\n", used.join(", "));
    }
    text
}
