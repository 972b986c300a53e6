//! A combatant's senses. They come in blocks, and a block is worked out only if something reads it.

use super::command::{ORDER_NAMES, OrderKind};
use super::perceive::{ALLIES, FOES, Seen};
use super::rules::Rules;
use super::state::{BattleState, NONE};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::board::sight::Eye;
use crate::combat::Body;
use crate::combat::fighter::{Phase, percent};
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
    #[inline(always)]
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

    #[inline(always)]
    fn mission_senses(&self, state: &BattleState, agent: Agent) -> [i32; 16] {
        let (member, unit, percept) = (&self.members[agent], &state.units[agent], &state.percepts[agent]);
        let toward = |cell: Cell| self.board.ground(cell).hex - self.board.ground(unit.cell).hex;
        let objective = toward(percept.objective.1);
        let order =
            toward(select_unpredictable(unit.order.kind == OrderKind::None, unit.cell, unit.order.cell));
        let ([objective_ahead, objective_right], [order_ahead, order_right]) =
            (objective.bearing(member.facing), order.bearing(member.facing));
        let (mut named, mut threat, mut in_reach) = (0, 0, 0);
        for (place, foe) in (1..).zip(percept.foes.list()) {
            named += place * i32::from(foe.agent() == unit.order.enemy.into());
            threat = threat.max(state.units[foe.agent()].threat_to(agent) as i32);
            in_reach += i32::from(foe.distance <= unit.looks.reach);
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
                Goal::Area(zone) => self.zones[zone as usize].holds(unit.cell).into(),
                Goal::Cell(cell) => (cell == unit.cell).into(),
            },
            self.settings.deadline.map_or(0, |deadline| deadline.saturating_sub(state.now) as i32),
            state.teams[member.team].score as i32,
            enemies.map(|(_, team)| team.score).fold(0, u32::max) as i32,
            percept.allies.distance_to(percept.wounded).into(),
            percept.wounded_percent.into(),
            percept.allies.distance_to(percept.healer).into(),
            threat,
            in_reach,
        ]
    }

    #[inline(always)]
    fn foe_senses(state: &BattleState, eye: &Eye, agent: Agent, foe: &Seen, longest: i32) -> [i32; 16] {
        let (spot, unit) = (eye.spot(foe.rank.into()), &state.units[foe.agent()]);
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
            unit.threat_to(agent) as i32,
            unit.looks.damage as i32,
            unit.looks.reach.into(),
            unit.looks.cover.into(),
        ]
    }

    #[inline(always)]
    fn ally_senses(state: &BattleState, eye: &Eye, ally: &Seen) -> [i32; 8] {
        let (spot, unit) = (eye.spot(ally.rank.into()), &state.units[ally.agent()]);
        let ([ahead, right], attacking) = (spot.bearing, unit.attacking() > 0);
        [
            1,
            spot.distance,
            ahead,
            right,
            unit.fighter.hp as i32,
            unit.hp_percent.into(),
            unit.looks.reach.into(),
            attacking.into(),
        ]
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
                        .map_or([0; 16], |foe| {
                            Self::foe_senses(state, self.eye(agent), agent, foe, self.longest_ticks)
                        }),
                    FIRST_ALLY..CATEGORIES => {
                        let ally = percept.allies.list().get((start - FIRST_ALLY) / 8);
                        let eight =
                            ally.map_or([0; 8], |ally| Self::ally_senses(state, self.eye(agent), ally));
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
}

/// Writes each block straight into the observation, scaled.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn observe(rules: &Rules, state: &BattleState, agent: Agent, observation: &mut [f32]) {
    #[inline(always)]
    fn write<const N: usize>(
        numbers: &mut [f32; CATEGORIES],
        scales: &[f32; CATEGORIES],
        start: usize,
        raw: [i32; N],
    ) {
        for index in 0..N {
            numbers[start + index] = raw[index] as f32 * scales[start + index];
        }
    }
    let (percept, eye, longest) = (&state.percepts[agent], rules.eye(agent), rules.longest_ticks);
    let (numbers, categories) =
        observation.split_first_chunk_mut().expect("the observation has the role's size");
    let scales = rules.scales.first_chunk().expect("each sense has a scale");
    write(numbers, scales, 0, rules.own_senses(state, agent));
    write(numbers, scales, MISSION, rules.mission_senses(state, agent));
    numbers[FIRST_FOE..].fill(0.0);
    for (place, foe) in (0..FOES).zip(percept.foes.list()) {
        write(numbers, scales, FIRST_FOE + place * 16, Rules::foe_senses(state, eye, agent, foe, longest));
    }
    for (place, ally) in (0..ALLIES).zip(percept.allies.list()) {
        write(numbers, scales, FIRST_ALLY + place * 8, Rules::ally_senses(state, eye, ally));
    }
    categories.fill(0.0);
    categories[state.units[agent].order.kind as usize] = 1.0;
    categories[ORDER_NAMES.len() + rules.members[agent].kit] = 1.0;
}
