//! What a game offers: its factions, agents, senses and actions, all by name.

use crate::board::KnownMap;
use crate::briefing::Briefing;
use crate::combat::Body;
use crate::forms::Part;
use crate::indices::index_in;
use crate::{Action, Agent, Mask};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The fixed description of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// The game's name, such as `duel:soldier,brute`.
    pub name: String,
    /// The version of the rules. It rises whenever the same seed and actions stop giving the same episode.
    pub version: u32,
    /// The names of the sides, in the order in which commands assign minds to them.
    pub factions: Vec<String>,
    /// The kinds of agent. Minds and learners play the first unless told otherwise.
    pub roles: Vec<Role>,
    /// Every agent, indexed by [`Agent`].
    pub agents: Vec<Seat>,
    /// In a combat, the bodies that take part, in the order of the `body` sense's names.
    pub bodies: Vec<Body>,
    /// The discount for each tick that trainers use by default.
    pub discount: f64,
    /// The return that trainers assign by default to an episode that never ends. In a combat it is −1, as for a loss.
    pub stall: f64,
    /// The most episodes that tabular trainers advance side by side by default.
    pub lockstep: usize,
    /// The tick by which every episode is over, if there is one.
    pub last_tick: Option<u32>,
    /// The map that combatants know. Only battles with a compass have one.
    #[doc(hidden)]
    pub known_map: Option<Arc<KnownMap>>,
    /// What combatants are told before a battle. Other games have none.
    #[doc(hidden)]
    pub briefing: Option<Arc<Briefing>>,
    /// For each body, what [`with_body`](Self::with_body) returns. It is empty unless some seat's body is drawn.
    pub(crate) embodied: Arc<[Spec]>,
    /// In a mixture of games, each of those games.
    #[doc(hidden)]
    pub parts: Arc<[Part]>,
}

impl Spec {
    /// A game with one role and one agent for each faction.
    #[must_use]
    pub fn new(name: &str, version: u32, factions: &[&str], role: Role) -> Self {
        let offered = Mask::first(role.actions.len());
        Self {
            name: name.to_owned(),
            version,
            factions: factions.iter().map(|&name| name.to_owned()).collect(),
            agents: (0..factions.len()).map(|side| Seat::new(factions[side], side, 0, offered)).collect(),
            roles: vec![role],
            bodies: Vec::new(),
            discount: 1.0,
            stall: 0.0,
            lockstep: 1,
            last_tick: None,
            known_map: None,
            briefing: None,
            embodied: Arc::default(),
            parts: Arc::default(),
        }
    }

    /// The role that `agent` plays.
    #[inline]
    #[must_use]
    pub fn role_of(&self, agent: Agent) -> &Role {
        &self.roles[self.agents[agent].role]
    }

    /// What people call an agent. Where its name was made from that of a body with a label, the label takes that
    /// place, so `red-cavalry-2` becomes `red Heavy Cavalry 2`. Any other agent goes by its name.
    #[must_use]
    pub fn shown_name(&self, agent: Agent) -> String {
        let Seat { name, faction, body, .. } = &self.agents[agent];
        let labelled = || {
            let (body, faction) = (&self.bodies[(*body)?], &self.factions[*faction]);
            let label = body.label.as_ref()?;
            match name.strip_prefix(&format!("{faction}-{}-", body.name)) {
                Some(number) => Some(format!("{faction} {label} {number}")),
                None => (*name == body.name).then(|| label.clone()),
            }
        };
        labelled().unwrap_or_else(|| name.clone())
    }

    /// The actions that are [offered](Seat::offered) to at least one of `agents`.
    pub fn offered(&self, agents: impl IntoIterator<Item = Agent>) -> Mask {
        agents.into_iter().fold(Mask::EMPTY, |mask, agent| mask | self.agents[agent].offered)
    }

    /// The first faction that is not allied with `faction`, if there is one.
    #[doc(hidden)]
    #[must_use]
    pub fn enemy_of(&self, faction: usize) -> Option<usize> {
        let team = |faction: usize| {
            self.briefing.as_ref().map_or(faction, |briefing| briefing.missions[faction].team)
        };
        (0..self.factions.len()).find(|&other| team(other) != team(faction))
    }

    /// The agents of one faction.
    pub fn members(&self, faction: usize) -> impl Iterator<Item = Agent> {
        (0..self.agents.len()).filter(move |&agent| self.agents[agent].faction == faction)
    }
}

/// One agent's place in a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seat {
    /// The agent's name, which is unique in the game.
    pub name: String,
    /// Index into [`Spec::factions`].
    pub faction: usize,
    /// Index into [`Spec::roles`].
    pub role: usize,
    /// The role's actions that can ever be legal for this agent.
    pub offered: Mask,
    /// Index into [`Spec::bodies`], if the agent has a body and it is the same in every episode.
    pub body: Option<usize>,
    /// If the agent's body is drawn for each episode, the bodies that it is drawn from, as rising indices into
    /// [`Spec::bodies`]. The sense `body` tells which one it has.
    pub drawn: Vec<usize>,
}

impl Seat {
    /// An agent with no body.
    #[must_use]
    pub fn new(name: &str, faction: usize, role: usize, offered: Mask) -> Self {
        Self { name: name.to_owned(), faction, role, offered, body: None, drawn: Vec::new() }
    }

    /// Every body that the agent can have, as indices into [`Spec::bodies`].
    #[must_use]
    pub fn bodies(&self) -> &[usize] {
        if self.drawn.is_empty() { self.body.as_slice() } else { &self.drawn }
    }

    /// This seat with one of `bodies` in each episode. They must be distinct and rising.
    pub(crate) fn with_bodies(self, bodies: Vec<usize>) -> Self {
        match bodies[..] {
            [] | [_] => Self { body: bodies.first().copied(), ..self },
            _ => Self { drawn: bodies, ..self },
        }
    }
}

/// The senses and actions of one kind of agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Role {
    /// The role's name, such as `combatant`.
    pub name: String,
    /// The features that the agent observes.
    pub senses: Vec<Sense>,
    /// The actions' names, indexed by [`Action`]. There are at most [`Mask::CAPACITY`].
    pub actions: Vec<String>,
    /// The senses and bins that form a tabular learner's state, unless the experiment gives its own.
    pub table: Vec<Axis>,
    /// The name of the mind that plays this role when the mind given to a faction is made for another role.
    pub default_mind: String,
    /// The action that waits for one tick, if the role has one. [`Game::step`](crate::Game::step) accepts it from any
    /// agent that is due, even if it is not among `actions`.
    pub pause: Option<Action>,
}

impl Role {
    /// A role whose default tabular state uses every sense, with the bins of `Sense::exact`.
    #[must_use]
    pub fn new(name: &str, senses: Vec<Sense>, actions: Vec<String>) -> Self {
        let table = senses.iter().map(Sense::exact).collect();
        Self { name: name.to_owned(), senses, actions, table, default_mind: "random".to_owned(), pause: None }
    }

    /// The index of the sense with this name.
    #[must_use]
    pub fn sense(&self, name: &str) -> Option<usize> {
        self.senses.iter().position(|sense| sense.name == name)
    }

    /// The action with this name.
    #[must_use]
    pub fn action(&self, name: &str) -> Option<Action> {
        self.actions.iter().position(|action| action == name)
    }

    /// The length of an observation: one value for each number or flag, one for each name of a category.
    #[must_use]
    pub fn observation_size(&self) -> usize {
        self.senses.iter().map(Sense::width).sum()
    }

    /// Recovers each sense's value from an observation: the inverse of `observe`.
    #[must_use]
    pub fn senses_in(&self, mut observation: &[f32]) -> Vec<f32> {
        let value = |sense: &Sense| {
            let own = observation.split_off(..sense.width()).unwrap_or(&[0.0]);
            let (least, most) = sense.bounds();
            let value = match sense.kind {
                SenseKind::Category(_) => own.iter().position(|&hot| hot > 0.5).unwrap_or(0) as f32,
                SenseKind::Real(..) => own[0] / sense.scale(),
                SenseKind::Flag | SenseKind::Whole(..) => (own[0] / sense.scale()).round(),
            };
            // Adding zero turns −0 into 0.
            value.max(least).min(most) + 0.0
        };
        self.senses.iter().map(value).collect()
    }

    /// Writes an observation from each sense's value: numbers are scaled to lie within ±1, and a
    /// category is one-hot.
    #[inline]
    pub fn observe(&self, mut value_of: impl FnMut(usize) -> f32, observation: &mut [f32]) {
        let mut start = 0;
        for (index, sense) in self.senses.iter().enumerate() {
            let value = value_of(index);
            if let SenseKind::Category(names) = &sense.kind {
                for (name, slot) in observation[start..start + names.len()].iter_mut().enumerate() {
                    *slot = f32::from(name as f32 == value);
                }
            } else {
                observation[start] = value * sense.scale();
            }
            start += sense.width();
        }
    }
}

/// One named feature of an agent's observation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sense {
    /// The sense's name, such as `foe.hp`.
    pub name: String,
    /// One line for `hexgym describe`.
    pub about: String,
    /// The values that it takes.
    pub kind: SenseKind,
}

/// The values that a sense takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SenseKind {
    /// 0 or 1.
    Flag,
    /// A whole number from the first bound to the second.
    Whole(i32, i32),
    /// Any number from the first bound to the second.
    Real(f32, f32),
    /// The index of one of these names.
    Category(Vec<String>),
}

impl Sense {
    /// Describes a sense.
    #[must_use]
    pub fn new(name: &str, kind: SenseKind, about: &str) -> Self {
        Self { name: name.to_owned(), about: about.to_owned(), kind }
    }

    /// The least and the greatest value.
    #[inline]
    #[must_use]
    pub fn bounds(&self) -> (f32, f32) {
        match &self.kind {
            SenseKind::Flag => (0.0, 1.0),
            SenseKind::Whole(least, most) => (*least as f32, *most as f32),
            SenseKind::Real(least, most) => (*least, *most),
            SenseKind::Category(names) => (0.0, names.len() as f32 - 1.0),
        }
    }

    /// An axis with one bin for each value, or with ten equal bins for a real number.
    #[must_use]
    pub fn exact(&self) -> Axis {
        self.even(if matches!(self.kind, SenseKind::Real(..)) { 10 } else { usize::MAX })
    }

    /// An axis with at most `count` bins of equal width. A category always has one bin for each name.
    #[must_use]
    pub fn even(&self, count: usize) -> Axis {
        let (least, most) = self.bounds();
        let bins = match &self.kind {
            SenseKind::Category(names) => Bins::Names(names.clone()),
            SenseKind::Real(..) => Bins::Edges(
                (1..count).map(|bin| least + (most - least) * bin as f32 / count as f32).collect(),
            ),
            SenseKind::Flag | SenseKind::Whole(..) => {
                let values = (most - least) as usize + 1;
                let count = count.min(values);
                Bins::Edges((1..count).map(|bin| least + (values * bin).div_ceil(count) as f32).collect())
            }
        };
        Axis { sense: self.name.clone(), bins }
    }

    /// Makes room for the values of `other`, which is the same sense in another game or on another map.
    pub(crate) fn widen(&mut self, other: &Self) {
        match (&mut self.kind, &other.kind) {
            (SenseKind::Category(own), SenseKind::Category(names)) => {
                names.iter().for_each(|name| _ = index_in(own, name.clone()));
            }
            (SenseKind::Whole(least, most), SenseKind::Whole(low, high)) => {
                (*least, *most) = (*low.min(least), *high.max(most));
            }
            (own, kind) if own == kind => {}
            _ => {
                let [(least, most), (low, high)] = [self.bounds(), other.bounds()];
                self.kind = SenseKind::Real(least.min(low), most.max(high));
            }
        }
    }

    #[inline]
    fn width(&self) -> usize {
        if let SenseKind::Category(names) = &self.kind { names.len() } else { 1 }
    }

    /// What an observation multiplies the value by.
    #[inline]
    #[must_use]
    pub fn scale(&self) -> f32 {
        let (least, most) = self.bounds();
        1.0 / least.abs().max(most.abs()).max(f32::MIN_POSITIVE)
    }
}

/// One dimension of a tabular learner's state: a sense, and how its values are grouped into bins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The sense's name.
    pub sense: String,
    /// Its bins.
    #[serde(flatten)]
    pub bins: Bins,
}

impl Axis {
    /// An axis where a new bin starts at each of `edges`, which rise.
    #[must_use]
    pub fn edges(sense: &str, edges: impl IntoIterator<Item = f32>) -> Self {
        Self { sense: sense.to_owned(), bins: Bins::Edges(edges.into_iter().collect()) }
    }
}

/// How a table groups a sense's values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bins {
    /// A new bin starts at each of these rising values.
    Edges(Vec<f32>),
    /// One bin for each of these names of a category.
    Names(Vec<String>),
}

impl Bins {
    /// How many bins there are.
    #[must_use]
    pub fn count(&self) -> usize {
        match self {
            Self::Edges(edges) => edges.len() + 1,
            Self::Names(names) => names.len(),
        }
    }
}
