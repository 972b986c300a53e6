//! The part of a battle that changes during an episode.

use super::{LeaderState, OptionalState, Order, Percept, SquadState, TeamPositions, VisibleStats};
use crate::Agent;
use crate::board::Cell;
use crate::combat::condition::Condition;
use crate::combat::fighter::Fighter;
use fearless_simd::Level;

/// Stands for "no combatant" or "no item" where an index is stored.
pub(crate) const NONE: u16 = u16::MAX;

/// The SIMD width of a scan over cells. `BattleState::occupants` is padded with this many empty cells, so that a
/// vector load can start at any cell.
pub(crate) const CELLS_AT_ONCE: usize = 16;

/// A battle in progress.
#[derive(Clone, Debug, Default)]
pub struct BattleState {
    /// The SIMD instruction set that the rules run on, or `None` for the baseline.
    pub(crate) level: Option<Level>,
    /// The index of this episode's variant of the scenario.
    pub(crate) variant: usize,
    pub(crate) now: u32,
    pub(crate) units: Vec<Unit>,
    /// One entry for each combatant, and then an all-zero entry that empty foe and ally slots point to.
    pub(crate) visible_stats: Vec<VisibleStats>,
    /// What each combatant perceived when it was last due to act.
    pub(crate) percepts: Vec<Percept>,
    /// One entry for each combatant. The list is empty if no body uses any of the optional mechanics.
    pub(crate) conditions: Vec<Condition>,
    /// The index of the combatant in each cell, or `NONE`.
    pub(crate) occupants: Vec<u16>,
    pub(crate) teams: Vec<Team>,
    pub(crate) squads: Vec<SquadState>,
    /// One for each faction, whether it has a leader or not.
    pub(crate) leaders: Vec<LeaderState>,
    pub(crate) items: Vec<ItemPlace>,
    /// For each objective of each faction, the tick since which its zone has been held. Only `Hold` objectives use
    /// it.
    pub(crate) held_since: Vec<Option<u32>>,
    /// The team that alone stands in the control zone, and the tick up to which it has been given its points.
    pub(crate) controller: Option<(usize, u32)>,
    /// The agents that must act now.
    pub(crate) due: Vec<Agent>,
    /// A scratch buffer for the combatants whose phase ends in the current tick.
    pub(crate) ending: Vec<u16>,
    /// Each faction's final reward. The list is empty until the episode is over.
    pub(crate) rewards: Vec<f32>,
    pub(crate) optional: OptionalState,
}

/// The changing state of one combatant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    pub fighter: Fighter,
    pub cell: Cell,
    /// The index of the combatant that its current action is aimed at or, for a move, the destination cell.
    pub target: u32,
    /// The damage, before armour, of its last declared action, or 0 if that was not an attack.
    pub blow: u32,
    /// The cover where it stands.
    pub cover: u8,
    pub ammunition: u32,
    /// The cell where it last saw a foe. This is cleared once it has searched there or can get no nearer.
    pub last_seen_foe: Option<Cell>,
    pub order: Order,
    /// An order on its way from the commander, and the tick when it arrives.
    pub relayed: (Order, u32),
    /// Its index in its team's `TeamPositions`.
    pub slot: u16,
    pub squad: u16,
    /// The index of the flag that it carries, or `NONE`.
    pub carrying: u16,
    /// The index of its next stop in its faction's patrol route.
    pub waypoint: u16,
    pub hp_percent: u8,
    /// Whether it is still in the battle, neither dead nor fled.
    pub on_board: bool,
}

impl Unit {
    /// Whether the last action of a free combatant was a move that arrived.
    #[inline]
    pub fn has_moved(&self) -> bool {
        usize::from(self.fighter.skill) < super::WAIT && self.cell == self.target
    }
}

/// The state that a group of allied factions shares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Team {
    /// The positions of the members that are still on the board.
    pub positions: TeamPositions,
    /// The total hp of those members.
    pub hp: u64,
    /// How many members it started with.
    pub mustered: u32,
    pub score: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemPlace {
    Lying(Cell),
    Carried(Agent),
    Eaten,
}
