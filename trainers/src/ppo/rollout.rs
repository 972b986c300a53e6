//! Plays a round's episodes, and records the learner's decisions.

use super::PpoRecipe;
use super::experience::{Decision, Experience, Next};
use super::loss::softmax;
use super::warm_start::{Phase, WarmStart};
use crate::Player;
use crate::parallel;
use hexgym_env::gym::{Episode, Ledger, Position, Stakes};
use hexgym_env::input::Result;
use hexgym_env::{Action, Agent, Game, Mask, Mind, Rng, Seed, Status, WithGame};
use hexgym_minds::{AnyMind, Perceptron};
use std::ops::Range;

/// A round is split into at most this many jobs whatever the thread count, so its decisions always come in one order.
const JOBS: u64 = 32;

/// The networks that a rollout uses. `hall` holds the past policies that are opponents in self-play.
#[derive(Clone)]
pub(super) struct Players {
    pub policy: Perceptron,
    pub critic: Perceptron,
    pub hall: Vec<Perceptron>,
}

/// Plays `episodes` in parallel, and returns each job's rollout. Episode n is seeded with `seed.child(n)`.
pub(super) fn play(
    recipe: &PpoRecipe,
    players: &Players,
    seed: Seed,
    episodes: Range<u64>,
) -> Result<Vec<Experience>> {
    let count = episodes.end - episodes.start;
    let (jobs, start) = (JOBS.min(count), episodes.start);
    let teachers = match &recipe.warm_start {
        Some(WarmStart::Teacher(minds)) if recipe.phase(start) == Phase::Imitating => &minds[..],
        _ => &[],
    };
    let job = |job: usize| {
        recipe.task.check_going()?;
        let [first, end] = [job, job + 1].map(|job| start + count * job as u64 / jobs);
        let experience =
            recipe.task.game.specialise(Rollout { recipe, players, teachers, seed, episodes: first..end });
        recipe.task.check_going().map(|()| experience)
    };
    parallel::try_map(0..jobs as usize, job)
}

struct Rollout<'a> {
    recipe: &'a PpoRecipe,
    players: &'a Players,
    teachers: &'a [Option<AnyMind>],
    seed: Seed,
    episodes: Range<u64>,
}

impl WithGame for Rollout<'_> {
    type Output = Experience;

    fn with<G: Game + Clone>(self, game: &G) -> Experience {
        let PpoRecipe { task, settings, .. } = self.recipe;
        let mut recorder = Recorder {
            game,
            recipe: self.recipe,
            players: self.players.clone(),
            teachers: self.teachers.to_vec(),
            ledger: Ledger::new(game, settings.discount, settings.shaping as f32),
            last: vec![None; game.spec().agents.len()],
            row: vec![0.0; self.recipe.widths[1][0]],
            experience: Experience::default(),
        };
        let (mut episode, mut seatings, pool) = (Episode::new(game), task.seatings.clone(), task.pool());
        for number in self.episodes.take_while(|_| (task.keep_going)()) {
            let seed = self.seed.child(number);
            episode.start(game, seed);
            let mut rng = seed.named("opponent").rng();
            // The margin fades, so that in the end only the result counts.
            let margin = settings.margin * (1.0 - number as f64 / task.episodes as f64);
            recorder.ledger.set_stakes(Stakes { stall: settings.stall as f32, margin: margin as f32 });
            recorder.play(&mut episode, &mut seatings[pool.draw(&mut rng)], &mut rng);
        }
        recorder.experience.estimate_advantages(settings.lambda as f32);
        recorder.experience.progress.decisions = recorder.experience.decisions.len() as u64;
        recorder.experience
    }
}

struct Recorder<'a, G> {
    game: &'a G,
    recipe: &'a PpoRecipe,
    players: Players,
    /// For each agent, the mind that chooses in the policy's place. Empty unless the policy is imitating.
    teachers: Vec<Option<AnyMind>>,
    ledger: Ledger,
    /// For each agent, the index in `experience.decisions` of its latest decision in this episode.
    last: Vec<Option<usize>>,
    /// A buffer for the latest inputs: the agent's observation, followed by the global state for a central critic.
    row: Vec<f32>,
    experience: Experience,
}

impl<G: Game> Recorder<'_, G> {
    fn play(&mut self, episode: &mut Episode<G::State>, seating: &mut [Player], rng: &mut Rng) {
        let (game, (side, past_self)) = (self.game, self.sides(seating, rng));
        for player in &mut *seating {
            if let Player::Fixed(mind) = player {
                mind.reset();
            }
        }
        self.teachers.iter_mut().flatten().for_each(Mind::reset);
        while episode.running() {
            episode.choose_all(game, |agent, position, rng| match &mut seating[agent] {
                Player::Fixed(mind) => mind.act(&game.view(&position.state, agent), rng),
                _ => self.decide(
                    position,
                    agent,
                    past_self.filter(|_| game.spec().agents[agent].faction != side),
                    rng,
                ),
            });
            episode.step(game, &mut ());
            self.ledger.record(game, episode.position());
            self.experience.progress.reward +=
                f64::from(game.rewards(episode.state()).get(side).copied().unwrap_or(0.0));
        }
        self.finish(episode.position(), seating);
    }

    /// Returns the faction that the current policy is scored for, and the index of the past policy that plays the
    /// other learning factions, if this episode has one.
    fn sides(&self, seating: &[Player], rng: &mut Rng) -> (usize, Option<usize>) {
        let (hall, spec) = (self.players.hall.len(), self.game.spec());
        if hall > 0 && rng.unit() < self.recipe.settings.hall_share.unwrap_or(0.0) {
            let learns =
                |&faction: &usize| spec.members(faction).any(|agent| seating[agent].fixed().is_none());
            let sides: Vec<usize> = (0..spec.factions.len()).filter(learns).collect();
            return (sides[rng.below(sides.len())], Some(rng.below(hall)));
        }
        (self.recipe.task.faction, None)
    }

    fn decide(
        &mut self,
        position: &Position<G::State>,
        agent: Agent,
        past_self: Option<usize>,
        rng: &mut Rng,
    ) -> Action {
        let (state, offered) = (&position.state, self.recipe.offered);
        let actions = self.game.legal(state, agent);
        if actions.len() == 1 {
            // A forced action has no policy gradient, so it counts as part of the previous transition.
            return actions.pick(rng);
        }
        let output_of = |action: Action| (offered.bits() & Mask::first(action).bits()).count_ones() as usize;
        let legal = actions.iter().fold(Mask::EMPTY, |mask, action| mask.with(output_of(action), true));
        self.observe(state, agent);
        let policy = past_self.map_or(&mut self.players.policy, |member| &mut self.players.hall[member]);
        let (scores, mut chances) =
            (policy.outputs(&self.row[..self.recipe.widths[0][0]]), [0.0; Mask::CAPACITY]);
        let log_total = softmax(scores, legal, &mut chances);
        let action = match self.teachers.get_mut(agent) {
            Some(Some(teacher)) => output_of(teacher.act(&self.game.view(state, agent), rng)),
            _ => legal.draw(&chances, rng),
        };
        if past_self.is_none() {
            let (index, log_chance) = (self.experience.decisions.len(), scores[action] - log_total);
            if let Some((closed, last)) =
                self.ledger.reopen(self.game, position, agent).zip(self.last[agent].replace(index))
            {
                let last = &mut self.experience.decisions[last];
                (last.reward, last.discount, last.next) =
                    (closed.reward, closed.discount, Next::Decision(index));
            }
            let value = self.players.critic.outputs(&self.row)[0];
            self.experience.decisions.push(Decision {
                legal,
                action,
                log_chance,
                value,
                ..Decision::default()
            });
            self.experience.inputs.extend_from_slice(&self.row);
        }
        offered.iter().nth(action).expect("a legal action is one of those offered")
    }

    fn observe(&mut self, state: &G::State, agent: Agent) {
        let (observation, whole) = self.row.split_at_mut(self.recipe.widths[0][0]);
        self.game.observe(state, agent, observation);
        if !whole.is_empty() {
            self.game.global_state(state, self.game.spec().agents[agent].faction, whole);
        }
    }

    /// Closes each agent's last transition. A dead agent's has stayed open, so it includes its faction's final
    /// reward.
    fn finish(&mut self, end: &Position<G::State>, seating: &[Player]) {
        self.experience.progress.episodes += 1;
        let values = (end.status == Status::CutOff).then(|| self.values_at_cut_off(end, seating));
        for agent in 0..self.last.len() {
            if let Some((closed, last)) =
                self.ledger.close(self.game, end, agent).zip(self.last[agent].take())
            {
                let next = values.as_ref().map_or(Next::Ending, |values| Next::CutOff(values[agent]));
                let last = &mut self.experience.decisions[last];
                (last.reward, last.discount, last.next) = (closed.reward, closed.discount, next);
            }
        }
    }

    /// Each agent's bootstrap value at a cut-off: the critic's value if it is alive, and otherwise the mean over its
    /// living allies. With no living ally, it is the ledger's `value_without_future`.
    #[cold]
    fn values_at_cut_off(&mut self, end: &Position<G::State>, seating: &[Player]) -> Vec<f32> {
        let (game, seats, state) = (self.game, &self.game.spec().agents, &end.state);
        let (mut own, mut totals) = (vec![None; seats.len()], vec![(0.0, 0.0); game.spec().factions.len()]);
        for &agent in self
            .recipe
            .agents
            .iter()
            .filter(|&&agent| seating[agent].fixed().is_none() && game.active(state, agent))
        {
            self.observe(state, agent);
            let (sum, count) = &mut totals[seats[agent].faction];
            (*sum, *count) =
                (*sum + *own[agent].insert(self.players.critic.outputs(&self.row)[0]), *count + 1.0);
        }
        let stand_in = |agent: Agent| match totals[seats[agent].faction] {
            (_, 0.0) => self.ledger.value_without_future(game, end, agent),
            (sum, count) => sum / count,
        };
        own.iter().enumerate().map(|(agent, own)| own.unwrap_or_else(|| stand_in(agent))).collect()
    }
}
