//! The mission of the veteran's faction, reduced to what affects where to go and when to wait.

use super::moment::place;
use hexgym_env::Role;
use hexgym_env::board::Hex;
use hexgym_env::games::{Briefing, Task};

/// How the veteran treats the place that `go_to_objective` leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// The veteran has foes to find, and the place is only where to look for them.
    Hunt,
    /// The veteran's side wins if nothing happens, so the veteran stays there.
    Stay,
    /// The place is the veteran's post, but staying there would let the enemy complete its own objective.
    Sally,
    /// The veteran's side must hold the place uncontested for this many ticks.
    Hold(f32),
    /// A flag or an escorted combatant must be brought there, and the veteran could block it by standing there.
    Deliver,
    /// There is food to collect, so the veteran gains nothing by standing still.
    Forage,
}

pub(super) struct Mission {
    pub aim: Aim,
    /// The cells of the zone to hold, relative to the sensed objective.
    zone: Vec<Hex>,
    /// The ticks for which an enemy must hold a zone to win, if any enemy has that task.
    pub enemy_hold: Option<f32>,
    /// The greatest distance on the map, in steps.
    pub span: f32,
    /// Whether the faction has an escape zone. Exploring could then take the veteran out of the battle by accident.
    pub can_escape: bool,
    /// Whether `go_to_objective` leads to an enemy that the faction must slay, while that one is in sight.
    pub slays: bool,
}

impl Mission {
    pub fn new(role: &Role, briefing: &Briefing, faction: usize) -> Option<Self> {
        let mission = &briefing.missions[faction];
        let enemies = briefing.missions.iter().filter(|other| other.team != mission.team);
        let enemy_tasks = enemies.flat_map(|other| &other.tasks);
        let mut zone = Vec::new();
        let aim = match mission.tasks.first()? {
            Task::Eliminate | Task::Slay => Aim::Hunt,
            Task::Hold { ticks, cells } => {
                zone = cells.iter().copied().map(place).collect();
                Aim::Hold(*ticks as f32)
            }
            Task::Flag | Task::Escort => Aim::Deliver,
            Task::Score => Aim::Forage,
            // In a food chain the veteran does not sally, because the enemy scores by killing it.
            Task::Survive
                if !briefing.food_chain
                    && enemy_tasks.clone().any(|task| !matches!(task, Task::Eliminate | Task::Slay)) =>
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
            slays: mission.tasks[0] == Task::Slay,
        })
    }

    /// Whether `place` is in the zone to hold. Both `place` and `objective` are relative to the veteran.
    pub fn in_zone(&self, place: Hex, objective: Hex) -> bool {
        self.zone.contains(&(place - objective))
    }

    /// Whether the veteran's side wins if nothing happens, so that the veteran has no reason to lose patience.
    pub fn gains_by_waiting(&self) -> bool {
        self.aim == Aim::Stay
    }

    pub fn zone_size(&self) -> f32 {
        self.zone.len() as f32
    }
}
