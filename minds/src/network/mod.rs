//! A small neural network that maps senses to a score (a logit) for each action.

mod file;
mod inference;
mod kernels;
mod lanes;
pub mod matrix;
mod observed;
mod overriding;
mod perceptron;
mod wiring;

pub use observed::{NEVER, Observing};
pub use overriding::Overriding;
pub use perceptron::{Activations, Perceptron};

use crate::blueprint::expect_parameters;
use crate::file::Origin;
use crate::lookup::best;
use crate::{AnyMind, Blueprint, MindFile, Parameter, missing};
use fearless_simd::Level;
use hexgym_env::Decisions;
use hexgym_env::InstructionSet;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Axis, Mask, Mind, Rng, Seed, Sense, SenseKind, Spec, View};
use inference::Packed;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use wiring::{Remembered, Wiring};

/// A new network one-hot encodes a whole-number sense that has at most this many values, as it does a category.
const FEW: f32 = 12.0;

const MOST_LAYERS: usize = 16;
const MOST_WIDTH: usize = 4096;
const MOST_WEIGHTS: usize = 20_000_000;
const LARGEST_WEIGHT: f64 = 1e6;

/// A mind that takes the legal action with the highest score and breaks ties at random, or that
/// [samples](Self::drawing) from the softmax of the scores.
///
/// Its layers are dense, with a ReLU after all but the last. Its outputs are bit-identical on every processor.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// This field and the next three are shared between clones, since evolution clones the network for each candidate.
    origin: Arc<Origin>,
    wiring: Remembered<Wiring>,
    inputs: Arc<[Input]>,
    actions: Arc<[String]>,
    /// The widths of the input, each hidden layer and the output.
    widths: Vec<usize>,
    /// For each layer, a row for each of its inputs and then a row of biases.
    weights: Vec<f32>,
    /// The weights as they play, which all the agents that are bound to this network share.
    packed: Remembered<Packed>,
    draw: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an input needs a `sense`, and either `centre` and `scale`, or `edges`, or `names`"
)]
enum Input {
    /// One input, equal to `(sense − centre) × scale`.
    Number { sense: String, centre: f32, scale: f32 },
    /// A one-hot encoding: one input for each bin, which is 1 for the bin that the sense is in.
    Binned(Axis),
}

impl Input {
    fn sense(&self) -> &String {
        let (Self::Number { sense, .. } | Self::Binned(Axis { sense, .. })) = self;
        sense
    }

    fn axis(&self) -> Option<&Axis> {
        if let Self::Binned(axis) = self { Some(axis) } else { None }
    }

    fn width(&self) -> usize {
        if let Self::Binned(axis) = self { axis.bins.count() } else { 1 }
    }
}

impl Network {
    /// Creates a network for the role that `agents` share. `senses` are the indices of the senses that it
    /// reads, and `hidden` are the widths of its hidden layers. The hidden weights are drawn from `seed`. The
    /// last layer's are 0, so the initial policy is uniform.
    pub fn new(
        spec: &Spec,
        agents: &[Agent],
        senses: &[usize],
        hidden: &[usize],
        seed: Seed,
    ) -> Result<Self> {
        let role = spec.role_of(agents[0]);
        let input = |&index: &usize| {
            let (sense, (least, most)) = (role.senses[index].name.clone(), role.senses[index].bounds());
            match &role.senses[index].kind {
                SenseKind::Category(_) => Input::Binned(role.senses[index].exact()),
                SenseKind::Whole(..) if most - least < FEW => Input::Binned(role.senses[index].exact()),
                _ => {
                    let scale = if most > least { 2.0 / (most - least) } else { 0.0 };
                    Input::Number { sense, centre: (least + most) / 2.0, scale }
                }
            }
        };
        let inputs: Arc<[Input]> = senses.iter().map(input).collect();
        let offered = spec.offered(agents.iter().copied());
        let widths = [&[inputs.iter().map(Input::width).sum()], hidden, &[offered.len()]].concat();
        check_shape(&widths)?;
        let (mut weights, mut rng) = (Vec::new(), seed.rng());
        for (layer, (from, to)) in shapes(&widths).enumerate() {
            // He uniform initialisation keeps the scale of the activations the same from layer to layer.
            let bound = (6.0 / from as f64).sqrt();
            let draw = |_| if layer < hidden.len() { (bound * (2.0 * rng.unit() - 1.0)) as f32 } else { 0.0 };
            weights.extend((0..from * to).map(draw).chain(vec![0.0; to]));
        }
        Ok(Self::for_role(spec, agents, inputs, widths, weights))
    }

    /// A network whose outputs are the actions that any of `agents` is offered.
    fn for_role(
        spec: &Spec,
        agents: &[Agent],
        inputs: Arc<[Input]>,
        widths: Vec<usize>,
        weights: Vec<f32>,
    ) -> Self {
        let role = spec.role_of(agents[0]);
        let actions =
            spec.offered(agents.iter().copied()).iter().map(|action| role.actions[action].clone()).collect();
        let (origin, wiring, packed) =
            (Origin::new(spec, role).into(), Remembered::default(), Remembered::default());
        Self { origin, wiring, inputs, actions, widths, weights, packed, draw: false }
    }

    /// Creates the network that computes the same function as a [`Perceptron`] with these widths and weights,
    /// applied to an [observation](hexgym_env::Role::observe) followed by a one-hot encoding along each of `axes`.
    /// Its outputs are the actions that any of `agents` is offered.
    #[doc(hidden)]
    pub fn observing(
        spec: &Spec,
        agents: &[Agent],
        axes: &[Axis],
        hidden: &[usize],
        weights: Vec<f32>,
    ) -> Result<Self> {
        let role = spec.role_of(agents[0]);
        let input = |sense: &Sense| match sense.kind {
            SenseKind::Category(_) => Input::Binned(sense.exact()),
            _ => Input::Number { sense: sense.name.clone(), centre: 0.0, scale: sense.scale() },
        };
        let offered = spec.offered(agents.iter().copied());
        let inputs: Arc<[Input]> =
            role.senses.iter().map(input).chain(axes.iter().cloned().map(Input::Binned)).collect();
        let widths = [&[inputs.iter().map(Input::width).sum()], hidden, &[offered.len()]].concat();
        expect_parameters(check_shape(&widths)?, &weights)?;
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(InputError::new("a network's weights must be finite"));
        }
        Ok(Self::for_role(spec, agents, inputs, widths, weights))
    }

    /// The inverse of [`observing`](Self::observing): returns the axes, the hidden widths and the weights, or `None` if
    /// `observing` could not have made this network.
    #[doc(hidden)]
    #[must_use]
    pub fn as_observing(&self, spec: &Spec, agents: &[Agent]) -> Option<(Vec<Axis>, Vec<usize>, Vec<f32>)> {
        let further = self.inputs.get(spec.role_of(agents[0]).senses.len()..)?;
        let axes: Vec<Axis> = further.iter().filter_map(Input::axis).cloned().collect();
        let hidden = &self.widths[1..self.widths.len() - 1];
        let twin = Self::observing(spec, agents, &axes, hidden, self.weights.clone()).ok()?;
        (twin.inputs == self.inputs && twin.actions == self.actions)
            .then(|| (axes, hidden.to_vec(), twin.weights))
    }

    /// Sets whether the network samples a legal action from the softmax of the scores, instead of taking the best.
    #[must_use]
    pub fn drawing(self, draw: bool) -> Self {
        Self { draw, ..self }
    }

    /// The network's binned inputs.
    fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.inputs.iter().filter_map(Input::axis)
    }

    fn pack(&self, spec: &Spec, agent: Agent) -> Result<Arc<Packed>> {
        let role = spec.role_of(agent);
        let wiring = self.wiring.get(|known| known.fits(role), || Wiring::new(self, spec, role))?;
        self.packed.get(|known| Arc::ptr_eq(&known.wiring, &wiring), || Ok(Packed::new(self, wiring.clone())))
    }

    fn with_weights(&self, values: &[f64]) -> Result<Self> {
        expect_parameters(self.weights.len(), values)?;
        let weights =
            values.iter().map(|value| value.clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT) as f32).collect();
        Ok(Self { weights, packed: Remembered::default(), ..self.clone() })
    }

    fn layers(&self) -> impl Iterator<Item = (usize, &[f32])> {
        layers(&self.widths, &self.weights)
    }
}

/// Splits `weights` by layer. Yields each layer's output width, and its rows of weights with the biases last.
fn layers<'a>(widths: &[usize], mut weights: &'a [f32]) -> impl Iterator<Item = (usize, &'a [f32])> {
    shapes(widths).map(move |(from, to)| (to, weights.split_off(..(from + 1) * to).expect("a whole layer")))
}

/// Each layer's input width and output width.
fn shapes(widths: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    widths.windows(2).map(|pair| (pair[0], pair[1]))
}

/// Checks `widths` against the size limits, and returns the number of weights, biases included. A blind network has no
/// inputs.
fn check_shape(widths: &[usize]) -> Result<usize> {
    let layers = widths.len().saturating_sub(1);
    let weights = || shapes(widths).map(|(from, to)| (from + 1) * to).sum::<usize>();
    Err(InputError::new(
        match widths.iter().enumerate().find(|&(layer, width)| !(layer.min(1)..=MOST_WIDTH).contains(width)) {
            Some((_, width)) => {
                format!("a layer of the network is {width} wide; it must be from 1 to {MOST_WIDTH}")
            }
            None if !(1..=MOST_LAYERS).contains(&layers) => {
                format!("the network has {layers} layers; it must have from 1 to {MOST_LAYERS}")
            }
            None if weights() > MOST_WEIGHTS => {
                format!("the network has {} weights, and the limit is {MOST_WEIGHTS}", weights())
            }
            None => return Ok(weights()),
        },
    ))
}

impl Blueprint for Network {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let (packed, level) = (self.pack(spec, agent)?, InstructionSet::in_use().level());
        Ok(AnyMind::new(NetworkMind { packed, level, draw: self.draw }))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        Some(self.origin.role_in(spec))
    }

    fn actions(&self) -> &[String] {
        &self.actions
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        missing::from_learned(spec, agent, self.axes(), &self.actions)
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        missing::doubts_of_learned(spec, agent, &self.origin, self.axes())
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Json(self.write_as("network", if self.draw { "\"draw\": true,\n" } else { "" })))
    }

    fn parameters(&self) -> Vec<Parameter> {
        let of_layer = self.layers().flat_map(|(outputs, rows)| {
            let scale = (outputs as f64 / rows.len() as f64).sqrt();
            rows.iter().map(move |&weight| Parameter::new(weight.into(), scale))
        });
        of_layer.collect()
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        Ok(Arc::new(self.with_weights(values)?))
    }
}

#[derive(Clone)]
struct NetworkMind {
    packed: Arc<Packed>,
    level: Level,
    draw: bool,
}

/// The unnormalised softmax of the legal actions' scores. All weights are 0 if the network knows no legal action.
fn draw_weights(scores: &[f32], legal: Mask) -> [f32; Mask::CAPACITY] {
    let (highest, mut weights) = (best(scores, legal).0.max(f32::MIN), [0.0; Mask::CAPACITY]);
    legal.iter().for_each(|action| weights[action] = libm::expf(scores[action] - highest));
    weights
}

/// The legal actions with the highest scores, each with its probability under the softmax, as in `slash 81%, rest 12%`.
fn leading_actions(packed: &Packed, level: Level, view: &dyn View) -> String {
    const SHOWN: usize = 3;
    let (legal, mut chances) = (view.legal(), [0.0; Mask::CAPACITY]);
    packed.score(level, view, |scores| legal.share_by(&draw_weights(scores, legal), &mut chances));
    let mut actions: Vec<Action> = legal.iter().collect();
    actions.sort_by(|&one, &other| chances[other].total_cmp(&chances[one]));
    let shown = actions
        .iter()
        .enumerate()
        .take(SHOWN)
        .filter(|&(rank, &action)| rank == 0 || chances[action] >= 0.005);
    let names = &packed.wiring.role.actions;
    shown
        .map(|(_, &action)| format!("{} {:.0}%", names[action], 100.0 * chances[action]))
        .collect::<Vec<_>>()
        .join(", ")
}

impl NetworkMind {
    fn choose(&self, scores: &[f32], legal: Mask, rng: &mut Rng) -> Action {
        if self.draw {
            legal.draw(&draw_weights(scores, legal), rng)
        } else {
            best(scores, legal).1.pick(rng)
        }
    }
}

impl Mind for NetworkMind {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.packed.score(self.level, view, |scores| self.choose(scores, view.legal(), rng))
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.packed.score(self.level, view, |scores| best(scores, view.legal()).0 == f32::NEG_INFINITY)
    }

    fn reason(&self, view: &dyn View) -> String {
        let leaders = leading_actions(&self.packed, self.level, view);
        format!("{} {leaders}", if self.draw { "drawn from" } else { "the likeliest of" })
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        let legal = view.legal();
        self.packed.score(self.level, view, |scores| match self.draw {
            true => legal.share_by(&draw_weights(scores, legal), chances),
            false => best(scores, legal).1.share_evenly(chances),
        })
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    fn shared_policy(&self) -> Option<usize> {
        Some(Arc::as_ptr(&self.packed).addr() + usize::from(self.draw))
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        let columns = decisions.columns().filter(|_| !self.draw);
        match columns.and_then(|columns| lanes::best_actions(&self.packed, self.level, columns)) {
            Some(ties) => decisions.pick(Some(&ties)),
            None => self.packed.score_together(self.level, decisions, |scores, view, rng| {
                self.choose(scores, view.legal(), rng)
            }),
        }
    }
}
