//! The settings of `hexgym balance`, and the matches and tunable numbers that they define.

use super::scenario::Scenario;
use super::{Play, Tunable, counts};
use crate::base::{Error, Result, check_range};
use crate::stats;
use hexgym_env::Spec;
use hexgym_env::combat::Body;
use hexgym_env::input::{Folder, Node};
use hexgym_trainers::Solver;
use std::path::PathBuf;

const MOST_BODIES: usize = 24;

/// A game's name, and the changes that apply to it.
type Match = (String, Node);

/// What [`balance`](crate::balance) compares, and what it may change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BalanceSettings {
    /// One duel or battle of two factions, or several bodies, each of which duels every other.
    pub subjects: Vec<String>,
    /// Who plays both sides. It defaults to `optimal` in a duel. In a battle it defaults to `veteran`, and unless it
    /// names minds, the result also has the opinions of other kinds of play.
    pub play: Option<Play>,
    /// The number of episodes in a match. It defaults to 20,000 in a duel, and else to 2,000.
    pub episodes: Option<u64>,
    /// The same seed plays the same episodes.
    pub seed: u64,
    /// The numbers that may change to even the match, such as `body.brute.hp` or `body.brute.hp=25..40`, and in a
    /// scenario the counts, such as `count.enemy.cavalry`.
    pub tune: Vec<String>,
    /// The first side's value that tuning aims at. The default of 0 is an even match.
    pub target: f64,
    /// What an army may cost. With it, the subjects are a roster of priced bodies, or a scenario that has one, and the
    /// result is about the armies that can be bought.
    pub army_budget: Option<u32>,
    /// How near the target a value must be.
    pub tolerance: f64,
    /// The most matches that a search may play, by default 60, or the most sets of prices, by default 200.
    pub tries: Option<u16>,
    /// Changes to bodies, such as `body.brute.hp=31`, and to the `trainer` of [`Play::Trained`].
    pub set: Vec<String>,
    /// A folder for the results and their page.
    pub out: Option<PathBuf>,
}

impl BalanceSettings {
    /// Settings that tune nothing. They have a `tolerance` of 0.05.
    pub fn new(subjects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let subjects = subjects.into_iter().map(Into::into).collect();
        Self { subjects, tolerance: 0.05, ..Self::default() }
    }

    pub(super) fn most_matches(&self) -> usize {
        self.tries.map_or(60, usize::from)
    }

    /// The bodies' names, if several were given, and the matches to play.
    pub(super) fn matches(&self, file: &Node) -> Result<(Vec<String>, Vec<Match>)> {
        let count = self.subjects.len();
        if let [game] = &self.subjects[..] {
            if Body::load(game, &Folder::default()).is_ok() {
                return Err(Error::input(format!("{game} is one body; name another to set against it")));
            }
            return Ok((Vec::new(), vec![(game.clone(), file.clone())]));
        } else if count == 0 {
            return Err(Error::input("name one game, or several bodies"));
        } else if count > MOST_BODIES {
            return Err(Error::input(format!("{count} bodies are named; the limit is {MOST_BODIES}")));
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
        let duel = |[one, other]: [usize; 2]| {
            let mut file = file.clone();
            if let Some(mut changes) = file.take("body") {
                let absent = names.iter().filter(|name| ![&names[one], &names[other]].contains(name));
                absent.for_each(|name| _ = changes.take(name));
                file.put(&["body"], changes);
            }
            (format!("duel:{},{}", self.subjects[one], self.subjects[other]), file)
        };
        let matches = stats::pairs(names.len()).map(duel).collect();
        Ok((names, matches))
    }

    pub(super) fn play(&self, duel: bool) -> Result<Play> {
        let default = || Play::Mind(if duel { "optimal" } else { "veteran" }.to_owned());
        Ok(match self.play.clone().unwrap_or_else(default) {
            Play::Mind(mind) => match mind.strip_prefix("optimal:").map(|limit| limit.trim().parse()) {
                Some(Ok(max_states)) => Play::Optimal { max_states },
                _ if mind == "optimal" => Play::Optimal { max_states: Solver::DEFAULT_MAX_STATES },
                _ => Play::Mind(mind),
            },
            play @ Play::Trained { seeds, .. } => check_range("seeds", seeds, 1..=1_000).map(|()| play)?,
            play => play,
        })
    }

    /// The numbers that may change in the first of `matches`, whose spec this is.
    pub(super) fn tunables(&self, spec: &Spec, matches: usize) -> Result<Vec<Tunable>> {
        let (bodies, first) = (&spec.bodies, &spec.bodies[0].name);
        if spec.name.split('+').next() == Some(&format!("duel:{first},{first}")) && !self.tune.is_empty() {
            return Err(Error::input(format!(
                "--tune would change both sides, as both are named `{first}`; rename one"
            )));
        }
        if matches > 1 && !self.tune.is_empty() {
            return Err(Error::input("--tune evens one match; name one game, or two bodies"));
        }
        self.tunables_of(bodies)
    }

    pub(super) fn tunables_of(&self, bodies: &[Body]) -> Result<Vec<Tunable>> {
        let mut tunables: Vec<Tunable> = Vec::new();
        for text in &self.tune {
            let tunable = match text.starts_with(counts::PREFIX) {
                true if self.army_budget.is_some() => {
                    return Err(Error::input("--tune: with --army-budget, the search chooses the counts"));
                }
                true => counts::tunable(
                    text,
                    &Scenario::open(&self.subjects[0], &Folder::default(), "--tune of a count")?,
                )?,
                false => Tunable::read(text, bodies).map_err(|error| error.about("--tune"))?,
            };
            if tunables.iter().any(|earlier| earlier.key == tunable.key) {
                return Err(Error::input(format!("--tune: `{}` is named twice", tunable.key)));
            }
            tunables.push(tunable);
        }
        Ok(tunables)
    }
}
