//! One step of the duel in every lane, with no branch. [`Duel::step`](crate::Game::step) states the rules.

use super::super::LAST_TICK;
use super::random::Words;
use super::tables::{FIRST_ACTION, FREE, STUNNED, Tables};
use super::{Columns, Fighters};
use crate::simd::columns::Span;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
struct Fighter<S: Simd> {
    hp: S::i16s,
    fp: S::i16s,
    doing: S::i16s,
    ticks_left: S::i16s,
}

/// The effects of an action whose wind-up finishes in this step. Every field is 0 in lanes where none finishes.
#[derive(Clone, Copy)]
struct LaneAction<S: Simd> {
    damage: S::i16s,
    fatigue: S::i16s,
    stun: S::i16s,
    rest: S::i16s,
    heal: S::i16s,
}

/// Steps the live lanes. Returns the lanes where each side is free, and the lanes whose episodes ended. If `WHOLE` is
/// false, it saves time by ignoring heals and by leaving a dead fighter's state inexact, apart from its hp.
#[inline(always)]
pub(super) fn step<S: Simd, const WHOLE: bool>(
    span: Span<S>,
    [a, b]: &[Tables; 2],
    columns: &mut Columns,
) -> ([u64; 2], u64) {
    let mut first = declare(span, a, &columns.fighters[0]);
    let mut second = declare(span, b, &columns.fighters[1]);

    let start = span.load(&columns.now);
    let until_cut_off = span.splat(LAST_TICK as i16) - start;
    let ticks = span.only(span.live, first.ticks_left.min(second.ticks_left).min(until_cut_off));
    span.store(&mut columns.now, start + ticks);
    first.ticks_left -= ticks;
    second.ticks_left -= ticks;

    // The order of two actions decides only whether the later one is cancelled, so both are computed up front.
    let rolls: [Words<S>; 2] = columns.chance.draw(span);
    let (by_first, by_second) =
        (lane_action(span, a, first, b, second, rolls[0]), lane_action(span, b, second, a, first, rolls[1]));
    let second_leads = rolls[0].coin();
    let (by_first, by_second) = (
        by_first.unless(span, second_leads & by_second.stops(first)),
        by_second.unless(span, !second_leads & by_first.stops(second)),
    );
    let first = settle::<S, WHOLE>(span, a, first, !second_leads, by_first, by_second);
    let second = settle::<S, WHOLE>(span, b, second, second_leads, by_second, by_first);

    store(span, a, first, &mut columns.fighters[0]);
    store(span, b, second, &mut columns.fighters[1]);
    let finished = span.live & (first.hp.min(second.hp).simd_eq(0) | ticks.simd_eq(until_cut_off));
    ([span.lanes(first.doing.simd_eq(FREE)), span.lanes(second.doing.simd_eq(FREE))], span.lanes(finished))
}

#[inline(always)]
fn declare<S: Simd>(span: Span<S>, tables: &Tables, columns: &Fighters) -> Fighter<S> {
    let doing = span.load(&columns.doing);
    let declared = span.only(span.live & doing.simd_eq(FREE), span.load(&columns.chosen) + FIRST_ACTION);
    Fighter {
        hp: span.load(&columns.hp),
        fp: span.load(&columns.fp) - span.look_up(&tables.cost, declared),
        doing: doing | declared,
        ticks_left: span.load(&columns.ticks_left) | span.look_up(&tables.ticks, declared),
    }
}

#[inline(always)]
fn lane_action<S: Simd>(
    span: Span<S>,
    own: &Tables,
    doer: Fighter<S>,
    foe: &Tables,
    target: Fighter<S>,
    roll: Words<S>,
) -> LaneAction<S> {
    let done = span.only(span.live & doer.ticks_left.simd_eq(0), doer.doing);
    let [landing_die, critical_die, block_die] = roll.dice();
    let exposure = span.look_up(&foe.exposure.1, target.doing) ^ foe.exposure.0;
    let lands = landing_die.simd_lt(span.look_up(&own.hit, done) * exposure);
    let critical = critical_die.simd_lt(span.look_up(&own.critical, done));
    let blocked = block_die.simd_lt(span.look_up(&foe.block, target.doing));
    let absorbed = span.only(blocked, span.look_up(&foe.absorb, target.doing));
    let passes = span.only(lands, span.splat(100) - absorbed);
    let damage = critical.select(span.look_up(&own.critical_damage, done), span.look_up(&own.damage, done));
    LaneAction {
        damage: over_100::<S>(damage * passes),
        fatigue: over_100::<S>(span.look_up(&own.fatigue, done) * passes),
        stun: span.only(lands & !blocked, span.look_up(&own.stun, done)),
        rest: span.look_up(&own.rest, done),
        heal: span.look_up(&own.heal, done),
    }
}

/// Divides by 100, exactly for values up to 255 × 100. To keep every product within 16 bits, it takes a low estimate
/// and then corrects it from the remainder.
#[inline(always)]
fn over_100<S: Simd>(values: S::i16s) -> S::i16s {
    let quarters = values.bitcast::<S::u16s>() >> 2;
    let most = (quarters * 10) >> 8;
    (most + (((quarters - most * 25) * 41) >> 10)).bitcast()
}

impl<S: Simd> LaneAction<S> {
    /// Whether this action stuns or kills `target`, which cancels the target's own wind-up.
    #[inline(always)]
    fn stops(self, target: Fighter<S>) -> S::mask16s {
        self.stun.simd_gt(0) | self.damage.simd_ge(target.hp)
    }

    #[inline(always)]
    fn unless(self, span: Span<S>, lost: S::mask16s) -> Self {
        Self {
            damage: span.only(!lost, self.damage),
            fatigue: span.only(!lost, self.fatigue),
            stun: span.only(!lost, self.stun),
            rest: span.only(!lost, self.rest),
            heal: span.only(!lost, self.heal),
        }
    }
}

/// The fighter after its `own` action and the foe's action `suffers`. Its own comes first where `leads` is set.
#[inline(always)]
fn settle<S: Simd, const WHOLE: bool>(
    span: Span<S>,
    tables: &Tables,
    fighter: Fighter<S>,
    leads: S::mask16s,
    own: LaneAction<S>,
    suffers: LaneAction<S>,
) -> Fighter<S> {
    let Fighter { hp, fp, doing, ticks_left } = fighter;
    let fp = gain_and_lose(span, fp, tables.most_fp, own.rest, leads, suffers.fatigue);
    let hp = match WHOLE {
        true => gain_and_lose(span, hp, tables.most_hp, own.heal, leads, suffers.damage),
        false => (hp - suffers.damage).max(0),
    };
    let (mut ends, stunned) = (ticks_left.simd_eq(0), suffers.stun.simd_gt(0));
    if WHOLE {
        // A death ends the duel at once, so the victim's phase ends only if it was a wind-up that came first.
        ends &= hp.simd_gt(0) | (span.live & leads & span.look_up(&tables.winds_up, doing).simd_gt(0));
    }
    let owed = span.only(ends | stunned, span.look_up(&tables.owed, doing));
    let stun = suffers.stun.max(span.only(doing.simd_eq(STUNNED), ticks_left));
    Fighter {
        hp,
        fp: (fp - owed).max(0),
        doing: stunned.select(span.splat(STUNNED), span.only(!ends, doing)),
        ticks_left: stunned.select(stun, ticks_left),
    }
}

#[inline(always)]
fn gain_and_lose<S: Simd>(
    span: Span<S>,
    points: S::i16s,
    most: i16,
    gain: S::i16s,
    gains_first: S::mask16s,
    loss: S::i16s,
) -> S::i16s {
    let early = span.only(gains_first, gain);
    (((points + early).min(most) - loss).max(0) + (gain - early)).min(most)
}

#[inline(always)]
fn store<S: Simd>(span: Span<S>, tables: &Tables, fighter: Fighter<S>, columns: &mut Fighters) {
    let mut legal = span.splat(tables.legal_from[0].1);
    for &(fp, actions) in &tables.legal_from[1..] {
        legal = fighter.fp.simd_lt(fp).select(legal, span.splat(actions));
    }
    span.store(&mut columns.legal, legal);
    span.store(&mut columns.hp, fighter.hp);
    span.store(&mut columns.fp, fighter.fp);
    span.store(&mut columns.doing, fighter.doing);
    span.store(&mut columns.ticks_left, fighter.ticks_left);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_share_of_every_damage_divides_exactly() {
        fn divide<S: Simd>(simd: S, value: i16) -> i16 {
            over_100::<S>(S::i16s::splat(simd, value))[0]
        }
        for value in 0..=255 * 100 {
            assert_eq!(
                fearless_simd::dispatch!(fearless_simd::Level::new(), simd => divide(simd, value)),
                value / 100
            );
        }
    }
}
