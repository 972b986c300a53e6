//! Records an episode as it is played.

use super::{End, FORMAT, GameFiles, Names, Replay, Step, VERSION};
use hexgym_env::gym::{Episode, Position, feedback};
use hexgym_env::{Action, Agent, AnyGame, AnyState, Event, Game, Mind, Outcome, Rng, Seed, Status, View};
use hexgym_minds::AnyMind;
use std::collections::HashMap;

pub(crate) struct Recorder<'a> {
    game: &'a AnyGame,
    episode: Episode<AnyState>,
    replay: Replay,
    /// The index of each of the replay's reasons.
    reasons: HashMap<String, usize>,
}

impl<'a> Recorder<'a> {
    pub fn start(game: &'a AnyGame, game_files: &GameFiles, minds: Vec<String>, seed: Seed) -> Self {
        let mut episode = Episode::new(game);
        episode.start(game, seed);
        let replay = Replay {
            format: FORMAT.to_owned(),
            version: VERSION,
            game: game_files.clone(),
            names: Names::of(game.spec()),
            minds,
            seed,
            reasons: Vec::new(),
            steps: Vec::new(),
            end: End::default(),
        };
        Self { game, episode, replay, reasons: HashMap::new() }
    }

    /// Starts a replay's episode again from its first state.
    pub fn again(game: &'a AnyGame, replay: &Replay) -> Self {
        let mut recorder = Self::start(game, &replay.game, replay.minds.clone(), replay.seed);
        // Keep the stored format version, because it determines how the game's files are read.
        recorder.replay.version = replay.version;
        recorder
    }

    pub fn position(&self) -> &Position<AnyState> {
        self.episode.position()
    }

    pub fn running(&self) -> bool {
        self.episode.running()
    }

    /// Plays and records one step. `choose` gives each due agent's action, and the reason for it.
    pub fn step(&mut self, mut choose: impl FnMut(Agent, &dyn View, &mut Rng) -> (Action, String)) -> &Step {
        let Self { game, episode, replay, reasons } = self;
        let mut step = Step { tick: episode.position().clock, choices: Vec::new(), events: Vec::new() };
        episode.choose_all(*game, |agent, position, rng| {
            let (action, reason) = choose(agent, &game.view(&position.state, agent), rng);
            let index = *reasons.entry(reason).or_insert_with_key(|reason| {
                replay.reasons.push(reason.clone());
                replay.reasons.len() - 1
            });
            step.choices.push((agent, action, index));
            action
        });
        episode.step(*game, &mut step.events);
        step.events.retain(|(_, event)| !matches!(event, Event::Declared { .. }));
        replay.steps.push(step);
        self.last_step()
    }

    pub fn last_step(&self) -> &Step {
        self.replay.steps.last().expect("a step has been played")
    }

    /// Plays one of `replay`'s steps. Returns whether its choices were legal and produced the recorded events.
    pub fn repeat(&mut self, replay: &Replay, step: &Step) -> bool {
        let (Position { state, clock, .. }, mut choices) = (self.position(), step.choices.iter());
        let possible = self.running()
            && *clock == step.tick
            && self.game.due(state).iter().eq(step.choices.iter().map(|(agent, ..)| agent))
            && (step.choices.iter()).all(|&(agent, action, reason)| {
                self.game.legal(state, agent).contains(action) && reason < replay.reasons.len()
            });
        let mut recall =
            || choices.next().map(|&(_, action, reason)| (action, replay.reasons[reason].clone()));
        possible
            && self.step(|_, _, _| recall().expect("there is a choice for each who is due")).events
                == step.events
    }

    /// Plays and records one step, asking each due agent's mind for its action.
    pub fn consult(&mut self, minds: &mut [AnyMind]) -> &Step {
        self.step(|agent, view, rng| (minds[agent].act(view, rng), minds[agent].reason(view)));
        self.tell(minds);
        self.last_step()
    }

    /// Tells the minds what the last step gave.
    pub fn tell(&self, minds: &mut [AnyMind]) {
        feedback::pay(self.game, self.position(), minds.iter_mut().enumerate());
        feedback::finish(self.game, self.position(), minds.iter_mut().enumerate());
    }

    /// Has `minds` play the rest of the episode, and returns the replay.
    pub fn play_out(mut self, minds: &mut [AnyMind]) -> Replay {
        while self.running() {
            self.consult(minds);
        }
        self.finish()
    }

    pub fn finish(self) -> Replay {
        let (Position { state, status, clock, .. }, factions) = (self.position(), &self.game.spec().factions);
        let winners =
            (0..factions.len()).filter(|&faction| self.game.outcome(state, faction) == Outcome::Win);
        let end = End {
            tick: *clock,
            board: self.game.draw(state),
            winners: winners.map(|faction| factions[faction].clone()).collect(),
            cut_off: *status == Status::CutOff,
        };
        Replay { end, ..self.replay }
    }
}
