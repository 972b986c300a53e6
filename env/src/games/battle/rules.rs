//! A scenario, compiled: all of a battle that never changes.

use super::body_tables::BodyTables;
use super::objective::Objective;
use super::optional::Optional;
use crate::board::paths::Paths;
use crate::board::sight::SightTable;
use crate::board::{Board, Cell};
use crate::combat::Recovery;
use crate::{Agent, Spec};
use std::ops::Range;

#[derive(Debug)]
pub(super) struct Rules {
    pub spec: Spec,
    pub board: Board,
    /// Its areas are the zones, and then all cover.
    pub paths: Paths,
    pub eyes: Vec<SightTable>,
    /// One for each of the spec's bodies.
    pub all_body_tables: Vec<BodyTables>,
    /// One for each combatant.
    pub members: Vec<Member>,
    pub factions: Vec<Faction>,
    pub squads: Vec<Squad>,
    /// For each team, the hp that it starts with. Allied factions make one team.
    pub team_hp: Vec<u64>,
    pub zones: Vec<Zone>,
    pub items: Vec<Item>,
    pub pulses: Vec<Pulse>,
    pub settings: Settings,
    /// What an observation multiplies each of a combatant's numeric senses by.
    pub scales: Vec<f32>,
    /// The bound of a foe's `ticks_left`, which slow ground could otherwise pass.
    pub longest_ticks: i32,
    /// The bound of a sensed score, which a food chain could otherwise pass.
    pub most_score: u32,
    pub optional: Option<Box<Optional>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    /// The last tick.
    pub clock: u32,
    pub clock_is_rule: bool,
    /// The first tick at which time alone decides the battle, if there is one.
    pub deadline: Option<u32>,
    pub health_bands: bool,
    /// The ticks that a leader takes to go round its squads.
    pub order_period: u32,
    /// The ticks that a squad is without a commander after one falls.
    pub regroup: u32,
}

/// A combatant as the scenario gives it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub body_tables: usize,
    pub eye: usize,
    pub faction: usize,
    pub team: usize,
    pub facing: usize,
    pub squad: usize,
    pub leadership: u32,
    pub start: Start,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    At(Cell),
    /// Drawn from the zone with this index.
    In(usize),
}

#[derive(Debug)]
pub(super) struct Faction {
    pub team: usize,
    pub facing: usize,
    /// Its combatants, in the order of the chain of command.
    pub members: Range<Agent>,
    pub squads: Range<usize>,
    pub has_leader: bool,
    /// Where its leader's orders start from.
    pub post: Cell,
    pub escape: Option<usize>,
    /// Any of them wins. Minds are steered toward the first.
    pub objectives: Vec<Objective>,
    /// Where its members look for foes, in turn.
    pub patrol: Vec<Cell>,
}

#[derive(Debug)]
pub(super) struct Squad {
    pub faction: usize,
}

#[derive(Debug)]
pub(super) struct Zone {
    pub name: String,
    /// In rising order.
    pub cells: Vec<Cell>,
    /// For each facing, the cell that stands for the zone in senses and orders.
    pub middle: [Cell; 6],
}

#[derive(Debug)]
pub(super) struct Item {
    pub name: String,
    pub at: Cell,
    /// What taking it scores, if it is food. Otherwise it is a flag.
    pub score: Option<u32>,
}

/// Something that happens at every multiple of some ticks.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pulse {
    /// For the wearers of one kit, or else for all.
    Recovery(Option<usize>, Recovery),
    /// The hp that the terrain with this index gives or takes.
    Terrain { index: u8, hp: i32, every: u32 },
}

impl Pulse {
    #[inline]
    pub fn every(&self) -> u32 {
        match *self {
            Self::Recovery(_, Recovery { every, .. }) | Self::Terrain { every, .. } => every,
        }
    }
}

impl Zone {
    #[inline]
    pub fn holds(&self, cell: Cell) -> bool {
        self.cells.binary_search(&cell).is_ok()
    }
}

impl Rules {
    /// The faction that `agent` leads, if it is a leader.
    #[inline]
    pub fn led_by(&self, agent: Agent) -> Option<usize> {
        (agent >= self.members.len()).then(|| self.spec.agents[agent].faction)
    }

    #[inline]
    pub fn body_tables(&self, agent: Agent) -> &BodyTables {
        &self.all_body_tables[self.members[agent].body_tables]
    }

    #[inline]
    pub fn eye(&self, agent: Agent) -> &SightTable {
        &self.eyes[self.members[agent].eye]
    }
}
