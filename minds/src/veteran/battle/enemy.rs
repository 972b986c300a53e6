//! The bodies that the veteran may meet, and how it tells them apart.

use crate::veteran::odds::{share, ticks_for_each_fp};
use hexgym_env::Spec;
use hexgym_env::combat::{Body, Guard, Skill, SkillKind};
use hexgym_env::games::Briefing;

/// The minimum damage rate. The rate is also the price of time, so this keeps quicker actions better even
/// against a foe that takes no damage.
const LEAST_RATE: f32 = 0.01;

/// One body's damage output against another, using its best sustainable attack.
#[derive(Clone, Copy)]
pub(super) struct Output {
    /// The mean damage per tick.
    pub rate: f32,
    /// The mean number of blows that land per tick.
    pub blows: f32,
}

impl Output {
    fn new(body: &Body, target: &Body) -> Self {
        let attacks = || body.skills.iter().filter(|skill| skill.kind == SkillKind::Attack);
        let rated = |skill| (skill, body.damage_rate(skill, target) as f32);
        let best = |a: &(&Skill, f32), b: &(&Skill, f32)| a.1.total_cmp(&b.1);
        let steady =
            attacks().filter(|skill| skill.uses.is_none() && !skill.is_conditional()).map(rated).max_by(best);
        let Some((skill, rate)) = steady.or_else(|| attacks().map(rated).max_by(best)) else {
            return Self { rate: LEAST_RATE, blows: 0.0 };
        };
        let ticks = skill.ticks as f32 + skill.cost as f32 * ticks_for_each_fp(body);
        Self {
            rate: rate.max(LEAST_RATE),
            blows: share(skill.attack.hit) * (1.0 - share(target.evasion)) / ticks,
        }
    }
}

/// A body on another team, summarised by how it matches up against the veteran's body.
pub(super) struct Enemy {
    pub body: Body,
    /// What the senses `foe.bonus` and `foe.bonus_against` report for this body.
    pub bonuses: [f32; 2],
    pub hp: f32,
    pub armour: f32,
    pub evasion: u32,
    pub block: u32,
    /// The body's first guard. The senses do not show which guard a foe is using, so this one stands for them all.
    pub guard: Option<Guard>,
    /// The ticks that this body's cheapest move takes.
    pub walk: f32,
    /// The veteran's damage output against this body.
    pub dealt: Output,
    /// This body's damage output against the veteran.
    pub taken: Output,
    /// The hp per tick that this body's best heal restores.
    pub heal_rate: f32,
    /// What the senses `foe.damage` and `foe.reach` report for this body.
    damage: f32,
    reach: f32,
}

impl Enemy {
    /// Every body of the other teams, the least armoured first. `None` if there are none.
    pub fn all(spec: &Spec, briefing: &Briefing, faction: usize, own: &Body) -> Option<Vec<Self>> {
        let team = |faction: usize| briefing.missions[faction].team;
        let mut hostile = vec![false; spec.bodies.len()];
        for seat in spec.agents.iter().filter(|seat| team(seat.faction) != team(faction)) {
            seat.bodies().iter().for_each(|&body| hostile[body] = true);
        }
        let bodies = spec.bodies.iter().zip(hostile).filter(|(_, hostile)| *hostile);
        let mut enemies: Vec<Self> = bodies.map(|(body, _)| Self::new(body, own)).collect();
        enemies.sort_by(|a, b| a.armour.total_cmp(&b.armour));
        (!enemies.is_empty()).then_some(enemies)
    }

    fn new(body: &Body, own: &Body) -> Self {
        let of_kind = |kind| body.skills.iter().filter(move |skill| skill.kind == kind);
        let usual = of_kind(SkillKind::Attack)
            .map(|skill| (skill, body.usual_rate(skill)))
            .min_by(|a, b| b.1.total_cmp(&a.1));
        Self {
            body: body.clone(),
            bonuses: [own.bonus_against(body) as f32, body.bonus_against(own) as f32],
            hp: body.hp as f32,
            armour: body.armour as f32,
            evasion: body.evasion,
            block: body.block,
            guard: of_kind(SkillKind::Guard).next().map(|skill| skill.guard),
            walk: if body.skills.is_empty() { f32::MAX } else { body.moves()[0].ticks as f32 },
            dealt: Output::new(own, body),
            taken: Output::new(body, own),
            heal_rate: of_kind(SkillKind::Heal)
                .map(|skill| skill.restores as f32 / skill.ticks as f32)
                .fold(0.0, f32::max),
            damage: usual.map_or(0, |(skill, _)| body.attack + skill.attack.power) as f32,
            reach: of_kind(SkillKind::Attack).map(|skill| skill.range).max().unwrap_or(0) as f32,
        }
    }

    /// The enemy body that best fits these sense values. A tie goes to the least armoured, so that the veteran
    /// never ignores a foe that it could hurt.
    #[inline]
    pub fn identify<'a>(
        enemies: impl Iterator<Item = &'a Self>,
        [hp, hp_percent, damage, reach]: [f32; 4],
    ) -> Option<&'a Self> {
        let misfit = |enemy: &&Self| {
            let percent_fits = (100.0 * hp - hp_percent * enemy.hp).abs() < enemy.hp;
            2 * u8::from(!percent_fits)
                + 2 * u8::from(enemy.reach != reach)
                + u8::from(enemy.damage != damage)
        };
        enemies.min_by_key(misfit)
    }
}
