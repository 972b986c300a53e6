//! What the veteran senses at one decision, by name.

use super::InBattle;
use super::enemy::Enemy;
use super::mechanics::{MechanicSenses, Sensed};
use super::memory::Memory;
use hexgym_env::board::Hex;
use hexgym_env::games::NUMERIC_SENSES;
use hexgym_env::{Mask, Role, View};

/// The names of the senses that the veteran reads.
const OWN: [&str; 19] = [
    "hp",
    "fp",
    "ammunition",
    "cover",
    "cover_distance",
    "slowness",
    "terrain_hp",
    "foes_near",
    "allies_near",
    "carrying",
    "objective.distance",
    "objective.ahead",
    "objective.right",
    "order.foe",
    "objective.inside",
    "score",
    "wounded.distance",
    "wounded.hp_percent",
    "healer.distance",
];
const OF_A_FOE: [&str; 12] = [
    "foe.distance",
    "foe.ahead",
    "foe.right",
    "foe.hp",
    "foe.hp_percent",
    "foe.ticks_left",
    "foe.guarding",
    "foe.stunned",
    "foe.moving",
    "foe.threat",
    "foe.damage",
    "foe.reach",
];
const OF_AN_ALLY: [&str; 4] = ["ally.distance", "ally.ahead", "ally.right", "ally.attacking"];
const OF_EFFECTS: [&str; 4] = ["strengthened", "disabled", "foe.weakened", "foe.disabled"];

/// Only a part of a side can reach its quarry past the guards, and split blows kill nobody. So the quarry comes first
/// only if that seems this many times better.
const QUARRY_MARGIN: f32 = 2.0;

/// How many foes and allies a combatant tracks.
pub(super) const FOES: usize = 4;
const ALLIES: usize = 3;

/// The indices of the senses that the veteran reads.
pub(super) struct Senses {
    own: [usize; OWN.len()],
    foes: [[usize; OF_A_FOE.len()]; FOES],
    allies: [[usize; OF_AN_ALLY.len()]; ALLIES],
    /// The indices of `OF_EFFECTS`. Only a scenario with effects or limited uses has those senses.
    effects: Option<[usize; OF_EFFECTS.len()]>,
    mechanics: Option<MechanicSenses>,
}

fn find<const N: usize>(role: &Role, names: [&str; N]) -> Option<[usize; N]> {
    crate::veteran::senses(role, names)?.try_into().ok()
}

/// The sense indices for every tracked slot of a foe or an ally. `names` are the first slot's senses, and
/// `second` is the second slot's counterpart of `names[0]`, which gives the stride.
fn find_for_each<const N: usize, const PLACES: usize>(
    role: &Role,
    names: [&str; N],
    second: &str,
) -> Option<[[usize; N]; PLACES]> {
    let first = find(role, names)?;
    let stride = role.sense(second)? - first[0];
    Some(std::array::from_fn(|place| first.map(|sense| sense + place * stride)))
}

fn among<const N: usize>(numbers: &[f32; NUMERIC_SENSES.len()], senses: &[usize; N]) -> [f32; N] {
    std::array::from_fn(|place| numbers[senses[place]])
}

fn read<const N: usize>(view: &dyn View, senses: &[usize; N]) -> [f32; N] {
    let mut values = [0.0; N];
    view.senses(senses, &mut values);
    values
}

/// Converts a sensed bearing to a cell relative to the combatant, whose facing is direction 0.
pub(super) fn place([ahead, right]: [i32; 2]) -> Hex {
    Hex { q: (ahead - right) / 2, r: right }
}

impl Senses {
    pub fn new(role: &Role) -> Option<Self> {
        Some(Self {
            own: find(role, OWN)?,
            foes: find_for_each(role, OF_A_FOE, "foe2.distance")?,
            allies: find_for_each(role, OF_AN_ALLY, "ally2.distance")?,
            effects: find(role, OF_EFFECTS),
            mechanics: MechanicSenses::new(role),
        })
    }

    /// The tracked allies, nearest first. Few decisions need them, so they are read on demand.
    pub fn allies<'a>(&'a self, view: &'a dyn View) -> impl Iterator<Item = Ally> + 'a {
        self.allies.iter().map_while(move |senses| {
            let [distance, ahead, right, attacking] = read(view, senses);
            let place = place([ahead as i32, right as i32]);
            (distance > 0.0).then_some(Ally { distance, place, attacking: attacking != 0.0 })
        })
    }
}

pub(super) struct Ally {
    pub distance: f32,
    pub place: Hex,
    pub attacking: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Foe<'a> {
    pub body: &'a Enemy,
    pub distance: f32,
    pub place: Hex,
    pub hp: f32,
    pub ticks_left: f32,
    pub guarding: bool,
    pub stunned: bool,
    pub moving: bool,
    pub poisoned: bool,
    /// Whether the veteran's faction must slay it, and had better do so before it fights the other foes.
    pub is_quarry: bool,
    pub threat: f32,
    pub reach: f32,
    /// The estimated extra damage that effects and health bands add to the veteran's blows on this foe.
    pub edge: f32,
    /// The longest range from which the veteran's remaining attacks can hurt this foe, or 0 if they cannot.
    pub hurt_from: f32,
}

impl Foe<'_> {
    pub fn in_reach(&self) -> bool {
        self.distance <= self.hurt_from
    }
}

/// The veteran's senses at one decision, and what it derives from them.
pub(super) struct Moment<'a> {
    pub legal: Mask,
    /// The actions that the veteran has not used up for good, and is hurt enough to use.
    pub remaining: Mask,
    pub hp: f32,
    pub fp: f32,
    pub ammunition: f32,
    /// The longest range from which the veteran can hurt a tracked foe.
    pub reach: f32,
    pub covered: bool,
    pub cover_distance: f32,
    pub slowness: f32,
    pub burning: bool,
    pub foes_near: f32,
    pub allies_near: f32,
    pub carrying: bool,
    pub objective: Hex,
    pub objective_distance: f32,
    pub at_objective: bool,
    /// The index of the tracked foe that the veteran's order names.
    pub ordered_foe: Option<usize>,
    pub score: f32,
    pub wounded_distance: f32,
    pub wounded_percent: f32,
    pub healer_distance: f32,
    pub strengthened: bool,
    pub disabled: bool,
    /// `foe_weakened` and `foe_disabled` are sensed for the nearest foe only.
    pub foe_weakened: bool,
    pub foe_disabled: bool,
    pub sensed: Sensed,
    foes: [Foe<'a>; FOES],
    tracked: usize,
}

impl<'a> Moment<'a> {
    pub fn read(tactics: &'a InBattle, view: &dyn View) -> Self {
        // Reading all numeric senses in one call is quicker than reading only the ones that are needed.
        let (senses, numbers) = (&tactics.senses, &read(view, &NUMERIC_SENSES));
        let [hp, fp, ammunition, cover, cover_distance, slowness, terrain_hp, rest @ ..] =
            among(numbers, &senses.own);
        let [foes_near, allies_near, carrying, objective_distance, ahead, right, rest @ ..] = rest;
        let [ordered_foe, inside, score, wounded_distance, wounded_percent, healer_distance] = rest;
        let [strengthened, disabled, foe_weakened, foe_disabled] =
            senses.effects.map_or([false; 4], |senses| read(view, &senses).map(|flag| flag != 0.0));
        let nearest = Self::read_foe(tactics, numbers, 0);
        let mut now = Self {
            legal: view.legal(),
            remaining: Mask::EMPTY,
            hp,
            fp,
            ammunition,
            reach: 0.0,
            covered: cover > 0.0,
            cover_distance,
            slowness,
            burning: terrain_hp < 0.0,
            foes_near,
            allies_near,
            carrying: carrying != 0.0,
            objective: place([ahead as i32, right as i32]),
            objective_distance,
            at_objective: inside != 0.0,
            ordered_foe: (ordered_foe as usize).checked_sub(1),
            score,
            wounded_distance,
            wounded_percent,
            healer_distance,
            strengthened,
            disabled,
            foe_weakened,
            foe_disabled,
            sensed: Sensed::default(),
            foes: [nearest; FOES],
            tracked: 0,
        };
        while now.tracked < FOES && now.foes[now.tracked].distance > 0.0 {
            now.tracked += 1;
            if now.tracked < FOES {
                now.foes[now.tracked] = Self::read_foe(tactics, numbers, now.tracked);
            }
        }
        if let Some(mechanics) = &senses.mechanics {
            now.read_mechanics(tactics, mechanics, numbers, view);
        }
        now
    }

    #[inline(never)]
    fn read_mechanics(
        &mut self,
        tactics: &'a InBattle,
        senses: &MechanicSenses,
        numbers: &[f32; NUMERIC_SENSES.len()],
        view: &dyn View,
    ) {
        self.sensed = senses.own(view);
        for (index, foe) in self.foes[..self.tracked].iter_mut().enumerate() {
            let [bonus, bonus_against, poison, quarry] = senses.foe(view, index);
            foe.poisoned = poison > 0.0;
            foe.is_quarry = quarry != 0.0;
            // Bodies that look alike may still differ in their tags.
            let [_, _, _, hp, hp_percent, .., damage, reach] = among(numbers, &tactics.senses.foes[index]);
            let fitting = tactics.enemies.iter().filter(|enemy| enemy.bonuses == [bonus, bonus_against]);
            foe.body = Enemy::identify(fitting, [hp, hp_percent, damage, reach]).unwrap_or(foe.body);
        }
        // Killing a guard stops its own blows, and slaying the quarry stops everyone's. The best order takes first
        // whichever stops the most damage for the time that it needs.
        let ticks_to_kill = |foe: &Foe| foe.hp / foe.body.dealt.rate;
        let all: f32 = self.foes().iter().map(|foe| foe.body.taken.rate).sum();
        let guards = self.foes().iter().filter(|foe| !foe.is_quarry);
        let best_guard = guards.map(|foe| foe.body.taken.rate / ticks_to_kill(foe)).fold(0.0, f32::max);
        for foe in self.foes[..self.tracked].iter_mut().filter(|foe| foe.is_quarry) {
            foe.is_quarry = all / ticks_to_kill(foe) >= QUARRY_MARGIN * best_guard;
            self.sensed.has_quarry |= foe.is_quarry;
        }
    }

    #[inline(always)]
    fn read_foe(tactics: &'a InBattle, numbers: &[f32; NUMERIC_SENSES.len()], index: usize) -> Foe<'a> {
        let [distance, ahead, right, hp, hp_percent, rest @ ..] = among(numbers, &tactics.senses.foes[index]);
        let [ticks_left, guarding, stunned, moving, threat, damage, reach] = rest;
        Foe {
            body: Enemy::identify(tactics.enemies.iter(), [hp, hp_percent, damage, reach])
                .expect("a battle has an enemy"),
            distance,
            place: place([ahead as i32, right as i32]),
            hp,
            ticks_left,
            guarding: guarding != 0.0,
            stunned: stunned != 0.0,
            moving: moving != 0.0,
            poisoned: false,
            is_quarry: false,
            threat,
            reach,
            edge: if tactics.health_bands { band_damage(hp_percent) } else { 0.0 },
            hurt_from: 0.0,
        }
    }

    /// Fills in `remaining`, `reach`, and each foe's `edge` and `hurt_from`, which depend on the veteran's memory.
    pub fn size_up(&mut self, tactics: &InBattle, memory: &Memory) {
        let arsenal = &tactics.arsenal;
        self.remaining = arsenal.remaining(memory.spent | arsenal.locked(self.hp), self.ammunition);
        let boost = if self.strengthened { memory.effects.attack_gain(memory.clock) } else { 0.0 };
        let pierced = if self.foe_weakened { memory.effects.armour_loss(memory.clock) } else { 0.0 };
        for (index, foe) in self.foes[..self.tracked].iter_mut().enumerate() {
            let band = foe.edge;
            foe.edge += boost + if index == 0 { pierced } else { 0.0 };
            let reach = |edge: f32| arsenal.reach(self.remaining, foe.body, edge);
            foe.hurt_from = reach(foe.edge);
            if foe.hurt_from == 0.0 && arsenal.has_effects {
                let (edge, range) = super::effects::best_edge(arsenal, self.remaining);
                foe.hurt_from = reach(band + edge).min(range);
            }
            self.reach = self.reach.max(foe.hurt_from);
        }
    }

    /// The tracked foes, nearest first.
    pub fn foes(&self) -> &[Foe<'a>] {
        &self.foes[..self.tracked]
    }

    /// The nearest foe that the veteran can hurt.
    pub fn quarry(&self) -> Option<&Foe<'a>> {
        self.foes().iter().find(|foe| foe.hurt_from > 0.0)
    }
}

/// The change in the damage that a foe takes under the `health_bands` rule: from +2 at full hp to −2 below 30%.
fn band_damage(hp_percent: f32) -> f32 {
    [30.0, 50.0, 80.0, 100.0].iter().filter(|&&edge| hp_percent >= edge).count() as f32 - 2.0
}
