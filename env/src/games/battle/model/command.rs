//! Orders, and the state of squads and leaders.

use super::{Faction, NONE};
use crate::board::Cell;
use crate::combat::fighter::NEVER;
use crate::{Agent, Mask};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OrderKind {
    #[default]
    None,
    AttackArea,
    AttackEnemy,
    ShootEnemy,
    Defend,
    Take,
    Reach,
}

pub(crate) const ORDER_NAMES: [&str; 7] =
    ["none", "attack_area", "attack_enemy", "shoot_enemy", "defend", "take", "reach"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    pub kind: OrderKind,
    /// The destination, or the cell where the enemy was last known to be.
    pub cell: Cell,
    pub enemy: u16,
}

impl Default for Order {
    fn default() -> Self {
        Self { kind: OrderKind::None, cell: 0, enemy: NONE }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SquadState {
    /// The commander, or `None` while the squad regroups or is empty.
    pub commander: Option<Agent>,
    pub size: u32,
    /// The last order that its leader sent.
    pub sent: Order,
    /// The tick when that order reaches the commander or, if there is no commander, when regrouping ends. It is
    /// `NEVER` if nothing is pending.
    pub due: u32,
}

impl Default for SquadState {
    fn default() -> Self {
        Self { commander: None, size: 0, sent: Order::default(), due: NEVER }
    }
}

impl SquadState {
    pub fn enlist(&mut self, agent: Agent) {
        if self.size == 0 {
            (self.commander, self.due) = (Some(agent), NEVER);
        }
        self.size += 1;
    }
}

/// How many known foes a leader can name in an order. They are the ones nearest the squad's commander.
pub(crate) const TARGETS: usize = 3;
pub(crate) const SQUAD_SENSES: usize = 16;
pub(crate) const TARGET_SENSES: usize = 5;
pub(crate) const FIRST_INFLUENCE_SENSE: usize = SQUAD_SENSES + TARGETS * TARGET_SENSES;

#[derive(Clone, Debug)]
pub(crate) struct LeaderState {
    /// How many of the faction's combatants are on the board.
    pub living: u32,
    /// The tick of the leader's next decision.
    pub wakes: u32,
    pub legal: Mask,
    pub senses: [i32; FIRST_INFLUENCE_SENSE + 6],
    /// The squad that it is deciding for.
    pub squad: usize,
    /// The largest of the other squads.
    pub other: Option<usize>,
    pub targets: [u16; TARGETS],
    /// The destinations of the two orders that influence maps add: the front, and the enemy's weak spot.
    pub places: [Cell; 2],
    /// The latest sighting of each foe that a member has reported, indexed by agent.
    pub reports: Vec<Report>,
    /// The tick at which a member last reported a foe.
    pub last_report: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    /// The first tick at which the report is forgotten.
    pub expires: u32,
    pub cell: Cell,
    pub hp: u32,
}

impl LeaderState {
    pub fn new(combatants: usize) -> Self {
        let (senses, reports) = ([0; _], vec![Report::default(); combatants]);
        Self {
            living: 0,
            wakes: NEVER,
            legal: Mask::EMPTY,
            senses,
            squad: 0,
            other: None,
            targets: [NONE; TARGETS],
            places: [0; 2],
            reports,
            last_report: 0,
        }
    }

    pub fn reset(&mut self, faction: &Faction) {
        self.reports.fill(Report::default());
        self.last_report = 0;
        (self.living, self.squad) = (0, faction.squads.end - 1);
        self.wakes = if faction.has_leader { 0 } else { NEVER };
    }

    pub fn forget(&mut self, foe: Agent) {
        self.reports[foe].expires = 0;
    }
}
