//! A network that overrides another mind. The network chooses when it scores some legal action above 0, and the
//! other mind chooses the rest of the time. A search can therefore start at the other mind's strength.

use super::inference::Packed;
use super::{Network, leading_actions};
use crate::file::parse_json;
use crate::lookup::best;
use crate::{AnyMind, Blueprint, Fallback, MindFile, Minds, Parameter};
use fearless_simd::Level;
use hexgym_env::InstructionSet;
use hexgym_env::input::{Result, Source};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use serde::Deserialize;
use std::sync::Arc;

/// A network, and the mind that chooses wherever it scores no legal action above 0.
#[doc(hidden)]
#[derive(Clone)]
pub struct Overriding {
    network: Network,
    otherwise: Fallback,
}

#[derive(Deserialize)]
struct Stored {
    otherwise: String,
}

impl Overriding {
    /// `network` must be freshly made by [`new`](Network::new), so that its output weights are 0. Each action's
    /// bias is set to minus its `reluctance`, so at first the network overrides nothing.
    #[must_use]
    pub fn new(mut network: Network, reluctance: impl Fn(&str) -> f32, otherwise: Fallback) -> Self {
        for (bias, action) in network.weights.iter_mut().rev().zip(network.actions.iter().rev()) {
            *bias = -reluctance(action);
        }
        network.packed = Default::default();
        Self { network, otherwise }
    }

    pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Self> {
        let Stored { otherwise } = parse_json(source)?;
        let otherwise = Fallback::new(&otherwise, minds).map_err(|error| source.blame(error, None))?;
        Ok(Self { network: Network::read(source)?, otherwise })
    }
}

impl Blueprint for Overriding {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let (packed, otherwise) = (self.network.pack(spec, agent)?, self.otherwise.mind.bind(spec, agent)?);
        Ok(AnyMind::new(OverridingMind { packed, level: InstructionSet::in_use().level(), otherwise }))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        self.network.role(spec)
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        [self.network.missing(spec, agent), self.otherwise.mind.missing(spec, agent)].concat()
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        [self.network.doubts(spec, agent), self.otherwise.mind.doubts(spec, agent)].concat()
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Json(self.network.write_as("override", &self.otherwise.line())))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.network.parameters()
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        Ok(Arc::new(Self { network: self.network.with_weights(values)?, otherwise: self.otherwise.clone() }))
    }
}

#[derive(Clone)]
struct OverridingMind {
    packed: Arc<Packed>,
    level: Level,
    otherwise: AnyMind,
}

/// The highest score and the legal actions that have it, if it is above 0.
fn overriding(packed: &Packed, level: Level, view: &dyn View) -> Option<(f32, Mask)> {
    Some(packed.score(level, view, |scores| best(scores, view.legal()))).filter(|(highest, _)| *highest > 0.0)
}

impl Mind for OverridingMind {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match overriding(&self.packed, self.level, view) {
            Some((_, actions)) => actions.pick(rng),
            None => self.otherwise.act(view, rng),
        }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        overriding(&self.packed, self.level, view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        match overriding(&self.packed, self.level, view) {
            Some(_) => {
                format!("the likeliest of {}", leading_actions(&self.packed, self.level, view))
            }
            None => format!("otherwise, {}", self.otherwise.reason(view)),
        }
    }

    /// Asks the fallback first: if its probabilities depend on memory, so do this mind's, and the result is false.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.otherwise.chances(view, chances)
            && overriding(&self.packed, self.level, view)
                .is_none_or(|(_, actions)| actions.share_evenly(chances))
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
