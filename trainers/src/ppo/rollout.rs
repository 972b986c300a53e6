//! Plays a round's episodes, and records the learner's decisions.

use super::PpoRecipe;
use super::backprop::BLOCK;
use super::experience::{Decision, Experience, Next};
use super::loss::Softmax;
use super::scaling::Scaling;
use super::warm_start::{Phase, WarmStart};
use crate::task::fixed_minds;
use crate::{Pace, Player, Pool, Progress, parallel};
use fearless_simd::Level;
use hexgym_env::gym::{Episode, Ledger, Position, Stakes, feedback};
use hexgym_env::input::Result;
use hexgym_env::lockstep::{Cast, Lockstep};
use hexgym_env::{Action, Agent, Game, Mask, Mind, Rng, Seed, Status, WithGame, dispatch_up_to_avx2};
use hexgym_minds::matrix::Segment;
use hexgym_minds::{Activations, AnyMind, Perceptron};
use std::ops::Range;

/// A round is split into at most this many jobs whatever the thread count, so its decisions always come in one order.
const JOBS: u64 = 32;

/// The networks that a rollout uses. `hall` holds the past policies that are opponents in self-play.
pub(super) struct Networks {
    pub policy: Perceptron,
    pub critic: Perceptron,
    pub magnet: Option<Perceptron>,
    pub hall: Vec<Perceptron>,
    pub level: Level,
}

/// Plays `episodes` in parallel, and replaces `parts` with each job's rollout. Episode n is seeded with
/// `seed.child(n)`.
pub(super) fn play(
    recipe: &PpoRecipe,
    networks: &Networks,
    seed: Seed,
    episodes: Range<u64>,
    pace: Pace,
    parts: &mut Vec<Experience>,
) -> Result<()> {
    let count = episodes.end - episodes.start;
    let (jobs, start) = (JOBS.min(count), episodes.start);
    let teachers = match &recipe.warm_start {
        Some(WarmStart::Teacher(minds)) if recipe.phase(pace.spent) == Phase::Imitating => &minds[..],
        _ => &[],
    };
    parts.resize_with(jobs as usize, Experience::default);
    parallel::for_each_mut(parts, 0, &|job, experience| {
        let [first, end] = [job, job + 1].map(|job| start + count * job as u64 / jobs);
        recipe.task.game.specialise(Rollout {
            recipe,
            networks,
            teachers,
            seed,
            episodes: first..end,
            spent: pace.spent_after(first - start, &recipe.task),
            experience,
        });
    });
    recipe.task.check_going()
}

struct Rollout<'a> {
    recipe: &'a PpoRecipe,
    networks: &'a Networks,
    teachers: &'a [Option<AnyMind>],
    seed: Seed,
    episodes: Range<u64>,
    /// The episodes of the budget that are spent before the first of these.
    spent: u64,
    experience: &'a mut Experience,
}

impl WithGame for Rollout<'_> {
    type Output = ();

    fn with<G: Game + Clone>(self, game: &G) {
        let Self {
            recipe: recipe @ PpoRecipe { task, settings, .. },
            networks,
            teachers,
            seed,
            episodes,
            spent,
            experience,
        } = self;
        experience.inputs.clear();
        experience.decisions.clear();
        experience.magnet_logits.clear();
        experience.progress = Progress::default();
        let mut collector = Collector {
            recipe,
            networks,
            seed,
            spent,
            seatings: task.seatings.clone(),
            pool: task.pool(),
            seating: 0,
            side: task.faction,
            past_self: None,
            importance: 1.0,
            teachers: teachers.to_vec(),
            ledger: Ledger::new(game, settings.discount, settings.shaping as f32),
            last: vec![None; game.spec().agents.len()],
            batches: Default::default(),
            row: vec![0.0; recipe.critic_widths[0]],
            experience,
        };
        let mut lockstep = Lockstep::new(game, 1, false);
        for number in episodes.take_while(|_| (task.keep_going)()) {
            lockstep.play(game, &mut collector, seed, number..number + 1);
        }
        collector.finish();
    }
}

struct Collector<'a> {
    recipe: &'a PpoRecipe,
    networks: &'a Networks,
    seed: Seed,
    spent: u64,
    seatings: Vec<Vec<Player>>,
    pool: Pool,
    /// The index of this episode's seating.
    seating: usize,
    /// The faction whose reward is reported as the present policy's.
    side: usize,
    /// The past policy from the hall that plays the other learning factions, if one does in this episode.
    past_self: Option<usize>,
    /// The product of the importance weights of this step's actions.
    importance: f32,
    /// For each agent, the mind that chooses in the policy's place. Empty unless the policy is imitating.
    teachers: Vec<Option<AnyMind>>,
    ledger: Ledger,
    /// For each agent, the index in `experience.decisions` of its latest decision in this episode.
    last: Vec<Option<usize>>,
    /// This step's decisions of the present policy, and of the past one.
    batches: [Batch; 2],
    /// A buffer for the latest inputs: the agent's observation, followed by the global state for a central critic.
    row: Vec<f32>,
    experience: &'a mut Experience,
}

/// The due agents whose logits one policy computes in a single forward pass. They then sample their actions in turn.
#[derive(Default)]
struct Batch {
    agents: Vec<Agent>,
    activations: Activations,
    /// How many of them have sampled an action.
    drawn: usize,
}

impl<G: Game> Cast<G> for Collector<'_> {
    fn begin(&mut self, _game: &G, _slot: usize, index: u64, _rng: &mut Rng) {
        let (PpoRecipe { task, settings, .. }, hall) = (self.recipe, self.networks.hall.len());
        // The margin fades, so that in the end only the result counts.
        let margin = settings.margin * (1.0 - (self.spent as f64 / task.episodes as f64).min(1.0));
        self.spent += 1;
        self.ledger.set_stakes(Stakes { margin: margin as f32, ..settings.endings.stakes() });
        let mut rng = self.seed.child(index).named("opponent").rng();
        (self.seating, self.side, self.past_self) = (self.pool.draw(&mut rng), task.faction, None);
        if hall > 0 && rng.unit() < settings.hall_share.unwrap_or(0.0) {
            let sides = task.learning_factions(&self.seatings[self.seating]);
            (self.side, self.past_self) = (sides[rng.below(sides.len())], Some(rng.below(hall)));
        }
        for player in &mut self.seatings[self.seating] {
            if let Player::Fixed(mind) = player {
                mind.reset();
            }
        }
        self.teachers.iter_mut().flatten().for_each(Mind::reset);
    }

    /// Computes the observations and logits for the step's decisions, before any agent acts.
    fn watch(&mut self, game: &G, _slot: usize, episode: &Episode<G::State>) {
        let state = episode.state();
        self.weigh_last_step();
        self.batches.iter_mut().for_each(|batch| batch.agents.clear());
        for &agent in game.due(state) {
            // A forced action has no policy gradient, so it counts as part of the previous transition.
            if self.seatings[self.seating][agent].fixed().is_none() && game.legal(state, agent).len() > 1 {
                self.batches[usize::from(self.is_past(game, agent))].agents.push(agent);
            }
        }
        for (is_past, batch) in [false, true].into_iter().zip(&mut self.batches) {
            if batch.agents.is_empty() {
                continue;
            }
            let policy = self.networks.playing(self.past_self.filter(|_| is_past));
            let (inputs, mut shown) = (policy.inputs(&mut batch.activations, batch.agents.len()), None);
            for (place, &agent) in batch.agents.iter().enumerate() {
                let (observation, whole) = self.row.split_at_mut(inputs.width());
                let faction = game.spec().agents[agent].faction;
                self.recipe.encoding.write(game, state, agent, observation);
                if !is_past && !whole.is_empty() && shown.replace(faction) != Some(faction) {
                    game.global_state(state, faction, whole);
                }
                inputs.set_row(place, observation);
                if !is_past {
                    self.experience.inputs.extend_from_slice(&self.row);
                }
            }
            if self.teachers.is_empty() {
                policy.forward(self.networks.level, &mut batch.activations);
            }
            batch.drawn = 0;
        }
    }

    fn act(
        &mut self,
        game: &G,
        _slot: usize,
        agent: Agent,
        at: &Position<G::State>,
        rng: &mut Rng,
    ) -> Action {
        let view = game.view(&at.state, agent);
        if let Player::Fixed(mind) = &mut self.seatings[self.seating][agent] {
            return mind.act(&view, rng);
        }
        let (actions, outputs, is_past) =
            (game.legal(&at.state, agent), &self.recipe.outputs, self.is_past(game, agent));
        if actions.len() == 1 {
            return actions.pick(rng);
        }
        let legal = outputs.of_actions(actions);
        let (action, log_probability) = match self.teachers.get_mut(agent).and_then(Option::as_mut) {
            Some(teacher) => (outputs.of_action(teacher.act(&view, rng)), 0.0),
            None => self.draw(is_past, legal, rng),
        };
        if !is_past {
            let (decisions, closed) = (&mut self.experience.decisions, self.ledger.reopen(game, at, agent));
            let index = decisions.len();
            if let Some((closed, last)) = closed.zip(self.last[agent].replace(index)) {
                decisions[last].close(closed, Next::Decision(index));
            }
            decisions.push(Decision {
                legal,
                action,
                log_probability,
                importance: 1.0,
                ..Decision::default()
            });
        }
        outputs.actions[action]
    }

    fn earn(&mut self, game: &G, _slot: usize, at: &Position<G::State>) {
        self.ledger.record(game, at);
        feedback::pay(game, at, fixed_minds(&mut self.seatings[self.seating]));
        self.experience.progress.reward += f64::from(game.rewards(&at.state)[self.side]);
    }

    /// Closes each agent's last transition. A dead agent's has stayed open, so it includes its faction's final reward.
    fn end(&mut self, game: &G, _slot: usize, episode: &Episode<G::State>) {
        let end = episode.position();
        feedback::finish(game, end, fixed_minds(&mut self.seatings[self.seating]));
        self.weigh_last_step();
        let cut_off = (end.status == Status::CutOff).then(|| self.values_of_the_living(game, &end.state));
        self.experience.progress.episodes += 1;
        for agent in 0..self.last.len() {
            if let Some((closed, last)) = self.ledger.close(game, end, agent).zip(self.last[agent].take()) {
                let next = cut_off.as_ref().map_or(Next::Ending, |(living, values)| {
                    Next::CutOff(
                        self.ledger.value_at_cut_off(game, end, agent, living, |other| values[other]),
                    )
                });
                self.experience.decisions[last].close(closed, next);
            }
        }
    }
}

impl Networks {
    fn playing(&self, past_self: Option<usize>) -> &Perceptron {
        past_self.map_or(&self.policy, |member| &self.hall[member])
    }

    /// Gives `take` the outputs of `network` for each row of the critic's `inputs`. A policy reads the start of a row.
    fn each_output(
        &self,
        network: &Perceptron,
        inputs: &[f32],
        activations: &mut Activations,
        mut take: impl FnMut(&[f32]),
    ) {
        let width = self.critic.layers[0].height() - 1;
        for block in inputs.chunks(BLOCK * width) {
            let batch = network.inputs(activations, block.len() / width);
            let read = batch.width();
            block
                .chunks_exact(width)
                .enumerate()
                .for_each(|(row, values)| batch.set_row(row, &values[..read]));
            let outputs = network.forward(self.level, activations);
            outputs.strip(0).iter().for_each(|row| take(&row.0[..outputs.width()]));
        }
    }
}

impl Collector<'_> {
    fn is_past(&self, game: &impl Game, agent: Agent) -> bool {
        self.past_self.is_some() && game.spec().agents[agent].faction != self.side
    }

    /// Multiplies the last step's importance weight into every open transition, since each depends on all agents' actions.
    fn weigh_last_step(&mut self) {
        let (importance, decisions) =
            (std::mem::replace(&mut self.importance, 1.0), &mut self.experience.decisions);
        if importance != 1.0 {
            self.last.iter().flatten().for_each(|&open| decisions[open].importance *= importance);
        }
    }

    /// Samples for the next agent of a batch. Returns the index of the policy's output, and its log probability.
    fn draw(&mut self, is_past: bool, legal: Mask, rng: &mut Rng) -> (usize, f32) {
        let (batch, mut probabilities) = (&mut self.batches[usize::from(is_past)], Segment([0.0; _]));
        let outputs = batch.activations.entering(self.networks.policy.layers.len());
        let logits = &outputs.strip(0)[batch.drawn];
        let softmax = dispatch_up_to_avx2!(self.networks.level, simd => {
            Softmax::new(simd, logits, outputs.width(), legal, &mut probabilities)
        });
        let tremble = self.recipe.settings.tremble;
        let trembles = tremble > 0.0 && rng.unit() < tremble;
        let action = if trembles { legal.pick(rng) } else { legal.draw(&probabilities.0, rng) };
        if tremble > 0.0 {
            let (own, tremble) = (probabilities.0[action], tremble as f32);
            self.importance *= own / ((1.0 - tremble) * own + tremble / legal.len() as f32);
        }
        batch.drawn += 1;
        (action, logits.0[action] - softmax.log_total)
    }

    /// Returns the learning agents that are alive, and the critic's values for them, indexed by agent.
    #[cold]
    fn values_of_the_living<G: Game>(&mut self, game: &G, state: &G::State) -> (Vec<Agent>, Vec<f32>) {
        let (mut living, mut values) = (self.recipe.agents.clone(), vec![0.0; self.last.len()]);
        living.retain(|&agent| {
            self.seatings[self.seating][agent].fixed().is_none() && game.active(state, agent)
        });
        for &agent in &living {
            let (observation, whole) = self.row.split_at_mut(self.recipe.policy_widths[0]);
            self.recipe.encoding.write(game, state, agent, observation);
            if !whole.is_empty() {
                game.global_state(state, game.spec().agents[agent].faction, whole);
            }
            let keep = |outputs: &[f32]| values[agent] = outputs[0];
            self.networks.each_output(
                &self.networks.critic,
                &self.row,
                &mut self.batches[0].activations,
                keep,
            );
        }
        (living, values)
    }

    /// Computes the values, the advantages and the statistics of the inputs. Choosing an action needs no value, so the
    /// critic waits until now and runs on large batches.
    fn finish(mut self) {
        let Experience { inputs, decisions, magnet_logits, seen, progress } = &mut *self.experience;
        progress.decisions = decisions.len() as u64;
        let mut decisions = decisions.iter_mut();
        self.networks.each_output(
            &self.networks.critic,
            inputs,
            &mut self.batches[0].activations,
            |outputs| {
                decisions.next().expect("each row is a decision's").value = outputs[0];
            },
        );
        if let Some(magnet) = &self.networks.magnet {
            let keep = |logits: &[f32]| magnet_logits.extend_from_slice(logits);
            self.networks.each_output(magnet, inputs, &mut self.batches[0].activations, keep);
        }
        *seen = dispatch_up_to_avx2!(self.networks.level, _ => Scaling::of(inputs, self.row.len()));
        self.experience.estimate_advantages(self.recipe.settings.lambda as f32);
    }
}
