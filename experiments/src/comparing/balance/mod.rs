//! Comparing bodies, and finding a small change that evens a match.

mod match_runner;
mod search;
mod section;
mod settings;
mod tunable;
mod usage;

pub use match_runner::{Play, Verdict};
pub use settings::BalanceSettings;

use crate::base::{Error, Event, Result, Session, changes, check_range, identity};
use crate::figures::{PageFolder, Section};
use crate::running::MOST_EPISODES;
use crate::stats::Estimate;
use hexgym_env::input::{Folder, Node};
use hexgym_env::{Game, Seed};
use match_runner::MatchRunner;
use search::BalanceSearch;
use tunable::Tunable;

/// What [`balance`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BalanceResult {
    /// The result of the one game, or of each body against each later one.
    pub verdicts: Vec<Verdict>,
    /// The result of the search, if there were numbers to tune.
    pub tuning: Option<Tuning>,
    /// The tables `matches` and `actions`, with `matrix` for several bodies and `changes` for a search.
    pub section: Section,
}

/// The change that a search chose to even the match, and how well it worked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// Each key that changes, with its old and new number.
    pub changes: Vec<(String, i64, i64)>,
    /// The result of the changed match, on episodes that the search did not play.
    pub verdict: Verdict,
    /// Whether that result is within the tolerance, and is not a stalemate.
    pub even: bool,
    /// The number of matches that the search played.
    pub tries: usize,
}

/// Measures which side is the stronger, and searches for a change that evens the match, as `hexgym balance` does.
pub fn balance(session: &Session, settings: &BalanceSettings) -> Result<BalanceResult> {
    session.run(|session| {
        let BalanceSettings { subjects, tune, seed, tolerance, tries, .. } = settings;
        let trains = matches!(settings.play, Some(Play::Trained { .. }));
        let tables: &[_] = if trains { &["body", "trainer"] } else { &["body"] };
        let file = changes::alone(&settings.set, &Folder::default(), tables)?;
        if let Some(kind) = file.get("trainer").and_then(|trainer| trainer.get("kind")) {
            return Err(kind.error("--train names the kind").into());
        }
        let (names, matches) = settings.matches(&file)?;
        let duel = matches[0].0.starts_with("duel:");
        let (play, episodes) =
            (settings.play(duel)?, settings.episodes.unwrap_or(if duel { 20_000 } else { 2_000 }));
        check_range("episodes", episodes, 1..=MOST_EPISODES)?;
        check_range("tolerance", *tolerance, 0.0..=1.0)?;
        let runner = MatchRunner { session, play: &play, episodes, warned: Default::default() };
        let games = matches.iter().map(|(name, file)| runner.game(name, file)).collect::<Result<Vec<_>>>()?;
        let tunables = settings.tunables(games[0].spec(), matches.len())?;
        if let Some(Play::Mind(mind)) = &settings.play {
            // Loading the mind records its files for the fingerprint below. No game is passed, so `optimal` fails at
            // once instead of solving it.
            _ = session.registry.minds.load(mind, file.folder(), None);
        }
        let (changes, inputs) = (changes::sorted(&file), identity::of_inputs(file.folder()));
        let question = format!(
            "{subjects:?} {play:?} {tune:?} {seed} {episodes} {tolerance} {tries} {changes} {inputs}"
        );
        let command = format!("balance {}", identity::hex(question));
        let page = settings.out.as_deref().map(|out| PageFolder::claim(out, &command)).transpose()?;

        session.begin("matches", matches.len() as u64);
        let verdicts = matches.iter().map(|(name, file)| runner.verdict(name, file, Seed::new(*seed)));
        let verdicts = verdicts.collect::<Result<Vec<_>>>()?;
        let search = || search(&runner, settings, (&matches[0].0, &file), &tunables, verdicts[0].value);
        let tuning = (!tunables.is_empty()).then(search).transpose()?;
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let section = section::section(&play, &names, &verdicts, tuning.as_ref());
        page.map(|page| page.write(std::slice::from_ref(&section))).transpose()?;
        Ok(BalanceResult { verdicts, tuning, section })
    })
}

/// Searches for a small change that evens the match, whose present value is `before`. One more match confirms it.
fn search(
    runner: &MatchRunner,
    settings: &BalanceSettings,
    (game, file): (&str, &Node),
    tunables: &[Tunable],
    before: Estimate,
) -> Result<Tuning> {
    let (session, tolerance, seed) = (runner.session, settings.tolerance, Seed::new(settings.seed));
    session.notify(Event::Stage { name: "matches", done: 1, total: u64::from(settings.tries) + 2 });
    let changes = |numbers: &[i64]| -> Vec<_> {
        let moved = tunables.iter().zip(numbers).filter(|(tunable, number)| tunable.start != **number);
        moved.map(|(tunable, &number)| (tunable.key.clone(), tunable.start, number)).collect()
    };
    let changed = |numbers: &[i64]| -> Result<Node> {
        let mut file = file.clone();
        changes(numbers).iter().try_for_each(|(key, _, to)| file.set(key, &to.to_string(), "--tune"))?;
        Ok(file)
    };
    let mut value = |numbers: &[i64]| match runner.verdict(game, &changed(numbers)?, seed) {
        Err(_) if session.stop.requested() => Err(session.stop.interrupted()),
        // The rules refuse these numbers, or they make the game too large to solve.
        Err(Error::Input(_)) => Ok(None),
        // A stalemate has a value near 0, but it does not count as an even match.
        verdict => verdict.map(|verdict| (!verdict.is_stalemate()).then_some(verdict.value.value)),
    };
    // An exact value has NaN bounds. `max` ignores NaN, so its noise is 0.
    let noise = ((before.high - before.low) / 2.0).max(0.0);
    // Both the search and its confirmation have sampling error, so the search aims at a tighter tolerance.
    let aim = (tolerance - 2.0 * noise).max(tolerance / 2.0);
    let search = BalanceSearch::new(tunables, before.value, aim, noise, settings.tries.into());
    let (numbers, tries) = search.run(&mut value)?;
    let verdict = runner.verdict(game, &changed(&numbers)?, seed.named("fresh"))?;
    if verdict.value.high - verdict.value.value > tolerance {
        session.warn(["the interval is wider than the tolerance, so luck may have chosen this; \
                       raise --episodes or --seeds"]);
    }
    let even = verdict.value.value.abs() <= tolerance && !verdict.is_stalemate();
    Ok(Tuning { changes: changes(&numbers), verdict, even, tries })
}
