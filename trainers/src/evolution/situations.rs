//! A sample of the situations that an island's leader meets. Each new rule is built to fit one of them, so that it
//! fires and its action is legal. Few purely random rules would do either.

use crate::arena::Arena;
use crate::support::mind_groups::{Group, MindGroups};
use crate::{Progress, Task};
use hexgym_env::gym::play;
use hexgym_env::input::Result;
use hexgym_env::{Action, Game, Mask, Mind, Rng, View};
use hexgym_minds::{AnyMind, Blueprint, ByBody};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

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

struct Watched<'a> {
    mind: AnyMind,
    reservoirs: Option<ByBody<&'a RefCell<Reservoir>>>,
}

impl Mind for Watched<'_> {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        if let Some(mut reservoir) =
            self.reservoirs.as_ref().map(|all| all.each[all.place(view)].borrow_mut())
        {
            let Reservoir { kept, most, shown, senses, rng } = &mut *reservoir;
            *shown += 1;
            let place = if kept.len() < *most { kept.len() } else { rng.below(*shown) };
            if place < *most {
                let mut situation = Situation { legal: view.legal().bits(), senses: vec![0.0; senses.len()] };
                view.senses(senses, &mut situation.senses);
                kept.splice(place..kept.len().min(place + 1), [situation]);
            }
        }
        self.mind.act(view, rng)
    }

    fn reset(&mut self) {
        self.mind.reset();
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
        let (spec, own, mut progress) = (task.game.spec(), task.bind_learners(mind)?, Progress::default());
        let reservoir = |(index, group): (u64, &Group)| {
            let senses = (0..spec.role_of(group.agents[0]).senses.len()).collect();
            RefCell::new(Reservoir {
                kept: Vec::new(),
                most,
                shown: 0,
                senses,
                rng: arena.seed.named("survey").child(index).rng(),
            })
        };
        let reservoirs: Vec<_> = (0..).zip(groups).map(reservoir).collect();
        for fixture in &arena.fixtures {
            let watched = |((mind, groups), other): ((_, &Option<ByBody<usize>>), &Option<_>)| {
                let groups = groups.as_ref().filter(|_| other.is_none());
                Watched { mind, reservoirs: groups.map(|groups| groups.map(|&group| &reservoirs[group])) }
            };
            let mut minds: Vec<Watched> =
                fixture.lineup(&own).zip(&**group_of).zip(&fixture.others).map(watched).collect();
            let tally = play(&task.game, &mut minds, fixture.faction, arena.seed, fixture.episodes.clone());
            progress += Progress::new(tally.episodes(), 0, tally.reward);
        }
        progress.decisions = reservoirs.iter().map(|reservoir| reservoir.borrow().shown as u64).sum();
        Ok((Self(reservoirs.into_iter().map(|reservoir| reservoir.into_inner().kept).collect()), progress))
    }
}
