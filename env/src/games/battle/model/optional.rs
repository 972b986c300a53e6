//! The settings and the state of the optional rules.

use super::{FOES, Influence, InfluenceMap, Nearest};
use crate::board::Cell;
use crate::combat::fighter::NEVER;

#[derive(Debug, Default)]
pub(crate) struct Optional {
    pub home: Option<HomeGround>,
    pub chain: Option<FoodChain>,
    pub influence: Option<Influence>,
    /// Whether combatants sense the offset to their faction's post, which tells them where they are on the map.
    pub compass: bool,
    /// The actions that these rules add to the end of the combatants' action space.
    pub errands: Vec<Errand>,
    /// How many senses these rules add to the end of the combatants' senses.
    pub senses: usize,
}

/// The state of the optional rules. Each list is empty unless its rule is on.
#[derive(Clone, Debug, Default)]
pub(crate) struct OptionalState {
    /// The values of the optional senses, one row for each combatant, as of when it was last due.
    pub senses: Vec<i32>,
    pub raiders: Vec<Raider>,
    pub creatures: Vec<Creature>,
    /// One for each faction.
    pub maps: Vec<InfluenceMap>,
    /// Whether the battle ends early because one team has taken all of the other's food.
    pub called_off: bool,
}

/// A movement action that an optional rule adds. It walks one cell toward some goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Errand {
    GoToFood,
    SearchFood,
    GuardBorder,
    Defend,
    Invade,
    GoHome,
    Wander,
    GoToFront,
    GoToWeakSpot,
    GoToSafety,
}

#[derive(Debug)]
pub(crate) struct FoodChain {
    /// One species for each body.
    pub species: Vec<Species>,
    /// How many ticks each point of nourishment that a creature eats postpones its starvation.
    pub meal: u32,
    /// For each faction, the ticks after which its dead respawn, or `None` if they do not.
    pub returns: Vec<Option<u32>>,
    /// For each team, the least score that wins, or `u32::MAX`.
    pub needed: Vec<u32>,
    pub longest_sight: u32,
}

#[derive(Debug)]
pub(crate) struct Species {
    /// One bit for each body, set if this species eats it.
    pub eats: u128,
    pub nourishment: u32,
    /// The ticks in which a fully fed creature starves to death, or `None` if it never starves.
    pub starves: Option<u32>,
    /// The fertile cells that it can enter.
    pub habitat: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub(crate) struct Creature {
    /// The tick when it starves or, if it is dead, respawns.
    pub timer: u32,
    pub predators: Nearest<FOES>,
    /// The cell that it is wandering toward. Another is drawn when it arrives or can get no nearer.
    pub bound_for: Option<Cell>,
}

impl Default for Creature {
    fn default() -> Self {
        Self { timer: NEVER, predators: Nearest::NOBODY, bound_for: None }
    }
}

#[derive(Debug)]
pub(crate) struct HomeGround {
    /// For each cell, the team whose half it is in.
    pub owners: Vec<Option<u8>>,
    /// For each team, the index of the zone that is its half.
    pub halves: [usize; 2],
    /// For each team, the total score of the food in the enemy's half.
    pub at_stake: Vec<u32>,
    /// For each faction, three patrol routes: past the enemy's food, along its half's entrances, and past its own food.
    pub rounds: Vec<[Vec<Cell>; 3]>,
    /// The number of ticks for which a tagged combatant is stunned.
    pub penalty: u32,
    pub largest_faction: usize,
}

/// What one combatant remembers under the home-ground rule.
#[derive(Clone, Debug)]
pub(crate) struct Raider {
    /// The index of the food that it is heading for, until it sees that this is gone or sees nearer food.
    pub food: Option<usize>,
    /// The index of its next stop on each patrol route.
    pub stops: [usize; 3],
    /// The cells where it has seen that the food is gone, sorted, and padded with `Cell::MAX` so that inserting
    /// never allocates.
    pub emptied: Vec<Cell>,
}
