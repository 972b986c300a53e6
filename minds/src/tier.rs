//! A weaker tier of another mind. It lets that mind choose, and now and then makes a listed mistake instead.

use crate::file::{VERSION, parse_json, to_json};
use crate::{AnyMind, Blueprint, MindFile, Minds};
use hexgym_env::input::{Folder, InputError, Result, Source};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// When the mind chooses `instead_of`, the tier takes `does` with this `chance`, if that is legal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Mistake {
    pub instead_of: String,
    pub does: String,
    pub chance: f64,
}

/// A mind, and the mistakes that weaken it.
#[derive(Clone)]
pub struct Tier {
    mind: Arc<dyn Blueprint>,
    /// That mind's built-in name, or the text of its file.
    written: Arc<str>,
    mistakes: Vec<Mistake>,
}

#[derive(Deserialize)]
struct Stored {
    mistakes: Vec<Mistake>,
    mind: String,
}

impl Tier {
    /// A tier with no mistakes yet. `written` is a built-in mind's name, or the text of a file that names no other file.
    pub fn of(written: &str, minds: &Minds) -> Result<Self> {
        let nothing = Folder::holding([]);
        let mind = match minds.has_name(written) {
            true => minds.load(written, &nothing, None),
            false => minds.read(&Source::new("the tier's own mind", written, nothing)),
        };
        Ok(Self { mind: mind?, written: written.into(), mistakes: Vec::new() })
    }

    /// The same mind with other mistakes. The chances of those for one action must add up to at most 1.
    #[must_use]
    pub fn with(&self, mistakes: Vec<Mistake>) -> Self {
        Self { mistakes, ..self.clone() }
    }

    /// How every tier's file starts.
    #[must_use]
    pub fn heading() -> String {
        format!("{{\"format\": \"hexgym-mind\", \"version\": {VERSION}, \"kind\": \"tier\",\n")
    }

    pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Self> {
        let (Stored { mistakes, mind }, mut totals) = (parse_json(source)?, BTreeMap::new());
        for Mistake { instead_of, chance, .. } in &mistakes {
            let total = totals.entry(instead_of).or_insert(0.0);
            *total += chance;
            if *chance < 0.0 || *total > 1.0 + 1e-9 {
                let cause = format!(
                    "the chances of the mistakes for `{instead_of}` must be at least 0, and add up to at most 1"
                );
                return Err(source.blame(InputError::new(cause), None));
            }
        }
        Ok(Self::of(&mind, minds).map_err(|error| source.blame(error, None))?.with(mistakes))
    }
}

impl Blueprint for Tier {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let role = spec.role_of(agent);
        let mut mistakes = vec![Vec::new(); role.actions.len()];
        for Mistake { instead_of, does, chance } in &self.mistakes {
            if let (Some(instead_of), Some(does)) = (role.action(instead_of), role.action(does)) {
                mistakes[instead_of].push((does, *chance));
            }
        }
        let (mind, names) = (self.mind.bind(spec, agent)?, role.actions.as_slice().into());
        Ok(AnyMind::new(TierMind { mind, mistakes: mistakes.into(), names, passed_over: None }))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        self.mind.role(spec)
    }

    fn names_agents(&self) -> bool {
        self.mind.names_agents()
    }

    fn actions(&self) -> &[String] {
        self.mind.actions()
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        self.mind.missing(spec, agent)
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        self.mind.doubts(spec, agent)
    }

    fn file(&self) -> Option<MindFile> {
        let (mistakes, mind): (Vec<String>, _) =
            (self.mistakes.iter().map(to_json).collect(), to_json(&&*self.written));
        Some(MindFile::Json(format!(
            "{}\"mistakes\": [\n{}\n],\n\"mind\": {mind}}}\n",
            Self::heading(),
            mistakes.join(",\n")
        )))
    }
}

#[derive(Clone)]
struct TierMind {
    mind: AnyMind,
    /// For each action, the others that may replace it, with their chances.
    mistakes: Arc<[Vec<(Action, f64)>]>,
    names: Arc<[String]>,
    /// The mind's own last choice, if a mistake replaced it.
    passed_over: Option<Action>,
}

impl TierMind {
    fn open(&self, action: Action, legal: Mask) -> impl Iterator<Item = (Action, f64)> {
        self.mistakes[action].iter().copied().filter(move |&(other, _)| legal.contains(other))
    }
}

impl Mind for TierMind {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let (own, mut left) = (self.mind.act(view, rng), rng.unit());
        let mistake = self.open(own, view.legal()).find(|(_, chance)| {
            left -= chance;
            left < 0.0
        });
        self.passed_over = mistake.map(|_| own);
        mistake.map_or(own, |(action, _)| action)
    }

    fn reset(&mut self) {
        self.mind.reset();
    }

    fn reason(&self, view: &dyn View) -> String {
        self.passed_over.map_or_else(
            || self.mind.reason(view),
            |own| format!("a mistake, instead of {}", self.names[own]),
        )
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.mind.fell_back(view)
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        let is_known = self.mind.chances(view, chances);
        let (own, legal) = (chances.to_vec(), view.legal());
        for action in legal.iter().filter(|_| is_known) {
            for (other, chance) in self.open(action, legal) {
                chances[other] += own[action] * chance;
                chances[action] = (chances[action] - own[action] * chance).max(0.0);
            }
        }
        is_known
    }

    fn is_memoryless(&self) -> bool {
        self.mind.is_memoryless()
    }
}
