//! What reactive and deliberative minds share: the targets that they sense, and the actions that take one step.

use super::condition::{Condition, Test};
use super::context::{ActionList, BindContext, first_legal};
use hexgym_env::input::{Node, Result, unknown};
use hexgym_env::{Action, Mask, View};

const STEPS: [&str; 6] =
    ["step_ahead", "step_ahead_left", "step_back_left", "step_back", "step_back_right", "step_ahead_right"];

/// A target whose bearing is sensed, such as `foe2`, and the condition under which the mind reacts to it.
pub(super) struct Beacon {
    name: Node,
    when: Option<Condition>,
    /// Whether the beacon is left out in a game that lacks what it uses.
    pub optional: bool,
}

pub(super) struct BoundBeacon {
    pub name: String,
    senses: [usize; 2],
    when: Option<Test>,
}

impl Beacon {
    pub fn read(table: &Node, name: &Node) -> Result<Self> {
        name.text()?;
        let when = table.get("when").map(Condition::read).transpose()?;
        Ok(Self { name: name.clone(), when, optional: table.read_or("optional", false, Node::flag)? })
    }

    pub fn bind(&self, context: &BindContext) -> Result<BoundBeacon> {
        let name = self.name.text()?;
        let known = || context.role.senses.iter().filter_map(|sense| sense.name.strip_suffix(".ahead"));
        let senses =
            bearing_senses(context, name).ok_or_else(|| self.name.blame(unknown("place", name, known())))?;
        let when = self.when.as_ref().map(|when| when.bind(context)).transpose()?;
        Ok(BoundBeacon { name: name.to_owned(), senses, when })
    }
}

pub(super) fn bearing_senses(context: &BindContext, name: &str) -> Option<[usize; 2]> {
    let [ahead, right] = ["ahead", "right"].map(|part| context.role.sense(&format!("{name}.{part}")));
    Some([ahead?, right?])
}

impl BoundBeacon {
    /// The target's bearing as `[ahead, right]`. Returns `None` if the target is absent or in the mind's own
    /// cell, or if the condition does not hold.
    pub fn bearing(&self, view: &dyn View) -> Option<[i32; 2]> {
        let bearing = self.senses.map(|sense| view.sense(sense) as i32);
        (bearing != [0; 2] && self.when.as_ref().is_none_or(|when| when.holds(view))).then_some(bearing)
    }
}

/// The actions of a steering mind, in order of priority: those under `first`, and then the six steps.
#[derive(Clone)]
pub(super) struct Legs {
    first: Vec<Action>,
    /// The six step actions, anticlockwise from straight ahead.
    pub steps: [Action; 6],
}

impl Legs {
    /// Binds the actions. Fails with an error that points into `file` if the game has no board.
    pub fn bind(file: &Node, context: &BindContext) -> Result<Self> {
        let steps: Option<Vec<Action>> = STEPS.iter().map(|name| context.role.action(name)).collect();
        let steps = steps.and_then(|steps| steps.try_into().ok());
        Ok(Self {
            steps: steps.ok_or_else(|| {
                file.get("kind").unwrap_or(file).error("this kind of mind steers a combatant on a board")
            })?,
            first: file.read_or("first", Vec::new(), |node| ActionList::read(node)?.bind(context))?,
        })
    }

    /// The first legal action under `first`, which takes priority over any step.
    pub fn first(&self, legal: Mask) -> Option<Mask> {
        first_legal(&self.first, legal)
    }
}

pub(super) const FIRST_REASON: &str = "it comes before any step";
