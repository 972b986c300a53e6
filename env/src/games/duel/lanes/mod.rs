//! The lane engine: up to 64 duels stepped together by SIMD instructions. Each duel occupies one *lane*, which is one
//! index in every column of numbers.
//!
//! Each lane has its episode's own two random generators, so it plays exactly the same duel as the *plain engine*,
//! which is `Duel::step` on one state at a time.

mod decisions;
mod observe;
mod random;
mod starts;
mod tables;
mod tick;

pub use decisions::LaneDecisions;
pub(crate) use observe::Observer;
pub(crate) use starts::Starts;
pub(crate) use tables::MOST_POINTS;
pub(super) use tables::Tables;

use super::{Duel, DuelState, LAST_TICK};
use crate::any_game::{concrete_game, concrete_state};
use crate::combat::fighter::{Fighter, NEVER, Phase};
use crate::episode::Position;
use crate::simd::columns::for_each_span;
use crate::simd::{Column, LANES, each_lane};
use crate::{Action, Agent, Game, InstructionSet, Mind, Rng, Status};
use fearless_simd::Level;
use random::Generators;
use std::hint::select_unpredictable;
use tables::{FIRST_ACTION, FREE, STUNNED};

/// With fewer duels than this, the plain engine is faster.
const FEWEST: usize = 4;

/// Up to `LANES` duels in progress. Every method that takes a game must be given the one that this was made for.
#[derive(Clone)]
pub(crate) struct Lanes {
    level: Level,
    /// The lanes that hold an unfinished episode.
    running: u64,
    /// The lanes where each side must declare.
    due: [u64; 2],
    /// Whether a lane's whole state stays valid after a death, which costs a little time. If this is false, only the
    /// hit points and the clock of such a lane are valid.
    pub keeps_last_states: bool,
    columns: Columns,
}

#[derive(Clone, Default)]
struct Columns {
    fighters: [Fighters; 2],
    now: Column,
    /// Each lane's generator for the rules.
    chance: Generators,
    /// Each lane's generator for the minds.
    choices: Generators,
}

/// One side of every duel.
#[derive(Clone, Default)]
struct Fighters {
    hp: Column,
    fp: Column,
    /// `FREE`, `STUNNED`, or `FIRST_ACTION` plus the index of the action in progress.
    doing: Column,
    ticks_left: Column,
    legal: Column,
    chosen: Column,
}

#[inline(always)]
fn duel<G: Game>(game: &G) -> &Duel {
    concrete_game(game).expect("lanes are made for duels alone")
}

#[inline(always)]
fn tables(duel: &Duel) -> &[Tables; 2] {
    duel.tables.as_ref().expect("lanes are made for duels that fit")
}

impl Lanes {
    /// Returns enough lanes for `episodes` at once, or an empty list if the plain engine should play them. This is the
    /// only place that chooses between the two engines.
    pub fn for_episodes<G: Game>(game: &G, episodes: usize) -> Vec<Self> {
        let fits =
            episodes >= FEWEST && concrete_game::<Duel>(game).is_some_and(|duel| duel.tables.is_some());
        let Some(level) = InstructionSet::in_use().lane_level().filter(|_| fits) else { return Vec::new() };
        let idle = |_| Self {
            level,
            running: 0,
            due: [0; 2],
            keeps_last_states: false,
            columns: Columns::default(),
        };
        (0..episodes.div_ceil(LANES)).map(idle).collect()
    }

    #[inline]
    pub fn running(&self) -> u64 {
        self.running
    }

    #[inline]
    fn due(&self, agent: Agent) -> u64 {
        self.due[agent & 1]
    }

    /// Starts an episode in a lane, with its two generators.
    #[inline(always)]
    pub fn start<G: Game>(&mut self, game: &G, lane: usize, chance: &Rng, choices: &Rng) {
        let (lane, columns) = (lane % LANES, &mut self.columns);
        for (own, tables) in columns.fighters.iter_mut().zip(tables(duel(game))) {
            (own.hp[lane], own.fp[lane], own.legal[lane]) = (tables.most_hp, tables.most_fp, tables.offered);
            (own.doing[lane], own.ticks_left[lane]) = (FREE, 0);
        }
        columns.now[lane] = 0;
        columns.chance.set(lane, chance);
        columns.choices.set(lane, choices);
        self.running |= 1 << lane;
        self.due = self.due.map(|due| due | 1 << lane);
    }

    /// The ticks since each lane's episode began.
    #[inline(always)]
    pub fn clocks(&self) -> &Column {
        &self.columns.now
    }

    /// Each lane's legal actions for `agent`, as bits.
    #[inline(always)]
    pub fn legal(&self, agent: Agent) -> &Column {
        &self.columns.fighters[agent & 1].legal
    }

    /// Copies a lane into `position`. After a death, the copy is complete only if `keeps_last_states` is set.
    #[inline(always)]
    pub fn unload<G: Game>(&self, game: &G, lane: usize, position: &mut Position<G::State>) {
        let lane = lane % LANES;
        let state: &mut DuelState = concrete_state(&mut position.state).expect("a duel has a duel's state");
        let [first, second] = [0, 1].map(|side| self.columns.fighters[side].hp[lane] as u32);
        position.clock = (self.columns.now[lane] as u32).into();
        position.status = match first.min(second) {
            0 => Status::Ended,
            _ if self.running >> lane & 1 == 1 => Status::Running,
            _ => Status::CutOff,
        };
        if position.status == Status::Ended && !self.keeps_last_states {
            (state.fighters[0].hp, state.fighters[1].hp, state.due) = (first, second, 0);
        } else {
            (state.fighters, state.now) = self.fighters(duel(game), lane);
            state.last_tick = LAST_TICK;
            state.due = (self.due[0] >> lane & 1 | (self.due[1] >> lane & 1) << 1) as u8;
        }
    }

    /// A lane's fighters as the plain engine holds them, and its tick.
    #[inline(always)]
    fn fighters(&self, duel: &Duel, lane: usize) -> ([Fighter; 2], u32) {
        let (lane, tables) = (lane % LANES, tables(duel));
        let now = self.columns.now[lane] as u32;
        let fighter = |side: usize| {
            let own = &self.columns.fighters[side];
            let doing = own.doing[lane];
            let busy = select_unpredictable(
                tables[side].winds_up[doing as usize % 16] == 0,
                Phase::Guarding,
                Phase::WindingUp,
            );
            let idle = select_unpredictable(doing == STUNNED, Phase::Stunned, Phase::Free);
            Fighter {
                hp: own.hp[lane] as u32,
                fp: own.fp[lane] as u32,
                until: select_unpredictable(doing == FREE, NEVER, now + own.ticks_left[lane] as u32),
                owed: tables[side].owed[doing as usize % 16].into(),
                phase: select_unpredictable(doing >= FIRST_ACTION, busy, idle),
                skill: (doing - FIRST_ACTION).max(0) as u8,
            }
        };
        ([fighter(0), fighter(1)], now)
    }

    /// The decisions that `agent` is due to make in the lanes `among`, or `None` if there are none.
    #[inline(always)]
    pub fn decisions<'a, G: Game>(
        &'a mut self,
        game: &'a G,
        agent: Agent,
        among: u64,
    ) -> Option<LaneDecisions<'a>> {
        let lanes = self.due(agent) & among;
        (lanes != 0).then(|| LaneDecisions::new(self, duel(game), agent, lanes))
    }

    /// Takes an action for `agent` in the lanes `moving`, except that it waits for a tick in the lanes `pausing`. Then
    /// `foe` plays on until `agent` is due again or the duel is over.
    pub fn act_and_wait<G: Game>(
        &mut self,
        game: &G,
        agent: Agent,
        actions: &[Action],
        [mut moving, pausing]: [u64; 2],
        foe: &mut impl Mind,
    ) {
        let chosen = self.columns.fighters[agent & 1].chosen.iter_mut();
        chosen.zip(actions).for_each(|(chosen, &action)| *chosen = action as i16);
        // When both agents are due, agent 0 chooses first. So if the foe is agent 0, it has already chosen.
        self.ask(game, agent ^ 1, if agent == 0 { moving } else { 0 }, foe);
        for lane in each_lane(pausing) {
            let own = &mut self.columns.fighters[agent & 1];
            (own.chosen[lane], own.ticks_left[lane]) = (FREE - FIRST_ACTION, 1);
        }
        while moving != 0 {
            let stepped = moving & !self.step(game, moving);
            moving = stepped & !self.due(agent);
            self.ask(game, agent ^ 1, if agent == 0 { moving } else { stepped }, foe);
        }
    }

    /// Asks `mind` for `agent`'s action in each lane of `among` where that agent is due.
    #[inline(always)]
    pub fn ask<G: Game>(&mut self, game: &G, agent: Agent, among: u64, mind: &mut impl Mind) {
        if let Some(mut decisions) = self.decisions(game, agent, among) {
            mind.act_together(&mut decisions);
        }
    }

    /// Applies the chosen actions in the lanes `moving`, which must be running. Returns the lanes whose episodes ended.
    #[inline(always)]
    pub fn step<G: Game>(&mut self, game: &G, moving: u64) -> u64 {
        self.step_with(tables(duel(game)), moving)
    }

    fn step_with(&mut self, tables: &[Tables; 2], moving: u64) -> u64 {
        let (mut free, mut finished, columns) = ([0; 2], 0, &mut self.columns);
        let whole = self.keeps_last_states || tables.iter().any(|own| own.heal != [0; 16]);
        for_each_span!(self.level, moving, |span| {
            let stepped = match whole {
                true => tick::step::<_, true>(span, tables, columns),
                false => tick::step::<_, false>(span, tables, columns),
            };
            free = [free[0] | stepped.0[0], free[1] | stepped.0[1]];
            finished |= stepped.1;
        });
        self.running &= !finished;
        self.due = [0, 1].map(|side| (self.due[side] & !moving | free[side]) & self.running);
        finished
    }
}
