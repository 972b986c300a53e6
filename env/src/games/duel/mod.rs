//! The duel: two combatants in reach of each other, with no map.

mod defaults;
mod fields;
pub(crate) mod lanes;
mod mechanics;
mod senses;
mod setup;

use crate::combat::fighter::{Blow, Fighter, NEVER, Phase};
use crate::combat::{Body, Edge, Skill, SkillKind};
use crate::games::scene::{Figure, Scene};
use crate::{Action, Agent, Chance, Event, Game, Mask, Roll, Sink, Spec, Status, Turn};
use mechanics::{ExtraState, Extras};

const VERSION: u32 = 1;

/// A duel is cut off once this tick has run.
const LAST_TICK: u32 = 2000;

/// The action that waits one tick. The rules give a duellist no way to wait, so its index is beyond every real action
/// and it is never in the legal mask.
const PAUSE: Action = Mask::CAPACITY;

/// Two bodies fight until one dies, or until tick 2,000 has run.
#[derive(Clone, Debug)]
pub struct Duel {
    spec: Spec,
    sides: [Side; 2],
    /// One bit for each side whose body has any action.
    can_act: u8,
    /// The lane engine's tables, or `None` if the bodies' numbers do not fit that engine or there are `extras`.
    tables: Option<[lanes::Tables; 2]>,
    /// What an observation multiplies each of the senses that every duel has by.
    scales: [f32; senses::COUNT],
    /// What the mechanics need, if the duel uses any.
    extras: Option<Box<Extras>>,
}

/// A body, with lookup tables for the inner loop.
#[derive(Clone, Debug)]
struct Side {
    body: Body,
    /// The body's skill for each of the game's actions, held inline so that a look-up is one load.
    skills: [Skill; Mask::CAPACITY],
    /// The legal actions at each number of fp.
    legal_at: Vec<Mask>,
}

/// A duel in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DuelState {
    fighters: [Fighter; 2],
    now: u32,
    /// The tick of the cut-off. It is [`LAST_TICK`], except in states restored for the solver, which ignores the
    /// cut-off.
    last_tick: u32,
    /// One bit for each side that must declare.
    due: u8,
    /// This is large, so a duel with no mechanics neither reads nor writes it.
    extra: ExtraState,
}

impl Duel {
    pub(crate) fn scene(&self, state: &DuelState) -> Scene {
        let figure =
            |side: usize| Figure { notes: self.notes(state, side), ..Figure::of(&state.fighters[side]) };
        Scene { figures: vec![figure(0), figure(1)], ..Scene::default() }
    }

    fn notes(&self, state: &DuelState, side: usize) -> Vec<String> {
        self.extras.as_ref().map_or_else(Vec::new, |extras| extras.notes(state, side))
    }

    /// Advances the clock until a side must declare or the duel is over. It skips the ticks in which nothing is due,
    /// and each tick that it runs consumes two random words.
    #[inline(always)]
    fn run<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut DuelState,
        chance: &mut C,
        sink: &mut S,
    ) -> Status {
        state.due = 0;
        loop {
            let [first, second] = [state.fighters[0].until, state.fighters[1].until];
            let now = first.min(second);
            state.now = now.min(state.last_tick);
            if now > state.last_tick {
                return Status::CutOff;
            }
            let rolls = [chance.roll(), chance.roll()];
            // Each arm passes a constant side, so that the compiler can specialise the code for that fighter.
            let (killed, free) = if first < second {
                (self.end_phase(state, 0, rolls[0], chance, sink), 0b01)
            } else if second < first {
                (self.end_phase(state, 1, rolls[1], chance, sink), 0b10)
            } else {
                (self.end_both_phases::<false, _, _>(state, rolls, chance, sink), self.who_is_free(state))
            };
            if killed {
                return Status::Ended;
            }
            if now == state.last_tick {
                return Status::CutOff;
            }
            state.due = free & self.can_act;
            if state.due != 0 {
                return Status::Running;
            }
        }
    }

    /// Runs a tick in which only one side's phase ends. Returns whether that side killed its foe.
    #[inline(always)]
    fn end_phase<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut DuelState,
        side: usize,
        roll: Roll,
        chance: &mut C,
        sink: &mut S,
    ) -> bool {
        if state.fighters[side].phase == Phase::WindingUp {
            return self.complete::<false, _, _>(state, side, roll, chance, sink);
        }
        state.fighters[side].release();
        false
    }

    /// Ends every phase that is due: wind-ups in random order, then guards and stuns. Returns whether a side died.
    #[inline(always)]
    fn end_both_phases<const MECHANICS: bool, C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut DuelState,
        rolls: [Roll; 2],
        chance: &mut C,
        sink: &mut S,
    ) -> bool {
        let now = state.now;
        let contested = state.fighters[0].completes(now) & state.fighters[1].completes(now);
        let leader = if contested { chance.pick(rolls[0].coin(), 2) as usize & 1 } else { 0 };
        for side in [leader, leader ^ 1] {
            if state.fighters[side].completes(now)
                && self.complete::<MECHANICS, _, _>(state, side, rolls[side], chance, sink)
            {
                return true;
            }
        }
        state.fighters.iter_mut().for_each(|fighter| fighter.expire(now));
        false
    }

    /// Completes one side's wind-up, and says whether that killed the foe.
    #[inline(always)]
    fn complete<const MECHANICS: bool, C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut DuelState,
        side: usize,
        roll: Roll,
        chance: &mut C,
        sink: &mut S,
    ) -> bool {
        let (agent, target, now) = (side & 1, !side & 1, state.now);
        let (body, fighter) = (&self.sides[agent].body, &mut state.fighters[agent]);
        let skill = self.sides[agent].skill(fighter.skill);
        fighter.release();
        if skill.kind == SkillKind::Attack {
            let target_body = &self.sides[target].body;
            let guard = &self.sides[target].skill(state.fighters[target].skill).guard;
            let blow = Blow {
                attacker: agent,
                target,
                attacker_body: body,
                target_body,
                attack: &skill.attack,
                guard,
                cover: 0,
                extra_damage: 0,
                edge: if MECHANICS { self.edge(state, agent, sink) } else { Edge::default() },
            };
            if state.fighters[target].suffer(&blow, now, roll, chance, sink) && MECHANICS {
                self.affect(state, agent, sink);
            }
        } else if skill.kind == SkillKind::Rest {
            sink.record(now, Event::Rested { agent, fp: fighter.rest(skill.restores, body) });
        } else {
            if !MECHANICS || skill.kind == SkillKind::Heal {
                sink.record(
                    now,
                    Event::Healed { agent, target: agent, hp: fighter.heal(skill.restores, body) },
                );
            }
            if MECHANICS {
                self.affect(state, agent, sink);
            }
        }
        state.fighters[target].hp == 0
    }

    #[inline]
    fn who_is_free(&self, state: &DuelState) -> u8 {
        u8::from(state.fighters[0].phase == Phase::Free)
            | u8::from(state.fighters[1].phase == Phase::Free) << 1
    }
}

impl Side {
    #[inline]
    fn skill(&self, action: u8) -> &Skill {
        &self.skills[usize::from(action) % Mask::CAPACITY]
    }
}

impl Game for Duel {
    type State = DuelState;

    #[inline]
    fn spec(&self) -> &Spec {
        &self.spec
    }

    #[inline]
    fn new_state(&self) -> DuelState {
        DuelState {
            fighters: [Fighter::new(&self.sides[0].body), Fighter::new(&self.sides[1].body)],
            now: 0,
            last_tick: LAST_TICK,
            due: 0,
            extra: self.extras.as_ref().map_or(ExtraState::NONE, |extras| extras.start()),
        }
    }

    #[inline]
    fn reset<C: Chance + ?Sized>(&self, state: &mut DuelState, _chance: &mut C) -> Turn {
        state.fighters = [Fighter::new(&self.sides[0].body), Fighter::new(&self.sides[1].body)];
        state.now = 0;
        state.last_tick = LAST_TICK;
        state.due = self.can_act;
        if let Some(extras) = &self.extras {
            state.extra = extras.start();
        }
        if state.due == 0 { Turn::new(LAST_TICK, Status::CutOff) } else { Turn::new(0, Status::Running) }
    }

    #[inline(always)]
    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut DuelState,
        actions: &[Action],
        chance: &mut C,
        sink: &mut S,
    ) -> Turn {
        let start = state.now;
        for (agent, side) in self.sides.iter().enumerate() {
            if state.due >> agent & 1 == 1 {
                let action = actions[agent];
                if action == PAUSE {
                    state.fighters[agent].until = start + 1;
                    continue;
                }
                state.fighters[agent].declare(action as u8, side.skill(action as u8), start);
                sink.record(start, Event::Declared { agent, action });
            }
        }
        let status = match &self.extras {
            None => self.run(state, chance, sink),
            Some(extras) => self.run_with(extras, state, actions, chance, sink),
        };
        Turn::new(state.now - start, status)
    }

    #[inline]
    fn due<'a>(&'a self, state: &'a DuelState) -> &'a [Agent] {
        static DUE: [&[Agent]; 4] = [&[], &[0], &[1], &[0, 1]];
        DUE[usize::from(state.due & 3)]
    }

    #[inline(always)]
    fn each_due(&self, state: &DuelState, mut visit: impl FnMut(Agent)) {
        if state.due & 0b01 != 0 {
            visit(0);
        }
        if state.due & 0b10 != 0 {
            visit(1);
        }
    }

    #[inline]
    fn legal(&self, state: &DuelState, agent: Agent) -> Mask {
        let affordable = self.sides[agent].legal_at[state.fighters[agent].fp as usize];
        self.extras.as_ref().map_or(affordable, |extras| affordable.without(extras.barred(state, agent)))
    }

    #[inline]
    fn sense(&self, state: &DuelState, agent: Agent, sense: usize) -> f32 {
        senses::plain(&state.fighters, state.now, agent)
            .get(sense)
            .copied()
            .unwrap_or_else(|| senses::later(self, state, agent, sense))
    }

    #[inline(always)]
    fn senses(&self, state: &DuelState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        let plain = senses::plain(&state.fighters, state.now, agent);
        for (value, &sense) in values.iter_mut().zip(senses) {
            *value = plain.get(sense).copied().unwrap_or_else(|| senses::later(self, state, agent, sense));
        }
    }

    #[inline]
    fn observe(&self, state: &DuelState, agent: Agent, observation: &mut [f32]) {
        senses::observe(self, state, agent, observation);
    }

    #[inline]
    fn rewards<'a>(&'a self, state: &'a DuelState) -> &'a [f32] {
        let [first, second] = state.fighters.map(|fighter| fighter.hp);
        // The rewards are looked up in a table, because a branch on the winner would often be mispredicted.
        // The last entry is for a duel in which poison leaves both dead.
        static PAID: [[f32; 2]; 3] = [[-1.0, 1.0], [1.0, -1.0], [0.0, 0.0]];
        if first.min(second) == 0 {
            &PAID[usize::from(second == 0) + usize::from(first == second)]
        } else {
            &[]
        }
    }

    #[inline]
    fn active(&self, state: &DuelState, agent: Agent) -> bool {
        state.fighters[agent].hp > 0
    }

    #[inline]
    fn potential(&self, state: &DuelState, faction: usize) -> f32 {
        self.health(state, faction & 1) - self.health(state, !faction & 1)
    }

    #[inline]
    fn health(&self, state: &DuelState, agent: Agent) -> f32 {
        state.fighters[agent].hp as f32 / self.sides[agent].body.hp as f32
    }

    #[inline]
    fn key(&self, state: &DuelState) -> Option<u128> {
        if let Some(extras) = &self.extras {
            return extras.key(state);
        }
        let [first, second] = state.fighters.map(|fighter| u128::from(fighter.pack(state.now)));
        Some(first << 64 | second)
    }

    #[inline]
    fn restore(&self, state: &mut DuelState, key: u128) {
        let fighter =
            |side: usize, word: u64| Fighter::unpack(word, |skill| self.sides[side].skill(skill).cost);
        match &self.extras {
            None => state.fighters = [fighter(0, (key >> 64) as u64), fighter(1, key as u64)],
            Some(extras) => extras.restore(self, state, key),
        }
        state.now = 0;
        state.last_tick = NEVER - 1;
        state.due = self.who_is_free(state) & self.can_act;
    }

    fn draw(&self, state: &DuelState) -> String {
        let line = |side: usize| {
            let (fighter, Side { body, .. }) = (&state.fighters[side], &self.sides[side]);
            let mut doing = fighter.describe(self.sides[side].skill(fighter.skill), state.now);
            doing.extend(self.notes(state, side).iter().map(|note| format!(", {note}")));
            format!(
                "{:<6} {} {}/{} hp, {}/{} fp{doing}\n",
                self.spec.factions[side],
                body.shown_name(),
                fighter.hp,
                body.hp,
                fighter.fp,
                body.fp
            )
        };
        line(0) + &line(1)
    }
}
