//! The `[trainer.state]` table: which senses make up a row, and their bins.

use crate::{Key, Task};
use hexgym_env::input::{Node, Result, unknown};
use hexgym_env::{Agent, Axis, Bins, Game, Role, SenseKind, Spec};
use hexgym_minds::table::Grid;
use std::borrow::Cow;

pub(crate) const KEY: Key = Key {
    name: "state",
    about: "the senses that make up a row of the table, each with its bins",
    values: Cow::Borrowed("a table that gives each sense a number of bins, a list of edges, or `exact`"),
    default: Cow::Borrowed("the game's own, which `hexgym describe GAME` shows and evolution coarsens"),
};

const MOST_BINS: usize = 100_000;

/// The default state of the agents' role. If one table plays several bodies, the `body` sense is added.
pub(crate) fn default(task: &Task, agents: &[Agent]) -> Vec<Axis> {
    default_in(task.game.spec(), task, agents)
}

/// Like [`default`], for agents that have the bodies that `spec` gives them.
pub(crate) fn default_in(spec: &Spec, task: &Task, agents: &[Agent]) -> Vec<Axis> {
    let (role, mut axes) = (spec.role_of(agents[0]), task.default_state(agents[0]).to_vec());
    let mut seats = agents.iter().map(|&agent| &spec.agents[agent]);
    let mixed = seats.any(|seat| seat.awaits_body() || seat.body != spec.agents[agents[0]].body);
    if let Some(body) = role.sense("body").filter(|_| mixed && axes.iter().all(|axis| axis.sense != "body")) {
        axes.push(role.senses[body].exact());
    }
    axes
}

/// The default state for minimax-Q. An opponent can exploit states that a table cannot tell apart, so the senses are
/// left unbinned if the table's size limit allows.
pub(super) fn for_both_sides(task: &Task) -> Vec<Axis> {
    let (role, binned) = (&task.game.spec().roles[0], default(task, &[0, 1]));
    let exact: Vec<Axis> =
        binned.iter().filter_map(|axis| Some(role.senses[role.sense(&axis.sense)?].exact())).collect();
    if Grid::new(role, &exact).is_ok() { exact } else { binned }
}

/// Returns `axes`, with the bins of each categorical sense replaced by the names that it has in `role`.
pub(super) fn refitted(axes: &[Axis], role: &Role) -> Vec<Axis> {
    let refit = |axis: &Axis| match (&axis.bins, role.sense(&axis.sense)) {
        (Bins::Names(_), Some(sense)) => role.senses[sense].exact(),
        _ => axis.clone(),
    };
    axes.iter().map(refit).collect()
}

pub(crate) fn read(table: &Node, role: &Role) -> Result<Vec<Axis>> {
    let mut axes = Vec::new();
    read_into(&mut axes, table, "", role)?;
    Ok(axes)
}

/// Appends the axes of `table`. TOML parses an unquoted `foe.hp = 5` as nested tables, so this recurses, and joins
/// the keys into a sense's name.
fn read_into(axes: &mut Vec<Axis>, table: &Node, prefix: &str, role: &Role) -> Result<()> {
    for entry in table.entries()? {
        let name = format!("{prefix}{}", entry.key());
        if entry.is_table() {
            read_into(axes, entry, &format!("{name}."), role)?;
        } else if axes.iter().any(|axis| axis.sense == name) {
            return Err(entry.error(format!("`{name}` is in the state twice")));
        } else {
            axes.push(read_axis(entry, &name, role)?);
        }
    }
    Ok(())
}

fn read_axis(entry: &Node, name: &str, role: &Role) -> Result<Axis> {
    let names = || role.senses.iter().map(|sense| &sense.name);
    let sense = &role.senses[role.sense(name).ok_or_else(|| entry.blame(unknown("sense", name, names())))?];
    if entry.text().is_ok() {
        return entry.one_of("way to bin", &["exact"]).map(|_| sense.exact());
    }
    if matches!(sense.kind, SenseKind::Category(_)) {
        return Err(
            entry.error(format!("`{name}` is a category, with one bin for each name: write \"exact\""))
        );
    }
    let Ok(edges) = entry.list() else { return Ok(sense.even(entry.whole(1..=MOST_BINS)?)) };
    let edges = edges.iter().map(|edge| Ok(edge.real(-1e9..=1e9)? as f32)).collect::<Result<Vec<_>>>()?;
    if !edges.is_sorted_by(|a, b| a < b) {
        return Err(entry.error("each bin must start above the one before"));
    }
    Ok(Axis::edges(name, edges))
}

pub(super) fn write(axes: &[Axis]) -> toml::Table {
    let number = |&edge: &f32| if edge.fract() == 0.0 { toml::Value::from(edge as i64) } else { edge.into() };
    let bins = |axis: &Axis| match &axis.bins {
        Bins::Edges(edges) => toml::Value::Array(edges.iter().map(number).collect()),
        Bins::Names(_) => "exact".into(),
    };
    axes.iter().map(|axis| (axis.sense.clone(), bins(axis))).collect()
}
