//! A combatant's senses (its observation features). Each is defined once, in a block that is computed as a whole.

use super::super::model::{
    ALLIES, BattleState, BodyTables, FOES, NONE, ORDER_NAMES, OrderKind, Rules, Unit, VisibleStats, WAIT,
};
use super::super::rules::effects;
use crate::board::paths::Goal;
use crate::board::sight::Seen;
use crate::combat::fighter::Phase;
use crate::combat::{Body, Skill};
use crate::{Agent, Sense, SenseKind};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8};
use std::hint::select_unpredictable;

/// The index at which each block starts. The block of the combatant's own senses starts at 0.
const MISSION: usize = OWN_SENSES.len();
const FIRST_FOE: usize = MISSION + MISSION_SENSES.len();
const FIRST_ALLY: usize = FIRST_FOE + FOES * FOE_SENSES.len();
const CATEGORIES: usize = FIRST_ALLY + ALLIES * ALLY_SENSES.len();

/// The largest values that a scenario allows, which bound the senses.
pub(crate) struct Extremes {
    pub distance: u32,
    pub deadline: u32,
    pub score: u32,
}

/// The range of a sense's values. Most depend on the scenario.
#[derive(Clone, Copy)]
enum Bounds {
    Flag,
    UpTo(u32),
    Sign,
    Hp,
    Fp,
    Ammunition,
    Reach,
    Damage,
    PhaseTicks,
    Deadline,
    Score,
    /// A distance within sight, or anywhere on the map.
    Sight,
    Far,
    /// An offset of either sign, up to this many times such a distance.
    WithinSight(u32),
    Anywhere(u32),
}

/// Defines a block of senses: a list with each one's name, bounds and description, and a method that computes them.
macro_rules! senses {
    (
        const $list:ident; fn $method:ident($self:ident, $($argument:ident: $type:ty),*) { $($setup:tt)* }
        $($name:literal, $bounds:expr, $about:literal => $value:expr;)*
    ) => {
        const $list: [(&str, Bounds, &str); [$($name),*].len()] = {
            use Bounds::*;
            [$(($name, $bounds, $about)),*]
        };

        impl Rules {
            #[inline(always)]
            #[allow(clippy::unnecessary_cast, reason = "the values have several types")]
            fn $method(&$self, $($argument: $type),*) -> [i32; $list.len()] {
                $($setup)*
                [$(($value) as i32),*]
            }
        }
    };
}

senses! {
    const OWN_SENSES;
    fn own_senses(self, state: &BattleState, agent: Agent) {
        let (unit, percept, tables) = (&state.units[agent], &state.percepts[agent], self.body_tables(agent));
        let (fighter, ground, squad) = (&unit.fighter, self.board.ground(unit.cell), usize::from(unit.squad));
    }
    "hp", Hp, "own hit points" => fighter.hp;
    "fp", Fp, "own fatigue points" => fighter.fp;
    "hp_percent", UpTo(100), "own hp as a percent of the maximum" => unit.hp_percent;
    "fp_percent", UpTo(100), "own fp as a percent of the maximum" => tables.fp_percents[fighter.fp as usize];
    "ammunition", Ammunition, "shots left" => unit.ammunition;
    "reach", Reach, "the range of its longest attack" => tables.reach;
    "cover", UpTo(100), "the cover where it stands" => ground.cover;
    "cover_distance", Sight, "steps to the nearest cover, up to its sight"
        => tables.body.sight.min(ground.cover_distance.into());
    "slowness", UpTo(9), "the extra ticks to leave its cell, up to 9" => ground.ticks.min(9);
    "terrain_hp", Sign, "1 where terrain heals, -1 where it harms" => ground.hp_sign;
    "foes_adjacent", UpTo(6), "foes one step away" => percept.foes.adjacent;
    "foes_near", UpTo(36), "foes in sight within three steps" => percept.foes.near;
    "allies_adjacent", UpTo(6), "allies one step away" => percept.allies.adjacent;
    "allies_near", UpTo(36), "allies in sight within three steps" => percept.allies.near;
    "commander", Flag, "it commands its squad" => state.squads[squad].commander == Some(agent);
    "carrying", Flag, "it carries a flag" => unit.carrying != NONE;
}

senses! {
    const MISSION_SENSES;
    fn mission_senses(self, state: &BattleState, agent: Agent) {
        let (member, unit, percept) = (&self.members[agent], &state.units[agent], &state.percepts[agent]);
        let ordered = select_unpredictable(unit.order.kind == OrderKind::None, unit.cell, unit.order.cell);
        let objective = member.eye.toward(unit.cell, percept.objective.1);
        let order = member.eye.toward(unit.cell, ordered);
        let (mut named, mut threat, mut in_reach) = (0, 0, 0);
        for (place, foe) in (1..).zip(percept.foes.places()) {
            named += place * i32::from(foe.agent() == unit.order.enemy.into());
            threat = threat.max(state.visible_stats[foe.agent()].threat_to(agent));
            in_reach += i32::from(u32::from(foe.distance()) <= member.tables.reach);
        }
        let is_inside = match percept.objective.0 {
            Goal::Area(zone) => self.zones[zone as usize].holds(unit.cell),
            Goal::Cell(cell) => cell == unit.cell,
        };
        let [score, enemy_score] = if self.most_score == 0 { [0; 2] } else { self.scores(state, member.team) };
    }
    "objective.distance", Far, "steps to it" => objective[0];
    "objective.ahead", Anywhere(2), "half cells to it along the faction's facing" => objective[1];
    "objective.right", Anywhere(1), "rows to it toward the right" => objective[2];
    "order.distance", Far, "steps to it" => order[0];
    "order.ahead", Anywhere(2), "half cells to it along the faction's facing" => order[1];
    "order.right", Anywhere(1), "rows to it toward the right" => order[2];
    "order.foe", UpTo(FOES as u32), "which tracked foe the order names, from 1; else 0" => named;
    "objective.inside", Flag, "it stands in the objective's zone or cell" => is_inside;
    "ticks_left", Deadline, "until time decides the battle; 0 if it never does"
        => self.settings.deadline.unwrap_or(0).saturating_sub(state.now);
    "score", Score, "its team's score" => score;
    "enemy_score", Score, "the best enemy team's score" => enemy_score;
    "wounded.distance", Sight, "to the most wounded tracked ally; 0 if none is hurt"
        => percept.allies.distance_to(percept.wounded);
    "wounded.hp_percent", UpTo(100), "that ally's share of hp; 100 if none is hurt" => percept.wounded_percent;
    "healer.distance", Sight, "to the nearest tracked ally that heals others; 0 if none"
        => percept.allies.distance_to(percept.healer);
    "threat", Damage, "the heaviest blow that a tracked foe is aiming at it, before armour" => threat;
    "foes_in_reach", UpTo(FOES as u32), "tracked foes within its reach" => in_reach;
}

// The next two blocks are stored in the observed combatant's `VisibleStats`. An observer adds the first four senses from
// its sight table, and `foe_senses` finishes the two that depend on the time and on who looks.
senses! {
    const FOE_SENSES;
    fn as_foe(self, unit: &Unit, tables: &BodyTables) {
        let (fighter, winding_up) = (&unit.fighter, unit.fighter.phase == Phase::WindingUp);
    }
    "seen", Flag, "there is one in sight; if not, its other senses are 0" => 0;
    "distance", Sight, "steps to it" => 0;
    "ahead", WithinSight(2), "half cells to it along the faction's facing" => 0;
    "right", WithinSight(1), "rows to it toward the right" => 0;
    "hp", Hp, "its hit points" => fighter.hp;
    "fp", Fp, "its fatigue points" => fighter.fp;
    "hp_percent", UpTo(100), "its share of hp" => unit.hp_percent;
    // A free fighter's `until` is `NEVER`, which wraps to −1 here and so is sensed as 0 ticks left.
    "ticks_left", PhaseTicks, "until its action or stun ends" => fighter.until;
    "winding_up", Flag, "it has declared anything but a guard" => winding_up;
    "guarding", Flag, "its guard is up" => fighter.phase == Phase::Guarding;
    "stunned", Flag, "it is stunned" => fighter.phase == Phase::Stunned;
    "moving", Flag, "it is leaving its cell" => winding_up & (usize::from(fighter.skill) < WAIT);
    "threat", Damage, "the blow that it is aiming at this combatant, before armour" => 0;
    "damage", Damage, "its usual blow, before armour" => tables.damage;
    "reach", Reach, "the range of its longest attack" => tables.reach;
    "cover", UpTo(100), "the cover where it stands" => unit.cover;
}

senses! {
    const ALLY_SENSES;
    fn as_ally(self, unit: &Unit, tables: &BodyTables) {}
    "seen", Flag, "there is one in sight; if not, its other senses are 0" => 0;
    "distance", Sight, "steps to it" => 0;
    "ahead", WithinSight(2), "half cells to it along the faction's facing" => 0;
    "right", WithinSight(1), "rows to it toward the right" => 0;
    "hp", Hp, "its hit points" => unit.fighter.hp;
    "hp_percent", UpTo(100), "its share of hp" => unit.hp_percent;
    "reach", Reach, "the range of its longest attack" => tables.reach;
    "attacking", Flag, "it is winding up an attack" => (unit.fighter.phase == Phase::WindingUp) & (unit.blow > 0);
}

/// A vector that is 1 for the sense of a foe with this name, among the eight senses from `first` on.
const fn only(name: &str, first: usize) -> [i32; 8] {
    let (mut vector, mut place) = ([0; 8], 0);
    while !FOE_SENSES[first + place].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        place += 1;
    }
    vector[place] = 1;
    vector
}

/// Describes every sense but those of the optional rules.
pub(crate) fn describe(bodies: &[Body], extremes: &Extremes) -> Vec<Sense> {
    let most = |of: &dyn Fn(&Body) -> u32| bodies.iter().map(of).max().unwrap_or(0);
    let of_skills = |of: &dyn Fn(&Body, &Skill) -> u32| {
        most(&|body| body.skills.iter().map(|skill| of(body, skill)).max().unwrap_or(0))
    };
    let (sight, up_to) = (most(&|body| body.sight), |most: u32| SenseKind::Whole(0, most as i32));
    let either_way = |most: u32| SenseKind::Whole(-(most as i32), most as i32);
    let kind = |bounds| match bounds {
        Bounds::Flag => SenseKind::Flag,
        Bounds::UpTo(most) => up_to(most),
        Bounds::Sign => either_way(1),
        Bounds::Hp => up_to(most(&|body| body.hp)),
        Bounds::Fp => up_to(most(&|body| body.fp)),
        Bounds::Ammunition => up_to(most(&|body| body.ammunition)),
        Bounds::Reach => up_to(of_skills(&|_, skill| skill.range)),
        Bounds::Damage => up_to(of_skills(&|body, skill| body.attack + skill.attack.power)),
        Bounds::PhaseTicks => up_to(of_skills(&|_, skill| skill.ticks.max(skill.attack.stun)).max(9)),
        Bounds::Deadline => up_to(extremes.deadline),
        Bounds::Score => up_to(extremes.score),
        Bounds::Sight => up_to(sight),
        Bounds::Far => up_to(extremes.distance),
        Bounds::WithinSight(times) => either_way(times * sight),
        Bounds::Anywhere(times) => either_way(times * extremes.distance),
    };
    let mut blocks = vec![(String::new(), &OWN_SENSES[..]), (String::new(), &MISSION_SENSES[..])];
    for (side, count, block) in [("foe", FOES, &FOE_SENSES[..]), ("ally", ALLIES, &ALLY_SENSES[..])] {
        blocks.push((format!("{side}."), block));
        blocks.extend((2..=count).map(|place| (format!("{side}{place}."), block)));
    }
    let mut senses = Vec::new();
    for (prefix, block) in blocks {
        senses.extend(
            block
                .iter()
                .map(|&(name, bounds, about)| Sense::new(&format!("{prefix}{name}"), kind(bounds), about)),
        );
    }
    let names = bodies.iter().map(|body| body.name.clone()).collect();
    senses.extend([
        Sense::new(
            "order",
            SenseKind::Category(ORDER_NAMES.map(str::to_owned).to_vec()),
            "the order that it holds",
        ),
        Sense::new("body", SenseKind::Category(names), "own body"),
    ]);
    if bodies.iter().any(Body::has_effects) {
        senses.extend(effects::describe());
    }
    senses
}

impl Rules {
    /// Updates a combatant's `VisibleStats`. Call it after any change to the combatant.
    #[inline(always)]
    pub fn refresh_visible(&self, state: &mut BattleState, agent: Agent) {
        let (unit, tables) = (&state.units[agent], self.body_tables(agent));
        state.visible_stats[agent] = VisibleStats {
            as_foe: self.as_foe(unit, tables),
            as_ally: self.as_ally(unit, tables),
            target: unit.target,
            blow: unit.blow as i32 * i32::from(unit.fighter.phase == Phase::WindingUp),
            hp_percent: unit.hp_percent.into(),
            heals_others: tables.heal_reach > 0,
        };
    }

    /// A team's score, and its best enemy's.
    #[inline(never)]
    fn scores(&self, state: &BattleState, team: usize) -> [u32; 2] {
        let enemies = state.teams.iter().enumerate().filter(|(other, _)| *other != team);
        let best = enemies.map(|(_, enemy)| enemy.score).fold(0, u32::max);
        [state.teams[team].score, best].map(|score| score.min(self.most_score))
    }

    #[inline(always)]
    fn foe_senses<S: Simd>(&self, simd: S, state: &BattleState, agent: Agent, foe: Seen) -> [i32x8<S>; 2] {
        let visible = &state.visible_stats[foe.agent()];
        let [first, second] = eights(simd, &visible.as_foe);
        let is_time = i32x8::load_array(simd, const { only("ticks_left", 0) }).simd_eq(1);
        let is_threat = i32x8::load_array(simd, const { only("threat", 8) }).simd_eq(1);
        let first = is_time.select((first - state.now as i32).max(0).min(self.longest_ticks), first);
        let place = i32x8::load_array_ref(simd, &self.eye(agent).spot(foe.rank()).senses);
        [first + place, is_threat.select(i32x8::splat(simd, visible.threat_to(agent)), second)]
    }

    #[inline(always)]
    fn ally_senses<S: Simd>(&self, simd: S, state: &BattleState, agent: Agent, ally: Seen) -> i32x8<S> {
        i32x8::load_array_ref(simd, &self.eye(agent).spot(ally.rank()).senses)
            + i32x8::load_array_ref(simd, &state.visible_stats[ally.agent()].as_ally)
    }

    /// Writes every sense before the categories, each multiplied by its entry in `scales`.
    fn write_numbers(
        &self,
        state: &BattleState,
        agent: Agent,
        scales: &[f32; CATEGORIES],
        values: &mut [f32; CATEGORIES],
    ) {
        crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), simd => {
            let percept = &state.percepts[agent];
            scale(eights(simd, &self.own_senses(state, agent)), scales, values);
            scale(eights(simd, &self.mission_senses(state, agent)), &scales[MISSION..], &mut values[MISSION..]);
            for (first, &foe) in (FIRST_FOE..).step_by(FOE_SENSES.len()).zip(percept.foes.places()) {
                scale(self.foe_senses(simd, state, agent, foe), &scales[FIRST_FOE..], &mut values[first..]);
            }
            for (first, &ally) in (FIRST_ALLY..).step_by(ALLY_SENSES.len()).zip(percept.allies.places()) {
                scale([self.ally_senses(simd, state, agent, ally)], &scales[FIRST_ALLY..], &mut values[first..]);
            }
        });
    }

    /// The unscaled value of one sense.
    #[inline]
    pub fn sense(&self, state: &BattleState, agent: Agent, sense: usize) -> f32 {
        let (percept, simd) = (&state.percepts[agent], crate::simd::baseline());
        let value = match sense {
            ..MISSION => self.own_senses(state, agent)[sense],
            MISSION..FIRST_FOE => self.mission_senses(state, agent)[sense - MISSION],
            FIRST_FOE..FIRST_ALLY => {
                let foe = percept.foes.places()[(sense - FIRST_FOE) / FOE_SENSES.len()];
                self.foe_senses(simd, state, agent, foe)[(sense - FIRST_FOE) / 8 % 2][sense % 8]
            }
            FIRST_ALLY..CATEGORIES => {
                let ally = percept.allies.places()[(sense - FIRST_ALLY) / ALLY_SENSES.len()];
                self.ally_senses(simd, state, agent, ally)[sense % 8]
            }
            _ => return self.later_sense(state, agent, sense),
        };
        value as f32
    }

    /// The value of a category, or of a sense that effects or an optional rule add.
    fn later_sense(&self, state: &BattleState, agent: Agent, sense: usize) -> f32 {
        let (first, optional) = self.optional_senses(state, agent);
        match sense - CATEGORIES {
            0 => state.units[agent].order.kind as i32 as f32,
            1 => self.members[agent].body as f32,
            place if sense < first => Self::effect_senses(state, agent)[place - 2],
            _ => optional[sense - first] as f32,
        }
    }

    /// Writes the unscaled values of the chosen `senses`.
    pub fn senses(&self, state: &BattleState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        let mut all = [0.0; CATEGORIES];
        self.write_numbers(state, agent, &[1.0; CATEGORIES], &mut all);
        for (value, &sense) in values.iter_mut().zip(senses) {
            *value = all.get(sense).copied().unwrap_or_else(|| self.later_sense(state, agent, sense));
        }
    }

    /// Writes a combatant's whole observation.
    pub fn observe(&self, state: &BattleState, agent: Agent, observation: &mut [f32]) {
        let (numbers, categories) =
            observation.split_first_chunk_mut().expect("the observation has the role's size");
        self.write_numbers(state, agent, self.scales.first_chunk().expect("each sense has a scale"), numbers);
        // Most scenarios have few bodies. Clearing a fixed number of values from each end then saves a call.
        match categories.len() {
            length @ 8..=16 => {
                [0, length - 8].into_iter().for_each(|first| categories[first..][..8].fill(0.0))
            }
            _ => categories.fill(0.0),
        }
        categories[state.units[agent].order.kind as usize] = 1.0;
        categories[ORDER_NAMES.len() + self.members[agent].body] = 1.0;
        let rest = &mut categories[ORDER_NAMES.len() + self.spec.bodies.len()..];
        for (sense, value) in (CATEGORIES + 2..).zip(rest) {
            *value = self.later_sense(state, agent, sense) * self.scales[sense];
        }
    }
}

#[inline(always)]
fn eights<S: Simd>(simd: S, block: &[i32; 16]) -> [i32x8<S>; 2] {
    [i32x8::from_slice(simd, &block[..8]), i32x8::from_slice(simd, &block[8..])]
}

/// Writes `raw` times `scales` to the start of `values`.
#[inline(always)]
fn scale<S: Simd, const N: usize>(raw: [i32x8<S>; N], scales: &[f32], values: &mut [f32]) {
    for (first, raw) in (0..).step_by(8).zip(raw) {
        let scaled = raw.to_float::<f32x8<S>>() * f32x8::from_slice(raw.simd, &scales[first..][..8]);
        scaled.store_slice(&mut values[first..][..8]);
    }
}
