//! A sample of the situations that an island's leader meets. Each new rule is built to fit one of them, so that it
//! fires and its action is legal. Few purely random rules would do either.

use crate::arena::Arena;
use crate::support::mind_groups::{Group, MindGroups};
use crate::{Progress, Task};
use hexgym_env::input::Result;
use hexgym_env::{Game, Mask, Rng, View};
use hexgym_minds::Blueprint;
use serde::{Deserialize, Serialize};

/// The sampled situations of each group of agents.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Survey(pub Vec<Vec<Situation>>);

/// What an agent observed at one decision: its legal actions, and the value of every sense.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Situation {
    legal: u64,
    pub senses: Vec<f32>,
}

impl Situation {
    pub fn legal(&self) -> Mask {
        Mask::from_bits(self.legal)
    }
}

/// A uniform sample of at most `most` situations, kept by reservoir sampling.
struct Reservoir {
    kept: Vec<Situation>,
    most: usize,
    shown: usize,
    senses: Vec<usize>,
    rng: Rng,
}

impl Reservoir {
    fn offer(&mut self, view: &dyn View) {
        let Self { kept, most, shown, senses, rng } = self;
        *shown += 1;
        let place = if kept.len() < *most { kept.len() } else { rng.below(*shown) };
        if place < *most {
            let mut situation = Situation { legal: view.legal().bits(), senses: vec![0.0; senses.len()] };
            view.senses(senses, &mut situation.senses);
            kept.splice(place..kept.len().min(place + 1), [situation]);
        }
    }
}

impl Survey {
    /// How many situations of each group an island keeps. More islands keep fewer each, to limit the total.
    pub fn kept_by_each(islands: usize) -> usize {
        (1000 / islands).max(100)
    }

    pub fn take(
        task: &Task,
        MindGroups { groups, group_of, .. }: &MindGroups,
        most: usize,
        arena: &Arena,
        mind: &dyn Blueprint,
    ) -> Result<(Self, Progress)> {
        let reservoir = |(index, group): (u64, &Group)| Reservoir {
            kept: Vec::new(),
            most,
            shown: 0,
            senses: (0..task.game.spec().role_of(group.agents[0]).senses.len()).collect(),
            rng: arena.seed.named("survey").child(index).rng(),
        };
        let mut reservoirs: Vec<_> = (0..).zip(groups).map(reservoir).collect();
        let tally = arena.watch(mind, &mut |agent, view, _| {
            if let Some(groups) = &group_of[agent] {
                reservoirs[groups.each[groups.place(view)]].offer(view);
            }
        })?;
        let decisions = reservoirs.iter().map(|reservoir| reservoir.shown as u64).sum();
        let seen = Self(reservoirs.into_iter().map(|reservoir| reservoir.kept).collect());
        Ok((seen, Progress::new(tally.episodes(), decisions, tally.reward)))
    }
}
