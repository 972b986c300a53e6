//! Stepping away from harm. Each step counts against the veteran's `Patience`, since evading alone never wins a fight.

use super::Decision;
use super::moment::Foe;
use crate::veteran::Choice;
use crate::veteran::odds::comes_first;
use hexgym_env::board::Hex;

/// A dodge must avoid at least this much damage. The value was tuned by playing variants against each other.
const WORTH_DODGING: f32 = 1.8;
/// If this many steps have found no safer cell, the veteran attacks from where it stands in the fire.
const MOST_STEPS_FROM_FIRE: u32 = 2;

impl Decision<'_> {
    fn evade(&mut self, choose: impl FnOnce(&Self) -> Option<Choice>) -> Option<Choice> {
        if self.memory.patience.pressing || self.now.foes().is_empty() {
            return None;
        }
        choose(self).inspect(|_| self.memory.patience.spend())
    }

    /// Whether a legal step leads further from `foe`. When the veteran is cornered, `retreat` only steps sideways.
    pub(super) fn can_back_away(&self, foe: &Foe) -> bool {
        Hex::DIRECTIONS.iter().enumerate().any(|(turn, &step)| {
            self.now.legal.contains(self.actions.step_ahead + turn)
                && (foe.place - step).length() as f32 > foe.distance
        })
    }

    /// Steps off harmful ground during a fight. The veteran retreats if it could still strike the foe afterwards, or if
    /// the foe is attacking and so may follow. Otherwise it steps around the foe, because after a retreat it would have
    /// to walk back into the fire to attack.
    pub(super) fn leave_the_fire(&mut self) -> Option<Choice> {
        let hopeful = self.now.burning && self.memory.patience.steps_from_fire < MOST_STEPS_FROM_FIRE;
        let foe = self.now.foes().iter().find(|foe| hopeful && foe.in_reach())?;
        let choice = self.evade(|this| {
            let why = "get out of the fire";
            let step_round = |(turn, &step): (usize, &Hex)| {
                let keeps_reach = (foe.place - step).length() as f32 <= foe.hurt_from;
                this.take(
                    keeps_reach && !this.tactics.mission.can_escape,
                    this.actions.step_ahead + turn,
                    why,
                )
            };
            this.take(foe.distance < foe.hurt_from || foe.threat > 0.0, this.actions.retreat, why)
                .or_else(|| Hex::DIRECTIONS.iter().enumerate().find_map(step_round))
        });
        choice.inspect(|_| {
            self.memory.patience.steps_from_fire += 1;
            self.memory.errand.lose_bearings();
        })
    }

    /// Steps back from incoming blows. Reach is checked again when a blow completes, so a timely step makes it miss.
    pub(super) fn dodge(&mut self) -> Option<Choice> {
        self.evade(|this| {
            let (now, arsenal) = (this.now, this.arsenal);
            let (mut by_walking, mut by_running) = (0.0, 0.0);
            let armour = arsenal.body.armour as f32;
            for foe in now.foes().iter().filter(|foe| foe.threat > armour && foe.distance >= foe.reach) {
                if this.can_back_away(foe) {
                    by_walking += foe.threat * comes_first(arsenal.walk + now.slowness, foe.ticks_left);
                    by_running += foe.threat * comes_first(arsenal.run + now.slowness, foe.ticks_left);
                }
            }
            let worth = |avoided: f32| avoided > 0.0 && (avoided >= WORTH_DODGING || avoided >= now.hp);
            let why = "step out of the blow's reach";
            this.take(worth(by_walking) && by_walking >= by_running, this.actions.retreat, why)
                .or_else(|| this.take(worth(by_running), this.actions.flee, why))
        })
    }

    /// Backs away from a foe with a shorter reach, as long as the foe stays in the veteran's range. This pays
    /// if the veteran is quicker, if a stall wins for it, or if an ally can strike the foe during the chase.
    pub(super) fn keep_range(&mut self) -> Option<Choice> {
        self.evade(|this| {
            let (now, arsenal, actions) = (this.now, this.arsenal, this.actions);
            let nearest = now.foes().first().filter(|_| now.reach > 1.0 && arsenal.fights_from_afar)?;
            let pressed = (1.0..now.reach).contains(&nearest.reach)
                && nearest.distance <= 2.0
                && nearest.distance < now.reach
                && !nearest.stunned
                && this.can_back_away(nearest);
            let has_ally = || this.tactics.senses.allies(this.view).next().is_some();
            let pays = |pace: f32| {
                pace + now.slowness < nearest.body.walk
                    || this.tactics.mission.gains_by_waiting()
                    || has_ally()
            };
            let shot_at = now.foes().iter().any(|foe| foe.reach > 1.0 && foe.distance <= foe.reach + 1.0);
            let cover_is_handy = !now.covered && now.cover_distance == 1.0;
            let has_room = nearest.distance > 2.0 && nearest.distance < now.reach;
            let why = "keep its range";
            this.take(pressed && now.fp > 1.0 && pays(arsenal.run), actions.flee, why)
                .or_else(|| {
                    this.take(pressed && nearest.distance == 1.0 && pays(arsenal.walk), actions.retreat, why)
                })
                .or_else(|| {
                    this.take(shot_at && cover_is_handy && has_room, actions.take_cover, "shoot from cover")
                })
        })
    }
}
