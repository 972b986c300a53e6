//! The blow that is coming at the veteran in a battle, and what guarding against it is worth.

use super::odds::{comes_first, share};
use hexgym_env::combat::{Body, Skill};

/// The assumed probability that a foe's blow lands. The senses do not say which attack it is using.
pub(super) const FOE_HITS: f32 = 0.8;

/// The most damaging blow that a foe is winding up.
#[derive(Clone, Copy, Default)]
pub(super) struct Incoming {
    ticks: f32,
    chance: f32,
    damage: f32,
}

impl Incoming {
    /// The heaviest blow that can hurt `body`, given each foe's threat and ticks left.
    pub fn heaviest(body: &Body, threats: impl Iterator<Item = (f32, f32)>) -> Self {
        let armour = body.armour as f32;
        let heaviest = threats.filter(|(threat, _)| *threat > armour).max_by(|a, b| a.0.total_cmp(&b.0));
        heaviest.map_or_else(Self::default, |(threat, ticks)| Self {
            ticks,
            chance: FOE_HITS,
            damage: threat - armour,
        })
    }

    /// The probability that this blow kills a combatant with `hp` before `ticks` have passed.
    pub fn kills_within(&self, ticks: f32, hp: f32) -> f32 {
        self.chance * f32::from(self.damage >= hp) * comes_first(self.ticks, ticks)
    }

    /// The damage that a guard is expected to stop, for `body` with `hp` left.
    pub fn stopped_by(&self, Skill { guard, ticks, .. }: &Skill, body: &Body, hp: f32) -> f32 {
        if self.ticks > *ticks as f32 {
            return 0.0;
        }
        let blocks = share(body.block + guard.block);
        let at_stake = self.damage + if self.damage >= hp { body.hp as f32 / 3.0 } else { 0.0 };
        let passes = (1.0 - share(guard.dodge)) * (1.0 - blocks * share(guard.absorb));
        self.chance * at_stake * (1.0 - passes)
    }
}
