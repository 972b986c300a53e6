//! The data needed to draw a duel or a battle. Other games have only their [text](crate::Game::draw).

use crate::board::Terrain;
use crate::combat::fighter::{Fighter, Phase};
use crate::{Action, Agent};
use serde::Serialize;

/// A column and a row.
pub type Place = [usize; 2];

/// Red, green and blue.
pub type Colour = [u8; 3];

/// One moment of a combat.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scene {
    /// A figure for each agent that has a body. Those agents have the lowest indices, so this is indexed by agent.
    pub figures: Vec<Figure>,
    /// The items that lie on the board.
    pub things: Vec<Thing>,
    /// On a board, each faction's score.
    pub scores: Vec<u32>,
    /// On a board, the progress of each faction's objectives in turn: the ticks or points reached, and the number
    /// needed.
    pub progress: Vec<Option<[u32; 2]>>,
}

/// One combatant.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Figure {
    /// Whether it is in play, neither dead nor fled.
    pub present: bool,
    /// On a board, where it is or last was.
    pub place: Option<Place>,
    /// Its hit points.
    pub hp: u32,
    /// Its fatigue points.
    pub fp: u32,
    /// The action that it is winding up, or guarding with.
    pub doing: Option<Action>,
    /// Whether it is stunned.
    pub stunned: bool,
    /// The tick when that action or stun ends.
    pub until: Option<u32>,
    /// Whom the action is aimed at.
    pub target: Option<Agent>,
    /// Where a move leads.
    pub heading: Option<Place>,
    /// The kind and the place of the order that it holds.
    pub order: Option<(&'static str, Place)>,
    /// Whether it commands a squad under a leader.
    pub commander: bool,
    /// Whether it carries a flag.
    pub carrying: bool,
    /// Its effects, its phase and its cooldowns, in a few words each, such as `poisoned`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Where a combatant stands, and what it has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Standing {
    pub place: Place,
    pub hp: u32,
    pub fp: u32,
}

/// A flag, or food.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Thing {
    pub place: Place,
    pub flag: bool,
}

impl Figure {
    pub(crate) fn of(fighter: &Fighter) -> Self {
        let busy = fighter.hp > 0 && fighter.phase != Phase::Free;
        let stunned = busy && fighter.phase == Phase::Stunned;
        Self {
            present: fighter.hp > 0,
            hp: fighter.hp,
            fp: fighter.fp,
            doing: (busy && !stunned).then_some(fighter.skill.into()),
            stunned,
            until: busy.then_some(fighter.until),
            ..Self::default()
        }
    }
}

/// A colour for each faction, from a palette that stays distinct under the common kinds of colour blindness. A faction
/// that is named after one of those colours gets it.
#[must_use]
pub fn faction_colours(names: &[String]) -> Vec<Colour> {
    const COLOURS: [(&str, u32); 9] = [
        ("red", 0xE8552D),
        ("blue", 0x2F8FE8),
        ("yellow", 0xF2C230),
        ("purple", 0xC77DDB),
        ("green", 0x3FD98A),
        ("white", 0xF2F2F2),
        ("pink", 0xF28DB2),
        ("orange", 0xF59B23),
        ("grey", 0x9AA0A8),
    ];
    let named = |name: &String| COLOURS.iter().find(|(colour, _)| name.eq_ignore_ascii_case(colour));
    let mut free =
        COLOURS.iter().filter(|colour| !names.iter().any(|name| named(name) == Some(colour))).cycle();
    names.iter().map(|name| rgb(named(name).or_else(|| free.next()).unwrap_or(&COLOURS[0]).1)).collect()
}

/// The colour of a terrain, chosen by its name if that is a common one, and otherwise by its properties.
#[must_use]
pub fn terrain_colour(terrain: &Terrain) -> Colour {
    rgb(match terrain.name.as_str() {
        "void" => 0x14171C,
        "swamp" => 0x4A5538,
        "tree" | "forest" => 0x1F4A2E,
        "moat" | "water" => 0x27527A,
        "earth" => 0x6E5F45,
        "vegetation" => 0x4F7A44,
        _ if terrain.hp < 0 => 0xA8481F,
        _ if terrain.hp > 0 => 0x9C9256,
        _ if terrain.opaque || terrain.enter.is_empty() => 0x4B4F58,
        _ if terrain.cover > 0 => 0x7A6446,
        _ if terrain.sight > 0 => 0x7C8A8C,
        _ if terrain.ticks > 0 => 0x565E3E,
        _ => 0x47694A,
    })
}

fn rgb(packed: u32) -> Colour {
    let [_, colour @ ..] = packed.to_be_bytes();
    colour
}
