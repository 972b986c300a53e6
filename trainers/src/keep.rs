//! Keeps the best mind of a run, for any trainer.
//!
//! Part of the episode budget is held back from the trainer. At even intervals, a snapshot of its mind is evaluated
//! on fresh episodes, which is called a trial. At the end, the best snapshots, the last mind and the first are
//! compared in a final, where all play the same episodes.

use crate::arena::{Arena, Score, fitness};
use crate::start::{Otherwise, Start};
use crate::trainer::{decode, encode};
use crate::{Progress, Recipe, Setting, Task, TrainError, Trainer};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Game, Seed};
use hexgym_minds::{Blueprint, MindFile};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

pub(crate) const KEEP: Setting = (
    "keep",
    "which mind is saved: the `best` on episodes of its own, the `last`, or WoLF's `average` policy",
);

const MOST_TRIALS: u64 = 16;
/// The trials get up to `1 / BUDGET_PART` of the budget. So does the final, or three times that if there is a
/// starting mind to beat.
const BUDGET_PART: u64 = 25;
/// The fewest episodes in a trial. A shorter one would be too noisy to be worth its cost.
const SHORTEST_TRIAL: u64 = 40;
/// Divided by the game's agents, this bounds a trial's episodes, so that a run can be stopped promptly.
const LONGEST_TRIAL: u64 = 10_000;
/// How many minds from the trials go on to the final.
const SHORTLIST: usize = 3;
/// The weight of an episode's final potential in a candidate's score. It is small, to break near ties in results.
const TIE_BREAK: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Best,
    Last,
    Average,
}

impl Keep {
    const ALL: [Self; 3] = [Self::Best, Self::Last, Self::Average];
    const NAMES: [&str; 3] = ["best", "last", "average"];

    /// Reads the setting from a `[trainer]` table, or gives its default.
    pub fn read(table: &Node, task: &Task) -> Result<Self> {
        let has_average = matches!(table.need("kind")?.text()?, "wolf-phc" | "werewolf");
        let Some(node) = table.get("keep") else {
            // Difficulty scaling aims at an even match, so the strongest mind is not the one that is wanted.
            let scales =
                table.get("scaling").is_some_and(|node| node.text().is_ok_and(|name| name != "none"));
            return Ok(match task.has_learning_opponent() {
                true if has_average => Self::Average,
                false if !scales => Self::Best,
                _ => Self::Last,
            });
        };
        match Self::ALL[node.one_of("mind to keep", &Self::NAMES)?] {
            Self::Best if !task.seatings.iter().any(|seating| task.has_fixed_opponent(seating)) => {
                Err(node.error("the best mind is chosen against a fixed opponent, and this run has none"))
            }
            Self::Average if !has_average => {
                Err(node.error("only `wolf-phc` and `werewolf` have an average policy"))
            }
            keep => Ok(keep),
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// Reads `keep` and `start`, holds back the episodes that selection needs, and calls `read` on a task with the
/// remaining budget to read the trainer's other settings.
pub(crate) fn recipe(
    table: &Node,
    task: &Task,
    read: impl Fn(&Task) -> Result<Box<dyn Recipe>>,
) -> Result<Box<dyn Recipe>> {
    let keep = Keep::read(table, task)?;
    let selection = match keep {
        Keep::Best => Selection::new(task, mind_to_beat(table, task, &*read(task)?)?),
        _ => None,
    };
    let held_back = selection.as_ref().map_or(0, Selection::episodes);
    let inner = read(&Task { episodes: task.episodes - held_back, held_back, ..task.clone() })?;
    let start = table.get("start").map(Node::to_toml);
    Ok(Box::new(Keeping { inner, keep, start, selection: selection.map(Arc::new) }))
}

/// The mind that training starts from or builds on, if there is one.
fn mind_to_beat(table: &Node, task: &Task, recipe: &dyn Recipe) -> Result<Option<Arc<dyn Blueprint>>> {
    let Some(otherwise) = Otherwise::in_settings(&recipe.settings(), table, task)? else {
        return Start::of(table, task)?.map(|start| start.storable(task)).transpose();
    };
    // An untrained table or network defers every choice to `otherwise`, so it plays the same. Prefer it, because it
    // is saved in the file format that users expect of this trainer.
    let untrained = recipe.start(Seed::new(0)).mind();
    let is_learned = matches!(untrained.file(), Some(MindFile::Json(_)));
    Ok(Some(if is_learned { untrained } else { otherwise.storable(task)? }))
}

/// Wraps a built-in trainer's recipe, and adds the selection of the best mind.
struct Keeping {
    inner: Box<dyn Recipe>,
    keep: Keep,
    start: Option<toml::Value>,
    /// `None` if the trainer's own mind is the only candidate.
    selection: Option<Arc<Selection>>,
}

impl Recipe for Keeping {
    fn settings(&self) -> toml::Table {
        let mut settings = self.inner.settings();
        settings.extend(self.start.clone().map(|start| ("start".to_owned(), start)));
        settings.insert("keep".to_owned(), self.keep.name().into());
        settings
    }

    fn rival_settings(&self) -> Option<toml::Table> {
        self.inner.rival_settings()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        let inner = self.inner.start(seed);
        let Some(selection) = self.selection.clone() else { return inner };
        let first = || Candidate::new(selection.start.clone().unwrap_or_else(|| inner.mind()), 0);
        let start = selection.tries_first().then(first);
        let standing = Standing { trained: 0, trials: 0, finalists_played: 0 };
        Box::new(Selector {
            inner,
            selection,
            seed: seed.named("selection"),
            standing,
            start,
            shortlist: Vec::new(),
        })
    }
}

/// How the held-back episodes are spent.
struct Selection {
    /// The task, restricted to the seatings whose opponents are fixed.
    task: Task,
    start: Option<Arc<dyn Blueprint>>,
    trials: u64,
    trial_episodes: u64,
    /// The number of episodes that each finalist plays.
    final_episodes: u64,
}

impl Selection {
    fn new(task: &Task, start: Option<Arc<dyn Blueprint>>) -> Option<Self> {
        let part = task.episodes / BUDGET_PART;
        let longest = (LONGEST_TRIAL / task.game.spec().agents.len() as u64).max(SHORTEST_TRIAL);
        let trials = (part / SHORTEST_TRIAL).min(MOST_TRIALS);
        let trial_episodes = (part / trials.max(1)).min(longest);
        // A trained mind is often close to `start`, so that comparison gets more episodes.
        let final_part = if start.is_some() { 3 * part } else { part };

        let fixed =
            (0..task.seatings.len()).filter(|&seating| task.has_fixed_opponent(&task.seatings[seating]));
        let (seatings, weights) =
            fixed.map(|seating| (task.seatings[seating].clone(), task.weight(seating))).unzip();
        let mut selection = Self {
            task: Task { seatings, weights, ..task.clone() },
            start,
            trials,
            trial_episodes,
            final_episodes: 0,
        };
        selection.final_episodes = (final_part / selection.finalists() as u64).min(4 * longest);
        (selection.finalists() > 1 && selection.final_episodes > 0).then_some(selection)
    }

    /// Whether the initial mind is a candidate. Even an untrained mind can be the best, for example against a foe
    /// that never attacks, so it is included whenever a trial can be spared.
    fn tries_first(&self) -> bool {
        self.start.is_some() || self.trials > 1
    }

    /// The number of finalists: the shortlist, the last mind, and the initial mind if it is a candidate.
    fn finalists(&self) -> usize {
        let starts = usize::from(self.tries_first());
        SHORTLIST.min((self.trials as usize).saturating_sub(starts)) + 1 + starts
    }

    fn episodes(&self) -> u64 {
        self.trials * self.trial_episodes + self.finalists() as u64 * self.final_episodes
    }

    /// The number of training episodes after which the trial with this index is held.
    fn trial_due(&self, trial: u64) -> u64 {
        (self.task.episodes - self.episodes()) / (self.trials + 1) * (trial + 1)
    }

    fn merit(&self, candidate: &Candidate) -> f64 {
        fitness(&candidate.tally, TIE_BREAK, self.task.game.spec().stall)
    }

    /// Returns the best of the `others` that lead `favourite` by more than the standard error of the difference, or
    /// `favourite` if none does.
    fn choose<'a>(
        &self,
        favourite: &'a Candidate,
        others: impl Iterator<Item = &'a Candidate>,
    ) -> &'a Candidate {
        let clearly_better = |other: &&Candidate| {
            let [own, others] = [favourite, other].map(|candidate| candidate.tally.standard_error());
            self.merit(other) - self.merit(favourite) > (own * own + others * others).sqrt()
        };
        others
            .filter(clearly_better)
            .max_by(|a, b| self.merit(a).total_cmp(&self.merit(b)))
            .unwrap_or(favourite)
    }
}

/// A frozen mind and its evaluation results.
struct Candidate {
    mind: Arc<dyn Blueprint>,
    /// The number of training episodes played before this snapshot.
    trained: u64,
    tally: Tally,
    /// The text of the mind's file, cached because many checkpoints hold it.
    text: OnceLock<String>,
}

impl Candidate {
    fn new(mind: Arc<dyn Blueprint>, trained: u64) -> Self {
        Self { mind, trained, tally: Tally::default(), text: OnceLock::new() }
    }

    fn text(&self) -> &str {
        self.text.get_or_init(|| self.mind.file().expect("a trained mind has a file").text().to_owned())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Standing {
    trained: u64,
    trials: u64,
    finalists_played: usize,
}

enum Round {
    Train,
    Trial,
    Final,
    None,
}

/// Wraps a trainer, and interleaves its rounds with the trials and the final.
struct Selector {
    inner: Box<dyn Trainer>,
    selection: Arc<Selection>,
    seed: Seed,
    standing: Standing,
    /// The mind that training began with, if it is a candidate.
    start: Option<Candidate>,
    /// The best minds of the trials and then the newest, in the order that they were trained.
    shortlist: Vec<Candidate>,
}

impl Selector {
    fn next(&self) -> Round {
        let (Standing { trained, trials, finalists_played }, over) =
            (self.standing, self.inner.next_round() == 0);
        if trained == 0 && over {
            Round::None
        } else if trials < self.selection.trials && (over || trained >= self.selection.trial_due(trials)) {
            Round::Trial
        } else if !over {
            Round::Train
        } else if finalists_played < self.selection.finalists() {
            Round::Final
        } else {
            Round::None
        }
    }

    /// Puts the trainer's present mind at the end of the shortlist, and drops the worst if there is no room.
    fn nominate(&mut self) {
        if self.shortlist.len() > SHORTLIST {
            let merit = |place: &usize| self.selection.merit(&self.shortlist[*place]);
            let worst = (0..self.shortlist.len()).min_by(|a, b| merit(a).total_cmp(&merit(b)));
            self.shortlist.remove(worst.expect("the shortlist is not empty"));
        }
        self.shortlist.push(Candidate::new(self.inner.mind(), self.standing.trained));
    }

    /// The finalist with this index: the last mind first, then back through the shortlist, and then `start`.
    fn candidate(&mut self, index: usize) -> &mut Candidate {
        self.shortlist.iter_mut().rev().chain(&mut self.start).nth(index).expect("the finalists were counted")
    }

    fn play(&mut self, index: usize, episodes: u64, seed: Seed) -> Result<Progress> {
        let selection = self.selection.clone();
        let candidate = self.candidate(index);
        let score = Arena::new(&selection.task, &[], episodes, seed)?.score_one(&*candidate.mind)?;
        candidate.tally += score.tally;
        Ok(Score::total(&[score]))
    }

    /// The mind that would be saved now. Training usually helps, so the newest snapshot is preferred unless another
    /// is clearly better. A mind that training started from is kept unless a snapshot is clearly better than it.
    fn leader(&self) -> Option<&Candidate> {
        let first = self.start.as_ref().filter(|first| first.tally.episodes() > 0);
        let best_with = |other| {
            let (newest, older) = self.shortlist.split_last()?;
            Some(self.selection.choose(newest, older.iter().chain(other)))
        };
        match (&self.selection.start, first) {
            (None, untrained) => best_with(untrained),
            (Some(_), Some(start)) => Some(self.selection.choose(start, best_with(None).into_iter())),
            (Some(_), None) => self.start.as_ref(),
        }
    }
}

impl Trainer for Selector {
    fn next_round(&self) -> u64 {
        match self.next() {
            Round::Train => self.inner.next_round(),
            Round::Trial => self.selection.trial_episodes,
            Round::Final => self.selection.final_episodes,
            Round::None => 0,
        }
    }

    fn round(&mut self) -> std::result::Result<Progress, TrainError> {
        let (episodes, Standing { trials, finalists_played, .. }) = (self.next_round(), self.standing);
        match self.next() {
            Round::Train => {
                let progress = self.inner.round()?;
                self.standing.trained += progress.episodes;
                Ok(progress)
            }
            // `start` has the first trial, so that trained minds can be compared with it from then on.
            Round::Trial => {
                if trials > 0 || self.start.is_none() {
                    self.nominate();
                }
                self.standing.trials += 1;
                Ok(self.play(0, episodes, self.seed.child(trials))?)
            }
            Round::Final => {
                if finalists_played == 0 {
                    self.nominate();
                }
                self.standing.finalists_played += 1;
                Ok(self.play(finalists_played, episodes, self.seed.named("final"))?)
            }
            Round::None => Ok(Progress::default()),
        }
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.leader().map_or_else(|| self.inner.mind(), |leader| leader.mind.clone())
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let trained = self.leader().map_or(self.standing.trained, |leader| leader.trained);
        self.inner.figures().into_iter().chain([("kept_from", trained as f64)]).collect()
    }

    fn save(&self) -> Vec<u8> {
        let shortlist: Vec<_> = self
            .shortlist
            .iter()
            .map(|candidate| (candidate.text(), candidate.trained, candidate.tally))
            .collect();
        encode(&(self.standing, self.start.as_ref().map(|start| start.tally), shortlist, self.inner.save()))
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        type Saved<'a> = (Standing, Option<Tally>, Vec<(&'a str, u64, Tally)>, &'a [u8]);
        let (standing, start_tally, shortlist, inner): Saved = decode(saved)?;
        let read = |(text, trained, tally)| {
            let mind =
                self.selection.task.minds.read(&Source::new("a kept mind", text, Folder::default()))?;
            Ok(Candidate { tally, ..Candidate::new(mind, trained) })
        };
        self.shortlist = shortlist.into_iter().map(read).collect::<Result<_>>()?;
        self.standing = standing;
        if let Some((start, tally)) = self.start.as_mut().zip(start_tally) {
            start.tally = tally;
        }
        self.inner.load(inner)
    }
}
