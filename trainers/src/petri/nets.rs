//! A Petri net for each group of the learner's agents. Only its arcs change.

use crate::Task;
use crate::support::inline::{source, tables_mut};
use crate::support::mind_groups::{Group, MindGroups};
use hexgym_env::input::{Folder, Node, Result};
use hexgym_env::{Bins, Game, Mask, Spec};
use hexgym_minds::{Blueprint, ByBody, PetriNet};
use std::sync::Arc;
use toml::{Table, Value};

/// The most sensors, and the most transitions, in a net that is generated for a role.
const MOST_MADE: [usize; 2] = [16, 48];

/// For each group and each transition, one bit for each place that it has an arc from.
pub(crate) type Arcs = Vec<Vec<u64>>;

pub(crate) struct Nets {
    pub mind_groups: MindGroups,
    files: Vec<Value>,
    /// The initial net of each agent that learns with each of its bodies, and the index of that net's group.
    pub bound: Vec<Option<ByBody<(usize, PetriNet)>>>,
}

impl Nets {
    /// Builds each group's initial net. A group with no starting mind gets the built-in net if that fits, and
    /// otherwise one generated for its role. Errors are reported at `place`.
    pub fn new(task: &Task, mind_groups: MindGroups, place: &Node) -> Result<Self> {
        let spec = task.game.spec();
        let built_in = task.minds.load("petri", &Folder::default(), None)?;
        let file = |group: &Group| match &group.start {
            Some(file) if group.start_kind() == Some("petri") => Ok(file.clone()),
            Some(_) => Err(place.error(format!(
                "this gives `{}` a mind that is not a Petri net",
                spec.agents[group.agents[0]].name
            ))),
            None => {
                let fitting = built_in.bind(spec, group.agents[0]).ok().and_then(|_| built_in.file());
                Ok(fitting.map_or_else(|| made_for(task, group), |file| file.inline()))
            }
        };
        let files: Vec<Value> = mind_groups.groups.iter().map(file).collect::<Result<_>>()?;
        let bind = |group: usize, spec: &Spec, agent| {
            Ok((group, PetriNet::new(&source(&files[group]), &task.minds, spec, agent)?))
        };
        let bound = mind_groups.for_each_form(spec, bind)?;
        Ok(Self { mind_groups, files, bound })
    }

    /// Each group's initial net.
    pub fn first(&self) -> impl Iterator<Item = &PetriNet> {
        self.mind_groups.groups.iter().enumerate().filter_map(|(index, group)| {
            let nets = &self.bound[group.agents[0]].as_ref()?.each;
            nets.iter().find(|(own, _)| *own == index).map(|(_, net)| net)
        })
    }

    pub fn first_arcs(&self) -> Arcs {
        self.first().map(|net| net.arcs.iter().map(|arcs| arcs.bits()).collect()).collect()
    }

    /// Whether `arcs` matches the nets' numbers of groups, transitions and places.
    pub fn fit(&self, arcs: &Arcs) -> bool {
        let fits = |(arcs, net): (&Vec<u64>, &PetriNet)| {
            arcs.len() == net.arcs.len()
                && arcs
                    .iter()
                    .all(|&bits| Mask::from_bits(bits).without(Mask::first(net.places().len())).is_empty())
        };
        arcs.len() == self.files.len() && arcs.iter().zip(self.first()).all(fits)
    }

    pub fn mind(&self, arcs: &Arcs) -> Result<Arc<dyn Blueprint>> {
        let part = |((file, net), arcs): ((&Value, &PetriNet), &Vec<u64>)| {
            let mut file = file.clone();
            for (transition, &bits) in tables_mut(&mut file["transition"]).zip(arcs) {
                let places =
                    Mask::from_bits(bits).iter().filter_map(|place| net.places().get(place).cloned());
                transition.insert("arcs".to_owned(), places.collect::<Vec<_>>().into());
            }
            file
        };
        self.mind_groups.assemble(self.files.iter().zip(self.first()).zip(arcs).map(part))
    }
}

/// Generates a net with up to two sensors for each sense of the role's default table. They split a numeric sense at its
/// middle edge, or test a category's first two values. Each action gets a transition with up to two arcs.
fn made_for(task: &Task, group: &Group) -> Value {
    let spec = task.game.spec();
    let role = spec.role_of(group.agents[0]);
    let tests = task.default_state(group.agents[0]).iter().flat_map(|axis| match &axis.bins {
        Bins::Edges(edges) => edges
            .get(edges.len() / 2)
            .into_iter()
            .flat_map(|edge| ["<", ">="].map(|sign| format!("{} {sign} {edge}", axis.sense)))
            .collect(),
        Bins::Names(names) => {
            names.iter().take(2).map(|name| format!("{} == '{name}'", axis.sense)).collect::<Vec<_>>()
        }
    });
    let table =
        |entries: [(&str, Value); 2]| Table::from_iter(entries.map(|(key, value)| (key.to_owned(), value)));
    let name = |place: usize| format!("sensor{}", place + 1);
    let places: Vec<Table> = tests
        .take(MOST_MADE[0])
        .enumerate()
        .map(|(place, when)| table([("name", name(place).into()), ("when", when.into())]))
        .collect();
    let transition = |(index, action): (usize, usize)| {
        let arcs: Vec<String> = (0..places.len())
            .cycle()
            .skip(index)
            .step_by(3)
            .take(2)
            .collect::<Mask>()
            .iter()
            .map(name)
            .collect();
        let name = Value::from(role.actions[action].as_str());
        let mut transition = table([("name", name.clone()), ("arcs", arcs.into())]);
        // Put the action under `do`, so that the net can still play a game that lacks the body with this action.
        transition.extend((spec.bodies.len() > 1).then(|| ("do".to_owned(), name)));
        transition
    };
    let offered = spec.offered(group.agents.iter().copied());
    let transitions: Vec<Table> = offered.iter().take(MOST_MADE[1]).enumerate().map(transition).collect();
    let mut file = group.heading("petri");
    file.extend(table([("place", places.into()), ("transition", transitions.into())]));
    file.into()
}
