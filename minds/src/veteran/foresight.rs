//! A short lookahead for duels. It simulates the duel up to the veteran's next choice, against a foe that
//! always goes for the quickest kill. Each step is made by the combat engine's own rules.

use super::odds::share;
use super::stakes::Stakes;
use super::time_to_kill::{TimeToKill, lands, mean_damage, mean_damage_with};
use hexgym_env::Mask;
use hexgym_env::combat::fighter::{Blow, Fighter, Phase};
use hexgym_env::combat::{Body, Edge, Skill, SkillKind};

/// How many of the foe's choices are simulated. Each one triples the work.
const FOE_CHOICES: u32 = 2;

/// The variance of a time to kill is assumed to be this many times its mean.
const LUCK: f32 = 2.0;

/// The state of a duel.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    /// The veteran, and then its foe.
    pub fighters: [Fighter; 2],
    pub now: u32,
    /// In a duel with effects or limits, those at the decision that is being made.
    pub stakes: Option<&'a Stakes>,
    /// The hp that effects will cost each side after the lookahead ends.
    pub burden: [f32; 2],
}

impl Position<'_> {
    /// Adds the burden of the skill that `side` has just completed.
    fn affect(&mut self, side: usize) {
        if let Some(stakes) = self.stakes {
            let change = stakes.changes[side][usize::from(self.fighters[side].skill)];
            self.burden = [self.burden[0] + change[0], self.burden[1] + change[1]];
        }
    }
}

pub(super) struct Foresight {
    pub bodies: [Body; 2],
    /// For each side, how long it needs to kill the other.
    times_to_kill: [TimeToKill; 2],
    /// For each side, the mean damage of each of its skills.
    mean_damages: [Vec<f32>; 2],
}

impl Foresight {
    pub fn new(own: &Body, foe: &Body) -> Self {
        let sides = [(own, foe), (foe, own)];
        Self {
            bodies: [own.clone(), foe.clone()],
            times_to_kill: sides.map(|(body, other)| TimeToKill::new(body, other)),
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

    /// The ticks until the quicker side has won, if neither is hindered.
    pub fn horizon(&self, position: &Position) -> f32 {
        self.ticks_to_win(position, 0).min(self.ticks_to_win(position, 1))
    }

    /// The skill that a side is winding up or guarding with.
    pub fn skill(&self, position: &Position, side: usize) -> Option<&Skill> {
        let Fighter { phase, skill, .. } = position.fighters[side];
        matches!(phase, Phase::WindingUp | Phase::Guarding)
            .then(|| &self.bodies[side].skills[usize::from(skill)])
    }

    /// Starts a skill and pays its fp cost. A guard also pays up front here, which differs from the rules only
    /// if an attack drains fp in the meantime.
    fn declare<'a>(&self, mut position: Position<'a>, side: usize, index: usize) -> Position<'a> {
        let (fighter, skill) = (&mut position.fighters[side], &self.bodies[side].skills[index]);
        // A Python caller can pass a mask that allows a skill whose fp cost the fighter cannot pay.
        fighter.fp = fighter.fp.max(skill.cost);
        fighter.declare(index as u8, skill, position.now);
        fighter.fp -= std::mem::take(&mut fighter.owed);
        position
    }

    /// Simulates from `position`, and returns the expected value for the veteran over hits, blocks and ties.
    fn play(&self, mut position: Position, mut foe_choices: u32) -> f32 {
        let Position { fighters: [own, foe], now, .. } = &mut position;
        if own.hp == 0 || foe.hp == 0 {
            return if own.hp == 0 { -1.0 } else { 1.0 };
        }
        match (own.completes(*now), foe.completes(*now)) {
            (true, true) => {
                return (self.complete(position, 0, foe_choices) + self.complete(position, 1, foe_choices))
                    / 2.0;
            }
            (false, false) => {}
            (own, _) => return self.complete(position, usize::from(!own), foe_choices),
        }
        own.expire(*now);
        foe.expire(*now);
        if own.phase == Phase::Free || (foe.phase == Phase::Free && foe_choices == 0) {
            return self.judge(&position);
        }
        if foe.phase == Phase::Free {
            (position, foe_choices) = (self.foe_declares(position), foe_choices - 1);
        }
        position.now = position.fighters[0].until.min(position.fighters[1].until);
        self.play(position, foe_choices)
    }

    /// Has the foe declare the skill that promises the quickest kill. A foe that can afford none stays free.
    fn foe_declares<'a>(&self, position: Position<'a>) -> Position<'a> {
        let fp = position.fighters[1].fp;
        let barred = position.stakes.map_or(Mask::EMPTY, |stakes| stakes.foe_barred);
        let skills = self.bodies[1].skills.iter().enumerate();
        let legal = skills.filter(|(index, skill)| skill.affordable(fp) && !barred.contains(*index));
        let options =
            legal.map(|(index, _)| (self.ticks_to_win(&self.declare(position, 1, index), 1), index));
        let quickest = options.min_by(|a, b| a.0.total_cmp(&b.0));
        quickest.map_or(position, |(_, index)| self.declare(position, 1, index))
    }

    fn complete(&self, mut position: Position, side: usize, foe_choices: u32) -> f32 {
        let (body, skill) = (&self.bodies[side], self.skill(&position, side).expect("it is winding up"));
        let fighter = &mut position.fighters[side];
        fighter.release();
        match skill.kind {
            SkillKind::Attack => return self.strike(position, side, skill, foe_choices),
            SkillKind::Heal => fighter.heal(skill.restores, body),
            _ => fighter.rest(skill.restores, body),
        };
        position.affect(side);
        self.play(position, foe_choices)
    }

    fn strike(&self, position: Position, side: usize, skill: &Skill, foe_choices: u32) -> f32 {
        let (attack, target) = (&skill.attack, side ^ 1);
        let effects = position.stakes.map_or(Edge::default(), |stakes| stakes.edges[side]);
        let blow = Blow {
            attacker: side,
            target,
            attacker_body: &self.bodies[side],
            target_body: &self.bodies[target],
            attack,
            guard: &self.skill(&position, target).map(|skill| skill.guard).unwrap_or_default(),
            cover: 0,
            extra_damage: 0,
            edge: Edge { percent: skill.bonus_against(&self.bodies[target]), ..effects },
        };
        let odds = position.fighters[target].odds(&blow);
        let (lands, blocks) = (share(odds.hit) * (1.0 - share(odds.evasion)), share(odds.block));
        let mut worth = (1.0 - lands) * self.play(position, foe_choices);
        for (critical, chance) in [(false, 1.0 - share(attack.critical)), (true, share(attack.critical))] {
            for (blocked, chance) in [(false, chance * (1.0 - blocks)), (true, chance * blocks)] {
                if chance > 0.0 {
                    let mut next = position;
                    next.fighters[target].take(&blow, critical, blocked, position.now);
                    if !blocked {
                        next.affect(side);
                    }
                    worth += lands * chance * self.play(next, foe_choices);
                }
            }
        }
        worth
    }

    /// The ticks that `side` needs for the kill, if its declared skill has its mean effect and nothing hinders
    /// it afterwards.
    #[inline(always)]
    fn ticks_to_win(&self, position: &Position, side: usize) -> f32 {
        let (mut fighter, mut foe_hp) = (position.fighters[side], position.fighters[side ^ 1].hp as f32);
        if let Some(skill) = self.skill(position, side) {
            foe_hp = (foe_hp - self.mean_damages[side][usize::from(fighter.skill)]).max(0.0);
            if skill.kind == SkillKind::Rest {
                fighter.rest(skill.restores, &self.bodies[side]);
            }
        }
        if let Some(stakes) = position.stakes {
            foe_hp = self.hp_to_take(position, stakes, side);
        }
        fighter.ticks_left(position.now) as f32 + self.times_to_kill[side].ticks(foe_hp, fighter.fp as f32)
    }

    /// The hp that `side` must still take from its foe, once effects and its declared skill have done their part.
    #[cold]
    fn hp_to_take(&self, position: &Position, stakes: &Stakes, side: usize) -> f32 {
        let (foe, hp) = (side ^ 1, position.fighters[side ^ 1].hp as f32);
        // A burden takes time to be felt, so it never counts as a kill by itself.
        let hp = (hp - position.burden[foe] - self.burden_to_come(position, stakes, foe)).max(hp / 4.0);
        let damage =
            |skill| mean_damage_with(stakes.edges[side], &self.bodies[side], skill, &self.bodies[foe]);
        (hp - self.skill(position, side).map_or(0.0, damage)).max(0.0)
    }

    /// The mean burden that the skills which are winding up will put on `bearer`.
    fn burden_to_come(&self, position: &Position, stakes: &Stakes, bearer: usize) -> f32 {
        let from = |side: usize| {
            let skill = self.skill(position, side)?;
            let chance =
                if skill.kind == SkillKind::Attack { lands(skill, &self.bodies[side ^ 1]) } else { 1.0 };
            Some(chance * stakes.changes[side][usize::from(position.fighters[side].skill)][bearer])
        };
        (0..2).filter_map(from).sum()
    }

    /// Scores a position from −1 to 1 by comparing the two sides' times to kill. A lead counts for less when
    /// those times are long, because they vary more.
    fn judge(&self, position: &Position) -> f32 {
        let [own, foe] = [0, 1].map(|side| self.ticks_to_win(position, side));
        (foe - own) / ((foe - own) * (foe - own) + LUCK * (foe + own + 1.0)).sqrt()
    }
}
