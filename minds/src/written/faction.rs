//! A faction's mind: a mind for its leader, for each body and for named combatants.

use crate::{AnyMind, Blueprint, Minds};
use hexgym_env::input::{Node, Result, Source, unknown};
use hexgym_env::{Agent, Spec};
use std::sync::Arc;

type Assignment = (Node, Arc<dyn Blueprint>);

struct Faction {
    leader: Arc<dyn Blueprint>,
    default: Arc<dyn Blueprint>,
    bodies: Vec<Assignment>,
    combatants: Vec<Assignment>,
}

pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    let file = Node::parse(source.clone())?;
    file.only(&["kind", "version", "leader", "default", "bodies", "combatants"])?;
    // Without this kind, a file that names itself is an error, not a loop.
    let minds = minds.refusing_file_kind("faction", "a faction's file cannot be part of another");
    let load = |node: &Node| minds.load(node.text()?, node.folder(), None).map_err(|error| node.blame(error));
    let or_built_in = |key, name| file.get(key).map_or_else(|| minds.load(name, file.folder(), None), load);
    let assignments = |key| {
        file.read_or(key, &[][..], Node::entries)?
            .iter()
            .map(|node| Ok((node.clone(), load(node)?)))
            .collect::<Result<_>>()
    };
    Ok(Arc::new(Faction {
        leader: or_built_in("leader", "captain")?,
        default: or_built_in("default", "veteran")?,
        bodies: assignments("bodies")?,
        combatants: assignments("combatants")?,
    }))
}

impl Blueprint for Faction {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        self.delegate(spec, agent)?.unwrap_or(&*self.default).bind(spec, agent)
    }

    fn role(&self, _spec: &Spec) -> Option<usize> {
        None
    }

    fn delegate(&self, spec: &Spec, agent: Agent) -> Result<Option<&dyn Blueprint>> {
        let check = |what, assignments: &[Assignment], names: &mut dyn Iterator<Item = &String>| {
            let names: Vec<&String> = if assignments.is_empty() { Vec::new() } else { names.collect() };
            let stray = assignments.iter().find(|(node, _)| names.iter().all(|name| *name != node.key()));
            stray.map_or(Ok(()), |(node, _)| Err(node.blame(unknown(what, node.key(), &names))))
        };
        check("body", &self.bodies, &mut spec.bodies.iter().map(|body| &body.name))?;
        check("combatant", &self.combatants, &mut spec.agents.iter().map(|seat| &seat.name))?;

        let seat = &spec.agents[agent];
        let named = self.combatants.iter().find(|(node, _)| node.key() == seat.name);
        let by_body = || {
            self.bodies
                .iter()
                .find(|(node, _)| seat.body.is_some_and(|body| spec.bodies[body].name == node.key()))
        };
        let by_role = if seat.role == 0 { &self.default } else { &self.leader };
        Ok(Some(&**named.or_else(by_body).map_or(by_role, |(_, mind)| mind)))
    }
}
