//! A combatant's senses (its observation features). Each is defined once, in a block that is computed as a whole.

use super::super::model::{
    ALLIES, BattleState, BodyTables, FOES, NONE, ORDER_NAMES, OrderKind, Rules, Unit, VisibleStats, WAIT,
};
use crate::board::paths::Goal;
use crate::board::sight::{Seen, Spot};
use crate::combat::fighter::Phase;
use crate::combat::{Body, Edge, Skill};
use crate::{Agent, Sense, SenseKind};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8};

/// The index at which each block starts. The block of the combatant's own senses starts at 0. From `CATEGORIES` on come
/// the categorical senses `order` and `body`, and then any that the mechanics or optional rules add, and last
/// those that the scenario asks for.
const MISSION: usize = OWN_SENSES.len();
const FIRST_FOE: usize = MISSION + MISSION_SENSES.len();
const FIRST_ALLY: usize = FIRST_FOE + FOES * FOE_SENSES.len();
const CATEGORIES: usize = FIRST_ALLY + ALLIES * ALLY_SENSES.len();

/// The indices of the numeric senses that every battle has. Reading a list of senses is quickest if it starts with
/// exactly these.
pub const NUMERIC_SENSES: [usize; CATEGORIES] = {
    let (mut senses, mut index) = ([0; CATEGORIES], 0);
    while index < CATEGORIES {
        senses[index] = index;
        index += 1;
    }
    senses
};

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
    /// A distance: `Sight` is at most the longest sight radius, and `Far` can cross the map.
    Sight,
    Far,
    /// A signed offset, bounded by the given multiple of `Sight` or of `Far`.
    WithinSight(u32),
    Anywhere(u32),
}

/// Defines a block of senses: a list with each one's name, bounds and description, and a method that computes them.
/// If `fn` has a second name, the macro also defines a method of that name, which computes one sense by its index.
macro_rules! senses {
    (const $list:ident; fn $all:ident, $one:ident $signature:tt $setup:tt $($rows:tt)*) => {
        senses! { const $list; fn $all $signature $setup $($rows)* }
        senses! { only $one $signature $setup $($rows)* }
    };
    (
        const $list:ident; fn $all:ident($self:ident, $($argument:ident: $type:ty),*) { $($setup:tt)* }
        $($name:literal, $bounds:expr, $about:literal => $value:expr;)*
    ) => {
        const $list: [(&str, Bounds, &str); [$($name),*].len()] = {
            use Bounds::*;
            [$(($name, $bounds, $about)),*]
        };

        impl Rules {
            #[inline(always)]
            fn $all(&$self, $($argument: $type),*) -> [i32; $list.len()] {
                $($setup)*
                [$(($value) as i32),*]
            }
        }
    };
    (
        only $one:ident($self:ident, $($argument:ident: $type:ty),*) { $($setup:tt)* }
        $($name:literal, $bounds:expr, $about:literal => $value:expr;)*
    ) => {
        impl Rules {
            fn $one(&$self, $($argument: $type,)* wanted: usize) -> i32 {
                $($setup)*
                let mut indices = 0..;
                $(if indices.next() == Some(wanted) {
                    return ($value) as i32;
                })*
                unreachable!("the block has no sense {wanted}")
            }
        }
    };
}

senses! {
    const OWN_SENSES;
    fn own_senses, own_sense(self, state: &BattleState, agent: Agent) {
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
    "slowness", UpTo(9), "the extra ticks to leave its cell, up to 9" => self.slowness(unit).min(9);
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
    fn mission_senses, mission_sense(self, state: &BattleState, agent: Agent) {
        let (member, unit, percept) = (&self.members[agent], &state.units[agent], &state.percepts[agent]);
        let objective = member.eye.toward(unit.cell, percept.objective.1);
        let has_order = unit.order.kind != OrderKind::None;
        let order = if has_order { member.eye.toward(unit.cell, unit.order.cell) } else { [0; 3] };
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

// The next two blocks are stored in the observed combatant's `VisibleStats`, so senses that depend on the observer are 0
// here. `Observer` fills in the first four from the observer's sight table. For a foe it also fills in `threat`, and
// subtracts the clock from `ticks_left`.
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

/// A one-hot vector over the eight foe senses from `first` on, with its 1 at the sense called `name`.
const fn only(name: &str, first: usize) -> [i32; 8] {
    let (mut vector, mut place) = ([0; 8], 0);
    while !FOE_SENSES[first + place].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        place += 1;
    }
    vector[place] = 1;
    vector
}

/// Describes every sense but those of the mechanics and the optional rules, and those that a scenario must ask for.
pub(crate) fn describe(bodies: &[Body], extremes: &Extremes) -> Vec<Sense> {
    let most = |of: &dyn Fn(&Body) -> u32| bodies.iter().map(of).max().unwrap_or(0);
    let of_skills = |of: &dyn Fn(&Body, &Skill) -> u32| {
        most(&|body| body.skills.iter().map(|skill| of(body, skill)).max().unwrap_or(0))
    };
    let (sight, up_to) = (most(&|body| body.sight), |most: u32| SenseKind::Whole(0, most as i32));
    let either_way = |most: u32| SenseKind::Whole(-(most as i32), most as i32);
    let heaviest_blow = |body: &Body, skill: &Skill| {
        let percent = bodies.iter().map(|target| skill.percent_against(target, true)).fold(0, i32::max);
        Edge { percent, ..Edge::default() }.before_armour(body.attack + skill.attack.power) as u32
    };
    let kind = |bounds| match bounds {
        Bounds::Flag => SenseKind::Flag,
        Bounds::UpTo(most) => up_to(most),
        Bounds::Sign => either_way(1),
        Bounds::Hp => up_to(most(&|body| body.hp)),
        Bounds::Fp => up_to(most(&|body| body.fp)),
        Bounds::Ammunition => up_to(most(&|body| body.ammunition)),
        Bounds::Reach => up_to(of_skills(&|_, skill| skill.range)),
        Bounds::Damage => up_to(of_skills(&heaviest_blow)),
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
            body: self.members[agent].body as u32 + 1,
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

    /// Writes the [`NUMERIC_SENSES`], each multiplied by its entry in `scales`. Bit `i` of `wanted` asks for the eight
    /// senses from `8 * i` on. A block with no wanted sense may be left unwritten.
    #[inline(always)]
    fn write_numbers<S: Simd>(
        &self,
        simd: S,
        (state, agent): (&BattleState, Agent),
        wanted: u64,
        scales: &[f32; CATEGORIES],
        values: &mut [f32; CATEGORIES],
    ) {
        let (percept, observer_of) = (&state.percepts[agent], self.observer_of(state, agent));
        let (foes, allies) = (*percept.foes.places(), *percept.allies.places());
        let wants = |first: usize, count: usize| wanted >> (first / 8) & ((1 << (count / 8)) - 1) != 0;
        if wants(0, FIRST_FOE) {
            let (own, mission) = (self.own_senses(state, agent), self.mission_senses(state, agent));
            scale(vectors_of(simd, &own), scales, values);
            scale(vectors_of(simd, &mission), &scales[MISSION..], &mut values[MISSION..]);
        }
        for (place, foe) in foes.into_iter().enumerate() {
            let first = FIRST_FOE + place * FOE_SENSES.len();
            if wants(first, FOE_SENSES.len()) {
                scale(observer_of.foe(simd, foe), &scales[FIRST_FOE..], &mut values[first..]);
            }
        }
        for (place, ally) in
            allies.into_iter().enumerate().filter(|_| wants(FIRST_ALLY, CATEGORIES - FIRST_ALLY))
        {
            let first = FIRST_ALLY + place * ALLY_SENSES.len();
            scale([observer_of.ally(simd, ally)], &scales[FIRST_ALLY..], &mut values[first..]);
        }
    }

    #[inline(always)]
    fn observer_of<'a>(&'a self, state: &'a BattleState, observer: Agent) -> Observer<'a> {
        let (spots, visible) = (self.eye(observer).spots(), &state.visible_stats[..]);
        Observer { observer, spots, visible, now: state.now as i32, longest_ticks: self.longest_ticks }
    }

    /// The unscaled value of one sense.
    #[inline]
    pub fn sense(&self, state: &BattleState, agent: Agent, sense: usize) -> f32 {
        let (percept, simd) = (&state.percepts[agent], crate::simd::baseline());
        let value = match sense {
            ..MISSION => self.own_sense(state, agent, sense),
            MISSION..FIRST_FOE => self.mission_sense(state, agent, sense - MISSION),
            FIRST_FOE..FIRST_ALLY => {
                let foe = percept.foes.places()[(sense - FIRST_FOE) / FOE_SENSES.len()];
                self.observer_of(state, agent).foe(simd, foe)[(sense - FIRST_FOE) / 8 % 2][sense % 8]
            }
            FIRST_ALLY..CATEGORIES => {
                let ally = percept.allies.places()[(sense - FIRST_ALLY) / ALLY_SENSES.len()];
                self.observer_of(state, agent).ally(simd, ally)[sense % 8]
            }
            _ => return self.trailing_sense(state, agent, sense),
        };
        value as f32
    }

    /// The value of any sense after the [`NUMERIC_SENSES`].
    fn trailing_sense(&self, state: &BattleState, agent: Agent, sense: usize) -> f32 {
        let (first, optional) = self.optional_senses(state, agent);
        match sense - CATEGORIES {
            0 => state.units[agent].order.kind as i32 as f32,
            1 => self.members[agent].body as f32,
            place if sense < first => self.probe(state, agent, &self.probes[place - 2]) as f32,
            _ if sense < self.asked.first => optional[sense - first] as f32,
            _ => self.asked_senses(state, agent)[sense - self.asked.first],
        }
    }

    /// Writes the unscaled values of the chosen `senses`.
    pub fn senses(&self, state: &BattleState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), simd => {
            let mut own = [0.0; CATEGORIES];
            let (numbers, later_values, later_senses, wanted) = match values.len() >= CATEGORIES && senses.starts_with(&NUMERIC_SENSES) {
                true => {
                    let (numbers, later) = values.split_first_chunk_mut().expect("it is long enough");
                    (numbers, later, &senses[CATEGORIES..], u64::MAX)
                }
                false => (&mut own, values, senses, senses.iter().fold(0, |wanted, sense| wanted | 1 << (sense / 8 % 64))),
            };
            self.write_numbers(simd, (state, agent), wanted, &[1.0; CATEGORIES], numbers);
            let mut asked = None;
            for (value, &sense) in later_values.iter_mut().zip(later_senses) {
                *value = match sense.checked_sub(self.asked.first) {
                    None => numbers.get(sense).copied().unwrap_or_else(|| self.trailing_sense(state, agent, sense)),
                    Some(place) => asked.get_or_insert_with(|| self.asked_senses(state, agent))[place],
                };
            }
        });
    }

    /// Writes a combatant's whole observation.
    pub fn observe(&self, state: &BattleState, agent: Agent, observation: &mut [f32]) {
        let (numbers, categories) =
            observation.split_first_chunk_mut().expect("the observation has the role's size");
        let scales = self.scales.first_chunk().expect("each sense has a scale");
        crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), simd => {
            self.write_numbers(simd, (state, agent), u64::MAX, scales, numbers);
        });
        // With few bodies, two overlapping fills of a fixed length clear these values without a call to `memset`.
        match categories.len() {
            length @ 8..=16 => {
                [0, length - 8].into_iter().for_each(|first| categories[first..][..8].fill(0.0))
            }
            _ => categories.fill(0.0),
        }
        categories[state.units[agent].order.kind as usize] = 1.0;
        categories[ORDER_NAMES.len() + self.members[agent].body] = 1.0;
        let rest = &mut categories[ORDER_NAMES.len() + self.spec.bodies.len()..];
        let (rest, asked) = rest.split_at_mut(self.asked.first - CATEGORIES - 2);
        for (sense, value) in (CATEGORIES + 2..).zip(rest) {
            *value = self.trailing_sense(state, agent, sense) * self.scales[sense];
        }
        if !asked.is_empty() {
            crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), _ => self.observe_asked(state, agent, asked));
        }
    }
}

/// What one combatant needs in order to sense the others.
#[derive(Clone, Copy)]
struct Observer<'a> {
    observer: Agent,
    spots: &'a [Spot],
    visible: &'a [VisibleStats],
    now: i32,
    longest_ticks: i32,
}

impl Observer<'_> {
    #[inline(always)]
    fn foe<S: Simd>(self, simd: S, foe: Seen) -> [i32x8<S>; 2] {
        let visible = &self.visible[foe.agent()];
        let [first, second] = vectors_of(simd, &visible.as_foe);
        let is_time = i32x8::load_array(simd, const { only("ticks_left", 0) }).simd_eq(1);
        let is_threat = i32x8::load_array(simd, const { only("threat", 8) }).simd_eq(1);
        let first = is_time.select((first - self.now).max(0).min(self.longest_ticks), first);
        let place = i32x8::load_array_ref(simd, &self.spots[foe.rank()].senses);
        [first + place, is_threat.select(i32x8::splat(simd, visible.threat_to(self.observer)), second)]
    }

    #[inline(always)]
    fn ally<S: Simd>(self, simd: S, ally: Seen) -> i32x8<S> {
        i32x8::load_array_ref(simd, &self.spots[ally.rank()].senses)
            + i32x8::load_array_ref(simd, &self.visible[ally.agent()].as_ally)
    }
}

#[inline(always)]
fn vectors_of<S: Simd>(simd: S, block: &[i32; 16]) -> [i32x8<S>; 2] {
    [i32x8::from_slice(simd, &block[..8]), i32x8::from_slice(simd, &block[8..])]
}

/// Writes `raw` times `scales` to the start of `values`.
#[inline(always)]
fn scale<S: Simd, const N: usize>(raw: [i32x8<S>; N], scales: &[f32], values: &mut [f32]) {
    for (index, raw) in raw.iter().enumerate() {
        let first = 8 * index;
        let scaled = raw.to_float::<f32x8<S>>() * f32x8::from_slice(raw.simd, &scales[first..][..8]);
        scaled.store_slice(&mut values[first..][..8]);
    }
}
