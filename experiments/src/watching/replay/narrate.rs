//! Events in words.

use hexgym_env::{Action, Agent, Event, Spec};
use std::cell::Cell;

pub(crate) struct Told {
    /// The agent that the event is about. `target` is the one that it acted on, if any.
    pub agent: Agent,
    pub target: Option<Agent>,
    pub text: String,
}

/// Describes an event in words. Returns `None` for one that the choices or the next board already show.
pub(crate) fn narrate(spec: &Spec, event: &Event, name: impl Fn(Agent) -> String) -> Option<Told> {
    let named = Cell::new(None);
    let (subject, name) = (&name, |other: Agent| {
        named.set(Some(other));
        name(other)
    });
    let remarks = |remarks: &[(bool, &str)]| -> String {
        remarks.iter().filter(|(made, _)| *made).map(|(_, remark)| format!(", {remark}")).collect()
    };
    let action_name = |agent: Agent, action: Action| &spec.role_of(agent).actions[action];
    let (agent, did) = match *event {
        Event::Missed { agent, target, .. } => (agent, format!("misses {}", name(target))),
        Event::Struck { agent, target, damage, critical, blocked, stunned, .. } => {
            let remarks = remarks(&[(critical, "critical"), (blocked, "blocked"), (stunned, "stunning")]);
            (agent, format!("hits {} for {damage}{remarks}", name(target)))
        }
        Event::Rested { agent, fp, .. } => (agent, format!("regains {fp} fp")),
        Event::Healed { agent, target, hp, .. } => (agent, format!("heals {} by {hp}", name(target))),
        Event::Affected { agent, target, action, ticks, .. } => {
            (agent, format!("puts {} under {} for {ticks}", name(target), action_name(agent, action)))
        }
        Event::Died { agent, .. } => (agent, "dies".to_owned()),
        Event::OutOfReach { agent, target, .. } => (agent, format!("no longer reaches {}", name(target))),
        Event::Bumped { agent, .. } => (agent, "finds its cell taken".to_owned()),
        Event::Reloaded { agent, .. } => (agent, "reloads".to_owned()),
        Event::Harmed { agent, hp, .. } => (agent, format!("loses {hp} hp to the terrain")),
        Event::Took { agent, flag, .. } => {
            (agent, if flag { "picks up a flag" } else { "takes food" }.to_owned())
        }
        Event::Dropped { agent, .. } => (agent, "drops the flag".to_owned()),
        Event::Fled { agent, .. } => (agent, "flees the board".to_owned()),
        Event::Ordered { agent, altered, ignored, .. } => (
            agent,
            format!(
                "receives an order{}",
                remarks(&[(altered, "altered on the way"), (ignored, "and it is ignored")])
            ),
        ),
        Event::Promoted { agent, .. } => (agent, "takes command".to_owned()),
        Event::Tagged { agent, target, .. } => (agent, format!("tags {}", name(target))),
        Event::Ate { agent, target, points, .. } => (agent, format!("eats {} for {points}", name(target))),
        Event::Starved { agent, .. } => (agent, "starves".to_owned()),
        Event::Returned { agent, .. } => (agent, "comes back".to_owned()),
        Event::Favoured { agent, target, percent, .. } => {
            let edge = if percent > 0 { "bonus" } else { "penalty" };
            (agent, format!("has a {edge} of {}% against {}", percent.abs(), name(target)))
        }
        Event::Charged { agent, target, percent, .. } => {
            (agent, format!("charges {} for {percent}% more damage", name(target)))
        }
        Event::Burst { agent, target, action, area, .. } => (
            agent,
            format!("aims {} at every foe within {area} of {}", action_name(agent, action), name(target)),
        ),
        Event::TooNear { agent, target, .. } => (agent, format!("finds {} too near to strike", name(target))),
        Event::Cooling { agent, action, ticks, .. } => {
            (agent, format!("cannot use {} again for {ticks}", action_name(agent, action)))
        }
        Event::Unlocked { agent, action, .. } => {
            (agent, format!("is hurt enough to use {}", action_name(agent, action)))
        }
        Event::Poisoned { agent, hp, .. } => (agent, format!("loses {hp} hp to poison")),
        Event::Regenerated { agent, hp, .. } => (agent, format!("regenerates {hp} hp")),
        Event::Cured { agent, target, .. } => (agent, format!("cures {}", name(target))),
        _ => return None,
    };
    Some(Told { agent, target: named.get(), text: format!("{} {did}", subject(agent)) })
}
