//! Groups the states into strongly connected components, and the components into stages.
//!
//! Without healing, a duel never returns to an earlier pair of hp, so its components are small and often independent.

use super::model::{FIRST_END, Model};
use std::ops::Range;

/// A component with fewer states than this is not worth a parallel job.
const LARGE: usize = 64;
const UNSEEN: u32 = u32::MAX;

pub(super) struct Order {
    /// The states in solving order. Each component is contiguous, and comes after every component that it leads to.
    pub states: Vec<u32>,
    /// Each state's position in `states`, which is called its place.
    pub places: Vec<u32>,
    pub stages: Vec<Stage>,
}

/// The components of one stage, as ranges of places. The small ones are solved in order, and then the large ones in
/// parallel.
#[derive(Default)]
pub(super) struct Stage {
    pub small: Vec<Range<u32>>,
    pub large: Vec<Range<u32>>,
}

impl Order {
    /// Orders the states by Tarjan's algorithm, with an explicit stack because paths are too long for recursion.
    pub fn of(model: &Model) -> Self {
        let (matrices, count) = (&model.matrices, model.states());
        let mut order =
            Self { states: Vec::with_capacity(count), places: vec![UNSEEN; count], stages: Vec::new() };
        // While a state is in `open`, its mark is its low-link: the lowest depth in `open` that it reaches. Once it
        // is placed, its mark is the first stage in which its value is available.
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

    /// The key of every state except state 0, with each side's offset into the list of all strategies in solving order.
    pub fn strategy_offsets(&self, model: &Model) -> impl Iterator<Item = (u128, [u32; 2])> {
        let mut length = 0;
        self.states.iter().filter_map(move |&state| {
            let (shape, offset) = (model.matrices.shapes[state as usize], length);
            length += shape.choices() as u32;
            (state > 0).then(|| (model.keys[state as usize], [offset, offset + u32::from(shape.rows)]))
        })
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
        // The states found last come first, so that a sweep usually updates a state after its successors.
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
