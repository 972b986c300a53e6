//! A combatant's senses (its observation features). They come in blocks, and a block is computed only if something
//! reads it.

use super::command::{ORDER_NAMES, OrderKind};
use super::effects;
use super::perceive::{ALLIES, FOES};
use super::rules::Rules;
use super::state::{BattleState, NONE};

use super::visible_stats::VisibleStats;
use crate::board::paths::Goal;
use crate::board::sight::{Seen, SightTable};
use crate::combat::Body;
use crate::{Agent, Sense, SenseKind};
use std::hint::select_unpredictable;
use wide::{f32x4, i32x4};

/// The index at which each block starts. The block of the combatant's own senses starts at 0.
const MISSION: usize = 16;
const FIRST_FOE: usize = 32;
const FIRST_ALLY: usize = FIRST_FOE + FOES * 16;
const CATEGORIES: usize = FIRST_ALLY + ALLIES * 8;

/// The largest values that a scenario allows, which bound the senses.
pub(super) struct Extremes {
    pub distance: u32,
    pub deadline: u32,
    pub score: u32,
}

/// Describes the senses, in the order in which the functions below compute them.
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
    if bodies.iter().any(Body::has_effects) {
        senses.extend(effects::describe());
    }
    senses
}

impl Rules {
    #[inline(always)]
    fn own_senses(&self, state: &BattleState, agent: Agent) -> [i32; 16] {
        let (unit, percept, body_tables) =
            (&state.units[agent], &state.percepts[agent], self.body_tables(agent));
        let ground = self.board.ground(unit.cell);
        [
            unit.fighter.hp as i32,
            unit.fighter.fp as i32,
            unit.hp_percent.into(),
            body_tables.fp_percents[unit.fighter.fp as usize].into(),
            unit.ammunition as i32,
            body_tables.reach as i32,
            ground.cover.into(),
            u32::from(ground.cover_distance).min(body_tables.body.sight) as i32,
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
        let eye = self.eye(agent);
        let [objective_distance, objective_ahead, objective_right] =
            eye.toward(unit.cell, percept.objective.1);
        let ordered = select_unpredictable(unit.order.kind == OrderKind::None, unit.cell, unit.order.cell);
        let [order_distance, order_ahead, order_right] = eye.toward(unit.cell, ordered);
        let (mut named, mut threat, mut in_reach) = (0, 0, 0);
        for (place, foe) in (1..).zip(percept.foes.places()) {
            named += place * i32::from(foe.agent() == unit.order.enemy.into());
            threat = threat.max(state.visible_stats[foe.agent()].threat_to(agent));
            in_reach += i32::from(u32::from(foe.distance()) <= self.body_tables(agent).reach);
        }
        let enemies = state.teams.iter().enumerate().filter(|(team, _)| *team != member.team);
        [
            objective_distance,
            objective_ahead,
            objective_right,
            order_distance,
            order_ahead,
            order_right,
            named,
            match percept.objective.0 {
                Goal::Area(zone) => self.zones[zone as usize].holds(unit.cell).into(),
                Goal::Cell(cell) => (cell == unit.cell).into(),
            },
            self.settings.deadline.map_or(0, |deadline| deadline.saturating_sub(state.now) as i32),
            state.teams[member.team].score.min(self.most_score) as i32,
            enemies.map(|(_, team)| team.score).fold(0, u32::max).min(self.most_score) as i32,
            percept.allies.distance_to(percept.wounded).into(),
            percept.wounded_percent.into(),
            percept.allies.distance_to(percept.healer).into(),
            threat,
            in_reach,
        ]
    }

    #[inline(always)]
    fn foe_senses(
        &self,
        state: &BattleState,
        eye: &SightTable,
        agent: Agent,
        foe: &Seen,
        scales: &[f32],
        values: &mut [f32],
    ) {
        let visible = &state.visible_stats[foe.agent()];
        scale(&eye.spot(foe.rank()).senses, scales, values);
        let (scales, values) = (&scales[4..], &mut values[4..]);
        scale(&visible.as_foe, scales, values);
        let ticks_left =
            (visible.as_foe[VisibleStats::UNTIL] - state.now as i32).max(0).min(self.longest_ticks);
        values[VisibleStats::UNTIL] = ticks_left as f32 * scales[VisibleStats::UNTIL];
        values[VisibleStats::BLOW] = visible.threat_to(agent) as f32 * scales[VisibleStats::BLOW];
    }

    #[inline(always)]
    fn ally_senses(state: &BattleState, eye: &SightTable, ally: &Seen, scales: &[f32], values: &mut [f32]) {
        scale(&eye.spot(ally.rank()).senses, scales, values);
        scale(&state.visible_stats[ally.agent()].as_ally, &scales[4..], &mut values[4..]);
    }

    /// Writes the unscaled values of the chosen `senses`. Consecutive senses from one block share its computation.
    pub fn senses(&self, state: &BattleState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        const RAW: &[f32] = &[1.0; 16];
        let (percept, eye) = (&state.percepts[agent], self.eye(agent));
        let (mut start, mut block) = (usize::MAX, [0.0; 16]);
        for (value, &sense) in values.iter_mut().zip(senses) {
            let wanted = if sense < FIRST_ALLY { sense / 16 * 16 } else { sense / 8 * 8 };
            if wanted != start {
                start = wanted;
                match start {
                    0 => scale(&self.own_senses(state, agent), RAW, &mut block),
                    MISSION => scale(&self.mission_senses(state, agent), RAW, &mut block),
                    FIRST_FOE..FIRST_ALLY => {
                        let foe = &percept.foes.places()[(start - FIRST_FOE) / 16];
                        self.foe_senses(state, eye, agent, foe, RAW, &mut block);
                    }
                    FIRST_ALLY..CATEGORIES => {
                        let ally = &percept.allies.places()[(start - FIRST_ALLY) / 8];
                        Self::ally_senses(state, eye, ally, RAW, &mut block);
                    }
                    _ => {
                        block[0] = state.units[agent].order.kind as i32 as f32;
                        block[1] = self.members[agent].body_tables as f32;
                        block[2..8].copy_from_slice(&Self::effect_senses(state, agent));
                        let (first, optional) = self.optional_senses(state, agent);
                        let slots = block.iter_mut().skip(first.saturating_sub(start));
                        slots
                            .zip(&optional[start.saturating_sub(first)..])
                            .for_each(|(slot, &value)| *slot = value as f32);
                    }
                }
            }
            *value = block[sense - start];
        }
    }
}

/// Writes `raw` times `scales`, four at a time.
#[inline(always)]
fn scale<const N: usize>(raw: &[i32; N], scales: &[f32], values: &mut [f32]) {
    let (raw, scales, values) = (raw.as_chunks().0, scales[..N].as_chunks().0, values[..N].as_chunks_mut().0);
    for four in 0..N / 4 {
        values[four] = (i32x4::from(raw[four]).round_float() * f32x4::from(scales[four])).to_array();
    }
}

/// Writes a combatant's whole observation, scaling each block directly into it.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn observe(rules: &Rules, state: &BattleState, agent: Agent, observation: &mut [f32]) {
    let (percept, eye) = (&state.percepts[agent], rules.eye(agent));
    let (numbers, categories) =
        observation.split_first_chunk_mut::<CATEGORIES>().expect("the observation has the role's size");
    let scales = rules.scales.first_chunk::<CATEGORIES>().expect("each sense has a scale");
    scale(&rules.own_senses(state, agent), scales, numbers);
    scale(&rules.mission_senses(state, agent), &scales[MISSION..], &mut numbers[MISSION..]);
    for (place, foe) in percept.foes.places().iter().enumerate() {
        rules.foe_senses(
            state,
            eye,
            agent,
            foe,
            &scales[FIRST_FOE..],
            &mut numbers[FIRST_FOE + place * 16..],
        );
    }
    for (place, ally) in percept.allies.places().iter().enumerate() {
        Rules::ally_senses(state, eye, ally, &scales[FIRST_ALLY..], &mut numbers[FIRST_ALLY + place * 8..]);
    }
    categories.fill(0.0);
    categories[state.units[agent].order.kind as usize] = 1.0;
    categories[ORDER_NAMES.len() + rules.members[agent].body_tables] = 1.0;
    let rest = &mut categories[ORDER_NAMES.len() + rules.all_body_tables.len()..];
    if !rest.is_empty() {
        observe_optional(rules, state, agent, rest);
    }
}

#[inline(never)]
fn observe_optional(rules: &Rules, state: &BattleState, agent: Agent, observation: &mut [f32]) {
    let (first, optional) = rules.optional_senses(state, agent);
    let scaled = optional.iter().zip(&rules.scales[first..]).map(|(&value, scale)| value as f32 * scale);
    let effects = (!state.afflictions.is_empty()).then(|| Rules::effect_senses(state, agent));
    observation
        .iter_mut()
        .zip(effects.into_iter().flatten().chain(scaled))
        .for_each(|(slot, value)| *slot = value);
}
