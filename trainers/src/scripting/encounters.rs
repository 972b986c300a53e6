//! The dynamic scripting trainer. It plays one episode, or encounter, at a time, and updates the weights after each.

use super::fitness::{self, Fitness, TurningPoint, Verdict};
use super::weights::{Baseline, Weights};
use super::{Credit, Opponents, ScriptingRecipe, Scripts};
use crate::support::checkpoint::{decode, encode};
use crate::task::fixed_minds;
use crate::{Pace, Player, Pool, Progress, TrainError, Trainer};
use hexgym_env::gym::{Episode, Position, feedback};
use hexgym_env::lockstep::{Cast, Lockstep};
use hexgym_env::{Action, Agent, Game, Mind, Outcome, Rng, Seed, WithGame};
use hexgym_minds::Blueprint;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(super) fn start(recipe: &Arc<ScriptingRecipe>, seed: Seed) -> Box<dyn Trainer> {
    recipe.task.game.specialise(Start(recipe, seed))
}

struct Start<'a>(&'a Arc<ScriptingRecipe>, Seed);

impl WithGame for Start<'_> {
    type Output = Box<dyn Trainer>;

    fn with<G: Game + Clone>(self, game: &G) -> Box<dyn Trainer> {
        let (Self(recipe, seed), agents) = (self, game.spec().agents.len());
        let encounters = Encounters {
            recipe: recipe.clone(),
            seed,
            state: State {
                played: 0,
                weights: recipe.first_weights.clone(),
                unbeaten: None,
                turning_point: TurningPoint::default(),
            },
            baselines: vec![Baseline::default(); recipe.first_weights.len()],
            seatings: recipe.task.seatings.clone(),
            pool: recipe.task.pool(),
            scripts: recipe.scripts.clone(),
            playing: vec![None; agents],
            seating_of: vec![0; agents],
            last_choice: vec![0; agents],
            latest: Progress::default(),
            progress: Progress::default(),
        };
        Box::new(Scripting {
            game: game.clone(),
            lockstep: Lockstep::new(game, 1, false),
            encounters,
            pace: None,
        })
    }
}

struct Scripting<G: Game> {
    game: G,
    lockstep: Lockstep<G>,
    encounters: Encounters,
    pace: Option<Pace>,
}

struct Encounters {
    recipe: Arc<ScriptingRecipe>,
    seed: Seed,
    state: State,
    /// Each group's recent fitness.
    baselines: Vec<Baseline>,
    seatings: Vec<Vec<Player>>,
    pool: Pool,
    scripts: Scripts,
    /// For each learning agent, which of its scripts it plays. If its body is drawn, that is known once it has acted.
    playing: Vec<Option<usize>>,
    /// For each agent, the seating that its player comes from in this encounter.
    seating_of: Vec<usize>,
    /// For each learning agent, the tick of its latest decision, which estimates how long it survived.
    last_choice: Vec<u64>,
    /// `latest` counts the current encounter, and `progress` sums the round's earlier ones.
    latest: Progress,
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
struct State {
    played: u64,
    /// Each group's rule weights.
    weights: Vec<Weights>,
    /// The seating of the last encounter, or `None` if the learner won it.
    unbeaten: Option<usize>,
    turning_point: TurningPoint,
}

impl Encounters {
    /// The fixed minds that play in this encounter, each with its agent.
    fn opponents(&mut self) -> impl Iterator<Item = (Agent, &mut hexgym_minds::AnyMind)> {
        let seating_of = &self.seating_of;
        self.seatings.iter_mut().enumerate().flat_map(move |(index, seating)| {
            fixed_minds(seating).filter(move |(agent, _)| seating_of[*agent] == index)
        })
    }
}

impl<G: Game> Cast<G> for Encounters {
    /// Draws each agent's player and script.
    fn begin(&mut self, game: &G, _slot: usize, _index: u64, rng: &mut Rng) {
        let settings = &self.recipe.settings;
        self.last_choice.fill(0);
        self.latest = Progress { episodes: 1, ..Progress::default() };
        let kept = self.state.unbeaten.filter(|_| settings.opponents == Opponents::WhenBeaten);
        let shared = kept.unwrap_or_else(|| self.pool.draw(rng));
        for (agent, seating) in self.seating_of.iter_mut().enumerate() {
            *seating = if settings.opponents == Opponents::EachAgent { self.pool.draw(rng) } else { shared };
            match (&mut self.seatings[*seating][agent], &mut self.scripts[agent]) {
                (Player::Fixed(mind), _) => mind.reset(),
                (_, Some(scripts)) => {
                    self.playing[agent] = (!game.spec().agents[agent].awaits_body()).then_some(0);
                    for (group, script) in &mut scripts.each {
                        let weights = &self.state.weights[*group];
                        script.reset();
                        script.draw(
                            &weights.weights,
                            weights.culled_above(&settings.learning).unwrap_or(u32::MAX),
                            rng,
                        );
                    }
                }
                // A learning agent has no script only if it has no actions, and then it never has to choose.
                _ => {}
            }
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
        if let Player::Fixed(mind) = &mut self.seatings[self.seating_of[agent]][agent] {
            return mind.act(&view, rng);
        }
        self.latest.decisions += 1;
        self.last_choice[agent] = at.clock;
        let scripts = self.scripts[agent].as_mut().expect("it learns");
        let place = *self.playing[agent].get_or_insert_with(|| scripts.place(&view));
        scripts.each[place].1.act(&view, rng)
    }

    fn earn(&mut self, game: &G, _slot: usize, at: &Position<G::State>) {
        feedback::pay(game, at, self.opponents());
        self.latest.reward +=
            game.rewards(&at.state).get(self.recipe.task.faction).map_or(0.0, |&reward| f64::from(reward));
    }

    /// Updates the weights.
    fn end(&mut self, game: &G, _slot: usize, episode: &Episode<G::State>) {
        self.progress += self.latest;
        feedback::finish(game, episode.position(), self.opponents());
        let Self { state, recipe, .. } = self;
        let (learning, end) = (&recipe.settings.learning, episode.position());
        let rng = &mut self.seed.child(state.played).child(1).rng();
        let verdicts: Vec<Verdict> =
            (0..game.spec().factions.len()).map(|faction| Verdict::new(game, &end.state, faction)).collect();
        for (agent, scripts) in self.scripts.iter().enumerate() {
            let script =
                scripts.as_ref().zip(self.playing[agent]).map(|(scripts, place)| &scripts.each[place]);
            if let Some((group, script)) =
                script.filter(|_| self.seatings[self.seating_of[agent]][agent].fixed().is_none())
            {
                let lasted = self.last_choice[agent] as f64 / end.clock.max(1) as f64;
                let faction = game.spec().agents[agent].faction;
                let fitness = match recipe.settings.fitness {
                    Fitness::Result => fitness::of_result(game, end, faction),
                    Fitness::Survival => verdicts[faction].member(game, &end.state, agent, lasted),
                };
                let drawn = (recipe.settings.credit == Credit::Drawn).then(|| script.drawn());
                state.weights[*group].learn(
                    drawn.as_deref().unwrap_or(script.fired()),
                    fitness,
                    &mut self.baselines[*group],
                    learning,
                    rng,
                );
            }
        }
        let verdict = &verdicts[recipe.task.faction];
        if verdict.outcome != Outcome::Draw {
            state
                .weights
                .iter_mut()
                .for_each(|weights| weights.scale(verdict.outcome == Outcome::Win, learning, rng));
        }
        state.unbeaten = (verdict.outcome != Outcome::Win).then_some(self.seating_of[0]);
        state.turning_point.record(verdict.teams());
        state.played += 1;
    }
}

impl<G: Game> Trainer for Scripting<G> {
    fn next_round(&self) -> u64 {
        let task = &self.encounters.recipe.task;
        task.round_length().min(Pace::of(self.pace, self.encounters.state.played, task).left)
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = Some(pace);
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let (first, seed, count) = (self.encounters.state.played, self.encounters.seed, self.next_round());
        self.lockstep.play(&self.game, &mut self.encounters, seed, first..first + count);
        Ok(std::mem::take(&mut self.encounters.progress))
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.encounters
            .recipe
            .mind(&self.encounters.state.weights)
            .expect("it differs from the first mind only in its weights")
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let turning_point = &self.encounters.state.turning_point;
        vec![
            ("team_fitness", turning_point.mean(0)),
            ("enemy_fitness", turning_point.mean(1)),
            ("turning_point", turning_point.found.map_or(f64::NAN, |encounter| encounter as f64)),
        ]
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.encounters.state, &self.encounters.baselines))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        // A checkpoint in the older format has no baselines, and has weights for fewer of the default rules.
        let (mut state, baselines): (State, Vec<Baseline>) = decode(saved)
            .or_else(|_| decode(saved).map(|state| (state, self.encounters.baselines.clone())))?;
        let groups = self.encounters.state.weights.len();
        let fits = |(saved, own): (&Weights, &Weights)| saved.weights.len() <= own.weights.len();
        if !self.encounters.recipe.task.allows(state.played)
            || (state.weights.len(), baselines.len()) != (groups, groups)
            || !state.weights.iter().zip(&self.encounters.state.weights).all(fits)
        {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        for (saved, own) in state.weights.iter_mut().zip(&self.encounters.state.weights) {
            saved.weights.resize(own.weights.len(), self.encounters.recipe.settings.learning.min_weight);
        }
        (self.encounters.state, self.encounters.baselines) = (state, baselines);
        Ok(())
    }
}
