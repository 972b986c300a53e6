//! A block holds up to 64 games of a vector environment. It plays duels in SIMD lanes where it can, and other games one
//! at a time. Rust's vector environment and Python's are both lists of blocks.

use super::ledger::Transitions;
use super::single::Seating;
use super::{GymError, Ledger, Origin, Position, Seats, Step, idle};
use crate::episode::streams;
use crate::games::duel::lanes::{Lanes, Observer};
use crate::simd::{Column, LANES, each_lane};
use crate::{Action, Agent, Game, Mask, Mind, Questions, Status};

/// Up to [`LANES`] games, each with a learner and opponents as in an [`Env`](super::Env). Methods take a set of games
/// as a `u64`, in which bit `i` stands for game `i`.
#[derive(Clone)]
pub struct GameBlock<G: Game, M> {
    /// One for each game, or only one if the games are in lanes.
    seatings: Vec<Seating<G, M>>,
    lanes: Option<Box<(Lanes, Observer)>>,
    /// The episode that each game is playing.
    pub origins: Vec<Origin>,
    /// What the last reset or step of each game gave.
    pub results: Results,
}

/// Each game's next decision, and the result of its last one. The fields are those of [`Batch`](super::Batch).
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Results {
    pub agents: Column<Agent>,
    /// Each game's legal actions. No mask is empty, because a game that has terminated keeps its last one.
    pub legal: Column<Mask>,
    pub rewards: Column<f32>,
    pub ticks: Column<u64>,
    pub discounts: Column<f32>,
    pub terminated: u64,
    pub truncated: u64,
}

impl<G: Game, M: Mind + Clone> GameBlock<G, M> {
    /// Divides `count` games into blocks.
    pub fn for_games(game: &G, seats: Seats<M>, count: usize) -> Result<Vec<Self>, GymError> {
        let seating = Seating::new(game, seats)?;
        let (agent, mut others) = (seating.agent, seating.seats.iter().flatten());
        let has_one_foe = others.next().is_some_and(Mind::is_memoryless) && others.next().is_none();
        let has_lane_form = has_one_foe && seating.seats.drawn().is_none();
        let mut lanes = Lanes::for_episodes(game, if has_lane_form { count } else { 0 }).into_iter();
        let block = |first: usize| {
            let size = LANES.min(count - first);
            let lanes =
                lanes.next().map(|lanes| Box::new((lanes.clone(), Observer::new(game, &lanes, agent))));
            let (agents, legal) =
                (Column([agent; LANES]), Column([game.spec().agents[agent].offered; LANES]));
            let mut block = Self {
                seatings: vec![seating.clone(); if lanes.is_some() { 1 } else { size }],
                lanes,
                origins: vec![Origin::default(); size],
                results: Results { agents, legal, ..Results::default() },
            };
            block.set_rewards(game, 1.0, 0.0);
            block
        };
        Ok((0..count).step_by(LANES).map(block).collect())
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`].
    pub fn set_rewards(&mut self, game: &G, discount: f64, shaping: f32) {
        let slots = if self.lanes.is_some() { LANES } else { 1 };
        let ledger = Ledger::new(game, discount, shaping).with_slots(slots);
        self.seatings.iter_mut().for_each(|seating| seating.ledger = ledger.clone());
        self.open_accounts(game, u64::MAX);
    }

    /// Lets games that have terminated be observed too, at a small cost in speed.
    pub fn keep_last_states(&mut self) {
        self.lanes.iter_mut().for_each(|both| both.0.keeps_last_states = true);
    }

    /// The set of all the games in this block.
    #[inline]
    #[must_use]
    pub fn all(&self) -> u64 {
        Mask::first(self.origins.len()).bits()
    }

    /// Starts each chosen game on the episode that its origin names. Episodes that end before the caller has a decision
    /// are skipped.
    pub fn start(&mut self, game: &G, chosen: u64) -> Result<(), GymError> {
        let Self { seatings, lanes, origins, results } = self;
        let Some((lanes, _)) = lanes.as_deref_mut() else {
            return each_lane(chosen).try_for_each(|index| {
                origins[index].skip_empty(|origin| {
                    let step = seatings[index].start(game, origin);
                    results.note(index, step);
                    results.note_decision(index, game, &seatings[index]);
                    !step.done()
                })
            });
        };
        let Seating { agent, seats, .. } = &mut seatings[0];
        for lane in each_lane(chosen) {
            let (chance, choices) = streams(origins[lane].seed());
            lanes.start(game, lane, &chance, &choices);
            results.note(lane, Step { discount: 1.0, ..Step::default() });
            results.legal[lane] = Mask::from_bits((lanes.legal(*agent)[lane] as u16).into());
        }
        // Agent 0 chooses first, so a foe in that seat chooses before the caller is asked.
        seats[0].iter_mut().for_each(|foe| lanes.ask(game, 0, chosen, foe));
        self.open_accounts(game, chosen);
        Ok(())
    }

    /// In lanes, a decision's account is open from the moment that the decision is due.
    fn open_accounts(&mut self, game: &G, chosen: u64) {
        let Seating { agent, ledger, .. } = &mut self.seatings[0];
        if let Some(decisions) = self.lanes.as_mut().and_then(|both| both.0.decisions(game, *agent, chosen)) {
            ledger.reopen_in_lanes(0, *agent, &decisions, &mut Transitions::default());
        }
    }

    /// The games whose entry in `actions` is not legal.
    #[inline]
    #[must_use]
    pub fn illegal(&self, actions: &[Action]) -> u64 {
        let pairs = self.results.legal.iter().zip(actions).rev();
        pairs.fold(0, |games, (legal, &action)| games << 1 | u64::from(!legal.contains(action)))
    }

    /// Steps the games in `moving`, which must be running. Those also in `pausing` take the action that [`idle`]
    /// returns. The rest take their entry in `actions`, which must be legal.
    pub fn step(&mut self, game: &G, actions: &[Action], moving: u64, pausing: u64) {
        let Self { seatings, lanes, results, .. } = self;
        let Some((lanes, _)) = lanes.as_deref_mut() else {
            let action_in = |index: usize, results: &Results| match pausing >> index & 1 {
                0 => actions[index],
                _ => idle(game.spec().role_of(results.agents[index]), results.legal[index]),
            };
            if seatings[0].seats.takes_questions() {
                return step_together(game, seatings, results, moving, &action_in);
            }
            for index in each_lane(moving) {
                let seating = &mut seatings[index];
                results.note(index, seating.step(game, action_in(index, results)));
                results.note_decision(index, game, seating);
            }
            return;
        };
        let Seating { agent, seats, ledger, episode, .. } = &mut seatings[0];
        let (agent, before, mut closed) = (*agent, *lanes.clocks(), Transitions::default());
        let foe = seats[agent ^ 1].as_mut().expect("lanes are used only against a mind");
        lanes.act_and_wait(game, agent, actions, [moving, moving & pausing], foe);
        if let Some(decisions) = lanes.decisions(game, agent, moving) {
            ledger.reopen_in_lanes(0, agent, &decisions, &mut closed);
        }
        for lane in each_lane(closed.lanes) {
            (results.rewards[lane], results.discounts[lane]) = (closed.rewards[lane], closed.discounts[lane]);
            results.ticks[lane] = ((lanes.clocks()[lane] - before[lane]) as u16).into();
            results.legal[lane] = Mask::from_bits((lanes.legal(agent)[lane] as u16).into());
        }
        for lane in each_lane(moving & !lanes.running()) {
            let end = &mut episode.position;
            lanes.unload(game, lane, end);
            ledger.slot(lane).record(game, end);
            results.note(lane, Step::of(ledger.close(game, end, agent).unwrap_or_default(), end.status));
            if end.status == Status::CutOff {
                results.legal[lane] = game.legal(&end.state, agent);
            }
        }
    }

    /// The index of the lineup that one game drew for its episode, if there are several.
    #[must_use]
    pub fn drawn(&self, index: usize) -> Option<usize> {
        self.seatings.get(index)?.seats.drawn()
    }

    /// Writes the observation of each chosen game into its row of `observations`.
    pub fn observe(&self, game: &G, chosen: u64, observations: &mut [f32]) {
        let width = observations.len() / self.origins.len();
        match self.lanes.as_deref() {
            Some((lanes, observer)) if chosen == self.all() => observer.write(game, lanes, observations),
            _ => each_lane(chosen).for_each(|index| {
                let row = &mut observations[index * width..][..width];
                self.look_at(game, index, |at| game.observe(&at.state, self.results.agents[index], row));
            }),
        }
    }

    /// Calls `look` with the position of one game.
    #[inline(always)]
    pub fn look_at<T>(&self, game: &G, index: usize, look: impl FnOnce(&Position<G::State>) -> T) -> T {
        let Some((lanes, _)) = self.lanes.as_deref() else {
            return look(self.seatings[index].episode.position());
        };
        let mut position = self.seatings[0].episode.position().clone();
        lanes.unload(game, index, &mut position);
        look(&position)
    }
}

/// Steps the games in `moving` one turn of the rules at a time, so that a mind answers for all of them at once.
fn step_together<G: Game, M: Mind>(
    game: &G,
    seatings: &mut [Seating<G, M>],
    results: &mut Results,
    moving: u64,
    action_in: &dyn Fn(usize, &Results) -> Action,
) {
    let (mut unfinished, mut questions) = (0, Questions::default());
    for index in each_lane(moving) {
        match seatings[index].begin_step(game, action_in(index, results)) {
            Some(step) => results.note(index, step),
            None => unfinished |= 1 << index,
        }
    }
    while unfinished != 0 {
        each_lane(unfinished).for_each(|index| seatings[index].pose(game, &mut questions));
        questions.answer();
        for index in each_lane(unfinished) {
            if !seatings[index].proceed(game) {
                results.note(index, seatings[index].end_step(game, results.agents[index]));
                unfinished &= !(1 << index);
            }
        }
    }
    each_lane(moving).for_each(|index| results.note_decision(index, game, &seatings[index]));
}

impl Results {
    /// The games whose episodes are over.
    #[inline]
    #[must_use]
    pub fn over(&self) -> u64 {
        self.terminated | self.truncated
    }

    /// Fills `masks` with a row of `actions` flags for each game, starting from game 0.
    pub fn write_masks(&self, actions: usize, masks: &mut [bool]) {
        // Whole blocks of eight flags are quickest. What they write past a row's end is overwritten by the next row.
        let (mut rest, blocks) = (masks, actions.div_ceil(8));
        for legal in &self.legal[..rest.len() / actions] {
            match rest.as_chunks_mut().0.get_mut(..blocks) {
                Some(blocks) => legal.write_blocks(blocks),
                None => legal.write_flags(&mut rest[..actions]),
            }
            rest = &mut rest[actions..];
        }
    }

    #[inline(always)]
    fn note(&mut self, index: usize, step: Step) {
        (self.rewards[index], self.ticks[index], self.discounts[index]) =
            (step.reward, step.ticks, step.discount);
        self.terminated = self.terminated & !(1 << index) | u64::from(step.terminated) << index;
        self.truncated = self.truncated & !(1 << index) | u64::from(step.truncated) << index;
    }

    #[inline(always)]
    fn note_decision<G: Game, M>(&mut self, index: usize, game: &G, seating: &Seating<G, M>) {
        let Position { state, status, .. } = seating.episode.position();
        let legal = if *status == Status::Ended { Mask::EMPTY } else { game.legal(state, seating.agent) };
        self.agents[index] = seating.agent;
        if !legal.is_empty() {
            self.legal[index] = legal;
        }
    }
}
