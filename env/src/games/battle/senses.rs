//! A combatant's senses. They come in blocks, and a block is worked out only if something reads it.

use super::command::{ORDER_NAMES, OrderKind};
use super::perceive::{ALLIES, FOES, Seen};
use super::rules::Rules;
use super::state::{BattleState, NONE};
use crate::board::Cell;
use crate::combat::fighter::{Phase, percent};
use crate::combat::{Body, SkillKind};
use crate::{Agent, Sense, SenseKind};
use std::hint::select_unpredictable;

/// Where each block starts.
const MISSION: usize = 16;
const FIRST_FOE: usize = 32;
const FIRST_ALLY: usize = FIRST_FOE + FOES * 16;
const CATEGORIES: usize = FIRST_ALLY + ALLIES * 8;

/// The greatest values that a scenario allows.
pub(super) struct Extremes {
    pub distance: u32,
    pub deadline: u32,
    pub score: u32,
}

/// The senses, in the order that the blocks below give them.
pub(super) fn describe(bodies: &[Body], extremes: &Extremes) -> Vec<Sense> {
    let up_to = |most: u32| SenseKind::Whole(0, most as i32);
    let either_way = |most: u32| SenseKind::Whole(-(most as i32), most as i32);
    let most = |of: &dyn Fn(&Body) -> u32| bodies.iter().map(of).max().unwrap_or(0);
    let of_skills = |of: &dyn Fn(&Body, &crate::combat::Skill) -> u32| {
        most(&|body| body.skills.iter().map(|skill| of(body, skill)).max().unwrap_or(0))
    };
    let (hp, fp, sight) =
        (up_to(most(&|body| body.hp)), up_to(most(&|body| body.fp)), most(&|body| body.sight));
    let (reach, damage) = (
        up_to(of_skills(&|_, skill| skill.range)),
        up_to(of_skills(&|body, skill| body.attack + skill.attack.power)),
    );
    let (flag, share, far) = (SenseKind::Flag, up_to(100), extremes.distance);

    let mut senses = Vec::new();
    let mut add = |prefix: &str, block: &[(&str, &SenseKind, &str)]| {
        senses.extend(
            block
                .iter()
                .map(|(name, kind, about)| Sense::new(&format!("{prefix}{name}"), (*kind).clone(), about)),
        );
    };
    add(
        "",
        &[
            ("hp", &hp, "own hit points"),
            ("fp", &fp, "own fatigue points"),
            ("hp_percent", &share, "own hp as a percent of the maximum"),
            ("fp_percent", &share, "own fp as a percent of the maximum"),
            ("ammunition", &up_to(most(&|body| body.ammunition)), "shots left"),
            ("reach", &reach, "the range of its longest attack"),
            ("cover", &share, "the cover where it stands"),
            ("cover_distance", &up_to(sight), "steps to the nearest cover, up to its sight"),
            ("slowness", &up_to(9), "the extra ticks to leave its cell, up to 9"),
            ("terrain_hp", &either_way(1), "1 where terrain heals, -1 where it harms"),
            ("foes_adjacent", &up_to(6), "foes one step away"),
            ("foes_near", &up_to(36), "foes in sight within three steps"),
            ("allies_adjacent", &up_to(6), "allies one step away"),
            ("allies_near", &up_to(36), "allies in sight within three steps"),
            ("commander", &flag, "it commands its squad"),
            ("carrying", &flag, "it carries a flag"),
        ],
    );
    for place in ["objective.", "order."] {
        add(
            place,
            &[
                ("distance", &up_to(far), "steps to it"),
                ("ahead", &either_way(2 * far), "half cells to it along the faction's facing"),
                ("right", &either_way(far), "rows to it toward the right"),
            ],
        );
    }
    add(
        "",
        &[
            ("order.foe", &up_to(FOES as u32), "which tracked foe the order names, from 1; else 0"),
            ("objective.inside", &flag, "it stands in the objective's zone or cell"),
            ("ticks_left", &up_to(extremes.deadline), "until time decides the battle; 0 if it never does"),
            ("score", &up_to(extremes.score), "its team's score"),
            ("enemy_score", &up_to(extremes.score), "the best enemy team's score"),
            ("wounded.distance", &up_to(sight), "to the most wounded tracked ally; 0 if none is hurt"),
            ("wounded.hp_percent", &share, "that ally's share of hp; 100 if none is hurt"),
            ("healer.distance", &up_to(sight), "to the nearest tracked ally that heals others; 0 if none"),
            ("threat", &damage, "the heaviest blow that a tracked foe is aiming at it, before armour"),
            ("foes_in_reach", &up_to(FOES as u32), "tracked foes within its reach"),
        ],
    );
    let (distance, ahead, right) = (up_to(sight), either_way(2 * sight), either_way(sight));
    let whereabouts = [
        ("seen", &flag, "there is one in sight; if not, its other senses are 0"),
        ("distance", &distance, "steps to it"),
        ("ahead", &ahead, "half cells to it along the faction's facing"),
        ("right", &right, "rows to it toward the right"),
    ];
    let prefix = |side: &str, place: usize| {
        if place == 0 { format!("{side}.") } else { format!("{side}{}.", place + 1) }
    };
    for foe in (0..FOES).map(|place| prefix("foe", place)) {
        add(&foe, &whereabouts);
        add(
            &foe,
            &[
                ("hp", &hp, "its hit points"),
                ("fp", &fp, "its fatigue points"),
                ("hp_percent", &share, "its share of hp"),
                (
                    "ticks_left",
                    &up_to(of_skills(&|_, skill| skill.ticks.max(skill.attack.stun)).max(9)),
                    "until its action or stun ends",
                ),
                ("winding_up", &flag, "it has declared anything but a guard"),
                ("guarding", &flag, "its guard is up"),
                ("stunned", &flag, "it is stunned"),
                ("moving", &flag, "it is leaving its cell"),
                ("threat", &damage, "the blow that it is aiming at this combatant, before armour"),
                ("damage", &damage, "its usual blow, before armour"),
                ("reach", &reach, "the range of its longest attack"),
                ("cover", &share, "the cover where it stands"),
            ],
        );
    }
    for ally in (0..ALLIES).map(|place| prefix("ally", place)) {
        add(&ally, &whereabouts);
        add(
            &ally,
            &[
                ("hp", &hp, "its hit points"),
                ("hp_percent", &share, "its share of hp"),
                ("reach", &reach, "the range of its longest attack"),
                ("attacking", &flag, "it is winding up an attack"),
            ],
        );
    }
    add(
        "",
        &[
            (
                "order",
                &SenseKind::Category(ORDER_NAMES.map(str::to_owned).to_vec()),
                "the order that it holds",
            ),
            ("body", &SenseKind::Category(bodies.iter().map(|body| body.name.clone()).collect()), "own body"),
        ],
    );
    senses
}

impl Rules {
    #[inline]
    fn own_senses(&self, state: &BattleState, agent: Agent) -> [i32; 16] {
        let (unit, percept, kit) = (&state.units[agent], &state.percepts[agent], self.kit(agent));
        let ground = self.board.ground(unit.cell);
        [
            unit.fighter.hp as i32,
            unit.fighter.fp as i32,
            unit.hp_percent.into(),
            percent(unit.fighter.fp, kit.body.fp) as i32,
            unit.ammunition as i32,
            kit.reach as i32,
            ground.cover.into(),
            u32::from(ground.cover_distance).min(kit.body.sight) as i32,
            ground.ticks.min(9) as i32,
            ground.hp_sign.into(),
            percept.foes.adjacent.into(),
            percept.foes.near.into(),
            percept.allies.adjacent.into(),
            percept.allies.near.into(),
            (state.squads[usize::from(unit.squad)].commander == Some(agent)).into(),
            (unit.carrying != NONE).into(),
        ]
    }

    #[inline]
    fn mission_senses(&self, state: &BattleState, agent: Agent) -> [i32; 16] {
        let (member, unit, percept) = (&self.members[agent], &state.units[agent], &state.percepts[agent]);
        let toward = |cell: Cell| self.board.ground(cell).hex - self.board.ground(unit.cell).hex;
        let objective = toward(percept.objective.1);
        let order =
            toward(select_unpredictable(unit.order.kind == OrderKind::None, unit.cell, unit.order.cell));
        let ([objective_ahead, objective_right], [order_ahead, order_right]) =
            (objective.bearing(member.facing), order.bearing(member.facing));
        let ally = |place: Option<u8>| percept.allies.list().get(usize::from(place?));
        let (mut named, mut threat, mut in_reach) = (0, 0, 0);
        for (place, foe) in (1..).zip(percept.foes.list()) {
            named += place * i32::from(foe.agent() == unit.order.enemy.into());
            threat = threat.max(self.threat(state, foe.agent(), agent));
            in_reach += i32::from(u32::from(foe.distance) <= self.kit(agent).reach);
        }
        let enemies = state.teams.iter().enumerate().filter(|(team, _)| *team != member.team);
        [
            objective.length() as i32,
            objective_ahead,
            objective_right,
            order.length() as i32,
            order_ahead,
            order_right,
            named,
            match percept.objective.0 {
                crate::board::paths::Goal::Area(zone) => self.zones[zone as usize].holds(unit.cell).into(),
                crate::board::paths::Goal::Cell(cell) => (cell == unit.cell).into(),
            },
            self.settings.deadline.map_or(0, |deadline| deadline.saturating_sub(state.now) as i32),
            state.teams[member.team].score as i32,
            enemies.map(|(_, team)| team.score).fold(0, u32::max) as i32,
            ally(percept.wounded).map_or(0, |ally| ally.distance.into()),
            ally(percept.wounded).map_or(100, |ally| state.units[ally.agent()].hp_percent.into()),
            ally(percept.healer).map_or(0, |ally| ally.distance.into()),
            threat,
            in_reach,
        ]
    }

    /// Whether a combatant is winding up an attack, and if so its damage before armour.
    #[inline]
    fn blow(&self, state: &BattleState, agent: Agent) -> (bool, i32) {
        let (fighter, kit) = (&state.units[agent].fighter, self.kit(agent));
        let skill = &kit.skills[usize::from(fighter.skill)];
        (
            (fighter.phase == Phase::WindingUp) & (skill.kind == SkillKind::Attack),
            (kit.body.attack + skill.attack.power) as i32,
        )
    }

    #[inline]
    fn threat(&self, state: &BattleState, foe: Agent, agent: Agent) -> i32 {
        let (attacking, damage) = self.blow(state, foe);
        select_unpredictable(attacking & (state.units[foe].target as Agent == agent), damage, 0)
    }

    #[inline(always)]
    fn foe_senses(&self, state: &BattleState, agent: Agent, foe: &Seen, longest: i32) -> [i32; 16] {
        let (spot, unit, kit) =
            (self.eye(agent).spot(foe.rank.into()), &state.units[foe.agent()], self.kit(foe.agent()));
        let fighter = &unit.fighter;
        [
            1,
            spot.distance,
            spot.bearing[0],
            spot.bearing[1],
            fighter.hp as i32,
            fighter.fp as i32,
            unit.hp_percent.into(),
            (fighter.ticks_left(state.now) as i32).min(longest),
            (fighter.phase == Phase::WindingUp).into(),
            (fighter.phase == Phase::Guarding).into(),
            (fighter.phase == Phase::Stunned).into(),
            ((fighter.phase == Phase::WindingUp) & (usize::from(fighter.skill) < super::actions::WAIT))
                .into(),
            self.threat(state, foe.agent(), agent),
            kit.damage as i32,
            kit.reach as i32,
            self.board.ground(unit.cell).cover.into(),
        ]
    }

    #[inline(always)]
    fn ally_senses(&self, state: &BattleState, agent: Agent, ally: &Seen) -> [i32; 8] {
        let (spot, unit) = (self.eye(agent).spot(ally.rank.into()), &state.units[ally.agent()]);
        let [ahead, right] = spot.bearing;
        let (reach, attacking) = (self.kit(ally.agent()).reach as i32, self.blow(state, ally.agent()).0);
        [
            1,
            spot.distance,
            ahead,
            right,
            unit.fighter.hp as i32,
            unit.hp_percent.into(),
            reach,
            attacking.into(),
        ]
    }

    /// The bound of a foe's `ticks_left`, which slow ground can pass.
    #[inline]
    fn longest_ticks(&self) -> i32 {
        self.spec.roles[0].senses[FIRST_FOE + 7].bounds().1 as i32
    }

    pub fn senses(&self, state: &BattleState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        let percept = &state.percepts[agent];
        let (mut start, mut block) = (usize::MAX, [0; 16]);
        for (value, &sense) in values.iter_mut().zip(senses) {
            let wanted = if sense < FIRST_ALLY { sense / 16 * 16 } else { sense / 8 * 8 };
            if wanted != start {
                start = wanted;
                block = match start {
                    0 => self.own_senses(state, agent),
                    MISSION => self.mission_senses(state, agent),
                    FIRST_FOE..FIRST_ALLY => (percept.foes.list().get((start - FIRST_FOE) / 16))
                        .map_or([0; 16], |foe| self.foe_senses(state, agent, foe, self.longest_ticks())),
                    FIRST_ALLY..CATEGORIES => {
                        let ally = percept.allies.list().get((start - FIRST_ALLY) / 8);
                        let eight = ally.map_or([0; 8], |ally| self.ally_senses(state, agent, ally));
                        std::array::from_fn(|index| eight[index % 8])
                    }
                    _ => std::array::from_fn(|index| {
                        [state.units[agent].order.kind as i32, self.members[agent].kit as i32][index % 2]
                    }),
                };
            }
            *value = block[sense - start] as f32;
        }
    }

    pub fn observe(&self, state: &BattleState, agent: Agent, observation: &mut [f32]) {
        let (percept, longest) = (&state.percepts[agent], self.longest_ticks());
        let mut raw = [0; CATEGORIES];
        raw[..MISSION].copy_from_slice(&self.own_senses(state, agent));
        raw[MISSION..FIRST_FOE].copy_from_slice(&self.mission_senses(state, agent));
        for (block, foe) in raw[FIRST_FOE..FIRST_ALLY].as_chunks_mut().0.iter_mut().zip(percept.foes.list()) {
            *block = self.foe_senses(state, agent, foe, longest);
        }
        for (block, ally) in raw[FIRST_ALLY..].as_chunks_mut().0.iter_mut().zip(percept.allies.list()) {
            *block = self.ally_senses(state, agent, ally);
        }
        let (numbers, categories) = observation.split_at_mut(CATEGORIES);
        for ((number, raw), scale) in numbers.iter_mut().zip(&raw).zip(&self.scales[..CATEGORIES]) {
            *number = *raw as f32 * scale;
        }
        categories.fill(0.0);
        categories[state.units[agent].order.kind as usize] = 1.0;
        categories[ORDER_NAMES.len() + self.members[agent].kit] = 1.0;
    }
}
