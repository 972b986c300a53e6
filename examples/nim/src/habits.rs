//! A mind: how many stones to take from each size of heap. Its file is `kind = "habits"` and a list, `takes`.

use crate::game::{MOST_STONES, TAKES};
use hexgym::env::input::{InputError, Node, Result, Source};
use hexgym::env::{Action, Agent, Mind, Rng, Spec, View};
use hexgym::minds::{AnyMind, Blueprint, MindFile, Minds, Parameter, Request};
use std::sync::Arc;

pub const KIND: &str = "habits";

/// What it takes from a heap of 1, of 2, and so on. From a larger heap it takes 1.
#[derive(Clone)]
struct Habits(Vec<usize>);

/// The same, once it knows where a game keeps its names.
#[derive(Clone)]
struct Player {
    habits: Habits,
    stones: usize,
    takes: [Action; TAKES.len()],
}

pub fn greedy(_request: &Request) -> Result<Arc<dyn Blueprint>> {
    Ok(Arc::new(Habits(vec![TAKES.len(); MOST_STONES])))
}

pub fn read(source: &Source, _minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    let file = Node::parse(source.clone())?;
    file.only(&["kind", "version", "takes"])?;
    let takes = file.need("takes")?.list()?.iter().map(|take| take.whole(1..=TAKES.len()));
    Ok(Arc::new(Habits(takes.collect::<Result<_>>()?)))
}

impl Blueprint for Habits {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let role = spec.role_of(agent);
        let (Some(stones), [Some(one), Some(two), Some(three)]) =
            (role.sense("stones"), TAKES.map(|take| role.action(take)))
        else {
            return Err(InputError::new(format!("it plays nim, not {}", spec.name)));
        };
        Ok(AnyMind::new(Player { habits: self.clone(), stones, takes: [one, two, three] }))
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Toml(format!("kind = \"{KIND}\"\nversion = 1\ntakes = {:?}\n", self.0)))
    }

    // With these two, the built-in optimisers can tune it as well as `climb`.
    fn parameters(&self) -> Vec<Parameter> {
        self.0.iter().map(|&take| Parameter::new(take as f64, 1.0)).collect()
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        Ok(Arc::new(Self(
            values.iter().map(|value| (value.round() as usize).clamp(1, TAKES.len())).collect(),
        )))
    }
}

impl Player {
    fn choice(&self, view: &dyn View) -> Action {
        let stones = view.sense(self.stones) as usize;
        self.takes[self.habits.0.get(stones - 1).map_or(1, |&take| take.min(stones)) - 1]
    }
}

impl Mind for Player {
    fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
        self.choice(view)
    }

    // The solver scores a mind that can state its chances.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        chances.fill(0.0);
        chances[self.choice(view)] = 1.0;
        true
    }
}
