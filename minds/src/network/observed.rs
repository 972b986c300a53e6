//! A network as a function of a role's observation, for runtimes that know nothing of senses.

use super::Network;
use super::wiring::{Binned, Wiring};
use hexgym_env::input::Result;
use hexgym_env::{Agent, SenseKind, Spec};

/// The score of an action that the mind never takes. It is finite, so that a softmax over only such actions is uniform.
pub const NEVER: f32 = -1e9;

/// Dense layers with a ReLU between each two. The input is the observation followed by one value for each threshold,
/// and the output is a score for each of the role's actions.
pub struct Observing {
    /// Each is a place in the observation and a bound. Its input is 1 if the value there is at least the bound, else 0.
    pub thresholds: Vec<(usize, f32)>,
    /// For each layer, a row for each input and then a row of biases.
    pub layers: Vec<Vec<Vec<f32>>>,
    /// Whether the mind samples from the softmax of the scores, instead of taking the best.
    pub draws: bool,
}

impl Network {
    /// The same function over the observation of `agent`'s role, with scaling and binning folded into the first layer.
    #[doc(hidden)]
    pub fn over_observation(&self, spec: &Spec, agent: Agent) -> Result<Observing> {
        let role = spec.role_of(agent);
        let (wiring, mut layers) = (Wiring::new(self, spec, role)?, Vec::<Vec<Vec<f32>>>::new());
        layers.extend(self.layers().map(|(width, rows)| rows.chunks(width).map(<[f32]>::to_vec).collect()));
        let (stored, width) = (std::mem::take(&mut layers[0]), self.widths[1]);
        // Adds a multiple of the weights of one of the network's own inputs.
        let add = |sums: &mut Vec<f64>, factor: f64, row: usize| {
            let weights = &stored[wiring.rows[row]];
            sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += factor * f64::from(weight));
        };
        let (mut rows, mut thresholds) = (vec![vec![0.0; width]; role.observation_size()], Vec::new());
        let mut biases: Vec<f64> = stored[stored.len() - 1].iter().copied().map(f64::from).collect();
        for (input, &index) in wiring.senses.iter().enumerate() {
            let width_of =
                |kind: &SenseKind| if let SenseKind::Category(names) = kind { names.len() } else { 1 };
            let place: usize = role.senses[..index].iter().map(|sense| width_of(&sense.kind)).sum();
            let scale = role.senses[index].scale();
            match input.checked_sub(wiring.centres.len()).map(|binned| &wiring.binned[binned]) {
                None => {
                    let factor = f64::from(wiring.scales[input]);
                    add(&mut rows[place], factor / f64::from(scale), input);
                    add(&mut biases, -factor * f64::from(wiring.centres[input]), input);
                }
                Some(Binned::Names(known)) => {
                    for (sums, row) in rows[place..].iter_mut().zip(known) {
                        row.iter().for_each(|&row| add(sums, 1.0, row));
                    }
                }
                // Passing an edge swaps one bin's weights for the next one's.
                Some(Binned::Edges(first, edges)) => {
                    add(&mut biases, 1.0, *first);
                    for (below, edge) in (*first..).zip(edges) {
                        let mut swap = vec![0.0; width];
                        add(&mut swap, 1.0, below + 1);
                        add(&mut swap, -1.0, below);
                        rows.push(swap);
                        thresholds.push((place, edge * scale));
                    }
                }
            }
        }
        layers[0] =
            rows.iter().chain([&biases]).map(|row| row.iter().map(|&sum| sum as f32).collect()).collect();
        let last = layers.last_mut().expect("a network has a layer");
        let bias_row = last.len() - 1;
        for (index, row) in last.iter_mut().enumerate() {
            let mut scores = vec![if index == bias_row { NEVER } else { 0.0 }; role.actions.len()];
            for (action, &weight) in wiring.actions.iter().zip(&*row) {
                action.iter().for_each(|&action| scores[action] = weight);
            }
            *row = scores;
        }
        Ok(Observing { thresholds, layers, draws: self.draw })
    }
}
