//! A network's weights, and Adam (Kingma and Ba, 2015).

use hexgym_env::Seed;
use serde::{Deserialize, Serialize};

const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// The weights are laid out as a [`Perceptron`](hexgym_minds::Perceptron) takes them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Net {
    pub weights: Vec<f32>,
    /// The running means of each weight's gradient, and of its square.
    moments: [Vec<f32>; 2],
    steps: u64,
}

impl Net {
    /// The last layer starts at 0, so a policy starts uniform and a critic neutral.
    pub fn new(widths: &[usize], seed: Seed) -> Self {
        let (mut weights, mut rng) = (Vec::new(), seed.rng());
        for (layer, pair) in (2..).zip(widths.windows(2)) {
            let bound = if layer < widths.len() { (3.0 / pair[0] as f64).sqrt() } else { 0.0 };
            weights.extend((0..pair[0] * pair[1]).map(|_| (bound * (2.0 * rng.unit() - 1.0)) as f32 + 0.0));
            weights.resize(weights.len() + pair[1], 0.0);
        }
        Self { moments: [(); 2].map(|()| vec![0.0; weights.len()]), weights, steps: 0 }
    }

    /// Takes one Adam step along the mean gradient, clipped to a norm of at most `longest`. `gradient` is the sum over
    /// `count` decisions.
    #[inline(always)]
    pub fn step(&mut self, gradient: &[f32], count: usize, rate: f32, longest: f32) {
        self.steps += 1;
        // Several running sums let the compiler use vectors without changing the order of any.
        let (mut squares, (whole, rest)) = ([0.0f32; 32], gradient.as_chunks::<32>());
        for parts in whole {
            squares.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * part);
        }
        let norm = (squares.iter().sum::<f32>() + rest.iter().map(|part| part * part).sum::<f32>()).sqrt();
        let shortened = (1.0 / count as f32).min(longest / norm);
        let [first, second] = DECAYS.map(|decay| 1.0 / (1.0 - libm::powf(decay, self.steps as f32)));
        let [means, squares] = &mut self.moments;
        for (((weight, mean), square), part) in self.weights.iter_mut().zip(means).zip(squares).zip(gradient)
        {
            let part = part * shortened;
            // A dead unit's moments would decay into subnormal numbers, which are very slow.
            let flushed = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
            *mean = flushed(DECAYS[0] * *mean + (1.0 - DECAYS[0]) * part);
            *square = flushed(DECAYS[1] * *square + (1.0 - DECAYS[1]) * part * part);
            *weight -= rate * first * *mean / ((second * *square).sqrt() + EPSILON);
        }
    }
}
