//! League training for any trainer, after AlphaStar (Vinyals et al., 2019).
//!
//! The budget is divided into *seasons*. After each, a snapshot of the learner joins the league, and now and then an
//! *exploiter* trains against that snapshot and joins too. A *trial* then measures the learner against every member, and
//! the next season favours those that it fails to beat.
//!
//! A trainer knows nothing of this. For each season it is started anew on a task with that season's opponents, and is
//! given the state that it saved.

mod members;

pub use members::SCRIPTS;

use crate::support::checkpoint::{Encoded, decode, encode};
use crate::{Kind, Pace, Pool, Progress, Recipe, Task, TrainError, Trainer, Trainers, evaluate};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, InputError, Node, Result, Source};
use hexgym_env::{Game, Seed};
use hexgym_minds::Blueprint;
use members::Members;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const MOST_SEASONS: u64 = 15;
const SHORTEST_SEASON: u64 = 500;
/// An exploiter trains after every third season but the last.
const EXPLOITER_EVERY: u64 = 3;
/// The shares of the budget that all the trials may take, and that one exploiter takes.
const TRIAL_SHARE: f64 = 0.04;
const EXPLOITER_SHARE: f64 = 0.03;
/// More episodes than this in a trial would hardly change the weights.
const LONGEST_TRIAL: u64 = 2000;
/// The name under which an exploiter's settings find the snapshot.
const SNAPSHOT: &str = "the-learner-so-far";

/// A task's league, before any training.
pub(crate) struct League(Members);

impl League {
    pub fn of(task: &Task) -> Option<Self> {
        Some(Self(Members::new(task, task.league?)))
    }

    /// `task` with the first season's opponents.
    pub fn first_season(&self, task: &Task) -> Task {
        self.0.seated_in(task)
    }

    /// `task` with the league's scripts in its place, for a trainer whose opponents must not change.
    pub fn scripts_alone(&self, task: &Task) -> Task {
        self.0.scripts_in(task)
    }

    /// Holds back the league's own episodes from the budget of `task`, and reads the trainer's `table` for the rest.
    pub fn recipe(
        self,
        trainers: &Trainers,
        kind: &Kind,
        table: &Node,
        task: &Task,
    ) -> Result<Box<dyn Recipe>> {
        let share = |share: f64| (share * task.episodes as f64) as u64;
        let seasons = (task.episodes / SHORTEST_SEASON).clamp(1, MOST_SEASONS);
        let mut plan = Plan {
            trainers: trainers.clone(),
            kind: kind.clone(),
            table: table.clone(),
            task: task.clone(),
            first_recipe: (kind.read)(table, task)?,
            first_members: self.0,
            episodes: task.episodes,
            seasons,
            trial_episodes: (share(TRIAL_SHARE) / seasons).min(LONGEST_TRIAL),
            exploiter_episodes: share(EXPLOITER_SHARE),
        };
        // Some trainers need a whole generation or two, which a small budget's exploiters would not have.
        let exploiter = plan.exploiter(plan.first_recipe.start(Seed::new(0)).mind(), Seed::new(0));
        if !exploiter.is_ok_and(|exploiter| exploiter.next_round() > 0) {
            plan.exploiter_episodes = 0;
        }
        let held_back =
            (seasons - 1) * plan.trial_episodes + (seasons - 1) / EXPLOITER_EVERY * plan.exploiter_episodes;
        plan.task.episodes -= held_back;
        plan.task.held_back += held_back;
        plan.first_recipe = (kind.read)(table, &plan.task)?;
        Ok(Box::new(SharedPlan(Arc::new(plan))))
    }
}

struct Plan {
    trainers: Trainers,
    kind: Kind,
    table: Node,
    /// The learner's task in the first season.
    task: Task,
    first_recipe: Box<dyn Recipe>,
    first_members: Members,
    /// The budget of the learner, the trials and the exploiters together.
    episodes: u64,
    seasons: u64,
    trial_episodes: u64,
    /// The budget of each exploiter, or 0 if there are none.
    exploiter_episodes: u64,
}

impl Plan {
    /// Starts a trainer of the learner's kind against `snapshot`. If it can, it begins as that mind, since in its few
    /// episodes a new mind would not even catch up.
    fn exploiter(&self, snapshot: Arc<dyn Blueprint>, seed: Seed) -> Result<Box<dyn Trainer>> {
        let Task { game, faction, minds, keep_going, .. } = &self.task;
        let enemy =
            game.spec().enemy_of(*faction).ok_or_else(|| InputError::new("the learner has no enemy"))?;
        let seating =
            self.first_members.self_play_with(&self.task, &*snapshot, |faction| faction != enemy)?;
        let mut task = Task::new(game.clone(), enemy, vec![seating], self.exploiter_episodes.max(1));
        task.keep_going = keep_going.clone();
        task.minds = minds.clone();
        task.minds.add(SNAPSHOT, "", move |_| Ok(snapshot.clone()));
        let mut text = format!("kind = '{}'\nstart = '{SNAPSHOT}'\nkeep = 'last'\n", self.kind.name());
        if task.is_battle() && self.kind.keys().iter().any(|key| key.name == "tie") {
            text += "tie = -1\n";
        }
        let own = Node::parse(Source::new("an exploiter's settings", &text, Folder::default()))?;
        let table = if self.kind.traits.is_some() { &own } else { &self.table };
        Ok(self.trainers.read(table, None, &task)?.start(seed))
    }
}

struct SharedPlan(Arc<Plan>);

impl Recipe for SharedPlan {
    fn settings(&self) -> toml::Table {
        self.0.first_recipe.settings()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        let state = State {
            season: 0,
            trained: 0,
            is_trial_due: false,
            worst_win_share: f64::NAN,
            exploiter_value: f64::NAN,
        };
        let (learner, members) = (self.0.first_recipe.start(seed), self.0.first_members.clone());
        Box::new(LeagueTrainer {
            plan: self.0.clone(),
            seed,
            state,
            members,
            learner,
            exploiter: None,
            pace: None,
        })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct State {
    /// How many seasons have ended.
    season: u64,
    /// The learner's own episodes.
    trained: u64,
    is_trial_due: bool,
    worst_win_share: f64,
    exploiter_value: f64,
}

struct LeagueTrainer {
    plan: Arc<Plan>,
    seed: Seed,
    state: State,
    members: Members,
    learner: Box<dyn Trainer>,
    /// The exploiter that is training, if one is. The learner waits meanwhile.
    exploiter: Option<Box<dyn Trainer>>,
    /// The learner's pace.
    pace: Option<Pace>,
}

type Trained<T> = std::result::Result<T, TrainError>;

impl LeagueTrainer {
    fn seed_for(&self, purpose: &str) -> Seed {
        self.seed.named("league").named(purpose).child(self.state.season)
    }

    fn has_exploiter_this_season(&self) -> bool {
        self.plan.exploiter_episodes > 0 && self.state.season.is_multiple_of(EXPLOITER_EVERY)
    }

    fn start_exploiter(&self) -> Result<Box<dyn Trainer>> {
        self.plan.exploiter(self.learner.mind(), self.seed_for("exploiter"))
    }

    /// Starts the learner again from the state that it saved, against the present members.
    fn restart_learner(&mut self, saved: &[u8]) -> Trained<()> {
        let Plan { kind, table, task, .. } = &*self.plan;
        self.learner = (kind.read)(table, &self.members.seated_in(task))?.start(self.seed);
        self.learner.load(saved)
    }

    fn train_learner(&mut self) -> Trained<Progress> {
        let (progress, Plan { task, seasons, .. }) = (self.learner.round()?, &*self.plan);
        self.state.trained += progress.episodes;
        let next = self.state.season + 1;
        if next < *seasons
            && Pace::of(self.pace, self.state.trained, task).spent >= task.episodes / seasons * next
            && self.learner.next_round() > 0
        {
            self.state.season = next;
            self.state.is_trial_due = true;
            self.members.admit_past_self(task, &*self.learner.mind(), self.seed_for("hall"))?;
            let exploiter = self.has_exploiter_this_season().then(|| self.start_exploiter()).transpose()?;
            self.exploiter = exploiter.filter(|exploiter| exploiter.next_round() > 0);
        }
        Ok(progress)
    }

    fn hold_trial(&mut self) -> Trained<Progress> {
        let (Plan { task, trial_episodes, .. }, mind) = (&*self.plan, self.learner.mind());
        let (pool, mut tallies) = (Pool::new(self.members.seatings().map(|_| 1.0)), Vec::new());
        for (seating, episodes) in self.members.seatings().zip(pool.divide(*trial_episodes)) {
            let (minds, keep_going) = (task.lineup(seating, &*mind)?, |_| (task.keep_going)());
            let tally =
                evaluate(&task.game, &minds, task.faction, self.seed_for("trial"), episodes, &keep_going);
            tallies.push(tally.ok_or_else(|| TrainError("stopped".to_owned()))?);
        }
        let share = |count: u64, tally: &Tally| count as f64 / tally.episodes() as f64;
        self.state.worst_win_share =
            tallies.iter().map(|tally| share(tally.wins, tally)).fold(f64::NAN, f64::min);
        if let Some(last) = tallies.last().filter(|_| self.has_exploiter_this_season()) {
            self.state.exploiter_value = share(last.losses, last) - share(last.wins, last);
        }
        self.state.is_trial_due = false;
        self.members.record(&tallies);
        self.restart_learner(&self.learner.save())?;
        Ok(Progress::aside(self.plan.trial_episodes))
    }
}

impl Trainer for LeagueTrainer {
    fn next_round(&self) -> u64 {
        match &self.exploiter {
            Some(exploiter) => exploiter.next_round(),
            None if self.state.is_trial_due => self.plan.trial_episodes,
            None => self.learner.next_round(),
        }
    }

    /// Steps are the learner's decisions, so exploiters and trials take none of them.
    fn set_pace(&mut self, pace: Pace) {
        let pace = pace.of_part(self.plan.task.episodes, self.plan.episodes, 0);
        self.pace = Some(pace);
        self.learner.set_pace(pace);
    }

    fn round(&mut self) -> Trained<Progress> {
        let Some(exploiter) = &mut self.exploiter else {
            return if self.state.is_trial_due { self.hold_trial() } else { self.train_learner() };
        };
        let episodes = exploiter.round()?.episodes;
        if let Some(finished) = self.exploiter.take_if(|exploiter| exploiter.next_round() == 0) {
            self.members.admit_exploiter(&self.plan.task, &*finished.mind())?;
        }
        Ok(Progress::aside(episodes))
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.learner.mind()
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let own = [
            ("worst_win_share", self.state.worst_win_share),
            ("exploiter_value", self.state.exploiter_value),
        ];
        self.learner.figures().into_iter().chain(own).collect()
    }

    fn save(&self) -> Vec<u8> {
        let exploiter = self.exploiter.as_ref().map(|exploiter| Encoded(exploiter.save()));
        encode(&(self.state, self.members.save(), Encoded(self.learner.save()), exploiter))
    }

    fn load(&mut self, saved: &[u8]) -> Trained<()> {
        let (state, members, learner, exploiter): (State, members::Saved, &[u8], Option<&[u8]>) =
            decode(saved)?;
        self.state = state;
        self.members.load(&self.plan.task, members)?;
        self.restart_learner(learner)?;
        self.exploiter = exploiter.map(|_| self.start_exploiter()).transpose()?;
        self.exploiter.iter_mut().zip(exploiter).try_for_each(|(trainer, saved)| trainer.load(saved))
    }
}
