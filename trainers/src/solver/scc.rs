//! Groups the states into strongly connected components, and the components into stages.
//!
//! In a duel without healing a component lies within one pair of hp, so each is small and many are independent.

use super::model::{FIRST_END, Model};
use std::ops::Range;

/// A component of fewer states is not worth a job.
const LARGE: usize = 64;
const UNSEEN: u32 = u32::MAX;

pub(super) struct Order {
    /// The states, each component's together, and after all that it leads to.
    pub states: Vec<u32>,
    /// Each state's place in `states`.
    pub places: Vec<u32>,
    pub stages: Vec<Stage>,
}

/// Components, as ranges of places. The small ones are settled in order, and then the large ones in any.
#[derive(Default)]
pub(super) struct Stage {
    pub small: Vec<Range<u32>>,
    pub large: Vec<Range<u32>>,
}

impl Order {
    /// Tarjan's algorithm, with a stack of its own because paths are long.
    pub fn of(model: &Model) -> Self {
        let (matrices, count) = (&model.matrices, model.states());
        let mut order =
            Self { states: Vec::with_capacity(count), places: vec![UNSEEN; count], stages: Vec::new() };
        // For an open state, the lowest depth in `open` that it reaches; for a placed one, the first stage that can use it.
        let mut marks = vec![UNSEEN; count];
        let (mut open, mut path) = (vec![0], vec![(0, 0, matrices.edges_from(0))]);
        marks[0] = 0;
        while let Some((state, depth, edges)) = path.last_mut() {
            let Some(edge) = edges.clone().next() else {
                if marks[*state] == *depth {
                    order.close(model, open.drain(*depth as usize..).as_slice(), &mut marks);
                }
                path.pop();
                continue;
            };
            let target = matrices.targets[edge] as usize;
            if target < FIRST_END as usize && marks[target] == UNSEEN {
                marks[target] = open.len() as u32;
                path.push((target, open.len() as u32, matrices.edges_from(target)));
                open.push(target as u32);
                continue;
            } else if order.places.get(target) == Some(&UNSEEN) {
                marks[*state] = marks[*state].min(marks[target]);
            }
            edges.start += 1;
        }
        order
    }

    fn close(&mut self, model: &Model, members: &[u32], marks: &mut [u32]) {
        let targets = members
            .iter()
            .flat_map(|&state| &model.matrices.targets[model.matrices.edges_from(state as usize)]);
        let placed = targets
            .map(|&target| target as usize)
            .filter(|&target| self.places.get(target).is_some_and(|&place| place != UNSEEN));
        let stage = placed.map(|target| marks[target]).max().unwrap_or(0);
        let (first, large) = (self.states.len() as u32, members.len() >= LARGE);
        // The last found come first, so that a sweep mostly meets a state after those that it leads to.
        for &state in members.iter().rev() {
            (self.places[state as usize], marks[state as usize]) =
                (self.states.len() as u32, stage + u32::from(large));
            self.states.push(state);
        }
        if self.stages.len() == stage as usize {
            self.stages.push(Stage::default());
        }
        let stage = &mut self.stages[stage as usize];
        if large { &mut stage.large } else { &mut stage.small }.push(first..self.states.len() as u32);
    }
}
