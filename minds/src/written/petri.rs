//! Petri nets (after Santos and Roque, 2010): sensors and memories are places, and actions are transitions.

use super::condition::{Condition, Test};
use super::context::{ActionList, BindContext, first_legal};
use super::stateless::Otherwise;
use super::{Design, Written, items};
use crate::{AnyMind, Minds};
use hexgym_env::input::{Node, Result, Source};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use std::sync::Arc;

/// A marking is stored as the bits of one 64-bit word.
const MOST_PLACES: usize = 64;
/// The prefix that turns a transition's name into the name of its memory place, which gets a token when it fires.
const MEMORY: &str = "did_";

pub(crate) struct Petri {
    /// The names of the sensor places, followed by the name of each transition's memory place.
    places: Vec<String>,
    sensors: Vec<Condition>,
    /// Each transition's actions, and whether its name was taken as the action because it has no `do`.
    transitions: Vec<(ActionList, bool)>,
    /// For each transition, the places that it has arcs from.
    arcs: Vec<Mask>,
}

impl Design for Petri {
    const KEYS: &[&str] = &["place", "transition", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        let (sensors, transitions, mut places) =
            (items(file, "place")?, items(file, "transition")?, Vec::new());
        sensors.iter().try_for_each(|table| table.only(&["name", "when"]))?;
        transitions.iter().try_for_each(|table| table.only(&["name", "do", "arcs"]))?;
        if transitions.is_empty() {
            return Err(file.error("a net needs at least one `transition`"));
        }
        for (table, prefix) in
            sensors.iter().map(|table| (table, "")).chain(transitions.iter().map(|table| (table, MEMORY)))
        {
            let (key, count) = (table.need("name")?, sensors.len() + transitions.len());
            let name = format!("{prefix}{}", key.name()?);
            if places.contains(&name) {
                return Err(key.error(format!("two places would be named `{name}`")));
            } else if places.len() == MOST_PLACES {
                return Err(table.error(format!(
                    "the net has {count} places and transitions, and the limit is {MOST_PLACES}"
                )));
            }
            places.push(name);
        }
        let arcs = |table: &Node| {
            table.get("arcs").map_or(&[][..], Node::one_or_many).iter().try_fold(Mask::EMPTY, |arcs, arc| {
                match arc.one_of("place", &places)? {
                    place if arcs.contains(place) => {
                        Err(arc.error(format!("two arcs run from `{}`", places[place])))
                    }
                    place => Ok(arcs.with(place, true)),
                }
            })
        };
        Ok(Self {
            sensors: sensors
                .iter()
                .map(|table| Condition::read(table.need("when")?))
                .collect::<Result<_>>()?,
            transitions: transitions
                .iter()
                .map(|table| {
                    Ok((
                        ActionList::read(table.get("do").unwrap_or(table.need("name")?))?,
                        table.get("do").is_none(),
                    ))
                })
                .collect::<Result<_>>()?,
            arcs: transitions.iter().map(arcs).collect::<Result<_>>()?,
            places,
        })
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        self.net(context).map(AnyMind::new)
    }
}

impl Petri {
    fn net(&self, context: &BindContext) -> Result<PetriNet> {
        // If a transition has no `do` and its name is not an action, the author probably forgot the `do`. That
        // is an error, not just an action that this game lacks.
        let bind = |(actions, by_name): &(ActionList, bool)| match by_name {
            true => context.missing.forbidding(|| actions.bind(context)),
            false => actions.bind(context),
        };
        let parts = Parts {
            places: self.places.clone(),
            sensors: self.sensors.iter().map(|sensor| sensor.bind(context)).collect::<Result<_>>()?,
            transitions: self.transitions.iter().map(bind).collect::<Result<_>>()?,
        };
        Ok(PetriNet {
            parts: Arc::new(parts),
            arcs: self.arcs.clone(),
            crossed: vec![vec![0; self.places.len()]; self.arcs.len()],
            memory: Mask::EMPTY,
            last: None,
            otherwise: Otherwise(context.otherwise.clone()),
        })
    }
}

struct Parts {
    places: Vec<String>,
    sensors: Vec<Test>,
    transitions: Vec<Vec<Action>>,
}

/// A Petri net bound to one agent. It counts the tokens that cross each arc, which the trainer uses to guide
/// its rewriting of the arcs.
#[derive(Clone)]
pub struct PetriNet {
    parts: Arc<Parts>,
    /// For each transition, the places that it has arcs from.
    pub arcs: Vec<Mask>,
    /// For each transition and each place, the tokens that have crossed in this episode.
    pub crossed: Vec<Vec<u32>>,
    /// The memory places that hold a token. A token stays until a transition takes it.
    memory: Mask,
    /// The transition that fired last, and the tokens that it took.
    last: Option<(usize, Mask)>,
    otherwise: Otherwise,
}

impl PetriNet {
    /// Reads a net's file, and binds it to `agent`.
    pub fn new(source: &Source, minds: &Minds, spec: &Spec, agent: Agent) -> Result<Self> {
        let petri = Written::<Petri>::read(source, minds)?;
        petri.design.net(&petri.context(spec, agent)?)
    }

    /// The name of each place.
    #[must_use]
    pub fn places(&self) -> &[String] {
        &self.parts.places
    }
}

impl Mind for PetriNet {
    /// Fires one of the transitions that have a legal action. It prefers one whose input places all hold a token, and
    /// otherwise one with the most input tokens. Ties are broken at random.
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let (Parts { sensors, transitions, .. }, legal) = (&*self.parts, view.legal());
        let marking =
            (0..sensors.len()).filter(|&place| sensors[place].holds(view)).collect::<Mask>() | self.memory;
        let claim = |transition: usize| {
            first_legal(&transitions[transition], legal)?;
            let marked = self.arcs[transition] & marking;
            Some(if marked == self.arcs[transition] { usize::MAX } else { marked.len() })
        };
        let Some(best) = (0..transitions.len()).filter_map(claim).max() else {
            self.last = None;
            return self.otherwise.act(view, rng);
        };
        let fired = (0..transitions.len())
            .filter(|&transition| claim(transition) == Some(best))
            .collect::<Mask>()
            .pick(rng);
        let taken = self.arcs[fired] & marking;
        taken.iter().for_each(|place| self.crossed[fired][place] += 1);
        (self.memory, self.last) =
            (self.memory.without(taken).with(sensors.len() + fired, true), Some((fired, taken)));
        first_legal(&transitions[fired], legal).unwrap_or(legal).pick(rng)
    }

    fn reset(&mut self) {
        self.crossed.iter_mut().for_each(|counts| counts.fill(0));
        (self.memory, self.last) = (Mask::EMPTY, None);
        self.otherwise.reset();
    }

    fn fell_back(&self, _view: &dyn View) -> bool {
        self.last.is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        let Some((fired, taken)) = self.last else { return self.otherwise.reason(view) };
        let Parts { places, sensors, .. } = &*self.parts;
        let tokens: Vec<&str> = taken.iter().map(|place| places[place].as_str()).collect();
        let (name, arcs) = (&places[sensors.len() + fired][MEMORY.len()..], self.arcs[fired].len());
        format!("{name} fires on {} of its {arcs} places: {}", tokens.len(), tokens.join(", "))
            .trim_end_matches([':', ' '])
            .to_owned()
    }
}
