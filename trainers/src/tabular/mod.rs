//! Learners that keep a table.
//!
//! An algorithm is a [`Rule`]: it sees row numbers and masks, and knows nothing of games. The
//! driver plays the episodes, and the [`Learner`] between them turns senses into rows.

mod defaults;
mod deferral;
mod driver;
mod joint;
mod learner;
mod minimax_q;
mod pending;
mod phc;
mod players;
mod prefetch;
mod prior;
mod q_learning;
mod recombine;
mod rule;
mod sarsa;
pub(crate) mod state;
mod td;
mod tersq;
mod traces;
mod values;
pub(crate) mod were;

use crate::keep::Keep;
use crate::start::{OTHERWISE, Otherwise, Start};
use crate::trainer::to_table;
use crate::{Recipe, Setting, Task, Trainer};
use defaults::Defaults;
use deferral::Deferral;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Agent, Axis, Game, Role, Seed, Spec};
use hexgym_minds::table::Grid;
use learner::Learner;
use prior::Prior;
use rule::{Rule, RuleSettings};
use serde::Serialize;
use std::sync::Arc;

/// One tabular algorithm, as the registry sees it.
pub(crate) struct Algorithm {
    pub name: &'static str,
    pub about: &'static str,
    /// The algorithm's own keys, besides [`SHARED_SETTINGS`].
    settings: &'static [Setting],
    /// Whether the algorithm learns from both sides' actions, and keeps rows for both, as minimax-Q does.
    joint: bool,
    read: fn(&Node, &Role, &Defaults) -> Result<Arc<dyn RuleSettings>>,
}

impl Algorithm {
    /// The algorithm's own keys and the shared ones. An algorithm that keeps rows for both sides takes no
    /// `otherwise`.
    pub fn all_settings(&self) -> Vec<Setting> {
        [self.settings, SHARED_SETTINGS, if self.joint { &[] } else { &[OTHERWISE] }].concat()
    }
}

pub(crate) static ALGORITHMS: &[Algorithm] = &[
    q_learning::ALGORITHM,
    sarsa::ALGORITHM,
    phc::PHC,
    phc::WOLF_PHC,
    tersq::ALGORITHM,
    minimax_q::ALGORITHM,
];

const SHARED_SETTINGS: &[Setting] = &[
    ("discount", "what a reward keeps of its worth for each tick that it is away"),
    ("shaping", "the weight of the game's potential in the reward; 0 learns from results alone"),
    ("margin", "the weight of the potential that an episode ends with, so that a near loss beats a rout"),
    ("stall", "what an episode that never ends is worth"),
    ("lockstep", "how many episodes advance side by side; 1 plays them one after another"),
    ("state", "the senses that make up a row of the table, each with its bins"),
];

const MOST_LOCKSTEP: usize = 1024;

/// The settings that every tabular learner has.
#[derive(Clone, Serialize)]
struct Shared {
    discount: f64,
    shaping: f64,
    margin: f64,
    stall: f64,
    lockstep: usize,
    otherwise: Option<toml::Value>,
}

/// Everything needed to create one tabular learner.
#[derive(Clone)]
struct TableRecipe {
    shared: Shared,
    agents: Vec<Agent>,
    /// The faction whose rewards count as this learner's results.
    faction: usize,
    axes: Vec<Axis>,
    grid: Grid,
    joint: bool,
    rule: Arc<dyn RuleSettings>,
    prior: Option<Arc<Prior>>,
    deferral: Option<Arc<Deferral>>,
    /// Whether the saved mind is the average policy instead of the last one.
    average: bool,
    /// How many of a run's learners are created from this recipe. They divide the reserved capacity among them.
    copies: usize,
}

struct TabularRecipe {
    task: Task,
    /// The learner's recipe, followed by the rival's if there is one.
    recipes: Vec<TableRecipe>,
}

/// Reads the learner's table and then, if there is one, the rival's.
pub(crate) fn recipe(tables: &[(&Algorithm, &Node)], task: &Task) -> Result<Box<dyn Recipe>> {
    let mut recipes: Vec<TableRecipe> = Vec::new();
    for (&(algorithm, table), agents) in tables.iter().zip([task.learners(), task.rivals()]) {
        let lockstep = recipes.first().map(|first| first.shared.lockstep);
        recipes.push(TableRecipe::read(algorithm, table, task, agents, lockstep)?);
    }
    Ok(Box::new(TabularRecipe { task: task.clone(), recipes }))
}

impl TableRecipe {
    /// Reads one learner's settings. For a rival, `lockstep` is the first learner's, since both play the same
    /// episodes.
    fn read(
        algorithm: &Algorithm,
        table: &Node,
        task: &Task,
        agents: Vec<Agent>,
        lockstep: Option<usize>,
    ) -> Result<Self> {
        let spec = task.game.spec();
        let role = spec.role_of(*agents.first().ok_or_else(|| table.error("this learner has no seat"))?);
        if agents.iter().any(|&agent| spec.agents[agent].role != spec.agents[agents[0]].role) {
            return Err(table
                .need("kind")?
                .error("a table plays one role; evolution can train a whole faction"));
        }
        // Slots fall idle while a round waits for its last episode, so a round should have several episodes per slot.
        let usual = if algorithm.joint || !task.rivals().is_empty() {
            1
        } else {
            spec.lockstep.min(task.round_length() as usize / 8).max(1)
        };
        let start = Start::of(table, task)?;
        let otherwise = Otherwise::read(table, task, algorithm.joint.then_some("kind"))?;
        let fallback = match (&otherwise.mind, &start) {
            (Some(mind), _) => Some(mind.fallback(task)?),
            (_, Some(start)) if !algorithm.joint => Deferral::inherited(start, task)?,
            _ => None,
        };
        let deferral = fallback.map(|fallback| Deferral::new(fallback, task, &agents)).transpose();
        let deferral = deferral.map_err(|error| table.get("otherwise").unwrap_or(table).blame(error))?;
        let defaults = Defaults::new(task);
        let shaping = table.read_or("shaping", defaults.shaping, |node| node.real(0.0..=100.0))?;
        let shared = Shared {
            discount: table.read_or("discount", defaults.discount, |node| node.real(0.0..=1.0))?,
            otherwise: otherwise.setting,
            shaping,
            margin: table
                .read_or("margin", defaults.margin_share * shaping, |node| node.real(0.0..=100.0))?,
            stall: task.read_stall(table)?,
            lockstep: table
                .read_or("lockstep", lockstep.unwrap_or(usual), |node| node.whole(1..=MOST_LOCKSTEP))?,
        };
        if lockstep.is_some_and(|lockstep| lockstep != shared.lockstep) {
            return Err(table
                .need("lockstep")?
                .error("both learners play the same episodes, so their lockstep must match"));
        }
        if algorithm.joint && !spec.agents.iter().map(|seat| (seat.faction, seat.role)).eq([(0, 0), (1, 0)]) {
            return Err(table
                .need("kind")?
                .error(format!("{} needs a game of one against one", algorithm.name)));
        }
        // A starting table supplies the default senses and bins, so that its rows can be copied.
        let first_table = start.as_ref().and_then(|start| Prior::table_of(start, task));
        let inherited = first_table.as_ref().map(|table| state::refitted(table.axes(), role));
        let default = inherited.unwrap_or_else(|| match algorithm.joint {
            true => state::for_both_sides(task),
            false => state::default(task, &agents),
        });
        let axes = table.read_or("state", default, |node| state::read(node, role))?;
        let grid =
            Grid::new(role, &axes).map_err(|error| table.get("state").unwrap_or(table).blame(error))?;
        let faction = if lockstep.is_none() { task.faction } else { spec.agents[agents[0]].faction };
        let advises = first_table.is_some() || deferral.is_none();
        let prior = start
            .filter(|_| advises)
            .map(|start| Prior::new(&start, table.need("start")?, task, &axes))
            .transpose()?;
        Ok(Self {
            prior: prior.map(Arc::new),
            deferral: deferral.map(Arc::new),
            average: Keep::read(table, task)? == Keep::Average,
            shared,
            agents,
            faction,
            axes,
            grid,
            copies: 1,
            joint: algorithm.joint,
            rule: (algorithm.read)(table, role, &defaults)?,
        })
    }

    /// The number of cells in a row: one for each action, and one more if the table can defer.
    fn choices(&self, spec: &Spec) -> usize {
        spec.role_of(self.agents[0]).actions.len() + usize::from(self.deferral.is_some())
    }

    fn settings(&self) -> toml::Table {
        let mut settings = to_table(&self.shared);
        settings.extend(self.rule.settings());
        settings.insert("state".to_owned(), state::write(&self.axes).into());
        settings
    }
}

impl Recipe for TabularRecipe {
    fn settings(&self) -> toml::Table {
        self.recipes[0].settings()
    }

    fn rival_settings(&self) -> Option<toml::Table> {
        let keep = |recipe: &TableRecipe| {
            ("keep".to_owned(), if recipe.average { Keep::Average } else { Keep::Last }.name().into())
        };
        self.recipes.get(1).map(|recipe| recipe.settings().into_iter().chain([keep(recipe)]).collect())
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        driver::start(&self.task, &self.recipes, seed)
    }
}
