//! Dynamic scripting (Spronck, Ponsen, Sprinkhuizen-Kuyper and Postma, 2006): each encounter is
//! played by scripts drawn from weighted rules, and the rules that fired gain or lose by the result.

mod encounters;
mod fitness;
mod rulebase;
mod weights;

use crate::support::inline::{source, tables_mut};
use crate::support::keep::TrainerTraits;
use crate::support::mind_groups::MindGroups;
use crate::support::settings::{FLAG, OneOf, settings, to_table};
use crate::support::start::{self, MIND, OTHERWISE, Otherwise, Start};
use crate::{Kind, Recipe, Task, Trainer};
use fitness::Fitness;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Game, Seed};
use hexgym_minds::{Blueprint, ByBody, DynamicScript};
use serde::Serialize;
use std::sync::Arc;
use toml::Value;
use weights::{Learning, Weights, scales};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Opponents {
    EachEpisode,
    EachAgent,
    /// A new opponent is drawn only after the learner wins.
    WhenBeaten,
}

/// Which rules an encounter's fitness is credited to.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Credit {
    /// As in the paper. This also rewards a rule that can fire only once the fight is going well, whatever it does.
    Fired,
    /// Scripts are drawn at random, so this measures what each rule causes, though more slowly.
    Drawn,
}

settings! {
    struct Settings(table, task: &Task, otherwise: &Otherwise) {
        /// a rulebase, or a faction's mind made of them; without it, each body gets a default one
        rulebase: Option<String> = None => "none", in MIND;
        otherwise: Option<Value> = otherwise.setting.clone(), as [OTHERWISE];
        // Difficulty scaling is designed for the paper's fitness.
        /// what an encounter is judged by: its `result`, or as in the paper each member's `survival` too
        fitness: Fitness = if scales(table) { Fitness::Survival } else { Fitness::Result }
            => "result, or survival with `scaling`", in OneOf("fitness", &[Fitness::Result, Fitness::Survival]);
        /// which rules gain or lose by an encounter: those that `fired`, or all that were `drawn`
        credit: Credit = if task.league.is_some() { Credit::Drawn } else { Credit::Fired }
            => "fired, or drawn in a league", in OneOf("credit", &[Credit::Fired, Credit::Drawn]);
        #[serde(flatten)]
        learning: Learning = Learning::read(table, task.episodes)?, as Learning::keys();
        /// when to draw from a list of opponents: `each-episode`, `each-agent` or `when-beaten`
        opponents: Opponents = Opponents::EachEpisode,
            in OneOf("time to draw", &[Opponents::EachEpisode, Opponents::EachAgent, Opponents::WhenBeaten]);
        /// whether the trained mind draws its scripts, or always takes its heaviest rules
        draw: bool = scales(table) => "true only with `scaling`", in FLAG;
    }
}

/// For each agent that learns, its group and its script with each of its bodies.
type Scripts = Vec<Option<ByBody<(usize, DynamicScript)>>>;

struct ScriptingRecipe {
    settings: Settings,
    task: Task,
    mind_groups: MindGroups,
    /// For each group, its rulebase's file.
    files: Vec<Value>,
    scripts: Scripts,
    first_weights: Vec<Weights>,
}

pub(crate) fn kind() -> Kind {
    let about = "weights for rules that scripts are drawn from; it adapts in tens of episodes";
    let traits = TrainerTraits { evens_match: scales, bars_otherwise, ..TrainerTraits::PLAIN };
    Kind::new("dynamic-scripting", about, Settings::keys(), Some(traits), |table, task| {
        Ok(Box::new(Arc::new(ScriptingRecipe::read(table, task)?)))
    })
}

/// A fallback mind that always plays its best would undo difficulty scaling.
fn bars_otherwise(table: &Node) -> Option<&str> {
    table.get("rulebase").map(Node::key).or(scales(table).then_some("scaling"))
}

impl ScriptingRecipe {
    fn read(table: &Node, task: &Task) -> Result<Self> {
        let (spec, named) = (task.game.spec(), start::under(table, "rulebase")?);
        let otherwise = Otherwise::read(table, task, bars_otherwise(table))?;
        let settings @ Settings { learning, .. } = Settings::read(table, task, &otherwise)?;
        let (mind_groups, place) = (
            MindGroups::new(task, otherwise.mind.or(Start::named(named, task)?), true)?,
            named.unwrap_or(table),
        );
        let (mut files, mut first_weights) = (Vec::new(), Vec::new());
        for group in &mind_groups.groups {
            let (spec, seat) = (group.spec(spec), &spec.agents[group.agents[0]]);
            let file = match &group.start {
                Some(file) if group.start_kind() == Some("rulebase") => file.clone(),
                Some(_) if settings.rulebase.is_some() => {
                    return Err(
                        place.error(format!("this gives `{}` a mind that is not a rulebase", seat.name))
                    );
                }
                _ => rulebase::default(spec, group).ok_or_else(|| {
                    place.error(format!(
                        "only combatants have a default rulebase; name one for `{}` with `rulebase`",
                        seat.name
                    ))
                })?,
            };
            let script = DynamicScript::new(
                &source(&file),
                &task.minds,
                spec.in_first_body(group.agents[0]),
                group.agents[0],
            )?;
            let bounds = learning.min_weight..=learning.max_weight;
            if let Some(weight) = script.weights().iter().find(|weight| !bounds.contains(weight)) {
                let key = if *weight < learning.min_weight { "min_weight" } else { "max_weight" };
                let message =
                    format!("a rule starts with a weight of {weight}, and `{key}` does not allow that");
                return Err(table.get(key).unwrap_or(place).error(message));
            }
            first_weights.push(Weights::new(script.weights(), &learning));
            files.push(file);
        }
        let scripts = mind_groups.for_each_form(spec, |group, spec, agent| {
            Ok((group, DynamicScript::new(&source(&files[group]), &task.minds, spec, agent)?))
        })?;
        let recipe = Self { settings, task: task.clone(), mind_groups, files, scripts, first_weights };
        recipe.mind(&recipe.first_weights).map_err(|error| place.blame(error))?;
        Ok(recipe)
    }

    /// Builds the mind whose rulebases have these weights.
    fn mind(&self, weights: &[Weights]) -> Result<Arc<dyn Blueprint>> {
        let part = |(file, weights): (&Value, &Weights)| {
            let mut file = file.as_table().cloned().unwrap_or_default();
            file.insert("draw".to_owned(), self.settings.draw.into());
            match weights.culled_above(&self.settings.learning) {
                Some(ceiling) => file.insert("ceiling".to_owned(), ceiling.into()),
                None => file.remove("ceiling"),
            };
            for (rule, &weight) in tables_mut(&mut file["rule"]).zip(&weights.weights) {
                rule.insert("weight".to_owned(), weight.into());
            }
            file.into()
        };
        self.mind_groups.assemble(self.files.iter().zip(weights).map(part))
    }
}

impl Recipe for Arc<ScriptingRecipe> {
    fn settings(&self) -> toml::Table {
        to_table(&self.settings)
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        encounters::start(self, seed)
    }
}
