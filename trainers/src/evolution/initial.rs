//! New networks and tables, for a search that starts from nothing.

use super::settings::{Generations, Layers};
use super::{Reader, battle};
use crate::support::inline::source;
use crate::support::mind_groups::{Group, MindGroups};
use crate::tabular::state;
use crate::{Key, Task};
use hexgym_env::input::{Node, Result, unknown};
use hexgym_env::{Axis, Bins, Game, Role, Seed};
use hexgym_minds::table::{Grid, Table};
use hexgym_minds::{Blueprint, Fallback, Network, Overriding};
use ndarray::Array2;
use std::borrow::Cow;
use std::sync::Arc;

/// Two limits on a table's cells. The default state is coarsened to fit the first, and no table may exceed the second.
const CELLS: [usize; 2] = [2000, 200_000];

pub(super) const SENSES: Key = Key {
    name: "senses",
    about: "the senses that rules, a tree or a new network may read",
    values: Cow::Borrowed("a list of senses, which is empty for a blind mind"),
    default: Cow::Borrowed("all for rules and a tree; for a network, those of the game's default table"),
};

/// Reads the `senses` setting. Each group gets the listed senses that its role has, or `default` if it has none of
/// them. An empty list makes a blind mind.
pub(super) fn senses(
    reader: &mut Reader,
    mind_groups: &MindGroups,
    default: fn(&Task, &Group) -> Vec<usize>,
) -> Result<Vec<Vec<usize>>> {
    let roles = || mind_groups.groups.iter().map(|group| reader.task.game.spec().role_of(group.agents[0]));
    let listed = reader.table.get(SENSES.name);
    let mut names = Vec::new();
    for node in listed.map_or(&[][..], Node::one_or_many) {
        let name = node.text()?;
        if roles().all(|role| role.sense(name).is_none()) {
            return Err(node.blame(unknown(
                "sense",
                name,
                roles().flat_map(|role| &role.senses).map(|sense| &sense.name),
            )));
        } else if names.contains(&name) {
            return Err(node.error(format!("`{name}` is listed twice")));
        }
        names.push(name);
    }
    let of_group = |(role, group): (&Role, &Group)| {
        let own: Vec<usize> = names.iter().filter_map(|name| role.sense(name)).collect();
        if own.is_empty() && (listed.is_none() || !names.is_empty()) {
            default(reader.task, group)
        } else {
            own
        }
    };
    let senses = roles().zip(&mind_groups.groups).map(of_group).collect();
    reader.record_given(SENSES.name);
    Ok(senses)
}

/// The default inputs of a new network: the senses of the role's default table, or only the coarse senses if the
/// network overrides another mind in a battle.
fn chief_senses(task: &Task, group: &Group) -> Vec<usize> {
    let (role, state) = (task.game.spec().role_of(group.agents[0]), task.default_state(group.agents[0]));
    if let Some(coarse) = battle::coarse_senses(role).filter(|_| group.start.is_some()) {
        return coarse;
    }
    let senses: Vec<usize> = state.iter().filter_map(|axis| role.sense(&axis.sense)).collect();
    if senses.is_empty() { (0..role.senses.len()).collect() } else { senses }
}

/// How far below 0 an overriding network's output for `action` starts. The first generation's random weights move an
/// output by about 1, so most candidates override only a few choices.
fn reluctance(action: &str) -> f32 {
    if battle::is_fine_grained(action) { 3.0 } else { 0.8 }
}

pub(super) fn networks(
    reader: &mut Reader,
    mind_groups: &MindGroups,
    schedule: Generations,
) -> Result<Arc<dyn Blueprint>> {
    let senses = senses(reader, mind_groups, chief_senses)?;
    let hidden = reader.record(Layers::read(reader.table)?).hidden;
    // A wide network takes hundreds of megabytes, so check its hidden layers' size before building it.
    reader.check_genes(hidden.windows(2).map(|pair| pair[0] * pair[1]).sum(), schedule)?;
    let network = |(group, senses): (&Group, &Vec<usize>)| {
        let network =
            Network::new(group.spec(reader.task.game.spec()), &group.agents, senses, &hidden, Seed::new(0));
        let network = network.map_err(|error| reader.at("hidden").blame(error))?;
        let Some(otherwise) = &group.start else { return Ok(Arc::new(network) as _) };
        let otherwise = Fallback::new(source(otherwise).text(), &reader.task.minds)?;
        Ok(Arc::new(Overriding::new(network, reluctance, otherwise)) as _)
    };
    together(mind_groups, mind_groups.groups.iter().zip(&senses).map(network).collect::<Result<_>>()?)
}

pub(super) fn tables(reader: &mut Reader, mind_groups: &MindGroups) -> Result<Arc<dyn Blueprint>> {
    let (spec, given) = (reader.task.game.spec(), reader.table.get("state"));
    let table = |group: &Group| {
        let (spec, role) = (group.spec(spec), spec.role_of(group.agents[0]));
        let axes = match given {
            Some(node) if role.name == spec.role_of(mind_groups.groups[0].agents[0]).name => {
                state::read(node, role)?
            }
            _ => coarse(state::default_in(spec, reader.task, &group.agents), role.actions.len()),
        };
        let states = Grid::new(role, &axes).map_err(|error| reader.at("state").blame(error))?.states();
        let cells = states * role.actions.len();
        if cells > CELLS[1] {
            return Err(reader.at("state").error(format!(
                "the table would have {cells} cells, and evolution's limit is {}",
                CELLS[1]
            )));
        }
        let keys: Vec<u32> = (0..states as u32).collect();
        Ok(Arc::new(Table::new(
            spec,
            &group.agents,
            &axes,
            &keys,
            Array2::zeros((states, role.actions.len())).view(),
        )) as _)
    };
    let tables = mind_groups.groups.iter().map(table).collect::<Result<_>>()?;
    reader.record_given(state::KEY.name);
    together(mind_groups, tables)
}

/// Merges pairs of bins on the finest axis until the table is small, because fitness says little about any one cell.
fn coarse(mut axes: Vec<Axis>, actions: usize) -> Vec<Axis> {
    while axes.iter().fold(actions, |cells, axis| cells.saturating_mul(axis.bins.count())) > CELLS[0] {
        let numeric = axes
            .iter_mut()
            .rev()
            .filter_map(|axis| if let Bins::Edges(edges) = &mut axis.bins { Some(edges) } else { None });
        let Some(edges) = numeric.filter(|edges| !edges.is_empty()).max_by_key(|edges| edges.len()) else {
            break;
        };
        *edges = edges.iter().copied().skip(1).step_by(2).collect();
    }
    axes
}

fn together(mind_groups: &MindGroups, mut parts: Vec<Arc<dyn Blueprint>>) -> Result<Arc<dyn Blueprint>> {
    match parts.len() {
        1 => Ok(parts.remove(0)),
        _ => mind_groups.assemble(parts.iter().flat_map(|part| part.file()).map(|file| file.inline())),
    }
}
