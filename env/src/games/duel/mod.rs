//! The duel: two combatants in reach of each other, with no map.

mod defaults;
pub(crate) mod lanes;
mod senses;

use crate::combat::fighter::{Blow, Fighter, NEVER, Phase};
use crate::combat::{Body, Skill, SkillKind};
use crate::games::scene::{Figure, Scene};
use crate::input::{Folder, InputError, Result};
use crate::{Action, Agent, Chance, Event, Game, Mask, Role, Roll, Sink, Spec, Status, Turn};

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
    /// The lane engine's tables, or `None` if the bodies' numbers do not fit that engine.
    tables: Option<[lanes::Tables; 2]>,
    /// What an observation multiplies each sense by.
    scales: [f32; senses::COUNT],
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
}

impl Duel {
    /// A duel between two bodies. Its actions are the union of theirs, starting with those of `first`. Whatever needs a
    /// board (moves, ranges, ammunition, recovery, effects, uses) is ignored.
    #[must_use]
    pub fn new(mut first: Body, mut second: Body) -> Self {
        for body in [&mut first, &mut second] {
            body.skills.retain(|skill| {
                !matches!(skill.kind, SkillKind::Move | SkillKind::Reload | SkillKind::Boost)
            });
        }
        let name = format!("duel:{},{}", first.name, second.name);
        let mut actions: Vec<String> = Vec::new();
        for skill in first.skills.iter().chain(&second.skills) {
            if !actions.contains(&skill.name) {
                actions.push(skill.name.clone());
            }
        }
        let mut bodies = vec![first.clone()];
        if second != first {
            let name =
                if second.name == first.name { format!("{}-2", second.name) } else { second.name.clone() };
            bodies.push(Body { name, ..second.clone() });
        }
        let mut role = Role::new("combatant", senses::describe(&bodies, &actions), actions);
        role.table = defaults::state(&role, [&first, &second]);
        let discount = defaults::discount([&first, &second]);
        let sides = [first, second].map(|body| Side::new(body, &role));

        let tables = lanes::Tables::for_both(&sides, role.actions.len());
        let scales = std::array::from_fn(|sense| role.senses[sense].scale());
        (role.default_mind, role.pause) = ("veteran".to_owned(), Some(PAUSE));
        let mut spec = Spec::new(&name, VERSION, &["first", "second"], role);
        for (index, seat) in spec.agents.iter_mut().enumerate() {
            seat.offered = sides[index].legal_at[sides[index].body.fp as usize];
            seat.body = Some(index.min(bodies.len() - 1));
        }
        (spec.bodies, spec.discount, spec.lockstep) = (bodies, discount, crate::simd::LANES);
        spec.stall = -1.0;
        spec.last_tick = Some(LAST_TICK);
        let can_act =
            u8::from(!sides[0].body.skills.is_empty()) | u8::from(!sides[1].body.skills.is_empty()) << 1;
        Self { spec, sides, can_act, tables, scales }
    }

    pub(super) fn load(bodies: &str, folder: &Folder) -> Result<Self> {
        let load = |name| match Body::load(name, folder)? {
            body if body.has_effects() => Err(InputError::new(format!(
                "{name} has an action with `effect` or `uses`, and those need a board: put it in a scenario"
            ))),
            body => Ok(body),
        };
        let names = Self::split(bodies, folder).ok_or_else(|| {
            InputError::new(format!("a duel takes two bodies, as in `duel:soldier,brute`, not `{bodies}`"))
        })?;
        // A scenario rejects this ambiguity. A duel only warns, as the working directory may hold unrelated files.
        for ambiguity in names.iter().filter_map(|name| Body::ambiguity(name, folder)) {
            folder.warn(format!("the duel has the built-in body, but {ambiguity}"));
        }
        Ok(Self::new(load(names[0])?, load(names[1])?))
    }

    /// Splits `A,B` into the two bodies' names. A path may contain commas too, so if there are several, this splits at
    /// the first one that leaves a built-in body or a file on each side.
    #[doc(hidden)]
    #[must_use]
    pub fn split<'a>(bodies: &'a str, folder: &Folder) -> Option<[&'a str; 2]> {
        let mut ways =
            bodies.match_indices(',').map(|(at, _)| [&bodies[..at], &bodies[at + 1..]].map(str::trim));
        let only_one = bodies.matches(',').count() == 1;
        ways.find(|names| only_one || names.iter().all(|name| Body::is_built_in(name) || folder.holds(name)))
    }

    pub(crate) fn scene(&self, state: &DuelState) -> Scene {
        Scene { figures: state.fighters.iter().map(Figure::of).collect(), ..Scene::default() }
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
                (self.end_both_phases(state, rolls, chance, sink), self.who_is_free(state))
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
            return self.complete(state, side, roll, chance, sink);
        }
        state.fighters[side].release();
        false
    }

    /// Runs a tick in which both phases end: wind-ups in random order, then guards and stuns. Returns whether one died.
    #[inline(always)]
    fn end_both_phases<C: Chance + ?Sized, S: Sink + ?Sized>(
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
            if state.fighters[side].completes(now) && self.complete(state, side, rolls[side], chance, sink) {
                return true;
            }
        }
        state.fighters.iter_mut().for_each(|fighter| fighter.expire(now));
        false
    }

    /// Completes one side's wind-up, and says whether that killed the foe.
    #[inline(always)]
    fn complete<C: Chance + ?Sized, S: Sink + ?Sized>(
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
                edge: 0,
            };
            state.fighters[target].suffer(&blow, now, roll, chance, sink);
        } else if skill.kind == SkillKind::Rest {
            sink.record(now, Event::Rested { agent, fp: fighter.rest(skill.restores, body) });
        } else {
            sink.record(now, Event::Healed { agent, target: agent, hp: fighter.heal(skill.restores, body) });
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
    fn new(body: Body, role: &Role) -> Self {
        let own =
            |action: Action| body.skills.iter().find(|skill| Some(&skill.name) == role.actions.get(action));
        let offered: Mask = (0..role.actions.len()).filter(|&action| own(action).is_some()).collect();
        let skills: [Skill; Mask::CAPACITY] =
            std::array::from_fn(|action| own(action).cloned().unwrap_or_default());
        let legal = |fp| offered.iter().filter(|&action| skills[action].affordable(fp)).collect();
        Self { legal_at: (0..=body.fp).map(legal).collect(), body, skills }
    }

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
        }
    }

    #[inline]
    fn reset<C: Chance + ?Sized>(&self, state: &mut DuelState, _chance: &mut C) -> Turn {
        *state = self.new_state();
        state.due = self.can_act;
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
        let status = self.run(state, chance, sink);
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
        self.sides[agent].legal_at[state.fighters[agent].fp as usize]
    }

    #[inline]
    fn sense(&self, state: &DuelState, agent: Agent, sense: usize) -> f32 {
        senses::plain(state, agent)
            .get(sense)
            .copied()
            .unwrap_or_else(|| senses::derived(self, state, agent, sense))
    }

    #[inline(always)]
    fn senses(&self, state: &DuelState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        let plain = senses::plain(state, agent);
        for (value, &sense) in values.iter_mut().zip(senses) {
            *value = plain.get(sense).copied().unwrap_or_else(|| senses::derived(self, state, agent, sense));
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
        static PAID: [[f32; 2]; 2] = [[-1.0, 1.0], [1.0, -1.0]];
        if first.min(second) == 0 { &PAID[usize::from(second == 0)] } else { &[] }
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
        let [first, second] = state.fighters.map(|fighter| u128::from(fighter.pack(state.now)));
        Some(first << 64 | second)
    }

    #[inline]
    fn restore(&self, state: &mut DuelState, key: u128) {
        let fighter =
            |side: usize, word: u64| Fighter::unpack(word, |skill| self.sides[side].skill(skill).cost);
        let fighters = [fighter(0, (key >> 64) as u64), fighter(1, key as u64)];
        *state = DuelState { fighters, now: 0, last_tick: NEVER - 1, due: 0 };
        state.due = self.who_is_free(state) & self.can_act;
    }

    fn draw(&self, state: &DuelState) -> String {
        let line = |side: usize| {
            let (fighter, Side { body, .. }) = (&state.fighters[side], &self.sides[side]);
            let doing = fighter.describe(self.sides[side].skill(fighter.skill), state.now);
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
