//! What combatants are told before a battle: the parts of the scenario that no sense reports.

/// The rules and objectives of a battle, for scripted minds. It says nothing about where anything is.
#[derive(Clone, Debug)]
pub struct Briefing {
    /// One for each faction.
    pub missions: Vec<Mission>,
    /// Whether damage depends on the hp that the target has left.
    pub health_bands: bool,
    /// Whether the combatants form a food chain.
    pub food_chain: bool,
}

/// What one faction fights for.
#[derive(Clone, Debug)]
pub struct Mission {
    /// Allied factions have the same team.
    pub team: usize,
    /// The faction's objectives. The `objective` senses and `go_to_objective` follow the first.
    pub tasks: Vec<Task>,
    /// Whether the faction has an escape zone. A member that steps into that zone leaves the battle.
    pub can_escape: bool,
}

/// The kinds of objective.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// To leave no enemy on the board.
    Eliminate,
    /// To occupy a zone for some time while no enemy is in it.
    Hold {
        /// How long the zone must be held.
        ticks: u32,
        /// Each cell of the zone, as `[half cells ahead, rows to the right]` from the zone's middle cell.
        cells: Vec<[i32; 2]>,
    },
    /// To carry a flag to a zone.
    Flag,
    /// To bring a combatant to a zone.
    Escort,
    /// To still have a member on the board at a given tick.
    Survive,
    /// To reach a score.
    Score,
    /// Under the home-ground rule, in which teams take food from each other's half, to end with the higher score.
    Raid,
    /// To kill one particular enemy.
    Slay,
}
