//! A compiled scenario: the part of a battle that never changes during an episode.

use super::{BodyTables, Optional, Probe, Unit};
use crate::board::paths::Paths;
use crate::board::sight::SightTable;
use crate::board::{Board, Cell};
use crate::combat::Recovery;
use crate::combat::mechanics::Mechanics;
use crate::{Agent, Spec};
use std::ops::Range;
use std::sync::Arc;

pub(crate) const MOST_FACTIONS: usize = 26;

/// One variant of a scenario: a map and the armies on it. Variants share whatever they have in common.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub spec: Arc<Spec>,
    pub board: Board,
    /// The shortest paths. Goal area `i` is zone `i`, and the area after the last zone is every cell that gives
    /// cover.
    pub paths: Arc<Paths>,
    /// One for each combatant.
    pub members: Vec<Member>,
    pub factions: Arc<[Faction]>,
    pub squads: Arc<[Squad]>,
    /// For each team, the hp that it starts with. Allied factions make one team.
    pub team_hp: Vec<u64>,
    pub zones: Arc<[Zone]>,
    pub items: Arc<[Item]>,
    pub pulses: Arc<[Pulse]>,
    pub settings: Settings,
    /// The factor that normalises each of a combatant's numeric senses in an observation.
    pub scales: Arc<[f32]>,
    pub asked: AskedSenses,
    pub mechanics: Mechanics,
    /// How to compute each sense that the mechanics and the objective `slay` add.
    pub probes: Arc<[Probe]>,
    /// Whether the scenario has other maps, whose tables compete for the processor's caches.
    pub has_other_maps: bool,
    /// If the terrain is sensed, a table for each way of travel and facing, with an entry for each cell.
    pub surroundings: Arc<[Box<[Surroundings]>]>,
    /// The upper bound of the sense `foe.ticks_left`. Values are clamped to it, since slow terrain could exceed it.
    pub longest_ticks: i32,
    /// The upper bound of the score senses. Values are clamped to it, since scores in a food chain are unbounded.
    pub most_score: u32,
    pub optional: Option<Arc<Optional>>,
}

/// The values of the terrain senses in one cell.
pub(crate) type Surroundings = [i8; 48];

/// The groups of senses that the scenario's `senses` key asks for. They come after all other senses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AskedSenses {
    pub terrain: bool,
    pub objective: bool,
    pub bodies: bool,
    /// Whether `slay` is among the values of `objective.kind`. It is only where a faction has that objective, so that
    /// other scenarios keep the size of their observations.
    pub names_slay: bool,
    /// The index of the first of these senses.
    pub first: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The time limit, which is the last tick of an episode.
    pub clock: u32,
    /// Whether the higher score wins when the clock runs out. Otherwise the episode is truncated there.
    pub clock_is_rule: bool,
    /// The first tick at which time alone decides the battle, if there is one.
    pub deadline: Option<u32>,
    /// Whether nothing but the clock and the loss of a whole team can end the battle.
    pub only_elimination: bool,
    /// The index of the zone in which a team scores a point for each tick that it alone stands there.
    pub control: Option<usize>,
    /// Whether damage depends on the hp that the target has left.
    pub health_bands: bool,
    /// The ticks between a leader's decisions about the same squad. It decides for its squads in turn.
    pub order_period: u32,
    /// The number of ticks for which a squad has no commander after its commander dies or flees.
    pub regroup: u32,
}

/// The fixed facts about one combatant. Its changing state is a `Unit`.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// False if this variant's army is too small to include it. It is then off the board from the start.
    pub takes_part: bool,
    /// Its index in `Rules::surroundings`.
    pub outlook: u8,
    /// An index into the spec's bodies, and that body's tables.
    pub body: usize,
    pub tables: Arc<BodyTables>,
    /// The lines of sight for its sight radius and facing.
    pub eye: Arc<SightTable>,
    pub faction: usize,
    pub team: usize,
    pub facing: usize,
    pub squad: usize,
    pub leadership: u32,
    pub start: Start,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    At(Cell),
    /// A random free cell of the zone with this index.
    In(usize),
}

#[derive(Debug)]
pub(crate) struct Faction {
    pub team: usize,
    pub facing: usize,
    /// Its combatants, in the order of the chain of command.
    pub members: Range<Agent>,
    pub squads: Range<usize>,
    pub has_leader: bool,
    /// The cell that its leader's orders are sent from.
    pub post: Cell,
    /// The index of the zone through which its members can flee the battle.
    pub escape: Option<usize>,
    /// Meeting any one of these wins. The `objective` senses and the `go_to_objective` action follow the first.
    pub objectives: Vec<Objective>,
    /// The cells that its members visit in turn when they search for foes.
    pub patrol: Vec<Cell>,
}

/// One way for a faction to win. Zones and items are given by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    Eliminate,
    Hold {
        zone: usize,
        ticks: u32,
    },
    Flag {
        item: usize,
        zone: usize,
    },
    Escort {
        agent: Agent,
        zone: usize,
    },
    Slay {
        agent: Agent,
    },
    Survive {
        ticks: u32,
    },
    Score {
        points: u32,
    },
    /// Under the home-ground rule, to end with the higher score.
    Raid {
        home: usize,
    },
}

impl Faction {
    /// The enemies that its objectives name to be slain.
    pub fn quarries(&self) -> impl Iterator<Item = Agent> {
        self.objectives.iter().filter_map(|objective| {
            if let Objective::Slay { agent } = *objective { Some(agent) } else { None }
        })
    }
}

#[derive(Debug)]
pub(crate) struct Squad {
    pub faction: usize,
}

#[derive(Debug)]
pub(crate) struct Zone {
    pub name: String,
    /// The cells, sorted for binary search.
    pub cells: Vec<Cell>,
    /// For each facing, the cell that stands for the zone in senses and orders.
    pub middle: [Cell; 6],
}

#[derive(Debug)]
pub(crate) struct Item {
    pub name: String,
    pub at: Cell,
    /// The points for taking the item if it is food, or `None` if it is a flag.
    pub score: Option<u32>,
    /// The extra ticks that each move takes whoever carries it.
    pub ticks: u32,
}

/// A periodic change to hp or fp, applied at every tick that is a multiple of its period.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pulse {
    /// Passive recovery for the combatants whose body has this index, or for everyone if it is `None`.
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
        // Scanning a few cells is quicker than a search, each of whose loads waits for the one before.
        if self.cells.len() <= 32 {
            self.cells.iter().fold(false, |found, &own| found | (own == cell))
        } else {
            self.cells.binary_search(&cell).is_ok()
        }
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
        &self.members[agent].tables
    }

    /// The extra ticks that a combatant's next move takes, for the terrain that it leaves and any flag that it carries.
    #[inline(always)]
    pub fn slowness(&self, unit: &Unit) -> u32 {
        self.board.ground(unit.cell).ticks
            + self.items.get(usize::from(unit.carrying)).map_or(0, |flag| flag.ticks)
    }

    #[inline]
    pub fn eye(&self, agent: Agent) -> &SightTable {
        &self.members[agent].eye
    }
}
