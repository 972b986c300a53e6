//! A policy's inputs: the observation, and then some of its whole numbers again, one-hot.
//!
//! The best action in a duel turns on exact counts, such as whether one more hit kills. A small network cannot carve such
//! steps out of scaled numbers, but it learns them readily if each value has weights of its own.

use hexgym_env::{Agent, Axis, Bins, Game, Role, SenseKind, View};

pub(super) struct Encoding {
    observed: usize,
    pub axes: Vec<Axis>,
    /// The index of each axis's sense.
    senses: Vec<usize>,
}

impl Encoding {
    /// Gives each whole number of the role's tabular state up to `bins` bins.
    pub fn new(role: &Role, bins: usize) -> Self {
        let is_whole = |&sense: &usize| bins > 1 && matches!(role.senses[sense].kind, SenseKind::Whole(..));
        let senses: Vec<usize> =
            role.table.iter().filter_map(|axis| role.sense(&axis.sense)).filter(is_whole).collect();
        let axes = senses.iter().map(|&sense| role.senses[sense].even(bins)).collect();
        Self { observed: role.observation_size(), axes, senses }
    }

    pub fn width(&self) -> usize {
        self.observed + self.axes.iter().map(|axis| axis.bins.count()).sum::<usize>()
    }

    #[inline]
    pub fn write<G: Game>(&self, game: &G, state: &G::State, agent: Agent, inputs: &mut [f32]) {
        let (observation, mut rest) = inputs.split_at_mut(self.observed);
        game.observe(state, agent, observation);
        rest.fill(0.0);
        for (axis, &sense) in self.axes.iter().zip(&self.senses) {
            let Bins::Edges(edges) = &axis.bins else { unreachable!("a number's bins have edges") };
            let value = game.view(state, agent).sense(sense);
            rest[edges.iter().filter(|&&edge| edge <= value).count()] = 1.0;
            rest = &mut rest[edges.len() + 1..];
        }
    }
}
