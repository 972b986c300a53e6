//! A network that overrides another mind: it chooses where it scores a legal action above 0, and leaves
//! every other choice to that mind. A search that starts from it starts at that mind's strength.

use super::Network;
use super::inference::{Packed, Scratch};
use crate::file::{parse_json, to_json};
use crate::table::best;
use crate::{AnyMind, Blueprint, MindFile, Minds, Parameter};
use hexgym_env::input::{Folder, Result, Source};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use serde::Deserialize;
use std::sync::Arc;

/// A network, and the mind that chooses wherever it scores no legal action above 0.
#[doc(hidden)]
#[derive(Clone)]
pub struct Overriding {
    network: Network,
    otherwise: Arc<dyn Blueprint>,
    /// The other mind's name, or the text of its file.
    written: Arc<str>,
}

#[derive(Deserialize)]
struct Stored {
    otherwise: String,
}

impl Overriding {
    /// `otherwise` is a built-in mind's name, or the text of a mind's file. `network` must be
    /// [new](Network::new); each of its outputs starts at `-reluctance`, so at first it overrides nothing.
    pub fn new(mut network: Network, reluctance: f32, otherwise: &str, minds: &Minds) -> Result<Self> {
        let outputs = network.actions.len();
        network.weights.iter_mut().rev().take(outputs).for_each(|bias| *bias = -reluctance);
        Self::over(network, otherwise, minds)
    }

    fn over(network: Network, written: &str, minds: &Minds) -> Result<Self> {
        let minds = minds.for_part()?;
        let otherwise = match minds.has_name(written) {
            true => minds.load(written, &Folder::default(), None),
            false => minds.read(&Source::new("the mind under `otherwise`", written, Folder::default())),
        };
        Ok(Self { network, otherwise: otherwise?, written: written.into() })
    }

    pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Self> {
        let Stored { otherwise } = parse_json(source)?;
        Self::over(Network::read(source)?, &otherwise, minds).map_err(|error| source.blame(error, None))
    }
}

impl Blueprint for Overriding {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let (packed, otherwise) = (self.network.pack(spec, agent)?, self.otherwise.bind(spec, agent)?);
        Ok(AnyMind::new(OverridingMind { scratch: packed.scratch(), packed, otherwise }))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        self.network.role(spec)
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        [self.network.missing(spec, agent), self.otherwise.missing(spec, agent)].concat()
    }

    fn file(&self) -> Option<MindFile> {
        let otherwise = format!("\"otherwise\": {},\n", to_json(&&*self.written));
        Some(MindFile::Json(self.network.write_as("override", &otherwise)))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.network.parameters()
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        let (otherwise, written) = (self.otherwise.clone(), self.written.clone());
        Ok(Arc::new(Self { network: self.network.with_weights(values)?, otherwise, written }))
    }
}

#[derive(Clone)]
struct OverridingMind {
    packed: Arc<Packed>,
    scratch: Scratch,
    otherwise: AnyMind,
}

/// The highest score and the legal actions that have it, if it is above 0.
fn overriding(packed: &Packed, view: &dyn View, scratch: &mut Scratch) -> Option<(f32, Mask)> {
    Some(best(packed.scores(view, scratch), view.legal())).filter(|(highest, _)| *highest > 0.0)
}

impl Mind for OverridingMind {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match overriding(&self.packed, view, &mut self.scratch) {
            Some((_, actions)) => actions.pick(rng),
            None => self.otherwise.act(view, rng),
        }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn reason(&self, view: &dyn View) -> String {
        match overriding(&self.packed, view, &mut self.scratch.clone()) {
            Some((highest, _)) => format!("its best score, {highest:.3}"),
            None => format!("otherwise, {}", self.otherwise.reason(view)),
        }
    }

    /// The other mind is asked first, since any memory of its is the whole's.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.otherwise.chances(view, chances)
            && overriding(&self.packed, view, &mut self.scratch.clone())
                .is_none_or(|(_, actions)| actions.share_evenly(chances))
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
