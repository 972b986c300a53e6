//! All of a battle that changes.

use super::command::{Order, SquadState};
use super::effects::Affliction;
use super::leader::LeaderState;
use super::optional::OptionalState;
use super::perceive::Percept;
use super::team_positions::TeamPositions;
use super::visible_stats::VisibleStats;
use crate::Agent;
use crate::board::Cell;
use crate::combat::fighter::Fighter;

/// In place of a combatant's index or an item's.
pub(super) const NONE: u16 = u16::MAX;

/// A battle in progress.
#[derive(Clone, Debug, Default)]
pub struct BattleState {
    pub(super) now: u32,
    pub(super) units: Vec<Unit>,
    /// One for each combatant, and then the face of nobody.
    pub(super) visible_stats: Vec<VisibleStats>,
    /// What each combatant took in when it was last due.
    pub(super) percepts: Vec<Percept>,
    /// One for each combatant, or none if no body has effects or limited uses.
    pub(super) afflictions: Vec<Affliction>,
    /// Who stands in each cell.
    pub(super) occupants: Vec<u16>,
    pub(super) teams: Vec<Team>,
    pub(super) squads: Vec<SquadState>,
    /// One for each faction, whether it has a leader or not.
    pub(super) leaders: Vec<LeaderState>,
    pub(super) items: Vec<ItemPlace>,
    /// For each objective of each faction, since when its zone has been held.
    pub(super) held_since: Vec<Option<u32>>,
    pub(super) due: Vec<Agent>,
    /// Room to list those whose phase ends in a tick.
    pub(super) ending: Vec<u16>,
    pub(super) rewards: Vec<f32>,
    pub(super) optional: OptionalState,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub fighter: Fighter,
    pub cell: Cell,
    /// The combatant that its wind-up is aimed at, or for a move the cell.
    pub target: u32,
    /// The damage, before armour, of its last action if that was an attack.
    pub blow: u32,
    /// The cover where it stands.
    pub cover: u8,
    pub ammunition: u32,
    /// Where it last saw a foe, until it has looked there.
    pub last_seen_foe: Option<Cell>,
    pub order: Order,
    /// An order on its way from the commander, and the tick when it arrives.
    pub relayed: (Order, u32),
    /// Its place in its team's roster.
    pub slot: u16,
    pub squad: u16,
    pub carrying: u16,
    /// Its place in its faction's patrol.
    pub waypoint: u16,
    pub hp_percent: u8,
    /// Neither dead nor fled.
    pub on_board: bool,
}

/// Allied factions.
#[derive(Clone, Debug, Default)]
pub(super) struct Team {
    /// Those on the board.
    pub positions: TeamPositions,
    pub hp: u64,
    pub score: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ItemPlace {
    Lying(Cell),
    Carried(Agent),
    Eaten,
}
