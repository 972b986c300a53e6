//! The opponents in a league, and how often the learner meets each.

use crate::support::hall::Hall;
use crate::{Player, Task, TrainError};
use hexgym_env::gym::Tally;
use hexgym_env::input::{Folder, Result, Source};
use hexgym_env::{Game, Seed};
use hexgym_minds::{Blueprint, bind_all};

/// The built-in scripts that join every league whose game they can play. The stronger ones weigh more, because the others
/// are there to cover odd situations, and have little to teach about fighting.
pub const SCRIPTS: [(&str, f64); 6] =
    [("passive", 1.0), ("hider", 1.0), ("camper", 2.0), ("random", 0.5), ("brawler", 1.0), ("veteran", 5.0)];
/// The shares of a league's episodes that go to the scripts, and to past selves and exploiters. Self-play gets the rest.
const SCRIPT_SHARE: f64 = 0.4;
const TRAINED_SHARE: f64 = 0.3;
const MOST_PAST_SELVES: usize = 8;
/// An opponent that is always beaten still weighs this much, so that the way to beat it is not forgotten.
const LEAST_WEIGHT: f64 = 0.05;

/// The learner's recent results against one opponent. Each trial halves the earlier counts.
#[derive(Clone, Copy, Default)]
struct Record {
    wins: f64,
    episodes: f64,
}

impl Record {
    /// The estimated probability of failing to win. A draw counts, or stalling against a passive foe would go unnoticed.
    fn hardness(self) -> f64 {
        (self.episodes - self.wins + 0.5) / (self.episodes + 1.0)
    }
}

#[derive(Clone)]
struct Member {
    seating: Vec<Player>,
    /// What multiplies its weight within its group.
    importance: f64,
    record: Record,
    /// The text of its mind's file. A script has none, since it is found again by name.
    text: String,
}

#[derive(Clone)]
pub(super) struct Members {
    /// The index of the task's seating that stands for the league, that seating's weight, and how many the task has.
    own_seating: usize,
    weight: f64,
    given_seatings: usize,
    scripts: Vec<Member>,
    past_selves: Hall<Member>,
    exploiters: Vec<Member>,
}

/// The text and the record of each script, past self and exploiter.
pub(super) type Saved<'a> = [Vec<(&'a str, [f64; 2])>; 3];

impl Members {
    /// The scripts alone, for a task whose seating `own_seating` stands for the league.
    pub fn new(task: &Task, own_seating: usize) -> Self {
        let script = |(name, importance): (&str, f64)| {
            let mind = task.minds.load(name, &Folder::default(), Some(&task.game)).ok()?;
            let seating = task.seating_against(&task.seatings[own_seating], &*mind).ok()?;
            Some(Member { seating, importance, record: Record::default(), text: String::new() })
        };
        Self {
            own_seating,
            weight: task.weight(own_seating),
            given_seatings: task.seatings.len(),
            scripts: SCRIPTS.into_iter().filter_map(script).collect(),
            past_selves: Hall(Vec::new()),
            exploiters: Vec::new(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &Member> {
        self.scripts.iter().chain(&self.past_selves.0).chain(&self.exploiters)
    }

    /// Each member's seating, with the newest exploiter last.
    pub fn seatings(&self) -> impl Iterator<Item = &Vec<Player>> {
        self.all().map(|member| &member.seating)
    }

    /// `task` with a seating for each member, weighted toward those that the learner fails to beat.
    pub fn seated_in(&self, task: &Task) -> Task {
        let mut seated = task.clone();
        seated.seatings.truncate(self.given_seatings);
        seated.weights = (0..self.given_seatings).map(|seating| task.weight(seating)).collect();
        seated.weights[self.own_seating] = self.weight;
        let (scripts, trained): (Vec<_>, Vec<_>) = self.all().partition(|member| member.text.is_empty());
        for (group, share) in [(scripts, SCRIPT_SHARE), (trained, TRAINED_SHARE)] {
            let weight = |member: &Member| member.importance * (LEAST_WEIGHT + member.record.hardness());
            let total: f64 = group.iter().copied().map(weight).sum();
            for member in group {
                let own = self.weight * share * weight(member) / total;
                seated.weights[self.own_seating] -= own;
                seated.weights.push(own);
                seated.seatings.push(member.seating.clone());
            }
        }
        seated
    }

    /// `task` with the scripts, weighted by their importance, in place of the league's seating.
    pub fn scripts_in(&self, task: &Task) -> Task {
        let others = (0..self.given_seatings).filter(|&seating| seating != self.own_seating);
        let others = others.map(|seating| (task.seatings[seating].clone(), task.weight(seating)));
        let total: f64 = self.scripts.iter().map(|script| script.importance).sum();
        let scripts = self
            .scripts
            .iter()
            .map(|script| (script.seating.clone(), self.weight * script.importance / total));
        let (seatings, weights) = others.chain(scripts).unzip();
        Task { seatings, weights, league: None, ..task.clone() }
    }

    /// Takes the learner's results against each of the [`seatings`](Self::seatings).
    pub fn record(&mut self, tallies: &[Tally]) {
        let members = self.scripts.iter_mut().chain(&mut self.past_selves.0).chain(&mut self.exploiters);
        for (Member { record, .. }, tally) in members.zip(tallies) {
            record.wins = record.wins / 2.0 + tally.wins as f64;
            record.episodes = record.episodes / 2.0 + tally.episodes() as f64;
        }
    }

    pub fn admit_past_self(
        &mut self,
        task: &Task,
        mind: &dyn Blueprint,
        seed: Seed,
    ) -> std::result::Result<(), TrainError> {
        let member = self.trained(task, &text_of(mind)?, false)?;
        self.past_selves.admit(member, MOST_PAST_SELVES, seed);
        Ok(())
    }

    pub fn admit_exploiter(
        &mut self,
        task: &Task,
        mind: &dyn Blueprint,
    ) -> std::result::Result<(), TrainError> {
        self.exploiters.push(self.trained(task, &text_of(mind)?, true)?);
        Ok(())
    }

    /// The self-play seating, with `mind` in place of the learner in the factions that `is_taken` picks.
    pub fn self_play_with(
        &self,
        task: &Task,
        mind: &dyn Blueprint,
        is_taken: impl Fn(usize) -> bool,
    ) -> Result<Vec<Player>> {
        let (spec, mut seating) = (task.game.spec(), task.seatings[self.own_seating].clone());
        let is_replaced =
            |&agent: &usize| seating[agent].fixed().is_none() && is_taken(spec.agents[agent].faction);
        let agents: Vec<usize> = (0..seating.len()).filter(is_replaced).collect();
        for (mind, &agent) in bind_all(mind, spec, agents.iter().copied())?.into_iter().zip(&agents) {
            seating[agent] = Player::Fixed(mind);
        }
        Ok(seating)
    }

    /// A member is always read from its text, so that it is the same before and after resuming.
    fn trained(&self, task: &Task, text: &str, is_exploiter: bool) -> Result<Member> {
        let mind = task.minds.read(&Source::new("a mind of the league", text, Folder::default()))?;
        let enemy = task.game.spec().enemy_of(task.faction);
        let is_taken = |faction| if is_exploiter { Some(faction) == enemy } else { faction != task.faction };
        let seating = self.self_play_with(task, &*mind, is_taken)?;
        // An exploiter was made to find a weakness, so it matters more than a past self that wins as often.
        let importance = if is_exploiter { 2.0 } else { 1.0 };
        Ok(Member { seating, importance, record: Record::default(), text: text.to_owned() })
    }

    pub fn save(&self) -> Saved<'_> {
        [&self.scripts, &self.past_selves.0, &self.exploiters].map(|group| {
            group
                .iter()
                .map(|Member { text, record, .. }| (text.as_str(), [record.wins, record.episodes]))
                .collect()
        })
    }

    pub fn load(&mut self, task: &Task, [scripts, past_selves, exploiters]: Saved) -> Result<()> {
        let read = |group: Vec<(&str, [f64; 2])>, is_exploiter| {
            let one = |(text, [wins, episodes]): (&str, [f64; 2])| {
                Ok(Member { record: Record { wins, episodes }, ..self.trained(task, text, is_exploiter)? })
            };
            group.into_iter().map(one).collect::<Result<Vec<_>>>()
        };
        (self.past_selves.0, self.exploiters) = (read(past_selves, false)?, read(exploiters, true)?);
        for (script, (_, [wins, episodes])) in self.scripts.iter_mut().zip(scripts) {
            script.record = Record { wins, episodes };
        }
        Ok(())
    }
}

fn text_of(mind: &dyn Blueprint) -> std::result::Result<String, TrainError> {
    let lacking =
        || TrainError("a league keeps past minds as files, and this trainer's mind has none".to_owned());
    Ok(mind.file().ok_or_else(lacking)?.text().to_owned())
}
