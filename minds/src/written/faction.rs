//! A faction's mind, which assigns minds to its leader, to each body and to named combatants.

use super::part::Part;
use crate::blueprint::expect_parameters;
use crate::missing::Missing;
use crate::{AnyMind, Blueprint, MindFile, Minds, Parameter, forms};
use hexgym_env::input::{Node, Result, Source};
use hexgym_env::{Agent, Spec};
use std::ops::RangeInclusive;
use std::sync::Arc;
use toml::{Table, Value};

/// The key for each role, and the mind that plays it if the file names none.
const ROLES: [(&str, &str); 2] = [("default", "veteran"), ("leader", "captain")];

#[derive(Clone)]
struct Faction {
    usual: [Arc<dyn Blueprint>; 2],
    /// Each part with the name of its group: `bodies`, `combatants`, or an empty string for a role's mind.
    parts: Vec<(&'static str, Part)>,
    /// Whether the file is meant for games that lack some or all of the bodies and combatants that it names.
    optional: bool,
}

pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    let file = Node::parse(source.clone())?;
    file.only(&["kind", "version", "leader", "default", "bodies", "combatants", "optional"])?;
    let mut parts = Vec::new();
    for node in ROLES.iter().rev().filter_map(|(key, _)| file.get(key)) {
        parts.push(("", Part::read(node, minds)?));
    }
    for group in ["bodies", "combatants"] {
        for node in file.read_or(group, &[][..], Node::entries)? {
            parts.push((group, Part::read(node, minds)?));
        }
    }
    let [default, leader] = ROLES.map(|(_, name)| minds.load(name, file.folder(), None));
    let optional = file.read_or("optional", false, Node::flag)?;
    Ok(Arc::new(Faction { usual: [default?, leader?], parts, optional }))
}

impl Faction {
    fn group(&self, group: &'static str) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |(within, _)| *within == group).map(|(_, part)| part)
    }

    /// The bodies and combatants that the file names but the game lacks. Fails on a typo, or if no part of the
    /// file applies to the game.
    fn strangers(&self, spec: &Spec) -> Result<Missing> {
        let missing = Missing::default();
        let mut anything_shared = self.group("").next().is_some();
        for (group, Part { node, .. }) in
            self.parts.iter().filter(|(group, _)| !group.is_empty() && !self.optional)
        {
            let (what, known): (_, Vec<&str>) = match *group {
                "bodies" => ("body", spec.bodies.iter().map(|body| body.name.as_str()).collect()),
                _ => ("combatant", spec.agents.iter().map(|seat| seat.name.as_str()).collect()),
            };
            match known.contains(&node.key()) {
                true => anything_shared = true,
                false => missing.note(what, node.key(), &known, |error| node.blame(error))?,
            }
        }
        if !anything_shared {
            missing.refuse()?;
        }
        Ok(missing)
    }

    fn mind_for(&self, spec: &Spec, agent: Agent) -> Result<&dyn Blueprint> {
        self.strangers(spec)?;
        let usual = &self.usual[spec.agents[agent].role.min(1)];
        Ok(&**self.part_for(spec, agent).map_or(usual, |part| &part.mind))
    }

    fn part_for(&self, spec: &Spec, agent: Agent) -> Option<&Part> {
        let seat = &spec.agents[agent];
        let find = |group, key: &str| self.group(group).find(|part| part.node.key() == key);
        let by_body = || find("bodies", &spec.bodies[seat.body?].name);
        find("combatants", &seat.name).or_else(by_body).or_else(|| find("", ROLES[seat.role.min(1)].0))
    }
}

impl Blueprint for Faction {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        forms::bind_each(spec, agent, &|spec, agent| self.mind_for(spec, agent)?.bind(spec, agent))
    }

    fn role(&self, _spec: &Spec) -> Option<usize> {
        None
    }

    fn delegate(&self, spec: &Spec, agent: Agent) -> Result<Option<&dyn Blueprint>> {
        let minds = spec.forms(agent).into_iter().map(|(spec, agent)| self.mind_for(spec, agent));
        let minds: Vec<&dyn Blueprint> = minds.collect::<Result<_>>()?;
        Ok(minds.first().copied().filter(|&first| minds.iter().all(|&mind| std::ptr::addr_eq(mind, first))))
    }

    fn names_agents(&self) -> bool {
        self.group("combatants").next().is_some()
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let in_form =
            |(spec, agent)| self.mind_for(spec, agent).map_or(Vec::new(), |mind| mind.missing(spec, agent));
        let own = self.strangers(spec).map(Missing::names).unwrap_or_default();
        own.into_iter().chain(spec.forms(agent).into_iter().flat_map(in_form)).collect()
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let in_form = |(spec, agent)| {
            self.part_for(spec, agent).map_or(Vec::new(), |part| part.mind.doubts(spec, agent))
        };
        spec.forms(agent).into_iter().flat_map(in_form).collect()
    }

    fn speaks_for(&self, spec: &Spec, agent: Agent) -> bool {
        // If a file names bodies or combatants, it speaks only for a faction that has one of them, even if the file has
        // a `default`.
        let names_others = self.group("bodies").chain(self.group("combatants")).next().is_some();
        let is_named = |part: &Part| self.group("").all(|usual| !std::ptr::eq(usual, part));
        let parts_for =
            |agent| spec.forms(agent).into_iter().filter_map(|(spec, agent)| self.part_for(spec, agent));
        let has_named = || spec.members(spec.agents[agent].faction).flat_map(parts_for).any(is_named);
        parts_for(agent).next().is_some() && (!names_others || has_named())
    }

    fn file(&self) -> Option<MindFile> {
        let entries = |group| self.group(group).map(|part| (part.node.key().to_owned(), part.inline()));
        let mut file = Table::from_iter([("kind".to_owned(), "faction".into())]);
        file.extend(entries(""));
        file.extend(self.optional.then(|| ("optional".to_owned(), true.into())));
        for group in ["bodies", "combatants"].into_iter().filter(|group| self.group(group).next().is_some()) {
            file.insert(group.to_owned(), Value::Table(entries(group).collect()));
        }
        Some(MindFile::Toml(file.to_string()))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parts.iter().flat_map(|(_, part)| part.mind.parameters()).collect()
    }

    fn parameter_ranges(&self, spec: &Spec) -> Vec<RangeInclusive<f64>> {
        self.parts.iter().flat_map(|(_, part)| part.mind.parameter_ranges(spec)).collect()
    }

    fn with_parameters(&self, mut values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        let counts: Vec<usize> = self.parts.iter().map(|(_, part)| part.mind.parameters().len()).collect();
        expect_parameters(counts.iter().sum(), values)?;
        let mut changed = self.clone();
        for ((_, part), count) in changed.parts.iter_mut().zip(counts).filter(|(_, count)| *count > 0) {
            part.mind = part.mind.with_parameters(values.split_off(..count).expect("they were counted"))?;
            part.portable = false;
        }
        Ok(Arc::new(changed))
    }
}
