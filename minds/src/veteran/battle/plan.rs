//! What the veteran's faction fights for, as far as it changes where to go and when to wait.

use super::moment::place;
use hexgym_env::Role;
use hexgym_env::board::Hex;
use hexgym_env::games::{Briefing, Task};

/// How the veteran treats the place that `go_to_objective` leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// It has foes to find, and the place is only where to look.
    Hunt,
    /// Time is on its side, so it stays there.
    Stay,
    /// The place is its post, but the enemy has an objective that staying there would concede.
    Sally,
    /// It must stand there alone for so many ticks.
    Hold(f32),
    /// Something or someone must be brought there, and standing there may be in the way.
    Deliver,
    /// There is food to collect, and none where it already stands.
    Forage,
}

pub(super) struct Plan {
    pub aim: Aim,
    /// The cells of the zone that it holds, from the sensed objective.
    zone: Vec<Hex>,
    /// The ticks in which an enemy wins by holding a zone, if any does.
    pub enemy_hold: Option<f32>,
    /// The greatest distance on the map, in steps.
    pub span: f32,
    /// Walking at random could take it into its escape zone, and out of the battle.
    pub can_escape: bool,
}

impl Plan {
    pub fn new(role: &Role, briefing: &Briefing, faction: usize) -> Option<Self> {
        let mission = &briefing.missions[faction];
        let enemies = briefing.missions.iter().filter(|other| other.team != mission.team);
        let enemy_tasks = enemies.flat_map(|other| &other.tasks);
        let mut zone = Vec::new();
        let aim = match mission.tasks.first()? {
            Task::Eliminate => Aim::Hunt,
            Task::Hold { ticks, cells } => {
                zone = cells.iter().copied().map(place).collect();
                Aim::Hold(*ticks as f32)
            }
            Task::Flag | Task::Escort => Aim::Deliver,
            Task::Score => Aim::Forage,
            // In a food chain the enemy scores by meeting it.
            Task::Survive
                if !briefing.food_chain && enemy_tasks.clone().any(|task| *task != Task::Eliminate) =>
            {
                Aim::Sally
            }
            Task::Survive | Task::Raid => Aim::Stay,
        };
        let hold = |task: &Task| if let Task::Hold { ticks, .. } = task { Some(*ticks) } else { None };
        Some(Self {
            aim,
            zone,
            enemy_hold: enemy_tasks.filter_map(hold).min().map(|ticks| ticks as f32),
            span: role.senses[role.sense("objective.distance")?].bounds().1.max(1.0),
            can_escape: mission.can_escape,
        })
    }

    /// Whether `place` is in the zone that it holds. Both it and `objective` are as the veteran sees them.
    pub fn in_zone(&self, place: Hex, objective: Hex) -> bool {
        self.zone.contains(&(place - objective))
    }

    /// Whether a stall wins, so that it has no reason to lose patience.
    pub fn gains_by_waiting(&self) -> bool {
        self.aim == Aim::Stay
    }

    pub fn zone_size(&self) -> f32 {
        self.zone.len() as f32
    }
}
