//! Selects the best mind of a run, for any trainer.
//!
//! Part of the episode budget is held back from the trainer. At even intervals, a *trial* evaluates a snapshot of its
//! mind on fresh episodes. At the end, a *final* compares the best snapshots, the last mind and the initial mind, all
//! on the same episodes.

use super::checkpoint::{Encoded, decode, encode};
use super::settings::Endings;
use crate::arena::{Arena, Score, fitness};
use crate::{Archive, Pace, Progress, Task, TrainError, Trainer};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Result, Source};
use hexgym_env::{Game, Seed};
use hexgym_minds::Blueprint;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

const MOST_TRIALS: u64 = 16;
/// The trials together get up to `1 / BUDGET_PART` of the budget. The final gets the same share, or three times as much
/// if there is a starting mind to beat.
const BUDGET_PART: u64 = 25;
/// The fewest episodes in a trial. A shorter one would be too noisy to be worth its cost.
const SHORTEST_TRIAL: u64 = 40;
/// The cap on a trial's episodes times the game's agents, so that a run can be stopped promptly.
const LONGEST_TRIAL: u64 = 10_000;
/// How many minds from the trials go on to the final.
const SHORTLIST: usize = 3;
/// The weight of an episode's final potential in a candidate's score. It is small, to break near ties in results.
const TIE_BREAK: f64 = 0.02;

/// How the held-back episodes are spent.
pub(super) struct Selection {
    /// The task, restricted to the seatings whose opponents are fixed.
    task: Task,
    /// Whether training builds on a starting mind, which a trained mind must beat to be kept.
    has_start: bool,
    trials: u64,
    trial_episodes: u64,
    /// The number of episodes that each finalist plays.
    final_episodes: u64,
}

impl Selection {
    /// Returns `None` if the trainer's own mind is the only candidate.
    pub fn new(task: &Task, has_start: bool) -> Option<Self> {
        let part = task.episodes / BUDGET_PART;
        let longest = (LONGEST_TRIAL / task.game.spec().agents.len() as u64).max(SHORTEST_TRIAL);
        let trials = (part / SHORTEST_TRIAL).min(MOST_TRIALS);
        let trial_episodes = (part / trials.max(1)).min(longest);
        // A trained mind is often close to `start`, so that comparison gets more episodes.
        let final_part = if has_start { 3 * part } else { part };

        let fixed =
            (0..task.seatings.len()).filter(|&seating| task.has_fixed_opponent(&task.seatings[seating]));
        let (seatings, weights) =
            fixed.map(|seating| (task.seatings[seating].clone(), task.weight(seating))).unzip();
        let mut selection = Self {
            task: Task { seatings, weights, ..task.clone() },
            has_start,
            trials,
            trial_episodes,
            final_episodes: 0,
        };
        selection.final_episodes = (final_part / selection.finalists() as u64).min(4 * longest);
        (selection.finalists() > 1 && selection.final_episodes > 0).then_some(selection)
    }

    /// Wraps `inner`, whose training builds on `start` if there is one.
    pub fn wrap(
        self: Arc<Self>,
        inner: Box<dyn Trainer>,
        start: Option<Arc<dyn Blueprint>>,
        seed: Seed,
    ) -> Box<dyn Trainer> {
        let start = self.tries_first().then(|| Candidate::new(start.unwrap_or_else(|| inner.mind()), 0));
        let (seed, counts) = (seed.named("selection"), Counts::default());
        Box::new(Selector { inner, selection: self, seed, counts, start, shortlist: Vec::new(), pace: None })
    }

    /// Whether the initial mind is a candidate. Even an untrained mind can be the best, for example against a foe
    /// that never attacks, so it is included whenever a trial can be spared.
    fn tries_first(&self) -> bool {
        self.has_start || self.trials > 1
    }

    /// The number of finalists: the shortlist, the last mind, and the initial mind if it is a candidate.
    fn finalists(&self) -> usize {
        let starts = usize::from(self.tries_first());
        SHORTLIST.min((self.trials as usize).saturating_sub(starts)) + 1 + starts
    }

    pub fn episodes(&self) -> u64 {
        self.trials * self.trial_episodes + self.finalists() as u64 * self.final_episodes
    }

    /// The number of training episodes after which the trial with this index is held.
    fn trial_due(&self, trial: u64) -> u64 {
        (self.task.episodes - self.episodes()) / (self.trials + 1) * (trial + 1)
    }

    fn merit(&self, candidate: &Candidate) -> f64 {
        fitness(&candidate.tally, TIE_BREAK, Endings::of_game(&self.task))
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

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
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
    counts: Counts,
    /// The mind that training began with, if it is a candidate.
    start: Option<Candidate>,
    /// The best snapshots from the trials, oldest first, followed by the newest snapshot.
    shortlist: Vec<Candidate>,
    /// The inner trainer's pace.
    pace: Option<Pace>,
}

impl Selector {
    fn next(&self) -> Round {
        let Counts { trained, trials, finalists_played } = self.counts;
        let over = finalists_played > 0 || self.inner.next_round() == 0;
        let spent = self.pace.map_or(trained, |pace| pace.spent);
        if trained == 0 && over {
            Round::None
        } else if trials < self.selection.trials && (over || spent >= self.selection.trial_due(trials)) {
            Round::Trial
        } else if !over {
            Round::Train
        } else if finalists_played < self.selection.finalists() {
            Round::Final
        } else {
            Round::None
        }
    }

    /// Appends a snapshot of the trainer's mind to the shortlist, after dropping the worst if the list is full.
    fn nominate(&mut self) {
        if self.shortlist.len() > SHORTLIST {
            let merit = |place: &usize| self.selection.merit(&self.shortlist[*place]);
            let worst = (0..self.shortlist.len()).min_by(|a, b| merit(a).total_cmp(&merit(b)));
            self.shortlist.remove(worst.expect("the shortlist is not empty"));
        }
        self.shortlist.push(Candidate::new(self.inner.mind(), self.counts.trained));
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
        match (self.selection.has_start, first) {
            (false, untrained) => best_with(untrained),
            (true, Some(start)) => Some(self.selection.choose(start, best_with(None).into_iter())),
            (true, None) => self.start.as_ref(),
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

    fn set_pace(&mut self, pace: Pace) {
        let (selection, whole) = (&self.selection, self.selection.task.episodes);
        let reserved = selection.episodes() - self.counts.trials * selection.trial_episodes;
        let pace = pace.of_part(whole - selection.episodes(), whole, reserved);
        self.pace = Some(pace);
        self.inner.set_pace(pace);
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let (episodes, Counts { trials, finalists_played, .. }) = (self.next_round(), self.counts);
        match self.next() {
            Round::Train => {
                let progress = self.inner.round()?;
                self.counts.trained += progress.episodes;
                Ok(progress)
            }
            // `start` has the first trial, so that trained minds can be compared with it from then on.
            Round::Trial => {
                if trials > 0 || self.start.is_none() {
                    self.nominate();
                }
                self.counts.trials += 1;
                Ok(self.play(0, episodes, self.seed.child(trials))?)
            }
            Round::Final => {
                if finalists_played == 0 {
                    self.nominate();
                }
                self.counts.finalists_played += 1;
                Ok(self.play(finalists_played, episodes, self.seed.named("final"))?)
            }
            Round::None => Ok(Progress::default()),
        }
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.leader().map_or_else(|| self.inner.mind(), |leader| leader.mind.clone())
    }

    fn archive(&self) -> Option<Archive> {
        self.inner.archive()
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let trained = self.leader().map_or(self.counts.trained, |leader| leader.trained);
        self.inner.figures().into_iter().chain([("kept_from", trained as f64)]).collect()
    }

    fn save(&self) -> Vec<u8> {
        let shortlist: Vec<_> = self
            .shortlist
            .iter()
            .map(|candidate| (candidate.text(), candidate.trained, candidate.tally))
            .collect();
        encode(&(
            self.counts,
            self.start.as_ref().map(|start| start.tally),
            shortlist,
            Encoded(self.inner.save()),
        ))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        type Saved<'a> = (Counts, Option<Tally>, Vec<(&'a str, u64, Tally)>, &'a [u8]);
        let (counts, start_tally, shortlist, inner): Saved = decode(saved)?;
        let read = |(text, trained, tally)| {
            let mind =
                self.selection.task.minds.read(&Source::new("a kept mind", text, Folder::default()))?;
            Ok(Candidate { tally, ..Candidate::new(mind, trained) })
        };
        self.shortlist = shortlist.into_iter().map(read).collect::<Result<_>>()?;
        self.counts = counts;
        if let Some((start, tally)) = self.start.as_mut().zip(start_tally) {
            start.tally = tally;
        }
        self.inner.load(inner)
    }
}
