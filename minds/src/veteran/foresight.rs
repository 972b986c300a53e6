//! A short lookahead for duels. It simulates the duel up to the veteran's next choice, against a foe that
//! always goes for the quickest kill.

use super::odds::share;
use super::time_to_kill::{TimeToKill, mean_damage};
use hexgym_env::combat::{Body, Guard, Skill, SkillKind};

/// How many of the foe's choices are simulated. Each one triples the work.
const FOE_CHOICES: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    Nothing,
    Stunned,
    Skill(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Fighter {
    pub hp: u32,
    pub fp: u32,
    pub doing: Activity,
    pub ticks_left: u32,
}

/// The state of a duel: the veteran at index 0, and its foe at index 1.
pub(super) type Position = [Fighter; 2];

pub(super) struct Foresight {
    pub bodies: [Body; 2],
    /// For each side, how long it needs to kill the other.
    races: [TimeToKill; 2],
    /// For each side, the mean damage of each of its skills.
    mean_damages: [Vec<f32>; 2],
}

impl Foresight {
    pub fn new(own: &Body, foe: &Body) -> Self {
        let sides = [(own, foe), (foe, own)];
        Self {
            bodies: [own.clone(), foe.clone()],
            races: sides.map(|(body, other)| TimeToKill::new(body, other)),
            mean_damages: sides.map(|(body, other)| {
                body.skills.iter().map(|skill| mean_damage(body, skill, other)).collect()
            }),
        }
    }

    /// The estimated value of declaring `skill`, from −1 for a sure loss to 1 for a sure win.
    pub fn worth(&self, position: Position, skill: usize) -> f32 {
        self.play(self.declare(position, 0, skill), FOE_CHOICES)
    }

    /// How long the veteran needs to win if it declares `skill` and the foe does not resist.
    pub fn ticks_to_kill(&self, position: Position, skill: usize) -> f32 {
        self.ticks_to_win(&self.declare(position, 0, skill), 0)
    }

    fn skill(&self, position: &Position, side: usize) -> Option<&Skill> {
        let Activity::Skill(skill) = position[side].doing else { return None };
        Some(&self.bodies[side].skills[skill])
    }

    /// Starts a skill and pays its fp cost. A guard also pays up front here, which differs from the rules only
    /// if an attack drains fp in the meantime.
    fn declare(&self, mut position: Position, side: usize, index: usize) -> Position {
        let (fighter, skill) = (&mut position[side], &self.bodies[side].skills[index]);
        (fighter.doing, fighter.ticks_left) = (Activity::Skill(index), skill.ticks);
        // Saturate, because a caller from Python can pass a mask that allows a skill that the fp cannot pay for.
        fighter.fp = fighter.fp.saturating_sub(skill.cost);
        position
    }

    /// Simulates from `position`, and returns the expected value for the veteran over hits, blocks and ties.
    fn play(&self, mut position: Position, mut foe_choices: u32) -> f32 {
        if position[0].hp == 0 || position[1].hp == 0 {
            return if position[0].hp == 0 { -1.0 } else { 1.0 };
        }
        let wound_up = |side: usize| {
            position[side].ticks_left == 0
                && self.skill(&position, side).is_some_and(|skill| skill.kind != SkillKind::Guard)
        };
        match (wound_up(0), wound_up(1)) {
            (true, true) => {
                return (self.complete(position, 0, foe_choices) + self.complete(position, 1, foe_choices))
                    / 2.0;
            }
            (false, false) => {}
            (own, _) => return self.complete(position, usize::from(!own), foe_choices),
        }
        for fighter in position.iter_mut().filter(|fighter| fighter.ticks_left == 0) {
            fighter.doing = Activity::Nothing;
        }
        if position[0].doing == Activity::Nothing
            || (position[1].doing == Activity::Nothing && foe_choices == 0)
        {
            return self.judge(&position);
        }
        if position[1].doing == Activity::Nothing {
            (position, foe_choices) = (self.foe_declares(position), foe_choices - 1);
        }
        let ticks = position[0].ticks_left.min(position[1].ticks_left);
        position.iter_mut().for_each(|fighter| fighter.ticks_left -= ticks);
        self.play(position, foe_choices)
    }

    fn foe_declares(&self, position: Position) -> Position {
        let affordable =
            self.bodies[1].skills.iter().enumerate().filter(|(_, skill)| skill.affordable(position[1].fp));
        let options = affordable.map(|(index, _)| self.declare(position, 1, index));
        let quickest =
            options.map(|next| (self.ticks_to_win(&next, 1), next)).min_by(|a, b| a.0.total_cmp(&b.0));
        let waits = [position[0], Fighter { ticks_left: position[0].ticks_left, ..position[1] }];
        quickest.map_or(waits, |(_, next)| next)
    }

    fn complete(&self, mut position: Position, side: usize, foe_choices: u32) -> f32 {
        let (body, skill) = (&self.bodies[side], self.skill(&position, side).expect("it is winding up"));
        let fighter = &mut position[side];
        fighter.doing = Activity::Nothing;
        match skill.kind {
            SkillKind::Attack => return self.strike(position, side, skill, foe_choices),
            SkillKind::Heal => fighter.hp = (fighter.hp + skill.restores).min(body.hp),
            _ => fighter.fp = (fighter.fp + skill.restores).min(body.fp),
        }
        self.play(position, foe_choices)
    }

    fn strike(&self, position: Position, side: usize, Skill { attack, .. }: &Skill, foe_choices: u32) -> f32 {
        let (body, victim) = (&self.bodies[side], &self.bodies[side ^ 1]);
        let guard = self.skill(&position, side ^ 1).filter(|skill| skill.kind == SkillKind::Guard);
        let blocks = guard.map_or(0.0, |skill| share(victim.block + skill.guard.block));
        let guard = guard.map_or_else(Guard::default, |skill| skill.guard);
        let evasion =
            if position[side ^ 1].doing == Activity::Stunned { 0 } else { victim.evasion + guard.dodge };
        let lands = share(attack.hit) * (1.0 - share(evasion));
        let mut worth = (1.0 - lands) * self.play(position, foe_choices);
        for (critical, chance) in [(false, 1.0 - share(attack.critical)), (true, share(attack.critical))] {
            for (blocked, chance) in [(false, chance * (1.0 - blocks)), (true, chance * blocks)] {
                if chance == 0.0 {
                    continue;
                }
                let passes = |points: u32| if blocked { points * (100 - guard.absorb) / 100 } else { points };
                let mut next = position;
                let struck = &mut next[side ^ 1];
                struck.hp = struck.hp.saturating_sub(passes(body.damage(attack, critical, victim)));
                struck.fp = struck.fp.saturating_sub(passes(attack.fatigue));
                if attack.stun > 0 && !blocked {
                    let running = if struck.doing == Activity::Stunned { struck.ticks_left } else { 0 };
                    (struck.doing, struck.ticks_left) = (Activity::Stunned, attack.stun.max(running));
                }
                worth += lands * chance * self.play(next, foe_choices);
            }
        }
        worth
    }

    /// The ticks that `side` needs for the kill, if its declared skill has its mean effect and nothing hinders
    /// it afterwards.
    fn ticks_to_win(&self, position: &Position, side: usize) -> f32 {
        let (Fighter { mut fp, doing, ticks_left, .. }, mut foe_hp) =
            (position[side], position[side ^ 1].hp as f32);
        if let Activity::Skill(index) = doing {
            let (body, skill) = (&self.bodies[side], &self.bodies[side].skills[index]);
            foe_hp = (foe_hp - self.mean_damages[side][index]).max(0.0);
            if skill.kind == SkillKind::Rest {
                fp = (fp + skill.restores).min(body.fp);
            }
        }
        ticks_left as f32 + self.races[side].ticks(foe_hp, fp as f32)
    }

    /// Scores a position from −1 to 1 by comparing the two sides' times to kill. A lead counts for less when
    /// those times are long, because they vary more.
    fn judge(&self, position: &Position) -> f32 {
        let [own, foe] = [0, 1].map(|side| self.ticks_to_win(position, side));
        (foe - own) / ((foe - own) * (foe - own) + LUCK * (foe + own + 1.0)).sqrt()
    }
}

/// The assumed variance of a time to kill, per tick of that time.
const LUCK: f32 = 2.0;
