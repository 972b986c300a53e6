//! The mechanics in a duel: bonuses, effects, limited actions, cures and recovery. A duel with none runs none of this.

use super::fields::Fields;
use super::{Duel, DuelState, Side};
use crate::combat::condition::Condition;
use crate::combat::fighter::NEVER;
use crate::combat::limits::Limits;
use crate::combat::mechanics::Mechanics;
use crate::combat::{Edge, Recovery, SkillKind};
use crate::{Action, Agent, Chance, Event, Mask, Sink, Status};

/// The fixed facts that the mechanics need. Each array is indexed by side.
#[derive(Clone, Debug)]
pub(super) struct Extras {
    pub limits: [Limits; 2],
    /// What each side regains without acting, if the duel honours that.
    pub recovery: [Option<Recovery>; 2],
    pub fields: Fields,
}

/// The state that the mechanics keep. It stays at [`ExtraState::NONE`] in a duel that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ExtraState {
    pub conditions: [Condition; 2],
    /// The tick of each side's next recovery.
    pub recovers_at: [u32; 2],
}

impl ExtraState {
    pub const NONE: Self = Self { conditions: [Condition::NONE; 2], recovers_at: [NEVER; 2] };
}

impl Extras {
    /// Returns `None` if nothing of the two bodies needs the mechanics.
    pub fn new(sides: &[Side; 2], with_recovery: bool) -> Option<Box<Self>> {
        let bodies = sides.each_ref().map(|side| side.body.clone());
        let recovery = bodies.each_ref().map(|body| body.recovery.filter(|_| with_recovery));
        let bonus = [0, 1].into_iter().any(|side| bodies[side].bonus_against(&bodies[side ^ 1]) != 0);
        let uses =
            Mechanics { bonus, after_move: false, area: false, min_range: false, ..Mechanics::of(&bodies) };
        let limits = sides.each_ref().map(|side| Limits::new(&side.body, &side.skills, Mask::EMPTY));
        (uses.any() || recovery != [None; 2]).then(|| {
            Box::new(Self { fields: Fields::new(&bodies, uses, &limits, recovery), limits, recovery })
        })
    }

    pub fn start(&self) -> ExtraState {
        ExtraState {
            recovers_at: self.recovery.map(|own| own.map_or(NEVER, |own| own.every)),
            ..ExtraState::NONE
        }
    }

    /// The actions that a side's limits and effects bar.
    #[inline(never)]
    pub fn barred(&self, state: &DuelState, side: Agent) -> Mask {
        self.limits[side].barred(&state.extra.conditions[side], state.fighters[side].hp, state.now)
    }

    pub fn notes(&self, state: &DuelState, side: Agent) -> Vec<String> {
        match state.fighters[side].hp {
            0 => Vec::new(),
            hp => self.limits[side].notes(&state.extra.conditions[side], hp, state.now),
        }
    }
}

impl Duel {
    /// Counts the actions that were just declared against their limits, and then does what [`run`](Self::run) does.
    /// Here a tick may be due for poison or recovery alone, and both sides may die in it.
    #[inline(never)]
    pub(super) fn run_with<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        extras: &Extras,
        state: &mut DuelState,
        actions: &[Action],
        chance: &mut C,
        sink: &mut S,
    ) -> Status {
        for side in (0..2).filter(|&side| state.due >> side & 1 == 1 && actions[side] != super::PAUSE) {
            extras.limits[side].declare(
                &mut state.extra.conditions[side],
                side,
                actions[side],
                state.now,
                sink,
            );
        }
        state.due = 0;
        while state.due == 0 {
            let ExtraState { conditions, recovers_at } = &state.extra;
            let due = |side: usize| {
                state.fighters[side].until.min(conditions[side].next_pulse()).min(recovers_at[side])
            };
            let now = due(0).min(due(1));
            state.now = now.min(state.last_tick);
            if now > state.last_tick {
                return Status::CutOff;
            }
            let (rolls, before) = ([chance.roll(), chance.roll()], state.fighters.map(|fighter| fighter.hp));
            self.end_both_phases::<true, _, _>(state, rolls, chance, sink);
            for (side, before) in before.into_iter().enumerate() {
                self.pulse(extras, state, side, sink);
                extras.limits[side].report_unlocked(side, [before, state.fighters[side].hp], now, sink);
            }
            if state.fighters.iter().any(|fighter| fighter.hp == 0) {
                return Status::Ended;
            } else if now == state.last_tick {
                return Status::CutOff;
            }
            state.due = self.who_is_free(state) & self.can_act;
        }
        Status::Running
    }

    /// Applies the recovery, the regeneration and the poison that are due for one side, if it is alive.
    fn pulse<S: Sink + ?Sized>(&self, extras: &Extras, state: &mut DuelState, side: Agent, sink: &mut S) {
        let (fighter, body, now) = (&mut state.fighters[side], &self.sides[side].body, state.now);
        if fighter.hp == 0 {
            return;
        }
        if let Some(recovery) = extras.recovery[side].filter(|_| state.extra.recovers_at[side] == now) {
            fighter.rest(recovery.fp, body);
            fighter.heal(recovery.hp, body);
            state.extra.recovers_at[side] += recovery.every;
        }
        state.extra.conditions[side].pulse(side, fighter, body, now, sink);
    }

    /// What bonuses and effects do to the blow that `agent` is about to strike.
    pub(super) fn edge<S: Sink + ?Sized>(&self, state: &DuelState, agent: Agent, sink: &mut S) -> Edge {
        let (target, conditions) = (agent ^ 1, &state.extra.conditions);
        let body = &self.sides[target].body;
        let percent = self.sides[agent].skill(state.fighters[agent].skill).bonus_against(body);
        if percent != 0 {
            sink.record(state.now, Event::Favoured { agent, target, percent });
        }
        conditions[agent].edge(&conditions[target], percent, state.now)
    }

    /// Applies the effect or the cure of the action that `agent` has completed. An attack must have landed unblocked.
    pub(super) fn affect<S: Sink + ?Sized>(&self, state: &mut DuelState, agent: Agent, sink: &mut S) {
        let (action, now) = (state.fighters[agent].skill, state.now);
        let skill = self.sides[agent].skill(action);
        let target = if skill.kind == SkillKind::Attack { agent ^ 1 } else { agent };
        if let Some(effect) = skill.effect.as_ref().filter(|_| state.fighters[target].hp > 0) {
            state.extra.conditions[target].apply(effect, now);
            sink.record(now, Event::Affected { agent, target, action: action.into(), ticks: effect.ticks });
        }
        if skill.cures && state.extra.conditions[target].cure(now) {
            sink.record(now, Event::Cured { agent, target });
        }
    }
}
