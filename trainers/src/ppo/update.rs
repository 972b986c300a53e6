//! The epochs of gradient steps on one round's experience.

use super::PpoRecipe;
use super::backprop::{BLOCK, Gradient, Layers};
use super::experience::{Decision, Experience};
use super::loss::{Loss, Losses};
use super::net::Net;
use super::scaling::Standardiser;
use super::settings::Processor;
use crate::support::prefetch::prefetch;
use crate::{TrainError, parallel};
use fearless_simd::Level;
use hexgym_env::{Seed, dispatch_up_to_avx2};

/// A minibatch is split into pieces of at most this many decisions, whose gradients are summed in order. The result
/// therefore has the same bits on any number of threads.
const PIECE: usize = 256;

/// What the updates of the policy and of the critic have in common.
pub(super) struct Round<'a> {
    pub recipe: &'a PpoRecipe,
    pub parts: &'a [Experience],
    pub standardiser: &'a Standardiser,
    pub learning_rate: f32,
    /// The seed of the order in which decisions are learned from.
    pub shuffle: Seed,
    pub level: Level,
}

/// The index of a part of the experience, and of a decision in that part.
type Sample = [u32; 2];

impl Round<'_> {
    /// A decision, and the magnet's logits for it, which are empty if there is no magnet.
    fn decision(&self, [part, index]: Sample) -> (&Decision, &[f32]) {
        let (part, width) = (&self.parts[part as usize], self.recipe.outputs.actions.len());
        let first = index as usize * width;
        (&part.decisions[index as usize], part.magnet_logits.get(first..first + width).unwrap_or_default())
    }

    /// The critic's inputs for a decision. The policy's inputs are a prefix of them.
    fn inputs(&self, [part, index]: Sample) -> &[f32] {
        let width = self.recipe.critic_widths[0];
        &self.parts[part as usize].inputs[index as usize * width..][..width]
    }

    /// The first `width` inputs of each sample in `block`. Shuffled rows miss the cache, so each is prefetched.
    fn rows<'a>(&'a self, block: &'a [Sample], width: usize) -> impl ExactSizeIterator<Item = &'a [f32]> {
        const AHEAD: usize = 3;
        const LINE: usize = 16;
        block.iter().enumerate().map(move |(place, &sample)| {
            prefetch(&self.parts[sample[0] as usize].decisions, sample[1] as usize);
            if let Some(&later) = block.get(place + AHEAD) {
                (0..width + LINE - 1).step_by(LINE).for_each(|first| prefetch(self.inputs(later), first));
            }
            self.inputs(sample)
        })
    }
}

/// Trains one network. It keeps its buffers, so an update allocates nothing once they have grown to their size.
pub(super) struct Updater {
    widths: Vec<usize>,
    order: Vec<Sample>,
    /// The weights with the standardisation folded in. Raw inputs are about half zeros, which the kernels skip.
    folded: Vec<f32>,
    layers: Layers,
    /// The gradient and losses of each piece in the current wave.
    pieces: Vec<(Gradient, Losses)>,
    gradient: Vec<f32>,
}

impl Updater {
    pub fn new(widths: &[usize], net: &Net) -> Self {
        Self {
            widths: widths.to_vec(),
            order: Vec::new(),
            folded: net.weights.clone(),
            layers: Layers::new(widths, &net.weights),
            pieces: Vec::new(),
            gradient: net.weights.clone(),
        }
    }

    /// Runs the epochs, and returns the losses summed over all steps. If `learns` is false, `net` is not changed.
    pub fn run(
        &mut self,
        round: &Round,
        net: &mut Net,
        loss: Loss,
        learns: bool,
    ) -> Result<Losses, TrainError> {
        let (settings, mut rng, mut losses) =
            (&round.recipe.settings, round.shuffle.rng(), Losses::default());
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        for (part, experience) in (0..).zip(round.parts) {
            order.extend((0..experience.decisions.len() as u32).map(|index| [part, index]));
        }
        // Minibatches are of nearly equal size, so that none is a small, noisy remainder.
        let minibatches = ((order.len() + settings.minibatch / 2) / settings.minibatch).max(1);
        let (count, minibatches) = (order.len(), minibatches.min(order.len()));
        for _ in 0..settings.epochs {
            (1..order.len()).for_each(|index| order.swap(index, rng.below(index + 1)));
            for index in 0..minibatches {
                let minibatch = &order[index * count / minibatches..(index + 1) * count / minibatches];
                self.folded.copy_from_slice(&net.weights);
                round.standardiser.fold_into(&mut self.folded, &self.widths);
                self.gradient.fill(0.0);
                match settings.device {
                    Processor::Cpu => self.add_gradient(round, minibatch, loss, &mut losses)?,
                    #[cfg(feature = "gpu")]
                    Processor::Gpu => self.add_gradient_on_card(round, minibatch, loss, &mut losses)?,
                }
                if learns {
                    dispatch_up_to_avx2!(round.level, _ => {
                        round.standardiser.unfold_gradient(&mut self.gradient, &self.widths);
                        net.step(&self.gradient, minibatch.len(), round.learning_rate, settings.max_gradient as f32);
                    });
                }
            }
        }
        self.order = order;
        Ok(losses)
    }

    /// Adds the gradient of the minibatch's total loss with respect to the folded weights.
    fn add_gradient(
        &mut self,
        round: &Round,
        minibatch: &[Sample],
        loss: Loss,
        losses: &mut Losses,
    ) -> Result<(), TrainError> {
        let Self { widths, folded, layers, pieces, gradient, .. } = self;
        layers.load(widths, folded);
        let rows = minibatch.len().div_ceil(minibatch.len().div_ceil(PIECE));
        // Working in waves bounds how many pieces' gradients are in memory at once.
        for wave in minibatch.chunks(rows * (4 * rayon::current_num_threads() - 3)) {
            let count = wave.len().div_ceil(rows);
            if pieces.len() < count {
                pieces.resize_with(count, || (Gradient::new(widths), Losses::default()));
            }
            parallel::for_each_mut(&mut pieces[..count], 0, &|piece, (sum, losses)| {
                sum.clear();
                *losses = Losses::default();
                let blocks = wave[piece * rows..wave.len().min((piece + 1) * rows)].chunks(BLOCK);
                for block in blocks.take_while(|_| (round.recipe.task.keep_going)()) {
                    let decisions = block.iter().map(|&at| round.decision(at));
                    sum.add(round.level, layers, round.rows(block, widths[0]), |outputs, deltas| {
                        losses.add_batch(round.level, loss, decisions, outputs, deltas);
                    });
                }
            });
            round.recipe.task.check_going()?;
            for (sum, more) in &pieces[..count] {
                dispatch_up_to_avx2!(round.level, _ => sum.add_to(gradient));
                losses.add(more);
            }
        }
        Ok(())
    }

    #[cfg(feature = "gpu")]
    fn add_gradient_on_card(
        &mut self,
        round: &Round,
        minibatch: &[Sample],
        loss: Loss,
        losses: &mut Losses,
    ) -> Result<(), TrainError> {
        let card = super::gpu::CARD.clone()?;
        for piece in minibatch.chunks(super::gpu::rows_at_once(&self.widths)) {
            round.recipe.task.check_going()?;
            let inputs = piece.iter().flat_map(|&at| &round.inputs(at)[..self.widths[0]]).copied().collect();
            let more = super::gpu::gradient(&card, &self.widths, &self.folded, inputs, |outputs, deltas| {
                losses.add_batch(
                    round.level,
                    loss,
                    piece.iter().map(|&at| round.decision(at)),
                    outputs,
                    deltas,
                );
            })?;
            self.gradient.iter_mut().zip(more).for_each(|(sum, part)| *sum += part);
        }
        Ok(())
    }
}
