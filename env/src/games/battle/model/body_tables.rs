//! A body, with the lookup tables that a battle precomputes for it.

use super::{ATTACK_FOE, CHARGE, COMMON, DROP, FLEE, FOES, WAIT};
use crate::board::sight::MOST_SIGHT;
use crate::combat::fighter::percent;
use crate::combat::limits::Limits;
use crate::combat::{Body, Skill, SkillKind};
use crate::{Action, Mask, Role};

#[derive(Debug)]
pub(crate) struct BodyTables {
    pub body: Body,
    /// The skill that each action uses. Movement actions use the body's walk, except `charge` and `flee`, which use
    /// its run.
    pub skills: Vec<Skill>,
    /// The actions that the body can pay for, indexed by its fp.
    pub affordable: Vec<Mask>,
    /// Each fp value as a percentage of the maximum, precomputed because division is slow.
    pub fp_percents: Vec<u8>,
    /// The attacks whose range is long enough, indexed by the distance to the target.
    pub reaching: [Mask; MOST_SIGHT as usize + 2],
    /// The attacks that have a least range.
    pub distant: Mask,
    /// The least distance at which any of its attacks can strike.
    pub nearest: u32,
    /// The actions that choose their target by more than its hp.
    pub choosy: Mask,
    /// Whether its best attack depends on the target's tags, or on whether it has just moved.
    pub has_percents: bool,
    pub limits: Limits,
    /// The body's attacks, with the highest damage per tick first.
    pub attacks: Vec<Action>,
    pub reloads: Mask,
    /// The attacks that need more ammunition than the body has, indexed by the ammunition left.
    unloaded: Vec<Mask>,
    /// Each distinct range of the body's attacks, with the attacks that reach at least that far.
    ranges: Vec<(u8, Mask)>,
    /// A rest action that costs no fp, or `WAIT` if the body has none.
    pub rest: Action,
    /// The indices, in `Paths`, of the gaits for its walk and its run.
    pub gaits: [usize; 2],
    /// The longest range of its attacks, and of its heals.
    pub reach: u32,
    pub heal_reach: u32,
    /// The damage of its best attack, before armour.
    pub damage: u32,
}

impl BodyTables {
    /// Builds the tables for `body`. The last `errands` actions of `role` are the movement actions that optional
    /// rules add, and they use the body's walk.
    pub fn new(body: Body, role: &Role, errands: usize, gaits: [usize; 2]) -> Self {
        let [walk, run] = body.moves();
        let pause =
            |name: &str| Skill { name: name.to_owned(), kind: SkillKind::Move, ticks: 1, ..Skill::default() };
        let skill_for = |action: Action| match action {
            _ if body.skills.is_empty() => None,
            CHARGE | FLEE => (run != walk).then(|| run.clone()),
            WAIT | DROP => Some(pause(&role.actions[action])),
            _ if action < WAIT || action >= role.actions.len() - errands => Some(walk.clone()),
            _ if action < COMMON.len() => None,
            _ => body
                .skills
                .iter()
                .find(|skill| skill.kind != SkillKind::Move && skill.name == role.actions[action])
                .cloned(),
        };
        let own: Mask = (0..role.actions.len()).filter(|&action| skill_for(action).is_some()).collect();
        let skills: Vec<Skill> =
            (0..role.actions.len()).map(|action| skill_for(action).unwrap_or_default()).collect();
        let those = |test: &dyn Fn(&Skill) -> bool| {
            own.iter().filter(|&action| test(&skills[action])).collect::<Mask>()
        };
        let longest = |kind| {
            those(&|skill| skill.kind == kind).iter().map(|action| skills[action].range).max().unwrap_or(0)
        };

        let mut attacks: Vec<Action> = those(&|skill| skill.kind == SkillKind::Attack).iter().collect();
        let rate = |action: &Action| body.usual_rate(&skills[*action]);
        attacks.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
        let dearest = skills.iter().map(|skill| skill.cost).max().unwrap_or(0).max(1);
        let most_shots = skills.iter().map(|skill| skill.shots).max().unwrap_or(0);
        let ranges: std::collections::BTreeSet<u32> =
            attacks.iter().map(|&attack| skills[attack].range).collect();
        Self {
            unloaded: (0..=most_shots).map(|shots| those(&|skill| skill.shots > shots)).collect(),
            ranges: ranges
                .into_iter()
                .map(|far| (far as u8, those(&|skill| skill.kind == SkillKind::Attack && skill.range >= far)))
                .collect(),
            fp_percents: (0..=body.fp).map(|fp| percent(fp, body.fp) as u8).collect(),
            affordable: (0..=dearest).map(|fp| those(&|skill| skill.affordable(fp))).collect(),
            reaching: std::array::from_fn(|far| {
                those(&|skill| skill.kind == SkillKind::Attack && skill.range as usize >= far)
            }),
            distant: those(&|skill| skill.min_range > 1),
            nearest: attacks.iter().map(|&attack| skills[attack].min_range).min().unwrap_or(0),
            choosy: those(&|skill| {
                skill.effect.is_some() || skill.area > 0 || skill.min_range > 1 || skill.cures
            }),
            has_percents: body.skills.iter().any(|skill| !skill.bonus.is_empty() || skill.after_move > 0),
            // An errand is legal only if `go_to_objective` is, so an effect need not bar it as well.
            limits: Limits::new(
                &body,
                &skills,
                those(&|skill| skill.kind == SkillKind::Move).without(Mask::first(WAIT)),
            ),
            reloads: those(&|skill| skill.kind == SkillKind::Reload),
            rest: those(&Skill::is_free_rest).iter().next().unwrap_or(WAIT),
            gaits,
            reach: longest(SkillKind::Attack),
            heal_reach: longest(SkillKind::Heal),
            damage: attacks.first().map_or(0, |&action| body.attack + skills[action].attack.power),
            attacks,
            skills,
            body,
        }
    }

    /// The actions that a combatant with this fp and ammunition can pay for. It cannot reload at full ammunition.
    #[inline(always)]
    pub fn payable(&self, fp: u32, ammunition: u32) -> Mask {
        let at = |table: &[Mask], points: u32| table[(points as usize).min(table.len() - 1)];
        let reloads =
            std::hint::select_unpredictable(ammunition == self.body.ammunition, self.reloads, Mask::EMPTY);
        at(&self.affordable, fp).without(at(&self.unloaded, ammunition) | reloads)
    }

    /// The longest range of the attacks among `actions`, or 0.
    #[inline(always)]
    pub fn longest_range(&self, actions: Mask) -> u8 {
        self.ranges.iter().fold(0, |longest, &(range, attacks)| {
            longest.max(range * u8::from(!(attacks & actions).is_empty()))
        })
    }

    /// The attacks that cannot strike at `distance`, because it is under their least range.
    #[inline]
    pub fn too_near(&self, distance: u32) -> Mask {
        self.distant.iter().filter(|&attack| distance < self.skills[attack].min_range).collect()
    }

    /// The actions that can ever be legal.
    pub fn offered(&self) -> Mask {
        let aimed = (ATTACK_FOE..ATTACK_FOE + FOES).filter(|_| !self.attacks.is_empty()).collect();
        self.affordable[self.affordable.len() - 1] | aimed
    }
}
