//! A body's numbers against one particular foe, as byte tables for SIMD lookups.

use super::super::Side;
use crate::combat::{Skill, SkillKind};
use crate::simd::columns::Table;

/// The codes for what a fighter is doing, which match the values of the sense `foe.action`. They index the tables.
pub(super) const FREE: i16 = 0;
pub(super) const STUNNED: i16 = 1;
pub(super) const FIRST_ACTION: i16 = 2;

const MOST_ACTIONS: usize = 16 - FIRST_ACTION as usize;
/// The most hp or fp that a body can have in the lane engine. This plus 255 still fits an `i16`.
pub(crate) const MOST_POINTS: u32 = 32_000;

/// One side's tables, indexed by what the fighter is doing. Every table has 0 at [`FREE`], so a lane that should do
/// nothing looks up that index and needs no branch.
#[derive(Clone, Debug)]
pub(in super::super) struct Tables {
    pub(super) most_hp: i16,
    pub(super) most_fp: i16,
    pub(super) offered: i16,
    /// Pairs of an fp threshold and the set of actions that are legal from it upward, in ascending order from 0 fp.
    pub(super) legal_from: Vec<(i16, i16)>,
    /// 1 for each action that is not a guard.
    pub(super) winds_up: Table,
    pub(super) ticks: Table,
    /// The fp paid when an action is declared.
    pub(super) cost: Table,
    /// The fp paid when a guard ends.
    pub(super) owed: Table,
    pub(super) hit: Table,
    pub(super) critical: Table,
    pub(super) damage: Table,
    pub(super) critical_damage: Table,
    pub(super) fatigue: Table,
    pub(super) stun: Table,
    pub(super) rest: Table,
    pub(super) heal: Table,
    /// The fighter's exposure (100 minus its evasion), as the value when it is free and a table to XOR that value with.
    /// The table is stored in this way so that its entry at [`FREE`] is 0.
    pub(super) exposure: (i16, Table),
    pub(super) block: Table,
    pub(super) absorb: Table,
}

impl Tables {
    /// The tables of both sides, or `None` if the duel does not fit the lane engine. To fit, both sides must always have
    /// a legal action, hp, fp and `actions` must be within the limits above, and an action's numbers must fit a byte.
    pub fn for_both([first, second]: &[Side; 2], actions: usize) -> Option<[Self; 2]> {
        if actions > MOST_ACTIONS {
            return None;
        }
        Some([Self::new(first, second)?, Self::new(second, first)?])
    }

    fn new(side: &Side, foe: &Side) -> Option<Self> {
        let (body, offered) = (&side.body, side.legal_at[side.body.fp as usize]);
        let table = |kinds: &[SkillKind], number: &dyn Fn(&Skill) -> u32| {
            let mut table = Table::default();
            for action in offered.iter().filter(|&action| kinds.contains(&side.skills[action].kind)) {
                table[FIRST_ACTION as usize + action] = number(&side.skills[action]).try_into().ok()?;
            }
            Some(table)
        };
        use SkillKind::{Attack, Guard, Heal, Rest};
        let mut legal_from: Vec<_> =
            (0..=i16::MAX).zip(side.legal_at.iter().map(|legal| legal.bits() as i16)).collect();
        legal_from.dedup_by_key(|(_, legal)| *legal);
        let fits = body.hp.max(body.fp) <= MOST_POINTS;
        if !fits || legal_from[0].1 == 0 || body.skills.iter().any(|skill| skill.ticks == 0) {
            return None;
        }
        let exposure = |dodge: u32| 100 - (body.evasion + dodge).min(100);
        let mut exposures = table(&[Guard], &|skill| exposure(skill.guard.dodge) ^ exposure(0))?;
        exposures[STUNNED as usize] = (100 ^ exposure(0)) as u8;
        Some(Self {
            most_hp: body.hp as i16,
            most_fp: body.fp as i16,
            offered: offered.bits() as i16,
            legal_from,
            winds_up: table(&[Attack, Heal, Rest], &|_| 1)?,
            ticks: table(&[Attack, Guard, Heal, Rest], &|skill| skill.ticks)?,
            cost: table(&[Attack, Heal, Rest], &|skill| skill.cost)?,
            owed: table(&[Guard], &|skill| skill.cost)?,
            hit: table(&[Attack], &|skill| skill.attack.hit)?,
            critical: table(&[Attack], &|skill| skill.attack.critical)?,
            damage: table(&[Attack], &|skill| body.damage(&skill.attack, false, &foe.body))?,
            critical_damage: table(&[Attack], &|skill| body.damage(&skill.attack, true, &foe.body))?,
            fatigue: table(&[Attack], &|skill| skill.attack.fatigue)?,
            stun: table(&[Attack], &|skill| skill.attack.stun)?,
            rest: table(&[Rest], &|skill| skill.restores.min(body.fp))?,
            heal: table(&[Heal], &|skill| skill.restores.min(body.hp))?,
            exposure: (exposure(0) as i16, exposures),
            block: table(&[Guard], &|skill| (body.block + skill.guard.block).min(100))?,
            absorb: table(&[Guard], &|skill| skill.guard.absorb)?,
        })
    }
}
