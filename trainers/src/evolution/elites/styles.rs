//! The `styles` setting: the measures of how a mind plays, which are the axes of the archive.

use crate::{Key, Style, Task};
use hexgym_env::combat::SkillKind;
use hexgym_env::input::{Folder, Node, Result, Source, unknown};
use hexgym_env::{Action, Agent, Game, SenseKind, Spec, View};
use hexgym_minds::{ByBody, Gauge};
use std::borrow::Cow;
use toml::{Table, Value};

pub(in crate::evolution) const KEY: Key = Key {
    name: "styles",
    about: "the ways in which the minds should differ, which are the archive's axes",
    values: Cow::Borrowed(
        "a list of 1 to 4, each `aggression`, `range`, `guards`, `cohesion`, `cover` or `stamina`, or a table of \
         `name`, `do` or `mean`, `when` and `edges`",
    ),
    default: Cow::Borrowed(
        "the first three of those that suit the game, or else the shares of its first two actions",
    ),
};

const NAMED: [&str; 6] = ["aggression", "range", "guards", "cohesion", "cover", "stamina"];
const MOST_STYLES: usize = 4;
const MOST_CELLS: usize = 100_000;
const TENTHS: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

pub(in crate::evolution) struct Styles {
    pub axes: Vec<Style>,
    /// The setting with every default filled in.
    pub setting: Value,
    /// A gauge for each style, for each agent that is measured.
    gauges: Vec<Option<ByBody<Vec<Gauge>>>>,
}

/// The definition of one of the `NAMED` styles for `agents`, if it has a meaning for them.
fn named(name: &str, spec: &Spec, agents: &[Agent]) -> Option<Table> {
    let role = spec.role_of(agents[0]);
    let has = |kind| {
        let bodies = agents.iter().flat_map(|&agent| spec.agents[agent].bodies());
        bodies.flat_map(|&body| &spec.bodies[body].skills).any(|skill| skill.kind == kind)
    };
    let mean = |sense: &str, edges: &[f64]| role.sense(sense).map(|_| ("mean", sense.into(), edges.to_vec()));
    let (key, value, edges): (_, Value, _) = match name {
        "aggression" if has(SkillKind::Attack) => {
            let is_forward =
                |action: &&str| action.starts_with("attack_foe") || ["close_in", "charge"].contains(action);
            let on_board = role.actions.iter().map(String::as_str).filter(is_forward);
            ("do", Vec::from_iter(["attack"].into_iter().chain(on_board)).into(), TENTHS.to_vec())
        }
        "guards" if has(SkillKind::Guard) => ("do", "guard".into(), TENTHS.to_vec()),
        "range" => mean("foe.distance", &[1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0])?,
        "cohesion" => mean("allies_near", &[0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0])?,
        "cover" => role.sense("cover").map(|_| ("mean", "cover > 0".into(), TENTHS.to_vec()))?,
        "stamina" => mean("fp_percent", &TENTHS.map(|share| (100.0 * share).round()))?,
        _ => return None,
    };
    // The march to the fight says little about a style, and would drown out the rest.
    let when = role.sense("foes_near").map(|_| if name == "guards" { "foes_near > 0" } else { "foe.seen" });
    let when = when.map(|when| ("when", when.into()));
    let keys = [("name", name.into()), (key, value)].into_iter().chain(when).chain([("edges", edges.into())]);
    Some(keys.map(|(key, value)| (key.to_owned(), value)).collect())
}

fn usual(spec: &Spec, agents: &[Agent]) -> Vec<Table> {
    let suited: Vec<Table> = NAMED.iter().filter_map(|name| named(name, spec, agents)).take(3).collect();
    let share = |action: Action| {
        let action = spec.role_of(agents[0]).actions[action].as_str();
        // The name becomes part of a file's name.
        let name = action.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        toml::toml! { name = name do = action }
    };
    let offered = spec.offered(agents.iter().copied());
    if suited.is_empty() { offered.iter().take(2).map(share).collect() } else { suited }
}

/// One item of the setting, with what a named style supplies.
fn filled_in(item: &Node, spec: &Spec, agents: &[Agent]) -> Result<Table> {
    let (name, given) = match item.to_toml() {
        Value::Table(given) => {
            item.only(&["name", "do", "mean", "when", "edges"])?;
            (item.need("name")?.name()?, given)
        }
        _ => (item.text()?, Table::new()),
    };
    if given.contains_key("do") || given.contains_key("mean") {
        return Ok(given);
    }
    let mut style = named(name, spec, agents).ok_or_else(|| match NAMED.contains(&name) {
        true => item
            .error(format!("the learner has no senses or actions that `{name}` could measure in this game")),
        false if item.is_table() => {
            item.error(format!("`{name}` is not a built-in style, so it needs `do` or `mean`"))
        }
        false => item.blame(unknown("style", name, NAMED)),
    })?;
    style.extend(given);
    Ok(style)
}

fn edges(style: &Node, is_percent: bool) -> Result<Vec<f64>> {
    if style.get("do").is_some() && style.get("edges").is_none() {
        return Ok(TENTHS.to_vec());
    }
    let node = style.need("edges")?;
    let allowed = if style.get("do").is_some() { 0.0..=1.0 } else { -1e9..=1e9 };
    let edges = node.list()?.iter().map(|edge| edge.real(allowed.clone())).collect::<Result<Vec<_>>>()?;
    match edges.is_sorted_by(|a, b| a < b) {
        true if is_percent && edges.last().is_some_and(|&last| last < 1.0) => {
            Err(node.error("this sense is a percent, from 0 to 100; write 50 for 0.5"))
        }
        true if (1..100).contains(&edges.len()) => Ok(edges),
        true => Err(node.error("give from 1 to 99 edges")),
        false => Err(node.error("each bin must start above the one before")),
    }
}

fn count_cells(axes: &[Style]) -> usize {
    axes.iter().map(|axis| axis.edges.len() + 1).product()
}

impl Styles {
    pub fn cells(&self) -> usize {
        count_cells(&self.axes)
    }

    /// Reads the setting. A faction's styles are those of its combatants, and not of its leader.
    pub fn read(table: &Node, task: &Task) -> Result<Self> {
        let (spec, mut agents) = (task.game.spec(), task.learners());
        let role = agents.iter().map(|&agent| spec.agents[agent].role).min();
        agents.retain(|&agent| Some(spec.agents[agent].role) == role);
        let listed = table.get(KEY.name);
        let items = listed.map_or(&[][..], Node::one_or_many);
        let tables = match listed {
            None => usual(spec, &agents),
            Some(_) if (1..=MOST_STYLES).contains(&items.len()) => {
                items.iter().map(|item| filled_in(item, spec, &agents)).collect::<Result<_>>()?
            }
            Some(node) => return Err(node.error(format!("give from 1 to {MOST_STYLES} styles"))),
        };
        let (mut axes, mut setting, mut nodes) = (Vec::<Style>::new(), Vec::new(), Vec::new());
        for (index, mut style) in tables.into_iter().enumerate() {
            // An error should point into the user's file, so what the user gave is read from there.
            let item = items.get(index);
            let whole = Node::parse(Source::new("a style", &style.to_string(), Folder::default()))?;
            let node_with = |key: &str| item.filter(|item| item.get(key).is_some());
            let own = node_with("do").or(node_with("mean"));
            let name = whole.need("name")?.text()?.to_owned();
            let (role, mean) = (spec.role_of(agents[0]), style.get("mean").and_then(Value::as_str));
            let sense = mean.and_then(|name| role.sense(name.trim()));
            let is_percent = sense.is_some_and(|sense| role.senses[sense].kind == SenseKind::Whole(0, 100));
            let edges = edges(node_with("edges").or(own).unwrap_or(&whole), is_percent)?;
            if axes.iter().any(|axis| axis.name == name) {
                return Err(item.unwrap_or(table).error(format!("`{name}` is listed twice")));
            }
            style.insert("edges".to_owned(), edges.clone().into());
            let when = node_with("when").unwrap_or(&whole).get("when").cloned();
            nodes.push((own.cloned().unwrap_or(whole), when));
            axes.push(Style { name, edges });
            setting.push(style);
        }
        let cells = count_cells(&axes);
        if cells > MOST_CELLS {
            let cause = format!("the archive would have {cells} cells, and the limit is {MOST_CELLS}");
            return Err(listed.unwrap_or(table).error(cause));
        }
        let mut gauges = Vec::<Option<ByBody<_>>>::from_iter(spec.agents.iter().map(|_| None));
        for &agent in &agents {
            let bind =
                |spec, (table, when): &(Node, Option<Node>)| Gauge::bind(table, when.as_ref(), spec, agent);
            gauges[agent] =
                Some(ByBody::new(spec, agent, |spec| nodes.iter().map(|node| bind(spec, node)).collect())?);
        }
        for (index, item) in items.iter().enumerate() {
            let applies = |&agent: &Agent| {
                let mut forms = gauges[agent].iter().flat_map(|forms| &forms.each);
                forms.any(|gauges: &Vec<Gauge>| gauges[index].applies(spec.agents[agent].offered))
            };
            if !agents.iter().any(applies) {
                return Err(item.error("the learner can never take any of these actions"));
            }
        }
        Ok(Self { axes, setting: setting.into(), gauges })
    }

    /// Adds a decision's readings to each style's sum and count.
    pub fn measure(&self, agent: Agent, view: &dyn View, action: Action, readings: &mut [[f64; 2]]) {
        let Some(gauges) = &self.gauges[agent] else { return };
        for (gauge, [sum, count]) in gauges.each[gauges.place(view)].iter().zip(readings) {
            if let Some(reading) = gauge.read(view, action).filter(|reading| reading.is_finite()) {
                (*sum, *count) = (*sum + f64::from(reading), *count + 1.0);
            }
        }
    }
}
