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
    /// Whether it has an escape zone, which takes whoever steps into it out of the battle.
    pub can_escape: bool,
}

/// The kinds of objective.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// To leave no enemy on the board.
    Eliminate,
    /// To stand alone in a zone.
    Hold {
        /// How long the zone must be held.
        ticks: u32,
        /// Each cell of the zone, as half cells ahead and rows to the right of the sensed objective.
        cells: Vec<[i32; 2]>,
    },
    /// To carry a flag to a zone.
    Flag,
    /// To bring a combatant to a zone.
    Escort,
    /// To have a member left at some tick.
    Survive,
    /// To reach a score.
    Score,
    /// On home ground, to end with the higher score.
    Raid,
}
