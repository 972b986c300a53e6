//! Comparing bodies, and finding a small change that evens a match.

mod counts;
mod match_runner;
mod opinions;
mod roster;
mod scenario;
mod search;
mod section;
mod settings;
mod tunable;
mod usage;

pub use match_runner::{Play, Verdict};
pub use roster::RosterVerdict;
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
    /// For a battle, its verdict under each kind of play, after any tuning. It is empty if the settings name minds.
    pub opinions: Vec<(Play, Verdict)>,
    /// A sentence on how scripted and trained play disagree, if they do.
    pub disagreement: Option<String>,
    /// With an army budget, what the search of armies found. There are then no `verdicts`.
    pub roster: Option<RosterVerdict>,
    /// The tables `matches` and `actions`, with `matrix` for several bodies, `changes` for a search and `opinions` for
    /// a battle. With an army budget they are `bodies`, `mix`, `opinions`, `changes`, `bodies_after` and `mix_after`.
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
    /// Whether that result is within the tolerance of the target, and is not a stalemate.
    pub even: bool,
    /// The number of matches that the search played.
    pub tries: usize,
}

/// Measures which side is the stronger, and searches for a change that evens the match, as `hexgym balance` does.
pub fn balance(session: &Session, settings: &BalanceSettings) -> Result<BalanceResult> {
    session.run(|session| {
        let BalanceSettings { seed, tolerance, target, .. } = settings;
        let trains = matches!(settings.play, Some(Play::Trained { .. }));
        let tables: &[_] = if trains { &["body", "trainer"] } else { &["body"] };
        let file = changes::alone(&settings.set, &Folder::default(), tables)?;
        if let Some(kind) = file.get("trainer").and_then(|trainer| trainer.get("kind")) {
            return Err(kind.error("--train names the kind").into());
        }
        check_range("tolerance", *tolerance, 0.0..=1.0)?;
        check_range("target", *target, -1.0..=1.0)?;
        check_range("tries", settings.tries.unwrap_or(1), 1..=10_000)?;
        if let Some(budget) = settings.army_budget {
            return roster::balance(session, settings, &file, budget);
        }
        let (names, matches) = settings.matches(&file)?;
        let duel = matches[0].0.starts_with("duel:");
        let (play, episodes) =
            (settings.play(duel)?, settings.episodes.unwrap_or(if duel { 20_000 } else { 2_000 }));
        check_range("episodes", episodes, 1..=MOST_EPISODES)?;
        let runner = MatchRunner { session, play: &play, episodes, warned: &Default::default() };
        let games = matches.iter().map(|(name, file)| runner.game(name, file)).collect::<Result<Vec<_>>>()?;
        let tunables = settings.tunables(games[0].spec(), matches.len())?;
        let page = claim(session, settings, &play, episodes, &file)?;

        session.begin("matches", matches.len() as u64);
        let verdicts = matches.iter().map(|(name, file)| runner.verdict(name, file, Seed::new(*seed)));
        let verdicts = verdicts.collect::<Result<Vec<_>>>()?;
        let search = || search(&runner, settings, (&matches[0].0, &file), &tunables, verdicts[0].value);
        let tuning = (!tunables.is_empty()).then(search).transpose()?;
        let mut opinions = Vec::new();
        if !duel && (trains || settings.play.is_none()) {
            let (own, changes) =
                tuning.as_ref().map_or((&verdicts[0], &[][..]), |tuning| (&tuning.verdict, &tuning.changes));
            session.begin("other kinds of play", opinions::SCRIPTS.len() as u64);
            opinions.push((play.clone(), own.clone()));
            opinions.extend(opinions::ask(
                runner,
                (&matches[0].0, &changed(&file, changes)?),
                own,
                Seed::new(*seed),
            )?);
        }
        let (names, disagreement): (Vec<&str>, _) =
            (names.iter().map(String::as_str).collect(), opinions::disagreement(&opinions));
        let mut section = section::section(&play, &names, &verdicts, tuning.as_ref());
        section::add_opinions(&mut section, &opinions, disagreement.as_deref());
        page.map(|page| page.write(std::slice::from_ref(&section))).transpose()?;
        Ok(BalanceResult { verdicts, tuning, opinions, disagreement, roster: None, section })
    })
}

/// Claims the output folder, if there is one, for these settings and the files that they have read.
fn claim<'a>(
    session: &Session,
    settings: &'a BalanceSettings,
    play: &Play,
    episodes: u64,
    file: &Node,
) -> Result<Option<PageFolder<'a>>> {
    let BalanceSettings { subjects, tune, seed, tolerance, tries, target, army_budget, .. } = settings;
    let minds = match &settings.play {
        Some(Play::Mind(mind)) => std::slice::from_ref(mind),
        Some(Play::Minds(minds)) => &minds[..],
        _ => &[],
    };
    // Loading a mind records its files for the fingerprint below. No game is passed, so `optimal` fails at once instead
    // of solving it.
    minds.iter().for_each(|mind| _ = session.registry.minds.load(mind, file.folder(), None));
    let (changes, inputs) = (changes::sorted(file), identity::of_inputs(file.folder()));
    let question = format!(
        "{subjects:?} {play:?} {tune:?} {seed} {episodes} {tolerance} {tries:?} {target} {army_budget:?} {changes} {inputs}"
    );
    settings
        .out
        .as_deref()
        .map(|out| PageFolder::claim(out, &format!("balance {}", identity::hex(question))))
        .transpose()
}

/// The keys whose `numbers` differ from those that they started with, each with both.
fn changes_in(tunables: &[Tunable], numbers: &[i64]) -> Vec<(String, i64, i64)> {
    let moved = tunables.iter().zip(numbers).filter(|(tunable, number)| tunable.start != **number);
    moved.map(|(tunable, &number)| (tunable.key.clone(), tunable.start, number)).collect()
}

fn changed(file: &Node, changes: &[(String, i64, i64)]) -> Result<Node> {
    let mut file = file.clone();
    changes.iter().try_for_each(|(key, _, to)| file.set(key, &to.to_string(), "--tune"))?;
    Ok(file)
}

/// Searches for a small change that brings the match to its target, given that its present value is `before`. One more match confirms it.
fn search(
    runner: &MatchRunner,
    settings: &BalanceSettings,
    (game, file): (&str, &Node),
    tunables: &[Tunable],
    before: Estimate,
) -> Result<Tuning> {
    let (session, tolerance, seed) = (runner.session, settings.tolerance, Seed::new(settings.seed));
    session.notify(Event::Stage { name: "matches", done: 1, total: settings.most_matches() as u64 + 2 });
    let changed = |numbers: &[i64]| changed(file, &changes_in(tunables, numbers));
    let mut value = |numbers: &[i64]| match runner.verdict(game, &changed(numbers)?, seed) {
        Err(_) if session.stop.requested() => Err(session.stop.interrupted()),
        // The rules refuse these numbers, or they make the game too large to solve.
        Err(Error::Input(_)) => Ok(None),
        // A stalemate has a value near 0, but it does not count as an even match.
        verdict => {
            verdict.map(|verdict| (!verdict.is_stalemate()).then_some(verdict.value.value - settings.target))
        }
    };
    // An exact value has NaN bounds. `max` ignores NaN, so its noise is 0.
    let noise = ((before.high - before.low) / 2.0).max(0.0);
    // Both the search and its confirmation have sampling error, so the search aims at a tighter tolerance.
    let aim = (tolerance - 2.0 * noise).max(tolerance / 2.0);
    let search =
        BalanceSearch::new(tunables, before.value - settings.target, aim, noise, settings.most_matches());
    let (numbers, tries) = search.run(&mut value)?;
    let verdict = runner.verdict(game, &changed(&numbers)?, seed.named("fresh"))?;
    if verdict.value.high - verdict.value.value > tolerance {
        session.warn(["the interval is wider than the tolerance, so luck may have chosen this; \
                       raise --episodes or --seeds"]);
    }
    let even = (verdict.value.value - settings.target).abs() <= tolerance && !verdict.is_stalemate();
    Ok(Tuning { changes: changes_in(tunables, &numbers), verdict, even, tries })
}
