//! The food chain rule, modelled on the game Sobrevivência. A creature's foes are the species that it eats, and its
//! allies are its own species, whatever their factions.

use super::super::model::{
    BattleState, Creature, FLEE, FOES, FoodChain, NONE, Nearest, RETREAT, Rules, Sightings, Species,
};
use super::{Put, describe_place};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::board::sight::Seen;
use crate::chance::AnyChance;
use crate::combat::fighter::NEVER;
use crate::event::AnySink;
use crate::simd::baseline;
use crate::{Agent, Axis, Chance, Event, Mask, Sense, SenseKind, Sink};

const PREDATORS: [&str; 2] = ["predator", "predator2"];
const PREY: [&str; FOES] = ["foe", "foe2", "foe3", "foe4"];

impl FoodChain {
    pub fn eats(&self, body: usize, other: usize) -> bool {
        self.species[body].eats >> other & 1 == 1
    }

    pub fn can_score(&self, body: usize) -> bool {
        self.species
            .iter()
            .enumerate()
            .any(|(prey, species)| self.eats(body, prey) && species.nourishment > 0)
    }

    /// The upper bound of the score senses.
    pub fn most_score(&self) -> u32 {
        self.needed.iter().copied().filter(|&points| points < u32::MAX).max().unwrap_or(1000).min(1_000_000)
    }

    pub(super) fn describe(&self) -> Vec<Sense> {
        let most = self.species.iter().map(|species| species.nourishment as i32).max().unwrap_or(0);
        let mut senses =
            vec![Sense::new("hunger", SenseKind::Whole(0, 100), "as a percent; at 100 it starves")];
        for prey in PREY {
            senses.push(Sense::new(
                &format!("{prey}.nourishment"),
                SenseKind::Whole(0, most),
                "what killing it scores",
            ));
        }
        for name in PREDATORS {
            senses.extend(describe_place(name, ("seen", "one that eats it is in sight"), self.longest_sight));
            senses.extend([
                Sense::new(
                    &format!("{name}.reach"),
                    SenseKind::Whole(0, self.longest_sight as i32),
                    "the range of its longest attack",
                ),
                Sense::new(
                    &format!("{name}.striking"),
                    SenseKind::Flag,
                    "it is aiming a blow at this creature",
                ),
            ]);
        }
        senses
    }

    /// The default state discretisation for tabular learners in a food chain.
    pub fn table() -> Vec<Axis> {
        vec![
            Axis::edges("fp", [1.0, 3.0]),
            Axis::edges("foe.distance", [1.0, 2.0, 4.0]),
            Axis::edges("predator.distance", [1.0, 2.0, 3.0, 5.0]),
            Axis::edges("hunger", [60.0]),
        ]
    }
}

impl Rules {
    pub fn chain(&self) -> Option<&FoodChain> {
        self.optional.as_ref()?.chain.as_ref()
    }

    fn species<'a>(&self, chain: &'a FoodChain, agent: Agent) -> &'a Species {
        &chain.species[self.members[agent].body]
    }

    fn newborn(&self, chain: &FoodChain, agent: Agent, now: u32) -> Creature {
        Creature {
            timer: self.species(chain, agent).starves.map_or(NEVER, |ticks| now + ticks),
            ..Creature::default()
        }
    }

    pub(super) fn deploy_creatures(
        &self,
        chain: &FoodChain,
        state: &mut BattleState,
        chance: &mut AnyChance,
    ) {
        for (agent, creature) in state.optional.creatures.iter_mut().enumerate() {
            *creature = if self.members[agent].takes_part {
                self.newborn(chain, agent, 0)
            } else {
                Creature::default()
            };
        }
        self.set_courses(chain, state, chance);
    }

    /// Draws a wandering destination for each due creature that lacks one. This is done in advance because
    /// declaring an action has no source of randomness.
    fn set_courses(&self, chain: &FoodChain, state: &mut BattleState, chance: &mut AnyChance) {
        for &agent in &state.due {
            let habitat = &self.species(chain, agent).habitat;
            state.optional.creatures[agent].bound_for.get_or_insert_with(|| {
                let [die, ..] = chance.roll().dice();
                self.landmark(habitat[chance.pick(die, habitat.len() as u32) as usize])
            });
        }
    }

    pub(super) fn wander(&self, state: &mut BattleState, agent: Agent) -> Option<Cell> {
        let goal = state.optional.creatures[agent].bound_for.take()?;
        let next = self.walk_to(state, agent, goal)?;
        state.optional.creatures[agent].bound_for = Some(goal).filter(|&goal| goal != next);
        Some(next)
    }

    pub(super) fn starve_and_return(
        &self,
        chain: &FoodChain,
        state: &mut BattleState,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        for agent in 0..self.members.len() {
            if state.optional.creatures[agent].timer > state.now {
                continue;
            } else if state.units[agent].on_board {
                sink.record(state.now, Event::Starved { agent });
                sink.record(state.now, Event::Died { agent });
                let before = std::mem::take(&mut state.units[agent].fighter.hp);
                self.note_hp(state, agent, before, sink);
            } else if let Some(cell) =
                self.draw_free_cell(state, agent, &self.species(chain, agent).habitat, chance)
            {
                sink.record(state.now, Event::Returned { agent });
                state.optional.creatures[agent] = self.newborn(chain, agent, state.now);
                self.bring_back(state, agent, cell);
            } else {
                state.optional.creatures[agent].timer = state.now + 1;
            }
        }
        self.set_courses(chain, state, chance);
    }

    /// Schedules the respawn of a combatant that has left the board. One that fled never returns.
    pub fn await_return(&self, state: &mut BattleState, agent: Agent) {
        let Some(chain) = self.chain() else { return };
        let delay = chain.returns[self.members[agent].faction].filter(|_| state.units[agent].fighter.hp == 0);
        state.optional.creatures[agent].timer = delay.map_or(NEVER, |ticks| state.now + ticks);
    }

    /// In a food chain, credits `agent` for killing `target`: its team scores, and its hunger falls.
    #[cold]
    pub fn feed(&self, state: &mut BattleState, [agent, target]: [Agent; 2], sink: &mut AnySink) {
        let Some(chain) = self.chain() else { return };
        let (points, team) =
            (self.species(chain, target).nourishment, &mut state.teams[self.members[agent].team]);
        team.score = team.score.saturating_add(points);
        let (full, creature) =
            (self.newborn(chain, agent, state.now).timer, &mut state.optional.creatures[agent]);
        creature.timer = creature.timer.saturating_add(points * chain.meal).min(full);
        sink.record(state.now, Event::Ate { agent, target, points });
    }

    /// Perceives by species instead of by team. Prey fill the foe slots, and `retreat` and `flee` respond to
    /// predators.
    pub(super) fn perceive_by_diet(&self, chain: &FoodChain, state: &mut BattleState, agent: Agent) {
        let (member, eye, from) = (&self.members[agent], self.eye(agent), state.units[agent].cell);
        let [mut kin, mut prey, mut predators] =
            [Sightings::new(baseline(), eye.unseen(self.members.len() as u16)); 3];
        let (look, centre, sight) =
            (eye.looking_from(from), self.board.ground(from).hex, self.body_tables(agent).body.sight);
        for team in &state.teams {
            team.positions.around(baseline(), centre, sight, |(cell, other)| {
                let ((place, seen), body) = (look(cell, other), self.members[usize::from(other)].body);
                kin.note((place, seen && body == member.body));
                prey.note((place, seen && cell != from && chain.eats(member.body, body)));
                predators.note((place, seen && cell != from && chain.eats(body, member.body)));
            });
        }
        let around = self.board.around(from, member.facing);
        let taken = (0..6).map(|turn| u8::from(state.occupants[around[turn] as usize] != NONE) << turn).sum();
        self.take_in(state, agent, [kin, prey], taken);

        let (predators, goal) = (Nearest::gather(&predators), self.search_goal(state, agent));
        let (percept, escapes) = (&state.percepts[agent], Mask::from_iter([RETREAT, FLEE]));
        let possible = if predators.first().is_some() && percept.open != 0 { escapes } else { Mask::EMPTY };
        let legal = percept.legal.without(escapes) | (possible & self.usable(state, agent));
        (state.percepts[agent].legal, state.percepts[agent].objective) = (legal, (Goal::Cell(goal), goal));
        state.optional.creatures[agent].predators = predators;
    }

    pub(super) fn chain_senses(&self, chain: &FoodChain, state: &BattleState, agent: Agent, put: Put) {
        let creature = &state.optional.creatures[agent];
        let hunger = |full: u32| (full - creature.timer.saturating_sub(state.now)) * 100 / full;
        put(&[self.species(chain, agent).starves.map_or(0, hunger) as i32]);
        let prey = state.percepts[agent].foes.list();
        let worth = |place: usize| {
            prey.get(place).map_or(0, |prey| self.species(chain, prey.agent()).nourishment as i32)
        };
        put(&std::array::from_fn::<_, FOES, _>(worth));
        for place in 0..PREDATORS.len() {
            let predator = creature.predators.list().get(place).map(Seen::agent);
            put(&self.whereabouts(state, agent, predator.map(|predator| state.units[predator].cell)));
            put(&predator.map_or([0; 2], |predator| {
                [
                    self.body_tables(predator).reach.min(chain.longest_sight) as i32,
                    (state.visible_stats[predator].threat_to(agent) > 0).into(),
                ]
            }));
        }
    }
}
