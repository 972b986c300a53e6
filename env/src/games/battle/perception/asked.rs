//! The senses that a scenario asks for: the terrain around a combatant, the state of the objective, and the bodies of
//! those that it tracks. They are computed only when they are read.

use super::super::model::{
    ALLIES, AskedSenses, BattleState, FOES, Faction, ItemPlace, Objective, Rules, Surroundings,
};
use crate::board::{Board, Cell, Travel};
use crate::combat::Body;
use crate::{Agent, Sense, SenseKind};

const DIRECTIONS: [&str; 6] = ["ahead", "ahead_left", "back_left", "back", "back_right", "ahead_right"];
const KINDS: [&str; 8] = ["eliminate", "hold", "flag", "escort", "survive", "score", "raid", "slay"];
/// Each direction has four senses for its neighbour, and two for each of two cells in the second ring.
const FOR_A_DIRECTION: usize = 8;
const TERRAIN: usize = DIRECTIONS.len() * FOR_A_DIRECTION;
/// The objective's numeric senses. Its kind follows them.
const PROGRESS: usize = 5;
const MOST: usize = TERRAIN + PROGRESS + 1 + FOES + ALLIES;

impl AskedSenses {
    /// The values of `objective.kind`.
    #[inline(always)]
    fn kinds(&self) -> &'static [&'static str] {
        &KINDS[..KINDS.len() - usize::from(!self.names_slay)]
    }

    /// Describes the senses. The numbers come first, and then the categories.
    pub fn describe(&self, bodies: &[Body]) -> Vec<Sense> {
        let (mut senses, percent) = (Vec::new(), || SenseKind::Whole(0, 100));
        for (turn, direction) in DIRECTIONS.into_iter().enumerate().filter(|_| self.terrain) {
            let next = DIRECTIONS[(turn + 1) % 6];
            let cells = [
                (direction.to_owned(), format!("the cell one step {direction}")),
                (format!("{direction}2"), format!("the cell two steps {direction}")),
                (format!("{direction}_{next}"), format!("the cell one step {direction} and one {next}")),
            ];
            for (place, (name, cell)) in cells.into_iter().enumerate() {
                let parts = [
                    ("blocked", SenseKind::Flag, format!("its body cannot enter {cell}")),
                    ("cover", percent(), "that cell's cover".to_owned()),
                    (
                        "slowness",
                        SenseKind::Whole(0, 9),
                        "the extra ticks to leave that cell, up to 9".to_owned(),
                    ),
                    ("hp", SenseKind::Whole(-1, 1), "1 if that cell heals, -1 if it harms".to_owned()),
                ];
                let parts = parts.into_iter().take(if place == 0 { 4 } else { 2 });
                senses.extend(
                    parts.map(|(part, kind, about)| Sense::new(&format!("{name}.{part}"), kind, &about)),
                );
            }
        }
        if self.objective {
            senses.extend([
                Sense::new(
                    "objective.progress",
                    percent(),
                    "how near its team is to winning without a kill, in percent",
                ),
                Sense::new(
                    "objective.enemy_progress",
                    percent(),
                    "the same for the nearest enemy team to that",
                ),
                Sense::new(
                    "objective.control",
                    SenseKind::Whole(-1, 1),
                    "1 while its team controls the zone, -1 while an enemy does",
                ),
                Sense::new("allies_left", percent(), "the percent of its team that is on the board"),
                Sense::new("foes_left", percent(), "the percent of the enemies that are on the board"),
                Sense::new(
                    "objective.kind",
                    SenseKind::Category(self.kinds().iter().map(|&kind| kind.to_owned()).collect()),
                    "its faction's first objective",
                ),
            ]);
        }
        // A body's name cannot contain brackets, so the name of an empty slot cannot clash with one.
        let names: Vec<String> =
            ["(none)".to_owned()].into_iter().chain(bodies.iter().map(|body| body.name.clone())).collect();
        for (side, count) in [("foe", FOES), ("ally", ALLIES)].into_iter().filter(|_| self.bodies) {
            let slots =
                [side.to_owned()].into_iter().chain((2..=count).map(|place| format!("{side}{place}")));
            senses.extend(slots.map(|slot| {
                Sense::new(&format!("{slot}.body"), SenseKind::Category(names.clone()), "its body")
            }));
        }
        senses
    }
}

/// For each cell, the terrain senses of a combatant that stands there.
pub(crate) fn surroundings(board: &Board, travel: Travel, facing: usize) -> Box<[Surroundings]> {
    let mut all = vec![[0; TERRAIN]; board.size()];
    for cell in board.cells() {
        let (around, directions) =
            (board.around(cell, facing), all[cell as usize].as_chunks_mut::<FOR_A_DIRECTION>().0);
        for (turn, values) in directions.iter_mut().enumerate() {
            let onward = |then: usize| board.step(around[turn], (facing + then) % 6);
            let [near, far, between] =
                [around[turn], onward(turn), onward(turn + 1)].map(|cell: Cell| board.ground_anywhere(cell));
            let [near_blocked, far_blocked, between_blocked] =
                [near, far, between].map(|ground| i8::from(!ground.admits(travel)));
            let slowness = near.ticks.min(9) as i8;
            *values = [
                near_blocked,
                near.cover as i8,
                slowness,
                near.hp_sign,
                far_blocked,
                far.cover as i8,
                between_blocked,
                between.cover as i8,
            ];
        }
    }
    all.into()
}

impl Rules {
    /// The values of the senses, in the order in which they were described.
    #[inline(never)]
    pub(super) fn asked_senses(&self, state: &BattleState, agent: Agent) -> [f32; MOST] {
        let mut values = [0.0; MOST];
        let (terrain, rest) = values.split_at_mut(TERRAIN * usize::from(self.asked.terrain));
        let (objective, bodies) = rest.split_at_mut((PROGRESS + 1) * usize::from(self.asked.objective));
        if let Some(terrain) = terrain.first_chunk_mut() {
            *terrain = self.terrain_senses(state, agent).map(f32::from);
        }
        if let Some(objective) = objective.first_chunk_mut() {
            *objective = self.objective_senses(state, agent).map(|number| number as f32);
        }
        if self.asked.bodies {
            bodies
                .iter_mut()
                .zip(self.tracked_bodies(state, agent))
                .for_each(|(value, body)| *value = body as i32 as f32);
        }
        values
    }

    /// Writes these senses' part of an observation, whose categories must hold zeros.
    #[inline(always)]
    pub(super) fn observe_asked(&self, state: &BattleState, agent: Agent, mut observation: &mut [f32]) {
        const ROOM: &str = "the observation and the scales have room for every sense";
        let mut scales = &self.scales[self.asked.first..];
        if self.asked.terrain {
            let (own, own_scales): ((&mut [f32; TERRAIN], _), (&[f32; TERRAIN], _)) =
                (observation.split_first_chunk_mut().expect(ROOM), scales.split_first_chunk().expect(ROOM));
            let values = self.terrain_senses(state, agent);
            *own.0 = std::array::from_fn(|place| f32::from(values[place]) * own_scales.0[place]);
            (observation, scales) = (own.1, own_scales.1);
        }
        if self.asked.objective {
            let (values, own) = (
                self.objective_senses(state, agent),
                observation.split_off_mut(..PROGRESS + self.asked.kinds().len()).expect(ROOM),
            );
            (0..PROGRESS).for_each(|place| own[place] = values[place] as f32 * scales[place]);
            own[PROGRESS + values[PROGRESS] as usize] = 1.0;
        }
        if self.asked.bodies {
            for (slot, body) in self.tracked_bodies(state, agent).into_iter().enumerate() {
                observation[slot * (self.spec.bodies.len() + 1) + body] = 1.0;
            }
        }
    }

    #[inline(always)]
    fn terrain_senses(&self, state: &BattleState, agent: Agent) -> Surroundings {
        self.surroundings[usize::from(self.members[agent].outlook)][state.units[agent].cell as usize]
    }

    /// For each tracked foe and then each ally, its body's index plus 1, or 0 for an empty slot.
    #[inline(always)]
    fn tracked_bodies(&self, state: &BattleState, agent: Agent) -> [usize; FOES + ALLIES] {
        let (foes, allies) = (state.percepts[agent].foes.places(), state.percepts[agent].allies.places());
        let seen = |slot: usize| if slot < FOES { foes[slot] } else { allies[slot - FOES] };
        std::array::from_fn(|slot| state.visible_stats[seen(slot).agent()].body as usize)
    }

    #[inline(always)]
    fn objective_senses(&self, state: &BattleState, agent: Agent) -> [i32; PROGRESS + 1] {
        let member = &self.members[agent];
        // Each array has the combatant's own team first, and then its enemies.
        let (mut progress, mut left, mut mustered) = ([0; 2], [0; 2], [0; 2]);
        for ((faction, objective), since) in self.objectives().zip(&state.held_since) {
            let side = usize::from(faction.team != member.team);
            progress[side] = progress[side].max(self.announced_progress(state, faction, *objective, *since));
        }
        for (index, team) in state.teams.iter().enumerate() {
            left[usize::from(index != member.team)] += team.positions.members().len() as u32;
            mustered[usize::from(index != member.team)] += team.mustered;
        }
        let control = state.controller.map_or(0, |(team, _)| if team == member.team { 1 } else { -1 });
        let kind = match self.factions[member.faction].objectives[0] {
            Objective::Eliminate => 0,
            Objective::Hold { .. } => 1,
            Objective::Flag { .. } => 2,
            Objective::Escort { .. } => 3,
            Objective::Survive { .. } => 4,
            Objective::Score { .. } => 5,
            Objective::Raid { .. } => 6,
            Objective::Slay { .. } => 7,
        };
        let [allies, foes] = [0, 1].map(|side| (100 * left[side] / mustered[side]) as i32);
        [progress[0] as i32, progress[1] as i32, control, allies, foes, kind]
    }

    /// The percent of an objective that is done, as a scoreboard would show it. It does not tell where anyone is, so an
    /// escort shows no progress, and a flag counts as half done while it is carried.
    #[inline(always)]
    fn announced_progress(
        &self,
        state: &BattleState,
        faction: &Faction,
        objective: Objective,
        since: Option<u32>,
    ) -> u32 {
        let percent =
            |done: u32, needed: u32| (100 * u64::from(done.min(needed)) / u64::from(needed.max(1))) as u32;
        let score = state.teams[faction.team].score;
        match objective {
            Objective::Eliminate | Objective::Escort { .. } => 0,
            Objective::Hold { ticks, .. } => since.map_or(0, |since| percent(state.now - since, ticks)),
            Objective::Flag { item, .. } => match state.items[item] {
                ItemPlace::Carried(carrier) if self.members[carrier].team == faction.team => 50,
                _ => 0,
            },
            Objective::Slay { agent } => 100 - u32::from(state.units[agent].hp_percent),
            Objective::Survive { ticks } => percent(state.now, ticks),
            Objective::Score { points } => percent(score, points),
            Objective::Raid { .. } => {
                let home = self.optional.as_ref().and_then(|optional| optional.home.as_ref());
                home.map_or(0, |home| percent(score, home.at_stake[faction.team]))
            }
        }
    }
}
