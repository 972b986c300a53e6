//! The epochs of gradient steps on one round's experience.

use super::experience::{Decision, Experience};
use super::loss::Losses;
use super::net::Net;
use super::warm_start::Phase;
use super::{PpoRecipe, backprop};
use crate::TrainError;
use crate::parallel;
use crate::support::schedule::Clock;
use burn_tensor::Device;
use hexgym_env::Seed;

/// A decision and its inputs.
type Sample<'a> = (&'a Decision, &'a [f32]);

/// Trains the policy and the critic on one round's rollouts, and returns the losses summed over all steps.
pub(super) fn run(
    recipe: &PpoRecipe,
    phase: Phase,
    nets: &mut [Net; 2],
    parts: &[Experience],
    clock: Clock,
    seed: Seed,
) -> Result<Losses, TrainError> {
    let (settings, mut rng, mut losses) = (&recipe.settings, seed.rng(), Losses::default());
    let mut samples: Vec<Sample> = parts
        .iter()
        .flat_map(|part| part.decisions.iter().zip(part.inputs.chunks_exact(recipe.widths[1][0])))
        .collect();
    let step = GradientStep {
        recipe,
        phase,
        device: settings.device.device()?,
        bonus: settings.entropy.at(clock, 0),
    };
    // Minibatches are of nearly equal size, so that none is a small, noisy remainder.
    let size =
        samples.len().div_ceil(((samples.len() + settings.minibatch / 2) / settings.minibatch).max(1)).max(1);
    for _ in 0..settings.epochs {
        (1..samples.len()).for_each(|index| samples.swap(index, rng.below(index + 1)));
        for minibatch in samples.chunks(size) {
            let of_net = |(index, net): (usize, &mut Net)| {
                let (gradient, losses) = step.gradient(index, &net.weights, minibatch)?;
                if index == 1 || phase != Phase::Waiting {
                    net.step(&gradient, settings.learning_rate.at(clock, 0), settings.max_gradient as f32);
                }
                Ok(losses)
            };
            parallel::try_map::<_, _, TrainError>(nets.iter_mut().enumerate(), of_net)?
                .iter()
                .for_each(|more| losses.add(more));
        }
    }
    Ok(losses)
}

struct GradientStep<'a> {
    recipe: &'a PpoRecipe,
    phase: Phase,
    device: Device,
    bonus: f32,
}

impl GradientStep<'_> {
    /// The gradient of a minibatch's mean loss, for the policy (`net` 0) or the critic (1). The minibatch is split
    /// into pieces and summed in a fixed order, so the result has the same bits on any number of threads.
    fn gradient(
        &self,
        net: usize,
        weights: &[f32],
        minibatch: &[Sample],
    ) -> Result<(Vec<f32>, Losses), TrainError> {
        let most = self.recipe.settings.device.rows_at_once(&self.recipe.widths[net]);
        let rows = minibatch.len().div_ceil(minibatch.len().div_ceil(most));
        let (mut total, mut losses) = (vec![0.0; weights.len()], Losses::default());
        // Working in waves bounds how many pieces' gradients are in memory at once.
        for wave in minibatch.chunks(rows * rayon::current_num_threads() * 4) {
            for (gradient, more) in
                parallel::try_map(wave.chunks(rows), |piece| self.of_piece(net, weights, piece))?
            {
                total.iter_mut().zip(gradient).for_each(|(sum, part)| *sum += part);
                losses.add(&more);
            }
        }
        total.iter_mut().for_each(|sum| *sum /= minibatch.len() as f32);
        Ok((total, losses))
    }

    fn of_piece(
        &self,
        net: usize,
        weights: &[f32],
        piece: &[Sample],
    ) -> Result<(Vec<f32>, Losses), TrainError> {
        self.recipe.task.check_going()?;
        let (widths, clip, mut losses) =
            (&self.recipe.widths[net], self.recipe.settings.clip as f32, Losses::default());
        let mut inputs = Vec::with_capacity(piece.len() * widths[0]);
        piece.iter().for_each(|(_, row)| inputs.extend_from_slice(&row[..widths[0]]));
        let gradient = backprop::gradient(&self.device, widths, weights, inputs, |outputs| {
            let (mut slopes, width) = (vec![0.0; outputs.len()], widths[widths.len() - 1]);
            for ((outputs, slopes), (decision, _)) in
                outputs.chunks(width).zip(slopes.chunks_mut(width)).zip(piece)
            {
                match net {
                    0 if self.phase == Phase::Imitating => losses.of_imitation(decision, outputs, slopes),
                    0 => losses.of_policy(decision, outputs, clip, self.bonus, slopes),
                    _ => slopes[0] = losses.of_critic(decision, outputs[0]),
                }
            }
            slopes
        })?;
        Ok((gradient, losses))
    }
}
